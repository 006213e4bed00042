"""The files that a run reads, as far as that can be told before any shader is analysed."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from shadertool.errors import ShadertoolError
from shadertool.formats.suffixes import namesake_path, split_name
from shadertool.project.config import Configuration
from shadertool.project.program import Program
from shadertool.project.walking import Entry
from shadertool.scenes.hosting import host_of

if TYPE_CHECKING:
    from shadertool.rendering.scene import Scene


def files_read(
    entries: list[Entry],
    configuration: Configuration,
    flags: Mapping[str, Any],
    templates: str | None = None,
    scene: str | None = None,
) -> set[str]:
    """The entries, with their settings, templates, scenes, and the files that the scenes use."""
    configuration.options(entries)  # finds each one's configuration file
    found = {entry.path for entry in entries} | configuration.files()
    found.update(template_files(templates))
    scenes = [scene] if scene else list(_scene_files(entries))
    found.update(scenes)
    for path in [None, *scenes] if flags else scenes:
        found.update(_files_in_scene(path, flags))
    return found


def template_files(overrides: str | None) -> list[str]:
    if not overrides:
        return []
    return [
        os.path.join(folder, name)
        for folder, _, names in os.walk(overrides)
        for name in names
        if name.endswith(".j2")
    ]


def _scene_files(entries: list[Entry]) -> Iterator[str]:
    """`a.toml`, and `a-cloud.toml` for one of the programs in `a.html`."""
    stems: dict[str, set[str]] = {}
    for entry in entries:
        for path in filter(None, [entry.path, namesake_path(entry.path)]):
            folder, stem = os.path.split(split_name(path)[0])
            stems.setdefault(folder, set()).add(stem)
    for folder, known in stems.items():
        with suppress(OSError):
            for name in os.listdir(folder or "."):
                words = name.removesuffix(".toml").split("-")
                starts = ("-".join(words[: count + 1]) for count in range(len(words)))
                if name.endswith(".toml") and not known.isdisjoint(starts):
                    yield os.path.join(folder, name)


def may_have_passes(entry: Entry, program: Program) -> bool:
    """Whether its scene is worth reading for them, which takes far longer than this."""
    host = host_of(program)
    return bool(host.header or host.drawing.buffers) or any(_scene_files([entry]))


def scenes_beside(entries: list[Entry], flags: Mapping[str, Any]) -> Iterator["Scene"]:
    for path in _scene_files(entries):
        yield from _scenes_in(path, flags)


def _scenes_in(path: str | None, flags: Mapping[str, Any]) -> Iterator["Scene"]:
    from shadertool.rendering.scene_files import read_cases

    with suppress(ShadertoolError):  # it is reported when the scene is used
        yield from (case.scene for case in read_cases(path, flags))


def _files_in_scene(path: str | None, flags: Mapping[str, Any]) -> Iterator[str]:
    from shadertool.rendering.scene_files import files_in

    for scene in _scenes_in(path, flags):
        yield from filter(os.path.isfile, files_in(scene))
