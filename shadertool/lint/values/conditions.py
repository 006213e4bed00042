"""The conditions that decide whether some token is reached."""

from collections.abc import Iterator

from shadertool.glsl import nodes as n
from shadertool.glsl.check.constants import fold
from shadertool.glsl.check.model import Model
from shadertool.lint.regions import RegionMap
from shadertool.lint.values.counting import Counts

_MOST_JUMPS = 40


class Conditions:
    def __init__(self, model: Model, region_map: RegionMap, counts: Counts) -> None:
        self._model, self._region_map, self._counts = model, region_map, counts

    def before(self, node: n.Expression) -> Iterator[n.Expression | None]:
        """The conditions of branches, loops, jumps, `?:`, `&&` and `||`. None means too many."""
        model, at = self._model, n.first_token(node)
        regions, end = self._region_map.around(at), at
        for region in regions:
            if region.is_whole_loop:
                end = region.last
        jumps = self._region_map.jumps_in(regions[-1].first, end) if regions else []
        if len(jumps) > _MOST_JUMPS:
            yield None
        for jump in jumps:
            regions += self._region_map.around(jump.first)
        for region in {each.first: each for each in regions}.values():
            count = self._counts[region.owner] if type(region.owner) is n.Loop else None
            if count and count.step:  # the counter's own range already allows for the test
                yield from (each for each in (count.start, count.limit) if not fold(model, each))
            elif condition := region.condition:
                yield condition
        for test, operator in tests_within_statement(model, node):
            if operator == "?":
                yield test
            else:
                parts = n.subexpressions(test)
                yield from (each for each in parts if each.variable and not each.variable.value)


def tests_within_statement(model: Model, node: n.Expression) -> Iterator[tuple[n.Expression, str]]:
    """Each condition of a `?:`, `&&` or `||` that may keep the node from being worked out."""
    while parent := model.parent_of(node):
        if parent.operator in ("?", "&&", "||") and node is not n.operands(parent)[0]:
            yield n.operands(parent)[0], parent.operator
        node = parent
