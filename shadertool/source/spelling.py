"""Which known word was probably meant."""

import re
from collections.abc import Iterable, Mapping, Sequence


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The closest word, if it is close enough to be a mistake. Earlier words win ties.

    A mistake is an insertion, a deletion, a replacement, or a swap of two neighbours.
    """
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extractOne

    allowed = 0 if len(word) < 2 else 1 if len(word) < 6 else 2
    others = [each for each in known if each != word]
    found = extractOne(word, others, scorer=OSA.distance, processor=str.lower, score_cutoff=allowed)
    return found[0] if found else None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown key or name: the nearest one, or all of them."""
    from difflib import get_close_matches

    words = sorted(known)
    folded = {each.lower(): each for each in words}
    if close := get_close_matches(word.lower(), folded, 1):
        return f"; did you mean `{folded[close[0]]}`?"
    return f"; choose from {', '.join(words)}" if 0 < len(words) <= 24 else ""


def respelt(text: str, spellings: Mapping[str, str]) -> str:
    """The text with each whole word replaced by its new spelling, if it has one."""
    return re.sub(r"\w+", lambda word: spellings.get(word[0], word[0]), text)


def listed(items: Sequence[str], most: int) -> str:
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


def tally(noun: str, counts: Mapping[str, int]) -> str:
    """As in `3 pages: 2 migrated, 1 skipped.` A count of zero is left out."""
    parts = ", ".join(f"{count} {kind}" for kind, count in counts.items() if count)
    total = plural(sum(counts.values()), noun)
    return f"{total}: {parts}." if parts else f"{total}."


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
