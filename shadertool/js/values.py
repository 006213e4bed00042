"""Follows a value back to the expressions that can make it.

It goes through variables, properties, patterns, imports and calls. Where the way is lost, the
answer is the expression at which that happened, so no possible value is ever left out.
"""

from __future__ import annotations

from bisect import bisect_right
from itertools import takewhile
from typing import TYPE_CHECKING

from shadertool.js import exports
from shadertool.js.application import Application, specifier_of
from shadertool.js.calls import Calls
from shadertool.js.expression import JsExpression
from shadertool.js.members import Members
from shadertool.js.scopes import Assignment
from shadertool.js.script_tree import (
    CLASSES,
    FUNCTIONS,
    MEMBERS,
    NAMES,
    NOTHING,
    STRINGS,
    TRANSPARENT,
    called_name,
    encloses,
    field,
    key_of,
    operator_of,
    parts_of,
    text_of,
)
from shadertool.js.value_search import ValueSearch

if TYPE_CHECKING:
    from tree_sitter import Node

_LOOPS = ("for_statement", "for_in_statement", "while_statement", "do_statement")
_STATEMENTS = ("expression_statement", "lexical_declaration", "variable_declaration")


class Values(ValueSearch):
    def __init__(self, application: Application) -> None:
        super().__init__(application)
        self.calls = Calls(self)
        self.members = Members(self, self.calls)

    def _sources(self, expression: JsExpression) -> list[JsExpression] | None:
        node, kind = expression.node, expression.node.type
        if kind in NOTHING:
            return []
        if kind in NAMES:
            return self._variable(expression)
        if kind in MEMBERS:
            return self._member(expression)
        if kind == "this":
            return self.members.this(expression)
        if kind == "call_expression":
            return self._result(expression)
        parts = alternatives(node)
        return [expression.at(each) for each in parts] if parts else None

    def _result(self, call: JsExpression) -> list[JsExpression] | None:
        if called_name(call.node) == "await" and not call.receiver:
            return call.arguments[-1:] or None  # the grammar takes `await (a).b()` for a call
        if called_name(call.node) in ("require", "import") and not call.receiver:
            module = self.application.module(call.script, specifier_of(call.node))
            return exports.required(module) if module else None
        return self.calls.results(call)

    def _member(self, member: JsExpression) -> list[JsExpression] | None:
        owner, index = field(member.node, "object"), field(member.node, "index")
        name = text_of(field(member.node, "property"))
        if index and (key := self.only(member.at(index))):
            is_literal = key.node.type in (*STRINGS, "number") and len(parts_of(key.node)) < 2
            name = key_of(key.node) if is_literal else ""
        return self.members.of(member.at(owner), name) if owner else None

    def _variable(self, name: JsExpression) -> list[JsExpression] | None:
        writes = self.writes(name)
        last = self.last_write(name, writes)
        scope = self.application.scopes(name.script).scope_of(name.node)
        return self.written([last] if last else writes, name.at(last.site if last else scope))

    def written(self, writes: list[Assignment], scope: JsExpression) -> list[JsExpression] | None:
        found: list[JsExpression] = []
        for write in writes:
            if write.script is scope.script:
                start = JsExpression(write.script, write.name, scope.frame_around(scope.node))
                runs = self.calls.runs(start, within=scope.node)
            else:
                runs = self.calls.runs(JsExpression(write.script, write.name))
            for run in runs:
                given = self._given(write, run)
                if given is None:
                    return None
                found += given
        return found if writes else None

    def _given(self, write: Assignment, name: JsExpression) -> list[JsExpression] | None:
        found = self._whole_value(write, name)
        for key in write.path:
            parts = [self.members.of(each, key) if key else None for each in found or ()]
            if found is None or None in parts:
                return None
            found = [each for part in parts for each in part or ()]
        return found

    def _whole_value(self, write: Assignment, name: JsExpression) -> list[JsExpression] | None:
        site, kind = write.site, write.site.type
        if kind in ("variable_declarator", "assignment_expression"):
            value = field(site, "value") or field(site, "right")
            return [name.at(value)] if value else None
        if kind in FUNCTIONS or kind in CLASSES:
            outer = name.frame.outer if name.frame and name.frame.owner == site else name.frame
            return [JsExpression(name.script, site, outer)]
        if kind == "augmented_assignment_expression":
            return [name.at(site)]
        if "import" in kind:
            return exports.imported(self, name.at(site))
        return self.calls.argument(write, name)

    def last_write(self, name: JsExpression, writes: list[Assignment]) -> Assignment | None:
        """The write that surely runs last before this use, in straight-line code."""
        if len(writes) < 2 or any(
            each.script is not name.script for each in (writes[0], writes[-1])
        ):
            return None
        script, use = name.script, name.node
        scopes = self.application.scopes(script)
        function = scopes.function_around(use)
        if any(scopes.function_around(each.name) != function for each in writes):
            return None
        at = bisect_right(writes, use.start_byte, key=lambda each: each.site.end_byte) - 1
        block = _block_of(name.at(writes[at].site)) if at >= 0 else None
        if block is None or not encloses(block, use):
            return None
        for loop in takewhile(lambda each: each != block, script.above(use)):
            if loop.type in _LOOPS and any(encloses(loop, each.site) for each in writes[at + 1 :]):
                return None
        return writes[at]


def _block_of(site: JsExpression) -> Node | None:
    """The block or function in which a write runs unconditionally."""
    parent = site.script.parent(site.node)
    if parent is None or parent.type in FUNCTIONS:
        return parent
    block = site.script.parent(parent) if parent.type in _STATEMENTS else None
    return block if block and block.type in ("program", "statement_block") else None


def alternatives(node: Node) -> list[Node]:
    """The parts of an expression, one of which is its value."""
    parts = parts_of(node)
    if node.type in TRANSPARENT:
        return parts[:1]
    if node.type in ("assignment_expression", "sequence_expression", "type_assertion"):
        return parts[-1:]
    if node.type == "ternary_expression":
        return parts[1:]
    if node.type == "binary_expression" and operator_of(node) in ("||", "??"):
        return parts
    return parts[1:] if node.type == "binary_expression" and operator_of(node) == "&&" else []
