"""Statements that compile, and cannot be what was meant."""

from collections.abc import Iterator

from shadertool.glsl import nodes as n
from shadertool.glsl.dialects.types import VOID, Type
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.nodes import UserFunction, Variable, Write
from shadertool.lint.context import LintContext
from shadertool.lint.edits import FileEdit
from shadertool.lint.registry import lint

_Fix = list[FileEdit | None]
_ARITHMETIC = ("+", "-", "*", "/", "+=", "-=", "*=", "/=")


@lint("expression statement", is_local=True)
def no_effect(context: LintContext, statement: n.ExpressionStatement) -> None:
    """A statement works out a value and throws it away.

    Functions such as `normalize` return their result; they do not change their argument.

    Bad:
        varying highp vec3 normal;
        void main() { highp vec3 n = normal; normalize(n); gl_FragColor = vec4(n, 1.0); }
    Good:
        varying highp vec3 normal;
        void main() { highp vec3 n = normal; n = normalize(n); gl_FragColor = vec4(n, 1.0); }
    """
    node = statement.expression
    idle = node.right if type(node) is n.Sequence else node
    if idle is None or idle.type is VOID or context.effects.are_in(idle):
        return
    if _is_from_one_macro(context, idle) or _is_function_body(context):
        return
    if any(loop.start is statement for loop in context.model.loops):
        return
    message = f"`{context.code(idle)}` is worked out and thrown away"
    hint, fix = _use_of(context, idle)
    context.report(idle, message, hint, fix if idle is node else [])


def _is_function_body(context: LintContext) -> bool:
    """A snippet that is not a whole shader may be a lone expression, shown for its value."""
    if context.is_whole:
        return False
    functions = [each for each in context.model.tree if isinstance(each, n.Function)]
    found = {each for node in functions for each in n.substatements(node)}
    found -= {loop.start for loop in context.model.loops}
    return sum(isinstance(each, n.ExpressionStatement) for each in found) == 1


def _is_from_one_macro(context: LintContext, node: n.Expression) -> bool:
    """A macro may be used for its value in one place, and for nothing in another."""
    first, last = map(context.stream.sites.get, n.extent(node))
    return first is not None and first == last


def _use_of(context: LintContext, node: n.Expression) -> tuple[str, _Fix]:
    """The likeliest thing that was meant."""
    operator, operands = node.operator, n.operands(node)
    target = operands[0] if operands else None
    if target and _is_assignable(context, target):
        name = context.code(target)
        if isinstance(node, n.Binary) and operator == "==":
            return "to set it, write `=`", [context.edits.replace(node.at, "=")]
        if target.type is node.type:
            if isinstance(node, n.Binary) and operator in "+-*/":
                return f"to change `{name}`, write `{operator}=`", [
                    context.edits.replace(node.at, f"{operator}=")
                ]
            if isinstance(node, n.Call) and (source := context.edits.source(target)):
                return f"to keep it, put `{name} =` in front", context.edits.wrap(
                    node, f"{source} = ", ""
                )
    return "assign it to something, or remove it", []


def _is_assignable(context: LintContext, node: n.Expression) -> bool:
    while isinstance(node, (n.Member, n.Index)):
        if node.base.type.is_vector and len(set(node.name)) < len(node.name):
            return False
        node = node.base
    variable = node.variable
    return bool(variable and variable.storage not in ("const", "const in", "uniform", "input"))


@lint(is_local=True)
def empty_body(context: LintContext) -> None:
    """A `;` ends an `if`, an `else` or a loop before its body.

    What follows then runs once, whatever the condition says.

    Bad:
        void main() {
            gl_FragColor = vec4(1.0);
            if (gl_FragCoord.x > 9.0); { discard; }
        }
    Good:
        void main() {
            gl_FragColor = vec4(1.0);
            if (gl_FragCoord.x > 9.0) { discard; }
        }
    """
    origins = context.stream.origins
    for word, at in _empty_bodies(context):
        # A macro or an `#if` that leaves nothing there is not a slip.
        if origins[at - 1] + 1 == origins[at] and at not in context.stream.sites:
            message = f"this `;` is the whole body of the `{word}`"
            fix = [context.edits.replace(at, "")] if context.stream.after(at) != "}" else []
            context.report(at, message, "remove the `;`", fix)


def _empty_bodies(context: LintContext) -> Iterator[tuple[str, int]]:
    after = context.stream.after
    for empty in context.model.expression_statements:
        at = empty.first
        region = context.region_map.region_at(at) if _is_empty(empty) else None
        if region and isinstance(node := region.owner, n.If):
            last = node.otherwise or node.then  # `if (a); else b;` is a way to say "unless"
            if last is empty and (not node.otherwise or after(at) != "}"):
                yield "else" if node.otherwise else "if", at
    for loop in context.model.loops:
        if _is_empty(loop.body) and loop.keyword != "do":
            if after(loop.last) == "{" or not _works_in_its_header(context, loop):
                yield loop.keyword, loop.body.first


def _is_empty(node: n.Statement) -> bool:
    return isinstance(node, n.ExpressionStatement) and node.expression is None


def _works_in_its_header(context: LintContext, loop: n.Loop) -> bool:
    """Whether it changes anything besides its own counters, as short code often has it do."""
    for part in (loop.condition, loop.step):
        for node in n.subexpressions(part) if isinstance(part, n.Expression) else ():
            variable = node.variable
            if variable and variable.at < loop.first:
                if any(write.at == node.at for write in variable.writes):
                    return True
            if isinstance(node.callee, UserFunction):
                return True
    return False


