"""A whole run of `capture`."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from shadertool.app.defines import defines_given
from shadertool.app.running import AppRunner
from shadertool.app.tracing import TextOrigin
from shadertool.browser.comparison import notes_on, with_likely_cause
from shadertool.browser.draws import RecordedDraw
from shadertool.browser.record import LinkedProgram, PageRun
from shadertool.browser.site import PAGE_SUFFIXES
from shadertool.errors import InputError
from shadertool.fixes.fixed_source import load_fixed
from shadertool.formats.suffixes import format_of, split_name
from shadertool.glsl.patterns import version_number
from shadertool.project.walking import Entry
from shadertool.rendering.scene import Scene
from shadertool.rendering.scene_files import scene_text
from shadertool.scenes.scene_of_draw import DataFolder, left_out, scene_of
from shadertool.scenes.scenes import scene_path
from shadertool.source.files import relative_path
from shadertool.source.roots import SETTINGS_FILE
from shadertool.support import progress
from shadertool.verify.captures import Redrawing, ShaderAt, try_out
from shadertool.writing.writer import Writer


class _Use(NamedTuple):
    """One program in one run."""

    page: str
    scenario: str
    program: LinkedProgram
    draws: list[RecordedDraw]
    vertex: TextOrigin
    fragment: TextOrigin


@dataclass
class CapturedCase:
    """The draws of one program that add to one picture. There are none if it never drew."""

    name: str  # empty if the scene has no other
    draws: list[RecordedDraw]
    trial: Redrawing
    left_out: list[str]


@dataclass
class Captured:
    path: str  # of the fragment shader's copy, or of the scene beside its source
    cases: list[CapturedCase]
    files: dict[str, bytes]  # by their paths from that one's folder


@dataclass
class CaptureOutcome:
    runs: list[PageRun] = field(default_factory=list)
    programs: list[Captured] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def require_page(path: str) -> None:
    if not (os.path.isdir(path) or path.lower().endswith(PAGE_SUFFIXES)):
        raise InputError(f"{path}: is not a page; name the .html file that loads the scripts")


def capture(runner: AppRunner, folder: str | None) -> CaptureOutcome:
    """Writes all of the programs into the folder, or none. With no folder, only their scenes are
    written, each beside its shader's source."""
    if folder and os.path.exists(folder) and not os.path.isdir(folder):
        raise InputError(f"{folder}: is a file, and -o takes a folder")
    outcome = CaptureOutcome()
    uses = list(_uses(runner, outcome))
    if not uses:
        reason = with_likely_cause("the page linked no WebGL program", outcome.runs[0])
        raise InputError(f"{outcome.runs[0].page}: {reason}")
    with progress.task("Drawing the scenes"):
        outcome.programs += (
            _copies(uses, folder) if folder else _scenes_beside(uses, runner, outcome)
        )
    if not outcome.programs:
        reasons = "".join(f"\n{each}" for each in outcome.notes)
        raise InputError(
            f"no shader of the project can take a scene; -o DIR writes copies{reasons}"
        )
    writer = Writer()
    writer.protect(path for run in outcome.runs for path in run.files)
    bound = folder or runner.app.folder
    writes = [
        writer.output(os.path.join(os.path.dirname(each.path), path), data, lambda _: False, bound)
        for each in outcome.programs
        for path, data in each.files.items()
    ]
    writer.commit(writes, remember=True)
    for run in outcome.runs:
        outcome.notes += [*notes_on(run), *(f"nothing was taken from {e}" for e in run.unwatched)]
    outcome.notes = list(dict.fromkeys(outcome.notes))
    return outcome


def _uses(runner: AppRunner, outcome: CaptureOutcome) -> Iterator[_Use]:
    visits = runner.visits()
    for page, scenario in progress.track(visits, len(visits), "Running"):
        run, draws = runner.capture(page, scenario)
        if run.failure:
            raise InputError(f"{page}: the page does not run: {run.failure}")
        outcome.runs.append(run)
        for index, program in enumerate(run.programs):
            if program.ok:
                origins = map(runner.sources.origin_of, (program.vertex, program.fragment))
                yield _Use(page, scenario.name if scenario else "", program, draws[index], *origins)


def _copies(uses: list[_Use], folder: str) -> Iterator[Captured]:
    """Programs with the same sources are one."""
    distinct: dict[tuple[str, str], _Use] = {}
    for use in uses:
        key = use.vertex.text, use.fragment.text
        if key not in distinct or not distinct[key].draws:
            distinct[key] = use
    stems = list(map(_stem, distinct.values()))
    seen = Counter[str]()
    for (stem, is_own_file), use in zip(stems, distinct.values(), strict=True):
        seen[stem.lower()] += 1
        is_unique = (
            sum(stem.lower() in (e.lower(), e.lower().rpartition("-")[0]) for e, _ in stems) == 1
        )
        name = stem if is_own_file and is_unique else f"{stem}-{seen[stem.lower()]}"
        texts = {"vert": use.vertex.text, "frag": use.fragment.text}
        files = {f"{name}.{end}": text.encode("utf-8", "replace") for end, text in texts.items()}
        yield _captured(os.path.join(folder, f"{name}.frag"), name, [use], files, None)


