"""What a name stands for when the shader has not declared it as that.

A name from another version of GLSL is reported, and then has the type that it has there, so that
the code around it is still checked.
"""

from shadertool.glsl.check import unknown
from shadertool.glsl.check.context import Checker
from shadertool.glsl.check.model import BlockSymbol, Overloads, StructSymbol
from shadertool.glsl.dialects.builtins import BuiltinVariable, Signature
from shadertool.glsl.dialects.dialect import ES_100, ES_300, GLSL_330, Dialect
from shadertool.glsl.dialects.newer_builtins import PIXEL_LOCAL
from shadertool.glsl.dialects.types import ERROR, PIXEL_LOCAL_TYPES, Type
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.nodes import Variable


def _other_dialect(c: Checker) -> Dialect:
    if c.is_desktop and c.dialect.name != GLSL_330.name:
        return GLSL_330
    return ES_300 if c.dialect is ES_100 else ES_100


def named_type(c: Checker, at: int) -> Type:
    """The type that a name stands for, if it is none of the dialect's own."""
    name = c.tokens[at]
    symbol = c.visible.get(name)
    if isinstance(symbol, StructSymbol):
        return symbol.type
    if symbol is not None:
        if name != UNKNOWN and symbol.at not in c.stream.doubtful:
            hint = "is an operator or a `;` missing after it?"
            c.report("syntax", f"`{name}` is not a type", at, hint=hint)
        return ERROR
    if name in PIXEL_LOCAL_TYPES and PIXEL_LOCAL in c.dialect.extensions:
        c.require_extension(PIXEL_LOCAL, at)
        return PIXEL_LOCAL_TYPES[name]
    unknown.note(c, at, "type")
    return foreign_type(c, name) or ERROR


def foreign_type(c: Checker, name: str) -> Type | None:
    return None if c.outside.supplies(name) else _other_dialect(c).types.get(name)


def foreign_signature(c: Checker, name: str, given: tuple[Type, ...]) -> Signature | None:
    return _other_dialect(c).functions(c.model.stage).get(name, {}).get(given)


def not_a_variable(c: Checker, at: int) -> Variable | None:
    """For a name in an expression that no declared variable has."""
    name = c.tokens[at]
    symbol, builtin = c.visible.get(name), c.dialect.variables.get(name)
    if builtin and (c.model.stage in builtin.stages or not c.outside.stage_known):
        if builtin.extension:
            c.require_extension(builtin.extension, at)
        return builtin_variable(c, name, builtin)
    if name not in c.dialect.types and (symbol is None or c.outside.supplies(name)):
        unknown.note(c, at, "variable")
        foreign = _other_dialect(c).variables.get(name)
        if foreign and not builtin and not c.outside.supplies(name):
            return builtin_variable(c, name, foreign)
    elif isinstance(symbol, BlockSymbol):
        hint = "use its members, through the name after its `}` if it has one"
        c.report("type-mismatch", f"`{name}` is a block, not a value", at, hint=hint)
    elif not symbol or symbol.at not in c.stream.doubtful:
        what = "a function" if isinstance(symbol, Overloads) else "a type"
        message = f"`{name}` is {what}, not a value"
        c.report("type-mismatch", message, at, hint=f"use it as `{name}(...)`")
    return None


def builtin_variable(c: Checker, name: str, builtin: BuiltinVariable) -> Variable:
    if name not in c.model.builtins:
        variable = Variable(name, builtin.type, builtin.storage, builtin.precision, -1, -1)
        variable.value = None if builtin.value is None else (builtin.value,)
        if builtin.storage == "output" and len(builtin.stages) > 1 and c.is_stage("fragment"):
            variable.storage = "input"  # what one stage writes, the next reads
        c.model.builtins[name] = variable
    return c.model.builtins[name]
