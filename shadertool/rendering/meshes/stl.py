"""Reads STL, as text or binary. Each face has the normal that the file gives it."""

import codecs
import re

import numpy as np

from shadertool.rendering.meshes import text
from shadertool.rendering.meshes.part import Array, MeshPart, with_flat_normals

_HEADER = 84  # bytes, with the count of faces
_FACE = np.dtype([("vectors", "<f4", (4, 3)), ("colour", "<u2")])
_VECTOR = r"(?im)^(?:facet\s+normal|vertex)\s+(\S+)\s+(\S+)\s+(\S+)"


def read(data: bytes) -> list[MeshPart]:
    count, colours = int.from_bytes(data[_HEADER - 4 : _HEADER], "little"), None
    is_utf_16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if b"\0" in data and not is_utf_16:  # a binary file may start with `solid` too
        if len(data) < _HEADER + count * _FACE.itemsize:
            raise ValueError(f"it is cut short: its header promises {count} faces")
        faces = np.frombuffer(data, _FACE, count, _HEADER)
        vectors, colours = faces["vectors"].astype(float), _colours(data, faces["colour"])
    else:
        numbers = np.array(re.findall(_VECTOR, text.plain(data).decode()), float)
        if len(numbers) % 4:
            raise ValueError("each facet needs a normal and three vertices")
        vectors = numbers.reshape(-1, 4, 3)
    attributes = {"normal": np.nan_to_num(vectors[:, 0]).repeat(3, axis=0)}
    if colours is not None:
        attributes["color"] = colours.repeat(3, axis=0)
    corners = np.arange(3 * len(vectors)).reshape(-1, 3)
    return [
        with_flat_normals(MeshPart(vectors[:, 1:].reshape(-1, 3), corners, attributes=attributes))
    ]


def _colours(data: bytes, packed: Array) -> Array | None:
    """A face has 5 bits a channel, or the header's colour if its bit 15 is set."""
    _, mark, rest = data[: _HEADER - 4].partition(b"COLOR=")
    if not mark or len(rest) < 3:
        return None
    own = (packed[:, None] >> np.array([0, 5, 10]) & 31) / 31
    return np.where(packed[:, None] >> 15, np.array(list(rest[:3])) / 255, own)
