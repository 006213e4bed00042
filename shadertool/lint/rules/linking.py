"""Programs that link in a browser, and may not elsewhere."""

from dataclasses import replace

from shadertool.lint.context import LintContext
from shadertool.lint.registry import lint


@lint("program")
def dormant_mismatch(vertex: LintContext, fragment: LintContext) -> None:
    """The stages disagree about a uniform's precision or about a varying, which one never uses.

    Browsers let that pass until the stage starts to use it. Native drivers may refuse it now.

    Bad:
        // shader.vert
        uniform float size;
        void main() { gl_Position = vec4(size); }
        // shader.frag
        precision mediump float;
        uniform float size;
        void main() { gl_FragColor = vec4(1.0); }
    Good:
        // shader.vert
        uniform float size;
        void main() { gl_Position = vec4(size); }
        // shader.frag
        precision mediump float;
        void main() { gl_FragColor = vec4(1.0); }
    """
    from shadertool.glsl.link import mismatches, reported

    stages = [replace(each.analysis, compiled=(each.variant,)) for each in (vertex, fragment)]
    for mismatch in mismatches(*stages):
        if mismatch.idle:
            hint = (
                f"it links only because the {mismatch.idle} shader never uses it;"
                f" remove it there, or {mismatch.hint}"
            )
            for each in reported(mismatch._replace(hint=hint), vertex.model, fragment.model):
                fragment.add(each)
