"""A project's own files, and the way back to them from the text that a browser compiled."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from shadertool.app.pieces import Piece, pieces_of_glsl, pieces_of_markup, pieces_of_script
from shadertool.app.tracing import TextOrigin, Tracer
from shadertool.errors import InputError
from shadertool.extract.extraction import extract
from shadertool.formats.prose import GLSL_WORD
from shadertool.formats.suffixes import SCRIPT_FORMATS, format_of, is_foreign, is_other_json
from shadertool.hosts.host import conventions_of
from shadertool.js.script import Script
from shadertool.js.script_files import format_in, is_library
from shadertool.project.config import Configuration, shortest
from shadertool.project.walking import Found, Walk
from shadertool.source.excerpt import Excerpt
from shadertool.source.files import Workspace
from shadertool.source.text import SourceFile, Span

if TYPE_CHECKING:
    from shadertool.browser.record import CompiledShader, StackFrame

# A word of GLSL, or a string that ends in a statement.
_MAY_HOLD_GLSL = re.compile(rf"{GLSL_WORD}|#define|;(?:\\n|\s)*[\"'`]")
_WORD = re.compile(r"[\w$]+")
_NOWHERE = SourceFile("", "").span(0, 0)


class Sources:
    """The files under a folder that their author wrote.

    Libraries are left out, with what Git ignores, what the configuration excludes, and the real
    paths in `left_out`, such as those that a build writes.
    """

    def __init__(
        self,
        folder: str,
        configuration: Configuration | None = None,
        left_out: Collection[str] = (),
        workspace: Workspace | None = None,
    ) -> None:
        self._folder, self._configuration, self._left_out = folder, configuration, left_out
        self.workspace = workspace or Workspace()
        self._scripts: dict[SourceFile, list[Script]] = {}
        self._origins: dict[tuple[str, Span], TextOrigin] = {}

    @cached_property
    def files(self) -> list[SourceFile]:
        found = []
        walk = Walk(self._configuration, Found(), with_data=True)
        for path, _ in walk.files(shortest(self._folder)):
            if format_of(path) != "markdown" and os.path.realpath(path) not in self._left_out:
                with suppress(InputError):
                    found.append(self.workspace.read(shortest(path)))
        return [
            each for each in found if not (_is_data(each) or is_library(each) or is_foreign(each))
        ]

    def scripts_in(self, file: SourceFile) -> list[Script]:
        if file not in self._scripts:
            form, scripts = format_in(file) or "", []
            if form in SCRIPT_FORMATS:
                scripts = [Script(file, Excerpt.whole(file), form)]
            elif form in ("html", "component"):
                scripts = extract(file, conventions_of()).application.own
            self._scripts[file] = scripts
        return self._scripts[file]

    @cached_property
    def pieces(self) -> list[Piece]:
        return [each for file in self.files for each in self._pieces_in(file) if each.squeezed]

    def _pieces_in(self, file: SourceFile) -> Iterator[Piece]:
        form = format_in(file)
        if form in ("glsl", "shadertoy"):
            yield from pieces_of_glsl(file)
        elif _MAY_HOLD_GLSL.search(file.text):
            for script in self.scripts_in(file):
                yield from pieces_of_script(script)
            if form in ("html", "component"):
                yield from pieces_of_markup(extract(file, conventions_of()))

    def place_of(self, stack: Iterable[StackFrame]) -> Span | None:
        """The innermost call of a stack that is in one of these files."""
        for frame in stack:
            if file := self._by_real_path.get(frame.path):
                at = min(file.offset(frame.line, frame.column), len(file.text))
                word = _WORD.match(file.text, at)
                return file.span(at, word.end() if word else at)
        return None

    @cached_property
    def _by_real_path(self) -> dict[str, SourceFile]:
        return {os.path.realpath(each.path): each for each in self.files}

    def origin_of(self, shader: CompiledShader) -> TextOrigin:
        return self.origin(shader.source, self.place_of(shader.stack))

    def origin(self, text: str, near: Span | None = None) -> TextOrigin:
        """Where a compiled text is written. Of two equal pieces, the nearer one counts."""
        key = text, near or _NOWHERE
        if key not in self._origins:
            self._origins[key] = Tracer(self.pieces).origin(*key)
        return self._origins[key]


def _is_data(file: SourceFile) -> bool:
    """Whether it is JSON with no shader in it."""
    return is_other_json(file.path) and "void main" not in file.text
