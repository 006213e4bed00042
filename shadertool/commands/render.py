"""A whole run of `render`: one picture, an animation, or a contact sheet of several shaders."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from shadertool.debugging.flat import why_flat
from shadertool.debugging.nans import is_suspect, verdict_on, watched_frames
from shadertool.errors import ConfigError, InputError, RenderError, ShaderError, ShadertoolError
from shadertool.extract.tabs import IMAGE, tab_name
from shadertool.fixes.fixed_source import load_fixed_group
from shadertool.glsl.dialects.words import DrawnTarget
from shadertool.project.batch import jobs_for
from shadertool.project.config import Configuration
from shadertool.project.walking import Found
from shadertool.rendering import pictures
from shadertool.rendering.drawing import Frame, NoRenderer
from shadertool.rendering.pictures import Pixels
from shadertool.rendering.scene import FRAME_RATE, MOST_STEPS, Case, Scene
from shadertool.scenes.files_read import files_read
from shadertool.scenes.job import RenderJob, chosen, render_jobs
from shadertool.scenes.notes import notes_on
from shadertool.support import progress

_THUMBNAIL = 256
_TIMEOUT = 60.0  # someone who asks for one picture waits longer than a suite of tests should
_MOST_PIXELS = 400_000_000  # in all the frames of an animation


class RenderOptions(NamedTuple):
    flags: Mapping[str, Any] = {}
    scene: str | None = None
    case: str | None = None
    program: str | None = None
    frames: int = 1
    fps: float = 25
    target: DrawnTarget | None = None
    phone: bool = False


@dataclass
class RenderOutcome:
    pictures: list[Pixels] = field(default_factory=list)  # one, or the frames of an animation
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # files that could not be read
    undrawn: list[tuple[str, ShadertoolError]] = field(default_factory=list)  # by their labels
    files_read: set[str] = field(default_factory=set)
    drawn: tuple[RenderJob, Frame] | None = None  # if it is one shader, with its last frame


class RenderRun:
    """Draws what was ordered. Its `outcome` knows which files were read, even if `draw` raises."""

    def __init__(self, order: RenderOptions) -> None:
        self._order = order
        self.outcome = RenderOutcome()

    def draw(
        self,
        paths: list[str],
        found: Found,
        configuration: Configuration,
        overlay: Mapping[str, str],
    ) -> RenderOutcome:
        order, outcome = self._order, self.outcome
        jobs = self._jobs(found, configuration, overlay)
        if _is_one_picture(paths, found):
            self._draw_one(list(jobs))
        elif order.frames > 1:
            raise ConfigError("--frames animates one shader, not a folder")
        else:
            cells = [cell for job in jobs if not job.is_only_a_pass for cell in self._cells(job)]
            if cells:
                outcome.pictures.append(pictures.sheet(cells))
        if not (outcome.pictures or outcome.failures or outcome.undrawn):
            raise InputError(f"{paths[0]}: holds no whole shader to draw")
        return outcome

    def only_job(
        self,
        paths: list[str],
        found: Found,
        configuration: Configuration,
        overlay: Mapping[str, str],
    ) -> RenderJob:
        """What `draw` would draw of one shader. Raises InputError."""
        if not (found.failures or _is_one_picture(paths, found)):
            raise InputError("name one shader, not several or a folder")
        jobs = list(self._jobs(found, configuration, overlay))
        if self.outcome.failures or not jobs:
            raise InputError([*self.outcome.failures, f"{paths[0]}: holds no whole shader"][0])
        return self._chosen(jobs)

    def _jobs(
        self, found: Found, configuration: Configuration, overlay: Mapping[str, str]
    ) -> Iterator[RenderJob]:
        groups, order = jobs_for(found.entries, configuration, overlay, None), self._order
        self.outcome.failures += found.failures
        self.outcome.files_read |= files_read(
            found.entries, configuration, order.flags, None, order.scene
        )
        for group in progress.track(groups, len(groups), "Drawing"):
            for fixed in load_fixed_group(group.entries, group.options, overlay):
                if isinstance(fixed, InputError):
                    self.outcome.failures.append(str(fixed))
                    continue
                self.outcome.files_read.update(fixed.workspace.files_read)
                self.outcome.failures += [f"{e.path}: {e.message}" for e in fixed.refusals]
                options = group.options[fixed.entry.path]
                for program in fixed.programs:
                    try:
                        yield from render_jobs(fixed, program, options, order.flags, order.scene)
                    except (ConfigError, InputError) as error:
                        self.outcome.failures.append(str(error))

    def _chosen(self, jobs: list[RenderJob]) -> RenderJob:
        (job,) = chosen(jobs, self._order.program, self._order.case)
        names = dict.fromkeys(each.program.name for each in jobs if not each.is_only_a_pass)
        if len(names) > 1 and not self._order.program:
            self.outcome.notes.append(
                f"drawing `{job.program.name}`; --program chooses from {', '.join(names)}"
            )
        return job

    def _draw_one(self, jobs: list[RenderJob]) -> None:
        if jobs:
            job = self._chosen(jobs)
            try:
                self.outcome.pictures, frame = self._pictures(job)
                self.outcome.drawn = job, frame
            except ShaderError as error:
                self.outcome.undrawn.append((job.label, error))

    def _cells(self, job: RenderJob) -> list[tuple[str, Pixels]]:
        try:
            (picture,), _ = self._pictures(job)
        except NoRenderer:
            raise
        except ShadertoolError as error:
            self.outcome.undrawn.append((job.label, error))
            return []
        side = _THUMBNAIL * 2 if self._order.phone else _THUMBNAIL
        return [(f"{job.program.name} {job.case.name}".strip(), pictures.thumbnail(picture, side))]

    def _pictures(self, job: RenderJob) -> tuple[list[Pixels], Frame]:
        order, outcome = self._order, self.outcome
        if job.case.scene.timeout == Scene.timeout and "timeout" not in order.flags:
            job.case.scene.timeout = _TIMEOUT
        cases = _animated(job.case, order.frames, order.fps)
        full, cut_off, suspect = list[Pixels](), "", None
        try:
            frames = watched_frames(job, order.target, cases)
            for frame in progress.track(frames, order.frames, "Drawing"):
                if not suspect and is_suspect(frame):
                    suspect = len(full), frame
                full.append(job.picture(frame))
                cut_off = cut_off or job.cut_off_loops(frame)
        finally:
            outcome.files_read.update(job.files_read)
        outcome.notes += job.repairs
        outcome.notes += notes_on(job, frame, is_animated=order.frames > 1)
        number, judged = suspect or (len(full) - 1, frame)
        moment = replace(job, case=_one_frame(cases, number)) if order.frames > 1 else job
        label = f"{job.label}, frame {number + 1}" if order.frames > 1 else job.label
        verdict = verdict_on(moment, judged, is_port=bool(order.target))
        outcome.warnings += [f"{label}: {each}" for each in verdict if each]
        is_flat = full[0][..., 0].size > 1 and all(map(pictures.is_flat, full))
        if is_flat and not job.case.scene.allow_flat:
            colour = full[number][0, 0].tobytes().hex()
            outcome.warnings.append(
                f"{label}: every pixel is #{colour}: {why_flat(moment, judged)}".rstrip(": ")
            )
        if cut_off:
            outcome.undrawn.append((job.label, RenderError(cut_off)))
        if len(job.outputs) > 1:
            first, *others = (f"`{each.name}`" for each in job.outputs.values())
            outcome.notes.append(
                f"{job.program_label}: the picture shows {first}, and not {', '.join(others)}"
            )
        if not order.phone:
            return full, frame
        from shadertool.debugging.imprecision import first_imprecision

        on_a_phone = list(map(job.picture, job.frames(order.target and "300es", True, cases)))
        if found := first_imprecision(moment, full[number], on_a_phone[number]):
            outcome.warnings.append(f"{label}: on a phone, {found}")
        return list(map(pictures.beside_phone, full, on_a_phone)), frame


def _is_one_picture(paths: list[str], found: Found) -> bool:
    return len(paths) == 1 and (not os.path.isdir(paths[0]) or _is_one_project(found))


def _one_frame(animation: list[Case], number: int) -> Case:
    first = animation[0]
    return replace(first, kept=(first.kept[number],)) if first.kept else animation[number]


def _is_one_project(found: Found) -> bool:
    """Whether a folder holds the tabs of a Shadertoy project, and no other shader."""
    shaders = [each.path for each in found.entries if not each.path.lower().endswith(".md")]
    tabs = [tab_name(os.path.splitext(os.path.basename(path))[0]) for path in shaders]
    return all(tabs) and tabs.count(IMAGE) == 1 and len(tabs) > 1


def _animated(case: Case, count: int, fps: float) -> list[Case]:
    """The cases for an animation. A scene that counts its frames is one case, which keeps some."""
    scene = case.scene
    if count * scene.size[0] * scene.size[1] > _MOST_PIXELS:
        raise ConfigError(
            f"an animation may have {_MOST_PIXELS:,} pixels in all; ask for fewer or smaller frames"
        )
    if not scene.counts_frames:
        times = [scene.time + number / fps for number in range(count)]
        return [replace(case, scene=replace(scene, time=time)) for time in times]
    (first,) = case.kept_frames
    kept = tuple(first + round(number * FRAME_RATE / fps) for number in range(count))
    if kept[-1] >= MOST_STEPS:
        raise ConfigError(f"an animation may take {MOST_STEPS:,} steps; ask for a shorter one")
    return [replace(case, kept=kept)]
