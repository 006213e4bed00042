"""Every stretch of text in a page's files that may end up in a shader, and how to edit it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from shadertool.formats.suffixes import format_of, suffix_of
from shadertool.js import literals
from shadertool.js.expression import Expression, words_in
from shadertool.js.script import Script
from shadertool.js.script_tree import (
    STRINGS,
    arguments_of,
    field,
    is_sum,
    method_call,
    parts_of,
    text_of,
)
from shadertool.migration import editing
from shadertool.migration.page import Page
from shadertool.source.excerpt import Excerpt, Segment
from shadertool.source.text import (
    LINE_END,
    Edit,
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
    literal: Expression | None = None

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

    @property
    def _is_quoted(self) -> bool:
        return self.literal is not None and self.literal.node.type == "string"

    @property
    def _is_a_line(self) -> bool:
        """Whether it is an element of an array that is joined with line ends."""
        return self.literal is not None and _glue(self.literal.script, self.literal.node) == "\\n"

    def span(self, start: int = 0) -> Span:
        return self.excerpt.span(start, start)

    def in_file(self, edit: Edit) -> list[Edit] | None:
        """The same change to the file. A string that is left empty goes from its sum or array."""
        is_emptied = not (self.text[: edit.start] + edit.text + self.text[edit.end :]).strip()
        if is_emptied and self.literal and self._is_quoted:
            script, node, _ = self.literal
            if edits := _without_literal(script, node):
                return list(filter(None, (script.excerpt.edit(*each) for each in edits)))
        text, ending = edit.text, ""
        if edit.start < edit.end == len(self.text) and text.endswith("\n") and self._is_quoted:
            # The string's own line ends here, so no new string has to be opened behind it.
            text, ending = text.rstrip("\r\n"), "" if self._is_a_line else "\\n"
        text = LINE_END.sub(newline_of(self.file.text), text)
        found = self.excerpt.edit(edit.start, edit.end, text)
        if found and self._is_quoted:
            return _in_continued_string(self.file.text, found._replace(text=found.text + ending))
        return [found] if found else None


def _in_continued_string(source: str, edit: Edit) -> list[Edit]:
    """Lines that end in a backslash are one line of GLSL. New code gets a line there too."""
    start = line_start(source, edit.start)
    before, newline = source[start : edit.start], newline_of(source)
    continued = f"\\{newline}"
    line, is_line, rest = edit.text.partition(f"\\n{continued}")
    opening = start - len(continued)
    if is_line and not before and source.endswith((f"'{continued}", f'"{continued}'), 0, start):
        return [Edit(opening, opening, f"{line}\\n"), edit._replace(text=rest)]
    if edit.start == edit.end and edit.text.strip().endswith(";"):
        indent = indent_at(source, edit.start)
        if edit.text.endswith(" ") and before == indent:
            return [edit._replace(text=f"{edit.text.strip()}{continued}{indent}")]
        if edit.text.startswith(" ") and source.startswith(continued, edit.end):
            return [edit._replace(text=f"{continued}{indent}{edit.text.strip()}")]
    return [edit]


def ascii_only(text: str) -> str:
    """Blanks other characters. They are in comments, which a browser may have read differently."""
    return re.sub(r"[^\x00-\x7f]", " ", text)


def offsets_of_print(text: str) -> list[int]:
    return [at for at, character in enumerate(text) if not character.isspace()]


def pieces_of(page: Page) -> list[Piece]:
    """The pieces in the files that may be edited, in the order in which they are written."""
    found = [each for script in page.scripts for each in _literals(script)]
    # A text that is a script has its own literals, which are the pieces.
    found = [each for each in found if not (each.literal and page.is_written_code(each.literal))]
    for file in filter(page.is_editable, page.files):
        if format_of(file.path) in ("html", "component"):
            found += [Piece(each, file) for each in _elements(page, file)]
        elif file in page.shader_files and suffix_of(file.path) == "json":
            found += [Piece(each, file) for each in _json_strings(file)]
        elif file in page.shader_files:
            found.append(Piece(Excerpt.whole(file), file))
    return [each for each in found if each.squeezed]


def _elements(page: Page, file: SourceFile) -> list[Excerpt]:
    container = page.container(file)
    scripts = [each.excerpt.span(0, len(each.text)) for each in container.application.own]
    code = {each.start for each in scripts}
    bodies = [each.excerpt for each in container.snippets if each.kind == "script"]
    bodies += container.application.elements.values()
    found = {each.span(0, 0).start: each for each in bodies}
    for element in _TEXT_ELEMENT.finditer(file.text):
        # One that no script asks for only shows a listing to the reader.
        named = _ID.search(file.text, element.start(), element.start(2))
        names = [named[1], f"#{named[1]}"] if named else []
        is_read = words_in(page.application.scripts, *names)
        is_code = any(each.start <= element.start() < each.end for each in scripts)
        if is_read and not is_code:
            found.setdefault(element.start(2), Excerpt([Segment.cut(file, *element.span(2))]))
    return [each for start, each in sorted(found.items()) if start not in code]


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


def _literals(script: Script) -> Iterator[Piece]:
    found: list[tuple[int, Piece]] = []
    waiting = [script.root]
    while waiting:
        node = waiting.pop()
        if node.type in STRINGS:
            for segments in _parts(script, node):
                piece = Piece(Excerpt(segments), script.file, Expression(script, node))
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
        if _glue(script, literal) == "\\n":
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


def _glue(script: Script, element: Node) -> str | None:
    """What `[..., element, ...].join(glue)` puts between its elements, as it is written."""
    array = script.parent(element)
    call = script.grandparent(array) if array and array.type == "array" else None
    if call is None or method_call(call)[1] != "join":
        return None
    return "".join(text_of(each)[1:-1] for each in arguments_of(call))


def _without_literal(script: Script, literal: Node) -> list[Edit]:
    parent = script.parent(literal)
    if parent is None:
        return []
    if _glue(script, literal) is not None and literal != parts_of(parent)[-1]:
        following = parts_of(parent)[parts_of(parent).index(literal) + 1]
        return [Edit(literal.start_byte, following.start_byte, "")]
    if parent.type == "ternary_expression" and (brackets := script.parent(parent)):
        # Nothing is left of `(hasIt ? "#extension ..." : "")`.
        condition, *branches = parts_of(parent)
        is_empty = all(e == literal or text_of(e) in ('""', "''") for e in branches)
        is_plain = condition.type == "identifier" and brackets.type == "parenthesized_expression"
        return _without_literal(script, brackets) if is_empty and is_plain else []
    left, right = field(parent, "left"), field(parent, "right")
    if is_sum(parent) and left and right and right.type in STRINGS:
        return editing.only(left if literal == right else right, parent)
    return []
