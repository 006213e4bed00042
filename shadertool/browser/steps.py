"""Steps: what a visitor does with a page, one thing at a time."""

import math
import string
from collections.abc import Sequence
from typing import Literal, NamedTuple

from shadertool.browser.tab import FRAME, BrowserTab, PageFailed

Action = Literal[
    "click",
    "dblclick",
    "contextmenu",
    "hover",
    "select",
    "key",
    "scroll",
    "drag",
    "resize",
    "type",
    "wait",
    "wait for",
    "frames",
    "scenario",  # the page is loaded anew, and the steps of the scenario with this name follow
]
_FRAMES_PER_SECOND = 4  # while a scenario waits
_SECONDS_FOR_AN_ELEMENT = 30
_MOVES_IN_A_DRAG = 3
_NAMED_KEYS = {
    8: "Backspace",
    9: "Tab",
    13: "Enter",
    16: "Shift",
    17: "Control",
    18: "Alt",
    27: "Escape",
    32: "Space",
    33: "PageUp",
    34: "PageDown",
    35: "End",
    36: "Home",
    37: "ArrowLeft",
    38: "ArrowUp",
    39: "ArrowRight",
    40: "ArrowDown",
    46: "Delete",
    **{112 + at: f"F{at + 1}" for at in range(12)},
    **dict(zip((186, 187, 188, 189, 190, 191, 192, 219, 221), ";=,-./`[]", strict=True)),
}
_CHARACTERS = string.ascii_lowercase + string.digits
KEY_CODES = {name: code for code, name in _NAMED_KEYS.items()}
KEY_CODES |= {each: ord(each.upper()) for each in _CHARACTERS}
_WORDS: dict[Action, str] = {
    "click": "a click on {target}",
    "dblclick": "a double click on {target}",
    "contextmenu": "a right click on {target}",
    "hover": "pointing at {target}",
    "select": "setting {target} to `{value}`",
    "key": "pressing {value}",
    "scroll": "scrolling over {target}",
    "drag": "another drag",
    "resize": "resizing the window to {value}",
    "type": "typing `{value}` into {target}",
    "wait": "waiting {amount:g} s",
    "wait for": "waiting for {target}",
    "frames": "{amount:g} frames",
    "scenario": "loading the page",
}


class UserAction(NamedTuple):
    """One step of a run, such as a click.

    `target` is a CSS selector, in which ` >> ` leads into a frame or a shadow root. `value` is what
    to select, a size such as `640x480`, or keys such as `w Control+z Space`. `points` are
    pixels from the target's top left corner, and `amount` counts seconds, frames or pixels.
    """

    action: Action
    target: str = ""
    value: str = ""
    runs_frames: bool = True  # if not, the page answers in the frames of a later step
    delay: float | None = None  # how far the clock moved for its timers, in an earlier run
    points: tuple[tuple[float, float], ...] = ()
    amount: float = 0

    def __str__(self) -> str:
        value = self.value if len(self.value) <= 40 else f"{self.value[:36]} ..."
        if self.action == "drag" and self.target:
            return f"a drag on {self.target}"
        return _WORDS[self.action].format(target=self.target, value=value, amount=self.amount)


def is_scenario(steps: Sequence[UserAction] | None) -> bool:
    return bool(steps and steps[0].action == "scenario")


def by_scenario(steps: Sequence[UserAction]) -> list[Sequence[UserAction]]:
    starts = [at for at, each in enumerate(steps) if each.action == "scenario"]
    return [steps[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


async def perform_as_written(tab: BrowserTab, step: UserAction) -> None:
    """Does a step of a scenario. Its target has to appear, and the clock moves only as it says."""
    await tab.call("beginStep", str(step))
    if step.target:
        await _wait_for_target(tab, step)
    if step.action == "wait":
        await _wait(tab, step.amount)
    elif step.action == "frames":
        for _ in range(int(step.amount)):
            await tab.step(FRAME)
    elif step.action == "drag":
        await _drag_along(tab, await tab.call("pathOn", step.target, step.points, _MOVES_IN_A_DRAG))
        await release(tab)
    elif step.action == "type":
        await tab.call("act", "selectText", step.target)
        await tab.in_time(tab.page.keyboard.type(step.value))
        await tab.call("act", "change", step.target)
    elif step.action == "key" and await tab.call("isTyping"):
        for chord in step.value.split():
            await tab.in_time(tab.page.keyboard.press(chord))
    elif step.action != "wait for":
        if step.action == "click":
            await tab.call("act", "focus", step.target)
        await _act(tab, step)
    await tab.settle()
    if step.action == "key":
        await _wait(tab, step.amount)
    if step.action not in ("wait", "frames"):
        await tab.step(FRAME)
    await tab.call("releaseKey")


async def _wait(tab: BrowserTab, seconds: float) -> None:
    frames = math.ceil(seconds * _FRAMES_PER_SECOND)
    for _ in range(frames):
        await tab.step(seconds * 1000 / frames)


async def _wait_for_target(tab: BrowserTab, step: UserAction) -> None:
    for _ in range(_SECONDS_FOR_AN_ELEMENT * _FRAMES_PER_SECOND):
        lack = await tab.call("lackOf", step.action, step.target, step.value)
        if not lack:
            return
        if not await tab.call("isWaiting"):
            break
        await tab.step(1000 / _FRAMES_PER_SECOND)
    raise PageFailed(lack)


async def _act(tab: BrowserTab, step: UserAction) -> None:
    if step.action == "resize":
        width, height = map(int, step.value.split("x"))
        await tab.in_time(tab.page.set_viewport_size({"width": width, "height": height}))
        await tab.call("awaitSize", width, height)
    else:
        details = {"keyCodes": KEY_CODES, "points": step.points, "amount": step.amount}
        await tab.call("act", step.action, step.target, step.value, details)


async def perform(tab: BrowserTab, step: UserAction) -> UserAction:
    """Does the step, and runs the frames in which the page answers it.

    A step whose target is not there does nothing. The result repeats the step with the same clock.
    """
    await tab.call("beginStep", str(step))
    if step.action == "drag":
        await drag(tab)
        await release(tab)
    else:
        await _act(tab, step)
    await tab.settle()
    if step.runs_frames:
        await tab.step(FRAME)
    await tab.call("releaseKey")
    if step.runs_frames and step.delay is None:
        step = step._replace(delay=await tab.call("delayOfAnswer"))
    if step.delay:
        await tab.step(step.delay)
    return step


async def drag(tab: BrowserTab) -> bool:
    """Presses the pointer on the main canvas, and moves it. False if there is no canvas."""
    path = await tab.call("dragPath")
    if path:
        await _drag_along(tab, path)
    return bool(path)


async def _drag_along(tab: BrowserTab, path: list[list[float]]) -> None:
    await tab.call("setDragging", True)
    await tab.in_time(tab.page.mouse.move(path[0][0], path[0][1]))
    await tab.in_time(tab.page.mouse.down())
    for x, y in path[1:]:
        await tab.in_time(tab.page.mouse.move(x, y))
        await tab.step(FRAME)


async def release(tab: BrowserTab) -> None:
    await tab.in_time(tab.page.mouse.up())
    await tab.call("setDragging", False)
