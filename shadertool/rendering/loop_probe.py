"""Finds out whether Mesa's software renderer cut a shader's loops off.

It gives all the loops of a pixel or a vertex one budget of rounds. Once that is spent, each loop
ends after its first round, with no message. So the probe runs the shader, then a loop of two
rounds, and discards the fragment if that loop ran twice. A fragment that is left was cut off.
"""

from shadertool.glsl.patterns import version_number
from shadertool.glsl.preprocess.lexer import respelt_code, without_comments
from shadertool.rendering.drawing import Drawing

MOST_ROUNDS = 65_535
_MAIN, _ROUNDS, _VERTEX_ROUNDS = "shadertool_probed", "shadertool_rounds", "shadertool_passed_on"


def probe_of(drawing: Drawing, with_vertex_stage: bool) -> Drawing:
    discard_if_whole = f"{{ {_two_rounds('gl_FragCoord.x')} if ({_ROUNDS} > 1) discard; }}"
    # The `else` takes the semicolon that follows `discard`.
    words = {"main": _MAIN, "discard": f"if (true) {discard_if_whole} else discard"}
    vertex, fragment = drawing.vertex, respelt_code(drawing.fragment, words)
    if with_vertex_stage:
        vertex = (
            f"{respelt_code(vertex, {'main': _MAIN})}\n{_varying(vertex, 'out')}\n"
            f"void main() {{ {_MAIN}(); {_two_rounds('gl_Position.x + gl_Position.y')}"
            f" {_VERTEX_ROUNDS} = float({_ROUNDS}); }}\n"
        )
        fragment += f"\n{_varying(fragment, 'in')}"
        discard_if_whole = f"if ({_VERTEX_ROUNDS} > 1.5) {discard_if_whole}"
    fragment += f"\nvoid main() {{ {_MAIN}(); {discard_if_whole} }}\n"
    return drawing._replace(vertex=vertex, fragment=fragment)


def _varying(shader: str, newer_word: str) -> str:
    version = version_number(without_comments(shader))
    word = "varying" if version in ("100", "110", "120") else newer_word
    return f"{word} {'' if version in ('110', '120') else 'highp'} float {_VERTEX_ROUNDS};"


def _two_rounds(unknown: str) -> str:
    """The limit depends on a value that the compiler does not know, so it cannot be unrolled."""
    return f"int {_ROUNDS} = 0; while ({_ROUNDS} < 2 + int({unknown} == -7777.0)) {_ROUNDS}++;"
