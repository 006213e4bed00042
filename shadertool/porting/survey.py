"""A quick look at the files around a port, named or not: their stages, and what they refer to.

Nothing here analyses a shader, so a broken one is seen as well as a sound one.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from shadertool import limits
from shadertool.errors import ConfigError, InputError
from shadertool.extract.extraction import extract
from shadertool.extract.snippet import Snippet
from shadertool.formats.suffixes import format_of, namesake_path, sibling_paths, stage_by_suffix
from shadertool.glsl.code import Code
from shadertool.glsl.dialects.types import Stage
from shadertool.glsl.dialects.words import Target
from shadertool.glsl.includes import places, walk
from shadertool.glsl.patterns import MAIN, version_number
from shadertool.glsl.preprocess.lexer import without_comments
from shadertool.hosts.host import conventions_of
from shadertool.hosts.options import Options
from shadertool.js.script_files import format_in, is_minified
from shadertool.project.config import Configuration, shortest
from shadertool.project.index import ProjectIndex
from shadertool.project.stated import stated_vertex_file
from shadertool.project.walking import Entry, files_under
from shadertool.source.diagnostic import LimitExceeded
from shadertool.source.files import Workspace, read_source
from shadertool.source.roots import (
    holds_many_projects,
    project_root,
    repository_root,
)
from shadertool.source.text import SourceFile

_INCLUDE = re.compile(
    r"""#[ \t]*(?:include[ \t]*["<']?|pragma glslify:[^\r\n(]*\(["']?)([^\r\n"'>),;]+)"""
)
_OLDER = ("100", "110", "120", "130", "140", "150")
_PORTED_FROM = {"300es": (*_OLDER, "330"), "330": (*_OLDER, "300")}


@dataclass(eq=False)
class SurveyedFile:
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
) -> dict[str, SurveyedFile]:
    """The outline of each file in the entries' projects, by its real path."""
    paths = [entry.path for entry in entries]
    partners = (each for path in paths for each in (*sibling_paths(path), namesake_path(path)))
    paths += [each for each in partners if each and os.path.isfile(each)]  # even if Git ignores it
    for project in _projects({entry.folder for entry in entries}):
        paths += map(shortest, _files_in(project))
    by_real = {os.path.realpath(path): path for path in reversed(paths)}
    index = ProjectIndex(by_real, Workspace())
    outlines = {
        real: _outline(path, index, _options(path, configuration), target)
        for real, path in sorted(by_real.items())
    }
    for outline in outlines.values():
        if outline.stages:
            for real in included_by(outline, outlines) & outlines.keys():
                outline.varyings |= outlines[real].varyings
    return outlines


def included_by(outline: SurveyedFile, outlines: dict[str, SurveyedFile]) -> set[str]:
    """The real paths of all that it includes, directly or not."""

    def direct(real: str) -> set[str]:
        return outlines[real].includes if real in outlines else set()

    return outline.includes.union(walk(outline.includes, direct))


def _projects(folders: Iterable[str]) -> list[str]:
    """The outermost of the projects that the folders belong to. A repository counts as one."""
    found: list[str] = []
    for project in sorted({os.path.join(_widest_root(each), "") for each in folders}):
        if (
            not found
            or not project.startswith(found[-1])
            or holds_many_projects(os.path.dirname(found[-1]))
        ):
            found.append(project)
    return found


def _files_in(project: str) -> Iterator[str]:
    if not holds_many_projects(os.path.dirname(project)):
        yield from files_under(project)
        return
    with suppress(OSError):
        paths = [os.path.join(project, name) for name in os.listdir(project) if format_of(name)]
        yield from filter(os.path.isfile, paths)


def _widest_root(folder: str) -> str:
    repository = repository_root(folder)
    if repository and not holds_many_projects(repository):
        return repository
    return project_root(os.path.join(folder, "any file"))


def _options(path: str, configuration: Configuration) -> Options:
    with suppress(ConfigError):
        return configuration.settings(path).options
    return Options()


def _included(path: str, name: str, index: ProjectIndex, options: Options) -> list[str]:
    if found := next(filter(os.path.isfile, places(name, path, options.include_paths)), None):
        return [os.path.realpath(found)]
    return index.meant_by(name if "/" in name else f"./{name}", os.path.realpath(path))


def _outline(path: str, index: ProjectIndex, options: Options, target: Target) -> SurveyedFile:
    outline = SurveyedFile(path, format_of(path) in ("glsl", None))
    if outline.is_shader_file:
        outline.stated_vertex = stated_vertex_file(options.pairs, path)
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
        outline.mentions.update(index.named_by(os.path.realpath(path)))
    for snippet in _snippets(file):
        code = without_comments(snippet.excerpt.text)
        for name in _INCLUDE.findall(code):
            outline.includes.update(_included(path, name.strip(), index, options))
        stage: Stage = "vertex" if "gl_Position" in code else snippet.label or "fragment"
        with suppress(LimitExceeded):
            keyword = "out" if stage == "vertex" else "in"
            outline.varyings.update(Code(snippet.excerpt).varyings(keyword))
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
