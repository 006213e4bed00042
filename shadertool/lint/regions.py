"""The regions of a shader that run only sometimes or many times."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from operator import attrgetter

from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import Model
from shadertool.glsl.nodes import UserFunction

_FIRST = attrgetter("first")
_COMPOUND = frozenset((n.Block, n.If, n.Loop, n.Switch))


class Region:
    """A function, a branch, a `case`, or a loop. A loop's body is a region inside the loop's."""

    __slots__ = ("first", "function", "is_whole_loop", "last", "owner", "parent")

    def __init__(
        self,
        first: int,
        last: int,
        owner: n.Statement,
        parent: Region | None,
        function: UserFunction,
    ) -> None:
        self.first, self.last, self.owner = first, last, owner
        self.parent, self.function = parent, function
        self.is_whole_loop = False  # a loop's test and step with its body, not the body alone

    def holds(self, at: int) -> bool:
        return self.first <= at <= self.last

    @property
    def condition(self) -> n.Expression | None:
        """What decides whether it runs."""
        owner = self.owner
        if type(owner) is n.If:
            return owner.condition
        if type(owner) is n.Loop:
            test = owner.condition
            return test.declarators[0].initializer if isinstance(test, n.Declaration) else test
        return owner.selector if type(owner) is n.Switch else None


class RegionMap:
    """A function is divided into its regions only when one of them is asked for."""

    def __init__(self, model: Model) -> None:
        self.jumps = model.jumps
        self._defined: dict[n.Statement | None, UserFunction] = {
            function.definition: function for function in model.functions
        }
        self._tree = model.tree
        self._ends = list(map(attrgetter("last"), model.tree))
        # Those of each function in the order of the text, and where they start.
        self._regions: dict[UserFunction, tuple[list[Region], list[int]]] = {}

    def function_at(self, at: int) -> UserFunction | None:
        """The one whose definition holds the token."""
        return self._defined.get(self._tree[bisect_left(self._ends, at)]) if at >= 0 else None

    def region_at(self, at: int) -> Region | None:
        """The innermost one; None outside every function."""
        function = self.function_at(at)
        if function is None:
            return None
        regions, starts = self._regions.get(function) or self._divide(function)
        region = regions[bisect_right(starts, at) - 1]
        while region.last < at and region.parent:
            region = region.parent
        return region

    def around(self, at: int) -> list[Region]:
        """The innermost one, and then each one around it."""
        regions, region = [], self.region_at(at)
        while region:
            regions.append(region)
            region = region.parent
        return regions

    def jumps_in(self, first: int, last: int) -> list[n.Jump]:
        jumps = self.jumps
        return jumps[bisect_left(jumps, first, key=_FIRST) : bisect_right(jumps, last, key=_FIRST)]

    def _divide(self, function: UserFunction) -> tuple[list[Region], list[int]]:
        node = function.definition
        assert node and node.body
        regions = [Region(node.first, node.last, node, None, function)]
        _add(regions, node.body.statements, regions[0])
        found = self._regions[function] = regions, list(map(_FIRST, regions))
        return found


def _add(regions: list[Region], statements: list[n.Statement], outer: Region) -> None:
    for node in statements:
        if type(node) not in _COMPOUND:
            continue
        if type(node) is n.If:
            _add_branch(regions, node.then, node, outer)
            if node.otherwise:
                _add_branch(regions, node.otherwise, node, outer)
        elif type(node) is n.Loop:
            first = node.start.last + 1 if node.start else node.first
            regions.append(loop := Region(first, node.last, node, outer, outer.function))
            loop.is_whole_loop = True
            _add_branch(regions, node.body, node, loop)
        elif type(node) is n.Block:
            _add(regions, node.statements, outer)
        elif type(node) is n.Switch:
            _add_cases(regions, node, outer)


def _add_branch(
    regions: list[Region], body: n.Statement, owner: n.Statement, outer: Region
) -> None:
    regions.append(branch := Region(body.first, body.last, owner, outer, outer.function))
    _add(regions, body.statements if type(body) is n.Block else [body], branch)


def _add_cases(regions: list[Region], switch: n.Switch, outer: Region) -> None:
    cases: list[list[n.Statement]] = []
    for node in switch.body.statements:
        if type(node) is n.Label or not cases:
            cases.append([])
        cases[-1].append(node)
    for case in cases:
        regions.append(
            region := Region(case[0].first, case[-1].last, switch, outer, outer.function)
        )
        _add(regions, case, region)
