"""Gives a program in OpenGL its uniforms, blocks and textures."""

from collections.abc import Mapping
from contextlib import ExitStack

import numpy as np

from shadertool.errors import ConfigError
from shadertool.rendering import samplers
from shadertool.rendering.geometry import Array
from shadertool.rendering.opengl import OpenGL
from shadertool.rendering.programs import TYPES, Linked, UniformBlock
from shadertool.rendering.samplers import SAMPLERS, Stored
from shadertool.rendering.scene import Case
from shadertool.rendering.scene_values import SceneValues
from shadertool.rendering.surfaces import Target
from shadertool.rendering.textures import Sampler
from shadertool.rendering.values import Slot


class Bindings(SceneValues):
    def __init__(
        self, gl: OpenGL, program: Linked, targets: Mapping[str, Target], resources: ExitStack
    ) -> None:
        super().__init__(program.drawing.interface, targets, resources)
        self._gl, self._program = gl, program
        self._initial_values = program.initial_values

    def apply(self, case: Case, cameras: Mapping[str, Array], for_now: ExitStack) -> None:
        self._bind_textures(case, for_now)
        sizes = self._texture_sizes(case, self._program.uniforms)
        for name, member in self._program.uniforms.items():
            slot = Slot(name, *TYPES[member.gl_type], member.array_length)
            member.write(self._value(slot, case, cameras, sizes).tobytes())
        for binding, block in enumerate(self._program.blocks):
            buffer = self._gl.context.buffer(self._block_data(block, case, cameras))
            for_now.callback(buffer.release)
            block.handle.binding = binding
            buffer.bind_to_uniform_block(binding)

    def _block_data(self, block: UniformBlock, case: Case, cameras: Mapping[str, Array]) -> bytes:
        words = np.zeros(-(-block.handle.size // 4), "u4")
        for slot, names, places in block.members:
            words[places] = self._member_value(slot, names, case, cameras).ravel()
        return words.tobytes()

    def _bind_textures(self, case: Case, for_now: ExitStack) -> None:
        gl, unit = self._gl, 0
        for name, member in self._program.samplers.items():
            sampler, length = SAMPLERS[member.gl_type], member.array_length
            is_single = length == 1 and f"{name}[0]" not in case.scene.textures
            for index in range(length):
                samplers.select_unit(gl, unit + index)
                self._bind(name if is_single else f"{name}[{index}]", sampler, case, for_now)
            gl.call("UseProgram", self._program.handle.glo)
            units = np.arange(unit, unit + length, dtype="i4")
            gl.call("Uniform1iv", member.location, length, units)
            unit += length

    def _bind(self, name: str, sampler: Sampler, case: Case, for_now: ExitStack) -> None:
        texture = self._texture(name, case)
        if sampler.shape not in samplers.BINDINGS:
            if texture.sources:
                raise ConfigError(f"`{name}` is a {sampler}, which cannot be given a texture")
            self.unfed.add(name)
            return
        is_fresh = name not in self._held
        stored = self._held_texture(name, sampler, case, for_now)
        assert isinstance(stored, Stored)
        samplers.bind(self._gl, stored, texture, is_fresh)

    def _upload(
        self, name: str, sampler: Sampler, layers: Array, srgb: bool, resources: ExitStack
    ) -> Stored:
        return samplers.upload(self._gl, name, sampler, layers, srgb, resources)
