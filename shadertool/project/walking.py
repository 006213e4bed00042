"""Walks a folder for the user's own files, and leaves out what Git or the settings ignore."""

import os
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

from shadertool.errors import InputError
from shadertool.formats.suffixes import (
    format_of,
    is_other_json,
)
from shadertool.project.config import Configuration, matcher
from shadertool.source.files import (
    PACKAGE_FOLDERS,
    folders_above,
    is_inside,
    read_source,
)
from shadertool.source.roots import repository_root

IGNORED = "ignored by Git"
_BUILD_OUTPUT = "build output"
_BUILD_FOLDERS = ("dist", "build", "out", ".next", ".nuxt", ".output", ".svelte-kit")
_BUNDLER_SETTINGS = ("vite.config.", "next.config.", "nuxt.config.", "webpack.config.")
_NEVER_ENTERED = (*PACKAGE_FOLDERS, ".git", ".hg", ".svn", "__pycache__")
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


def files_under(folder: str) -> Iterator[str]:
    """Every file of a kind that we read, whether or not a configuration excludes it."""
    return (path for path, _ in Walk(None, Found()).files(folder))


def files_and_outputs_under(folder: str) -> Iterator[str]:
    """The same as `files_under`, and also the build output that Git does not ignore."""
    found = Found()
    yield from (path for path, _ in Walk(None, found).files(folder))
    for each in found.passed_over:
        if each.reason == _BUILD_OUTPUT:
            yield from files_under(each.path)


class Walk:
    """Finds the user's own files in a folder. With `only`, it looks at no others than those.

    Of JSON it gives only Shadertoy's exports, unless it is `with_data`.
    """

    def __init__(
        self,
        configuration: Configuration | None,
        found: Found,
        only: Iterable[str] = (),
        with_data: bool = False,
    ) -> None:
        self._configuration, self._found, self._with_data = configuration, found, with_data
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
            elif _is_build_output(child, children):
                self._found.passed_over.append(PassedOver(path, _BUILD_OUTPUT))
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
        return bool(self._only or format_of(path)) and (self._with_data or not is_other_json(path))


def _is_build_output(child: os.DirEntry[str], siblings: list[os.DirEntry[str]]) -> bool:
    """Whether it is what a package's build makes of the sources beside it."""
    if child.name not in _BUILD_FOLDERS or not child.is_dir():
        return False
    names = {each.name for each in siblings}
    has_sources = "src" in names or any(each.startswith(_BUNDLER_SETTINGS) for each in names)
    return "package.json" in names and has_sources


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
    """The ignore rules of the repository around a folder. A named folder is entered anyway."""
    whole, top = os.path.abspath(root), repository_root(root)
    above = [each for each in folders_above(whole) if top and is_inside(each, top)]
    ignores = [each for folder in reversed(above) for each in _ignores_in(folder)]
    return [each for each in ignores if not _is_ignored(whole + "/", [each])]
