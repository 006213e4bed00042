"""The OpenGL context, with direct calls for what moderngl does not offer.

That is mirrored wrapping, shadow arrays, drawing into a face of a cube, integer clears, and the
offsets in a uniform block. So textures and framebuffers are made here, in one way for all kinds.
"""

import ctypes
import sys
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import moderngl
import numpy as np

from shadertool.rendering.drawing import NoRenderer

_INSTALL_HINT = (
    "install it with `apt install libegl1 libgl1 libgl1-mesa-dri`"
    if sys.platform == "linux"
    else "drawing needs a graphics driver with OpenGL 3.3"
)


class OpenGL:
    def __init__(self) -> None:
        backend: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
        try:
            self.context: Any = moderngl.create_context(330, standalone=True, **backend)
        except Exception as error:  # moderngl raises plain exceptions
            raise NoRenderer(f"OpenGL could not be started ({error}); {_INSTALL_HINT}") from None
        self.name = f"{self.context.info['GL_RENDERER']}, {self.context.info['GL_VERSION']}"
        self._functions: dict[str, Callable[..., Any]] = {}
        self.samples_drawn = self.context.query(samples=True)

    def call(self, name: str, *arguments: float | np.ndarray[Any, Any] | None) -> None:
        """Calls `gl<name>`. Numbers are passed as C ints or floats, and an array as its address."""
        if name not in self._functions:
            address = self.context.mglo._context.load(f"gl{name}")
            self._functions[name] = ctypes.CFUNCTYPE(None)(address)
        self._functions[name](*map(_for_c, arguments))

    def ask(self, name: str, *arguments: int | np.ndarray[Any, Any]) -> int:
        """Calls a function that gives one integer through its last parameter."""
        answer = np.zeros(1, np.int32)
        self.call(name, *arguments, answer)
        return int(answer[0])

    def new(self, kind: str, resources: ExitStack) -> int:
        """A texture, framebuffer or renderbuffer, which is deleted with the resources."""
        number = self.ask(f"Gen{kind}s", 1)
        resources.callback(self.call, f"Delete{kind}s", 1, np.array([number], np.int32))
        return number


def _for_c(argument: object) -> object:
    if isinstance(argument, np.ndarray):
        return argument.ctypes
    return ctypes.c_float(argument) if isinstance(argument, float) else argument
