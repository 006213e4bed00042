"""Each case of each shader as a pytest test."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from shadertool.commands import test as run
from shadertool.errors import ShadertoolError
from shadertool.project.batch import Batch
from shadertool.project.config import Configuration
from shadertool.project.discovery import discover
from shadertool.report.terminal import concise
from shadertool.verify.goldens.case import CaseResult, GoldenCase, TestOptions
from shadertool.verify.goldens.orphans import OrphanSearch
from shadertool.writing.writer import Writer

# A case is analysed afresh when it runs, so that a large suite does not keep every shader.
_Test = CaseResult | Callable[[], CaseResult]


class ShaderCase(pytest.Item):
    def __init__(self, *, test: _Test, **given: Any) -> None:
        super().__init__(**given)
        self._test = test
        self.funcargs: dict[str, object] = {}  # some plugins expect it on every item

    def runtest(self) -> None:
        try:
            result = self._test if isinstance(self._test, CaseResult) else self._test()
        except ShadertoolError as error:
            pytest.fail(str(error), pytrace=False)
        images = [f"{kind}: {path}" for kind, path in result.images.items()]
        if said := [*result.warnings, *result.caveats, *result.notes]:
            self.add_report_section("call", "shadertool", "\n".join(said))
        if result.status == "skipped":
            pytest.skip(result.problems[0])
        if result.problems:
            pytest.fail(
                "\n".join([*result.problems, *map(concise, result.errors), *images]), pytrace=False
            )

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


def collect(session: pytest.Session, paths: list[str]) -> Iterator[ShaderCase]:
    try:
        tests = list(_tests(paths, session.config.getoption("shaders_update")))
    except ShadertoolError as error:
        raise pytest.UsageError(str(error)) from None
    for label, path, test in tests:
        whole = Path(path).absolute()
        yield ShaderCase.from_parent(session, name=label, nodeid=label, path=whole, test=test)


def _tests(paths: list[str], update: bool) -> Iterator[tuple[str, str, _Test]]:
    """Each with its label and its file."""
    configuration, order = Configuration(), TestOptions(Writer(), update)
    found = discover(paths, configuration)
    if found.failures:
        raise pytest.UsageError(found.failures[0])
    claims, is_all_skipped = [], True
    for job in run.plan(found.entries, configuration, {}, order).jobs:
        for number, each in enumerate(run.planned(job)):
            if isinstance(each, CaseResult):
                claims.append(each)
                is_all_skipped = False
                yield each.label, each.label, each
            else:
                claims.append(CaseResult(each.label, goldens=each.goldens))
                is_all_skipped = is_all_skipped and each.will_be_skipped()
                yield each.label, job.entries[0].path, partial(_run_case, job, number)
    search = OrphanSearch(paths, found, configuration, order.writer)
    failures, _ = run.undrawn_goldens(search, claims)
    if is_all_skipped:
        failures.append(CaseResult(", ".join(paths), "error", [run.nothing_drawn(paths)]))
    yield from ((each.label, each.label, each) for each in failures)


def _run_case(job: Batch[TestOptions], number: int) -> CaseResult:
    planned = list(run.planned(job))[number]
    return planned.run() if isinstance(planned, GoldenCase) else planned
