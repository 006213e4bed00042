"""Which files a command works on."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

from shadertool.errors import InputError, Obstacle, UnreadableError
from shadertool.formats.suffixes import (
    SCRIPT_FORMATS,
    SUFFIXES,
    format_of,
    is_other_json,
    program_key,
    suffix_of,
)
from shadertool.hosts.host import conventions_of
from shadertool.js.script_files import is_minified
from shadertool.project.config import Configuration, matcher
from shadertool.source.files import (
    PACKAGE_FOLDERS,
    Workspace,
    is_inside,
    read_source,
    relative_path,
)
from shadertool.source.text import SourceFile

IGNORED = "ignored by Git"
_NEVER_ENTERED = (*PACKAGE_FOLDERS, ".git", ".hg", ".svn", "__pycache__")
_OBSTACLES: dict[Obstacle, str] = {"too-large": "too large", "binary": "not text"}
# In Shift-JIS, GBK and Big5, a character's second byte can be that of a backslash or a backtick.
_AMBIGUOUS_BYTE = r"""[\udc80-\udcff](?:`|\\[\r\n"'\\])"""
_Ignores = list[tuple[str, Callable[[str], bool | None]]]


class Entry(NamedTuple):
    path: str
    root: str | None  # the folder that was walked, or None if the file was named

    @property
    def relative(self) -> str:
        """Its place in a folder that mirrors the input."""
        return os.path.relpath(self.path, self.root) if self.root else os.path.basename(self.path)

    @property
    def named(self) -> str:
        """What the user named to get it: the folder, or the file itself."""
        return self.root or self.path

    @property
    def folder(self) -> str:
        """The folder that what is written beside it must stay in."""
        return self.root or os.path.dirname(self.path) or "."


class PassedOver(NamedTuple):
    """A file or folder that may hold shaders, and was not read."""

    path: str
    reason: str  # short, since the summary lists each reason


class Found:
    """The files to work on, and what was passed over."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.failures: list[str] = []
        self.excluded = 0
        self.passed_over: list[PassedOver] = []


def discover(
    paths: Iterable[str],
    configuration: Configuration,
    unsaved: Iterable[str] = (),
    exclude_named: bool = False,
    hook: bool = False,
) -> Found:
    """The files at and under the paths.

    With `exclude_named`, the configuration's excludes hold even for files that are named. With
    `hook`, a program named the files, and each counts only as it would in a walk of `.`.
    """
    found, entries = Found(), dict[str, Entry]()
    offered = []
    for path in paths:
        if path in unsaved:
            entries[path] = Entry(path, None)
        elif hook and _is_file_below_here(path):
            offered.append(relative_path(path))
        elif os.path.isdir(path):
            for each, whole in _Walk(configuration, found).files(path):
                entries.setdefault(whole, Entry(each, path))
        elif not os.path.exists(path):
            found.failures.append(f"{path}: there is no such file or folder")
        elif exclude_named and configuration.excludes(path):
            found.excluded += 1
        else:
            entries[os.path.abspath(path)] = Entry(os.path.normpath(path), None)
    if offered:
        for each, whole in _Walk(configuration, found, only=offered).files("."):
            entries.setdefault(whole, Entry(each, "."))
    found.entries = list(entries.values())
    return found


def files_under(folder: str) -> Iterator[str]:
    """Every file of a kind that we read, whether or not a configuration excludes it."""
    return (path for path, _ in _Walk(None, Found()).files(folder))


def _is_file_below_here(path: str) -> bool:
    is_file = os.path.islink(path) or os.path.isfile(path)
    return is_file and is_inside(os.path.abspath(path), os.getcwd())


def grouped(entries: Iterable[Entry]) -> list[list[Entry]]:
    """Shader files of one stem stay together, so that their program is analysed once."""
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        is_shader = format_of(entry.path) == "glsl"
        groups.setdefault(program_key(entry.path) if is_shader else entry.path, []).append(entry)
    return list(groups.values())


def is_worth_reading(entry: Entry, workspace: Workspace, passed_over: list[PassedOver]) -> bool:
    """A file that is left out for anything but its kind is added to `passed_over`.

    Raises InputError for a file that was surely meant, and cannot be read.
    """
    try:
        file = workspace.read(entry.path)
    except UnreadableError as error:
        if _was_surely_meant(entry, error.obstacle):
            raise
        if format_of(entry.path):
            passed_over.append(PassedOver(entry.path, _OBSTACLES[error.obstacle]))
        return False
    if format_of(entry.path) == "shadertoy" and '"renderpass"' not in file.text:
        if entry.root is None:
            raise InputError(f"{entry.path}: is not a shader, nor an export from Shadertoy")
        return False
    if entry.root is not None and is_minified(file):
        passed_over.append(PassedOver(entry.path, "minified"))
        return False
    if format_of(entry.path) or workspace.overlay or conventions_of().entry_point.search(file.text):
        _refuse_ambiguous_bytes(file)
        return True
    if entry.root is None:
        listed = ", ".join(f".{suffix}" for suffix in SUFFIXES)
        raise InputError(f"{entry.path}: is not a shader; shadertool reads {listed}")
    return False


def _refuse_ambiguous_bytes(file: SourceFile) -> None:
    """A script has the encoding of whichever page loads it."""
    if file.text.isascii() or format_of(file.path) not in SCRIPT_FORMATS:
        return
    found = re.search(_AMBIGUOUS_BYTE, file.text)
    if found and conventions_of().entry_point.search(file.text):
        raise InputError(
            f"{file.path}:{file.position(found.start())[0]}: is not UTF-8, and the meaning of this"
            " line depends on which encoding it is; save the file as UTF-8"
        )


def _was_surely_meant(entry: Entry, obstacle: Obstacle) -> bool:
    if entry.root is None or obstacle == "inaccessible":
        return True
    if format_of(entry.path) == "glsl":
        return obstacle != "binary" or suffix_of(entry.path) in ("vert", "frag", "glsl")
    return obstacle == "encoding"


class _Walk:
    """Finds the user's own files in a folder. With `only`, it looks at no others than those."""

    def __init__(
        self, configuration: Configuration | None, found: Found, only: Iterable[str] = ()
    ) -> None:
        self._configuration, self._found = configuration, found
        self._only = set()
        for path in only:
            while path:
                self._only.add(path)
                path = os.path.dirname(path)

    def files(self, root: str) -> Iterator[tuple[str, str]]:
        """The path of each from the root as that was given, and its absolute path."""
        return self._files(os.path.normpath(root), _ignores_above(root))

    def _files(self, folder: str, ignores: _Ignores) -> Iterator[tuple[str, str]]:
        try:
            children = sorted(os.scandir(folder), key=attrgetter("name"))
        except OSError as error:
            self._found.failures.append(f"{folder}: cannot be read: {error.strerror}")
            return
        whole = os.path.abspath(folder)
        if any(child.name == ".gitignore" for child in children):
            ignores = [*ignores, *_ignores_in(whole)]
        inside = os.path.join(whole, "")
        for child in children:
            path = child.name if folder == "." else child.path
            is_folder = child.is_dir(follow_symlinks=False)
            if not self._wants(child, path, is_folder):
                continue
            if ignores and _is_ignored(inside + child.name + ("/" if is_folder else ""), ignores):
                self._found.passed_over.append(PassedOver(path, IGNORED))
            elif self._configuration and self._configuration.excludes(path, is_folder):
                self._found.excluded += 1
            elif is_folder:
                yield from self._files(path, ignores)
            elif child.is_file(follow_symlinks=False) or os.path.isfile(path):
                yield path, inside + child.name
            else:
                reason = "a link to a folder" if os.path.isdir(path) else "not a regular file"
                self._found.passed_over.append(PassedOver(path, reason))

    def _wants(self, child: os.DirEntry[str], path: str, is_folder: bool) -> bool:
        if self._only and path not in self._only:
            return False
        if is_folder or (child.is_symlink() and os.path.isdir(path)):
            is_environment = os.path.exists(os.path.join(path, "pyvenv.cfg"))
            return child.name not in _NEVER_ENTERED and not is_environment
        # A hook may have been told to pass files of other suffixes too.
        return bool(self._only or format_of(path)) and not is_other_json(path)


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
