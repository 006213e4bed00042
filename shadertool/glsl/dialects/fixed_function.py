"""What OpenGL's fixed-function pipeline gives a shader, in every desktop profile but core."""

from shadertool.glsl.dialects.builtins import BuiltinVariable, constant
from shadertool.glsl.dialects.types import FLOAT, STAGES, TYPES, Field, Type

_VEC3, _VEC4, _MAT4 = TYPES["vec3"], TYPES["vec4"], TYPES["mat4"]
_UNITS = 8  # lights, clip planes and sets of texture coordinates
TEXTURE_COORDINATES = "gl_TexCoord"
# What the fragment stage calls the colours that the vertex stage writes for the front of a face.
FRONT_COLOURS = {"gl_Color": "gl_FrontColor", "gl_SecondaryColor": "gl_FrontSecondaryColor"}
# OpenGL clamps these from 0 to 1 before it interpolates them.
COLOURS = (*FRONT_COLOURS.values(), "gl_BackColor", "gl_BackSecondaryColor")


def _struct(name: str, vec4s: str = "", vec3s: str = "", floats: str = "") -> Type:
    groups = ((vec4s, _VEC4), (vec3s, _VEC3), (floats, FLOAT))
    fields = {each: Field(type, None) for names, type in groups for each in names.split()}
    return Type(f"gl_{name}", "struct", fields=fields)


_MATERIAL = _struct("MaterialParameters", "emission ambient diffuse specular", floats="shininess")
_LIGHT = _struct(
    "LightSourceParameters",
    "ambient diffuse specular position halfVector",
    "spotDirection",
    "spotExponent spotCutoff spotCosCutoff constantAttenuation linearAttenuation"
    " quadraticAttenuation",
)
_POINT = _struct(
    "PointParameters",
    floats="size sizeMin sizeMax fadeThresholdSize distanceConstantAttenuation"
    " distanceLinearAttenuation distanceQuadraticAttenuation",
)
_MODEL_PRODUCTS = _struct("LightModelProducts", "sceneColor")
_PRODUCTS = _struct("LightProducts", "ambient diffuse specular")
_MATRICES = dict.fromkeys(("ModelView", "Projection", "ModelViewProjection"), _MAT4)
_UNIFORMS = {
    **{
        f"{name}Matrix{form}": type
        for name, type in (_MATRICES | {"Texture": _MAT4.array(_UNITS)}).items()
        for form in ("", "Inverse", "Transpose", "InverseTranspose")
    },
    "NormalMatrix": TYPES["mat3"],
    "NormalScale": FLOAT,
    "Point": _POINT,
    "Fog": _struct("FogParameters", "color", floats="density start end scale"),
    "LightSource": _LIGHT.array(_UNITS),
    "LightModel": _struct("LightModelParameters", "ambient"),
    **dict.fromkeys(("FrontMaterial", "BackMaterial"), _MATERIAL),
    **dict.fromkeys(("FrontLightModelProduct", "BackLightModelProduct"), _MODEL_PRODUCTS),
    **dict.fromkeys(("FrontLightProduct", "BackLightProduct"), _PRODUCTS.array(_UNITS)),
    **dict.fromkeys(("ClipPlane", "TextureEnvColor"), _VEC4.array(_UNITS)),
    **{f"{of}Plane{axis}": _VEC4.array(_UNITS) for of in ("Eye", "Object") for axis in "STRQ"},
}
_ATTRIBUTES = {"Vertex": _VEC4, "Normal": _VEC3, "FogCoord": FLOAT} | {
    f"MultiTexCoord{unit}": _VEC4 for unit in range(_UNITS)
}
VARIABLES = {
    **{f"gl_{name}": BuiltinVariable(type, "uniform", None) for name, type in _UNIFORMS.items()},
    **{
        f"gl_{name}": BuiltinVariable(type, "input", None, ("vertex",))
        for name, type in _ATTRIBUTES.items()
    },
    **dict.fromkeys(FRONT_COLOURS, BuiltinVariable(_VEC4, "input", None)),
    **dict.fromkeys(
        (*COLOURS, "gl_ClipVertex"), BuiltinVariable(_VEC4, "output", None, ("vertex",))
    ),
    TEXTURE_COORDINATES: BuiltinVariable(_VEC4.array(_UNITS), "output", None, STAGES),
    "gl_FogFragCoord": BuiltinVariable(FLOAT, "output", None, STAGES),
    **{
        f"gl_Max{name}": constant(_UNITS)
        for name in ("Lights", "ClipPlanes", "TextureUnits", "TextureCoords")
    },
}
STRUCTS = {each.item.name: each.item for each in _UNIFORMS.values() if each.item.fields}
