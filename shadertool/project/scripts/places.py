"""What the checks need to know about a place in a script."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from shadertool.js.expression import JsExpression
from shadertool.js.script_tree import FUNCTIONS, STRINGS, operator_of, parts_of
from shadertool.source.diagnostic import Fix, fix_of

if TYPE_CHECKING:
    from tree_sitter import Node

_CHOICES = ("if_statement", "ternary_expression", "switch_statement", "try_statement")


def choices_around(expression: JsExpression) -> Iterator[Node]:
    """The conditions in its own function that decide whether it runs."""
    for each in expression.script.above(expression.node):
        if each.type in FUNCTIONS:
            return
        if each.type in _CHOICES or operator_of(each) in ("&&", "||", "??"):
            yield each


def is_conditional(call: JsExpression | None) -> bool:
    """Whether it, or a call that leads to it, runs only under a condition."""
    while call:
        if any(choices_around(call)):
            return True
        call = call.frame.call if call.frame else None
    return False


def is_in_a_helper(call: JsExpression) -> bool:
    return bool(call.frame and call.frame.arguments)


def renaming(written: JsExpression, name: str) -> Fix | None:
    """Puts another name in a plain string or a key. It may be the shader that should change."""
    script, node, _ = written
    start, end = node.start_byte, node.end_byte
    if node.type in STRINGS and [each.type for each in parts_of(node)] == ["string_fragment"]:
        start, end = start + 1, end - 1
    elif node.type != "property_identifier":
        return None
    return fix_of(f"write `{name}`", script.excerpt.edit(start, end, name), safe=False)
