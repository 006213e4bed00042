"""The index of a project: which files name which others, by an include, an import or an address.

It only chooses the files that are worth analysing, so a quoted path counts wherever it stands.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import copy
from functools import cached_property

from shadertool.errors import InputError
from shadertool.formats.suffixes import format_of
from shadertool.glsl.includes import walk
from shadertool.js.script_files import is_minified
from shadertool.source.files import Workspace, bare_stem
from shadertool.source.text import SourceFile

_WRITTEN_PATH = re.compile(
    r"""(?:["'`<(!}]|\bsrc=)([\w@~$./][\w@~$./ -]{0,200})(?=["'`>)?#])"""
    r"|(?:include[ \t]+|require\(\s*)([\w@~./-]{1,200})"  # some tools need no quotes
)
_FEW_QUESTIONS = 30  # for which a search of every text is quicker than a table of all words
_ESCAPE = re.compile(r"\\[nrt]")
_BLANKS = re.sub(rb"\W", b" ", bytes(range(256)))
_NEVER_NAMED = ("html", "markdown")  # a link to a page does not run it


class ProjectIndex:
    """All paths are absolute. A path that is not relative to its file may mean several files."""

    def __init__(
        self, paths: Iterable[str], workspace: Workspace, only_nearest: bool = False
    ) -> None:
        """With `only_nearest`, such a path means only the nearest of the files that it fits."""
        self._paths, self._workspace, self._only_nearest = paths, workspace, only_nearest
        self._listed: list[str] = []
        self._named: dict[str, list[str]] = {}
        self._naming: dict[str, dict[str, None]] = defaultdict(dict)
        self._traced: set[str] = set()  # the stems whose mentions are in `_naming`
        self._having: dict[str, list[str]] = {}

    @cached_property
    def files(self) -> dict[str, SourceFile]:
        """The files that can be read."""
        found = {}
        for path in map(os.path.abspath, self._paths):
            self._listed.append(path)
            with suppress(InputError):
                found[path] = self._workspace.read(path)
        return found

    @cached_property
    def texts(self) -> dict[str, str]:
        """A file that is minified, or cannot be read, counts as empty."""
        plain = {path: file.text for path, file in self.files.items() if not is_minified(file)}
        return self._workspace.overlay | dict.fromkeys(self._listed, "") | plain

    def having(self, word: str) -> list[str]:
        """The files that have the longest word of this text. Many questions share one table."""
        word = max(re.findall(r"(?a)\w+", word), key=len, default="")
        if not word:
            return list(self._all_texts)
        if word not in self._having:
            if len(self._having) < _FEW_QUESTIONS:
                likely = [path for path, text in self._all_texts.items() if word in text]
                whole = re.compile(rf"(?a){word}(?!\w)(?:(?<!\w{word})|(?<=\\[nrt]{word}))")
                self._having[word] = [
                    each for each in likely if whole.search(self._all_texts[each])
                ]
            else:
                self._having[word] = self.by_word.get(word, [])
        return self._having[word]

    @cached_property
    def _all_texts(self) -> dict[str, str]:
        return {path: file.text for path, file in self.files.items()} | self._workspace.overlay

    @cached_property
    def by_word(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path, text in self._all_texts.items():
            for word in set(
                _ESCAPE.sub(" ", text).encode("ascii", "replace").translate(_BLANKS).split()
            ):
                found[word.decode()].append(path)
        return found

    def after(self, renamed: dict[str, str]) -> "ProjectIndex":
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
        return list(dict.fromkeys([path, *walk([path], self.named_by)]))

    def tops(self, path: str) -> list[str]:
        """The pages and entry scripts that it belongs to, or else the file itself."""
        above = self.above(path)
        return [each for each in above if not self.naming(each)] or above

    def naming(self, path: str) -> list[str]:
        for stem in set(_stems(path)) - self._traced:
            self._traced.add(stem)
            for each in self.having(stem):
                if each not in self._named:
                    self.named_by(each)
        return sorted(self._naming[path])

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        return self._grouped(_stems)

    @cached_property
    def _by_short_form(self) -> dict[str, list[str]]:
        return self._grouped(_short_forms)

    def _grouped(self, keys_of: Callable[[str], list[str]]) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.texts:
            if format_of(path) not in _NEVER_NAMED:
                for key in dict.fromkeys(keys_of(path)):
                    found[key].append(path)
        return found

    def with_stem(self, stem: str) -> list[str]:
        return self._by_stem.get(stem, [])

    def named_by(self, path: str) -> list[str]:
        if path not in self._named:
            text = "" if format_of(path) == "markdown" else self.texts.get(path, "")
            written = dict.fromkeys(map("".join, _WRITTEN_PATH.findall(text)))
            found = (each for name in written for each in self.meant_by(name, path))
            self._named[path] = [each for each in dict.fromkeys(found) if each != path]
            for each in self._named[path]:
                self._naming[each][path] = None
        return self._named[path]

    def meant_by(self, written: str, path: str) -> list[str]:
        """The file at that path from this one, or else those whose paths end like that."""
        has_path = "/" in written or "." in written or format_of(path) == "glsl"
        known = self._by_stem.get(bare_stem(written), []) if has_path else []
        if not known:
            return []
        exact = os.path.normpath(os.path.join(os.path.dirname(path), written))
        if found := self._by_short_form.get(exact):
            return found
        tail = os.sep + os.path.normpath(re.sub(r"^(?:[@~$]\w*/|\.*/)+", "", written))
        fitting = [e for e in known if any(form.endswith(tail) for form in _short_forms(e))]
        if not self._only_nearest:
            return fitting
        shared = {each: len(os.path.commonpath([each, path])) for each in fitting}
        return [each for each in fitting if shared[each] == max(shared.values())]


def _stems(path: str) -> list[str]:
    """A folder's name also stands for its `index.js`."""
    stem = bare_stem(path)
    return [stem, bare_stem(os.path.dirname(path))] if stem == "index" else [stem]


def _short_forms(path: str) -> list[str]:
    """The ways in which an include or an import may spell it."""
    bare, suffix = os.path.splitext(path)
    forms = [path, bare]
    if suffix in (".ts", ".tsx"):
        forms.append(f"{bare}.js")
    if bare_stem(path) == "index":
        forms.append(os.path.dirname(path))
    return forms
