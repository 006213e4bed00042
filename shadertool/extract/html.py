"""Shaders and scripts in a web page, and the paste damage in its tags."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from itertools import accumulate
from typing import NamedTuple

from shadertool.extract.damage import undo
from shadertool.extract.javascript import read_script
from shadertool.extract.listing import ENTRY_POINT, GLSL_WORD, Extraction, Listing, stage_by_name
from shadertool.text import typography
from shadertool.text.excerpt import Excerpt, Segment
from shadertool.text.source import Edit
from shadertool.text.typography import DOUBLE_QUOTES, SINGLE_QUOTES

_SCRIPT_TYPE = re.compile(r"|module|\w+/(?:x-)?(?:(?:java|ecma|j)script|babel|jsx)\b.*")
_NOT_GLSL = re.compile(r"\bfn\s+\w+\s*\(|</\w+>|^\s*(?:var|let|function|import)\s|`", re.MULTILINE)
_VALUE = re.compile(
    rf"""=\s*(?:(")[\w./:#%-]*([{DOUBLE_QUOTES}])(?=\s+[\w-]+=|\s*/?>)|"[^"]*"|'[^']*'
    |([{DOUBLE_QUOTES}])[^<>]*?([{DOUBLE_QUOTES}"])(?=\s|/?>|[\w-]+=)
    |([{SINGLE_QUOTES}])[^<>]*?([{SINGLE_QUOTES}'])(?=\s|/?>|[\w-]+=))
    |([^\S\x00-\x7f])(?=\s{{0,40}}[\w-]{{1,40}}=)""",
    re.VERBOSE,
)


class _Tag(NamedTuple):
    name: str
    attributes: dict[str, str]
    start: int
    end: int


class _Page(HTMLParser):
    CDATA_CONTENT_ELEMENTS = ("script", "style", "textarea", "xmp")  # type: ignore[misc]

    def __init__(self, text: str) -> None:
        super().__init__()
        self.tags: list[_Tag] = []
        self._lines = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        # To a browser `<![` opens a comment; some versions of this parser raise on it.
        self.feed(text.replace("<![", "<!_"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        line, column = self.getpos()
        start = self._lines[line - 1] + column
        attributes = {name: value or "" for name, value in reversed(attrs)}
        self.tags.append(_Tag(tag, attributes, start, start + len(self.get_starttag_text() or "")))


def read_page(page: Excerpt, found: Extraction) -> None:
    tags = _Page(page.text).tags
    faults = [fault for tag in tags for fault in _damage(page.text, tag)]
    if faults:
        page = undo(page, faults, "so the browser misreads the attribute", found.damage)
        tags = _Page(page.text).tags
    for tag in tags:
        if tag.name in ("script", "canvas"):
            found.context += page.text[tag.start : tag.end] if _names_engine(tag) else ""
        if tag.name == "script":
            _read_script_tag(page, tag, found)


def _names_engine(tag: _Tag) -> bool:
    return tag.name == "canvas" or "src" in tag.attributes


def _damage(text: str, tag: _Tag) -> Iterator[list[Edit]]:
    if text[tag.start : tag.end].isascii():
        return
    for value in _VALUE.finditer(text, tag.start, tag.end):
        marks = [value.start(group) for group in range(1, 8) if value[group]]
        if len(marks) == 2 and re.search(r"\son\w+\s*$", text[tag.start : value.start()]):
            marks += [at for at in range(marks[0] + 1, marks[1]) if text[at] in "‘’"]
        plain = [(at, typography.plain_form(text[at])) for at in marks if not text[at].isascii()]
        if edits := [Edit(at, at + 1, form) for at, form in plain if form]:
            yield edits


def _read_script_tag(page: Excerpt, tag: _Tag, found: Extraction) -> None:
    closing = re.compile(r"</script\b", re.IGNORECASE).search(page.text, tag.end)
    start, end = tag.end, closing.start() if closing else len(page.text)
    if wrapped := re.fullmatch(r"(?s)\s*<!\[CDATA\[(.*)\]\]>\s*", page.text[start:end]):
        start, end = start + wrapped.start(1), start + wrapped.end(1)
    body = Excerpt([Segment.cut(page, start, end)])
    kind = tag.attributes.get("type", "").strip().lower()
    name = tag.attributes.get("id") or tag.attributes.get("name") or tag.attributes.get("class", "")
    if _holds_glsl(kind, name, body.text):
        listing = Listing(body, "script", name, stage_by_name(kind) or stage_by_name(name))
        label = re.compile(r"(?i)x-shader/x-(vertex|fragment)").search(
            page.text, tag.start, tag.end
        )
        listing.label_span = page.span(*label.span(1)) if label else None
        found.listings.append(listing)
    elif _SCRIPT_TYPE.fullmatch(kind):
        read_script(body, "javascript", found)
    elif kind == "importmap":
        found.context += body.text


def _holds_glsl(kind: str, name: str, text: str) -> bool:
    code = re.sub(r"(?s)//[^\r\n]*|/\*.*?(?:\*/|\Z)", "", text)
    if not code.strip() or _NOT_GLSL.search(code) or "json" in kind or "wgsl" in kind:
        return False
    if _SCRIPT_TYPE.fullmatch(kind):
        return bool(re.search(ENTRY_POINT, code)) and not re.search("[\"'‘“”]", code)
    labelled = re.search(r"(?i)shader|glsl|vert|frag", kind + name) and re.search("[;#]", code)
    return bool(labelled or re.search(f"{ENTRY_POINT}|{GLSL_WORD}", code))
