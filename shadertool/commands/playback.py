"""Draws and traces one shader at the time, and with the uniforms, that the preview asks for."""

from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Annotated, Any

from msgspec import Meta, Struct

from shadertool.commands.debug import DebugOptions, DebugOutcome, debug
from shadertool.commands.render import RenderOptions
from shadertool.rendering import pictures
from shadertool.rendering.drawing import Frame, Refused
from shadertool.rendering.pictures import Pixels
from shadertool.rendering.renderer import Renderer
from shadertool.rendering.scene import FRAME_RATE, MOST_STEPS, Sound, Texture
from shadertool.scenes.drawings import original_drawing
from shadertool.scenes.job import RenderJob

_CLOCKS = ("time", "frame", "date", "progress")
_ADJUSTABLE = (None, "mouse", "unit-mouse", "zero")
_MOST_NUMBERS = 16  # of one uniform that gets controls


class PreviewRequest(Struct, forbid_unknown_fields=True):
    time: Annotated[float, Meta(ge=-1e9, le=1e9)]
    uniforms: dict[str, list[float]] = {}
    pixel: tuple[int, int] = (0, 0)


class Playback:
    def __init__(self, job: RenderJob, frame: Frame, order: RenderOptions) -> None:
        self._job, self._frame, self._order = job, frame, order
        self._stream: Generator[Frame, None, None] | None = None
        self._streamed: tuple[dict[str, list[float]], int, Frame] | None = None

    @property
    def controls(self) -> dict[str, Any]:
        """What the page needs to offer them."""
        scene, uniforms = self._job.case.scene, self._frame.uniforms
        draws = (scene, *scene.passes.values())
        inputs = [e for draw in draws for e in (*draw.textures.values(), *draw.attributes.values())]
        has_sound = any(
            isinstance(each, Sound)
            and (each.sound or not isinstance(each, Texture) or each.pattern == "sound")
            for each in inputs
        )
        has_clock = any(each.role in _CLOCKS for each in uniforms.values())
        steps = self._job.case.kept_frames[0] if scene.counts_frames else 0
        return {
            "moves": has_clock or has_sound or self._frame.has_feedback,
            "hasFeedback": self._frame.has_feedback,
            "firstStepAt": scene.time if scene.counts_frames else None,
            "frameRate": FRAME_RATE,
            "time": scene.time + steps / FRAME_RATE,
            "size": scene.size,
            "uniforms": [
                {"name": name} | each._asdict()
                for name, each in sorted(uniforms.items())
                if each.role in _ADJUSTABLE and len(each.numbers) <= _MOST_NUMBERS
                if not name.startswith("shadertool_")
            ],
        }

    def picture(self, request: PreviewRequest) -> Pixels:
        job, target = self._job_for(request), self._order.target
        frame = None
        if self._frame.has_feedback and not target:
            with suppress(Refused):  # then a port stands in, below
                frame = self._next(job, request)
        full = job.picture(frame or job.draw(target)[0])
        if not self._order.phone:
            return full
        return pictures.beside_phone(full, job.picture(job.draw(target and "300es", True)[0]))

    def trace(self, request: PreviewRequest) -> DebugOutcome:
        column, pixel = 0, request.pixel
        if self._order.phone:
            column, pixel = pictures.place_in_sheet(pixel, self._job.case.scene.size[0])
        return debug(self._job_for(request), DebugOptions(pixel, phone=column > 0))

    def close(self) -> None:
        if self._stream:
            self._stream.close()
        self._stream = self._streamed = None

    def _job_for(self, request: PreviewRequest) -> RenderJob:
        case = self._job.case
        scene = replace(case.scene, uniforms=case.scene.uniforms | request.uniforms)
        if not scene.counts_frames:
            return replace(self._job, case=replace(case, scene=replace(scene, time=request.time)))
        step = min(max(round((request.time - scene.time) * FRAME_RATE), 0), MOST_STEPS - 1)
        return replace(self._job, case=replace(case, scene=scene, kept=(step,)))

    def _next(self, job: RenderJob, request: PreviewRequest) -> Frame:
        """A frame builds on all before it, so one drawing stays open while time moves on."""
        (wanted,) = job.case.kept
        streamed, self._streamed = self._streamed, None
        if self._stream and streamed and streamed[0] == request.uniforms and streamed[1] <= wanted:
            _, step, frame = streamed
        else:
            self.close()
            case = replace(job.case, kept=tuple(range(wanted, MOST_STEPS)))
            self._stream = _own_renderer().frames(job.drawing(original_drawing, [case]))
            step, frame = wanted, next(self._stream)
        for _ in range(step, wanted):
            frame = next(self._stream)
        self._streamed = request.uniforms, wanted, frame
        return frame


@cache
def _own_renderer() -> Renderer:
    """An open drawing keeps its renderer from drawing anything else."""
    return Renderer(like_a_browser=True)
