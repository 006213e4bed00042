"""The variable or property that holds an extension, and whether it can go with its request."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass
from dataclasses import field as default
from typing import TYPE_CHECKING

from shadertool.commands.migrate.scripts.editing import STATEMENT_LISTS
from shadertool.commands.migrate.scripts.guards import is_tested
from shadertool.containers.javascript.expression import Expression, words_in
from shadertool.containers.javascript.script_tree import (
    FUNCTIONS,
    NOTHING,
    encloses,
    field,
    text_of,
)
from shadertool.containers.javascript.values import Values

if TYPE_CHECKING:
    pass

_BRANCHES = ("ternary_expression", "binary_expression", *FUNCTIONS)


@dataclass
class Holder:
    is_property: bool
    declarators: list[Expression] = default(default_factory=list)
    assignments: list[Expression] = default(default_factory=list)
    reads: list[Expression] = default(default_factory=list)

    def can_go(self, requests: Container[Expression], moved: Container[Expression]) -> bool:
        """`requests` are those that go. `moved` are the reads that now name the context."""
        filled = [each for each in [*self.declarators, *self.assignments] if _value_of(each)]
        if not all(_value_of(each) in requests for each in filled):
            return False
        if self.is_property and not self.reads:
            return False  # it may be read under a computed name
        if not all(is_tested(each.script, each.node) for each in self.assignments):
            return False
        if any(map(_is_exported, self.declarators)):
            return False
        tests = [each for each in self.reads if each not in moved]
        return all(
            is_tested(test.script, test.node) and any(_runs_before(each, test) for each in filled)
            for test in tests
        )


def holder_of(values: Values, value: Expression) -> Holder | None:
    """The variable or property that the value is stored in. None if it is not simply stored."""
    site = value.script.parent(value.node)
    if site is None or site.type not in ("variable_declarator", "assignment_expression"):
        return None
    target = field(site, "name") or field(site, "left")
    if target is None or target.type not in ("identifier", "member_expression"):
        return None
    holder = Holder(target.type == "member_expression")
    for mention in _mentions(values, value.at(target)):
        parent = mention.script.parent(mention.node) or mention.node
        if parent.type == "variable_declarator" and field(parent, "name") == mention.node:
            holder.declarators.append(mention.at(parent))
        elif parent.type == "assignment_expression" and field(parent, "left") == mention.node:
            holder.assignments.append(mention.at(parent))
        else:
            holder.reads.append(mention)
    return holder


def _mentions(values: Values, target: Expression) -> Iterator[Expression]:
    application = values.application
    if target.node.type == "member_expression":
        name = text_of(field(target.node, "property"))
        for word in words_in(application.scripts, name):
            parent = word.script.parent(word.node)
            if word.node.type != "identifier":
                yield word.at(parent) if parent and field(parent, "property") == word.node else word
        return
    name, own = text_of(target.node), target.script
    scope = application.scopes(own).scope_of(target.node)
    yield from map(target.at, application.scopes(own).mentions(name, scope))
    if scope == own.root and not own.is_module:
        for script in application.scripts:
            if script is not own:
                for node in application.scopes(script).mentions(name, script.root):
                    yield Expression(script, node)


def _value_of(write: Expression) -> Expression | None:
    """None if it only declares or clears."""
    node = field(write.node, "value") or field(write.node, "right")
    return write.at(node) if node and node.type not in NOTHING else None


def _is_exported(declarator: Expression) -> bool:
    statement = declarator.script.grandparent(declarator.node)
    return statement is not None and statement.type == "export_statement"


def _runs_before(write: Expression, test: Expression) -> bool:
    """Whether the test can only be reached through the write. Else it may ask "is it set yet?"."""
    if write.script is not test.script or write.node.end_byte > test.node.start_byte:
        return False
    for each in write.script.above(write.node):
        if each.type in STATEMENT_LISTS:
            return encloses(each, test.node)
        condition = field(each, "condition") if each.type == "if_statement" else None
        if each.type in _BRANCHES or (condition and not encloses(condition, write.node)):
            return False
    return False
