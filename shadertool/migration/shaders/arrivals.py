"""What can get to `shaderSource`: the page's own strings, and text from outside the scripts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from shadertool.app.pieces import Piece
from shadertool.glsl.patterns import MAIN
from shadertool.js.expression import JsExpression
from shadertool.js.origins import is_made
from shadertool.js.script_tree import (
    STRINGS,
    called_name,
    field,
    is_sum,
    key_of,
    parts_of,
    text_of,
)
from shadertool.migration.evidence import Draft
from shadertool.migration.plan import Remark
from shadertool.migration.uses import is_in_a_call, is_only_stored, is_shown

_FROM_THE_VISITOR = re.compile(
    r"(?:window\.)?(?:localStorage|sessionStorage|location|indexedDB)$"
    r"|new (?:FileReader|WebSocket|URLSearchParams)\b|.*\.(?:files|dataTransfer)$"
)
_FROM_OUTSIDE_THE_CODE = re.compile(
    r"\.(?:value|dataset)$|^(?:atob|prompt|unescape|decodeURI\w*)\(|\.getAttribute\([\"']data-"
    r"|^(?:e|ev|evt|event|msg|message)\.data$"
)
_REMOTE = re.compile(r"(?:https?:)?//")
_REMOTE_SHADER = re.compile(r"https?://[^\s\"'`]+\.(?:glsl|frag|vert|fs|vs)(?=[?\"'`])")
_LATER = (
    "a shader from {} may be linked with a ported one, and both need the same version;"
    " port what arrives here too, or keep an ES 1.00 partner for it"
)


class Arrivals:
    """The texts that may reach `shaderSource`."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self._origins = draft, draft.origins
        calls = [each for each in draft.webgl_calls("shaderSource") if len(each.arguments) == 2]
        self._sinks = [each.arguments[1] for each in calls]
        self.parts = {part for each in self._sinks for part in self._origins.text_parts(each)}
        # The values that may be a whole shader, and whose text the scripts do not spell.
        self._unknown_texts = [
            e for each in self._sinks for e in self._wholes(each, set()) if not is_made(e)
        ]

    def _wholes(self, text: JsExpression, seen: set[JsExpression]) -> Iterator[JsExpression]:
        """The parts of the text that may be a whole shader.

        A part that goes into the middle of a line, or beside a `main` that is written out, is none.
        """
        for origin in self._origins.of(text):
            if origin in seen:
                continue
            seen.add(origin)
            node, name = origin.node, called_name(origin.node)
            if is_sum(node) or node.type in ("template_string", "augmented_assignment_expression"):
                whole = self._draft.page.facts.flows.text(origin).text
                for part in () if MAIN.search(whole) else _at_line_starts(origin):
                    yield from self._wholes(part, seen)
            elif origin.receiver and name in (
                "trim",
                "replace",
                "replaceAll",
                "split",
                "join",
                "slice",
            ):
                yield from self._wholes(origin.receiver, seen)
            elif node.type == "array":
                for element in () if MAIN.search(text_of(node)) else parts_of(node):
                    yield from self._wholes(origin.at(element), seen)
            else:
                yield origin

    def may_arrive(self, piece: Piece) -> bool:
        """Whether the piece may get into a shader. A string that is only shown does not."""
        literal, application = piece.literal, self._draft.page.application
        if literal is None or literal in self.parts:
            return True
        holders = self._origins.holders_of(literal)
        uses = [each for each in holders if not is_only_stored(each)]
        if uses and all(map(is_shown, uses)):
            return False
        is_closed = self._sinks and not self._unknown_texts and application.is_a_whole_page
        return not is_closed or any(map(self._is_given_to_own_code, holders))

    def _is_given_to_own_code(self, value: JsExpression) -> bool:
        calls = (
            e
            for e in value.script.above(value.node)
            if e.type in ("call_expression", "new_expression")
        )
        return any(self._draft.own_functions(value.at(each)) for each in calls)

    def comes_from_a_shader(self, text: JsExpression, pieces: set[JsExpression | None]) -> bool:
        """Whether the value is worked out from a text that is also compiled."""
        inputs = self._origins.inputs(text)
        if any(called_name(each.node) == "getShaderSource" for each in inputs):
            return True
        if any(e in pieces or (e in self.parts and not is_made(e)) for e in inputs):
            return True
        if not self._addresses_read.isdisjoint(inputs):
            return True
        flows = self._draft.page.facts.flows
        return any(MAIN.search(flows.text(each).text) for each in inputs if not is_made(each))

    @cached_property
    def _addresses_read(self) -> set[JsExpression]:
        """The ids and file names that shaders are read from. Other code may read them again."""
        inputs = (each for text in self._unknown_texts for each in self._origins.inputs(text))
        return {each for each in inputs if each.node.type in STRINGS}

    def doubt_later_shaders(self, ported: list[Piece]) -> None:
        """Doubts the shaders that the page may get from somewhere that we cannot port."""
        draft = self._draft
        self._doubt_remote_files()
        for text in dict.fromkeys([*self._unknown_texts, *self._rivals(ported)]):
            if not draft.page.is_editable(text.script.file):
                continue
            inputs = self._origins.inputs(text)
            if any(_FROM_THE_VISITOR.match(text_of(each.node)) for each in inputs):
                draft.doubt_at(Remark.at(text.span, _LATER.format("the visitor or from storage")))
            elif any(_FROM_OUTSIDE_THE_CODE.search(text_of(each.node)) for each in inputs):
                if not self._is_read_from(text, ported):
                    draft.doubt(
                        text, _LATER.format("a field, an attribute, a message or encoded text")
                    )
            for address in self._addresses(inputs):
                self._doubt_address(text, address)

    @staticmethod
    def _is_read_from(text: JsExpression, ported: list[Piece]) -> bool:
        """Whether it is the value of a `<textarea>` whose text is ported."""
        starts = (each.file.text[: each.span().start] for each in ported if not each.literal)
        is_value = text_of(field(text.node, "property")) == "value"
        return is_value and any(re.search(r"(?i)<textarea[^<>]*>$", e[-500:]) for e in starts)

    def _rivals(self, ported: list[Piece]) -> Iterator[JsExpression]:
        """The `other` of `other || shader`, for a shader that gets there through a library."""
        for literal in (e.literal for e in ported if e.literal and MAIN.search(e.text)):
            for holder in () if literal in self.parts else self._origins.holders_of(literal):
                if holder.node.type == "binary_expression":
                    yield from (each for each in self._origins.of(holder) if not is_made(each))

    def _doubt_remote_files(self) -> None:
        """An address of a shader file counts even if its way leads through a library."""
        page = self._draft.page
        for script in page.scripts:
            for found in _REMOTE_SHADER.finditer(script.text):
                string = JsExpression(script, script.node_at(found.start()))
                is_used = any(map(is_in_a_call, self._origins.holders_of(string)))
                if string.node.type == "string_fragment" and is_used and not self._has_the_network:
                    self._draft.doubt_at(Remark.at(string.span, _LATER.format(found[0])))

    @property
    def _has_the_network(self) -> bool:
        """Whether the run could load shaders from elsewhere, and has kept those that it got."""
        run = self._draft.page.run
        return bool(run and not run.refused and self._draft.plan.kept)

    def _addresses(self, inputs: list[JsExpression]) -> Iterator[JsExpression]:
        for each in inputs:
            if called_name(each.node) in ("fetch", "import", "getJSON", "ajax"):
                yield from each.arguments[:1]
            elif called_name(each.node) == "XMLHttpRequest":
                for call in self._draft.webgl_calls("open"):
                    if call.receiver and each in self._origins.of(call.receiver):
                        yield from call.arguments[1:2]

    def _doubt_address(self, text: JsExpression, address: JsExpression) -> None:
        draft, page = self._draft, self._draft.page
        for origin in self._origins.of(address):
            parts = self._origins.text_parts(origin)
            texts = [key_of(each.node) for each in parts if each.node.type in STRINGS]
            whole = page.facts.flows.string(origin)
            if remote := next(filter(_REMOTE.match, texts), None):
                if not (self._has_the_network and draft.has_run(text)):
                    draft.doubt_at(Remark.at(origin.span, _LATER.format(remote.partition("${")[0])))
            elif whole is None:
                if not page.has_shader_files:
                    draft.doubt(text, _LATER.format("an address that is computed"))
            elif not draft.has_run(text):
                application = page.application
                file = application.fetched(whole) or application.imported(origin.script, whole)
                if file is None:
                    draft.doubt(text, _LATER.format(f"{whole}, which is not in the project,"))
                elif MAIN.search(file.text) and not page.uses(file):
                    draft.doubt(text, _LATER.format(whole))


def _at_line_starts(text: JsExpression) -> Iterator[JsExpression]:
    """The operands of a sum, or the holes of a template, that do not continue a line of code."""
    before = ""
    for part in parts_of(text.node):
        is_hole = part.type == "template_substitution"
        if part.type not in ("string_fragment", "escape_sequence"):
            if not before.strip(" ") or before.rstrip(" ").endswith(("\\n", "\n", ";", "}")):
                yield text.at(parts_of(part)[0] if is_hole else part)
        last = field(part, "right") if is_sum(part) else part
        is_text = last is not None and last.type in (*STRINGS, "string_fragment", "escape_sequence")
        before = key_of(last) if is_text else ""
