"""What is wrong, where, and how to repair it."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from shadertool.text.source import Edit, Span

Severity = Literal["error", "warning", "note"]


class Repair(NamedTuple):
    """Edits to the file that the diagnostic is in. They apply together or not at all."""

    title: str
    edits: tuple[Edit, ...]
    safe: bool


class Diagnostic(NamedTuple):
    rule: str
    message: str
    span: Span
    hint: str = ""
    repair: Repair | None = None
    related: tuple[tuple[Span, str], ...] = ()
    severity: Severity = "error"


class LimitExceeded(Exception):
    """Analysis stops: the input is past one of the stated limits."""

    def __init__(self, message: str, span: Span) -> None:
        super().__init__(message)
        self.diagnostic = Diagnostic("limit-exceeded", message, span)


def repair_of(title: str, *edits: Edit | None, safe: bool) -> Repair | None:
    """None if one of the edits could not be mapped back to the file."""
    possible = tuple(edit for edit in edits if edit is not None)
    return Repair(title, possible, safe) if possible and len(possible) == len(edits) else None


def compatible_edits(repairs: Iterable[Repair]) -> tuple[list[Edit], int]:
    """The edits of as many repairs as do not collide, and their number. The rest wait a round."""
    chosen: list[Edit] = []
    count = 0
    for repair in sorted(set(repairs), key=lambda repair: min(repair.edits)):
        first = min(repair.edits)
        if not chosen or (first.start >= chosen[-1].end and first.start != chosen[-1].start):
            chosen += sorted(repair.edits)
            count += 1
    return chosen, count
