"""Reads one configuration file, with the host files and the pairs that it names."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from shadertool.errors import ConfigError
from shadertool.formats.suffixes import format_of
from shadertool.hosts.options import StatedPair, StatedStage
from shadertool.project.section import Section, read_for_settings
from shadertool.support import schema

if TYPE_CHECKING:
    from shadertool.hosts.host import Host


@dataclass(eq=False, repr=False, kw_only=True)
class Override(Section):
    """Settings for some paths only."""

    paths: list[str]
    """The files that these settings apply to."""


@dataclass(eq=False, repr=False)
class Stages:
    """A vertex shader, and the fragment shaders that go with it."""

    vertex: str
    """The vertex shader: a file, or a shader in a script, as in `app.js#plainVertex`."""
    fragment: str | list[str]
    """The fragment shaders that go with it. Patterns such as `effects/*.frag` work."""


@dataclass(eq=False, repr=False)
class ProjectSettings(Section):
    """The top level of a configuration file."""

    exclude: list[str] = field(default_factory=list)
    """Paths to skip. `check` skips them even if you name them."""
    overrides: list[Override] = field(default_factory=list)
    """Settings for some `paths` only. Each takes the keys from `host` to `device`, and later ones
    win."""
    hosts: dict[str, str | dict] = field(default_factory=dict)  # type: ignore[type-arg]
    """Your own hosts, each with the path of its host file."""
    pairs: list[Stages] = field(default_factory=list)
    """Which vertex shader goes with which fragment shaders."""
    goldens: str | None = None
    """One folder for all goldens, below this file. By default each shader has a `goldens/` beside
    it."""
    # Only the commands that run pages look into it.
    app: dict | None = None  # type: ignore[type-arg]
    """How the application is built and run."""


class ConfigFile(NamedTuple):
    path: str
    project: ProjectSettings
    hosts: dict[str, "Host"]
    host_files: list[str]
    pairs: tuple[StatedPair, ...]


def load_config(path: str, named: bool) -> ConfigFile | None:
    """None for a `pyproject.toml` that was not named, and has nothing for us."""
    file, key = read_for_settings(path), ""
    is_shared = os.path.basename(path) == "pyproject.toml"
    if is_shared and not named and "tool.shadertool" not in file.text:
        return None
    table = schema.parse_toml(file)
    tools = table["tool"] if isinstance(table.get("tool"), dict) else {}
    if is_shared or "shadertool" in tools:
        table, key = tools.get("shadertool", {}), "tool.shadertool"
    project = schema.convert(ProjectSettings, table, path, key)
    own, host_files = {}, []
    for name, given in project.hosts.items():
        from shadertool.hosts.host import Host  # late: most projects define no host

        if isinstance(given, str):
            host_file = read_for_settings(os.path.join(os.path.dirname(path), given))
            host_files.append(host_file.path)
            host = schema.convert(Host, schema.parse_toml(host_file), host_file.path)
        else:
            host = schema.convert(Host, given, path, f"{key}.hosts.{name}".lstrip("."))
        host.title = host.title or name
        own[name] = host
    return ConfigFile(path, project, own, host_files, tuple(_stated_pairs(project.pairs, path)))


def _stated_pairs(pairs: list[Stages], path: str) -> Iterator[StatedPair]:
    def stage(text: str) -> StatedStage:
        import glob

        file, _, name = text.partition("#")
        whole = os.path.abspath(os.path.join(os.path.dirname(path), file))
        if not (os.path.isfile(whole) or glob.glob(file, root_dir=os.path.dirname(path) or ".")):
            raise ConfigError(f"{path}: `pairs` names `{file}`, and there is no such file")
        if not name and format_of(whole) not in ("glsl", None):
            raise ConfigError(f"{path}: say which shader `pairs` means, as in `{file}#name`")
        return StatedStage(whole, name)

    for each in pairs:
        vertex = stage(each.vertex)
        if not os.path.isfile(vertex.path):
            raise ConfigError(f"{path}: `{each.vertex}` must be one vertex shader, not a pattern")
        for text in [each.fragment] if isinstance(each.fragment, str) else each.fragment:
            fragment = stage(text)
            if (vertex.name or fragment.name) and not (
                vertex.name and vertex.path == fragment.path
            ):
                raise ConfigError(
                    f"{path}: `{each.vertex}` and `{text}` must be two shader files,"
                    " or two shaders of one page or script"
                )
            yield StatedPair(vertex, fragment)
