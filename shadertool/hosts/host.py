"""Hosts: the engines and sites that add their own code around a shader. See docs/hosts.md."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Any, Literal

from shadertool.formats.conventions import Conventions, EntryPoint, ScriptAddOn
from shadertool.glsl.dialects.types import Stage
from shadertool.glsl.dialects.words import Target
from shadertool.glsl.prelude import Wrapping
from shadertool.resources import PACKAGE
from shadertool.source.files import read_source
from shadertool.support import schema
from shadertool.support.derived import remembered

AUTO, RAW = "auto", "raw"
Role = Literal[
    "time",
    "delta",
    "frame",
    "date",
    "progress",
    "resolution",
    "texel",
    "aspect",
    "mouse",
    "unit-mouse",
    "model",
    "view",
    "projection",
    "model-view",
    "view-projection",
    "model-view-projection",
    "normal-matrix",
    "eye",
    "zero",
    "frame-rate",
    "sample-rate",
    "surface-size",
    "unit-rectangle",
    "cube-face",
]


@dataclass(eq=False, repr=False)
class Signs:
    """Any one of these gives the host away."""

    undeclared: list[str] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)  # undeclared, and no attribute is declared
    declared: list[str] = field(default_factory=list)
    entry: str = ""  # a function that stands in for `main`
    entry_type: str = ""  # what it returns; with this, a string that defines it is a shader
    more_entries: dict[str, Stage] = field(default_factory=dict)  # that return nothing
    constructors: list[str] = field(default_factory=list)
    context: list[str] = field(default_factory=list)  # text in the surrounding page or script
    folders: list[str] = field(default_factory=list)
    code: list[str] = field(default_factory=list)  # text in the shader that only this host has
    packages: list[str] = field(default_factory=list)  # other names for `package`
    when_listed: bool = True  # whether a project that has the package is a sign
    shares_signs: bool = False  # another host has its classes, chunks or entry, and goes first

    @property
    def entries(self) -> dict[str, Stage]:
        """Each function that stands in for `main`, with its stage."""
        return {self.entry: "fragment", **self.more_entries} if self.entry else {}


@dataclass(eq=False, repr=False)
class AddOn:
    """What a class of the host's declares for the shaders of a script that mentions it."""

    supplies: list[str] = field(default_factory=list)
    naming_calls: list[str] = field(default_factory=list)  # their first argument is one more name


@dataclass(eq=False, repr=False)
class NewerWrappings:
    """What a host adds when it compiles as GLSL ES 3.00."""

    vertex: Wrapping = field(default_factory=Wrapping)
    fragment: Wrapping = field(default_factory=Wrapping)
    had_webgl1: bool = False  # so a shader in the words of ES 1.00 gets warnings, not errors

    def wrapping(self, stage: Stage) -> Wrapping:
        return self.vertex if stage == "vertex" else self.fragment


@dataclass(eq=False, repr=False)
class Rewrite:
    """A replacement that a host makes in a shader's text."""

    find: str  # a regular expression
    put: str
    stage: Stage | None = None  # if it is made in only one


@dataclass(eq=False, repr=False)
class Lowering:
    """How a host compiles a shader with `in` and `out`, but no `#version`, as GLSL ES 1.00."""

    since: str = ""
    vertex: Wrapping = field(default_factory=Wrapping)
    fragment: Wrapping = field(default_factory=Wrapping)
    rewrites: list[Rewrite] = field(default_factory=list)


@dataclass(eq=False, repr=False)
class Versions:
    """What only some versions of a host's package add."""

    since: str = ""
    before: str = ""
    vertex: Wrapping = field(default_factory=Wrapping)
    fragment: Wrapping = field(default_factory=Wrapping)
    supplies: list[str] = field(default_factory=list)
    sampler_precision: list[str] = field(default_factory=list)


@dataclass(eq=False, repr=False)
class PassWrapping:
    """How a host wraps one kind of pass, where that differs from the pass that is shown."""

    entry: str = ""
    optional: str = ""
    epilogue: str = ""
    es300_epilogue: str = ""


