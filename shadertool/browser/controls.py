"""Finds the controls of an open page, and gives the steps that try each of them."""

import re
from collections.abc import AsyncIterator, Collection, Iterator

from shadertool.browser.steps import KEY_CODES, UserAction
from shadertool.browser.tab import BrowserTab

MOST_STEPS = 100
# Drawing in software is slow. Past this many pixels, several steps share their frames.
_MOST_PIXELS = 60_000_000
_STEPS_THAT_SHARE_FRAMES = 10
_KEYBOARD = -1  # its number among the controls
_LITERAL = r"""(?:["'`](?P<text>[^"'`\n]{1,12})["'`]|\b(?P<code>\d{1,3})\b)"""
# Outside a listener, a literal counts only where it is compared with a key or looked up as one.
_KEY_TEST = re.compile(
    rf"(?i)(?:(?:key|code|which)\w*(?:\(\))?\s*(?:[=!]==?|[\[(])\s*|\bcase\s+){_LITERAL}"
)
_KEY_EVENT = re.compile(r"(?i)key(?:down|up|press)")
_MODIFIERS = {"ctrlKey": "Control", "shiftKey": "Shift", "altKey": "Alt"}


class ControlExplorer:
    """Looks again after each step, since one control may bring up others."""

    def __init__(self, tab: BrowserTab, avoided: Collection[UserAction]) -> None:
        self._tab, self._avoided = tab, avoided
        self._done: set[UserAction] = set()
        self._worked: set[tuple[int, str, str]] = set()  # a control's number, action and value
        self._repeats: list[tuple[int, UserAction]] = []
        self.untried: list[UserAction] = []  # what was avoided, or past the budget

    async def steps(self) -> AsyncIterator[UserAction]:
        last_pixel = await self._tab.call("countPixels") + _MOST_PIXELS
        while (waiting := await self._waiting()) and len(self._done) < MOST_STEPS:
            number, step = waiting[0]
            self._done.add(step)
            self._worked.add((number, step.action, step.value))
            is_cheap = await self._tab.call("countPixels") < last_pixel
            is_due = len(self._done) % _STEPS_THAT_SHARE_FRAMES == 0
            shaders = await self._tab.call("countShaders")
            yield step._replace(runs_frames=is_cheap or is_due)
            # A button such as "next effect" is pressed for as long as it brings new shaders.
            if step.action == "click" and await self._tab.call("countShaders") > shaders:
                self._repeats.append((number, step._replace(value=str(len(self._done)))))
        self.untried = [*self._avoided, *(step for _, step in waiting)]
        if self._done and await self._tab.call("countPixels") < last_pixel:
            yield UserAction("drag")  # with the tool or the scene that the controls have chosen
        width, height = self._tab.site.hosting.window
        yield UserAction("resize", value=f"{width * 4 // 5}x{height * 13 // 15}")

    async def _waiting(self) -> list[tuple[int, UserAction]]:
        """Each control gets its first step before any gets its second."""
        found = await self._tab.call("findControls")
        ranked = [(rank, number, UserAction(*step)) for rank, number, *step in found["controls"]]
        ranked += [(rank, *each) for rank, each in enumerate(self._repeats, 1)]
        if listeners := found["keyListeners"]:
            keys = _key_steps(listeners, self._tab.site.scripts_with(_KEY_EVENT))
            ranked += [(rank, _KEYBOARD, step) for rank, step in keys]
        return [
            (number, step)
            for _, number, step in sorted(ranked, key=lambda each: each[0])
            if step not in (*self._done, *self._avoided)
            and (number, step.action, step.value) not in self._worked
        ]


def _key_steps(listeners: list[str], scripts: list[str]) -> Iterator[tuple[int, UserAction]]:
    """A step for each key that the page names, and one that presses all the others in turn."""
    literals = [each for text in listeners for each in re.finditer(_LITERAL, text)]
    literals += [each for text in scripts for each in _KEY_TEST.finditer(text)]
    named = list(dict.fromkeys(key for each in literals for key in _keys_meant_by(each)))
    for at, key in enumerate(named):
        yield at // 8, UserAction("key", value=key)
    if others := [each for each in KEY_CODES if each not in named]:
        yield 1, UserAction("key", value=" ".join(others))
    for flag, modifier in _MODIFIERS.items():
        if named and any(flag in each for each in listeners):
            yield 1, UserAction("key", value=" ".join(f"{modifier}+{each}" for each in named))


def _keys_meant_by(literal: re.Match[str]) -> list[str]:
    if literal["code"]:
        code = int(literal["code"])
        by_key = [name for name, each in KEY_CODES.items() if each == code]
        # `keypress` gives the code of the character, and the other events that of the key.
        return [*by_key, chr(code)] if chr(code).islower() and code < 128 else by_key
    text = (
        "Space" if literal["text"] == " " else re.sub(r"^(?:Key|Digit)(?=.$)", "", literal["text"])
    )
    if text in KEY_CODES or (len(text) == 1 and text.isascii() and text.isprintable()):
        return [text.lower() if literal["text"].startswith("Key") else text]
    return []
