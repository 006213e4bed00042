"""In WGSL only a statement assigns. Assignments, `++`, commas and some `?:` leave expressions.

GLSL leaves open when an operand is read if a later one changes it. We do as Chromium does: a
variable is read last, and any other operand is worked out in its turn.
"""

from collections.abc import Callable
from copy import copy

from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import GLOBAL
from shadertool.glsl.dialects.types import VECTORS, VOID
from shadertool.glsl.nodes import UserFunction, Variable
from shadertool.wgsl import facts, tree
from shadertool.wgsl.passes.operators import goes_by_columns
from shadertool.wgsl.passes.stores import is_swizzle_store
from shadertool.wgsl.stage_tree import StageTree

Statements = list[n.Statement]
_STEPS = ("++", "--")


class Hoister:
    """Each method adds to `out` the statements that have to run before what it returns."""

    def __init__(self, stage: StageTree) -> None:
        self._stage, self._accesses = stage, stage.accesses
        self._results: set[n.Expression] = set()  # places that stand for the value just stored

    def effect(self, node: n.Expression, out: Statements) -> None:
        """For an expression whose value is not wanted."""
        node = n.ungrouped(node)
        if isinstance(node, n.Sequence):
            for each in (node.left, node.right):
                count = len(out)
                self.effect(each, out)
                if out[count:] and out[count].first < 0:
                    out[count].first = n.first_token(each)
                if out[count:] and each is node.left:
                    out[-1].last = node.at
        elif isinstance(node, n.Assign) or node.operator in _STEPS:
            self._store(node, out)
        elif not self._accesses.of(node).writes and node.type is not VOID:
            return
        elif isinstance(node, n.Ternary):
            self._choose(node, self.effect, out)
        elif isinstance(node, n.Binary) and node.operator in ("&&", "||"):
            self._unless_decided(self.value(node.left, out), node, self.effect, out)
        elif isinstance(node, n.Call) and isinstance(node.callee, UserFunction):
            self._call(node, node.callee, out, is_wanted=False)
        else:
            for each in n.operands(node):
                self.effect(each, out)

    def into(
        self, node: n.Expression, use: Callable[[n.Expression], n.Statement], out: Statements
    ) -> None:
        """Adds the statement that `use` makes of the value: one in each branch of a `?:`."""
        inner = n.ungrouped(node)
        if isinstance(inner, n.Ternary) and self._needs_branches(inner):
            self._choose(inner, lambda side, own: self.into(side, use, own), out)
        else:
            out.append(use(self.value(node, out)))

    def initialize(self, variable: Variable, value: n.Expression, out: Statements) -> None:
        inner = n.ungrouped(value)
        if isinstance(inner, n.Ternary) and self._needs_branches(inner):
            out.append(tree.declare(variable))
            self.into(inner, lambda each: tree.run(tree.assign(tree.name_of(variable), each)), out)
        else:
            value = self.value(value, own := Statements())
            if not self._take_over(variable, value.variable, own):
                own.append(tree.declare(variable, value))
            out += own

    def _take_over(self, variable: Variable, ours: Variable | None, own: Statements) -> bool:
        """Makes `let a = i; i++;` of what would be `let i_before = i; i++; let a = i_before;`."""
        for at, each in enumerate(own):
            if ours and tree.declared(each) is ours and tree.is_ours(ours):
                if ours not in self._accesses.of_statements(own[at + 1 :]).mentions:
                    own[at] = tree.declare(variable, *n.expressions_of(each))
                    return True
        return False

    def value(self, node: n.Expression, out: Statements) -> n.Expression:
        operands = n.operands(node)
        if not operands:
            return node
        if isinstance(node, n.Sequence):
            self.effect(node.left, out)
            return self.value(node.right, out)
        if isinstance(node, n.Assign) or node.operator in _STEPS:
            result = copy(self._store(node, out, is_wanted=True))
            self._results.add(result)
            return result
        if isinstance(node, n.Group):
            inner = self.value(node.inner, out)
            return inner if facts.root_of(inner) else tree.with_operands(node, [inner])
        if isinstance(node, n.Ternary):
            if self._needs_branches(node):
                self.initialize(chosen := tree.local("chosen", node.type), node, out)
                return tree.name_of(chosen)
            return tree.with_operands(node, self._in_order(operands, out))
        if isinstance(node, n.Binary) and node.operator in ("&&", "||"):
            return self._short_circuit(node, out)
        if isinstance(node, n.Call) and isinstance(node.callee, UserFunction):
            return self._call(node, node.callee, out)
        if isinstance(node, n.Index) and self._accesses.of(node.index).writes:
            index = self._named(self.value(node.index, out), "index", out)
            return tree.with_operands(node, [self.value(node.base, out), index])
        return tree.with_operands(node, self._in_order(operands, out))

    def _needs_branches(self, node: n.Ternary) -> bool:
        """`select` works out both sides, and then its condition. A loop there might never end."""
        if node.operator == tree.IF or not facts.can_be_selected(node.type):
            return True
        if self._accesses.of(node.condition).writes:
            return True
        for side in (node.then, node.otherwise):
            access = self._accesses.of(side)
            inner = (each for each in n.subexpressions(side) if isinstance(each, n.Ternary))
            if (
                access.writes
                or access.loops
                or not all(facts.can_be_selected(e.type) for e in inner)
            ):
                return True
        return False

    def _choose(
        self, node: n.Ternary, lower: Callable[[n.Expression, Statements], None], out: Statements
    ) -> None:
        condition, taken, other = self.value(node.condition, out), Statements(), Statements()
        lower(node.then, taken)
        lower(node.otherwise, other)
        if other and not taken:
            condition, taken, other = tree.negated(condition), other, taken
        out.append(tree.branch(condition, taken, other))

    def _short_circuit(self, node: n.Binary, out: Statements) -> n.Expression:
        left, own = self.value(node.left, out), Statements()
        right = self.value(node.right, own)
        if not own:
            return tree.with_operands(node, [left, right])
        holds = self._named(left, "holds", out)
        own.append(tree.run(tree.assign(holds, right)))
        self._unless_decided(holds, node, lambda _, inside: inside.extend(own), out)
        return holds

    def _unless_decided(
        self,
        left: n.Expression,
        node: n.Binary,
        lower: Callable[[n.Expression, Statements], None],
        out: Statements,
    ) -> None:
        lower(node.right, own := Statements())
        out.append(tree.branch(left if node.operator == "&&" else tree.negated(left), own))

    def _named(self, value: n.Expression, name: str, out: Statements) -> n.Expression:
        out.append(tree.declare(variable := tree.local(name, value.type), value))
        return tree.name_of(variable)

    def _is_read_last(self, node: n.Expression) -> bool:
        is_variable = facts.root_of(node) is not None and not facts.indices_of(node)
        return is_variable and node not in self._results

    def _in_order(self, operands: list[n.Expression], out: Statements) -> list[n.Expression]:
        """Operands are named where a later one's statements would change them."""
        done: list[n.Expression] = []
        for operand in operands:
            value = self.value(operand, own := Statements())
            variables = {facts.root_of(each) for each in done if self._is_read_last(each)}
            if variables and not variables.isdisjoint(self._accesses.of(value).writes):
                value = self._named(value, "result", own)
            for at in reversed(range(len(done))) if own else ():
                if not self._is_read_last(done[at]):
                    if self._accesses.of(done[at]).conflicts(self._accesses.of_statements(own)):
                        done[at] = self._named(done[at], "earlier", before := Statements())
                        own[:0] = before
            out += own
            done.append(value)
        return done

    def _fixed(self, place: n.Expression, whole: n.Expression, out: Statements) -> n.Expression:
        """The place, with a name for each index that the whole expression might change."""
        if isinstance(place, n.Group):
            return self._fixed(place.inner, whole, out)
        if not isinstance(place, (n.Member, n.Index)):
            return place
        operands = [self._fixed(place.base, whole, out)]
        if isinstance(place, n.Index):
            index = self.value(place.index, out)
            if self._accesses.of(index).conflicts(self._accesses.of(whole)):
                index = self._named(index, "index", out)
            operands.append(index)
        return tree.with_operands(place, operands)

    def _store(self, node: n.Expression, out: Statements, is_wanted: bool = False) -> n.Expression:
        """Returns the value of the assignment, if that is wanted."""
        target = result = self._fixed(n.operands(node)[0], node, out)
        if isinstance(node, n.Unary):
            if node.is_postfix and is_wanted:
                result = self._named(target, f"{_name_for(target)}_before", out)
            if target.type.is_scalar and target.type.base != "float":
                out.append(tree.run(tree.with_operands(node, [target])))
            else:
                one = tree.literal(VECTORS[target.type.base][1], [1])
                out.append(tree.run(tree.assign(target, one, f"{node.operator[0]}=")))
            return result
        assert isinstance(node, n.Assign)

        def statement(value: n.Expression) -> n.Statement:
            return tree.run(tree.with_operands(node, [target, value]))

        if node.operator == tree.DEFINE and target.variable:
            self.initialize(target.variable, node.right, out)
            return target
        is_read = node.operator != "=" or is_swizzle_store(target)
        is_repeated = goes_by_columns(target, node.operator[:-1], node.right)
        if is_repeated or (
            is_read and facts.root_of(target) in self._accesses.of(node.right).writes
        ):
            value = self.value(node.right, out)
            is_changed = facts.root_of(target) in self._accesses.of(value).writes
            if is_changed or (is_repeated and not facts.is_plain(value)):
                value = self._named(value, "result", out)
            out.append(statement(value))
        else:
            self.into(node.right, statement, out)
        return result

    def _call(
        self, node: n.Call, function: UserFunction, out: Statements, is_wanted: bool = True
    ) -> n.Expression:
        """Only a whole local variable can be pointed to. Any other output is copied back."""
        outputs = [at for at, v in enumerate(function.parameters) if v.storage in facts.OUTWARD]
        arguments, copies = list(node.arguments), Statements()
        for at in outputs:
            arguments[at] = self._fixed(arguments[at], node, out)
        places = {at: arguments[at] for at in outputs}
        inputs = [at for at in range(len(arguments)) if at not in places]
        for at, value in zip(
            inputs, self._in_order([arguments[at] for at in inputs], out), strict=True
        ):
            arguments[at] = value
        roots = [facts.root_of(each) for each in places.values()]
        for at, place in places.items():
            variable = place.variable
            if not (variable and variable.depth > GLOBAL and roots.count(variable) == 1):
                variable = tree.local(f"{_name_for(place)}_copy", place.type)
                is_read = function.parameters[at].storage == "inout"
                out.append(tree.declare(variable, place if is_read else None))
                copies.append(tree.run(tree.assign(place, tree.name_of(variable))))
            arguments[at] = tree.unary("&", tree.name_of(variable))
        result: n.Expression = tree.with_operands(node, arguments)
        if not is_wanted or node.type is VOID:
            out.append(tree.run(result))
        elif copies:
            result = self._named(result, "result", out)
        out += copies
        return result


