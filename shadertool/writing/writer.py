"""Decides whether a file may be written, and writes it."""

import os
import stat
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress

from shadertool.errors import WriteError
from shadertool.source.files import Change, as_stored
from shadertool.writing import disk, ledger, recovery, transaction
from shadertool.writing.transaction import ApprovedWrite

# Says of an existing file, given by its real path, whether it is an earlier output of this kind.
Recogniser = Callable[[str], bool]
_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif")


def is_picture(real: str) -> bool:
    """Pictures are not written by hand, so any may be replaced that the run has not read."""
    return real.lower().endswith(_PICTURE_SUFFIXES)


class Writer:
    """The writes of one run. `edit` and `output` approve a write, and `commit` makes some.

    `named` has the files and folders that the user named, which bound the edits. Every refusal
    and failure is a WriteError.
    """

    def __init__(self, named: Iterable[str] = ()) -> None:
        self._named = {os.path.realpath(path) for path in set(named)}
        self._read: set[tuple[int, int]] = set()
        self._reserved: set[str] = set()
        self._swept: set[str] = set()

    def protect(self, paths: Iterable[str]) -> None:
        """The run reads these files, so no output may replace them, under any name."""
        self._read.update(filter(None, map(_identity, set(paths))))

    def is_protected(self, path: str) -> bool:
        return _identity(path) in self._read

    def edit(self, change: Change) -> ApprovedWrite:
        """Approves a change to one of the user's own files."""
        real = _destination(change.path, self._named)
        before, after = None, as_stored(change.path, change.after)
        if change.before is not None:
            before = disk.digest(as_stored(change.path, change.before))
            _refuse_hard_link(change.path, real)
        return ApprovedWrite(change.path, real, before, after)

    def output(
        self, path: str, data: bytes, is_ours: Recogniser, within: str | None
    ) -> ApprovedWrite:
        """Approves a new file, or the replacement of an earlier output.

        `within` is the folder that it must not leave, or None if the user named this very path.
        """
        real = _destination(path, None if within is None else [os.path.realpath(within)])
        if self.is_protected(real):
            raise WriteError(path, "is read by this run, so it cannot be an output too")
        if within is not None and real in self._reserved:
            raise WriteError(path, "would hold two outputs; give each its own name")
        try:
            before = disk.digest_of_file(real)
            is_free = before in (None, disk.digest(b""), disk.digest(data))
            if not (is_free or before in ledger.digests_written_to(real) or is_ours(real)):
                raise WriteError(
                    path,
                    "is not known as an earlier output of shadertool, or was edited since, so it"
                    " was left alone; choose another name, or delete it first",
                )
        except OSError as error:
            raise WriteError(path, f"cannot be written: {error.strerror}") from None
        return ApprovedWrite(path, real, before, data)

    def reserve(self, path: str, is_ours: Recogniser) -> None:
        """Refuses a named output at the start of a run, before anything else is written."""
        real = self.output(path, b"", is_ours, None).real
        if real in self._reserved:
            raise WriteError(path, "would hold two outputs; give each its own name")
        self._reserved.add(real)

    def commit(self, writes: Iterable[ApprovedWrite], remember: bool = False) -> None:
        """Makes all of these writes, or none. `remember` is for outputs that carry no mark."""
        by_file: dict[str, ApprovedWrite] = {}
        for write in writes:
            other = by_file.setdefault(write.real, write)
            if other.data != write.data:
                raise WriteError(write.path, f"is the same file as {other.path}, with other text")
        if remember:
            for write in by_file.values():
                ledger.record(write.real, write.data)
        needed = [each for each in by_file.values() if each.before != disk.digest(each.data)]
        for folder in {os.path.dirname(each.real) for each in needed} - self._swept:
            recovery.sweep(folder)
            self._swept.add(folder)
        if needed:
            transaction.commit(needed)

    def write_named(
        self, path: str, data: bytes, is_ours: Recogniser, remember: bool = False
    ) -> None:
        """Writes one output to the very path that the user gave for it."""
        self.commit([self.output(path, data, is_ours, None)], remember)

    def edit_each(self, changes: Iterable[Change]) -> dict[str, WriteError]:
        """Makes changes that do not depend on each other. Returns those that failed, by path."""
        failures = {}
        made: set[ApprovedWrite] = set()
        for change in changes:
            try:
                write = self.edit(change)
                if write._replace(path="") not in made:  # a link and its target are one file
                    self.commit([write])
                    made.add(write._replace(path=""))
            except WriteError as error:
                failures[change.path] = error
        return failures

    def remove(self, path: str, within: str) -> None:
        """Removes a file if it is there. Of a link, only the link goes."""
        if not os.path.lexists(path):
            return
        _require_inside(path, os.path.realpath(os.path.dirname(path)), [os.path.realpath(within)])
        if self.is_protected(path):
            raise WriteError(path, "is read by this run, so it was not removed")
        try:
            with suppress(FileNotFoundError):
                os.unlink(path)
        except OSError as error:
            raise WriteError(path, f"cannot be removed: {error.strerror}") from None


def _identity(path: str) -> tuple[int, int] | None:
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return None
    return found.st_dev, found.st_ino


def _destination(path: str, bounds: Collection[str] | None) -> str:
    """Where a write to the path really lands, if it may and can land there."""
    real = os.path.realpath(path)
    if bounds is not None:
        _require_inside(path, real, bounds)
    try:
        mode = os.stat(real).st_mode
    except FileNotFoundError:
        return real
    except OSError as error:
        raise WriteError(path, f"cannot be written: {error.strerror}") from None
    if not stat.S_ISREG(mode):
        raise WriteError(path, "cannot be written: it is not a regular file")
    if not os.access(real, os.W_OK):
        raise WriteError(path, "cannot be written: it is read-only")
    return real


def _refuse_hard_link(path: str, real: str) -> None:
    """A file is replaced in one step, which would leave its other names with the old text."""
    if os.path.isfile(real) and os.stat(real).st_nlink > 1:
        raise WriteError(
            path,
            "was left alone: it has a hard link, whose other name would keep the old text;"
            " replace the link with a copy or a symbolic link",
        )


def _require_inside(path: str, real: str, bounds: Collection[str]) -> None:
    place = real
    while place not in bounds:
        if place == os.path.dirname(place):
            reason = f"was left alone: a link leads out of the folder that was named, to {real}"
            raise WriteError(path, reason)
        place = os.path.dirname(place)
