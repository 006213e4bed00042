"""What became of each page."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from shadertool.commands.migrate.plan import Plan, Remark
from shadertool.source.files import Change
from shadertool.source.finding import Finding

Status = Literal[
    "migrated",  # and the browser drew the same
    "unverified",  # migrated, with no browser
    "unchanged",  # nothing was left to do
    "skipped",  # it does not use WebGL
    "different",
    "inconclusive",
    "refused",  # something has to be done by hand first
    "held",  # it passed, but a page that shares a file with it did not
]
GOOD: tuple[Status, ...] = ("migrated", "unverified", "unchanged", "skipped")


class Pictures(NamedTuple):
    """As PNG files."""

    before: bytes
    after: bytes


@dataclass(eq=False)
class Result:
    """One page or, with no page to run, the files that were named."""

    path: str
    status: Status = "unchanged"
    detail: str = ""
    plan: Plan = field(default_factory=Plan)
    files: set[str] = field(default_factory=set)  # the real paths of all that it uses
    changes: list[Change] = field(default_factory=list)  # made only if it is good
    repairs: list[Finding] = field(default_factory=list)
    failures: list[Remark] = field(default_factory=list)  # what the run after the edits showed
    first_error: str = ""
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
        return list(dict.fromkeys([*plan.obstacles, *self.failures, *plan.kept, *plan.doubts]))

    @property
    def to_look_at(self) -> list[Remark]:
        """The doubts that no run has settled."""
        is_proved = self.status == "migrated" and not self.plan.undrawn
        if is_proved or not self.changes or not self.is_good:
            return []
        return list(dict.fromkeys(self.plan.doubts))

    @property
    def edits(self) -> list[Remark]:
        """One for each line and purpose."""
        return sorted({step.remark for step in self.plan.steps})
