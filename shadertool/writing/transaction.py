"""Replaces several files together or not at all.

Each new text is first staged beside its file, and each old one is kept under a second name. Then a
journal is put into every folder concerned, and only then are files renamed. A lock in each folder
shows that the run is alive. `recovery` deals with what a killed run leaves.
"""

import json
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from shadertool.errors import WriteError
from shadertool.source.files import relative_path
from shadertool.writing import disk

_STOPPING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")


class ApprovedWrite(NamedTuple):
    """A write that the Writer has approved."""

    path: str  # as the user knows it
    real: str  # with no link in it
    before: str | None  # the digest that the file must still have; None if it must not exist
    data: bytes


class FileStep(NamedTuple):
    """One file's part in a transaction."""

    real: str
    before: str | None
    after: str
    stem: str  # of its temporary files

    @property
    def staged(self) -> str:
        return f"{self.stem}.new"

    @property
    def backup(self) -> str:
        return f"{self.stem}.old"


class Transaction:
    def __init__(self, name: str, files: Sequence[tuple[str, str | None, str]]) -> None:
        """`files` has the real path of each file, and its digests before and after."""
        self.name = name
        self.steps = [
            FileStep(real, before, after, own_file(os.path.dirname(real), name, str(number)))
            for number, (real, before, after) in enumerate(files)
        ]
        self.folders = list(dict.fromkeys(os.path.dirname(step.real) for step in self.steps))

    def write_journal(self, folder: str) -> None:
        files = [(relative_path(s.real, folder), s.before, s.after) for s in self.steps]
        journal = {"stamp": stamp(folder, self.name), "files": files}
        disk.create(own_file(folder, self.name, "journal"), json.dumps(journal).encode())

    def undo(self) -> None:
        """Puts back each file that was replaced, unless it has been changed since."""
        for step in self.steps:
            if os.path.lexists(step.staged) or disk.digest_of_file(step.real) != step.after:
                continue
            if step.before is None:
                os.unlink(step.real)
            elif disk.digest_of_file(step.backup) == step.before:
                os.replace(step.backup, step.real)

    def clean_up(self) -> None:
        # In this order, whatever a kill leaves still reads as finished.
        for folder in self.folders:
            disk.discard(own_file(folder, self.name, "journal"))
        for step in self.steps:
            disk.discard(step.staged)
            disk.discard(step.backup)
        for folder in self.folders:
            disk.discard(own_file(folder, self.name, "lock"))


def own_file(folder: str, name: str, kind: str) -> str:
    return os.path.join(folder, f"{disk.PREFIX}{name}.{kind}")


def stamp(folder: str, name: str) -> list[int]:
    """Ties a journal to this very disk: no copy, archive or checkout can reproduce it."""
    lock = os.lstat(own_file(folder, name, "lock"))
    return [lock.st_ino, lock.st_ctime_ns]


@contextmanager
def locked(path: str, mode: str) -> Iterator[None]:
    """Raises OSError if a living process holds the lock."""
    if sys.platform == "win32" and mode == "rb":
        os.rename(path, path)  # fails while the file is open
    with open(path, mode) as file:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise
            except OSError:
                pass  # some network file systems have no locks
        yield


def commit(writes: Sequence[ApprovedWrite]) -> None:
    """Raises WriteError if one of them fails, and then no file has changed."""
    files = [(each.real, each.before, disk.digest(each.data)) for each in writes]
    transaction = Transaction(os.urandom(6).hex(), files)
    with signals_held(), ExitStack() as locks:
        try:
            _stage(transaction, writes, locks)
        except BaseException:
            _close(transaction, locks)
            raise
        try:
            for write, step in zip(writes, transaction.steps, strict=True):
                with _blaming(write):
                    os.replace(step.staged, step.real)
        except BaseException:
            transaction.undo()  # if this fails too, the journal stays for the next run
            _close(transaction, locks)
            raise
        _close(transaction, locks)


def _close(transaction: Transaction, locks: ExitStack) -> None:
    if sys.platform == "win32":
        locks.close()  # an open file cannot be removed there
    transaction.clean_up()


def _stage(transaction: Transaction, writes: Sequence[ApprovedWrite], locks: ExitStack) -> None:
    by_folder = {os.path.dirname(write.real): write for write in writes}
    for folder, write in by_folder.items():
        with _blaming(write):
            os.makedirs(folder, exist_ok=True)
            locks.enter_context(locked(own_file(folder, transaction.name, "lock"), "xb"))
    needs_journal = len(writes) > 1  # one rename is all or nothing by itself
    for write, step in zip(writes, transaction.steps, strict=True):
        with _blaming(write):
            disk.create(step.staged, write.data, like=step.real)
            if disk.digest_of_file(step.real) != step.before:
                raise WriteError(write.path, "changed while shadertool ran, so it was left alone")
            if needs_journal and step.before is not None:
                _back_up(step)
    if needs_journal:
        for folder, write in by_folder.items():
            with _blaming(write):
                transaction.write_journal(folder)


def _back_up(step: FileStep) -> None:
    with suppress(OSError):
        os.link(step.real, step.backup)
        return
    with open(step.real, "rb") as file:
        disk.create(step.backup, file.read(), like=step.real)


@contextmanager
def _blaming(write: ApprovedWrite) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WriteError(write.path, f"cannot be written: {error.strerror}") from None


@contextmanager
def signals_held() -> Iterator[None]:
    """Makes Ctrl-C and its relatives wait until the block ends."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    numbers = [getattr(signal, name) for name in _STOPPING_SIGNALS if hasattr(signal, name)]
    handlers = {
        number: signal.signal(number, lambda caught, _: received.append(caught))
        for number in numbers
        if signal.getsignal(number) is not None  # None: set outside Python, so not restorable
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for number in received:
            signal.raise_signal(number)