@lint("comma", is_local=True)
def stray_comma(context: LintContext, sequence: n.Sequence) -> None:
    """Values in plain brackets are separated by commas, so all but the last are thrown away.

    `(1.0, 0.5, 0.2)` is not a vector: it is 0.2. Usually a `vec3` is missing, or a pair of brackets
    is one too many.

    Bad:
        void main() { gl_FragColor = vec4(vec3((1.0, 0.5, 0.2)), 1.0); }
    Good:
        void main() { gl_FragColor = vec4(vec3(1.0, 0.5, 0.2), 1.0); }
    """
    if isinstance(context.model.parent_of(sequence), n.Sequence):
        return  # only a part of a longer one
    parts: list[n.Expression] = [sequence]
    while isinstance(parts[0], n.Sequence):
        parts[:1] = [parts[0].left, parts[0].right]
    if any(map(context.effects.are_in, parts[:-1])):
        return
    message = (
        f"only `{context.code(parts[-1])}` counts here; what is before the comma is thrown away"
    )
    context.report(sequence, message, *_as_vector(context, sequence, parts))


def _as_vector(
    context: LintContext, node: n.Sequence, parts: list[n.Expression]
) -> tuple[str, _Fix]:
    group, size = context.model.parent_of(node), sum(each.type.scalars for each in parts)
    if isinstance(group, n.Group) and all(each.type.is_basic for each in parts):
        around = context.model.parent_of(group)
        if isinstance(around, n.Call) and around.arguments == [group]:
            if isinstance(around.callee, Type) and around.callee.scalars == size:
                fix = [context.edits.replace(at, "") for at in (group.at, group.last)]
                return "remove the inner brackets", fix
        if around and around.operator in _ARITHMETIC:
            if (type := around.type).is_vector and type.length == size:
                return f"put `{type}` in front", context.edits.wrap(group.at, type.name, "")
    return "is the name of a constructor or a function missing?", []


@lint()
def lost_write(context: LintContext) -> None:
    """A function changes a parameter, and nothing ever sees the change.

    A parameter is a copy. The caller's variable changes only if it is `out` or `inout`.

    Bad:
        precision highp float;
        void dim(vec4 colour) { colour *= 0.5; }
        void main() { vec4 colour = vec4(1.0); dim(colour); gl_FragColor = colour; }
    Good:
        precision highp float;
        void dim(inout vec4 colour) { colour *= 0.5; }
        void main() { vec4 colour = vec4(1.0); dim(colour); gl_FragColor = colour; }
    """
    for parameter in context.stored_as["in"]:
        if parameter.writes:
            write = parameter.writes[-1]
            is_last_use = parameter.uses[-1] <= n.last_token(write.cause)
            if is_last_use and _is_lost(context, parameter, write):
                _report_lost(context, parameter, write)


def _report_lost(context: LintContext, parameter: Variable, write: Write) -> None:
    function = context.region_map.function_at(write.at)
    if not function or not context.can_run(write.at):
        return
    end = function.definition.last if function.definition else write.at
    if context.is_switched_off_between(parameter.name, write.at, end):
        return
    if context.stream.count(UNKNOWN, write.at, end) or _is_leftover(context, function, parameter):
        return
    message = f"`{parameter.name}` is a copy, so this change is lost when `{function.name}` returns"
    hint = "make the parameter `inout`, or remove this statement"
    fix = _made_inout(context, function, parameter)
    context.report(
        write.at, message, hint, fix, title=f"make `{parameter.name}` an `inout` parameter"
    )


def _is_lost(context: LintContext, parameter: Variable, write: Write) -> bool:
    first, last = n.extent(write.cause)
    if not _is_a_statement(context, write.cause):
        return False  # the value of the assignment is used
    if isinstance(write.cause, n.Call) and len(write.cause.arguments) > 1:
        callee = write.cause.callee
        outputs = (
            [p for p in callee.parameters if p.storage in ("out", "inout")]
            if isinstance(callee, UserFunction)
            else []
        )
        if len(outputs) != 1:
            return False  # it may only be there to take a result that is not needed
    loops = [each for each in context.region_map.around(write.at) if each.is_whole_loop]
    if not loops:
        return True
    own = {each.at for each in parameter.writes}
    return all(at in own or first <= at <= last for at in parameter.uses if loops[-1].holds(at))


def _is_a_statement(context: LintContext, node: n.Expression) -> bool:
    statements = (each for top in context.model.tree for each in n.substatements(top))
    return any(isinstance(e, n.ExpressionStatement) and e.expression is node for e in statements)


def _is_leftover(context: LintContext, function: UserFunction, parameter: Variable) -> bool:
    """Whether it is the last step of a series, as `p *= 2.0` after the last octave of a noise."""
    if function.result is VOID or len(parameter.uses) == len(parameter.writes):
        return False
    callers_look = any(
        (variable := context.model.variable_at(n.first_token(argument)))
        and variable.uses[-1] > n.last_token(argument)
        for argument in context.definitions.arguments_for(parameter)
        if _is_assignable(context, argument)
    )
    return len(parameter.writes) > 1 or not callers_look


def _made_inout(context: LintContext, function: UserFunction, parameter: Variable) -> _Fix:
    arguments = context.definitions.arguments_for(parameter)
    if not context.is_whole or len(context.analysis.compiled) > 1:
        return []  # a call that we have not seen may pass a constant
    if function.node is not function.definition:
        return []
    if not all(_is_assignable(context, each) for each in arguments):
        return []
    written = function.node.parameters[function.parameters.index(parameter)].type
    if written.qualifiers[:1] == [(written.first, "in")]:
        return [context.edits.replace(written.first, "inout")]
    return context.edits.wrap(written.first, "inout ", "")
