"""Whether the first round of a loop surely gets to a statement, as in a ray marcher:

float d = 1.0, last;
for (int i = 0; i < 8; i++) { if (d < 0.001) break; last = d; ... }
"""

from shadertool.glsl import nodes as n
from shadertool.glsl.check import arithmetic
from shadertool.glsl.check.constants import fold
from shadertool.glsl.check.model import GLOBAL, Model
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.types import Type
from shadertool.glsl.nodes import Value, Variable
from shadertool.lint.regions import Region, RegionMap

_MOST_STEPS = 100


def is_reached_at_once(model: Model, region_map: RegionMap, at: int, loop: Region) -> bool:
    """`loop` is the outermost one around the token."""
    first_round = _FirstRound(model, region_map)
    inside = [each for each in region_map.around(at) if each.first >= loop.first]
    if not all(first_round.enters(each) for each in inside):
        return False
    return all(
        any(first_round.enters(each) is False for each in region_map.around(jump.first))
        or jump.keyword in ("return", "discard")
        for jump in region_map.jumps_in(loop.first, at)
    )


def is_never_entered(model: Model, region_map: RegionMap, loop: Region) -> bool:
    """Only a loop that no other loop repeats can be judged by its first test."""
    is_repeated = any(
        each.is_whole_loop and each is not loop for each in region_map.around(loop.first)
    )
    return not is_repeated and _FirstRound(model, region_map).enters(loop) is False


class _FirstRound:
    """Values as they are the first time that each place is reached."""

    def __init__(self, model: Model, region_map: RegionMap) -> None:
        self._model, self._region_map = model, region_map
        self._steps = 0

    def enters(self, region: Region) -> bool | None:
        """None if that is not known."""
        owner = region.owner
        if isinstance(owner, n.Loop) and (owner.keyword == "do" or not owner.condition):
            return True
        if not region.condition or isinstance(owner, n.Switch):
            return None
        value = self._value(region.condition)
        is_else = isinstance(owner, n.If) and region.first != owner.then.first
        return bool(value[0]) != is_else if value else None

    def _value(self, node: n.Expression) -> Value | None:
        model, node = self._model, n.ungrouped(node)
        self._steps += 1
        if self._steps > _MOST_STEPS:
            return None
        if isinstance(node, n.Literal):
            return fold(model, node)
        if isinstance(node, n.Name):
            variable = node.variable
            if not variable or variable.value:
                return variable.value if variable else None
            given = self._given(variable, node.at)
            return self._value(given) if given else None
        name, operands, callee = node.operator or node.name, n.operands(node), node.callee
        if name in ("&&", "||"):
            sides, deciding = [self._value(each) for each in operands], (name == "||",)
            return deciding if deciding in sides else sides[0] and sides[1]
        is_operation = isinstance(node, (n.Binary, n.Unary)) or isinstance(callee, Signature)
        if not (isinstance(callee, Type) or (is_operation and name in arithmetic.FOLDABLE)):
            return fold(model, node)
        values = []
        for operand in operands:
            if not (value := self._value(operand)):
                return None
            values.append(value)
        types = [each.type for each in operands]
        if isinstance(callee, Type):
            return arithmetic.construct(callee, values, types)
        return arithmetic.apply(name, values, types)

    def _given(self, variable: Variable, at: int) -> n.Expression | None:
        if variable.depth <= GLOBAL and variable.writes:
            return None
        earlier = [write for write in variable.writes if n.last_token(write.cause) < at]
        # The step of a `for` stands before the body, but runs after it.
        earlier = [write for write in earlier if not self._is_in_step(write.at, at)]
        if not earlier:
            return variable.declarator.initializer if variable.declarator else None
        write = earlier[-1]
        region = self._region_map.region_at(write.at)
        if write.conditional or not (region and region.holds(at)):
            return None
        return n.operands(write.cause)[1] if write.assigns_whole else None

    def _is_in_step(self, write: int, at: int) -> bool:
        region = self._region_map.region_at(write)
        if not (region and isinstance(region.owner, n.Loop) and region.owner.step):
            return False
        return (
            region.is_whole_loop and region.holds(at) and write >= n.first_token(region.owner.step)
        )
