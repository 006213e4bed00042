"""Finds a golden that is not under today's name, so that `--update` can move it there."""

import os

from shadertool.scenes.job import RenderJob, free_names
from shadertool.scenes.numbered import names_in_release_0_1
from shadertool.verify.goldens.places import GoldenLayout, golden_path


def earlier_golden(job: RenderJob, layout: GoldenLayout) -> str | None:
    """It has release 0.1's numbered name or a brief one, or lies where it did before a setting."""
    program = job.program
    numbered = names_in_release_0_1(job.fixed, program)
    for name in (program.lasting_name, *free_names(job.fixed, program, numbered)):
        for each in layout.in_use(os.path.dirname(program.shaders[-1].file.path)):
            if os.path.exists(path := golden_path(program, name, job.case.name, each)):
                return path
    return None
