"""The names that a script gives to an expression, and to what is made of it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shadertool.js.expression import JsExpression
from shadertool.js.script_tree import CLASSES, FUNCTIONS, field, key_of

if TYPE_CHECKING:
    from tree_sitter import Node

NAMING = (
    *("variable_declarator", "assignment_expression", "pair", "jsx_attribute"),
    *("field_definition", "public_field_definition"),
)


def name_given(node: Node, parent: Node | None) -> str:
    """The variable, property or attribute that the node is the value of."""
    if parent is None:
        return ""
    if parent.type == "jsx_expression" and parent.parent and parent.parent.type == "jsx_attribute":
        return key_of(parent.parent.named_children[0])
    for name in ("name", "key", "left", "property"):
        if (target := field(parent, name)) and target != node:
            return key_of(field(target, "index") or target).rpartition(".")[2]
    return ""


def names_around(expression: JsExpression) -> tuple[list[str], list[str]]:
    """The names in its own statement, and those of the code around that, innermost first."""
    near: list[str] = []
    far: list[str] = []
    names, node = near, expression.node
    for parent in expression.script.above(node):
        if parent.type in FUNCTIONS or parent.type in CLASSES:
            names = far
            names.append(key_of(field(parent, "name")))
        elif parent.type in NAMING:
            names.append(name_given(node, parent))
        node = parent
    return list(filter(None, near)), list(filter(None, far))
