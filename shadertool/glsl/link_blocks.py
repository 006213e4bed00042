"""The rules that hold between the blocks of two stages. They apply whether or not one is used."""

from collections.abc import Iterator

from shadertool.glsl.check.model import BlockSymbol, Model
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.link_types import differ, differ_in_precision, fields_differ_in_precision
from shadertool.source.diagnostic import Diagnostic


def check(vertex: Model, fragment: Model, vertex_is_whole: bool) -> Iterator[Diagnostic]:
    if not vertex.blocks and not fragment.blocks:
        return
    one, other = vertex.interface, fragment.interface
    has_precision = not vertex.dialect.has(Feature.DESKTOP_RULES)
    for rule, given, taken in (
        ("uniform-mismatch", one.uniform_blocks, other.uniform_blocks),
        ("varying-mismatch", one.varying_blocks, other.varying_blocks),
    ):
        for name, block in taken.items():
            if name in given and (how := _difference(given[name], block, has_precision)):
                message = f"the block `{name}` is not the same in both stages: {how}"
                yield from _reported(rule, message, vertex, given[name].at, fragment, block.at)
    for name, block in other.varying_blocks.items():
        is_read = any(variable.uses for variable in block.variables)
        if name not in one.varying_blocks and is_read and vertex_is_whole:
            message = f"the block `{name}` is read here, but the vertex shader does not declare it"
            yield from _reported("varying-mismatch", message, vertex, -1, fragment, block.at)
    yield from _shared_names(vertex, fragment)


def _difference(given: BlockSymbol, taken: BlockSymbol, has_precision: bool) -> str | None:
    if list(given.type.fields) != list(taken.type.fields):
        return _contrast(
            "its members are", ", ".join(given.type.fields), ", ".join(taken.type.fields)
        )
    for name, one in given.type.fields.items():
        other = taken.type.fields[name]
        if differ(one.type, other.type):
            return _contrast(f"`{name}` is", one.type, other.type)
        if has_precision and differ_in_precision(one.type, one.precision, other.precision):
            return _contrast(f"`{name}` is", one.precision, other.precision)
        if has_precision and fields_differ_in_precision(one.type, other.type):
            return f"the fields of `{name}` have other precisions"
    if (given.row_major, given.row_major_members) != (taken.row_major, taken.row_major_members):
        return "`row_major` does not apply to the same matrices"
    if given.storage == "uniform" and bool(given.instance) != bool(taken.instance):
        return "only one of them has a name after its `}`"
    if None not in (_count(given), _count(taken)) and _count(given) != _count(taken):
        return "it is not an array of the same size"
    return None


def _count(block: BlockSymbol) -> int | None:
    """How many there are in its array: 0 if it is no array, None if that cannot be known."""
    if block.instance and block.instance.type.base == "array":
        return block.instance.type.length or None
    return 0


def _contrast(subject: str, given: object, taken: object) -> str:
    return f"{subject} {given} in the vertex shader but {taken} in the fragment shader"


def _shared_names(vertex: Model, fragment: Model) -> Iterator[Diagnostic]:
    """The members of blocks that have no instance share one scope with all other uniforms."""
    given = {v.name: v for v in vertex.stored_as("uniform") if v.type.item.base != "block"}
    for taken in fragment.stored_as("uniform"):
        other = given.get(taken.name)
        if other and other.block != taken.block and taken.type.item.base != "block":
            places = [f"in `{v.block}`" if v.block else "in no block" for v in (other, taken)]
            message = _contrast(f"the uniform `{taken.name}` is", *places)
            yield from _reported("uniform-mismatch", message, vertex, other.at, fragment, taken.at)


def _reported(
    rule: str, message: str, vertex: Model, given: int, fragment: Model, taken: int
) -> Iterator[Diagnostic]:
    """Reports it in the fragment shader, unless the host wrote that declaration."""
    hint = "declare it the same way in both"
    if fragment.own(taken):
        note = "the vertex shader declares it here"
        related = [(vertex.stream.span(given), note)] if vertex.own(given) else []
        yield fragment.stream.diagnostic(rule, message, taken, hint=hint, related=related)
    elif vertex.own(given):
        yield vertex.stream.diagnostic(rule, message, given, hint=hint)
