"""Fenced blocks of GLSL in Markdown."""

import re
from collections.abc import Callable, Iterator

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
        segments = _segments(file, token.map[0] + 2, lines)
        if token.content.strip():
            name = f"line-{token.map[0] + 1}"
            found.listings.append(
                Listing(Excerpt(segments), "fence", name, stage_by_name(token.info))
            )


def _segments(file: SourceFile, first: int, lines: list[str]) -> Iterator[Segment]:
    """The lines without the indent or `>` of the list or quotation that the fence is in."""
    written = [file.line(first + at) for at in range(len(lines))]
    margins = [
        whole[: len(whole) - len(line if whole.endswith(line) else line.lstrip(" "))]
        for whole, line in zip(written, lines, strict=True)
    ]
    escape = _indenting(max(margins, key=len))
    for number, (whole, margin, following) in enumerate(
        zip(written, margins, [*margins[1:], ""], strict=True), first
    ):
        start, stop = file.offset(number), file.offset(number + 1)
        end = start + len(whole)
        yield Segment.cut(file, start + len(margin), end)._replace(escape=escape)
        # The next margin goes with the line end, so that text is inserted behind it.
        yield Segment(file.text[end:stop], file, end, stop + len(following), escape)


def _indenting(margin: str) -> Callable[[str], str]:
    return lambda text: LINE_END.sub(lambda end: end[0] + margin, text)
