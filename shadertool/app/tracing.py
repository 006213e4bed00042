"""Finds which pieces a shader's text was put together from, however the script did that.

White space is left out of the search, since loaders trim it and browsers change line ends. A piece
is also found where a build has dropped its comments, or put other files in for its includes.
"""

from __future__ import annotations

import os
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from difflib import Match, SequenceMatcher
from itertools import accumulate, pairwise
from typing import NamedTuple

from shadertool.app.pieces import Piece, ascii_only, offsets_of_print
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.patterns import MAIN
from shadertool.glsl.preprocess.lexer import without_comments
from shadertool.source.files import relative_path
from shadertool.source.text import LINE_END, SourceFile, Span

_SHORTEST_SEED = 6  # characters; a shorter piece counts only next to its neighbours in the file
_SURE = 40  # characters that do not match by chance
_ALTERED_SHARE = 0.7  # of a piece that must be left after the script's replacements
_MOST_WORDS = 4000  # that are compared one by one
_LONG_RUN = 8  # words in a row, more than unrelated shaders have in common
_WORD = re.compile(r"\w+|\S")
_INCLUDE = re.compile(r"#[ \t]*(?:include|import|pragma[ \t]+glslify)\b[^\r\n]*")


class TracedText(NamedTuple):
    """Text of a shader, and where it starts in its piece. What the script computed has none."""

    text: str
    piece: Piece | None = None
    start: int = 0


class _Match(NamedTuple):
    """Positions count characters that are not white space."""

    at: int
    length: int
    piece: Piece
    start: int

    @property
    def end(self) -> int:
        return self.at + self.length


class TextOrigin:
    """Where the characters of one compiled text are written."""

    def __init__(self, text: str, matches: list[_Match]) -> None:
        self.text, self._offsets = text, offsets_of_print(ascii_only(text))
        self._matches = sorted(matches, key=lambda each: each.at)
        self._starts = [each.at for each in self._matches]
        self.pieces = list(dict.fromkeys(each.piece for each in self._matches))

    def span(self, start: int, end: int) -> Span | None:
        """None for text that is in no piece, such as an engine's own."""
        first = bisect_left(self._offsets, start)
        if first == len(self._offsets) or (match := self._match_at(first)) is None:
            return None
        last = min(max(bisect_left(self._offsets, end) - 1, first), match.end - 1)
        low, high = (match.piece.offsets[match.start + at - match.at] for at in (first, last))
        return match.piece.excerpt.span(low, high + 1)

    def span_of_line(self, number: int) -> Span | None:
        """The first written text on this line, as a browser's log counts lines."""
        file = SourceFile("", self.text)
        start, end = file.offset(number), file.offset(number + 1)
        low, high = (bisect_left(self._offsets, each) for each in (start, end))
        return next(filter(None, (self.span(at, end) for at in self._offsets[low:high])), None)

    def span_before(self, offset: int) -> Span | None:
        """The end of the nearest written text that comes before this place."""
        index = bisect_left(self._starts, bisect_left(self._offsets, offset)) - 1
        if index < 0:
            return None
        last = self._offsets[self._matches[index].end - 1]
        return self.span(last, last + 1)

    @property
    def home(self) -> Span | None:
        """The place to name the shader by: its `main`, or else its longest piece."""
        main = MAIN.search(without_comments(self.text))
        if main and (found := self.span(*main.span())):
            return found
        longest = max(self._matches, key=lambda each: each.length, default=None)
        return longest and self.span(self._offsets[longest.at], self._offsets[longest.end - 1] + 1)

    def parts(self) -> Iterator[tuple[Piece | None, str]]:
        """The text in order, each part with the piece that it is from, if there is one."""
        done = 0
        for each in self._matches:
            start, end = self._offsets[each.at], self._offsets[each.end - 1] + 1
            yield from ((None, self.text[done:start]), (each.piece, self.text[start:end]))
            done = end
        yield None, self.text[done:]

    def replacements(self) -> Iterator[tuple[str, str]]:
        """What is written, and what was compiled in its place, wherever a piece was altered."""
        for one, other in pairwise(self._matches):
            if one.piece is other.piece and one.start + one.length < other.start:
                compiled = self.text[self._offsets[one.end - 1] + 1 : self._offsets[other.at]]
                yield one.piece.squeezed[one.start + one.length : other.start], compiled.strip()

    def _match_at(self, position: int) -> _Match | None:
        index = bisect_right(self._starts, position) - 1
        return self._matches[index] if index >= 0 and position < self._matches[index].end else None


