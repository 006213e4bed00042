"""The sizes of arrays, their constructors and `.length()`, once the operands have types."""

from shadertool.glsl import nodes as n
from shadertool.glsl.check import mismatch
from shadertool.glsl.check.constants import fold
from shadertool.glsl.check.context import Checker
from shadertool.glsl.check.mismatch import article
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.types import ERROR, INT, UINT, VOID, Type
from shadertool.source.spelling import plural


def size_of(c: Checker, size: n.Expression, found: Type) -> int | None:
    """None after an error. A size that cannot be known counts as 0."""
    value = fold(c.model, size)
    if value is None:
        hint = "use a number, a `const int` or a macro"
        c.report_on("not-constant", "the size of an array must be a constant", size, hint)
    elif found not in (INT, UINT, ERROR):
        c.report_on("type-mismatch", f"an array's size must be an int, not {article(found)}", size)
    elif value and value[0] <= 0:
        c.report_on("bad-declaration", f"an array cannot have {value[0]} elements", size)
    else:
        return int(value[0]) if value else 0
    return None


def construct(
    c: Checker, node: n.ArrayConstructor, element: Type, size: int | None, given: list[Type]
) -> Type:
    if element is ERROR or size is None:
        return ERROR
    message = "GLSL ES 1.00 has no array constructors; they came with GLSL ES 3.00"
    c.require(Feature.ARRAY_VALUES, message, node.at, "set the elements one by one in a function")
    if element is VOID or element.has_sampler:
        c.report_on("bad-constructor", f"an array of {element} cannot be constructed", node)
        return ERROR
    if not given:
        c.report_on("bad-constructor", "an array needs at least one element", node)
        return ERROR
    type = element.array(size)
    if size and size != len(given) and ERROR not in given:
        message = f"{article(type)} needs {plural(size, 'element')}, but this gives {len(given)}"
        c.report_on("bad-constructor", message, node)
    for argument, got in zip(node.arguments, given, strict=True):
        mismatch.expect(c, argument, got, element, "each element must be")
    node.callee = type
    return type


def method(c: Checker, node: n.Method, base: Type) -> Type:
    name = node.name
    if name == "length" and (base.base == "array" or base is ERROR):
        c.require_newer(Feature.ARRAY_LENGTH, "`.length()`", node.at)
        return INT
    message = f"GLSL has no methods: write `{name}(x)`, not `x.{name}()`"
    if name == "length" and Feature.ARRAY_LENGTH in c.features:
        message = (
            f"only arrays have `.length()`; for the length of {article(base)} write `length(x)`"
        )
    c.report("syntax", message, node.at)
    return ERROR
