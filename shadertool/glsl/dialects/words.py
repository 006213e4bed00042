"""The words that each version of the language keeps for itself."""

from typing import Literal

from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.types import TYPES, TYPES_300, TYPES_330, Stage

Target = Literal["330", "300es"]
DrawnTarget = Literal[Target, "wgsl"]  # a port that `render` and `test` can draw
VERSIONS: dict[Target, str] = {"330": "330 core", "300es": "300 es"}
TARGETS: tuple[Target, Target] = ("330", "300es")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Stands for what cannot be seen: a `${}`, a placeholder, a macro use that failed.
UNKNOWN = "shadertool_unknown"
PRECISIONS = ("lowp", "mediump", "highp")
ASSIGNMENTS = _words("= += -= *= /=")  # those of ES 1.00
KEYWORDS = frozenset([*TYPES, *PRECISIONS]) | _words(
    """attribute const uniform varying invariant in out inout precision struct
    break continue discard do else for if return while true false"""
)
RESERVED = _words(
    """asm class union enum typedef template this packed goto switch default inline noinline
    volatile public static extern external interface flat long short double half fixed unsigned
    superp input output hvec2 hvec3 hvec4 dvec2 dvec3 dvec4 fvec2 fvec3 fvec4 sampler1D sampler3D
    sampler1DShadow sampler2DShadow sampler2DRect sampler3DRect sampler2DRectShadow
    samplerExternalOES sizeof cast namespace using image1DShadow image2DShadow image1DArrayShadow
    image2DArrayShadow"""
)

_SHAPES = [
    "1D",
    "2D",
    "3D",
    "Cube",
    "2DRect",
    "1DArray",
    "2DArray",
    "CubeArray",
    "Buffer",
    "2DMS",
    "2DMSArray",
]
_SHADOWS = ["1D", "2D", "Cube", "2DRect", "1DArray", "2DArray", "CubeArray"]
ES3_TYPES = frozenset(TYPES_300.keys() - TYPES.keys())
ES3_KEYWORDS = ES3_TYPES | _words("layout centroid flat smooth switch case default")
KEYWORDS_300 = (KEYWORDS | ES3_KEYWORDS) - {"attribute", "varying"}
KEYWORDS_330 = KEYWORDS | ES3_KEYWORDS | frozenset(TYPES_330) | {"noperspective"}
_RESERVED_SINCE = _words("common partition active filter") | {
    f"{prefix}image{shape}"
    for prefix in ("", "i", "u")
    for shape in ("1D", "2D", "3D", "Cube", "1DArray", "2DArray", "Buffer")
}
RESERVED_300 = (
    RESERVED
    | _RESERVED_SINCE
    | KEYWORDS_330
    | _words(
        """coherent restrict readonly writeonly resource atomic_uint patch sample subfunction"""
    )
) - (KEYWORDS_300 | {"packed"})
RESERVED_330 = (RESERVED | _RESERVED_SINCE) - (KEYWORDS_330 | {"samplerExternalOES"})
ES3_FUNCTIONS = _words(
    """sinh cosh tanh asinh acosh atanh trunc round roundEven modf isnan isinf floatBitsToInt
    floatBitsToUint intBitsToFloat uintBitsToFloat packSnorm2x16 unpackSnorm2x16 packUnorm2x16
    unpackUnorm2x16 packHalf2x16 unpackHalf2x16 outerProduct transpose determinant inverse
    textureSize texture textureProj textureLod textureOffset texelFetch texelFetchOffset
    textureProjOffset textureLodOffset textureProjLod textureProjLodOffset textureGrad
    textureGradOffset textureProjGrad textureProjGradOffset"""
)
NEWER_LOOKUPS = {
    f"texture{shape}{old}": f"texture{old.removesuffix('EXT')}"
    for shape in ("2D", "Cube")
    for old in ("", "Proj", "Lod", "ProjLod", "LodEXT", "ProjLodEXT", "GradEXT", "ProjGradEXT")
    if shape == "2D" or "Proj" not in old
}
# A `shadow` lookup gives a vec4, and its successor a float.
DESKTOP_LOOKUPS = {
    f"{kind}{shape}{old}": f"texture{old.removesuffix('ARB')}"
    for kind in ("texture", "shadow")
    for shape in ("1D", "2D", "3D", "Cube", "2DRect")
    for old in ("", "Proj", "Lod", "ProjLod", "GradARB", "ProjGradARB")
}
NEWER_SPELLINGS = NEWER_LOOKUPS | {"gl_FragDepthEXT": "gl_FragDepth"}
ES3_VARIABLES = _words("gl_VertexID gl_InstanceID gl_FragDepth")

