"""The goldens of an application: what each canvas showed at each moment of each scenario."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
import numpy as np

from shadertool.app import shader_use
from shadertool.app.running import AppRunner, ScenarioRun
from shadertool.browser.comparison import notes_on, why_no_proof
from shadertool.browser.record import Picture, Pixels
from shadertool.errors import InputError, WriteError
from shadertool.project.config import shortest
from shadertool.rendering import pictures
from shadertool.rendering.scene import Scene
from shadertool.source.files import all_files_under, names_in, read_source
from shadertool.source.finding import Finding
from shadertool.source.spelling import listed
from shadertool.verify.goldens import golden, places
from shadertool.verify.goldens.case import CaseResult
from shadertool.verify.goldens.golden import Golden, PictureDifference, View
from shadertool.writing.writer import Writer, is_picture

INDEX = "goldens.json"
_MOST_NAMED = 8


@dataclass
class GoldenIndex:
    """What the folder of one scenario holds."""

    canvases: dict[str, dict[str, str]]  # for each canvas, the file of each moment
    shaders: list[str] = field(default_factory=list)  # a digest of each piece of their text


class RunTestOptions(NamedTuple):
    writer: Writer
    update: bool = False
    prune: bool = False
    tolerance: int | None = None
    allowed_share: float | None = None


def store_of(runner: AppRunner) -> str:
    folder = runner.app.folder
    layout = places.layout_of(os.path.join(folder, "_"), runner.configuration)
    return shortest(os.path.join(layout.folder_for(folder), places.RUNS))


class ScenarioCase:
    """One run, held against the goldens in its folder."""

    def __init__(self, runner: AppRunner, ran: ScenarioRun, order: RunTestOptions) -> None:
        self._runner, self._ran, self._order = runner, ran, order
        name = ran.page.removesuffix(".html") + (f"@{ran.scenario}" if ran.scenario else "")
        self.folder = os.path.join(store_of(runner), *name.split("/"))
        self._index_path = os.path.join(self.folder, INDEX)
        self._renderer = f"Chromium {runner.browser.version().partition('.')[0]}"
        self._bound = os.path.commonpath([runner.app.folder, os.path.abspath(self.folder)])

    def results(self, errors: list[Finding]) -> list[CaseResult]:
        """One for each canvas, or one for the whole run if that shows nothing or has errors."""
        try:
            return list(self._results(errors))
        except InputError as error:
            return [CaseResult(self._ran.label, "error", [str(error)])]

    def _results(self, errors: list[Finding]) -> Iterator[CaseResult]:
        run, label, stored = self._ran.run, self._ran.label, self._stored()
        shown = _pictures_by_canvas(run.pictures)
        digests = shader_use.digests(self._runner.sources, run)
        if errors:
            yield CaseResult(label, "failed", ["it has errors"], errors)
            return
        if reason := why_no_proof(run) or (None if shown else "no canvas shows anything"):
            is_asked_for = self._ran.scenario or self._runner.app.pages
            is_idle = not (stored or is_asked_for or run.contexts or run.failure or run.unwatched)
            yield CaseResult(
                label, "skipped" if is_idle else "failed", [reason, *_causes(stored, digests)]
            )
            return
        self._remove(
            each for each in names_in(self.folder) if re.search(r"\.(actual|diff)\.png$", each)
        )
        known = stored.canvases if stored else {}
        results = {
            canvas: self._compared(canvas, shown.get(canvas, []), known.get(canvas))
            for canvas in [*shown, *(each for each in known if each not in shown)]
        }
        if self._order.update:
            self._write(shown, known, results, sorted(digests))
        for result in results.values():
            result.caveats = notes_on(run)
            if result.status == "failed":
                result.notes += _causes(stored, digests)
            yield result

    def _stored(self) -> GoldenIndex | None:
        if not os.path.exists(self._index_path):
            return None
        try:
            return read_index(self._index_path)
        except InputError:
            if self._order.update:
                return None
            raise

    def _compared(
        self, canvas: str, taken: list[Picture], files: dict[str, str] | None
    ) -> CaseResult:
        result = CaseResult(f"{self._ran.label} {canvas}")
        moments = [each.moment for each in taken]
        change, expected = None, ""
        if files is None:
            missing = "there is no golden yet; look at the picture, then run with --update"
            change = PictureDifference(missing, _view(taken[-1].pixels).picture)
        elif not taken:
            result.problems.append(
                "this canvas now shows nothing; --update --prune removes its goldens"
            )
        elif files.keys() != set(moments):
            odd = next(
                (e for e in [*moments, *files] if (e in files) != (e in moments)), moments[0]
            )
            text = f"the run no longer has the steps of its goldens; they part {odd}"
            change = PictureDifference(text, _view(taken[-1].pixels).picture)
        else:
            changes = self._changes(taken, files)
            if changes:
                moment, change = next(iter(changes.items()))
                more = f" ({len(changes)} of {len(taken)} pictures differ)" * (len(taken) > 1)
                change = change._replace(text=f"{moment}, {change.text}{more}")
            expected = os.path.join(self.folder, files[moment if changes else moments[-1]])
        if os.path.isfile(expected):
            result.images["expected"] = expected
        if change:
            result.problems.append(change.text)
            for kind, picture in (("actual", change.actual), ("diff", change.marked)):
                if picture is not None and not self._order.update:
                    self._leave(result, canvas, kind, picture)
        if result.problems:
            result.status, result.may_be_accepted = "failed", bool(files and taken)
        return result

    def _changes(self, taken: list[Picture], files: dict[str, str]) -> dict[str, PictureDifference]:
        found = {}
        for picture in taken:
            view, (height, width) = _view(picture.pixels), picture.pixels.shape[:2]
            background = [each / 255 for each in _commonest(picture.pixels)]
            scene = Scene(size=(width, height), background=background)
            if self._order.tolerance is not None:
                scene.tolerance = self._order.tolerance
            if self._order.allowed_share is not None:
                scene.allowed_share = self._order.allowed_share
            try:
                change = Golden(os.path.join(self.folder, files[picture.moment])).change(
                    view, scene, self._renderer
                )
            except InputError as error:
                change = PictureDifference(str(error), view.picture)
            if change:
                found[picture.moment] = change
        return found

    def _leave(self, result: CaseResult, canvas: str, kind: str, picture: Pixels) -> None:
        path, writer = os.path.join(self.folder, f"{_stem(canvas)}.{kind}.png"), self._order.writer
        try:
            writer.commit([writer.output(path, pictures.png(picture), is_picture, self._bound)])
            result.images[kind] = path
        except WriteError as error:
            result.notes.append(str(error))

    def _write(
        self,
        shown: dict[str, list[Picture]],
        known: dict[str, dict[str, str]],
        results: dict[str, CaseResult],
        digests: list[str],
    ) -> None:
        """A canvas that passed keeps its files. A picture that comes again is stored once."""
        index, fresh = GoldenIndex({}, digests), dict[str, bytes]()
        if not self._order.prune:
            index.canvases = {each: files for each, files in known.items() if each not in shown}
            results = {each: result for each, result in results.items() if each in shown}
        for canvas, taken in shown.items():
            if results[canvas].status == "passed":
                index.canvases[canvas] = known[canvas]
                continue
            names: dict[tuple[object, bytes], str] = {}
            for number, picture in enumerate(taken, 1):
                key = picture.pixels.shape, picture.pixels.tobytes()
                if key not in names:
                    names[key] = f"{_stem(canvas)}.{number:02}.png"
                    fresh[names[key]] = golden.encoded(_view(picture.pixels), self._renderer)
                index.canvases.setdefault(canvas, {})[picture.moment] = names[key]
        fresh[INDEX] = (json.dumps(vars(index), indent=1) + "\n").encode()
        writer = self._order.writer
        writer.commit(
            writer.output(os.path.join(self.folder, name), data, _is_ours, self._bound)
            for name, data in fresh.items()
        )
        self._remove(_files_of(known) - _files_of(index.canvases))
        for canvas, result in results.items():
            if result.status == "failed":
                result.status, result.problems, result.may_be_accepted = "written", [], False
                last = [*index.canvases.get(canvas, {}).values()][-1:]
                result.images = {"expected": os.path.join(self.folder, last[0])} if last else {}
                result.notes.append(
                    f"{'wrote' if last else 'removed'} its goldens in {self.folder}"
                )

    def _remove(self, names: Iterator[str] | set[str]) -> None:
        for name in names:
            with suppress(WriteError):
                self._order.writer.remove(os.path.join(self.folder, name), self._bound)


def read_index(path: str) -> GoldenIndex:
    """Raises InputError."""
    try:
        index = msgspec.json.decode(read_source(path).text.removeprefix("\ufeff"), type=GoldenIndex)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"{path}: cannot be read: {error}; --update writes it anew") from None
    if not all(re.fullmatch(r"[\w%-]+\.\d+\.png", each) for each in _files_of(index.canvases)):
        raise InputError(f"{path}: names a file that is no golden; --update writes it anew")
    return index


def unclaimed(runner: AppRunner, claimed: list[str], pruner: Writer | None) -> Iterator[CaseResult]:
    """A failure for the goldens of each scenario that is gone, unless `pruner` removes them."""
    for folder, name in map(os.path.split, list(all_files_under(store_of(runner)))):
        if name != INDEX or os.path.abspath(folder) in map(os.path.abspath, claimed):
            continue
        if pruner is None:
            yield CaseResult(
                folder, "failed", ["no page or scenario drew these goldens; --prune removes them"]
            )
            continue
        for each in [*_files_of(read_index(os.path.join(folder, INDEX)).canvases), INDEX]:
            pruner.remove(os.path.join(folder, each), store_of(runner))
        yield CaseResult(folder, "written", notes=["removed these goldens"])


def _is_ours(real: str) -> bool:
    return is_picture(real) or os.path.basename(real) == INDEX


def _files_of(canvases: dict[str, dict[str, str]]) -> set[str]:
    return {name for files in canvases.values() for name in files.values()}


def _causes(stored: GoldenIndex | None, digests: dict[str, str]) -> list[str]:
    if stored is None or not digests:
        return []
    if changed := shader_use.changed_since(stored.shaders, digests):
        return [f"changed since the goldens were written: {listed(changed, _MOST_NAMED)}"]
    if len(digests) < len(stored.shaders):
        return ["some shader text that drew the goldens is no longer drawn with"]
    return ["no shader's text has changed since the goldens were written"]


def _pictures_by_canvas(taken: list[Picture]) -> dict[str, list[Picture]]:
    """The canvases that show something. Plain 2D ones hold text, which differs between machines."""
    drawn = [each for each in taken if not each.blank]
    of_webgl = {each.canvas for each in drawn if each.context is not None or each.is_copy}
    wanted = sorted(of_webgl or {each.canvas for each in drawn})
    return {name: [each for each in taken if each.canvas == name] for name in wanted}


def _view(pixels: Pixels) -> View:
    return golden.picture_view(
        np.ascontiguousarray(pixels[..., :3]), np.asarray(pixels / 255, np.float32)
    )


def _commonest(pixels: Pixels) -> list[int]:
    sample = np.ascontiguousarray(pixels[::4, ::4]).view(np.uint32)
    colours, counts = np.unique(sample, return_counts=True)
    return list(colours[counts.argmax()].tobytes())


def _stem(canvas: str) -> str:
    """A file's name for the canvas. Two ids never share one."""
    if not canvas.startswith("#"):
        return canvas.replace(" ", "-")
    odd = r"\W" if re.fullmatch(r"#(2D-)?canvas-\d+", canvas) else r"[^\w-]"
    return re.sub(odd, lambda found: f"%{ord(found[0]):x}", canvas[1:], flags=re.ASCII)[:100]
