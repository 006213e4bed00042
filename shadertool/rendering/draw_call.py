"""One program's draw: its geometry and the state of the pipeline."""

from collections.abc import Mapping
from contextlib import ExitStack
from itertools import groupby
from typing import Any, NamedTuple

import moderngl
import numpy as np

from shadertool.rendering import attributes, camera, geometry, state, vertices
from shadertool.rendering.bindings import Bindings
from shadertool.rendering.drawing import DrawingInputs
from shadertool.rendering.geometry import Array, Node
from shadertool.rendering.opengl import OpenGL
from shadertool.rendering.programs import TYPES, Linked, as_words
from shadertool.rendering.scene import SHAPES, Case, Mesh, Scene, Sound
from shadertool.rendering.surfaces import Target
from shadertool.rendering.tape import Tape
from shadertool.rendering.values import Slot, matrix_role

_LAYOUTS = {"float": "f", "int": "i", "uint": "u"}
_MODEL_MATRICES = ("model", "model-view", "model-view-projection")


class _Batch(NamedTuple):
    """Primitives of one kind, under one model matrix."""

    mode: int
    indices: Array
    transform: Array = np.eye(4)


class DrawCall:
    """It is set up once, and drawn in each frame."""

    def __init__(
        self,
        gl: OpenGL,
        program: Linked,
        scene: Scene,
        targets: Mapping[str, Target],
        resources: ExitStack,
    ) -> None:
        self._gl, self._program, self._resources = gl, program, resources
        self._interface = program.drawing.interface
        self.bindings = Bindings(gl, program, targets, resources)
        self._given = None if scene.mesh else scene.vertices
        self._mesh = _mesh(scene, self._interface)
        shape = geometry.build(self._mesh, self._interface.loads_like_three)
        in_place = shape.flattened()
        self._shape = shape if _has_model_matrix(program) else in_place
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
        self._vertices: Any = None
        words = program.drawing.tape_words
        self.tape = Tape(gl, np.zeros(words, np.uint32), resources) if words else None
        self.made_up: list[tuple[str, str]] = []  # the mesh file, and each attribute that it lacks

    def draw(self, case: Case, face: int = 0) -> None:
        """Into the surface that has been begun."""
        if self.tape:
            self.tape.bind()
        with ExitStack() as for_now:
            if any(isinstance(each, Sound) for each in case.scene.attributes.values()):
                array = self._vertex_array(case, for_now)
            else:
                array = self._vertices = self._vertices or self._vertex_array(case, self._resources)
            first, instances = 0, self._given.instances if self._given else 1
            for mode, indices, transform in self._batches:
                cameras = camera.placed(self._cameras, transform)
                self.bindings.apply(case, cameras | {"cube-face": camera.cube_face(face)}, for_now)
                if not first:
                    state.apply(
                        self._gl, case.scene, "gl_PointSize" in self._program.drawing.vertex
                    )
                array.render(mode, indices.size, first, instances)
                first += indices.size
            state.reset(self._gl)

    def _vertex_array(self, case: Case, resources: ExitStack) -> Any:
        def buffer(words: Any) -> Any:
            made = self._gl.context.buffer(words.tobytes())
            resources.callback(made.release)
            return made

        members = self._program.attributes
        slots = [Slot(name, *TYPES[each.gl_type], 1) for name, each in members.items()]
        indices = np.concatenate([each.indices.ravel() for each in self._batches])
        if self._given:
            columns = [vertices.column(slot, self._given, indices) for slot in slots]
        else:
            kinds = attributes.attribute_kinds(slots, case)
            lacking = sorted(self._shape.lacks.intersection(kinds.values()))
            self.made_up = [(self._mesh.file or "", kind) for kind in lacking]
            arrays = [
                attributes.attribute(s, kinds.get(s.name, ""), case, self._shape) for s in slots
            ]
            columns = [vertices.Column(each, 0) for each in arrays]
        content = []
        for slot, (data, _) in zip(slots, columns, strict=True):
            layout = f"{data.shape[1]}{_LAYOUTS[slot.base]}"
            content.append((buffer(as_words(data, slot.base)), layout, members[slot.name].name))
        order = buffer(indices.astype("u4"))
        array = self._gl.context.vertex_array(self._program.handle, content, order)
        resources.callback(array.release)
        self._gl.call("BindVertexArray", array.glo)
        for slot, (_, divisor) in zip(slots, columns, strict=True):
            for column in range(slot.columns):
                self._gl.call("VertexAttribDivisor", members[slot.name].location + column, divisor)
        return array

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


def _has_model_matrix(program: Linked) -> bool:
    """One of the shader's own. A made-up vertex stage passes on the whole model's positions."""
    roles = program.drawing.interface.roles
    matrices = [name for name, each in program.uniforms.items() if TYPES[each.gl_type][2] > 1]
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
