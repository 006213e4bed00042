"""A file's text, places in it, and edits to it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

BOM = "\ufeff"
LINE_END = re.compile(r"\r\n?|\n")
_LONGEST_QUOTE = 40


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Span(NamedTuple):
    file: SourceFile
    start: int
    end: int

    @property
    def line(self) -> int:
        """The number of the line that it starts on, counted from 1."""
        return self.file.position(self.start)[0]

    @property
    def quoted(self) -> str:
        """Its text on one line, and short enough for a message."""
        text = " ".join(self.file.text[self.start : self.end].split())
        return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 3] + "..."


class SourceFile:
    """The text exactly as stored, with its line ends and any byte order mark."""

    __slots__ = ("_line_starts", "path", "text")

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self._line_starts: list[int] = []

    @property
    def line_starts(self) -> list[int]:
        if not self._line_starts:
            first = int(self.text.startswith(BOM))
            # One byte for each character, since only bytes end their lines at CR and LF alone.
            *ended, _ = (self.text + " ").encode("ascii", "replace").splitlines(keepends=True)
            self._line_starts = [first, *accumulate(map(len, ended))]
        return self._line_starts

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, counted from 1, in characters."""
        starts = self._line_starts or self.line_starts
        line = bisect_right(starts, offset)
        return (line, offset - starts[line - 1] + 1) if line else (1, 1)

    def offset(self, line: int, column: int = 1) -> int:
        starts = self._line_starts or self.line_starts
        return starts[max(line, 1) - 1] + column - 1 if line <= len(starts) else len(self.text)

    def line(self, number: int) -> str:
        """The line's text without its end. It is empty past the last line."""
        lines = _lines_of(self)
        return lines[number - 1] if 0 < number <= len(lines) else ""

    def span(self, start: int, end: int) -> Span:
        return Span(self, start, end)

    def edit(self, start: int, end: int, text: str) -> Edit | None:
        return Edit(start, end, text)


@lru_cache(maxsize=4)  # a report goes file by file
def _lines_of(file: SourceFile) -> list[str]:
    text = file.text.removeprefix(BOM)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.split("\n")


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Insertions at one place keep their order. Overlapping edits are a bug in the caller."""
    parts = []
    done = 0
    for start, end, replacement in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        if start < done:
            raise ValueError(f"overlapping edits at offset {start}")
        parts += [text[done:start], replacement]
        done = end
    return "".join(parts) + text[done:]


def newline_of(text: str) -> str:
    found = LINE_END.search(text)
    return found[0] if found else "\n"


def line_start(text: str, offset: int) -> int:
    start = text.rfind("\n", 0, offset) + 1
    return max(start, text.rfind("\r", start, offset) + 1)


def next_line_start(text: str, offset: int) -> int:
    found = LINE_END.search(text, offset)
    return found.end() if found else len(text)


def indent_at(text: str, offset: int) -> str:
    before = text[line_start(text, offset) : offset]
    return before[: len(before) - len(before.lstrip(" \t"))]


def line_in(text: str, other_version: str, line: int) -> int:
    """The line of the text that answers to this line of its other version."""
    from difflib import SequenceMatcher

    matcher = SequenceMatcher(None, LINE_END.split(text), LINE_END.split(other_version))
    for _, start, end, other_start, other_end in matcher.get_opcodes():
        if other_start < line <= other_end:
            return min(start + line - other_start, max(end, start + 1))
    return line
