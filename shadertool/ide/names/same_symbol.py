"""When a name in one shader is the same thing as that name in another."""

from functools import cached_property

from shadertool.glsl.check.model import Model
from shadertool.glsl.dialects.types import STAGES, Type
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.names.mentions import GLOBAL, MACRO, Meaning
from shadertool.glsl.names.scopes import Resolved
from shadertool.glsl.written.layout import TokenLayout
from shadertool.project.program import Shader
from shadertool.source.excerpt import Excerpt
from shadertool.source.text import SourceFile


class NameInShader:
    """One name in one shader. The `#if` configurations are taken together."""

    def __init__(self, shader: Shader, name: str) -> None:
        self.shader, self.name = shader, name
        self.resolved = Resolved(TokenLayout(shader.analysis), name, shader.snippet.prefix or "")

    @cached_property
    def _models(self) -> list[Model]:
        return [each.model for each in self.resolved.variants]

    @cached_property
    def varyings(self) -> set[str]:
        interfaces = [each.interface for each in self._models]
        return {name for each in interfaces for name in (*each.varyings, *each.varying_blocks)}

    @cached_property
    def is_attribute(self) -> bool:
        return any(self.name in each.interface.attributes for each in self._models)

    @cached_property
    def is_uniform(self) -> bool:
        uniforms = (each.name for model in self._models for each in model.stored_as("uniform"))
        blocks = (name for model in self._models for name in model.interface.uniform_blocks)
        return self.name in (*uniforms, *blocks)

    @cached_property
    def _shared_types(self) -> list[Type]:
        """The structs and blocks that its uniforms and varyings are made of."""
        types = [each.type for model in self._models for each in model.blocks]
        for model in self._models:
            shared = (e for e in model.variables if e.storage == "uniform" or model.is_varying(e))
            types += [each.type.item for each in shared if each.type.item.fields]
        for type in types:
            types += [each.type.item for each in type.fields.values() if each.type.item.fields]
        return types

    @cached_property
    def fields(self) -> set[Meaning]:
        """The fields that can be reached from outside the shader."""
        return {Meaning("field", e.name) for e in self._shared_types if self.name in e.fields}

    @cached_property
    def between_stages(self) -> set[Meaning]:
        """What has to be spelt alike in both stages, if both have it."""
        is_type = any(each.name == self.name for each in self._shared_types)
        is_block_member = any(
            each.name == self.name for m in self._models for b in m.blocks for each in b.variables
        )
        is_shared = self.is_uniform or self.name in self.varyings or is_type or is_block_member
        return self.fields | ({GLOBAL} if is_shared else set())

    def offered_to_scripts(self, kind: str) -> set[Meaning]:
        """What a lookup of this kind may mean."""
        if kind == "code":
            return {each for each in self.used if is_global(each)}
        is_output = self.shader.stage == "vertex" and self.name in self.varyings
        by_kind = {
            "uniform": {GLOBAL} if self.is_uniform else set(),
            "attribute": {GLOBAL} if self.is_attribute else set(),
            "variable": {GLOBAL} if self.is_uniform or self.is_attribute else set(),
            "field": self.fields,
            "macro": {MACRO} & self.used,
        }
        if kind == "any":
            return set().union(*by_kind.values())
        return {GLOBAL} if kind == "varying" and is_output else by_kind.get(kind, set())

    @cached_property
    def used(self) -> set[Meaning]:
        return set().union(*map(self.resolved.meanings, self.resolved.mentions))

    @property
    def is_only_a_part(self) -> bool:
        return not self.shader.analysis.is_whole

    @cached_property
    def global_declarations(self) -> set[Meaning]:
        return set(filter(is_global, self.resolved.declared))

    def holds(self, file: SourceFile, offset: int) -> bool:
        return self.shader.snippet.excerpt.offset_of(file, offset) is not None

    def is_in(self, text: Excerpt) -> bool:
        """Whether this text has the shader in it. Its start may be shared with other shaders."""
        lexed = self.shader.code.lexed
        end = lexed.span(len(lexed.tokens) - 1) if lexed.words else None
        return end is not None and text.offset_of(end.file, end.start) is not None


def is_global(meaning: Meaning) -> bool:
    return meaning.kind in ("global", "macro", "field")


def looked_in(
    texts: tuple[Excerpt, ...], readings: list[NameInShader]
) -> list[NameInShader] | None:
    """The shaders that these texts hold. None if there are no texts, or a hole may be a shader."""
    found = [[each for each in readings if each.is_in(text)] for text in texts]
    pairs = zip(texts, found, strict=True)
    is_lost = any(UNKNOWN in text.text and not held for text, held in pairs)
    return None if is_lost or not texts else [each for held in found for each in held]


def prefer_same_file(reading: NameInShader, others: list[NameInShader]) -> list[NameInShader]:
    return [each for each in others if each.shader.file is reading.shader.file] or others


def are_both_stages(one: NameInShader, other: NameInShader) -> bool:
    return {one.shader.environment.stage, other.shader.environment.stage} == set(STAGES)


def shared_by_stages(one: NameInShader, other: NameInShader) -> set[Meaning]:
    return one.between_stages & other.between_stages


def fit_together(one: NameInShader, other: NameInShader) -> bool:
    """Whether an application could make a program of the two."""
    vertex, fragment = (one, other) if one.shader.stage == "vertex" else (other, one)
    varyings = fragment.shader.analysis.model.interface.varyings
    read = {name for name, each in varyings.items() if each.uses}
    if one.shader.file is other.shader.file or one.name in one.varyings:
        return read <= vertex.varyings
    return bool(read) and read <= vertex.varyings and not one.shader.is_library


def supplied(user: NameInShader, supplier: NameInShader) -> set[Meaning]:
    """What one lacks and the other declares, if the application may put their texts together."""
    may_be_joined = user.shader.is_library or supplier.shader.is_library
    return supplier.global_declarations if may_be_joined else set()
