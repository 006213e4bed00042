"""`test --run`: runs the application, and holds what its canvases show against their goldens."""

from shadertool.app import shader_use
from shadertool.app.running import AppRunner
from shadertool.checking.runs import RunChecker
from shadertool.verify.goldens.case import CaseResult
from shadertool.verify.goldens.runs import RunTestOptions, ScenarioCase, unclaimed


def run_goldens(runner: AppRunner, order: RunTestOptions) -> tuple[list[CaseResult], list[str]]:
    """The results, and the project's shaders that nothing drew. Raises BuildError."""
    checker, results, claimed, runs = RunChecker(runner, with_lints=False), [], [], []
    for ran in runner.runs():
        case = ScenarioCase(runner, ran, order)
        order.writer.protect(ran.run.files)
        results += case.results([e for e in checker.findings(ran) if e.severity == "error"])
        claimed.append(case.folder)
        ran.run.pictures = []  # those of many scenarios would fill the memory
        runs.append(ran.run)
    app = runner.app
    if not app.is_partial and (app.pages or set(runner.pages) >= set(runner.served_pages)):
        results += unclaimed(runner, claimed, order.writer if order.prune else None)
    return results, shader_use.undrawn(runner.sources, runs)
