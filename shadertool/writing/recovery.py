"""Finishes the writes of a run that was killed."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

from shadertool.errors import WriteError
from shadertool.writing import disk

if TYPE_CHECKING:
    from shadertool.writing.transaction import FileStep, Transaction

_TEMPORARY = re.escape(disk.PREFIX) + r"([0-9a-f]{12})\.(?:lock|journal|\d+\.(?:new|old))"


def recover(paths: Iterable[str], may_write: bool = True) -> list[str]:
    """Looks beside these files for an interrupted write, and returns notes for the user."""
    names: defaultdict[str, set[str]] = defaultdict(set)
    for folder, name in map(os.path.split, paths):
        names[folder].add(name)
    targets = (os.path.realpath(link) for each in names for link in _links_in(each, names[each]))
    folders = {*names, *map(os.path.dirname, targets)}
    notes: list[str] = []
    for folder in sorted({os.path.realpath(each) for each in folders}):
        for name, files in _leftovers(folder).items():
            notes += _recover(folder, name, files, may_write)
    return list(dict.fromkeys(notes))


def sweep(folder: str) -> None:
    """Removes the temporary files of killed runs that left nothing to finish."""
    for name, files in _leftovers(folder).items():
        if not any(each.endswith(".journal") for each in files):
            list(_recover(folder, name, files, may_write=True))


def _links_in(folder: str, names: set[str]) -> list[str]:
    """A folder's listing says which of its files are links, so no file has to be asked."""
    with suppress(OSError), os.scandir(folder or ".") as children:
        return [each.path for each in children if each.is_symlink() and each.name in names]
    return []


def _leftovers(folder: str) -> dict[str, list[str]]:
    """Temporary files, by the name of their transaction."""
    found: dict[str, list[str]] = {}
    with suppress(OSError):
        for file in os.listdir(folder):
            if file.startswith(disk.PREFIX) and (match := re.fullmatch(_TEMPORARY, file)):
                found.setdefault(match[1], []).append(os.path.join(folder, file))
    return found


def _recover(folder: str, name: str, files: list[str], may_write: bool) -> Iterator[str]:
    from shadertool.writing.transaction import locked, own_file, signals_held

    if any(os.path.islink(each) or not os.path.isfile(each) for each in files):
        return  # we make only regular files
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(own_file(folder, name, "lock"), "rb"))
        except OSError:
            return  # its run is still at work, or has just finished
        journal = own_file(folder, name, "journal")
        if not os.path.exists(journal) or not os.path.getsize(journal):
            if may_write:  # no file is half way, so these are only litter
                for each in files:
                    disk.discard(each)
            return
        transaction = _read_journal(folder, name)
        if transaction is None:
            yield (
                f"{_shown(journal)} is from a run that was interrupted somewhere else, and is"
                f" ignored; look over the files beside it, and delete {disk.PREFIX}{name}.*"
            )
        elif may_write:
            with signals_held():
                note = _settle(transaction)
            yield note
        else:
            yield (
                f"an earlier run was interrupted while it wrote {_listed(transaction.steps)};"
                " run that command again to finish it"
            )


def _read_journal(folder: str, name: str) -> Transaction | None:
    """None unless it was written in this very folder, and did not come with a copy of it."""
    import json

    from shadertool.writing.transaction import Transaction, own_file, stamp

    try:
        with open(own_file(folder, name, "journal"), "rb") as file:
            journal = json.load(file)
        if journal["stamp"] != stamp(folder, name):
            return None
        files = [
            (os.path.normpath(os.path.join(folder, path)), before, after)
            for path, before, after in journal["files"]
        ]
        transaction = Transaction(name, files)
        if any(os.path.realpath(each) != each for each in transaction.folders):
            return None
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None
    return transaction


def _settle(transaction: Transaction) -> str:
    steps = transaction.steps
    try:
        changed = [step for step in steps if not _can_finish(step)]
        if changed:
            transaction.undo()
        else:
            for step in steps:
                if os.path.lexists(step.staged):
                    os.replace(step.staged, step.real)
    except OSError as error:
        reason = f"an interrupted write cannot be finished: {error.strerror}"
        raise WriteError(_listed(steps), reason) from None
    transaction.clean_up()
    if changed:
        return (
            f"an earlier run was interrupted while it wrote {_listed(steps)}; it was taken back,"
            f" and what you have changed since in {_listed(changed)} was kept"
        )
    return f"finished writing {_listed(steps)}, where an earlier run was interrupted"


def _can_finish(step: FileStep) -> bool:
    now = disk.digest_of_file(step.real)
    if os.path.lexists(step.staged):
        return now == step.before and disk.digest_of_file(step.staged) == step.after
    return now != step.before  # it was replaced, and the user has not reverted that


def _listed(steps: list[FileStep]) -> str:
    return ", ".join(_shown(step.real) for step in steps)


def _shown(real: str) -> str:
    return real.removeprefix(os.path.join(os.getcwd(), ""))
