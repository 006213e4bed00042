"""Gives a program its uniforms, blocks and textures."""

from collections.abc import Mapping
from contextlib import ExitStack

import numpy as np

from shadertool.errors import ConfigError
from shadertool.rendering import samplers, textures, values
from shadertool.rendering.drawing import UniformValue
from shadertool.rendering.geometry import Array
from shadertool.rendering.opengl import OpenGL
from shadertool.rendering.programs import TYPES, Linked, UniformBlock, as_words
from shadertool.rendering.samplers import SAMPLERS, Stored
from shadertool.rendering.scene import Case, Texture
from shadertool.rendering.surfaces import Target
from shadertool.rendering.textures import Sampler
from shadertool.rendering.values import Slot


class Bindings:
    """The uniforms and textures of one pass. An image is read once for all frames."""

    def __init__(
        self, gl: OpenGL, program: Linked, targets: Mapping[str, Target], resources: ExitStack
    ) -> None:
        self._gl, self._program, self._targets = gl, program, targets
        self._interface, self._resources = program.drawing.interface, resources
        self._stored: dict[str, Stored] = {}
        self._sizes: dict[str, tuple[int, ...]] = {}
        self.stand_ins: dict[str, str] = {}  # the samplers that got a pattern, and in whose place
        self.unfed: set[str] = set()  # the buffer and multisample samplers, which read zero
        self.uniforms: dict[str, UniformValue] = {}  # as they were in the last draw

    def apply(self, case: Case, cameras: Mapping[str, Array], for_now: ExitStack) -> None:
        self._bind_textures(case, for_now)
        sizes = {
            uniform: [*map(float, self._size_of(sampler, case)), 1.0]
            for uniform, sampler in self._interface.texture_sizes.items()
            if uniform.partition("[")[0] in self._program.uniforms
        }
        for name, member in self._program.uniforms.items():
            slot = Slot(name, *TYPES[member.gl_type], member.array_length)
            member.write(self._value(slot, case, cameras, sizes).tobytes())
        for binding, block in enumerate(self._program.blocks):
            buffer = self._gl.context.buffer(self._block_data(block, case, cameras))
            for_now.callback(buffer.release)
            block.handle.binding = binding
            buffer.bind_to_uniform_block(binding)

    def _value(
        self, slot: Slot, case: Case, cameras: Mapping[str, Array], sizes: Mapping[str, list[float]]
    ) -> Array:
        role = self._interface.roles.get(slot.name)
        default = self._interface.defaults.get(slot.name)
        numbers = values.uniform(slot, case, role, default, cameras, sizes)
        role = values.role_of(slot, role, default)
        if slot.name in sizes or f"{slot.name}[0]" in sizes:
            role = "texture-size"
        if slot.name in case.scene.uniforms:
            role = None
        self.uniforms[slot.name] = UniformValue(*slot[1:4], tuple(numbers.ravel().tolist()), role)
        return as_words(numbers, slot.base)

    def _block_data(self, block: UniformBlock, case: Case, cameras: Mapping[str, Array]) -> bytes:
        words = np.zeros(-(-block.handle.size // 4), "u4")
        given = {name for name, _ in values.flattened(case.scene.uniforms)}
        given |= {name.rpartition("[")[0] for name in given if name.endswith("]")}
        for slot, names, places in block.members:
            name = next((each for each in names if each in given), slot.name)
            words[places] = self._value(slot._replace(name=name), case, cameras, {}).ravel()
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
        is_fresh = name not in self._stored
        if texture.target:
            stored = self._targets[texture.target].texture
            if stored.sampler != sampler:
                raise ConfigError(
                    f"`{name}` is a {sampler}, but the target `{texture.target}` needs a"
                    f" {stored.sampler}"
                )
        elif is_fresh:
            changes = bool(texture.sound) or texture.pattern == "sound"
            layers = textures.texels(name, texture, sampler, case)
            resources = for_now if changes else self._resources
            stored = samplers.upload(self._gl, name, sampler, layers, texture.srgb, resources)
            if not changes:
                self._stored[name] = stored
            if not texture.sources or texture.stands_for:
                self.stand_ins[name] = texture.stands_for
        else:
            stored = self._stored[name]
        self._sizes[name] = stored.size
        samplers.bind(self._gl, stored, texture, is_fresh)

    def _texture(self, name: str, case: Case) -> Texture:
        return textures.settled(case.scene.textures.get(name), self._interface.texture_defaults)

    def _size_of(self, name: str, case: Case) -> tuple[int, ...]:
        """The texture's size, even if the driver dropped a sampler of which only that is used."""
        if name not in self._sizes:
            texture = self._texture(name, case)
            if texture.target:
                return self._targets[texture.target].texture.size
            layers = textures.texels(name, texture, Sampler(textures.shape_for(texture)), case)
            depth, height, width = layers.shape[:3]
            self._sizes[name] = width, height, 1 if texture.cube else depth
        return self._sizes[name]
