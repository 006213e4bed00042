"""Pictures as bytes: making, saving and comparing them."""

import io
import math
import os
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont, UnidentifiedImageError
from PIL.PngImagePlugin import PngInfo

from shadertool.errors import ConfigError, InputError
from shadertool.rendering.drawing import Floats
from shadertool.source.spelling import plural

Pixels = NDArray[np.uint8]  # row from the top, column, RGB or RGBA
Mask = NDArray[np.bool_]
_STILLS = {"png": "PNG", "jpg": "JPEG", "jpeg": "JPEG", "webp": "WEBP", "gif": "GIF"}
_READ = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "ICO", "TIFF", "DDS", "PPM", "QOI", "TGA", "AVIF")
_CAPTION, _GAP = 20, 4  # pixels
_PAPER, _INK = "#202024", "#e8e8e8"
_MOST_IN_ONE_ROW = 6
_BAND = 64  # rows
_SAMPLE_SIDE = 64
_HALO_SHARE = 128  # a halo is this many times narrower than its picture


class Difference(NamedTuple):
    off: Mask  # the pixels beyond the tolerance
    largest: int

    @property
    def share(self) -> float:
        return float(self.off.mean())

    def __str__(self) -> str:
        return (
            f"{self.share:.2%} of the pixels differ, by up to {self.largest} of"
            f" 255, {whereabouts(self.off)}"
        )


def finite(values: Floats) -> Floats:
    """With zero for NaN, and with nothing so large that a difference could overflow."""
    return np.asarray(np.clip(np.nan_to_num(values), -1e9, 1e9))


def quantised(plane: Floats) -> Pixels:
    """NaN becomes 0. It goes band by band, since each step copies all that it works on."""
    result = np.empty(plane.shape, np.uint8)
    for top in range(0, len(plane), _BAND):
        band = slice(top, top + _BAND)
        result[band] = np.rint(np.fmin(np.fmax(plane[band], 0), 1) * 255)
    return result


def largest_channel(picture: NDArray[Any]) -> NDArray[Any]:
    """As `max(axis=-1)`, which is several times slower on so short an axis."""
    return np.asarray(reduce(np.maximum, np.moveaxis(picture, -1, 0)))


def difference(expected: Pixels, actual: Pixels, tolerance: int) -> Difference:
    error = largest_channel(np.abs(expected.astype(np.int16) - actual))
    return Difference(error > tolerance, int(error.max()))


def are_close(one: Floats, other: Floats, tolerance: int) -> Mask:
    """For each pixel of floats, whether all its channels are. Beyond 1, the tolerance grows."""
    step = tolerance / 255
    return np.asarray(np.isclose(one, other, step, step, equal_nan=True).all(axis=-1))


def most_different(one: Pixels, other: Pixels) -> tuple[int, int]:
    return amid(largest_channel(np.abs(one.astype(np.int16) - other)))


def amid(weights: NDArray[Any]) -> tuple[int, int]:
    """A heavy pixel amid others that are. A lone one is often only on an edge."""
    row, column = np.unravel_index((weights * _sums_around(weights, 2)).argmax(), weights.shape)
    return int(column), int(row)


