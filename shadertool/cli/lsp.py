"""`shadertool lsp`."""

import os
import sys

import click

from shadertool.cli.console import standard_input


@click.command("lsp")
@click.option(
    "--stdio", is_flag=True, hidden=True, help="Some editors pass this; it is the only mode."
)
def command(stdio: bool) -> None:
    """Run the language server, on standard input and output."""
    from shadertool.lsp.server import server

    # The server closes what it is given, and Python still flushes standard output afterwards.
    server.start_io(standard_input(), os.fdopen(os.dup(sys.stdout.fileno()), "wb"))
