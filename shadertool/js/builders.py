"""Text that is built up in steps: with `text += x`, `lines.push(x)` or a list of lines."""

from __future__ import annotations

from itertools import dropwhile, islice
from typing import TYPE_CHECKING, NamedTuple

from shadertool.js.script import Script
from shadertool.js.script_tree import (
    field,
    method_call,
    operator_of,
    parts_of,
    text_of,
)

if TYPE_CHECKING:
    from tree_sitter import Node


class Addition(NamedTuple):
    target: str
    values: list[Node]
    is_line: bool  # an element of a list, which is taken to be joined with line ends


class BuildStep(NamedTuple):
    node: Node
    is_known: bool  # False for a statement that may add anything, such as an `if` or a loop
    is_line: bool = False


def addition_in(statement: Node | None) -> Addition | None:
    if statement is None or statement.type != "expression_statement":
        return None
    for change in parts_of(statement)[:1]:
        receiver, method, arguments = method_call(change)
        if receiver and method == "push":
            return Addition(text_of(receiver), arguments, True)
        value = field(change, "right")
        if value and change.type == "augmented_assignment_expression":
            if operator_of(change) == "+=":
                return Addition(text_of(field(change, "left")), [value], False)
    return None


def steps_around(script: Script, node: Node) -> list[BuildStep]:
    """If the node is in an array, or a statement adds it to a text: all the parts of that."""
    above = list(islice(script.above(node), 3))
    if above and above[0].type == "array":
        return [BuildStep(each, True, is_line=True) for each in parts_of(above[0])]
    for statement in above:
        if (addition := addition_in(statement)) and node in addition.values:
            return _whole_run(script, statement, addition.target)
    return []


def _whole_run(script: Script, statement: Node, target: str) -> list[BuildStep]:
    statements, first = script.siblings_with(_name_in(target), statement)
    while first and not _starts_anew(statements[first - 1], target):
        first -= 1
    return list(dropwhile(lambda each: not each.is_known, _steps(statements, first, target)))


def steps_after(script: Script, statement: Node, target: str) -> list[BuildStep]:
    """What the later statements of its block add to the target."""
    statements, own = script.siblings_with(_name_in(target), statement)
    return _steps(statements, own + 1, target)


def _name_in(target: str) -> str:
    """The variable or property in a path: `code` in `this.code`, and `parts` in `parts[0]`."""
    return target.partition("[")[0].rpartition(".")[2]


def _steps(statements: list[Node], first: int, target: str) -> list[BuildStep]:
    """Up to the last statement that surely adds to the target."""
    steps: list[BuildStep] = []
    for at in range(first, len(statements)):
        if (addition := addition_in(statements[at])) and addition.target == target:
            steps += [BuildStep(each, True, addition.is_line) for each in addition.values]
        elif _starts_anew(statements[at], target):
            break
        elif not steps or steps[-1].is_known:
            steps.append(BuildStep(statements[at], False))
    while steps and not steps[-1].is_known:
        steps.pop()
    return steps


def _starts_anew(statement: Node, target: str) -> bool:
    return any(
        each.type in ("variable_declarator", "assignment_expression")
        and text_of(field(each, "name") or field(each, "left")) == target
        for each in parts_of(statement)
    )
