"""Where the value that a name has at some point was given to it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from shadertool.glsl.check.model import GLOBAL, Model, Routine, Variable, Write
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.parse import nodes as n
from shadertool.lint.outline import Outline
from shadertool.source.lazy import cached_property

_LONGEST_CHAIN = 8


def values_given(variable: Variable) -> list[n.Expression]:
    """The right side of each assignment to it, and its initializer."""
    writes = variable.writes
    given = [w.cause.right for w in writes if type(w.cause) is n.Assign] if writes else []
    if variable.declarator and variable.declarator.initializer:
        given.append(variable.declarator.initializer)
    return given


def are_same(model: Model, one: n.Expression, other: n.Expression) -> bool:
    """Whether two expressions are spelt alike."""
    if model.texts[one.at] != model.texts[other.at]:
        return False
    (first, last), (start, end) = n.extent(one), n.extent(other)
    texts = model.texts
    return last - first == end - start and texts[first : last + 1] == texts[start : end + 1]


def _end_of(write: Write) -> int:
    return n.last_token(write.cause)


class Definitions:
    def __init__(self, model: Model, outline: Outline) -> None:
        self.model, self._outline = model, outline

    def reaching(self, variable: Variable, at: int) -> Write | Variable | None:
        """The write whose value it surely has here, or itself if it is as it was declared."""
        writes = variable.writes
        if not writes:
            return variable
        routine = self._outline.routine_at(at)
        if not (routine and (function := routine.definition)):
            return None
        is_global = variable.depth <= GLOBAL  # another function, or an earlier call, may change it
        if is_global and not (function.first <= writes[0].at and writes[-1].at <= function.last):
            return None
        index = bisect_left(writes, at, key=_end_of)
        if is_global and not index:
            return None
        write = writes[index - 1] if index else None
        if index < len(writes):
            since, later = write.at if write else variable.at, writes[index].at
            for region in self._outline.around(at):
                if region.is_whole_loop and region.holds(later) and not region.holds(since):
                    return None  # it changes from round to round
        if write is None:
            return variable
        home = self._outline.region_at(write.at)
        always_runs = home and home.holds(at) and not home.is_whole_loop and not write.conditional
        return write if always_runs else None

    def resolved(self, node: n.Expression) -> n.Expression:
        """Without brackets, and with a name replaced by the one expression that it holds."""
        for _ in range(_LONGEST_CHAIN):
            while type(node) is n.Group:
                node = node.inner
            variable = self.model.names.get(node.at) if type(node) is n.Name else None
            if not variable or not (value := self._held(variable, node.at)):
                break
            node = value
        return node

    def _held(self, variable: Variable, at: int) -> n.Expression | None:
        found = self.reaching(variable, at)
        if type(found) is Write:
            cause = found.cause
            if type(cause) is n.Assign and type(cause.left) is n.Name:
                return cause.right if self.model.texts[cause.at] == "=" else None
        elif found and variable.declarator and variable.storage != "uniform":
            return variable.declarator.initializer
        elif found and len(arguments := self.arguments_for(variable)) == 1:
            return arguments[0]
        return None

    def arguments_for(self, parameter: Variable) -> list[n.Expression]:
        """What each call passes to it."""
        return self.passed_as(parameter) if parameter.storage != "out" else []

    def passed_as(self, variable: Variable) -> list[n.Expression]:
        """Its argument in each call, in whichever direction. Only a parameter has any."""
        routine = None if variable.declarator else self._outline.routine_at(variable.at)
        if not routine or variable not in routine.parameters:
            return []
        index = routine.parameters.index(variable)
        return [call.arguments[index] for call in self._calls[routine]]

    @cached_property
    def _calls(self) -> dict[Routine, list[n.Call]]:
        found: dict[Routine, list[n.Call]] = defaultdict(list)
        for routine in self.model.routines:
            for call, callee in routine.calls:
                found[callee].append(call)
        return found

    def results_of(self, routine: Routine) -> list[n.Expression]:
        node = routine.definition
        jumps = self._outline.jumps_in(node.first, node.last) if node else []
        return [jump.value for jump in jumps if jump.value]

    def feeding(self, variable: Variable) -> Iterator[n.Expression]:
        """Every expression whose value may go into the variable, however far back."""
        seen: set[Variable | Routine] = {variable}
        waiting = self._given_to(variable)
        while waiting:
            yield (node := waiting.pop())
            source = self.model.names.get(node.at) or self.model.callees.get(node.at)
            if isinstance(source, Variable):
                waiting += () if source in seen else self._given_to(source)
                seen.add(source)
            elif isinstance(source, Routine):
                waiting += () if source in seen else self.results_of(source)
                seen.add(source)
            elif isinstance(node, n.Choice):
                waiting += (node.then, node.otherwise)
            elif isinstance(node, n.Index):
                waiting.append(node.base)
            elif isinstance(source, Signature) and source.is_lookup:
                waiting.append(n.operands(node)[0])  # the coordinates only choose a texel
            else:
                waiting += n.operands(node)

    def _given_to(self, variable: Variable) -> list[n.Expression]:
        given = values_given(variable) + self.arguments_for(variable)
        for write in variable.writes:
            callee = self.model.callees.get(write.cause.at)
            if isinstance(callee, Routine):
                for parameter, argument in zip(
                    callee.parameters, n.operands(write.cause), strict=False
                ):
                    if n.first_token(argument) == write.at:
                        given += values_given(parameter)
        return given
