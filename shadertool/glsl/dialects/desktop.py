"""GLSL 1.10 to 1.50, the compatibility profiles, and the extensions that add to them.

Each version is a row of what came with it, so a dialect is GLSL 3.30 without the later rows.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from shadertool.glsl.dialects import builtins, fixed_function, newer_builtins, words
from shadertool.glsl.dialects.builtins import FunctionTable, Signature
from shadertool.glsl.dialects.dialect import GLSL_330, Dialect
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.types import TYPES, TYPES_330, Stage


class _Addition(NamedTuple):
    """What a version or an extension brings: features, and keywords, types and built-ins."""

    features: tuple[Feature, ...] = ()
    words: str = ""
    rows: str = ""  # of the functions that GLSL 3.30 lacks


def _types(*parts: str) -> str:
    return " ".join(name for name in TYPES_330 if any(part in name for part in parts))


_BITS = "floatBitsToInt floatBitsToUint intBitsToFloat uintBitsToFloat"
_OLDEST_TYPES = {*TYPES, "sampler3D"} | {
    f"sampler{shape}{shadow}" for shape in ("1D", "2D", "2DRect") for shadow in ("", "Shadow")
}
_LATER_SAMPLERS = f"{_types('MS', 'Buffer')} isampler2DRect usampler2DRect"
_TYPES_130 = TYPES_330.keys() - _OLDEST_TYPES - {*_types("x").split(), *_LATER_SAMPLERS.split()}
_FUNCTIONS_130 = words.ES3_FUNCTIONS.difference(
    f"{_BITS} outerProduct transpose determinant inverse".split()
)
# Where glslang and Mesa disagree, the earlier version has it.
_VERSIONS = {
    120: _Addition(
        (
            Feature.IMPLICIT_CONVERSIONS,
            Feature.NON_SQUARE_MATRICES,
            Feature.MATRIX_FROM_MATRIX,
            Feature.ARRAY_VALUES,
            Feature.ARRAY_LENGTH,
            Feature.UNIFORM_INITIALIZERS,
        ),
        f"centroid invariant outerProduct transpose determinant gl_PointCoord {_types('x')}",
    ),
    130: _Addition(
        (
            Feature.UNSIGNED,
            Feature.INTEGER_OPERATORS,
            Feature.MORE_SAMPLERS,
            Feature.NEWER_BUILTINS,
            Feature.SWITCH,
            Feature.IN_OUT_VARIABLES,
            Feature.INTERPOLATION,
            Feature.NO_PERSPECTIVE,
            Feature.FRAGMENT_LEVELS,
        ),
        "flat smooth noperspective switch case default precision lowp mediump highp gl_VertexID"
        " gl_ClipDistance gl_MaxClipDistances gl_MaxVaryingComponents "
        + " ".join([*_TYPES_130, *_FUNCTIONS_130]),
    ),
    140: _Addition(
        (Feature.LAYOUT, Feature.UNIFORM_BLOCKS),
        f"layout inverse gl_InstanceID isampler2DRect usampler2DRect {_types('Buffer')}",
    ),
    150: _Addition(
        (Feature.STAGE_BLOCKS, Feature.STRUCT_VARYINGS),
        f"gl_PrimitiveID gl_MaxVertexOutputComponents gl_MaxFragmentInputComponents {_types('MS')} "
        + " ".join(name for name in GLSL_330.variables if "Geometry" in name),
    ),
    330: _Addition((Feature.LOCATIONS,), _BITS),
}
_LOCATIONS = (Feature.LAYOUT, Feature.LOCATIONS)
_GRADIENTS = """
vec4 texture2DGradARB: sampler2D sampler, vec2 coord, vec2 dx, vec2 dy
vec4 texture2DProjGradARB: sampler2D sampler, vec3 coord, vec2 dx, vec2 dy
vec4 texture2DProjGradARB: sampler2D sampler, vec4 coord, vec2 dx, vec2 dy
vec4 texture3DGradARB: sampler3D sampler, vec3 coord, vec3 dx, vec3 dy
vec4 textureCubeGradARB: samplerCube sampler, vec3 coord, vec3 dx, vec3 dy
"""
# All that these add is known, so our verdict holds for a shader that enables them.
_EXTENSIONS = {
    "GL_ARB_explicit_attrib_location": _Addition(_LOCATIONS, "layout"),
    "GL_ARB_explicit_uniform_location": _Addition((Feature.UNIFORM_LOCATIONS,)),
    "GL_ARB_separate_shader_objects": _Addition((*_LOCATIONS, Feature.VARYING_LOCATIONS), "layout"),
    "GL_ARB_uniform_buffer_object": _Addition((Feature.LAYOUT, Feature.UNIFORM_BLOCKS), "layout"),
    "GL_ARB_shader_bit_encoding": _Addition((), _BITS),
    "GL_ARB_texture_rectangle": _Addition(),
    "GL_ARB_draw_buffers": _Addition(),
}
# Of these, only what most shaders enable them for.
_PARTLY_KNOWN_EXTENSIONS = {
    "GL_ARB_shading_language_420pack": _Addition(
        (Feature.LAYOUT, Feature.BINDINGS, Feature.ANY_QUALIFIER_ORDER), "layout"
    ),
    "GL_ARB_shading_language_packing": _Addition(rows=newer_builtins.PACKING),
    "GL_ARB_shader_texture_lod": _Addition((Feature.FRAGMENT_LEVELS,), rows=_GRADIENTS),
    "GL_EXT_gpu_shader4": _Addition(
        (
            Feature.INTEGER_OPERATORS,
            Feature.INTERPOLATION,
            Feature.NO_PERSPECTIVE,
            Feature.FRAGMENT_LEVELS,
        ),
        "flat noperspective round gl_VertexID gl_InstanceID",
    ),
}
_ALL_EXTENSIONS = _EXTENSIONS | _PARTLY_KNOWN_EXTENSIONS
_FREE_BEFORE_130 = ("flat", "superp", "samplerExternalOES")
_OPENGL = {110: "2.0", 120: "2.1", 130: "3.0", 140: "3.1", 150: "3.2", 330: "3.3"}
NAMES = ("110", "120", "130", "140", "150", "330", "150compatibility", "330compatibility")


def dialect_for(name: str, extensions: Iterable[str] = ()) -> Dialect:
    """The dialect of one of `NAMES`, with what these extensions add to it."""
    known = _ALL_EXTENSIONS.keys() & extensions
    is_partly_known = not _EXTENSIONS.keys() >= set(extensions)
    if name == GLSL_330.name and not known and not is_partly_known:
        return GLSL_330
    return _dialect(name, frozenset(known), is_partly_known)


def first_with(has: Callable[[Dialect], bool]) -> Dialect | None:
    """The earliest version for which this holds."""
    return next(filter(has, map(dialect_for, NAMES)), None)


@cache
def _dialect(name: str, extensions: frozenset[str], is_partly_known: bool) -> Dialect:
    number, profile = int(name[:3]), name[3:] or ("core" if name >= "150" else "")
    later = [each for since, each in _VERSIONS.items() if since > number]
    added = [_ALL_EXTENSIONS[each] for each in extensions]
    extra = frozenset(word for each in added for word in each.words.split())
    lacking = frozenset(word for each in later for word in each.words.split()) - extra
    features = GLSL_330.features - {each for row in later for each in row.features}
    features |= {each for row in added for each in row.features}
    keywords, reserved = GLSL_330.keywords - lacking, GLSL_330.reserved
    variables = {key: each for key, each in GLSL_330.variables.items() if key not in lacking}
    types = {key: each for key, each in TYPES_330.items() if key not in lacking}
    macros = {"__VERSION__": str(number)} | dict.fromkeys(extensions, "1")
    if number < 130:
        features |= {Feature.LOOP_INDEXED_SAMPLERS}
        reserved = frozenset(each for each in words.RESERVED if not each.startswith("image"))
        reserved = reserved.difference(keywords, _FREE_BEFORE_130)
    else:
        reserved |= {"samplerBuffer"} - keywords
        macros["GL_FRAGMENT_PRECISION_HIGH"] = "1"
    if profile:
        macros[f"GL_{profile}_profile"] = "1"
    if profile != "core":
        features |= {Feature.FIXED_FUNCTION}
        variables |= fixed_function.VARIABLES
        types |= fixed_function.STRUCTS
    return replace(
        GLSL_330,
        name=name,
        title=f"GLSL {name[0]}.{name[1:3]}{' compatibility' * (profile == 'compatibility')}",
        platform=f"OpenGL {_OPENGL[number]}",
        version=f"{number} {profile}".strip(),
        keywords=keywords,
        reserved=reserved,
        types=types,
        functions=partial(_functions, lacking, extensions, features),
        variables=variables,
        macros=macros,
        features=features,
        is_partly_known=is_partly_known,
    )


@cache
def _functions(
    lacking: frozenset[str], extensions: frozenset[str], features: frozenset[Feature], stage: Stage
) -> FunctionTable:
    rows = [row for each in sorted(extensions) for row in _ALL_EXTENSIONS[each].rows.splitlines()]
    if Feature.FIXED_FUNCTION in features and stage == "vertex":
        rows.append("vec4 ftransform:")
    more = builtins.function_table([(row, None) for row in rows if row], stage)

    def is_there(signature: Signature) -> bool:
        types = (signature.result, *signature.parameters)
        if not lacking.isdisjoint([signature.name, *(each.name for each in types)]):
            return False
        return Feature.NEWER_BUILTINS in features or _is_older(signature, features, stage)

    table = {
        name: {key: each for key, each in overloads.items() if is_there(each)}
        for name, overloads in newer_builtins.functions_330(stage).items()
    }
    return {name: overloads for name, overloads in table.items() if overloads} | more


def _is_older(signature: Signature, features: frozenset[Feature], stage: Stage) -> bool:
    """Whether this overload of an old function is from before GLSL 1.30.

    Mesa has `min`, `abs` and the like for ints in every version, although the language does not.
    """
    if signature.is_lookup and "lod" in signature.parameter_names:
        return stage == "vertex" or Feature.FRAGMENT_LEVELS in features
    return "choice" not in signature.parameter_names
