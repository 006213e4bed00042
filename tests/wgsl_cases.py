"""The shaders of wgsl_cases.txt, as files."""

import re
from pathlib import Path

HEADS = {"100": "precision highp float;\n", "300": "#version 300 es\nprecision highp float;\n"}
MAINS = {
    "100": "void main() { gl_FragColor = shade(fract(gl_FragCoord.xy / 64.0)); }\n",
    "300": "out vec4 colour;\nvoid main() { colour = shade(fract(gl_FragCoord.xy / 64.0)); }\n",
}


def files():
    text = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8")
    _, *parts = re.split(r"^=== (\S+) (\d+)\n", text, flags=re.MULTILINE)
    found = {}
    for name, version, code in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        vertex, _, fragment = code.rpartition("---\n")
        if vertex:
            found[f"{name}.vert"] = HEADS[version] + vertex
        main = "" if "void main" in fragment else MAINS[version]
        found[f"{name}.frag"] = HEADS[version] + fragment + main
    return found
