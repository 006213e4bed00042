"""Draws originals beside their ports, and keeps count of what that shows."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from shadertool.errors import RenderError, ShaderError
from shadertool.glsl.preprocess.branches import Overrides
from shadertool.glsl.variants import describe
from shadertool.rendering import pictures
from shadertool.rendering.desktop import as_desktop_glsl
from shadertool.rendering.drawing import Drawing, Frame, NoRenderer, Refused
from shadertool.rendering.pictures import Mask, Pixels
from shadertool.rendering.renderer import Renderer, renderer
from shadertool.rendering.scene import Case
from shadertool.rendering.unset import with_unlucky_values
from shadertool.source.diagnostic import LimitExceeded
from shadertool.source.spelling import plural
from shadertool.transform.coverage import Coverage
from shadertool.verify.ports.verdict import Verdict

_TOLERANCE, _ALLOWED_SHARE = 1, 0.0005
_LEAST_SECONDS, _SLOWER = 30, 4  # for one picture, which includes the time to compile
_NEAR = 2  # pixels
_FEW_PIXELS = 256 * 256
_OTHER_WAYS = {"#version 100": "as GLSL 1.20", "#version 300 es": "as GLSL 3.30"}
_CUT_OFF = "a scene in which this renderer cuts a long loop off does not count"
# The draw buffers that no output fills, each with the channel from which it holds garbage.
Gaps = dict[int, int]


class ConfiguredCases(NamedTuple):
    """Some cases under one `#if` configuration."""

    overrides: Overrides
    cases: list[Case]
    drawings: Callable[[], tuple[Drawing, Drawing]]  # of the original and of the port
    gaps: Gaps

    @property
    def label(self) -> str:
        return f" {describe(self.overrides)}" if self.overrides else ""

    @property
    def passes(self) -> int:
        return len(self.cases[0].scene.passes)


class Comparison:
    """Draws a port to GLSL beside its original. A port to WGSL has a subclass."""

    _redrawn = "when it is drawn again as desktop GLSL, so it may rely on undefined results"

    def __init__(self, coverages: list[Coverage]) -> None:
        self._coverages = coverages
        self._drawn: list[Overrides] = []
        self._undrawn = self._scenes = self._passes = self._largest = 0
        self._worst_share = 0.0
        self._caveats: dict[str, None] = {}
        self._obstacle = ""  # to any verdict but `different`
        self._sample: tuple[Pixels, ...] = ()
        self._optimises = False  # in the trial that is being drawn

    @property
    def _for_originals(self) -> Renderer:
        return renderer(optimises=self._optimises)

    @property
    def _for_ports(self) -> Renderer:
        return renderer(like_a_browser=False, optimises=self._optimises)

    @property
    def configurations(self) -> list[Overrides]:
        """Sets of defines that together reach every branch, with the default first."""
        every = [{}, *(each for own in self._coverages for each in own.configurations)]
        return [each for at, each in enumerate(every) if each not in every[:at]]

    @property
    def is_flat(self) -> bool:
        return self._scenes > 0 and not self._sample and not self._obstacle

    def run(self, trials: Iterable[ConfiguredCases]) -> Verdict | None:
        """A verdict if the port fails. Raises NoRenderer."""
        for trial in trials:
            self._optimises = _is_worth_optimising(trial.cases)
            self._for_originals.start()
            self._for_ports.start()
            try:
                original, port = _with_depth(*trial.drawings())
                started = monotonic()
                expected = self._draw_original(_with_time(original, _LEAST_SECONDS))
            except (NoRenderer, LimitExceeded):
                raise
            except (RenderError, ShaderError) as error:
                self._note_undrawn(trial, error)
                continue
            # On a busy machine, a port that is as slow as its original must not look like a hang.
            seconds = max(_LEAST_SECONDS, _SLOWER * (monotonic() - started))
            original, port = _with_time(original, seconds), _with_time(port, seconds)
            if failure := self._compare(trial, original, expected, port):
                return failure
            self._passes = max(self._passes, trial.passes)
            if trial.overrides not in self._drawn:
                self._drawn.append(trial.overrides)
        return None

    def summary(self) -> Verdict:
        """The verdict on a port that did not fail."""
        if self._obstacle:
            return Verdict("inconclusive", self._obstacle)
        if not self._scenes and _CUT_OFF in self._caveats:
            return Verdict("inconclusive", "this renderer cuts a long loop off in every scene")
        if not self._sample:
            flat = f"the picture was blank or flat in all {self._scenes} scenes"
            return Verdict("inconclusive", "; ".join([flat, *self._caveats]))
        outcome = "no pixel differs"
        if self._largest:
            outcome = f"off by up to {self._largest} of 255"
        if self._worst_share:
            outcome += f", in {self._worst_share:.3%} of the pixels by more than {_TOLERANCE}"
        detail = "; ".join([self._extent(), outcome, *self._caveats])
        return Verdict("close" if self._largest else "identical", detail, self._sample)

    def _extent(self) -> str:
        extent = plural(self._scenes, "scene")
        if self._passes:
            passes = "pass" if self._passes == 1 else f"{self._passes} passes"
            extent += f" (also with its {passes})"
        extent += f", {plural(len(self._drawn), 'configuration')}"
        if self._undrawn:
            extent += f" ({self._undrawn} more could not be drawn)"
        if missed := self._undrawn_branches():
            extent += ", 1 branch not drawn" if missed == 1 else f", {missed} branches not drawn"
        return extent

    def _undrawn_branches(self) -> int:
        count = 0
        for configurations, branches, _ in self._coverages:
            drawn = {index for index, each in enumerate(configurations) if each in self._drawn}
            count += sum(reaching.isdisjoint(drawn) for reaching in branches)
        return count

    def _note_undrawn(self, trial: ConfiguredCases, error: Exception) -> None:
        if trial.passes:
            self._caveats[f"it could not be drawn with its passes: {error}"] = None
        elif trial.overrides:
            self._undrawn += 1
        else:
            self._obstacle = f"this renderer cannot draw the original: {error}"

    def _draw_original(self, drawing: Drawing) -> list[Frame]:
        try:
            return self._for_originals.draw(drawing)
        except Refused:
            with suppress(Refused):
                frames = self._for_originals.draw(respelt(drawing, as_desktop_glsl))
                how = _OTHER_WAYS.get(drawing.fragment.partition("\n")[0], "with other extensions")
                self._caveats[f"this renderer took the original only {how}"] = None
                return frames
            raise

    def _compare(
        self, trial: ConfiguredCases, original: Drawing, expected: list[Frame], port: Drawing
    ) -> Verdict | None:
        try:
            actual = self._draw_port(port)
        except NoRenderer:
            raise
        except Refused as error:
            detail = f"the driver refuses the port{trial.label}: {error}"
            return Verdict("different", detail, was_drawn=False)
        except RenderError as error:
            detail = f"the original is drawn{trial.label}, but not the port: {error}"
            return Verdict("different", detail, was_drawn=False)
        for case, before, after in zip(original.cases, expected, actual, strict=True):
            if before.cut_off and not case.scene.allow_cut_loops:
                self._caveats[_CUT_OFF] = None
                continue
            self._scenes += 1
            before, after = blanked(before, trial.gaps), blanked(after, trial.gaps)
            alone = original._replace(cases=[case])
            before = self._reference(alone, before, after, trial.gaps)
            where = f"{_where(case)}{trial.label}"
            failures = list(self._failures(before, after))
            if not failures:
                continue
            unsteady = self._unsteady(alone, before, trial.gaps)
            for one, other, gap in failures:
                if unsteady is None or (gap.off & ~unsteady).mean() > _ALLOWED_SHARE:
                    images = one[..., :3], other[..., :3], pictures.highlighted(one, gap.off)
                    return Verdict("different", f"{where}, {gap}", images)
                self._obstacle = (
                    f"{where}, the original itself comes out differently {self._redrawn};"
                    " elsewhere the port agrees"
                )
        return None

    def _draw_port(self, drawing: Drawing) -> list[Frame]:
        # Macros can make other things look like a variable's declaration.
        with suppress(Refused):
            return self._for_ports.draw(respelt(drawing, with_unlucky_values))
        return self._for_ports.draw(drawing)

    def _reference(self, original: Drawing, drawn: Frame, port: Frame, gaps: Gaps) -> Frame:
        """What the port has to look like, given how the original was drawn."""
        return drawn

    def _redraw(self, original: Drawing) -> Iterator[Frame]:
        """The original in ways that should change nothing."""
        yield from self._for_ports.draw(respelt(original, as_desktop_glsl))

    def _unsteady(self, original: Drawing, expected: Frame, gaps: Gaps) -> Mask | None:
        """The pixels near those where the original disagrees with itself.

        There it shows undefined values or a fault in the driver, and says nothing of the port.
        """
        try:
            again = [_views(blanked(each, gaps)) for each in self._redraw(original)]
        except RenderError:
            return None
        pairs = (pair for views in again for pair in zip(_views(expected), views, strict=True))
        off = np.any([pictures.difference(*each, _TOLERANCE).off for each in pairs], axis=0)
        side = 2 * _NEAR + 1
        return np.asarray(sliding_window_view(np.pad(off, _NEAR), (side, side)).any(axis=(2, 3)))

    def _failures(
        self, before: Frame, after: Frame
    ) -> Iterator[tuple[Pixels, Pixels, pictures.Difference]]:
        for number, (one, other) in enumerate(zip(_views(before), _views(after), strict=True)):
            gap = pictures.difference(one, other, _TOLERANCE)
            if not self._sample and number < len(before.planes) and not pictures.is_flat(one):
                self._sample = (one[..., :3],)
            self._largest = max(self._largest, gap.largest)
            self._worst_share = max(self._worst_share, gap.share)
            if gap.share > _ALLOWED_SHARE:
                yield one, other, gap


def _is_worth_optimising(cases: list[Case]) -> bool:
    """For a few pixels, the driver's optimiser takes longer than the time that it saves."""
    scenes = [each.scene for each in cases]
    pixels = sum(each.size[0] * each.size[1] for each in scenes)
    return pixels > _FEW_PIXELS or any(each.counts_frames for each in scenes)


