"""Chromium limits how deep statements and expressions go, and naga would not tell."""

from shadertool.glsl import nodes as n
from shadertool.wgsl.stage_tree import StageTree

_DEEPEST_STATEMENT = 127  # a statement and its braces each count, and so does each `else if`
_DEEPEST_EXPRESSION = 510
_FOR_BRACKETS = 5  # its parser takes only about a hundred, one inside the other


def refuse_deep_nesting(stage: StageTree) -> None:
    waiting: list[tuple[n.Statement, int]] = [(each, 0) for each in stage.items]
    for node, depth in waiting:
        if depth > _DEEPEST_STATEMENT:
            raise stage.refusal(
                node.first, "Chromium takes no `else if` chain or nesting this deep"
            )
        if any(_depth(each) > _DEEPEST_EXPRESSION for each in n.expressions_of(node)):
            raise stage.refusal(node.first, "Chromium takes no expression this long; split it")
        if isinstance(node, n.Block):
            waiting += [(each, depth + 1) for each in node.statements]
        elif isinstance(node, n.If):
            other = node.otherwise
            is_chained = isinstance(other, n.Block) and other.first == n.NOWHERE
            waiting += [
                (node.then, depth + 1),
                *([(other, depth + (not is_chained))] if other else ()),
            ]
        elif isinstance(node, (n.Function, n.Loop, n.Switch)) and node.body:
            waiting.append((node.body, depth + (not isinstance(node, n.Function))))


def _depth(node: n.Expression) -> int:
    own = 1 if isinstance(node, (n.Infix, n.Member)) else _FOR_BRACKETS
    return own + max(map(_depth, operands)) if (operands := n.operands(node)) else 0
