"""Built-in functions and arrays that are given values for which they are undefined."""

from __future__ import annotations

from math import inf
from typing import TYPE_CHECKING

from shadertool.glsl import nodes as n
from shadertool.glsl.dialects.types import FLOAT, INTEGERS
from shadertool.glsl.nodes import Value
from shadertool.lint.context import LintContext
from shadertool.lint.edits import FileEdit
from shadertool.lint.registry import lint
from shadertool.lint.values.patterns import is_never_negative

if TYPE_CHECKING:
    from shadertool.lint.values.intervals import Range

_ROUNDING = 1e-3  # a bound that is out by less than this comes from our own arithmetic


class _Domain:
    def __init__(
        self, least: float, most: float, outside: str, limited: str, has_ends: bool = True
    ) -> None:
        self.least, self.most, self.outside = least, most, outside
        self.limited = limited  # how to keep an argument inside
        self.has_ends = has_ends  # whether `least` and `most` themselves are allowed

    def holds(self, value: float, is_exact: bool) -> bool:
        if not is_exact:
            return self.least - _ROUNDING <= value <= self.most + _ROUNDING
        return self.least < value < self.most or (
            self.has_ends and value in (self.least, self.most)
        )


_POSITIVE = _Domain(0, inf, "zero or less", "max({}, 1e-4)", has_ends=False)
_DOMAINS = {
    "pow": _Domain(0, inf, "a negative base", "max({}, 0.0)"),
    "sqrt": _Domain(0, inf, "a negative number", "max({}, 0.0)"),
    **dict.fromkeys(("log", "log2", "inversesqrt"), _POSITIVE),
    **dict.fromkeys(
        ("asin", "acos"), _Domain(-1, 1, "a number beyond -1 to 1", "clamp({}, -1.0, 1.0)")
    ),
    "acosh": _Domain(1, inf, "a number below 1", "max({}, 1.0)"),
    "atanh": _Domain(-1, 1, "a number at or beyond -1 and 1", "clamp({}, -0.999, 0.999)", False),
}


@lint("built-in call", [*_DOMAINS, "clamp"])
def undefined_result(context: LintContext, call: n.Call) -> None:
    """A built-in function is given a value for which it has no defined result.

    One driver gives NaN, another zero, and a third what you hoped for: `pow(x, 2.0)` squares a
    negative `x` on most desktops, and is black on many phones. The argument's range is worked out
    from the code. If it cannot be, or if a condition tests the value, nothing is reported.

    Bad:
        uniform highp float time;
        void main() { gl_FragColor = vec4(pow(sin(time), 4.0)); }
    Good:
        uniform highp float time;
        void main() { gl_FragColor = vec4(pow(abs(sin(time)), 4.0)); }
    """
    name, argument = call.name, call.arguments[0]
    if name == "clamp":
        _check_bounds(context, call)
        return
    domain = _DOMAINS[name]
    if not context.can_run(call.at):
        return
    if name in ("pow", "sqrt") and is_never_negative(context.definitions, argument):
        return
    for value in context.ranges.of(argument):
        if value.is_point and value.sources:
            continue  # it depends on the size of the picture
        evidence = _evidence(context, argument, value, domain)
        if evidence is not None and not context.ranges.is_guarded(argument, value):
            message = f"`{name}` is undefined for {domain.outside}{evidence}"
            context.report(call, message, *_kept_inside(context, call, domain))
            return


def _evidence(
    context: LintContext, node: n.Expression, value: Range, domain: _Domain
) -> str | None:
    """The end of a message, if the value leaves the domain."""
    # A range's very end is met often only if the value moves in steps.
    is_exact = value.is_point or _is_whole_number(context, node)
    for bound in value.reached(domain.least, domain.most):
        if not domain.holds(bound, is_exact):
            code = context.code(n.ungrouped(node))
            return "" if value.is_point else f", and `{code}` gets to {bound:.3g}"
    if value.low == -inf and value.high == domain.least:
        return f", and `{context.code(n.ungrouped(node))}` is never above {domain.least:g}"
    return None


def _is_whole_number(context: LintContext, node: n.Expression) -> bool:
    node = context.definitions.resolved(node)
    is_conversion = node.callee is FLOAT
    return is_conversion and n.operands(node)[0].type.base in INTEGERS


def _kept_inside(
    context: LintContext, call: n.Call, domain: _Domain
) -> tuple[str, list[FileEdit | None]]:
    argument, limited = call.arguments[0], domain.limited
    power = set(context.constant(call.arguments[1]) or ()) if len(call.arguments) > 1 else set()
    if power and all(each % 2 == 0 for each in power):
        limited = "abs({})"
    elif power == {3} and (source := context.edits.source(argument)):
        if not context.effects.are_in(argument):
            factor = f"({source})" if isinstance(argument, (n.Infix, n.Ternary)) else source
            product = f"({' * '.join([factor] * 3)})"
            return "multiply it out, which keeps its sign", [context.edits.replace(call, product)]
    before, after = limited.split("{}")
    hint = f"write `{limited.format(context.code(argument))}`"
    return hint, context.edits.wrap(argument, before, after)


def _check_bounds(context: LintContext, call: n.Call) -> None:
    _, low, high = call.arguments
    if _descending(context.constant(low), context.constant(high), or_equal=False):
        message = "`clamp` is undefined when its lower bound is above its upper one"
        fix = context.edits.swap(low, high)
        context.report(
            call, message, "the order is clamp(x, low, high)", fix, title="swap the bounds"
        )


