"""Asks for the extension that takes the place of one which WebGL 2 lacks."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from shadertool.js.expression import JsExpression
from shadertool.js.holders import name_given
from shadertool.js.script_tree import (
    arguments_of,
    called_name,
    callee_of,
    field,
    key_of,
    operator_of,
    parts_of,
    text_of,
)
from shadertool.migration import editing
from shadertool.migration.evidence import Draft
from shadertool.migration.plan import Evidence
from shadertool.migration.scripts.holders import holder_of
from shadertool.migration.scripts.registry import EXTENSIONS
from shadertool.migration.scripts.texture_uses import TextureUses
from shadertool.source.text import Edit

if TYPE_CHECKING:
    from tree_sitter import Node

_HALF_FLOATS = "OES_texture_half_float"
_TAKE_ANY_EXPRESSION = (
    *("variable_declarator", "assignment_expression", "expression_statement", "return_statement"),
    *("parenthesized_expression", "arguments", "pair", "array"),
)


class Successors:
    def __init__(self, draft: Draft, uses: TextureUses) -> None:
        self._draft, self._uses = draft, uses
        self._asked: set[tuple[Node | None, str]] = set()  # each block, with a request in it

    def of(self, name: str) -> tuple[str, ...]:
        """The extensions of which any one replaces this one. Sampling floats needs none."""
        extension = EXTENSIONS[name]
        if extension.texel_type and not self._uses.is_drawn_into(extension.texel_type):
            return ()
        # A page that tests its targets goes on to half floats, where it cannot draw into floats.
        if extension.texel_type == "FLOAT" and self._draft.webgl_calls("checkFramebufferStatus"):
            if self._draft.page.asks_for(_HALF_FLOATS):
                return self.of(_HALF_FLOATS) or extension.successors
        return extension.successors

    def only(self, name: str) -> str:
        """The most widely offered successor, for a place where only one name fits."""
        return EXTENSIONS[name].successors[-1]

    def ask(
        self, name: str, word: JsExpression, evidence: Evidence, moved: Container[JsExpression] = ()
    ) -> None:
        """Asks for the successors. `moved` are the reads that now name the context."""
        script, successors = word.script, self.of(name)
        node = script.call_given(script.with_quotes(word.node))
        edits = [editing.replaced(word.node, self.only(name))]
        if node and called_name(node) == "getExtension" and self._returns_null(word.at(node)):
            edits = self._in_turn(word.at(node), text_of(word.node), successors)
        if node and (statement := self._statement_that_only_asks(word.at(node), moved)):
            request = script.parent(statement), f"{text_of(callee_of(node))} {successors}"
            if request in self._asked:
                edits = editing.without_statement(script, statement)
            elif statement.start_byte < node.start_byte:  # a variable that is no longer used
                edits.append(Edit(statement.start_byte, node.start_byte, ""))
            self._asked.add(request)
        purpose = ", to draw into float textures" if "color_buffer" in successors[0] else ""
        message = f"ask for {' or '.join(successors)} in place of {name}{purpose}"
        edits += self._in_warnings(word, name, self.only(name))
        self._draft.edit("extension", word, message, edits, evidence)

    def _returns_null(self, call: JsExpression) -> bool:
        """Whether a missing extension lets the script go on to the next name."""
        return not any(e.script.words("throw", e.node) for e in self._draft.own_functions(call))

    def _in_turn(self, call: JsExpression, name: str, successors: tuple[str, ...]) -> list[Edit]:
        """Writes `getExtension(a) || getExtension(b)`, less what the chain already asks for."""
        script, node, _ = call
        parent = script.parent(node) or node
        left = field(parent, "left") if operator_of(parent) == "||" else None
        if operator_of(parent) == "&&" and parts_of(parent)[0] != node:
            if any(self._is_the_same(e, successors) for e in arguments_of(parts_of(parent)[0])):
                return editing.only(parts_of(parent)[0], parent)
        earlier = [key_of(e) for e in arguments_of(left)] if left and left != node else []
        asked = {
            new for each in earlier for new in (self.of(each) if each in EXTENSIONS else [each])
        }
        if left == node:  # the page may try a successor next
            asked = set(map(key_of, arguments_of(parts_of(parent)[1]))) - {successors[0]}
        calls = [script.source(node).replace(name, e) for e in successors if e not in asked]
        if left and not calls:
            return editing.only(left, parent)
        is_bare = len(calls) == 1 or left or parent.type in _TAKE_ANY_EXPRESSION
        text = " || ".join(calls)
        return [editing.replaced(node, text if is_bare else f"({text})")]

    def _is_the_same(self, name: Node, successors: tuple[str, ...]) -> bool:
        return key_of(name) in EXTENSIONS and self.of(key_of(name)) == successors

    def _in_warnings(self, word: JsExpression, name: str, successor: str) -> Iterator[Edit]:
        """Renames the extension in the messages of a branch that tests this request."""
        script = word.script
        above = list(script.above(word.node))
        holders = {name_given(*pair) for pair in pairwise(above[:5])}
        tested = {name, *filter(str.isidentifier, holders)}
        for found in re.finditer(rf"(?<= ){name}\b|\b{name}(?= )", script.text):
            text = script.node_at(found.start())
            conditions = (text_of(field(each, "condition")) for each in script.above(text))
            words = set(re.findall(r"\w+", " ".join(conditions)))
            if text.type == "string_fragment" and words & tested:
                yield Edit(*found.span(), successor)

    def _statement_that_only_asks(
        self, call: JsExpression, moved: Container[JsExpression]
    ) -> Node | None:
        """The statement `request;`, or `const ext = request;` if nothing will read `ext`."""
        parent, declaration = call.script.parent(call.node), call.script.grandparent(call.node)
        if parent and parent.type == "expression_statement":
            return parent
        holder = holder_of(self._draft, call)
        if not (holder and holder.reads and len(parts_of(declaration)) == 1):
            return None
        is_unused = all(each in moved for each in holder.reads) and not holder.is_public
        is_simple = len(holder.declarators) == 1 and not holder.assignments
        return declaration if is_unused and is_simple else None