@dataclass(eq=False, repr=False)
class DrawingRules:
    """How a host draws, beyond the roles of its uniforms."""

    # A program that makes all the declarations of one list is drawn as this host would draw it.
    known_by: list[list[str]] = field(default_factory=list)
    unit_rectangle: str = ""  # an attribute for positions that run from 0 to 1
    varyings: dict[str, Literal["uv", "uv-down", "surface"]] = field(default_factory=dict)
    # In these, `{}` stands for a number or a name.
    texture_sizes: dict[str, str] = field(default_factory=dict)  # a uniform, and its sampler
    buffers: dict[str, str] = field(default_factory=dict)  # a macro that makes a pass; its sampler
    feedback: list[str] = field(default_factory=list)  # samplers that hold the last frame
    values: dict[str, list[float]] = field(default_factory=dict)  # of its own uniforms
    commented_textures: bool = False  # `uniform sampler2D a; // a.png`
    texture: dict[str, str | bool] = field(default_factory=dict)  # defaults for a scene's keys


@dataclass(eq=False, repr=False)
class Host:
    """The keys of a host file."""

    title: str = ""
    recognise: Signs = field(default_factory=Signs)
    vertex: Wrapping = field(default_factory=Wrapping)
    fragment: Wrapping = field(default_factory=Wrapping)
    both_stages: str = ""  # more `optional` code for each of them
    library: dict[str, list[str]] = field(default_factory=dict)  # by package: files that it adds
    rewrites: list[Rewrite] = field(default_factory=list)
    lowering: Lowering | None = None
    own_preprocessor: bool = False  # so the browser's rules for directives do not all apply
    supplies: list[str] = field(default_factory=list)  # patterns of names with unknown values
    adds_defines: bool = False  # applications hand it #define lines of their own
    extensions: list[str] = field(default_factory=list)
    may_enable: list[str] = field(default_factory=list)  # for some meshes or materials
    package: str = ""  # its name on npm
    versions: list[Versions] = field(default_factory=list)
    header: Literal["", "isf"] = ""  # the format of a comment at the top that declares inputs
    chunks: list[str] = field(default_factory=list)  # where `#include <{}>` is in the package
    chunk_tables: list[str] = field(default_factory=list)  # modules that export chunks by name
    chunk_form: str = ""  # a pattern for the `#include` lines that it expands, if not all with `<`
    surrounding_chunks: str = ""  # `#include` lines for the engine's code around it
    knows_all_chunks: bool = False  # so one that its package lacks is an error
    usage: str = ""  # the file in `usage/` that says how scripts use it
    chunk_objects: list[str] = field(default_factory=list)  # that hold the chunks in a script
    add_ons: dict[str, AddOn] = field(default_factory=dict)
    fetches: list[str] = field(default_factory=list)  # patterns of includes that it downloads
    webgl2: bool | str = False  # or the package's first version that compiles as GLSL ES 3.00
    es300: NewerWrappings | None = None  # without it, macros keep the words of ES 1.00 working
    webgl2_context: bool | str = False  # like `webgl2`, but ES 1.00 shaders stay ES 1.00
    sampler_precision: bool | list[str] = False  # the kinds of sampler that get a default, or all
    any_sampler: list[str] = field(default_factory=list)  # whose kind follows from their use
    writes_version: bool = False  # so a port for it has no #version line
    refuses_version: bool | str = False  # from this version on, a `#version` line is an error
    version_option: str = ""  # the option of a material that asks for GLSL ES 3.00
    declares_uniforms: bool = False  # it writes the declarations of those that the script lists
    keeps_names: list[str] = field(
        default_factory=list
    )  # patterns; a shader may not declare these again
    renames_uniforms: bool = False  # so one that the script lists clashes with nothing
    declared_before_main: list[str] = field(default_factory=list)  # and so below other functions
    is_spliced: bool = False  # it puts the shader into one of its own, which we cannot draw
    skips_versioned: bool = False  # it adds nothing to a shader that has a #version line
    has_default_stage: bool = False  # a lone stage is linked with one of its own, in ES 1.00
    targets: list[Target] = field(default_factory=lambda: ["330", "300es"])  # that it can run
    port_note: str = ""  # what the application has to do to run a port
    unrolled_loops: list[str] = field(default_factory=list)  # patterns of loops that it unrolls
    commented_defaults: bool = False  # `uniform float x; // = 1.0` gives x its value
    uniforms: dict[str, Role] = field(default_factory=dict)
    passes: dict[str, PassWrapping] = field(default_factory=dict)  # by their kind
    drawing: DrawingRules = field(default_factory=DrawingRules)

    def __post_init__(self) -> None:
        if shared := self.both_stages and self.both_stages + "\n":
            self.vertex = replace(self.vertex, optional=shared + self.vertex.optional)
            self.fragment = replace(self.fragment, optional=shared + self.fragment.optional)
            self.both_stages = ""

    @property
    def is_fully_known(self) -> bool:
        """Whether a shader gets nothing but what the host's file and the shader's script say."""
        return self.knows_all_chunks or not self.adds_defines

    def wrapping(self, stage: Stage) -> Wrapping:
        return self.vertex if stage == "vertex" else self.fragment

    def release(self, version: str) -> str:
        """The engine that has the version, which for an add-on is the one that it adds to."""
        return f"{built_in().get(self.usage, self).title} {version}".strip()

    def for_pass(self, kind: str) -> "Host":
        own = self.passes.get(kind)
        if own is None or self.es300 is None:
            return self
        optional = self.fragment.optional + own.optional
        newer = replace(self.es300.fragment, epilogue=own.es300_epilogue)
        return replace(
            self,
            recognise=replace(self.recognise, entry=own.entry or self.recognise.entry),
            fragment=replace(self.fragment, optional=optional, epilogue=own.epilogue),
            es300=replace(self.es300, fragment=newer),
        )


