"""The texels for each sampler: from images, an array, a sound, or a pattern of its own."""

import struct
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from shadertool.errors import ConfigError, InputError
from shadertool.rendering import patterns, sound
from shadertool.rendering.pictures import Pixels, open_image, quantised
from shadertool.rendering.scene import Case, Texture, rgba
from shadertool.rendering.values import read_array

_ROUNDING = 0.5 / 255
_LAYERS = {"Cube": 6, "2DArray": 4, "3D": 32}  # of a pattern
_VOLUME_HEADER = struct.Struct("<4s3IBBH")


class Sampler(NamedTuple):
    """The type of a sampler."""

    shape: str = "2D"  # as in its name: 2D, Cube, 3D, 2DArray, 1D, 1DArray or 2DRect
    base: str = "float"  # or int, uint or shadow

    def __str__(self) -> str:
        prefix = {"int": "i", "uint": "u"}.get(self.base, "")
        return f"{prefix}sampler{self.shape}{'Shadow' if self.base == 'shadow' else ''}"


def settled(given: str | Texture | None, of_host: Mapping[str, Any]) -> Texture:
    """With a value for each setting that the scene leaves open."""
    texture = Texture(file=given) if isinstance(given, str) else given or Texture()
    defaults: dict[str, Any] = {"wrap": "repeat", "flip": True, **of_host}
    defaults.setdefault("filter", "mipmap" if given is None else "linear")
    if texture.target:
        defaults = {"wrap": "clamp", "filter": "linear"}
    left_open = {key: value for key, value in defaults.items() if getattr(texture, key) is None}
    return replace(texture, **left_open)


def texels(name: str, texture: Texture, sampler: Sampler, case: Case) -> NDArray[Any]:
    """By layer or face, row, column and RGBA, with the first row that GL wants first."""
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
        images = [_prepared(_image(path), texture, case.scene.size) for path in paths]
        if len({each.shape for each in images}) > 1:
            what = "six faces of `{}` must be squares" if texture.cube else "layers of `{}` must be"
            raise ConfigError(f"the {what.format(name)} of one size")
        layers = np.stack(images)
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
        data = Path(path).read_bytes()
        _, width, height, depth, channels, _, kind = _VOLUME_HEADER.unpack_from(data)
        values = np.frombuffer(data, "<f4" if kind else "u1", offset=_VOLUME_HEADER.size)
        if not values.size or channels > 4:
            raise ValueError("it has no texels, or too many channels")
        return values.reshape(depth, height, width, channels)
    except (OSError, ValueError, struct.error) as error:
        raise InputError(f"{path}: cannot be read as a Shadertoy volume: {error}") from None


def _with_four_channels(layers: NDArray[Any]) -> NDArray[Any]:
    """As GL fills them in: zeros, and an alpha of one."""
    filled = np.zeros((*layers.shape[:3], 4), layers.dtype)
    filled[..., 3] = 255 if layers.dtype == np.uint8 else 1
    filled[..., : layers.shape[3]] = layers
    return filled


def _image(path: str) -> Pixels:
    stored = open_image(path)
    image: Image.Image = ImageOps.exif_transpose(stored)
    if image.mode.startswith(("I", "F")):  # deep grey, which a conversion would only clip
        image = Image.fromarray(_grey_bytes(path, np.asarray(image), stored.format))
    return np.asarray(image.convert("RGBA"))


def _grey_bytes(path: str, values: NDArray[Any], file_format: str | None) -> Pixels:
    """Deep grey as eight bits. Refuses values for which the file does not say what is white."""
    low, high = values.min(), values.max()
    is_float = values.dtype.kind == "f"
    if is_float and low > -_ROUNDING and high < 1 + _ROUNDING:
        return quantised(values)
    is_16_bit = not is_float and (values.itemsize == 2 or file_format != "TIFF")
    if not is_16_bit and low >= 0 and high <= 255 and (values == np.rint(values)).all():
        return values.astype(np.uint8)  # bytes that were saved in a wider type
    if not is_float and low >= 0 and high <= 65535:
        return np.asarray(values >> 8, np.uint8)
    raise InputError(
        f"{path}: its values run from {low:g} to {high:g}, so it is not clear what is black and"
        " what is white; save it with 8 or 16 bits, or with floats from 0 to 1"
    )
