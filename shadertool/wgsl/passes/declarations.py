"""One name in each declaration, braces around every body, and structs only at the top."""

from collections.abc import Iterator
from itertools import pairwise

from shadertool.glsl import nodes as n
from shadertool.glsl.check.constants import fold
from shadertool.glsl.check.model import GLOBAL
from shadertool.glsl.dialects.types import INTEGERS, Type
from shadertool.wgsl import facts, tree
from shadertool.wgsl.stage_tree import StageTree


def add_braces(stage: StageTree) -> None:
    def braced(body: n.Statement) -> n.Block:
        if isinstance(body, n.Block):
            return body
        made = tree.block([body])
        made.last = body.last
        return made

    for each in tree.statements_in(stage.items):
        if isinstance(each, n.If):
            each.then, each.otherwise = braced(each.then), each.otherwise and braced(each.otherwise)
        elif isinstance(each, n.Loop):
            each.body = braced(each.body)
            if isinstance(test := each.condition, n.Declaration):  # as in `while (bool b = ...)`
                variable, value = test.declarators[0].variable, test.declarators[0].initializer
                assert variable and value
                each.condition = tree.assign(tree.name_of(variable), value, tree.DEFINE)


def lift_structs(stage: StageTree) -> None:
    named = {each.at: each.type for each in stage.model.structs}

    def definitions(written: n.TypeName, type: Type | None) -> Iterator[tree.Struct]:
        type = named[written.struct_name[0]] if written.struct_name else type
        if written.members is None or type is None:
            return
        struct = tree.Struct(type := type.item)
        for each in written.members:
            yield from definitions(each.type, type.fields[each.declarators[0].name].type)
            above, beside = stage.remarks.take_around(each.first, each.last)
            struct.notes[each.declarators[0].name] = tree.MemberNotes("", above, beside)
        yield struct

    items: list[n.Statement] = []
    for item in stage.items:
        for each in n.substatements(item):
            structs: list[tree.Struct] = []
            if isinstance(each, n.Declaration):
                variable = tree.declared(each)
                structs += definitions(each.type, variable.type if variable else None)
                if structs and variable and not each.type.struct_name:
                    structs[-1].type.name = variable.name[0].upper() + variable.name[1:] + "Type"
                if structs and each is item:
                    tree.placed(structs[-1], item)
            elif isinstance(each, n.Function) and each.symbol:
                structs += definitions(each.result, each.symbol.result)
            items += structs
        items.append(item)
    stage.items = items


def split_declarations(stage: StageTree) -> None:
    """It also drops what declares nothing in WGSL, such as precisions and prototypes."""

    def split(statement: n.Statement) -> list[n.Statement]:
        if isinstance(statement, (n.DefaultPrecision, n.DefaultLayout)):
            return []
        if isinstance(statement, n.Function):
            return [statement] if statement.body else []
        if isinstance(statement, n.ExpressionStatement):
            return [statement] if statement.expression else []
        if not isinstance(statement, n.Declaration):
            return [statement]
        parts: list[n.Statement] = []
        for each in statement.declarators:
            if each.variable and not each.name.startswith("gl_"):
                part = tree.placed(n.Declaration(statement.type, [each]), statement)
                if parts:
                    part.first, parts[-1].last = each.at, each.at - 1
                parts.append(part)
        return parts

    stage.items = [new for old in stage.items for new in split(old)]
    for each in tree.statements_in(stage.items):
        if isinstance(each, n.Loop) and each.start:
            each.start = tree.block([each.start])
    tree.replace_statements(stage.items, split)


