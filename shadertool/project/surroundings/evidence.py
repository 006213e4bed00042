"""Questions about a project as a whole. No answer depends on which shader asks, so each is kept."""

import os
import re
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import accumulate

from shadertool import limits
from shadertool.formats.conventions import Conventions
from shadertool.formats.suffixes import SCRIPT_FORMATS, format_of
from shadertool.hosts.host import conventions_of
from shadertool.hosts.options import Options
from shadertool.project.index import ProjectIndex
from shadertool.project.listing import Listing, listing_of
from shadertool.project.surroundings.file_summary import FileSummary
from shadertool.source.files import TREE, Workspace, bare_stem
from shadertool.source.roots import project_root

# As in `#define ${name}` and `"uniform " + type`.
_WRITES_DEFINES = r"""#define +(?:\$\{|["'`])"""
_WRITES_DECLARATIONS = r"""\b(?:uniform|attribute|varying) +(?:\w+ +)*(?:\$\{|["'`] *[+.])"""
_PROJECTS_KEPT = 2


class Project:
    def __init__(self, listing: Listing, conventions: Conventions) -> None:
        self.listing, self.conventions = listing, conventions
        self._summary = cache(self._summarise)
        self.declarer_of = cache(self._declarer_of)
        self.script_with = cache(self._script_with)
        self.script_matching = cache(self._script_matching)
        self.script_naming = cache(self._script_naming)
        self.is_in_a_shader = cache(self._is_in_a_shader)

    @cached_property
    def index(self) -> ProjectIndex:
        """Past the limit, the largest files are left out."""
        sizes = self.listing.sizes
        paths = [each for each in sizes if is_script(each) or format_of(each) == "glsl"]
        paths.sort(key=sizes.__getitem__)
        totals = accumulate(sizes[each] for each in paths)
        kept = [
            path for path, total in zip(paths, totals, strict=True) if total < limits.PROJECT_BYTES
        ]
        return ProjectIndex(kept, Workspace())

    @cached_property
    def has_scripts(self) -> bool:
        """If not, no question about scripts needs the index, which reads every file."""
        return any(map(is_script, self.listing.sizes))

    def _summarise(self, path: str) -> FileSummary:
        return FileSummary(self.index.files[path], self.conventions)

    def scripts_having(self, words: str) -> Iterator[FileSummary]:
        """The smallest first, and no bundles."""
        paths = self.index.having(words) if self.has_scripts else ()
        found = (self._summary(each) for each in paths if is_script(each))
        return (each for each in found if not each.is_bundle)

    def _parts_having(self, words: str) -> Iterator[FileSummary]:
        """The files whose GLSL may go in front of a shader, with nothing in it to show that."""
        for each in map(self._summary, self.index.having(words)):
            if not each.is_shader_file or not (
                each.has_main or self.is_in_a_shader(each.file.path)
            ):
                yield each

    def _declarer_of(self, name: str, in_bundles: bool, marks: tuple[str, ...] = ()) -> str | None:
        """A file that declares the name outside any whole shader. It must have one of `marks`."""
        for each in self._parts_having(name):
            is_marked = not marks or any(mark in each.file.text for mark in marks)
            if is_marked and (in_bundles or not each.is_bundle) and each.offers(name):
                return each.file.path
        return None

    def _script_with(self, pattern: str, word: str) -> str | None:
        """A file with such a line of GLSL outside any whole shader. The line has the word."""
        for each in self._parts_having(word):
            found = {line[0] for line in re.finditer(pattern, each.file.text)}
            if not each.is_bundle and any(map(each.has_loose_text, found)):
                return each.file.path
        return None

    def _script_matching(self, pattern: str, word: str) -> str | None:
        """A script whose text matches. The word is in every match."""
        matching = (each for each in self.scripts_having(word) if re.search(pattern, each.code))
        return next((each.file.path for each in matching), None)

    def _script_naming(self, name: str, only_as_define: bool) -> str | None:
        """A script that has the name among its defines, or that may hand it to a writer of GLSL."""
        wanted = {"define"}
        if not only_as_define:
            is_compound = not name.islower() or "_" in name  # `time` is in any script, by chance
            if is_compound and self.script_matching(_WRITES_DEFINES, "define"):
                wanted.add("other")
            storages = ("uniform", "attribute", "varying")
            if any(self.script_matching(_WRITES_DECLARATIONS, each) for each in storages):
                wanted |= {"other", "uniform"}
        naming = (each for each in self.scripts_having(name) if wanted & each.mentions(name))
        return next((each.file.path for each in naming), None)

    def markers_with(self, word: str) -> Iterator[str]:
        """The texts with this word that some script replaces."""
        for each in self.scripts_having(word):
            yield from (marker for marker in each.replaced if word in marker)

    def is_included(self, path: str) -> bool:
        path = os.path.abspath(path)
        users = [self._summary(each) for each in self.index.naming(path)]
        if users and path in self.index.files and "void" not in self.index.files[path].text:
            return True  # it is only statements, which a script puts into a shader
        return any(each.includes(path) for each in users)

    def _is_in_a_shader(self, path: str) -> bool:
        """If some shaders include a file of its name, then one that does not has forgotten to."""
        users = map(self._summary, self.index.having(bare_stem(path)))
        return any(e.is_shader_file and e.has_main and e.includes(path) for e in users)


def is_script(path: str) -> bool:
    return format_of(path) in (*SCRIPT_FORMATS, "html", "component") and not path.endswith(".d.ts")


def project_around(path: str, options: Options, workspace: Workspace) -> Project | None:
    """None for text that is no file's, such as standard input. The result depends on all of it."""
    if not os.path.isfile(path):
        return None
    root = project_root(os.path.abspath(path), options.named_folder, workspace)
    project = project_at(root, conventions_of(options.hosts.values()))
    workspace.listed[root + TREE] = project.listing.stamp
    return project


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
