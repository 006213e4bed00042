"""One page, or a project without one: its scripts and other files, and which may be edited."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import quote

from shadertool import limits
from shadertool.containers.formats import SCRIPT_FORMATS, extract, format_in, format_of, is_minified
from shadertool.containers.javascript.application import Application
from shadertool.containers.javascript.facts import Facts
from shadertool.containers.javascript.script import Script
from shadertool.containers.snippet import GLSL_WORD, Container
from shadertool.errors import InputError
from shadertool.hosts.host import conventions_of
from shadertool.hosts.options import Options
from shadertool.project.config import shortest
from shadertool.project.discovery import files_under
from shadertool.source.excerpt import Excerpt
from shadertool.source.files import PACKAGE_FOLDERS, Workspace
from shadertool.source.lazy import cached_property
from shadertool.source.text import SourceFile

if TYPE_CHECKING:
    from shadertool.browser.record import Run

_MODULE_STATEMENT = re.compile(r"(?m)^[ \t]*(?:import[\s{*\"']|export\s)")
_BUILT = re.compile(r"\bdefine\.amd\b|__webpack_require__|sourceMappingURL=|@license|REVISION")
_FILE_NAME = re.compile(r"""["'`}]([\w@./-]*\.\w+)(?:\?[\w=]*)?["'`]""")
_WEBGL_WORDS = re.compile(r"getContext|shaderSource|getExtension|gl_Position|gl_Frag")


class Page:
    """`others` are files that belong to it though no tag or import says so.

    `may_edit` says of a real path whether the user has handed it to us.
    """

    def __init__(
        self,
        path: str,
        workspace: Workspace,
        options: Options,
        may_edit: Callable[[str], bool],
        others: Iterable[str] = (),
        run: Run | None = None,
    ) -> None:
        self.file, self.workspace = workspace.read(path), workspace
        self.options, self.run, self._may_edit = options, run, may_edit
        self.conventions = conventions_of(options.hosts.values())
        own = os.path.realpath(path)
        paths = dict.fromkeys(map(os.path.realpath, [*others, *(run.files if run else ())]))
        self._others = list(filter(None, (self.read(each) for each in paths if each != own)))
        self._containers: dict[str, Container] = {}
        self.application = self._application()
        self.facts = Facts(self.application, self.conventions)
        self.values = self.application.values

    def read(self, path: str) -> SourceFile | None:
        """The text file at that path. None if there is none, or it is a picture or the like."""
        with suppress(InputError):
            return self.workspace.find(shortest(path))
        return None

    def container(self, file: SourceFile) -> Container:
        if file.path not in self._containers:
            self._containers[file.path] = extract(file, self.conventions, self.workspace)
        return self._containers[file.path]

    def _application(self) -> Application:
        declared = self.container(self.file).application
        whole = Application(self.file, self.workspace)
        whole.own, whole.elements = list(declared.own), declared.elements
        whole.addresses = list(declared.addresses)
        linked = (declared.fetched(address) for address, _ in declared.addresses)
        folder = os.path.dirname(self.file.path) or "."
        for file in dict.fromkeys([*filter(None, linked), *self._others]):
            dialect = format_in(file)
            if dialect in ("html", "component") and file is not self.file:  # such as an iframe
                whole.own += self.container(file).application.own
            if dialect not in SCRIPT_FORMATS or is_library(file):
                continue
            is_module = bool(_MODULE_STATEMENT.search(file.text))
            if len(file.text) <= limits.FOLLOWED_SCRIPT_BYTES and not is_minified(file):
                whole.addresses.append((quote(os.path.relpath(file.path, folder)), is_module))
            elif _WEBGL_WORDS.search(file.text):  # the author's, and large only for its data
                whole.own.append(Script(file, Excerpt.whole(file), dialect or "", is_module))
        return whole

    def is_editable(self, file: SourceFile) -> bool:
        return not is_library(file) and self._may_edit(os.path.realpath(file.path))

    @cached_property
    def scripts(self) -> list[Script]:
        """Those that may be edited."""
        return [each for each in self.application.scripts if self.is_editable(each.file)]

    @cached_property
    def files(self) -> list[SourceFile]:
        """Every text file that it is known to use, itself first."""
        application = self.application
        linked = (application.fetched(address) for address, _ in application.addresses)
        named = [each for script in application.scripts for each in self._named_in(script)]
        found = [self.file, *filter(None, linked), *(s.file for s in application.scripts)]
        by_real: dict[str, SourceFile] = {}
        for file in [*found, *named, *self._others]:
            by_real.setdefault(os.path.realpath(file.path), file)
        return list(by_real.values())

    def _named_in(self, script: Script) -> Iterator[SourceFile]:
        """The shader files that it fetches or imports, if only after a click."""
        for name in sorted(set(_FILE_NAME.findall(script.text))):
            if format_of(f"x{name}") != "glsl":
                continue
            if file := self.application.imported(script, name) or self.application.fetched(name):
                yield file
                continue
            # The script adds a folder or a stem. Any file may be meant whose stem the page spells.
            for path in self._shader_files_below:
                stem = os.path.basename(path).partition(".")[0]
                if path.endswith(name.lstrip("./")) and stem in self._words:
                    yield from filter(None, [self.read(path)])

    @cached_property
    def _shader_files_below(self) -> list[str]:
        folders = {os.path.dirname(e.path) for e in self._others if format_of(e.path) == "glsl"}
        folders.add(os.path.dirname(self.file.path))
        paths = (path for each in sorted(folders) for path in files_under(each or "."))
        return [each for each in paths if format_of(each) == "glsl"]

    @cached_property
    def _words(self) -> set[str]:
        files = [self.file, *self._others, *(each.file for each in self.application.scripts)]
        texts = (each.text for each in files if format_of(each.path) != "glsl")
        return {word for text in texts for word in re.findall(r"[\w-]+", text)}

    @cached_property
    def shader_files(self) -> list[SourceFile]:
        """The files that hold only GLSL, whatever their suffix."""
        return [each for each in self.files if _holds_only_glsl(each)]

    @property
    def may_use_webgl(self) -> bool:
        """False only if all of its code is in sight, and none of it could ask for a context."""
        texts = (each.text for each in self.files)
        return not self.application.is_all_in_sight or any(
            re.search(r"(?i)webgl|getContext|createElement\(.script|import\(", text)
            for text in texts
        )


def _holds_only_glsl(file: SourceFile) -> bool:
    form = format_in(file)
    if form in (*SCRIPT_FORMATS, "html", "component", "markdown"):
        return False
    return form == "glsl" or bool(re.search(GLSL_WORD, file.text))


def is_library(file: SourceFile) -> bool:
    """Somebody else's build, which is upgraded and not edited."""
    if not set(file.path.split(os.sep)).isdisjoint(PACKAGE_FOLDERS):
        return True
    if format_of(file.path) not in SCRIPT_FORMATS:
        return False
    if is_minified(file):
        is_mostly_code = len(re.findall(r"[;}]", file.text)) * 200 > len(file.text)  # and not data
        return is_mostly_code or ".min." in os.path.basename(file.path)
    is_large = len(file.text) > limits.FOLLOWED_SCRIPT_BYTES
    return is_large and bool(_BUILT.search(file.text))
