"""Draws a triangle strip through the fixed-function state of a compatibility context.

Standard input has JSON: the two shaders, the model-view matrix, the second light's colour, and the
points and their colours. The picture goes to standard output. Mesa needs force_compat_profile=true.
"""

import ctypes
import json
import sys

import moderngl
import numpy as np

TRIANGLE_STRIP, LIGHT1, DIFFUSE = 5, 0x4001, 0x1201


def main() -> None:
    vertex, fragment, matrix, light, points, colours = json.load(sys.stdin)
    gl = moderngl.create_standalone_context(backend="egl")

    def call(name: str, *arguments: int | list[float]) -> None:
        given = [np.array(e, "f4").ctypes if isinstance(e, list) else e for e in arguments]
        ctypes.CFUNCTYPE(None)(gl.mglo._context.load(f"gl{name}"))(*given)

    target = gl.simple_framebuffer((32, 32))
    target.use()
    target.clear()
    program = gl.program(vertex, fragment)
    call("UseProgram", program.glo)
    call("LoadMatrixf", matrix)
    call("Lightfv", LIGHT1, DIFFUSE, light)
    call("Begin", TRIANGLE_STRIP)
    for point, colour in zip(points, colours, strict=True):
        call("Color3fv", colour)
        call("TexCoord2fv", point)
        call("Vertex2fv", point)
    call("End")
    print(np.frombuffer(target.read(), "u1").reshape(32, 32, 3)[::-1].tolist())


if __name__ == "__main__":
    main()