_BOTH_TARGETS = (
    ES3_KEYWORDS
    | _words("noperspective common partition active filter")
    | {f"dmat{size}{rows}" for size in "234" for rows in ("", "x2", "x3", "x4")}
    | {f"{p}{kind}{s}" for p in ("", "i", "u") for kind in ("sampler", "image") for s in _SHAPES}
    | {f"{kind}{shape}Shadow" for kind in ("sampler", "image") for shape in _SHADOWS}
)
# Free names in ES 1.00 that a target's specification, glslang or Mesa takes away.
TARGET_KEYWORDS: dict[Target, frozenset[str]] = {
    "300es": _BOTH_TARGETS
    | _words(
        """coherent restrict readonly writeonly resource atomic_uint patch sample subfunction shared
        nonprivate devicecoherent queuefamilycoherent shadercallcoherent subgroupcoherent
        workgroupcoherent"""
    ),
    "330": _BOTH_TARGETS | _words("shared row_major"),
}
# Functions that a target's compilers declare, whether or not its specification does.
TARGET_FUNCTIONS: dict[Target, frozenset[str]] = {
    "300es": ES3_FUNCTIONS
    | _words(
        """absoluteDifference addSaturate average averageRounded controlBarrier countLeadingZeros
        countTrailingZeros imageLoad imageStore memoryBarrier multiply32x16 subtractSaturate
        textureGather textureGatherOffset textureGatherOffsets texture3D texture3DLod
        texture3DProj texture3DProjLod"""
    ),
    "330": ES3_FUNCTIONS
    | _words(
        """noise1 noise2 noise3 noise4 ftransform texture1D texture1DProj texture1DLod
        texture1DProjLod texture2DLod texture2DProjLod textureCubeLod texture3D texture3DProj
        texture3DLod texture3DProjLod texture2DRect texture2DRectProj shadow1D shadow2D
        shadow1DProj shadow2DProj shadow1DLod shadow2DLod shadow1DProjLod shadow2DProjLod
        shadow2DRect shadow2DRectProj fma frexp ldexp bitCount findLSB findMSB bitfieldExtract
        bitfieldInsert bitfieldReverse uaddCarry usubBorrow umulExtended imulExtended
        packUnorm4x8 packSnorm4x8 unpackUnorm4x8 unpackSnorm4x8 textureGather textureGatherOffset
        textureGatherOffsets textureQueryLod textureQueryLOD imageLoad imageStore imageSize
        interpolateAtCentroid memoryBarrier packDouble2x32 unpackDouble2x32"""
    ),
}
# Enough of `fixed_function` to tell an old desktop shader, without loading that module.
FIXED_FUNCTION_NAME = (
    r"(ftransform|gl_(Vertex|Normal|(Front|Back)?(Secondary)?Color|(Multi)?TexCoord\d?|Fog\w*"
    r"|\w+Matrix\w*|Light\w+|\w+Material))$"
)
VULKAN_WORDS = _words("push_constant constant_id subpassInput gl_VertexIndex gl_InstanceIndex")
_OTHER_STAGES = {
    "comp": _words("local_size_x local_size_x_id gl_GlobalInvocationID gl_LocalInvocationID"),
    "geom": _words("EmitVertex EmitStreamVertex"),
    "tese": _words("gl_TessCoord"),
    "tesc": _words("gl_TessLevelOuter gl_out"),
}


def stage_by_words(words: frozenset[str] | set[str]) -> Stage | None:
    """The stage that these identifiers give away, if they point only one way."""
    vertex = not words.isdisjoint(("gl_Position", "gl_PointSize"))
    fragment = not words.isdisjoint(("gl_FragColor", "gl_FragData"))
    if vertex == fragment:
        vertex = vertex or not words.isdisjoint(("attribute", "gl_VertexID", "gl_InstanceID"))
        fragment = fragment or not words.isdisjoint(
            ("gl_FragCoord", "gl_PointCoord", "gl_FragDepth", "discard")
        )
    return None if vertex == fragment else "vertex" if vertex else "fragment"


def other_stage_by_words(words: frozenset[str]) -> str | None:
    """glslang's name for a stage that WebGL lacks, if these identifiers give one away."""
    for stage, own_words in _OTHER_STAGES.items():
        if not words.isdisjoint(own_words):
            return stage
    return None


def feature_of(word: str) -> Feature:
    """What a keyword or built-in of GLSL ES 3.00 belongs to."""
    if word in ES3_TYPES:
        if "sampler" in word:
            return Feature.MORE_SAMPLERS
        return Feature.NON_SQUARE_MATRICES if word.startswith("mat") else Feature.UNSIGNED
    if word in ("switch", "case", "default"):
        return Feature.SWITCH
    if word in ("flat", "smooth", "centroid"):
        return Feature.INTERPOLATION
    return Feature.LAYOUT if word == "layout" else Feature.NEWER_BUILTINS


_CODE_WORDS = KEYWORDS | ES3_KEYWORDS | {UNKNOWN}


def is_plain_word(word: str) -> bool:
    """Whether it is no keyword, and no macro either: a word in capitals is taken for one."""
    return (
        (word[:1].isalpha() or word.isidentifier())
        and word not in _CODE_WORDS
        and not word.isupper()
    )
