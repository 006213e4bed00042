"""Steps: what a visitor does with a page, one thing at a time."""

import string
from typing import Literal, NamedTuple

from shadertool.browser.tab import FRAME, BrowserTab

Action = Literal[
    "click", "dblclick", "contextmenu", "hover", "select", "key", "scroll", "drag", "resize"
]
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
}


class UserAction(NamedTuple):
    """One step of the proof, such as a click.

    `target` is a CSS selector, in which ` >> ` leads into a frame or a shadow root. `value` is what
    to select, a size such as `640x480`, or keys such as `w Control+z Space`.
    """

    action: Action
    target: str = ""
    value: str = ""
    runs_frames: bool = True  # if not, the page answers in the frames of a later step
    delay: float | None = None  # how far the clock moved for its timers, in an earlier run

    def __str__(self) -> str:
        value = self.value if len(self.value) <= 40 else f"{self.value[:36]} ..."
        return _WORDS[self.action].format(target=self.target, value=value)


async def perform(tab: BrowserTab, step: UserAction) -> UserAction:
    """Does the step, and runs the frames in which the page answers it.

    A step whose target is not there does nothing. The result repeats the step with the same clock.
    """
    await tab.call("beginStep", str(step))
    if step.action == "drag":
        await drag(tab)
        await release(tab)
    elif step.action == "resize":
        width, height = map(int, step.value.split("x"))
        await tab.in_time(tab.page.set_viewport_size({"width": width, "height": height}))
        await tab.call("awaitSize", width, height)
    else:
        await tab.call("act", step.action, step.target, step.value, KEY_CODES)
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
        await tab.in_time(tab.page.mouse.move(*path[0]))
        await tab.in_time(tab.page.mouse.down())
        for point in path[1:]:
            await tab.in_time(tab.page.mouse.move(*point))
            await tab.step(FRAME)
    return bool(path)


async def release(tab: BrowserTab) -> None:
    await tab.in_time(tab.page.mouse.up())
