"""Finds the operation that made a NaN, also where the picture does not show one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from shadertool import limits
from shadertool.debugging import nan_tags
from shadertool.debugging.instrumenting import Instrumenter, NotInstrumentable, instrumented
from shadertool.debugging.nan_tags import INFINITY, NO_SIGN, NOT_HIDDEN, NanTag, Tagger
from shadertool.debugging.places import SourceLine, code_of, line_of
from shadertool.debugging.tracing import Spot, patient
from shadertool.errors import RenderError
from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import Model
from shadertool.glsl.dialects.words import DrawnTarget
from shadertool.project.program import Program
from shadertool.rendering import pictures
from shadertool.rendering.drawing import Drawing, Floats, Frame, Refused, Words
from shadertool.rendering.renderer import renderer
from shadertool.rendering.scene import Case
from shadertool.scenes.drawings import original_drawing
from shadertool.scenes.job import RenderJob, SceneProgram, begun
from shadertool.scenes.long_loops import with_loop_probe
from shadertool.source.spelling import plural

_ADVICE = "`shadertool debug` shows its operands"
_POSITION = "a vertex's position"
_EVERY_VERTEX = range(2**31 - 1)


class Operation(NamedTuple):
    part: SceneProgram
    model: Model
    node: n.Expression

    @property
    def place(self) -> SourceLine:
        return line_of(self.part.fixed, self.model, self.node.at)

    @property
    def code(self) -> str:
        return code_of(self.model, self.node)


class NanFinding(NamedTuple):
    """NaN that reaches one pass's result, or would on another driver."""

    pass_name: str
    hider: str
    pixels: pictures.Mask
    site: int
    operation: Operation | None  # None if the NaN is not from the user's code

    @property
    def is_fault(self) -> bool:
        """Whether the picture is spoilt here too. Otherwise it is only on some other drivers."""
        return self.hider in (NOT_HIDDEN, nan_tags.LOOKUP, nan_tags.BYTES)

    def origin(self, operands: str = "") -> str:
        made = self.operation and f"{self.operation.place}: `{self.operation.code}` gives NaN"
        return f"{made} from {operands}" if made and operands else made or ""

    def text(self, operands: str = "") -> str:
        origin = self.origin(operands)
        if self.hider == _POSITION:
            return f"{origin}, which becomes {_POSITION}, so what it is part of is not drawn"
        count, box = int(self.pixels.sum()), pictures.whereabouts(self.pixels)
        within = f", in the pass `{self.pass_name}`" if self.pass_name else ""
        if not self.is_fault:
            return (
                f"{origin}, which {self.hider} hides here; another driver can show it in"
                f" {plural(count, 'pixel')}, {box}{within}"
            )
        how = {nan_tags.LOOKUP: "the coordinate of ", NOT_HIDDEN: None}.get(self.hider, "")
        text = f"{plural(count, 'pixel')} {'is' if count == 1 else 'are'} NaN, {box}{within}"
        text += "" if how is None else f", in {how}{self.hider}"
        return "; ".join(filter(None, [text, origin]))


class NanVerdict(NamedTuple):
    fault: str = ""
    warning: str = ""


def watched_frames(
    job: RenderJob, target: DrawnTarget | None = None, cases: list[Case] | None = None
) -> Iterator[Frame]:
    """As `job.frames`. The same draw looks out for NaN, since a second would double the time."""
    if not target and _is_worth_watching(job):
        with suppress(Refused, NotInstrumentable):  # as where the driver has no storage buffers
            return begun(job.drawing(_watching, cases))
    return job.frames(target, cases=cases)


def is_suspect(frame: Frame) -> bool:
    return any(each[0] for each in frame.tapes.values())


def verdict_on(job: RenderJob, frame: Frame, is_port: bool = False) -> NanVerdict:
    """What to say of NaN in a frame from `watched_frames`. Only a suspect one is drawn again."""
    shown, findings = job.not_numbers(frame), []
    try:
        if is_port and _is_worth_watching(job):
            (frame,) = watched_frames(job)
        if "NaN" in shown or is_suspect(frame):
            findings = NanSearch(job, frame).findings()
    except RenderError as error:
        if not shown:
            return NanVerdict(warning=f"it may hide a NaN, but the search for that failed: {error}")
    if shown:
        made = (each for each in findings if each.hider == NOT_HIDDEN and each.operation)
        found = next(made, None)
        return NanVerdict(f"{shown}; {found.origin()}; {_ADVICE}" if found else shown)
    for each in findings:
        text = f"{each.text()}; {_ADVICE}" if each.operation else each.text()
        return NanVerdict(fault=text) if each.is_fault else NanVerdict(warning=text)
    return NanVerdict()


def hidden_nan(job: RenderJob) -> str:
    """What to say of a NaN that this driver hides, and another may show. Mostly there is none."""
    with suppress(RenderError):
        if _is_worth_watching(job):
            (frame,) = watched_frames(job)
            return verdict_on(job, frame).warning
    return ""


