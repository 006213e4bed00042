"""`shadertool port`."""

import json
import os
from collections import Counter

import click

from shadertool import glslang, parallel
from shadertool.cli import console
from shadertool.cli.inputs import Inputs, jobs_option, takes_inputs
from shadertool.discovery import grouped
from shadertool.errors import InputError
from shadertool.extract.formats import format_of
from shadertool.jobs.destinations import into_folder, settle, without_earlier_ports
from shadertool.jobs.port import Job, Order, Result, port_batch
from shadertool.lang.words import TARGETS, Target
from shadertool.report import ports, terminal
from shadertool.report.diff import unified
from shadertool.templating import templates
from shadertool.text.files import Change, Workspace, write_atomically
from shadertool.text.spelling import plural

_PROOF_FOLDER = "shadertool-proof"
_TONES = {"identical": "good", "close": "good", "different": "error", "inconclusive": "warning"}
_MOST_REPAIRS_LISTED = 5
_NEEDS = {
    "300es": 'a WebGL 2 context: getContext("webgl2"), or glslVersion: GLSL3 in three.js',
    "330": "OpenGL 3.3; no browser runs it, not even with a WebGL 2 context",
}


@click.command("port")
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False, allow_dash=True))
@click.option(
    "--target", required=True, type=click.Choice(TARGETS), help="OpenGL 3.3 core, or WebGL 2."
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
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text")
@click.option("--report", metavar="FILE", help="Write an HTML report.")
@jobs_option
@takes_inputs
def command(
    inputs: Inputs,
    target: Target,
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
    """Rewrite shaders for OpenGL 3.3 or WebGL 2, and show that they draw the same.

    One shader goes to standard output. For more, give -o or --in-place.
    """
    if in_place and (output or inputs.overlay):
        raise click.UsageError("--in-place cannot be combined with -o or standard input")
    in_place = not output and (in_place or diff or check)
    to_stdout = not (output or in_place or form == "json")
    if to_stdout and not report and (len(inputs.paths) > 1 or os.path.isdir(inputs.paths[0])):
        raise click.UsageError("say where the ports should go: -o DIR, or --in-place")
    templates(overrides)
    configuration, found = inputs.find()
    entries = without_earlier_ports(found.entries, output) if output else found.entries
    order = Order(target, keep_host, verify, in_place, overrides)
    work = [Job(g, configuration.options(g), inputs.overlay, order) for g in grouped(entries)]
    batches = parallel.in_batches(port_batch, work, jobs, 6 if verify else 40)
    results = [
        result for each in console.progress(batches, len(work), "Porting") for result in each
    ]
    changes = into_folder(results, entries, output) if output else []
    changes += settle(results, entries) if in_place else []
    failures = list(found.failures)
    for result in results:
        _tell(result, os.path.join(output or "", _PROOF_FOLDER) if not (diff or check) else None)
    if to_stdout:
        failures += _print_only_port(results, quiet=bool(report))
    elif diff and form == "text":
        console.emit("".join(map(unified, changes)))
    elif not check and not diff:
        failures += _write(changes)
    if form == "json":
        click.echo(json.dumps([ports.as_data(result) for result in results], indent=2))
    _tell_all(results, changes, order, is_dry=diff or check, is_quiet=to_stdout)
    if report:
        write_atomically(report, ports.as_page(results, target, templates(overrides)))
    for text in failures:
        console.fail(text)
    if failures or any(result.failure for result in results):
        return console.CANNOT
    return int(not all(result.is_good for result in results) or (check and bool(changes)))


def _tell(result: Result, proof_folder: str | None) -> None:
    for each in result.repairs[:_MOST_REPAIRS_LISTED]:
        console.tell(
            "repaired",
            "note",
            f"{each.path}:{each.line}:{each.column}: {each.message};"
            f" {each.fix and each.fix.message}",
        )
    if rest := result.repairs[_MOST_REPAIRS_LISTED:]:
        console.tell("repaired", "note", f"{result.label}: {plural(len(rest), 'more fault')}")
    console.show_findings(result.faults, Workspace(result.texts), err=True)
    for kind, old, new in result.renames:
        console.tell(
            "renamed",
            "warning",
            f"{result.label}: the {kind} `{old}` is now `{new}`; the application has to follow",
        )
    for text in result.notes:
        console.note(f"{result.label}: {text}")
    if result.verdict:
        status, detail, _ = result.verdict
        if status == "different" and proof_folder:
            detail += f"; nothing was overwritten; see {ports.write_evidence(result, proof_folder)}"
        console.tell(status, _TONES[status], f"{result.label}: {detail}")
    if result.refusal:
        console.tell("skipped", "error", f"{result.label}: {result.refusal}")
    if result.failure:
        console.fail(result.failure)


def _print_only_port(results: list[Result], quiet: bool) -> list[str]:
    texts = [each.text for result in results if result.is_good for each in result.outputs]
    if len(texts) == 1:
        console.emit(texts[0])
    elif texts and not quiet:
        return [f"there are {len(texts)} shaders; say where they should go: -o DIR, or --in-place"]
    elif results and not texts and all(result.is_good for result in results):
        return ["there is nothing to port"]
    return []


def _write(changes: list[Change]) -> list[str]:
    failures = []
    for change in list(changes):
        try:
            change.write()
        except InputError as error:
            failures.append(str(error))
            changes.remove(change)
    return failures


def _tell_all(
    results: list[Result], changes: list[Change], order: Order, is_dry: bool, is_quiet: bool
) -> None:
    if order.verify and any(result.verdict for result in results) and not glslang.find():
        console.note(f"glslang was not found, so it compiled no port; {glslang.INSTALL_HINT}")
    for change in changes:
        if is_dry:
            console.say(f"{terminal.printable(change.path)} would change")
        elif order.in_place and format_of(change.path) not in ("glsl", "markdown", None):
            console.note(f"{change.path} now needs {_NEEDS[order.target]}")
    if not is_quiet:
        counts = Counter(map(ports.status, results))
        console.say(
            f"{ports.summary(counts)} {plural(len(changes), 'file')}"
            f" {'would change' if is_dry else 'written'}."
        )
