"""A quick look at the files around a port, named or not: their stages, and what they refer to.

Nothing here analyses a shader, so a broken one is seen as well as a sound one.
"""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from shadertool import limits
from shadertool.errors import ConfigError, InputError
from shadertool.extract.extraction import extract
from shadertool.extract.snippet import Snippet
from shadertool.formats.suffixes import format_of, namesake_path, sibling_paths, stage_by_suffix
from shadertool.glsl.dialects.types import Stage
from shadertool.glsl.dialects.words import Target
from shadertool.glsl.includes import places, walk
from shadertool.glsl.preprocess.lexer import without_comments
from shadertool.glsl.signs import MAIN, version_number
from shadertool.hosts.host import conventions_of
from shadertool.hosts.options import Options
from shadertool.js.application import import_spellings
from shadertool.js.script_files import format_in, is_minified
from shadertool.project.config import FILE_NAME, Configuration, shortest
from shadertool.project.discovery import Entry, files_under
from shadertool.project.stated import stated_vertex_file
from shadertool.source.files import read_source
from shadertool.source.text import SourceFile

_INCLUDE = re.compile(
    r"""#[ \t]*(?:include[ \t]*["<']?|pragma glslify:[^\r\n(]*\(["']?)([^\r\n"'>),;]+)"""
)
_QUOTED_PATH = re.compile(r"""["'`=]([\w@~$./-][\w@~$./ -]{0,200})(?:\?\w+)?(?=["'`>])""")
_PORTED_FROM = {"300es": ("100",), "330": ("100", "300")}
_NAMES = r"\s+(?:(?:low|medium|high)p\s+)?\w+\s+([\w\s,\[\]]{1,400})"
_VARYINGS = {
    "vertex": re.compile(rf"\bvarying{_NAMES}|\bout{_NAMES};"),
    "fragment": re.compile(rf"\bvarying{_NAMES}|\bin{_NAMES};"),
}


@dataclass(eq=False)
class Outline:
    """What the survey knows of one file. Other files are given by their real paths."""

    path: str
    is_shader_file: bool
    stages: list[Stage] = field(default_factory=list)  # of its shaders that are still to be ported
    has_main: bool = False  # if not, a host supplies the other stage
    stated_vertex: str | None = None  # that the configuration pairs it with
    varyings: set[str] = field(default_factory=set)
    includes: set[str] = field(default_factory=set)
    mentions: set[str] = field(default_factory=set)  # what a script or page imports or loads


def survey(
    entries: list[Entry], configuration: Configuration, target: Target
) -> dict[str, Outline]:
    """The outline of each file in the entries' projects, by its real path."""
    paths = [entry.path for entry in entries]
    partners = (each for path in paths for each in (*sibling_paths(path), namesake_path(path)))
    paths += [each for each in partners if each and os.path.isfile(each)]  # even if Git ignores it
    for project in _projects({entry.folder for entry in entries}):
        paths += map(shortest, _files_in(project))
    by_real = {os.path.realpath(path): path for path in reversed(paths)}
    finder = _Finder(by_real, configuration)
    outlines = {real: _outline(path, finder, target) for real, path in sorted(by_real.items())}
    for outline in outlines.values():
        if outline.stages:
            for real in included_by(outline, outlines) & outlines.keys():
                outline.varyings |= outlines[real].varyings
    return outlines


def included_by(outline: Outline, outlines: dict[str, Outline]) -> set[str]:
    """The real paths of all that it includes, directly or not."""

    def direct(real: str) -> set[str]:
        return outlines[real].includes if real in outlines else set()

    return outline.includes.union(walk(outline.includes, direct))


def _projects(folders: Iterable[str]) -> list[str]:
    """The outermost of the projects that the folders belong to."""
    found: list[str] = []
    for project in sorted({os.path.join(_project(each), "") for each in folders}):
        if not found or not project.startswith(found[-1]) or _holds_everything(found[-1]):
            found.append(project)
    return found


def _files_in(project: str) -> Iterator[str]:
    if not _holds_everything(project):
        yield from files_under(project)
        return
    with suppress(OSError):
        paths = [os.path.join(project, name) for name in os.listdir(project) if format_of(name)]
        yield from filter(os.path.isfile, paths)


