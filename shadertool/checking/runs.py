"""What went wrong while an application ran, as findings at their places in the sources."""

import os
import re
from collections.abc import Iterator

from shadertool.app.pieces import Piece
from shadertool.app.running import AppRunner, ScenarioRun
from shadertool.browser.comparison import is_a_bug, when
from shadertool.browser.record import CompiledShader, LinkedProgram, PageRun, Problem
from shadertool.checking.compiled import CompiledText, faults_of
from shadertool.checking.suppression import Suppressions
from shadertool.errors import InputError
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.project.config import shortest
from shadertool.source.diagnostic import Diagnostic
from shadertool.source.finding import Finding, finding_of
from shadertool.source.text import SourceFile, Span


class RunChecker:
    """Checks the runs of one application. Each text is analysed once, however often it ran."""

    def __init__(self, runner: AppRunner, with_lints: bool = True) -> None:
        self._runner, self._sources, self._with_lints = runner, runner.sources, with_lints
        self._suppressions = Suppressions()
        self._faults: dict[tuple[str, ...], list[Diagnostic]] = {}
        self.compiled: dict[Piece, bool] = {}  # with whether the browser always accepted it

    def findings(self, ran: ScenarioRun) -> list[Finding]:
        run, page = ran.run, self._top_of(ran.run.page)
        found = [*self._of_shaders(run, page), *self._of_calls(run, page)]
        for program in (each for each in run.programs if each.draws):
            found += self._of_uniforms(program, page)
        settings = self._runner.configuration.settings
        wanted = (each for each in found if each.rule not in settings(each.span.file.path).ignore)
        kept = (each for each in wanted if not self._suppressions.silence(each))
        return list(dict.fromkeys(map(finding_of, kept)))

    def _top_of(self, page: str) -> Span:
        path = shortest(self._runner.source_page(page) or page)
        try:
            return self._sources.workspace.read(path).span(0, 0)
        except InputError:
            return SourceFile(path, "").span(0, 0)

    def _of_shaders(self, run: PageRun, page: Span) -> Iterator[Diagnostic]:
        linked = set[int]()
        for program in run.programs:
            stages = [program.vertex, program.fragment]
            linked.update(map(id, stages))
            yield from self._of_stages(stages, None if program.ok else program.log, page)
        for shader in run.shaders:
            # One of a library's own that is never linked only tests the browser.
            if id(shader) not in linked and self._sources.origin_of(shader).pieces:
                yield from self._of_stages([shader], None, page)

    def _of_stages(
        self, shaders: list[CompiledShader], link_log: str | None, page: Span
    ) -> list[Diagnostic]:
        texts = [
            CompiledText(each.stage, self._sources.origin_of(each), None if each.ok else each.log)
            for each in shaders
        ]
        for each in texts:
            for piece in each.origin.pieces:
                self.compiled[piece] = self.compiled.get(piece, True) and each.log is None
        is_refused = link_log is not None or not all(each.ok for each in shaders)
        homes = [home for each in texts if (home := each.origin.home)]
        key = (str(is_refused), *(each.source for each in shaders))
        if key not in self._faults and (is_refused or (homes and self._with_lints)):
            fallback = self._sources.place_of(shaders[-1].stack) or page
            settings = self._runner.configuration.settings([fallback, *homes][-1].file.path)
            self._faults[key] = list(faults_of(texts, settings, fallback, link_log))
        return self._faults.get(key, [])

    def _of_calls(self, run: PageRun, page: Span) -> Iterator[Diagnostic]:
        logs = {each.log.partition("\n")[0] for each in run.shaders if not each.ok}
        logs |= {each.log.partition("\n")[0] for each in run.programs if not each.ok}
        placed = {
            e.subject.split()[0]
            for e in run.problems
            if e.kind == "gl" and e.stack and not e.was_read
        }
        for problem in run.problems:
            if problem.subject in placed or (logs and _follows_from(problem, logs)):
                continue
            place = self._sources.place_of(problem.stack) or page
            message = problem.first_line[:300]
            if problem.kind == "gl":
                if not problem.was_read or self._sources.place_of(problem.stack[:1]):
                    said = f"WebGL refuses a call{when(problem)}: {message}"
                    found = Diagnostic("gl-error", said, place)
                    yield found._replace(severity="warning") if problem.was_read else found
            elif problem.kind in ("exception", "console", "alert"):
                verb = "throws" if problem.kind == "exception" else "reports"
                hint = run.refused and f"it may need {run.refused[0]}, which --local gives it"
                found = Diagnostic(
                    "page-error", f"the page {verb}{when(problem)}: {message}", place, hint or ""
                )
                is_sure = is_a_bug(problem, run) and not _is_for_want_of_the_network(problem, run)
                yield found if is_sure else found._replace(severity="warning")

    def _of_uniforms(self, program: LinkedProgram, page: Span) -> Iterator[Diagnostic]:
        for name in program.uniforms_unset:
            if place := self._declaration(program, name):
                message = f"the page draws with `{name}`, and never sets it"
                hint = "it stays zero; look for a misspelt name where the uniforms are set"
                yield Diagnostic("uniform-never-set", message, place, hint, severity="warning")
        for each in program.nan_uniforms:
            declared, call = (
                self._declaration(program, each.name),
                self._sources.place_of(each.stack),
            )
            # Through a library, the nearest call of the project's own is only the one that draws.
            place = self._sources.place_of(each.stack[:1]) or declared or call or page
            related = [(declared, "it is declared here"), (call, "it is set through this call")]
            yield Diagnostic(
                "uniform-nan",
                f"the page draws with NaN in `{each.name}`",
                place,
                "`undefined`, `0 / 0` and text that is no number all become NaN",
                related=tuple((at, text) for at, text in related if at and at != place),
                severity="error" if each.is_sure else "warning",
            )

    def _declaration(self, program: LinkedProgram, name: str) -> Span | None:
        """Where the project declares the uniform. None if an engine does."""
        word = re.split(r"[.\[]", name)[0]
        for shader in (program.fragment, program.vertex):
            origin = self._sources.origin_of(shader)
            if not any(word in each.text for each in origin.pieces):
                continue
            lexed = Lexed.of_text(shader.source)
            for each in lexed.globals:
                if (each.name, each.storage) == (word, "uniform"):
                    if span := origin.span(lexed.start(each.at), lexed.end(each.at)):
                        return span
        return None

    def piece_at(self, path: str, line: int) -> Piece | None:
        """The compiled piece that has this line."""
        own = (e for e in self.compiled if os.path.abspath(e.file.path) == os.path.abspath(path))
        return next((e for e in own if e.span().line <= line <= e.span(len(e.text)).line), None)


def _follows_from(problem: Problem, logs: set[str]) -> bool:
    """Whether it only repeats that a shader was refused."""
    if problem.kind == "gl":
        return "program" in problem.message.lower()
    is_quoted = any(each and each in problem.message for each in logs)
    return is_quoted or bool(re.search(r"(?i)shader|program", problem.message))


def _is_for_want_of_the_network(problem: Problem, run: PageRun) -> bool:
    return bool(run.refused and re.search(r"(?i)fetch|network|could not load", problem.message))
