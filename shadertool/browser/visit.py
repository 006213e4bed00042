"""What is done with every page, and the record of it."""

import base64
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from shadertool.browser import record
from shadertool.browser.controls import ControlExplorer
from shadertool.browser.record import PackedPixels, PageRun, Picture, Pixels, StackFrame
from shadertool.browser.steps import UserAction, drag, perform, perform_as_written, release
from shadertool.browser.tab import FRAME, BrowserTab

USE_PARTS = ("resources", "uses", "steps")  # of the injected script
# Milliseconds between frames. Some pages ignore a frame that comes a second after the last.
_MOMENTS = {
    "in the first frame": [FRAME],
    "after 1 second": [FRAME, FRAME, 450, 500],
    "after 2 seconds": [490, 510 - FRAME, FRAME],
}
LAST_MOMENT = sum(each for steps in _MOMENTS.values() for each in steps)
_LONGEST_FRAME = 990
_SECONDS_FOR_A_LATE_START = 30
_MOST_LATE_STARTS = 4  # that are waited for after steps


async def use(
    tab: BrowserTab,
    run: PageRun,
    steps: Sequence[UserAction] | None,
    avoided: Sequence[UserAction],
    is_brief: bool,
) -> None:
    """Runs some frames, drags the pointer, and does these steps, or else tries each control."""
    camera = _Camera(tab)
    await (_glance if is_brief else _watch)(tab, camera)
    tab.is_read_only = True  # a button may be one that orders or deletes something
    needs, late_starts = await tab.call("countNeeds"), _MOST_LATE_STARTS

    async def take(step: UserAction) -> None:
        nonlocal needs, late_starts
        run.steps.append(step)
        was_waiting = await tab.call("countPixels") == 0
        run.steps[-1] = await perform(tab, step)
        if step.runs_frames:
            if late_starts:
                late_starts -= await _wait_for_a_late_start(tab)
            await camera.take(f"after {step} (step {len(run.steps)})")
        if needs < (needs := await tab.call("countNeeds")) or was_waiting:
            run.steps_for_devices.append(step._replace(runs_frames=True))

    if steps is None:
        explorer = ControlExplorer(tab, avoided)
        async for step in explorer.steps():
            await take(step)
        run.untried = explorer.untried
    for step in steps or ():
        await take(step)
    await _finish(tab, run, camera)
    _fill_in_uses(run, await tab.call("reportUses"), tab)
    run.controls = sorted({each[3] for each in (await tab.call("findControls"))["controls"]})


async def follow(tab: BrowserTab, run: PageRun, steps: Sequence[UserAction]) -> None:
    """Does only the steps of one scenario, with a picture before them and after each."""
    camera, name = _Camera(tab), steps[0].value
    tab.is_read_only = True
    run.steps_for_devices = list(steps)
    await tab.step(FRAME)
    for number, step in enumerate(steps):
        run.steps.append(step)
        if number:
            await perform_as_written(tab, step)
        if number == len(steps) - 1:
            await _wait_for_a_late_start(tab)
        await camera.take(f"after {step} ({f'step {number} of ' if number else ''}`{name}`)")
    await _finish(tab, run, camera)
    _fill_in_uses(run, await tab.call("reportUses"), tab)


async def _watch(tab: BrowserTab, camera: "_Camera") -> None:
    for moment, steps in _MOMENTS.items():
        for milliseconds in steps:
            await tab.step(milliseconds)
        await camera.take(moment)
    await _wait_for_a_late_start(tab)
    if await drag(tab):
        await camera.take("during the drag")
        await release(tab)
    await tab.step(FRAME)
    await tab.step(FRAME)
    await camera.take("after the drag")


async def _glance(tab: BrowserTab, camera: "_Camera") -> None:
    """The same two seconds in three frames, with no drag."""
    for moment, steps in _MOMENTS.items():
        await tab.step(min(sum(steps), _LONGEST_FRAME))
        await _wait_for_a_late_start(tab)
        await camera.take(moment)


async def _wait_for_a_late_start(tab: BrowserTab) -> bool:
    """Whether there was anything to wait for."""
    for second in range(_SECONDS_FOR_A_LATE_START):
        if not await tab.call("isYetToDraw"):
            return second > 0
        await tab.step(1000)
    return True


async def _finish(tab: BrowserTab, run: PageRun, camera: "_Camera") -> None:
    _fill_in(run, await tab.call("report"), tab)
    run.pictures = _named(camera.pictures, run)


def unpacked(data: str) -> bytes:
    return zlib.decompress(base64.b64decode(data))


