"""`shadertool port`."""

import json
import os
from typing import get_args

import click

from shadertool import glslang
from shadertool.cli import console
from shadertool.cli.inputs import Inputs, format_option, jobs_option, takes_inputs
from shadertool.cli.reporting import takes_report, write_report
from shadertool.commands import port as port_run
from shadertool.commands.port import Destination, PortOutcome
from shadertool.errors import WriteError
from shadertool.formats.suffixes import format_of
from shadertool.glsl.dialects.words import Target
from shadertool.migration.plan import Remaining
from shadertool.porting.results import PortOptions, PortResult, PortTarget
from shadertool.report import earlier, ports, transcript
from shadertool.source.files import Workspace
from shadertool.source.spelling import listed, plural
from shadertool.support.templating import templates
from shadertool.writing.writer import Writer

_TONES = {"identical": "good", "close": "good", "different": "error", "inconclusive": "warning"}
_MOST_FIXES_LISTED = 5
_NEEDS = {
    "300es": 'a WebGL 2 context: getContext("webgl2"), or glslVersion: GLSL3 in three.js',
    "330": "OpenGL 3.3; no browser runs it, not even with a WebGL 2 context",
}
_MIGRATE = (
    "`shadertool migrate --no-verify` makes such edits; from the files as they were,"
    " `shadertool migrate` does all of it, and has a browser prove the page"
)


@click.command("port")
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False, allow_dash=True))
@click.option(
    "--target",
    required=True,
    type=click.Choice(get_args(PortTarget)),
    help="OpenGL 3.3 core, WebGL 2, a module with a three.js material, or WebGPU.",
)
@click.option("-o", "--output", metavar="DIR", help="Write the ports into this folder.")
@click.option("--in-place", is_flag=True, help="Replace the originals.")
@click.option("--diff", is_flag=True, help="Show what would change, and write nothing.")
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if a file would change.")
@click.option(
    "--keep-host", is_flag=True, help="Port for use inside the host, leaving out what it adds."
)
@click.option(
    "--verify/--no-verify",
    default=True,
    help="Compile each port, and draw it beside its original. [default: yes]",
)
@click.option(
    "--templates", "overrides", metavar="DIR", help="Templates that override the built-in ones."
)
@format_option
@jobs_option
@takes_inputs
@takes_report
def command(
    inputs: Inputs,
    target: PortTarget,
    output: str | None,
    in_place: bool,
    diff: bool,
    check: bool,
    keep_host: bool,
    verify: bool,
    overrides: str | None,
    form: str,
    report: str | None,
    jobs: int,
) -> int:
    """Rewrite shaders for OpenGL, WebGL 2, three.js or WebGPU, and show that they draw the same.

    One shader goes to standard output. For more, give -o or --in-place.
    """
    destination = Destination(output, in_place, is_dry=diff or check)
    to_stdout = not any(destination) and form == "text"
    _check_usage(inputs, destination, needs_one_shader=to_stdout and not report)
    own_templates = templates(overrides)
    order = PortOptions(target, keep_host, verify, any(destination) and not output, overrides)
    if order.is_module and order.stays_in_host:
        raise click.UsageError(
            f"--target {target} writes a new module, so it has no --in-place or --keep-host"
        )
    configuration, found = inputs.find()
    reports = {report: earlier.is_page} if report else {}
    entries = earlier.without_reports(found.entries, reports)
    outcome = port_run.run(
        entries, configuration, inputs.overlay, order, destination, reports, jobs
    )
    remaining = Remaining([], set())
    if order.in_place and target == "300es" and outcome.changes:
        from shadertool.migration.remaining import remaining_work

        remaining = remaining_work(outcome.changes, configuration, not destination.is_dry)
    _tell_results(outcome, destination, remaining)
    failures = list(found.failures)
    if form == "json":
        click.echo(json.dumps(list(map(ports.as_data, outcome.results)), indent=2))
    elif to_stdout:
        failures += _print_only_port(outcome.results, quiet=bool(report))
    elif diff:
        console.emit_diff(outcome.changes)
    summary = _tell_summary(
        outcome, destination.is_dry, order.verify and target != "wgsl", is_quiet=to_stdout
    )
    if order.in_place and not destination.is_dry:
        _tell_remaining(outcome, order.glsl_target, remaining)
    for text in failures:
        console.fail(text)
    if report:
        written = [] if destination.is_dry else outcome.changes
        page = ports.as_page(outcome.results, target, summary, written, own_templates)
        write_report(report, page, outcome.writer)
    return console.CANNOT if failures else _exit_code(outcome, fails_on_change=check)


