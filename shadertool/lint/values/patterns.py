"""What the way an expression is written says about its value, with no arithmetic."""

from __future__ import annotations

import math
import re
from typing import TYPE_CHECKING

from shadertool.glsl import nodes as n
from shadertool.glsl.check.constants import fold
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.nodes import UserFunction, Variable
from shadertool.lint.values.definitions import Definitions, are_same

if TYPE_CHECKING:
    from shadertool.lint.values.inputs import InputRanges

_LONGEST_FUNCTION = 80  # in tokens
_DEEPEST = 4
_CLOCK = r"(?i)(?:[uif]_?)?(?:global|elapsed|current|shader|total)?_?(?:time|seconds|millis|clock)"
_NEVER_NEGATIVE = frozenset("abs length distance fract smoothstep step exp exp2 sqrt pow".split())


def is_clock(variable: Variable) -> bool:
    is_number = variable.storage == "uniform" and variable.type.name == "float"
    return is_number and bool(re.fullmatch(_CLOCK, variable.name))


def is_short(function: UserFunction) -> bool:
    node = function.definition
    return node is not None and node.last - node.first <= _LONGEST_FUNCTION


def is_never_negative(definitions: Definitions, node: n.Expression, depth: int = 0) -> bool:
    """False if that does not show at a glance."""
    node = definitions.resolved(node)
    name = node.operator or node.name
    if type(node) is n.Binary:
        if name not in ("+", "*", "/") or depth >= _DEEPEST:
            return False
        if name == "*" and are_same(node.left, node.right):
            return True
        return is_never_negative(definitions, node.left, depth + 1) and is_never_negative(
            definitions, node.right, depth + 1
        )
    if type(node) is not n.Call or type(node.callee) is not Signature:
        return isinstance(node, n.Literal)
    if name in ("max", "clamp"):
        limit = node.arguments[1]
        return isinstance(limit, n.Literal) or (
            name == "max" and isinstance(node.arguments[0], n.Literal)
        )
    return name in _NEVER_NEGATIVE or (name == "dot" and are_same(*node.arguments))


def has_unknown_operand(inputs: InputRanges, node: n.Expression) -> bool:
    """Whether a uniform, a texel or a long function's result goes straight into it."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if type(node) is n.Binary and node.type.base == "float":
            waiting += (node.left, node.right)
        elif type(node) is n.Group:
            waiting.append(node.inner)
        elif type(node) is n.Name:
            variable = node.variable
            if not variable or (variable.storage == "uniform" and not inputs.range_of(variable)):
                return True
        elif type(node) is n.Member and type(node.base) is n.Call:
            waiting.append(node.base)
        elif type(node) is n.Call:
            callee = node.callee
            if type(callee) is Signature:
                if callee.is_lookup:
                    return True
                if callee.name == "mix":
                    waiting += node.arguments
            elif type(callee) is UserFunction and not is_short(callee):
                return True
    return False


def is_unit(definitions: Definitions, node: n.Expression, depth: int = 0) -> bool:
    """Whether it is a vector of length 1."""
    model, node = definitions.model, definitions.resolved(node)
    name, callee = node.operator or node.name, node.callee
    if isinstance(callee, Signature) and name == "normalize":
        return True
    if isinstance(callee, UserFunction):
        parts = definitions.results_of(callee)
    elif (isinstance(node, n.Unary) and name == "-") or name == "reflect":
        parts = n.operands(node)
    else:
        return abs(math.hypot(*fold(model, node) or ()) - 1) < 1e-3
    is_small = depth < _DEEPEST and 0 < len(parts) <= _DEEPEST
    return is_small and all(is_unit(definitions, each, depth + 1) for each in parts)


def factors_of(definitions: Definitions, node: n.Expression, depth: int = 0) -> list[n.Expression]:
    """A product's factors, also through variables. Anything else is its own only factor."""
    node = definitions.resolved(node)
    if type(node) is not n.Binary or node.operator != "*" or depth > _DEEPEST:
        return [node]
    depth += 1
    return factors_of(definitions, node.left, depth) + factors_of(definitions, node.right, depth)


def is_part_of_half_turn(definitions: Definitions, angle: n.Expression) -> bool:
    """As in `sin(t * PI)`, where `t` is nearly always meant to go from 0 to 1."""
    model, angle = definitions.model, definitions.resolved(angle)
    if isinstance(angle, n.Binary) and angle.operator == "/":
        angle = angle.left
    scale = 1.0
    for factor in factors_of(definitions, angle):
        variable = factor.variable
        if variable and is_clock(variable):
            return False
        scale *= (fold(model, factor) or (1.0,))[0]
    return any(abs(scale - each) < 0.01 for each in (math.pi, math.pi / 2))
