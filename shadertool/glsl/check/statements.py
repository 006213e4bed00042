"""Walks the statements of a shader, opening and closing scopes."""

from collections.abc import Callable
from typing import Any

from shadertool.glsl import nodes as n
from shadertool.glsl.check import blocks, declarations, expressions, functions, mismatch, switches
from shadertool.glsl.check.context import Checker
from shadertool.glsl.check.mismatch import article
from shadertool.glsl.check.model import StructSymbol
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.types import BOOL, ERROR, VOID


def check(c: Checker, node: n.Statement) -> None:
    _CHECKS[type(node)](c, node)


def _function(c: Checker, node: n.Function) -> None:
    function = node.symbol = functions.header(c, node)
    if not node.body:
        return
    c.function, c.returned = function, node.body.first in c.stream.emptied_bodies
    mark = c.open_scope()
    for parameter in function.parameters:
        if parameter.name:
            parameter.depth = c.depth
            c.declare(parameter.name, parameter)
            c.model.variables.append(parameter)
    _statements(c, node.body)
    c.close_scope(mark)
    c.function = None
    if not c.returned and function.result not in (VOID, ERROR) and c.sees_all_of(node):
        message = f"`{function.name}` should return {article(function.result)}, but has no `return`"
        c.report("bad-jump", message, node.at)


def _statements(c: Checker, node: n.Statement) -> None:
    """A body whose scope is already open."""
    for statement in node.statements if type(node) is n.Block else (node,):
        _CHECKS[type(statement)](c, statement)


def _scoped(c: Checker, node: n.Statement) -> None:
    if type(node) is n.ExpressionStatement or type(node) is n.Jump:  # these declare nothing
        _CHECKS[type(node)](c, node)
        return
    mark = c.open_scope()
    _statements(c, node)
    c.close_scope(mark)


def _expression_statement(c: Checker, node: n.ExpressionStatement) -> None:
    expression = node.expression
    if type(expression) is not n.Assign:
        c.model.expression_statements.append(node)
        if expression is None:
            return
        if type(expression) is n.Name and type(c.visible.get(expression.name)) is StructSymbol:
            return  # like `float;`, it declares nothing
    found = expressions.CHECKS[type(expression)](c, expression)
    if (found.element or found).base == "block" and not c.is_desktop:
        c.report_on("type-mismatch", "a block is not a value; use one of its members", expression)


def _if(c: Checker, node: n.If) -> None:
    expressions.check_condition(c, node.condition)
    _scoped(c, node.then)
    if type(node.otherwise) is n.If:
        _if(c, node.otherwise)
    elif node.otherwise:
        _scoped(c, node.otherwise)


def _loop(c: Checker, node: n.Loop) -> None:
    c.model.loops.append(node)
    mark, is_do = c.open_scope(), node.keyword == "do"
    if node.start:
        check(c, node.start)
    if isinstance(node.condition, n.Declaration):
        _declared_condition(c, node.condition)
    elif node.condition and not is_do:
        expressions.check_condition(c, node.condition)
    if node.step:
        expressions.check(c, node.step)
    c.loop_depth += 1
    _statements(c, node.body)
    c.loop_depth -= 1
    c.close_scope(mark)
    if is_do and isinstance(node.condition, n.Expression):
        expressions.check_condition(c, node.condition)


def _declared_condition(c: Checker, node: n.Declaration) -> None:
    check(c, node)
    variable = c.model.variables[-1]
    if variable.type not in (BOOL, ERROR):
        message = f"a condition must be a bool, but this is {article(variable.type)}"
        c.report("type-mismatch", message, variable.at)


def _switch(c: Checker, node: n.Switch) -> None:
    c.model.switches.append(node)
    labels = switches.Labels(c, node)
    mark = c.open_scope()
    c.switch_depth += 1
    for statement in node.body.statements:
        if isinstance(statement, n.Label):
            labels.add(statement)
        else:
            check(c, statement)
    c.switch_depth -= 1
    c.close_scope(mark)
    switches.check_ends(c, node)


def _jump(c: Checker, node: n.Jump) -> None:
    c.model.jumps.append(node)
    word = node.keyword
    if word == "return":
        _return(c, node)
    elif word == "discard":
        if c.model.stage == "vertex" and c.outside.stage_known:
            c.report("wrong-stage", "`discard` exists only in fragment shaders", node.first)
    elif not c.loop_depth and c.outside.whole and not c.stream.doubtful:
        place = "a loop"
        if word == "break" and Feature.SWITCH in c.features:
            place = "a loop or a `switch`"
        if word == "continue" or not c.switch_depth:
            c.report("bad-jump", f"`{word}` can only be used inside {place}", node.first)


def _return(c: Checker, node: n.Jump) -> None:
    c.returned = True
    found = expressions.check(c, node.value) if node.value else VOID
    if not c.function or c.function.result is ERROR or type(node.value) is n.Hole:
        return
    name, wanted = c.function.name, c.function.result
    if (found is wanted and not (node.value and wanted is VOID)) or not c.model.own(
        c.function.node.at
    ):
        return
    if wanted is VOID:
        c.report("bad-jump", f"`{name}` is `void`, so it cannot return a value", node.first)
    elif node.value:
        mismatch.expect(c, node.value, found, wanted, f"`{name}` returns")
    else:
        c.report("bad-jump", f"`{name}` must return {article(wanted)}", node.first)


_CHECKS: dict[type[n.Statement], Callable[[Checker, Any], None]] = {
    n.Declaration: declarations.declaration,
    n.DefaultPrecision: declarations.default_precision,
    n.Function: _function,
    n.Block: _scoped,
    n.ExpressionStatement: _expression_statement,
    n.If: _if,
    n.Loop: _loop,
    n.Switch: _switch,
    n.Label: switches.misplaced_label,
    n.InterfaceBlock: blocks.interface_block,
    n.DefaultLayout: blocks.default_layout,
    n.Jump: _jump,
}