class Tracer:
    def __init__(self, pieces: list[Piece]) -> None:
        self.pieces = pieces

    def trace(self, text: str, near: Span) -> list[TracedText]:
        """The same shader, as its pieces spell it. Of two equal pieces, the nearer is taken."""
        return list(self._tiled(ascii_only(text), near).stretches())

    def origin(self, text: str, near: Span) -> TextOrigin:
        """The way back from the text as it is. A lone word matches by chance, and is left out."""
        matches = self._tiled(ascii_only(text), near).matches
        ends, starts = {e.end for e in matches}, {e.at for e in matches}
        return TextOrigin(
            text,
            [
                each
                for each in matches
                if not each.piece.squeezed.isidentifier() or each.at in ends or each.end in starts
            ],
        )

    def _tiled(self, text: str, near: Span) -> _Tiling:
        tiling = _Tiling(text, near)
        chains = list(self._chains(tiling))
        chains += [[each] for chain in chains for each in chain if each.length >= _SHORTEST_SEED]
        chains += filter(None, (_as_built(each, tiling.squeezed) for each in self.pieces))
        chains.sort(key=_length, reverse=True)
        tiling.take_all(chains)
        rest = "".join(each.text for each in tiling.stretches() if not each.piece)
        if not re.search("[A-Za-z]{2}", rest.replace(UNKNOWN, "")):
            return tiling
        # Something was replaced in it, so a short piece may match a part of a long one by chance.
        tiling, sure = _Tiling(text, near), min(_SURE, len(tiling.squeezed) // 2)
        tiling.take_all([each for each in chains if _length(each) >= sure])
        candidates = self.pieces
        while tiling.is_taken.count(0) >= _SURE // 2:
            found = sorted(self._altered(tiling, candidates), key=_length, reverse=True)
            if not found:
                break
            tiling.take_all([each for each in found if _length(each) == _length(found[0])])
            candidates = [each[0].piece for each in found]
        tiling.take_all([each for each in chains if _length(each) < sure])
        return tiling

    def _chains(self, tiling: _Tiling) -> Iterator[list[_Match]]:
        """Each run of pieces that follow each other in the text as they do in their file."""
        seen: set[tuple[int, int]] = set()
        for number, piece in enumerate(self.pieces):
            if len(piece.squeezed) < _SHORTEST_SEED:
                continue
            for at in tiling.places_of(piece):
                if (number, at) in seen:
                    continue
                first = number
                while first and tiling.squeezed.endswith(self._beside(first - 1, piece), 0, at):
                    first -= 1
                    at -= len(self.pieces[first].squeezed)
                chain = []
                while tiling.squeezed.startswith(found := self._beside(first, piece), at):
                    seen.add((first, at))
                    chain.append(_Match(at, len(found), self.pieces[first], 0))
                    first, at = first + 1, at + len(found)
                yield chain

    def _beside(self, number: int, piece: Piece) -> str:
        """The text of that piece, or one that matches nothing if it is in another file."""
        is_there = number < len(self.pieces) and self.pieces[number].file is piece.file
        return self.pieces[number].squeezed if is_there else " "

    def _altered(self, tiling: _Tiling, pieces: list[Piece]) -> Iterator[list[_Match]]:
        """The parts of pieces in which the script replaced something, or which it cut up."""
        words = _WORD.findall(tiling.text)
        starts = [0, *accumulate(map(len, words))]
        free = [" " if tiling.is_taken[at] else w for w, at in zip(words, starts, strict=False)]
        vocabulary, wanted = set(free), len(free) - free.count(" ")
        for piece in pieces:
            if len(piece.squeezed) < _SURE // 2 or piece.squeezed in tiling.squeezed:
                continue
            own = _WORD.findall(piece.plain)
            enough = _ALTERED_SHARE * (len(_WORD.findall(piece.code)) or len(own))
            if piece.literal is None:  # a file may hold several shaders
                enough = min(enough, max(_ALTERED_SHARE * wanted, _SURE // 2))
            if sum(each in vocabulary for each in own) < enough:
                continue
            own_starts = [0, *accumulate(map(len, own))]
            is_long = len(own) + len(free) > _MOST_WORDS
            matcher = SequenceMatcher(None, own, free, autojunk=is_long)
            blocks = [each for each in matcher.get_matching_blocks() if each.size]
            if sum(each.size for each in blocks) >= enough and _is_compact(blocks):
                yield [
                    _Match(starts[b], starts[b + size] - starts[b], piece, own_starts[a])
                    for a, b, size in blocks
                ]


def _as_built(piece: Piece, squeezed: str) -> list[_Match]:
    """The piece without its includes, and perhaps its comments, if all the rest is in the text."""
    if len(piece.squeezed) < _SURE // 2 or piece.squeezed in squeezed:
        return []
    includes = [each.span() for each in _INCLUDE.finditer(piece.code)]
    if not includes and piece.code == piece.plain:
        return []
    edges = [0, *(edge for each in includes for edge in each), len(piece.plain)]
    for kept in dict.fromkeys([piece.plain, piece.code]):
        chain, at = list[_Match](), 0
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            at = squeezed.find("".join(kept[start:end].split()), at)
            if at < 0:
                break
            for word in re.compile(r"\S+").finditer(kept, start, end):
                match = _Match(at, len(word[0]), piece, bisect_left(piece.offsets, word.start()))
                last, at = chain[-1] if chain else None, match.end
                if last and (last.end, last.start + last.length) == (match.at, match.start):
                    match = chain.pop()._replace(length=match.end - last.at)
                chain.append(match)
        else:
            return chain if _length(chain) >= _SURE // 2 else []
    return []


def _is_compact(blocks: list[Match]) -> bool:
    """Whether the words match in runs. Words that are strewn over a shader match by chance."""
    matched = sum(each.size for each in blocks)
    # A long shader, such as an engine's own, has the short phrases of any small one somewhere.
    if blocks[-1].b - blocks[0].b > 3 * matched:
        return 2 * sum(each.size for each in blocks if each.size >= _LONG_RUN) >= matched
    return len(blocks) * 2 <= matched


def _length(chain: list[_Match]) -> int:
    return sum(each.length for each in chain)


def _covers(chain: list[_Match], at: int) -> bool:
    return any(each.at <= at < each.end for each in chain)


class _Tiling:
    def __init__(self, text: str, near: Span) -> None:
        self.text, self.squeezed, self._near = text, "".join(text.split()), near
        self.is_taken = bytearray(len(self.squeezed))
        self._offsets = offsets_of_print(text)
        self.matches: list[_Match] = []

    def places_of(self, piece: Piece) -> Iterator[int]:
        """Where the piece stands. A piece of one word does not count inside a longer word."""
        at, wanted = -1, piece.squeezed
        while (at := self.squeezed.find(wanted, at + 1)) >= 0:
            edges = self._offsets[at], self._offsets[at + len(wanted) - 1] + 1
            inside = [re.fullmatch(r"\w\w", self.text[each - 1 : each + 1]) for each in edges]
            if not any(inside) or not piece.text.strip().isidentifier():
                yield at

    def take_all(self, chains: list[list[_Match]]) -> None:
        """Takes each chain whose text is still free. They come longest first."""
        rivals: dict[tuple[int, int, int], list[list[_Match]]] = {}
        for chain in chains:
            rivals.setdefault((chain[0].at, chain[-1].end, _length(chain)), []).append(chain)
        taken = []
        for equal in rivals.values():
            if not any(1 in self.is_taken[each.at : each.end] for each in equal[0]):
                for each in equal[0]:
                    self.is_taken[each.at : each.end] = b"\1" * each.length
                taken.append(equal)
        # Of equal pieces, a shader is most likely to use those that stand near its `main`.
        main = self.squeezed.rfind("voidmain(")
        for equal in sorted(taken, key=lambda each: not _covers(each[0], main)):
            chain = min(equal, key=self._distance)
            self.matches += chain
            for each in chain:
                if _covers([each], main):
                    self._near = each.piece.span()

    def _distance(self, chain: list[_Match]) -> tuple[bool, int, int]:
        near = self._near
        folder = os.path.dirname(near.file.path)
        return min(
            (
                each.file.path != near.file.path,
                relative_path(each.file.path, folder).count(os.pardir),
                abs(each.start - near.start),
            )
            for each in (match.piece.span() for match in chain)
        )

    def stretches(self) -> Iterator[TracedText]:
        done, trailing = 0, ""
        for match in sorted(self.matches, key=lambda each: each.at):
            piece, last = match.piece, match.start + match.length - 1
            start = piece.offsets[match.start] if match.start else 0
            end = len(piece.text) if last == len(piece.offsets) - 1 else piece.offsets[last] + 1
            own = piece.plain[start:end]
            between = self.text[done : self._offsets[match.at]]
            if missing := _missing(between, trailing, own[: len(own) - len(own.lstrip())]):
                yield TracedText(missing)
            yield TracedText(piece.text[start:end], piece, start)
            done, trailing = self._offsets[match.end - 1] + 1, own[len(own.rstrip()) :]
        if missing := _missing(self.text[done:], trailing, ""):
            yield TracedText(missing)


def _missing(between: str, trailing: str, leading: str) -> str:
    """What stands between two pieces, less the white space that they bring themselves."""
    if not between.strip():
        return _blanks(between, trailing + leading)
    head = between[: len(between) - len(between.lstrip())]
    tail = between[len(between.rstrip()) :]
    return _blanks(head, trailing) + between.strip() + _blanks(tail, leading)


def _blanks(wanted: str, given: str) -> str:
    if len(LINE_END.findall(wanted)) > len(LINE_END.findall(given)):
        return "\n"
    return " " if wanted and not given else ""
