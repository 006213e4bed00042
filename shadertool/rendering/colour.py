"""Converts colours to sRGB, as a browser does when it hands an image to WebGL."""

from collections.abc import Sequence
from typing import Any

import numpy as np

Array = Any
# The x and y of white, red, green and blue.
SRGB = (0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06)
DISPLAY_P3 = (0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
BT_2020 = (0.3127, 0.329, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046)
_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)


def linear_from_srgb(values: Array) -> Array:
    return np.where(values <= 0.04045, values / 12.92, ((np.abs(values) + 0.055) / 1.055) ** 2.4)


def srgb_from_linear(values: Array) -> Array:
    values = np.clip(values, 0, 1)
    return np.where(values <= 0.0031308, values * 12.92, 1.055 * values ** (1 / 2.4) - 0.055)


def to_srgb_primaries(chromaticities: Sequence[float]) -> Array | None:
    """The matrix for linear colours. None if these are no colour space."""
    with np.errstate(all="ignore"):
        try:
            matrix = np.linalg.inv(_to_cones(SRGB)) @ _to_cones(chromaticities)
        except (np.linalg.LinAlgError, ValueError):
            return None
    return matrix if np.isfinite(matrix).all() else None


def _to_cones(chromaticities: Sequence[float]) -> Array:
    """The matrix to the response of the eye's cones, as a share of their response to white."""
    x, y = np.reshape(chromaticities, (4, 2)).T
    xyz = np.array([x, y, 1 - x - y])
    white, primaries = xyz[:, 0] / y[0], xyz[:, 1:]
    to_xyz = primaries * np.linalg.solve(primaries, white)
    return _BRADFORD @ to_xyz / (_BRADFORD @ white)[:, None]
