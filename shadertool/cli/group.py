"""The commands, and how each of them ends. A command's module is imported only to run it."""

import os
import sys
from importlib import import_module

import click

from shadertool.cli.console import CANNOT, fail
from shadertool.errors import ShadertoolError
from shadertool.support import progress
from shadertool.version import VERSION

_COMMANDS = (
    "check",
    "port",
    "migrate",
    "capture",
    "render",
    "debug",
    "test",
    "compare",
    "rule",
    "doctor",
    "lsp",
)
_UNLISTED = ("vite",)
_INTERRUPTED, _PIPE_CLOSED = 130, 141


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in (*_COMMANDS, *_UNLISTED):
            return None
        command: click.Command = import_module(f"shadertool.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            with progress.shown():
                status = super().invoke(ctx)
            sys.stdout.flush()
        except ShadertoolError as error:
            fail(str(error))
            status = CANNOT
        except KeyboardInterrupt:
            status = _INTERRUPTED
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            status = _PIPE_CLOSED
        except OSError as error:
            fail(f"{error.filename or 'cannot go on'}: {error.strerror or error}")
            status = CANNOT
        ctx.exit(status or 0)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="shadertool", message="%(prog)s %(version)s")
def shadertool() -> None:
    """Check, repair, port, render and test WebGL shaders, and move pages to WebGL 2.

    Every command exits 0 when all is well, 1 when it found errors, and 2 when it could not do
    its job.
    """
