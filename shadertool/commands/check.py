"""Runs `check` over many files: the cache first, then the workers."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from operator import itemgetter

from shadertool.checking.results import Checked, CheckJob, CheckResult, CheckRun, Extent
from shadertool.fixes.repeats import merge_repeats
from shadertool.formats.suffixes import stage_by_suffix
from shadertool.glsl.patterns import MAIN
from shadertool.project.config import Configuration
from shadertool.project.discovery import grouped
from shadertool.project.listing import forget_listings
from shadertool.project.walking import Entry, PassedOver
from shadertool.source.files import Workspace
from shadertool.source.finding import Finding
from shadertool.source.roots import project_root
from shadertool.support import parallel, progress

_JOBS_PER_WORKER = 40


class CheckOutcome:
    """What a whole run of `check` found."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace  # has the texts that the findings are about
        self.findings: list[Finding] = []
        self.failures: list[str] = []  # files that could not be checked
        self.notes: list[str] = []
        self.passed_over: list[PassedOver] = []
        self.extents: Counter[Extent] = Counter()
        self.checked: list[Checked] = []  # only if it was asked for
        self.depends: set[str] = set()  # what was read, listed or looked for

    @property
    def shaders(self) -> int:
        return self.extents.total()


def check_entries(
    entries: list[Entry],
    configuration: Configuration,
    overlay: Mapping[str, str] | None = None,
    workers: int = 1,
    use_cache: bool = False,
    describe: bool = False,
    try_fixes: bool = True,
    users: Sequence[Entry] = (),
) -> CheckOutcome:
    """Each of `users` is checked too, and counts only if it turns out to read one of `entries`."""
    run = CheckRun(overlay or {}, {}, use_cache and try_fixes and not overlay, describe, try_fixes)
    jobs = [job for group in grouped(entries) for job in _jobs(group, configuration, run)]
    forget_listings()
    results, workspace = _results(jobs, workers, run.is_cached), Workspace(overlay)
    if libraries := _included_without_main(results, entries, workspace):
        results = [
            part
            for job, result in zip(jobs, results, strict=True)
            for part in _as_libraries(job, libraries) or [result]
        ]
    if users:
        named = {os.path.realpath(entry.path) for entry in entries}
        jobs = [job for group in grouped(users) for job in _jobs(group, configuration, run)]
        results += [
            result
            for job, result in zip(jobs, _results(jobs, workers, run.is_cached), strict=True)
            if not named.isdisjoint(map(os.path.realpath, _files_behind(job, result)))
        ]
    return _outcome(results, workspace)


def _files_behind(job: CheckJob, result: CheckResult) -> list[str]:
    return [*result.depends, *filter(None, [job.settings.prelude_file])]


def _outcome(results: list[CheckResult], workspace: Workspace) -> CheckOutcome:
    outcome, findings = CheckOutcome(workspace), dict[tuple[object, ...], Finding]()
    absolute = cache(os.path.abspath)
    for result in results:
        outcome.failures += result.failures
        outcome.notes += result.notes
        outcome.passed_over += result.passed_over
        outcome.checked += result.checked
        workspace.lines.update(result.lines)
        outcome.depends.update(result.depends)
        for each in result.findings:
            key = (absolute(each.path), each.line, each.column, each.rule)
            # Shared text is seen through each user, but is fixed only in its own file.
            if key not in findings or _weight(each) > _weight(findings[key]):
                findings[key] = each
    outcome.extents.update([each for result in results for each in result.extents])
    outcome.findings = merge_repeats(sorted(findings.values(), key=itemgetter(slice(7))))
    return outcome


def _jobs(group: list[Entry], configuration: Configuration, run: CheckRun) -> list[CheckJob]:
    settings = [configuration.settings(entry.path) for entry in group]
    if len(group) == 1 or all(each is settings[0] for each in settings):
        return [CheckJob(group, settings[0], run)]
    return [CheckJob([entry], each, run) for entry, each in zip(group, settings, strict=True)]


def _as_libraries(job: CheckJob, libraries: set[str]) -> list[CheckResult]:
    """Checks the job's files again, if one of them has turned out to be a library."""
    if libraries.isdisjoint(entry.path for entry in job.entries):
        return []
    singles = [job._replace(entries=[e], as_library=e.path in libraries) for e in job.entries]
    return _results(singles, 1, False)


def _weight(finding: Finding) -> tuple[bool, bool]:
    return finding.severity == "error", finding.fix is not None


def _results(jobs: list[CheckJob], workers: int, use_cache: bool) -> list[CheckResult]:
    stored = None
    if use_cache:
        from shadertool.checking.cache import Cache

        stored = Cache()
    known: list[CheckResult | None] = stored.get_each(jobs) if stored else [None] * len(jobs)
    missing = [at for at, result in enumerate(known) if result is None]
    if missing:
        from shadertool.checking.job import check_batch

        waiting = [jobs[at] for at in missing]
        fresh = parallel.in_batches(check_batch, waiting, workers, _JOBS_PER_WORKER)
        for at, result in zip(
            missing, progress.track(fresh, len(missing), "Checking"), strict=True
        ):
            known[at] = result
            if stored:
                stored.put(jobs[at], result)
    if stored:
        stored.close()
    return [result for result in known if result]


def _included_without_main(
    results: Iterable[CheckResult], entries: list[Entry], workspace: Workspace
) -> set[str]:
    """`noise.frag` is a library if some file of its project includes it."""
    has_error = {f.path for result in results for f in result.findings if f.severity == "error"}
    suspects = [
        entry
        for entry in entries
        if entry.path in has_error and stage_by_suffix(entry.path)
        if not MAIN.search(workspace.read(entry.path).text)
    ]
    return {entry.path for entry in suspects if _is_included(entry, workspace)}


def _is_included(entry: Entry, workspace: Workspace) -> bool:
    from shadertool.hosts.host import conventions_of
    from shadertool.project.surroundings.evidence import project_at

    root = project_root(entry.path, entry.root or "", workspace)
    return project_at(root, conventions_of()).is_included(entry.path)
