"""Reads PLY through trimesh, which takes text only in one plain form."""

import io
import logging
import re
from typing import Any

import numpy as np

from shadertool.rendering.meshes import text
from shadertool.rendering.meshes.part import NO_FACES, Array, MeshPart


def read(data: bytes) -> list[MeshPart]:
    header, end, body = data.partition(b"end_header")
    is_binary = re.search(rb"format\s+binary", header)
    plain = text.plain(header) + end + body if is_binary else text.plain(data)
    header, _, body = plain.partition(b"end_header\n")
    rows = sum(map(int, re.findall(rb"(?m)^element\s+\S+\s+(\d+)", header)))
    if not is_binary and body.count(b"\n") < rows:
        raise ValueError(f"it is cut short: its header promises {rows} rows")
    found = _loaded(plain, split_at_seams=False)
    if found.get("vertices") is None:
        return []
    attributes = {}
    if found.get("vertex_normals") is not None:
        attributes["normal"] = np.asarray(found["vertex_normals"], float)
    if found.get("vertex_colors") is not None:
        attributes["color"] = _colours(found["vertex_colors"])
    if "visual" in found:
        attributes["uv"] = np.asarray(found["visual"].uv)
    part = MeshPart(np.asarray(found["vertices"], float), _faces(found), attributes=attributes)
    by_corner = {}
    if "visual" in found and b"texcoord" in header:
        split = _loaded(plain, split_at_seams=True)
        by_corner["uv"] = np.asarray(split["visual"].uv)[_faces(split).ravel()]
    if found.get("face_colors") is not None:
        by_corner["color"] = _colours(found["face_colors"]).repeat(3, axis=0)
    if by_corner:
        part = part.unshared()
    return [part._replace(attributes={**part.attributes, **by_corner})]


def _loaded(data: bytes, split_at_seams: bool) -> dict[str, Any]:
    from trimesh.exchange.ply import load_ply

    logging.getLogger("trimesh").setLevel(logging.CRITICAL)
    try:
        return dict(load_ply(io.BytesIO(data), fix_texture=split_at_seams, skip_materials=True))
    except Exception as error:  # trimesh says only where it stumbled
        raise ValueError(f"its header is damaged, or does not fit its numbers ({error})") from None


def _faces(found: dict[str, Any]) -> Array:
    """Each polygon as a fan of triangles."""
    if found.get("faces") is None:
        return NO_FACES
    polygons = np.asarray(found["faces"], int)
    fan = [(0, at, at + 1) for at in range(1, polygons.shape[1] - 1)]
    return polygons[:, fan].reshape(-1, 3)


def _colours(stored: Array) -> Array:
    return stored / np.iinfo(stored.dtype).max if stored.dtype.kind in "ui" else stored
