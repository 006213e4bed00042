"""Moves an extension's calls and constants to the context: `ext.drawBuffersWEBGL` and the like."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from shadertool.js.expression import JsExpression, words_in
from shadertool.js.script import Script
from shadertool.js.script_tree import (
    called_name,
    field,
    key_of,
    parts_of,
    text_of,
)
from shadertool.migration import editing
from shadertool.migration.evidence import Draft, evidence_of
from shadertool.migration.plan import Evidence
from shadertool.migration.scripts.formats import HALF_FLOAT_OES
from shadertool.migration.scripts.receivers import Receivers, root_of
from shadertool.migration.scripts.registry import (
    CONTEXT_CLASS,
    EXTENSIONS,
    MEMBERS,
    OBJECT_TYPES,
)
from shadertool.migration.scripts.successors import Successors
from shadertool.migration.scripts.texture_uses import TextureUses
from shadertool.migration.uses import compared_with, is_data, other_reads
from shadertool.source.text import Edit

if TYPE_CHECKING:
    from tree_sitter import Node

_HALF_FLOAT_SPELLINGS = (f"0x{HALF_FLOAT_OES:X}", f"0x{HALF_FLOAT_OES:x}", str(HALF_FLOAT_OES))
_TYPE_AND_DATA = (
    "this number is the type of a texture, and also data; give the texture HALF_FLOAT,"
    " which has another number in WebGL 2"
)
_NUMBERED = re.compile(r"(?:COLOR_ATTACHMENT|DRAW_BUFFER).*(_WEBGL)['\"`]$")


class ExtensionMembers:
    """Plans the edits to the calls and constants of extensions."""

    def __init__(
        self, draft: Draft, receivers: Receivers, successors: Successors, uses: TextureUses
    ) -> None:
        self._draft, self._receivers, self._successors, self._uses = (
            draft,
            receivers,
            successors,
            uses,
        )
        self.moved: set[JsExpression] = set()  # where an extension stood, and now the context does

    def plan(self, scripts: list[Script]) -> None:
        for old, extension in MEMBERS.items():
            for word in words_in(scripts, old):
                self._member(word, extension)
        for script in scripts:
            self._computed_members(script)
        self._half_float_numbers(scripts)
        for old, new in OBJECT_TYPES.items():
            for word in words_in(scripts, old):
                if word.node.type == "type_identifier":
                    self._draft.replace("extension", word, f"write the type {new}", new, "traced")

    def _evidence(self, word: JsExpression, owner: JsExpression) -> Evidence | None:
        draft, name = self._draft, text_of(word.node)
        uses = draft.page.run.members if draft.page.run else []
        was_seen = any(each.name == name and draft.is_at(word, each.stack) for each in uses)
        # A library may have copied the member onto the context.
        behind = (draft.calls_behind(owner, each) for each in ("getExtension", "getContext"))
        typed = {
            text_of(e) for each in draft.origins.on_the_way(owner) for e in _types_of(draft, each)
        }
        return evidence_of(seen=was_seen, traced=any(map(any, behind)) or typed & EXTENSIONS.keys())

    def _member(self, word: JsExpression, extension: str) -> None:
        draft, script, old = self._draft, word.script, text_of(word.node)
        new = EXTENSIONS[extension].members[old]
        member = script.parent(script.with_quotes(word.node))
        node = field(member, "object")
        if member is None or node is None or node == word.node:
            self._bare_name(word, extension, new)
            return
        owner = word.at(node)
        evidence = self._evidence(word, owner)
        if evidence is None and (draft.is_own(owner) or not draft.page.may_ask_for(extension)):
            return
        if statement := self._patch_around(word.at(member), new):
            message = f"drop this copy of {old}, since the context has {new} itself"
            self.moved.update(map(word.at, script.words(text_of(node), statement)))
            draft.edit(
                "extension", word, message, editing.without_statement(script, statement), evidence
            )
            return
        edits = [editing.replaced(word.node, new)]
        if evidence:
            edits += self._to_context(word.at(member), owner, extension, is_constant=new.isupper())
        draft.edit("extension", word, f"use the context's {new} in place of {old}", edits, evidence)

    def _bare_name(self, word: JsExpression, extension: str, new: str) -> None:
        """A name in a pattern such as `const { MAX_EXT } = ext`, or a string."""
        script, old = word.script, text_of(word.node)
        pattern = next((e for e in script.above(word.node) if e.type == "object_pattern"), None)
        value = field(script.parent(pattern), "value") or field(script.parent(pattern), "right")
        if value and word.node.type != "identifier":
            evidence = self._evidence(word, word.at(value))
            if evidence or not self._draft.is_own(word.at(value)):
                is_shorthand = word.node.type == "shorthand_property_identifier_pattern"
                text = f"{new}: {old}" if is_shorthand else new
                self._draft.replace("extension", word, f"write {new} for {old}", text, evidence)
        elif word.node.type == "string_fragment" and self._draft.page.asks_for(extension):
            string = word.at(script.with_quotes(word.node))
            for owner, index in self._draft.origins.properties.subscripts:
                if any(self._draft.calls_behind(owner, "getExtension")):
                    if string in self._draft.origins.of(index):
                        self._draft.replace(
                            "extension", word, f"write {new} for {old}", new, "traced"
                        )

    def _to_context(
        self, member: JsExpression, owner: JsExpression, extension: str, is_constant: bool
    ) -> list[Edit]:
        """Puts the context in the place of the extension. No edits if it has no name here."""
        is_request = called_name(owner.node) == "getExtension"
        is_entry = owner.node.type == "subscript_expression"
        if not (root_of(owner.node) or is_request or is_entry):
            return []
        if any(self._draft.calls_behind(owner, "getContext")):
            return []
        context = self._receivers.at(member, owner) or (CONTEXT_CLASS if is_constant else None)
        if context is None:
            return []
        if is_request and self._successors.of(extension):
            return _after_the_request(member, owner, context)
        self.moved.add(owner)
        if inner := _unwrapped(owner):
            self.moved.add(inner)
        edits = [editing.replaced(owner.node, context)]
        # `ext.name.bind(ext)`, and likewise `call` and `apply`.
        call = member.script.grandparent(member.node)
        if call and called_name(call) in ("bind", "call", "apply"):
            for each in member.at(call).arguments[:1]:
                self.moved.add(each)
                edits.append(editing.replaced(each.node, context))
        return edits

    def _computed_members(self, script: Script) -> None:
        """Moves computed constants, as in `ext["COLOR_ATTACHMENT" + i + "_WEBGL"]`."""
        for at in script.offsets("_WEBGL"):
            for node in script.above(script.node_at(at)):
                index, owner = field(node, "index"), field(node, "object")
                if index is None or owner is None:
                    continue
                member = JsExpression(script, node)
                found = _NUMBERED.search(text_of(index)) if index.type != "string" else None
                if found and not self._draft.is_own(member.at(owner)):
                    start, end = (index.start_byte + each for each in found.span(1))
                    edits = [_without_suffix(index, start, end)]
                    if evidence := self._evidence(member, member.at(owner)):
                        edits += self._to_context(
                            member, member.at(owner), "WEBGL_draw_buffers", True
                        )
                    self._draft.edit(
                        "extension", member, "use the context's constants", edits, evidence
                    )
                break

    def _half_float_numbers(self, scripts: list[Script]) -> None:
        """The number of HALF_FLOAT_OES, where it is a texture's type or is compared with one."""
        draft = self._draft
        numbers = [e for e in words_in(scripts, *_HALF_FLOAT_SPELLINGS) if e.node.type == "number"]
        if not numbers:
            return
        types = [each.type for each in self._uses.sites]
        types += [e for call in draft.webgl_calls("readPixels") for e in call.arguments[5:6]]
        on_the_way = {each for type_ in types for each in draft.origins.on_the_way(type_)}
        has_name = any(text_of(e.node).endswith("HALF_FLOAT_OES") for e in on_the_way)
        fills = (fill for each in self._uses.textures if each.seen for fill in each.fills)
        # The run saw the number arrive. If the page has it in one place, it came from there.
        was_seen = any(each.pair[1] == "HALF_FLOAT" for each in fills) and len(numbers) == 1
        was_seen &= not (has_name or words_in(draft.page.application.scripts, "HALF_FLOAT_OES"))
        for number in numbers:
            compared = [e for each in draft.origins.holders_of(number) for e in compared_with(each)]
            is_traced = number in on_the_way or not on_the_way.isdisjoint(
                draft.origins.of_any(compared)
            )
            if any(map(is_data, other_reads(draft.origins, number, types))):
                draft.obstacle(number, _TYPE_AND_DATA)
            elif evidence := evidence_of(seen=was_seen, traced=is_traced):
                message = "HALF_FLOAT has another number in WebGL 2"
                draft.replace("extension", number, message, "0x140B", evidence)

    def _patch_around(self, member: JsExpression, new: str) -> Node | None:
        """The statement that puts it on the context. In WebGL 2 it would call itself for ever."""
        script = member.script
        for node in script.above(member.node):
            target = field(node, "left") if node.type == "assignment_expression" else None
            statement, owner = script.parent(node), field(target, "object")
            if owner is None or statement is None or statement.type != "expression_statement":
                continue
            is_patched = (
                target == member.node
                or key_of(field(target, "property") or field(target, "index")) == new
            )
            is_class = "RenderingContext.prototype" in text_of(owner)
            if is_patched and (is_class or self._receivers.is_used_as_context(member.at(owner))):
                return statement
        return None


