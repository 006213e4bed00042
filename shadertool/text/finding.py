"""Diagnostics as plain data: what reports, the cache and other programs see."""

from typing import Any, NamedTuple

from shadertool.text.diagnostic import Diagnostic, Severity
from shadertool.text.source import Span


class TextEdit(NamedTuple):
    """Replace a range with `text`. Positions count characters from 1; the end is exclusive."""

    line: int
    column: int
    end_line: int
    end_column: int
    text: str


class Fix(NamedTuple):
    message: str
    safe: bool
    edits: tuple[TextEdit, ...]


class Related(NamedTuple):
    """Another place that explains a finding, such as a macro's definition."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    message: str


class Finding(NamedTuple):
    """One fault or remark. Positions count characters from 1; the end is exclusive."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    rule: str
    severity: Severity
    message: str
    fix: Fix | None
    hint: str
    related: tuple[Related, ...]


def range_of(span: Span) -> tuple[int, int, int, int]:
    return *span.file.position(span.start), *span.file.position(span.end)


def finding_of(diagnostic: Diagnostic) -> Finding:
    rule, message, span, hint, repair, related, severity = diagnostic
    fix = None
    if repair:
        edits = [TextEdit(*range_of(Span(span.file, a, b)), text) for a, b, text in repair.edits]
        fix = Fix(repair.title, repair.safe, tuple(edits))
    others = tuple(Related(place.file.path, *range_of(place), text) for place, text in related)
    return Finding(span.file.path, *range_of(span), rule, severity, message, fix, hint, others)


def finding_from_row(row: list[Any]) -> Finding:
    """The inverse of storing a finding as nested JSON lists."""
    finding = Finding(*row)
    if row[8]:
        message, safe, edits = row[8]
        finding = finding._replace(fix=Fix(message, safe, tuple(map(TextEdit._make, edits))))
    return finding._replace(related=tuple(map(Related._make, finding.related)))
