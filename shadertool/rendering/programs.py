"""A linked program, and what the driver says of its uniforms, blocks and attributes."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple

import moderngl
import numpy as np

from shadertool.rendering.drawing import Drawing, Refused
from shadertool.rendering.geometry import Array
from shadertool.rendering.opengl import OpenGL
from shadertool.rendering.samplers import SAMPLERS
from shadertool.rendering.values import Slot
from shadertool.source.spelling import respelt

_NON_SQUARE = ((2, 3), (2, 4), (3, 2), (3, 4), (4, 2), (4, 3))  # columns and rows
TYPES = {  # GL's number for a type: base, rows and columns
    0x1406: ("float", 1, 1),
    0x1404: ("int", 1, 1),
    0x1405: ("uint", 1, 1),
    0x8B56: ("bool", 1, 1),
    **{
        first + n: (base, 2 + n, 1)
        for first, base in ((0x8B50, "float"), (0x8B53, "int"), (0x8B57, "bool"), (0x8DC6, "uint"))
        for n in range(3)
    },
    **{0x8B5A + n: ("float", 2 + n, 2 + n) for n in range(3)},
    **{0x8B65 + n: ("float", rows, columns) for n, (columns, rows) in enumerate(_NON_SQUARE)},
}
_MEMBER_COUNT, _MEMBER_INDICES = 0x8A42, 0x8A43
# Type, array length, offset, array stride, matrix stride, and whether it is row-major.
_MEMBER_FACTS = (0x8A37, 0x8A38, 0x8A3B, 0x8A3C, 0x8A3D, 0x8A3E)
_LONGEST_NAME = 4096


def as_words(values: Array, base: str) -> Array:
    """Turns each number into the four bytes that GL takes for it."""
    if base == "float":
        return values.astype("f4").view("u4")
    return values.astype("i8").astype("u4")


class BlockMember(NamedTuple):
    slot: Slot
    names: tuple[str, ...]  # by which a scene may know it
    places: Array  # of its scalars in the block, counted in words


class UniformBlock(NamedTuple):
    handle: Any
    members: list[BlockMember]


def _for_a_core_context(drawing: Drawing) -> tuple[str, str]:
    if not re.search(r"#\s*version\s+(1[1-5]0|330)", drawing.vertex + drawing.fragment):
        return drawing.vertex, drawing.fragment
    from shadertool.rendering.compatibility import as_in_a_compatibility_context

    return as_in_a_compatibility_context(drawing.vertex, drawing.fragment)


class Linked:
    """Its uniforms and attributes go by the names that they had before a port."""

    def __init__(self, gl: OpenGL, drawing: Drawing, resources: ExitStack) -> None:
        self._gl, self.drawing = gl, drawing
        # moderngl would try to resolve an #include even in a branch that is off.
        texts = (text.replace("#include", "# include") for text in _for_a_core_context(drawing))
        try:
            self.handle = gl.context.program(
                *(t.encode("utf-8", "replace").decode() for t in texts)
            )
        except moderngl.Error as error:
            lines = [line for line in str(error).splitlines() if "error" in line.lower()]
            raise Refused((lines or [" ".join(str(error).split())])[0].strip()) from None
        resources.callback(self.handle.release)
        uniforms = dict(self._members(moderngl.Uniform))
        self.uniforms = {name: each for name, each in uniforms.items() if each.gl_type in TYPES}
        self.samplers = {name: each for name, each in uniforms.items() if each.gl_type in SAMPLERS}
        self.initial_values = dict(drawing.interface.initial_values)
        if drawing.interface.has_initializers:
            names = self.initial_values.keys() & self.uniforms.keys()
            self.initial_values = {
                name: np.ravel(self.uniforms[name].value).tolist() for name in names
            }
        attributes = self._members(moderngl.Attribute)
        self.attributes = {name: each for name, each in attributes if each.gl_type in TYPES}
        self.blocks = [
            UniformBlock(each, list(self._block_members(name, each.index)))
            for name, each in self._members(moderngl.UniformBlock)
        ]
        self.loop_probe = Linked(gl, drawing.loop_probe, resources) if drawing.loop_probe else None

    @property
    def uniform_names(self) -> set[str]:
        members = [member for block in self.blocks for member in block.members]
        return {*self.uniforms, *(name for member in members for name in member.names)}

    def _old_name(self, name: str) -> str:
        return respelt(re.sub("^shadertool_(?=gl_)", "", name), self.drawing.interface.old_names)

    def _members(self, kind: type) -> Iterator[tuple[str, Any]]:
        for name in self.handle:
            if isinstance(self.handle[name], kind) and not name.startswith("gl_"):
                yield self._old_name(name), self.handle[name]

    def _block_members(self, block: str, index: int) -> Iterator[BlockMember]:
        gl, program = self._gl, self.handle.glo
        indices = np.zeros(gl.ask("GetActiveUniformBlockiv", program, index, _MEMBER_COUNT), "u4")
        gl.call("GetActiveUniformBlockiv", program, index, _MEMBER_INDICES, indices)
        bare, bracket, element = block.partition("[")
        instance = self.drawing.interface.block_instances.get(bare, bare) + bracket + element
        for at in range(len(indices)):
            type, length, offset, array_stride, matrix_stride, is_row_major = (
                gl.ask("GetActiveUniformsiv", program, 1, indices[at:], fact)
                for fact in _MEMBER_FACTS
            )
            name = self._uniform_name(int(indices[at])).removeprefix(f"{bare}.")
            base, rows, columns = TYPES[type]
            item, column, row = np.mgrid[:length, :columns, :rows]
            major, minor = (row, column) if is_row_major and columns > 1 else (column, row)
            places = (offset + item * array_stride + major * matrix_stride) // 4 + minor
            names = f"{block}.{name}", f"{instance}.{name}", name
            yield BlockMember(Slot(name, base, rows, columns, length), names, places.ravel())

    def _uniform_name(self, index: int) -> str:
        text = np.zeros(_LONGEST_NAME, "u1")
        self._gl.call("GetActiveUniformName", self.handle.glo, index, len(text), None, text)
        return self._old_name(text.tobytes().partition(b"\0")[0].decode().removesuffix("[0]"))
