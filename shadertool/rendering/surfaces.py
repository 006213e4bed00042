"""What is drawn into: the picture's framebuffer, and the targets of passes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shadertool.rendering import samplers
from shadertool.rendering.drawing import Floats
from shadertool.rendering.opengl import OpenGL
from shadertool.rendering.samplers import STORAGES, Stored
from shadertool.rendering.textures import HeldTexture

_FRAMEBUFFER, _READ_FRAMEBUFFER, _RENDERBUFFER = 0x8D40, 0x8CA8, 0x8D41
_COLOUR_0, _DEPTH_ATTACHMENT, _DEPTH_24 = 0x8CE0, 0x8D00, 0x81A6
_COLOUR, _DEPTH, _COLOUR_BIT, _NEAREST = 0x1800, 0x1801, 0x4000, 0x2600
_DEPTH_BIT = 0x100
_SAMPLES = 4  # as in browsers
_CLEARS = {"float": ("fv", "f4"), "int": ("iv", "i4"), "uint": ("uiv", "u4")}


class Framebuffer(ABC):
    """It has a texture for each of its formats, and a depth buffer. It starts at zero."""

    size: tuple[int, int]
    textures: Sequence[HeldTexture]

    @property
    def faces(self) -> range:
        return range(6 if self.textures[0].sampler.shape == "Cube" else 1)

    @abstractmethod
    def begin(self, background: "Sequence[float] | Framebuffer", face: int = 0) -> None:
        """Makes it what is drawn into, filled with a colour or with a copy of another."""

    @abstractmethod
    def stored(self, at: int) -> NDArray[Any]:
        """One texture's floats or integers, with the bottom row first."""

    @abstractmethod
    def depth(self) -> Floats:
        """As `stored`, with the depth in each channel."""

    def planes(self, with_depth: bool = False) -> Floats:
        """The pixels, with the top row first. An integer shows as its lowest byte."""
        planes = [
            each if each.dtype.kind == "f" else (each & 255).astype("f4") / 255
            for each in map(self.stored, range(len(self.textures)))
        ]
        planes += [self.depth()] if with_depth else []
        return (np.stack(planes) if planes[1:] else planes[0][None])[:, ::-1]


def clear_values(colour: Sequence[float], base: str) -> NDArray[Any]:
    return np.array(colour) if base == "float" else np.rint(np.abs(colour) * 255)


