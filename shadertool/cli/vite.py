"""`shadertool vite`: the long-lived process that checks for the Vite plugin.

Each line of standard input is a request in JSON, and gets one line in reply. The language server
does not fit, since it checks only open files, and never says that it has finished.
"""

import json
import os
from contextlib import suppress
from typing import Any

import click
import msgspec

from shadertool.cli import console
from shadertool.cli.check import fails, open_baseline
from shadertool.commands.check import check_entries
from shadertool.errors import ShadertoolError
from shadertool.formats.suffixes import format_of, is_other_json
from shadertool.project.config import Configuration, shortest
from shadertool.project.walking import Entry, Found, Walk
from shadertool.report import terminal
from shadertool.source.files import Workspace
from shadertool.source.finding import Finding
from shadertool.support import parallel

_SAMPLE = "const s = `void main() { vec2 a = b * 2 gl_FragColor = a; }`; gl.shaderSource(f, s);"


class _Request(msgspec.Struct):
    root: str
    files: list[str] = []
    folders: list[str] = []  # of which only the shader files count
    config: str | None = None
    baseline: str | None = None
    refusal: dict[str, Any] | None = None  # asks about what a browser refused, and nothing else


class _Problem(msgspec.Struct):
    """An error, in the pieces that Vite's overlay has, and as `text` for a terminal."""

    text: str
    message: str
    frame: str = ""
    loc: dict[str, Any] | None = None


class _Reply(msgspec.Struct):
    errors: list[_Problem]
    remarks: list[str] = []
    summary: str = ""
    read: list[str] = []  # the files that the result depends on


@click.command("vite")
@click.option("--warm-up", is_flag=True, help="Load the whole checker before the first request.")
def command(warm_up: bool) -> None:
    """Answer the requests of the Vite plugin."""
    if warm_up:  # the cache may answer all requests until the first mistake, which must be quick
        with suppress(ShadertoolError):  # the first request reports a broken configuration
            check_entries([Entry("sample.js", None)], Configuration(), {"sample.js": _SAMPLE})
    for line in console.standard_input():
        try:
            reply = _check(msgspec.json.decode(line, type=_Request))
        except (ShadertoolError, OSError, msgspec.DecodeError) as error:
            reply = _Reply([_failure(str(error))])
        click.echo(json.dumps(reply, default=msgspec.structs.asdict))  # it can write any file name


def _check(request: _Request) -> _Reply:
    configuration, workspace = Configuration(path=request.config), Workspace()
    entries = _entries(request, configuration)
    outcome = check_entries(entries, configuration, workers=parallel.cores(), use_cache=True)
    findings = outcome.findings
    read = outcome.depends | configuration.files()
    if request.refusal:
        from shadertool.commands.refusals import PageRefusal, explain

        refusal = msgspec.convert(request.refusal, PageRefusal)
        findings = terminal.capped(explain(refusal, request.root, read, configuration))
        return _Reply([_problem(each, workspace) for each in findings])
    if request.baseline:
        findings = open_baseline(request.baseline, must_exist=True).new_among(findings, workspace)
    hidden = len(outcome.findings) - len(findings)
    reply = _Reply(list(map(_failure, outcome.failures)), [f"note: {e}" for e in outcome.notes])
    for each in terminal.capped(findings):
        if fails(each, configuration):
            reply.errors.append(_problem(each, workspace))
        else:
            reply.remarks.append(terminal.full(each, workspace))
    reply.summary = terminal.summary(findings, outcome.extents, 0, outcome.passed_over, hidden)
    reply.read = [os.path.abspath(each) for each in read if os.path.isfile(each)]
    return reply


def _entries(request: _Request, configuration: Configuration) -> list[Entry]:
    paths = [each for each in request.files if format_of(each) and not is_other_json(each)]
    for folder in filter(os.path.isdir, request.folders):
        found = Walk(configuration, Found()).files(folder)
        paths += [path for path, _ in found if format_of(path) == "glsl"]
    return [
        Entry(path, shortest(request.root))
        for path in sorted(set(map(shortest, paths)))
        if os.path.isfile(path) and not configuration.excludes(path)
    ]


def _problem(finding: Finding, workspace: Workspace) -> _Problem:
    message = "\n".join([terminal.headline(finding), *terminal.advice(finding)])
    if not finding.path:
        return _Problem(f"{message}\n", message)
    frame = "\n".join(terminal.code_frame(finding, workspace)[1:])
    place = {"file": os.path.abspath(finding.path), "line": finding.line, "column": finding.column}
    return _Problem(terminal.full(finding, workspace), message, frame, place)


def _failure(text: str) -> _Problem:
    shown = terminal.printable_lines(f"error: {text}")
    return _Problem(f"{shown}\n", shown)
