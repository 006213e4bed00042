"""Divisions whose constants already show that they are undefined, or not what was meant."""

from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import Model
from shadertool.glsl.dialects.types import INT, Type
from shadertool.lint.context import LintContext
from shadertool.lint.registry import lint


@lint("division")
def division_by_zero(context: LintContext, division: n.Infix | n.Call) -> None:
    """Something is divided by a constant zero.

    The result may be infinity, NaN or any number.

    Bad:
        const highp float width = 0.0;
        void main() { gl_FragColor = gl_FragCoord / width; }
    Good:
        const highp float width = 640.0;
        void main() { gl_FragColor = gl_FragCoord / width; }
    """
    divisor = division.right if isinstance(division, n.Infix) else division.arguments[1]
    if isinstance(divisor, n.Literal) and divisor.text.lstrip("0.")[:1].isdigit():
        return  # a number other than zero
    if type(divisor) is n.FloatLiteral and isinstance(n.operands(division)[0], n.FloatLiteral):
        return  # `1.0 / 0.0` is how infinity is written
    if 0 in (context.constant(divisor) or ()) and not _is_guarded(context, divisor):
        context.report(divisor, "this divides by zero")


def _is_guarded(context: LintContext, node: n.Expression) -> bool:
    return context.ranges.is_guarded(node, context.ranges.of(node)[0])


@lint("division")
def integer_division(context: LintContext, division: n.Infix | n.Call) -> None:
    """Whole numbers are divided, and the result is used as a float.

    The remainder is dropped first, so `1/2` is 0.

    Bad:
        void main() { gl_FragColor = vec4(1/2, 0, 0, 1); }
    Good:
        void main() { gl_FragColor = vec4(1.0/2.0, 0, 0, 1); }
    """
    model = context.model
    if division.type is not INT or not isinstance(division, n.Binary):
        return
    top, bottom = context.constant(division.left), context.constant(division.right)
    if not (top and bottom and bottom[0] and top[0] % bottom[0]):
        return
    if context.stream.in_macro_body(division.at) and not _is_plain(context, division):
        return  # a macro that takes a number apart
    parent, call = model.parent_of(division), _enclosing_call(model, division)
    is_argument = isinstance(parent, (n.Call, n.Group))
    is_float = call and isinstance(call.callee, Type) and call.callee.base == "float"
    is_converted = _is_converted(model, division)
    if is_converted or (is_float and (is_argument or _is_plain(context, division))):
        message = f"`{context.code(division)}` is {int(top[0] / bottom[0])}, because both are ints"
        text = " / ".join(_as_float(context, each) for each in (division.left, division.right))
        fix = [context.edits.replace(division, text)] if is_converted or parent is call else []
        context.report(division, message, f"write `{text}`", fix)


def _is_plain(context: LintContext, division: n.Binary) -> bool:
    """Whether it is written as two numbers."""
    origins, at = context.stream.origins, division.at
    are_numbers = isinstance(division.left, n.Literal) and isinstance(division.right, n.Literal)
    return are_numbers and origins[at - 1] + 2 == origins[at + 1]


def _is_converted(model: Model, node: n.Expression) -> bool:
    """Whether GLSL 3.30 makes a float of it by itself."""
    while isinstance(parent := model.parent_of(node), n.Group):
        node = parent
    return node.converted_to is not None


def _as_float(context: LintContext, node: n.Expression) -> str:
    text = context.edits.source(node) or context.code(node)
    return f"{text}.0" if text.isdigit() else f"float({text})"


def _enclosing_call(model: Model, node: n.Expression) -> n.Expression | None:
    """The nearest call that gets this value, unless the value only picks an element."""
    while (parent := model.parent_of(node)) and not parent.callee:
        if isinstance(parent, n.Index) and node is parent.index:
            return None
        node = parent
    return parent
