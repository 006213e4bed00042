"""`shadertool migrate`."""

import json
import shlex
from contextlib import nullcontext
from typing import Any

import click

from shadertool.cli import console
from shadertool.cli.browsing import app_options, opened_app, takes_app
from shadertool.cli.inputs import Inputs, format_option, takes_inputs
from shadertool.cli.reporting import takes_report, write_report
from shadertool.commands.migrate import MigrateOptions, MigrateOutcome, migrate
from shadertool.errors import InputError, WriteError
from shadertool.migration.built_site import website_of
from shadertool.migration.plan import Remark
from shadertool.migration.results import PageResult
from shadertool.report import earlier, migrations, transcript
from shadertool.source.spelling import plural
from shadertool.support.templating import templates
from shadertool.writing.writer import Writer

_TONES = {"migrated": "good", "unchanged": "good", "skipped": "note", "unverified": "warning"}


@click.command("migrate")
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False))
@click.option("--diff", is_flag=True, help="Show what would change, and write nothing.")
@click.option(
    "--verify/--no-verify",
    default=True,
    help="Run each page in a browser, before and after. [default: yes]",
)
@click.option("--strict", is_flag=True, help="Fail on a page that would keep a shader in ES 1.00.")
@format_option
@takes_app()
@takes_inputs
@takes_report
def command(
    inputs: Inputs,
    diff: bool,
    verify: bool,
    strict: bool,
    form: str,
    report: str | None,
    app: dict[str, Any],
) -> int:
    """Move pages to WebGL 2, in place, and show in a browser that they draw the same.

    The shaders are ported and the scripts are edited. A page that does not pass is left as it is,
    with a list of what to do by hand.
    """
    if inputs.overlay:
        raise click.UsageError("a page cannot come from standard input; name its file")
    configuration, found = inputs.find()
    for text in found.failures[:-1]:
        console.fail(text)
    if found.failures:
        raise InputError(found.failures[-1])
    entries = earlier.without_reports(found.entries, {report: earlier.is_page} if report else {})
    writer = Writer()
    with opened_app(inputs.paths, configuration, app) if verify else nullcontext() as runner:
        site = website_of(entries, configuration, app_options(app), runner)
        site.require_work(verify)
        writer.protect([*site.pages, *(each.path for each in entries), *configuration.files()])
        if report:
            writer.reserve(report, earlier.is_page)
        outcome = migrate(site, runner, MigrateOptions(not diff, bool(report), strict))
    evidence = {each: _evidence(each, writer) for each in outcome.results if not diff}
    for result in transcript.about_each(outcome.results):
        _tell_result(result, evidence.get(result, {}), diff)
    if form == "json":
        data = [migrations.as_data(e) | {"evidence": evidence.get(e, {})} for e in outcome.results]
        click.echo(json.dumps(data, indent=2))
    elif diff:
        console.emit_diff(outcome.changes)
    summary = _tell_summary(outcome, diff)
    if report:
        page = migrations.as_page(outcome.results, summary, diff, templates())
        write_report(report, page, writer)
    if outcome.failures:
        return console.CANNOT
    return console.CLEAN if all(each.is_good for each in outcome.results) else console.FOUND_ERRORS


def _evidence(result: PageResult, writer: Writer) -> dict[str, str]:
    if result.is_good or result.status == "held":
        return {}
    try:
        return migrations.write_evidence(result, writer)
    except WriteError as error:
        result.notes.append(f"the evidence was not kept: {error}")
        return {}


def _tell_result(result: PageResult, evidence: dict[str, str], is_dry: bool) -> None:
    detail = result.detail if result.is_good else f"{result.detail}; nothing was changed"
    status = migrations.shown_status(result, is_dry)
    console.tell(status, _TONES.get(result.status, "error"), f"{result.path}: {detail}")
    if result.is_good:
        if result.repairs:
            faults = plural(len(result.repairs), "fault")
            console.tell("  repaired", "note", f"{faults}, as `check --fix` does")
        _tell_remarks("edit", "note", result.edits)
        _tell_remarks("kept", "warning", result.plan.kept)
        _tell_remarks("unproved", "warning", result.plan.undrawn)
        unrun = [each._replace(message="the run never reached this edit") for each in result.unrun]
        _tell_remarks("unproved", "warning", unrun)
    if "\n" in result.first_error:
        version = (
            "with the edits that were tried" if result.is_first_error_new else "before any edit"
        )
        console.tell(f"  first error, {version}", "error", result.first_error)
    if result.starts_with_the_patch and "edits" in evidence:
        command = f"patch -p0 < {shlex.quote(evidence['edits'])}"
        console.tell("  to do", "warning", f"first make the edits that were tried: {command}")
        _tell_remarks("to do", "warning", list(map(result.after_the_patch, result.to_do)))
        again = f"shadertool migrate {shlex.quote(result.path)}"
        console.tell("  to do", "warning", f"then try the page, and look for errors with: {again}")
    else:
        if result.starts_with_the_patch:
            advice = (
                "first make the edits that were tried; without --diff they are saved as a patch"
            )
            console.tell("  to do", "warning", advice)
        _tell_remarks("to do", "warning", result.to_do)
        if "edits" in evidence:
            console.tell("  edits", "note", f"{evidence['edits']} has those that were tried")
    if "before" in evidence:
        console.tell("  pictures", "note", f"{evidence['before']} and {evidence['after']}")
    for text in result.notes:
        console.tell("  note", "note", text)


def _tell_remarks(label: str, role: str, remarks: list[Remark]) -> None:
    """What holds for several lines of a file is said once."""
    lines: dict[tuple[str, str], list[int]] = {}
    for path, line, message in dict.fromkeys(remarks):
        lines.setdefault((path, message), []).append(line)
    for (path, message), numbers in lines.items():
        first, *rest = sorted(numbers)
        more = (
            f" (also {'lines' if rest[1:] else 'line'} {', '.join(map(str, rest))})" if rest else ""
        )
        console.tell(f"  {label}", role, f"{path}:{first}: {message}{more}")


def _tell_summary(outcome: MigrateOutcome, is_dry: bool) -> str:
    for text in outcome.notes:
        console.note(text)
    for text in outcome.failures:
        console.fail(text)
    summary = migrations.summary(outcome.results, len(outcome.changes), is_dry)
    console.say(summary)
    return summary
