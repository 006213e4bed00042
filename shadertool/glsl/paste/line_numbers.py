"""Line numbers that were copied with a snippet."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from shadertool.glsl.paste.pasted import PasteDamage, PasteReading
from shadertool.source.text import Edit

_BLANK = r"[^\S\r\n]"
_NUMBER = rf"{_BLANK}*([0-9]{{1,7}})"
# A snippet has one of these after every number. So a `|` or `.` on only some lines is code.
_SEPARATORS = (rf"{_BLANK}*[|│]", r"\.", ":", r"\)", r"(?=\s|$)")
_Line = re.Match[str]


def find(text: str) -> Iterator[PasteDamage]:
    """No shader starts with a digit, so one that does may be a numbered snippet."""
    if not re.match(r"\s*[0-9]", text):
        return
    lines = [line for line in re.finditer(r"[^\r\n]+(?:\r\n?|\n)?", text) if line[0].strip()]
    if len(lines) == 1 and "main" not in text:
        return  # a piece of an expression
    edits = _beside(lines) or _glued(lines) or _between(lines) or _above(lines)
    if edits:
        message = "the listing's line numbers were copied with it"
        reading = PasteReading("remove the line numbers", edits)
        yield PasteDamage(
            "pasted-line-numbers", message, "", edits[0].start, edits[0].end, [reading]
        )


def _beside(lines: list[_Line]) -> list[Edit]:
    for separator in _SEPARATORS:
        form = re.compile(f"{_NUMBER}{separator}{_BLANK}?")
        marks = [mark for line in lines if (mark := form.match(line.string, *line.span()))]
        if len(marks) == len(lines) and _are_rising([mark[1] for mark in marks]):
            return [Edit(*mark.span(), "") for mark in marks]
    return []


def _glued(lines: list[_Line]) -> list[Edit]:
    """The code may start with a digit too: after line 11, `120.5` is line 12 and `0.5`."""
    form, numbers, edits = re.compile(_NUMBER), list[str](), []
    for line in lines:
        mark = form.match(line.string, *line.span())
        if not mark:
            return []
        number = mark[1]
        if numbers:
            expected = str(int(numbers[-1]) + 1).zfill(len(numbers[-1]))
            if number.startswith(expected):
                number = expected
            elif len(number) > len(expected):
                return []  # after a gap, there is no telling where the number ends
        numbers.append(number)
        edits.append(Edit(line.start(), mark.start(1) + len(number), ""))
    return edits if _are_rising(numbers) else []


def _between(lines: list[_Line]) -> list[Edit]:
    """Each number has a line of its own, above its line of code."""
    if any(not _is_number(one) and not _is_number(other) for one, other in pairwise(lines)):
        return []
    numbered = list(filter(_is_number, lines))
    if len(numbered) < 2 or not _are_consecutive([line[0] for line in numbered]):
        return []
    return [Edit(*line.span(), "") for line in numbered]


def _above(lines: list[_Line]) -> list[Edit]:
    """All the numbers come first, in a column or in a row."""
    column = list(takewhile(_is_number, lines))
    if len(column) > 1 and _are_rising([line[0] for line in column]):
        return [Edit(column[0].start(), column[-1].end(), "")]
    row = lines[0][0].strip()
    is_one_line = row == "1" and len(lines) == 2 and "main" in lines[1][0]
    if is_one_line or (len(row) > 3 and re.fullmatch(r"[0-9\s]+", row)):
        return [Edit(*lines[0].span(), "")]
    return []


def _is_number(line: _Line) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,7}", line[0].strip()))


def _are_rising(numbers: list[str]) -> bool:
    return all(int(one.strip()) < int(other.strip()) for one, other in pairwise(numbers))


def _are_consecutive(numbers: list[str]) -> bool:
    return all(int(one.strip()) + 1 == int(other.strip()) for one, other in pairwise(numbers))
