"""Waits for the next save of something that a picture depends on."""

import os
from collections.abc import Callable, Collection, Iterable

import watchfiles

from shadertool.formats.suffixes import format_of

_SETTLING_MILLISECONDS = 200


def on_every_save(paths: list[str], output: str | None, redraw: Callable[[], set[str]]) -> None:
    """Calls `redraw` at once, and after each save. It returns the files that it read."""
    read: set[str] = set()
    written = os.path.realpath(output) if output else None
    roots = [os.path.realpath(path) for path in paths if os.path.isdir(path)]

    def matters(change: watchfiles.Change, path: str) -> bool:
        # A file that was missing may be what has just come.
        is_source = format_of(path) or path.endswith(".toml") or change == watchfiles.Change.added
        is_hidden = os.path.basename(path).startswith(".") or path.endswith("~")
        return path in read or (path != written and bool(is_source) and not is_hidden)

    while True:
        folders = _folders([*paths, *read], roots)
        saves = watchfiles.watch(
            *folders,
            watch_filter=matters,
            recursive=False,
            rust_timeout=_SETTLING_MILLISECONDS,
            yield_on_timeout=True,
        )
        # The first round comes once the watch is set up, so that no save can slip in before it.
        for number, changes in enumerate(saves):
            if changes or not number:
                read |= set(map(os.path.realpath, redraw()))
                if _folders([*paths, *read], roots) != folders:
                    break


def _folders(files: Iterable[str], roots: Collection[str]) -> set[str]:
    """Whole folders, since editors replace a file to save it."""
    real = [os.path.realpath(path) for path in files if not os.path.isdir(path)]
    return set(filter(os.path.isdir, [*roots, *map(os.path.dirname, real)])) or {os.getcwd()}
