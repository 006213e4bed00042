"""Which variables can be read, or handed on, before they are set.

Each scalar of each variable that starts without a value is one bit. The state at a point is
the bits that are set on every path to it.
"""

from bisect import bisect_left
from operator import attrgetter, itemgetter
from typing import NamedTuple

from shadertool.glsl import nodes as n
from shadertool.glsl.check import arithmetic
from shadertool.glsl.check.constants import fold, whole_number
from shadertool.glsl.check.model import GLOBAL, Model
from shadertool.glsl.dialects.types import VOID, swizzle_indices
from shadertool.glsl.nodes import UserFunction, Variable

_UNREACHED = -1
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_MOST_BITS = 1 << 16
# When it happens, the variable (None for a call), its token, its bits, and whether it writes.
_Event = tuple[float, Variable | None, int, int, bool]
_Needs = dict[tuple[Variable, int], int]  # bits of globals that are read unset, and where


class Flow(NamedTuple):
    unset_reads: dict[Variable, int]  # with the first such read
    unfinished: set[Variable]  # outputs and `out` parameters that some path leaves unset
    partly_written: set[Variable]  # some component is not written anywhere
    indexed: set[Variable]  # written at a computed index, so possibly in full
    without_return: list[UserFunction]


def analyse(model: Model) -> Flow:
    everything = (*model.builtins.values(), *model.variables)
    return _Analysis(model, [each for each in everything if _starts_unset(each)]).run(
        model.functions
    )


def analyse_some(model: Model, variables: list[Variable], functions: list[UserFunction]) -> Flow:
    """Quicker, since it follows only these variables. `functions` are those of the local ones."""
    return _Analysis(model, [each for each in variables if _starts_unset(each)]).run(functions)


def _starts_unset(variable: Variable) -> bool:
    if variable.storage in ("local", "global"):
        return bool(variable.declarator and not variable.declarator.initializer)
    return variable.storage in ("out", "output") and variable.type.scalars < _MOST_BITS


