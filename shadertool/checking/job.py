"""Checks batches of files. This is what a worker process runs."""

from __future__ import annotations

import gc
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations
from operator import attrgetter
from typing import TYPE_CHECKING

from shadertool.checking.coverage import described, extent_of
from shadertool.checking.results import Checked, CheckJob, CheckResult, Extent, digest
from shadertool.checking.suppression import Suppressions
from shadertool.errors import InputError
from shadertool.fixes.safety import load_vetted
from shadertool.formats.suffixes import is_foreign
from shadertool.glsl.analysis import Analysis
from shadertool.limits import FOLLOWED_SCRIPT_BYTES, deep_recursion
from shadertool.lint.walk import linter
from shadertool.project.batch import read_group
from shadertool.project.loading import Loaded
from shadertool.project.program import Program, Shader
from shadertool.project.walking import Entry, PassedOver
from shadertool.source.diagnostic import Diagnostic
from shadertool.source.encodings import encode
from shadertool.source.files import Workspace
from shadertool.source.finding import finding_of

if TYPE_CHECKING:
    from shadertool.checking.second_opinion import Question


class _Open:
    """A job that still waits for glslang. It holds no syntax trees, so batches stay small."""

    def __init__(self, job: CheckJob) -> None:
        self.job = job
        self.workspace = Workspace(job.run.overlay, job.run.shared)
        self.suppressions = Suppressions()
        self.diagnostics: list[Diagnostic] = []
        self.questions: list[Question] = []
        self.failures: list[str] = []
        self.notes: list[str] = []
        self.extents: list[Extent] = []
        self.checked: list[Checked] = []
        self._judged_by_glslang: list[int] = []  # of those, the ones that wait for its verdict
        self.passed_over: list[PassedOver] = []
        sibling_of = attrgetter("sibling")
        for found in read_group(
            job.entries, self.workspace, self._load, sibling_of, self.passed_over
        ):
            if isinstance(found, InputError):
                self.failures.append(str(found))
                continue
            loaded, sibling = found
            self.notes += loaded.notes
            if not loaded.shaders and is_foreign(loaded.file):
                self.passed_over.append(PassedOver(loaded.file.path, "not GLSL"))
            self.diagnostics += self._examine(loaded, sibling is not None)
            self._ask_and_count(loaded, sibling is not None)
            for shader in loaded.shaders:
                for variant in shader.analysis.compiled:
                    variant.model.discard()

    def _load(self, entry: Entry) -> Loaded:
        job = self.job
        options = job.settings.options._replace(named_folder=entry.root or "")
        return load_vetted(entry.path, self.workspace, options, job.as_library, job.run.tries_fixes)

    def _examine(self, loaded: Loaded, with_sibling: bool) -> Iterator[Diagnostic]:
        settings = self.job.settings
        lints = linter(settings.select, settings.extend_select, settings.ignore, settings.device)
        unasked = None if with_sibling else loaded.sibling
        yield from [each for each in loaded.loose if each.span.file is not unasked]
        pairs = [each for each in loaded.programs if each.vertex and each.fragment]
        partners: defaultdict[Shader, list[Analysis]] = defaultdict(list)
        for program in pairs:
            for one, other in permutations(program.shaders, 2):
                partners[one].append(other.analysis)
        for shader in loaded.shaders:
            if shader.file is not unasked:
                self.suppressions.read(shader.file)
                found = [*shader.diagnostics, *lints.shader(shader.analysis, partners[shader])]
                yield from map(shader.snippet.located, filter(shader.snippet.stands_by, found))
        for program in pairs:
            yield from program.link_errors or ()
            if program.link_errors == ():
                stages = [shader.analysis for shader in program.shaders]
                yield from (d for d in lints.program(*stages) if d.span.file is not unasked)
                if any(each.compiled[1:] for each in stages):
                    from shadertool.glsl.link_variants import link_guessed_variants

                    yield from link_guessed_variants(*stages)

    def _ask_and_count(self, loaded: Loaded, with_sibling: bool) -> None:
        asked = [each for each in loaded.shaders if with_sibling or each.file is not loaded.sibling]
        questions = self._questions(loaded, asked)
        for shader in asked:
            if shader in questions and shader.analysis.dialect is None:
                self._judged_by_glslang.append(len(self.extents))
            self.extents.append(extent_of(shader))
        if self.job.run.describes:
            programs: defaultdict[Shader, list[Program]] = defaultdict(list)
            for program in loaded.programs:
                for shader in program.shaders:
                    programs[shader].append(program)
            self.checked += [described(shader, programs[shader]) for shader in asked]
        self.questions += questions.values()

    def _questions(self, loaded: Loaded, asked: list[Shader]) -> dict[Shader | int, Question]:
        """What glslang is to be asked, by the shader or by the number of the program."""
        setting = self.job.settings.glslang
        are_all_known = all(shader.analysis.dialect for shader in loaded.shaders)
        if setting is False or (setting is None and are_all_known):
            return {}
        from shadertool.checking.second_opinion import question_about, question_about_link

        questions: dict[Shader | int, Question | None] = {
            shader: question_about(shader, is_requested=bool(setting)) for shader in asked
        }
        questions.update(enumerate(map(question_about_link, loaded.programs)))
        return {about: question for about, question in questions.items() if question}

    @property
    def has_read_a_bundle(self) -> bool:
        file = self.workspace.seen.get(self.job.entries[0].path)
        return file is not None and len(file.text) > FOLLOWED_SCRIPT_BYTES

    def count_verdicts(self) -> None:
        """Once glslang has answered, what only it knows has been checked."""
        for at in self._judged_by_glslang:
            self.extents[at] = "full"
            if self.checked:
                self.checked[at] = self.checked[at]._replace(extent="full", holes=[])

    def close(self) -> CheckResult:
        kept = [each for each in self.diagnostics if not self.suppressions.silence(each)]
        ignored = self.job.settings.ignore
        shown = [each for each in kept + self.suppressions.errors if each.rule not in ignored]
        spans = [span for each in shown for span, _ in [(each.span, ""), *each.related]]
        lines = {(each.file.path, each.line): each.file.line(each.line) for each in spans}
        seen = self.workspace.seen
        depends: dict[str, str | None] = dict.fromkeys(seen)
        if self.job.run.is_cached:
            depends |= {path: digest(encode(file.text)) for path, file in seen.items() if file}
            depends |= self.workspace.listed
        return CheckResult(
            list(map(finding_of, shown)),
            self.failures,
            self.extents,
            self.checked,
            depends,
            self.notes,
            self.passed_over,
            lines,
        )


