"""Settings from the project's files and from the caller. See docs/configuration.md."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from shadertool.errors import ConfigError
from shadertool.hosts.options import AUTO, RAW, Options
from shadertool.lint.devices import DEFAULT_DEVICE, DeviceName
from shadertool.project.section import Define, Section, read_for_settings
from shadertool.source.files import is_inside, relative_path
from shadertool.source.roots import SETTINGS_FILE
from shadertool.source.spelling import did_you_mean
from shadertool.source.text import BOM

if TYPE_CHECKING:
    from shadertool.project.config_file import ConfigFile


class Settings(NamedTuple):
    options: Options = Options()
    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    glslang: bool | None = None  # None: only about what our front end does not know
    strict: bool = False
    device: DeviceName = DEFAULT_DEVICE
    prelude_file: str = ""


class Configuration:
    """Finds each file's settings: the nearest configuration file, then what the caller asked."""

    def __init__(self, asked: Section | None = None, path: str | None = None) -> None:
        self._asked = asked or Section()
        self._named = _load(path, named=True) if path else None
        self._nearest: dict[str, ConfigFile | None] = {}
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

    def _for_file(self, path: str) -> ConfigFile | None:
        return self._named or self._for_folder(os.path.dirname(path))

    def _for_folder(self, folder: str) -> ConfigFile | None:
        if folder not in self._nearest:
            found, whole = None, os.path.abspath(folder)
            for name in (SETTINGS_FILE, "pyproject.toml"):
                if not found and os.path.isfile(os.path.join(whole, name)):
                    found = _load(shortest(os.path.join(whole, name)), named=False)
            if not found and os.path.dirname(whole) != whole:
                found = self._for_folder(os.path.dirname(whole))
            self._nearest[folder] = found
        return self._nearest[folder]


def _stated_options(loaded: ConfigFile) -> Options:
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


def _matches(loaded: ConfigFile, patterns: list[str], path: str, is_folder: bool = False) -> bool:
    if not patterns:
        return False
    relative = relative_path(path, os.path.dirname(loaded.path))
    return bool(matcher(tuple(p.removeprefix("./") for p in patterns))(relative + "/" * is_folder))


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
    prelude = prelude_file and read_for_settings(prelude_file).text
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


def _load(path: str, named: bool) -> ConfigFile | None:
    from shadertool.project.config_file import load_config

    return load_config(path, named)
