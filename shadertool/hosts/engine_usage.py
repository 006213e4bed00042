"""How scripts use an engine: the files in `usage/`. They are read only when a script is."""

import os
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from shadertool.extract.delivery import Delivery
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.hosts.host import Host, tables_in
from shadertool.hosts.packages import version_numbers
from shadertool.support import schema


@dataclass(eq=False, repr=False)
class ShaderSink:
    """A class or function that takes shaders.

    A path such as `0.uniforms` is an argument and then its keys. One that starts with `made`
    is among the arguments of the call that made the function, as in `createRegl(options)`.
    """

    name: str
    host: str
    context: list[str] = field(default_factory=list)  # the script must have one of these texts
    default_of: str = ""  # a package whose default export it is, under any name
    vertex: list[str] = field(default_factory=list)
    fragment: list[str] = field(default_factory=list)
    options: str = ""
    defines: str = ""
    uniforms: list[str] = field(default_factory=list)
    plain_uniforms: bool = False  # they are written `name: 1`, and not `name: { value: 1 }`
    extensions: list[str] = field(default_factory=list)
    declares: str = ""
    declares_when_drawn: str = ""  # in place of that, where a picture's size decides the values
    sampler_name: str = ""  # the path of the name under which other shaders read its result
    offscreen: bool = False


@dataclass(eq=False, repr=False)
class MaterialOption:
    """What an option of a material changes, when it is on."""

    values: list[str] = field(default_factory=list)  # that switch it on, unless any true one does
    defines: dict[str, str] = field(default_factory=dict)
    may_define: dict[str, str] = field(default_factory=dict)  # if the scene also has what it takes
    declares: list[str] = field(default_factory=list)
    withdraws: list[str] = field(default_factory=list)


@dataclass(eq=False, repr=False)
class Usage:
    """The keys of a file in `usage/`."""

    sinks: list[ShaderSink] = field(default_factory=list)
    options: dict[str, MaterialOption] = field(default_factory=dict)
    # The engine's own materials, each with the names that its shaders have had.
    materials: dict[str, list[str]] = field(default_factory=dict)
    material_defines: dict[str, dict[str, str]] = field(default_factory=dict)  # that they bring
    left_to_scripts: dict[str, str] = field(default_factory=dict)  # macros, each from a version on
    configurations: list[dict[str, str]] = field(default_factory=list)  # defines for some meshes
    # By the version that dropped them: the old names, each with its new one if that is certain.
    removed_chunks: dict[str, dict[str, str]] = field(default_factory=dict)
    removed_names: dict[str, dict[str, str]] = field(default_factory=dict)
    removed_inputs: dict[str, dict[str, str]] = field(default_factory=dict)
    aliased_chunks: dict[str, str] = field(default_factory=dict)  # old names work until then

    def is_on(self, name: str, delivery: Delivery) -> bool | None:
        """Whether the material has that option. None if it is not known."""
        value, values = delivery.option(name), self.options[name].values
        if value == UNKNOWN:
            return None
        return value in values if values else value not in ("false", "0", "NoColors")

    def defines_for(self, delivery: Delivery) -> dict[str, str]:
        """An option whose value is not known counts as on, as `map: texture` nearly always is."""
        given = (name for name in self.options if name in delivery.options)
        chosen = (self.options[name] for name in given if self.is_on(name, delivery) is not False)
        return {name: value for each in chosen for name, value in each.defines.items()}


class Removal(NamedTuple):
    since: str  # the first version without the name
    new: str  # empty if nothing has simply taken its place

    def __str__(self) -> str:
        return f"it is `{self.new}` since {self.since}" if self.new else f"{self.since} removed it"


def removal(table: dict[str, dict[str, str]], name: str, version: str) -> Removal | None:
    """None if that version still has the name."""
    for since, names in table.items():
        if name in names and version_numbers(version) >= version_numbers(since):
            return Removal(since, names[name])
    return None


@cache
def usages() -> dict[str, Usage]:
    tables = tables_in(os.path.join("hosts", "usage"))
    return {name: schema.convert(Usage, table, name) for name, table in tables.items()}


def usage_of(host: Host) -> Usage:
    return usages().get(host.usage) or Usage()
