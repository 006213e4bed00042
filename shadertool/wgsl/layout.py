"""Where WGSL puts each value in a uniform buffer."""

from collections.abc import Iterator

from shadertool.glsl.dialects.types import Type
from shadertool.rendering.module_interface import BufferMember
from shadertool.wgsl.words import field_names, type_name


def _rounded_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


def alignment_of(type: Type) -> int:
    """By WGSL's rules, for a type in a buffer. There we give each struct an alignment of 16."""
    if type.fields:
        return 16
    if type.base == "array" or type.is_matrix:
        assert type.element
        return alignment_of(type.element)
    return (4, 8, 16, 16)[type.length - 1]


def stride_of(element: Type) -> int:
    return _rounded_up(size_of(element), alignment_of(element))


def size_of(type: Type) -> int:
    if type.fields:
        name, last = list(type.fields.items())[-1]
        return _rounded_up(offsets_in(type)[name] + size_of(last.type), 16)
    if type.base == "array" or type.is_matrix:
        assert type.element
        return type.length * stride_of(type.element)
    return 4 * type.length


def offsets_in(struct: Type) -> dict[str, int]:
    offsets, end = {}, 0
    for name, (type, _) in struct.fields.items():
        offsets[name] = _rounded_up(end, 16 if type.base == "array" else alignment_of(type))
        end = offsets[name] + size_of(type)
    return offsets


def members_of(
    stored: Type, declared: Type, name: str = "", original: str = "", offset: int = 0
) -> Iterator[BufferMember]:
    """The members of a value that GLSL had as `declared`, and the buffer has as `stored`."""
    item, is_array = stored.item, stored.base == "array"
    if not item.fields:
        types = type_name(stored), declared.item.name
        count, stride = (stored.length, stride_of(item)) if is_array else (1, 0)
        columns = stride_of(item.element) if item.is_matrix and item.element else 0
        yield BufferMember(name, original, *types, offset, count, stride, columns)
        return
    spelt = field_names(item)
    for index in range(stored.length):
        step = f"[{index}]." if is_array else "." * bool(name)
        for key, at in offsets_in(item).items():
            yield from members_of(
                item.fields[key].type,
                declared.item.fields[key].type,
                name + step + spelt[key],
                original + step + key,
                offset + index * stride_of(item) + at,
            )
