"""Every stretch of text in a project's files that may end up in a shader."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from shadertool.extract.snippet import Container
from shadertool.formats.suffixes import format_of, suffix_of
from shadertool.glsl.patterns import MAIN
from shadertool.glsl.preprocess.lexer import without_comments
from shadertool.js import literals
from shadertool.js.expression import JsExpression, words_in
from shadertool.js.script import Script
from shadertool.js.script_tree import (
    STRINGS,
    arguments_of,
    is_sum,
    method_call,
    text_of,
)
from shadertool.source.excerpt import Excerpt, Segment
from shadertool.source.text import (
    LINE_END,
    SourceFile,
    Span,
    indent_at,
    line_start,
    newline_of,
    next_line_start,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_TEXT_ELEMENT = re.compile(
    r"(?is)<(textarea|pre|code|xmp|div|template)\b[^<>]*>((?:[^<]|<[^/a-z])*?void\s+main\b.*?)</\1"
)
_JSON_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"')
_JSON_PART = re.compile(r'\\u[0-9a-fA-F]{4}|\\["\\/bfnrt]|[^\\]+')
_ID = re.compile(r"""\bid\s*=\s*["']?([\w-]+)""")


@dataclass(eq=False)
class Piece:
    """A string literal or a part of a template, the text of an element, or a whole file."""

    excerpt: Excerpt
    file: SourceFile
    literal: JsExpression | None = None

    @property
    def text(self) -> str:
        return self.excerpt.text

    @cached_property
    def plain(self) -> str:
        return ascii_only(self.text)

    @cached_property
    def squeezed(self) -> str:
        return "".join(self.plain.split())

    @cached_property
    def offsets(self) -> list[int]:
        """Where each character of `squeezed` stands in the text."""
        return offsets_of_print(self.plain)

    @cached_property
    def code(self) -> str:
        """The same as `plain`, with its comments blanked."""
        return without_comments(self.plain)

    @property
    def is_whole_file(self) -> bool:
        return self.literal is None and format_of(self.file.path) in ("glsl", None)

    @property
    def has_main(self) -> bool:
        return bool(MAIN.search(self.code))

    def span(self, start: int = 0) -> Span:
        return self.excerpt.span(start, start)


def ascii_only(text: str) -> str:
    """Blanks other characters. They are in comments, which a browser may have read differently."""
    return re.sub(r"[^\x00-\x7f]", " ", text)


def offsets_of_print(text: str) -> list[int]:
    return [at for at, character in enumerate(text) if not character.isspace()]


def pieces_of_glsl(file: SourceFile) -> list[Piece]:
    """A shader file is one piece, and a JSON file has one in each string."""
    texts = _json_strings(file) if suffix_of(file.path) == "json" else [Excerpt.whole(file)]
    return [Piece(each, file) for each in texts]


def pieces_of_markup(container: Container, readers: list[Script] | None = None) -> list[Piece]:
    """The elements of a page. With `readers`, a listing counts only if one of them asks for it."""
    file = container.file
    scripts = [each.excerpt.span(0, len(each.text)) for each in container.application.own]
    code = {each.start for each in scripts}
    bodies = [each.excerpt for each in container.snippets if each.kind == "script"]
    bodies += container.application.elements.values()
    found = {each.span(0, 0).start: each for each in bodies}
    for element in _TEXT_ELEMENT.finditer(file.text):
        # One that no script asks for only shows a listing to the reader.
        named = _ID.search(file.text, element.start(), element.start(2))
        names = [named[1], f"#{named[1]}"] if named else []
        is_read = names if readers is None else words_in(readers, *names)
        is_code = any(each.start <= element.start() < each.end for each in scripts)
        if is_read and not is_code:
            found.setdefault(element.start(2), Excerpt([Segment.cut(file, *element.span(2))]))
    return [Piece(each, file) for start, each in sorted(found.items()) if start not in code]


def _json_strings(file: SourceFile) -> Iterator[Excerpt]:
    def escape(text: str) -> str:
        return json.dumps(text)[1:-1]

    for string in _JSON_STRING.finditer(file.text):
        segments = []
        for part in _JSON_PART.finditer(file.text, *string.span(1)):
            text = json.loads(f'"{part[0]}"', strict=False)
            segments.append(Segment(text, file, part.start(), part.end(), escape))
        if segments:
            yield Excerpt(segments)


def pieces_of_script(script: Script) -> Iterator[Piece]:
    found: list[tuple[int, Piece]] = []
    waiting = [script.root]
    while waiting:
        node = waiting.pop()
        if node.type in STRINGS:
            for segments in _parts(script, node):
                piece = Piece(Excerpt(segments), script.file, JsExpression(script, node))
                found.append((segments[0].start, piece))
        if node.type != "string" and _has_quotes(script, node):
            waiting += node.named_children
    return (piece for _, piece in sorted(found, key=lambda each: each[0]))


def _has_quotes(script: Script, node: Node) -> bool:
    """Whether there may be a string in it. That spares the walk through arrays of numbers."""
    return any(script.text.find(each, node.start_byte, node.end_byte) >= 0 for each in "\"'`")


def _parts(script: Script, literal: Node) -> Iterator[list[Segment]]:
    """The literal's text, in one list for each stretch between the `${}` of a template."""
    segments: list[Segment] = []
    for part in literals.pieces_of(script, literal, _escape(script, literal)):
        if isinstance(part, Segment):
            segments.append(part)
        else:
            yield segments
            segments = []
    yield segments


def _escape(script: Script, literal: Node) -> literals.Escape:
    """A new line of GLSL is written as the author writes lines."""

    def escape(text: str) -> str:
        source, at = script.source(literal), literal.start_byte
        quote, newline = source[0], newline_of(script.text)
        plain = literals.escaping(quote)
        parent = script.parent(literal)
        if quote == "`" or parent is None or not LINE_END.search(text):
            return plain(text)
        starts_its_line = script.text[line_start(script.text, at) : at].strip() in ("", "+")
        gap = newline + indent_at(script.text, at)
        if glue_of(script, literal) == "\\n":
            if starts_its_line:
                return literals.as_elements(script.text, literal)(text)
            return f"{quote}, {quote}".join(map(plain, LINE_END.split(text)))
        if re.search(r"\\[\r\n]", source):
            line_end = "\\n\\" + newline
        elif is_sum(parent) and source.endswith(f"\\n{quote}"):
            if not starts_its_line:
                gap = newline + _indent_below(script, literal)
            leads = script.text[literal.end_byte :].lstrip(" \t")[:1] in ("\r", "\n", ";")
            leads &= bool(re.search(r"(?m)^[ \t]*\+", script.source(parent)))
            line_end = f"\\n{quote}{gap}+ {quote}" if leads else f"\\n{quote} +{gap}{quote}"
        else:
            return plain(text)
        return line_end.join(map(plain, LINE_END.split(text)))

    return escape


def _indent_below(script: Script, literal: Node) -> str:
    below = script.text[next_line_start(script.text, literal.end_byte) :][:200]
    return below[: len(below) - len(below.lstrip(" \t"))]


def glue_of(script: Script, element: Node) -> str | None:
    """What `[..., element, ...].join(glue)` puts between its elements, as it is written."""
    array = script.parent(element)
    call = script.grandparent(array) if array and array.type == "array" else None
    if call is None or method_call(call)[1] != "join":
        return None
    return "".join(text_of(each)[1:-1] for each in arguments_of(call))