def check_batch(jobs: Sequence[CheckJob]) -> list[CheckResult]:
    opened: list[_Open] = []
    with deep_recursion():
        for job in jobs:
            if opened:
                # Trees are in cycles, and are cheapest to collect while no other is alive.
                gc.collect(1 if opened[-1].has_read_a_bundle else 0)
            opened.append(_Open(job))
    if asking := [each for each in opened if each.questions]:
        _add_answers(asking)
    return [each.close() for each in opened]


def _add_answers(asking: list[_Open]) -> None:
    """A job that gets no answer fails, since its shaders would pass unchecked."""
    from shadertool import glslang
    from shadertool.checking.second_opinion import answers, ask

    if not glslang.find():
        for each in asking:
            each.failures.append(
                f"{each.job.entries[0].path}: needs glslang, which was not found;"
                f" {glslang.INSTALL_HINT}, or leave such shaders unchecked with --no-glslang"
            )
        return
    asked = [(each, question) for each in asking for question in each.questions]
    unanswered = set()
    for (each, question), reply in zip(asked, ask([q for _, q in asked]), strict=True):
        each.diagnostics += answers(question, reply or [])
        if reply is None:
            unanswered.add(each)
    for each in asking:
        if each in unanswered:
            each.failures.append(f"{each.job.entries[0].path}: glslang crashed or hung on it")
        else:
            each.count_verdicts()