def highlighted(picture: Pixels, marked: Mask) -> Pixels:
    """The picture in grey, with the marked pixels in red. Their halo shows even in a thumbnail."""
    grey = 190 + picture[..., :3].mean(axis=-1, keepdims=True) / 4
    halo = _sums_around(marked, max(marked.shape) // _HALO_SHARE) > 0
    with_halo = np.where(halo[..., None], [255, 176, 32], grey)
    return np.where(marked[..., None], [230, 0, 40], with_halo).astype(np.uint8)


def _sums_around(values: NDArray[Any], reach: int) -> NDArray[Any]:
    """For each pixel, the sum over the square that reaches so far to each side."""
    side = 2 * reach + 1
    for _ in range(2):
        sums = np.pad(values, [(reach + 1, reach), (0, 0)]).cumsum(axis=0)
        values = (sums[side:] - sums[:-side]).T
    return values


def is_flat(picture: Pixels) -> bool:
    return np.array_equal(picture[1:], picture[:-1]) and bool((picture[0] == picture[0, 0]).all())


def whereabouts(marked: Mask) -> str:
    """Counted from the top left corner."""
    rows, columns = np.nonzero(marked)
    if len(rows) <= 1:
        return f"at ({columns[0]}, {rows[0]})" if len(rows) else "nowhere beyond the tolerance"
    return f"between ({columns.min()}, {rows.min()}) and ({columns.max()}, {rows.max()})"


def not_numbers(plane: Floats) -> str:
    """Where the picture has NaN or infinity, or nothing."""
    if np.isfinite(plane).all():
        return ""
    found = []
    for name, channels in (("NaN", np.isnan(plane)), ("infinite", np.isinf(plane))):
        marked = largest_channel(channels)
        if count := int(marked.sum()):
            found.append(
                f"{plural(count, 'pixel')} {'is' if count == 1 else 'are'}"
                f" {name}, {whereabouts(marked)}"
            )
    return "; ".join(found)


def open_image(path: str) -> Image.Image:
    return decoded(image_bytes(path), path)


def image_bytes(path: str) -> bytes:
    if not os.path.isfile(path):
        raise InputError(f"{path}: there is no such image")
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read as an image: {error.strerror}") from None


def decoded(data: bytes, path: str) -> Image.Image:
    """The one place where Pillow reads an image. Left to guess, it hands PostScript to `gs`."""
    try:
        image = Image.open(io.BytesIO(data), formats=_READ)
        image.load()
    except (UnidentifiedImageError, KeyError):  # an old Pillow has no entry for AVIF
        known = ", ".join(_READ)
        raise InputError(f"{path}: cannot be read as an image: it is none of {known}") from None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{path}: cannot be read as an image: {error}") from None
    return image


def png(picture: Pixels, info: PngInfo | None = None) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(picture).save(buffer, "PNG", pnginfo=info)
    return buffer.getvalue()


def format_for(path: str, is_animated: bool) -> str:
    form = _STILLS.get(path.rpartition(".")[2].lower())
    if form is None or (is_animated and form == "JPEG"):
        raise ConfigError(
            f"{path}: the name must end in"
            f" {'.gif, .webp or .png' if is_animated else '.png, .jpg, .webp or .gif'}"
        )
    return form


def encoded(frames: Sequence[Pixels], form: str, fps: float) -> bytes:
    images = (Image.fromarray(each[..., :3] if form == "JPEG" else each) for each in frames)
    first, *rest = map(_for_a_gif, images) if form == "GIF" else images
    motion = {"save_all": True, "append_images": rest, "duration": round(1000 / fps), "loop": 0}
    buffer = io.BytesIO()
    first.save(buffer, form, lossless=True, **(motion if rest else {}))
    return buffer.getvalue()


def _for_a_gif(image: Image.Image) -> Image.Image:
    """Pillow's time for a palette grows with the colours, so of many it is given only a sample."""
    if image.mode != "RGB" or image.getcolors(_SAMPLE_SIDE**2):
        return image
    sample = image.resize((_SAMPLE_SIDE, _SAMPLE_SIDE), Image.Resampling.NEAREST)
    return image.quantize(palette=sample.quantize(), dither=Image.Dither.NONE)


def sheet(captioned: Sequence[tuple[str, Pixels]]) -> Pixels:
    """The pictures side by side: in one row if they are few, and else in a square."""
    width, height = (max(picture.shape[axis] for _, picture in captioned) for axis in (1, 0))
    count = len(captioned)
    columns = count if count <= _MOST_IN_ONE_ROW else math.ceil(math.sqrt(count))
    across, down = width + _GAP, height + _CAPTION + _GAP
    size = columns * across + _GAP, math.ceil(count / columns) * down + _GAP
    page, font = Image.new("RGB", size, _PAPER), ImageFont.load_default(13)
    for number, (caption, picture) in enumerate(captioned):
        cell = Image.new("RGB", (width, height + _CAPTION), _PAPER)
        corner = (width - picture.shape[1]) // 2, (height - picture.shape[0]) // 2
        cell.paste(Image.fromarray(picture), corner)
        text = caption.encode("utf-8", "replace").decode()
        ImageDraw.Draw(cell).text((2, height + 3), text, _INK, font)
        row, column = divmod(number, columns)
        page.paste(cell, (_GAP + column * across, _GAP + row * down))
    return np.asarray(page)


def place_in_sheet(pixel: tuple[int, int], width: int) -> tuple[int, tuple[int, int]]:
    """For a sheet of one row of pictures this wide: which one has the pixel, and where."""
    column, x = divmod(pixel[0] - _GAP, width + _GAP)
    return column, (x, pixel[1] - _GAP)


def beside_phone(full: Pixels, phone: Pixels) -> Pixels:
    return sheet([("full precision", full), ("phone", phone)])


def thumbnail(picture: Pixels, side: int) -> Pixels:
    image = Image.fromarray(picture)
    image.thumbnail((side, side))
    return np.asarray(image)
