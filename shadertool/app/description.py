"""The `[app]` table and its flags, which all commands that run pages share. See docs/running.md."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from shadertool.app.scenarios import Scenario, ScenarioSettings, scenario_of, size_of
from shadertool.browser.site import PAGE_SUFFIXES, WINDOW
from shadertool.errors import ConfigError, InputError
from shadertool.project.config import Configuration, shortest
from shadertool.source.files import is_inside
from shadertool.source.roots import project_root
from shadertool.source.spelling import did_you_mean
from shadertool.support import schema


@dataclass
class AppSettings:
    """The table as it is written."""

    build: str = ""
    """A shell command that builds the project. It runs in a temporary copy."""
    install: str = ""
    """The command with which `compare` installs the packages of another revision. By default it is
    your lock file's tool, without install scripts."""
    serve: str = ""
    """The folder that is served as `/`, such as `dist`. By default it is the project's."""
    pages: list[str] = field(default_factory=list)
    """The pages to run, as paths in the served folder. By default all are run."""
    local: dict[str, str] = field(default_factory=dict)
    """For each URL, the file that answers it. A URL that ends in `/` takes a folder."""
    window: str = ""
    """The size of the window, by default `"800x600"`. A small one draws much faster."""
    scenarios: dict[str, ScenarioSettings] = field(default_factory=dict)
    """What to do with the pages, by name. Without any, each control is tried."""


class AppOptions(NamedTuple):
    """What a caller puts in place of the table's keys. Paths start from the working folder."""

    build: str | None = None
    install: str | None = None
    serve: str | None = None
    pages: Sequence[str] = ()
    local: Mapping[str, str] = {}
    window: str | None = None
    scenarios: Sequence[str] = ()  # the names of those to run
    steps: Sequence[Mapping[str, Any]] = ()  # of one scenario, in place of the table's
    allow_network: bool = False
    browser: str | None = None
    timeout: float | None = None


class App(NamedTuple):
    """An application. Its folders and local files are real paths."""

    folder: str
    build: str = ""
    install: str = ""
    serve: str = ""  # empty if nothing says which folder is served
    pages: tuple[str, ...] = ()  # as they were given; empty for all
    local: Mapping[str, str] = {}
    window: tuple[int, int] = WINDOW
    scenarios: tuple[Scenario, ...] = ()
    named: tuple[str, ...] = ()  # the paths that the command was given
    is_described: bool = False  # whether it has a table
    is_partial: bool = False  # whether flags leave some of its pages or scenarios out

    @property
    def root(self) -> str:
        return self.serve or self.folder


def describe(
    paths: Sequence[str], configuration: Configuration, asked: AppOptions, is_whole: bool = False
) -> App:
    """The application that these files or folders belong to.

    With `is_whole`, the one path is its very folder, and a table further up does not count.
    """
    for path in paths:
        if not os.path.exists(path) and not path.lower().endswith(
            PAGE_SUFFIXES
        ):  # a build may make it
            raise InputError(f"{path}: there is no such file or folder")
    inside = [os.path.join(each, "_") if os.path.isdir(each) else each for each in paths]
    tables = {found[0]: found for each in inside if (found := configuration.app(each))}
    if is_whole:
        own = os.path.realpath(paths[0])
        tables = {k: v for k, v in tables.items() if os.path.realpath(os.path.dirname(k)) == own}
    if len(tables) > 1:
        raise InputError(f"{' and '.join(tables)} describe two applications; name one at a time")
    file, key, table = next(iter(tables.values()), ("", "app", {}))
    written = schema.convert(AppSettings, table, file, key)
    named_folder = paths[0] if os.path.isdir(paths[0]) else ""
    around = paths[0] if is_whole else project_root(os.path.realpath(inside[0]), named_folder)
    folder = os.path.realpath(os.path.dirname(file) if file else around)
    where = f"{file}: `{key}."
    serve = asked.serve or (written.serve and os.path.join(folder, written.serve))
    serve = serve and os.path.realpath(serve)
    build = written.build if asked.build is None else asked.build
    if build and serve and not is_inside(serve, folder):
        raise ConfigError(f"the served folder, {serve}, must be in the project that is built")
    local = {address: os.path.join(folder, path) for address, path in written.local.items()}
    names_only_pages = all(each.lower().endswith(PAGE_SUFFIXES) for each in paths)
    pages = asked.pages or (paths if names_only_pages else ())
    window = size_of(written.window, f"{where}window`") if written.window else WINDOW
    return App(
        folder,
        build,
        asked.install or written.install,
        serve,
        tuple(pages or (os.path.join(serve or folder, each.lstrip("/")) for each in written.pages)),
        _local_files(local | dict(asked.local)),
        size_of(asked.window, "the window") if asked.window else window,
        _scenarios(written, asked, where),
        tuple(paths),
        bool(file),
        bool(pages or asked.scenarios or asked.steps),
    )


def _local_files(given: Mapping[str, str]) -> dict[str, str]:
    for address, path in given.items():
        if not re.match(r"https?://", address):
            raise ConfigError(f"`local` takes whole addresses, as in https://..., not `{address}`")
        kind, exists = ("folder", os.path.isdir) if address[-1] == "/" else ("file", os.path.isfile)
        if not exists(path):
            raise ConfigError(f"{shortest(path)}: there is no such {kind} to answer {address}")
    return {address: os.path.realpath(path) for address, path in given.items()}


def _scenarios(written: AppSettings, asked: AppOptions, where: str) -> tuple[Scenario, ...]:
    found = {
        name: scenario_of(name, each, f"{where}scenarios.{name}")
        for name, each in written.scenarios.items()
    }
    if asked.steps:
        name = asked.scenarios[0] if asked.scenarios else "steps"
        steps = {"steps": [dict(each) for each in asked.steps]}
        return (scenario_of(name, schema.convert(ScenarioSettings, steps, "--step"), f"`{name}"),)
    for name in asked.scenarios:
        if name not in found:
            raise ConfigError(f"there is no scenario `{name}`{did_you_mean(name, found)}")
    return tuple(found[name] for name in asked.scenarios or found)