NO_HOST = Host("WebGL")


@cache
def built_in() -> dict[str, Host]:
    return {name: schema.convert(Host, table, name) for name, table in tables_in("hosts").items()}


def tables_in(name: str) -> dict[str, dict[str, object]]:
    """The TOML files in a folder of the package.

    One that `extends` another gets the keys that it lacks from there, and `adds` to its stages.
    """
    folder = os.path.join(PACKAGE, name)
    names = sorted((n for n in os.listdir(folder) if n.endswith(".toml")), key=os.path.splitext)
    files = {name.removesuffix(".toml"): read_source(os.path.join(folder, name)) for name in names}

    def parsed(name: str) -> dict[str, Any]:
        own = schema.parse_toml(files[name])
        table = parsed(own.pop("extends")) | own if "extends" in own else own
        for stage, added in table.pop("adds", {}).items():
            for part, text in added.items():
                table.setdefault(stage, {})[part] = table.get(stage, {}).get(part, "") + text
        return table

    source = "\0".join(name + file.text for name, file in files.items())
    tables: dict[str, dict[str, object]] = remembered(
        os.path.basename(folder), source, lambda: {name: parsed(name) for name in files}
    )
    return tables


def conventions_of(own: Iterable[Host] = ()) -> Conventions:
    """What finding shaders needs to know of the built-in hosts and of the user's own."""
    return _conventions(*own)


@lru_cache(maxsize=16)
def _conventions(*own: Host) -> Conventions:
    hosts = (*own, *built_in().values())
    signs = [host.recognise for host in hosts if host.recognise.entry]
    entries = [EntryPoint(each.entry_type, each.entry) for each in signs]
    entries += [EntryPoint("void", *entry) for each in signs for entry in each.more_entries.items()]
    return Conventions(
        entries=tuple(entries),
        chunk_objects=tuple(name for host in hosts for name in host.chunk_objects),
        add_ons=tuple(
            ScriptAddOn(name, tuple(add_on.supplies), tuple(add_on.naming_calls))
            for host in hosts
            for name, add_on in host.add_ons.items()
        ),
    )
