"""Arithmetic on the range of one number.

Plain interval arithmetic overstates: it puts `x - x * x` at -1 to 1 for an `x` from 0 to 1. So a
range also knows what it depends on, and stays `tight` only while its operands are independent.
"""

import math
from collections.abc import Callable, Sequence
from itertools import product
from math import inf, pi

# The source of all that depends on the size of the picture. Sharing it ties no two values together.
SCREEN = 1
_JUST_UNDER = 1 - 1e-7


class Range:
    """An infinite bound is one that is not known. A range is shared, and never changed."""

    __slots__ = ("high", "low", "sources", "tight")

    def __init__(self, low: float, high: float, tight: bool, sources: int) -> None:
        self.low, self.high = low, high
        self.tight = tight  # the value really gets to its finite bounds
        self.sources = sources  # a bit for each component of each variable that it depends on

    @property
    def is_point(self) -> bool:
        return self.low == self.high

    @property
    def is_constant(self) -> bool:
        return self.low == self.high and not self.sources

    @property
    def is_finite(self) -> bool:
        return -inf < self.low and self.high < inf

    @property
    def is_unknown(self) -> bool:
        return self.low == -inf and self.high == inf

    def reached(self, least: float, most: float) -> list[float]:
        """The bounds that it is sure to get to, or to pass, as seen from between these two."""
        if self.tight and self.is_finite:
            return [self.low, self.high]
        if self.high < least:
            return [self.high]
        if self.low > most:
            return [self.low]
        return [each for each in (self.low, self.high) if self.tight and abs(each) < inf]

    def loosened(self) -> "Range":
        return Range(self.low, self.high, False, self.sources)


def point(value: float) -> Range:
    return Range(value, value, True, 0) if math.isfinite(value) else unknown(0)


def unknown(sources: int) -> Range:
    return Range(-inf, inf, False, sources)


def are_unknown(ranges: Sequence[Range]) -> bool:
    for each in ranges:  # noqa: SIM110 - a generator would take several times as long
        if each.low != -inf or each.high != inf:
            return False
    return True


def sources_of(ranges: Sequence[Range]) -> int:
    sources = 0
    for each in ranges:
        sources |= each.sources
    return sources


def anything(*operands: Range) -> Range:
    return Range(-inf, inf, False, sources_of(operands))


def _between(low: float, high: float, *operands: Range) -> Range:
    sources, tight = 0, True
    for each in operands:
        tight = tight and each.tight and not sources & each.sources & ~SCREEN
        sources |= each.sources
    if not low <= high or low == inf or high == -inf:  # an overflow, or NaN
        return unknown(sources)
    return Range(low, high, tight, sources)


def hull(ranges: Sequence[Range], tight: bool = False) -> Range:
    """The range of a value that lies in one of these ranges."""
    low, high = min(each.low for each in ranges), max(each.high for each in ranges)
    return Range(low, high, tight and all(each.tight for each in ranges), sources_of(ranges))


def negate(x: Range) -> Range:
    return Range(-x.high, -x.low, x.tight, x.sources)


def add(a: Range, b: Range) -> Range:
    return _between(a.low + b.low, a.high + b.high, a, b)


def subtract(a: Range, b: Range) -> Range:
    return _between(a.low - b.high, a.high - b.low, a, b)


def multiply(a: Range, b: Range) -> Range:
    if b.low == b.high and b.low:  # the commonest case, and one without `0 * inf`
        one, other = a.low * b.low or 0.0, a.high * b.low or 0.0
        return _between(one, other, a, b) if one <= other else _between(other, one, a, b)
    corners = [x * y if x and y else 0.0 for x in (a.low, a.high) for y in (b.low, b.high)]
    return _between(min(corners), max(corners), a, b)


def divide(a: Range, b: Range) -> Range:
    if b.low <= 0 <= b.high:
        return anything(a, b)
    if b.is_point:
        ends = a.low / b.low, a.high / b.low
        return _between(min(ends), max(ends), a, b)
    return multiply(a, Range(1 / b.high, 1 / b.low, b.tight and b.is_finite, b.sources))


