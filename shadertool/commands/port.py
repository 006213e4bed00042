"""A whole run of `port`: finds the files, ports and proves them, and writes what was asked for."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from shadertool.porting import destinations, in_place
from shadertool.porting.job import port_batch
from shadertool.porting.results import PortOptions, PortResult
from shadertool.project.batch import jobs_for, run_jobs
from shadertool.project.config import Configuration
from shadertool.project.walking import Entry
from shadertool.scenes.files_read import files_read
from shadertool.source.files import Change, is_inside
from shadertool.writing.recovery import recover
from shadertool.writing.writer import Writer


class Destination(NamedTuple):
    """Where the ports go. With neither a folder nor `replace`, they stay in the results."""

    folder: str | None = None
    replace: bool = False
    is_dry: bool = False  # only say what would change


@dataclass
class PortOutcome:
    results: list[PortResult]
    writer: Writer  # for whatever else the caller writes; it knows what the run has read
    changes: list[Change] = field(default_factory=list)  # that were made, or would be
    notes: list[str] = field(default_factory=list)


def port_entries(
    entries: list[Entry],
    configuration: Configuration,
    overlay: Mapping[str, str],
    order: PortOptions,
    workers: int = 1,
) -> list[PortResult]:
    """Ports and proves the entries, and writes nothing."""
    jobs = jobs_for(entries, configuration, overlay, order)
    return run_jobs(port_batch, jobs, workers, 6 if order.verify else 40, "Porting")


def run(
    entries: list[Entry],
    configuration: Configuration,
    overlay: Mapping[str, str],
    order: PortOptions,
    destination: Destination,
    reserved: Mapping[str, Callable[[str], bool]],
    workers: int = 1,
) -> PortOutcome:
    """`reserved` has the paths that the caller will write to afterwards, such as a report's.

    Raises WriteError, with nothing written, if one of those may not be replaced.
    """
    if destination.folder:
        entries = destinations.without_earlier_ports(entries, destination.folder)
    writer = Writer(entry.named for entry in entries)
    if reserved or destination.folder:
        writer.protect(files_read(entries, configuration, {}, order.templates))
    for path, is_ours in reserved.items():
        writer.reserve(path, is_ours)
    may_write = destination.replace and not destination.is_dry
    notes = recover((entry.path for entry in entries), may_write)
    results = port_entries(entries, configuration, overlay, order, workers)
    writer.protect(path for result in results for path in result.files_read)
    outcome = PortOutcome(results, writer, notes=notes)
    if destination.folder:
        _into_folder(outcome, entries, destination.folder, destination.is_dry)
    elif order.in_place:
        is_preview = not destination.replace
        groups = in_place.plan(results, entries, configuration, order.glsl_target, is_preview)
        if may_write:
            outcome.changes += in_place.write(groups, writer)
        else:
            outcome.changes += [change for group in groups for change in group.changes]
    return outcome


def _into_folder(outcome: PortOutcome, entries: list[Entry], folder: str, is_dry: bool) -> None:
    programs = destinations.place(outcome.results, entries, folder)
    top = os.path.realpath(folder)
    paths = [path for each in programs for path in each.outputs]
    inside = [path for path in paths if path == folder or is_inside(os.path.realpath(path), top)]
    outcome.notes += recover(inside, may_write=not is_dry)
    if is_dry:
        outcome.changes += [change for each in programs for change in destinations.changes_of(each)]
    else:
        outcome.changes += destinations.write(programs, folder, outcome.writer)
