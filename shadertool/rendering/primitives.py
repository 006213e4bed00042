"""The vertices of one draw and the matrices that place them, whichever API draws them."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any, NamedTuple

import moderngl
import numpy as np

from shadertool.rendering import attributes, camera, geometry, vertices
from shadertool.rendering.drawing import DrawingInputs
from shadertool.rendering.geometry import Array, Node
from shadertool.rendering.scene import SHAPES, Case, Mesh, Scene
from shadertool.rendering.values import Slot, matrix_role

_MODEL_MATRICES = ("model", "model-view", "model-view-projection")


class _Batch(NamedTuple):
    """Primitives of one kind, under one model matrix."""

    mode: int
    indices: Array
    transform: Array = np.eye(4)


class Primitives:
    def __init__(self, scene: Scene, interface: DrawingInputs, matrices: Iterable[str]) -> None:
        """`matrices` are the names of the program's uniforms that are matrices."""
        self._interface = interface
        self._given = None if scene.mesh else scene.vertices
        self._mesh = _mesh(scene, self._interface)
        shape = geometry.build(self._mesh, self._interface.loads_like_three)
        in_place = shape.flattened()
        self._shape = shape if _has_model_matrix(matrices, interface.roles) else in_place
        if self._interface.wants_unit_rectangle and self._mesh.shape == "quad" and not scene.eye:
            self._shape = shape._replace(positions=np.pad(shape.attributes["uv"], [(0, 0), (0, 1)]))
            self._cameras = camera.canvas_matrices(scene)
        else:
            self._cameras = camera.matrices(scene, in_place, self._mesh.shape in ("quad", "line"))
        if self._given:
            mode = vertices.MODES.index(self._given.mode)
            self._batches = [_Batch(mode, vertices.indices(self._given))]
        else:
            self._batches = _merged([self._batch(scene, node) for node in self._shape.nodes])
        self.indices = np.concatenate([each.indices.ravel() for each in self._batches])
        self.instances = self._given.instances if self._given else 1
        self.made_up: list[tuple[str, str]] = []  # the mesh file, and each attribute that it lacks

    def batches(self, face: int) -> Iterator[tuple[int, Array, Mapping[str, Array]]]:
        """For each call, GL's number for the mode, the indices, and the matrices by their roles."""
        for mode, indices, transform in self._batches:
            cameras = camera.placed(self._cameras, transform)
            yield mode, indices, cameras | {"cube-face": camera.cube_face(face)}

    def columns(self, slots: list[Slot], case: Case) -> list[vertices.Column]:
        """The values of each of these attributes."""
        if self._given:
            return [vertices.column(slot, self._given, self.indices) for slot in slots]
        kinds = attributes.attribute_kinds(slots, case)
        lacking = sorted(self._shape.lacks.intersection(kinds.values()))
        self.made_up = [(self._mesh.file or "", kind) for kind in lacking]
        arrays = (attributes.attribute(s, kinds.get(s.name, ""), case, self._shape) for s in slots)
        return [vertices.Column(each, 0) for each in arrays]

    def _batch(self, scene: Scene, node: Node) -> _Batch:
        draw = scene.draw or ("points" if self._interface.wants_points else "triangles")
        in_order = np.arange(node.vertices.start, node.vertices.stop)
        if draw != "points" and self._mesh.shape == "line":
            return _Batch(moderngl.LINE_STRIP, in_order)
        if draw == "points" or not (len(node.faces) or len(node.lines)):
            return _Batch(moderngl.POINTS, in_order, node.transform)
        if len(node.lines):
            return _Batch(moderngl.LINES, node.lines, node.transform)
        if draw == "wireframe":
            return _Batch(moderngl.LINES, node.edges, node.transform)
        return _Batch(moderngl.TRIANGLES, node.faces, node.transform)


def _merged(batches: list[_Batch]) -> list[_Batch]:
    """Neighbours that can be one call are."""
    runs = [list(run) for _, run in groupby(batches, lambda e: (e.mode, e.transform.tobytes()))]
    return [run[0]._replace(indices=np.concatenate([e.indices for e in run])) for run in runs]


def _has_model_matrix(matrices: Iterable[str], roles: Mapping[str, str]) -> bool:
    """One of the shader's own. A made-up vertex stage passes on the whole model's positions."""
    return any(
        (roles.get(name) or matrix_role(name)) in _MODEL_MATRICES
        for name in matrices
        if not name.startswith("shadertool_")
    )


def _mesh(scene: Scene, interface: DrawingInputs) -> Mesh:
    given: Any = scene.mesh
    if given is None and interface.wants_points:
        given = "sphere"
    elif given is None:
        given = "torus-knot" if interface.wants_solid else "quad"
    if isinstance(given, Mesh):
        return given
    return Mesh(shape=given) if given in SHAPES else Mesh(file=given)
