"""Follows a value back to the expressions that can make it.

It goes through variables, properties, patterns, imports and calls. Where the way is lost, the
answer is the expression at which that happened, so no possible value is ever left out.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from itertools import takewhile
from typing import TYPE_CHECKING

from shadertool import limits
from shadertool.js import exports
from shadertool.js.application import Application, specifier_of
from shadertool.js.calls import Calls
from shadertool.js.expression import Expression
from shadertool.js.members import Members
from shadertool.js.scopes import Write
from shadertool.js.script_tree import (
    CLASSES,
    FUNCTIONS,
    MEMBERS,
    NAMES,
    NOTHING,
    STRINGS,
    TRANSPARENT,
    called_name,
    encloses,
    field,
    key_of,
    operator_of,
    parts_of,
    text_of,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_LOOPS = ("for_statement", "for_in_statement", "while_statement", "do_statement")
_STATEMENTS = ("expression_statement", "lexical_declaration", "variable_declaration")
_MOST_NESTING = 100


class Values:
    def __init__(self, application: Application) -> None:
        self.application = application
        self.calls, self.members = Calls(self), Members(self)
        self._known: dict[Expression, list[Expression]] = {}
        self._steps, self._depth = limits.SCRIPT_STEPS, 0
        self.is_exhausted = False  # whether the steps have ever run out

    def renew(self) -> None:
        """Gives a new question the full number of steps."""
        self._steps = limits.SCRIPT_STEPS

    def spend(self) -> bool:
        """Counts a step. False once they are used up, after which nothing more is followed."""
        self._steps -= 1
        self.is_exhausted |= self._steps <= 0
        return self._steps > 0

    def of(self, expression: Expression) -> list[Expression]:
        """All that it may be, but for `null` and `undefined`."""
        if expression not in self._known:
            if self._depth > _MOST_NESTING or not self.spend():
                return [expression]
            self._known[expression] = [expression]  # for a value that depends on itself
            self._depth += 1
            sources = self._sources(expression)
            if sources is not None:
                self._known[expression] = self.of_any(sources)
            self._depth -= 1
        return self._known[expression]

    def of_any(self, expressions: Iterable[Expression]) -> list[Expression]:
        return list(dict.fromkeys(value for each in expressions for value in self.of(each)))

    def only(self, expression: Expression) -> Expression | None:
        """Its value, if it has just one."""
        found = self.of(expression)
        return found[0] if len(found) == 1 else None

    def elements(self, array: Expression) -> list[Expression] | None:
        """None unless it is surely one array that the script spells out."""
        found = self.only(array)
        if found is None or found.node.type != "array":
            return None
        return [found.at(each) for each in parts_of(found.node)]

    def flattened(self, expressions: list[Expression]) -> list[Expression]:
        """With the elements of each array in place of the array."""
        found: list[Expression] = []
        for each in expressions:
            elements = self.elements(each)
            found += [each] if elements is None else elements
        return found

    def constant(self, name: Expression) -> Node | None:
        """What a variable is declared as, if that is in this script and it never changes."""
        writes = self.writes(name)
        if len(writes) != 1 or writes[0].script is not name.script or writes[0].path:
            return None
        site = writes[0].site
        return field(site, "value") if site.type == "variable_declarator" else None

    def constant_or_own(self, value: Expression) -> Node | None:
        """For a variable, what `constant` says. Any other expression stands for itself."""
        return self.constant(value) if value.node.type in NAMES else value.node

    def writes(self, name: Expression) -> list[Write]:
        """Each place where the variable gets a value, in any script that shares it."""
        scope = self.application.scopes(name.script).scope_of(name.node)
        return self.writes_in(name.at(scope), text_of(name.node))

    def writes_in(self, scope: Expression, name: str) -> list[Write]:
        script, scopes = scope.script, self.application.scopes
        found = scopes(script).writes(name, scope.node)
        is_private = script.is_module and name in scopes(script).declared_in(scope.node)
        if scope.node != script.root or is_private:
            return found
        for other in self.application.loaded:
            if other is not script and other.words(name):
                if not (other.is_module and name in scopes(other).declared_in(other.root)):
                    found = [*found, *scopes(other).writes(name, other.root)]
        return found

    def _sources(self, expression: Expression) -> list[Expression] | None:
        """One step back. None if this is where the value is made, or where the way is lost."""
        node, kind = expression.node, expression.node.type
        if kind in NOTHING:
            return []
        if kind in NAMES:
            return self._variable(expression)
        if kind in MEMBERS:
            return self._member(expression)
        if kind == "this":
            return self.members.this(expression)
        if kind == "call_expression":
            return self._result(expression)
        parts = alternatives(node)
        return [expression.at(each) for each in parts] if parts else None

    def _result(self, call: Expression) -> list[Expression] | None:
        if called_name(call.node) in ("require", "import") and not call.receiver:
            module = self.application.module(call.script, specifier_of(call.node))
            return exports.required(module) if module else None
        return self.calls.results(call)

    def _member(self, member: Expression) -> list[Expression] | None:
        owner, index = field(member.node, "object"), field(member.node, "index")
        name = text_of(field(member.node, "property"))
        if index and (key := self.only(member.at(index))):
            is_literal = key.node.type in (*STRINGS, "number") and len(parts_of(key.node)) < 2
            name = key_of(key.node) if is_literal else ""
        return self.members.of(member.at(owner), name) if owner else None

    def _variable(self, name: Expression) -> list[Expression] | None:
        writes = self.writes(name)
        last = self.last_write(name, writes)
        scope = self.application.scopes(name.script).scope_of(name.node)
        return self.written([last] if last else writes, name.at(last.site if last else scope))

    def written(self, writes: list[Write], scope: Expression) -> list[Expression] | None:
        """The values of these writes, in every run that they have within one run of `scope`."""
        found: list[Expression] = []
        for write in writes:
            if write.script is scope.script:
                start = Expression(write.script, write.name, scope.frame_around(scope.node))
                runs = self.calls.runs(start, within=scope.node)
            else:
                runs = self.calls.runs(Expression(write.script, write.name))
            for run in runs:
                given = self._given(write, run)
                if given is None:
                    return None
                found += given
        return found if writes else None

    def _given(self, write: Write, name: Expression) -> list[Expression] | None:
        found = self._whole_value(write, name)
        for key in write.path:
            parts = [self.members.of(each, key) if key else None for each in found or ()]
            if found is None or None in parts:
                return None
            found = [each for part in parts for each in part or ()]
        return found

    def _whole_value(self, write: Write, name: Expression) -> list[Expression] | None:
        site, kind = write.site, write.site.type
        if kind in ("variable_declarator", "assignment_expression"):
            value = field(site, "value") or field(site, "right")
            return [name.at(value)] if value else None
        if kind in FUNCTIONS or kind in CLASSES:
            outer = name.frame.outer if name.frame and name.frame.owner == site else name.frame
            return [Expression(name.script, site, outer)]
        if kind == "augmented_assignment_expression":
            return [name.at(site)]
        if "import" in kind:
            return exports.imported(self, name.at(site))
        return self.calls.argument(write, name)

    def last_write(self, name: Expression, writes: list[Write]) -> Write | None:
        """The write that surely runs last before this use, in straight-line code."""
        if len(writes) < 2 or any(
            each.script is not name.script for each in (writes[0], writes[-1])
        ):
            return None
        script, use = name.script, name.node
        scopes = self.application.scopes(script)
        function = scopes.function_around(use)
        if any(scopes.function_around(each.name) != function for each in writes):
            return None
        at = bisect_right(writes, use.start_byte, key=lambda each: each.site.end_byte) - 1
        block = _block_of(name.at(writes[at].site)) if at >= 0 else None
        if block is None or not encloses(block, use):
            return None
        for loop in takewhile(lambda each: each != block, script.above(use)):
            if loop.type in _LOOPS and any(encloses(loop, each.site) for each in writes[at + 1 :]):
                return None
        return writes[at]


def _block_of(site: Expression) -> Node | None:
    """The block or function in which a write runs unconditionally."""
    parent = site.script.parent(site.node)
    if parent is None or parent.type in FUNCTIONS:
        return parent
    block = site.script.parent(parent) if parent.type in _STATEMENTS else None
    return block if block and block.type in ("program", "statement_block") else None


def alternatives(node: Node) -> list[Node]:
    """The parts of an expression, one of which is its value."""
    parts = parts_of(node)
    if node.type in TRANSPARENT:
        return parts[:1]
    if node.type in ("assignment_expression", "sequence_expression", "type_assertion"):
        return parts[-1:]
    if node.type == "ternary_expression":
        return parts[1:]
    if node.type == "binary_expression" and operator_of(node) in ("||", "??"):
        return parts
    return parts[1:] if node.type == "binary_expression" and operator_of(node) == "&&" else []
