"""Gathers what the lints report, over all the configurations of a shader."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from shadertool.source.diagnostic import Diagnostic, compatible
from shadertool.source.text import Span

_MOST_RELATED = 3
_MOST_EDITS = 200  # in one fix; the next round of `--fix` makes the rest


class Findings:
    """Keeps one report for each place, and makes one diagnostic of those that share a cause."""

    def __init__(self, known: Iterable[tuple[str, Span]] = ()) -> None:
        self.by_cause: dict[tuple[str, Hashable], list[Diagnostic]] = {}
        self.places = set(known)

    def add(self, diagnostic: Diagnostic, cause: Hashable) -> None:
        place = diagnostic.rule, diagnostic.span
        if place not in self.places:
            self.places.add(place)
            self.by_cause.setdefault((diagnostic.rule, cause), []).append(diagnostic)

    def extend(self, later: Findings) -> None:
        for (_, cause), diagnostics in later.by_cause.items():
            for each in diagnostics:
                self.add(each, cause)

    def diagnostics(self) -> list[Diagnostic]:
        return [_joined(*each) for each in self.by_cause.values()]


def _joined(first: Diagnostic, *later: Diagnostic) -> Diagnostic:
    """The first, with the places of the later ones, and with a fix for as many as go together."""
    if not later:
        return first
    room = max(_MOST_RELATED - len(first.related), 0)
    related = (*first.related, *[(each.span, "the same holds here") for each in later[:room]])
    if not first.fix:
        return first._replace(related=related)
    fixes = [each.fix for each in later if each.fix and each.span.file is first.span.file]
    edits = first.fix.edits
    for fix in compatible([first.fix, *fixes])[1:]:
        if len(edits) < _MOST_EDITS:
            edits += fix.edits
    return first._replace(related=related, fix=first.fix._replace(edits=edits))
