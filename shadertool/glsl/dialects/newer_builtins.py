"""The functions, variables and extensions of GLSL ES 3.00 under WebGL 2, and of GLSL 3.30."""

from functools import cache

from shadertool.glsl.dialects import builtins
from shadertool.glsl.dialects.builtins import (
    BuiltinVariable,
    FunctionTable,
    Row,
    constant,
    plain_rows,
)
from shadertool.glsl.dialects.lookups import lookup_rows
from shadertool.glsl.dialects.types import FLOAT, INT, MATRICES, STAGES, TYPES, UINT, Stage

MULTIVIEW = "GL_OVR_multiview2"
CLIP_CULL = "GL_ANGLE_clip_cull_distance"
CONSERVATIVE_DEPTH = "GL_EXT_conservative_depth"
NO_PERSPECTIVE = "GL_NV_shader_noperspective_interpolation"
SAMPLE_VARIABLES = "GL_OES_sample_variables"
MULTISAMPLE = "GL_OES_shader_multisample_interpolation"
PIXEL_LOCAL = "GL_ANGLE_shader_pixel_local_storage"
EXTENSIONS_300 = builtins.EXTENSIONS_OF_BOTH | {
    MULTIVIEW: "OVR_multiview2",
    CLIP_CULL: "WEBGL_clip_cull_distance",
    CONSERVATIVE_DEPTH: "EXT_conservative_depth",
    NO_PERSPECTIVE: "NV_shader_noperspective_interpolation",
    SAMPLE_VARIABLES: "OES_sample_variables",
    MULTISAMPLE: "OES_shader_multisample_interpolation",
    PIXEL_LOCAL: "WEBGL_shader_pixel_local_storage",
    "GL_ANGLE_base_vertex_base_instance": "WEBGL_draw_instanced_base_vertex_base_instance",
}
EXTENSION_ALIASES = {"GL_OVR_multiview": MULTIVIEW}
# The language forbids a function that has a built-in's name, but Chromium lets these through.
REDEFINABLE_300 = frozenset("mix texelFetch texture textureGrad textureLod textureSize".split())

_MATHEMATICS = """
F sinh cosh tanh asinh acosh atanh trunc round roundEven: F x
S abs sign: S x
F modf: F x, F whole
S min max: S x, S y
S min max: S x, int y
U min max: U x, U y
U min max: U x, uint y
S clamp: S x, S low, S high
S clamp: S x, int low, int high
U clamp: U x, U low, U high
U clamp: U x, uint low, uint high
F mix: F x, F y, T choice
T isnan isinf: F x
S floatBitsToInt: F x
U floatBitsToUint: F x
F intBitsToFloat: S x
F uintBitsToFloat: U x
float determinant: M m
M inverse: M m
B lessThan lessThanEqual greaterThan greaterThanEqual equal notEqual: W x, W y
"""
PACKING = """
uint packSnorm2x16 packUnorm2x16 packHalf2x16: vec2 v
vec2 unpackSnorm2x16 unpackUnorm2x16 unpackHalf2x16: uint p
"""
_NOISE = """
float noise1: F x
vec2 noise2: F x
vec3 noise3: F x
vec4 noise4: F x
"""
# The core profile frowns on these, and glslang and Mesa still take them.
_DEPRECATED_LOOKUPS = (
    ("texture1D", "sampler1D sampler, float coord"),
    ("texture1DProj", "sampler1D sampler, vec2 coord"),
    ("texture1DProj", "sampler1D sampler, vec4 coord"),
    ("texture2D", "sampler2D sampler, vec2 coord"),
    ("texture2DProj", "sampler2D sampler, vec3 coord"),
    ("texture2DProj", "sampler2D sampler, vec4 coord"),
    ("texture3D", "sampler3D sampler, vec3 coord"),
    ("texture3DProj", "sampler3D sampler, vec4 coord"),
    ("textureCube", "samplerCube sampler, vec3 coord"),
    ("shadow1D", "sampler1DShadow sampler, vec3 coord"),
    ("shadow1DProj", "sampler1DShadow sampler, vec4 coord"),
    ("shadow2D", "sampler2DShadow sampler, vec3 coord"),
    ("shadow2DProj", "sampler2DShadow sampler, vec4 coord"),
)
_RECTANGLE_LOOKUPS = """
vec4 texture2DRect: sampler2DRect sampler, vec2 coord
vec4 texture2DRectProj: sampler2DRect sampler, vec3 coord
vec4 texture2DRectProj: sampler2DRect sampler, vec4 coord
vec4 shadow2DRect: sampler2DRectShadow sampler, vec3 coord
vec4 shadow2DRectProj: sampler2DRectShadow sampler, vec4 coord
"""


def _shared_rows(stage: Stage, desktop: bool) -> list[Row]:
    rows = list(lookup_rows(stage, desktop))
    for (columns, height), matrix in MATRICES.items():
        rows += [
            f"{matrix} matrixCompMult: {matrix} x, {matrix} y",
            f"{matrix} outerProduct: vec{height} column, vec{columns} row",
            f"{MATRICES[height, columns]} transpose: {matrix} m",
        ]
    if stage == "fragment":
        rows.append(f"F {' '.join(builtins.DERIVATIVE_FUNCTIONS)}: F x")
    return [*builtins.mathematics(), *plain_rows(_MATHEMATICS), *((row, None) for row in rows)]


