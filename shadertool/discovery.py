"""Which files a command works on."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from shadertool.config import Configuration, matcher
from shadertool.errors import InputError
from shadertool.extract.formats import SUFFIXES, format_of, is_minified, program_key, suffix_of
from shadertool.extract.listing import ENTRY_POINT
from shadertool.text.files import Workspace, read_source

_NEVER_ENTERED = ("node_modules", "bower_components", ".git", ".hg", ".svn", "__pycache__")
_Ignores = list[tuple[str, Callable[[str], bool | None]]]


class Entry(NamedTuple):
    path: str
    root: str | None  # the folder that was walked, or None if the file was named

    @property
    def relative(self) -> str:
        """Its place in a folder that mirrors the input."""
        return os.path.relpath(self.path, self.root) if self.root else os.path.basename(self.path)


@dataclass(eq=False, repr=False)
class Found:
    """The files to work on, and what was passed over."""

    entries: list[Entry] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    excluded: int = 0


def discover(
    paths: Iterable[str],
    configuration: Configuration,
    unsaved: Iterable[str] = (),
    hook: bool = False,
) -> Found:
    """With `hook`, the configuration's excludes hold even for files that are named."""
    found, entries = Found(), dict[str, Entry]()
    for path in paths:
        if path in unsaved:
            entries[path] = Entry(path, None)
        elif os.path.isdir(path):
            for each in _walk(os.path.normpath(path), _ignores_above(path), configuration, found):
                entries.setdefault(os.path.abspath(each), Entry(each, path))
        elif not os.path.exists(path):
            found.failures.append(f"{path}: there is no such file or folder")
        elif hook and configuration.excludes(path):
            found.excluded += 1
        else:
            entries[os.path.abspath(path)] = Entry(os.path.normpath(path), None)
    found.entries = list(entries.values())
    return found


def grouped(entries: Iterable[Entry]) -> list[list[Entry]]:
    """Shader files of one stem stay together, so that their program is analysed once."""
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        is_shader = format_of(entry.path) == "glsl"
        groups.setdefault(program_key(entry.path) if is_shader else entry.path, []).append(entry)
    return list(groups.values())


def is_worth_reading(entry: Entry, workspace: Workspace) -> bool:
    """Raises InputError for a file that was surely meant, and cannot be read."""
    try:
        file = workspace.read(entry.path)
    except InputError as error:
        is_surely_meant = entry.root is None or suffix_of(entry.path) in ("vert", "frag", "glsl")
        if is_surely_meant or (format_of(entry.path) == "glsl" and "binary" not in str(error)):
            raise
        if "cannot be read" in str(error) or (
            "UTF-16" in str(error) and format_of(entry.path) == "html"
        ):
            raise
        return False
    if (
        not format_of(entry.path)
        and not workspace.overlay
        and not re.search(ENTRY_POINT, file.text)
    ):
        listed = ", ".join(f".{suffix}" for suffix in SUFFIXES)
        raise InputError(f"{entry.path}: is not a shader; shadertool reads {listed}")
    return not is_minified(file) or (entry.root is None and ".min." not in entry.path)


def _walk(
    folder: str, ignores: _Ignores, configuration: Configuration, found: Found
) -> Iterator[str]:
    try:
        children = sorted(os.scandir(folder), key=lambda child: child.name)
    except OSError as error:
        found.failures.append(f"{folder}: cannot be read: {error.strerror}")
        return
    names = {child.name for child in children}
    if "pyvenv.cfg" in names:
        return
    whole = os.path.abspath(folder)
    if ".gitignore" in names:
        ignores = [*ignores, *_ignores_in(whole)]
    for child in children:
        path = child.name if folder == "." else child.path
        is_folder = child.is_dir(follow_symlinks=False)
        is_wanted = (
            child.name not in _NEVER_ENTERED if is_folder else format_of(path) and child.is_file()
        )
        if not is_wanted or _is_ignored(os.path.join(whole, child.name) + "/" * is_folder, ignores):
            continue
        if configuration.excludes(path, is_folder):
            found.excluded += 1
        elif is_folder:
            yield from _walk(path, ignores, configuration, found)
        else:
            yield path


def _is_ignored(path: str, ignores: _Ignores) -> bool:
    for folder, matches in reversed(ignores):
        if (verdict := matches(path[len(folder) :].lstrip(os.sep))) is not None:
            return verdict
    return False


def _ignores_in(folder: str) -> _Ignores:
    try:
        text = read_source(os.path.join(folder, ".gitignore")).text
    except InputError:
        return []
    return [(folder, matcher(tuple(text.removeprefix("\ufeff").splitlines())))]


def _ignores_above(root: str) -> _Ignores:
    """Those of the repository around the folder. A folder that is named is entered all the same."""
    whole = folder = os.path.abspath(root)
    above = []
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return []
        above.append(folder)
    ignores = [each for folder in reversed(above) for each in _ignores_in(folder)]
    return [each for each in ignores if not _is_ignored(whole + "/", [each])]
