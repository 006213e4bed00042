"""A whole run of `capture`."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from shadertool.browser.comparison import notes_on, with_likely_cause
from shadertool.browser.draws import RecordedDraw
from shadertool.browser.record import LinkedProgram, PageRun
from shadertool.browser.session import Browser
from shadertool.browser.site import PAGE_SUFFIXES
from shadertool.errors import InputError
from shadertool.rendering.scene import Scene
from shadertool.rendering.scene_files import scene_text
from shadertool.scenes.scene_of_draw import DataFolder, left_out, scene_of
from shadertool.source.roots import project_root
from shadertool.support import progress
from shadertool.verify.captures import Redrawing, try_out
from shadertool.writing.writer import Writer


@dataclass
class Captured:
    name: str
    program: LinkedProgram
    draw: RecordedDraw | None
    files: dict[str, bytes]  # by their paths from the output folder
    trial: Redrawing
    left_out: list[str]


@dataclass
class CaptureOutcome:
    run: PageRun
    programs: list[Captured]
    notes: list[str] = field(default_factory=list)


def capture(page: str, folder: str, root: str | None, browser: Browser) -> CaptureOutcome:
    """Writes all of the page's programs into the folder, or none."""
    if not page.lower().endswith(PAGE_SUFFIXES):
        raise InputError(f"{page}: is not a page; name the .html file that loads the scripts")
    if os.path.exists(folder) and not os.path.isdir(folder):
        raise InputError(f"{folder}: is a file, and -o takes a folder")
    with progress.task("Running"):
        run, draws = browser.capture(page, root or project_root(os.path.realpath(page)))
    if run.failure:
        raise InputError(f"{page}: the page does not run: {run.failure}")
    distinct = list(_distinct_programs(run, draws))
    programs = [_captured(*each) for each in progress.track(distinct, len(distinct), "Drawing")]
    if not programs:
        raise InputError(f"{page}: {with_likely_cause('the page linked no WebGL program', run)}")
    writer = Writer()
    writer.protect(run.files)
    writes = [
        writer.output(os.path.join(folder, path), data, lambda _: False, folder)
        for each in programs
        for path, data in each.files.items()
    ]
    writer.commit(writes, remember=True)
    unwatched = [f"nothing was taken from {each}" for each in run.unwatched]
    return CaptureOutcome(run, programs, [*notes_on(run), *unwatched])


def _distinct_programs(
    run: PageRun, draws: Mapping[int, RecordedDraw]
) -> Iterator[tuple[str, LinkedProgram, RecordedDraw | None]]:
    """Programs with the same sources are one. Each is named after the page, and numbered."""
    by_sources: dict[tuple[str, str], tuple[LinkedProgram, RecordedDraw | None]] = {}
    for index, program in enumerate(run.programs):
        sources = program.vertex.source, program.fragment.source
        if program.ok and (sources not in by_sources or by_sources[sources][1] is None):
            by_sources[sources] = program, draws.get(index)
    folder, file = os.path.split(os.path.abspath(run.page))
    stem = os.path.splitext(file)[0]
    stem = os.path.basename(folder) if stem == "index" else stem
    stem = re.sub(r"\W+", "-", stem).strip("-")[:80] or "page"
    for number, (program, draw) in enumerate(by_sources.values(), 1):
        yield f"{stem}-{number}", program, draw


def _captured(name: str, program: LinkedProgram, draw: RecordedDraw | None) -> Captured:
    data = DataFolder(name)
    scene = scene_of(draw, data) if draw else Scene()
    files = {
        f"{name}.vert": program.vertex.source.encode("utf-8", "replace"),
        f"{name}.frag": program.fragment.source.encode("utf-8", "replace"),
        f"{name}.toml": scene_text(scene, "").encode(),
        **data.files,
    }
    trial = try_out(name, files, draw.picture if draw else None)
    # One real draw may well be flat, or hold NaN, and `test` would refuse it as a golden.
    scene.allow_flat, scene.allow_nan = trial.is_flat, trial.has_nan
    files[f"{name}.toml"] = scene_text(scene, "").encode()
    return Captured(name, program, draw, files, trial, left_out(draw) if draw else [])
