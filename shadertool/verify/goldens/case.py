"""Draws one case, looks for faults in its pictures, and holds them against their goldens."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter
from typing import Any, Literal, NamedTuple

from shadertool.debugging.flat import why_flat
from shadertool.debugging.imprecision import first_imprecision
from shadertool.debugging.nans import NanVerdict, verdict_on, watched_frames
from shadertool.errors import ConfigError, InputError, RenderError, ShaderError, WriteError
from shadertool.glsl.dialects.words import DrawnTarget
from shadertool.rendering import pictures
from shadertool.rendering.drawing import Frame, NoRenderer
from shadertool.rendering.pictures import Pixels
from shadertool.scenes.drawings import original_drawing
from shadertool.scenes.job import HasErrors, RenderJob
from shadertool.scenes.notes import notes_on
from shadertool.scenes.scenes import scene_path
from shadertool.source.finding import Finding
from shadertool.verify.goldens import golden, places
from shadertool.verify.goldens.golden import Golden, PictureDifference, View
from shadertool.verify.goldens.migration import earlier_golden
from shadertool.verify.goldens.places import GoldenLayout
from shadertool.verify.row_order import without_row_order
from shadertool.writing.writer import Writer, is_picture

_PARTIAL = (
    "some goldens hold only their colours, so their alpha and any values beyond 0 to 1 are not"
    " compared; --update completes them"
)


class TestOptions(NamedTuple):
    writer: Writer
    update: bool = False
    target: DrawnTarget | None = None
    phone: bool = False
    flags: Mapping[str, Any] = {}
    # The real paths of the files that scenes use for passes, and `pairs` for vertex stages.
    parts_of_others: frozenset[str] = frozenset()
    # These two are of one job's files.
    layout: GoldenLayout = GoldenLayout()
    errors: Sequence[Finding] = ()  # as `check` reports them


@dataclass
class CaseResult:
    label: str
    status: Literal["passed", "failed", "written", "skipped", "error"] = "passed"
    problems: list[str] = field(default_factory=list)
    errors: list[Finding] = field(default_factory=list)
    texts: Mapping[str, str] = field(default_factory=dict)
    goldens: list[str] = field(default_factory=list)  # those that it claims; they need not exist
    unread: str = ""  # a file whose cases could not be listed, so that its goldens are not known
    may_be_accepted: bool = False  # it differs from a golden that `--update` would replace
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)  # where it is not what the author sees
    images: dict[str, str] = field(default_factory=dict)  # paths, by what they show
    seconds: float = 0.0


class GoldenCase:
    """One case of one program. Making it draws nothing. Raises ConfigError or InputError."""

    def __init__(self, job: RenderJob, order: TestOptions, errors: list[Finding]) -> None:
        self.job, self.label, self._order, self._errors = job, job.label, order, errors
        program, layout = job.program, order.layout
        self._home = places.golden_path(program, program.lasting_name, job.case.name, layout)
        self._found = self._home
        if not os.path.exists(self._home):
            self._found = earlier_golden(job, layout) or self._home
        self._opened: dict[str, Golden] = {}  # only while it runs, since a picture may be large

    @property
    def has_golden(self) -> bool:
        return os.path.exists(self._found)

    @property
    def goldens(self) -> list[str]:
        """One for each colour output."""
        return self._with_further_outputs(self._found)

    @property
    def _may_be_skipped(self) -> bool:
        """What cannot be drawn without its application fails if it was named or has a golden."""
        return bool(self.job.fixed.entry.root) and not self.has_golden

    def will_be_skipped(self) -> bool:
        """Whether it is skipped, as far as that can be told without drawing."""
        try:
            self.job.drawing(original_drawing)
        except ShaderError as error:
            return self._may_be_skipped and not (self._errors or isinstance(error, HasErrors))
        return False

    def run(self) -> CaseResult:
        """Raises NoRenderer, since then no other case can run either."""
        result, started = CaseResult(self.label), perf_counter()
        try:
            self._remove_by_products()
            self._test(result)
        except NoRenderer:
            raise
        except HasErrors as error:
            result.problems = ["it has errors"]
            result.errors, result.texts = error.findings, error.texts
        except ShaderError as error:
            result.problems = [str(error)]
            if self._may_be_skipped:
                result.status = "skipped"
        except RenderError as error:
            result.problems = [str(error)]
        except (ConfigError, InputError) as error:
            result.status, result.problems = "error", [str(error)]
        if result.problems and result.status in ("passed", "written"):
            result.status = "failed"
        self._opened.clear()
        result.goldens, result.seconds = self.goldens, perf_counter() - started
        return result

    def _with_further_outputs(self, first: str) -> list[str]:
        return [first, *(places.output_path(first, at) for at in list(self.job.outputs)[1:])]

    def _test(self, result: CaseResult) -> None:
        job, order = self.job, self._order
        if self._errors:
            raise HasErrors(self._errors, job.fixed.workspace.overlay)
        (frame,) = watched_frames(job, order.target)
        if frame.tapes and not self._matches(frame):
            # The watching copy may round otherwise, so only the plain program fails or is written.
            frame = job.draw()[0]._replace(tapes=frame.tapes)
        if order.target == "wgsl" and not self._matches(frame):
            frame = without_row_order(frame, job.drawing(original_drawing))
        views = list(_views(job, frame))
        allows_nan = job.case.scene.allow_nan
        nan = NanVerdict() if allows_nan else verdict_on(job, frame, is_port=bool(order.target))
        result.warnings += filter(None, [nan.warning])
        faults = list(
            filter(None, [job.cut_off_loops(frame), nan.fault, _flatness(job, frame, views)])
        )
        result.problems += faults
        may_write = order.update and not faults  # whatever the golden shows, these are wrong
        if may_write and not self._has_claim(views[0], frame):
            self._found = self._home
        if self._found != self._home:
            self._move_home(result, may_write)
        names = [each.name if len(views) > 1 else "" for each in job.outputs.values()]
        for view, path, name in zip(views, self.goldens, names, strict=True):
            self._compare(result, frame, view, path, name, may_write)
        is_advised = any("--update" in each for each in result.problems)
        is_final = faults or order.update or order.target
        result.may_be_accepted = bool(result.problems) and not (is_advised or is_final)
        result.caveats += notes_on(job, frame, even_without_a_host=result.status == "written")
        if order.phone:
            self._preview_phone(result, views[0].picture)

    def _matches(self, frame: Frame) -> bool:
        pairs = zip(_views(self.job, frame), map(self._stored, self.goldens), strict=True)
        scene = self.job.case.scene
        return all(
            each and not each.change(view, scene, frame.renderer) and not each.lacks_unseen(view)
            for view, each in pairs
        )

    def _compare(
        self, result: CaseResult, frame: Frame, view: View, path: str, output: str, may_write: bool
    ) -> None:
        stored = self._stored(path)
        missing = "there is no golden yet; look at the picture, then run with --update"
        change: PictureDifference | None = PictureDifference(missing, view.picture)
        if stored:
            change = stored.change(view, self.job.case.scene, frame.renderer)
        is_partial = stored is not None and stored.lacks_unseen(view)
        if may_write and (change or is_partial):
            self._write(path, golden.encoded(view, frame.renderer))
            result.status, change = "written", None
            result.notes.append(f"wrote {path}")
        elif is_partial:
            result.caveats.append(_PARTIAL)
        if change:
            text = f"{path} was not written" if self._order.update else change.text
            result.problems.append(f"`{output}`: {text}" if output else text)
        if change and "actual" not in result.images:  # those of the first output that changed
            result.images = {"expected": path} if stored else {}
            self._leave(result, "actual", change.actual)
            if change.marked is not None:
                self._leave(result, "diff", change.marked)
        elif not change and not result.images:
            result.images = {"expected": path}

    def _stored(self, path: str) -> Golden | None:
        try:
            if path not in self._opened and os.path.exists(path):
                self._opened[path] = Golden(path)
        except InputError:
            if not self._order.update:
                raise
        return self._opened.get(path)

    def _has_claim(self, view: View, frame: Frame) -> bool:
        """A golden with another name and another picture may be that of a shader that vanished."""
        if os.path.basename(self._found) == os.path.basename(self._home):
            return True
        stored = self._stored(self._found)
        if stored is None:
            return False
        scene = self.job.case.scene
        return stored.is_from_release_0_1 or not stored.change(view, scene, frame.renderer)

    def _move_home(self, result: CaseResult, may_write: bool) -> None:
        if not may_write:
            result.notes.append(
                f"its golden is {self._found}; --update will rename it to {self._home}"
            )
            return
        moves = zip(self.goldens, self._with_further_outputs(self._home), strict=True)
        for old, new in moves:
            if os.path.isfile(old):
                self._write(new, Path(old).read_bytes())
                self._order.writer.remove(old, self._bound)
                result.notes.append(f"renamed {old} to {new}")
        self._found = self._home

    def _preview_phone(self, result: CaseResult, picture: Pixels) -> None:
        job = self.job
        phone = job.picture(job.draw("300es" if self._order.target else None, phone=True)[0])
        gap = pictures.difference(picture, phone, job.case.scene.tolerance)
        self._leave(result, "phone", pictures.beside_phone(picture, phone))
        where = f"; see {result.images['phone']}" if "phone" in result.images else ""
        result.notes.append(f"on a phone {gap if gap.share else 'it looks the same'}{where}")
        if found := first_imprecision(job, picture, phone):
            result.warnings.append(f"on a phone, {found}")

    @property
    def _bound(self) -> str:
        """The folder that no write may leave."""
        return self._order.layout.project or self.job.fixed.entry.folder

    def _write(self, path: str, data: bytes) -> None:
        writer = self._order.writer
        writer.commit([writer.output(path, data, is_picture, self._bound)])

    def _leave(self, result: CaseResult, kind: str, picture: Pixels) -> None:
        """A by-product is only a help, so the case has its result without it."""
        path = self._by_product(kind)
        try:
            self._write(path, pictures.png(picture))
        except WriteError as error:
            result.notes.append(str(error))
        else:
            result.images[kind] = path

    def _remove_by_products(self) -> None:
        for kind in places.BY_PRODUCTS:
            with suppress(WriteError):
                self._order.writer.remove(self._by_product(kind), self._bound)

    def _by_product(self, kind: str) -> str:
        """Its usual name may be that of another shader's golden. Then it gets a `+`."""
        folder = os.path.dirname(self.job.program.shaders[-1].file.path)
        stem = self._home.removesuffix(".png")
        while True:
            path = f"{stem}.{kind}.png"
            if not (places.is_named_after_a_shader(path, folder) or golden.is_golden(path)):
                return path
            stem += "+"


def _views(job: RenderJob, frame: Frame) -> Iterator[View]:
    for location in job.outputs:
        if location == min(job.outputs):
            view = golden.picture_view(job.picture(frame), frame.planes[location])
        else:
            view = golden.further_view(frame.planes[location])
        integers = frame.integers.get(location)
        yield view if integers is None else golden.with_integers(view, integers)


def _flatness(job: RenderJob, frame: Frame, views: list[View]) -> str:
    scene, picture = job.case.scene, views[0].picture
    if scene.allow_flat or not all(pictures.is_flat(each.picture) for each in views):
        return ""
    kind = "flat" if golden.drawn_pixels(picture, scene).any() else "blank"
    parts = [
        f"the picture is {kind}: every pixel is #{picture[0, 0].tobytes().hex()}",
        why_flat(job, frame),
        f"in {os.path.basename(scene_path(job.program))}, give it other uniforms or set"
        " `allow-flat = true`",
    ]
    return "; ".join(filter(None, parts))
