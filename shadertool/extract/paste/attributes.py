"""Curly quotes and odd spaces that make a browser misread the attributes of a page's tags."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from shadertool.extract.paste import scripts
from shadertool.extract.paste.undoing import MarkupDamage
from shadertool.extract.template_tags import TemplateTags
from shadertool.source.text import Edit
from shadertool.source.typography import DOUBLE_QUOTES, SINGLE_QUOTES

_MISREAD = "so the browser misreads the attribute"
_TAG_NAME = re.compile(r"<[^\s/>]*")
_ATTRIBUTE = re.compile(r"([\s/]*)([^\s/>=]+)(\s*=[ \t\r\n]*)?")
_ODD_SPACES = re.compile(r"[^\S\x00-\x7f]+")
_AS_THE_BROWSER_READS = re.compile(r""""[^"]*"?|'[^']*'?|[^ \t\r\n\f>]*""")
_AFTER_VALUE = r"(?=\s|/?>|[\w-]+=)"
_CURLY = re.compile(
    rf"""[{DOUBLE_QUOTES}][^<>]*?[{DOUBLE_QUOTES}"]{_AFTER_VALUE}
    |[{SINGLE_QUOTES}][^<>]*?[{SINGLE_QUOTES}']{_AFTER_VALUE}""",
    re.VERBOSE,
)
_HALF_CURLY = re.compile(rf'"[^"<>]*?[{DOUBLE_QUOTES}](?=\s+[\w-]+=|\s*/?>)')
# Their values are never prose, so a curly quote cannot be a part of them.
_TECHNICAL = re.compile(
    r"id|class|src|href|type|rel|style|width|height|charset|lang|language|for|name|target|on\w+"
)


class _Suspect(NamedTuple):
    pasted: MarkupDamage
    is_sure: bool = True  # if not, the tag is also valid as it stands


def pasted_in(
    text: str, tags: Iterable[tuple[int, int]], templates: TemplateTags
) -> list[MarkupDamage]:
    """`title=“Hello”` is valid, and is what a minifier writes, so it needs other damage too."""
    suspects = [
        suspect
        for start, end in tags
        if not text[start:end].isascii()
        for suspect in _suspects(text, start, end)
        if not any(templates.covers(edit.start) for edit in suspect.pasted.edits)
    ]
    return [each.pasted for each in suspects] if any(each.is_sure for each in suspects) else []


def _suspects(text: str, start: int, end: int) -> Iterator[_Suspect]:
    name = _TAG_NAME.match(text, start, end)
    at = name.end() if name else end
    while attribute := _ATTRIBUTE.match(text, at, end):
        at = attribute.end()
        for spaces in _ODD_SPACES.finditer(text, *attribute.span(1)):
            edit = Edit(*spaces.span(), " " * len(spaces[0]))
            yield _Suspect(MarkupDamage([edit], _MISREAD), is_sure=bool(attribute[3]))
        value = _AS_THE_BROWSER_READS.match(text, at, end) if attribute[3] else None
        if not value:
            continue
        if meant := _value_as_meant(text, value, end):
            yield _quotes(attribute[2].lower(), meant)
        elif value[0] and value[0][0] in DOUBLE_QUOTES + SINGLE_QUOTES:
            return  # there is no telling where this value ends
        at = (meant or value).end()


def _value_as_meant(text: str, value: re.Match[str], end: int) -> re.Match[str] | None:
    """The value from quote to quote, if one of them is curly."""
    if not value[0].startswith('"'):
        curly = _CURLY.match(text, value.start(), end)
        # In `data-open=“ data-close=”` each quote is a value of its own.
        return None if curly and re.search(r"\s[\w-]+=.\Z", curly[0]) else curly
    # The straight quote that the browser takes for the end really opens the next value.
    is_cut_short = not re.match(r"[\s/>]", text[value.end() : value.end() + 1])
    return _HALF_CURLY.match(text, value.start(), end) if is_cut_short else None


def _quotes(name: str, value: re.Match[str]) -> _Suspect:
    written, (start, end) = value[0], value.span()
    quote = "'" if written[0] in SINGLE_QUOTES else '"'
    outer = [Edit(at, at + 1, quote) for at in (start, end - 1) if written[at - start] != quote]
    content, doubt = written[1:-1], ""
    inner: list[Edit] = []
    if name.startswith("on") and "&" not in content.replace("&&", ""):
        found_pasted, _, doubt = scripts.diagnose(content, "javascript")
        edits = (edit for pasted_text in found_pasted for edit in pasted_text.edits)
        inner = [Edit(start + 1 + low, start + 1 + high, plain) for low, high, plain in edits]
    if quote in content or any(quote in edit.text for edit in inner):
        doubt = "the same kind of quote is inside the value too"
    is_sure = written[0] == '"' or " " in content or bool(_TECHNICAL.fullmatch(name))
    return _Suspect(MarkupDamage(sorted(outer + inner), _MISREAD, doubt), is_sure)
