"""Runs a page before and after its edits, and says where to look if it no longer does the same."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from shadertool.browser.comparison import RunComparison, is_a_bug, when, why_no_proof
from shadertool.browser.devices import devices_for
from shadertool.browser.record import PageRun, Problem, StackFrame
from shadertool.browser.session import PageRunner, RunRequest
from shadertool.errors import InputError
from shadertool.js.script_files import is_library
from shadertool.migration.plan import Remark
from shadertool.migration.results import PageResult, Pictures
from shadertool.migration.scripts.differences import HAZARDS
from shadertool.project.config import shortest
from shadertool.rendering.pictures import png
from shadertool.source.files import Change, as_stored, read_source
from shadertool.source.text import line_in
from shadertool.support import progress

_MOST_ERRORS = 5
_OLD_CONTEXT = "this still makes a WebGL 1 context; "
_BY_HAND = 'ask for "webgl2" here, or in the source that this file is built from'
_BY_UPGRADE = (
    "a library or a bundle is not edited: upgrade the library,"
    " or describe the build in [app], so that the bundle's sources are migrated"
)
_IN_WRITTEN_CODE = 'ask for "webgl2" in the code that the page writes'
_UNWATCHED = "the proof cannot watch {}; try that part yourself"
_DRAWS_NOTHING = (
    "make the page draw in the proof, or name a page that does with --page;"
    " --no-verify makes the edits unproved"
)
_PORTED_TOO_EARLY = (
    "its shaders are ES 3.00 and its context is WebGL 1, so it draws nothing to compare with;"
    " go back to the ES 1.00 shaders, or use --no-verify"
)


class Prover:
    """Runs pages before and after their edits. It remembers each first run."""

    def __init__(self, browser: PageRunner, root_of: Callable[[str], str]) -> None:
        self._browser, self._root_of = browser, root_of
        self._first_runs: dict[str, PageRun] = {}
        self._second_runs: dict[tuple[str, tuple[Change, ...]], PageRun] = {}
        self._repairs: dict[str, dict[str, bytes]] = {}

    def run_originals(self, pages: Sequence[str]) -> None:
        """Makes the runs that `before` will be asked for. They are quicker all together."""
        runs = self._browser.run_each([RunRequest(each, self._root_of(each)) for each in pages])
        for page, run in zip(pages, progress.track(runs, len(pages), "Running"), strict=True):
            self._first_runs[page], self._repairs[page] = run, {}

    def run_changed(self, pages: Mapping[str, list[Change]]) -> None:
        """Makes the runs that `compared` will need for these pages with their changes."""
        requests = [
            RunRequest(page, self._root_of(page), _replaced(changes), self.before(page).steps)
            for page, changes in pages.items()
            if not self.before(page).failure
        ]
        runs = progress.track(self._browser.run_each(requests), len(requests), "Proving")
        for request, run in zip(requests, runs, strict=True):
            self._second_runs[request.page, tuple(pages[request.page])] = run

    def before(self, page: str) -> PageRun:
        return self._first_runs.get(page) or self.repaired(page, {})

    def repaired(self, page: str, texts: Mapping[str, str]) -> PageRun:
        """Runs the page with its paste damage undone, and takes that for what it should draw."""
        self._repairs[page] = {path: as_stored(path, text) for path, text in texts.items()}
        self._first_runs[page] = self._browser.run(page, self._root_of(page), self._repairs[page])
        return self._first_runs[page]

    def compared(self, page: str, changes: list[Change]) -> RunComparison:
        before, root = self.before(page), self._root_of(page)
        after = self._second_runs.pop((page, tuple(changes)), None)
        replaced, repairs = _replaced(changes), self._repairs[page]
        return self._browser.verify(before, root, replaced, repairs, after=after)

    def prove(self, result: PageResult, changes: list[Change], wants_pictures: bool) -> None:
        """Gives the result its status, and its evidence."""
        comparison = self.compared(result.path, changes)
        before, places = comparison.before, _Places(result.path, changes)
        result.plan.obstacles += _hazards_left(result, before)
        result.old_faults += faults_of(result.path, before)
        is_clear = not (result.old_faults or result.plan.obstacles or result.plan.doubts)
        if comparison.verdict == "same" and is_clear:
            comparison = self._on_other_devices(comparison, changes) or comparison
        result.detail = comparison.reason.partition("\n")[0]
        result.notes += [*comparison.notes, *_notes_on_exceptions(before)]
        old_contexts = list(places.old_contexts(comparison.after))
        result.failures = old_contexts or list(places.failures(comparison))
        errors = [*_old_errors(before), *comparison.new_problems]
        result.first_error = errors[0].message.strip() if errors else ""
        result.is_first_error_new = not _old_errors(before)
        if "\n" in (comparison.after.failure or ""):  # with what the build printed
            result.first_error, result.is_first_error_new = comparison.after.failure or "", True
        only_clears = comparison.verdict == "inconclusive" and _only_clears(comparison, result)
        if _was_ported_too_early(before):
            result.status, result.detail, result.failures = "inconclusive", _PORTED_TOO_EARLY, []
            result.old_faults = [Remark(result.path, 1, _PORTED_TOO_EARLY)]
        elif (reason := why_no_proof(before)) and not (only_clears or comparison.new_problems):
            result.status, result.detail = "inconclusive", reason
            if not before.unwatched:
                result.old_faults = result.old_faults or [Remark(result.path, 1, _DRAWS_NOTHING)]
            elif not result.plan.doubts:
                result.failures.append(
                    Remark(result.path, 1, _UNWATCHED.format(before.unwatched[0]))
                )
        elif result.old_faults:
            result.status, result.detail = "inconclusive", "something has to be put right first"
        elif result.plan.obstacles:
            result.status, result.detail = "refused", "it needs work by hand first"
        elif old_contexts:
            result.status, result.detail = "refused", "it would still draw with WebGL 1"
        elif only_clears:
            result.status, result.detail = "migrated", "no new error; it only clears its canvas"
        else:
            result.status = "migrated" if comparison.verdict == "same" else comparison.verdict
        if (wants_pictures or not result.is_good or result.plan.doubts) and (
            pictures := comparison.pictures
        ):
            result.pictures = Pictures(*map(png, pictures))

    def _on_other_devices(
        self, comparison: RunComparison, changes: list[Change]
    ) -> RunComparison | None:
        """The first comparison that fails, on a device which ran the page before."""
        page, steps = comparison.before.page, comparison.before.steps_for_devices
        root, repairs = self._root_of(page), self._repairs[page]
        for device in devices_for(comparison.before, comparison.after):
            before = self._browser.run(page, root, repairs, steps, device)
            if device.runs(before):
                found = self._browser.verify(before, root, _replaced(changes), repairs, device)
                if found.verdict == "different":
                    return replace(found, reason=f"on {device}, {found.reason}")
        return None


def _replaced(changes: list[Change]) -> dict[str, bytes]:
    return {each.path: as_stored(each.path, each.after) for each in changes}


def old_contexts(page: str, run: PageRun) -> list[Remark]:
    return list(_Places(page, []).old_contexts(run))


def _hazards_left(result: PageResult, run: PageRun) -> Iterator[Remark]:
    is_widened = any(each.kind == "index" for each in result.plan.steps)
    for hazard in run.hazards:
        if not (is_widened and hazard.kind.startswith("index")):
            yield _Places(result.path, []).remark(hazard.stack, HAZARDS[hazard.kind])


def faults_of(page: str, run: PageRun) -> list[Remark]:
    """The errors that keep a part of the page from running, so that nothing can be said of it."""
    advice = ", or give it what was refused with --local or --allow-network" if run.refused else ""
    return [
        _Places(page, []).remark(each.stack, f"fix this error first{advice}: {each.first_line}")
        for each in _old_errors(run)[:_MOST_ERRORS]
    ]


def _old_errors(run: PageRun) -> list[Problem]:
    return [e for e in run.problems if e.kind in ("compile", "link") or is_a_bug(e, run)]


def _notes_on_exceptions(run: PageRun) -> Iterator[str]:
    found = [e for e in run.problems if e.kind == "exception" and not is_a_bug(e, run)]
    for each in found[:_MOST_ERRORS]:
        yield f"the original throws{when(each)}, so that part is unproved: {each.first_line}"


def _was_ported_too_early(run: PageRun) -> bool:
    return any(
        run.contexts[each.context].version == 1 and "#version 300 es" in each.source
        for each in run.shaders
    ) and bool(why_no_proof(run))


def _only_clears(comparison: RunComparison, result: PageResult) -> bool:
    """Whether the page has no shaders, and so nothing but its colour to show."""
    before = comparison.before
    is_whole = not (before.problems or before.refused or before.missing or before.failure)
    has_shaders = before.shaders or any(each.kind == "shader" for each in result.plan.steps)
    return bool(before.contexts) and is_whole and not (has_shaders or comparison.differences)


class _Places:
    """Places a run's failures in the user's files. The run names lines of the edited ones."""

    def __init__(self, page: str, changes: list[Change]) -> None:
        self._page = page
        self._changes = {os.path.realpath(each.path): each for each in changes}

    def old_contexts(self, run: PageRun) -> Iterator[Remark]:
        given_ports = {each.context for each in run.shaders if "#version 300" in each.source}
        has_moved = any(each.version == 2 for each in run.contexts)
        for number, context in enumerate(run.contexts):
            # Beside a new context, one that never draws is only a test for WebGL.
            is_shown = any(each.context == number for each in run.pictures)
            is_the_only_one = (run.shaders or is_shown) and not has_moved
            is_in_use = context.draws or number in given_ports or is_the_only_one
            if context.version == 1 and is_in_use:
                advice = _BY_UPGRADE if any(map(_is_foreign, context.stack[:1])) else _BY_HAND
                advice = advice if context.stack else _IN_WRITTEN_CODE
                yield self.remark(
                    [e for e in context.stack if not e.is_built][:1], _OLD_CONTEXT + advice
                )

    def failures(self, comparison: RunComparison) -> Iterator[Remark]:
        for problem in comparison.new_problems[:_MOST_ERRORS]:
            message = f"on WebGL 2 this gives an error{when(problem)}: {problem.first_line}"
            yield self.remark(problem.stack, message)
        if not comparison.new_problems:
            for each in comparison.degradations:
                yield self.remark(each.stack, each.message)
        if comparison.differences and not (comparison.new_problems or comparison.degradations):
            drawn = [each for each in comparison.after.programs if each.draws]
            change = comparison.differences[0].message
            message = f"find out why this program draws another picture: {change}"
            yield self.remark(drawn[-1].stack if drawn else [], message)

    def remark(self, stack: list[StackFrame], message: str) -> Remark:
        stack = [each for each in stack if not each.is_built]
        place = next((each for each in stack if not _is_foreign(each)), next(iter(stack), None))
        if place is None:
            return Remark(self._page, 1, message)
        return Remark(shortest(place.path), self._line_before(place), message)

    def _line_before(self, place: StackFrame) -> int:
        change = self._changes.get(place.path)
        if change is None:
            return place.line
        return line_in(change.before or "", change.after, place.line)


def _is_foreign(place: StackFrame) -> bool:
    try:
        return place.is_built or is_library(read_source(place.path))
    except InputError:
        return True
