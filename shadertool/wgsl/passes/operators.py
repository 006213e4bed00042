"""Operators that WGSL lacks, or has for fewer types."""

from functools import partial, reduce

from shadertool.glsl import nodes as n
from shadertool.glsl.dialects.types import BOOL, FLOAT, INT, VECTORS, swizzle_indices
from shadertool.wgsl import facts, tree
from shadertool.wgsl.stage_tree import StageTree


def lower_operators(stage: StageTree) -> None:
    stage.rewrite(partial(_lowered, stage))


def _lowered(stage: StageTree, node: n.Expression) -> n.Expression:
    if isinstance(node, (n.Binary, n.Assign)):
        return _infix(stage, node)
    if isinstance(node, n.Unary):
        return _unary(node)
    if isinstance(node, n.Method):
        length = tree.literal(INT, [node.base.type.length])
        return tree.then(node.base, length) if stage.accesses.of(node.base).writes else length
    if isinstance(node, n.Group) and facts.root_of(node):
        return node.inner
    if isinstance(node, n.Member) and node.base.type.is_vector:
        indices = swizzle_indices(node.name) or ()
        if node.name[0] in "stpq" or _is_swizzle(node.base):
            return tree.components(node.base, indices, tree.letters_of(node.name))
    if isinstance(node, n.Index) and isinstance(node.base, n.Member) and _is_swizzle(node.base):
        # A swizzle is a copy in WGSL, so a store has to go to the vector itself.
        numbers = [tree.literal(INT, [each]) for each in swizzle_indices(node.base.name) or ()]
        order = tree.construct(VECTORS["int"][len(numbers)], numbers)
        index = tree.typed(tree.with_operands(node, [order, node.index]), INT)
        return tree.with_operands(node, [node.base.base, index])
    return node


def _is_swizzle(node: n.Expression) -> bool:
    return isinstance(node, n.Member) and node.base.type.is_vector


def _unary(node: n.Unary) -> n.Expression:
    type = node.type
    if node.operator == "+":
        return node.operand
    if node.operator == "-" and type.is_matrix:
        return tree.binary(node.operand, "*", tree.literal(FLOAT, [-1]), type)
    if node.operator == "-" and type.base == "uint":
        return tree.binary(tree.literal(VECTORS["uint"][1], [0]), "-", node.operand, type)
    return node


def _infix(stage: StageTree, node: n.Infix) -> n.Expression:
    is_assignment = isinstance(node, n.Assign)
    operator = node.operator[:-1] if is_assignment else node.operator
    left, right = node.left, node.right
    if operator == "^^":
        return tree.binary(left, "!=", right, BOOL)
    if operator in ("==", "!=") and node.type is BOOL and not left.type.is_scalar:
        if left.type.is_vector:
            return _compared(left, operator, right)
        compare = partial(_compared, operator=operator)
        return stage.once(
            left, "a", lambda a: stage.once(right, "b", lambda b: compare(a, right=b))
        )
    if operator in ("<<", ">>"):
        is_number = isinstance(right, n.Literal) and left.type.is_scalar
        if right.type.base == "int" and not is_number:
            right = tree.construct(VECTORS["uint"][right.type.length], [right])
        return tree.with_operands(node, [left, tree.splat(right, left.type.length)])
    if operator in ("&", "|", "^"):
        return tree.with_operands(node, [tree.splat(e, node.type.length) for e in (left, right)])
    if not is_assignment and goes_by_columns(left, operator, right):
        combine = partial(by_columns, operator=operator)
        return stage.once(
            left, "a", lambda a: stage.once(right, "b", lambda b: combine(a, right=b))
        )
    return node


def goes_by_columns(left: n.Expression, operator: str, right: n.Expression) -> bool:
    """Whether it is an operator on a matrix that WGSL has only for vectors."""
    is_lacking = operator == "/" or (operator in ("+", "-") and left.type is not right.type)
    return is_lacking and (left.type.is_matrix or right.type.is_matrix)


def by_columns(left: n.Expression, operator: str, right: n.Expression) -> n.Expression:
    """An operator on each column. One operand may be a scalar."""
    type = left.type if left.type.is_matrix else right.type
    assert type.element
    sides = [tree.parts_of(e) if e.type.is_matrix else [e] * type.length for e in (left, right)]
    columns = [tree.binary(a, operator, b, type.element) for a, b in zip(*sides, strict=True)]
    return tree.construct(type, columns)


def _compared(left: n.Expression, operator: str, right: n.Expression) -> n.Expression:
    if left.type.is_scalar:
        return tree.binary(left, operator, right, BOOL)
    if left.type.is_vector:
        each = tree.binary(left, operator, right, VECTORS["bool"][left.type.length])
        return tree.call("all" if operator == "==" else "any", BOOL, each)
    pairs = zip(tree.parts_of(left), tree.parts_of(right), strict=True)
    joint = "&&" if operator == "==" else "||"
    tests = [_compared(a, operator, b) for a, b in pairs]
    return reduce(lambda a, b: tree.binary(a, joint, b, BOOL), tests)
