"""The least that drawing takes: moderngl compiles each fragment shader, draws it and reads it.

python benchmarks/bare_drawing.py TIMES SHADER...
"""

import re
import sys
from array import array
from pathlib import Path

import moderngl

SIZE = 256, 256  # as in a scene that gives no size
VERTEX = "attribute vec2 corner;\nvoid main() { gl_Position = vec4(corner, 0.0, 1.0); }"
UNIFORMS = {"resolution": SIZE, "time": 1.0, "mouse": (0.5, 0.5)}
UNIFORMS |= {"iResolution": (*SIZE, 1.0), "iTime": 1.0}  # Shadertoy's names


def main(times, paths):
    context = moderngl.create_context(330, standalone=True, backend="egl")
    corners = context.buffer(array("f", [-1, -1, 3, -1, -1, 3]))
    canvas = context.simple_framebuffer(SIZE, dtype="f4")
    canvas.use()
    for path in paths * times:
        # Mesa is several times slower in `mediump`, which would flatter us.
        fragment = re.sub(r"\b(?:mediump|lowp)\b", "highp", Path(path).read_text())
        texts = (f"#version 100\n{each}" for each in (VERTEX, fragment))
        program = context.program(*texts)
        for name in UNIFORMS.keys() & set(program):
            program[name].value = UNIFORMS[name]
        context.vertex_array(program, corners, "corner").render()
        canvas.read(components=4, dtype="f4")
        program.release()


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
