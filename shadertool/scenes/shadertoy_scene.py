"""The scene that a Shadertoy project describes."""

import os

from shadertool.extract.tabs import BUFFERS, CUBE, IMAGE, Channel, Tab
from shadertool.hosts.options import Options
from shadertool.project.loading import load
from shadertool.rendering.scene_files import Table
from shadertool.scenes.media import local_file, local_texture
from shadertool.source.files import Workspace

_CUBE_SIZE = [1024, 1024]
_SOUND_SIZE, _KEYBOARD_SIZE = [512, 2], [256, 3]
_SOUNDS = ("music", "musicstream", "mic")
_LIVE = {"mic": "the microphone", "webcam": "the camera", "musicstream": "a stream of music"}
# The site's noise, by how its files' names start: a stand-in can be much like it.
_NOISE = {
    "f735bee5": ("noise", 256),
    "tex16.png": ("noise", 256),
    "3083c722": ("noise", 64),
    "tex11.png": ("noise", 64),
    "0c7bf5fe": ("grey-noise", 256),
    "tex12.png": ("grey-noise", 256),
    "0a405623": ("grey-noise", 64),
    "tex10.png": ("grey-noise", 64),
}


def implied(shown: Tab, options: Options) -> Table:
    """The buffers in the site's order, and then the tab that is shown."""
    project = shown.project
    drawn = [project[name] for name in (*BUFFERS, CUBE) if name in project]
    if shown.channels is None:
        textures = _guessed([*drawn, project[IMAGE]], options)
    else:
        textures = {tab.name: _recorded(tab) for tab in (*drawn, shown)}
    passes: Table = {}
    for tab in drawn:
        passes[tab.name] = {"file": tab.path, "program": tab.program}
        passes[tab.name]["textures"] = textures[tab.name]
        if tab.name == CUBE:
            passes[tab.name] |= {"cube": True, "size": _CUBE_SIZE, "format": "half"}
        if any(each.code and "discard" in each.code.text for each in project.values()):
            passes[tab.name]["clear"] = False
    if shown.name in passes:
        return {"passes": passes, "show": shown.name}
    return {"passes": passes, "textures": textures.get(shown.name, {})}


def _recorded(tab: Tab) -> Table:
    """The textures that an export records. A channel with nothing plugged in is black."""
    empty = {f"iChannel{number}": {"colour": "#000000"} for number in range(4)}
    return empty | {f"iChannel{each.number}": _texture(each, tab) for each in tab.channels or ()}


def _texture(channel: Channel, tab: Tab) -> Table:
    sampler: Table = {"filter": channel.filter, "wrap": channel.wrap}
    if channel.source in (*BUFFERS, CUBE) and channel.source in tab.project:
        return {"target": channel.source, **sampler}
    if channel.source in (*BUFFERS, CUBE) or channel.kind == "buffer":
        return {"colour": "#00000000"}
    if channel.kind == "keyboard":  # with no key down
        return {"colour": "#000000", "size": _KEYBOARD_SIZE}
    name = _LIVE.get(channel.kind) or os.path.basename(channel.source) or f"a {channel.kind}"
    path = None if channel.kind in _LIVE else local_file(channel.source, tab.path)
    if channel.kind in _SOUNDS:
        source = (
            {"sound": path, "data": "both"} if path else {"pattern": "sound", "stands-for": name}
        )
        return {**source, "size": _SOUND_SIZE, **sampler}
    if channel.kind == "volume":
        return ({"file": path} if path else {"pattern": "noise", "stands-for": name}) | sampler
    sampler |= {"flip": channel.flip, "srgb": channel.srgb}
    if path and channel.kind == "cubemap":
        stem, suffix = os.path.splitext(path)
        faces = [path, *(f"{stem}_{number}{suffix}" for number in range(1, 6))]
        return {"cube": faces, **sampler}
    if path:
        return local_texture(channel.source, tab.path) | sampler
    for start, (pattern, side) in _NOISE.items():
        if name.startswith(start):
            sampler |= {"pattern": pattern, "size": [side, side]}
    return {"stands-for": name, **sampler}


def _guessed(tabs: list[Tab], options: Options) -> dict[str, Table]:
    """Files do not say what is plugged in. `iChannel0` is taken for Buffer A, and so on."""
    names = [tab.name for tab in tabs]
    read: dict[str, dict[str, str]] = {name: {} for name in names}
    for tab in tabs:
        for sampler, type in _channels_used(tab, options).items():
            target = CUBE if type == "samplerCube" else BUFFERS[int(sampler[-1])]
            if target in names and type != "sampler3D":
                read[tab.name][sampler] = target
    # A last buffer that nothing would read must be what Image's only channel is for.
    last = next((name for name in reversed(BUFFERS) if name in names), None)
    is_read = any(last in each.values() for name, each in read.items() if name != last)
    if last and not is_read and len(read[IMAGE]) == 1 and CUBE not in read[IMAGE].values():
        read[IMAGE] = dict.fromkeys(read[IMAGE], last)
    patterns = {f"iChannel{number}": {"filter": "mipmap"} for number in range(4)}
    return {
        name: patterns | {sampler: {"target": target} for sampler, target in each.items()}
        for name, each in read.items()
    }


def _channels_used(tab: Tab, options: Options) -> dict[str, str]:
    """The type of each channel that the tab reads."""
    return {
        name: uniform.type.name
        for shader in load(tab.path, Workspace(), options).shaders
        for name, uniform in shader.analysis.model.interface.uniforms.items()
        if uniform.uses and name in shader.host.any_sampler
    }