class NanSearch:
    """Draws a scene with tagged NaN, and with every target in floats, which keep the tags."""

    def __init__(self, job: RenderJob, real: Frame) -> None:
        self._job, self._real, scene = job, real, job.case.scene
        # A NaN that shows may follow from one that was hidden, and would not arise without that.
        self._unhides = "NaN" not in job.not_numbers(real)
        self._operations: list[Operation | None] = [None]
        plain = job.drawing(original_drawing)
        made: dict[tuple[Program, bool], Drawing] = {}
        passes = {}
        for name, each in scene.passes.items():
            key = job.parts[name].program, each.format == "8-bit"
            if key not in made:
                made[key] = self._tagged(job.parts[name], key[1], 0)
            passes[name] = made[key]
        picture = self._tagged(job.parts[""], False, scene.size[0])
        self._drawing = picture._replace(
            passes=passes,
            buffers=plain.buffers,
            keeps_passes=True,
            tape_words=1 + scene.size[0] * scene.size[1],
        )
        in_floats = {name: replace(each, format="float") for name, each in scene.passes.items()}
        self._case = patient(replace(job.case, scene=replace(scene, passes=in_floats)))

    def findings(self) -> list[NanFinding]:
        """The worst come first, and of those the picture's."""
        (frame,) = renderer().draw(self._drawing._replace(cases=[self._case]))
        found = [each for name, tags in self._tags(frame) for each in self._in_pixels(name, tags)]
        job, scene = self._job, self._job.case.scene
        gap = pictures.difference(job.picture(self._real), job.picture(frame), scene.tolerance)
        hidden = frame.tapes[""][1:].reshape(scene.size[::-1])[::-1]
        found += self._in_pixels("", np.where(gap.off, hidden, 0).astype(np.uint32))
        for name, tape in frame.tapes.items():
            if tape[0] and (tag := NanTag.of(int(tape[0]))).hider == NOT_HIDDEN:
                found.append(self._finding(name, tag._replace(hider=_POSITION), np.zeros(0, bool)))
        found = [each for each in found if each.operation or each.is_fault]
        if self._unhides:  # the real picture has none, so these only follow from a hidden one
            found = [each for each in found if each.hider != NOT_HIDDEN]
        return sorted(found, key=lambda each: (each.hider != NOT_HIDDEN, not each.is_fault))

    def birthplace(self, finding: NanFinding) -> tuple[int, Spot]:
        """The first frame in which the operation gives this NaN, and where."""
        (last,), operation = self._case.kept_frames, finding.operation
        names = [
            name
            for name in (*self._case.scene.passes, "")
            if not operation or self._job.parts[name].program is operation.part.program
        ]
        numbers = tuple(range(last + 1)) if self._case.scene.has_feedback else (last,)
        frames = renderer().frames(
            self._drawing._replace(cases=[replace(self._case, kept=numbers)])
        )
        found = None
        for number, frame in zip(numbers, frames, strict=True):
            reached = {
                name: each.pixels
                for name, tags in self._tags(frame)
                for each in self._in_pixels(name, tags)
                if each.site == finding.site
            }
            if not found and (name := next((e for e in names if e in reached), None)) is not None:
                found = number, name, reached[name]
        number, name, pixels = found or (last, finding.pass_name, finding.pixels)
        if finding.hider == _POSITION or (operation and operation.model.stage == "vertex"):
            return number, Spot(name, vertices=_EVERY_VERTEX, instance=-1)
        return number, Spot(name, pictures.amid(pixels))

    def _tagged(self, part: SceneProgram, is_8_bit: bool, width: int) -> Drawing:
        def number(model: Model, node: n.Expression) -> int:
            if not model.own(node.at):
                return 0
            self._operations.append(Operation(part, model, node))
            return len(self._operations) - 1

        def instrument(stage: Instrumenter) -> None:
            Tagger(stage, partial(number, stage.model), is_8_bit, width, self._unhides)

        with limits.deep_recursion():
            return instrumented(part.program, instrument)._replace(tape_words=1)

    def _tags(self, frame: Frame) -> Iterator[tuple[str, Words]]:
        """The bits of each pixel's worst channel, in the picture and in each pass."""
        planes: list[tuple[str, Floats]] = [("", e) for e in self._job.planes(frame).values()]
        planes = [] if self._case.scene.show else planes
        for name, plane in (*planes, *((name, e[..., :3]) for name, e in frame.passes.items())):
            yield name, pictures.largest_channel(plane.view(np.uint32) & NO_SIGN)

    def _in_pixels(self, pass_name: str, tags: Words) -> Iterator[NanFinding]:
        """The commonest come first."""
        values, counts = np.unique(tags[tags > INFINITY], return_counts=True)
        for bits in values[np.argsort(-counts, kind="stable")]:
            yield self._finding(pass_name, NanTag.of(int(bits)), tags == bits)

    def _finding(self, pass_name: str, tag: NanTag, pixels: pictures.Mask) -> NanFinding:
        operation = self._operations[tag.site] if tag.site < len(self._operations) else None
        return NanFinding(pass_name, tag.hider, pixels, tag.site, operation)


def _is_worth_watching(job: RenderJob) -> bool:
    """A copy of what we only partly understand must not take the picture's place."""
    analyses = [e.analysis for part in job.parts.values() for e in part.program.shaders]
    if job.case.scene.allow_nan or not all(each.dialect for each in analyses):
        return False
    return any(nan_tags.may_make_nan(each.model) for each in analyses)


def _watching(program: Program, cases: list[Case]) -> Drawing:
    has_bytes = any(each.format == "8-bit" for each in cases[0].scene.passes.values())
    watching = instrumented(program, partial(nan_tags.watch, sees_colours=has_bytes))
    watching = watching._replace(cases=cases, tape_words=1)
    return with_loop_probe(watching, program, {})
