"""Turns a port to WGSL into a drawing."""

import re

from shadertool.glsl.dialects.dialect import GLSL_330
from shadertool.project.program import Program
from shadertool.rendering.drawing import Drawing
from shadertool.rendering.scene import Case
from shadertool.scenes.hosting import host_of
from shadertool.scenes.interface import interface_of
from shadertool.scenes.missing_stage import missing_stage
from shadertool.source.excerpt import Excerpt
from shadertool.source.text import SourceFile
from shadertool.support.templating import templates
from shadertool.wgsl.module import Module, stage_tree, write_module


def module_drawing(
    program: Program, module: Module, cases: list[Case], is_pass: bool = False
) -> Drawing:
    """A stage that is made up for the program is ported too."""
    host = host_of(program)
    vertex = fragment = module
    if len(program.shaders) == 1:
        (lone,) = program.shaders
        dialect = GLSL_330 if lone.environment.dialect.is_desktop else lone.environment.dialect
        text = without_point_size(missing_stage(lone, host, dialect.version, module.spellings, {}))
        excerpt = Excerpt.whole(SourceFile("the stage that was made up", text))
        other = stage_tree(excerpt, "fragment" if program.vertex else "vertex", dialect, is_pass)
        made_up = write_module([other], templates(), module.interface.varyings)
        vertex, fragment = (module, made_up) if program.vertex else (made_up, module)
    return Drawing(
        vertex.text,
        fragment.text,
        interface_of(program, host, {}, {})._replace(initial_values=module.initial_values),
        cases,
        bool(fragment.interface.outputs),
        modules=(vertex.interface, fragment.interface),
    )


def without_point_size(made_up: str) -> str:
    """The vertex stage that we make up, with points of one pixel, as WebGPU draws them."""
    return re.sub(r"(?m)^ *gl_PointSize = .*;$", "", made_up)
