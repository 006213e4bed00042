"""The `--report` option."""

import functools
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click

from shadertool.errors import ShadertoolError, WriteError
from shadertool.report import earlier, page, transcript
from shadertool.support.templating import templates
from shadertool.writing.writer import Writer


def takes_report(command: Callable[..., int]) -> Callable[..., int]:
    """Records what the command says. If it stops with an error, the report says that error."""

    @functools.wraps(command)
    def run(*given: Any, report: str | None, **rest: Any) -> int:
        with transcript.recording():
            try:
                return command(*given, report=report, **rest)
            except ShadertoolError as error:
                if report:
                    _report_failure(report, error)
                raise

    return click.option("--report", metavar="FILE", help="Write an HTML report.")(run)


def write_report(path: str, data: bytes, writer: Writer) -> None:
    writer.write_named(path, data, earlier.is_page, remember=True)


def _report_failure(path: str, error: ShadertoolError) -> None:
    """An earlier report must not stay green. A run whose outputs were refused makes no new one."""
    with suppress(WriteError, OSError):
        is_earlier = os.path.isfile(path) and earlier.is_page(os.path.realpath(path))
        if is_earlier or not (os.path.lexists(path) or isinstance(error, WriteError)):
            transcript.record("error", "error", str(error))
            title = click.get_current_context().command_path
            write_report(path, page.page(title, "It stopped early.", [], templates()), Writer())