def _name_for(place: n.Expression) -> str:
    if isinstance(place, n.Member):
        return f"{_name_for(place.base)}_{place.name}"
    return _name_for(place.base) if isinstance(place, n.Index) else place.name.removeprefix("gl_")


def hoist_side_effects(stage: StageTree) -> None:
    hoister = Hoister(stage)

    def lowered(statement: n.Statement) -> Statements:
        out = Statements()
        variable, values = tree.declared(statement), n.expressions_of(statement)
        if isinstance(statement, n.Loop):
            out = _lowered_loop(hoister, stage, statement)
        elif not values:
            return [statement]
        elif isinstance(statement, n.ExpressionStatement):
            hoister.effect(values[0], out)
        elif isinstance(statement, n.Jump):
            hoister.into(values[0], lambda value: tree.jump("return", value), out)
        elif variable:
            hoister.initialize(variable, values[0], out)
            if isinstance(statement, n.Declaration) and tree.declared(out[-1]) is variable:
                assert isinstance(out[-1], n.Declaration)
                out[-1].declarators[0].dimensions = statement.declarators[0].dimensions
        else:
            tree.rewrite_own(statement, lambda node: hoister.value(node, out))
            out.append(statement)
        if out:
            out[0].first, out[-1].last = statement.first, statement.last
        return out

    tree.replace_statements(stage.functions, lowered)


