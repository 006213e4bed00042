"""Textures in OpenGL, for every type of sampler."""

from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shadertool.errors import ConfigError
from shadertool.rendering.opengl import OpenGL
from shadertool.rendering.scene import Texture
from shadertool.rendering.textures import Sampler

_FLOAT_SAMPLERS = {"1D": 0x8B5D, "2D": 0x8B5E, "3D": 0x8B5F, "Cube": 0x8B60, "2DRect": 0x8B63}
_FLOAT_SAMPLERS |= {"1DArray": 0x8DC0, "2DArray": 0x8DC1, "Buffer": 0x8DC2}
_SHADOW_SAMPLERS = {"1D": 0x8B61, "2D": 0x8B62, "2DRect": 0x8B64, "1DArray": 0x8DC3}
_SHADOW_SAMPLERS |= {"2DArray": 0x8DC4, "Cube": 0x8DC5}
_INTEGER_SHAPES = ("1D", "2D", "3D", "Cube", "2DRect", "1DArray", "2DArray", "Buffer")
# By GL's number for the type.
SAMPLERS = {
    **{number: Sampler(shape) for shape, number in _FLOAT_SAMPLERS.items()},
    **{number: Sampler(shape, "shadow") for shape, number in _SHADOW_SAMPLERS.items()},
    **{0x8DC9 + at: Sampler(shape, "int") for at, shape in enumerate(_INTEGER_SHAPES)},
    **{0x8DD1 + at: Sampler(shape, "uint") for at, shape in enumerate(_INTEGER_SHAPES)},
    **{0x9108 + at: Sampler("2DMS", base) for at, base in enumerate(("float", "int", "uint"))},
    **{0x910B + at: Sampler("2DMSArray", base) for at, base in enumerate(("float", "int", "uint"))},
}
BINDINGS = {
    "1D": 0x0DE0,
    "2D": 0x0DE1,
    "3D": 0x806F,
    "Cube": 0x8513,
    "2DRect": 0x84F5,
    "1DArray": 0x8C18,
    "2DArray": 0x8C1A,
}
FIRST_FACE = 0x8515
_TEXTURE_0 = 0x84C0
_MAG_FILTER, _MIN_FILTER, _WRAP_S, _WRAP_T, _WRAP_R = 0x2800, 0x2801, 0x2802, 0x2803, 0x8072
_COMPARE_MODE, _COMPARE_TO_TEXTURE = 0x884C, 0x884E
FILTERS = {
    "nearest": 0x2600,
    "linear": 0x2601,
    "nearest-mipmap-nearest": 0x2700,
    "linear-mipmap-nearest": 0x2701,
    "nearest-mipmap-linear": 0x2702,
    "linear-mipmap-linear": 0x2703,
    "mipmap": 0x2703,
}
WRAPS = {"repeat": 0x2901, "clamp": 0x812F, "mirror": 0x8370}


class Storage(NamedTuple):
    """How texels are kept, and how they are handed over."""

    internal: int
    layout: int
    type: int
    dtype: str
    base: str


_RGBA, _RGBA_INTEGER, _DEPTH = 0x1908, 0x8D99, 0x1902
_BYTE, _INT, _UINT, _FLOAT = 0x1401, 0x1404, 0x1405, 0x1406
STORAGES = {
    "8-bit": Storage(0x8058, _RGBA, _BYTE, "u1", "float"),
    "srgb": Storage(0x8C43, _RGBA, _BYTE, "u1", "float"),
    "half": Storage(0x881A, _RGBA, _FLOAT, "f4", "float"),
    "float": Storage(0x8814, _RGBA, _FLOAT, "f4", "float"),
    "int": Storage(0x8D82, _RGBA_INTEGER, _INT, "i4", "int"),
    "uint": Storage(0x8D70, _RGBA_INTEGER, _UINT, "u4", "uint"),
    "shadow": Storage(0x8CAC, _DEPTH, _FLOAT, "f4", "shadow"),
}


class Stored(NamedTuple):
    """A texture that the driver holds."""

    number: int
    sampler: Sampler
    size: tuple[int, int, int]


