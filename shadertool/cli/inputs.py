"""The arguments and options that say what to read, and how."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, get_args

import click

from shadertool import limits
from shadertool.cli.console import standard_input
from shadertool.project.config import Configuration, parse_defines
from shadertool.project.discovery import discover
from shadertool.project.section import DialectName, Section
from shadertool.project.walking import Found
from shadertool.source.encodings import decode
from shadertool.support import parallel, progress

STDIN = "<stdin>"
_OPTIONS = (
    click.option(
        "--host",
        metavar="NAME",
        help="The engine that the shaders are for: auto (the default), raw, three, shadertoy, ..."
        " With a version, as in three@0.170, check shows what an upgrade would break.",
    ),
    click.option(
        "--dialect",
        type=click.Choice(get_args(DialectName)),
        help="The GLSL of shaders that have no #version line. [default: auto]",
    ),
    click.option(
        "-D", "--define", "defines", multiple=True, metavar="NAME[=VALUE]", help="Define a macro."
    ),
    click.option(
        "-I",
        "--include-path",
        "include_paths",
        multiple=True,
        metavar="DIR",
        help="Look here for included files.",
    ),
    click.option(
        "--config", metavar="FILE", help="Use this file, not the nearest shadertool.toml."
    ),
    click.option("--stdin-filename", metavar="NAME", help="The name of what `-` reads."),
)
format_option = click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json"]),
    default="text",
    help="How the results are printed.",
)
jobs_option = click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1),
    default=parallel.cores,
    metavar="N",
    help="Use this many processes. [default: all cores]",
)


class Inputs(NamedTuple):
    paths: list[str]
    asked: Section
    config: str | None
    overlay: dict[str, str]  # standard input, by its name
    stdin: bytes  # the same, as it came

    def find(self, exclude_named: bool = False, hook: bool = False) -> tuple[Configuration, Found]:
        configuration = Configuration(self.asked, self.config)
        with progress.task("Looking for files"):
            found = discover(self.paths, configuration, self.overlay, exclude_named, hook)
        return configuration, found


def takes_inputs(command: Callable[..., int]) -> Callable[..., int]:
    """Hands the command one Inputs in place of its `paths` argument and these options."""

    @functools.wraps(command)
    def run(
        paths: tuple[str, ...],
        host: str | None,
        dialect: DialectName | None,
        defines: tuple[str, ...],
        include_paths: tuple[str, ...],
        config: str | None,
        stdin_filename: str | None,
        **rest: Any,
    ) -> int:
        name, overlay, stdin = stdin_filename or STDIN, {}, b""
        if "-" in paths:
            stdin = standard_input().read(limits.FILE_BYTES + 1)
            overlay[name] = decode(name, stdin).text
        named = [name if path == "-" else path for path in paths] or ["."]
        asked = Section(host, parse_defines(defines), list(include_paths), dialect=dialect)
        return command(Inputs(named, asked, config, overlay, stdin), **rest)

    decorated: Callable[..., int] = run
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
