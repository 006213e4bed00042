"""The settings that a configuration file, a part of one, or the caller can give."""

from dataclasses import dataclass, field
from typing import Literal

from shadertool.errors import ConfigError, InputError
from shadertool.lint.devices import DeviceName
from shadertool.source.files import read_source
from shadertool.source.text import SourceFile

DialectName = Literal["auto", "100", "300es", "110", "120", "130", "140", "150", "330"]
Define = str | bool | int | float


@dataclass(eq=False, repr=False)
class Section:
    """What can be set for a project, for some paths in it, or for one run."""

    host: str | None = None
    """The engine or site that the shaders are for. `auto`, the default, detects it, and `raw` is
    plain WebGL. `three@0.170` also names a version."""
    defines: dict[str, Define] = field(default_factory=dict)
    """Macros, by name. `true` is 1, and `false` leaves a macro undefined."""
    include_paths: list[str] = field(default_factory=list)
    """Folders in which to look for included files."""
    prelude: str | None = None
    """A file of declarations that the application puts before every shader."""
    select: list[str] | None = None
    """The lints to run in place of the default ones, or `all`. Errors are always reported."""
    extend_select: list[str] = field(default_factory=list)
    """Lints to run as well."""
    ignore: list[str] = field(default_factory=list)
    """Rules that are never reported, even if they are errors."""
    glslang: bool | None = None
    """`true` asks glslang about every shader, and `false` about none. By default it is asked only
    about the versions that shadertool does not know."""
    strict: bool | None = None
    """`true` makes warnings fail the run."""
    dialect: DialectName | None = None
    """The GLSL version of shaders that have no `#version` line. The default is `auto`."""
    device: DeviceName | None = None
    """The kind of device that the lints warn for. The default is `phone`."""


def read_for_settings(path: str) -> SourceFile:
    """Reads a file that holds settings, or that one names. Raises ConfigError."""
    try:
        return read_source(path)
    except InputError as error:
        raise ConfigError(str(error)) from None
