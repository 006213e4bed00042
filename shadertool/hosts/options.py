"""The settings that decide how a shader is read."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from shadertool.hosts.host import Host

AUTO, RAW = "auto", "raw"


class StatedStage(NamedTuple):
    path: str  # absolute; that of a fragment shader may be a pattern
    name: str = ""  # of a shader in a page or a script


class StatedPair(NamedTuple):
    vertex: StatedStage
    fragment: StatedStage


class Options(NamedTuple):
    host: str = AUTO
    defines: Mapping[str, str] = {}
    include_paths: tuple[str, ...] = ()
    hosts: Mapping[str, "Host"] = {}  # the user's own
    prelude: str = ""  # declarations that the application puts before every shader
    dialect: str = AUTO  # of shaders that have no `#version`
    as_written: bool = False  # ES 1.00 code is read as that, whatever its host compiles it as
    pairs: tuple[StatedPair, ...] = ()  # that the configuration states
    named_folder: str = ""  # that the file was found in; its project, if nothing else marks one
    config_files: tuple[str, ...] = ()  # absolute; a TOML file among them is no scene file

    @property
    def host_name(self) -> str:
        return self.host.partition("@")[0]

    @property
    def host_version(self) -> str:
        """As npm writes it. `three@r160` and `three@160` mean 0.160."""
        name, _, version = self.host.partition("@")
        is_release = name.startswith("three") and version.lstrip("r").isdigit()
        return f"0.{version.lstrip('r')}" if is_release else version
