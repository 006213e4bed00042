"""Settings from the project's files and from the caller. See docs/configuration.md."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from shadertool.errors import ConfigError, InputError
from shadertool.formats.suffixes import format_of
from shadertool.hosts.options import AUTO, RAW, Options, StatedPair, StatedStage
from shadertool.lint.devices import DEFAULT_DEVICE, DeviceName
from shadertool.source.files import is_inside, read_source, relative_path
from shadertool.source.roots import SETTINGS_FILE
from shadertool.source.spelling import did_you_mean
from shadertool.source.text import BOM, SourceFile
from shadertool.support import schema

if TYPE_CHECKING:
    from shadertool.hosts.host import Host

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


class Settings(NamedTuple):
    options: Options = Options()
    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    glslang: bool | None = None  # None: only about what our front end does not know
    strict: bool = False
    device: DeviceName = DEFAULT_DEVICE
    prelude_file: str = ""


class _Loaded(NamedTuple):
    path: str
    project: ProjectSettings
    hosts: dict[str, "Host"]
    host_files: list[str]
    pairs: tuple[StatedPair, ...]


class Configuration:
    """Finds each file's settings: the nearest configuration file, then what the caller asked."""

    def __init__(self, asked: Section | None = None, path: str | None = None) -> None:
        self._asked = asked or Section()
        self._named = _load(path, named=True) if path else None
        self._nearest: dict[str, _Loaded | None] = {}
        self._settings: dict[tuple[object, ...], Settings] = {}

    def settings(self, path: str) -> Settings:
        loaded = self._for_file(path)
        matching = []
        if loaded and loaded.project.overrides:
            matching = [e for e in loaded.project.overrides if _matches(loaded, e.paths, path)]
        key = (loaded and loaded.path, *map(id, matching))
        if key not in self._settings:
            settings = Settings(_stated_options(loaded) if loaded else Options())
            for section in (loaded.project, *matching) if loaded else ():
                settings = _applied(settings, section, loaded.path if loaded else "")
            self._settings[key] = _applied(settings, self._asked, "")
        return self._settings[key]

    def options(self, entries: Sequence[tuple[str, object]]) -> dict[str, Options]:
        return {path: self.settings(path).options for path, _ in entries}

    def excludes(self, path: str, is_folder: bool = False) -> bool:
        loaded = self._for_file(path)
        return bool(loaded and _matches(loaded, loaded.project.exclude, path, is_folder))

    def goldens(self, path: str) -> tuple[str, str] | None:
        """The project's folder and its folder for goldens, if the file's settings name one."""
        loaded = self._for_file(path)
        if not loaded or loaded.project.goldens is None:
            return None
        project = os.path.dirname(os.path.abspath(loaded.path))
        folder = os.path.normpath(os.path.join(project, loaded.project.goldens))
        if folder == project or not is_inside(folder, project):
            raise ConfigError(
                f"{loaded.path}: `goldens` must name a folder below this file, such as"
                ' "tests/goldens"'
            )
        return project, folder

    def app(self, path: str) -> tuple[str, str, dict[str, object]] | None:
        """The file, the key and the table that describe this file's application, if any do."""
        loaded = self._for_file(path)
        if not loaded or loaded.project.app is None:
            return None
        key = "tool.shadertool.app" if loaded.path.endswith("pyproject.toml") else "app"
        return loaded.path, key, loaded.project.app

    def files(self) -> set[str]:
        """The configuration, host and prelude files that have been found so far."""
        found = set()
        for loaded in filter(None, [self._named, *self._nearest.values()]):
            sections = (loaded.project, *loaded.project.overrides)
            folder = os.path.dirname(loaded.path)
            found.update([loaded.path, *loaded.host_files])
            found.update(os.path.join(folder, each.prelude) for each in sections if each.prelude)
        return found

    def _for_file(self, path: str) -> _Loaded | None:
        return self._named or self._for_folder(os.path.dirname(path))

    def _for_folder(self, folder: str) -> _Loaded | None:
        if folder not in self._nearest:
            found, whole = None, os.path.abspath(folder)
            for name in (SETTINGS_FILE, "pyproject.toml"):
                if not found and os.path.isfile(os.path.join(whole, name)):
                    found = _load(shortest(os.path.join(whole, name)), named=False)
            if not found and os.path.dirname(whole) != whole:
                found = self._for_folder(os.path.dirname(whole))
            self._nearest[folder] = found
        return self._nearest[folder]


def _stated_options(loaded: _Loaded) -> Options:
    files = tuple(map(os.path.abspath, [loaded.path, *loaded.host_files]))
    return Options(hosts=loaded.hosts, pairs=loaded.pairs, config_files=files)


