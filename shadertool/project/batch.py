"""How every command goes through its files: in groups of siblings, spread over the cores."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from shadertool.errors import InputError
from shadertool.hosts.options import Options
from shadertool.project.config import Configuration
from shadertool.project.discovery import grouped, is_worth_reading
from shadertool.project.walking import Entry, PassedOver
from shadertool.source.files import Workspace
from shadertool.source.text import SourceFile
from shadertool.support import parallel, progress

Order = TypeVar("Order")
Read = TypeVar("Read")
Result = TypeVar("Result")


class Batch(NamedTuple, Generic[Order]):
    """Files that are analysed together, and what a command is to do with them."""

    entries: list[Entry]
    options: dict[str, Options]
    overlay: Mapping[str, str]
    order: Order


def jobs_for(
    entries: list[Entry], configuration: Configuration, overlay: Mapping[str, str], order: Order
) -> list[Batch[Order]]:
    return [
        Batch(group, configuration.options(group), overlay, order) for group in grouped(entries)
    ]


def run_jobs(
    work: Callable[[Sequence[Batch[Order]]], list[list[Result]]],
    jobs: Sequence[Batch[Order]],
    workers: int,
    jobs_per_worker: int,
    label: str,
) -> list[Result]:
    """The results of all jobs, in their order."""
    results = parallel.in_batches(work, jobs, workers, jobs_per_worker)
    return [result for of_job in progress.track(results, len(jobs), label) for result in of_job]


def read_group(
    group: list[Entry],
    workspace: Workspace,
    read: Callable[[Entry], Read],
    sibling_of: Callable[[Read], SourceFile | None],
    passed_over: list[PassedOver] | None = None,
) -> Iterator[tuple[Read, Entry | None] | InputError]:
    """Reads each file, except one that came along as the sibling of another.

    With what was read comes the sibling's entry, if that is in the group too.
    """
    waiting = {entry.path: entry for entry in group}
    while waiting:
        entry = waiting.pop(next(iter(waiting)))
        try:
            if not is_worth_reading(entry, workspace, [] if passed_over is None else passed_over):
                continue
            found = read(entry)
        except InputError as error:
            yield error
            continue
        sibling = sibling_of(found)
        yield found, waiting.pop(sibling.path, None) if sibling else None
