"""The uniforms and textures that a scene gives one pass, whichever API draws it."""

from abc import ABC, abstractmethod
from collections.abc import Container, Mapping, Sequence
from contextlib import ExitStack

from shadertool.errors import ConfigError
from shadertool.rendering import textures, values
from shadertool.rendering.drawing import DrawingInputs, UniformValue
from shadertool.rendering.geometry import Array
from shadertool.rendering.programs import as_words
from shadertool.rendering.scene import Case, Texture
from shadertool.rendering.surfaces import Target
from shadertool.rendering.textures import HeldTexture, Sampler
from shadertool.rendering.values import Slot


class SceneValues(ABC):
    """An image is read once for all frames."""

    def __init__(
        self, interface: DrawingInputs, targets: Mapping[str, Target], resources: ExitStack
    ) -> None:
        self._interface, self._targets, self._resources = interface, targets, resources
        self._held: dict[str, HeldTexture] = {}
        self._sizes: dict[str, tuple[int, ...]] = {}
        self._initial_values = interface.initial_values
        self.stand_ins: dict[str, str] = {}  # the samplers that got a pattern, and in whose place
        self.unfed: set[str] = set()  # the buffer and multisample samplers, which read zero
        self.uniforms: dict[str, UniformValue] = {}  # as they were in the last draw

    @abstractmethod
    def _upload(
        self, name: str, sampler: Sampler, layers: Array, srgb: bool, resources: ExitStack
    ) -> HeldTexture: ...

    def _value(
        self, slot: Slot, case: Case, cameras: Mapping[str, Array], sizes: Mapping[str, list[float]]
    ) -> Array:
        role = self._interface.roles.get(slot.name)
        default = self._interface.defaults.get(slot.name)
        numbers = values.uniform(
            slot, case, role, default, cameras, sizes, self._initial_values.get(slot.name, ())
        )
        role = values.role_of(slot, role, default)
        if slot.name in sizes or f"{slot.name}[0]" in sizes:
            role = "texture-size"
        if slot.name in case.scene.uniforms:
            role = None
        self.uniforms[slot.name] = UniformValue(*slot[1:4], tuple(numbers.ravel().tolist()), role)
        return as_words(numbers, slot.base)

    def _member_value(
        self, slot: Slot, names: Sequence[str], case: Case, cameras: Mapping[str, Array]
    ) -> Array:
        """For a member of a uniform block, which a scene may know by any of these names."""
        given = {name for name, _ in values.flattened(case.scene.uniforms)}
        given |= {name.rpartition("[")[0] for name in given if name.endswith("]")}
        name = next((each for each in names if each in given), slot.name)
        return self._value(slot._replace(name=name), case, cameras, {})

    def _texture_sizes(self, case: Case, active: Container[str]) -> dict[str, list[float]]:
        """The values of the uniforms in which a host gives the size of a texture."""
        return {
            uniform: [*map(float, self._size_of(sampler, case)), 1.0]
            for uniform, sampler in self._interface.texture_sizes.items()
            if uniform.partition("[")[0] in active
        }

    def _held_texture(
        self, name: str, sampler: Sampler, case: Case, for_now: ExitStack
    ) -> HeldTexture:
        texture, held = self._texture(name, case), self._held.get(name)
        if texture.target:
            held = self._targets[texture.target].texture
            if held.sampler != sampler:
                raise ConfigError(
                    f"`{name}` is a {sampler}, but the target `{texture.target}` needs a"
                    f" {held.sampler}"
                )
        elif held is None:
            changes = bool(texture.sound) or texture.pattern == "sound"
            layers = textures.texels(name, texture, sampler, case)
            resources = for_now if changes else self._resources
            held = self._upload(name, sampler, layers, texture.srgb, resources)
            if not changes:
                self._held[name] = held
            if not texture.sources or texture.stands_for:
                self.stand_ins[name] = texture.stands_for
        self._sizes[name] = held.size
        return held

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