def shortest(path: str) -> str:
    """The path from the working folder, if the file is inside it."""
    inside = os.path.join(os.getcwd(), "")
    return os.path.abspath(path).removeprefix(inside)


@cache
def matcher(patterns: tuple[str, ...]) -> Callable[[str], bool | None]:
    """True for a match, False for a `!` match, and None for neither, as in .gitignore."""
    from pathspec import GitIgnoreSpec

    valid: list[Any] = []
    for pattern in patterns:
        try:
            valid += GitIgnoreSpec.from_lines([pattern]).patterns
        except ValueError:
            continue  # git passes over what it cannot read, too
    spec = GitIgnoreSpec(valid)
    return lambda path: spec.check_file(path).include


def parse_defines(given: Sequence[str]) -> dict[str, Define]:
    return {name: value if sign else "1" for name, sign, value in (d.partition("=") for d in given)}


def define_texts(defines: Mapping[str, Define], where: str) -> dict[str, str]:
    texts = {name: "1" if value is True else str(value) for name, value in defines.items()}
    for name, text in texts.items():
        if not (name.isidentifier() and name.isascii()) or "\n" in text or "\r" in text:
            raise ConfigError(f"{where}`{name}` cannot be defined: write NAME=VALUE on one line")
    return {name: text for name, text in texts.items() if defines[name] is not False}


def _matches(loaded: _Loaded, patterns: list[str], path: str, is_folder: bool = False) -> bool:
    if not patterns:
        return False
    relative = relative_path(path, os.path.dirname(loaded.path))
    return bool(matcher(tuple(p.removeprefix("./") for p in patterns))(relative + "/" * is_folder))


def _read(path: str) -> SourceFile:
    try:
        return read_source(path)
    except InputError as error:
        raise ConfigError(str(error)) from None


def _load(path: str, named: bool) -> _Loaded | None:
    file, key = _read(path), ""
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
        from shadertool.hosts.host import Host

        if isinstance(given, str):
            host_file = _read(os.path.join(os.path.dirname(path), given))
            host_files.append(host_file.path)
            host = schema.convert(Host, schema.parse_toml(host_file), host_file.path)
        else:
            host = schema.convert(Host, given, path, f"{key}.hosts.{name}".lstrip("."))
        host.title = host.title or name
        own[name] = host
    return _Loaded(path, project, own, host_files, tuple(_stated_pairs(project.pairs, path)))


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


def _check_host(options: Options, where: str) -> None:
    name = options.host_name
    if options.host in (AUTO, RAW, *options.hosts):
        return
    from shadertool.hosts.host import built_in

    known = built_in() | dict(options.hosts)
    if name not in known:
        raise ConfigError(f"{where}unknown host `{name}`{did_you_mean(name, [AUTO, RAW, *known])}")
    if "@" in options.host and not known[name].package:
        raise ConfigError(f"{where}the host `{name}` has no package, and so no versions")
    if "@" in options.host and not re.fullmatch(r"\d+(?:\.\d+){0,2}", options.host_version):
        raise ConfigError(f"{where}`{options.host}` needs a version number, as in `three@0.170`")


def _applied(settings: Settings, section: Section, path: str) -> Settings:
    options, folder, where = settings.options, os.path.dirname(path), f"{path}: " if path else ""
    _check_host(options._replace(host=section.host or AUTO), where)
    _check_rule_names([*(section.select or ()), *section.extend_select, *section.ignore], where)
    kept = {k: v for k, v in options.defines.items() if k not in section.defines}
    folders = [os.path.normpath(os.path.join(folder, each)) for each in section.include_paths]
    prelude_file = section.prelude and os.path.join(folder, section.prelude)
    prelude = prelude_file and _read(prelude_file).text
    asked_for = {*(section.select or ()), *section.extend_select}
    return Settings(
        Options(
            section.host or options.host,
            kept | define_texts(section.defines, where),
            (*folders, *options.include_paths),
            options.hosts,
            options.prelude
            if prelude is None
            else "\n".join(prelude.removeprefix(BOM).splitlines()),
            section.dialect or options.dialect,
            pairs=options.pairs,
            config_files=options.config_files,
        ),
        settings.select if section.select is None else tuple(section.select),
        (*(settings.extend_select if section.select is None else ()), *section.extend_select),
        (*(name for name in settings.ignore if name not in asked_for), *section.ignore),
        settings.glslang if section.glslang is None else section.glslang,
        settings.strict if section.strict is None else section.strict,
        section.device or settings.device,
        settings.prelude_file if prelude_file is None else prelude_file,
    )


def _check_rule_names(names: list[str], where: str) -> None:
    if names:
        from shadertool.lint.registry import all_rules

        for name in names:
            if name != "all" and name not in all_rules():
                raise ConfigError(f"{where}unknown rule `{name}`{did_you_mean(name, all_rules())}")
