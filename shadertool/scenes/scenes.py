"""A program's scene: its scene file, over what the shader's own format says about passes."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from shadertool.extract.tabs import IMAGE
from shadertool.formats.suffixes import split_name
from shadertool.hosts.host import Host
from shadertool.hosts.options import Options
from shadertool.project.program import Program, Shader
from shadertool.rendering.scene import PICTURE, Case, Scene
from shadertool.rendering.scene_files import Table, read_cases
from shadertool.scenes import comments, isf_scene, shadertoy_scene
from shadertool.scenes.hosting import filled_in, host_of
from shadertool.scenes.interface import samplers_of
from shadertool.scenes.media import local_texture
from shadertool.scenes.numbered import is_numbered
from shadertool.source.files import names_in
from shadertool.source.roots import SETTINGS_FILE

_NO_OPTIONS = Options()


def scene_path(program: Program, others: Sequence[str] = ()) -> str:
    """A page with several programs may have a scene file for each, or one for all.

    `others` are further names that the file may have. The path need not exist.
    """
    last = program.shaders[-1]
    stem = split_name(last.file.path)[0]
    names = [program.lasting_name, program.name, *others, os.path.basename(stem)]
    if (tab := last.snippet.tab) and IMAGE in tab.project:
        names.append(tab.project[IMAGE].program)
    paths = [os.path.join(os.path.dirname(stem), f"{name}.toml") for name in names]
    return next(filter(os.path.isfile, paths), paths[1])


def has_numbered_one(program: Program) -> bool:
    """Whether the program is in a page or a script that has a scene file such as `app-2.toml`."""
    last = program.shaders[-1]
    if last.snippet.kind == "file":
        return False
    folder, stem = os.path.split(split_name(last.file.path)[0])
    scenes = [e.removesuffix(".toml") for e in names_in(folder) if e.endswith(".toml")]
    return any(each.startswith(stem) and is_numbered(each) for each in scenes)


def cases_of(
    program: Program,
    flags: Mapping[str, Any],
    path: str | None = None,
    options: Options = _NO_OPTIONS,
    other_names: Sequence[str] = (),
) -> list[Case]:
    beside = scene_path(program, other_names)
    is_config = (
        os.path.basename(beside) == SETTINGS_FILE or os.path.abspath(beside) in options.config_files
    )
    if path is None and os.path.isfile(beside) and not is_config:
        path = beside
    return read_cases(path, flags, partial(_implied, program, options))


def _implied(program: Program, options: Options, scene: Scene) -> Table:
    shader, host = program.fragment, host_of(program)
    if shader is None:
        return {}
    if shader.snippet.tab:
        return shadertoy_scene.implied(shader.snippet.tab, options)
    if header := isf_scene.header_in(program, host):
        return isf_scene.implied(header, shader, scene)
    samplers = samplers_of(program)
    textures: Table = {}
    if host.drawing.commented_textures:
        for name, address in comments.images(shader.code.lexed):
            textures[name] = local_texture(address, shader.file.path)
    for name in host.drawing.feedback:
        textures[name] = {"target": PICTURE, "filter": "nearest"}
    passes = {}
    for macro, sampler in _buffers(shader, host):
        passes[sampler] = {"defines": {macro: True}}
        textures[sampler] = {"target": sampler, "filter": "nearest"}
    textures = {name: each for name, each in textures.items() if samplers.get(name) == "sampler2D"}
    return {key: table for key, table in (("passes", passes), ("textures", textures)) if table}


def _buffers(shader: Shader, host: Host) -> list[tuple[str, str]]:
    """Each macro that the host defines to make a pass, with its sampler, in the shader's order."""
    lexed = shader.code.lexed
    tests = lexed.directives_named("if", "ifdef", "elif")
    tested = dict.fromkeys(word for each in tests for word in lexed.arguments(each))
    return [
        (macro, sampler.replace("{}", number))
        for pattern, sampler in host.drawing.buffers.items()
        for macro, number in filled_in(pattern, tested)
        if number.isdigit() and macro not in shader.environment.defines
    ]
