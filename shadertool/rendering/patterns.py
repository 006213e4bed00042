"""The patterns that stand in for textures. Stored goldens rely on them, so they never change."""

from functools import lru_cache

import numpy as np

from shadertool.rendering.pictures import Pixels, quantised
from shadertool.rendering.scene import Texture
from shadertool.rendering.values import seeded

_SIDE, _NOISE_SIDE = 128, 256
_SOUND_SIZE = 512, 2
_LARGEST_SHEET = 6  # a pattern with more layers is a volume, as wide as it is deep


def layers(name: str, texture: Texture, count: int, time: float) -> Pixels:
    """The pattern's pixels, by layer, row, column and RGBA."""
    is_noise = texture.pattern in ("noise", "grey-noise")
    side = count if count > _LARGEST_SHEET else _NOISE_SIDE if is_noise else _SIDE
    width, height = texture.size or (side, side)
    if is_noise:
        return _noise(count, height, width, texture.pattern == "grey-noise")
    if texture.pattern == "sound" and count == 1:
        return _sound(*(texture.size or _SOUND_SIZE), time)[None]
    return np.stack([_squares(f"{name}{layer or ''}", width, height) for layer in range(count)])


@lru_cache(32)
def _squares(name: str, width: int, height: int) -> Pixels:
    """Ramps, squares and rings: any shift, flip or swap of it shows."""
    a, b, c, d = seeded(name, 0, 4)
    y, x = (np.mgrid[:height, :width] + 0.5) / np.reshape([height, width], (2, 1, 1))
    squares = (np.floor(x * 8) + np.floor(y * 8)) % 2
    rings = np.sin(40 * np.hypot(x - 0.3 - 0.4 * c, y - 0.3 - 0.4 * d))
    hue = 2 * np.pi * (a + 0.45 * x + (0.15 + 0.2 * b) * y)
    channels = [
        (0.55 + 0.4 * np.cos(hue + turn)) * (0.55 + 0.35 * squares + 0.1 * rings)
        for turn in (0, 2.1, 4.2)
    ]
    return np.asarray(np.round(np.stack([*channels, 1 - 0.1 * x * y], -1) * 255), np.uint8)


@lru_cache(8)
def _noise(count: int, height: int, width: int, is_grey: bool) -> Pixels:
    def channel(name: str) -> Pixels:
        values = seeded(name, 0, count * height * width).reshape(count, height, width)
        return np.asarray(values * 256, np.uint8)

    red = channel("red")
    if is_grey:
        return np.stack([red, red, red, np.full_like(red, 255)], -1)
    # Shadertoy's usual 3D noise takes green to be red, and alpha blue, moved by (37, 17).
    blue = channel("blue")
    green, alpha = (np.roll(each, (17, 37), (1, 2)) for each in (red, blue))
    return np.stack([red, green, blue, alpha], -1)


def _sound(width: int, height: int, time: float) -> Pixels:
    """A falling spectrum in the first row, and a waveform in the others."""
    x = (np.arange(width) + 0.5) / width
    spectrum = (0.8 - 0.6 * np.sqrt(x)) * (1 + 0.2 * np.sin(60 * x + 4 * time))
    waveform = 0.5 + 0.2 * np.sin(25 * x + 9 * time) + 0.1 * np.sin(90 * x - 5 * time)
    rows = quantised(np.array([spectrum, *[waveform] * (height - 1)], np.float32))
    return np.stack([rows, rows, rows, np.full_like(rows, 255)], -1)
