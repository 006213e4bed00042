"""Puts ported text back where it came from, through a page's tags or a script's escapes."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator

from shadertool.errors import ShaderError
from shadertool.extract.extraction import extract
from shadertool.glsl.environment import Likelihood
from shadertool.glsl.preprocess.lexer import compile_alike
from shadertool.source.excerpt import Excerpt
from shadertool.source.text import LINE_END, Edit, SourceFile, apply_edits
from shadertool.transform.pipeline import PortedShader

_INEXACT = "its strings are put together in a way that cannot be rewritten exactly; use -o DIR"


def rewritten_container(file: SourceFile, ports: list[PortedShader]) -> str:
    """The page, script or document with its shaders ported. Raises ShaderError if unsure."""
    edits: list[Edit] = []
    for port in ports:
        shader = port.origin
        gets_version = "#version" in (shader.snippet.prefix or "")
        if port.own_edits and (gets_version or shader.environment.adds_precision is Likelihood.YES):
            raise ShaderError("the script puts text in front of it, where `#version` has to be")
        edits += _file_edits(shader.code.lexed.excerpt, port.own_edits)
    try:
        text = apply_edits(file.text, dict.fromkeys(edits))
    except ValueError:
        raise ShaderError(_INEXACT) from None
    container = ports[0].origin.snippet.container
    before = container.snippets
    after = extract(SourceFile(file.path, text), container.conventions).snippets
    wanted = {
        port.origin.snippet: apply_edits(port.origin.code.lexed.excerpt.text, port.own_edits)
        for port in ports
    }
    if len(before) != len(after) or any(
        not compile_alike(wanted.get(old, old.excerpt.text), new.excerpt.text)
        for old, new in zip(before, after, strict=True)
    ):
        raise ShaderError(_INEXACT)
    return text


def _file_edits(excerpt: Excerpt, edits: Iterable[Edit]) -> Iterator[Edit]:
    """The same changes to the file that the excerpt is from. Raises ShaderError."""
    for edit in edits:
        if whole := excerpt.edit(*edit) or _behind_the_line_before(excerpt, edit):
            yield whole
        else:
            yield from _piecemeal(excerpt, edit)


def _behind_the_line_before(excerpt: Excerpt, edit: Edit) -> Edit | None:
    """Adds lines to the end of the line above, since an array's empty element cannot take them."""
    end = len(excerpt.text[: edit.start].rstrip("\r\n"))
    if edit.start == edit.end and edit.text.endswith("\n") and end < edit.start:
        return excerpt.edit(end, end, "\n" + edit.text[:-1])
    return None


def _piecemeal(excerpt: Excerpt, edit: Edit) -> Iterator[Edit]:
    """Splits an edit that runs over several strings. The first string gets the new text."""
    text, start = edit.text, edit.start
    while start < edit.end:
        end = _end_of_run(excerpt, start, edit.end)
        if end > start and (part := excerpt.edit(start, end, text)):
            yield part
            text, start = "", end
        elif line_end := LINE_END.match(excerpt.text, start):
            start = line_end.end()  # between the elements of an array; it is not text, so it stays
        else:
            raise ShaderError(_INEXACT)
    if text:
        raise ShaderError(_INEXACT)


def _end_of_run(excerpt: Excerpt, start: int, limit: int) -> int:
    """How far one edit to the file can reach."""
    ends = range(start + 1, limit + 1)
    return start + bisect_left(ends, True, key=lambda end: excerpt.edit(start, end, "") is None)