@cache
def functions_300(stage: Stage) -> FunctionTable:
    rows = _shared_rows(stage, desktop=False) + plain_rows(PACKING)
    if stage == "fragment":
        rows += [
            ("F interpolateAtCentroid: F input", MULTISAMPLE),
            ("F interpolateAtSample: F input, int sample", MULTISAMPLE),
            ("F interpolateAtOffset: F input, vec2 offset", MULTISAMPLE),
        ]
        for prefix in ("", "i", "u"):
            plane = f"{prefix}pixelLocalANGLE plane"
            rows += [
                (f"{prefix}vec4 pixelLocalLoadANGLE: {plane}", PIXEL_LOCAL),
                (f"void pixelLocalStoreANGLE: {plane}, {prefix}vec4 value", PIXEL_LOCAL),
            ]
    return builtins.function_table(rows, stage)


@cache
def functions_330(stage: Stage) -> FunctionTable:
    rows = _shared_rows(stage, desktop=True) + plain_rows(_NOISE) + plain_rows(_RECTANGLE_LOOKUPS)
    for name, usual in _DEPRECATED_LOOKUPS:
        rows += [(f"vec4 {name}: {usual}", None), (f"vec4 {name}Lod: {usual}, float lod", None)]
        if stage == "fragment":
            rows.append((f"vec4 {name}: {usual}, float bias", None))
    return builtins.function_table(rows, stage)


def _kept(names: str) -> dict[str, BuiltinVariable]:
    return {name: builtins.VARIABLES[name] for name in names.split()}


def _distances(extension: str | None) -> BuiltinVariable:
    """The vertex stage writes them and the fragment stage reads them."""
    return BuiltinVariable(FLOAT.array(8), "output", "highp", STAGES, extension)


def _per_sample(variable: BuiltinVariable) -> BuiltinVariable:
    return variable._replace(stages=("fragment",), extension=SAMPLE_VARIABLES)


_SHARED_VARIABLES = _kept(
    """gl_Position gl_PointSize gl_FragCoord gl_FrontFacing gl_PointCoord gl_DepthRange
    gl_MaxVertexAttribs gl_MaxVertexTextureImageUnits gl_MaxCombinedTextureImageUnits
    gl_MaxTextureImageUnits gl_MaxDrawBuffers"""
) | {
    "gl_VertexID": BuiltinVariable(INT, "input", "highp", ("vertex",)),
    "gl_InstanceID": BuiltinVariable(INT, "input", "highp", ("vertex",)),
    "gl_FragDepth": BuiltinVariable(FLOAT, "output", "highp", ("fragment",)),
    "gl_MinProgramTexelOffset": constant(-8),
    "gl_MaxProgramTexelOffset": constant(7),
}
VARIABLES_300 = {
    **_SHARED_VARIABLES,
    **_kept(
        """gl_MaxVertexUniformVectors gl_MaxFragmentUniformVectors gl_DrawID
        gl_MaxDualSourceDrawBuffersEXT"""
    ),
    "gl_FragCoord": BuiltinVariable(TYPES["vec4"], "input", "highp", ("fragment",)),
    "gl_PointSize": BuiltinVariable(FLOAT, "output", "highp", ("vertex",)),
    "gl_MaxVertexOutputVectors": constant(32),
    "gl_MaxFragmentInputVectors": constant(32),
    "gl_ViewID_OVR": BuiltinVariable(UINT, "input", "highp", STAGES, MULTIVIEW),
    "gl_ClipDistance": _distances(CLIP_CULL),
    "gl_CullDistance": _distances(CLIP_CULL),
    "gl_MaxClipDistances": constant(8, CLIP_CULL),
    "gl_MaxCullDistances": constant(8, CLIP_CULL),
    "gl_MaxCombinedClipAndCullDistances": constant(8, CLIP_CULL),
    "gl_SampleID": _per_sample(BuiltinVariable(INT, "input", "lowp")),
    "gl_SamplePosition": _per_sample(BuiltinVariable(TYPES["vec2"], "input", "mediump")),
    "gl_SampleMaskIn": _per_sample(BuiltinVariable(INT.array(1), "input", "highp")),
    "gl_SampleMask": _per_sample(BuiltinVariable(INT.array(1), "output", "highp")),
    "gl_NumSamples": _per_sample(BuiltinVariable(INT, "uniform", "lowp")),
    "gl_MaxSamples": constant(4, SAMPLE_VARIABLES),
}
_DESKTOP_CONSTANTS = {
    "gl_MaxVertexUniformComponents": 4096,
    "gl_MaxFragmentUniformComponents": 4096,
    "gl_MaxVaryingFloats": 128,
    "gl_MaxVaryingComponents": 128,
    "gl_MaxVertexOutputComponents": 128,
    "gl_MaxFragmentInputComponents": 128,
    "gl_MaxClipDistances": 8,
    "gl_MaxGeometryInputComponents": 64,
    "gl_MaxGeometryOutputComponents": 128,
    "gl_MaxGeometryTextureImageUnits": 16,
    "gl_MaxGeometryOutputVertices": 256,
    "gl_MaxGeometryTotalOutputComponents": 1024,
    "gl_MaxGeometryUniformComponents": 1024,
    "gl_MaxGeometryVaryingComponents": 64,
}
VARIABLES_330 = {
    **_SHARED_VARIABLES,
    **_kept("gl_FragColor gl_FragData"),
    **{name: constant(value) for name, value in _DESKTOP_CONSTANTS.items()},
    "gl_ClipDistance": _distances(None),
    "gl_PrimitiveID": BuiltinVariable(INT, "input", None, ("fragment",)),
}
