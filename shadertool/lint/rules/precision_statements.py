"""Default precisions that repeat each other, or that differ between the stages."""

from shadertool.lint.context import LintContext
from shadertool.lint.registry import lint


@lint(severity="note")
def repeated_precision(context: LintContext) -> None:
    """A precision statement says what the one before it said.

    It does no harm, but it is often a sign that something was pasted twice.

    Bad:
        precision highp float;
        precision highp float;
        void main() { gl_FragColor = vec4(1.0); }
    Good:
        precision highp float;
        void main() { gl_FragColor = vec4(1.0); }
    """
    model = context.model
    if len(model.precisions) < 2 or context.is_guessed:
        return
    current: dict[str, str] = {}
    for node in model.precisions:
        if node in model.tree and model.stream.in_main(node.first):
            type, precision = node.type.name, node.precision
            if current.get(type) == precision:
                message = f"the default precision of `{type}` is already {precision}"
                fix = [context.edits.remove((node.first, node.last))]
                context.report(node.first, message, "remove this statement", fix)
            current[type] = precision


@lint("program", needs_16_bits=True)
def fallback_precision(vertex: LintContext, fragment: LintContext) -> None:
    """A uniform's precision differs between the stages on devices without `highp`.

    Where the fragment shader falls back to `mediump`, the vertex shader stays `highp`, and a
    uniform that both declare stops the program from linking.

    Bad:
        // shader.vert
        uniform float size;
        void main() { gl_Position = vec4(size); }
        // shader.frag
        #ifdef GL_FRAGMENT_PRECISION_HIGH
        precision highp float;
        #else
        precision mediump float;
        #endif
        uniform float size;
        void main() { gl_FragColor = vec4(size); }
    Good:
        // shader.vert
        uniform mediump float size;
        void main() { gl_Position = vec4(size); }
        // shader.frag
        #ifdef GL_FRAGMENT_PRECISION_HIGH
        precision highp float;
        #else
        precision mediump float;
        #endif
        uniform mediump float size;
        void main() { gl_FragColor = vec4(size); }
    """
    guard = "GL_FRAGMENT_PRECISION_HIGH"
    if (
        guard in vertex.analysis.code.lexed.words
        or not {guard, "mediump"} <= fragment.analysis.code.lexed.words
    ):
        return
    shared = vertex.model.interface.uniforms
    for name, variable in fragment.model.interface.uniforms.items():
        is_default = variable.declaration and len(variable.declaration.type.qualifiers) == 1
        if name in shared and is_default and variable.type.item.base == "float":
            message = (
                f"where there is no highp, `{name}` is mediump here but not in the vertex shader"
            )
            fragment.report(variable.at, message, "give it one precision in both")
