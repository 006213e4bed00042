"""Draws a scene: frame after frame, its passes and then its picture. It runs in the worker."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from time import monotonic
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shadertool.errors import ConfigError
from shadertool.rendering import pictures, values
from shadertool.rendering.draw_call import DrawCall
from shadertool.rendering.drawing import Drawing, Floats, Frame, Refused, StandIn
from shadertool.rendering.opengl import OpenGL
from shadertool.rendering.programs import Linked
from shadertool.rendering.scene import FRAME_RATE, PICTURE, Case, Draw, Vertices, background_of
from shadertool.rendering.surfaces import Surface, Target
from shadertool.source.spelling import did_you_mean

_SIGNS_OF_LIFE = 20  # within the time limit, at most


def paint(gl: OpenGL, drawing: Drawing) -> Iterator[Frame | None]:
    """Each kept frame. A None in between says that more passes are done."""
    with ExitStack() as resources:
        main = Linked(gl, drawing, resources)
        linked, passes = {drawing[:2]: main}, {}
        for name, each in drawing.passes.items():
            try:
                if each[:2] not in linked:
                    linked[each[:2]] = Linked(gl, each, resources)
                    yield None
            except Refused as error:
                raise Refused(f"in the pass `{name}`: {error}") from None
            passes[name] = linked[each[:2]]
        for case in drawing.cases:
            with ExitStack() as of_case:
                yield from _Run(gl, main, passes, case, of_case).frames()


class _Run:
    """One case, from targets that are all zero to its last frame."""

    def __init__(
        self, gl: OpenGL, main: Linked, passes: dict[str, Linked], case: Case, resources: ExitStack
    ) -> None:
        self._gl, self._drawing, self._case = gl, main.drawing, case
        scene = case.scene
        _check_names(scene, [main, *(passes[name] for name in scene.passes)], "")
        self._targets: dict[str, Target] = {}
        self._scenes = {name: scene.of_pass(name) for name in scene.passes} | {"": scene}
        self._calls = {"": DrawCall(gl, main, scene, self._targets, resources)}
        for name, each in scene.passes.items():
            program, own = passes[name], self._scenes[name]
            _check_names(each, [program], name)
            self._calls[name] = DrawCall(gl, program, own, self._targets, resources)
            if (each.target or name) not in self._targets:
                format = program.drawing.interface.output_bases.get(0, each.format)
                target = Target(gl, own.size, format, resources, each.cube)
                self._targets[each.target or name] = target
        if PICTURE in scene.targets_read:
            self._targets[PICTURE] = Target(gl, scene.size, "8-bit", resources)
        programs = passes | {"": main}
        self._loop_probes = {
            name: DrawCall(gl, probe, own, self._targets, resources)
            for name, own in self._scenes.items()
            if (probe := programs[name].loop_probe)
        }
        self._cut_off: list[str] = []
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
        # Without feedback, a frame owes nothing to those before it.
        for frame in range(max(kept) + 1) if self._has_feedback else sorted(kept):
            for name, each in scene.passes.items():
                yield from self._probe_loops(name, self._targets[each.target or name].back, frame)
                self._draw_pass(name, frame)
                yield None
            if frame in kept or PICTURE in self._targets:
                yield from self._probe_loops("", self._canvases[0], frame)
            if frame in kept:
                picture = self._frame(self._picture(frame), is_last=frame == max(kept))
                yield from [picture] * kept[frame]
            if PICTURE in self._targets and frame < max(kept):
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
        )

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

    def _draw_pass(self, name: str, frame: int) -> None:
        each = self._case.scene.passes[name]
        target = self._targets[each.target or name]
        self._draw_into(target, name, frame, background_of(each) if each.clear else target.front)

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
            self._calls[""].draw(self._at("", frame))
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

    def _stand_ins(self) -> tuple[StandIn, ...]:
        return tuple(
            StandIn(name, sampler, stands_for)
            for name, call in self._calls.items()
            for sampler, stands_for in sorted(call.bindings.stand_ins.items())
        )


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