def _check_usage(inputs: Inputs, destination: Destination, needs_one_shader: bool) -> None:
    if destination.replace and (destination.folder or inputs.overlay):
        raise click.UsageError("--in-place cannot be combined with -o or standard input")
    if needs_one_shader and (len(inputs.paths) > 1 or os.path.isdir(inputs.paths[0])):
        raise click.UsageError("say where the ports should go: -o DIR, or --in-place")


def _exit_code(outcome: PortOutcome, fails_on_change: bool) -> int:
    if any(result.failure for result in outcome.results):
        return console.CANNOT
    if not all(result.is_good for result in outcome.results):
        return console.FOUND_ERRORS
    return console.FOUND_ERRORS if fails_on_change and outcome.changes else console.CLEAN


def _tell_results(outcome: PortOutcome, destination: Destination, remaining: Remaining) -> None:
    for text in outcome.notes:
        console.note(text)
    for result in transcript.about_each(outcome.results):
        _tell_findings(result, remaining.understood.issuperset(map(os.path.realpath, result.paths)))
        if verdict := result.verdict:
            detail = verdict.detail
            if verdict.status == "different" and not destination.is_dry:
                evidence = _leave_evidence(result, destination.folder or "", outcome.writer)
                detail += f"; nothing was overwritten; {evidence}"
            word, tone = ports.verdict_word(verdict), _TONES[verdict.status]
            console.tell(word, tone, f"{result.label}: {detail}")
        if result.refusal:
            console.tell("skipped", "error", f"{result.label}: {result.refusal}")
        if result.failure:
            console.fail(result.failure)


def _leave_evidence(result: PortResult, folder: str, writer: Writer) -> str:
    try:
        return f"see {ports.write_evidence(result, folder, writer)}"
    except WriteError as error:
        return f"the evidence was not kept: {error}"


def _tell_findings(result: PortResult, is_understood: bool) -> None:
    """If the application is understood, the lines that it has to change are listed later."""
    for each in result.fixes[:_MOST_FIXES_LISTED]:
        console.tell(
            "repaired",
            "note",
            f"{each.path}:{each.line}:{each.column}: {each.message};"
            f" {each.fix and each.fix.message}",
        )
    if rest := result.fixes[_MOST_FIXES_LISTED:]:
        console.tell("repaired", "note", f"{result.label}: {plural(len(rest), 'more fault')}")
    console.show_findings(result.errors, Workspace(result.texts), err=True)
    advice = "" if is_understood else "; the application has to follow"
    for kind, old, new in result.renames:
        text = f"{result.label}: the {kind} `{old}` is now `{new}`{advice}"
        console.tell("renamed", "warning", text)
    for text in result.notes:
        console.note(f"{result.label}: {text}")


def _print_only_port(results: list[PortResult], quiet: bool) -> list[str]:
    texts = [each.text for result in results if result.is_good for each in result.outputs]
    if len(texts) == 1:
        console.emit(texts[0])
    elif texts and not quiet:
        return [f"there are {len(texts)} shaders; say where they should go: -o DIR, or --in-place"]
    elif results and not texts and all(result.is_good for result in results):
        return ["there is nothing to port"]
    return []


def _tell_summary(outcome: PortOutcome, is_dry: bool, compiles: bool, is_quiet: bool) -> str:
    if compiles and any(result.verdict for result in outcome.results) and not glslang.find():
        console.note(f"glslang was not found, so it compiled no port; {glslang.INSTALL_HINT}")
    if is_dry:
        for change in outcome.changes:
            console.say(f"{change.path} would change")
            transcript.record("would change", "note", change.path)
    files = f"{plural(len(outcome.changes), 'file')} {'would change' if is_dry else 'written'}"
    summary = f"{ports.summary(outcome.results)} {files}."
    if not is_quiet:
        console.say(summary)
    return summary


def _tell_remaining(outcome: PortOutcome, target: Target, remaining: Remaining) -> None:
    unknown = [
        each.path
        for each in outcome.changes
        if format_of(each.path) not in ("glsl", "markdown", None)
        and os.path.realpath(each.path) not in remaining.understood
    ]
    for line in remaining.lines:
        console.tell("to do", "warning", str(line))
    if remaining.lines:
        console.note(f"the scripts will not run the ports until that is done; {_MIGRATE}")
    elif unknown:
        names = listed(unknown, 1)
        advice = f"; {_MIGRATE}" if target == "300es" else ""
        console.note(f"{names} now {'need' if unknown[1:] else 'needs'} {_NEEDS[target]}{advice}")
