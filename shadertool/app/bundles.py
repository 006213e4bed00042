"""The way back from a place in a bundle to its source, whatever made the bundle.

Bundlers and minifiers rename variables, but keep the names of properties and the words in quotes.
So a source is found as a run of those *landmarks* in the same order, and no source map is needed.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from shadertool import limits
from shadertool.browser.coverage import ScriptCoverage, squeezed
from shadertool.js.script import Script

_LANDMARK = re.compile(
    r"""(?<=[^.]\.)[A-Za-z_][\w$]+|(?<=["'`])[A-Za-z_][\w$-]+(?=\\?["'`])"""
    r"|(?<=[{,\s])[A-Za-z_][\w$]{2,}(?=:)"
)
_CALL = re.compile(r"(?<![\w$.])(?!(?:if|for|while|switch|catch|function|return)\b)[\w$]+\s*\(")
# Code between two of these runs as a whole, or not at all.
_BRANCH = re.compile(r"[{};:)]|\?(?!\.)|&&|\|\||=>|\belse\b|(?<![,(\s])[ \t]*[\r\n]")
_SEED = 3  # landmarks in a row that start a match
_MOST_PLACES = 4  # of a seed in the bundle; a commoner one says nothing
_LONGEST_GAP = 40  # landmarks that one side may have between two matches
_SURE, _SURE_SHARE = 20, 0.6  # a source is in the bundle if so many of its landmarks are
_NEARBY = 3  # landmarks, or calls, over which a place is counted on from a known one


class _Landmarks(NamedTuple):
    words: list[str]
    starts: list[int]


class ScriptPlace(NamedTuple):
    script: Script
    offset: int


_Pairs = list[tuple[int, int]]  # the numbers of one landmark in the source and in the bundle


class Bundle:
    """One script that a page ran, and the scripts of the project that went into it."""

    def __init__(self, text: str, candidates: Iterable[Script]) -> None:
        self._text = text
        found = list(_LANDMARK.finditer(text))
        self._words, self._starts = [each[0] for each in found], [each.start() for each in found]
        self._vocabulary = set(self._words)
        self._seeds: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
        for at in range(len(found) - _SEED + 1):
            self._seeds[tuple(self._words[at : at + _SEED])].append(at)
        self._places: dict[int, ScriptPlace] = {}  # by the number of the landmark
        self.scripts: list[Script] = []
        matched = [each for each in map(self._match, candidates) if each]
        # Of two similar sources, such as those of two pages, the fuller match is the true one.
        for _, script, own, pairs in sorted(matched, key=lambda each: -each[0]):
            free = [(mine, theirs) for mine, theirs in pairs if theirs not in self._places]
            if len(free) * 2 > len(pairs):
                self.scripts.append(script)
                self._places |= {at: ScriptPlace(script, own.starts[mine]) for mine, at in free}

    def _match(self, script: Script) -> tuple[float, Script, _Landmarks, _Pairs] | None:
        written = _landmarks_in(script)
        known = [each for each in written if each[0] in self._vocabulary]
        own = _Landmarks([each[0] for each in known], [each.start() for each in known])
        pairs = [pair for stretch in self._stretches(own.words) for pair in stretch]
        if len(pairs) < min(_SURE, max(_SURE_SHARE * len(written), _SEED)):
            return None
        return len(pairs) ** 2 / len(written), script, own, pairs

    def _stretches(self, words: list[str]) -> list[_Pairs]:
        """The parts of a source that stand in one piece in the bundle, which may reorder them."""
        seeds = [
            (at, place)
            for at in range(len(words))
            if len(places := self._seeds.get(tuple(words[at : at + _SEED]), ())) <= _MOST_PLACES
            for place in places
        ]
        chains: list[_Pairs] = []
        for mine, theirs in seeds:
            fits = (
                each
                for each in reversed(chains)
                if 0 < mine - each[-1][0] <= _LONGEST_GAP
                and 0 < theirs - each[-1][1] <= _LONGEST_GAP
            )
            if chain := max(fits, key=len, default=None):
                chain.append((mine, theirs))
            else:
                chains.append([(mine, theirs)])
        found: list[_Pairs] = []
        taken: set[int] = set()
        for chain in sorted(chains, key=len, reverse=True):
            pairs = self._filled_in(words, chain)
            is_free = sum(mine in taken for mine, _ in pairs) * 4 < len(pairs)
            if is_free and (not found or len(pairs) >= _SURE // 2):
                found.append([each for each in pairs if each[0] not in taken])
                taken.update(mine for mine, _ in pairs)
        return found

    def _filled_in(self, words: list[str], chain: _Pairs) -> _Pairs:
        """The seeds, with the landmarks that agree between them and just beyond them."""
        (first, first_there), (last, last_there) = chain[0], chain[-1]
        before, after = min(first, _SEED * 2), _SEED + min(len(words) - last - _SEED, _SEED * 2)
        start = first - before - 1, max(first_there - before - _NEARBY * bool(before), 0) - 1
        end = last + after, last_there + after + _NEARBY * (after > _SEED)
        pairs: _Pairs = []
        for (mine, theirs), (stop, stop_there) in pairwise([start, *chain, end]):
            between = words[mine + 1 : stop], self._words[theirs + 1 : stop_there]
            for a, b, size in (
                SequenceMatcher(None, *between).get_matching_blocks() if between[0] else ()
            ):
                pairs += [(mine + 1 + a + at, theirs + 1 + b + at) for at in range(size)]
            pairs.append((stop, stop_there))
        return pairs[:-1]

    def place_of(self, offset: int) -> ScriptPlace | None:
        """None for a place in a library, or in the bundler's own code."""
        number = bisect_right(self._starts, offset) - 1
        known = next((at for at in range(number, number - _NEARBY, -1) if at in self._places), None)
        if known is None:
            return None
        place, start = self._places[known], self._starts[known]
        if offset < start + len(self._words[known]):
            return place
        # A call of a plain name is no landmark, so such calls are counted from the last one.
        count = len(_CALL.findall(self._text, start, offset))
        calls = (each.start() for each in _CALL.finditer(place.script.text, place.offset))
        own = [each for each in calls if _is_code(place.script, each)][count : count + 1]
        return place._replace(offset=own[0]) if own and count < _NEARBY else None

    def coverage(self, whole: ScriptCoverage) -> list[ScriptCoverage]:
        """What ran of each source. Code without a landmark counts as not run."""
        ran = bytearray(len(whole.text))
        for start, end, has_run in sorted(whole.ranges, key=lambda each: each[0] - each[1]):
            ran[start:end] = bytes([has_run]) * (end - start)
        marks: defaultdict[Script, dict[int, bool]] = defaultdict(dict)
        numbers = sorted(self._places)
        offsets = _squeezed_offsets(self._text, [self._starts[each] for each in numbers])
        for number, offset in zip(numbers, offsets, strict=True):
            marks[self._places[number].script][self._places[number].offset] = bool(ran[offset])
        return [_coverage(script, own) for script, own in marks.items()]


@lru_cache(maxsize=limits.PROJECT_FILES)  # each chunk of a bundle asks about every source
def _landmarks_in(script: Script) -> list[re.Match[str]]:
    return [each for each in _LANDMARK.finditer(script.text) if _is_code(script, each.start())]


def _is_code(script: Script, offset: int) -> bool:
    node = script.node_at(offset)
    if node.type == "comment":
        return False
    erased = (
        "import_statement",
        "type_annotation",
        "interface_declaration",
        "type_alias_declaration",
    )
    return not any(each.type in erased for each in script.above(node))


def _coverage(script: Script, marks: dict[int, bool]) -> ScriptCoverage:
    edges = [0, *(each.end() for each in _BRANCH.finditer(script.text)), len(script.text)]
    counts = Counter((bisect_right(edges, at) - 1, has_run) for at, has_run in marks.items())
    moved = _squeezed_offsets(script.text, edges)
    ranges = [(moved[at], moved[at + 1], not counts[at, False]) for at, _ in list(counts)]
    return ScriptCoverage(squeezed(script.text), ranges)


def _squeezed_offsets(text: str, offsets: list[int]) -> list[int]:
    found, length = [], 0
    for start, end in pairwise([0, *offsets]):
        length += len(squeezed(text[start:end]))
        found.append(length)
    return found
