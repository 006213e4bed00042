"""The tabs of a Shadertoy project, and what is plugged into each."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from shadertool.source.diagnostic import Diagnostic
from shadertool.source.excerpt import Excerpt
from shadertool.source.text import Span

BUFFERS = ("buffer-a", "buffer-b", "buffer-c", "buffer-d")
CUBE, IMAGE, COMMON, SOUND = "cube-a", "image", "common", "sound"
_TAB_NAME = re.compile(r"(image|common|sound)|(?:buf|buffer)[ _-]?([a-d])|cube(?:map)?[ _-]?a")


class Channel(NamedTuple):
    """What is plugged into one `iChannel`."""

    number: int
    kind: str  # the site's word: buffer, texture, cubemap, volume, keyboard, music and so on
    source: str  # the name of a tab, or the address of one of the site's media
    filter: str = "linear"
    wrap: str = "clamp"
    flip: bool = True
    srgb: bool = False


@dataclass(eq=False, repr=False)
class Tab:
    name: str
    path: str
    program: str  # the name of its program in that file
    project: dict[str, Tab]  # all the tabs, by name
    channels: list[Channel] | None = None  # None in a folder, where nothing records them
    code: Excerpt | None = None
    samplers: dict[str, str] = field(default_factory=dict)

    @property
    def kind(self) -> str:
        """image, buffer, cube or sound."""
        return self.name.partition("-")[0]

    @property
    def title(self) -> str:
        return self.name.replace("-", " ").title()

    def is_in_common(self, span: Span) -> bool:
        common = self.project.get(COMMON)
        return common is not None and common._line_of(span) is not None

    def located(self, diagnostic: Diagnostic) -> Diagnostic:
        if not (found := self.line_in_export(diagnostic.span)):
            return diagnostic
        hint = f"{diagnostic.hint}\nthis is line {found[1]} of {found[0]}"
        return diagnostic._replace(hint=hint.strip())

    def line_in_export(self, span: Span) -> tuple[str, int] | None:
        """A tab's title and a line in it. In an export, a whole tab is one line of the file."""
        for tab in self.project.values() if self.channels is not None else ():
            if line := tab._line_of(span):
                return tab.title, line
        return None

    def _line_of(self, span: Span) -> int | None:
        if self.code is None:
            return None
        whole = self.code.span(0, len(self.code.text))
        if span.file is not whole.file or not whole.start <= span.start <= whole.end:
            return None
        before = [each for each in self.code.segments if each.end <= span.start]
        return 1 + sum(each.text.count("\n") for each in before)


def tab_name(text: str) -> str | None:
    """`buffer-a` for `Buffer A`, `bufferA` or `buf_a`."""
    found = _TAB_NAME.fullmatch(text.strip().lower())
    if not found:
        return None
    return found[1] or (f"buffer-{found[2]}" if found[2] else CUBE)
