"""Which known word was probably meant."""

from collections.abc import Iterable, Sequence


def distance(a: str, b: str) -> int:
    """Mistakes of the finger: insertions, deletions, replacements and swaps of neighbours."""
    # Names often share most of their letters, and those at either end make no difference.
    while a and b and a[0] == b[0]:
        a, b = a[1:], b[1:]
    while a and b and a[-1] == b[-1]:
        a, b = a[:-1], b[:-1]
    rows = [list(range(len(b) + 1))]
    for i, x in enumerate(a, 1):
        above, row = rows[-1], [i]
        for j, y in enumerate(b, 1):
            cost = min(above[j] + 1, row[-1] + 1, above[j - 1] + (x != y))
            if i > 1 and j > 1 and x == b[j - 2] and y == a[i - 2]:
                cost = min(cost, rows[-2][j - 2] + 1)
            row.append(cost)
        rows.append(row)
    return rows[-1][-1]


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The closest word, if it is close enough to be a mistake. Earlier words win ties.

    difflib will not do for a shader's names: they are short, and it misses too many of their typos.
    """
    best, allowed = None, (0 if len(word) < 2 else 1 if len(word) < 6 else 2)
    folded = word.lower()
    letters = set(folded)
    for other in known:
        if other == word or abs(len(other) - len(word)) > allowed:
            continue
        if len(letters.difference(other.lower())) <= allowed:
            found = distance(folded, other.lower())
            if found <= allowed:
                best, allowed = other, found - 1
    return best


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown key or name: the nearest one, or all of them."""
    from difflib import get_close_matches

    words = sorted(known)
    folded = {each.lower(): each for each in words}
    if close := get_close_matches(word.lower(), folded, 1):
        return f"; did you mean `{folded[close[0]]}`?"
    return f"; choose from {', '.join(words)}" if 0 < len(words) <= 24 else ""


def listed(items: Sequence[str], most: int) -> str:
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
