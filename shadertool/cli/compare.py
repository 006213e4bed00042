"""`shadertool compare`."""

import json
import os
from typing import Any

import click

from shadertool.cli import console
from shadertool.cli.browsing import announce, app_options, takes_app
from shadertool.cli.inputs import format_option
from shadertool.cli.reporting import takes_report, write_report
from shadertool.commands.compare import VersionComparison, compare
from shadertool.errors import WriteError
from shadertool.report import comparisons, earlier, transcript
from shadertool.report.evidence import write_evidence_files
from shadertool.support.templating import templates
from shadertool.writing.writer import Writer

_TONES = {"same": "good", "skipped": "note"}


@click.command("compare")
@click.argument("old")
@click.argument("new", required=False)
@format_option
@click.option(
    "--install",
    metavar="COMMAND",
    help="Installs a revision's packages, if they are not those of the working tree.",
)
@takes_app()
@takes_report
def command(
    old: str,
    new: str | None,
    form: str,
    install: str | None,
    report: str | None,
    app: dict[str, Any],
) -> int:
    """Build and run two versions of an application, and say whether they do the same.

    OLD and NEW are folders or Git revisions. By default NEW is the working tree.
    """
    writer = Writer()
    if report:
        writer.reserve(report, earlier.is_page)
    results = compare(old, new, app_options(app)._replace(install=install), announce)
    data = []
    for result in transcript.about_each(results):
        console.tell(
            result.verdict, _TONES.get(result.verdict, "error"), f"{result.label}: {result.reason}"
        )
        written = {} if result.verdict in _TONES else _write_pictures(result, writer)
        if result.changed_shaders:
            console.tell("  changed", "note", ", ".join(result.changed_shaders))
        if written:
            console.tell("  pictures", "note", ", ".join(written.values()))
        for text in result.notes:
            console.tell("  note", "note", text)
        data.append(comparisons.as_data(result, written))
    if form == "json":
        click.echo(json.dumps(data, indent=2))
    console.say(comparisons.summary(results))
    if report:
        page = comparisons.as_page(results, old, new or "the working tree", templates())
        write_report(report, page, writer)
    return (
        console.CLEAN if all(each.verdict in _TONES for each in results) else console.FOUND_ERRORS
    )


def _write_pictures(result: VersionComparison, writer: Writer) -> dict[str, str]:
    stem = os.path.splitext(result.page)[0] + (f"@{result.scenario}" if result.scenario else "")
    files = {f"{kind}.png": data for kind, data in result.pictures.items()}
    try:
        return write_evidence_files(stem, files, writer)
    except WriteError as error:
        result.notes.append(f"the pictures were not kept: {error}")
        return {}
