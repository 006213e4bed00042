"""Which files of a project name which others: by an include, an import, a `src` or an address.

This only chooses the files that are worth analysing, so a quoted path counts wherever it stands.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from copy import copy
from functools import cached_property

from shadertool.errors import InputError
from shadertool.formats.suffixes import format_of
from shadertool.glsl.includes import walk
from shadertool.js.script_files import is_minified
from shadertool.project.discovery import files_under
from shadertool.source.files import Workspace, is_inside

_QUOTED_PATH = re.compile(r"""(?:["'`<(!}]|\bsrc=)([\w@~./][\w@~./ -]{0,200})(?=["'`>)?#])""")
_NEVER_NAMED = ("html", "markdown")  # a link to a page does not run it


class Neighbours:
    """All paths are absolute."""

    def __init__(self, roots: list[str], start: str, workspace: Workspace) -> None:
        inside = [each for each in roots if is_inside(start, each)]
        beside = [os.path.dirname(start)] if os.path.exists(start) else []
        self._roots = inside or beside
        self._workspace = workspace
        self._named: dict[str, list[str]] = {}
        self._naming: dict[str, list[str]] = {}

    @cached_property
    def texts(self) -> dict[str, str]:
        found = dict(self._workspace.overlay)
        for path in (each for root in self._roots for each in files_under(root)):
            with suppress(InputError):
                file = self._workspace.read(os.path.abspath(path))
                if not is_minified(file):
                    found[file.path] = file.text
        return found

    def after(self, renamed: dict[str, str]) -> "Neighbours":
        """The same project with other texts in some files. A rename changes no path."""
        other = copy(self)
        other.texts = self.texts | renamed
        return other

    def spelling(self, name: str, paths: Iterable[str]) -> list[str]:
        word = re.compile(rf"\b{name}\b")
        texts = ((path, self.texts.get(path, "")) for path in paths)
        return [path for path, text in texts if name in text and word.search(text)]

    def above(self, path: str) -> list[str]:
        """The file, and all that lead to it."""
        return list(dict.fromkeys([path, *walk([path], self.naming)]))

    def below(self, path: str) -> list[str]:
        """The file, and all that it leads to."""
        return list(dict.fromkeys([path, *walk([path], self._named_by)]))

    def tops(self, path: str) -> list[str]:
        """The pages and entry scripts that it belongs to, or else the file itself."""
        above = self.above(path)
        return [each for each in above if not self.naming(each)] or above

    def naming(self, path: str) -> list[str]:
        if path not in self._naming:
            stems = _stems(path)
            likely = (each for each, text in self.texts.items() if any(s in text for s in stems))
            self._naming[path] = [each for each in likely if path in self._named_by(each)]
        return self._naming[path]

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.texts:
            if format_of(path) not in _NEVER_NAMED:
                for stem in _stems(path):
                    found[stem].append(path)
        return found

    def _named_by(self, path: str) -> list[str]:
        if path not in self._named:
            text = "" if format_of(path) == "markdown" else self.texts.get(path, "")
            written = dict.fromkeys(_QUOTED_PATH.findall(text))
            found = (each for name in written for each in self._meant(name, path))
            self._named[path] = [each for each in dict.fromkeys(found) if each != path]
        return self._named[path]

    def _meant(self, written: str, path: str) -> list[str]:
        """The file at that path from this one, or else the nearest whose path ends like that."""
        has_path = "/" in written or "." in written or format_of(path) == "glsl"
        known = self._by_stem.get(_stem(written), []) if has_path else []
        if not known:
            return []
        exact = os.path.normpath(os.path.join(os.path.dirname(path), written))
        if found := [each for each in known if exact in _short_forms(each)]:
            return found
        tail = os.sep + os.path.normpath(re.sub(r"^(?:[@~.]*/)+", "", written))
        fitting = [e for e in known if any(form.endswith(tail) for form in _short_forms(e))]
        shared = {each: len(os.path.commonpath([each, path])) for each in fitting}
        return [each for each in fitting if shared[each] == max(shared.values())]


def _stem(path: str) -> str:
    return os.path.basename(path).partition(".")[0]


def _stems(path: str) -> list[str]:
    """A folder's name also stands for its `index.js`."""
    stem = _stem(path)
    return [stem, _stem(os.path.dirname(path))] if stem == "index" else [stem]


def _short_forms(path: str) -> list[str]:
    """The ways in which an include or an import may spell it."""
    bare, suffix = os.path.splitext(path)
    forms = [path, bare]
    if suffix in (".ts", ".tsx"):
        forms.append(f"{bare}.js")
    if _stem(path) == "index":
        forms.append(os.path.dirname(path))
    return forms
