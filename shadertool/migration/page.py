"""One page, or a project without one: its scripts and other files, and which may be edited."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING
from urllib.parse import quote

from shadertool import limits
from shadertool.errors import InputError
from shadertool.extract.extraction import extract
from shadertool.extract.markup import tags_of
from shadertool.extract.snippet import Container
from shadertool.formats.prose import GLSL_WORD
from shadertool.formats.suffixes import SCRIPT_FORMATS, format_of
from shadertool.glsl.patterns import MAIN
from shadertool.hosts.host import conventions_of
from shadertool.hosts.options import Options
from shadertool.js.application import Application
from shadertool.js.expression import JsExpression
from shadertool.js.facts import Facts
from shadertool.js.origins import Origins
from shadertool.js.script import Script
from shadertool.js.script_files import format_in, is_library
from shadertool.js.script_tree import is_sum
from shadertool.js.values import Values
from shadertool.migration.hidden_code import (
    added_addresses,
    fetched_addresses,
    handlers_in,
    worker_addresses,
    written_by,
)
from shadertool.migration.uses import is_shown
from shadertool.project.config import shortest
from shadertool.project.walking import files_under
from shadertool.source.excerpt import Excerpt
from shadertool.source.files import Workspace, bare_stem, relative_path
from shadertool.source.text import SourceFile, Span

if TYPE_CHECKING:
    from shadertool.browser.record import PageRun

_MODULE_STATEMENT = re.compile(r"(?m)^[ \t]*(?:import[\s{*\"']|export\s)")
_BUNDLED_MODULE = re.compile(rf"{_MODULE_STATEMENT.pattern}|\brequire\(|\bexports\b")
_FILE_NAME = re.compile(r"""["'`}]([\w@./-]*\.\w+)(?:\?[\w=]*)?["'`]""")
_DATA_SUFFIXES = (".json", ".txt")
_MOST_ROUNDS = 4
_WRITES_CODE = re.compile(r"\bBlob\b|srcdoc|\.write(?:ln)?\(|data:text/|<script|\.download\b")
_OLD_REQUEST = re.compile(r"getContext\s*\((?!\W*(?:2d|webgl2))")
_WEBGL_WORDS = re.compile(r"getContext|shaderSource|getExtension|gl_Position|gl_Frag")


class Page:
    """A page with all of its code.

    `others` are files that belong to it though no tag or import says so. `may_edit` tells by its
    real path whether the user has handed a file to us.
    """

    def __init__(
        self,
        path: str,
        workspace: Workspace,
        options: Options,
        may_edit: Callable[[str], bool],
        others: Iterable[str] = (),
        run: PageRun | None = None,
        is_bundled: bool = False,
    ) -> None:
        self._module_sign = _BUNDLED_MODULE if is_bundled else _MODULE_STATEMENT
        self.file, self.workspace = workspace.read(path), workspace
        self.options, self.run, self._may_edit = options, run, may_edit
        self.conventions = conventions_of(options.hosts.values())
        own = os.path.realpath(path)
        paths = dict.fromkeys(map(os.path.realpath, [*others, *(run.files if run else ())]))
        self._others = list(filter(None, (self.read(each) for each in paths if each != own)))
        self._containers: dict[str, Container] = {}
        self._workers: set[str] = set()  # their real paths
        self.written: dict[JsExpression, list[Script]] = {}  # the scripts in each such text
        for _ in range(_MOST_ROUNDS):  # a script that is added may add others
            self.application = self._application()
            self.values = Values(self.application)
            self.origins = Origins(self.values)
            if not self._find_more_scripts():
                break
        self.facts = Facts(self.values, self.conventions)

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
        whole.own += handlers_in(self.file) if declared.is_page else ()
        whole.addresses = list(declared.addresses)
        linked = (declared.fetched(address) for address, _ in declared.addresses)
        folder = os.path.dirname(self.file.path) or "."
        for file in dict.fromkeys([*filter(None, linked), *self._others]):
            dialect = format_in(file)
            if dialect in ("html", "component") and file is not self.file:  # such as an iframe
                whole.own += [*self.container(file).application.own, *handlers_in(file)]
            if dialect not in SCRIPT_FORMATS or is_library(file):
                continue
            # A worker's names are its own, as a module's are.
            is_module = self.is_worker(file) or bool(self._module_sign.search(file.text))
            if len(file.text) <= limits.FOLLOWED_SCRIPT_BYTES:
                whole.addresses.append((quote(relative_path(file.path, folder)), is_module))
            elif _WEBGL_WORDS.search(file.text):  # the author's, and large only for its data
                whole.own.append(Script(file, Excerpt.whole(file), dialect or "", is_module))
        self.written = dict(text for script in whole.scripts for text in written_by(script))
        whole.add([script for scripts in self.written.values() for script in scripts])
        return whole

    def _find_more_scripts(self) -> bool:
        """Adds the workers and the scripts that are loaded later. False if there are no more."""
        known = {os.path.realpath(each.file.path) for each in self.application.scripts}
        workers, added = (
            {
                os.path.realpath(file.path): file
                for script, name in names
                if (file := self._file_named(script, name))
            }
            for names in (worker_addresses(self.origins), added_addresses(self.origins))
        )
        fresh = [
            file
            for real, file in (workers | added).items()
            if real not in known and file not in self._others
        ]
        has_more = bool(fresh) or not workers.keys() <= self._workers
        self._others += fresh
        self._workers.update(workers)
        return has_more

    def _file_named(self, script: Script, name: str) -> SourceFile | None:
        application = self.application
        return (
            application.imported(script, name)
            or application.fetched(name)
            or application.imported(script, f"./{name}")
        )

    def is_worker(self, file: SourceFile) -> bool:
        return os.path.realpath(file.path) in self._workers

    def is_written_code(self, literal: JsExpression) -> bool:
        return any(
            literal.at(each) in self.written
            for each in [literal.node, *takewhile(is_sum, literal.script.above(literal.node))]
        )

    @property
    def unread_requests(self) -> Iterator[Span]:
        """Each `getContext` in text that the page may write out as code, and that we cannot read.

        Such text is built line by line, or is a template in an element or a file.
        """
        if not any(_WRITES_CODE.search(each.without_comments) for each in self.scripts):
            return
        for script in self.scripts:
            for found in _OLD_REQUEST.finditer(script.text):
                word = script.node_at(found.start())
                string = JsExpression(script, script.with_quotes(word))
                if word.type == "string_fragment" and not is_shown(string):
                    if not self.is_written_code(string):
                        yield string.span
        read = {os.path.realpath(each.file.path) for each in self.application.scripts}
        files = (self._file_named(*each) for each in fetched_addresses(self.origins))
        texts = [Excerpt.whole(e) for e in files if e and os.path.realpath(e.path) not in read]
        for text in [*texts, *self.application.elements.values()]:
            if "<" in text.text and not any(each.text == text.text for each in self.scripts):
                yield from (text.span(*each.span()) for each in _OLD_REQUEST.finditer(text.text))

    def asks_for(self, extension: str) -> bool:
        contexts = self.run.contexts if self.run else []
        was_seen = any(
            each.name == extension for context in contexts for each in context.extensions
        )
        return was_seen or any(
            re.search(rf"(?<!GL_){extension}", each.text) for each in self.application.scripts
        )

    def may_ask_for(self, extension: str) -> bool:
        return self.asks_for(extension) or not (self.run or self.application.is_a_whole_page)

    @property
    def has_shader_files(self) -> bool:
        """Whether it may load shaders that are in the project."""
        modules = (each for each in self.application.scripts if each.is_module)
        return bool(self.shader_files) or any(re.search(GLSL_WORD, each.text) for each in modules)

    def uses(self, file: SourceFile) -> bool:
        return any(os.path.realpath(e.path) == os.path.realpath(file.path) for e in self.files)

    def is_editable(self, file: SourceFile) -> bool:
        return not is_library(file) and self._may_edit(os.path.realpath(file.path))

    @cached_property
    def scripts(self) -> list[Script]:
        """The scripts that may be edited."""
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
        """The files with shaders that it fetches or imports, if only after a click."""
        for name in sorted(set(_FILE_NAME.findall(script.text))):
            is_data = name.endswith(_DATA_SUFFIXES)
            if format_of(f"x{name}") != "glsl" and not is_data:
                continue
            if file := self.application.imported(script, name) or self.application.fetched(name):
                yield from [file] if not is_data or MAIN.search(file.text) else []
                continue
            # The script adds a folder or a stem. Any file may be meant whose stem the page spells.
            for path in self._shader_files_below:
                stem = bare_stem(path)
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
    def frames(self) -> list[SourceFile]:
        """The pages of the project that its `<iframe>` tags show."""
        tags = (each for each in tags_of(self.file.text) if each.name == "iframe")
        addresses = (each.attributes.get("src", "").partition("#")[0] for each in tags)
        return list(filter(None, map(self.application.fetched, filter(None, addresses))))

    @property
    def may_use_webgl(self) -> bool:
        """Whether it may ask for a context, or has code that we cannot see."""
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
