"""Assignments that WGSL lacks: to several components, and some to matrices.

By now each is a statement, and its target can be written twice.
"""

from shadertool.glsl import nodes as n
from shadertool.glsl.dialects.types import swizzle_indices
from shadertool.wgsl import facts, tree
from shadertool.wgsl.passes.operators import by_columns, goes_by_columns
from shadertool.wgsl.stage_tree import StageTree


def is_swizzle_store(target: n.Expression) -> bool:
    return isinstance(target, n.Member) and target.base.type.is_vector and target.type.is_vector


def lower_stores(stage: StageTree) -> None:
    tree.rewrite_outermost(stage.items, _lowered)


def _lowered(node: n.Expression) -> n.Expression:
    if not isinstance(node, n.Assign):
        return node
    target, operator, value = node.left, node.operator[:-1], node.right
    if goes_by_columns(target, operator, value):
        return tree.assign(target, by_columns(target, operator, value))
    if not isinstance(target, n.Member) or not is_swizzle_store(target):
        return node
    vector, letters = target.base, tree.letters_of(target.name)
    stored = list(swizzle_indices(target.name) or ())
    if stored == list(range(vector.type.length)):
        return tree.with_operands(node, [vector, value])
    if operator:
        value = tree.binary(target, operator, value, target.type)
    kept = [each for each in range(vector.type.length) if each not in stored]

    def old(indices: list[int]) -> list[n.Expression]:
        return [tree.components(vector, indices, letters)] if indices else []

    if stored == list(range(stored[0], stored[-1] + 1)):  # p = vec3f(p.x, value)
        parts = [*old(kept[: stored[0]]), value, *old(kept[stored[0] :])]
        return tree.assign(vector, tree.construct(vector.type, parts))
    order = [(stored + kept).index(each) for each in range(vector.type.length)]
    if kept and facts.root_of(value):  # p = vec3f(value.x, p.y, value.y)
        new = [tree.components(value, [each]) for each in range(len(stored))]
        parts = new + [part for each in kept for part in old([each])]
        return tree.assign(vector, tree.construct(vector.type, [parts[at] for at in order]))
    whole = tree.construct(vector.type, [value, *old(kept)]) if kept else value
    return tree.assign(vector, tree.components(whole, order, letters))  # p = vec3f(value, p.y).xzy