class _Analysis:
    def __init__(self, model: Model, tracked: list[Variable]) -> None:
        self.model = model
        self.flow = Flow({}, set(), set(), set(), [])
        self.events: list[_Event] = []
        self.masks: dict[Variable, int] = {}
        self.summaries: dict[UserFunction, tuple[_Needs, int]] = {}  # and the globals that it sets
        self.needs: _Needs = {}
        self.exits = self.breaks = self.continues = _UNREACHED
        self.global_bits = sum(v.type.scalars for v in tracked if v.depth <= GLOBAL)
        ends = [node.last for node in model.tree]
        # Locals of different functions share bits, which keeps the states short.
        used = {-1: 0}
        for variable in tracked:
            owner = -1 if variable.depth <= GLOBAL else bisect_left(ends, variable.at)
            offset = used.get(owner, self.global_bits)
            used[owner] = offset + variable.type.scalars
            self._track(variable, offset)
        if self.global_bits:  # a call reaches only globals
            self._track_calls(tracked, ends)
        self.events.sort(key=itemgetter(0))
        self.orders = [*map(itemgetter(0), self.events), len(model.tokens) + 1]
        # A statement that holds none of these leaves the state as it is.
        self.marks = sorted([*self.orders, *map(attrgetter("first"), model.jumps + model.loops)])

    def run(self, functions: list[UserFunction]) -> Flow:
        for function in functions:
            self._summary(function)
        if not self.global_bits:
            return self.flow
        state = 0
        for node in self.model.tree:
            if isinstance(node, n.Declaration):
                state = self._through(node.first, node.last, state)
        if self.model.main:
            state = self._enter(self.model.main, state, True)
        for (variable, _), at in self.needs.items():
            self.flow.unset_reads.setdefault(variable, at)
        for variable, mask in self.masks.items():
            if variable.storage == "output" and mask & ~state:
                self.flow.unfinished.add(variable)
        return self.flow

    def _track(self, variable: Variable, offset: int) -> None:
        whole = self.masks[variable] = ((1 << variable.type.scalars) - 1) << offset
        writes = {write.at: write for write in variable.writes}
        written = touched = 0
        for at in variable.uses:
            bits, exact = self._selected(variable, at)
            mask, write = bits << offset, writes.get(at)
            touched |= mask
            if not write or write.also_reads:
                self.events.append((at, variable, at, mask, False))
            if write:
                written |= mask
                if not exact:
                    self.flow.indexed.add(variable)
                elif not write.conditional:
                    self.events.append((n.last_token(write.cause) + 0.5, variable, at, mask, True))
        if variable.is_builtin and variable.type.base == "array":  # only those mentioned exist
            size = variable.type.item.scalars
            starts = range(offset, offset + variable.type.scalars, size)
            buffers = [((1 << size) - 1) << at for at in starts]
            whole = self.masks[variable] = sum(buffer for buffer in buffers if buffer & touched)
        if written and whole & ~written:
            self.flow.partly_written.add(variable)

    def _track_calls(self, tracked: list[Variable], ends: list[int]) -> None:
        """Follows only the functions that may get to a tracked variable, or may never return."""
        model = self.model
        waiting = [at for variable in tracked for at in variable.uses]
        waiting += [jump.first for jump in model.jumps if jump.keyword == "discard"]
        waiting += [loop.first for loop in model.loops if self._is_endless(loop)]
        unreached: dict[n.Statement | None, UserFunction] = {
            r.definition: r for r in model.functions
        }
        reached = set()
        for at in waiting:
            if function := unreached.pop(model.tree[bisect_left(ends, at)], None):
                reached.add(function)
                waiting += function.uses
        self.events += [
            (call.last, None, call.at, 0, False)
            for function in reached
            for call, callee in function.calls
            if callee in reached
        ]

    def _selected(self, variable: Variable, at: int) -> tuple[int, bool]:
        """The scalars that the selectors after a name pick, and whether that is exact."""
        tokens, type, start = self.model.tokens, variable.type, 0
        if tokens[at + 1] not in {".", "[", ")"}:
            return (1 << type.scalars) - 1, True
        while True:
            node = self.model.indexes.get(at + 1)
            index = whole_number(self.model, node.index) if node else None
            if tokens[at + 1] == "." and tokens[at + 2] in type.fields:
                start += type.offset_of(tokens[at + 2])
                type, at = type.fields[tokens[at + 2]].type, at + 2
            elif tokens[at + 1] == "." and tokens[at + 3] not in ".[":
                return sum({1 << start + i for i in swizzle_indices(tokens[at + 2]) or ()}), True
            elif node and type.element and index is not None:
                type, at = type.element, node.last
                start += index * type.scalars
            else:
                bracketed = tokens[at + 1] == ")" and tokens[at + 2] in ".["
                is_exact = tokens[at + 1] not in ".[" and not bracketed
                return ((1 << type.scalars) - 1) << start, is_exact

    def _summary(self, function: UserFunction) -> tuple[_Needs, int]:
        if function in self.summaries:
            return self.summaries[function]
        self.summaries[function] = {}, 0
        if function.definition and function.definition.body:
            outer = self.needs, self.exits
            self.needs, self.exits = {}, _UNREACHED
            state = self._statement(function.definition.body, 0)
            if state != _UNREACHED and function.result is not VOID:
                self.flow.without_return.append(function)
            state &= self.exits
            self.flow.unfinished.update(
                p for p in function.parameters if self.masks.get(p, 0) & ~state
            )
            self.summaries[function] = self.needs, state & ((1 << self.global_bits) - 1)
            self.needs, self.exits = outer
        return self.summaries[function]

    def _enter(self, function: UserFunction, state: int, surely: bool) -> int:
        needs, gives = self._summary(function)
        for (variable, mask), at in needs.items():
            if unset := mask & ~state:
                self.needs.setdefault((variable, unset), at)
        return state | gives if surely else state

    def _through(self, first: int, last: int, state: int) -> int:
        """The state after a run of tokens with no statement inside it."""
        orders = self.orders
        index = bisect_left(orders, first)
        while orders[index] < last + 1:
            _, variable, at, mask, writes = self.events[index]
            index += 1
            if writes:
                state |= mask
            elif variable is None:
                callee = self.model.callee_at(at)
                if type(callee) is UserFunction and any(self._summary(callee)):
                    surely = {"?", "&&", "||"}.isdisjoint(self.model.tokens[first:at])
                    state = self._enter(callee, state, surely)
            elif unset := mask & ~state:
                if variable.depth <= GLOBAL:
                    self.needs.setdefault((variable, unset), at)
                else:
                    self.flow.unset_reads.setdefault(variable, at)
        return state

    def _statement(self, node: n.Statement, state: int) -> int:
        if type(node) is n.Block:
            marks, mark = self.marks, -1.0
            for statement in node.statements:
                if mark < statement.first:
                    mark = marks[bisect_left(marks, statement.first)]
                if mark < statement.last + 1:
                    state = self._statement(statement, state)
            return state
        if type(node) is n.If:
            state = self._through(node.first, node.then.first - 1, state)
            then = self._statement(node.then, state)
            return then & (self._statement(node.otherwise, state) if node.otherwise else state)
        if type(node) is n.Loop:
            return self._loop(node, state)
        if type(node) is n.Switch:
            return self._switch(node, state)
        state = self._through(node.first, node.last, state)
        if type(node) is not n.Jump:
            return state
        word = node.keyword
        if word == "return":
            self.exits &= state
        elif word == "break":
            self.breaks &= state
        elif word == "continue":
            self.continues &= state
        return _UNREACHED

    def _loop(self, node: n.Loop, state: int) -> int:
        body = node.body
        step = n.first_token(node.step) if node.step else body.first
        state = self._through(node.first, step - 1, state)
        outer = self.breaks, self.continues
        self.breaks = self.continues = _UNREACHED
        after = self._statement(body, state) & self.continues
        breaks = self.breaks
        self.breaks, self.continues = outer
        after = self._through(step, body.first - 1, after)
        after = self._through(body.last + 1, node.last, after)  # the condition of a `do`
        if self._is_endless(node):
            return breaks
        after &= breaks
        is_do = node.keyword == "do"
        return after if after == state or is_do or self._runs_once(node) else state

    def _switch(self, node: n.Switch, state: int) -> int:
        entry = self._through(node.first, node.body.first - 1, state)
        outer, self.breaks = self.breaks, _UNREACHED
        state, without_match = _UNREACHED, entry
        for statement in node.body.statements:
            if not isinstance(statement, n.Label):
                state = self._statement(statement, state)
                continue
            state &= entry
            if statement.value is None:
                without_match = _UNREACHED
        state &= self.breaks & without_match
        self.breaks = outer
        return state

    def _is_endless(self, loop: n.Loop) -> bool:
        """Whether only a jump leaves it."""
        test = loop.condition
        if type(test) is n.Binary and (counter := test.left.variable):
            if counter.value is None:
                return False
        if isinstance(test, n.Expression):
            return fold(self.model, test) == (True,)
        return test is None

    def _runs_once(self, loop: n.Loop) -> bool:
        test = loop.condition
        if not isinstance(test, n.Binary) or test.operator not in _COMPARISONS:
            return False
        counter = n.ungrouped(test.left).variable
        if not (counter and counter.declarator and counter.declaration is loop.start):
            return False
        initializer = counter.declarator.initializer
        start = fold(self.model, initializer) if initializer else None
        limit = fold(self.model, test.right)
        operator = test.operator
        return bool(start and limit and any(arithmetic.apply(operator, [start, limit], [])))