def absolute(x: Range) -> Range:
    if x.low >= 0:
        return x
    if x.high <= 0:
        return negate(x)
    return Range(0.0, max(-x.low, x.high), x.tight and x.is_finite, x.sources)


def square(x: Range) -> Range:
    size = absolute(x)
    return _between(size.low * size.low, size.high * size.high, size)


def total(ranges: Sequence[Range]) -> Range:
    return _between(sum(x.low for x in ranges), sum(x.high for x in ranges), *ranges)


def _rising(
    function: Callable[[float], float], least: float = -inf, most: float = inf
) -> Callable[[Range], Range]:
    """Applies a function that never falls between `least` and `most`, and is undefined outside."""

    def at(x: float) -> float:
        try:
            return function(min(max(x, least), most))
        except (OverflowError, ValueError):
            return inf if x > 0 else -inf

    def apply(x: Range) -> Range:
        if x.high < least or x.low > most:
            return anything(x)
        is_inside = least <= x.low and x.high <= most and x.is_finite
        return _between(at(x.low), at(x.high), x if is_inside else x.loosened())

    return apply


truncate = _rising(math.trunc)
square_root = _rising(math.sqrt, 0.0)
_arc_sine = _rising(math.asin, -1.0, 1.0)


def _limited(x: Range) -> Range:
    """Whoever limits a value that we know nothing about expects it to get to the limit."""
    return Range(-inf, inf, True, x.sources) if x.is_unknown else x


def maximum(a: Range, b: Range) -> Range:
    if a.is_point or b.is_point:
        a, b = _limited(a), _limited(b)
    return _between(max(a.low, b.low), max(a.high, b.high), a, b)


def minimum(a: Range, b: Range) -> Range:
    if a.is_point or b.is_point:
        a, b = _limited(a), _limited(b)
    return _between(min(a.low, b.low), min(a.high, b.high), a, b)


def _clamp(x: Range, low: Range, high: Range) -> Range:
    return minimum(maximum(x, low), high)


def _sine(x: Range) -> Range:
    if not x.is_finite:
        return Range(-1.0, 1.0, True, x.sources)

    def passes(angle: float) -> bool:
        return math.ceil((x.low - angle) / math.tau) <= (x.high - angle) / math.tau

    ends = math.sin(x.low), math.sin(x.high)
    low, high = -1.0 if passes(-pi / 2) else min(ends), 1.0 if passes(pi / 2) else max(ends)
    return Range(low, high, x.tight, x.sources)


def _modulo(x: Range, y: Range) -> Range:
    sources = x.sources | y.sources
    if y.low <= 0:
        return unknown(sources)
    if y.is_point and x.is_finite and x.low // y.low == x.high // y.low:
        return _between(x.low % y.low, x.high % y.low, x, y)
    return Range(0.0, y.high * _JUST_UNDER, y.is_point and (x.tight or not x.is_finite), sources)


def remainder(x: Range, y: Range) -> Range:
    """`%` on whole numbers."""
    return truncate(_modulo(x, y)) if x.low >= 0 else anything(x, y)


def _mix(a: Range, b: Range, amount: Range) -> Range:
    if not (a.is_finite and b.is_finite and amount.is_finite):
        return anything(a, b, amount)
    ends = product((a.low, a.high), (b.low, b.high), (amount.low, amount.high))
    corners = [x * (1 - t) + y * t for x, y, t in ends]
    return _between(min(corners), max(corners), a, b, amount)


def _step(edge: Range, x: Range) -> Range:
    above = subtract(x, edge)
    low, high = float(above.low >= 0), float(above.high >= 0)
    return Range(low, high, above.tight or above.is_unknown, above.sources)


def _smoothstep(start: Range, end: Range, x: Range) -> Range:
    t = _clamp(divide(subtract(x, start), subtract(end, start)), point(0.0), point(1.0))
    low, high = (each * each * (3 - 2 * each) for each in (t.low, t.high))
    return Range(low, high, t.tight, t.sources)


