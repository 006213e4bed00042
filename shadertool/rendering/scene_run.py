"""Draws a scene: frame after frame, its passes and then its picture, with OpenGL or WebGPU."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from shadertool.errors import ConfigError
from shadertool.rendering import pictures, values
from shadertool.rendering.drawing import Drawing, Floats, Frame, StandIn, UniformValue
from shadertool.rendering.primitives import Primitives
from shadertool.rendering.scene import (
    FRAME_RATE,
    PICTURE,
    Case,
    Draw,
    Scene,
    Vertices,
    background_of,
)
from shadertool.rendering.scene_values import SceneValues
from shadertool.rendering.surfaces import Framebuffer, Target
from shadertool.source.spelling import did_you_mean

_SIGNS_OF_LIFE = 20  # within the time limit, at most


class CompiledProgram(Protocol):
    """Its inputs that are in use, by their names in the original."""

    drawing: Drawing

    @property
    def uniform_names(self) -> set[str]: ...

    @property
    def samplers(self) -> Collection[str]: ...

    @property
    def attributes(self) -> Collection[str]: ...


class PreparedDraw(Protocol):
    primitives: Primitives

    @property
    def bindings(self) -> SceneValues: ...

    def draw(self, case: Case, face: int = 0) -> None: ...


_Program = TypeVar("_Program", bound=CompiledProgram)
_Call = TypeVar("_Call", bound=PreparedDraw)


class SceneRun(ABC, Generic[_Program, _Call]):
    """One case, from targets that are all zero to its last frame."""

    def __init__(
        self,
        renderer: str,
        drawing: Drawing,
        programs: dict[str, _Program],
        case: Case,
        resources: ExitStack,
    ) -> None:
        self._renderer = renderer
        self._drawing, self._case, self._resources = drawing, case, resources
        scene, main = case.scene, programs[""]
        _check_names(scene, [main, *(programs[name] for name in scene.passes)], "")
        for more in scene.more_draws:
            _check_names(more, [main], "")
        self._targets: dict[str, Target] = {}
        self._scenes = {name: scene.of_pass(name) for name in scene.passes} | {"": scene}
        self._calls = {"": self._new_call(main, scene)}
        for name, each in scene.passes.items():
            program, own = programs[name], self._scenes[name]
            _check_names(each, [program], name)
            self._calls[name] = self._new_call(program, own)
            if (each.target or name) not in self._targets:
                format = program.drawing.interface.output_bases.get(0, each.format)
                target = Target(partial(self._new_surface, own.size, [format], each.cube))
                self._targets[each.target or name] = target
        if PICTURE in scene.targets_read:
            self._targets[PICTURE] = Target(
                partial(self._new_surface, scene.size, ["8-bit"], False)
            )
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
            self._new_surface(
                scene.size, [bases.get(at, format) for at in buffers], False, scene.antialias
            )
            for format in (["float", "8-bit"] if scene.mixes_colours else ["float"])
        ]

    @abstractmethod
    def _new_call(self, program: _Program, scene: Scene) -> _Call: ...

    @abstractmethod
    def _new_surface(
        self, size: tuple[int, int], formats: Sequence[str], is_cube: bool, antialias: bool = False
    ) -> Framebuffer: ...

    def _counting(self, name: str) -> AbstractContextManager[None]:
        """Notes how many fragments the pass writes, where the API can tell."""
        return nullcontext()

    def _probe_loops(self, name: str, scratch: Framebuffer, frame: int) -> Iterator[None]:
        """Notes whether a loop will be cut off in the draw that follows, where that can be told."""
        return iter(())

    def _inspected(self, name: str, frame: int) -> Frame | None:
        """What is handed back in place of the last frame, if the drawing inspects this pass."""
        return None

    def frames(self) -> Iterator[Frame | None]:
        """The kept frames, with a None now and then as a sign of life."""
        said_at = monotonic()
        for frame in self._steps():
            if frame or monotonic() - said_at > self._case.scene.timeout / _SIGNS_OF_LIFE:
                yield frame
                said_at = monotonic()

    def _steps(self) -> Iterator[Frame | None]:
        scene, kept = self._case.scene, Counter(self._case.kept_frames)
        last = max(kept)
        # Without feedback, a frame owes nothing to those before it.
        for frame in range(last + 1) if self._has_feedback else sorted(kept):
            for name in self._scenes:
                if frame == last and (inspected := self._inspected(name, frame)):
                    yield inspected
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
            self._renderer,
            self._stand_ins(),
            self._has_feedback,
            made_up=tuple(each for call in calls for each in call.primitives.made_up),
            unfed=tuple(sorted({each for call in calls for each in call.bindings.unfed})),
            cut_off=tuple(self._cut_off),
            nan_in_targets=self._nan_in_targets() if is_last else {},
            integers=self._integers(),
            uniforms=self._uniforms(),
            fragments=dict(self._fragments),
            passes=dict(self._results),
        )

    def _at(self, name: str, frame: int) -> Case:
        scene = self._scenes[name]
        if not self._case.scene.counts_frames:
            return self._case
        later = replace(scene, time=scene.time + frame / FRAME_RATE)
        return replace(self._case, scene=later, frame=frame)

    def _target_of(self, name: str) -> Target:
        return self._targets[self._case.scene.passes[name].target or name]

    def _draw_pass(self, name: str, frame: int, is_kept: bool) -> None:
        each, target = self._case.scene.passes[name], self._target_of(name)
        with self._counting(name):
            background = background_of(each) if each.clear else target.front
            self._draw_into(target, name, frame, background)
        if is_kept and self._drawing.keeps_passes:
            self._results[name] = target.front.planes()[0]

    def _draw_into(
        self, target: Target, name: str, frame: int, background: list[float] | Framebuffer
    ) -> None:
        for face in target.back.faces:
            target.back.begin(background, face)
            self._calls[name].draw(self._at(name, frame), face)
        target.swap()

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
            with self._counting(""):
                self._calls[""].draw(self._at("", frame))
            drawn.append(canvas.planes(drawing.with_depth))
        planes = drawn[0] if len(drawn) == 1 else np.where(np.isfinite(drawn[0]), *drawn[::-1])
        if not drawing.with_colour:
            planes[: drawing.buffers] = background
        if is_premultiplied:
            colours, alphas = planes[: drawing.buffers, ..., :3], planes[: drawing.buffers, ..., 3:]
            np.divide(colours, alphas, out=colours, where=alphas > 0)
        return planes

    def _shown(self, surface: Framebuffer) -> Floats:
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


def _check_names(draw: Draw, programs: Sequence[CompiledProgram], pass_name: str) -> None:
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
