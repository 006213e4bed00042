"""A flattened shader with the edits made so far, each filed under the part that it changes."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.project.flatten import FlatPart, Role
from shadertool.source.excerpt import Excerpt, Segment
from shadertool.source.text import Edit, apply_edits


class EditedText:
    """It never changes: `edited` gives a new one.

    In `excerpt`, which passes read, a blank line stands between two parts. So the end of one is
    not the start of the next, and it is clear which file an insertion belongs to.
    """

    def __init__(
        self, parts: list[FlatPart], newline: str, edits: Sequence[list[Edit]] = ()
    ) -> None:
        self.parts, self._newline = parts, newline
        self._edits = list(edits) or [[] for _ in parts]
        self._excerpts = [
            part.excerpt.rewritten(own) if own else part.excerpt
            for part, own in zip(parts, self._edits, strict=True)
        ]
        self.ranges: list[range] = []  # of the parts, in `excerpt`
        segments, start = [], 0
        for each in self._excerpts:
            size = len(each.text)
            segments += [Segment.cut(each, 0, size), Segment(newline, each, size, size, None)]
            self.ranges.append(range(start, start + size))
            start += size + len(newline)
        self.excerpt = Excerpt(segments[:-1])

    def edited(self, edits: Iterable[Edit]) -> EditedText:
        """Raises ValueError if two of the edits overlap."""
        later: dict[int, list[Edit]] = {}
        for edit in edits:
            for index, own in self._by_part(edit):
                later.setdefault(index, []).append(own)
        merged = list(self._edits)
        for index, own_edits in later.items():
            merged[index] = composed(merged[index], self._excerpts[index].text, own_edits)
        return EditedText(self.parts, self._newline, merged)

    def role_at(self, offset: int) -> Role:
        return self.parts[bisect_right(self.ranges, offset, key=attrgetter("start")) - 1].role

    def index_of(self, role: Role) -> int | None:
        return next((at for at, part in enumerate(self.parts) if part.role is role), None)

    def standing_alone(self) -> str:
        return "".join(each.text for each in self._excerpts)

    def without_host(self) -> str:
        """The user's includes are written out, and the host's are `#include` lines again."""
        return "".join(
            part.directive if part.role.is_hosts else excerpt.text
            for part, excerpt in zip(self.parts, self._excerpts, strict=True)
        )

    def edits_by_piece(self) -> dict[Lexed, list[Edit]]:
        """The edits to the shader itself, and to each of the user's files that it includes."""
        copies: dict[tuple[Lexed, int], list[Edit]] = {}
        for part, edits in zip(self.parts, self._edits, strict=True):
            if part.role in (Role.OWN, Role.INCLUDED):
                moved = [_in_piece(part, edit) for edit in edits]
                copies.setdefault((part.piece, part.copy), []).extend(moved)
        # Of several copies of a file, those that no configuration reaches have had fewer edits.
        by_size = sorted(copies.items(), key=lambda each: sum(len(e.text) for e in each[1]))
        return {piece: edits for (piece, _), edits in by_size}

    def _by_part(self, edit: Edit) -> Iterator[tuple[int, Edit]]:
        """The first part that it touches gets its text."""
        first = bisect_left(self.ranges, edit.start, key=attrgetter("stop"))
        stop = bisect_right(self.ranges, edit.end, key=attrgetter("start"))
        for index in range(first, stop):
            place, text = self.ranges[index], edit.text if index == first else ""
            start, end = max(edit.start, place.start), min(edit.end, place.stop)
            if text or start < end:
                yield index, Edit(start - place.start, end - place.start, text)


def _in_piece(part: FlatPart, edit: Edit) -> Edit:
    size = len(part.place)
    added_line_end = part.excerpt.text[size : edit.start]
    start, end = (part.place.start + min(at, size) for at in (edit.start, edit.end))
    return Edit(start, end, added_line_end + edit.text)


def composed(earlier: list[Edit], text: str, later: Iterable[Edit]) -> list[Edit]:
    """The edits that do in one step what `earlier`, which gave `text`, and then `later` do.

    `earlier` and the result are in order. Raises ValueError if two of `later` overlap.
    """
    # Each stretch of `text` that was or will be changed, with its growth or its later edit.
    stretches: list[tuple[int, int, int, Edit | None]] = []
    shift = 0
    for start, end, new in earlier:
        growth = len(new) - (end - start)
        stretches.append((start + shift, start + shift + len(new), growth, None))
        shift += growth
    stretches += [(edit.start, edit.end, 0, edit) for edit in later]
    stretches.sort(key=lambda each: each[:2])
    result, at, shift = [], 0, 0
    while at < len(stretches):
        start, end = stretches[at][:2]
        old_start, inside = start - shift, []
        while at < len(stretches) and stretches[at][0] <= end:
            _, stop, growth, edit = stretches[at]
            if edit:
                inside.append(Edit(edit.start - start, edit.end - start, edit.text))
            end, shift, at = max(end, stop), shift + growth, at + 1
        result.append(Edit(old_start, end - shift, apply_edits(text[start:end], inside)))
    return result
