"""Smoke-renders each case and holds it against its stored picture. See docs/testing.md."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, Literal, NamedTuple

import numpy as np

from shadertool.discovery import Entry
from shadertool.errors import ConfigError, InputError, RenderError, ShaderError
from shadertool.extract.formats import split_name, suffix_of
from shadertool.jobs import staging
from shadertool.jobs.draw import Faulty, Subject, subjects
from shadertool.jobs.preparing import prepare_group
from shadertool.lang.words import Target
from shadertool.program.options import Options
from shadertool.program.shader import Program
from shadertool.rendering import pictures
from shadertool.rendering.drawing import Frame, NoRenderer
from shadertool.rendering.pictures import Pixels
from shadertool.rendering.scene import background_of
from shadertool.text.files import write_atomically
from shadertool.text.finding import Finding

FOLDER = "goldens"
_RENDERER_KEY = "Renderer"
_BY_PRODUCTS = ("actual", "diff", "phone")


class Order(NamedTuple):
    update: bool = False
    target: Target | None = None
    phone: bool = False
    flags: Mapping[str, Any] = {}


class Job(NamedTuple):
    entries: list[Entry]
    options: dict[str, Options]
    overlay: Mapping[str, str]
    order: Order


@dataclass
class Result:
    label: str
    golden: str  # with no suffix or case if the cases could not be read
    status: Literal["passed", "failed", "written", "skipped", "error"] = "passed"
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    faults: list[Finding] = field(default_factory=list)
    texts: Mapping[str, str] = field(default_factory=dict)
    images: dict[str, str] = field(default_factory=dict)  # paths, by what they show
    seconds: float = 0.0


def golden_stem(program: Program) -> str:
    """Only .vert and .frag go without their suffix, so files of one stem never share a golden."""
    path = program.shaders[-1].file.path
    suffix = "" if split_name(path)[1] in (".vert", ".frag") else f".{suffix_of(path)}"
    return os.path.join(os.path.dirname(path), FOLDER, program.name + suffix)


def planned(job: Job) -> Iterator[Subject | Result]:
    """Each case to run, or the result for what has none."""
    for prepared in prepare_group(job.entries, job.options, job.overlay):
        stem = split_name(job.entries[0].path)[0]
        guess = os.path.join(os.path.dirname(stem), FOLDER, os.path.basename(stem))
        if isinstance(prepared, InputError):
            yield Result(
                job.entries[0].path,
                guess,
                "error",
                [str(prepared).removeprefix(f"{job.entries[0].path}: ")],
            )
            continue
        if prepared.refusals:
            yield Result(
                prepared.entry.path,
                guess,
                "failed",
                ["it is past a limit"],
                faults=prepared.refusals,
            )
        for program in prepared.programs:
            try:
                yield from list(
                    subjects(prepared, program, job.options[prepared.entry.path], job.order.flags)
                )
            except (ConfigError, InputError) as error:
                yield Result(
                    program.shaders[-1].file.path, golden_stem(program), "error", [str(error)]
                )


def run_batch(jobs: Sequence[Job]) -> list[list[Result]]:
    return [
        [each if isinstance(each, Result) else run_case(each, job.order) for each in planned(job)]
        for job in jobs
    ]


def run_case(subject: Subject, order: Order) -> Result:
    """Raises NoRenderer, since then no other case can run either."""
    name = subject.case.name
    result = Result(subject.label, f"{golden_stem(subject.program)}{'@' * bool(name)}{name}.png")
    started = perf_counter()
    try:
        for kind in _BY_PRODUCTS:
            with suppress(OSError):
                os.unlink(_beside(result.golden, kind))
        frame = subject.draw(order.target)[0]
        picture = subject.picture(frame)
        result.problems += _smoke(subject, frame, picture)
        _hold_against_golden(result, subject, frame, picture, order.update)
        if order.phone:
            _preview_phone(result, subject, picture, order.target)
    except NoRenderer:
        raise
    except Faulty as error:
        result.problems, result.faults, result.texts = (
            ["it has errors"],
            error.findings,
            error.texts,
        )
    except ShaderError as error:
        # What cannot be drawn without its application fails only if it once had a golden.
        result.problems = [str(error)]
        if subject.prepared.entry.root and not os.path.exists(result.golden):
            result.status = "skipped"
    except RenderError as error:
        result.problems = [str(error)]
    except (ConfigError, InputError) as error:
        result.status, result.problems = "error", [str(error)]
    if result.problems and result.status in ("passed", "written"):
        result.status = "failed"
    result.seconds = perf_counter() - started
    return result


def _smoke(subject: Subject, frame: Frame, picture: Pixels) -> Iterator[str]:
    scene = subject.case.scene
    if not scene.allow_nan and (found := subject.not_numbers(frame)):
        yield found
    if not scene.allow_flat and pictures.is_flat(picture):
        background = pictures.quantised(np.array(background_of(scene), np.float32))
        kind = "blank" if (picture[0, 0, :3] == background[:3]).all() else "flat"
        scene_file = os.path.basename(staging.scene_path(subject.program))
        yield (
            f"the picture is {kind}: every pixel is #{picture[0, 0].tobytes().hex()};"
            f" in {scene_file}, give it other uniforms or set `allow-flat = true`"
        )


def _hold_against_golden(
    result: Result, subject: Subject, frame: Frame, picture: Pixels, update: bool
) -> None:
    scene, path = subject.case.scene, result.golden
    change, marked = "there is no golden yet; look at the picture, then run with --update", None
    if os.path.exists(path):
        try:
            stored = pictures.open_image(path)
        except InputError:
            if not update:
                raise
        else:
            result.images["expected"] = path
            expected = np.asarray(stored.convert("RGBA" if scene.alpha else "RGB"))
            change = (
                f"the golden is {stored.width}x{stored.height}, and the picture"
                f" {scene.size[0]}x{scene.size[1]}"
            )
            if expected.shape == picture.shape:
                gap = pictures.difference(expected, picture, scene.tolerance)
                change = str(gap) if gap.share > scene.allowed_share else ""
                marked = pictures.highlighted(expected, gap.off)
            if (
                change
                and (other := stored.info.get(_RENDERER_KEY, frame.renderer)) != frame.renderer
            ):
                change += (
                    f"; the golden was drawn by another renderer ({other}), and"
                    f" this is {frame.renderer}"
                )
    if update and change:
        write_atomically(
            path, pictures.png(picture, {_RENDERER_KEY: frame.renderer, "Software": "shadertool"})
        )
        result.status, result.images["expected"] = "written", path
        result.notes.append(f"wrote {path}")
    elif change:
        result.problems.append(change)
        _leave(result, "actual", picture)
        if marked is not None:
            _leave(result, "diff", marked)


def _preview_phone(
    result: Result, subject: Subject, picture: Pixels, target: Target | None
) -> None:
    phone = subject.picture(subject.draw("300es" if target else None, phone=True)[0])
    gap = pictures.difference(picture, phone, subject.case.scene.tolerance)
    _leave(result, "phone", pictures.sheet([("full precision", picture), ("phone", phone)]))
    result.notes.append(
        f"on a phone {gap if gap.share else 'it looks the same'}; see {result.images['phone']}"
    )


def _beside(golden: str, kind: str) -> str:
    return f"{golden.removesuffix('.png')}.{kind}.png"


def _leave(result: Result, kind: str, picture: Pixels) -> None:
    result.images[kind] = _beside(result.golden, kind)
    write_atomically(result.images[kind], pictures.png(picture))


def orphans(roots: list[str], results: list[Result]) -> list[str]:
    """Goldens in the walked folders that no case claims. Other people's pictures are not ours."""
    claimed = {os.path.abspath(result.golden) for result in results}
    unsure = tuple(path for path in claimed if not path.endswith(".png"))
    found = []
    for root in roots:
        for folder, inner, names in os.walk(root):
            inner[:] = sorted(
                name for name in inner if name != "node_modules" and not name.startswith(".")
            )
            for name in sorted(names) if os.path.basename(folder) == FOLDER else ():
                path = os.path.normpath(os.path.join(folder, name))
                whole = os.path.abspath(path)
                if (
                    name.endswith(".png")
                    and whole not in claimed
                    and not whole.startswith(unsure)
                    and _is_abandoned(path, claimed)
                ):
                    found.append(path)
    return found


def _is_abandoned(path: str, claimed: set[str]) -> bool:
    """A shader that was excluded or ignored in this run still has a right to its goldens."""
    folder, name = os.path.split(os.path.abspath(path))
    stem = name.removesuffix(".png").partition("@")[0]
    was_run = any(
        each.removesuffix(".png").partition("@")[0] == os.path.join(folder, stem)
        for each in claimed
    )
    owners = [
        os.path.join(os.path.dirname(folder), stem + suffix) for suffix in ("", ".frag", ".vert")
    ]
    if not was_run and any(map(os.path.isfile, owners)):
        return False
    try:
        return pictures.open_image(path).info.get("Software") == "shadertool"
    except InputError:
        return False
