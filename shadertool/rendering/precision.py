"""Mesa really computes `mediump` in 16 bits, and desktop browsers do not."""

from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.source.text import Edit, apply_edits, next_line_start

_DEFAULTS = "".join(f"precision highp {each};" for each in ("int", "sampler2D", "samplerCube"))
# These built-ins are mediump, and draw down whatever is worked out from them alone.
_INPUTS = {"gl_FragCoord": "vec4", "gl_PointCoord": "vec2"}
_COLOUR, _MAIN = "shadertool_colour", "shadertool_main"


def at_full_precision(text: str) -> str:
    lexed = Lexed.of_text(text)
    version = lexed.version
    if not version or not {"100", "es"} & set(lexed.arguments(version)):
        return text
    words, top, bottom = dict.fromkeys(("mediump", "lowp"), "highp"), _DEFAULTS, ""
    for name, type in _INPUTS.items():
        if name in lexed.words:
            words[name] = f"shadertool_{name[3:]}()"
            top += f"highp {type} {words[name]} {{ highp {type} value = {name}; return value; }}"
    has_colour = "gl_FragColor" in lexed.words and "100" in lexed.arguments(version)
    if has_colour and "gl_FragData" not in lexed.words:
        words |= {"gl_FragColor": _COLOUR, "main": _MAIN}
        top += f"highp vec4 {_COLOUR} = vec4(0.0);"
        bottom = f"\n\nvoid main() {{ {_MAIN}(); gl_FragColor = {_COLOUR}; }}\n"
    edits = lexed.respelling(words, unless_after=("define", "invariant"))
    at = next_line_start(lexed.code, lexed.ends[version.last])
    return apply_edits(text, [Edit(at, at, top + "\n"), *edits]) + bottom
