"""Textures and framebuffers. Between draws their texels are arrays, with the rows in GL's order."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shadertool.rendering.colour import linear_from_srgb, srgb_from_linear
from shadertool.rendering.drawing import Floats
from shadertool.rendering.samplers import STORAGES
from shadertool.rendering.surfaces import Framebuffer, clear_values
from shadertool.rendering.textures import Sampler
from shadertool.rendering.webgpu.device import DEPTH, FORMATS, WebGpu

DIMENSIONS = {"2D": "2d", "3D": "3d", "Cube": "cube", "2DArray": "2d-array"}


class Texels:
    def __init__(self, sampler: Sampler, layers: NDArray[Any], storage: str) -> None:
        self.sampler, self.layers, self.storage = sampler, layers, storage
        depth, height, width = layers.shape[:3]
        self.size = width, height, 1 if sampler.shape == "Cube" else depth

    def view(self, device: WebGpu, has_levels: bool, resources: ExitStack) -> Any:
        depth, height, width = self.layers.shape[:3]
        if self.storage == "shadow":
            texture = device.texture(DEPTH, (width, height, depth), resources)
            device.write_depth(texture, self.layers[..., None].repeat(4, axis=-1), resources)
        else:
            is_narrowed = self.storage == "float" and not device.filters_floats
            format, dtype = FORMATS["half" if is_narrowed else self.storage]
            levels = [self.layers, *(self._smaller_levels() if has_levels else ())]
            more = {"dimension": "3d"} if self.sampler.shape == "3D" else {}
            size = width, height, depth
            texture = device.texture(format, size, resources, mip_level_count=len(levels), **more)
            for level, layers in enumerate(levels):
                device.write(texture, layers.astype(dtype), level)
        return texture.create_view(dimension=DIMENSIONS[self.sampler.shape])

    def _smaller_levels(self) -> Iterator[NDArray[Any]]:
        """WebGPU makes no mipmaps. Each is a linear sample of the one before, as in OpenGL."""
        level, axes = self.layers, (2, 1, 0) if self.sampler.shape == "3D" else (2, 1)
        while any(level.shape[axis] > 1 for axis in axes):
            if is_encoded := self.storage == "srgb":
                level = _with_colours(level, linear_from_srgb)
            for axis in axes:
                level = _halved(level.astype("f4"), axis)
                level = np.floor(level + 0.5) if self.storage == "8-bit" else level
            if is_encoded:
                level = np.rint(_with_colours(level, srgb_from_linear))
            yield level


def _with_colours(level: NDArray[Any], convert: Callable[[Any], Any]) -> NDArray[Any]:
    return np.concatenate([255 * convert(level[..., :3] / 255), level[..., 3:]], axis=-1)


def _halved(values: NDArray[Any], axis: int) -> NDArray[Any]:
    old = values.shape[axis]
    places = (np.arange(new := max(old // 2, 1)) + 0.5) * old / new - 0.5
    low, high = (values.take(each(places).astype(int), axis) for each in (np.floor, np.ceil))
    return np.asarray(low + (high - low) * (places % 1).reshape(-1, *[1] * (3 - axis)))


class ArraySurface(Framebuffer):
    """`begun` is a list that has it as its only item while it is what is drawn into."""

    textures: list[Texels]

    def __init__(
        self,
        size: tuple[int, int],
        formats: Sequence[str],
        is_cube: bool,
        antialias: bool,
        begun: list["ArraySurface"],
    ) -> None:
        self.size, self._begun, self.face = size, begun, 0
        shape = 6 if is_cube else 1, size[1], size[0], 4
        self.textures = [
            Texels(
                Sampler("Cube" if is_cube else "2D", STORAGES[each].base),
                np.zeros(shape, FORMATS[each][1]),
                each,
            )
            for each in formats
        ]
        can_average = all(each.sampler.base == "float" for each in self.textures)
        self.samples = 4 if antialias and can_average else 1
        self.colour: Sequence[float] | None = None  # to clear to; else it keeps what it holds
        self.depths = np.ones(shape[1:], "f4")

    def begin(self, background: Sequence[float] | Framebuffer, face: int = 0) -> None:
        self._begun[:], self.face = [self], face
        self.colour = None if isinstance(background, Framebuffer) else background
        if isinstance(background, ArraySurface):
            self.textures[0].layers[face] = background.textures[0].layers[face]

    def clear_value(self, at: int) -> tuple[float, ...]:
        colour = self.colour or (0, 0, 0, 0)
        return tuple(map(float, clear_values(colour, self.textures[at].sampler.base)))

    def stored(self, at: int) -> NDArray[Any]:
        layer = self.textures[at].layers[0]
        if self.textures[at].sampler.base != "float":
            return np.array(layer)
        return np.asarray(layer.astype("f4") / (255 if layer.dtype == np.uint8 else 1))

    def depth(self) -> Floats:
        return self.depths
