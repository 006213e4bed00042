"""What a script does with a value: stores it, hands it on, shows it, or depends on it."""

from __future__ import annotations

from shadertool.js.expression import Expression
from shadertool.js.script_tree import (
    called_name,
    field,
    is_sum,
    text_of,
)

SHOWING_CALLS = (
    "log",
    "warn",
    "error",
    "info",
    "alert",
    "Error",
    "writeText",
)  # these only show a text


def is_in_a_call(value: Expression) -> bool:
    """Whether it is an argument, or a part of one, of a call that does more than show it."""
    for each in value.script.above(value.node):
        if each.type == "arguments":
            call = value.script.parent(each) or each
            return called_name(call) not in SHOWING_CALLS
        if each.type.endswith(("statement", "declarator")):
            break
    return False


_SHOWING_PROPERTIES = ("textContent", "innerText", "innerHTML", "title", "placeholder")


def is_only_stored(value: Expression) -> bool:
    parent = value.script.parent(value.node)
    return parent is not None and parent.type in ("variable_declarator", "pair", "array", "object")


def is_shown(value: Expression) -> bool:
    script, node, _ = value
    while (parent := script.parent(node)) and (
        is_sum(parent) or parent.type.startswith("template")
    ):
        node = parent
    call = script.call_given(node)
    if call:
        return called_name(call) in SHOWING_CALLS
    is_assigned = parent is not None and field(parent, "right") == node
    return is_assigned and text_of(field(field(parent, "left"), "property")) in _SHOWING_PROPERTIES