def _holds_everything(folder: str) -> bool:
    """Whether it is the root, home or temporary folder, whose subfolders are unrelated."""
    whole = os.path.abspath(folder)
    return whole in (os.path.dirname(whole), os.path.expanduser("~"), tempfile.gettempdir())


def _project(folder: str) -> str:
    """The repository, or else the package, or else the working folder, that holds this folder."""
    above = [os.path.abspath(folder)]
    while not _holds_everything(parent := os.path.dirname(above[-1])):
        above.append(parent)
    for marks in ([".git"], [FILE_NAME, "package.json"]):
        for each in above:
            if any(os.path.exists(os.path.join(each, mark)) for mark in marks):
                return each
    return os.getcwd() if os.getcwd() in above else above[0]


class _Finder:
    """Turns a name that is written in one file into the real paths of those that it may mean."""

    def __init__(self, files: Iterable[str], configuration: Configuration) -> None:
        self._files, self._configuration = set(files), configuration
        self._by_name: dict[str, list[str]] = {}
        for real in self._files:
            self._by_name.setdefault(os.path.basename(real), []).append(real)

    def options(self, path: str) -> Options:
        with suppress(ConfigError):
            return self._configuration.settings(path).options
        return Options()

    def included(self, path: str, name: str) -> list[str]:
        search = self.options(path).include_paths
        if found := next(filter(os.path.isfile, places(name, path, search)), None):
            return [os.path.realpath(found)]
        return self._ending_in([name, f"{name}.glsl"])

    def mentioned(self, path: str, name: str) -> list[str]:
        if "/" not in name and not format_of(name):
            return []
        names = [each for each in import_spellings(name) if os.path.basename(each) in self._by_name]
        for each in names:
            real = os.path.realpath(os.path.join(os.path.dirname(path), each))
            if real in self._files:
                return [real]
        # An alias such as `@/`, or an address that starts from the page and not from the script.
        return self._ending_in([re.sub(r"^[@~$]\w*/", "", each) for each in names])

    def _ending_in(self, names: list[str]) -> list[str]:
        tails = [os.sep + os.path.normpath(name.lstrip("./")) for name in names]
        return [
            real
            for tail in tails
            for real in self._by_name.get(os.path.basename(tail), ())
            if real.endswith(tail)
        ]


def _outline(path: str, finder: _Finder, target: Target) -> Outline:
    outline = Outline(path, format_of(path) in ("glsl", None))
    if outline.is_shader_file:
        outline.stated_vertex = stated_vertex_file(finder.options(path).pairs, path)
    try:
        file = read_source(path)
    except InputError:
        # A shader that cannot be read is still somebody's partner.
        if named := stage_by_suffix(path):
            outline.stages, outline.has_main = [named], True
        return outline
    form = format_in(file) or "glsl"
    outline.is_shader_file = form == "glsl"
    if is_minified(file) or form == "shadertoy":
        return outline
    if form not in ("glsl", "markdown"):
        for name in set(_QUOTED_PATH.findall(file.text)):
            outline.mentions.update(finder.mentioned(path, name))
    for snippet in _snippets(file):
        code = without_comments(snippet.excerpt.text)
        for name in _INCLUDE.findall(code):
            outline.includes.update(finder.included(path, name.strip()))
        stage: Stage = "vertex" if "gl_Position" in code else snippet.label or "fragment"
        declared = " ".join(map("".join, _VARYINGS[stage].findall(code)))
        outline.varyings.update(re.findall(r"[A-Za-z_]\w*", declared))
        if _awaits_port(snippet, code, target):
            outline.stages.append(stage)
        outline.has_main |= bool(MAIN.search(code))
    return outline


def _snippets(file: SourceFile) -> list[Snippet]:
    """Most files in a project hold no shader, and are not worth parsing."""
    conventions = conventions_of()
    sign = f"{conventions.entry_point.pattern}|#include"
    if format_of(file.path) != "glsl" and not re.search(sign, file.text):
        return []
    with limits.deep_recursion(), suppress(RecursionError, InputError):
        return extract(file, conventions).snippets
    return []


def _awaits_port(snippet: Snippet, code: str, target: Target) -> bool:
    """Whether it is a whole shader that is not yet in the target's dialect."""
    has_entry = snippet.container.conventions.entry_point.search(code)
    is_whole = has_entry or (snippet.label and _INCLUDE.search(code))
    return bool(is_whole) and version_number(code) in _PORTED_FROM[target]
