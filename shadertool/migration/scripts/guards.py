"""Takes out the tests whose answer is known in WebGL 2, with the branches that cannot run."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shadertool.js.script import Script
from shadertool.js.script_tree import (
    NOTHING,
    TRANSPARENT,
    encloses,
    field,
    operator_of,
    parts_of,
    text_of,
)
from shadertool.migration import editing
from shadertool.migration.scripts.receivers import root_of
from shadertool.source.text import Edit

if TYPE_CHECKING:
    from tree_sitter import Node

_IS_EQUAL = {"==": True, "===": True, "!=": False, "!==": False}
_CHOICES = ("if_statement", "ternary_expression")
_CONDITIONS = (*_CHOICES, "while_statement", "do_statement")


def is_tested(script: Script, node: Node) -> bool:
    """Whether all that matters of its value is whether there is one."""
    parent = script.parent(node)
    if parent is None:
        return False
    if parent.type in _CONDITIONS:
        return field(parent, "condition") == node
    operator = operator_of(parent)
    if operator in _IS_EQUAL:
        return any(each.type in NOTHING for each in parts_of(parent))
    if operator == "&&" and field(parent, "left") == node:
        return True
    if parent.type in TRANSPARENT or operator in ("&&", "||"):
        return is_tested(script, parent)
    return operator == "!" or parent.type == "expression_statement"


class SettledTests:
    """The expressions of one script that are sure to be true, and can go without being run."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._known: dict[Node, bool] = {}

    def assume(self, node: Node, answer: bool = True) -> None:
        self._known[node] = answer

    def edits(self, node: Node) -> list[Edit]:
        """The edits that take out a test whose answer was assumed. Ask once all have been."""
        while (parent := self._script.parent(node)) and self._answer(parent) is not None:
            node = parent
        answer = bool(self._answer(node))
        folded = self._folded(parent, node, answer) if parent else None
        if folded is not None:
            return folded
        literal = "true" if answer else "false"
        is_bracketed = node.type == "parenthesized_expression"
        return [editing.replaced(node, f"({literal})" if is_bracketed else literal)]

    def _answer(self, node: Node) -> bool | None:
        if node in self._known:
            return self._known[node]
        parts, operator = parts_of(node), operator_of(node)
        if node.type in TRANSPARENT:
            return self._answer(parts[0])
        if node.type == "unary_expression" and operator == "!":
            inner = self._answer(parts[0])
            return None if inner is None else not inner
        if node.type != "binary_expression":
            return None
        if operator in ("&&", "||"):
            left = self._answer(parts[0])
            if left is None and root_of(parts[0]) and is_tested(self._script, node):
                right = self._answer(parts[1])  # as in `wanted && false`
                return right if right == (operator == "||") else None
            return self._answer(parts[1]) if left == (operator == "&&") else left
        compared = [each for each in parts if each.type not in NOTHING]
        if operator in _IS_EQUAL and len(compared) == 1 and self._answer(compared[0]):
            return not _IS_EQUAL[operator]
        return None

    def _folded(self, parent: Node, node: Node, answer: bool) -> list[Edit] | None:
        script = self._script
        if parent.type == "expression_statement":
            return editing.without_statement(script, parent)
        if field(parent, "condition") == node and parent.type in _CHOICES:
            branches = [field(parent, "consequence"), field(parent, "alternative")]
            taken, dropped = branches if answer else branches[::-1]
            if parent.type == "ternary_expression" and taken:
                return editing.only(taken, parent)
            if dropped and self._declares_for_others(dropped):
                return None
            if taken is None:
                return editing.without_statement(script, parent)
            body = parts_of(taken)[0] if taken.type == "else_clause" else taken
            gone = [each for each in parts_of(body) if self._is_gone(each)]
            return editing.only_branch(script, body, parent, gone)
        if operator_of(parent) == ("&&" if answer else "||"):
            left, right = parts_of(parent)
            if node == left or is_tested(script, parent):
                return editing.only(right if node == left else left, parent)
        return None

    def _is_gone(self, statement: Node) -> bool:
        is_plain = statement.type == "expression_statement"
        return is_plain and self._answer(parts_of(statement)[0]) is not None

    def _declares_for_others(self, branch: Node) -> bool:
        """Whether it declares a `var` that is used outside it."""
        script = self._script
        for word in script.words("var", branch):
            for declarator in parts_of(script.parent(word)):
                mentions = script.words(text_of(field(declarator, "name")))
                if not all(encloses(branch, each) for each in mentions):
                    return True
        return False
