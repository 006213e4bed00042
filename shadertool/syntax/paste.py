"""Finds and undoes what pasting does to GLSL, so that the faults behind it can be seen too."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from shadertool.syntax.lexer import without_comments
from shadertool.text import typography
from shadertool.text.diagnostic import Diagnostic, repair_of
from shadertool.text.excerpt import Excerpt
from shadertool.text.source import Edit, line_start

_ENTITY = (
    r"(?<!&)&(?:amp;)*(?:amp|lt|gt|quot|apos|nbsp|[mn]dash|minus|times|#\d{1,7}|#[xX]\w{1,6});"
)
_NUMBERED = r"[^\S\r\n]*(\d{1,7})(?:[.:|]|[^\S\r\n]+\|)?(?:[^\S\r\n]|(?=\D)|$)"
_FREE_TEXT = r"\s*#\s*(?:error|pragma)\b"
_STARTS_WITH_DIGIT = re.compile(r"\s*[0-9]")
_NEARBY = 80


class Damage(NamedTuple):
    rule: str
    message: str
    hint: str
    title: str
    edits: list[Edit]


def repaired(excerpt: Excerpt) -> tuple[Excerpt, list[Diagnostic]]:
    """The text as its author typed it, and one diagnostic for each thing that was undone."""
    diagnostics = []
    finders: tuple[Callable[[str], Iterator[Damage]], ...] = (_line_numbers, _entities, _characters)
    for finder in finders:
        found = list(finder(excerpt.text))
        for rule, message, hint, title, edits in found:
            repair = repair_of(title, *(excerpt.edit(*edit) for edit in edits), safe=True)
            span = excerpt.span(edits[0].start, edits[0].end)
            diagnostics.append(Diagnostic(rule, message, span, hint, repair))
        if found:
            excerpt = excerpt.rewritten(edit for damage in found for edit in damage.edits)
    return excerpt, diagnostics


def _line_numbers(text: str) -> Iterator[Damage]:
    """No shader starts with a digit, so one that does may be a numbered listing."""
    if not _STARTS_WITH_DIGIT.match(text):
        return
    lines = [line for line in re.finditer(r"[^\r\n]+(?:\r\n?|\n)?", text) if line[0].strip()]
    numbered = re.compile(_NUMBERED)
    marks: list[re.Match[str]] = []
    for line in lines:
        mark = numbered.match(text, line.start(), line.end())
        if mark and marks:
            # The line itself may start with a digit: after 11, `120.5` is line 12 and `0.5`.
            expected = str(int(marks[-1][1]) + 1)
            if mark[1].startswith(expected) and mark[1] != expected:
                mark = numbered.match(text, line.start(), mark.start(1) + len(expected))
        if not mark or (marks and int(mark[1]) <= int(marks[-1][1])):
            break
        marks.append(mark)
    pairs = list(zip(lines, marks, strict=False))
    if len(marks) < len(lines):
        column = [line for line, mark in pairs if not text[mark.end() : line.end()].strip()]
        if row := re.match(r"\s*?(\d+(?:[^\S\r\n]+\d+)*)[^\S\r\n]*(?:\r\n?|\n)", text):
            column = column if len(column) > 1 else lines[: len(row[1]) > 3]
        edits = [Edit(column[0].start(), column[-1].end(), "")] if column else []
    else:
        edits = [Edit(*mark.span(), "") for mark in marks] if len(marks) > 1 else []
    if edits:
        message = "the listing's line numbers were copied with it"
        yield Damage("pasted-line-numbers", message, "", "remove the line numbers", edits)


def _entities(text: str) -> Iterator[Damage]:
    if "&" not in text or "&" not in text.replace("&&", ""):
        return
    from html import unescape

    code = without_comments(text)
    # In later versions `bits &lt;` can be code, but then `lt` is declared somewhere.
    names = set(re.findall(r"\w+", re.sub(_ENTITY, " ", code)))
    for entity in re.finditer(_ENTITY, code):
        if entity[0][1:-1] in names and "#version" in code:
            continue
        plain = unescape(re.sub(r"(?:amp;)+(?=.)", "", entity[0]))
        shown = typography.plain_form(plain[:1] or " ") or plain
        yield Damage(
            "pasted-entity",
            f"this is the HTML spelling of `{shown}`",
            "it was copied from the source of a web page",
            typography.instruction(shown if shown.strip() else " "),
            [Edit(*entity.span(), plain)],
        )


def _characters(text: str) -> Iterator[Damage]:
    if text.isascii():
        return
    code = without_comments(text)
    for run in re.finditer(r"([^\x00-\x7f])(?:(?<=\s)(?: *\1)*)?", code):
        character, (start, end) = run[1], run.span()
        before = code[max(start - _NEARBY, 0) : start]
        after = code[end : end + _NEARBY]
        plain = typography.meant(character, before, after)
        if plain is None or re.match(_FREE_TEXT, before[line_start(before, len(before)) :]):
            continue
        yield Damage(
            "pasted-character",
            typography.describe(character, plain),
            typography.CAUSE,
            typography.instruction(plain),
            [Edit(start, end, text[start:end].replace(character, plain))],
        )
