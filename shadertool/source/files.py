"""Reads users' files as text from which every byte can be had again."""

import os
import stat
import zlib
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from shadertool import limits
from shadertool.errors import UnreadableError
from shadertool.source.encodings import decode, encode, encode_like
from shadertool.source.text import SourceFile

T = TypeVar("T")
# What the workspaces of one run have worked out, each with what was seen and listed for it.
Shared = dict[Hashable, tuple[Any, dict[str, SourceFile | None], dict[str, str]]]
PACKAGE_FOLDERS = ("node_modules", "bower_components")
# After a folder's path, these stand for the names in it, and for all the files under it.
NAMES, TREE = "/*", "/**"
# In nanoseconds, more than one step of a file system's clock.
_FINE_TICK, _COARSE_TICK, _SECOND = 20_000_000, 2_000_000_000, 1_000_000_000


def read_source(path: str) -> SourceFile:
    return decode(path, read_bytes(path))


def read_bytes(path: str) -> bytes:
    """Stops just past the limit on a file's size. Raises UnreadableError."""
    try:
        is_too_large = size_of_regular_file(path) > limits.FILE_BYTES
        with open(path, "rb", buffering=-1 if is_too_large else 0) as file:
            return file.read(limits.FILE_BYTES + 1 if is_too_large else -1)
    except OSError as error:
        raise UnreadableError(f"{path}: cannot be read: {error.strerror}") from None


def size_of_regular_file(path: str) -> int:
    """Raises UnreadableError for a pipe or a device, where reading could hang the run."""
    status = os.stat(path)
    if not (stat.S_ISREG(status.st_mode) or path == os.devnull):
        raise UnreadableError(f"{path}: cannot be read: it is not a regular file")
    return status.st_size


def as_stored(path: str, text: str) -> bytes:
    """The bytes that this text would have in the file, whose encoding stays."""
    return encode_like(path, read_bytes(path), text) if os.path.isfile(path) else encode(text)


def names_in(folder: str) -> list[str]:
    """Sorted. There are none if the folder is missing or cannot be read."""
    try:
        return sorted(os.listdir(folder or "."))
    except (OSError, ValueError):
        return []


def all_files_under(top: str, with_hidden: bool = False) -> Iterator[str]:
    """In order, whatever Git ignores, but without packages, and by default without dot folders."""
    for folder, inner, names in os.walk(top):
        wanted = (each for each in inner if each not in (*PACKAGE_FOLDERS, ".git"))
        inner[:] = sorted(each for each in wanted if with_hidden or each[0] != ".")
        yield from filter(os.path.isfile, (os.path.join(folder, each) for each in sorted(names)))


def stamp_of_names(names: list[str]) -> str:
    return str(zlib.crc32(os.fsencode("/".join(names))))


def is_just_written(status: os.stat_result, now: int) -> bool:
    """Whether the file could be written again, and keep the times that it has."""
    tick = _FINE_TICK if status.st_mtime_ns % _SECOND else _COARSE_TICK
    return abs(now - max(status.st_mtime_ns, status.st_ctime_ns)) < tick


def bare_stem(path: str) -> str:
    """The file's name up to its first dot, as an import or an include may spell it."""
    return os.path.basename(path).partition(".")[0]


def is_inside(path: str, folder: str) -> bool:
    """Only the text of the paths counts. A folder is inside itself."""
    normal = os.path.normcase  # on Windows, Git says `C:/` where an editor says `c:\`
    return normal(os.path.join(path, "")).startswith(normal(os.path.join(folder, "")))


def relative_path(path: str, folder: str = "") -> str:
    """The path from the folder, or else the working one. On another drive it stays absolute."""
    try:
        return os.path.relpath(path, folder or ".")
    except ValueError:
        return os.path.abspath(path)


def folders_above(path: str) -> tuple[str, ...]:
    """Absolute, and the nearest first."""
    return _folders_above(os.path.abspath(path))


@lru_cache(maxsize=256)
def _folders_above(path: str) -> tuple[str, ...]:
    found = []
    while path != (path := os.path.dirname(path)):
        found.append(path)
    return tuple(found)


class Change(NamedTuple):
    path: str
    before: str | None  # None if there is no such file yet
    after: str


class Workspace:
    """The files that one job sees: the disk, overlaid with unsaved or already fixed text.

    `seen` records every file that was read or looked for. With `listed`, that is all that a
    result can depend on.
    """

    def __init__(
        self, overlay: Mapping[str, str] | None = None, shared: Shared | None = None
    ) -> None:
        """Workspaces that are given one `shared` must have one overlay."""
        self.overlay = {os.path.abspath(p): text for p, text in overlay.items()} if overlay else {}
        self._shared = {} if shared is None else shared
        self._answers: dict[Hashable, Any] = {}
        self.seen: dict[str, SourceFile | None] = {}
        self.lines: dict[tuple[str, int], str] = {}  # that are known without reading their files
        self.listed: dict[str, str] = {}  # a stamp for each folder's NAMES or TREE that counts

    @property
    def files_read(self) -> list[str]:
        return [path for path, file in self.seen.items() if file]

    def read(self, path: str) -> SourceFile:
        file = self.seen.get(path)
        if file is None:
            text = self.overlay.get(os.path.abspath(path)) if self.overlay else None
            file = read_source(path) if text is None else SourceFile(path, text)
            self.seen[path] = file
        return file

    def line(self, path: str, number: int) -> str:
        return self.lines.get((path, number)) or self.read(path).line(number)

    def find(self, path: str) -> SourceFile | None:
        """The file, or None if there is none."""
        # Recorded first, so that a file which cannot be read today is not forgotten.
        if file := self.seen.setdefault(path, None):
            return file
        if os.path.isfile(path) or (self.overlay and os.path.abspath(path) in self.overlay):
            return self.read(path)
        return None

    def names_in(self, folder: str) -> list[str]:
        names = names_in(folder)
        self.listed[folder + NAMES] = stamp_of_names(names)
        return names

    def once(self, key: Hashable, work_out: Callable[["Workspace"], T]) -> T:
        """Does the work once for all who share it. Each of them depends on what it looked at."""
        if key not in self._answers:
            if key not in self._shared:
                own = Workspace(shared=self._shared)
                own.overlay = self.overlay
                self._shared[key] = work_out(own), own.seen, own.listed
            self._answers[key], seen, listed = self._shared[key]
            self.seen |= {path: self.seen.get(path, file) for path, file in seen.items()}
            self.listed |= listed
        found: T = self._answers[key]
        return found
