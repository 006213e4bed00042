"""Works out what a function such as `onBeforeCompile` makes of an engine's own shader."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from shadertool.extract.snippet import Container
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.hosts.chunks import Chunks
from shadertool.js.expression import JsExpression
from shadertool.js.flows import Flows
from shadertool.js.script_tree import STRINGS, field, method_call, operator_of, text_of
from shadertool.js.texts import hole, joined
from shadertool.source.excerpt import Excerpt, Segment

if TYPE_CHECKING:
    from tree_sitter import Node

_LINE_END = r"(?:\r\n?|\n)"  # a template string has `\n` for each of these
_MAY_BE_SLOW = re.compile(r"\)[*+{]")  # a repeated group can take a pattern for ever


class Search(NamedTuple):
    """One `replace`."""

    sought: JsExpression
    text: str
    is_found: bool


class PatchedText(Flows):
    """`steps` are the assignments to one stage, such as `shader.vertexShader = ...`, in order."""

    def __init__(
        self, container: Container, steps: list[JsExpression], base: str, chunks: Chunks
    ) -> None:
        super().__init__(container.values, container.conventions)
        target = field(steps[0].node, "left") or steps[0].node
        self._target, self._chunks = text_of(target), chunks
        # The engine's text is in no file of the user's, so this word stands for it.
        self.anchor = steps[0].at(field(target, "property") or target)
        self.searches: list[Search] = []
        self.strings: set[Node] = set()  # all that went into it
        self.is_followed = True
        self._base, self._done = base, [(0, [self._engines(base)])]
        for step in steps:
            self.values.renew()
            added = self.segments(step.at(field(step.node, "right") or step.node))
            kept = self._done[-1][1] if operator_of(step.node) == "+=" else []
            self._done.append((step.node.end_byte, kept + added))

    @property
    def result(self) -> Excerpt:
        return Excerpt(self._done[-1][1] or [self._engines("")])

    def _engines(self, text: str) -> Segment:
        return hole(self.anchor)._replace(text=text)

    def segments(self, expression: JsExpression, depth: int = 0) -> list[Segment]:
        node = expression.node
        if node.type == "member_expression" and text_of(node) == self._target:
            return [text for end, text in self._done if end <= node.start_byte][-1]
        receiver, method, arguments = method_call(node)
        if receiver and method in ("replace", "replaceAll") and len(arguments) == 2:
            return self._replaced(expression, expression.at(receiver), method, depth)
        if node.type in STRINGS:
            self.strings.add(node)
        return super().segments(expression, depth)

    def _replaced(
        self, call: JsExpression, receiver: JsExpression, method: str, depth: int
    ) -> list[Segment]:
        chunk = self._chunks.named(self._chunk(self.values.only(receiver) or receiver) or "")
        before = [self._engines(chunk.excerpt.text)] if chunk else self.segments(receiver, depth)
        sought, replacement = call.arguments
        sought = self.values.only(sought) or sought
        pattern, is_global = self._pattern(sought, depth)
        put, text = self.segments(replacement, depth + 1), joined(before)
        if pattern is None or re.search(r"\$[\d<`']", joined(put)):
            self.is_followed = False
            return before
        found = list(pattern.finditer(text))[: None if is_global or method != "replace" else 1]
        if sought.node.type != "regex" and text != UNKNOWN:
            words = joined(self.segments(sought, depth + 1))
            # The engine's build has its shaders with other blanks than its sources.
            is_there = "".join(words.split()) in "".join(text.split()) and "\n" in words
            self.is_followed &= bool(found) or not is_there
            self.searches.append(Search(sought, words, bool(found) or is_there or UNKNOWN in text))
        result, done = [], 0
        for match in found:
            result += _cut(before, done, match.start()) + _filled(put, _cut(before, *match.span()))
            done = match.end()
        return result + _cut(before, done, len(text))

    def _pattern(self, sought: JsExpression, depth: int) -> tuple[re.Pattern[str] | None, bool]:
        if sought.node.type != "regex":
            text = joined(self.segments(sought, depth + 1))
            lines = _LINE_END.join(map(re.escape, re.split(_LINE_END, text)))
            return None if UNKNOWN in text or not text else re.compile(lines), False
        source, flags = (text_of(field(sought.node, each)) for each in ("pattern", "flags"))
        inline = "".join(f"(?{each})" for each in flags if each in "ims")
        with suppress(re.error):
            if not _MAY_BE_SLOW.search(source):
                return re.compile(inline + source), "g" in flags
        return None, False


def _cut(segments: list[Segment], start: int, end: int) -> list[Segment]:
    """Each piece keeps an origin of its own, as a piece of another file has to."""
    found = []
    for each in segments:
        low, high = max(start, 0), min(end, len(each.text))
        if low < high:
            is_whole = high - low == len(each.text)
            found.append(each if is_whole else Segment.cut(Excerpt([each]), low, high))
        start, end = start - len(each.text), end - len(each.text)
    return found


def _filled(put: list[Segment], matched: list[Segment]) -> list[Segment]:
    """In JavaScript, `$&` in the new text stands for the text that was found."""
    text, found, done = joined(put), [], 0
    for mark in re.finditer(r"\$&", text):
        found += _cut(put, done, mark.start()) + matched
        done = mark.end()
    return found + _cut(put, done, len(text))
