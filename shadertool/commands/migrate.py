"""A whole run of `migrate`: plans each page, proves the pages that share files, and writes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from shadertool import limits
from shadertool.browser.comparison import why_no_proof
from shadertool.errors import InputError, WriteError
from shadertool.formats.suffixes import format_of
from shadertool.migration import proof
from shadertool.migration.builds import Builds
from shadertool.migration.page import Page
from shadertool.migration.plan import Collision, MigrationPlan, Remark, edited_texts
from shadertool.migration.planning import plan_page
from shadertool.migration.proof import Prover
from shadertool.migration.results import PageResult
from shadertool.migration.scripts.reach import is_idle_helper
from shadertool.migration.site import Website
from shadertool.project.config import shortest
from shadertool.source.files import Change, relative_path
from shadertool.source.spelling import listed, plural
from shadertool.support import progress
from shadertool.writing.recovery import recover
from shadertool.writing.writer import Writer

if TYPE_CHECKING:
    from shadertool.browser.session import PageRunner

_WEBGL_1 = re.compile(
    r"""["'](?:experimental-)?webgl["']\s*[,)\]]|\bgl_FragColor\b|\battribute\s+vec"""
)
_MOST_LISTED = 5


class MigrateOptions(NamedTuple):
    write: bool = True
    wants_pictures: bool = False  # also of the pages that pass
    is_strict: bool = False  # whether a shader that stays ES 1.00 fails its page


@dataclass
class MigrateOutcome:
    results: list[PageResult] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)  # that were made, or would be
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # what could not be read or written


def migrate(
    site: Website,
    browser: PageRunner | None,
    order: MigrateOptions,
) -> MigrateOutcome:
    """Moves the site's pages to WebGL 2. With no browser nothing is proved."""
    prover = Prover(browser, site.root_of) if browser else None
    with limits.deep_recursion():
        return _Migration(site, prover, order).run()


