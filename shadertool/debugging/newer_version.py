"""Respells a preprocessed stage for a version of GLSL that has storage buffers.

GLSL ES stays ES, since only there does Mesa compute `mediump` in 16 bits.
"""

from functools import cache

from shadertool.glsl.dialects.dialect import ES_100, ES_300, Dialect
from shadertool.glsl.dialects.types import STAGES, Stage
from shadertool.glsl.dialects.words import NEWER_SPELLINGS, TARGET_FUNCTIONS
from shadertool.glsl.preprocess.lexer import respelt_code

_NEW_IN_ES_310 = """buffer shared precise fma frexp ldexp bitCount findLSB findMSB bitfieldExtract
    bitfieldInsert bitfieldReverse uaddCarry usubBorrow umulExtended imulExtended packUnorm4x8
    packSnorm4x8 unpackUnorm4x8 unpackSnorm4x8 atomicAdd atomicMin atomicMax atomicAnd atomicOr
    atomicXor atomicExchange atomicCompSwap imageSize memoryBarrierBuffer memoryBarrierImage"""
_DESKTOP_EXTENSIONS = (
    "uniform_buffer_object",
    "shader_storage_buffer_object",
    "shader_bit_encoding",
)
_OLDER_OUTPUTS = {"gl_FragColor": "", "gl_FragData": "[gl_MaxDrawBuffers]"}


def renames_for(version: str) -> dict[str, str]:
    """New names for the words that the newer version takes for itself."""
    own = {"100": ES_100, "300 es": ES_300}.get(version)
    return _renames(own) if own else {"buffer": "shadertool_buffer"}


def in_newer_version(text: str, stage: Stage, version: str, prelude: str, phone: bool) -> str:
    """`prelude` is already in the newer version. It goes above the code."""
    lines = text.split("\n")
    directives = [line for line in lines if line.startswith("#")][1:]
    code = "\n".join(line for line in lines if not line.startswith("#"))
    words, number = dict(renames_for(version)), int(version.split()[0])
    if version == "100":
        directives = [line for line in directives if not line.startswith("#extension")]
        directives.append("#extension GL_EXT_gpu_shader5 : enable")  # for arrays of samplers
        words |= NEWER_SPELLINGS | {"attribute": "in", "varying": "out"}
        words["gl_MaxVaryingVectors"] = "gl_MaxVertexOutputVectors"
        if stage == "fragment":
            words |= {"varying": "in", "invariant": ""}
            for name, size in _OLDER_OUTPUTS.items():
                if name in code:
                    words[name] = f"shadertool_{name[3:]}"
                    prelude += f"layout(location = 0) out mediump vec4 {words[name]}{size};\n"
        if stage == "fragment" and phone:  # it is mediump only in ES 1.00
            words["gl_FragCoord"] = "shadertool_coordinate()"
            prelude += "mediump vec4 shadertool_coordinate() { return gl_FragCoord; }\n"
    if version == "100" or version.endswith("es"):
        newer = f"{max(number, 310)} es"
        if prelude and stage == "fragment":
            prelude = (
                f"precision highp float; precision highp int;\n{prelude}precision mediump int;"
            )
    else:
        newer = version if number >= 130 else "130"
        directives += [f"#extension GL_ARB_{each} : enable" for each in _DESKTOP_EXTENSIONS]
    code = respelt_code(code, words)
    return "\n".join([f"#version {newer}", *directives, prelude, code])


@cache
def _renames(own: Dialect) -> dict[str, str]:
    taken = {*_NEW_IN_ES_310.split(), *TARGET_FUNCTIONS["300es"]}
    if own is ES_100:
        taken |= {*ES_300.keywords, *ES_300.reserved, *ES_300.types, "row_major"}
    taken -= {*own.keywords, *own.types, *(name for e in STAGES for name in own.functions(e))}
    return {name: f"shadertool_own_{name}" for name in taken}
