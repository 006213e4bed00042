"""`shadertool test`."""

from typing import Any, get_args

import click

from shadertool.cli import console
from shadertool.cli.browsing import opened_app, takes_app
from shadertool.cli.inputs import Inputs, jobs_option, takes_inputs
from shadertool.cli.reporting import takes_report, write_report
from shadertool.cli.scene_options import takes_scene
from shadertool.commands import test as run
from shadertool.glsl.dialects.words import DrawnTarget
from shadertool.rendering.scene_files import read_cases
from shadertool.report import earlier, goldens, transcript
from shadertool.report.junit import junit
from shadertool.scenes.files_read import template_files
from shadertool.source.files import Workspace
from shadertool.source.finding import Finding
from shadertool.source.spelling import plural
from shadertool.support.templating import templates
from shadertool.verify.goldens.case import CaseResult, TestOptions
from shadertool.verify.goldens.orphans import OrphanSearch
from shadertool.writing.recovery import recover
from shadertool.writing.writer import Writer

_TONES = {"failed": "error", "error": "error", "skipped": "note"}


@click.command("test")
@click.argument("paths", nargs=-1, type=click.Path(readable=False, allow_dash=True))
@click.option(
    "--run",
    "runs",
    is_flag=True,
    help="Build and run the application, and test what its canvases show.",
)
@click.option("--update", is_flag=True, help="Write the goldens that are missing or have changed.")
@click.option("--prune", is_flag=True, help="Remove goldens whose file or case is gone.")
@click.option(
    "--target",
    type=click.Choice(get_args(DrawnTarget)),
    help="Hold the port against the same golden.",
)
@click.option("--phone", is_flag=True, help="Draw with 16-bit mediump too, and say what differs.")
@click.option(
    "--tolerance",
    type=click.IntRange(0, 255),
    metavar="N",
    help="How far a pixel may differ, of 255. [default: 3]",
)
@click.option(
    "--allowed-share",
    type=click.FloatRange(0, 1),
    metavar="F",
    help="The share of the drawn pixels that may differ further. [default: 0.0005]",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help="How long a picture may take. [default: 10, or 60 with --run]",
)
@click.option("--junit", "junit_path", metavar="FILE", help="Write the results as JUnit XML.")
@click.option(
    "--templates", "overrides", metavar="DIR", help="Templates that override the built-in ones."
)
@takes_app("timeout")
@takes_scene
@jobs_option
@takes_inputs
@takes_report
def command(
    inputs: Inputs,
    flags: dict[str, Any],
    runs: bool,
    app: dict[str, Any],
    update: bool,
    prune: bool,
    target: DrawnTarget | None,
    phone: bool,
    tolerance: int | None,
    allowed_share: float | None,
    timeout: float | None,
    junit_path: str | None,
    report: str | None,
    overrides: str | None,
    jobs: int,
) -> int:
    """Draw each shader, or with --run the application, and compare it with its golden picture."""
    if runs and (target or phone or any(flags.values()) or inputs.overlay):
        raise click.UsageError("--run takes no --target, --phone, - or options of a scene")
    if update and target:
        raise click.UsageError(
            "goldens are drawn from the original; leave out --target to update them"
        )
    limits = {"tolerance": tolerance, "allowed-share": allowed_share, "timeout": timeout}
    flags |= {key: value for key, value in limits.items() if value is not None}
    read_cases(None, flags)
    configuration, found = inputs.find()
    writer = Writer()
    order = TestOptions(writer, update, target, phone, flags)
    reports = [(junit_path, earlier.is_junit), (report, earlier.is_page)]
    reserved = [(path, is_ours) for path, is_ours in reports if path]
    entries = found.entries = earlier.without_reports(found.entries, dict(reserved))
    plan = (
        run.Plan([], []) if runs else run.plan(entries, configuration, inputs.overlay, order, jobs)
    )
    writer.protect([*template_files(overrides), *(each.path for each in entries)])
    for path, is_ours in reserved:
        writer.reserve(path, is_ours)
    for text in recover((entry.path for entry in entries), may_write=False):
        console.note(text)
    removed: list[str] = []
    if runs:
        from shadertool.commands.test_run import run_goldens
        from shadertool.verify.goldens.runs import RunTestOptions

        with opened_app(inputs.paths, configuration, app | {"timeout": timeout}) as runner:
            asked = RunTestOptions(writer, update, prune, tolerance, allowed_share)
            results, unused = run_goldens(runner, asked)
        if unused:
            console.tell("not tested", "warning", f"no scenario drew {', '.join(unused)}")
    else:
        results = run.run(plan.jobs, jobs)
        search = OrphanSearch(inputs.paths, found, configuration, writer)
        undrawn, removed = run.undrawn_goldens(search, results, writer if prune else None)
        results += undrawn
    for text in dict.fromkeys(text for result in results for text in result.caveats):
        console.note(text)
    if plan.passed_over:
        reasons = ", ".join(sorted({each.reason for each in plan.passed_over}))
        files = plural(len(plan.passed_over), "file")
        console.note(f"passed over {files} ({reasons}); `check --verbose` lists them")
    failures = list(found.failures)
    if all(result.status == "skipped" for result in results) and not failures:
        nothing = "nothing was tested: no page drew with WebGL"
        failures.append(nothing if runs else run.nothing_drawn(inputs.paths))
    shown: set[Finding] = set()
    for result in transcript.about_each(results):
        errors = [each for each in result.errors if each not in shown]
        shown.update(errors)
        console.show_findings(errors, Workspace(result.texts))
        _tell(result)
    for path in removed:
        console.note(f"removed {path}")
    for text in failures:
        console.fail(text)
    # A report must not look green when the run is not.
    reported = results + [CaseResult(", ".join(inputs.paths), "error", [text]) for text in failures]
    if junit_path:
        writer.write_named(junit_path, junit(reported), earlier.is_junit)
    if report:
        write_report(report, goldens.as_page(results, templates(overrides)), writer)
    if results:
        click.echo(goldens.summary(results))
    statuses = {result.status for result in reported}
    return console.CANNOT if "error" in statuses else int("failed" in statuses)


def _tell(result: CaseResult) -> None:
    for text in result.problems:
        console.tell(result.status, _TONES[result.status], f"{result.label}: {text}", err=False)
    if left := [path for kind, path in result.images.items() if kind in ("actual", "diff")]:
        console.tell("  see", "margin", " and ".join(left), err=False)
    if result.may_be_accepted:
        advice = "if the new picture is right, run the same command with --update"
        console.tell("  next", "margin", advice, err=False)
    for text in result.warnings:
        console.tell("warning", "warning", f"{result.label}: {text}", err=False)
    for text in result.notes:
        console.tell("note", "note", f"{result.label}: {text}", err=False)
