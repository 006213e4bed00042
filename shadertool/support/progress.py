"""The progress bar of a long run. Only the command line shows it, and only in a terminal."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn, TypeVar

if TYPE_CHECKING:
    from tqdm import tqdm

Item = TypeVar("Item")
_DELAY_SECONDS, _REDRAW_SECONDS = 1.0, 0.2
_WITH_COUNT = "{desc} |{bar:30}| {n}/{total} [{elapsed}]"
_WITHOUT_COUNT = "{desc} [{elapsed}]"


class Task:
    """One phase of a run, with `total` steps of which `done` are over."""

    def __init__(self, label: str, total: int) -> None:
        self.label, self.total, self.done = label, total, 0
        self.started = time.monotonic()


class _Display:
    """One line, which a thread redraws so that its clock runs during a long step."""

    def __init__(self) -> None:
        self.tasks: list[Task] = []
        self.lock = threading.RLock()
        self.is_on = False
        self._bar: tqdm[NoReturn] | None = None

    def redraw_until(self, stopped: threading.Event) -> None:
        while not stopped.wait(_REDRAW_SECONDS):
            with self.lock:
                now = time.monotonic()
                slow = [each for each in self.tasks if now - each.started >= _DELAY_SECONDS]
                if slow:
                    self._draw(next((each for each in slow if each.total > 1), slow[-1]), now)

    def _draw(self, task: Task, now: float) -> None:
        from tqdm import tqdm

        if self._bar is None:
            tqdm.monitor_interval = 0
            tqdm.set_lock(self.lock)
            self._bar = tqdm(leave=False, dynamic_ncols=True, bar_format=" ")
        form = _WITH_COUNT if task.total > 1 else _WITHOUT_COUNT
        state = {**self._bar.format_dict, "prefix": task.label, "bar_format": form}
        state.update(n=task.done, total=task.total, elapsed=now - task.started)
        self._bar.display(tqdm.format_meter(**state))

    def clear(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


_display = _Display()


@contextmanager
def shown() -> Iterator[None]:
    """Shows the slow tasks of this block, if standard error is a terminal."""
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield
        return
    if sys.platform != "win32":
        # A worker must not be forked while the thread is importing or writing.
        lock = _display.lock
        os.register_at_fork(before=lock.acquire, after_in_parent=lock.release)
        os.register_at_fork(after_in_child=_forget_display)
    stopped = threading.Event()
    threading.Thread(target=_display.redraw_until, args=[stopped], daemon=True).start()
    _display.is_on = True
    try:
        yield
    finally:
        stopped.set()
        with cleared():
            _display.is_on = False
            _display.tasks.clear()


def _forget_display() -> None:
    global _display
    _display = _Display()


def is_shown() -> bool:
    return _display.is_on


@contextmanager
def cleared() -> Iterator[None]:
    """Keeps the bar off the screen, so that the block can print."""
    with _display.lock:
        _display.clear()
        yield


@contextmanager
def task(label: str, total: int = 1) -> Iterator[Task]:
    """Shows the label and a clock if the block is slow."""
    started = Task(label, total)
    with _display.lock:
        _display.tasks.append(started)
    try:
        yield started
    finally:
        with cleared():
            _display.tasks[:] = [each for each in _display.tasks if each is not started]


def track(items: Iterable[Item], total: int, label: str) -> Iterator[Item]:
    """Passes the items on, and shows how many of them are done if that is slow."""
    with task(label, total) as counted:
        for item in items:
            yield item
            counted.done += 1
