"""The options of the commands that run pages. `check` has them too, so this imports little."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from shadertool.cli import console

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from shadertool.app.description import AppOptions
    from shadertool.app.running import AppRunner
    from shadertool.project.config import Configuration

Command = Callable[..., int]
_OPTIONS = {
    "build": click.option("--build", metavar="COMMAND", help="Build a copy of the project first."),
    "serve": click.option(
        "--serve",
        "--root",
        "serve",
        type=click.Path(file_okay=False),
        help="The folder that is served as /. By default, the project's.",
    ),
    "pages": click.option(
        "--page",
        "pages",
        multiple=True,
        metavar="FILE",
        help="A page to run. [default: every page]",
    ),
    "local": click.option(
        "--local", multiple=True, metavar="URL=FILE", help="Answer this address from a file."
    ),
    "window": click.option(
        "--window", metavar="WxH", help="The size of the window. [default: 800x600]"
    ),
    "scenarios": click.option(
        "--scenario", "scenarios", multiple=True, metavar="NAME", help="Run only this scenario."
    ),
    "step": click.option(
        "--step",
        multiple=True,
        metavar="STEP",
        help="A step of a scenario, such as click=#start, key=w or wait=2.",
    ),
    "allow_network": click.option(
        "--allow-network", is_flag=True, help="Let pages reach the network."
    ),
    "browser": click.option(
        "--browser",
        metavar="PATH",
        help="Chromium, Chrome or Edge. By default $SHADERTOOL_BROWSER, or any that is installed.",
    ),
    "timeout": click.option(
        "--timeout",
        type=click.FloatRange(0, 86_400, min_open=True),
        metavar="SECONDS",
        help="How long a page may take to load, or to draw one frame. [default: 60]",
    ),
}


def takes_app(*left_out: str) -> Callable[[Command], Command]:
    """Hands the command the options that were given, as the one argument `app`."""
    names = [each for each in _OPTIONS if each not in left_out]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(*given: Any, **rest: Any) -> int:
            app = {
                name: value for name in names if (value := rest.pop(name)) not in (None, False, ())
            }
            if app and rest.get("runs") is False:
                flag = next(iter(app)).replace("_", "-").removesuffix("s")
                raise click.UsageError(f"--{flag} needs --run")
            return command(*given, app=app, **rest)

        decorated: Command = run
        for name in reversed(names):
            decorated = _OPTIONS[name](decorated)
        return decorated

    return decorate


def opened_app(
    paths: list[str], configuration: "Configuration", given: dict[str, Any]
) -> "AbstractContextManager[AppRunner]":
    from shadertool.app.running import open_app

    return open_app(paths, configuration, app_options(given), announce)


def app_options(given: dict[str, Any]) -> "AppOptions":
    from shadertool.app.description import AppOptions

    pairs = [each.rpartition("=") for each in given.get("local", ())]
    if not all(address and path for address, _, path in pairs):
        raise click.BadParameter("write URL=FILE", param_hint="--local")
    local = {address: path for address, _, path in pairs}
    others = {key: value for key, value in given.items() if key != "step"}
    return AppOptions(**others)._replace(local=local, steps=list(map(_step, given.get("step", ()))))


def _step(text: str) -> dict[str, Any]:
    """The inside of a step's table. With only one key, its text needs no quotes."""
    import tomllib

    key, _, value = text.partition("=")
    try:
        table: dict[str, Any] = tomllib.loads(f"step = {{{text}}}")["step"]
    except tomllib.TOMLDecodeError:
        return {key.strip(): value.strip()}
    return {"key": value.strip()} if isinstance(table.get("key"), int) else table


def announce(label: str, text: str) -> None:
    console.tell(label, "note", text)