def _power(x: Range, y: Range) -> Range:
    if x.low >= 0 and y.is_point and y.low > 0:
        return _rising(lambda base: math.pow(base, y.low))(x)
    is_fraction = x.low >= 0 and x.high <= 1 and y.low > 0
    return Range(0.0, 1.0 if is_fraction else inf, False, x.sources | y.sources)


def _arc_tangent(y: Range, x: Range | None = None) -> Range:
    if x is None:
        return _rising(math.atan)(y)
    goes_round = all(
        each.low < 0 < each.high and (each.tight or each.is_unknown) for each in (x, y)
    )
    return Range(0.0 if y.low >= 0 else -pi, pi, goes_round, x.sources | y.sources)


def length(vector: Sequence[Range]) -> Range:
    return square_root(total([square(each) for each in vector]))


def direction(vector: Sequence[Range], first_source: int) -> tuple[Range, ...]:
    """The ranges of the vector once it is normalised. Its components share a new source."""
    if all(each.is_constant for each in vector):
        size = math.hypot(*(each.low for each in vector))
        return tuple(point(each.low / size if size else inf) for each in vector)
    is_free = all(each.is_unknown for each in vector)
    return tuple(
        Range(-1.0 if each.low < 0 else 0.0, 1.0 if each.high > 0 else 0.0, is_free, first_source)
        for each in vector
    )


def counted(start: Range, operator: str, limit: Range, step: float) -> Range:
    """The range of `i` in the body of `for (i = start; i operator limit; i += step)`."""
    if step < 0:
        mirrored = operator.translate(str.maketrans("<>", "><"))
        return negate(counted(negate(start), mirrored, negate(limit), -step))
    sources = start.sources | limit.sources
    if not step or operator not in ("<", "<=", "!=") or start.low > limit.high:
        return unknown(sources)
    if not (start.is_constant and limit.is_constant):
        high = inf if operator == "!=" else limit.high
        return Range(start.low, high, start.is_constant and high == inf, sources)
    steps = (limit.low - start.low) / step
    if not math.isfinite(steps) or (operator != "<=" and not steps):
        return unknown(sources)
    rounds = math.floor(steps + 1e-9) if operator == "<=" else math.ceil(steps - 1e-9) - 1
    return Range(start.low, start.low + max(rounds, 0) * step, True, sources)


# The built-in functions that work on each component by itself.
FUNCTIONS: dict[str, Callable[..., Range]] = {
    "radians": _rising(math.radians),
    "degrees": _rising(math.degrees),
    "sin": _sine,
    "cos": lambda x: _sine(add(x, point(pi / 2))),
    "asin": _arc_sine,
    "acos": lambda x: subtract(point(pi / 2), _arc_sine(x)),
    "atan": _arc_tangent,
    "tanh": _rising(math.tanh),
    "pow": _power,
    "exp": _rising(math.exp),
    "exp2": _rising(math.exp2),
    "log": _rising(math.log, 0.0),
    "log2": _rising(math.log2, 0.0),
    "sqrt": square_root,
    "inversesqrt": lambda x: divide(point(1.0), square_root(x)),
    "abs": absolute,
    "sign": _rising(lambda x: (x > 0) - (x < 0)),
    "floor": _rising(math.floor),
    "ceil": _rising(math.ceil),
    "trunc": truncate,
    "round": _rising(round),
    "roundEven": _rising(round),
    "fract": lambda x: _modulo(x, point(1.0)),
    "mod": _modulo,
    "min": minimum,
    "max": maximum,
    "clamp": _clamp,
    "mix": _mix,
    "step": _step,
    "smoothstep": _smoothstep,
}
OPERATORS: dict[str, Callable[[Range, Range], Range]] = {
    "+": add,
    "-": subtract,
    "*": multiply,
    "/": divide,
    "%": remainder,
}
