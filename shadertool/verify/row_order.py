"""WebGPU stores a picture's top row first, and no port can change what depends on that.

That is which pixels an edge or a line takes, how a varying is rounded, and which level of a texture
is read. OpenGL shows the same effects when it draws the original upside down.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from shadertool.errors import RenderError
from shadertool.rendering import disturbing
from shadertool.rendering.drawing import Drawing, Floats, Frame
from shadertool.rendering.pictures import Mask, finite
from shadertool.rendering.renderer import Renderer, renderer
from shadertool.rendering.scene import PICTURE, Rectangle


def top_row_first(original: Drawing, drawer: Renderer) -> Frame:
    """Draws its one case in WebGPU's order. Raises RenderError."""
    (case,) = original.cases
    scene, height = case.scene, case.scene.size[1]
    if scene.show or scene.more_draws or PICTURE in scene.targets_read:
        raise RenderError("its picture is more than one draw, so it cannot be turned over")

    def mirrored(area: Rectangle | None) -> Rectangle | None:
        return area and (area[0], height - area[1] - area[3], *area[2:])

    scene = replace(
        scene,
        front_face="anticlockwise" if scene.front_face == "clockwise" else "clockwise",
        viewport=mirrored(scene.viewport),
        scissor=mirrored(scene.scissor),
    )
    vertex, fragment = disturbing.upside_down(original.vertex, original.fragment, height)
    turned = original._replace(vertex=vertex, fragment=fragment, loop_probe=None)
    (frame,) = drawer.draw(turned._replace(cases=[replace(case, scene=scene)]))
    return frame._replace(planes=frame.planes[:, ::-1])


def without_row_order(port: Frame, original: Drawing) -> Frame:
    """The port's frame, less the difference that the order makes to the original."""
    with suppress(RenderError):
        (upright,), turned = renderer().draw(original), top_row_first(original, renderer())
        is_explained = errors(port, turned) < np.minimum(errors(port, upright), 1.5 / 255)
        return mixed(is_explained, upright, port)
    return port


def errors(one: Frame, other: Frame) -> Floats:
    """The largest difference in each pixel."""
    first, second = finite(one.planes), finite(other.planes)
    return np.asarray(np.abs(first - second).max(axis=(0, 3)))


def mixed(where: Mask, chosen: Frame, rest: Frame) -> Frame:
    return rest._replace(planes=np.where(where[None, ..., None], chosen.planes, rest.planes))
