"""A whole run of `test`: finds the cases, runs them, and sees to goldens that none claims."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from shadertool.commands.check import check_entries
from shadertool.errors import ConfigError, InputError, WriteError
from shadertool.fixes.fixed_source import FixedSource, load_fixed_group
from shadertool.project import batch
from shadertool.project.batch import Batch
from shadertool.project.config import Configuration
from shadertool.project.program import Program
from shadertool.project.stated import stated_vertex_file
from shadertool.project.walking import Entry, PassedOver
from shadertool.scenes.files_read import files_read, scenes_beside
from shadertool.scenes.job import RenderJob, render_jobs
from shadertool.source.finding import Finding
from shadertool.verify.goldens.case import CaseResult, GoldenCase, TestOptions
from shadertool.verify.goldens.orphans import OrphanSearch, sharing_goldens
from shadertool.verify.goldens.places import layout_of
from shadertool.writing.writer import Writer

_JOBS_PER_WORKER = 8


class Plan(NamedTuple):
    jobs: list[Batch[TestOptions]]
    passed_over: list[PassedOver]  # such as minified scripts


def plan(
    entries: list[Entry],
    configuration: Configuration,
    overlay: Mapping[str, str],
    order: TestOptions,
    workers: int = 1,
) -> Plan:
    """The writer learns what they read, since a texture may be a golden."""
    order.writer.protect(files_read(entries, configuration, order.flags))
    scenes = list(scenes_beside(entries, {}))
    paths = [each.file for scene in scenes for each in scene.passes.values()]
    paths += [each.vertex for each in scenes]
    paths += [
        stated_vertex_file(configuration.settings(e.path).options.pairs, e.path) for e in entries
    ]
    order = order._replace(parts_of_others=frozenset(map(os.path.realpath, filter(None, paths))))
    # Drawing does not read scripts and libraries as `check` does, so `check` itself is asked.
    checked, errors = check_entries(entries, configuration, overlay, workers), defaultdict(list)
    for finding in checked.findings:
        if finding.severity == "error":
            errors[os.path.abspath(finding.path)].append(finding)
    jobs = []
    for job in batch.jobs_for(entries, configuration, overlay, order):
        own = [each for e in job.entries for each in errors.pop(os.path.abspath(e.path), ())]
        layout = layout_of(job.entries[0].path, configuration)
        jobs.append(job._replace(order=order._replace(layout=layout, errors=own)))
    # What is left is in files that were not named, and that some shader includes.
    jobs += [Batch([], {}, overlay, order._replace(errors=each)) for each in errors.values()]
    return Plan(jobs, checked.passed_over)


def run(jobs: list[Batch[TestOptions]], workers: int) -> list[CaseResult]:
    return batch.run_jobs(_run_batch, jobs, workers, _JOBS_PER_WORKER, "Testing")


def _run_batch(jobs: Sequence[Batch[TestOptions]]) -> list[list[CaseResult]]:
    return [[e if isinstance(e, CaseResult) else e.run() for e in planned(job)] for job in jobs]


def planned(job: Batch[TestOptions]) -> Iterator[GoldenCase | CaseResult]:
    """Each case to run, or the result for what has none."""
    unclaimed = dict.fromkeys(job.order.errors)
    for fixed in load_fixed_group(job.entries, job.options, job.overlay, repair=False):
        if isinstance(fixed, InputError):
            path = next((e.path for e in job.entries if e.path in str(fixed)), job.entries[0].path)
            yield CaseResult(path, "error", [str(fixed).removeprefix(f"{path}: ")], unread=path)
            continue
        unclaimed |= dict.fromkeys(fixed.refusals)
        for program in fixed.programs:
            errors = [each for each in job.order.errors if _lies_in(each, program)]
            try:
                cases = _cases(job, fixed, program, errors)
            except (ConfigError, InputError) as error:
                yield CaseResult(fixed.entry.path, "error", [str(error)], unread=fixed.entry.path)
                continue
            yield from cases
            for each in errors if cases else ():
                unclaimed.pop(each, None)
    for path in dict.fromkeys(each.path for each in unclaimed):
        errors = [each for each in unclaimed if each.path == path]
        yield CaseResult(path, "failed", ["it has errors"], errors, job.overlay)


def _cases(
    job: Batch[TestOptions], fixed: FixedSource, program: Program, errors: list[Finding]
) -> list[GoldenCase]:
    drawn = render_jobs(fixed, program, job.options[fixed.entry.path], job.order.flags)
    cases = [GoldenCase(each, job.order, _not_defined_by(each, errors)) for each in drawn]
    return [each for each in cases if not _is_tested_with_another(each, job.order)]


def _not_defined_by(job: RenderJob, errors: list[Finding]) -> list[Finding]:
    """The errors without those about a name that the scene defines, which `check` cannot know."""

    def word(error: Finding) -> str:
        line = job.fixed.workspace.read(error.path).line(error.line)
        return line[error.column - 1 : error.end_column - 1]

    defines = job.case.scene.defines
    return [e for e in errors if not (e.rule == "undeclared-name" and word(e) in defines)]


def _lies_in(error: Finding, program: Program) -> bool:
    for shader in program.shaders:
        if os.path.abspath(error.path) == os.path.abspath(shader.file.path):
            offset = shader.file.offset(error.line) + error.column - 1
            if shader.snippet.excerpt.offset_of(shader.file, offset) is not None:
                return True
    return False


def _is_tested_with_another(case: GoldenCase, order: TestOptions) -> bool:
    """Whether it is only a pass or a stated vertex stage, with no golden or scene of its own.

    A pass keeps only its first colour output, so one that has more is tested alone too.
    """
    job = case.job
    shader = job.program.shaders[-1]
    is_named = job.fixed.entry.root is None and shader.snippet.kind == "file"
    has_no_scene = not os.path.isfile(job.case.source)
    is_for_another = os.path.realpath(shader.file.path) in order.parts_of_others and has_no_scene
    is_pass = is_for_another or (job.is_only_a_pass and not is_named)
    return len(case.goldens) == 1 and is_pass and not case.has_golden


def undrawn_goldens(
    search: OrphanSearch, results: list[CaseResult], pruner: Writer | None = None
) -> tuple[list[CaseResult], list[str]]:
    """A failure for each golden that no case, or more than one, claims; and what was pruned."""
    failures, removed = list(sharing_goldens(results)), []
    for path, problem, within in search.orphans(results):
        if not (pruner and within):
            failures.append(CaseResult(path, "failed", [f"nothing drew this golden: {problem}"]))
            continue
        try:
            pruner.remove(path, within)
            removed.append(path)
        except WriteError as error:
            failures.append(CaseResult(path, "error", [error.reason]))
    return failures, removed


def nothing_drawn(paths: list[str]) -> str:
    return f"nothing was tested: there is no whole shader to draw in {', '.join(paths)}"