def _where(case: Case) -> str:
    if case.name:
        return f"in the case `{case.name}`"
    return "with its passes" if case.scene.passes else f"at time {case.scene.time:g}"


def _with_depth(original: Drawing, port: Drawing) -> tuple[Drawing, Drawing]:
    """Depth is compared too where the shader sets it, or gives no colour."""
    is_compared = not original.with_colour or "gl_FragDepth" in original.fragment
    return original._replace(with_depth=is_compared), port._replace(with_depth=is_compared)


def _with_time(drawing: Drawing, seconds: float) -> Drawing:
    """Each case may take at least so long."""
    cases = [
        replace(case, scene=replace(case.scene, timeout=max(case.scene.timeout, seconds)))
        for case in drawing.cases
    ]
    return drawing._replace(cases=cases)


def respelt(drawing: Drawing, respell: Callable[[str], str]) -> Drawing:
    return drawing._replace(
        vertex=respell(drawing.vertex),
        fragment=respell(drawing.fragment),
        passes={name: respelt(each, respell) for name, each in drawing.passes.items()},
        loop_probe=drawing.loop_probe and respelt(drawing.loop_probe, respell),
    )


def blanked(frame: Frame, gaps: Gaps) -> Frame:
    planes = frame.planes.copy()
    for buffer, channel in gaps.items():
        planes[buffer : buffer + 1, ..., channel:] = 0
    return frame._replace(planes=planes)


def _views(frame: Frame) -> list[Pixels]:
    """Each plane as it is seen, and then squeezed so that values beyond 0 to 1 count too."""
    finite = pictures.finite(frame.planes)
    squeezed = np.asarray(0.5 + 0.5 * finite / (1 + np.abs(finite)), np.float32)
    return [pictures.quantised(plane) for plane in (*frame.planes, *squeezed)]
