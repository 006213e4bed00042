"""The tags of a page, cut as a browser cuts them."""

import html
import re
from html.parser import HTMLParser
from itertools import accumulate
from typing import NamedTuple

from shadertool.source.excerpt import Excerpt, Segment

_CLOSING_TAG = re.compile(r"</script(?=[\s/>])", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""([^\s"'/=>]+)\s*=\s*("[^"]*"|'[^']*'|[^\s>]*)""")
_REFERENCE = re.compile(r"&(?:#\d+|#[xX][0-9a-fA-F]+|\w+);")


class Tag(NamedTuple):
    name: str
    attributes: dict[str, str]
    start: int
    end: int
    is_closed: bool = False  # by its own `/>`

    @property
    def type(self) -> str:
        return self.attributes.get("type", "").strip().lower()


class _Parser(HTMLParser):
    CDATA_CONTENT_ELEMENTS = ("script", "style", "textarea", "xmp", "title", "noscript")  # type: ignore[misc]

    def __init__(self, text: str, tags_close_themselves: bool) -> None:
        super().__init__()
        self.tags: list[Tag] = []
        self._tags_close_themselves = tags_close_themselves
        self._lines = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        # To a browser `<![` opens a comment; some versions of this parser raise on it.
        self.feed(text.replace("<![", "<!_"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        line, column = self.getpos()
        start = self._lines[line - 1] + column
        attributes = {name: value or "" for name, value in reversed(attrs)}
        self.tags.append(Tag(tag, attributes, start, start + len(self.get_starttag_text() or "")))

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)
        if self._tags_close_themselves:
            self.tags[-1] = self.tags[-1]._replace(is_closed=True)
        elif tag == "script":
            self.set_cdata_mode(tag)


def tags_of(text: str, tags_close_themselves: bool = False) -> list[Tag]:
    """In a page, `<script ... />` is open until the next `</script>`. In a component it is not."""
    return _Parser(text, tags_close_themselves).tags


def body_of(page: Excerpt, script: Tag) -> Excerpt:
    closing = _CLOSING_TAG.search(page.text, script.end)
    end = script.end if script.is_closed else closing.start() if closing else len(page.text)
    return Excerpt([Segment.cut(page, script.end, end)])


def attribute_of(page: Excerpt, tag: Tag, name: str) -> Excerpt | None:
    """The value of a quoted attribute, with its character references read."""
    for found in _ATTRIBUTE.finditer(page.text, tag.start, tag.end):
        if found[1].lower() == name and found[2][:1] in ("'", '"'):
            return _unescaped(page, found.start(2) + 1, found.end(2) - 1)
    return None


def _unescaped(page: Excerpt, start: int, end: int) -> Excerpt:
    quote = page.text[end]

    def escape(text: str) -> str:
        return re.sub(r"&(?=[\w#])", "&amp;", text).replace(quote, html.escape(quote))

    segments = []
    for reference in _REFERENCE.finditer(page.text, start, end):
        segments.append(Segment.cut(page, start, reference.start())._replace(escape=escape))
        segments.append(Segment(html.unescape(reference[0]), page, *reference.span(), escape))
        start = reference.end()
    return Excerpt([*segments, Segment.cut(page, start, end)._replace(escape=escape)])