def _stem(use: _Use) -> tuple[str, bool]:
    """The name of its source file, or else of its page, and whether that file is only a shader."""
    home = use.fragment.home or use.vertex.home
    path = os.path.abspath(home.file.path if home else use.page)
    folder, stem = os.path.split(split_name(path)[0])
    stem = os.path.basename(folder) if stem == "index" else stem
    return re.sub(r"\W+", "-", stem).strip("-")[:80] or "page", format_of(path) == "glsl"


def _scenes_beside(
    uses: list[_Use], runner: AppRunner, outcome: CaptureOutcome
) -> Iterator[Captured]:
    by_scene: dict[str, tuple[ShaderAt, list[_Use]]] = {}
    for use in (each for each in uses if each.draws):
        if source := _source_of(use, runner):
            path = scene_path(source.program)
            if source.program.shaders[-1].snippet.kind != "file":  # its file may have others
                path = os.path.join(os.path.dirname(path), f"{source.program.lasting_name}.toml")
            if os.path.basename(path) != SETTINGS_FILE:
                by_scene.setdefault(path, (source, []))[1].append(use)
        elif home := use.fragment.home or use.vertex.home:
            outcome.notes.append(
                f"{home.file.path}:{home.line} is only a part of a shader, so it takes no scene;"
                " `test --run` tests it"
            )
    for path, (source, own) in by_scene.items():
        yield _captured(path, os.path.basename(path).removesuffix(".toml"), own, {}, source)


def _source_of(use: _Use, runner: AppRunner) -> ShaderAt | None:
    """The program as `test` reads it in the project's files, if it is whole there."""
    home = use.fragment.home
    if home is None or not any(each.has_main for each in use.fragment.pieces):
        return None
    options = runner.configuration.settings(home.file.path).options
    with suppress(InputError):
        fixed = load_fixed(Entry(home.file.path, None), options, {}, repair=False)
        for program in fixed.programs:
            shader = program.fragment
            if shader and os.path.abspath(shader.file.path) == os.path.abspath(home.file.path):
                if shader.snippet.excerpt.offset_of(shader.file, home.start) is not None:
                    return ShaderAt(fixed, program, options)
    return None


def _captured(
    path: str, name: str, uses: list[_Use], files: dict[str, bytes], source: ShaderAt | None
) -> Captured:
    data, folder = DataFolder(name), os.path.dirname(path)
    found: list[tuple[str, Scene, list[RecordedDraw]]] = []
    for use in uses:
        for together in _by_picture(use.draws) or [[]]:
            scene = scene_of(together, data) if together else Scene()
            if source:
                scene.defines = {
                    k: v for e in (use.vertex, use.fragment) for k, v in defines_given(e)
                }
                scene.vertex = _vertex_for(use, source, data)
            if all(scene != other for _, other, _ in found):
                found.append((use.scenario or "draw", scene, together))
    cases, scenes, counts = [], {}, Counter[str]()
    for label, scene, together in found:
        counts[label] += 1
        has_namesake = sum(label == each[0] for each in found) > 1
        case = "" if len(found) == 1 else f"{label}-{counts[label]}" if has_namesake else label
        trial = _trial(name, scene, files | data.files, together, source)
        # One real draw may well be flat, or hold NaN, and `test` would refuse it as a golden.
        scene.allow_flat, scene.allow_nan = trial.is_flat, trial.has_nan
        if scene.vertex and os.path.isabs(scene.vertex):
            scene.vertex = relative_path(scene.vertex, folder)
        lacking = list(dict.fromkeys(text for each in together for text in left_out(each)))
        cases.append(CapturedCase(case, together, trial, lacking))
        scenes[case] = scene
    text = scene_text(scenes.get("", scenes), "")
    return Captured(path, cases, files | data.files | {f"{name}.toml": text.encode()})


def _trial(
    name: str,
    scene: Scene,
    files: dict[str, bytes],
    together: list[RecordedDraw],
    source: ShaderAt | None,
) -> Redrawing:
    if scene.vertex and os.path.isabs(scene.vertex):  # the trial has a folder of its own
        text = f"vertex = {json.dumps(scene.vertex)}\n" + scene_text(
            replace(scene, vertex=None), ""
        )
    else:
        text = scene_text(scene, "")
    picture = together[-1].picture if together else None
    return try_out(name, files | {f"{name}.toml": text.encode()}, picture, source)


def _by_picture(draws: list[RecordedDraw]) -> list[list[RecordedDraw]]:
    """The draws that add to each picture: first the canvas, then the one with most vertices."""
    groups: dict[int, list[RecordedDraw]] = {}
    for draw in draws:
        groups.setdefault(draw.surface, []).append(draw)
    return sorted(
        groups.values(), key=lambda e: (not e[0].target.is_canvas, -max(d.count for d in e))
    )


def _vertex_for(use: _Use, source: ShaderAt, data: DataFolder) -> str | None:
    """The vertex shader that it ran with, unless `test` would take that one anyway."""
    home, own, fragment = use.vertex.home, source.program.vertex, source.program.shaders[-1]
    path = home and os.path.abspath(home.file.path)
    if fragment.snippet.kind != "file" or (own and os.path.abspath(own.file.path) == path):
        return None
    if any(each.has_main and each.is_whole_file for each in use.vertex.pieces):
        return path
    if version_number(use.vertex.text) != version_number(fragment.file.text):
        return None  # an engine has wrapped it, and its host makes up a vertex shader that fits
    # Under a shader's suffix it would be tested as one of the project's.
    return data.add("vertex", ".txt", use.vertex.text.encode("utf-8", "replace"))
