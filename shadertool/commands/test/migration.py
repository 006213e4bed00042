"""Finds a golden that is not under today's name, so that `--update` can move it there."""

import os
from collections.abc import Iterator

from shadertool.commands.render.job import RenderJob, names_beside
from shadertool.commands.test.places import Layout, golden_path
from shadertool.project.naming import numbered_names
from shadertool.project.pairing import pair_within


def earlier_golden(job: RenderJob, layout: Layout) -> str | None:
    """It has release 0.1's numbered name or a brief one, or lies where it did before a setting."""
    taken = names_beside(job.fixed, job.program)
    for name in _names(job):
        if name == job.program.lasting_name or name not in taken:
            for each in (layout, Layout()):
                if os.path.exists(path := golden_path(job.program, name, job.case.name, each)):
                    return path
    return None


def _names(job: RenderJob) -> Iterator[str]:
    yield job.program.lasting_name
    yield from _in_release_0_1(job)
    yield from job.program.other_names


def _in_release_0_1(job: RenderJob) -> list[str]:
    """That release did not ask the script which stages go together, and numbered its own pairs."""
    own = job.program.shaders[-1].snippet
    if own.kind == "file" or own.tab:
        return []
    loaded = {shader.snippet: shader.code for shader in job.fixed.loaded.shaders}
    codes = {each: loaded[each] for each in own.container.snippets if each in loaded}
    names = numbered_names(pair_within(own.container, codes))
    stages = [shader.snippet for shader in job.program.shaders]
    same_pair = [name for pair, name in names.items() if pair.snippets == stages]
    return same_pair or [name for pair, name in names.items() if pair.snippets[-1] is own]
