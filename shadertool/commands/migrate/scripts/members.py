"""Moves an extension's calls and constants to the context: `ext.drawBuffersWEBGL` and the like."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from shadertool.commands.migrate.plan import Step
from shadertool.commands.migrate.scripts import editing
from shadertool.commands.migrate.scripts.receivers import Receivers, draws_into_textures, root_of
from shadertool.commands.migrate.scripts.registry import CONTEXT_CLASS, EXTENSIONS, MEMBERS
from shadertool.containers.javascript.expression import Expression, words_in
from shadertool.containers.javascript.script import Script
from shadertool.containers.javascript.script_tree import FUNCTIONS, called_name, field, text_of
from shadertool.containers.javascript.values import Values
from shadertool.source.text import Edit

if TYPE_CHECKING:
    from tree_sitter import Node

_HALF_FLOAT_OES = ("0x8D61", "0x8d61", "36193")
_NUMBERED = re.compile(r"(?:COLOR_ATTACHMENT|DRAW_BUFFER).*(_WEBGL)['\"`]$")


class Members:
    def __init__(self, values: Values, receivers: Receivers, scripts: list[Script]) -> None:
        self._values, self._receivers = values, receivers
        self.steps: list[Step] = []
        self.moved: set[Expression] = set()  # where an extension stood, and now the context does
        # What looks like a context may then be the script's own wrapper, without the constants.
        self._has_wrapper = _defines(scripts, "getExtension")
        self._has_targets = draws_into_textures(values)
        for script in scripts:
            for old, extension in MEMBERS.items():
                for word in words_in([script], old):
                    if not _defines(scripts, old) or self._is_on_an_extension(word):
                        self._member(word, EXTENSIONS[extension].members[old])
            self._computed_members(script)
            for number in words_in([script], *_HALF_FLOAT_OES):
                if number.node.type == "number":
                    message = "HALF_FLOAT has another number in WebGL 2"
                    self._add(number, message, editing.replaced(number.node, "0x140B"))

    def _add(self, place: Expression, message: str, *edits: Edit) -> None:
        self.steps.append(editing.step("extension", place, message, edits))

    def _is_on_an_extension(self, word: Expression) -> bool:
        owner = field(word.script.parent(word.node), "object")
        if owner is None:
            return False
        origins = self._values.of(word.at(owner))
        is_named = re.search(r"(?:\be|E)xt(?:ension)?s?\b", text_of(owner))
        return bool(is_named) or any(called_name(e.node) == "getExtension" for e in origins)

    def _member(self, word: Expression, new: str) -> None:
        script, old = word.script, text_of(word.node)
        member = script.parent(script.with_quotes(word.node))
        owner = field(member, "object")
        if member is None or owner is None:
            if word.node.type != "identifier":
                is_shorthand = word.node.type == "shorthand_property_identifier_pattern"
                text = f"{new}: {old}" if is_shorthand else new
                self._add(word, f"write {new} for {old}", editing.replaced(word.node, text))
            return
        if statement := _patch_around(script, member, new):
            message = f"drop this copy of {old}, since the context has {new} itself"
            self.moved.update(map(word.at, script.words(text_of(owner), statement)))
            self._add(word, message, *editing.without_statement(script, statement))
            return
        edits = [editing.replaced(word.node, new)]
        edits += self._to_context(word.at(member), word.at(owner), is_constant=new.isupper())
        self._add(word, f"use the context's {new} in place of {old}", *edits)

    def _to_context(self, member: Expression, owner: Expression, is_constant: bool) -> list[Edit]:
        """Puts the context in the place of the extension. No edits if it has no name here."""
        is_request = called_name(owner.node) == "getExtension"
        is_entry = owner.node.type == "subscript_expression"
        if not (root_of(owner.node) or is_request or is_entry):
            return []
        if _is_context(owner.script, owner.node):
            return []
        context = self._receivers.at(member, owner)
        if is_constant and (context is None or self._has_wrapper):
            context = CONTEXT_CLASS
        if context is None:
            return []
        if is_request and text_of(member.node).endswith("FLOAT_OES") and self._has_targets:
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
        """Moves constants with computed names, as in `ext["COLOR_ATTACHMENT" + i + "_WEBGL"]`."""
        for at in script.offsets("_WEBGL"):
            for node in script.above(script.node_at(at)):
                index, owner = field(node, "index"), field(node, "object")
                if index is None or owner is None:
                    continue
                if index.type != "string" and (found := _NUMBERED.search(text_of(index))):
                    start, end = (index.start_byte + each for each in found.span(1))
                    suffix = _without_suffix(script, index, start, end)
                    member = Expression(script, node)
                    edits = self._to_context(member, member.at(owner), is_constant=True)
                    self._add(member, "use the context's constants", suffix, *edits)
                break


def _after_the_request(member: Expression, request: Expression, context: str) -> list[Edit]:
    """Reads the constant from the context, but keeps the request, for its successor's sake."""
    start, middle, end = member.node.start_byte, request.node.end_byte, member.node.end_byte
    edits = [Edit(middle, middle, f" && {context}")]
    parent = member.script.parent(member.node)
    if parent is None or parent.type not in ("variable_declarator", "arguments", "pair"):
        edits += [Edit(start, start, "("), Edit(end, end, ")")]
    return edits


def _defines(scripts: list[Script], name: str) -> bool:
    """Whether something of the scripts' own has a method of this name."""
    for script, word, _ in words_in(scripts, name):
        parent, assignment = script.parent(word), script.grandparent(word)
        value = field(assignment, "right") if field(assignment, "left") == parent else None
        value = field(parent, "value") if field(parent, "key") == word else value
        is_method = parent is not None and parent.type == "method_definition"
        if is_method or (value and value.type in FUNCTIONS):
            owner = field(parent, "object")
            if "RenderingContext" not in text_of(owner) and not _is_context(script, owner):
                return True
    return False


def _without_suffix(script: Script, index: Node, start: int, end: int) -> Edit:
    left, right = field(index, "left"), field(index, "right")
    if left and right and right.start_byte + 1 == start:
        return Edit(left.end_byte, right.end_byte, "")
    return Edit(start, end, "")


def _unwrapped(owner: Expression) -> Expression | None:
    """The `ext` of TypeScript's `ext!`."""
    is_asserted = owner.node.type == "non_null_expression"
    return owner.at(owner.node.children[0]) if is_asserted else None


def _patch_around(script: Script, member: Node, new: str) -> Node | None:
    """The statement that puts it on the context, which in WebGL 2 would call itself for ever."""
    for node in script.above(member):
        target = field(node, "left") if node.type == "assignment_expression" else None
        statement = script.parent(node)
        if target is None or statement is None or statement.type != "expression_statement":
            continue
        is_patched = target == member or text_of(field(target, "property")) == new
        if is_patched and _is_context(script, field(target, "object")):
            return statement
    return None


def _is_context(script: Script, node: Node | None) -> bool:
    owners = (field(script.parent(word), "object") for word in script.words("getExtension"))
    return node is not None and text_of(node) in ("gl", *map(text_of, owners))
