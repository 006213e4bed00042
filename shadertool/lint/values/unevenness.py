"""What can differ between neighbouring pixels: values, and the code that only some of them run."""

from collections.abc import Iterator
from typing import NamedTuple

from shadertool.glsl import nodes as n
from shadertool.glsl.nodes import UserFunction, Variable
from shadertool.lint.regions import Region, RegionMap
from shadertool.lint.values.conditions import tests_within_statement
from shadertool.lint.values.definitions import Definitions

_Source = Variable | UserFunction  # a function stands for what it returns
_OF_A_TRIANGLE = ("gl_FrontFacing", "gl_PrimitiveID")


class Stretch(NamedTuple):
    """Tokens that only some pixels may run."""

    first: int
    last: int
    cause: int  # the token of the condition or the jump
    is_after_jump: bool = False


# A stretch, and the conditions of which one has to differ between pixels for it to count.
_Suspect = tuple[Stretch, list[n.Expression | None]]


def _is_uneven_input(source: _Source) -> bool:
    if not isinstance(source, Variable) or source.storage != "input":
        return False
    return source.interpolation != "flat" and source.name not in _OF_A_TRIANGLE


class Unevenness:
    """Only the conditions on the way to a token are followed, back to the inputs."""

    def __init__(self, definitions: Definitions, region_map: RegionMap) -> None:
        self._model, self._definitions, self._region_map = (
            definitions.model,
            definitions,
            region_map,
        )
        self._known: dict[_Source, bool] = {}
        self._callers: dict[UserFunction, Stretch | None] = {}
        self._after_discards = [
            suspect
            for jump in region_map.jumps
            if jump.keyword == "discard"
            for suspect in self._after(jump)
        ]

    def around(self, at: int) -> Stretch | None:
        """Why only some pixels may get to this token, in its function or in one that calls that."""
        suspects = [each for each in self._suspects(at) if each[0].first <= at <= each[0].last]
        for stretch, conditions in sorted(suspects, key=lambda each: each[0], reverse=True):
            if any(map(self._differs, conditions)):
                return stretch
        for test, _ in tests_within_statement(self._model, self._model.calls[at]):
            for part in n.subexpressions(test):
                if any(map(self._is_uneven, self._sources_in(part.at, part.at))):
                    return Stretch(at, at, part.at)
        function = self._region_map.function_at(at)
        if function is None:
            return None
        if function not in self._callers:
            self._callers[function] = None
            self._callers[function] = next(filter(None, map(self.around, function.uses)), None)
        return self._callers[function]

    def _suspects(self, at: int) -> Iterator[_Suspect]:
        """Among them are all that hold the token."""
        regions = self._region_map.around(at)
        for region in regions:
            if condition := region.condition:
                yield Stretch(region.first, region.last, n.first_token(condition)), [condition]
        start = regions[-1].first if regions else 0
        for choice in self._model.ternaries:
            if start <= choice.at <= at:
                stretch = Stretch(choice.at, n.last_token(choice), n.first_token(choice))
                yield stretch, [choice.condition]
        end = max((each.last for each in regions if each.is_whole_loop), default=at)
        for jump in self._region_map.jumps_in(start, end):
            if jump.keyword != "discard":
                yield from self._after(jump)
        yield from self._after_discards

    def _after(self, jump: n.Jump) -> Iterator[_Suspect]:
        """What the pixels that take the jump leave out."""
        word, passed = jump.keyword, list[Region]()
        for region in self._region_map.around(jump.first):
            passed.append(region)
            is_left = region.is_whole_loop or (word == "break" and type(region.owner) is n.Switch)
            if is_left and word in ("break", "continue"):
                break
        conditions = [each.condition for each in passed[:-1]]
        if not conditions:
            return
        # The top of a loop comes after the jump too, in the next round.
        loops = [each for each in passed if each.is_whole_loop and word != "continue"]
        first = loops[-1].first if loops else self._end_of_if(passed, jump)
        yield Stretch(first, passed[-1].last, jump.first, True), conditions
        if word == "discard":
            for stretch in self._after_calls(passed[-1].function, jump.first, set()):
                yield stretch, conditions

    @staticmethod
    def _end_of_if(passed: list[Region], jump: n.Jump) -> int:
        return passed[0].owner.last + 1 if isinstance(passed[0].owner, n.If) else jump.last + 1

    def _after_calls(
        self, function: UserFunction, discard: int, seen: set[UserFunction]
    ) -> Iterator[Stretch]:
        seen.add(function)
        for at in function.uses:
            caller = self._region_map.function_at(at)
            if caller and caller.definition:
                end = self._model.stream.statement_end(at)
                yield Stretch(end, caller.definition.last, discard, True)
                if caller not in seen:
                    yield from self._after_calls(caller, discard, seen)

    def _sources_in(self, first: int, last: int) -> list[_Source]:
        model = self._model
        found = [model.variable_at(at) or model.callee_at(at) for at in range(first, last + 1)]
        return [each for each in found if type(each) is Variable or type(each) is UserFunction]

    def _differs(self, node: n.Expression | None) -> bool:
        return node is not None and any(map(self._is_uneven, self._sources_in(*n.extent(node))))

    def _is_uneven(self, start: _Source) -> bool:
        known = self._known
        if start in known or _is_uneven_input(start):
            return known.get(start, True)
        # Each source that was met, with the one that it goes into.
        goes_into: dict[_Source, _Source | None] = {start: None}
        waiting = [start]
        for target in waiting:
            for value in filter(None, self._given_to(target)):
                for source in self._sources_in(*n.extent(value)):
                    if known.get(source) or _is_uneven_input(source):
                        step: _Source | None = target
                        while step:
                            known[step], step = True, goes_into[step]
                        return True
                    if source not in goes_into and source not in known:
                        goes_into[source] = target
                        waiting.append(source)
        known.update(dict.fromkeys(waiting, False))
        return False

    def _given_to(self, target: _Source) -> Iterator[n.Expression | None]:
        """Each expression that goes into it, or decides whether it is given a value."""
        region_map = self._region_map
        if isinstance(target, UserFunction):
            node = target.definition
            for jump in region_map.jumps_in(node.first, node.last) if node else ():
                for region in region_map.around(jump.first) if jump.value else ():
                    yield region.condition or jump.value
        elif not target.is_builtin:
            if target.declarator:
                yield target.declarator.initializer
            yield from self._definitions.passed_as(target)
            for write in target.writes:
                yield write.cause
                for region in region_map.around(write.at):
                    if not region.holds(target.at) and not region.is_whole_loop:
                        yield region.condition