def _types_of(draft: Draft, name: JsExpression) -> list[Node]:
    """The types that TypeScript declares a variable or a parameter with."""
    writes = draft.values.writes(name) if name.node.type == "identifier" else []
    types = [e for each in writes for e in parts_of(field(each.script.parent(each.name), "type"))]
    return [*types, *(part for each in types for part in parts_of(each))]


def _after_the_request(member: JsExpression, request: JsExpression, context: str) -> list[Edit]:
    """Reads the constant from the context, but keeps the request, for its successor's sake."""
    start, middle, end = member.node.start_byte, request.node.end_byte, member.node.end_byte
    edits = [Edit(middle, middle, f" && {context}")]
    parent = member.script.parent(member.node)
    if parent is None or parent.type not in ("variable_declarator", "arguments", "pair"):
        edits += [Edit(start, start, "("), Edit(end, end, ")")]
    return edits


def _without_suffix(index: Node, start: int, end: int) -> Edit:
    left, right = field(index, "left"), field(index, "right")
    if left and right and right.start_byte + 1 == start:
        return Edit(left.end_byte, right.end_byte, "")
    return Edit(start, end, "")


def _unwrapped(owner: JsExpression) -> JsExpression | None:
    """The `ext` of TypeScript's `ext!`."""
    is_asserted = owner.node.type == "non_null_expression"
    return owner.at(owner.node.children[0]) if is_asserted else None
