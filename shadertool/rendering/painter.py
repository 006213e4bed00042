"""Draws a scene: frame after frame, its passes and then its picture. It runs in the worker."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shadertool.errors import ConfigError
from shadertool.rendering import pictures, values
from shadertool.rendering.draw_call import DrawCall
from shadertool.rendering.drawing import (
    Drawing,
    Floats,
    Frame,
    Inspection,
    Refused,
    StandIn,
    UniformValue,
)
from shadertool.rendering.opengl import OpenGL
from shadertool.rendering.programs import Linked
from shadertool.rendering.scene import (
    FRAME_RATE,
    PICTURE,
    Case,
    Draw,
    Rectangle,
    Scene,
    Vertices,
    background_of,
)
from shadertool.rendering.surfaces import Surface, Target
from shadertool.rendering.tape import recorded_traces
from shadertool.source.spelling import did_you_mean

_SIGNS_OF_LIFE = 20  # within the time limit, at most


class Painter:
    """It keeps the programs of one drawing for the next, since a preview draws them many times."""

    def __init__(self, gl: OpenGL) -> None:
        self._gl, self._resources = gl, ExitStack()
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


class _Run:
    """One case, from targets that are all zero to its last frame."""

    def __init__(
        self,
        gl: OpenGL,
        drawing: Drawing,
        programs: dict[str, Linked],
        case: Case,
        resources: ExitStack,
    ) -> None:
        self._gl, self._drawing, self._case, self._resources = gl, drawing, case, resources
        scene, main = case.scene, programs[""]
        _check_names(scene, [main, *(programs[name] for name in scene.passes)], "")
        for more in scene.more_draws:
            _check_names(more, [main], "")
        self._targets: dict[str, Target] = {}
        self._scenes = {name: scene.of_pass(name) for name in scene.passes} | {"": scene}
        self._calls = {"": DrawCall(gl, main, scene, self._targets, resources)}
        for name, each in scene.passes.items():
            program, own = programs[name], self._scenes[name]
            _check_names(each, [program], name)
            self._calls[name] = DrawCall(gl, program, own, self._targets, resources)
            if (each.target or name) not in self._targets:
                format = program.drawing.interface.output_bases.get(0, each.format)
                target = Target(gl, own.size, format, resources, each.cube)
                self._targets[each.target or name] = target
        if PICTURE in scene.targets_read:
            self._targets[PICTURE] = Target(gl, scene.size, "8-bit", resources)
        self._loop_probes = {
            name: DrawCall(gl, probe, own, self._targets, resources)
            for name, own in self._scenes.items()
            if (probe := programs[name].loop_probe)
        }
        self._cut_off: list[str] = []
        self._fragments: dict[str, int] = {}
        self._results: dict[str, Floats] = {}
        self._has_feedback = scene.feeds_back(
            lambda name, sampler: any(sampler.startswith(each) for each in programs[name].samplers)
        )
        bases = self._drawing.interface.output_bases
        buffers = range(self._drawing.buffers)
        # Floats, so that NaN shows. But they do not clamp as they blend, and a canvas does.
        self._canvases = [
            Surface(
                gl,
                scene.size,
                [bases.get(at, format) for at in buffers],
                resources,
                antialias=scene.antialias,
            )
            for format in (["float", "8-bit"] if scene.mixes_colours else ["float"])
        ]

    def frames(self) -> Iterator[Frame | None]:
        """The kept frames, with a None now and then as a sign of life."""
        said_at = monotonic()
        for frame in self._steps():
            if frame or monotonic() - said_at > self._case.scene.timeout / _SIGNS_OF_LIFE:
                yield frame
                said_at = monotonic()

    def _steps(self) -> Iterator[Frame | None]:
        scene, kept = self._case.scene, Counter(self._case.kept_frames)
        inspection, last = self._drawing.inspection, max(kept)
        # Without feedback, a frame owes nothing to those before it.
        for frame in range(last + 1) if self._has_feedback else sorted(kept):
            for name in self._scenes:
                if inspection and (name, frame) == (inspection.pass_name, last):
                    yield self._inspected(inspection, frame)
                    return
                if name:
                    yield from self._probe_loops(name, self._target_of(name).back, frame)
                    self._draw_pass(name, frame, is_kept=frame in kept)
                    yield None
            if frame in kept or PICTURE in self._targets:
                yield from self._probe_loops("", self._canvases[0], frame)
            if frame in kept:
                picture = self._frame(self._picture(frame), is_last=frame == last)
                yield from [picture] * kept[frame]
            if PICTURE in self._targets and frame < last:
                self._draw_into(self._targets[PICTURE], "", frame, background_of(scene))
                yield None

    def _frame(self, planes: Floats, is_last: bool) -> Frame:
        calls = self._calls.values()
        return Frame(
            planes,
            self._gl.name,
            self._stand_ins(),
            self._has_feedback,
            made_up=tuple(each for call in calls for each in call.made_up),
            unfed=tuple(sorted({each for call in calls for each in call.bindings.unfed})),
            cut_off=tuple(self._cut_off),
            nan_in_targets=self._nan_in_targets() if is_last else {},
            integers=self._integers(),
            uniforms=self._uniforms(),
            fragments=dict(self._fragments),
            tapes={name: call.tape.read() for name, call in self._calls.items() if call.tape},
            passes=dict(self._results),
        )

    def _inspected(self, inspection: Inspection, frame: int) -> Frame:
        gl, name, copy = self._gl, inspection.pass_name, inspection.copy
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

    def _at(self, name: str, frame: int) -> Case:
        scene = self._scenes[name]
        if not self._case.scene.counts_frames:
            return self._case
        later = replace(scene, time=scene.time + frame / FRAME_RATE)
        return replace(self._case, scene=later, frame=frame)

    def _probe_loops(self, name: str, scratch: Surface, frame: int) -> Iterator[None]:
        """Notes whether a loop will be cut off in the draw that follows."""
        if name not in self._loop_probes or name in self._cut_off:
            return
        with self._gl.samples_drawn:
            for face in scratch.faces:
                scratch.begin([0, 0, 0, 0], face)
                self._loop_probes[name].draw(self._at(name, frame), face)
        if self._gl.samples_drawn.samples:
            self._cut_off.append(name)
        yield None  # so that the draw itself has all of its time

    def _target_of(self, name: str) -> Target:
        return self._targets[self._case.scene.passes[name].target or name]

    def _draw_pass(self, name: str, frame: int, is_kept: bool) -> None:
        each, target = self._case.scene.passes[name], self._target_of(name)
        with self._gl.samples_drawn:
            background = background_of(each) if each.clear else target.front
            self._draw_into(target, name, frame, background)
        self._fragments[name] = self._gl.samples_drawn.samples
        if is_kept and self._drawing.keeps_passes:
            self._results[name] = target.front.planes()[0]

    def _draw_into(
        self, target: Target, name: str, frame: int, background: list[float] | Surface
    ) -> None:
        for face in target.back.faces:
            target.back.begin(background, face)
            self._calls[name].draw(self._at(name, frame), face)
        target.swap()
        self._gl.context.finish()

    def _picture(self, frame: int) -> Floats:
        scene, drawing = self._case.scene, self._drawing
        if scene.show:
            return self._shown(self._targets[scene.show].front)
        is_premultiplied = scene.is_premultiplied
        *colour, alpha = background_of(scene)
        background = [*(each * alpha if is_premultiplied else each for each in colour), alpha]
        drawn = []
        for canvas in self._canvases:
            canvas.begin(background)
            with self._gl.samples_drawn:
                self._calls[""].draw(self._at("", frame))
            self._fragments[""] = self._gl.samples_drawn.samples
            drawn.append(canvas.planes(drawing.with_depth))
        planes = drawn[0] if len(drawn) == 1 else np.where(np.isfinite(drawn[0]), *drawn[::-1])
        if not drawing.with_colour:
            planes[: drawing.buffers] = background
        if is_premultiplied:
            colours, alphas = planes[: drawing.buffers, ..., :3], planes[: drawing.buffers, ..., 3:]
            np.divide(colours, alphas, out=colours, where=alphas > 0)
        return planes

    def _shown(self, surface: Surface) -> Floats:
        """Stretched to the size of the picture."""
        (width, height), planes = self._case.scene.size, surface.planes()
        rows = (2 * np.arange(height) + 1) * surface.size[1] // (2 * height)
        columns = (2 * np.arange(width) + 1) * surface.size[0] // (2 * width)
        return planes[:, rows][:, :, columns]

    def _integers(self) -> dict[int, NDArray[Any]]:
        drawing = self._drawing
        locations = [] if self._case.scene.show else drawing.interface.output_bases
        return {at: self._canvases[0].stored(at)[::-1] for at in locations if at < drawing.buffers}

    def _nan_in_targets(self) -> dict[str, str]:
        """Infinity is a fair value in a buffer, and its fourth channel is often left to chance."""
        colours = {name: each.front.planes()[0, ..., :3] for name, each in self._targets.items()}
        return {
            name: pictures.not_numbers(np.where(np.isinf(each), 0, each))
            for name, each in colours.items()
            if np.isnan(each).any()
        }

    def _uniforms(self) -> dict[str, UniformValue]:
        """Without those that a pass sets for itself."""
        passes = self._case.scene.passes
        return {
            uniform: value
            for name, call in reversed(self._calls.items())
            for uniform, value in call.bindings.uniforms.items()
            if not (name and uniform in passes[name].uniforms)
        }

    def _stand_ins(self) -> tuple[StandIn, ...]:
        return tuple(
            StandIn(name, sampler, stands_for)
            for name, call in self._calls.items()
            for sampler, stands_for in sorted(call.bindings.stand_ins.items())
        )


def _overlap(one: Rectangle, other: Rectangle) -> Rectangle:
    left, bottom = (max(one[axis], other[axis]) for axis in (0, 1))
    right, top = (min(each[axis] + each[axis + 2] for each in (one, other)) for axis in (0, 1))
    return left, bottom, max(right - left, 0), max(top - bottom, 0)


def _check_names(draw: Draw, programs: list[Linked], pass_name: str) -> None:
    """Each name that is given must mean something to one of the programs that get it."""
    uniforms = {name for each in programs for name in each.uniform_names}
    samplers = {name for each in programs for name in each.samplers}
    words = frozenset().union(*(each.drawing.interface.words for each in programs))
    vertices = draw.vertices or Vertices()
    for kind, names, active in (
        ("uniform", dict(values.flattened(draw.uniforms)), uniforms),
        ("sampler", draw.textures, samplers),
        ("attribute", draw.attributes, set(programs[0].attributes)),
        ("attribute", vertices.attributes | vertices.divisors, set(programs[0].attributes)),
    ):
        for name in names:
            is_mentioned = words.issuperset(re.findall(r"[^\W\d]\w*", name))
            if name not in active and (name in uniforms | samplers or not is_mentioned):
                known = [each for each in active if not each.startswith("shadertool_")]
                who = f"the pass `{pass_name}`" if pass_name else "the shader"
                raise ConfigError(f"{who} has no {kind} `{name}`{did_you_mean(name, known)}")
