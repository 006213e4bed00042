"""One program's draw in OpenGL."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np

from shadertool.rendering import state
from shadertool.rendering.bindings import Bindings
from shadertool.rendering.opengl import OpenGL
from shadertool.rendering.primitives import Primitives
from shadertool.rendering.programs import TYPES, Linked, as_words
from shadertool.rendering.scene import Case, Scene, Sound
from shadertool.rendering.surfaces import Target
from shadertool.rendering.tape import Tape
from shadertool.rendering.values import Slot

_LAYOUTS = {"float": "f", "int": "i", "uint": "u"}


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
        matrices = [name for name, each in program.uniforms.items() if TYPES[each.gl_type][2] > 1]
        self.primitives = Primitives(scene, program.drawing.interface, matrices)
        self.bindings = Bindings(gl, program, targets, resources)
        self._vertices: Any = None
        words = program.drawing.tape_words
        self.tape = Tape(gl, np.zeros(words, np.uint32), resources) if words else None
        self._scissor = scene.scissor
        self._more = [
            DrawCall(gl, program, scene.of_draw(each, scene.size), targets, resources)
            for each in scene.more_draws
        ]

    def draw(self, case: Case, face: int = 0) -> None:
        """Into the surface that has been begun."""
        if self.tape:
            self.tape.bind()
        self._draw_own(case, face)
        scene = case.scene
        for call, each in zip(self._more, scene.more_draws, strict=False):
            own = replace(scene.of_draw(each, scene.size), alpha=scene.alpha, clear_depth=1.0)
            own.viewport = own.viewport or (0, 0, *scene.size)
            if scene.scissor != self._scissor:  # the debugger looks at only a part
                own.scissor = scene.scissor
            call._draw_own(replace(case, scene=own), face)

    def _draw_own(self, case: Case, face: int) -> None:
        with ExitStack() as for_now:
            if any(isinstance(each, Sound) for each in case.scene.attributes.values()):
                array = self._vertex_array(case, for_now)
            else:
                array = self._vertices = self._vertices or self._vertex_array(case, self._resources)
            first = 0
            for mode, indices, cameras in self.primitives.batches(face):
                self.bindings.apply(case, cameras, for_now)
                if not first:
                    state.apply(
                        self._gl, case.scene, "gl_PointSize" in self._program.drawing.vertex
                    )
                array.render(mode, indices.size, first, self.primitives.instances)
                first += indices.size
            state.reset(self._gl)

    def _vertex_array(self, case: Case, resources: ExitStack) -> Any:
        def buffer(words: Any) -> Any:
            made = self._gl.context.buffer(words.tobytes())
            resources.callback(made.release)
            return made

        members = self._program.attributes
        slots = [Slot(name, *TYPES[each.gl_type], 1) for name, each in members.items()]
        columns, content = self.primitives.columns(slots, case), []
        for slot, (data, _) in zip(slots, columns, strict=True):
            layout = f"{data.shape[1]}{_LAYOUTS[slot.base]}"
            content.append((buffer(as_words(data, slot.base)), layout, members[slot.name].name))
        order = buffer(self.primitives.indices.astype("u4"))
        array = self._gl.context.vertex_array(self._program.handle, content, order)
        resources.callback(array.release)
        self._gl.call("BindVertexArray", array.glo)
        for slot, (_, divisor) in zip(slots, columns, strict=True):
            for column in range(slot.columns):
                self._gl.call("VertexAttribDivisor", members[slot.name].location + column, divisor)
        return array
