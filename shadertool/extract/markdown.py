"""Fenced blocks of GLSL in Markdown."""

import re
from collections.abc import Callable

from shadertool.extract.listing import Extraction, Listing, stage_by_name
from shadertool.text.excerpt import Excerpt, Segment
from shadertool.text.source import BOM, LINE_END, SourceFile

_LANGUAGE = r"(?i)\{?\.?(?:glsl|vert|frag)\b"


def read_markdown(file: SourceFile, found: Extraction) -> None:
    if not re.search(r"(?i)[`~]{3}\W*(?:glsl|vert|frag)", file.text):
        return
    from markdown_it import MarkdownIt

    found.context = file.text
    for token in MarkdownIt().disable("inline").parse(file.text.removeprefix(BOM)):
        if token.type != "fence" or not token.map or not re.match(_LANGUAGE, token.info.strip()):
            continue
        lines = token.content.removesuffix("\n").split("\n")
        segments = [_line(file, at, line) for at, line in enumerate(lines, token.map[0] + 2)]
        if token.content.strip():
            name = f"line-{token.map[0] + 1}"
            found.listings.append(
                Listing(Excerpt(segments), "fence", name, stage_by_name(token.info))
            )


def _line(file: SourceFile, number: int, content: str) -> Segment:
    """The line without the indent or `>` of the list or quotation that the fence is in."""
    written = file.line(number)
    margin = len(written) - len(content if written.endswith(content) else content.lstrip(" "))
    segment = Segment.cut(file, file.offset(number) + margin, file.offset(number + 1))
    return segment._replace(escape=_indenting(written[:margin]))


def _indenting(margin: str) -> Callable[[str], str]:
    return lambda text: LINE_END.sub(lambda end: end[0] + margin, text)
