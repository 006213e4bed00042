"""Text that was cut, unescaped, fixed or pieced together, with the way back to the file."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from itertools import accumulate, pairwise
from typing import NamedTuple

from shadertool.source.text import BOM, Edit, SourceFile, Span


class Segment(NamedTuple):
    """`text` stands for `origin.text[start:end]`."""

    text: str
    origin: SourceFile | Excerpt
    start: int
    end: int
    # How new text is spelt at the origin; None if nothing may be written there.
    escape: Callable[[str], str] | None = str

    @classmethod
    def cut(cls, origin: SourceFile | Excerpt, start: int, end: int) -> Segment:
        return cls(origin.text[start:end], origin, start, end)

    @property
    def verbatim(self) -> bool:
        return len(self.text) == self.end - self.start


class Excerpt:
    __slots__ = ("_starts", "_stretch", "segments", "text")

    def __init__(self, segments: Iterable[Segment]) -> None:
        given = list(segments)
        if len(given) > 1:
            given = [segment for segment in given if segment.text] or given[:1]
        self.segments = given
        # Most excerpts are one stretch of their origin, and have a short way back.
        self._stretch = given[0] if len(given) == 1 and given[0].verbatim else None
        if self._stretch:
            self.text, self._starts = self._stretch.text, [0]
        else:
            texts = [segment.text for segment in given]
            self.text, self._starts = "".join(texts), [0, *accumulate(map(len, texts[:-1]))]

    @classmethod
    def whole(cls, file: SourceFile) -> Excerpt:
        return cls([Segment.cut(file, int(file.text.startswith(BOM)), len(file.text))])

    def rewritten(self, edits: Iterable[Edit]) -> Excerpt:
        segments = []
        done = 0
        for start, end, text in sorted(edits):
            segments += [Segment.cut(self, done, start), Segment(text, self, start, end)]
            done = end
        return Excerpt([*segments, Segment.cut(self, done, len(self.text))])

    def span(self, start: int, end: int) -> Span:
        if (only := self._stretch) and 0 <= start <= end <= len(self.text):
            return only.origin.span(only.start + start, only.start + end)
        first, last = self._segments_under(start, end)
        if self.segments[first].origin is not self.segments[last].origin:
            last = first
        low = self._back(first, start)
        return self.segments[first].origin.span(low, max(low, self._back(last, end)))

    def edit(self, start: int, end: int, text: str) -> Edit | None:
        """The same change to the file, or None if it cannot be made there exactly."""
        if (only := self._stretch) and only.escape and 0 <= start <= end <= len(self.text):
            return only.origin.edit(only.start + start, only.start + end, only.escape(text))
        first, last = self._segments_under(start, end)
        if start == end and self.segments[first].escape is None:
            first = last = max(bisect_right(self._starts, start) - 1, 0)
        touched = self.segments[first : last + 1]
        escape = touched[0].escape
        if escape is None or any(
            after.escape is None or before.origin is not after.origin or before.end != after.start
            for before, after in pairwise(touched)
        ):
            return None
        return touched[0].origin.edit(self._back(first, start), self._back(last, end), escape(text))

    def offset_of(self, file: SourceFile, offset: int) -> int | None:
        """The way forth: where a place in the file is in this text, if it is in it at all."""
        within: dict[SourceFile | Excerpt, int | None] = {file: offset}
        for start, segment in zip(self._starts, self.segments, strict=True):
            origin = segment.origin
            if origin not in within and isinstance(origin, Excerpt):
                within[origin] = origin.offset_of(file, offset)
            at = within.get(origin)
            if at is None or not segment.start <= at <= segment.end:
                continue
            if segment.verbatim:
                return start + at - segment.start
            if at in (segment.start, segment.end):
                return start if at == segment.start else start + len(segment.text)
        return None

    def _segments_under(self, start: int, end: int) -> tuple[int, int]:
        """An empty range belongs to the text before it."""
        last = max(bisect_left(self._starts, end) - 1, 0)
        return min(bisect_right(self._starts, start) - 1, last), last

    def _back(self, index: int, offset: int) -> int:
        segment = self.segments[index]
        inside = offset - self._starts[index]
        if segment.verbatim:
            return min(segment.start + inside, segment.end)
        return segment.end if inside else segment.start
