"""Fixes that give a variable the zero that a browser starts it at."""

from shadertool.glsl.dialects.types import Type
from shadertool.glsl.nodes import UserFunction, Variable
from shadertool.lint.context import LintContext
from shadertool.lint.edits import FileEdit

_ZEROS = {"float": "0.0", "int": "0", "uint": "0u", "bool": "false"}


def zero_of(type: Type) -> str | None:
    """None for an array or a struct."""
    if not type.is_basic:
        return None
    return _ZEROS[type.base] if type.is_scalar else f"{type}({_ZEROS[type.base]})"


def zeroed_at_top(
    context: LintContext, function: UserFunction | None, variable: Variable
) -> list[FileEdit | None]:
    body = function.definition.body if function and function.definition else None
    zero = zero_of(variable.type)
    if not (body and zero) or variable.at > body.first:
        return []
    line = f"{context.edits.line_break_before(body.first + 1)}{variable.name} = {zero};"
    return context.edits.wrap(body.first, "", line)
