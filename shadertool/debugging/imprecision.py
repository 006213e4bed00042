"""Finds the first line whose value in 16-bit `mediump` is far from that in `highp`."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from shadertool.debugging.recording import Invocation, Recorded, Scalar, TraceStep
from shadertool.debugging.tracing import Spot, drawn, scene_of, topmost, trace
from shadertool.errors import RenderError
from shadertool.rendering import pictures
from shadertool.rendering.pictures import Pixels
from shadertool.scenes.job import RenderJob

# Rounding to 16 bits is off by 0.05%, so this is far more than some roundings add up to.
_RELATIVE, _ABSOLUTE = 0.02, 0.01
_VERTICES = range(4096)


class Imprecision(NamedTuple):
    spot: Spot
    full: TraceStep
    phone: TraceStep | None  # None where the phone takes another path

    def __str__(self) -> str:
        site = self.full.site
        if not self.phone:
            return f"{site.place}: the code takes another path in mediump, at {self.spot}"
        what = f"`{site.name}` returns" if site.kind == "return" else f"`{site.name}` is"
        return (
            f"{site.place}: {what} {self.phone.text} in mediump and {self.full.text} in highp,"
            f" at {self.spot}"
        )


def first_imprecision(job: RenderJob, full: Pixels, phone: Pixels) -> Imprecision | None:
    """It looks where the pictures differ: in each pass in turn, first at vertices."""
    if not pictures.difference(full, phone, job.case.scene.tolerance).share:
        return None
    try:
        for name, pixel in _differing_pixels(job, full, phone):
            program = job.parts[name].program
            spots = [Spot(name, pixel)] if program.fragment else []
            if (
                program.vertex
                and {"mediump", "lowp"} & program.vertex.analysis.model.stream.words_in()
            ):
                spots.insert(0, Spot(name, vertices=_VERTICES))
            for spot in spots:
                if found := _at(job, spot):
                    return found
    except RenderError:
        pass  # the two pictures are still shown
    return None


def _differing_pixels(
    job: RenderJob, full: Pixels, phone: Pixels
) -> Iterator[tuple[str, tuple[int, int]]]:
    scene = job.case.scene
    if scene.passes:
        one, other = (
            drawn(job, lambda drawing: drawing._replace(keeps_passes=True), each).passes
            for each in (False, True)
        )
        for name in scene.passes:
            is_off = ~pictures.are_close(one[name], other[name], scene.tolerance)
            if is_off.any():
                yield name, pictures.amid(is_off)
    if not scene.show:
        yield "", pictures.most_different(full, phone)


def _at(job: RenderJob, spot: Spot) -> Imprecision | None:
    wanted, scene = Recorded(conditions=True), scene_of(job, spot.pass_name)
    full, phone = (trace(job, spot, wanted, each, is_compared=False) for each in (False, True))
    if spot.pixel:
        both = full and phone
        return _between(spot, topmost(full, scene), topmost(phone, scene)) if both else None
    on_a_phone = {each.vertex: each for each in phone}
    found = (
        _between(spot._replace(vertices=range(e.vertex, e.vertex + 1)), e, on_a_phone[e.vertex])
        for e in sorted(full, key=lambda each: each.vertex)
    )
    return min(filter(None, found), key=lambda each: each.full.site.place, default=None)


def _between(spot: Spot, full: Invocation, phone: Invocation) -> Imprecision | None:
    for one, other in zip(full.steps, phone.steps, strict=False):
        if one.site != other.site:
            return Imprecision(spot, other if other.site.kind == "loop-end" else one, None)
        if one.site.kind != "output" and _is_far(one.scalars, other.scalars):
            return Imprecision(spot, one, other)
    return None


def _is_far(full: tuple[Scalar, ...], phone: tuple[Scalar, ...]) -> bool:
    for one, other in zip(full, phone, strict=True):
        if not isinstance(one, float) and one != other:
            return True
        if math.isfinite(one) and not math.isclose(
            one, other, rel_tol=_RELATIVE, abs_tol=_ABSOLUTE
        ):
            return True
    return False
