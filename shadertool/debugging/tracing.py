"""Traces one pixel or one vertex of one pass."""

import operator
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from shadertool import limits
from shadertool.debugging.instrumenting import Instrumenter, instrumented
from shadertool.debugging.recording import Invocation, Recorded, Recorder
from shadertool.debugging.tape_writing import most_replayed
from shadertool.errors import ConfigError, RenderError
from shadertool.glsl.dialects.types import Stage
from shadertool.project.program import Program
from shadertool.rendering import pictures
from shadertool.rendering.drawing import Drawing, Floats, Frame, Inspection, NotReplayed, Refused
from shadertool.rendering.renderer import renderer
from shadertool.rendering.scene import Case, Scene
from shadertool.scenes.drawings import original_drawing
from shadertool.scenes.job import Make, RenderJob

_BLOCK = 4  # the renderer shades squares of this side, and derivatives need the neighbours
_LEAST_TIMEOUT = 120.0
_DEPTH_TESTS: dict[str, Callable[[float, float], bool]] = {
    "never": lambda depth, stored: False,
    "less": operator.lt,
    "equal": operator.eq,
    "less-equal": operator.le,
    "greater": operator.gt,
    "not-equal": operator.ne,
    "greater-equal": operator.ge,
    "always": lambda depth, stored: True,
}


class Spot(NamedTuple):
    """What is traced: a pixel, counted from the top left, or else some vertices."""

    pass_name: str = ""
    pixel: tuple[int, int] | None = None
    vertices: range = range(0)
    instance: int = 0  # or -1 for all
    face: int = 0

    @property
    def stage(self) -> Stage:
        return "fragment" if self.pixel else "vertex"

    def __str__(self) -> str:
        text = "pixel {},{}".format(*self.pixel) if self.pixel else f"vertex {self.vertices.start}"
        text += f" of instance {self.instance}" if self.instance > 0 else ""
        return f"{text} of the pass `{self.pass_name}`" if self.pass_name else text


def scene_of(job: RenderJob, pass_name: str) -> Scene:
    return job.case.scene.of_pass(pass_name) if pass_name else job.case.scene


def shown_pass(job: RenderJob) -> str:
    """The pass whose result is the picture. It is the empty name unless the scene has `show`."""
    scene = job.case.scene
    names = [name for name, each in scene.passes.items() if (each.target or name) == scene.show]
    return names[-1] if names else ""


def at_frame(job: RenderJob, frame: int) -> RenderJob:
    return replace(job, case=replace(job.case, kept=(frame,)))


def patient(case: Case) -> Case:
    """The case with time to compile an instrumented copy, which the scene does not allow for."""
    return replace(case, scene=replace(case.scene, timeout=max(case.scene.timeout, _LEAST_TIMEOUT)))


def drawn(
    job: RenderJob, alter: Callable[[Drawing], Drawing], phone: bool = False, optimises: bool = True
) -> Frame:
    """The scene's drawing after `alter`. Where Mesa refuses an original, a bare copy stands in."""

    def copy(program: Program, cases: list[Case]) -> Drawing:
        return instrumented(program, lambda stage: None, phone)._replace(cases=cases)

    def draw(make: Make) -> Frame:
        return renderer(optimises=optimises).draw(alter(job.drawing(make, [patient(job.case)])))[0]

    with suppress(Refused):
        return draw(partial(original_drawing, phone=phone))
    try:
        return draw(copy)
    except Refused as refusal:
        raise RenderError(f"the driver refuses the instrumented copy: {refusal}") from None


def inspect(job: RenderJob, inspection: Inspection, phone: bool = False) -> Frame:
    def alter(drawing: Drawing) -> Drawing:
        buffers = drawing.buffers if inspection.traced and not inspection.pass_name else 1
        copy = inspection.copy._replace(buffers=buffers)
        return drawing._replace(inspection=inspection._replace(copy=copy))

    draws_little = bool(inspection.most_replayed) and not job.case.scene.counts_frames
    return drawn(job, alter, phone, optimises=not draws_little)


def trace(
    job: RenderJob, spot: Spot, wanted: Recorded, phone: bool = False, is_compared: bool = True
) -> list[Invocation]:
    """Each run of the stage there. Raises RenderError if the copy draws another picture."""
    (fixed, program), scene = job.parts[spot.pass_name], scene_of(job, spot.pass_name)
    shader = program.fragment if spot.pixel else program.vertex
    if not shader:
        raise ConfigError(f"it has no {spot.stage} shader; the one that is drawn is made up")
    area, traced = None, (spot.vertices.start, spot.vertices.stop - 1, spot.instance)
    if spot.pixel:
        (x, y), (width, height) = spot.pixel, scene.size
        if not (0 <= x < width and 0 <= y < height):
            raise ConfigError(
                f"the pixel {x},{y} is outside the picture, which is {width}x{height}"
            )
        traced = x, height - 1 - y, 0
        area = x - x % _BLOCK, traced[1] - traced[1] % _BLOCK, _BLOCK, _BLOCK
    elif not is_compared:
        area = 0, 0, 1, 1

    def run(replayed: int) -> list[Invocation]:
        recorders = []

        def instrument(stage: Instrumenter) -> None:
            if stage.stage == spot.stage:
                recorders.append(Recorder(fixed, stage, wanted, bool(replayed)))

        copy = instrumented(program, instrument, phone)
        inspection = Inspection(
            spot.pass_name, copy, spot.face, area, traced, is_compared, replayed
        )
        frame = inspect(job, inspection, phone)
        if frame.plain is not None:
            _require_the_same(frame.planes, frame.plain, scene, traced if spot.pixel else None)
        return list(recorders[0].invocations(frame.tapes[spot.pass_name]))

    with limits.deep_recursion():
        job.drawing(original_drawing)  # which raises if it has errors
        try:
            return run(most_replayed(shader.analysis.variant({}).model) if wanted.steps else 0)
        except NotReplayed:
            return run(0)


def topmost(fragments: list[Invocation], scene: Scene) -> Invocation:
    """The last fragment that was written, or else the last one."""
    found, stored = fragments[-1], scene.clear_depth
    passes = _DEPTH_TESTS[scene.depth_function if scene.depth_test else "always"]
    for each in fragments:
        is_discarded = bool(each.steps) and each.steps[-1].site.kind == "discard"
        if not is_discarded and passes(each.depth, stored):
            found = each
            stored = each.depth if scene.writes_depth else stored
    return found


def _require_the_same(
    copy: Floats, plain: Floats, scene: Scene, pixel: tuple[int, ...] | None
) -> None:
    if pixel:
        copy, plain = (each[:, -1 - pixel[1] % _BLOCK, pixel[0] % _BLOCK] for each in (copy, plain))
    if 1 - pictures.are_close(copy, plain, scene.tolerance).mean() > scene.allowed_share:
        raise RenderError(
            "it is not traced, since the instrumented copy draws another colour. The compiler"
            " rounds the copy differently, and this shader magnifies that, as a hash like"
            " `fract(sin(x) * 43758.5)` or an edge does; try a pixel nearby"
        )
