"""WGSL's cases do not fall through, its functions must return, and its `discard` goes on."""

from shadertool.glsl import nodes as n
from shadertool.glsl.check.constants import fold
from shadertool.glsl.dialects.types import VOID
from shadertool.wgsl import tree
from shadertool.wgsl.stage_tree import StageTree


def fold_labels(stage: StageTree) -> None:
    """A label stays as it is only if it is a number or a name."""
    for each in tree.statements_in(stage.items):
        if isinstance(each, n.Label) and each.value and n.operands(each.value):
            each.value = tree.literal(each.value.type, fold(stage.model, each.value) or [0])


def lower_switches(stage: StageTree) -> None:
    def lowered(node: n.Statement) -> list[n.Statement]:
        if not isinstance(node, n.Switch):
            return [node]
        cases: list[tree.Clause] = []
        for each in node.body.statements:
            if not isinstance(each, n.Label):
                cases[-1].statements.append(each)
                cases[-1].last = each.last
                continue
            if not cases or cases[-1].statements:
                cases.append(tree.Clause((each.first, ""), [], (each.last, "")))
                cases[-1].labels = []
            cases[-1].labels.append(each.value)
        before = [each for case in cases for each in _shared_variables(stage, case, cases)]
        following: list[n.Statement] = []
        for case in reversed(cases):
            if len(case.statements) == 1 and type(only := case.statements[0]) is n.Block:
                case.statements = only.statements
            if not ends_in(case.statements, "break", "continue", "return"):
                case.statements = case.statements + following
            following = case.statements
        for case in cases:
            if case.statements and tree.is_jump(case.statements[-1], "break"):
                case.statements = case.statements[:-1]
        if not any(None in case.labels for case in cases):
            cases.append(tree.Clause(n.made(""), [], n.made("")))
            cases[-1].labels = [None]
        node.body.statements = list(cases)
        return [*before, node]

    tree.replace_statements(stage.functions, lowered)


def _shared_variables(
    stage: StageTree, case: tree.Clause, cases: list[tree.Clause]
) -> list[n.Statement]:
    """Takes out the declarations that other cases see, since each case is now a scope."""
    others = stage.accesses.of_statements([each for each in cases if each is not case]).mentions
    declarations: list[n.Statement] = []
    for at, each in reversed(list(enumerate(case.statements))):
        if (variable := tree.declared(each)) and variable in others:
            values = n.expressions_of(each)
            is_constant = variable.storage == "const"
            declarations.insert(0, tree.declare(variable, values[0] if is_constant else None))
            case.statements[at : at + 1] = [
                tree.placed(tree.run(tree.assign(tree.name_of(variable), value)), each)
                for value in values
                if not is_constant
            ]
    return declarations


def ends_in(statements: list[n.Statement], *keywords: str) -> bool:
    """Whether every way through the statements surely ends in one of these jumps."""
    last = statements[-1] if statements else None
    if isinstance(last, n.If) and last.otherwise:
        return ends_in([last.then], *keywords) and ends_in([last.otherwise], *keywords)
    if isinstance(last, n.Block):
        return ends_in(last.statements, *keywords)
    if isinstance(last, n.Switch):
        breaks = any(tree.is_jump(each, "break") for each in n.substatements(last))
        return not breaks and all(ends_in([each], "return") for each in last.body.statements)
    return last is not None and tree.is_jump(last, *keywords)


def complete_returns(stage: StageTree) -> None:
    """A function that runs off its end gives zero, as in WebGL."""
    for node in stage.functions:
        assert node.symbol
        result = node.symbol.result
        zero = None if result is VOID else tree.zero(result)

        def leaving(each: n.Statement) -> list[n.Statement]:
            is_discard = tree.is_jump(each, "discard")
            return [each, tree.jump("return", zero)] if is_discard else [each]  # noqa: B023

        # A loop may have no other way out than its `discard`.
        for each in tree.statements_in([node]):
            if isinstance(each, n.Loop) and not (each.condition and each.step):
                inner = list(tree.statements_in([each]))
                if not any(tree.is_jump(e, "return") and e.first < 0 for e in inner):
                    tree.replace_statements([each], leaving)
        if zero and not ends_in(tree.body_of(node), "return"):
            tree.body_of(node).append(tree.jump("return", zero))
