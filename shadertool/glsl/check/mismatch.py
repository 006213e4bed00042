"""Explains why two types do not go together, and fixes `1` where `1.0` is needed."""

import re

from shadertool.glsl import nodes as n
from shadertool.glsl.check.context import NEWER_HINT, Checker
from shadertool.glsl.dialects.dialect import ES_300
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.types import (
    BOOL,
    ERROR,
    FLOAT,
    INT,
    INTEGER_OPERATORS,
    UINT,
    VECTORS,
    Type,
    binary_type,
    converts,
)
from shadertool.source.diagnostic import Fix

NO_CONVERSION = "GLSL ES never turns an int into a float by itself"


def article(type: Type) -> str:
    sounds_open = type.name[0] in "aeiouAEIOU" and not type.name.startswith(("uint", "uvec", "usa"))
    return f"{'an' if sounds_open else 'a'} {type}"


def int_literal(c: Checker, node: n.Expression) -> n.IntLiteral | None:
    """The literal, if the expression is a decimal whole number with at most signs and brackets."""
    while isinstance(node, (n.Group, n.Unary)) and node.operator != "~":
        node = n.operands(node)[0]
    if isinstance(node, n.IntLiteral) and re.fullmatch(r"0|[1-9]\d*", node.text):
        return node
    return None


def needs_suffix(c: Checker, literal: n.IntLiteral, wanted: Type) -> None:
    text, stream = literal.text, c.stream
    meant = f"{text}.0" if wanted is FLOAT else f"{text}u"
    message = f"`{text}` is an int, but {article(wanted)} is needed here: write `{meant}`"
    # A macro may use its argument twice, once where an int is right.
    safe = literal.at not in stream.sites or stream.origins.count(stream.origins[literal.at]) == 1
    hint = NO_CONVERSION if wanted is FLOAT else ""
    c.report_on(
        "type-mismatch", message, literal, hint, stream.respell(literal.at, meant, safe=safe)
    )


def record_conversion(node: n.Expression, wanted: Type) -> None:
    """Notes on the node that the language turns it into the wanted type, if it has another."""
    if node.type not in (wanted, ERROR):
        node.converted_to = wanted


def expect(c: Checker, node: n.Expression, got: Type, wanted: Type, role: str) -> None:
    """`role` completes "but ... a float", as in "`x` is"."""
    if got is ERROR or wanted is ERROR:
        return
    if converts(got, wanted, c.features):
        record_conversion(node, wanted)
        return
    if got.base == wanted.base == "array" and got.item is wanted.item:
        if not got.length or not wanted.length:
            return  # one of the sizes cannot be known
    if wanted in (FLOAT, UINT) and (literal := int_literal(c, node)):
        needs_suffix(c, literal, wanted)
        return
    hint, fix = "", None
    if got.is_vector and wanted.is_basic and got.scalars > wanted.scalars:
        hint = f"choose the components, as in `.{'xyz'[: wanted.scalars]}`"
    elif got.is_basic and wanted.is_basic and got.scalars in (1, wanted.scalars):
        hint, fix = f"convert it with `{wanted}(...)`", _wrapped(c, node, wanted)
    elif got.is_vector and wanted.is_vector:
        hint = f"add the missing components, as in `{wanted}(..., 1.0)`"
    message = f"this is {article(got)}, but {role} {article(wanted)}"
    c.report_on("type-mismatch", message, node, hint, fix)


def bad_operands(c: Checker, node: n.Infix, operator: str, left: Type, right: Type) -> Type:
    """Reports a bad operation, and returns the type to carry on with."""
    if operator in INTEGER_OPERATORS and not require_integer_operator(c, node.at):
        found = node.type = binary_type(operator, left, right, ES_300.features) or ERROR
        return found
    if left is ERROR or right is ERROR:
        return ERROR
    if left.has_array and binary_type(operator, left, right, ES_300.features):
        message, hint = "GLSL ES 1.00 cannot compare arrays", "compare the elements, in a loop"
        c.require(Feature.ARRAY_VALUES, message, node.at, hint)
        return BOOL
    for wanted in (FLOAT, UINT):
        for side, recovered in ((node.right, (left, wanted)), (node.left, (wanted, right))):
            result = binary_type(operator, *recovered, c.features)
            if result and (literal := int_literal(c, side)):
                needs_suffix(c, literal, wanted)
                return result
    if not c.stream.in_macro_body(node.at) or c.first_time(c.stream.origins[node.at]):
        message = f"`{node.operator}` cannot combine {article(left)} with {article(right)}"
        hint, fix = _advice(c, node, operator, left, right)
        c.report("type-mismatch", message, node.at, hint=hint, fix=fix)
    return ERROR


def _advice(
    c: Checker, node: n.Infix, operator: str, left: Type, right: Type
) -> tuple[str, Fix | None]:
    bases, hint = {left.base, right.base}, ""
    if operator in INTEGER_OPERATORS and "float" in bases:
        hint = "for floats, use `mod(x, y)`" if operator == "%" else "it works on whole numbers"
    elif bases == {"int", "uint"}:
        hint = "ints and uints do not mix: convert one side with `int(...)` or `uint(...)`"
    elif bases == {"int", "float"} and not c.is_desktop:
        side, type = (node.left, left) if left.base == "int" else (node.right, right)
        as_float = VECTORS["float"][type.scalars]
        return f"{NO_CONVERSION}: use `{as_float}(...)`", _wrapped(c, side, as_float)
    elif left is right and left.is_vector and operator[0] in "<>":
        hint = "compare vectors with `lessThan` or `greaterThan`, then `any` or `all`"
    elif left.is_vector and right.is_vector and left.scalars != right.scalars:
        hint = "both sides need the same number of components; choose some with `.xy` or `.xyz`"
    return hint, None


def require_integer_operator(c: Checker, at: int) -> bool:
    operator = c.tokens[at]
    hint = "in WebGL 1, use `mod(x, y)` on floats" if operator[0] == "%" else NEWER_HINT
    message = f"GLSL ES 1.00 has no `{operator}` operator; it came with GLSL ES 3.00"
    return c.require(Feature.INTEGER_OPERATORS, message, at, hint, spelling=True)


def suffixes_meant(c: Checker, arguments: list[n.Expression], wanted: tuple[Type, ...]) -> bool:
    """Whether the arguments would fit if their whole numbers had a point or a `u`."""
    return len(arguments) == len(wanted) and all(
        argument.type is type
        or (type in (FLOAT, UINT) and argument.type is INT and int_literal(c, argument))
        for argument, type in zip(arguments, wanted, strict=True)
    )


def _wrapped(c: Checker, node: n.Expression, type: Type) -> Fix | None:
    first, last = n.extent(node)
    before = c.stream.insertion(first, f"{type}(", after=False)
    after = c.stream.insertion(last, ")", after=True)
    if not before or not after or first in c.stream.sites or last in c.stream.sites:
        return None
    return Fix(f"wrap it in `{type}(...)`", (before, after), safe=False)
