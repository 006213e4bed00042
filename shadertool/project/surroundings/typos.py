"""Tells a misspelling from another name, where an unknown name may well come from outside."""

import re
from collections.abc import Iterable, Iterator

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract_iter

_SHORTEST = 4
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


def misspelt_as(name: str, known: Iterable[str]) -> Iterator[str]:
    """The known names that are one slip of the finger away."""
    if len(name) < _SHORTEST:
        return
    close = extract_iter(
        name, iter(known), scorer=OSA.distance, processor=str.lower, score_cutoff=1
    )
    for other, _, _ in close:
        if other != name and len(other) >= _SHORTEST and not _are_relatives(name, other):
            yield other


def _are_relatives(one: str, other: str) -> bool:
    """Such as `vNormal` and `normal`, `stepX` and `stepY`, `map2` and `map`, or a plural."""
    if one.isupper() != other.isupper() or (one[0] != other[0] and one[1:] == other[1:]):
        return True
    ones, others = ([word.lower() for word in _WORD.findall(each)] for each in (one, other))
    if ones == others:
        return one.lower() != other.lower()  # only underscores differ
    differing = [word for word in (*ones, *others) if ones.count(word) != others.count(word)]
    if "".join(ones) == "".join(others):
        return False  # only a capital differs
    if all(len(word) <= 2 or word.isdigit() for word in differing):
        return True
    return len(differing) == 2 and max(differing, key=len) == min(differing, key=len) + "s"