class _Camera:
    def __init__(self, tab: BrowserTab) -> None:
        self._tab = tab
        self._last: dict[int, PackedPixels] = {}
        self.pictures: list[Picture] = []

    async def take(self, moment: str) -> None:
        flat_canvases = 0
        for taken in await self._tab.call("takePictures"):
            context = taken.get("context")
            if "data" in taken:
                data = base64.b64decode(taken["data"])
                packed = PackedPixels(data, taken["width"], taken["height"], context is not None)
            else:
                packed = self._last[context]
            pixels = packed.unpacked()
            if context is None:
                flat_canvases += 1
                name = f"#{taken['id']}" if taken["id"] else f"2D canvas {flat_canvases}"
                self.pictures.append(
                    Picture(name, moment, packed, None, _is_flat(pixels), taken["isCopy"])
                )
            else:
                self._last[context] = packed
                is_blank = not taken["hasDrawnToCanvas"] or _shows_only(pixels, taken["background"])
                self.pictures.append(Picture("", moment, packed, context, is_blank))


def _is_flat(pixels: Pixels) -> bool:
    words = pixels.view(np.uint32)
    return bool((words == words[:1, :1]).all())


def _shows_only(pixels: Pixels, background: Sequence[float]) -> bool:
    """Flat black counts too: it is what a shader draws when its inputs are missing."""
    if not _is_flat(pixels):
        return False
    colour = pixels[0, 0, :3]
    return not colour.any() or bool(np.abs(colour - np.clip(background[:3], 0, 1) * 255).max() <= 1)


def _named(pictures: list[Picture], run: PageRun) -> list[Picture]:
    """Numbers only the canvases that show something, since a test for WebGL may come and go."""
    shown = sorted({each.context for each in pictures if each.context is not None})
    names: list[str] = []
    for number, index in enumerate(shown, 1):
        context = run.contexts[index]
        if not context.canvas or context.canvas in names:
            context.canvas = f"canvas {number}"
        names.append(context.canvas)
    for context in run.contexts:
        context.canvas = context.canvas or "an unseen canvas"
    return [
        each if each.context is None else replace(each, canvas=run.contexts[each.context].canvas)
        for each in pictures
    ]


def _placer(tab: BrowserTab) -> Callable[[dict[str, Any]], dict[str, Any]]:
    """A function that turns the addresses in a record's stack into places in files."""

    @cache
    def path_of(address: str) -> str | None:
        return address if address.startswith("webpack") else tab.site.path_of(address)

    def placed(fields: dict[str, Any]) -> dict[str, Any]:
        found = [(path_of(address), line, column) for address, line, column in fields["stack"]]
        return fields | {"stack": [StackFrame(path, *place) for path, *place in found if path]}

    return placed


def _fill_in_uses(run: PageRun, report: dict[str, Any], tab: BrowserTab) -> None:
    placed = _placer(tab)
    for fields in report["textures"]:
        fields["uploads"] = [record.Upload(**placed(each)) for each in fields["uploads"]]
        fields["linear_filters"] = [placed(each)["stack"] for each in fields["linear_filters"]]
        run.textures.append(record.TextureUse(**fields))
    run.members = [record.MemberUse(**placed(each)) for each in report["members"]]
    run.hazards = [record.Hazard(**placed(each)) for each in report["hazards"]]


def _fill_in(run: PageRun, report: dict[str, Any], tab: BrowserTab) -> None:
    placed = _placer(tab)
    for fields in map(placed, report["contexts"]):
        identifier = fields.pop("id")
        fields["extensions"] = [record.ExtensionRequest(**placed(e)) for e in fields["extensions"]]
        fields["storage"] = [record.Allocation(**placed(each)) for each in fields["storage"]]
        run.contexts.append(record.CanvasContext(identifier and f"#{identifier}", **fields))
    run.shaders = [record.CompiledShader(**placed(each)) for each in report["shaders"]]
    for fields in map(placed, report["programs"]):
        stages = {stage: run.shaders[fields[stage]] for stage in ("vertex", "fragment")}
        fields["lookups"] = [record.LocationQuery(**placed(each)) for each in fields["lookups"]]
        fields["nan_uniforms"] = [record.NanUniform(**placed(e)) for e in fields["nan_uniforms"]]
        run.programs.append(record.LinkedProgram(**fields | stages))
    run.readings = [record.Readback(**placed(each)) for each in report["readings"]]
    run.problems = [record.Problem(**placed(each)) for each in report["problems"]]
    for problem in run.problems:
        if problem.kind == "gl":
            problem.message = _explanation(problem.subject, tab.webgl_warnings) or problem.message
        # The compiler quotes the token that it stopped at, even if that is a line end.
        problem.message = problem.message.replace("'\n'", "''")
    run.unwatched = report["unwatched"]
    for address in report["addresses"]:
        tab.note_refusal(address)


def _explanation(subject: str, warnings: list[str]) -> str | None:
    """`getError` gives only a code. The reason is in the browser's console."""
    code, _, call = subject.partition(" ")
    for warning in warnings:
        if code in warning and call.lower() in warning.lower():
            return warning[warning.index(code) :].strip()
    return None
