"""Fenced blocks of GLSL in Markdown."""

import re
from collections.abc import Callable, Iterator

from shadertool.extract.snippet import Container, Snippet
from shadertool.formats.prose import is_code_block
from shadertool.formats.stage_names import stage_by_name
from shadertool.source.excerpt import Excerpt, Segment
from shadertool.source.text import BOM, LINE_END, SourceFile

_LANGUAGE = r"(?i)\{?\.?(?:glsl(?:[-_]?(?:es|vert(?:ex)?|frag(?:ment)?|\d+))*|vert|frag)(?![\w.+-])"


def read_markdown(file: SourceFile, found: Container) -> None:
    if not re.search(r"(?i)[`~]{3}\W*(?:glsl|vert|frag)", file.text):
        return
    from markdown_it import MarkdownIt

    found.context = file.text
    found.compiles_shaders = "shaderSource(" in file.text
    for token in MarkdownIt().disable("inline").parse(file.text.removeprefix(BOM)):
        if token.type != "fence" or not token.map or not re.match(_LANGUAGE, token.info.strip()):
            continue
        lines = token.content.removesuffix("\n").split("\n")
        if token.content.lstrip().startswith("<") or not is_code_block(token.content):
            continue  # a page, maths or prose, marked only for the colours
        first, cut = token.map[0] + 2, _lines_of_first_stage(token.content)
        for start, part in ((0, lines[:cut]), (cut, lines[cut:])) if cut else ((0, lines),):
            excerpt = Excerpt(_segments(file, first + start, part))
            name = f"line-{first + start - 1}"
            found.snippets.append(Snippet(found, excerpt, "fence", name, stage_by_name(token.info)))


def _lines_of_first_stage(content: str) -> int:
    """Tutorials show both stages in one block. 0 if this one does not."""
    mains = [each.end() for each in re.finditer(r"\bvoid\s+main\b", content)]
    if len(mains) != 2:
        return 0
    between = content[mains[0] : mains[1]]
    end = re.search(r"(?m)\A.*\}[ \t]*\n|^\}.*\n", between)
    is_switched = (
        re.search(r"#\s*el(?:se|if)", between) or "#endif" in content[mains[1] :].rpartition("}")[2]
    )
    return content.count("\n", 0, mains[0] + end.end()) if end and not is_switched else 0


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
