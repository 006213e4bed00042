"""Shaders that need more than the chosen `device` has. Only what is used counts."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence

from shadertool.glsl.dialects.types import Type
from shadertool.glsl.nodes import Variable
from shadertool.glsl.packing import rows_needed, samplers_in, std140_bytes, unpacked_rows
from shadertool.lint.context import LintContext
from shadertool.lint.registry import lint

_Measure = Callable[[Iterable[Type]], int]
_PACKED_BUILTINS = ("gl_FragCoord", "gl_PointCoord", "gl_FrontFacing")
_OTHER_DEVICE = "; or set `device` to what you build for"


def _used(context: LintContext, variables: Iterable[Variable]) -> list[Variable]:
    return [each for each in variables if context.is_used(each)]


def _scalars(variables: Iterable[Variable]) -> int:
    """No measure of the room that they need is more than this."""
    return sum([each.type.scalars for each in variables])


def _check(
    context: LintContext,
    used: Sequence[Variable],
    measure: _Measure,
    limit: int,
    needs: str,
    hint: str,
) -> None:
    """Reports at the variable that goes over the limit."""
    types = [each.type for each in used]
    if _scalars(used) <= limit or (needed := measure(types)) <= limit:
        return
    last = bisect_left(range(len(types)), True, key=lambda at: measure(types[: at + 1]) > limit)
    own = [each for each in (*used[last:], *used[::-1]) if context.model.own(each.at)]
    if own:
        message = f"{needs.format(needed)}, and {context.device.has_only} {limit:,}"
        context.report(own[0].at, message, hint + _OTHER_DEVICE, cause="the shader")


@lint()
def too_many_varyings(context: LintContext) -> None:
    """The varyings need more vectors than the device has.

    The program links on a desktop, and fails to on a device that has only the 8 that WebGL 1
    guarantees, or the 15 of WebGL 2. Small varyings share a vector, but each element of an array
    needs a row of its own. `gl_FragCoord`, `gl_PointCoord` and `gl_FrontFacing` count if used.

    Bad:
        varying lowp vec2 taps[9];
        void main() { gl_FragColor = vec4(taps[0], taps[8]); }
    Good:
        varying lowp vec4 taps[5];
        void main() { gl_FragColor = vec4(taps[0].xy, taps[4].xy); }
    """
    model = context.model
    if model.stage != "fragment":
        return
    declared = context.stored_as["input"]
    if not declared:
        return  # the built-in ones fit on any device
    used, needs = _used(context, declared), "the varyings need {:,} vectors"
    counted = [model.builtins[name] for name in _PACKED_BUILTINS if name in model.builtins]
    if counted and not model.dialect.is_desktop:
        used, needs = counted + used, f"with `{counted[0].name}`, {needs}"
    hint = "pack small ones together, or work some out in the fragment shader"
    _check(context, used, rows_needed, context.device.varyings, needs, hint)


@lint()
def too_many_uniforms(context: LintContext) -> None:
    """The uniforms of a stage need more vectors than the device has.

    The shader then fails to compile or link there. Each element of an array needs a row of its
    own, even a `float`, and a `mat4` needs four. The specification lets small uniforms share
    a row and Chromium does not, so only `device = "minimum"` counts on that.
    Uniform blocks are counted apart: a stage can
    rely on 12 of them, of 16,384 bytes each.

    Bad:
        uniform highp float weights[300];
        void main() { gl_FragColor = vec4(weights[299]); }
    Good:
        uniform highp vec4 weights[75];
        void main() { gl_FragColor = vec4(weights[74].w); }
    """
    device, is_vertex = context.device, context.model.stage == "vertex"
    limit = device.vertex_uniforms if is_vertex else device.fragment_uniforms
    if _scalars(context.stored_as["uniform"]) > limit:
        used = _used(context, context.model.interface.uniforms.values())
        hint = "pack arrays into `vec4`s, or move the data into a texture"
        measure = rows_needed if device.packs_uniforms else unpacked_rows
        _check(context, used, measure, limit, "the uniforms need {:,} vectors", hint)
    if context.model.blocks:
        _check_blocks(context)


def _check_blocks(context: LintContext) -> None:
    device, count = context.device, 0
    for block in context.model.interface.uniform_blocks.values():
        size = std140_bytes(block.type)
        if size > device.block_bytes and not block.row_major and not block.row_major_members:
            message = (
                f"`{block.type}` needs {size:,} bytes, and {device.has_only} {device.block_bytes:,}"
            )
            context.report(block.at, message, "move the data into a texture")
        if _used(context, block.variables):
            instances = block.instance.type if block.instance else block.type
            count += instances.length if instances.base == "array" else 1
            if count > device.uniform_blocks:
                most = device.uniform_blocks
                message = f"this makes {count} uniform blocks, and {device.has_only} {most}"
                context.report(block.at, message, "join some of them", cause="the blocks")


@lint()
def too_many_samplers(context: LintContext) -> None:
    """A stage reads more textures than the device has units for.

    The program then fails to link there. WebGL 1 guarantees 8 for the fragment shader and none
    for the vertex shader; phones have 16 for each.

    Bad:
        uniform sampler2D layers[20];
        void main() { gl_FragColor = texture2D(layers[19], gl_PointCoord); }
    Good:
        uniform sampler2D atlas;
        void main() { gl_FragColor = texture2D(atlas, gl_PointCoord); }
    """
    device, stage = context.device, context.model.stage
    limit = device.vertex_samplers if stage == "vertex" else device.fragment_samplers
    if _scalars([each for each in context.stored_as["uniform"] if each.type.has_sampler]) <= limit:
        return
    uniforms = context.model.interface.uniforms.values()
    used = _used(context, (each for each in uniforms if each.type.has_sampler))
    needs = f"the number of textures that this {stage} shader reads is {{:,}}"
    _check(context, used, samplers_in, limit, needs, "put several pictures into one texture")


@lint()
def too_many_attributes(context: LintContext) -> None:
    """The attributes need more slots than the device has.

    The program then fails to link there. Attributes never share a slot, and a matrix takes one for
    each column.

    Bad:
        // shader.vert
        attribute mat4 a, b, c, d;
        attribute vec4 point;
        void main() { gl_Position = a * b * c * d * point; }
    Good:
        // shader.vert
        attribute mat4 product;
        attribute vec4 point;
        void main() { gl_Position = product * point; }
    """
    if context.model.stage != "vertex":
        return
    used = _used(context, context.model.interface.attributes.values())
    needs, hint = "the attributes need {:,} slots", "pack small ones into a `vec4`"
    _check(context, used, unpacked_rows, context.device.attributes, needs, hint)
