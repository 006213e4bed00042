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
    """The shader uses one of these names without declaring it."""
    inputs: list[str] = field(default_factory=list)
    """A vertex shader that declares no attribute uses one of these names."""
    declared: list[str] = field(default_factory=list)
    """The shader declares one of these names."""
    entry: str = ""
    """The shader defines this function, and no `main`."""
    entry_type: str = ""
    """The return type of `entry`. With it, a string that defines the function counts as a
    shader."""
    more_entries: dict[str, Stage] = field(default_factory=dict)
    """Further functions that stand in for `main` and return nothing, each with its stage."""
    constructors: list[str] = field(default_factory=list)
    """A script hands the shader to a class with one of these names."""
    context: list[str] = field(default_factory=list)
    """The page or script around the shader contains one of these texts."""
    folders: list[str] = field(default_factory=list)
    """The file is under a folder with one of these names."""
    code: list[str] = field(default_factory=list)
    """The shader contains one of these texts."""
    packages: list[str] = field(default_factory=list)
    """Other npm packages that count as the host's `package`."""
    when_listed: bool = True
    """The project lists `package`, and the shader is a string or has no precision."""
    shares_signs: bool = False
    """Set this if another engine uses the same class, chunk or entry names. Your host is then
    chosen only if `code` or `context` matches too, or if the project lists no other such engine."""

    @property
    def entries(self) -> dict[str, Stage]:
        """Each function that stands in for `main`, with its stage."""
        return {self.entry: "fragment", **self.more_entries} if self.entry else {}


@dataclass(eq=False, repr=False)
class AddOn:
    """What a class of the host's declares for the shaders of a script that mentions it."""

    supplies: list[str] = field(default_factory=list)
    """The names that the class declares."""
    naming_calls: list[str] = field(default_factory=list)
    """Calls whose first argument is one more such name."""


@dataclass(eq=False, repr=False)
class NewerWrappings:
    """What a host adds when it compiles as GLSL ES 3.00."""

    vertex: Wrapping = field(default_factory=Wrapping)
    """The code around a vertex shader."""
    fragment: Wrapping = field(default_factory=Wrapping)
    """The code around a fragment shader."""
    had_webgl1: bool = False
    """The host once ran ES 1.00, so a shader in that dialect gets warnings and not errors."""

    def wrapping(self, stage: Stage) -> Wrapping:
        return self.vertex if stage == "vertex" else self.fragment


@dataclass(eq=False, repr=False)
class Rewrite:
    """A replacement that a host makes in a shader's text."""

    find: str
    """A regular expression."""
    put: str
    """The text that replaces each match."""
    stage: Stage | None = None
    """The stage in which it is replaced, if not in both."""


@dataclass(eq=False, repr=False)
class Lowering:
    """How a host compiles a shader with `in` and `out`, but no `#version`, as GLSL ES 1.00."""

    since: str = ""
    """The first version of the package that does this."""
    vertex: Wrapping = field(default_factory=Wrapping)
    """The code around the vertex shader."""
    fragment: Wrapping = field(default_factory=Wrapping)
    """The code around the fragment shader."""
    rewrites: list[Rewrite] = field(default_factory=list)
    """The replacements that it makes."""


@dataclass(eq=False, repr=False)
class Versions:
    """What only some versions of a host's package add."""

    since: str = ""
    """The first version that has this."""
    before: str = ""
    """The first version that no longer has it."""
    vertex: Wrapping = field(default_factory=Wrapping)
    """More code around a vertex shader."""
    fragment: Wrapping = field(default_factory=Wrapping)
    """More code around a fragment shader."""
    supplies: list[str] = field(default_factory=list)
    """More names that the host supplies."""
    sampler_precision: list[str] = field(default_factory=list)
    """More kinds of sampler that get a default precision."""


@dataclass(eq=False, repr=False)
class PassWrapping:
    """How a host wraps one kind of pass, where that differs from the pass that is shown."""

    entry: str = ""
    """The function that stands in for `main`."""
    optional: str = ""
    """More optional declarations."""
    epilogue: str = ""
    """The code after the shader."""
    es300_epilogue: str = ""
    """The code after the shader in ES 3.00."""


@dataclass(eq=False, repr=False)
class DrawingRules:
    """How a host draws, beyond the roles of its uniforms."""

    known_by: list[list[str]] = field(default_factory=list)
    """Lists of declarations, as in `[["vec2 mouse", "float time"]]`. If the host is only a guess,
    the other keys apply only to a program that has all of one list."""
    unit_rectangle: str = ""
    """The attribute whose positions run from 0 to 1."""
    varyings: dict[str, Literal["uv", "uv-down", "surface"]] = field(default_factory=dict)
    """What a made-up vertex shader gives each varying: `uv`, `uv-down` or `surface`."""
    texture_sizes: dict[str, str] = field(default_factory=dict)
    """Uniforms that hold the size of a sampler's texture, as in `{ "{}Size" = "{}" }`."""
    buffers: dict[str, str] = field(default_factory=dict)
    """Macros that each make a pass, with the sampler that reads it, as in `{ "BUFFER_{}" =
    "u_buffer{}" }`."""
    feedback: list[str] = field(default_factory=list)
    """Samplers that hold the last frame."""
    values: dict[str, list[float]] = field(default_factory=dict)
    """Fixed values for the host's own uniforms."""
    commented_textures: bool = False
    """A comment names a sampler's image, as in `uniform sampler2D a; // a.png`."""
    texture: dict[str, str | bool] = field(default_factory=dict)
    """Defaults for the keys of a scene's textures, as in `{ wrap = "clamp" }`."""


