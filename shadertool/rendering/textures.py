"""The texels for each sampler: from images, an array, a sound, or a pattern of its own."""

import struct
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from shadertool.errors import ConfigError, InputError
from shadertool.rendering import images, patterns, sound
from shadertool.rendering.pictures import Pixels, quantised
from shadertool.rendering.scene import Case, Texture, rgba
from shadertool.rendering.values import read_array
from shadertool.source.files import size_of_regular_file

_LAYERS = {"Cube": 6, "2DArray": 4, "3D": 32}  # of a pattern
_VOLUME_HEADER = struct.Struct("<4s3IBBH")


class Sampler(NamedTuple):
    """The type of a sampler."""

    shape: str = "2D"  # as in its name: 2D, Cube, 3D, 2DArray, 1D, 1DArray or 2DRect
    base: str = "float"  # or int, uint or shadow

    def __str__(self) -> str:
        prefix = {"int": "i", "uint": "u"}.get(self.base, "")
        return f"{prefix}sampler{self.shape}{'Shadow' if self.base == 'shadow' else ''}"


class HeldTexture(Protocol):
    """A texture that OpenGL or WebGPU can bind."""

    @property
    def sampler(self) -> Sampler: ...

    @property
    def size(self) -> tuple[int, int, int]: ...


def settled(given: str | Texture | None, of_host: Mapping[str, Any]) -> Texture:
    """The texture with a value for each setting that the scene leaves open."""
    texture = Texture(file=given) if isinstance(given, str) else given or Texture()
    defaults: dict[str, Any] = {"wrap": "repeat", "flip": True, "convert": True, **of_host}
    defaults.setdefault("filter", "mipmap" if given is None else "linear")
    if texture.target:
        defaults = {"wrap": "clamp", "filter": "linear"}
    left_open = {key: value for key, value in defaults.items() if getattr(texture, key) is None}
    return replace(texture, **left_open)


def texels(name: str, texture: Texture, sampler: Sampler, case: Case) -> NDArray[Any]:
    """The texels by layer or face, row, column and RGBA, with the rows in GL's order."""
    count = _LAYERS.get(sampler.shape, 1)
    if texture.colour:
        width, height = texture.size or (1, 1)
        return np.tile(quantised(np.array(rgba(texture.colour))), (count, height, width, 1))
    if texture.pattern or not texture.sources:
        return patterns.layers(name, texture, count, case.scene.time)
    layers = _read(name, texture, case)
    if sampler.shape == "Cube" and (len(layers) != 6 or texture.layers):
        raise ConfigError(f"`{name}` is a {sampler}, so it needs `cube` with six files")
    if sampler.shape == "Cube" and layers.shape[1] != layers.shape[2]:
        raise ConfigError(f"the six faces of `{name}` must be squares of one size")
    if sampler.shape != "Cube" and texture.cube:
        raise ConfigError(f"`{name}` is not a samplerCube")
    if count == 1 and len(layers) > 1:
        raise ConfigError(f"`{name}` is a {sampler}, which has no layers")
    return layers


def shape_for(texture: Texture) -> str:
    """The shape of a sampler that would take it."""
    has_layers = texture.layers or (texture.file or "").lower().endswith((".bin", ".npy"))
    return "Cube" if texture.cube else "3D" if has_layers else "2D"


def _read(name: str, texture: Texture, case: Case) -> NDArray[Any]:
    if texture.sound:
        rows = sound.analysed(texture, case.scene.time)
        rows = rows[:, : texture.size[0]] if texture.size else rows
        return np.stack([rows, rows, rows, np.full_like(rows, 255)], -1)[None]
    suffix = Path(texture.file or "").suffix.lower()
    if texture.file and suffix == ".bin":
        return _with_four_channels(_volume(texture.file))
    if texture.file and suffix == ".npy":
        layers = _with_four_channels(_array(texture.file))
    else:
        paths = texture.cube or texture.layers or [texture.file or ""]
        read = [
            _prepared(images.read(path, bool(texture.convert)), texture, case.scene.size)
            for path in paths
        ]
        if len({each.shape for each in read}) > 1:
            what = "six faces of `{}` must be squares" if texture.cube else "layers of `{}` must be"
            raise ConfigError(f"the {what.format(name)} of one size")
        layers = np.stack(read) if read[1:] else read[0][None]
    return layers[:, ::-1] if texture.flip and not texture.cube else layers


def _prepared(image: Pixels, texture: Texture, size: tuple[int, int]) -> Pixels:
    if texture.cover:
        height, width = image.shape[:2]
        scale = min(width / size[0], height / size[1])
        kept = max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)
        image = np.asarray(ImageOps.fit(Image.fromarray(image), kept, Image.Resampling.BILINEAR))
    if texture.premultiply:
        image = np.asarray(Image.fromarray(image).convert("RGBa"))
    return image


def _array(path: str) -> NDArray[Any]:
    array = read_array(path)
    array = array[..., None] if array.ndim == 2 else array
    array = array[None] if array.ndim == 3 else array
    if array.ndim != 4 or array.shape[3] > 4 or not array.size or array.dtype.kind not in "uif":
        raise InputError(f"{path}: must hold numbers by row, column and up to four channels")
    return np.asarray(array)


def _volume(path: str) -> NDArray[Any]:
    """Shadertoy's own format: a short header, and then the texels."""
    try:
        size_of_regular_file(path)
        data = Path(path).read_bytes()
        _, width, height, depth, channels, _, kind = _VOLUME_HEADER.unpack_from(data)
        values = np.frombuffer(data, "<f4" if kind else "u1", offset=_VOLUME_HEADER.size)
        if not values.size or channels > 4:
            raise ValueError("it has no texels, or too many channels")
        return values.reshape(depth, height, width, channels)
    except (OSError, ValueError, struct.error) as error:
        raise InputError(f"{path}: cannot be read as a Shadertoy volume: {error}") from None


def _with_four_channels(layers: NDArray[Any]) -> NDArray[Any]:
    """Adds the missing channels as GL does: zeros, and an alpha of one."""
    filled = np.zeros((*layers.shape[:3], 4), layers.dtype)
    filled[..., 3] = 255 if layers.dtype == np.uint8 else 1
    filled[..., : layers.shape[3]] = layers
    return filled
