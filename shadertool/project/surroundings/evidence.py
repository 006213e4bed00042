"""Questions about a project as a whole. Files are read and parsed only as a question needs them."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from shadertool import limits
from shadertool.errors import InputError
from shadertool.formats.conventions import Conventions
from shadertool.formats.suffixes import format_of
from shadertool.hosts.host import Host
from shadertool.project.listing import Listing, listing_of
from shadertool.project.surroundings.file_summary import FileSummary, has_words
from shadertool.source.encodings import encode
from shadertool.source.files import folders_above, read_source

_GLSL_SIGNS = ("vec2", "vec3", "vec4", "uniform ", "#define", "#extension", "#version", "float ")
_OPEN_DEFINE = re.compile(r"#define +(?:\$\{|[\"'])")
_SIGNS_BLANKED = re.sub(rb"[^\w\\\x80-\xff]", b" ", bytes(range(256)))
_NEAREST_FILES = 40  # that are asked about one name
_BUNDLES = 2  # the same; most are other builds of the same code
_NEIGHBOURS = 12
_MANY = 3
_PROJECTS_KEPT = 2


class Use(NamedTuple):
    """How many of the nearest whole shaders that have a name use it in each way."""

    borrowers: int  # that do not declare it
    owners: int


class Project:
    def __init__(self, listing: Listing, conventions: Conventions) -> None:
        self.listing, self.conventions = listing, conventions
        self._having: dict[tuple[str, bool], list[FileSummary]] = {}
        self._parts_having: dict[str, list[FileSummary]] = {}
        self._leans: dict[tuple[str, Host], bool] = {}

    @cached_property
    def has_scripts(self) -> bool:
        """Without code of some kind, nothing can be put in front of a shader."""
        return self.listing.has_manifest or any(_is_script(path) for path in self.listing.sizes)

    @cached_property
    def _outlines(self) -> list[FileSummary]:
        """Past the limit, the largest files are left out."""
        found, room, sizes = [], limits.PROJECT_BYTES, self.listing.sizes
        for path in sorted(sizes, key=sizes.__getitem__):
            if (_is_script(path) or format_of(path) == "glsl") and (room := room - sizes[path]) > 0:
                with suppress(InputError):
                    found.append(FileSummary(read_source(path), self.conventions))
        return found

    @cached_property
    def _with_glsl(self) -> list[FileSummary]:
        return [
            each
            for each in self._outlines
            if each.is_shader_file or any(map(each.file.text.__contains__, _GLSL_SIGNS))
        ]

    @cached_property
    def _parts(self) -> list[FileSummary]:
        """The files whose GLSL may go in front of a shader."""
        return [each for each in self._with_glsl if not (each.is_shader_file and each.has_main)]

    @cached_property
    def vocabulary(self) -> list[str]:
        """The words in its files of GLSL, other than bundles."""
        # Splitting is far quicker than the pattern, which then meets each stretch only once.
        stretches: set[bytes] = set()
        for outline in self._with_glsl:
            if not outline.is_bundle:
                stretches.update(encode(outline.file.text).translate(_SIGNS_BLANKED).split())
        text = b" ".join(stretches).decode("utf-8", "replace")
        return sorted(set(re.findall(r"\\[nrt]|[A-Za-z_]\w{3,}", text)))

    def declarer_of(self, name: str, path: str, in_bundles: bool) -> str | None:
        """A file that declares the name in text that may go in front of the shader at `path`."""
        if name not in self._parts_having:
            self._parts_having[name] = _having(self._parts, name)
        parts = self._parts_having[name]
        for outline in _nearest(parts, path):
            if outline.offers(name) and not self._is_included_by_a_shader(outline):
                return outline.file.path
        bundles = [each for each in parts if each.is_bundle and each.file.path != path]
        for outline in bundles[:_BUNDLES] if in_bundles else ():
            if outline.offers_as_a_bundle(name):
                return outline.file.path
        return None

    def use_of(self, name: str, path: str) -> Use:
        borrowers, owners = set(), set()
        for outline in _nearest(self._files_having(name), path):
            for shader in outline.shaders:
                if name in shader.borrowed:
                    borrowers.add(shader.identity)
                elif name in shader.owned:
                    owners.add(shader.identity)
            if len(owners) > _MANY * max(len(borrowers), 1) or len(borrowers) > _MANY**2:
                break
        return Use(len(borrowers), len(owners))

    def script_with(self, words: str, path: str) -> str | None:
        """A script that has these words of GLSL in a string that is no whole shader."""
        nearest = _nearest((e for e in self._files_having(words) if not e.is_shader_file), path)
        return next((each.file.path for each in nearest if each.has_loose_text(words)), None)

    def script_defining(self, name: str, path: str, is_macro: bool) -> str | None:
        """A script that seems to make the name a macro. `is_macro` says that it is used as one."""
        is_compound = not name.islower() or "_" in name  # `time` is in any script, by chance
        if not (self.has_scripts and (is_macro or is_compound)):
            return None
        having = [each for each in self._files_having(name, False) if not each.is_shader_file]
        for outline in _nearest(having, path):
            mentions = outline.mentions(name)
            if "uniform" in mentions:
                return None
            if "define" in mentions or (mentions and (is_macro or self._writes_defines(path))):
                return outline.file.path
        return None

    def definer_of(self, word: str, path: str) -> str | None:
        """A file that makes a word of GLSL a macro, in text that may go in front of a shader."""
        line = re.compile(rf"#[ \t]*define[ \t]+{word}\b")
        having = _having(self._parts, word)
        lines = {each: found[0] for each in having if (found := line.search(each.file.text))}
        for outline in _nearest(lines, path):
            if outline.is_shader_file:
                if not self._is_included_by_a_shader(outline):
                    return outline.file.path
            elif outline.has_loose_text(lines[outline]):
                return outline.file.path
        return None

    def is_mentioned_elsewhere(self, name: str, path: str) -> bool:
        return any(
            each.file.path != path
            for only_glsl in (True, False)
            for each in self._files_having(name, only_glsl)
        )

    def is_included(self, path: str) -> bool:
        name = os.path.basename(path)
        return any(each.includes(name) for each in _nearest(self._files_having(name), path))

    def leans_on_an_engine(self, path: str, host: Host) -> bool:
        """Whether most of the shaders nearest to this one need more than its host adds."""
        if (path, host) not in self._leans:
            nearest = _nearest(self._files_having("main"), path)
            around = (shader for outline in nearest for shader in outline.shaders)
            shaders = {each.identity: each for each in islice(around, _NEIGHBOURS)}
            leaning = sum(each.needs_more_than(host) for each in shaders.values())
            self._leans[path, host] = leaning >= _MANY and 2 * leaning >= len(shaders)
        return self._leans[path, host]

    def _writes_defines(self, path: str) -> bool:
        making = (e for e in self._files_having("#define") if _OPEN_DEFINE.search(e.file.text))
        return any(each.writes_defines for each in _nearest(making, path))

    def _is_included_by_a_shader(self, outline: FileSummary) -> bool:
        """If some shaders include it, then one that does not has forgotten to."""
        name = os.path.basename(outline.file.path)
        if not outline.is_shader_file:
            return False
        including = [each for each in self._files_having(name) if each.is_shader_file]
        return any(each.shaders and each.includes(name) for each in including)

    def _files_having(self, words: str, only_glsl: bool = True) -> list[FileSummary]:
        """The smallest first."""
        if (words, only_glsl) not in self._having:
            outlines = self._with_glsl if only_glsl else self._outlines
            self._having[words, only_glsl] = _having(outlines, words)
        return self._having[words, only_glsl]


def _having(outlines: list[FileSummary], words: str) -> list[FileSummary]:
    return [e for e in outlines if words in e.file.text and has_words(e.file.text, words)]


def _is_script(path: str) -> bool:
    is_code = format_of(path) in ("javascript", "typescript", "tsx", "html", "component")
    return is_code and not path.endswith(".d.ts")


def _nearest(outlines: Iterable[FileSummary], path: str) -> list[FileSummary]:
    """The file itself, then those in its folder, and then in each folder above; but no bundles."""
    left = [each for each in outlines if not each.is_bundle or each.file.path == path]
    found: list[FileSummary] = []
    for prefix in (path, *(os.path.join(folder, "") for folder in folders_above(path))):
        if not left or len(found) >= _NEAREST_FILES:
            break
        found += [each for each in left if each.file.path.startswith(prefix)]
        left = [each for each in left if not each.file.path.startswith(prefix)]
    return (found + left)[:_NEAREST_FILES]


_known: dict[str, Project] = {}


def project_at(root: str, conventions: Conventions) -> Project:
    """What has been worked out is kept for as long as no file of the project changes."""
    listing, project = listing_of(root), _known.pop(root, None)
    if not project or (project.listing.stamp, project.conventions) != (listing.stamp, conventions):
        project = Project(listing, conventions)
    _known[root] = project
    if len(_known) > _PROJECTS_KEPT:
        del _known[next(iter(_known))]
    return project
