"""The built-in shapes, and meshes from files."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from shadertool.rendering import meshes
from shadertool.rendering.meshes.part import NO_FACES, NO_LINES, MeshPart, smooth_normals, unit
from shadertool.rendering.meshes.part import Array as Array
from shadertool.rendering.scene import Mesh

_USUAL_ATTRIBUTES = frozenset(("normal", "uv", "color", "tangent"))


class Node(NamedTuple):
    """Some of a geometry's vertices, which are drawn in one call and have a place of their own."""

    vertices: range
    faces: Array = NO_FACES
    lines: Array = NO_LINES
    transform: Array = np.eye(4)

    @property
    def edges(self) -> Array:
        """Each once, so that blended wires are evenly bright."""
        pairs = self.faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
        return np.unique(np.sort(pairs, axis=1), axis=0)


class Geometry(NamedTuple):
    positions: Array
    attributes: Mapping[str, Array]  # as in a `Part`; there is always a normal and a uv
    nodes: list[Node]
    lacks: frozenset[str] = frozenset()  # the attributes that its file does not give every vertex

    def flattened(self) -> "Geometry":
        """Moves each node's vertices to their place, for a shader with no model matrix."""
        positions = self.positions.astype(float)
        attributes = {name: each.astype(float) for name, each in self.attributes.items()}
        for node in self.nodes:
            if not np.array_equal(node.transform, np.eye(4)):
                own, linear = slice(node.vertices.start, node.vertices.stop), node.transform[:3, :3]
                positions[own] = positions[own] @ linear.T + node.transform[:3, 3]
                for name, matrix in (("normal", np.linalg.pinv(linear)), ("tangent", linear.T)):
                    if name in attributes:
                        attributes[name][own, :3] = unit(attributes[name][own, :3] @ matrix)
        nodes = [node._replace(transform=np.eye(4)) for node in self.nodes]
        return Geometry(positions, attributes, nodes, self.lacks)


def build(mesh: Mesh, like_three: bool = False) -> Geometry:
    if mesh.file:
        parts = meshes.load(mesh.file, like_three)
        given = frozenset.intersection(*(frozenset(each.attributes) for each in parts))
        return _joined(parts)._replace(lacks=_USUAL_ATTRIBUTES - given)
    if mesh.shape == "line":
        along = np.linspace(0, 1, mesh.points)[:, None]
        attributes = {"normal": np.tile([0, 0, 1], (mesh.points, 1)), "uv": along * [1, 0]}
        return _joined(
            [MeshPart(np.linspace(mesh.start, mesh.end, mesh.points), attributes=attributes)]
        )
    if mesh.shape == "box":
        side = _surface(_quad, mesh.segments or (1, 1))
        turns = [
            np.roll(np.diag([sign, 1, sign]), shift, axis=1)
            for shift in range(3)
            for sign in (1, -1)
        ]
        normals = side.attributes["normal"]
        parts = [
            side._replace(
                positions=(side.positions + normals) @ turn,
                attributes={**side.attributes, "normal": normals @ turn},
            )
            for turn in turns
        ]
    else:
        formula, segments = _SURFACES[mesh.shape or "quad"]
        parts = [_surface(formula, mesh.segments or segments)]
    return _joined([each._replace(positions=each.positions * mesh.radius) for each in parts])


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
    tangent = unit(curve(2 * np.pi * u + 1e-4) - centre)
    across = unit(np.cross(tangent, centre))
    angle = 2 * np.pi * v[:, None]
    normals = np.cos(angle) * across + np.sin(angle) * np.cross(across, tangent)
    return centre + normals / 6, normals


_Formula = Callable[[Array, Array], tuple[Array, Array]]
_SURFACES: dict[str, tuple[_Formula, tuple[int, int]]] = {
    "quad": (_quad, (1, 1)),
    "sphere": (_sphere, (48, 32)),
    "torus-knot": (_torus_knot, (160, 24)),
}


def _surface(formula: _Formula, segments: tuple[int, int]) -> MeshPart:
    """A grid of triangles. The diagonals run as in three.js, which shows in a wireframe."""
    columns, rows = segments
    u, v = (
        each.ravel()
        for each in np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1))
    )
    low = (np.arange(rows)[:, None] * (columns + 1) + np.arange(columns)).ravel()
    high = low + columns + 1
    faces = np.stack([low, low + 1, high, low + 1, high + 1, high], -1).reshape(-1, 3)
    positions, normals = formula(u, v)
    return MeshPart(positions, faces, attributes={"normal": normals, "uv": np.stack([u, v], -1)})


def _joined(parts: list[MeshPart]) -> Geometry:
    nodes, start = [], 0
    for part in parts:
        # A mirror turns faces inside out, and engines then swap front and back.
        faces = part.faces[:, ::-1] if np.linalg.det(part.transform) < 0 else part.faces
        vertices = range(start, start + len(part.positions))
        nodes.append(Node(vertices, faces + start, part.lines + start, part.transform))
        start = vertices.stop
    widths = {"normal": 3, "uv": 2}
    for part in parts:
        widths |= {
            name: max(e.shape[1], widths.get(name, 0)) for name, e in part.attributes.items()
        }
    attributes = {
        name: np.concatenate([_attribute(part, name, width) for part in parts])
        for name, width in widths.items()
    }
    return Geometry(np.concatenate([part.positions for part in parts]), attributes, nodes)


def _attribute(part: MeshPart, name: str, width: int) -> Array:
    """Normals and texture coordinates are made up where a file has none."""
    values = part.attributes.get(name)
    if values is None and name == "normal":
        return smooth_normals(part)
    if values is None and name == "uv":
        flat = part.positions[:, :2]
        return (flat - flat.min(0)) / np.maximum(np.ptp(flat, axis=0), 1e-12)
    filled = np.full((len(part.positions), width), 1.0 if name == "color" else 0.0)
    if values is not None:
        filled[:, : values.shape[1]] = values
    return filled
