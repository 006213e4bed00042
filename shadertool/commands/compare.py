"""A whole run of `compare`: builds and runs two versions of an application with the same steps."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Literal

from shadertool.app import shader_use
from shadertool.app.building import Announce
from shadertool.app.description import AppOptions, describe
from shadertool.app.running import AppRunner, ScenarioRun, browser_for
from shadertool.app.versions import version_of
from shadertool.browser import comparison
from shadertool.browser.degradation import degradations
from shadertool.browser.record import PageRun
from shadertool.errors import InputError
from shadertool.project.config import Configuration, shortest
from shadertool.rendering import pictures
from shadertool.source.spelling import listed

_MOST_NAMED = 8


@dataclass(eq=False)
class VersionComparison:
    """One page in one scenario. `pictures` has PNG files: `before`, `after` and `difference`."""

    page: str
    scenario: str
    verdict: Literal["same", "different", "inconclusive", "skipped"]
    reason: str
    changed_shaders: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    pictures: dict[str, bytes] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return f"{self.page} [{self.scenario}]" if self.scenario else self.page


def compare(
    old: str, new: str | None, asked: AppOptions, announce: Announce = lambda label, text: None
) -> list[VersionComparison]:
    """Each is a folder or a revision. With no `new`, that is the project in the working folder."""
    is_folder = new is not None and os.path.isdir(new)
    reference = describe([new if new and is_folder else "."], Configuration(), asked, is_folder)
    reference = reference._replace(named=(reference.folder,))
    with ExitStack() as resources:
        browser = resources.enter_context(browser_for(asked))
        first = version_of(old, reference, asked, resources, announce)
        second = reference
        if new and not is_folder:
            second = version_of(new, reference, asked, resources, announce)
        # Both get the same steps in the same window.
        leader = reference if reference.is_partial else second if second.scenarios else first
        runners = []
        for app in (first, second):
            alike = app._replace(
                scenarios=leader.scenarios, window=second.window, is_partial=leader.is_partial
            )
            runners.append(
                resources.enter_context(AppRunner(alike, browser, Configuration(), announce))
            )
        if asked.pages:
            names = (
                list(map(runners[1].name_of, runners[1].pages))
                if second is reference
                else asked.pages
            )
            for each in runners:
                each.choose_pages(names)
        results = list(_compared(*runners))
    if all(each.verdict == "skipped" for each in results):
        reason = results[0].reason if results else "no page has a script"
        raise InputError(f"nothing was compared: {reason}")
    return results


def _compared(old: AppRunner, new: AppRunner) -> Iterator[VersionComparison]:
    earlier, later = ({each.name_of(page): page for page in each.pages} for each in (old, new))
    done = set()
    for ran in old.runs():
        done.add(ran.page)
        if ran.page in later:
            yield _same_steps(ran, old, new, later[ran.page])
        elif ran.run.contexts or ran.run.failure:
            yield VersionComparison(
                ran.page, ran.scenario, "different", "only the old version has this page"
            )
    for name in later.keys() - done:
        if new.run(later[name], steps=[]).contexts:
            what = "WebGL on this page" if name in earlier else "this page"
            yield VersionComparison(name, "", "different", f"only the new version has {what}")


def _same_steps(ran: ScenarioRun, old: AppRunner, new: AppRunner, page: str) -> VersionComparison:
    before = ran.run
    after = before if before.failure else new.run(page, steps=before.steps)
    # Another engine may well use other extensions, formats and uniforms for the same picture.
    found = comparison.compare(before, after, may_fall_back=True)
    if found.verdict == "different":
        found = comparison.differs_from_itself(found, old.run(before.page, steps=before.steps))
    result = VersionComparison(
        ran.page, ran.scenario, found.verdict, found.reason, notes=found.notes
    )
    if before.failure or after.failure:
        return result
    if not any(each.contexts or each.unwatched for each in (before, after)):
        # With errors, it may be that neither version got as far as WebGL.
        has_failed = any(comparison.is_a_bug(each, before) for each in before.problems)
        if not (has_failed or ran.scenario or found.verdict == "different"):
            result.verdict, result.reason = "skipped", comparison.why_no_proof(before) or ""
    elif found.verdict == "same" and len(after.controls) != len(before.controls):
        odd = sorted(set(after.controls) ^ set(before.controls))
        result.verdict = "different"
        result.reason = f"only one version has the control {listed(odd, _MOST_NAMED)}"
    digests = shader_use.digests(old.sources, before), shader_use.digests(new.sources, after)
    folder = os.path.join(shortest(new.app.folder), "")
    result.changed_shaders = [e.removeprefix(folder) for e in shader_use.changed_since(*digests)]
    result.notes += _notes(before, after)
    if pair := found.pictures:
        result.pictures = {"before": pictures.png(pair[0]), "after": pictures.png(pair[1])}
        if found.differences and pair[0].shape == pair[1].shape:
            off = pictures.difference(*pair, comparison.TOLERANCE).off
            result.pictures["difference"] = pictures.png(pictures.highlighted(pair[0], off))
            result.notes += _shift_in_colour(pair[0][off], pair[1][off])
    return result


def _notes(before: PageRun, after: PageRun) -> Iterator[str]:
    left = {(each.kind, each.subject) for each in after.problems}
    for each in (e for e in before.problems if not e.was_read):
        who = (
            "both versions have"
            if (each.kind, each.subject) in left
            else "only the old version has"
        )
        yield f"{who} this error: {each.first_line}"
    yield from (each.message for each in degradations(before, after) if each.kind != "uniform")


def _shift_in_colour(before: pictures.Pixels, after: pictures.Pixels) -> Iterator[str]:
    if len(before):
        old, new = (
            each[:, :3].mean(axis=0).round().astype("u1").tobytes().hex()
            for each in (before, after)
        )
        if old != new:
            yield f"on average, the pixels that differ were #{old} and are #{new}"