def _descending(low: Value | None, high: Value | None, or_equal: bool) -> bool:
    return any(a > b or (or_equal and a == b) for a, b in zip(low or (), high or (), strict=False))


@lint("built-in call", ["clamp"], is_local=True)
def swapped_clamp(context: LintContext, call: n.Call) -> None:
    """The value to be clamped stands where a bound belongs.

    The order is `clamp(x, low, high)`. `clamp(0.0, 1.0, x)` lets a negative `x` through on most
    drivers, and any order but the right one is undefined for some `x`.

    Bad:
        varying highp float x;
        void main() { gl_FragColor = vec4(clamp(0.0, 1.0, x)); }
    Good:
        varying highp float x;
        void main() { gl_FragColor = vec4(clamp(x, 0.0, 1.0)); }
    """
    first, second, third = call.arguments
    if not (low := context.constant(first)):
        return
    bounds = context.constant(second), context.constant(third)
    value, high = (third, second) if bounds[0] else (second, third)
    top = bounds[0] or bounds[1]
    if all(bounds) or not top or _descending(low, top, or_equal=True):
        return
    if value is second and isinstance(first, n.Name):
        return  # a named constant that is kept above something
    message = (
        f"`{context.code(value)}` is a bound here, and `{context.code(first)}` is what is clamped"
    )
    texts = [context.edits.source(each) for each in (value, first, high)]
    fix = [context.edits.replace(old, new) for old, new in zip(call.arguments, texts, strict=True)]
    hint = f"write `clamp({', '.join(map(context.code, (value, first, high)))})`"
    context.report(call, message, hint, fix)


@lint("built-in call", ["smoothstep"], is_local=True)
def reversed_smoothstep(context: LintContext, call: n.Call) -> None:
    """The first edge of `smoothstep` is not below the second.

    Most drivers mirror the curve, but the language leaves it undefined, and some give 0 or 1.
    A shader's reversed edges are one finding, whose fix rewrites them all.

    Bad:
        varying highp float x;
        void main() { gl_FragColor = vec4(smoothstep(1.0, 0.0, x)); }
    Good:
        varying highp float x;
        void main() { gl_FragColor = vec4(1.0 - smoothstep(0.0, 1.0, x)); }
    """
    start, end, _ = call.arguments
    if not (low := context.constant(start)):
        return
    high = context.constant(end)
    if not _descending(low, high, or_equal=True) or not context.can_run(call.at):
        return
    message = "`smoothstep` is undefined unless its first edge is below its second"
    if low == high:
        edges = n.first_token(start), n.last_token(end)
        fix = [
            context.edits.replace(call.at, "step"),
            context.edits.replace(edges, context.edits.source(start)),
        ]
        context.report(call.at, message, "use `step`", fix)
        return
    fix = []
    if not _descending(high, low, or_equal=True):  # every component is reversed
        parent = context.model.parent_of(call)
        is_alone = parent is None or isinstance(parent, (n.Assign, n.Call, n.Group))
        around = ("1.0 - ", "") if is_alone else ("(1.0 - ", ")")
        fix = [*context.edits.wrap(call, *around), *context.edits.swap(start, end)]
    hint = "swap the edges and take the result from 1.0"
    context.report(call.at, message, hint, fix, cause="the habit")


@lint("index")
def index_out_of_range(context: LintContext, node: n.Index) -> None:
    """An index goes past the end of an array, a vector or a matrix.

    Browsers then use some other element or zero, and native drivers may read anything.

    Bad:
        // shader.vert
        uniform vec4 stops[4];
        void main() {
            gl_Position = vec4(0.0);
            for (int i = 0; i <= 4; i++) gl_Position += stops[i];
        }
    Good:
        // shader.vert
        uniform vec4 stops[4];
        void main() {
            gl_Position = vec4(0.0);
            for (int i = 0; i < 4; i++) gl_Position += stops[i];
        }
    """
    type = node.base.type
    if isinstance(node.index, n.Literal) or not type.length:
        return
    (value,) = context.ranges.of(node.index)
    outside = [each for each in value.reached(0, type.length - 1) if not 0 <= each < type.length]
    if not outside or context.ranges.is_guarded(node.index, value):
        return
    variable = node.base.variable
    if variable and variable.declarator and context.is_guessed:
        sizes = [each.size for each in variable.declarator.dimensions if each.size]
        if not all(map(context.constant, sizes)):
            return
    index, base = context.code(node.index), context.code(node.base)
    message = f"`{index}` gets to {outside[0]:g}, but `{base}` has only 0 to {type.length - 1}"
    hint, fix = "keep the index inside", []
    if count := _count_that_goes_one_too_far(context, node.index, outside[0] - type.length):
        hint, fix = "end the loop with `<`, not `<=`", [context.edits.replace(count.at, "<")]
    loop = next((each for each in context.region_map.around(node.at) if each.is_whole_loop), None)
    cause = context.spelling(loop.owner.first) if loop else None
    context.report(node.index, message, hint, fix, cause=cause)


def _count_that_goes_one_too_far(
    context: LintContext, index: n.Expression, excess: float
) -> n.Binary | None:
    """The `<=` of the loop whose counter is the index."""
    variable = index.variable
    for region in context.region_map.around(index.at) if variable and not excess else ():
        test = region.condition
        if region.is_whole_loop and isinstance(test, n.Binary) and test.operator == "<=":
            if test.left.variable is variable:
                return test
    return None
