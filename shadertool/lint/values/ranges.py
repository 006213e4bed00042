"""The range of each component of an expression, worked out backwards from it on demand."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from math import inf

from shadertool.glsl import nodes as n
from shadertool.glsl.check.constants import fold
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.types import INTEGERS, MATRICES, VECTORS, Type, swizzle_indices
from shadertool.glsl.nodes import UserFunction, Variable, Write
from shadertool.glsl.variants import Variant
from shadertool.lint.regions import RegionMap
from shadertool.lint.values import intervals
from shadertool.lint.values.conditions import Conditions
from shadertool.lint.values.counting import Counts
from shadertool.lint.values.definitions import Definitions, are_same
from shadertool.lint.values.inputs import InputRanges
from shadertool.lint.values.intervals import SCREEN, Range, are_unknown, point, sources_of, unknown
from shadertool.lint.values.patterns import (
    has_unknown_operand,
    is_part_of_half_turn,
    is_short,
    is_unit,
)

# One for each component of a vector. Anything else has one, which for all but a number is unknown.
Components = tuple[Range, ...]

# These keep the time for one question bounded. What lies beyond them is unknown.
_MOST_STEPS = 40
_EXTRA_STEPS = 150  # for the conditions around a value that is about to be reported
_MOST_WRITES = 4
_MOST_CALLS = 4
_GUESSED = 2  # the source of a guessed define's value
_ALL_COMPONENTS = 0b1111
# Of the types whose values are followed.
_SIZES = {each: size for sizes in VECTORS.values() for size, each in sizes.items()}
_MATRICES = frozenset(MATRICES.values())


@lru_cache(maxsize=1024)
def _number(text: str) -> Components:
    """The range of a float literal, or of a single digit."""
    return (point(float(text.rstrip("fF")) if len(text) > 1 else int(text)),)


def _each(function: Callable[..., Range], operands: Sequence[Components]) -> Components:
    sizes = set(map(len, operands))
    if len(sizes) > 1:
        size = max(sizes)
        operands = [each * size if len(each) == 1 else each for each in operands]
    return tuple(map(function, *operands))


def _depending(value: Components, sources: int) -> Components:
    return tuple([Range(each.low, each.high, each.tight, each.sources | sources) for each in value])


class Ranges:
    def __init__(
        self, variant: Variant, region_map: RegionMap, definitions: Definitions, counts: Counts
    ) -> None:
        self._model, self._guesses = variant.model, variant.overrides
        self._region_map, self._definitions, self._counts = region_map, definitions, counts
        self._inputs = InputRanges(variant.model)
        self._known: dict[int, Components] = {}
        self._bits: dict[object, int] = {}
        self._arguments: dict[Variable, Components] = {}  # of the calls that are being followed
        self._steps = 0

    @cached_property
    def _conditions(self) -> Conditions:
        return Conditions(self._model, self._region_map, self._counts)

    def of(self, node: n.Expression) -> Components:
        """Whatever conditions it stands under."""
        self._steps = 0
        if has_unknown_operand(self._inputs, node):
            return self._unknown(node)
        return self._evaluate(node)

    def is_guarded(self, node: n.Expression, value: Range) -> bool:
        """Whether a condition on the way to the node may keep this value of it from turning up."""
        self._steps = -_EXTRA_STEPS
        tested, may_be_dead = self._tested(node)
        return may_be_dead or bool(tested & value.sources)

    def _tested(self, node: n.Expression) -> tuple[int, bool]:
        """The sources that the conditions on the way to it depend on, and if it may never run."""
        tested = 0
        for condition in self._conditions.before(node):
            sources = sources_of(self._evaluate(condition)) & ~SCREEN if condition else 0
            if not sources or self._steps > _MOST_STEPS:
                return tested, True
            tested |= sources
        return tested, False

    def _evaluate(self, node: n.Expression) -> Components:
        if isinstance(node, n.Literal):
            return self._literal(node)
        at = node.at
        if at in self._known and not self._arguments:
            return self._known[at]
        self._steps += 1
        result = node.type
        found: Components | None
        if self._steps > _MOST_STEPS or result not in _SIZES:
            found = None
        elif type(node) is n.Name:
            found = self._variable(node.variable, at) if node.variable else None
        elif type(node) is n.Binary:
            found = self._binary(node.operator, node.left, node.right, result)
        elif type(node) is n.Call:
            found = self._call(node, result)
        else:
            found = self._other(node)
        if not found or len(found) != result.length:
            found = self._unknown(node)
        elif result.base == "uint" and any(each.low < 0 for each in found):  # it wraps around
            found = tuple(map(intervals.anything, found))
        if self._steps <= _MOST_STEPS and not self._arguments:
            self._known[at] = found
        return found

    def _other(self, node: n.Expression) -> Components | None:
        if type(node) is n.Group:
            return self._evaluate(node.inner)
        if type(node) is n.Member and node.base.type.is_vector:
            return tuple(
                map(self._evaluate(node.base).__getitem__, swizzle_indices(node.name) or ())
            )
        if type(node) is n.Unary and node.operator in ("-", "+", "!"):
            operation = intervals.negate if node.operator == "-" else intervals.anything
            return tuple(map(operation, self._evaluate(node.operand)))
        if type(node) is n.Ternary:
            sides = [self._evaluate(node.then), self._evaluate(node.otherwise)]
            either = _each(lambda *both: intervals.hull(both), sides)
            return _depending(either, self._mentioned(node.condition))
        if type(node) is n.Method:
            return tuple(map(point, fold(self._model, node) or ()))
        return None

    def _literal(self, node: n.Literal) -> Components:
        if self._guesses and node.at in self._model.stream.sites:
            piece, index = self._model.stream.written(self._model.stream.origins[node.at])
            if piece.tokens[index] in self._guesses:
                return (unknown(_GUESSED),)
        if type(node) is n.FloatLiteral or len(node.text) == 1:
            return _number(node.text)
        value = fold(self._model, node)
        return (point(value[0]) if value else unknown(0),)

    def _unknown(self, node: n.Expression) -> Components:
        return (unknown(self._mentioned(node)),) * _SIZES.get(node.type, 1)

    def _mentioned(self, node: n.Expression) -> int:
        """The sources that stand for all the variables in it, but for those that only index."""
        sources, waiting = 0, [node]
        while waiting:
            part = waiting.pop()
            if part.variable:
                sources |= self._bit(part.variable)
            else:
                waiting += [part.base] if type(part) is n.Index else reversed(n.operands(part))
        return sources * _ALL_COMPONENTS or self._bit(node)

    def _bit(self, source: object) -> int:
        """The bit that stands for the source's first component."""
        bits = self._bits
        if source not in bits:
            bits[source] = 1 << 4 * (len(bits) + 1)
        return bits[source]

    def _variable(self, variable: Variable, at: int) -> Components:
        value, bit, size = self._held(variable, at), self._bit(variable), variable.type.length
        found = []
        if value is None or len(value) != size:
            for index in range(size):
                found.append(Range(-inf, inf, False, bit << index))
            return tuple(found)
        for each in value:
            if each.low != each.high:
                each = Range(each.low, each.high, each.tight, each.sources | bit)
            found.append(each)
            bit <<= 1
        return tuple(found)

    def _held(self, variable: Variable, at: int) -> Components | None:
        if variable.storage in ("input", "uniform"):
            known = self._inputs.range_of(variable)
            return known and known + (unknown(0),) * (variable.type.length - 2)
        if writes := variable.writes:
            if len(writes) > _MOST_WRITES and writes[_MOST_WRITES].at < at:
                return None  # as a colour that is built up; so long a chain is hardly ever known
            found = self._definitions.reaching(variable, at)
            if found is None:
                return self._counter(variable, at) if variable.type.is_scalar else None
            if type(found) is Write:
                return self._written(found)
        if variable.declarator:
            initializer = variable.declarator.initializer
            if initializer and has_unknown_operand(self._inputs, initializer):
                return self._unknown(initializer)
            return self._evaluate(initializer) if initializer else None
        return self._arguments.get(variable) or self._passed(variable)

    def _written(self, write: Write) -> Components | None:
        cause = write.cause
        if not isinstance(cause, n.Assign):
            return None
        target, operator = cause.left, cause.operator[:-1]
        if type(target) is n.Name and has_unknown_operand(self._inputs, cause.right):
            return self._unknown(cause)
        if operator:
            value = self._binary(operator, target, cause.right, cause.type)
        else:
            value = self._evaluate(cause.right)
        if type(target) is n.Name:
            return value
        if not (value and isinstance(target, n.Member) and isinstance(target.base, n.Name)):
            return None
        whole = list(self._evaluate(target.base))
        for index, each in zip(swizzle_indices(target.name) or (), value, strict=False):
            whole[index] = each
        return tuple(whole)

    def _passed(self, parameter: Variable) -> Components | None:
        arguments = self._definitions.arguments_for(parameter)
        if not 0 < len(arguments) <= _MOST_CALLS:
            return None
        values = []
        for argument in arguments:
            value = self._evaluate(argument)
            if are_unknown(value):
                return value
            tested, may_be_dead = self._tested(argument)
            values.append(
                tuple(
                    intervals.anything(each) if each.sources & tested or may_be_dead else each
                    for each in value
                )
            )
        if len(values) == 1:
            return values[0]
        # The parameters of one call go together, so no two of them are independent.
        together = self._bit(self._region_map.function_at(parameter.at))
        return _depending(_each(lambda *given: intervals.hull(given, tight=True), values), together)

    def _counter(self, variable: Variable, at: int) -> Components | None:
        for region in self._region_map.around(at):
            if type(region.owner) is not n.Loop or region.is_whole_loop:
                continue
            count = self._counts[region.owner]
            if count and count.counter is variable and count.step:
                stride = self._evaluate(count.stride)[0] if count.stride else point(1)
                start, limit = self._evaluate(count.start)[0], self._evaluate(count.limit)[0]
                step = count.sign * stride.low if stride.is_constant else 0
                return (intervals.counted(start, count.operator, limit, step),)
        return None

    def _binary(
        self, operator: str, left: n.Expression, right: n.Expression, type: Type
    ) -> Components | None:
        if left.type not in _SIZES or right.type not in _SIZES:
            return None
        first = self._evaluate(left)
        if type.base == "bool":
            return (intervals.anything(*first, *self._evaluate(right)),)
        if operator == "*" and are_same(left, right):
            return tuple(map(intervals.square, first))
        if are_unknown(first):
            return (unknown(sources_of(first) | self._mentioned(right)),) * _SIZES.get(type, 1)
        operation = intervals.OPERATORS.get(operator, intervals.anything)
        second = self._evaluate(right)
        found: Components
        if len(first) == len(second) == 1:
            found = (operation(first[0], second[0]),)
        else:
            found = _each(operation, [first, second])
        if operator == "/" and type.base in INTEGERS:
            return tuple(map(intervals.truncate, found))
        return found

    def _call(self, call: n.Call, result: Type) -> Components | None:
        callee = call.callee
        if type(callee) is Signature:
            return self._built_in(call, callee.name)
        if type(callee) is UserFunction:
            return self._result(call, callee)
        if callee is None or not _MATRICES.isdisjoint([x.type for x in call.arguments]):
            return None
        scalars: Components = sum(map(self._evaluate, call.arguments), ())
        if result.base == "bool":
            scalars = tuple(map(intervals.anything, scalars))
        elif result.base in INTEGERS:
            scalars = tuple(map(intervals.truncate, scalars))
        return scalars * result.length if len(scalars) == 1 else scalars[: result.length]

    def _result(self, call: n.Call, function: UserFunction) -> Components | None:
        """Short functions with one `return` are followed, with the arguments of this call."""
        if not is_short(function):
            return None
        results = self._definitions.results_of(function)
        if len(results) != 1:
            return None
        outer = self._arguments
        given = dict(zip(function.parameters, map(self._evaluate, call.arguments), strict=False))
        self._arguments = outer | given
        found = self._evaluate(results[0])
        self._arguments = outer
        return _depending(found, sources_of(sum(given.values(), ())))

    def _built_in(self, call: n.Call, name: str) -> Components | None:
        arguments = call.arguments
        if name == "mix":
            return self._mix(*arguments)
        if name in intervals.FUNCTIONS:
            operands = list(map(self._evaluate, arguments))
            found = _each(intervals.FUNCTIONS[name], operands)
            if name in ("sin", "cos") and not all(each.is_finite for each in operands[0]):
                if is_part_of_half_turn(self._definitions, arguments[0]):
                    return tuple(each.loosened() for each in found)
            return found
        if name == "length":
            return (intervals.length(self._evaluate(arguments[0])),)
        if name == "distance":
            between = _each(intervals.subtract, [self._evaluate(each) for each in arguments])
            return (intervals.length(between),)
        if name == "normalize":
            return intervals.direction(self._evaluate(arguments[0]), self._bit(call))
        if name == "dot":
            return (self._dot(*arguments),)
        if name == "reflect" and is_unit(self._definitions, call):
            return tuple(Range(-1.0, 1.0, False, each.sources) for each in self._unknown(call))
        return None

    def _mix(self, one: n.Expression, other: n.Expression, by: n.Expression) -> Components | None:
        """An operand with no bounds ends the search, so the amount, mostly short, comes first."""
        found = []
        for node in (by, one, other):
            found.append(self._evaluate(node))
            if not any(each.is_finite for each in found[-1]):
                return None
        return _each(intervals.FUNCTIONS["mix"], [*found[1:], found[0]])

    def _dot(self, left: n.Expression, right: n.Expression) -> Range:
        one = self._evaluate(left)
        if are_same(left, right):
            found = intervals.total([intervals.square(each) for each in one])
            return (
                Range(1.0, 1.0, True, found.sources) if is_unit(self._definitions, left) else found
            )
        if any(each.is_unknown for each in one):
            return unknown(sources_of(one) | self._mentioned(right))
        other = self._evaluate(right)
        found = intervals.total(_each(intervals.multiply, [one, other]))
        if not (is_unit(self._definitions, left) and is_unit(self._definitions, right)):
            return found
        # One of them has to be free to point anywhere, whatever the other does.
        is_free = any(all(each.low < 0 < each.high for each in side) for side in (one, other))
        is_tight = is_free and not sources_of(one) & sources_of(other) & ~SCREEN
        return Range(max(found.low, -1.0), min(found.high, 1.0), is_tight, found.sources)
