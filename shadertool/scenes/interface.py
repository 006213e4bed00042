"""What the worker has to know of a program's text, to give it fitting values."""

from collections.abc import Iterator
from typing import NamedTuple

from shadertool.glsl.preprocess.branches import Overrides
from shadertool.hosts.host import Host
from shadertool.project.program import Program, Shader
from shadertool.rendering.drawing import DrawingInputs
from shadertool.scenes import comments, isf_scene
from shadertool.scenes.hosting import filled_in
from shadertool.transform.passes.colour_builtins import written_buffers

_OWN_ROLES = {"shadertool_aspect": "aspect"}


class ColourOutput(NamedTuple):
    name: str
    base: str  # float, int or uint
    channels: int = 4


def interface_of(
    program: Program, host: Host, spellings: dict[str, str], overrides: Overrides
) -> DrawingInputs:
    shaders = program.shaders
    words = frozenset().union(*map(_words_of, shaders))
    sizes = dict(_texture_sizes(program, host, words))
    inputs = [each for v in shaders[0].analysis.compiled for each in v.model.stored_as("input")]
    builtins = {name for shader in shaders for name in shader.analysis.model.builtins}
    rectangle = host.drawing.unit_rectangle
    return DrawingInputs(
        roles=dict(_roles(program, host, words)) | _OWN_ROLES,
        defaults=dict(_defaults(program, host)),
        words=words.union(host.any_sampler, host.uniforms, sizes.values()),
        old_names={new: old for old, new in spellings.items()},
        wants_solid="gl_Normal" in builtins
        or any(
            each.uses and "norm" in each.name.lower() and each.name not in host.drawing.varyings
            for each in inputs
        ),
        wants_points=not builtins.isdisjoint(("gl_PointSize", "gl_PointCoord")),
        wants_unit_rectangle=bool(program.vertex) and any(v.name == rectangle for v in inputs),
        texture_defaults=host.drawing.texture,
        texture_sizes=sizes,
        loads_like_three=host.package == "three",
        block_instances={
            name: block.instance.name
            for shader in shaders
            for name, block in shader.analysis.model.interface.uniform_blocks.items()
            if block.instance
        },
        output_bases={
            location: output.base
            for location, output in colour_outputs(program.fragment, overrides).items()
            if output.base in ("int", "uint")
        },
    )


def samplers_of(program: Program) -> dict[str, str]:
    """The type of each that is declared, in any configuration."""
    return {
        name: each.type.name
        for shader in program.shaders
        for variant in shader.analysis.compiled
        for name, each in variant.model.interface.uniforms.items()
        if each.type.has_sampler
    }


def _words_of(shader: Shader) -> frozenset[str]:
    environment = shader.environment
    of_prelude = [each.words for each in environment.prelude]
    return shader.code.words.union(environment.chunk_words, *of_prelude)


def _roles(program: Program, host: Host, words: frozenset[str]) -> Iterator[tuple[str, str]]:
    for shader in program.shaders[:-1]:
        if shader.host.title != program.shaders[-1].host.title:  # in a pair that is a guess
            yield from shader.host.uniforms.items()
    for pattern, role in host.uniforms.items():
        if "{}" in pattern:
            yield from ((name, role) for name, _ in filled_in(pattern, words))
        else:
            yield pattern, role


def _defaults(program: Program, host: Host) -> Iterator[tuple[str, list[float]]]:
    yield from host.drawing.values.items()
    if host.commented_defaults:
        for shader in program.shaders:
            yield from comments.defaults(shader.code.lexed)
    if header := isf_scene.header_in(program, host):
        yield from isf_scene.defaults(header).items()


def _texture_sizes(
    program: Program, host: Host, words: frozenset[str]
) -> Iterator[tuple[str, str]]:
    samplers = samplers_of(program)
    for uniform, sampler in host.drawing.texture_sizes.items():
        if uniform.endswith("[{}]"):
            parts = [part for _, part in filled_in(sampler, host.any_sampler or words)]
        else:
            parts = [part for _, part in filled_in(uniform, words)]
        for part in parts:
            name = sampler.replace("{}", part)
            # `screenResolution` is the size of no texture, unless there is a `screen`.
            if name in samplers or name in host.any_sampler or _is_numbered_texture(name):
                yield uniform.replace("{}", part), name


def _is_numbered_texture(name: str) -> bool:
    """Such as `u_tex0`, whose size a shader may use without declaring the sampler."""
    return name.rstrip("0123456789").lower().endswith("tex") and name[-1].isdigit()


def colour_outputs(shader: Shader | None, overrides: Overrides) -> dict[int, ColourOutput]:
    """The outputs by location, lowest first. Empty if it gives one colour and declares none."""
    if shader is None:
        return {}
    variant = shader.analysis.variant(overrides)
    found = {at: ColourOutput(f"gl_FragData[{at}]", "float") for at in written_buffers(variant)}
    for output, first in variant.model.output_locations.items():
        is_array = output.type.base == "array"
        for index in range(output.type.length if is_array else 1):
            name = f"{output.name}[{index}]" if is_array else output.name
            found[first + index] = ColourOutput(
                name, output.type.item.base, output.type.item.scalars
            )
    return dict(sorted(found.items()))
