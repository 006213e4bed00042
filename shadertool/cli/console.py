"""What all commands share when they talk to the user."""

import os
import sys
from collections.abc import Sequence
from typing import BinaryIO

import click

from shadertool.errors import InputError
from shadertool.report import terminal, transcript
from shadertool.source.encodings import encode
from shadertool.source.files import Change, Workspace
from shadertool.source.finding import Finding
from shadertool.support import progress

CLEAN, FOUND_ERRORS, CANNOT = 0, 1, 2
_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan", "margin": "blue", "good": "green"}


def paint(text: str, role: str) -> str:
    """click takes the colour out again where there is no terminal."""
    return text if os.environ.get("NO_COLOR") else click.style(text, _COLOURS.get(role), bold=True)


def painter(err: bool) -> terminal.Paint:
    """Adds colours only where they will show, which saves time in a long report."""
    stream = sys.stderr if err else sys.stdout
    return paint if stream.isatty() else terminal.unpainted


def say(text: str) -> None:
    with progress.cleared():
        click.echo(terminal.printable(text), err=True)


def tell(label: str, role: str, text: str, err: bool = True) -> None:
    shown = terminal.printable_lines(text)
    transcript.record(label, role, shown)
    with progress.cleared():
        click.echo(f"{paint(label, role)}: {shown}", err=err)


def fail(text: str) -> None:
    tell("error", "error", text)


def note(text: str) -> None:
    tell("note", "note", text)


def standard_input() -> BinaryIO:
    if sys.stdin is None:
        raise InputError("standard input is closed")
    return sys.stdin.buffer


def emit(text: str, data: bytes | None = None) -> None:
    """Byte for byte where it is redirected, but a terminal must not obey escapes in the text.

    `data` is the text in its file's encoding, if that need not be UTF-8.
    """
    if sys.stdout.isatty():
        data = encode(terminal.printable_lines(text.replace("\r\n", "\n")))
    sys.stdout.flush()
    sys.stdout.buffer.write(encode(text) if data is None else data)
    sys.stdout.buffer.flush()


def emit_diff(changes: Sequence[Change]) -> None:
    from shadertool.report.diff import patch, unified

    emit("".join(map(unified, changes)), patch(changes))


def show_findings(findings: list[Finding], workspace: Workspace, err: bool = False) -> None:
    if findings:
        paint = painter(err)
        shown = [terminal.full(each, workspace, paint) for each in terminal.capped(findings)]
        click.echo("\n".join(shown), err=err)