def declare_at_first_assignment(stage: StageTree) -> None:
    """`float d; ... d = 1.0;` becomes one statement, which may then be a `let`."""
    for each in tree.statements_in(stage.items):
        if not isinstance(each, n.Block):
            continue
        waiting: dict[n.Variable | None, n.Statement] = {}
        for statement, following in pairwise([*each.statements, None]):
            assert statement
            mentions = (
                [node.variable for node in tree.expressions_in([statement])] if waiting else []
            )
            if (step := _plain_assignment(statement)) and (variable := step.left.variable):
                if variable in waiting and mentions.count(variable) == 1:
                    merged = tree.placed(tree.declare(variable, step.right), statement)
                    each.statements[each.statements.index(statement)] = merged
                    each.statements.remove(waiting[variable])
            waiting = {key: value for key, value in waiting.items() if key not in mentions}
            if tree.declared(statement) and _has_no_value(statement, following):
                if not stage.remarks.has_comment(statement.first, statement.last):
                    waiting[tree.declared(statement)] = statement
    _return_at_once(tree.body_of(stage.main))


def _plain_assignment(statement: n.Statement | None) -> n.Assign | None:
    step = statement.expression if isinstance(statement, n.ExpressionStatement) else None
    return step if isinstance(step, n.Assign) and step.operator == "=" else None


def _has_no_value(declaration: n.Statement, following: n.Statement | None) -> bool:
    """A value counts as none if it only filled a variable that went to an `out` parameter next."""
    values, step = n.expressions_of(declaration), _plain_assignment(following)
    is_output = step and step.at == n.NOWHERE and step.left.variable is tree.declared(declaration)
    return not values or bool(is_output and facts.is_constant(values[0]))


def _return_at_once(body: list[n.Statement]) -> None:
    """The variable that we made for gl_FragColor is not needed if it is set once, at the end."""
    variable = tree.declared(body[-2]) if body[1:] else None
    if variable and variable.is_builtin and isinstance(last := body[-1], n.Jump) and last.value:
        if last.value.variable is variable and (values := n.expressions_of(body[-2])):
            body[-2:] = [tree.placed(tree.jump("return", values[0]), body[-2])]


def settle_constants(stage: StageTree) -> None:
    """A global that never changes becomes a `const`, as far as its value allows."""
    assigned = facts.assigned_in(stage.items)
    for item in stage.items:
        variable, values = tree.declared(item), n.expressions_of(item)
        if variable and values and variable.storage == "global" and variable not in assigned:
            if (value := fold(stage.model, values[0])) is not None:
                variable.storage, variable.value = "const", value


def compute_globals_in_main(stage: StageTree) -> None:
    """A `const` or a global whose value WGSL cannot work out as it compiles is set when it runs."""
    declarations = [each for each in tree.statements_in(stage.items) if tree.declared(each)]
    # Once `let a = b;` has named a local constant, naga no longer takes that as constant.
    aliased = {
        n.ungrouped(value).variable for each in declarations for value in n.expressions_of(each)
    }
    aliased = {each for each in aliased if each and each.depth > GLOBAL}

    def is_constant(value: n.Expression) -> bool:
        return facts.is_constant(value) and aliased.isdisjoint(n.variables_in(value))

    is_changing = True
    while is_changing:  # a macro's constant may stand above what it uses
        is_changing = False
        for each in declarations:
            variable, values = tree.declared(each), n.expressions_of(each)
            if variable and variable.storage == "const" and not is_constant(values[0]):
                is_changing = True
                if variable.value and variable.type.base in INTEGERS:  # it may be a length
                    number = tree.literal(variable.type, variable.value)
                    tree.rewrite_own(each, lambda _: number)  # noqa: B023
                else:
                    variable.storage = "global" if variable.depth <= GLOBAL else "local"
    computed: dict[n.Variable, n.Expression] = {}
    for item in stage.items:
        if isinstance(item, n.Declaration) and (variable := tree.declared(item)):
            (declarator,) = item.declarators
            value = declarator.initializer
            if value and variable.storage == "global" and not facts.is_constant(value):
                computed[variable], declarator.initializer = value, None
    steps: list[n.Statement] = []

    def compute(variable: n.Variable) -> None:
        if value := computed.pop(variable, None):
            for other in n.variables_in(value):
                compute(other)
            steps.append(tree.run(tree.assign(tree.name_of(variable), value)))

    for variable in list(computed):
        compute(variable)
    tree.body_of(stage.main)[:0] = steps
