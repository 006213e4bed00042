"""Turns the run of a build into what the run of its sources would have recorded."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property

from shadertool.app.building import Build
from shadertool.app.bundles import Bundle
from shadertool.app.sources import Sources
from shadertool.browser.record import PageRun, StackFrame
from shadertool.browser.site import ORIGIN
from shadertool.js.script import Script
from shadertool.source.text import SourceFile

_SURE = 20  # characters of a piece that show that its file is in use


class Placer:
    def __init__(self, build: Build, sources: Sources) -> None:
        self.build, self.sources = build, sources
        self._source_of, self._bundle = cache(build.source_of), cache(self._bundle_of)

    @cached_property
    def _scripts(self) -> list[Script]:
        return [each for file in self.sources.files for each in self.sources.scripts_in(file)]

    def _bundle_of(self, text: str) -> Bundle:
        return Bundle(text, self._scripts)

    def place(self, run: PageRun) -> None:
        """Afterwards its stacks, files and coverage are those of the sources.

        A place in the bundle that has no source is a library's. It stays, under the bundle's path.
        """
        evaluated = {each.address: each.source for each in run.coverage}
        built = cache(lambda path: SourceFile(path, evaluated.get(path) or _text_of(path)))
        placed = cache(lambda frame: self._placed(frame, built(frame.path)))
        for stack in run.stacks():
            stack[:] = map(placed, stack)
        files = dict.fromkeys(filter(None, map(self._source_of, run.files)))
        unbuilt = {each.text.strip() for each in self._scripts}
        coverage = []
        for script in run.coverage:
            is_ours = script.address.startswith((ORIGIN, "webpack"))
            # The text of an evaluated module also stands in the bundle, where it is only a string.
            is_a_wrapper = (
                script.address.startswith(ORIGIN) and "sourceURL=webpack" in script.source
            )
            if script.source.strip() in unbuilt:
                coverage.append(script)
            elif is_ours and not is_a_wrapper:
                bundle = self._bundle(script.source)
                coverage += bundle.coverage(script)
                files |= {os.path.realpath(each.file.path): None for each in bundle.scripts}
        for shader in run.shaders:
            pieces = self.sources.origin_of(shader).pieces
            files |= {
                os.path.realpath(e.file.path): None for e in pieces if len(e.squeezed) > _SURE
            }
        run.files, run.coverage = list(files), coverage

    def _placed(self, frame: StackFrame, built: SourceFile) -> StackFrame:
        is_file = os.path.isabs(frame.path)
        if is_file and (source := self._source_of(frame.path)):
            return StackFrame(source, frame.line, frame.column)
        # The browser counts columns in UTF-16.
        units = built.line(frame.line).encode("utf-16-le")[: (frame.column - 1) * 2]
        offset = built.offset(frame.line) + len(units.decode("utf-16-le", "ignore"))
        if place := self._bundle(built.text).place_of(offset):
            file, start, _ = place.script.excerpt.span(place.offset, place.offset)
            return StackFrame(os.path.realpath(file.path), *file.position(start))
        return replace(frame, is_built=True)


def _text_of(path: str) -> str:
    with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace", newline="") as file:
        return file.read()
    return ""
