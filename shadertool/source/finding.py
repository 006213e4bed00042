"""Diagnostics as plain data: what reports, the cache and other programs see."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from shadertool.source.diagnostic import Diagnostic, Fix, Severity
from shadertool.source.text import Edit, SourceFile, Span


class TextEdit(NamedTuple):
    """Replace a range with `text`. Positions count characters from 1; the end is exclusive."""

    line: int
    column: int
    end_line: int
    end_column: int
    text: str


class TextFix(NamedTuple):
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
    """One error or remark. Positions count characters from 1; the end is exclusive."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    rule: str
    severity: Severity
    message: str
    fix: TextFix | None
    hint: str
    related: tuple[Related, ...]
    other_fixes: tuple[TextFix, ...] = ()  # if the text has several readings: those after the first


def range_of(span: Span) -> tuple[int, int, int, int]:
    return *span.file.position(span.start), *span.file.position(span.end)


def fixes_of(finding: Finding) -> list[TextFix]:
    return [finding.fix, *finding.other_fixes] if finding.fix else []


def finding_of(diagnostic: Diagnostic) -> Finding:
    span, fix, related = diagnostic.span, diagnostic.fix, diagnostic.related
    return Finding(
        span.file.path,
        *range_of(span),
        diagnostic.rule,
        diagnostic.severity,
        diagnostic.message,
        _text_fix(span.file, fix) if fix else None,
        diagnostic.hint,
        tuple([Related(at.file.path, *range_of(at), text) for at, text in related]),
        tuple([_text_fix(span.file, each) for each in diagnostic.other_fixes]),
    )


def _text_fix(file: SourceFile, fix: Fix) -> TextFix:
    place = file.position
    edits = [TextEdit(*place(start), *place(end), text) for start, end, text in fix.edits]
    return TextFix(fix.title, fix.safe, tuple(edits))


def fix_in(file: SourceFile, fix: TextFix) -> Fix:
    edits = (
        Edit(file.offset(line, column), file.offset(end_line, end_column), text)
        for line, column, end_line, end_column, text in fix.edits
    )
    return Fix(fix.message, tuple(edits), fix.safe)


def row_of(finding: Finding) -> tuple[object, ...]:
    """The same in plain tuples, which can be stored."""
    fix, others = finding.fix and _row_of_fix(finding.fix), map(_row_of_fix, finding.other_fixes)
    return *finding[:8], fix, finding.hint, tuple(map(tuple, finding.related)), tuple(others)


def _row_of_fix(fix: TextFix) -> tuple[object, ...]:
    return fix.message, fix.safe, tuple(map(tuple, fix.edits))


def finding_from_row(row: Sequence[Any]) -> Finding:
    fix, hint, related, others = row[8:]
    related = related and tuple(map(Related._make, related))
    others = others and tuple(map(_fix_from_row, others))
    return Finding._make((*row[:8], fix and _fix_from_row(fix), hint, related, others))


def _fix_from_row(row: Sequence[Any]) -> TextFix:
    message, safe, edits = row
    return TextFix(message, safe, tuple(map(TextEdit._make, edits)))
