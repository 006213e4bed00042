"""The literals that go into a name or a pattern which a script computes."""

from collections.abc import Iterator

from shadertool.containers.javascript.expression import Expression
from shadertool.containers.javascript.script_tree import STRINGS, called_name, is_sum, parts_of
from shadertool.containers.javascript.values import Values

_MOST_NESTING = 12


def literals_in(values: Values, expression: Expression, depth: int = 0) -> Iterator[Expression]:
    """Strings and regular expressions, through variables, sums, templates and `RegExp`."""
    if depth >= _MOST_NESTING:
        return
    for value in values.of(expression):
        node, parts = value.node, []
        if node.type in (*STRINGS, "regex"):
            yield value
            holes = (each for each in parts_of(node) if each.type == "template_substitution")
            parts = [value.at(part) for each in holes for part in parts_of(each)]
        elif is_sum(node):
            parts = list(map(value.at, parts_of(node)))
        elif called_name(node) == "RegExp":
            parts = value.arguments[:1]
        for part in parts:
            yield from literals_in(values, part, depth + 1)
