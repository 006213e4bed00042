"""Changes to an original's text that ought to change nothing in its picture, and may."""

import re

from shadertool.glsl.preprocess.lexer import Lexed, respelt_code

_STEP = 2.0**-22  # two or four units in the last place of a float
_FLOAT = re.compile(r"((?:\d+\.\d*|\.\d+)(?:[eE][-+]?\d+)?)[fF]?")


def _ending_with(vertex: str, statement: str) -> str:
    vertex = respelt_code(vertex, {"main": "shadertool_undisturbed"})
    return f"{vertex}\nvoid main() {{ shadertool_undisturbed(); {statement} }}\n"


def upside_down(vertex: str, fragment: str, height: int) -> tuple[str, str]:
    """The same picture, stored with its top row first."""
    vertex = _ending_with(vertex, "gl_Position.y = -gl_Position.y;")
    place = f"vec4(gl_FragCoord.x, {height}.0 - gl_FragCoord.y, gl_FragCoord.zw)"
    return vertex, respelt_code(fragment, {"gl_FragCoord": place, "dFdy": " -dFdy"})


def nudged(text: str, way: int) -> str:
    """With the pixel's place, the depth and each fraction a little larger, or else smaller."""
    lexed, factor = Lexed.of_text(text), 1 + way * _STEP
    spellings = {"gl_FragCoord": f"(gl_FragCoord * {factor!r})"}
    for found in filter(None, map(_FLOAT.fullmatch, lexed.words)):
        if (number := float(found[1])) < 2**23 and not number.is_integer():
            spellings[found[0]] = f"{number * factor:.9e}"
    text = respelt_code(text, spellings)
    is_vertex = "gl_Position" in lexed.words
    return _ending_with(text, f"gl_Position.z *= {factor!r};") if is_vertex else text
