"""Smoke-renders each case and holds it against its stored picture. See docs/testing.md."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter
from typing import Any, Literal, NamedTuple

import numpy as np
from PIL.Image import Image

from shadertool.commands.render.job import HasErrors, RenderJob, names_beside
from shadertool.commands.render.notes import notes_on
from shadertool.commands.render.scenes import scene_path
from shadertool.containers.formats import split_name, suffix_of
from shadertool.errors import (
    ConfigError,
    InputError,
    RenderError,
    ShaderError,
    ShadertoolError,
    WriteError,
)
from shadertool.glsl.dialects.words import Target
from shadertool.project.program import Program
from shadertool.rendering import pictures
from shadertool.rendering.drawing import Frame, NoRenderer
from shadertool.rendering.pictures import Mask, Pixels
from shadertool.rendering.scene import Scene, background_of
from shadertool.source.finding import Finding
from shadertool.writing.writer import Writer, is_picture

FOLDER = "goldens"
SOFTWARE = "shadertool"  # written into each golden, so that other pictures are never pruned
_RENDERER_KEY = "Renderer"
_EDITION_KEY, _EDITION = "Edition", "2"  # of our way to draw; the goldens of 0.1 have none
_BY_PRODUCTS = ("actual", "diff", "phone")


class Order(NamedTuple):
    writer: Writer
    update: bool = False
    target: Target | None = None
    phone: bool = False
    flags: Mapping[str, Any] = {}
    # The real paths of the files that scenes use for passes, and `pairs` for vertex stages.
    parts_of_others: frozenset[str] = frozenset()


@dataclass
class Result:
    label: str
    golden: str  # with no suffix or case if the cases could not be read
    status: Literal["passed", "failed", "written", "skipped", "error"] = "passed"
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)  # where it is not what the author sees
    errors: list[Finding] = field(default_factory=list)
    texts: Mapping[str, str] = field(default_factory=dict)
    images: dict[str, str] = field(default_factory=dict)  # paths, by what they show
    seconds: float = 0.0


class _Store(NamedTuple):
    """Writes one case's pictures, and only inside `folder`."""

    result: Result
    writer: Writer
    folder: str

    def write(self, path: str, data: bytes) -> None:
        self.writer.commit([self.writer.output(path, data, is_picture, self.folder)])

    def leave(self, kind: str, picture: Pixels) -> None:
        """A by-product is only a help, so the case has its result without it."""
        try:
            self.write(self._beside(kind), pictures.png(picture))
        except WriteError as error:
            self.result.notes.append(str(error))
        else:
            self.result.images[kind] = self._beside(kind)

    def remove_by_products(self) -> None:
        for kind in _BY_PRODUCTS:
            with suppress(WriteError):
                self.writer.remove(self._beside(kind), self.folder)

    def _beside(self, kind: str) -> str:
        return f"{self.result.golden.removesuffix('.png')}.{kind}.png"


def golden_stem(program: Program, name: str | None = None) -> str:
    """Only .vert and .frag go without their suffix, so files of one stem never share a golden."""
    path = program.shaders[-1].file.path
    suffix = "" if split_name(path)[1] in (".vert", ".frag") else f".{suffix_of(path)}"
    return os.path.join(os.path.dirname(path), FOLDER, (name or program.lasting_name) + suffix)


def golden_paths(job: RenderJob) -> tuple[str, str]:
    """Where the case's golden is, which may be under an earlier name, and where it belongs."""
    program, case = job.program, f"@{job.case.name}" if job.case.name else ""
    taken = names_beside(job.fixed, program)
    names = [program.lasting_name, *(each for each in program.former_names if each not in taken)]
    paths = [f"{golden_stem(program, name)}{case}.png" for name in names]
    return next(filter(os.path.exists, paths), paths[0]), paths[0]


def run_case(job: RenderJob, order: Order) -> Result:
    """Raises NoRenderer, since then no other case can run either."""
    found_at, home = golden_paths(job)
    result = Result(job.label, found_at)
    store = _Store(result, order.writer, job.fixed.entry.folder)
    started = perf_counter()
    try:
        store.remove_by_products()
        _test(job, order, store)
        if found_at != home:
            _rename(store, home, order.update)
    except NoRenderer:
        raise
    except HasErrors as error:
        result.problems = ["it has errors"]
        result.errors, result.texts = error.findings, error.texts
    except ShaderError as error:
        # What cannot be drawn without its application fails only if it once had a golden.
        result.problems = [str(error)]
        if job.fixed.entry.root and not os.path.exists(result.golden):
            result.status = "skipped"
    except RenderError as error:
        result.problems = [str(error)]
    except (ConfigError, InputError) as error:
        result.status, result.problems = "error", [str(error)]
    if result.problems and result.status in ("passed", "written"):
        result.status = "failed"
    result.seconds = perf_counter() - started
    return result


