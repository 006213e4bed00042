"""Scenarios: the steps that an author writes down, so that a run reaches their shaders."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from shadertool.browser.steps import KEY_CODES, Action, UserAction
from shadertool.errors import ConfigError
from shadertool.source.spelling import did_you_mean

_LONGEST_WAIT, _MOST_FRAMES, _LARGEST_WINDOW = 3600, 100_000, 8192
_MODIFIER = r"^(?:Control|Shift|Alt)\+"
# Each kind of step, with the other keys that it takes.
_DETAILS = {
    "click": ("at",),
    "hover": ("at",),
    "drag": ("at", "to"),
    "scroll": ("by",),
    "select": ("value",),
    "type": ("value",),
    "key": ("hold",),
    "wait": (),
    "frames": (),
    "resize": (),
}


@dataclass
class StepSettings:
    click: str | None = None
    """Clicks the middle of this element."""
    hover: str | None = None
    """Points at the middle of this element."""
    drag: str | None = None
    """Drags a little on this element."""
    scroll: str | None = None
    """Turns the wheel over this element."""
    select: str | None = None
    """Sets this select, slider or other input to `value`."""
    type: str | None = None
    """Types `value` over the text of this field."""
    key: str | None = None
    """Presses a key, such as `w`, `Enter`, `ArrowUp`, `Space` or `Control+z`."""
    wait: float | str | None = None
    """Lets so many seconds pass, at four frames a second, or waits until an element is visible."""
    frames: int | None = None
    """Draws so many frames, at 60 a second, for a simulation that counts them."""
    resize: str | None = None
    """Resizes the window, as in `"400x300"`."""
    value: str | int | float | None = None
    """The value for `select` or `type`."""
    at: tuple[float, float] | None = None
    """The pixel `[x, y]` of the element at which `click`, `hover` or `drag` starts."""
    to: tuple[float, float] | None = None
    """The pixel at which `drag` ends."""
    by: float | None = None
    """How many pixels `scroll` moves."""
    hold: float | None = None
    """How many seconds `key` is held down."""


@dataclass
class ScenarioSettings:
    steps: list[StepSettings] = field(default_factory=list)
    """What is done after the page has loaded."""
    page: str = ""
    """The page, as in `demo.html?level=2`. By default the scenario is for all the listed `pages`,
    or else for `index.html`, or else for every page."""


class Scenario(NamedTuple):
    name: str
    page: str  # from the served folder; empty if it names none
    steps: tuple[UserAction, ...]  # the first one loads the page


def scenario_of(name: str, written: ScenarioSettings, where: str) -> Scenario:
    if not re.fullmatch(r"\w[\w -]*", name):
        raise ConfigError(f"{where}` must be named with letters, digits and dashes")
    page = re.split(r"[?#]", written.page)[0]
    steps = [_step(each, f"{where}.steps[{at}]`") for at, each in enumerate(written.steps)]
    load = UserAction("scenario", written.page.removeprefix(page), name)
    return Scenario(name, page.lstrip("/"), (load, *steps))


def size_of(text: str, what: str) -> tuple[int, int]:
    sides = re.fullmatch(r"([1-9]\d{1,3})x([1-9]\d{1,3})", text)
    if not sides or max(map(int, sides.groups())) > _LARGEST_WINDOW:
        raise ConfigError(f'{what} must be like "640x480", not "{text}"')
    return int(sides[1]), int(sides[2])


def _step(written: StepSettings, where: str) -> UserAction:
    given = {key: value for key, value in vars(written).items() if value is not None}
    kinds = [key for key in given if key in _DETAILS]
    if len(kinds) != 1:
        raise ConfigError(f"{where} needs exactly one of {', '.join(_DETAILS)}")
    (kind,) = kinds
    if others := sorted(given.keys() - {kind, *_DETAILS[kind]}):
        raise ConfigError(f"{where}: `{others[0]}` does not go with `{kind}`")
    subject = given[kind]
    if subject == "":
        raise ConfigError(f"{where}: `{kind}` is empty")
    if kind in ("select", "type") and written.value is None:
        raise ConfigError(f"{where} needs a `value`")
    if kind == "drag" and bool(written.at) != bool(written.to):
        raise ConfigError(f"{where} needs both `at` and `to`, or neither")
    if kind == "wait" and isinstance(subject, str):
        return UserAction("wait for", subject)
    if kind == "wait":
        return UserAction("wait", amount=_within(subject, _LONGEST_WAIT, where))
    if kind == "frames":
        return UserAction("frames", amount=_within(subject, _MOST_FRAMES, where))
    if kind == "resize":
        size_of(subject, where)
        return UserAction("resize", value=subject)
    if kind == "key":
        keys = " ".join(_key(each, where) for each in subject.split() or ["Space"])
        return UserAction(
            "key", value=keys, amount=_within(written.hold or 0, _LONGEST_WAIT, where)
        )
    action: Action = kind  # type: ignore[assignment]
    points = tuple(filter(None, (written.at, written.to)))
    value = "" if written.value is None else str(written.value)
    amount = written.by or (100 if kind == "scroll" else 0)
    return UserAction(action, subject, value, points=points, amount=amount)


def _key(chord: str, where: str) -> str:
    name = re.sub(_MODIFIER, "", chord)
    if len(name) > 1 and name not in KEY_CODES:
        raise ConfigError(f"{where}: there is no key `{name}`{did_you_mean(name, KEY_CODES)}")
    return chord


def _within(amount: float, most: int, where: str) -> float:
    if not 0 <= amount <= most:
        raise ConfigError(f"{where} takes a number from 0 to {most:,}")
    return amount
