"""Reads and writes scene files. A case is the file's keys, then its own, then the flags."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from shadertool.errors import ConfigError
from shadertool.rendering import meshes
from shadertool.rendering.scene import (
    LARGEST_SIDE,
    PICTURE,
    SHAPES,
    SOURCES,
    Case,
    Draw,
    Scene,
    Sound,
    Texture,
    background_of,
    rgba,
)
from shadertool.source.files import read_source, relative_path
from shadertool.source.spelling import did_you_mean
from shadertool.support import schema

Table = dict[str, Any]
_MERGED = ("uniforms", "textures", "attributes", "defines")
_PATH_KEYS = ("file", "cube", "sound", "layers")
_NAME = re.compile(r"\w[\w -]*")
_LIST_OF_NUMBERS = re.compile(r"\[\n((?: +[-+.\w]+,\n)+) *\]")
_MOST_PASSES = 64


def read_cases(
    path: str | None, flags: Mapping[str, Any], implied: Callable[[Scene], Table] | None = None
) -> list[Case]:
    """`flags` has the same keys as the file, with paths from the working folder.

    `implied` gives what the shader's own format says, which lies under all of that.
    """
    table = schema.parse_toml(read_source(path)) if path else {}
    folder, source = os.path.dirname(path or ""), path or "the scene"
    _scene(flags, "the options")
    base = _scene(table, source)
    for name, case in base.cases.items():
        if not _NAME.fullmatch(name) or not isinstance(case, dict) or "cases" in case:
            raise ConfigError(
                f"{source}: `cases.{name}` must be a table of settings, named"
                " with letters, digits and dashes"
            )
        _scene(case, source, f"cases.{name}")
    found = []
    for name, case in (base.cases or {"": {}}).items():
        merged: Table = {}
        for layer, root in ((table, folder), (case, folder), (flags, "")):
            merged = _merged(merged, _with_paths(layer, _from(root)), _replacing)
        if "steps" in merged:
            merged.setdefault("time", 0.0)
        scene = _scene(merged, source)
        if implied and (under := implied(scene)):
            scene = _scene(_merged(under, merged, _keeping_the_sampler), source)
        if implied:
            _check_targets(scene, source)
        found.append(Case(name, scene, source))
    return found


def files_in(scene: Scene) -> list[str]:
    """Every file that it names, and those that its meshes refer to."""
    found: list[str] = []

    def note(path: str) -> str:
        found.extend(meshes.files_of(path))
        return path

    _with_paths(table_of(scene), note)
    return found


def scene_table(scene: Scene, folder: str) -> Table:
    """The scene as a file in that folder would have it."""

    def relative(path: str) -> str:
        return relative_path(path, folder).replace(os.sep, "/")

    table = _with_paths(table_of(scene), relative)
    if scene.steps and scene.time:  # with steps, the default is another
        table["time"] = scene.time
    return table


def scene_text(scene: Scene | Mapping[str, Scene], folder: str) -> str:
    """The file for one scene, or for several as its cases."""
    import tomli_w

    if isinstance(scene, Scene):
        table = scene_table(scene, folder)
    else:
        table = {"cases": {name: scene_table(each, folder) for name, each in scene.items()}}
    # tomli-w gives each number a line, which makes a vector hard to read.
    return _LIST_OF_NUMBERS.sub(_on_one_line, tomli_w.dumps(table))


def _on_one_line(found: re.Match[str]) -> str:
    return f"[{' '.join(found[1].split()).removesuffix(',')}]"


def table_of(value: Any) -> Any:
    """The scene as TOML would give it, without what is at its default."""
    if is_dataclass(value) and not isinstance(value, type):
        plain = type(value)()
        names = [each.name for each in fields(value)]
        changed = [name for name in names if getattr(value, name) != getattr(plain, name)]
        return {name.replace("_", "-"): table_of(getattr(value, name)) for name in changed}
    if isinstance(value, dict):
        return {key: table_of(each) for key, each in value.items()}
    return list(map(table_of, value)) if isinstance(value, list | tuple) else value


def _from(folder: str) -> Callable[[str], str]:
    return lambda path: os.path.join(folder, path)


def _with_paths(table: Mapping[str, Any], changed: Callable[[str], str]) -> Table:
    """The table with one spelling for each key, and with each path changed."""

    def visit(value: Any) -> Any:
        if isinstance(value, str) and value not in SHAPES:
            return changed(value)
        if isinstance(value, dict):
            return {
                key.replace("_", "-"): visit(each) if key in _PATH_KEYS else each
                for key, each in value.items()
            }
        return [visit(each) for each in value] if isinstance(value, list) else value

    result = {key.replace("_", "-"): value for key, value in table.items() if key != "cases"}
    for key in result.keys() & {"textures", "attributes"}:
        result[key] = {name: visit(value) for name, value in result[key].items()}
    for key in result.keys() & {"mesh", "file", "vertex"}:
        result[key] = visit(result[key])
    if "vertices" in result:
        result["vertices"] = _vertices_with_paths(result["vertices"], changed)
    if "more-draws" in result:
        result["more-draws"] = [_with_paths(each, changed) for each in result["more-draws"]]
    if "passes" in result:
        passes = result["passes"].items()
        result["passes"] = {name: _with_paths(each, changed) for name, each in passes}
    return result


def _vertices_with_paths(table: Table, changed: Callable[[str], str]) -> Table:
    def visit(numbers: object) -> object:
        return changed(numbers) if isinstance(numbers, str) else numbers

    result = {key: visit(each) if key == "indices" else each for key, each in table.items()}
    if "attributes" in table:
        result["attributes"] = {name: visit(each) for name, each in table["attributes"].items()}
    return result


def _merged(under: Table, over: Table, texture: Callable[[Any, Any], Any]) -> Table:
    result = under | over
    for key in under.keys() & over.keys() & {*_MERGED, "passes"}:
        result[key] = under[key] | over[key]
        for name in under[key].keys() & over[key].keys():
            if key == "passes":
                result[key][name] = _merged(under[key][name], over[key][name], texture)
            elif key == "textures":
                result[key][name] = texture(under[key][name], over[key][name])
    if "scale" in over and "size" not in over:
        result.pop("size", None)
    return result


def _replacing(under: object, over: object) -> object:
    return over


def _keeping_the_sampler(under: Table, over: str | Table) -> Table:
    """Another file for a channel keeps its filter and wrap, and another filter its file."""
    table = {"file": over} if isinstance(over, str) else over
    if table.keys() & set(SOURCES):
        under = {key: under[key] for key in under.keys() - {*SOURCES, "size", "stands-for"}}
    return under | table


def _scene(table: Mapping[str, Any], source: str, key: str = "") -> Scene:
    where = f"{source}: `{key}." if key else f"{source}: `"
    table = _with_size(table, where)
    if isinstance(passes := table.get("passes"), list):
        raise ConfigError(f"{where}passes` takes a table for each name, such as [passes.blur]")
    if isinstance(passes, dict):
        table["passes"] = {
            name: _with_size(each, f"{where}passes.{name}.") if isinstance(each, dict) else each
            for name, each in passes.items()
        }
    scene = schema.convert(Scene, table, source, key)
    if not abs(scene.time) < 1e30:
        raise ConfigError(f"{where}time` must be finite")
    if len(scene.passes) > _MOST_PASSES:
        raise ConfigError(f"{where}passes` may have {_MOST_PASSES} tables at most")
    for prefix, draw in _draws(scene):
        _check_draw(draw, where + prefix)
    return scene


def _with_size(table: Mapping[str, Any], where: str) -> Table:
    if not isinstance(size := table.get("size"), str):
        return dict(table)
    if not (sides := re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", size)):
        raise ConfigError(f'{where}size` must be like "640x480", not "{size}"')
    return {**table, "size": [int(sides[1]), int(sides[2])]}


def _draws(scene: Scene) -> Iterator[tuple[str, Draw]]:
    """Each with what stands before its keys."""
    yield "", scene
    yield from ((f"passes.{name}.", each) for name, each in scene.passes.items())
    yield from ((f"more-draws[{at}].", each) for at, each in enumerate(scene.more_draws))


def _check_draw(draw: Draw, where: str) -> None:
    for name in ("rotation", "eye", "look_at", "near", "far"):
        value = getattr(draw, name) or 0
        if not all(abs(each) < 1e30 for each in (value if isinstance(value, tuple) else [value])):
            raise ConfigError(f"{where}{name.replace('_', '-')}` must be finite")
    if len(background_of(draw)) != 4:
        raise ConfigError(f'{where}background` must be like "#102030", or three or four numbers')
    if isinstance(draw.mesh, str):
        if draw.mesh not in SHAPES and "." not in draw.mesh:
            raise ConfigError(
                f"{where}mesh` is neither a shape nor a file{did_you_mean(draw.mesh, SHAPES)}"
            )
    elif draw.mesh and bool(draw.mesh.shape) == bool(draw.mesh.file):
        raise ConfigError(f"{where}mesh` needs either `shape` or `file`")
    for name, texture in draw.textures.items():
        if isinstance(texture, Texture):
            _check_texture(texture, f"{where}textures.{name}")
    for name, attribute in draw.attributes.items():
        if isinstance(attribute, Sound) and (not attribute.sound or attribute.data == "both"):
            raise ConfigError(f"{where}attributes.{name}` needs `sound`, and one kind of `data`")
    if draw.eye and tuple(draw.eye) == tuple(draw.look_at or (0, 0, 0)):
        raise ConfigError(f"{where}eye` is at the very point that it looks at")


def _check_texture(texture: Texture, where: str) -> None:
    if len(texture.sources) > 1:
        listed = " and ".join(f"`{key}`" for key in texture.sources)
        raise ConfigError(f"{where}` takes only one of {listed}")
    if texture.colour is not None and len(rgba(texture.colour)) != 4:
        raise ConfigError(f'{where}.colour` must be like "#102030", or three or four numbers')


def _check_targets(scene: Scene, source: str) -> None:
    kinds: dict[str, object] = {}
    for name, each in scene.passes.items():
        where, target = f"{source}: `passes.{name}`", each.target or name
        if target == PICTURE:
            raise ConfigError(f"{where}: `{PICTURE}` is the name of the last frame's picture")
        if each.size and each.scale:
            raise ConfigError(f"{where} takes either `size` or `scale`")
        if max(scene.size_of(each)) > LARGEST_SIDE:
            raise ConfigError(f"{where} would be more than {LARGEST_SIDE} pixels across")
        kind = scene.size_of(each), each.format, each.cube
        if kinds.setdefault(target, kind) != kind:
            raise ConfigError(f"{where} gives the target `{target}` another size or format")
    for prefix, draw in _draws(scene):
        for name, texture in draw.textures.items():
            target_read = texture.target if isinstance(texture, Texture) else None
            if target_read and target_read not in (*kinds, PICTURE):
                raise ConfigError(
                    f"{source}: `{prefix}textures.{name}`: no pass draws into"
                    f" `{target_read}`{did_you_mean(target_read, [*kinds, PICTURE])}"
                )
    if scene.show and scene.show not in kinds:
        raise ConfigError(
            f"{source}: `show`: no pass draws into `{scene.show}`{did_you_mean(scene.show, kinds)}"
        )
