"""Turns real draws into a scene, and the files that the scene names."""

import io
import re
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from shadertool.browser import draws
from shadertool.browser.buffers import Numbers
from shadertool.rendering import pictures, samplers, state, vertices
from shadertool.rendering.scene import LARGEST_SIDE, Blending, Draw, Scene, Texture, Vertices

_NUMBERS_IN_THE_SCENE = 64  # a longer array gets a file
_CULLED = {None: "none", 0x404: "front", 0x405: "back"}
_FACES = ("px", "nx", "py", "ny", "pz", "nz")


class DataFolder:
    """The textures and arrays of one scene, by their paths from the output folder."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.files: dict[str, bytes] = {}

    def add(self, name: str, suffix: str, data: bytes) -> str:
        if known := next((path for path, each in self.files.items() if each == data), None):
            return known
        # Lower case, since some file systems cannot tell `tex` from `Tex`.
        stem = re.sub(r"\W+", "-", name).strip("-").lower()[:80]
        while f"{self._name}/{stem}{suffix}" in self.files:
            stem += "_"
        self.files[f"{self._name}/{stem}{suffix}"] = data
        return f"{self._name}/{stem}{suffix}"

    def add_array(self, name: str, array: Numbers) -> str:
        buffer = io.BytesIO()
        np.save(buffer, np.ascontiguousarray(array), allow_pickle=False)
        return self.add(name, ".npy", buffer.getvalue())

    def listed_or_stored(self, name: str, array: Numbers) -> str | list[Any]:
        return self.add_array(name, array) if array.size > _NUMBERS_IN_THE_SCENE else _listed(array)


def scene_of(together: list[draws.RecordedDraw], data: DataFolder) -> Scene:
    """The scene of some draws that add to one picture."""
    scene = _scene_of(together[0], together[-1].picture, data)
    for draw in together[1:]:
        own = _scene_of(draw, None, data)
        scene.more_draws.append(
            Draw(**{each.name: getattr(own, each.name) for each in fields(Draw)})
        )
        more = scene.more_draws[-1]
        more.background = Draw.background
        more.uniforms = {k: v for k, v in own.uniforms.items() if scene.uniforms.get(k) != v}
        more.textures = {k: v for k, v in own.textures.items() if scene.textures.get(k) != v}
    return scene


def _scene_of(draw: draws.RecordedDraw, picture: pictures.Pixels | None, data: DataFolder) -> Scene:
    target = draw.target
    width, height = (min(max(side, 1), LARGEST_SIDE) for side in target.size)
    scene = Scene(
        size=(width, height),
        antialias=target.antialias,
        vertices=_vertices(draw, data),
        uniforms=dict(_uniform(*each) for each in draw.uniforms.items()),
        textures={name: _texture(name, each, data) for name, each in draw.textures.items()},
    )
    _set_state(scene, draw.state)
    background = np.clip(target.background, 0, 1).astype("f4")
    if picture is None:
        scene.alpha = target.alpha and bool(background[3] < 1)
    else:
        scene.alpha = bool((picture[..., 3] < 255).any())
    if not target.alpha:
        background[3] = 1
    if scene.is_premultiplied and background[3]:
        background[:3] /= background[3]
    scene.background = _listed(background)
    return scene


def left_out(draw: draws.RecordedDraw) -> list[str]:
    """What the scene cannot hold."""
    found = []
    for name, texture in draw.textures.items():
        if texture.has_own_mipmaps:
            found.append(f"the page's own mipmaps of `{name}`")
        if texture.is_anisotropic:
            found.append(f"the anisotropic filtering of `{name}`")
        if texture.compares_otherwise:
            found.append(f"the depth comparison of `{name}`")
    settings = {
        "the stencil test": draw.state.has_stencil_test,
        "the depth range": draw.state.has_depth_range,
        "the polygon offset": draw.state.has_polygon_offset,
        "alpha to coverage": draw.state.has_alpha_to_coverage,
    }
    found += [name for name, is_on in settings.items() if is_on]
    if draw.state.cull not in _CULLED:
        found.append("the culling of both faces")
    if max(draw.target.size) > LARGEST_SIDE:
        found.append(f"what lies beyond {LARGEST_SIDE} pixels")
    return found


def _listed(array: Numbers) -> list[Any]:
    """The numbers, with as few digits as give the same 32-bit floats."""
    listed: list[Any] = (array.astype(str).astype(float) if array.dtype == "f4" else array).tolist()
    return listed


def _name_of(code: int, codes: Mapping[str, int]) -> Any:
    return next(name for name, each in codes.items() if each == code)


def _uniform(name: str, elements: Numbers) -> tuple[str, Any]:
    rows = _listed(elements[:, 0] if elements.shape[1] == 1 else elements)
    return name.removesuffix("[0]"), rows if name.endswith("[0]") else rows[0]


def _vertices(draw: draws.RecordedDraw, data: DataFolder) -> Vertices:
    found = Vertices(mode=vertices.MODES[draw.mode], instances=draw.instances)
    if draw.indices is None:
        found.first, found.count = draw.first, draw.count
    else:
        found.indices = data.listed_or_stored("indices", draw.indices.astype("i4"))
    for name, each in draw.attributes.items():
        values = each.values[:, 0] if each.values.shape[1] == 1 else each.values
        found.attributes[name] = data.listed_or_stored(name, values)
        if each.divisor:
            found.divisors[name] = each.divisor
    return found


def _texture(name: str, given: draws.BoundTexture, data: DataFolder) -> Texture:
    across, up = (_name_of(each, samplers.WRAPS) for each in given.wrap)
    texture = Texture(
        wrap=across if across == up else (across, up),
        filter=_name_of(given.min_filter, samplers.FILTERS),
        mag_filter=_name_of(given.mag_filter, samplers.FILTERS),
        flip=False,
        premultiply=False,
        cover=False,
    )
    if given.texels.dtype != np.uint8 or given.shape in ("3D", "2DArray"):
        texture.file = data.add_array(name, given.texels)
    elif given.shape == "Cube":
        faces = zip(_FACES, given.texels, strict=True)
        paths: Any = tuple(data.add(f"{name}-{n}", ".png", pictures.png(f)) for n, f in faces)
        texture.cube = paths
    else:
        texture.file = data.add(name, ".png", pictures.png(given.texels[0, ::-1]))
        texture.flip = True
    return texture


def _set_state(scene: Scene, given: draws.State) -> None:
    if given.viewport != (0, 0, *scene.size):
        scene.viewport = given.viewport
    scene.scissor, scene.colour_mask = given.scissor, given.colour_mask
    culled: Any = _CULLED.get(given.cull, "none")
    scene.cull = culled
    if given.is_clockwise:
        scene.front_face = "clockwise"
    scene.depth_test = given.depth_function is not None
    if given.depth_function is not None:
        scene.depth_function = _name_of(given.depth_function, state.DEPTH_FUNCTIONS)
        scene.depth_write, scene.clear_depth = given.depth_write, given.clear_depth
    if given.blend_factors:
        source, destination, *of_alpha = (_name_of(e, state.FACTORS) for e in given.blend_factors)
        equation, alpha_equation = (_name_of(e, state.EQUATIONS) for e in given.blend_equations)
        scene.blend = Blending(
            (source, destination),
            None if of_alpha == [source, destination] else (of_alpha[0], of_alpha[1]),
            equation,
            None if alpha_equation == equation else alpha_equation,
            given.blend_colour,
        )
