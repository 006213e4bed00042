"""The functions, variables, macros and extensions that WebGL 1 provides.

Later dialects build their tables from these, in the same notation.
"""

from functools import cache
from typing import NamedTuple

from shadertool.glsl.dialects.types import (
    FLOAT,
    INT,
    PIXEL_LOCAL_TYPES,
    STAGES,
    TYPES,
    TYPES_330,
    Field,
    Stage,
    Storage,
    Type,
)

DERIVATIVES = "GL_OES_standard_derivatives"
TEXTURE_LOD = "GL_EXT_shader_texture_lod"
FRAG_DEPTH = "GL_EXT_frag_depth"
DRAW_BUFFERS = "GL_EXT_draw_buffers"
MULTI_DRAW = "GL_ANGLE_multi_draw"
DUAL_SOURCE = "GL_EXT_blend_func_extended"
# Those that WebGL 2 made part of the language, and what JavaScript passes to getExtension().
EXTENSIONS = {
    DERIVATIVES: "OES_standard_derivatives",
    TEXTURE_LOD: "EXT_shader_texture_lod",
    FRAG_DEPTH: "EXT_frag_depth",
    DRAW_BUFFERS: "WEBGL_draw_buffers",
}
EXTENSIONS_OF_BOTH = {MULTI_DRAW: "WEBGL_multi_draw", DUAL_SOURCE: "WEBGL_blend_func_extended"}
MACROS = {"GL_ES": "1", "__VERSION__": "100", "GL_FRAGMENT_PRECISION_HIGH": "1"} | dict.fromkeys(
    EXTENSIONS, "1"
)
COLOUR_OUTPUTS = ("gl_FragColor", "gl_FragData")
DERIVATIVE_FUNCTIONS = ("dFdx", "dFdy", "fwidth")


class Signature(NamedTuple):
    name: str
    result: Type
    parameters: tuple[Type, ...]
    parameter_names: tuple[str, ...]
    extension: str | None
    is_lookup: bool = False  # it reads a texture
    takes_derivatives: bool = False  # as lookups that choose a mipmap level themselves do
    out_parameter: int | None = None

    def __str__(self) -> str:
        pairs = zip(self.parameters, self.parameter_names, strict=True)
        return f"{self.result} {self.name}({', '.join(f'{a} {b}' for a, b in pairs)})"


Row = tuple[str, str | None]  # `result names: parameters`, and the extension that they need
FunctionTable = dict[str, dict[tuple[Type, ...], Signature]]

# A capital stands for each member of a family in turn.
_FAMILIES = {
    "F": ("vec2", "vec3", "vec4", "float"),
    "V": ("vec2", "vec3", "vec4"),
    "I": ("ivec2", "ivec3", "ivec4"),
    "B": ("bvec2", "bvec3", "bvec4"),
    "W": ("uvec2", "uvec3", "uvec4"),
    "S": ("ivec2", "ivec3", "ivec4", "int"),
    "U": ("uvec2", "uvec3", "uvec4", "uint"),
    "T": ("bvec2", "bvec3", "bvec4", "bool"),
    "M": ("mat2", "mat3", "mat4"),
}
_TYPES = TYPES_330 | PIXEL_LOCAL_TYPES
_EVERYWHERE = """
F radians degrees sin cos tan asin acos atan exp log exp2 log2 sqrt inversesqrt: F x
F abs sign floor ceil fract normalize: F x
F atan: F y, F x
F pow mod min max: F x, F y
F mod min max: F x, float y
F clamp: F x, F low, F high
F clamp: F x, float low, float high
F mix: F x, F y, F amount
F mix: F x, F y, float amount
F step: F edge, F x
F step: float edge, F x
F smoothstep: F edge0, F edge1, F x
F smoothstep: float edge0, float edge1, F x
float length: F x
float distance dot: F x, F y
vec3 cross: vec3 x, vec3 y
F faceforward: F normal, F incident, F reference
F reflect: F incident, F normal
F refract: F incident, F normal, float eta
M matrixCompMult: M x, M y
B lessThan lessThanEqual greaterThan greaterThanEqual equal notEqual: V x, V y
B lessThan lessThanEqual greaterThan greaterThanEqual equal notEqual: I x, I y
B equal notEqual: B x, B y
bool any all: B x
B not: B x
"""
_LOOKUPS = (
    ("texture2D", "sampler2D sampler, vec2 coord", "vec2"),
    ("texture2DProj", "sampler2D sampler, vec3 coord", "vec2"),
    ("texture2DProj", "sampler2D sampler, vec4 coord", "vec2"),
    ("textureCube", "samplerCube sampler, vec3 coord", "vec3"),
)


def plain_rows(text: str) -> list[Row]:
    return [(row, None) for row in text.strip().split("\n")]


def mathematics() -> list[Row]:
    """What every dialect has."""
    return plain_rows(_EVERYWHERE)


