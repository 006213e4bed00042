"""Where the value that a name has at some point was given to it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import GLOBAL, Model
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.nodes import UserFunction, Variable, Write
from shadertool.lint.regions import RegionMap

_LONGEST_CHAIN = 8


def values_given(variable: Variable) -> list[n.Expression]:
    """The right side of each assignment to it, and its initializer."""
    writes = variable.writes
    given = [w.cause.right for w in writes if type(w.cause) is n.Assign] if writes else []
    if variable.declarator and variable.declarator.initializer:
        given.append(variable.declarator.initializer)
    return given


def are_same(one: n.Expression, other: n.Expression) -> bool:
    """Whether two expressions are spelt alike."""
    if type(one) is not type(other) or (one.operator, one.name) != (other.operator, other.name):
        return False
    if isinstance(one, n.Literal) and isinstance(other, n.Literal):
        return one.text == other.text
    parts, others = n.operands(one), n.operands(other)
    return len(parts) == len(others) and all(map(are_same, parts, others))


def _end_of(write: Write) -> int:
    return n.last_token(write.cause)


class Definitions:
    def __init__(self, model: Model, region_map: RegionMap) -> None:
        self.model, self._region_map = model, region_map

    def reaching(self, variable: Variable, at: int) -> Write | Variable | None:
        """The write whose value it surely has here, or itself if it is as it was declared."""
        writes = variable.writes
        if not writes:
            return variable
        function = self._region_map.function_at(at)
        if not (function and (definition := function.definition)):
            return None
        is_global = variable.depth <= GLOBAL  # another function, or an earlier call, may change it
        if is_global and not (
            definition.first <= writes[0].at and writes[-1].at <= definition.last
        ):
            return None
        index = bisect_left(writes, at, key=_end_of)
        if is_global and not index:
            return None
        write = writes[index - 1] if index else None
        if index < len(writes):
            since, later = write.at if write else variable.at, writes[index].at
            for region in self._region_map.around(at):
                if region.is_whole_loop and region.holds(later) and not region.holds(since):
                    return None  # it changes from round to round
        if write is None:
            return variable
        home = self._region_map.region_at(write.at)
        always_runs = home and home.holds(at) and not home.is_whole_loop and not write.conditional
        return write if always_runs else None

    def resolved(self, node: n.Expression) -> n.Expression:
        """Takes off brackets, and replaces a name by the one expression that it holds."""
        for _ in range(_LONGEST_CHAIN):
            while type(node) is n.Group:
                node = node.inner
            variable = node.variable if type(node) is n.Name else None
            if not variable or not (value := self._held(variable, node.at)):
                break
            node = value
        return node

    def _held(self, variable: Variable, at: int) -> n.Expression | None:
        found = self.reaching(variable, at)
        if type(found) is Write:
            return n.operands(found.cause)[1] if found.assigns_whole else None
        if found and variable.declarator and variable.storage != "uniform":
            return variable.declarator.initializer
        if found and len(arguments := self.arguments_for(variable)) == 1:
            return arguments[0]
        return None

    def arguments_for(self, parameter: Variable) -> list[n.Expression]:
        """What each call passes to it."""
        return self.passed_as(parameter) if parameter.storage != "out" else []

    def passed_as(self, variable: Variable) -> list[n.Expression]:
        """Its argument in each call, in whichever direction. Only a parameter has any."""
        function = None if variable.declarator else self._region_map.function_at(variable.at)
        if not function or variable not in function.parameters:
            return []
        index = function.parameters.index(variable)
        return [call.arguments[index] for call in self._calls[function]]

    @cached_property
    def _calls(self) -> dict[UserFunction, list[n.Call]]:
        found: dict[UserFunction, list[n.Call]] = defaultdict(list)
        for function in self.model.functions:
            for call, callee in function.calls:
                found[callee].append(call)
        return found

    def results_of(self, function: UserFunction) -> list[n.Expression]:
        node = function.definition
        jumps = self._region_map.jumps_in(node.first, node.last) if node else []
        return [jump.value for jump in jumps if jump.value]

    def feeding(self, variable: Variable) -> Iterator[n.Expression]:
        """Every expression whose value may go into the variable, however far back."""
        seen: set[Variable | UserFunction] = {variable}
        waiting = self._given_to(variable)
        while waiting:
            yield (node := waiting.pop())
            source = node.variable or node.callee
            if isinstance(source, Variable):
                waiting += () if source in seen else self._given_to(source)
                seen.add(source)
            elif isinstance(source, UserFunction):
                waiting += () if source in seen else self.results_of(source)
                seen.add(source)
            elif isinstance(node, n.Ternary):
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
            callee = write.cause.callee
            if isinstance(callee, UserFunction):
                for parameter, argument in zip(
                    callee.parameters, n.operands(write.cause), strict=False
                ):
                    if n.first_token(argument) == write.at:
                        given += values_given(parameter)
        return given
