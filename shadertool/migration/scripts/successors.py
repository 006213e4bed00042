"""Asks for the extension that takes the place of one which WebGL 2 lacks."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from itertools import pairwise

from shadertool.js.expression import Expression
from shadertool.js.holders import name_given
from shadertool.js.script_tree import (
    arguments_of,
    called_name,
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

_HALF_FLOATS = "OES_texture_half_float"
_TAKE_ANY_EXPRESSION = (
    *("variable_declarator", "assignment_expression", "expression_statement", "return_statement"),
    *("parenthesized_expression", "arguments", "pair", "array"),
)


class Successors:
    def __init__(self, draft: Draft, uses: TextureUses) -> None:
        self._draft, self._uses = draft, uses

    def of(self, name: str) -> tuple[str, ...]:
        """Any one of these will do. A page that only samples floats needs none."""
        extension = EXTENSIONS[name]
        if extension.texel_type and not self._uses.is_drawn_into(extension.texel_type):
            return ()
        # A page that tests its targets goes on to half floats, where it cannot draw into floats.
        if extension.texel_type == "FLOAT" and self._draft.webgl_calls("checkFramebufferStatus"):
            if self._draft.page.asks_for(_HALF_FLOATS):
                return self.of(_HALF_FLOATS) or extension.successors
        return extension.successors

    def only(self, name: str) -> str:
        """Where just one name fits: of the extension's own successors, the most widely offered."""
        return EXTENSIONS[name].successors[-1]

    def ask(self, name: str, word: Expression, evidence: Evidence) -> None:
        script, successors = word.script, self.of(name)
        node = script.call_given(script.with_quotes(word.node))
        edits = [editing.replaced(word.node, self.only(name))]
        if node and called_name(node) == "getExtension" and self._returns_null(word.at(node)):
            edits = self._in_turn(word.at(node), text_of(word.node), successors)
        purpose = ", to draw into float textures" if "color_buffer" in successors[0] else ""
        message = f"ask for {' or '.join(successors)} in place of {name}{purpose}"
        edits += self._in_warnings(word, name, self.only(name))
        self._draft.edit("extension", word, message, edits, evidence)

    def _returns_null(self, call: Expression) -> bool:
        """Whether a missing extension lets the script go on to the next name."""
        return not any(e.script.words("throw", e.node) for e in self._draft.own_functions(call))

    def _in_turn(self, call: Expression, name: str, successors: tuple[str, ...]) -> list[Edit]:
        """`getExtension(a) || getExtension(b)`, less what the same chain has asked for already."""
        script, node, _ = call
        parent = script.parent(node) or node
        left = field(parent, "left") if operator_of(parent) == "||" else None
        earlier = [key_of(e) for e in arguments_of(left)] if left and left != node else []
        asked = {
            new for each in earlier for new in (self.of(each) if each in EXTENSIONS else [each])
        }
        calls = [script.source(node).replace(name, e) for e in successors if e not in asked]
        if left and not calls:
            return editing.only(left, parent)
        is_bare = len(calls) == 1 or left or parent.type in _TAKE_ANY_EXPRESSION
        text = " || ".join(calls)
        return [editing.replaced(node, text if is_bare else f"({text})")]

    def _in_warnings(self, word: Expression, name: str, successor: str) -> Iterator[Edit]:
        """What the page tells its visitor in a branch that tests this request."""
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

    def drop_unused_holder(
        self, word: Expression, moved: Container[Expression], evidence: Evidence
    ) -> None:
        """`const ext = request;` becomes `request;` once all uses of `ext` name the context."""
        script = word.script
        call = script.call_given(script.with_quotes(word.node))
        declaration = script.grandparent(call) if call else None
        holder = holder_of(self._draft, word.at(call)) if call else None
        if call and declaration and holder and holder.reads and len(parts_of(declaration)) == 1:
            is_unused = all(each in moved for each in holder.reads) and not holder.is_public
            if is_unused and len(holder.declarators) == 1 and not holder.assignments:
                edit = Edit(declaration.start_byte, call.start_byte, "")
                message = "drop this variable, which is no longer used"
                self._draft.edit("extension", word, message, [edit], evidence)
