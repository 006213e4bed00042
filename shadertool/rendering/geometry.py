"""The built-in shapes, and meshes from files."""

import io
import logging
import os
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shadertool.errors import InputError
from shadertool.rendering import mesh_text
from shadertool.rendering.scene import Mesh

Array = Any  # numpy's own annotations lose track of most arithmetic


class Geometry(NamedTuple):
    positions: Array
    normals: Array
    uvs: Array
    faces: Array  # triangles; none for a line or a cloud of points
    colors: Array | None = None

    @property
    def edges(self) -> Array:
        """Each once, so that blended wires are evenly bright."""
        pairs = self.faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
        return np.unique(np.sort(pairs, axis=1), axis=0)


def build(mesh: Mesh) -> Geometry:
    if mesh.file:
        return _load(mesh.file, os.path.getmtime(mesh.file) if os.path.isfile(mesh.file) else None)
    if mesh.shape == "line":
        along = np.linspace(0, 1, mesh.points)[:, None]
        positions = np.linspace(mesh.start, mesh.end, mesh.points)
        return Geometry(
            positions, np.tile([0, 0, 1], (mesh.points, 1)), along * [1, 0], np.zeros((0, 3), int)
        )
    if mesh.shape == "box":
        side = _surface(_quad, mesh.segments or (1, 1))
        turns = [
            np.roll(np.diag([sign, 1, sign]), shift, axis=1)
            for shift in range(3)
            for sign in (1, -1)
        ]
        moved = side.positions + side.normals
        shape = _joined(
            [side._replace(positions=moved @ t, normals=side.normals @ t) for t in turns]
        )
    else:
        formula, segments = _SURFACES[mesh.shape or "quad"]
        shape = _surface(formula, mesh.segments or segments)
    return shape._replace(positions=shape.positions * mesh.radius)


def _quad(u: Array, v: Array) -> tuple[Array, Array]:
    return np.stack([2 * u - 1, 2 * v - 1, 0 * u], -1), np.stack([0 * u, 0 * u, 0 * u + 1], -1)


def _sphere(u: Array, v: Array) -> tuple[Array, Array]:
    around, ring = 2 * np.pi * u, np.sin(np.pi * v)
    points = np.stack([-np.cos(around) * ring, -np.cos(np.pi * v), np.sin(around) * ring], -1)
    return points, points


def _torus_knot(u: Array, v: Array) -> tuple[Array, Array]:
    def curve(t: Array) -> Array:
        reach = 2 + np.cos(3 * t)
        return np.stack([reach * np.cos(2 * t), reach * np.sin(2 * t), np.sin(3 * t)], -1) / 3.6

    centre = curve(2 * np.pi * u)
    tangent = _unit(curve(2 * np.pi * u + 1e-4) - centre)
    across = _unit(np.cross(tangent, centre))
    angle = 2 * np.pi * v[:, None]
    normals = np.cos(angle) * across + np.sin(angle) * np.cross(across, tangent)
    return centre + normals / 6, normals


_Formula = Callable[[Array, Array], tuple[Array, Array]]
_SURFACES: dict[str, tuple[_Formula, tuple[int, int]]] = {
    "quad": (_quad, (1, 1)),
    "sphere": (_sphere, (48, 32)),
    "torus-knot": (_torus_knot, (160, 24)),
}


def _surface(formula: _Formula, segments: tuple[int, int]) -> Geometry:
    """A grid of triangles. The diagonals run as in three.js, which shows in a wireframe."""
    columns, rows = segments
    u, v = (
        each.ravel()
        for each in np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1))
    )
    low = (np.arange(rows)[:, None] * (columns + 1) + np.arange(columns)).ravel()
    high = low + columns + 1
    faces = np.stack([low, low + 1, high, low + 1, high + 1, high], -1).reshape(-1, 3)
    return Geometry(*formula(u, v), np.stack([u, v], -1), faces)


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))


def _joined(parts: list[Geometry]) -> Geometry:
    starts = np.cumsum([0, *(len(part.positions) for part in parts)])
    positions, normals, uvs = (
        np.concatenate([np.asarray(part[at]) for part in parts]) for at in range(3)
    )
    faces = np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=False)])
    colors = [part.colors for part in parts if part.colors is not None]
    all_colors = np.concatenate(colors) if len(colors) == len(parts) else None
    return Geometry(positions, normals, uvs, faces, all_colors)


@lru_cache(maxsize=4)
def _load(path: str, modified: float | None) -> Geometry:
    if modified is None:
        raise InputError(f"{path}: there is no such mesh file")
    logging.getLogger("trimesh").setLevel(logging.CRITICAL)
    try:
        scene = _read_scene(path)
        placed = [scene.graph[node] for node in scene.graph.nodes_geometry]
        parts = [_part(scene.geometry[str(name)], transform) for transform, name in placed]
    except Exception as error:  # each format's reader has errors of its own
        raise InputError(f"{path}: cannot be read as a mesh: {error}") from None
    if not any(len(part.positions) for part in parts):
        raise InputError(f"{path}: holds no geometry; OBJ, COLLADA, glTF, PLY and STL are read")
    return _joined(parts)


def _read_scene(path: str) -> Any:
    import trimesh

    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in mesh_text.REWRITERS:
        return trimesh.load_scene(path, process=False)
    plain = io.BytesIO(mesh_text.REWRITERS[kind](Path(path).read_bytes()))
    neighbours = trimesh.resolvers.FilePathResolver(path)
    return trimesh.load_scene(plain, kind, resolver=neighbours, process=False)


def _vertex_normals(mesh: Any) -> Array:
    """The file's own, or else the mean of the faces' normals, weighted by their angles.

    trimesh gives the same, but without scipy it searches all faces for each vertex.
    """
    if "vertex_normals" in mesh._cache:  # it has no public way to ask
        return np.asarray(mesh.vertex_normals)
    faces, count = np.asarray(mesh.faces), len(mesh.vertices)
    has_area = np.linalg.norm(mesh.face_normals, axis=1) > 0.5
    faces = faces[has_area]
    normals, angles = mesh.face_normals[has_area], mesh.face_angles[has_area]
    # A sliver's angles are rounded to nothing, but it may be all that a vertex has.
    totals = np.bincount(faces.ravel(), angles.ravel(), count)
    weights = np.where(totals[faces] > 0, angles, 1.0)
    sums = [
        np.bincount(faces.ravel(), (weights * normals[:, [axis]]).ravel(), count)
        for axis in range(3)
    ]
    return _unit(np.stack(sums, -1))


def _part(mesh: Any, transform: Array) -> Geometry:
    points, linear = np.asarray(mesh.vertices), transform[:3, :3]
    faces = np.asarray(getattr(mesh, "faces", np.zeros((0, 3), int))).reshape(-1, 3)
    normals = _vertex_normals(mesh) if len(faces) else _unit(points)
    visual = getattr(mesh, "visual", None)
    uvs = getattr(visual, "uv", None)
    if uvs is None or len(uvs) != len(points):
        flat = points[:, :2]
        uvs = (flat - flat.min(0)) / np.maximum(np.ptp(flat, axis=0), 1e-12)
    colors = np.asarray(visual.vertex_colors) / 255 if visual and visual.kind == "vertex" else None
    return Geometry(
        points @ linear.T + transform[:3, 3],
        _unit(normals @ np.linalg.pinv(linear)),
        np.asarray(uvs)[:, :2],
        faces,
        colors,
    )
