"""The state of the pipeline for one draw, with GL's number for each name in a scene."""

import moderngl
import numpy as np

from shadertool.rendering.opengl import OpenGL
from shadertool.rendering.scene import Blending, Draw

FACTORS = {
    "zero": 0,
    "one": 1,
    "src-colour": 0x300,
    "one-minus-src-colour": 0x301,
    "src-alpha": 0x302,
    "one-minus-src-alpha": 0x303,
    "dst-alpha": 0x304,
    "one-minus-dst-alpha": 0x305,
    "dst-colour": 0x306,
    "one-minus-dst-colour": 0x307,
    "src-alpha-saturate": 0x308,
    "constant-colour": 0x8001,
    "one-minus-constant-colour": 0x8002,
    "constant-alpha": 0x8003,
    "one-minus-constant-alpha": 0x8004,
}
EQUATIONS = {
    "add": 0x8006,
    "min": 0x8007,
    "max": 0x8008,
    "subtract": 0x800A,
    "reverse-subtract": 0x800B,
}
DEPTH_FUNCTIONS = {
    "never": 0x200,
    "less": 0x201,
    "equal": 0x202,
    "less-equal": 0x203,
    "greater": 0x204,
    "not-equal": 0x205,
    "greater-equal": 0x206,
    "always": 0x207,
}
_BLENDS = {
    "none": Blending(),
    "alpha": Blending(("src-alpha", "one-minus-src-alpha"), ("one", "one-minus-src-alpha")),
    "premultiplied": Blending(("one", "one-minus-src-alpha")),
    "additive": Blending(("src-alpha", "one")),
    "multiply": Blending(("zero", "src-colour")),
}
_SCISSOR_TEST, _DEPTH, _PRIMITIVE_RESTART = 0xC11, 0x1801, 0x8F9D


def apply(gl: OpenGL, draw: Draw, sizes_points: bool) -> None:
    """Sets the state for a draw into a surface that has just been begun."""
    context = gl.context
    if draw.clear_depth != 1:
        gl.call("ClearBufferfv", _DEPTH, 0, np.array([draw.clear_depth], "f4"))
    gl.call("Enable", _PRIMITIVE_RESTART)
    gl.call("PrimitiveRestartIndex", -1)
    switches = {
        moderngl.PROGRAM_POINT_SIZE: sizes_points,
        moderngl.DEPTH_TEST: draw.depth_test,
        moderngl.BLEND: draw.blend != "none",
        moderngl.CULL_FACE: draw.cull != "none",
    }
    context.enable_only(sum(flag for flag, is_on in switches.items() if is_on))
    context.cull_face = "front" if draw.cull == "front" else "back"
    context.front_face = "cw" if draw.front_face == "clockwise" else "ccw"
    _blend(gl, blending_of(draw))
    gl.call("DepthFunc", DEPTH_FUNCTIONS[draw.depth_function])
    gl.call("DepthMask", int(draw.writes_depth))
    gl.call("ColorMask", *map(int, draw.colour_mask))
    if draw.viewport:
        gl.call("Viewport", *draw.viewport)
    if draw.scissor:
        gl.call("Enable", _SCISSOR_TEST)
        gl.call("Scissor", *draw.scissor)


def blending_of(draw: Draw) -> Blending:
    return draw.blend if isinstance(draw.blend, Blending) else _BLENDS[draw.blend]


def reset(gl: OpenGL) -> None:
    """Undoes what would get in the way of clearing and copying."""
    gl.call("Disable", _SCISSOR_TEST)
    gl.call("ColorMask", 1, 1, 1, 1)


def _blend(gl: OpenGL, blending: Blending) -> None:
    factors = (*blending.factors, *(blending.alpha_factors or blending.factors))
    equations = blending.equation, blending.alpha_equation or blending.equation
    gl.call("BlendFuncSeparate", *(FACTORS[each] for each in factors))
    gl.call("BlendEquationSeparate", *(EQUATIONS[each] for each in equations))
    gl.call("BlendColor", *map(float, blending.colour))
