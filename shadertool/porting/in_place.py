"""Replaces originals with their ports. Files that depend on each other all change, or none."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from shadertool.errors import WriteError
from shadertool.glsl.dialects.words import Target
from shadertool.porting.afterwards import refuse_altered
from shadertool.porting.dependencies import Dependency, dependencies
from shadertool.porting.results import PortResult
from shadertool.porting.survey import SurveyedFile, survey
from shadertool.project.config import Configuration
from shadertool.project.walking import Entry
from shadertool.source.files import Change
from shadertool.writing.writer import Writer

_MOST_LISTED = 3
_UNPROVED = (
    "its proof is inconclusive; give it a scene file that draws a picture, or port it unproved"
    " with --no-verify"
)


@dataclass(eq=False)
class TiedPrograms:
    """Programs whose files depend on each other."""

    results: list[PortResult] = field(default_factory=list)
    reasons: dict[str, str] = field(default_factory=dict)  # that tie each file in, by real path

    @property
    def changes(self) -> list[Change]:
        wanted = [change for result in self.results for change in _wanted_changes(result)]
        return list({os.path.realpath(change.path): change for change in wanted}.values())

    def hold_back(self, reason: str) -> None:
        for result in self.results:
            if _wanted_changes(result) or (result.is_good and not result.was_ported_before):
                result.refusal = f"held back by {reason}"


class _Obstacle(NamedTuple):
    path: str
    reason: str
    is_named: bool


def plan(
    results: list[PortResult],
    entries: list[Entry],
    configuration: Configuration,
    target: Target,
    is_preview: bool,
) -> list[TiedPrograms]:
    """The groups that can be written. The results in the others are refused, with the reason.

    A preview shows the port of a file even where files that were not named would hold it back.
    """
    named = {os.path.realpath(entry.path) for entry in entries}
    changing = {os.path.realpath(c.path) for result in results for c in _wanted_changes(result)}
    if not changing:
        return []
    _refuse_conflicts(results, named)
    outlines = survey(entries, configuration, target)
    refuse_altered(results, outlines, target)
    for result in results:
        if result.is_good and result.verdict and result.verdict.status == "inconclusive":
            if is_preview:
                result.notes.append(f"--in-place would keep the original: {_UNPROVED}")
            else:
                result.refusal = f"the original stays: {_UNPROVED}"
    ready = []
    for group in _groups(
        results, list(dependencies(outlines, changing & outlines.keys())), changing
    ):
        obstacles = list(_obstacles(group, outlines, named))
        if obstacles and is_preview and not any(each.is_named for each in obstacles):
            for result in filter(_wanted_changes, group.results):
                result.notes.append(f"--in-place would be held back by {_explained(obstacles)}")
        elif obstacles:
            group.hold_back(_explained(obstacles))
        if group.changes:
            ready.append(group)
    return ready


def write(groups: list[TiedPrograms], writer: Writer) -> Iterator[Change]:
    """Yields the changes that were made."""
    for group in groups:
        changes = group.changes
        try:
            writer.commit([writer.edit(change) for change in changes])
        except WriteError as error:
            for result in group.results:
                if any(change.path == error.path for change in result.changes):
                    result.failure = str(error)
                    break
            group.hold_back(f"{error.path}, which could not be written")
        else:
            yield from changes


def _wanted_changes(result: PortResult) -> list[Change]:
    return [each for each in result.changes if each.after != each.before and result.is_good]


def _refuse_conflicts(results: list[PortResult], named: set[str]) -> None:
    """An included file has to be named, and one port of it has to suit all that include it."""
    new_texts: dict[str, set[str]] = {}
    for result in results:
        if result.is_good:
            for change in result.changes:
                new_texts.setdefault(os.path.realpath(change.path), set()).add(change.after)
    for result in results:
        for path, _, _ in _wanted_changes(result):
            if os.path.realpath(path) not in named:
                result.refusal = (
                    f"{path}, which it includes, has to change too; name it, or its folder"
                )
            elif len(new_texts[os.path.realpath(path)]) > 1:
                result.refusal = (
                    f"the shaders that include {path} need different changes to it; use -o DIR"
                )


def _groups(
    results: list[PortResult], found: list[Dependency], changing: set[str]
) -> list[TiedPrograms]:
    """The connected parts of the graph that ties and programs make of the files."""
    files_of = []
    for result in results:
        touched = {os.path.realpath(change.path) for change in result.changes}
        files_of.append([*map(os.path.realpath, result.paths), *sorted(touched & changing)])
    links = [*found, *(Dependency(files, "depend on each other") for files in files_of)]
    ties_of: dict[str, list[int]] = {}
    for number, tie in enumerate(links):
        for real in tie.files:
            ties_of.setdefault(real, []).append(number)
    group_of: dict[str, TiedPrograms] = {}
    followed: set[int] = set()
    for result, files in zip(results, files_of, strict=True):
        if not files:
            continue
        group = group_of.get(files[0]) or TiedPrograms()
        group.results.append(result)
        waiting = [files[0]]
        for real in waiting:
            if real not in group_of:
                group_of[real], group.reasons[real] = group, links[ties_of[real][0]].reason
                fresh = [number for number in ties_of[real] if number not in followed]
                followed.update(fresh)
                waiting += [each for number in fresh for each in links[number].files]
    return list(dict.fromkeys(group_of.values()))


def _obstacles(
    group: TiedPrograms, outlines: dict[str, SurveyedFile], named: set[str]
) -> Iterator[_Obstacle]:
    """The files in the group that would stay as they are, and so keep the others from changing."""
    changed = {os.path.realpath(change.path) for change in group.changes}
    settled = set(changed)
    for result in group.results:
        files = list(map(os.path.realpath, result.paths))
        settled.update(files)
        if not result.is_good:
            path = result.errors[0].path if result.errors else result.label
            state = "has errors" if result.errors else "cannot be ported"
            yield _Obstacle(path, f"{state} (they {group.reasons[files[0]]})", True)
    for real, reason in group.reasons.items():
        if real not in settled and real in outlines and outlines[real].stages:
            state = "cannot be ported" if real in named else "was not named"
            yield _Obstacle(outlines[real].path, f"{state} (they {reason})", real in named)


def _explained(obstacles: list[_Obstacle]) -> str:
    parts = list(dict.fromkeys(f"{each.path}, which {each.reason}" for each in obstacles))
    if len(parts) > _MOST_LISTED:
        parts[_MOST_LISTED:] = [f"{len(parts) - _MOST_LISTED} more"]
    is_named = any(each.is_named for each in obstacles)
    return (
        f"{', and '.join(parts)}; {'see to that first' if is_named else 'name all'}, or use -o DIR"
    )
