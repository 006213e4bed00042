"""What goes to a worker and what comes back."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from shadertool.project.config import Settings
from shadertool.project.walking import Entry, PassedOver
from shadertool.source.files import Shared
from shadertool.source.finding import Finding

Extent = Literal["full", "part", "none"]  # how much of a shader was checked


class CheckRun(NamedTuple):
    """What all the jobs of one run have in common."""

    overlay: Mapping[str, str]
    shared: Shared
    is_cached: bool = False
    describes: bool = False  # whether the result is to say what each shader was taken for
    tries_fixes: bool = True  # else it is quicker, and its fixes may be wrongly called unsafe


class CheckJob(NamedTuple):
    entries: list[Entry]
    settings: Settings
    run: CheckRun
    as_library: bool = False


class Checked(NamedTuple):
    """What one shader was taken for, in words for the user."""

    path: str
    line: int
    name: str
    stage: str
    extent: Extent
    dialect: str
    host: str
    pairs: list[str]
    holes: list[str]


class CheckResult(NamedTuple):
    findings: list[Finding]
    failures: list[str]
    extents: list[Extent]  # one for each shader
    checked: list[Checked]  # the same, if the job asked for that
    depends: dict[str, str | None]  # what was read, listed or looked for in vain, and its digest
    notes: list[str]  # what else was not checked
    passed_over: list[PassedOver]
    lines: dict[tuple[str, int], str]  # of the findings, so that a report need read no file


def digest(data: bytes) -> str:
    import hashlib

    return hashlib.sha256(data).hexdigest()[:32]