def allocate(
    gl: OpenGL,
    shape: str,
    size: tuple[int, int, int],
    storage: Storage,
    resources: ExitStack,
    layers: NDArray[Any] | None = None,
) -> Stored:
    number, binding, (width, height, depth) = gl.new("Texture", resources), BINDINGS[shape], size
    gl.call("BindTexture", binding, number)
    data = None if layers is None else np.ascontiguousarray(layers, storage.dtype)
    given = 0, storage.layout, storage.type
    if shape in ("3D", "2DArray"):
        gl.call("TexImage3D", binding, 0, storage.internal, width, height, depth, *given, data)
    elif shape == "1D":
        gl.call("TexImage1D", binding, 0, storage.internal, width, *given, data)
    else:
        faces = range(FIRST_FACE, FIRST_FACE + 6) if shape == "Cube" else [binding]
        for at, face in enumerate(faces):
            layer = None if data is None else data[at]
            gl.call("TexImage2D", face, 0, storage.internal, width, height, *given, layer)
    return Stored(number, Sampler(shape, storage.base), size)


def upload(
    gl: OpenGL, name: str, sampler: Sampler, layers: NDArray[Any], srgb: bool, resources: ExitStack
) -> Stored:
    depth, height, width = layers.shape[:3]
    limit = "GL_MAX_3D_TEXTURE_SIZE" if depth > 6 else "GL_MAX_TEXTURE_SIZE"
    if max(layers.shape) > gl.context.info[limit]:
        raise ConfigError(f"the image for `{name}` is larger than this renderer allows")
    layers, storage = as_stored(sampler, layers, srgb)
    size = width, height, 1 if sampler.shape == "Cube" else depth
    return allocate(gl, sampler.shape, size, STORAGES[storage], resources, layers)


def as_stored(sampler: Sampler, layers: NDArray[Any], srgb: bool) -> tuple[NDArray[Any], str]:
    """An integer sampler gets the bytes of an image, and a shadow sampler its red channel."""
    is_bytes = layers.dtype == np.uint8
    if sampler.base == "shadow":
        return layers[..., 0] / (255 if is_bytes else 1), "shadow"
    if sampler.base == "float" and is_bytes:
        return layers, "srgb" if srgb else "8-bit"
    return layers, sampler.base


def filters_of(texture: Texture, sampler: Sampler) -> tuple[str, str]:
    """For shrinking and for magnifying."""
    filter = texture.filter or "linear"
    magnified = texture.mag_filter or ("nearest" if filter.startswith("nearest") else "linear")
    if sampler.base in ("int", "uint"):  # which cannot be filtered
        return "nearest", "nearest"
    has_no_levels = sampler.base == "shadow" or sampler.shape == "2DRect"
    return magnified if "mipmap" in filter and has_no_levels else filter, magnified


def select_unit(gl: OpenGL, unit: int) -> None:
    gl.call("ActiveTexture", _TEXTURE_0 + unit)


def bind(gl: OpenGL, stored: Stored, texture: Texture, is_fresh: bool) -> None:
    """Binds it to the selected unit. `is_fresh` says that its mipmaps have yet to be made."""
    (shape, base), (filter, magnified) = stored.sampler, filters_of(texture, stored.sampler)
    binding = BINDINGS[shape]
    gl.call("BindTexture", binding, stored.number)
    if "mipmap" in filter and is_fresh:
        gl.call("GenerateMipmap", binding)
    if texture.target or "mipmap" in filter:
        # llvmpipe runs the vertex stage at once, while it may still be drawing the texture.
        gl.context.finish()
    settings = {_MIN_FILTER: FILTERS[filter], _MAG_FILTER: FILTERS[magnified]}
    if shape not in ("Cube", "2DRect"):
        across, up = wraps_of(texture, stored.size)
        settings |= {_WRAP_S: WRAPS[across], _WRAP_T: WRAPS[up], _WRAP_R: WRAPS[up]}
    if base == "shadow":
        settings[_COMPARE_MODE] = _COMPARE_TO_TEXTURE
    for key, value in settings.items():
        gl.call("TexParameteri", binding, key, value)


def wraps_of(texture: Texture, size: tuple[int, int, int]) -> list[str]:
    """WebGL 1 can repeat only a texture whose sides are powers of two."""
    automatic = "repeat" if all(side.bit_count() == 1 for side in size) else "clamp"
    given = texture.wrap if isinstance(texture.wrap, tuple) else [texture.wrap or "repeat"] * 2
    return [automatic if each == "auto" else each for each in given]
