"""A whole run of `debug`: it chooses where to look, and traces there or draws a variable."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from shadertool.debugging.flat import why_flat
from shadertool.debugging.imprecision import first_imprecision
from shadertool.debugging.nans import NanFinding, NanSearch
from shadertool.debugging.recording import Invocation, Recorded, TraceStep
from shadertool.debugging.showing import show
from shadertool.debugging.tracing import Spot, at_frame, scene_of, shown_pass, topmost, trace
from shadertool.errors import ConfigError, RenderError
from shadertool.rendering import pictures
from shadertool.rendering.loop_probe import MOST_ROUNDS
from shadertool.rendering.pictures import Pixels
from shadertool.scenes.job import RenderJob
from shadertool.source.spelling import did_you_mean, plural

FACES = ("+x", "-x", "+y", "-y", "+z", "-z")


class DebugOptions(NamedTuple):
    pixel: tuple[int, int] | None = None
    vertex: int | None = None
    instance: int = 0
    pass_name: str | None = None
    face: str = FACES[0]
    phone: bool = False


@dataclass
class DebugOutcome:
    spot: Spot
    steps: list[TraceStep]
    cause: str = ""  # of a NaN, or of the difference on a phone
    notes: list[str] = field(default_factory=list)

    @property
    def assignments(self) -> list[TraceStep]:
        """A `discard` counts as one."""
        return [each for each in self.steps if each.site.kind in ("assignment", "discard")]


def debug(job: RenderJob, options: DebugOptions) -> DebugOutcome:
    name, face = _pass_and_face(job, options)
    if options.pixel and options.vertex is not None:
        raise ConfigError("trace either a pixel or a vertex, not both")
    if options.vertex is not None:
        vertices = range(options.vertex, options.vertex + 1)
        outcome = _traced(job, Spot(name, None, vertices, options.instance, face), options.phone)
    elif options.pixel:
        pixel = options.pixel if options.pass_name else _in_shown_target(job, options.pixel)
        outcome = _traced(job, Spot(name, pixel, face=face), options.phone)
    else:
        outcome = _where_it_goes_wrong(job, options, Spot(name, face=face))
    if sum(each.site.kind == "round" for each in outcome.steps) >= MOST_ROUNDS:
        outcome.notes.append(f"the renderer cuts loops off after {MOST_ROUNDS:,} rounds in all")
    outcome.notes += job.repairs
    return outcome


def picture_of_variable(
    job: RenderJob,
    options: DebugOptions,
    name: str,
    line: int | str,
    limits: tuple[float, float] | None,
) -> tuple[Pixels, list[str]]:
    """The picture, and notes on it. `line` may be `FILE:LINE`. `limits` become black and white."""
    path, _, number = str(line).rpartition(":")
    if not number.isdecimal():
        raise ConfigError(f"the line must be a number, or FILE:NUMBER, not `{line}`")
    if limits and not abs(limits[1] - limits[0]) > 0:
        raise ConfigError("the range needs two numbers that differ")
    values, reached, type = show(
        job, *_pass_and_face(job, options), name, int(number), path, options.phone
    )
    low, high = limits or (0, 255 if type.base in ("int", "uint") else 1)
    picture = pictures.quantised((values - low) / (high - low) * reached[..., None])
    picture[..., 2] *= type.length != 2
    channels, notes = values[..., : type.length], list(job.repairs)
    seen = channels[reached]
    if (finite := seen[np.isfinite(seen)]).size:
        notes.append(f"`{name}` runs from {finite.min():.6g} to {finite.max():.6g}")
        if finite.min() < min(low, high) or finite.max() > max(low, high):
            notes[-1] += f", and the picture shows {low:g} to {high:g}; --range sets that"
    if found := pictures.not_numbers(channels):
        notes.append(f"in `{name}`, {found}")
    if missed := int((~reached).sum()):
        notes.append(f"the line did not run in {plural(missed, 'pixel')}, which stay black")
    return picture, notes


def _pass_and_face(job: RenderJob, options: DebugOptions) -> tuple[str, int]:
    passes, name = job.case.scene.passes, options.pass_name
    if name and name not in passes:
        known = f"; it has {', '.join(passes)}" if passes else ""
        raise ConfigError(f"the scene has no pass `{name}`{did_you_mean(name, passes) or known}")
    if options.face not in FACES:
        raise ConfigError(f"the face must be one of {', '.join(FACES)}")
    return name or shown_pass(job), FACES.index(options.face)


def _in_shown_target(job: RenderJob, pixel: tuple[int, int]) -> tuple[int, int]:
    """A target that is shown is stretched to the size of the picture."""
    sides = zip(pixel, scene_of(job, shown_pass(job)).size, job.case.scene.size, strict=True)
    x, y = ((2 * at + 1) * own // (2 * shown) for at, own, shown in sides)
    return x, y


def _where_it_goes_wrong(job: RenderJob, options: DebugOptions, spot: Spot) -> DebugOutcome:
    (frame,) = job.draw()
    picture = job.picture(frame)
    if options.phone:
        on_a_phone = job.picture(job.draw(phone=True)[0])
        if found := first_imprecision(job, picture, on_a_phone):
            outcome = _traced(job, found.spot, phone=True)
            outcome.cause = str(found)
            return outcome
    search = NanSearch(job, frame)
    for finding in search.findings():
        if options.pass_name in (None, finding.pass_name):
            return _at_the_birth_of(job, search, finding)
    scene = scene_of(job, spot.pass_name)
    notes = ["no NaN was found, so the middle is traced; --pixel X,Y chooses another place"]
    if pictures.is_flat(picture) and not options.pass_name:
        notes.insert(0, f"the picture is all one colour: {why_flat(job, frame)}")
    is_drawn = frame.fragments.get(spot.pass_name) or not job.parts[spot.pass_name].program.vertex
    if job.parts[spot.pass_name].program.fragment and is_drawn:
        spot = spot._replace(pixel=(scene.size[0] // 2, scene.size[1] // 2))
    else:
        notes[-1] = "no NaN was found, so a vertex is traced; --vertex N chooses another"
        spot = spot._replace(vertices=range(1))
    try:
        outcome = _traced(job, spot, options.phone)
    except RenderError as error:
        raise RenderError("; ".join([*notes, str(error)])) from None
    outcome.notes[:0] = notes
    return outcome


def _at_the_birth_of(job: RenderJob, search: NanSearch, finding: NanFinding) -> DebugOutcome:
    number, spot = search.birthplace(finding)
    notes = [] if (number,) == job.case.kept_frames else [f"this is step {number + 1}, its first"]
    job, token = at_frame(job, number), finding.operation and finding.operation.node.at
    try:
        if not spot.pixel:
            runs = trace(job, spot, Recorded(False, operation=token), is_compared=False)
            vertex = min((each.vertex for each in runs if each.steps), default=0)
            spot = spot._replace(vertices=range(vertex, vertex + 1))
        outcome = _traced(job, spot, False, token)
    except RenderError as error:
        raise RenderError(f"{finding.text()}; {error}") from None
    operations = [each for each in outcome.steps if each.site.kind == "operation"]
    # In a loop, the operation may go on to pass its own NaN along.
    first = min(operations, key=lambda each: "NaN" in str(each.operand_texts), default=None)
    steps = [each for each in outcome.steps if each is first or each.site.kind != "operation"]
    cause = finding.text(" and ".join(first.operand_texts) if first else "")
    return DebugOutcome(spot, steps, cause, notes + outcome.notes)


def _traced(job: RenderJob, spot: Spot, phone: bool, operation: int | None = None) -> DebugOutcome:
    runs, notes = trace(job, spot, Recorded(operation=operation), phone), []
    if not runs:
        why = "no fragment is rasterised there" if spot.pixel else "the scene does not draw it"
        raise RenderError(f"nothing ran at {spot}: {why}")
    with_nan = [e for e in runs if any(step.site.kind == "operation" for step in e.steps)]
    chosen: Invocation = runs[0] if not with_nan else with_nan[-1]
    if spot.pixel:
        chosen = topmost(with_nan or runs, scene_of(job, spot.pass_name))
        if len(runs) > 1:
            which = "one with the NaN" if with_nan else "last that was drawn"
            notes.append(f"{len(runs)} fragments fall on this pixel, and this is the {which}")
    return DebugOutcome(spot, chosen.steps, notes=notes)
