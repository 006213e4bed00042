"""WGSL's constructors convert nothing, drop nothing, and make no matrix from one value."""

from collections.abc import Callable

from shadertool.glsl import nodes as n
from shadertool.glsl.dialects.types import FLOAT, INT, VECTORS, Type
from shadertool.wgsl import tree
from shadertool.wgsl.stage_tree import StageTree


def lower_constructors(stage: StageTree) -> None:
    def rewrite(node: n.Expression) -> n.Expression:
        if isinstance(node, n.ArrayConstructor):
            return tree.construct(node.type, node.arguments, node.at)
        if isinstance(node, n.Call) and isinstance(node.callee, Type) and node.type.is_basic:
            return _lowered(stage, node) if node.arguments else node
        return node

    stage.rewrite(rewrite)


def _lowered(stage: StageTree, node: n.Call) -> n.Expression:
    type, first = node.type, node.arguments[0]
    if len(node.arguments) == 1 and first.type is type:
        return first
    if type.is_matrix and len(node.arguments) == 1 and not first.type.is_vector:
        name = "matrix" if first.type.is_matrix else "diagonal"
        return stage.once(first, name, lambda value: _resized(type, value))
    is_by_columns = all(each.type.length == type.rows for each in node.arguments)

    def is_taken_apart(argument: n.Expression) -> bool:
        return argument.type.is_matrix or (
            type.is_matrix and argument.type.is_vector and not is_by_columns
        )

    # What is named is worked out first, which must not change the order of effects.
    is_ordered = any(map(is_taken_apart, node.arguments)) and stage.accesses.of(node).writes

    def build(done: list[n.Expression]) -> n.Expression:
        for each in node.arguments[len(done) :]:
            if is_ordered or is_taken_apart(each):
                return stage.once(each, "parts", _appending(build, done))
            done = [*done, each]
        return _regrouped(node, done)

    return build([])


def _appending(
    build: Callable[[list[n.Expression]], n.Expression], done: list[n.Expression]
) -> Callable[[n.Expression], n.Expression]:
    return lambda value: build([*done, value])


def _resized(type: Type, value: n.Expression) -> n.Expression:
    """A matrix from another one, or with one number on its diagonal."""
    columns, column_type = [], VECTORS["float"][type.rows]
    for column in range(type.length):
        parts = [tree.literal(FLOAT, [row == column]) for row in range(type.rows)]
        if value.type.is_scalar:
            parts[column : column + 1] = [_converted(value, "float")] * (column < type.rows)
        elif column < value.type.length:
            rows = min(type.rows, value.type.rows)
            parts[:rows] = [tree.components(tree.element(value, column), range(rows))]
        columns.append(parts[0] if len(parts) == 1 else tree.construct(column_type, parts))
    return tree.construct(type, columns)


def _regrouped(node: n.Call, arguments: list[n.Expression]) -> n.Expression:
    type = node.type
    vectors = [part for e in arguments for part in (tree.parts_of(e) if e.type.is_matrix else [e])]
    scalars = [(at, index) for at, each in enumerate(vectors) for index in range(each.type.length)]

    def parts(start: int, stop: int) -> list[n.Expression]:
        chosen: dict[int, list[int]] = {}
        for at, index in scalars[start:stop]:
            chosen.setdefault(at, []).append(index)
        return [tree.components(vectors[at], indices) for at, indices in chosen.items()]

    def joined(whole: Type, values: list[n.Expression], at: int = n.NOWHERE) -> n.Expression:
        if len(values) == 1 and values[0].type.scalars == whole.scalars:
            return _converted(values[0], whole.base)
        is_bare = whole.base == "float"  # a whole number may stand for a float there
        values = [
            e if is_bare and _is_whole_number(e) else _converted(e, whole.base) for e in values
        ]
        return tree.construct(whole, values, at)

    if not type.is_matrix or len(vectors) == type.scalars:
        return joined(type, parts(0, type.scalars), node.at)
    starts = range(0, type.scalars, type.rows)
    columns = [joined(VECTORS["float"][type.rows], parts(at, at + type.rows)) for at in starts]
    return tree.construct(type, columns, node.at)


def _is_whole_number(node: n.Expression) -> bool:
    if isinstance(node, n.Unary) and node.operator in "+-":
        node = node.operand
    return isinstance(node, n.Literal) and node.type is INT


def _converted(value: n.Expression, base: str) -> n.Expression:
    if value.type.base == base:
        return value
    if isinstance(value, n.Literal) and value.type is INT and value.text.isdigit():
        number = tree.literal(VECTORS[base][1], [int(value.text)])
        number.at = value.at
        return number
    return tree.construct(VECTORS[base][value.type.length], [value], n.first_token(value))
