"""Whether two runs of a page did the same."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from shadertool.browser.degradation import Degradation, degradations
from shadertool.browser.record import PageRun, Picture, Pixels, Problem, Readback
from shadertool.browser.steps import is_scenario
from shadertool.source.spelling import listed, plural

Verdict = Literal["same", "different", "inconclusive"]
TOLERANCE = 2  # of 255
# Of the pixels that are not background, so that the loss of one small point is seen.
ALLOWED_SHARE = 0.001
_NAMED_AT_MOST = 3


@dataclass
class CanvasDifference:
    canvas: str
    moment: str
    before: Pixels | None  # None if the canvas was not there
    after: Pixels | None
    message: str


@dataclass
class RunComparison:
    verdict: Verdict
    reason: str
    before: PageRun
    after: PageRun
    new_problems: list[Problem] = field(default_factory=list)
    degradations: list[Degradation] = field(default_factory=list)
    differences: list[CanvasDifference] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what the runs could not show

    @property
    def pictures(self) -> tuple[Pixels, Pixels] | None:
        """Before and after: of the first difference, or else of the main canvas at the end."""
        for each in self.differences:
            if each.before is not None:
                return each.before, np.zeros_like(each.before) if each.after is None else each.after
        if not (shown := main_picture(self.before)):
            return None
        other = _by_canvas_and_moment(self.after).get((shown.canvas, shown.moment))
        return shown.pixels, other.pixels if other else np.zeros_like(shown.pixels)


def main_picture(run: PageRun) -> Picture | None:
    """The last picture of the largest WebGL canvas that shows something."""
    return max(
        reversed(run.pictures),
        key=lambda each: (
            not each.blank,
            each.context is not None,
            each.packed.width * each.packed.height,
        ),
        default=None,
    )


def compare(before: PageRun, after: PageRun, may_fall_back: bool = False) -> RunComparison:
    """Compares two runs. With `may_fall_back`, a lost feature is no difference."""
    result = RunComparison("different", "", before, after, notes=notes_on(before, after))
    if before.failure:
        return replace(result, verdict="inconclusive", reason=why_no_proof(before) or "")
    if after.failure:
        return replace(result, reason=f"the changed page does not run: {after.failure}")
    known = {(each.kind, each.subject) for each in before.problems}
    result.new_problems = [e for e in after.problems if (e.kind, e.subject) not in known]
    result.degradations = [] if may_fall_back else degradations(before, after)
    result.differences = _differences(before, after)
    reasons = [
        *(f"a new error{when(each)}: {each.message.strip()}" for each in result.new_problems),
        *(each.message for each in result.degradations),
        *(each.message for each in result.differences),
        *_changed_readings(before, after),
        *(
            f"it now asks for {n}, which is not there"
            for n in after.missing
            if n not in before.missing
        ),
    ]
    if reasons:
        return replace(result, reason=reasons[0].partition("\n")[0])
    if reason := why_no_proof(before) or why_no_proof(after):
        return replace(result, verdict="inconclusive", reason=reason)
    evidence = "pixels read back"
    if _shows_webgl(before):
        evidence = plural(len(before.pictures), "picture")
    return replace(result, verdict="same", reason=f"no new error, and the same {evidence}")


def is_a_bug(problem: Problem, run: PageRun) -> bool:
    """An exception after a made-up step may only mean that no visitor could take it then."""
    is_misspelt = problem.message.startswith("ReferenceError") and not (run.refused or run.missing)
    is_plausible = not problem.step or is_scenario(run.steps)
    return problem.kind == "exception" and (is_plausible or is_misspelt)


def when(problem: Problem) -> str:
    return f" after {problem.step}" if problem.step else ""


def differs_from_itself(comparison: RunComparison, again: PageRun) -> RunComparison:
    """Withdraws `different` if a second run of the unchanged page differs too."""
    control = compare(comparison.before, again)
    has_other_evidence = comparison.new_problems or comparison.degradations
    is_steady_in_errors = not (again.failure or control.new_problems or control.degradations)
    if control.verdict != "different" or (has_other_evidence and is_steady_in_errors):
        return comparison
    reason = f"the page differs from itself between two runs: {control.reason}"
    return replace(comparison, verdict="inconclusive", reason=reason)


def why_no_proof(run: PageRun) -> str | None:
    """Why another run that equals this one would show nothing."""
    if run.failure:
        advice = "; --timeout gives it longer" if "did not answer" in run.failure else ""
        return f"the page does not run: {run.failure}{advice}"
    if run.unwatched:
        return f"the page has {run.unwatched[0]}, which cannot be watched"
    if _shows_webgl(run) or _only_computes(run):
        return None
    if not run.contexts:
        reason = "the page made no WebGL context"
    elif not any(context.draws for context in run.contexts):
        reason = "the page drew nothing with a shader"
    else:
        reason = "the page's canvas stayed blank, which proves nothing"
    return with_likely_cause(reason, run)


def with_likely_cause(reason: str, run: PageRun) -> str:
    causes = [reason]
    if run.refused:
        causes.append(f"it may need {run.refused[0]}, which --local or --allow-network gives it")
    if run.missing:
        causes.append(f"it asks for {run.missing[0]}, which is not in the served folder (--serve)")
    if run.problems:
        # A page often lives with a GL error, and seldom with any other.
        likeliest = min(run.problems, key=lambda problem: problem.kind == "gl")
        first_line = likeliest.message.partition("\n")[0]
        causes.append(f"it has this error: {first_line}")
    return "; ".join(causes)


def notes_on(*runs: PageRun) -> list[str]:
    notes = []
    if refused := sorted({each for run in runs for each in run.refused}):
        notes.append(f"refused, without --allow-network: {', '.join(refused)}")
    if missing := sorted({each for run in runs for each in run.missing}):
        notes.append(f"not found in the served folder: {listed(missing, _NAMED_AT_MOST)}")
    if untried := [str(each) for each in runs[0].untried]:
        notes.append(f"not tried, for want of time or steps: {listed(untried, _NAMED_AT_MOST)}")
    if _shows_webgl(runs[0]) and not any(each.is_copy for each in runs[0].pictures):
        shown = {each.context for each in runs[0].pictures if not each.blank}
        blank = {e.canvas for e in runs[0].pictures if e.context not in {*shown, None}}
        notes += [f"{name} stayed blank, so nothing on it is proved" for name in sorted(blank)]
    return notes


def _shows_webgl(run: PageRun) -> bool:
    return any(
        (each.context is not None or each.is_copy) and not each.blank for each in run.pictures
    )


def _only_computes(run: PageRun) -> bool:
    """Whether a page that shows nothing reads back something. One pixel only tests the browser."""
    results = [each for each in run.readings if each.width * each.height > 1]
    has_drawn = any(context.draws for context in run.contexts)
    return has_drawn and any(len(set(each.values)) > 2 for each in results)


def _changed_readings(before: PageRun, after: PageRun) -> Iterator[str]:
    """A reading that is gone counts only where it was the proof; else it was a test."""
    for size in dict.fromkeys((each.width, each.height) for each in before.readings):
        earlier, later = (
            [each for each in run.readings if (each.width, each.height) == size]
            for run in (before, after)
        )
        is_gone = len(later) < len(earlier) and not _shows_webgl(before)
        if is_gone or (len(later) == len(earlier) and not all(map(_agree, earlier, later))):
            yield f"the {size[0]}x{size[1]} pixels that the page reads back have changed"


def _agree(before: Readback, after: Readback) -> bool:
    old, new = (np.array(each.values, float) for each in (before, after))
    if old.shape != new.shape:
        return False
    relative, absolute = (1e-4, 1e-6) if before.is_float else (0, TOLERANCE)
    return bool(np.allclose(old, new, relative, absolute, equal_nan=True))


def _by_canvas_and_moment(run: PageRun) -> dict[tuple[str, str], Picture]:
    return {(each.canvas, each.moment): each for each in run.pictures}


def _differences(before: PageRun, after: PageRun) -> list[CanvasDifference]:
    earlier, later = _by_canvas_and_moment(before), _by_canvas_and_moment(after)
    found = []
    for canvas, moment in earlier | later:
        old, new = earlier.get((canvas, moment)), later.get((canvas, moment))
        if old and new:
            change = None if old.packed == new.packed else change_between(old.pixels, new.pixels)
        elif old:
            change = "is gone" if old.pixels.any() else None
        else:
            change = "is new" if new and new.pixels.any() else None
        if change:
            pixels = [each.pixels if each else None for each in (old, new)]
            message = f"{moment}, {canvas} {change}"
            found.append(CanvasDifference(canvas, moment, pixels[0], pixels[1], message))
    return found


def count_foreground(pixels: Pixels) -> int:
    """The number of pixels that do not have the commonest colour."""
    _, counts = np.unique(np.ascontiguousarray(pixels).view(np.uint32), return_counts=True)
    return int(counts.sum() - counts.max())


def change_between(before: Pixels, after: Pixels) -> str | None:
    if before.shape != after.shape:
        return f"is {after.shape[1]}x{after.shape[0]}, and was {before.shape[1]}x{before.shape[0]}"
    if np.array_equal(before, after):
        return None
    error = np.abs(before.astype(np.int16) - after).max(axis=-1)
    changed = int((error > TOLERANCE).sum())
    if changed <= ALLOWED_SHARE * count_foreground(before):
        return None
    return f"differs in {changed:,} of {error.size:,} pixels, by up to {error.max()} of 255"
