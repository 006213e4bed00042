"""For originals that browsers accept and Mesa refuses as ES 1.00.

ES 1.00 grew out of desktop GLSL 1.20, so its words mean the same there and in 1.30.
"""

import re
from collections.abc import Iterator

from shadertool.rendering.drawing import Drawing

_ALLOWED_THERE = ("must be a constant expression", "cannot redefine built-in")
_AS_IN_WEBGL = {"GL_ES": "1", "__VERSION__": "100"}


def stand_ins(drawing: Drawing, refusal: str) -> Iterator[tuple[str, Drawing]]:
    """The same text under another `#version`, if that may help."""
    for version in ("1.20", "1.30") if any(each in refusal for each in _ALLOWED_THERE) else ():
        vertex, fragment = (_under(version, text) for text in drawing[:2])
        yield version, drawing._replace(vertex=vertex, fragment=fragment)


def _under(version: str, text: str) -> str:
    top = f"#version {version.replace('.', '')}\n#define gl_FragDepthEXT gl_FragDepth"
    for name, value in _AS_IN_WEBGL.items():
        text = re.sub(rf"\b{name}\b", f"shadertool_{name.strip('_')}", text)
        top += f"\n#define shadertool_{name.strip('_')} {value}"
    text = re.sub(
        r"\bprecision\s+\w+\s+\w+\s*;|\bhighp\b|(?m:^[ \t]*#[ \t]*extension\b.*)", "", text
    )
    return text.replace("#version 100", top, 1)
