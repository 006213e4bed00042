"""What the vertex shader hands to the fragment shader."""

from shadertool.glsl.check.model import varyings_given
from shadertool.glsl.nodes import Variable
from shadertool.lint.context import LintContext
from shadertool.lint.registry import lint
from shadertool.lint.zeroing import zeroed_at_top


@lint("program")
def varying_never_written(vertex: LintContext, fragment: LintContext) -> None:
    """The fragment shader reads a varying that the vertex shader never sets.

    Browsers make it zero; native drivers leave whatever was there.

    Bad:
        // shader.vert
        varying lowp float shade;
        void main() { gl_Position = vec4(1.0); }
        // shader.frag
        varying lowp float shade;
        void main() { gl_FragColor = vec4(shade); }
    Good:
        // shader.vert
        varying lowp float shade;
        void main() { shade = 0.5; gl_Position = vec4(1.0); }
        // shader.frag
        varying lowp float shade;
        void main() { gl_FragColor = vec4(shade); }
    """
    taken = fragment.model.interface.varyings
    for name, variable in varyings_given(vertex.model, fragment.model).items():
        if not vertex.is_written(variable) and name in taken and fragment.is_used(taken[name]):
            if not vertex.is_switched_off(name):
                message = f"the fragment shader reads `{name}`, but it is never set here"
                vertex.report(variable.at, message, "set it in `main`")


@lint("variable", ["output"])
def varying_partly_written(context: LintContext, variable: Variable) -> None:
    """A varying is set on some paths only, or only some of its components are.

    Browsers make the rest zero; native drivers leave whatever was there.

    Bad:
        // shader.vert
        attribute vec4 point;
        varying vec2 place;
        void main() { place.x = point.x; gl_Position = point; }
    Good:
        // shader.vert
        attribute vec4 point;
        varying vec2 place;
        void main() { place = point.xy; gl_Position = point; }
    """
    if context.model.stage != "vertex" or not context.is_whole or not variable.writes:
        return
    if _is_plainly_set(context, variable):
        return
    flow = context.variant.flow
    if variable in flow.unfinished and variable not in flow.indexed:
        if not context.is_switched_off(variable.name):
            how = "in part" if variable in flow.partly_written else "on some paths"
            message = f"the varying `{variable.name}` is set only {how}"
            hint = "give all of it a value at the top of `main`"
            fix = zeroed_at_top(context, context.model.main, variable)
            context.report(variable.at, message, hint, fix)


def _is_plainly_set(context: LintContext, variable: Variable) -> bool:
    """A quick look, which spares most shaders the analysis of their flow."""
    write = variable.writes[0]
    region = context.region_map.region_at(write.at)
    if not region or region.parent or region.function is not context.model.main:
        return False
    is_whole = write.assigns_whole and not write.conditional
    return is_whole and not context.region_map.jumps_in(region.first, write.at)


@lint("program", severity="note")
def unused_varying(vertex: LintContext, fragment: LintContext) -> None:
    """The fragment shader never reads a varying.

    It may take up one of the few slots between the stages, and often it is a leftover.

    Bad:
        // shader.vert
        varying lowp float shade;
        void main() { shade = 0.5; gl_Position = vec4(1.0); }
        // shader.frag
        void main() { gl_FragColor = vec4(1.0); }
    Good:
        // shader.vert
        void main() { gl_Position = vec4(1.0); }
        // shader.frag
        void main() { gl_FragColor = vec4(1.0); }
    """
    if vertex.is_guessed or fragment.is_guessed:
        return  # it is enough that some configuration reads it
    given, taken = varyings_given(vertex.model, fragment.model), fragment.model.interface.varyings
    for name, variable in {**given, **taken}.items():
        if (name in taken and fragment.is_used(variable)) or (
            name in given and given[name].is_read
        ):
            continue
        if (
            not fragment.is_switched_off(name)
            and name not in fragment.analysis.environment.chunk_words
        ):
            stage = fragment if name in taken else vertex
            message = f"the fragment shader never reads `{name}`"
            stage.report(variable.at, message, "remove it from both stages")