def _rows(stage: Stage) -> list[Row]:
    rows = mathematics()
    for name, usual, gradient in _LOOKUPS:
        rows.append((f"vec4 {name}: {usual}", None))
        if stage == "vertex":
            rows.append((f"vec4 {name}Lod: {usual}, float lod", None))
        else:
            rows += [
                (f"vec4 {name}: {usual}, float bias", None),
                (f"vec4 {name}LodEXT: {usual}, float lod", TEXTURE_LOD),
                (f"vec4 {name}GradEXT: {usual}, {gradient} dx, {gradient} dy", TEXTURE_LOD),
            ]
    if stage == "fragment":
        rows.append((f"F {' '.join(DERIVATIVE_FUNCTIONS)}: F x", DERIVATIVES))
    return rows


@cache
def functions(stage: Stage) -> FunctionTable:
    """Each function's overloads, by their parameter types."""
    return function_table(_rows(stage), stage)


def function_table(rows: list[Row], stage: Stage) -> FunctionTable:
    table: FunctionTable = {}
    for row, extension in rows:
        head, tail = row.split(":")
        returns, *names = head.split()
        words = tail.replace(",", "").split()
        kinds, labels = [returns, *words[::2]], tuple(words[1::2])
        written = labels.index("whole") if "whole" in labels else None  # only `modf` has one
        for member in range(max(len(_FAMILIES.get(kind, "1")) for kind in kinds)):
            types = [_TYPES[_FAMILIES[k][member] if k in _FAMILIES else k] for k in kinds]
            result, given = types[0], tuple(types[1:])
            is_lookup = bool(given) and given[0].has_sampler
            chooses_level = is_lookup and "coord" in labels and {"lod", "dx"}.isdisjoint(labels)
            for name in names:
                derives = stage == "fragment" and (chooses_level or name in DERIVATIVE_FUNCTIONS)
                table.setdefault(name, {})[given] = Signature(
                    name, result, given, labels, extension, is_lookup, derives, written
                )
    return table


class BuiltinVariable(NamedTuple):
    type: Type
    storage: Storage
    precision: str | None
    stages: tuple[Stage, ...] = STAGES
    extension: str | None = None
    value: int | None = None


def constant(value: int, extension: str | None = None) -> BuiltinVariable:
    return BuiltinVariable(INT, "const", "mediump", STAGES, extension, value)


_DEPTH_RANGE = Type(
    "gl_DepthRangeParameters",
    "struct",
    fields=dict.fromkeys(("near", "far", "diff"), Field(FLOAT, "highp")),
)
# What a desktop browser reports, so that no shader is refused for a limit that it may have.
_CONSTANTS = {
    "gl_MaxVertexAttribs": 16,
    "gl_MaxVertexUniformVectors": 4096,
    "gl_MaxVaryingVectors": 31,
    "gl_MaxVertexTextureImageUnits": 32,
    "gl_MaxCombinedTextureImageUnits": 64,
    "gl_MaxTextureImageUnits": 32,
    "gl_MaxFragmentUniformVectors": 4096,
    "gl_MaxDrawBuffers": 8,
}
VARIABLES = {
    "gl_Position": BuiltinVariable(TYPES["vec4"], "output", "highp", ("vertex",)),
    "gl_PointSize": BuiltinVariable(FLOAT, "output", "mediump", ("vertex",)),
    "gl_FragCoord": BuiltinVariable(TYPES["vec4"], "input", "mediump", ("fragment",)),
    "gl_FrontFacing": BuiltinVariable(TYPES["bool"], "input", None, ("fragment",)),
    "gl_PointCoord": BuiltinVariable(TYPES["vec2"], "input", "mediump", ("fragment",)),
    "gl_FragColor": BuiltinVariable(TYPES["vec4"], "output", "mediump", ("fragment",)),
    "gl_FragData": BuiltinVariable(TYPES["vec4"].array(8), "output", "mediump", ("fragment",)),
    "gl_FragDepthEXT": BuiltinVariable(FLOAT, "output", "highp", ("fragment",), FRAG_DEPTH),
    "gl_DepthRange": BuiltinVariable(_DEPTH_RANGE, "uniform", None),
    "gl_DrawID": BuiltinVariable(INT, "input", "highp", ("vertex",), MULTI_DRAW),
    "gl_SecondaryFragColorEXT": BuiltinVariable(
        TYPES["vec4"], "output", "mediump", ("fragment",), DUAL_SOURCE
    ),
    "gl_SecondaryFragDataEXT": BuiltinVariable(
        TYPES["vec4"].array(1), "output", "mediump", ("fragment",), DUAL_SOURCE
    ),
    "gl_MaxDualSourceDrawBuffersEXT": constant(1, DUAL_SOURCE),
} | {name: constant(n) for name, n in _CONSTANTS.items()}
