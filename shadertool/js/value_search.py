"""What can be asked about a value in one run of a script, and the budget for the answers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING

from shadertool import limits
from shadertool.js.application import Application
from shadertool.js.expression import JsExpression
from shadertool.js.scopes import Assignment
from shadertool.js.script_tree import (
    NAMES,
    field,
    parts_of,
    text_of,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_MOST_NESTING = 100


class ValueSearch(ABC):
    """`Values` takes each step of the search. The parts that it is made of see only this class."""

    def __init__(self, application: Application) -> None:
        self.application = application
        self._known: dict[JsExpression, list[JsExpression]] = {}
        self._steps, self._depth = limits.SCRIPT_STEPS, 0

    def renew(self) -> None:
        """Gives a new question the full number of steps."""
        self._steps = limits.SCRIPT_STEPS

    def spend(self) -> bool:
        """Counts a step. False once they are used up, after which nothing more is followed."""
        self._steps -= 1
        self.application.is_out_of_steps |= self._steps <= 0
        return self._steps > 0

    def of(self, expression: JsExpression) -> list[JsExpression]:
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

    def of_any(self, expressions: Iterable[JsExpression]) -> list[JsExpression]:
        return list(dict.fromkeys(value for each in expressions for value in self.of(each)))

    def only(self, expression: JsExpression) -> JsExpression | None:
        """Its value, if it has just one."""
        found = self.of(expression)
        return found[0] if len(found) == 1 else None

    def elements(self, array: JsExpression) -> list[JsExpression] | None:
        """None unless it is surely one array that the script spells out."""
        found = self.only(array)
        if found is None or found.node.type != "array":
            return None
        return [found.at(each) for each in parts_of(found.node)]

    def flattened(self, expressions: list[JsExpression]) -> list[JsExpression]:
        """The expressions, with the elements of each array in place of the array."""
        found: list[JsExpression] = []
        for each in expressions:
            elements = self.elements(each)
            found += [each] if elements is None else elements
        return found

    def constant(self, name: JsExpression) -> Node | None:
        """What a variable is declared as, if that is in this script and it never changes."""
        writes = self.writes(name)
        if len(writes) != 1 or writes[0].script is not name.script or writes[0].path:
            return None
        site = writes[0].site
        return field(site, "value") if site.type == "variable_declarator" else None

    def constant_or_own(self, value: JsExpression) -> Node | None:
        """For a variable, what `constant` says. Any other expression stands for itself."""
        return self.constant(value) if value.node.type in NAMES else value.node

    def writes(self, name: JsExpression) -> list[Assignment]:
        """Each place where the variable gets a value, in any script that shares it."""
        scope = self.application.scopes(name.script).scope_of(name.node)
        return self.writes_in(name.at(scope), text_of(name.node))

    def writes_in(self, scope: JsExpression, name: str) -> list[Assignment]:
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

    @abstractmethod
    def _sources(self, expression: JsExpression) -> list[JsExpression] | None:
        """One step back. None if this is where the value is made, or where the way is lost."""

    @abstractmethod
    def written(self, writes: list[Assignment], scope: JsExpression) -> list[JsExpression] | None:
        """The values of these writes, in every run that they have within one run of `scope`."""
