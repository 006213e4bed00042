"""The whole shaders of a page: those that its run compiled, and those that it may compile later."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import islice, product
from typing import TYPE_CHECKING

from shadertool.app.tracing import Tracer
from shadertool.errors import InputError
from shadertool.extract.snippet import Snippet
from shadertool.formats.suffixes import format_of
from shadertool.glsl.dialects.types import Stage
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.patterns import MAIN
from shadertool.glsl.preprocess.lexer import without_comments
from shadertool.hosts.options import RAW
from shadertool.js.expression import JsExpression
from shadertool.migration.page import Page
from shadertool.migration.shaders.alternatives import Alternatives
from shadertool.migration.shaders.assemblies import Assembly, assembled, pair_all
from shadertool.migration.shaders.reading import read
from shadertool.project.flatten import flatten
from shadertool.project.loading import load
from shadertool.source.excerpt import Excerpt
from shadertool.source.files import bare_stem
from shadertool.source.text import Span

if TYPE_CHECKING:
    from shadertool.browser.record import CompiledShader, PageRun, StackFrame

_INCLUDE = re.compile(r"""#[ \t]*include[ \t]*["<]([^">\n]+)[">]""")
_MOST_GUESSES = 6  # at what a script puts before a shader, or rounds of includes


class Assemblies:
    """Gathers them from the best evidence first. Later evidence adds only those with new pieces."""

    def __init__(self, page: Page, tracer: Tracer, given: list[Assembly]) -> None:
        """`given` are the shaders of an engine's materials, which the engine wraps in its code."""
        self._page, self._tracer = page, tracer
        self.found = list(given)
        self._seen = {piece for each in given for piece in each.pieces}
        self._faulty: list[Assembly] = []  # perhaps only because we put them together wrongly
        self._tried: dict[tuple[str, Span], Assembly] = {}
        self._alternatives = Alternatives(page.values, page.conventions)
        if page.run:
            self._from_run(page.run)
        self._from_scripts()
        self._from_snippets()
        for each in self._faulty:
            if not self._with_the_same_main(each):
                self._add(self._completed(each) or each)

    def _add(self, assembly: Assembly) -> None:
        self.found.append(assembly)
        self._seen.update(assembly.pieces)

    def _from_run(self, run: PageRun) -> None:
        by_source: dict[tuple[str, str], list[Assembly]] = {}
        for shader in run.shaders:
            key = shader.stage, shader.source
            if key not in by_source:
                by_source[key] = self._compiled(shader)
            for each in by_source[key]:
                each.sinks.update(place.path for place in shader.stack[:1])
        for program in run.programs:
            stages = (
                by_source.get((e.stage, e.source), []) for e in (program.vertex, program.fragment)
            )
            for vertex, fragment in product(*stages):
                if vertex.host == RAW:
                    pair_all([vertex, fragment])
                if program.draws:
                    vertex.drawn_with.append(fragment)
                    fragment.drawn_with.append(vertex)

    def _compiled(self, shader: CompiledShader) -> list[Assembly]:
        """The assemblies for a compiled shader. Several materials of an engine may share it."""
        assembly = assembled(self._tracer, shader.source, shader.stage, self._caller(shader.stack))
        if engines := [e for e in self.found if e.host != RAW and e.place == assembly.place]:
            return engines
        assembly.was_compiled = True
        self._add(assembly)
        return [assembly]

    def _caller(self, stack: list[StackFrame]) -> Span:
        for place in stack:
            if file := self._page.read(place.path):
                at = min(file.offset(place.line, place.column), len(file.text))
                return file.span(at, at)
        return self._page.file.span(0, 0)

    def _from_scripts(self) -> None:
        facts = self._page.facts
        open_calls = {each.call: each.stage for each in facts.sources if not each.is_exact}
        for call, stage in open_calls.items():  # first, since they have fewer holes
            for text in self._alternatives.texts(call.arguments[1]):
                self._written(text, stage, call)
        by_source: dict[int, Assembly] = {}
        for source in facts.sources:
            if assembly := self._written(source.text, source.stage, source.call):
                by_source[id(source)] = assembly
        for sources in facts.programs.values():
            pair_all(by_source[id(each)] for each in sources if id(each) in by_source)

    def _from_snippets(self) -> None:
        page = self._page
        unseen = [each for each in self._tracer.pieces if each not in self._seen]
        if not any(re.search(r"[;{]", each.text) for each in unseen):
            return
        for file in filter(page.is_editable, page.files):
            if format_of(file.path) not in (None, "shadertoy") and "main" in file.text:
                for snippet in page.container(file).snippets:
                    stage = snippet.stage(None) if snippet.kind == "file" else None
                    for text in [*self._in_the_page(snippet), self._with_includes(snippet)]:
                        self._written(text, stage)
        for piece in unseen:
            is_whole = piece.literal is None or piece.text.rstrip().endswith("}")
            if piece not in self._seen and is_whole:
                self._written(piece.excerpt, None)

    def _in_the_page(self, snippet: Snippet) -> Iterator[Excerpt]:
        """The snippet's texts, with the holes filled from the page's other scripts."""
        if snippet.expression is None or UNKNOWN not in snippet.excerpt.text:
            return
        own, node, _ = snippet.expression
        for script in self._page.scripts:
            if script.file.path == own.file.path and script.text == own.text:
                inside = script.node_at(node.start_byte)
                for each in [inside, *script.above(inside)]:
                    if (each.type, each.byte_range) == (node.type, node.byte_range):
                        for run in self._page.values.calls.runs(JsExpression(script, each)):
                            yield from self._alternatives.texts(run)

    def _with_includes(self, snippet: Snippet) -> Excerpt:
        if snippet.kind != "file" or "#include" not in snippet.excerpt.text:
            return snippet.excerpt
        page = self._page
        try:
            shaders = load(snippet.file.path, page.workspace, page.options).shaders
        except InputError:
            return snippet.excerpt
        own = (each for each in shaders if each.file.path == snippet.file.path)
        return next((flatten(each).excerpt for each in own), snippet.excerpt)

    def _written(
        self, excerpt: Excerpt, stage: Stage | None, sink: JsExpression | None = None
    ) -> Assembly | None:
        main = MAIN.search(without_comments(excerpt.text))
        if main is None:
            return None
        key = excerpt.text, excerpt.span(*main.span())
        if key not in self._tried:
            self._tried[key] = self._considered(assembled(self._tracer, key[0], stage, key[1]))
        assembly = self._tried[key]
        if sink:
            assembly.sinks.add(os.path.realpath(sink.script.file.path))
        return assembly if assembly in self.found else None

    def _considered(self, assembly: Assembly) -> Assembly:
        known = self._with_the_same_main(assembly)
        is_fresh = any(len(e.squeezed) > 2 and e not in self._seen for e in assembly.pieces)
        if not is_fresh or (known and assembly.text.count(UNKNOWN) > 1):
            return known or assembly
        assembly.reading = read(self._page, assembly) if assembly.is_old else None
        if assembly.reading and assembly.reading.error:
            self._faulty.append(assembly)
        else:
            self._add(assembly)
        return assembly

    def _completed(self, faulty: Assembly) -> Assembly | None:
        """A sound version: with what it includes by name, or what the run put before others."""
        text = faulty.text
        for _ in range(_MOST_GUESSES if "include" in text else 0):
            text = _INCLUDE.sub(lambda line: self._chunk(bare_stem(line[1])) or line[0], text)
        compiled = (e for e in self.found if e.was_compiled and e.stage == faulty.stage)
        prefixes = dict.fromkeys(["", *(each.before_its_main for each in compiled)])
        for prefix in list(prefixes)[:_MOST_GUESSES]:
            if prefix + text != faulty.text:
                guess = assembled(self._tracer, prefix + text, faulty.stage, faulty.place)
                guess.reading, guess.sinks = read(self._page, guess), faulty.sinks
                if not guess.reading.error:
                    return guess
        return None

    def _chunk(self, name: str) -> str | None:
        """The text of the file, element, variable or key of this name."""
        page = self._page
        for file in page.shader_files:
            if bare_stem(file.path) == name:
                return file.text
        for script in page.scripts:
            for word in script.words(name):
                for holder in islice(script.above(word), 2):
                    if value := holder.child_by_field_name("value"):
                        return page.facts.flows.string(JsExpression(script, value))
        element = page.application.elements.get(name)
        return element.text if element else None

    def _with_the_same_main(self, assembly: Assembly) -> Assembly | None:
        same = (e for e in self.found if e.place == assembly.place and e.stage == assembly.stage)
        return next(same, None)