@dataclass(eq=False, repr=False)
class Host:
    """The keys of a host file. See docs/host-files.md."""

    title: str = ""
    """The host's name in messages."""
    recognise: Signs = field(default_factory=Signs)
    """The signs that a shader is for this host. Any one is enough."""
    vertex: Wrapping = field(default_factory=Wrapping)
    """The code that the host puts around a vertex shader."""
    fragment: Wrapping = field(default_factory=Wrapping)
    """The code that the host puts around a fragment shader."""
    both_stages: str = ""
    """More `optional` code, for both stages."""
    library: dict[str, list[str]] = field(default_factory=dict)
    """For each npm package, patterns of the files whose declarations every shader may use."""
    rewrites: list[Rewrite] = field(default_factory=list)
    """Replacements that the host makes in a shader's text."""
    lowering: Lowering | None = None
    """How the host compiles a program with `in` and `out`, but no `#version`, as ES 1.00."""
    own_preprocessor: bool = False
    """The host reads directives itself, so a browser's rules for `#if`, `#extension` and `#version`
    do not apply."""
    supplies: list[str] = field(default_factory=list)
    """Patterns, such as `"LIGHT_*"`, of names that the host provides with unknown values."""
    adds_defines: bool = False
    """Applications hand the host `#define` lines, so an unknown name in capitals is no fault."""
    extensions: list[str] = field(default_factory=list)
    """The extensions that the host switches on in ES 1.00."""
    may_enable: list[str] = field(default_factory=list)
    """The extensions that it switches on for some meshes or materials."""
    package: str = ""
    """The host's name on npm."""
    versions: list[Versions] = field(default_factory=list)
    """What only some versions of the package add."""
    header: Literal["", "isf"] = ""
    """`isf` means that a JSON comment at the top declares the inputs."""
    chunks: list[str] = field(default_factory=list)
    """Where `#include <name>` is found in the package, with `{}` for the name."""
    chunk_tables: list[str] = field(default_factory=list)
    """Modules in the package that export more chunks by name."""
    chunk_form: str = ""
    """A regular expression for the `#include` lines that the host expands."""
    surrounding_chunks: str = ""
    """`#include` lines for the chunks that it puts around every shader."""
    knows_all_chunks: bool = False
    """A chunk that the package lacks is an error."""
    usage: str = ""
    """The built-in description of how scripts use the engine, such as `"three"`."""
    chunk_objects: list[str] = field(default_factory=list)
    """Objects that hold the chunks in a script, so that `Chunks.fog` in a string counts as
    `#include <fog>`."""
    add_ons: dict[str, AddOn] = field(default_factory=dict)
    """Classes, by name, that declare names for the shaders of any script that mentions them."""
    fetches: list[str] = field(default_factory=list)
    """Patterns of the includes that the host downloads."""
    webgl2: bool | str = False
    """The host compiles shaders as ES 3.00. Give `true`, or the first version that does."""
    es300: NewerWrappings | None = None
    """What the host adds in ES 3.00. Without this key, ES 1.00 words such as `varying` stay
    valid."""
    webgl2_context: bool | str = False
    """The host uses WebGL 2 but leaves ES 1.00 shaders as they are. Give `true`, or the first
    version that does."""
    sampler_precision: bool | list[str] = False
    """Patterns of the kinds of sampler that get a default precision, or `true` for all."""
    any_sampler: list[str] = field(default_factory=list)
    """The host's samplers whose kind follows from how the shader uses them."""
    writes_version: bool = False
    """The host writes `#version` itself, so `--keep-host` does not."""
    refuses_version: bool | str = False
    """A shader's own `#version` line is an error. Give `true`, or the first version in which it
    is."""
    version_option: str = ""
    """The option of a material that asks for ES 3.00."""
    declares_uniforms: bool = False
    """The host declares the uniforms that the script lists."""
    keeps_names: list[str] = field(default_factory=list)
    """Patterns of the host's optional or supplied names that a shader may not declare again."""
    renames_uniforms: bool = False
    """The host renames the uniforms that the script lists, so `keeps-names` does not apply to
    them."""
    declared_before_main: list[str] = field(default_factory=list)
    """The host's variables that functions above `main` cannot use."""
    is_spliced: bool = False
    """The host puts the shader into one of its own, so it is neither ported nor drawn."""
    skips_versioned: bool = False
    """The host adds nothing to a shader that has a `#version` line, so a port carries the host's
    `precision` lines itself."""
    has_default_stage: bool = False
    """The host links a lone stage with an ES 1.00 one of its own, so a lone stage is not ported in
    place."""
    targets: list[Target] = field(default_factory=lambda: ["330", "300es"])
    """The targets whose ports the host can run. By default it can run both."""
    port_note: str = ""
    """What the application has to do to run a port. `--keep-host` shows it."""
    unrolled_loops: list[str] = field(default_factory=list)
    """Regular expressions for the loops that the host unrolls, with the groups `counter`, `start`,
    `end` and `body`."""
    commented_defaults: bool = False
    """A comment gives a uniform its value in a picture, as in `uniform float x; // = 1.0`."""
    uniforms: dict[str, Role] = field(default_factory=dict)
    """The value that each uniform gets in a picture. In a name, `{}` stands for any word."""
    passes: dict[str, PassWrapping] = field(default_factory=dict)
    """How a Shadertoy `buffer`, `cube` or `sound` pass is wrapped."""
    drawing: DrawingRules = field(default_factory=DrawingRules)
    """How the host draws, beyond the values of its uniforms."""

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