class Surface(Framebuffer):
    """A framebuffer in OpenGL."""

    textures: list[Stored]

    def __init__(
        self,
        gl: OpenGL,
        size: tuple[int, int],
        formats: Sequence[str],
        resources: ExitStack,
        is_cube: bool = False,
        antialias: bool = False,
    ) -> None:
        self._gl, self.size = gl, size
        self._storages = [STORAGES[each] for each in formats]
        shape = "Cube" if is_cube else "2D"
        self.textures = [
            samplers.allocate(gl, shape, (*size, 1), each, resources) for each in self._storages
        ]
        depth = gl.new("Renderbuffer", resources)
        gl.call("BindRenderbuffer", _RENDERBUFFER, depth)
        gl.call("RenderbufferStorage", _RENDERBUFFER, _DEPTH_24, *size)
        first = samplers.FIRST_FACE
        faces = range(first, first + 6) if is_cube else [samplers.BINDINGS["2D"]]
        self._framebuffers = [self._framebuffer(face, depth, resources) for face in faces]
        can_average = all(each.base == "float" for each in self._storages)
        self._multisampled = self._with_samples(resources) if antialias and can_average else None

    def _framebuffer(self, face: int, depth: int, resources: ExitStack) -> int:
        gl = self._gl
        number = gl.new("Framebuffer", resources)
        gl.call("BindFramebuffer", _FRAMEBUFFER, number)
        for at, each in enumerate(self.textures):
            gl.call("FramebufferTexture2D", _FRAMEBUFFER, _COLOUR_0 + at, face, each.number, 0)
        gl.call("FramebufferRenderbuffer", _FRAMEBUFFER, _DEPTH_ATTACHMENT, _RENDERBUFFER, depth)
        count = len(self.textures)
        gl.call("DrawBuffers", count, np.arange(_COLOUR_0, _COLOUR_0 + count, dtype="u4"))
        self._clear_colour([0, 0, 0, 0])
        return number

    def _with_samples(self, resources: ExitStack) -> int:
        """A framebuffer that is drawn into in place of the textures, and averaged into them."""
        gl = self._gl
        number = gl.new("Framebuffer", resources)
        gl.call("BindFramebuffer", _FRAMEBUFFER, number)
        formats = {_COLOUR_0 + at: each.internal for at, each in enumerate(self._storages)}
        for attachment, format in (formats | {_DEPTH_ATTACHMENT: _DEPTH_24}).items():
            buffer = gl.new("Renderbuffer", resources)
            gl.call("BindRenderbuffer", _RENDERBUFFER, buffer)
            gl.call("RenderbufferStorageMultisample", _RENDERBUFFER, _SAMPLES, format, *self.size)
            gl.call("FramebufferRenderbuffer", _FRAMEBUFFER, attachment, _RENDERBUFFER, buffer)
        gl.call("DrawBuffers", len(formats), np.array([*formats], "u4"))
        return number

    def _average_samples(self, multisampled: int) -> None:
        gl, whole = self._gl, (0, 0, *self.size)
        gl.call("BindFramebuffer", _FRAMEBUFFER, self._framebuffers[0])
        gl.call("BindFramebuffer", _READ_FRAMEBUFFER, multisampled)
        for at in range(len(self._storages)):
            gl.call("ReadBuffer", _COLOUR_0 + at)
            gl.call("DrawBuffer", _COLOUR_0 + at)
            gl.call("BlitFramebuffer", *whole, *whole, _COLOUR_BIT | _DEPTH_BIT, _NEAREST)

    def begin(self, background: Sequence[float] | Framebuffer, face: int = 0) -> None:
        gl = self._gl
        gl.call("BindFramebuffer", _FRAMEBUFFER, self._multisampled or self._framebuffers[face])
        gl.call("Viewport", 0, 0, *self.size)
        gl.call("DepthMask", 1)
        gl.call("ClearBufferfv", _DEPTH, 0, np.ones(1, "f4"))
        if isinstance(background, Framebuffer):
            assert isinstance(background, Surface)
            gl.call("BindFramebuffer", _READ_FRAMEBUFFER, background._framebuffers[face])
            gl.call("BlitFramebuffer", 0, 0, *self.size, 0, 0, *self.size, _COLOUR_BIT, _NEAREST)
        else:
            self._clear_colour(background)

    def _clear_colour(self, colour: Sequence[float]) -> None:
        for at, storage in enumerate(self._storages):
            suffix, dtype = _CLEARS[storage.base]
            values = clear_values(colour, storage.base)
            self._gl.call(f"ClearBuffer{suffix}", _COLOUR, at, values.astype(dtype))

    def stored(self, at: int) -> NDArray[Any]:
        gl, (width, height), read = self._gl, self.size, STORAGES[self._storages[at].base]
        values = np.empty((height, width, 4), read.dtype)
        gl.call("BindFramebuffer", _READ_FRAMEBUFFER, self._framebuffers[0])
        gl.call("ReadBuffer", _COLOUR_0 + at)
        gl.call("ReadPixels", 0, 0, width, height, read.layout, read.type, values)
        return values

    def depth(self) -> Floats:
        (width, height), read = self.size, STORAGES["shadow"]
        depth = np.empty((height, width, 1), "f4")
        self._gl.call("ReadPixels", 0, 0, width, height, read.layout, read.type, depth)
        return depth.repeat(4, axis=-1)

    def planes(self, with_depth: bool = False) -> Floats:
        if self._multisampled:
            self._average_samples(self._multisampled)
        return super().planes(with_depth)


class Target:
    """Two surfaces: one holds what was drawn last, and the other is drawn into next."""

    def __init__(self, make: Callable[[], Framebuffer]) -> None:
        self.front, self.back = make(), make()

    @property
    def texture(self) -> HeldTexture:
        return self.front.textures[0]

    def swap(self) -> None:
        self.front, self.back = self.back, self.front