def _lowered_loop(hoister: Hoister, stage: StageTree, loop: n.Loop) -> Statements:
    """The head of a `for` holds one statement, one test and one step. The rest moves out of it."""
    body, before_test, steps = tree.body_of(loop), Statements(), Statements()
    test = loop.condition if isinstance(loop.condition, n.Expression) else None
    test = test and hoister.value(test, before_test)
    if loop.keyword == "do" and test:
        end = [*before_test, tree.jump("break if", tree.negated(test))]
        body.append(tree.Continuing(n.made("{"), end, n.made("}")))
        loop.keyword, loop.condition = "loop", None
        return [loop]
    if loop.step:
        hoister.effect(loop.step, steps)
    last = steps[-1] if steps else None
    loop.step = None
    # A step in the head cannot see what the body declares.
    if isinstance(last, n.ExpressionStatement):
        if set(map(tree.declared, steps)).isdisjoint(stage.accesses.of_statements([last]).mentions):
            loop.step, steps = last.expression, steps[:-1]
    for each in tree.statements_in(steps):
        tree.placed(each, None)
    _before_each_round_ends(body, steps)
    body += steps
    loop.condition = test
    if before_test and test:
        body[:0] = [*before_test, tree.branch(tree.negated(test), [tree.jump("break")])]
        loop.keyword, loop.condition = loop.keyword.replace("while", "loop"), None
    starts = loop.start.statements if isinstance(loop.start, n.Block) else []
    tested = stage.accesses.of_statements([*before_test, *map(tree.run, filter(None, [test]))])
    loop.start = _take_counter(stage, starts, tested.mentions)
    return [*starts, loop]


def _before_each_round_ends(statements: Statements, steps: Statements) -> None:
    """Puts the steps before each `continue` of this loop."""
    for at in reversed(range(len(statements))) if steps else ():
        each = statements[at]
        if tree.is_jump(each, "continue"):
            statements[at:at] = steps
        elif isinstance(each, n.Block):
            _before_each_round_ends(each.statements, steps)
        elif isinstance(each, n.If):
            _before_each_round_ends([each.then, *filter(None, [each.otherwise])], steps)
        elif isinstance(each, n.Switch):
            _before_each_round_ends([each.body], steps)


def _take_counter(
    stage: StageTree, starts: Statements, tested: set[Variable]
) -> n.Statement | None:
    """The statement for the head: one that sets a variable of the test, or else the last."""
    for at, each in enumerate(starts):
        own, later = map(stage.accesses.of_statements, ([each], starts[at + 1 :]))
        if isinstance(each, (n.Declaration, n.ExpressionStatement)) and not own.conflicts(later):
            if own.writes & tested or each is starts[-1]:
                return starts.pop(at)
    return None
