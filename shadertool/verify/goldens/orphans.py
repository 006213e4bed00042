"""Goldens that no case draws. Each fails the run, since a typo can make a shader vanish."""

import os
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from shadertool.project.config import Configuration
from shadertool.project.walking import IGNORED, Found
from shadertool.source.files import PACKAGE_FOLDERS, is_inside, names_in
from shadertool.verify.goldens import places
from shadertool.verify.goldens.case import CaseResult
from shadertool.verify.goldens.golden import is_golden
from shadertool.verify.goldens.places import GoldenLayout
from shadertool.writing.writer import Writer


class Orphan(NamedTuple):
    path: str
    problem: str
    prunable_within: str | None  # the folder that a removal must not leave; None if it has to stay


class _Folder(NamedTuple):
    """A folder of goldens."""

    shaders: str  # the folder of the shaders that they belong to
    bound: str | None  # None if only some files there were named, and not the folder


class OrphanSearch:
    """Looks at the goldens of the files and folders that were named."""

    def __init__(
        self, paths: list[str], found: Found, configuration: Configuration, writer: Writer
    ) -> None:
        self._roots, self._entries = list(filter(os.path.isdir, paths)), found.entries
        self._configuration, self._writer = configuration, writer
        self._in_run = {os.path.abspath(each.path) for each in found.entries}
        self._ignored = [os.path.abspath(e.path) for e in found.passed_over if e.reason == IGNORED]

    def orphans(self, results: list[CaseResult]) -> Iterator[Orphan]:
        # A golden may be claimed through a link to it, or to its folder.
        claimed = {_in_real_folder(path) for result in results for path in result.goldens}
        programs = set(map(places.program_part, claimed))
        # A shader with errors may have outputs that could not be seen.
        unsure = (path for result in results if result.errors for path in result.goldens)
        with_errors = {places.program_part(_in_real_folder(path)) for path in unsure}
        claimed |= set(map(os.path.realpath, claimed))
        unread = {os.path.abspath(result.unread) for result in results if result.unread}
        for golden_folder, folder in self._folders().items():
            neighbours = names_in(folder.shaders)
            for name in names_in(golden_folder):
                path = os.path.normpath(os.path.join(golden_folder, name))
                if not _may_be_a_golden(path) or _in_real_folder(path) in claimed:
                    continue
                claimed.add(_in_real_folder(path))
                owners = [os.path.join(folder.shaders, e) for e in places.owners(name, neighbours)]
                program = places.program_part(_in_real_folder(path))
                if places.is_named_after_a_shader(path, folder.shaders):
                    program = ""  # `logo@2x.png` is no case of `logo.frag` then
                if unread.isdisjoint(map(os.path.abspath, owners)) and program not in with_errors:
                    yield from self._judged(path, folder, owners, program in programs)

    def _judged(
        self, path: str, folder: _Folder, owners: list[str], has_program: bool
    ) -> Iterator[Orphan]:
        is_prunable = is_golden(path) and not self._writer.is_protected(path)
        if has_program:
            gone = "its shader has no such case or output"
            if is_prunable:
                yield Orphan(path, f"{gone}; --prune removes it", folder.bound or folder.shaders)
            elif not self._writer.is_protected(path):
                yield Orphan(path, f"{gone}; delete it if that is meant", None)
        elif tested := [each for each in owners if self._is_in_run(each, folder)]:
            problem = (
                f"no such shader was found in {os.path.normpath(tested[0])}; look there for a"
                " typo, as in `void main`, or delete this golden if the shader is gone"
            )
            yield Orphan(path, problem, None)
        elif not owners and is_prunable and folder.bound and not self._is_left_out(folder.shaders):
            yield Orphan(path, "its shader is gone; --prune removes it", folder.bound)

    def _is_in_run(self, path: str, folder: _Folder) -> bool:
        """False for a shader that is excluded or ignored. It still has a right to its goldens."""
        is_walked = bool(folder.bound) and not self._is_left_out(path)
        return is_walked or os.path.abspath(path) in self._in_run

    def _is_left_out(self, path: str) -> bool:
        """Whether it is excluded or ignored, as a build's copy of the shaders may be."""
        is_ignored = any(is_inside(os.path.abspath(path), each) for each in self._ignored)
        return is_ignored or self._configuration.excludes(path, os.path.isdir(path))

    def _folders(self) -> dict[str, _Folder]:
        found: dict[str, _Folder] = {}
        for entry in self._entries:
            shaders = os.path.dirname(entry.path) or "."
            layout = places.layout_of(entry.path, self._configuration)
            for each in layout.in_use(shaders):
                found[each.folder_for(shaders)] = _Folder(shaders, None)
        for root in self._roots:
            layouts = set()
            for shaders in _folders_under(root):
                layout = places.layout_of(os.path.join(shaders, "_"), self._configuration)
                layouts.add(layout)
                if GoldenLayout() in layout.in_use(shaders):
                    found[GoldenLayout().folder_for(shaders)] = _Folder(shaders, root)
            for layout in layouts - {GoldenLayout()}:
                for folder in _folders_under(layout.store):
                    shaders = layout.shader_folder(folder)
                    if is_inside(os.path.abspath(shaders), os.path.abspath(root)):
                        found[layout.folder_for(shaders)] = _Folder(shaders, layout.project)
        return found


def sharing_goldens(results: list[CaseResult]) -> Iterator[CaseResult]:
    """A failure for each golden that two cases claim, as `a@b.frag` and case `b` of `a.frag` do."""
    counts = Counter(_in_real_folder(path) for result in results for path in result.goldens)
    for path, count in counts.items():
        if count > 1 and os.path.exists(path):
            cases = [e for e in results if path in map(_in_real_folder, e.goldens)]
            labels = " and ".join(each.label for each in cases)
            problem = f"{labels} have this one golden; rename a file or a case"
            yield CaseResult(cases[0].goldens[0], "failed", [problem])


def _in_real_folder(path: str) -> str:
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)


def _folders_under(root: str) -> Iterator[str]:
    for folder, inner, files in os.walk(root):
        inner[:] = sorted(
            name for name in inner if name not in (*PACKAGE_FOLDERS, places.RUNS) and name[0] != "."
        )
        if "pyvenv.cfg" in files:
            inner.clear()
        yield folder


def _may_be_a_golden(path: str) -> bool:
    is_by_product = path.endswith(tuple(f".{kind}.png" for kind in places.BY_PRODUCTS))
    return path.endswith(".png") and (not is_by_product or is_golden(path))
