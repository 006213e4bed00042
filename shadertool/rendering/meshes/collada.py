"""Reads COLLADA through pycollada. The model is turned to have +Y up, and is in metres."""

import io
from collections.abc import Iterator
from typing import Any

import collada
import numpy as np

from shadertool.rendering.meshes.part import Array, MeshPart

_Z_UP = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
# Materials are not drawn, so it does not matter whether they can be read.
_HARMLESS = [collada.common.DaeUnsupportedError, collada.common.DaeBrokenRefError]


def read(data: bytes) -> list[MeshPart]:
    document = collada.Collada(io.BytesIO(data), ignore=_HARMLESS)
    asset = document.assetInfo
    scale = np.diag([*[asset.unitmeter or 1] * 3, 1])
    root = scale @ _Z_UP if asset.upaxis == "Z_UP" else scale
    nodes = document.scene.nodes if document.scene else []
    return [part for node in nodes for part in _parts(node, root)]


def _parts(node: Any, transform: Array) -> Iterator[MeshPart]:
    geometry = getattr(node, "geometry", None)
    if isinstance(node, collada.scene.ControllerNode):
        controller = node.controller
        geometry = getattr(controller, "geometry", None) or controller.source_geometry
    for primitive in geometry.primitives if geometry else ():
        if primitive.vertex is not None and len(primitive):
            is_polygons = hasattr(primitive, "triangleset")
            yield _part(primitive.triangleset() if is_polygons else primitive, transform)
    for child in getattr(node, "children", None) or ():
        yield from _parts(child, transform @ node.matrix)


def _part(primitive: Any, transform: Array) -> MeshPart:
    def by_corner(values: Array, indices: Array) -> Array:
        return np.asarray(values, float)[indices.ravel()]

    attributes = {}
    if primitive.normal is not None:
        attributes["normal"] = by_corner(primitive.normal, primitive.normal_index)
    for at, each in enumerate(zip(primitive.texcoordset, primitive.texcoord_indexset, strict=True)):
        attributes[f"uv{at or ''}"] = by_corner(*each)[:, :2]
    for offset, _, _, _, source in primitive.sources.get("COLOR", [])[:1]:
        attributes["color"] = by_corner(source.data, primitive.index[:, :, offset])
    positions = by_corner(primitive.vertex, primitive.vertex_index)
    order = np.arange(len(positions)).reshape(primitive.vertex_index.shape)
    part = MeshPart(positions, attributes=attributes, transform=transform)
    return part._replace(faces=order) if order.shape[1] == 3 else part._replace(lines=order)
