"""What a migration would do to the files of one page, and what it leaves to their author."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from shadertool.source.text import Edit, SourceFile, Span, apply_edits

Kind = Literal[
    "context",
    "extension",
    "texture",
    "index",
    "version",
    "shader",
    "name",
    "search",
    "three",
    "type",
]
Evidence = Literal["seen", "traced"]  # by the run, or through the script's flow


class Remark(NamedTuple):
    """One sentence about one line of a file, as it was before the migration."""

    path: str
    line: int
    message: str

    @classmethod
    def at(cls, span: Span, message: str) -> Remark:
        return cls(span.file.path, span.line, message)

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}"


def where(span: Span) -> str:
    return f"{span.file.path}:{span.line}"


class PlannedEdit(NamedTuple):
    """Edits to one file that have one purpose."""

    kind: Kind
    remark: Remark
    file: SourceFile
    edits: tuple[Edit, ...]
    evidence: Evidence | None = None  # which `Draft.add` insists on
    has_run: bool = False  # whether the run went through the edited code


@dataclass
class MigrationPlan:
    """The edits for one page, and all that stands in their way."""

    steps: list[PlannedEdit] = field(default_factory=list)
    obstacles: list[Remark] = field(default_factory=list)  # nothing moves until these are seen to
    doubts: list[Remark] = field(default_factory=list)  # no run settles them, so nothing moves
    hints: list[Remark] = field(default_factory=list)  # doubts that a proof which passes settles
    kept: list[Remark] = field(default_factory=list)  # shaders that stay ES 1.00, and why
    undrawn: list[Remark] = field(default_factory=list)  # ports that the run does not prove
    notes: list[str] = field(default_factory=list)


class Remaining(NamedTuple):
    """What scripts have left to do when only their shaders were ported."""

    lines: list[Remark]
    understood: set[str]  # the real paths of the files whose application is all in sight


class Collision(Exception):
    """Two steps want different things of one stretch of a file."""

    def __init__(self, remark: Remark) -> None:
        super().__init__(str(remark))
        self.remark = remark


def edited_texts(steps: Iterable[PlannedEdit]) -> dict[str, str]:
    """The new text of each file, by its real path."""
    files: dict[str, SourceFile] = {}
    edits: dict[str, list[Edit]] = {}
    for step in steps:
        real = os.path.realpath(step.file.path)
        files[real] = step.file
        edits.setdefault(real, []).extend(step.edits)
    return {
        real: apply_edits(file.text, _outermost(file, edits[real])) for real, file in files.items()
    }


def _outermost(file: SourceFile, edits: list[Edit]) -> list[Edit]:
    """The edits in order, without repeats or edits to code that another edit removes."""
    kept: list[Edit] = []
    ordered = sorted(dict.fromkeys(edits), key=lambda e: (e.start, e.start < e.end, -e.end))
    for edit in ordered:
        last = kept[-1] if kept else None
        if last is None or edit.start >= last.end:
            kept.append(edit)
        elif edit.end > last.end and not (edit.text or last.text):
            kept[-1] = last._replace(end=edit.end)
        elif edit.end > last.end or edit[:2] == last[:2]:
            message = "two different changes are needed here; make them by hand"
            raise Collision(Remark.at(file.span(edit.start, edit.end), message))
    return kept
