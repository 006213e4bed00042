"""An image file's texels, as Chromium gives them to WebGL."""

import io
import re
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps

from shadertool.errors import InputError
from shadertool.rendering import colour
from shadertool.rendering.colour import Array
from shadertool.rendering.pictures import Pixels, decoded, image_bytes, quantised

_FACES_OF_A_CUBE = 6
_ROUNDING = 0.5 / 255
_LEVELS = np.arange(256) / 255
_USUAL_GAMMA, _GAMMA_TOLERANCE = 1 / 2.2, 0.05  # a PNG with about that gamma is taken for sRGB
# By their numbers in a PNG's cICP chunk.
_PRIMARIES = {1: colour.SRGB, 9: colour.BT_2020, 12: colour.DISPLAY_P3}
_CURVES = {
    **dict.fromkeys((1, 6, 14, 15), _LEVELS**2.4),
    4: _LEVELS**2.2,
    5: _LEVELS**2.8,
    8: _LEVELS,
    13: colour.linear_from_srgb(_LEVELS),
}


def read(path: str, convert: bool) -> Pixels:
    """Upright, as 8-bit RGBA. With `convert`, in sRGB, whatever colour space the file names."""
    return _texels(path, image_bytes(path), convert)


@lru_cache(_FACES_OF_A_CUBE)
def _texels(path: str, data: bytes, convert: bool) -> Pixels:
    """The cases of a scene mostly share their images, and decoding is most of a case's time."""
    stored = decoded(data, path)
    image: Image.Image = stored
    if stored.format != "WEBP":  # whose orientation Chromium ignores
        image = ImageOps.exif_transpose(stored)
    if image.mode.startswith(("I", "F")):  # deep grey, which a conversion would only clip
        image = Image.fromarray(_grey_bytes(path, np.asarray(image), stored.format))
    texels = np.array(image.convert("RGBA"))
    if convert and (converted := _in_srgb(path, data, stored, image, texels[..., :3])) is not None:
        texels[..., :3] = converted
    texels.flags.writeable = False
    return texels


def _in_srgb(
    path: str, data: bytes, stored: Image.Image, image: Image.Image, rgb: Pixels
) -> Pixels | None:
    """None if nothing changes. The file's statements rank as the PNG specification says."""
    info = stored.info
    if stored.format == "PNG" and (code_points := _code_points(data)):
        primaries, curve = code_points
        if primaries not in _PRIMARIES or curve not in _CURVES:
            raise InputError(
                f"{path}: its colour space (cICP {primaries}, {curve}) is not one that shadertool"
                " converts, such as HDR; save it in sRGB, or set `convert = false` for the texture"
            )
        return _converted(rgb, _CURVES[curve], _PRIMARIES[primaries])
    if info.get("icc_profile") and (found := _by_profile(image, info["icc_profile"])) is not None:
        return found
    if stored.format != "PNG" or "srgb" in info or not (gamma := info.get("gamma")):
        return None
    if "chromaticity" not in info and abs(gamma / _USUAL_GAMMA - 1) <= _GAMMA_TOLERANCE:
        return None
    return _converted(rgb, _LEVELS ** (1 / gamma), info.get("chromaticity", colour.SRGB))


def _code_points(data: bytes) -> tuple[int, int] | None:
    """Pillow does not read this chunk."""
    head = data.partition(b"IDAT")[0]
    chunk = re.search(rb"(?s)\0\0\0\x04cICP(.)(.)\0\x01", head)
    return (chunk[1][0], chunk[2][0]) if chunk else None


def _converted(rgb: Pixels, curve: Array, chromaticities: tuple[float, ...]) -> Pixels | None:
    matrix = colour.to_srgb_primaries(chromaticities)
    if matrix is None:
        return None
    linear = curve.astype("f4")[rgb] @ matrix.T.astype("f4")
    return quantised(colour.srgb_from_linear(linear))


def _by_profile(image: Image.Image, data: bytes) -> Pixels | None:
    """None if the profile is damaged or is for other channels. A browser then ignores it."""
    mode = {b"GRAY": "L", b"CMYK": "CMYK"}.get(data[16:20], "RGB")
    if mode != "RGB" and not image.mode.startswith(mode):
        return None
    try:
        profile = ImageCms.ImageCmsProfile(io.BytesIO(data))
        converted = ImageCms.profileToProfile(
            image.convert(mode if mode == "CMYK" else "RGBA").convert(mode),
            profile,
            ImageCms.createProfile("sRGB"),
            outputMode="RGB",
            flags=ImageCms.Flags.NOOPTIMIZE if mode == "L" else ImageCms.Flags.NONE,
        )
    except (OSError, ImageCms.PyCMSError):
        return None
    return np.asarray(converted)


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
