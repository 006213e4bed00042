"""Devices that lack optional extensions. A changed page has to run on those that ran it before."""

from collections.abc import Iterator
from typing import NamedTuple

from shadertool.browser.comparison import why_no_proof
from shadertool.browser.record import PageRun

_FLOAT_TARGETS = ("EXT_color_buffer_float", "WEBGL_color_buffer_float", "EXT_float_blend")
_HALF_FLOAT_TARGETS = ("EXT_color_buffer_half_float",)
# These tell the page about the browser, and change nothing that it draws.
_NOT_FOR_DRAWING = ("debug", "lose_context", "parallel_shader_compile")


class LimitedDevice(NamedTuple):
    lacks: tuple[str, ...] = ()  # extensions
    cannot_draw_into: tuple[str, ...] = ()  # "float", "half-float"

    def __str__(self) -> str:
        if self.cannot_draw_into:
            return f"a device that cannot draw into {' or '.join(self.cannot_draw_into)} textures"
        return f"a device without {', '.join(self.lacks)}"

    def runs(self, run: PageRun) -> bool:
        """Whether the page works there. WebGL 1 draws into floats unasked, so we have to look."""
        is_too_much = any(each.drawn_as in self.cannot_draw_into for each in run.textures)
        return not (is_too_much or why_no_proof(run))


def devices_for(before: PageRun, after: PageRun) -> Iterator[LimitedDevice]:
    """The devices on which the changed page would not get all that it asks for."""
    asked = {each.name for context in after.contexts for each in context.extensions if each.granted}
    has_moved = any(context.version == 1 for context in before.contexts)
    targets = {*_FLOAT_TARGETS, *_HALF_FLOAT_TARGETS}
    if has_moved and not asked.isdisjoint(_FLOAT_TARGETS):
        yield LimitedDevice(_FLOAT_TARGETS, ("float",))
    if has_moved and not asked.isdisjoint(targets):
        yield LimitedDevice((*_FLOAT_TARGETS, *_HALF_FLOAT_TARGETS), ("float", "half-float"))
    others = [e for e in sorted(asked - targets) if not any(part in e for part in _NOT_FOR_DRAWING)]
    if others:
        yield LimitedDevice(tuple(others))
