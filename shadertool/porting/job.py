"""Ports the programs of some files, proves each, and says what would be written. Writes nothing."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from shadertool import limits
from shadertool.errors import ConfigError, InputError, ShaderError
from shadertool.fixes.fixed_source import FixedSource, load_fixed_group
from shadertool.formats.suffixes import middle_stage_paths, split_name
from shadertool.glsl.analysis import analyse_text
from shadertool.glsl.link import link
from shadertool.glsl.nodes import Value
from shadertool.hosts.options import AUTO, Options
from shadertool.porting.changes import plan_changes
from shadertool.porting.results import PortOptions as Order
from shadertool.porting.results import PortOutput
from shadertool.porting.results import PortResult as Result
from shadertool.project.batch import Batch
from shadertool.project.program import Program, Shader
from shadertool.scenes.files_read import may_have_passes
from shadertool.source.finding import Finding
from shadertool.support.templating import templates
from shadertool.transform.hosting import require_running_in_place
from shadertool.transform.pipeline import PortedShader, is_ported, port_program


def port_batch(jobs: Sequence[Batch[Order]]) -> list[list[Result]]:
    with limits.deep_recursion():
        return [list(_port_group(job)) for job in jobs]


def _port_group(job: Batch[Order]) -> Iterator[Result]:
    for fixed in load_fixed_group(job.entries, job.options, job.overlay):
        if isinstance(fixed, InputError):
            yield Result("", [], failure=str(fixed))
        else:
            yield from _port_file(fixed, job.options[fixed.entry.path], job.order)


def _port_file(fixed: FixedSource, options: Options, order: Order) -> Iterator[Result]:
    path = fixed.entry.path
    if fixed.refusals:
        yield Result(path, [path], errors=fixed.refusals, refusal="it is past a limit")
    done = [_port(fixed, program, options, order) for program in fixed.programs]
    if not done:
        if fixed.entry.root is None and not fixed.refusals:
            library = "it is a library, which is ported with the shaders that include it"
            note = library if fixed.loaded.shaders else "it holds no shader"
            yield Result(path, [path], notes=[note])
        return
    first = done[0][0]
    first.files_read, first.fixes = fixed.workspace.files_read, _wanted_fixes(fixed)
    if order.in_place:
        plan_changes(fixed, done)
    yield from (result for result, _ in done)


def _wanted_fixes(fixed: FixedSource) -> list[Finding]:
    """The fixes that were made, except those in a sibling that was not asked for."""
    sibling = fixed.loaded.sibling
    unwanted = sibling.path if sibling and sibling.path not in fixed.wanted else None
    return [each for each in fixed.fixes if each.path != unwanted]


def _port(
    fixed: FixedSource, program: Program, options: Options, order: Order
) -> tuple[Result, list[PortedShader]]:
    wanted = [s for s in program.shaders if s.file.path in fixed.wanted]
    paths = list(dict.fromkeys(shader.file.path for shader in wanted))
    result = Result(" + ".join(paths), paths, program.name, texts=fixed.workspace.overlay)
    if wanted[0].snippet.kind != "file" and len(fixed.programs) > 1:
        result.label += f" ({program.name})"
    # A sibling that was not asked for helps to agree on names, unless it is no use.
    dialect = wanted[0].environment.dialect
    known = [s for s in program.shaders if s.analysis.dialect and not s.errors]
    helpful = [each for each in known if each.environment.dialect.links_with(dialect)]
    program = program.keeping(lambda shader: shader in wanted or shader in helpful)
    # Stages of two versions do not link, and a port is the cure for that.
    if errors := [each for each in fixed.obstacles(program) if each.rule != "version-mismatch"]:
        result.errors, result.refusal = errors, "it has errors"
        return result, []
    try:
        if order.target == "three":
            return _three_material(result, fixed, program, options, order)
        if order.target == "wgsl":
            _wgsl_module(result, fixed, program, wanted[-1], options, order)
            return result, []
        ports = _ports(result, program, wanted, order)
        if ports and (order.verify or wanted[0].snippet.tab):
            _use_scenes(result, fixed, program, ports, options, order)
    except ShaderError as error:
        result.refusal = str(error)
        return result, []
    except (ConfigError, InputError) as error:
        result.failure = f"{result.label}: {error}"
        return result, []
    ports = [port for port in ports if port.origin in wanted]
    result.outputs = [
        _output(
            fixed, program, each.origin, each.hosted if order.stays_in_host else each.text, options
        )
        for each in ports
    ]
    result.renames = list(dict.fromkeys(each for port in ports for each in port.renames))
    result.initial_values = _plain({k: v for port in ports for k, v in port.initial_values.items()})
    result.notes = list(dict.fromkeys(each for port in ports for each in port.notes))
    if not result.was_ported_before:
        result.notes += _sound_notes(wanted[0])
    return result, ports


def _plain(values: Mapping[str, Value]) -> dict[str, float | list[float]]:
    return {name: value[0] if len(value) == 1 else list(value) for name, value in values.items()}


def _sound_notes(shader: Shader) -> list[str]:
    tab = shader.snippet.tab
    has_sound = tab and tab.kind == "image" and "sound" in tab.project
    return ["its Sound tab draws nothing, so it is not ported"] if has_sound else []


def _wgsl_module(
    result: Result,
    fixed: FixedSource,
    program: Program,
    named: Shader,
    options: Options,
    order: Order,
) -> None:
    """A module has both stages, even if only one was named. Raises ShaderError."""
    from shadertool.wgsl.module import port_to_wgsl

    own_templates, tab = templates(order.templates), named.snippet.tab
    module = port_to_wgsl(program, own_templates)
    parts = {"": (program, module)}
    if order.verify or tab or may_have_passes(fixed.entry, program):
        from shadertool.porting.projects import joining_scene
        from shadertool.scenes.job import render_jobs
        from shadertool.verify.ports.module_proof import prove_module

        scenes = list(render_jobs(fixed, program, options, {}))
        if order.verify:
            result.verdict = prove_module(program, module, scenes, own_templates)
        result.scene = joining_scene(scenes) if tab and tab.kind == "image" else None
        # Tabs are programs of their own. Any other pass may have defines, so it needs a module.
        for job in [] if tab else scenes:
            for name in (
                [] if job.case.scene.defines or job.is_only_a_pass else job.case.scene.passes
            ):
                passed = job.parts[name].program
                parts.setdefault(name, (passed, port_to_wgsl(passed, own_templates, is_pass=True)))
    output = _output(fixed, program, named, "", options)
    for name, (source, each) in parts.items():
        suffix = "-" + re.sub(r"[^\w-]", "_", name) if name else ""
        result.outputs.append(
            output._replace(
                name=f"{split_name(output.name)[0]}{suffix}.wgsl",
                stage="+".join(shader.stage for shader in source.shaders),
                original="".join(shader.snippet.excerpt.text for shader in source.shaders),
                text=each.text,
                interface=each.interface,
            )
        )
        result.renames += [rename for rename in each.renames if rename not in result.renames]
        result.initial_values |= _plain(each.initial_values)
    result.notes = module.notes + _sound_notes(named)


def _three_material(
    result: Result, fixed: FixedSource, program: Program, options: Options, order: Order
) -> tuple[Result, list[PortedShader]]:
    """Raises ShaderError if the program cannot be a material."""
    from shadertool.porting import three_material
    from shadertool.scenes.job import render_jobs
    from shadertool.verify.ports.proof import prove

    scenes, own_templates = (
        list(render_jobs(fixed, program, options, {})),
        templates(order.templates),
    )
    three_material.require_one_pass(program, [each.case.scene for each in scenes])
    (port,) = port_program(program, order.glsl_target, own_templates)
    port = three_material.with_free_names(port, own_templates)
    output = _output(fixed, program, port.origin, port.text, options)
    text = three_material.module_text(program, port, own_templates)
    result.outputs = [output._replace(name=f"{split_name(output.name)[0]}.js", text=text)]
    result.renames, result.notes = port.renames, port.notes
    if order.verify:
        verdict = prove(program, [port], order.glsl_target, scenes, own_templates)
        result.verdict = replace(verdict, detail=f"{verdict.detail}; drawn without three.js")
    return result, [port]


def _ports(
    result: Result, program: Program, wanted: list[Shader], order: Order
) -> list[PortedShader]:
    """The port of each stage. Raises ShaderError if the program cannot be ported."""
    keep_host = order.stays_in_host
    result.was_ported_before = all(is_ported(each, order.glsl_target, keep_host) for each in wanted)
    if order.in_place and wanted[0].snippet.tab:
        if not result.was_ported_before:
            raise ShaderError("the tabs of a Shadertoy project are ported only with -o")
        return []
    if order.in_place and not result.was_ported_before:
        require_running_in_place(program, order.glsl_target)
    is_unlinked = len(program.shaders) == 2 and program.link_errors is None
    middles = filter(os.path.isfile, middle_stage_paths(wanted[0].file.path))
    if is_unlinked and not result.was_ported_before and (middle := next(middles, None)):
        raise ShaderError(
            f"its varyings go through {middle}, and only vertex and fragment shaders can be ported;"
            " in WebGL 2, draw instances, or make those vertices in the application"
        )
    ports = port_program(program, order.glsl_target, templates(order.templates), keep_host)
    _require_linking(program, ports)
    return ports


def _use_scenes(
    result: Result,
    fixed: FixedSource,
    program: Program,
    ports: list[PortedShader],
    options: Options,
    order: Order,
) -> None:
    """Gives the result its verdict, and a Shadertoy project's Image tab its scene."""
    if result.was_ported_before:
        return
    from shadertool.porting.projects import joining_scene
    from shadertool.scenes.job import render_jobs
    from shadertool.verify.ports.proof import prove

    scenes = list(render_jobs(fixed, program, options, {}))
    if order.verify:
        result.verdict = prove(
            program, ports, order.glsl_target, scenes, templates(order.templates)
        )
    tab = program.shaders[-1].snippet.tab
    if tab and tab.kind == "image" and not order.keep_host:
        result.scene = joining_scene(scenes)


def _require_linking(program: Program, ports: list[PortedShader]) -> None:
    """Links the ports of stages that had two versions, or were linked by OpenGL's laxer rules."""
    has_two = any(each.rule == "version-mismatch" for each in program.link_errors or ())
    is_desktop = any(
        port.is_rewritten and port.origin.environment.dialect.is_desktop for port in ports
    )
    if has_two or (is_desktop and program.link_errors is not None):
        vertex, fragment = (analyse_text(port.text, port.origin.stage) for port in ports)
        for error in link(vertex, fragment):
            problem = "do not link even in one version" if has_two else "would not link as ports"
            raise ShaderError(f"its stages {problem}: {error.message}")


def _output(
    fixed: FixedSource, program: Program, shader: Shader, text: str, options: Options
) -> PortOutput:
    name = fixed.wanted[shader.file.path].relative
    if shader.snippet.kind != "file":
        name = os.path.join(os.path.dirname(name), f"{program.name}.{shader.stage[:4]}")
    original, is_file = shader.snippet.excerpt.text, shader.snippet.kind == "file"
    guessed_host = shader.host.title if options.host == AUTO else None
    return PortOutput(shader.file.path, name, shader.stage, original, text, is_file, guessed_host)
