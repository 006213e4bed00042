"""A whole run of `test`: finds the cases, runs them, and sees to goldens that none claims."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from shadertool.commands import batch
from shadertool.commands.batch import Job
from shadertool.commands.fixed_source import load_fixed_group
from shadertool.commands.reading import files_read, scenes_beside
from shadertool.commands.render.job import RenderJob, render_jobs
from shadertool.commands.test.golden import (
    FOLDER,
    Order,
    Result,
    golden_paths,
    golden_stem,
    run_case,
)
from shadertool.commands.test.orphans import orphans
from shadertool.containers.formats import split_name
from shadertool.errors import ConfigError, InputError, WriteError
from shadertool.project.config import Configuration
from shadertool.project.discovery import Entry
from shadertool.project.stated import stated_vertex_file
from shadertool.writing.writer import Writer

_JOBS_PER_WORKER = 8


@dataclass
class Pruning:
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def jobs_for(
    entries: list[Entry], configuration: Configuration, overlay: Mapping[str, str], order: Order
) -> list[Job[Order]]:
    """The jobs of a run. The writer learns what they read, since a texture may be a golden."""
    order.writer.protect(files_read(entries, configuration, order.flags))
    passes = [each for scene in scenes_beside(entries, {}) for each in scene.passes.values()]
    paths = [each.file for each in passes]
    paths += [
        stated_vertex_file(configuration.settings(e.path).options.pairs, e.path) for e in entries
    ]
    files = frozenset(os.path.realpath(each) for each in paths if each)
    return batch.jobs_for(entries, configuration, overlay, order._replace(parts_of_others=files))


def run(jobs: list[Job[Order]], workers: int, progress: batch.Progress) -> list[Result]:
    return batch.run_jobs(_run_batch, jobs, workers, _JOBS_PER_WORKER, progress)


def _run_batch(jobs: Sequence[Job[Order]]) -> list[list[Result]]:
    return [
        [each if isinstance(each, Result) else run_case(each, job.order) for each in planned(job)]
        for job in jobs
    ]


def planned(job: Job[Order]) -> Iterator[RenderJob | Result]:
    """Each case to run, or the result for what has none."""
    first = job.entries[0].path
    folder, stem = os.path.split(split_name(first)[0])
    guess = os.path.join(folder, FOLDER, stem)
    for fixed in load_fixed_group(job.entries, job.options, job.overlay):
        if isinstance(fixed, InputError):
            yield Result(first, guess, "error", [str(fixed).removeprefix(f"{first}: ")])
            continue
        path = fixed.entry.path
        if fixed.refusals:
            yield Result(path, guess, "failed", ["it is past a limit"], errors=fixed.refusals)
        for program in fixed.programs:
            try:
                cases = render_jobs(fixed, program, job.options[path], job.order.flags)
                yield from (each for each in cases if not _is_tested_with_another(each, job.order))
            except (ConfigError, InputError) as error:
                # Its goldens may be under any of its names, and those all start with the stem.
                claim = guess if program.former_names else golden_stem(program)
                yield Result(path, claim, "error", [str(error)])


def _is_tested_with_another(job: RenderJob, order: Order) -> bool:
    """Whether it is only a pass or a stated vertex stage, with no golden or scene of its own."""
    shader = job.program.shaders[-1]
    is_named = job.fixed.entry.root is None and shader.snippet.kind == "file"
    has_no_scene = not os.path.isfile(job.case.source)
    is_for_another = os.path.realpath(shader.file.path) in order.parts_of_others and has_no_scene
    is_pass = is_for_another or (job.is_only_a_pass and not is_named)
    return is_pass and not os.path.exists(golden_paths(job)[0])


def see_to_orphans(paths: list[str], results: list[Result], prune: bool, writer: Writer) -> Pruning:
    done = Pruning()
    for path, root in orphans(list(filter(os.path.isdir, paths)), results):
        if writer.is_protected(path):
            continue  # it is some scene's texture
        if not prune:
            done.notes.append(f"{path} has no shader or case; --prune removes it")
            continue
        try:
            writer.remove(path, root)
            done.notes.append(f"removed {path}")
        except WriteError as error:
            done.failures.append(str(error))
    return done
