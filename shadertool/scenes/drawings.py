"""Turns a program, or its port, into a drawing."""

from shadertool.glsl.check.constants import initial_values
from shadertool.glsl.dialects.dialect import ES_300
from shadertool.glsl.dialects.words import VERSIONS, Target
from shadertool.glsl.preprocess.branches import Overrides
from shadertool.project.program import Program
from shadertool.rendering.drawing import Drawing
from shadertool.rendering.precision import at_full_precision
from shadertool.rendering.scene import Case
from shadertool.scenes.driver_texts import original_texts, port_texts, version_of
from shadertool.scenes.hosting import host_of
from shadertool.scenes.interface import interface_of
from shadertool.scenes.missing_stage import missing_stage
from shadertool.transform.pipeline import PortedShader


def original_drawing(
    program: Program, cases: list[Case], phone: bool = False, overrides: Overrides | None = None
) -> Drawing:
    overrides = overrides or {}
    texts, version = original_texts(program, overrides), version_of(program.shaders[0])
    return _drawing(program, texts, version, {}, cases, phone, overrides)


def port_drawing(
    program: Program,
    ports: list[PortedShader],
    target: Target,
    cases: list[Case],
    phone: bool = False,
    overrides: Overrides | None = None,
) -> Drawing:
    spellings = {old: new for port in ports for old, new in port.spellings.items()}
    texts = port_texts(ports, overrides or {})
    return _drawing(program, texts, VERSIONS[target], spellings, cases, phone, overrides or {})


def _drawing(
    program: Program,
    texts: list[str],
    version: str,
    spellings: dict[str, str],
    cases: list[Case],
    phone: bool,
    overrides: Overrides,
) -> Drawing:
    stages: dict[str, str] = {
        shader.stage: text for shader, text in zip(program.shaders, texts, strict=True)
    }
    host = host_of(program)
    if len(stages) == 1:
        lone = program.shaders[0]
        other = "fragment" if lone.stage == "vertex" else "vertex"
        stages[other] = missing_stage(lone, host, version, spellings, overrides)
    vertex, fragment = (
        stages[s] if phone else at_full_precision(stages[s]) for s in ("vertex", "fragment")
    )
    interface = interface_of(program, host, spellings, overrides)
    if program.shaders[0].environment.dialect.is_desktop:
        models = [shader.analysis.variant(overrides).model for shader in program.shaders]
        values = {name: value for each in models for name, value in initial_values(each).items()}
        interface = interface._replace(
            initial_values=values, has_initializers=version != ES_300.version
        )
    return Drawing(vertex, fragment, interface, cases, _gives_colour(program, overrides))


def _gives_colour(program: Program, overrides: Overrides) -> bool:
    """Whether it writes a colour. Where it does not, a native driver paints garbage."""
    shader = program.fragment
    if not (shader and shader.analysis.dialect and shader.environment.stage):
        return True
    return bool(shader.analysis.variant(overrides).model.interface.colour_outputs)
