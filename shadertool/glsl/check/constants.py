"""The values of constant expressions, worked out only when something asks."""

from collections.abc import Iterator
from functools import lru_cache

from shadertool.glsl import nodes as n
from shadertool.glsl.check import arithmetic
from shadertool.glsl.check.model import Model
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.types import ERROR, INT, UINT, Type, swizzle_indices
from shadertool.glsl.nodes import UserFunction, Value
from shadertool.glsl.preprocess.conditions import integer_value, wrapped


def fold(model: Model, node: n.Expression) -> Value | None:
    """None if the expression is not constant; empty if it is, but its value is not known."""
    found = node.type
    if type(node) is n.FloatLiteral:
        return (float(node.text.rstrip("fF")),)
    if found is ERROR:
        return ()
    if node.variable:
        return node.variable.value
    if type(node) is n.BoolLiteral:
        return (node.text == "true",)
    if isinstance(node, n.Literal):
        return _whole_value(node.text, found)
    if type(node) is n.Method:
        array = node.base.type
        return (array.length,) if array.base == "array" and array.length else ()
    callee = node.callee
    if callee is None and isinstance(node, n.Call):
        return ()
    if not _may_be_constant(model, node, callee):
        return None
    operands, values = n.operands(node), []
    for operand in operands:
        if (value := fold(model, operand)) is None:
            return None
        values.append(value)
    if not all(values) or not values:
        return ()
    result = _result(node, values, [operand.type for operand in operands])
    return _as(found, result) if len(result) == found.scalars else ()


@lru_cache(maxsize=1024)
def _whole_value(text: str, type: Type) -> Value:
    return _as(type, (integer_value(text),))


def _may_be_constant(
    model: Model, node: n.Expression, callee: UserFunction | Signature | Type | None
) -> bool:
    """Whether it is, if its operands are."""
    if type(callee) is Signature:
        return callee.name in arithmetic.FOLDABLE
    if callee is not None:
        return type(callee) is Type
    if type(node) is n.Sequence:
        return model.dialect.has(Feature.CONSTANT_SEQUENCES)
    return type(node) is not n.Assign and node.operator not in ("++", "--")


def _result(node: n.Expression, values: list[Value], types: list[Type]) -> Value:
    kind, found = type(node), node.type
    if kind is n.Group or kind is n.Sequence:
        return values[-1]
    if kind is n.Ternary:
        return values[1] if values[0][0] else values[2]
    if kind is n.Index:
        start = int(values[1][0]) * found.scalars
        return values[0][start : start + found.scalars] if start >= 0 else ()
    if kind is n.Member and types[0].fields:
        return values[0][types[0].offset_of(node.name) :][: found.scalars]
    if kind is n.Member:
        return tuple(values[0][index] for index in swizzle_indices(node.name) or ())
    if type(node.callee) is Type:
        return arithmetic.construct(found, values, types)
    if found.base == "float":  # some operands may be whole numbers that are converted
        values = [_as(found, value) for value in values]
    return arithmetic.apply(node.operator or node.name, values, types)


def _as(type: Type, value: Value) -> Value:
    """The value with the range and the kind of number that the type has."""
    if type.base == "int":
        return tuple(wrapped(int(each)) for each in value)
    if type.base == "uint":
        return tuple(int(each) & 0xFFFFFFFF for each in value)
    return tuple(map(float, value)) if type.base == "float" else value


def whole_number(model: Model, node: n.Expression) -> int | None:
    value = fold(model, node)
    return int(value[0]) if value and node.type in (INT, UINT) else None


def initial_values(model: Model) -> dict[str, Value]:
    """The values that uniforms are declared with, under the names that OpenGL has for them.

    A struct has one for each field, as in `sun.colour`. One that cannot be worked out is empty.
    """
    found: dict[str, Value] = {}
    for name, uniform in model.interface.uniforms.items():
        if uniform.declarator and (value := uniform.declarator.initializer):
            found |= _parts(name, uniform.type, fold(model, value) or ())
    return found


def _parts(name: str, type: Type, value: Value) -> Iterator[tuple[str, Value]]:
    if not type.item.fields:
        yield name, _as(type.item, value)
    elif type.base == "array":
        size = type.item.scalars
        for index in range(type.length):
            yield from _parts(f"{name}[{index}]", type.item, value[index * size :][:size])
    else:
        for key, (inner, _) in type.fields.items():
            yield from _parts(f"{name}.{key}", inner, value[type.offset_of(key) :][: inner.scalars])
