"""A Shadertoy project's tabs become files of their own, with a scene file that joins them."""

import os
from dataclasses import replace
from typing import NamedTuple

import tomli_w

from shadertool.rendering.scene import Scene
from shadertool.rendering.scene_files import scene_table
from shadertool.scenes.job import RenderJob

# A program, by the real path of its file and its name there.
ProgramKey = tuple[str, str]


class JoiningScene(NamedTuple):
    """The project's scene, in terms of its originals."""

    cases: dict[str, Scene]
    programs: dict[str, ProgramKey]  # of each pass

    def text(self, ports: dict[ProgramKey, str], folder: str) -> str:
        """For a file in that folder. `ports` has the path of each program's port."""
        tables = {}
        for name, scene in self.cases.items():
            passes = {
                key: replace(each, file=ports[self.programs[key]], program=None)
                if self.programs[key] in ports
                else each
                for key, each in scene.passes.items()
            }
            tables[name] = scene_table(replace(scene, passes=passes, cases={}), folder)
        return tomli_w.dumps(tables.get("") or {"cases": tables})


def joining_scene(jobs: list[RenderJob]) -> JoiningScene | None:
    """None if the picture needs neither passes nor textures. `jobs` has one for each case."""
    if not any(job.case.scene.passes or job.case.scene.textures for job in jobs):
        return None
    programs = {
        name: (os.path.realpath(part.program.shaders[-1].file.path), part.program.name)
        for job in jobs
        for name, part in job.parts.items()
        if name
    }
    return JoiningScene({job.case.name: job.case.scene for job in jobs}, programs)
