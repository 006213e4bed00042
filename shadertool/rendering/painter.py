"""Draws the scenes of GLSL programs with OpenGL. It runs in the worker."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial

from shadertool.rendering.draw_call import DrawCall
from shadertool.rendering.drawing import (
    Drawing,
    Floats,
    Frame,
    Refused,
)
from shadertool.rendering.opengl import OpenGL
from shadertool.rendering.programs import Linked
from shadertool.rendering.scene import (
    Case,
    Rectangle,
    Scene,
)
from shadertool.rendering.scene_run import SceneRun
from shadertool.rendering.surfaces import Framebuffer, Surface, Target
from shadertool.rendering.tape import recorded_traces


class Painter:
    """It keeps the programs of one drawing for the next, since a preview draws them many times."""

    def __init__(self, gl: OpenGL) -> None:
        self._gl, self.name, self._resources = gl, gl.name, ExitStack()
        self._linked: dict[tuple[str, str], Linked] = {}
        self._last: list[object] = []

    def paint(self, drawing: Drawing) -> Iterator[Frame | None]:
        """Each kept frame. A None in between says that more passes are done."""
        programs: list[object] = [
            (*each[:3], each.tape_words, bool(each.loop_probe))
            for each in (drawing, *drawing.passes.values())
        ]
        if programs != self._last:
            self._resources.close()
            self._linked, self._last = {}, programs
        main, passes = self._link(drawing), {}
        for name, each in drawing.passes.items():
            try:
                passes[name] = self._link(each)
            except Refused as error:
                raise Refused(f"in the pass `{name}`: {error}") from None
            yield None
        for case in drawing.cases:
            with ExitStack() as of_case:
                yield from _Run(self._gl, drawing, passes | {"": main}, case, of_case).frames()

    def _link(self, drawing: Drawing) -> Linked:
        if drawing[:2] not in self._linked:
            self._linked[drawing[:2]] = Linked(self._gl, drawing, self._resources)
        return self._linked[drawing[:2]]


class _Run(SceneRun[Linked, DrawCall]):
    """It also counts fragments, looks for loops that are cut off, and draws inspections."""

    def __init__(
        self,
        gl: OpenGL,
        drawing: Drawing,
        programs: dict[str, Linked],
        case: Case,
        resources: ExitStack,
    ) -> None:
        self._gl = gl
        super().__init__(gl.name, drawing, programs, case, resources)
        self._loop_probes = {
            name: DrawCall(gl, probe, own, self._targets, resources)
            for name, own in self._scenes.items()
            if (probe := programs[name].loop_probe)
        }

    def _new_call(self, program: Linked, scene: Scene) -> DrawCall:
        return DrawCall(self._gl, program, scene, self._targets, self._resources)

    def _new_surface(
        self, size: tuple[int, int], formats: Sequence[str], is_cube: bool, antialias: bool = False
    ) -> Surface:
        return Surface(self._gl, size, formats, self._resources, is_cube, antialias)

    @contextmanager
    def _counting(self, name: str) -> Iterator[None]:
        with self._gl.samples_drawn:
            yield
        self._fragments[name] = self._gl.samples_drawn.samples

    def _draw_into(
        self, target: Target, name: str, frame: int, background: list[float] | Framebuffer
    ) -> None:
        super()._draw_into(target, name, frame, background)
        self._gl.context.finish()

    def _frame(self, planes: Floats, is_last: bool) -> Frame:
        tapes = {name: call.tape.read() for name, call in self._calls.items() if call.tape}
        return super()._frame(planes, is_last)._replace(tapes=tapes)

    def _inspected(self, name: str, frame: int) -> Frame | None:
        inspection = self._drawing.inspection
        if not inspection or name != inspection.pass_name:
            return None
        gl, copy = self._gl, inspection.copy
        case = self._at(name, frame)
        scene, bases = case.scene, copy.interface.output_bases
        if not inspection.traced:  # it draws values, which must not be mixed
            scene = replace(
                scene, blend="none", colour_mask=Scene.colour_mask, depth_write=scene.writes_depth
            )
        left, bottom, width, height = area = inspection.area or (0, 0, *scene.size)
        formats = [bases.get(at, "float") for at in range(copy.buffers)]
        surface = Surface(gl, scene.size, formats, self._resources, antialias=scene.antialias)

        def draw(call: DrawCall, wider: Rectangle | None = None) -> None:
            scissor = _overlap(wider or area, scene.scissor or (0, 0, *scene.size))
            surface.begin([0, 0, 0, 0])
            call.draw(replace(case, scene=replace(scene, scissor=scissor)), inspection.face)

        def drawn() -> Floats:
            upright = surface.planes()[:, ::-1]
            return upright[:, bottom : bottom + height, left : left + width][:, ::-1]

        program = Linked(gl, copy, self._resources)
        call, tapes = DrawCall(gl, program, scene, self._targets, self._resources), {}
        if inspection.traced:
            tapes[name] = recorded_traces(gl, inspection, partial(draw, call))
        else:
            draw(call)
        result = Frame(drawn(), gl.name, tapes=tapes)
        if inspection.is_compared:
            draw(self._calls[name])
            return result._replace(plain=drawn())
        return result

    def _probe_loops(self, name: str, scratch: Framebuffer, frame: int) -> Iterator[None]:
        if name not in self._loop_probes or name in self._cut_off:
            return
        with self._gl.samples_drawn:
            for face in scratch.faces:
                scratch.begin([0, 0, 0, 0], face)
                self._loop_probes[name].draw(self._at(name, frame), face)
        if self._gl.samples_drawn.samples:
            self._cut_off.append(name)
        yield None  # so that the draw itself has all of its time


def _overlap(one: Rectangle, other: Rectangle) -> Rectangle:
    left, bottom = (max(one[axis], other[axis]) for axis in (0, 1))
    right, top = (min(each[axis] + each[axis + 2] for each in (one, other)) for axis in (0, 1))
    return left, bottom, max(right - left, 0), max(top - bottom, 0)
