"""What became of each page."""

import os
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from shadertool.migration.plan import MigrationPlan, Remark
from shadertool.source.files import Change
from shadertool.source.finding import Finding
from shadertool.source.text import line_in

Status = Literal[
    "migrated",  # and the browser drew the same
    "unverified",  # migrated, with no browser
    "unchanged",  # nothing was left to do
    "skipped",  # it does not use WebGL
    "different",
    "inconclusive",  # nothing could be proved, or a doubt is left
    "refused",  # something has to be done by hand first
    "held",  # it passed, but a page that shares a file with it did not
]
GOOD: tuple[Status, ...] = ("migrated", "unverified", "unchanged", "skipped")


class Pictures(NamedTuple):
    """A page's canvas before and after the edits, as PNG files."""

    before: bytes
    after: bytes


@dataclass(eq=False)
class PageResult:
    """One page or, with no page to run, the files that were named."""

    path: str
    status: Status = "unchanged"
    detail: str = ""
    plan: MigrationPlan = field(default_factory=MigrationPlan)
    files: set[str] = field(default_factory=set)  # the real paths of all that it uses
    changes: list[Change] = field(default_factory=list)  # made only if it is good
    repairs: list[Finding] = field(default_factory=list)
    failures: list[Remark] = field(default_factory=list)  # what the run after the edits showed
    old_faults: list[Remark] = field(default_factory=list)  # what is wrong before any edit
    first_error: str = ""
    is_first_error_new: bool = False  # it came with the edits, and the original does not have it
    pictures: Pictures | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def is_good(self) -> bool:
        return self.status in GOOD

    @property
    def to_do(self) -> list[Remark]:
        if self.is_good or self.status == "held":
            return []
        plan = self.plan
        hints = plan.hints if self.status == "different" else []
        found = [
            *self.old_faults,
            *plan.obstacles,
            *self.failures,
            *plan.doubts,
            *plan.kept,
            *hints,
        ]
        return list(dict.fromkeys(found))

    @property
    def starts_with_the_patch(self) -> bool:
        """Whether the to-do list is for the edited files. If not, it is for the originals."""
        is_open = not self.is_good and self.status != "held"
        return is_open and bool(self.changes) and not self.old_faults

    def after_the_patch(self, remark: Remark) -> Remark:
        for change in self.changes:
            if os.path.realpath(change.path) == os.path.realpath(remark.path):
                return remark._replace(line=line_in(change.after, change.before or "", remark.line))
        return remark

    @property
    def unrun(self) -> list[Remark]:
        """The edits to scripts that the proof never went through."""
        steps = self.plan.steps if self.status == "migrated" else []
        ran = {each.remark for each in steps if each.has_run}
        return sorted({each.remark for each in steps if each.kind not in ("shader", "type")} - ran)

    @property
    def edits(self) -> list[Remark]:
        """One for each line and purpose."""
        return sorted({step.remark for step in self.plan.steps})
