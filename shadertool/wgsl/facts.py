"""What the passes ask about an expression: what it reads, what it changes, and what it costs.

The answers come from the nodes as they are now, since the model's lists go stale as passes run.
"""

from collections.abc import Iterable
from typing import NamedTuple

from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import GLOBAL
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.types import VOID, Type
from shadertool.glsl.nodes import UserFunction, Variable
from shadertool.wgsl import tree
from shadertool.wgsl.words import CONSTANT_FUNCTIONS

# What `discard` changes, so that it counts as an effect like any other.
_THE_FRAGMENT = tree.shared("", VOID)
OUTWARD = ("out", "inout")


class Access(NamedTuple):
    """What some code does to variables, also through the functions that it calls."""

    mentions: set[Variable]
    writes: set[Variable]
    loops: bool

    def conflicts(self, other: "Access") -> bool:
        """Whether it matters which of the two runs first."""
        return not (
            self.writes.isdisjoint(other.mentions) and other.writes.isdisjoint(self.mentions)
        )


class Accesses:
    def __init__(self) -> None:
        self._of_functions: dict[UserFunction, Access] = {}

    def of(self, node: n.Expression) -> Access:
        return self._gathered(n.subexpressions(node))

    def of_statements(self, statements: list[n.Statement]) -> Access:
        mentions, writes, loops = self._gathered(tree.expressions_in(statements))
        for each in tree.statements_in(statements):
            loops = loops or isinstance(each, n.Loop)
            if variable := _THE_FRAGMENT if tree.is_jump(each, "discard") else tree.declared(each):
                writes.add(variable)
        return Access(mentions | writes, writes, loops)

    def of_function(self, function: UserFunction) -> Access:
        """Only what reaches beyond the function's own variables."""
        if function not in self._of_functions:
            whole = self.of_statements([function.definition] if function.definition else [])
            mentions, writes = ({v for v in each if v.depth <= GLOBAL} for each in whole[:2])
            self._of_functions[function] = Access(mentions, writes, whole.loops)
        return self._of_functions[function]

    def _gathered(self, nodes: Iterable[n.Expression]) -> Access:
        mentions, writes, loops = set[Variable](), set[Variable](), False
        for node in nodes:
            if node.variable:
                mentions.add(node.variable)
            elif node.operator or node.callee:
                writes.update(filter(None, map(root_of, targets_of(node))))
                if type(node.callee) is UserFunction:
                    inside = self.of_function(node.callee)
                    mentions |= inside.mentions
                    writes |= inside.writes
                    loops = loops or inside.loops
        return Access(mentions, writes, loops)


def targets_of(node: n.Expression) -> list[n.Expression]:
    """The places that this node itself assigns to."""
    if isinstance(node, n.Assign):
        return [node.left]
    if isinstance(node, n.Unary):
        return [node.operand] if node.operator in ("++", "--") else []
    if isinstance(node, n.Call) and isinstance(callee := node.callee, UserFunction):
        pairs = zip(node.arguments, callee.parameters, strict=False)
        return [argument for argument, parameter in pairs if parameter.storage in OUTWARD]
    if isinstance(node, n.Call) and isinstance(callee := node.callee, Signature):
        return [] if callee.out_parameter is None else [node.arguments[callee.out_parameter]]
    return []


def assigned_in(statements: list[n.Statement]) -> set[Variable]:
    """The variables that these statements change after their declaration, but not through calls."""
    targets = (each for node in tree.expressions_in(statements) for each in targets_of(node))
    return set(filter(None, map(root_of, targets)))


def root_of(node: n.Expression) -> Variable | None:
    """The variable that a place is a part of. None if the expression is no place."""
    while isinstance(node, (n.Member, n.Index, n.Group)) or _is_address(node):
        node = n.operands(node)[0]
    return node.variable


def _is_address(node: n.Expression) -> bool:
    return type(node) is n.Unary and node.operator == "&"


def indices_of(place: n.Expression) -> list[n.Expression]:
    """The indices in a place that are not constant, from left to right."""
    if not isinstance(place, (n.Member, n.Index, n.Group)):
        return []
    own = [place.index] if isinstance(place, n.Index) and not is_constant(place.index) else []
    return indices_of(n.operands(place)[0]) + own


def is_plain(node: n.Expression) -> bool:
    """Whether it can be written twice: a constant, or a place with only names as indices."""
    if root_of(node):
        return all(type(each) is n.Name for each in indices_of(node))
    return is_constant(node)


def is_constant(node: n.Expression) -> bool:
    """Whether both naga and Chromium work it out as they compile, once it has been lowered."""
    if node.variable:
        return node.variable.storage == "const"
    if isinstance(node, n.Call):
        is_function = type(node.callee) is not Type
        if is_function and (
            type(node.callee) is UserFunction or node.name not in CONSTANT_FUNCTIONS
        ):
            return False
    elif (
        isinstance(node, (n.Assign, n.Sequence))
        or node.operator in ("++", "--")
        or (isinstance(node, n.Ternary) and not can_be_selected(node.type))
    ):
        return False
    return all(map(is_constant, n.operands(node)))


def can_be_selected(type: Type) -> bool:
    return type.is_scalar or type.is_vector
