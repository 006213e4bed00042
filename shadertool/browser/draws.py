"""The real draws of each program in one frame: their uniforms, textures, geometry and state."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from shadertool.browser import visit
from shadertool.browser.buffers import (
    SHAPES,
    Fields,
    Numbers,
    attribute_column,
    block_member,
    indices_of,
)
from shadertool.browser.record import PageRun, Pixels
from shadertool.browser.tab import BrowserTab

SCRIPT_PARTS = (*visit.USE_PARTS, "texels", "draws")
Play = Callable[[BrowserTab, PageRun], Awaitable[None]]
_NEVER = 1e18  # milliseconds
Rectangle = tuple[int, int, int, int]
Colour = tuple[float, float, float, float]


@dataclass
class State:
    """Choices are GL's own codes, here and below. None means switched off."""

    viewport: Rectangle
    scissor: Rectangle | None
    blend_factors: tuple[int, int, int, int] | None
    blend_equations: tuple[int, int]
    blend_colour: Colour
    colour_mask: tuple[bool, bool, bool, bool]
    depth_function: int | None
    depth_write: bool
    clear_depth: float
    cull: int | None
    is_clockwise: bool
    has_depth_range: bool
    has_polygon_offset: bool
    has_alpha_to_coverage: bool
    has_stencil_test: bool


@dataclass
class DrawTarget:
    is_canvas: bool
    size: tuple[int, int]
    alpha: bool
    antialias: bool
    format: str
    background: Colour


@dataclass
class BoundTexture:
    shape: str  # "2D", "Cube", "3D" or "2DArray"
    wrap: list[int]
    min_filter: int
    mag_filter: int
    is_anisotropic: bool
    has_own_mipmaps: bool
    compares_otherwise: bool  # a shadow map whose test is not less-or-equal
    texels: Numbers  # layer, row in GL's order, column, RGBA


@dataclass
class Attribute:
    values: Numbers  # a row for each vertex, or for each instance
    divisor: int


@dataclass
class RecordedDraw:
    time: float
    mode: int
    first: int
    count: int
    indices: Numbers | None
    instances: int
    attributes: dict[str, Attribute]
    uniforms: dict[str, Numbers]  # a row for each element; the name of an array ends in [0]
    textures: dict[str, BoundTexture]
    target: DrawTarget
    state: State
    picture: Pixels | None  # the canvas just after this draw, if no other program drew on it
    is_overdrawn: bool  # whether more went onto that picture afterwards
    draws_in_frame: int  # with this program, also those that were not kept
    surface: int  # the same for draws that add to one picture


async def play(
    tab: BrowserTab,
    run: PageRun,
    visit_page: Play,
    draws: dict[int, list[RecordedDraw]],
    in_scenario: bool,
) -> None:
    """Visits the page, and fills in the draws for each index into `run.programs` that has some."""
    await tab.call("copyDrawsAt", _NEVER if in_scenario else visit.LAST_MOMENT)
    await visit_page(tab, run)
    for index in range(len(run.programs)):
        draws[index] = []
        while kept := await tab.call("keptDraw", index, len(draws[index])):
            draws[index].append(_decoded(kept))


def _decoded(kept: dict[str, Any]) -> RecordedDraw:
    buffers = [visit.unpacked(each) for each in kept["buffers"]]
    drawn, target = kept["range"], msgspec.convert(kept["target"], DrawTarget)
    first = drawn.get("first", 0)
    indices = indices_of(drawn, buffers) if "buffer" in drawn else None
    vertices = first + drawn["count"] if indices is None else max(int(indices.max()) + 1, 1)
    uniforms = {
        each["name"]: np.array(each["values"], float).astype(SHAPES[each["type"]].number)
        for each in kept["uniforms"]
    }
    picture = None
    if kept["picture"]:
        pixels = np.frombuffer(visit.unpacked(kept["picture"]), np.uint8)
        picture = pixels.reshape(target.size[1], target.size[0], 4)[::-1]
    return RecordedDraw(
        kept["time"],
        drawn["mode"],
        first,
        drawn["count"],
        indices,
        drawn["instances"],
        {
            e["name"]: _attribute(e, buffers, vertices, drawn["instances"])
            for e in kept["attributes"]
        },
        uniforms | {each["name"]: block_member(each, buffers) for each in kept["members"]},
        {each["name"]: _texture(each) for each in kept["textures"]},
        target,
        msgspec.convert(kept["state"], State),
        picture,
        kept["is_overdrawn"],
        kept["draws_in_frame"],
        kept["surface"],
    )


def _attribute(fields: Fields, buffers: list[bytes], vertices: int, instances: int) -> Attribute:
    """A constant is the one value that all instances share."""
    columns = fields["columns"]
    divisor = min(each.get("divisor", instances) for each in columns)
    count = -(-instances // divisor) if divisor else vertices
    shape = SHAPES[fields["type"]]
    return Attribute(
        np.hstack([attribute_column(c, shape, buffers, count) for c in columns]), divisor
    )


def _texture(fields: Fields) -> BoundTexture:
    texels = np.frombuffer(visit.unpacked(fields["data"]), fields["number"])
    layers, height, width = fields["layers"], fields["height"], fields["width"]
    if fields["number"] == "uint8":
        texels = texels.reshape(layers, height, width, 4)
    else:
        texels = np.moveaxis(texels.reshape(layers, 4, height, width), 1, -1)
    settings = "shape wrap min_filter mag_filter is_anisotropic has_own_mipmaps compares_otherwise"
    return BoundTexture(**{name: fields[name] for name in settings.split()}, texels=texels)