def _smoke(job: RenderJob, frame: Frame, picture: Pixels) -> Iterator[str]:
    scene = job.case.scene
    if not scene.allow_nan and (found := job.not_numbers(frame)):
        yield found
    if not scene.allow_flat and pictures.is_flat(picture):
        kind = "flat" if _drawn(picture, scene).any() else "blank"
        scene_file = os.path.basename(scene_path(job.program))
        yield (
            f"the picture is {kind}: every pixel is #{picture[0, 0].tobytes().hex()};"
            f" in {scene_file}, give it other uniforms or set `allow-flat = true`"
        )


def _test(job: RenderJob, order: Order, store: _Store) -> None:
    result = store.result
    (frame,) = job.draw(order.target)
    picture, stored = job.picture(frame), _stored(result.golden, order.update)
    change, marked = "there is no golden yet; look at the picture, then run with --update", None
    if stored:
        change, marked = _compared(stored, job.case.scene, frame, picture)
        result.images["expected"] = result.golden
    result.caveats += notes_on(job, frame, even_without_a_host=bool(change and order.update))
    problems = list(_smoke(job, frame, picture))
    if stored and change and not order.update and (first := _as_first_drawn(stored, job, order)):
        result.notes.append(
            "its golden is as release 0.1 drew it, which was not as its host does;"
            " --update will bring it up to date"
        )
        change = ""
        problems = problems if problems and any(_smoke(*first)) else []
    result.problems += problems
    if change and order.update:
        notes = {_RENDERER_KEY: frame.renderer, "Software": SOFTWARE, _EDITION_KEY: _EDITION}
        result.golden, earlier = golden_paths(job)[1], result.golden
        store.write(result.golden, pictures.png(picture, notes))
        result.status, result.images["expected"] = "written", result.golden
        result.notes.append(f"wrote {result.golden}")
        if earlier != result.golden and stored and stored.info.get("Software") == SOFTWARE:
            store.writer.remove(earlier, store.folder)
    elif change:
        result.problems.append(change)
        store.leave("actual", picture)
        if marked is not None:
            store.leave("diff", marked)
    if order.phone:
        _preview_phone(store, job, picture, order.target)


def _stored(path: str, may_be_replaced: bool) -> Image | None:
    try:
        return pictures.open_image(path) if os.path.exists(path) else None
    except InputError:
        if may_be_replaced:
            return None
        raise


def _as_first_drawn(
    stored: Image, job: RenderJob, order: Order
) -> tuple[RenderJob, Frame, Pixels] | None:
    """The case as release 0.1 drew it, if that release wrote the golden and the two match."""
    if _EDITION_KEY in stored.info or not (earlier := job.as_first_release(order.flags)):
        return None
    try:
        (frame,) = earlier.draw(order.target)
    except NoRenderer:
        raise
    except ShadertoolError:
        return None
    picture = earlier.picture(frame)
    change, _ = _compared(stored, earlier.case.scene, frame, picture)
    return None if change else (earlier, frame, picture)


def _rename(store: _Store, home: str, update: bool) -> None:
    result = store.result
    if result.golden == home:  # it has just been written there
        return
    if not update:
        result.notes.append(f"its golden has an earlier name; --update will rename it to {home}")
        return
    store.write(home, Path(result.golden).read_bytes())
    store.writer.remove(result.golden, store.folder)
    result.notes.append(f"renamed {result.golden} to {home}")
    result.golden = result.images["expected"] = home


def _compared(
    stored: Image, scene: Scene, frame: Frame, picture: Pixels
) -> tuple[str, Pixels | None]:
    """What has changed, if anything, and a picture of where."""
    if stored.size != scene.size:
        sizes = ("x".join(map(str, each)) for each in (stored.size, scene.size))
        return "the golden is {}, and the picture {}".format(*sizes), None
    expected = np.asarray(stored.convert("RGBA" if scene.alpha else "RGB"))
    gap = pictures.difference(expected, picture, scene.tolerance)
    # The background does not count, or a thin line could move without anyone hearing of it.
    if gap.off.sum() <= scene.allowed_share * (_drawn(expected, scene) | gap.off).sum():
        return "", None
    change, other = str(gap), stored.info.get(_RENDERER_KEY, frame.renderer)
    if other != frame.renderer:
        change += f"; the golden was drawn by another renderer ({other}); this is {frame.renderer}"
    return change, pictures.highlighted(expected, gap.off)


def _drawn(picture: Pixels, scene: Scene) -> Mask:
    background = pictures.quantised(np.array(background_of(scene), np.float32))
    return pictures.largest_channel(picture[..., :3] != background[:3])


def _preview_phone(store: _Store, job: RenderJob, picture: Pixels, target: Target | None) -> None:
    result = store.result
    phone = job.picture(job.draw("300es" if target else None, phone=True)[0])
    gap = pictures.difference(picture, phone, job.case.scene.tolerance)
    store.leave("phone", pictures.sheet([("full precision", picture), ("phone", phone)]))
    where = f"; see {result.images['phone']}" if "phone" in result.images else ""
    result.notes.append(f"on a phone {gap if gap.share else 'it looks the same'}{where}")