class _Migration:
    def __init__(self, site: Website, prover: Prover | None, order: MigrateOptions) -> None:
        self._site, self._prover, self._order = site, prover, order
        self._outcome = MigrateOutcome()
        self._builds = cache(Builds)
        self._idle: dict[PageResult, str] = {}  # the pages that made no context, and why
        self._others: dict[PageResult, list[str]] = {}  # its files that no tag or import names

    def run(self) -> MigrateOutcome:
        site, outcome = self._site, self._outcome
        outcome.notes += recover([*site.pages, *site.loose(set())], self._order.write)
        outcome.results = [each for each in map(PageResult, site.pages) if self._read(each)]
        wanted = [each for each in outcome.results if each.status != "skipped"]
        if self._prover:
            self._prover.run_originals([each.path for each in wanted])
        for result in wanted:
            self._repair(result)
        unreached = self._share_out_loose_files()
        active = [each for each in outcome.results if each.status != "skipped"]
        for result in progress.track(active, len(active), "Planning"):
            self._plan(result)
        self._agree_on_version_lines(active)
        self._skip_idle_pages(active)
        active = [each for each in active if each.status != "skipped"]
        if unreached:
            # If no page reaches any of the WebGL 1 code, the job has not been done.
            (outcome.notes if active else outcome.failures).append(
                f"no page that was run loads {listed(unreached, _MOST_LISTED)}, so nothing there"
                " was changed; name a page that does with --page, or use --no-verify"
            )
        groups = [active] if site.is_built and active else _groups(active, set(site.repaired))
        if self._prover:
            self._prover.run_changed(self._changed_pages(groups))
        for group in groups:
            self._move(group)
            # Pages that were tied only by a helper which they never call can do without it.
            freed = [each for each in group if each.status == "held" and self._untie(each)]
            for smaller in _groups(freed, set(site.repaired)):
                self._move(smaller, left_behind=[each for each in group if each not in smaller])
        if site.is_built and outcome.changes and self._order.write:
            outcome.notes.append("only the sources were changed, so run your build again")
        return outcome

    def _read(self, result: PageResult) -> bool:
        """Learns which files the page names, and if it may use WebGL. False if it is unreadable."""
        site, prover = self._site, self._prover
        try:
            page = site.page(result.path)
        except InputError as error:
            self._outcome.failures.append(str(error))
            return False
        # A frame that is a page of this run is migrated on its own.
        shows_another = prover and not all(site.has_page(each.path) for each in page.frames)
        if not (page.may_use_webgl or shows_another or site.is_built):
            result.status, result.detail = "skipped", "it does not use WebGL"
        result.files.update(os.path.realpath(each.path) for each in page.files)
        return True

    def _repair(self, result: PageResult) -> None:
        """Repairs the page if it is broken, and learns which files it then loads."""
        site, prover = self._site, self._prover
        if prover is None:
            site.repair(site.page(result.path))
            return
        run = prover.before(result.path)
        is_broken = bool(why_no_proof(run))
        if (is_broken or run.problems) and site.repair(site.page(result.path, run), is_broken):
            run = prover.repaired(result.path, site.repaired)
        result.files.update(run.files)

    def _share_out_loose_files(self) -> list[str]:
        """Assigns to pages the files that no page loads. Returns the WebGL 1 files that are left.

        A page gets the shader files in the folders of the shaders that it loads. With no browser,
        the remaining scripts and shaders are migrated too.
        """
        site, results = self._site, self._outcome.results
        loose = site.loose({real for each in results for real in each.files})
        for result in results:
            folders = {os.path.dirname(each) for each in result.files if format_of(each) == "glsl"}
            self._others[result] = [
                each
                for each in loose
                if format_of(each) == "glsl" and os.path.dirname(os.path.realpath(each)) in folders
            ]
        taken = {path for paths in self._others.values() for path in paths}
        loose = [each for each in loose if each not in taken]
        if self._prover is None and loose:
            if len(results) != 1 or results[0].status == "skipped":
                results.append(PageResult(_name_for(loose)))
            self._others[results[-1]] = [*self._others.get(results[-1], []), *loose]
            site.repair(self._page(results[-1]))
            return []
        return [each for each in loose if _WEBGL_1.search(site.read(each))]

    def _page(self, result: PageResult) -> Page:
        run = self._prover.before(result.path) if self._prover else None
        others = self._others.get(result, [])
        path = others[0] if os.path.isdir(result.path) else result.path
        return self._site.page(path, run, others)

    def _plan(self, result: PageResult, prefers_calls: bool = False) -> None:
        page = self._page(result)
        result.plan = plan_page(page, prefers_calls)
        result.files.update(os.path.realpath(each.path) for each in page.files)
        result.notes = list(dict.fromkeys(result.plan.notes))
        if page.run is None and result.plan.steps and not page.application.is_all_in_sight:
            result.notes.append(
                "it uses code that was not read, which has to work with WebGL 2 too"
            )
        if page.run and not (page.run.contexts or page.run.failure or page.run.unwatched):
            self._idle[result] = why_no_proof(page.run) or ""

    def _skip_idle_pages(self, results: list[PageResult]) -> None:
        """Skips the pages that make no context, such as an index that loads shared helpers."""
        shared = {real for each in results if each not in self._idle for real in each.files}
        for result, reason in self._idle.items():
            has_own_work = _edited(result, "shader") or not _edited(result) <= shared
            # An error may be all that kept it from using a helper which is about to change.
            run = self._prover.before(result.path) if self._prover and _edited(result) else None
            is_in_doubt = (
                run and proof.faults_of(result.path, run) and not self._is_only_tied(result)
            )
            if not (has_own_work or result.plan.obstacles or is_in_doubt):
                result.status, result.detail, result.plan = "skipped", reason, MigrationPlan()

    def _agree_on_version_lines(self, results: list[PageResult]) -> None:
        """A shared helper that adds the line for one page adds it for all."""
        helpers = {real for each in results for real in _edited(each, "version")}
        for result in results:
            if result.files & helpers and not _edited(result, "version") and result.plan.steps:
                self._plan(result, prefers_calls=True)

    def _idle_helpers(self, result: PageResult) -> set[str]:
        """The paths of the scripts whose only edit is to a `getContext` that it never reaches."""
        page = self._page(result)
        needed = {
            each.file.path for each in result.plan.steps if each.kind not in ("context", "type")
        }
        idle = {each.file.path for each in page.scripts if is_idle_helper(page, each)}
        return idle - {page.file.path, *needed}

    def _is_only_tied(self, result: PageResult) -> bool:
        return {each.file.path for each in result.plan.steps} <= self._idle_helpers(result)

    def _untie(self, result: PageResult) -> bool:
        idle = self._idle_helpers(result)
        steps = [each for each in result.plan.steps if each.file.path not in idle]
        has_fewer = len(steps) < len(result.plan.steps)
        result.plan.steps = steps
        return has_fewer

    def _changed_pages(self, groups: list[list[PageResult]]) -> dict[str, list[Change]]:
        """Each page that is changed, with the changes of its whole group."""
        found: dict[str, list[Change]] = {}
        for group in groups:
            with suppress(Collision):  # `_move` reports it
                changes = self._changes(group)
                found |= {each.path: changes for each in group if _own_changes(each, changes)}
        return found

    def _move(self, group: list[PageResult], left_behind: Iterable[PageResult] = ()) -> None:
        repaired = self._site.repaired.keys()
        edited = {real for each in group for real in _edited(each) | (each.files & repaired)}
        if any(edited & each.files for each in left_behind):
            return
        try:
            changes = self._changes(group)
        except Collision as collision:
            for result in group:
                result.plan.obstacles.append(collision.remark)
            changes = []
        for result in progress.track(group, len(group), "Proving"):
            self._judge(result, changes)
        if failed := [each.path for each in group if not each.is_good]:
            shared = "its build" if self._site.is_built else "a file with it"
            blocker = f"{failed[0]}, which shares {shared} (--page leaves a page out)"
        else:
            blocker = self._harmed_bystander(group, changes) or self._write(changes)
        for result in group:
            if blocker and result.is_good and result.changes:
                result.status, result.detail = "held", f"it is held back by {blocker}"

    def _changes(self, group: list[PageResult]) -> list[Change]:
        site, steps = self._site, [step for each in group for step in each.plan.steps]
        texts = edited_texts(steps)
        if texts:
            used = {real for each in group for real in each.files}
            texts = {real: text for real, text in site.repaired.items() if real in used} | texts
        # The writer refuses a file that is no longer the one that we planned from.
        before = {os.path.realpath(each.file.path): each.file.text for each in steps}
        before |= site.originals
        changes = (Change(shortest(real), before[real], texts[real]) for real in sorted(texts))
        return [each for each in changes if each.before != each.after]

    def _judge(self, result: PageResult, changes: list[Change]) -> None:
        result.changes = _own_changes(result, changes)
        repairs = (self._site.repairs.get(os.path.realpath(e.path), []) for e in result.changes)
        result.repairs = [finding for each in repairs for finding in each]
        builds = self._builds(self._site.root_of(result.path))
        # Where the build was run, its outputs are known, and are never edited.
        steps = [] if self._site.is_built else result.plan.steps
        result.old_faults = list(builds.doubts(steps, result.files))
        if self._prover and result.changes:
            self._prover.prove(result, changes, self._order.wants_pictures)
        else:
            self._judge_unproved(result)
        if not result.is_good:
            return
        if result.changes and result.plan.doubts:
            doubts = plural(len(set(result.plan.doubts)), "doubt")
            result.status, result.detail = "inconclusive", f"no run has settled {doubts}"
        elif kept := len(set(result.plan.kept)):
            left = f"{plural(kept, 'shader')} {'stays' if kept == 1 else 'stay'} ES 1.00"
            result.detail += f"; {left}"
            if self._order.is_strict:
                result.status, result.detail = "refused", f"{left}, which --strict does not allow"

    def _judge_unproved(self, result: PageResult) -> None:
        """Sets the status of a page that has no edits, or no browser to prove them."""
        if self._prover and not result.plan.obstacles:
            run = self._prover.before(result.path)
            result.failures = proof.old_contexts(result.path, run)
            result.old_faults += proof.faults_of(result.path, run)
            if run.failure:
                result.old_faults.append(Remark(result.path, 1, why_no_proof(run) or ""))
            errors = (each.message for each in run.problems if each.kind == "gl")
            result.notes += [f"it has this error: {each}" for each in errors]
        if result.plan.obstacles or result.failures:
            result.status, result.detail = "refused", "it needs work by hand first"
        elif result.old_faults:
            result.status, result.detail = "inconclusive", "something has to be put right first"
        elif result.changes:
            result.status, result.detail = "unverified", "no browser has run it"
        elif result.plan.kept:
            result.status, result.detail = "unchanged", "nothing more can be moved"
        else:
            result.status, result.detail = "unchanged", "nothing is left to change"

    def _harmed_bystander(self, group: list[PageResult], changes: list[Change]) -> str:
        """The page that was not named and that these changes would break, if there is one."""
        first, unproved = group[0], []
        proved = [each.path for each in group if each.changes]
        for path in self._site.bystanders(first.path, changes, proved):
            comparison = self._prover.compared(path, changes) if self._prover else None
            if comparison is None:
                unproved.append(path)
            elif comparison.verdict == "inconclusive":
                if comparison.before.contexts or proof.faults_of(path, comparison.before):
                    return (
                        f"{path}, which shares a file with it and cannot be proved"
                        f" ({comparison.reason}); --no-verify makes the edits unproved"
                    )
            elif comparison.verdict == "different":
                return (
                    f"{path}, which shares a file with it and would break ({comparison.reason});"
                    " migrate both together"
                )
        if unproved:
            first.notes.append(
                f"a changed file is also used by {listed(unproved, _MOST_LISTED)}, unproved"
            )
        return ""

    def _write(self, changes: list[Change]) -> str:
        """Writes the changes, if that was asked for. Returns what prevented it, or nothing."""
        writer = Writer(each.path for each in changes)
        try:
            if self._order.write:
                writer.commit([writer.edit(each) for each in changes])
        except WriteError as error:
            self._outcome.failures.append(str(error))
            return f"{error.path}, which could not be written"
        self._outcome.changes += changes
        return ""


def _own_changes(result: PageResult, changes: list[Change]) -> list[Change]:
    return [each for each in changes if os.path.realpath(each.path) in result.files]


def _edited(result: PageResult, kind: str | None = None) -> set[str]:
    steps = (each for each in result.plan.steps if kind in (None, each.kind))
    return {os.path.realpath(path) for path in {each.file.path for each in steps}}


def _groups(results: list[PageResult], repaired: set[str]) -> list[list[PageResult]]:
    """The pages that are tied together by a file that changes."""
    changing = repaired.union(*map(_edited, results))
    groups: list[tuple[set[str], list[PageResult]]] = []
    for result in results:
        files, members = result.files & changing, [result]
        for other in [each for each in groups if not files.isdisjoint(each[0])]:
            groups.remove(other)
            files, members = files | other[0], [*other[1], *members]
        groups.append((files, members))
    return [members for _, members in groups]


def _name_for(paths: list[str]) -> str:
    """Files that no page loads are reported under the folder that holds them."""
    return relative_path(os.path.commonpath(list(map(os.path.abspath, paths))))
