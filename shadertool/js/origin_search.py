"""The search behind `Origins`. It steps back from an expression to where its values are made."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import cast

from shadertool.js.expression import CallFrame, JsExpression
from shadertool.js.values import Values

Found = list[JsExpression]
# The frame of the `a` in `{ a }` where it is meant as a key, and not as the variable.
AS_A_KEY = cast(CallFrame, object())
_MOST_NESTING = 40


class OriginSearch(ABC):
    def __init__(self, values: Values) -> None:
        self.values, self.application = values, values.application
        self._sources: dict[JsExpression, Found | None] = {}
        self._origins: dict[JsExpression, Found] = {}
        self._open: set[JsExpression] = set()
        self._cuts = 0  # how often a question has led back to itself, and so got a partial answer

    @abstractmethod
    def _step_back(self, expression: JsExpression) -> Found | None:
        """The expressions that hand their value directly to this one.

        It is None where the value is made. The list has the expression itself if a way is lost.
        """

    def of(self, expression: JsExpression) -> Found:
        """The expressions that may make this value, but for `null` and `undefined`.

        The origin of an instance is its class.
        """
        if expression in self._origins:
            return self._origins[expression]
        cuts, found = self._cuts, self.of_any([expression])
        if cuts == self._cuts:
            self._origins[expression] = found
        return found

    def of_any(
        self,
        expressions: Iterable[JsExpression],
        until: Callable[[JsExpression], object] | None = None,
    ) -> Found:
        """The origins of all these expressions. The search stops where `until` is true."""
        return leaves(expressions, lambda e: None if until and until(e) else self._sources_of(e))

    def on_the_way(self, expression: JsExpression) -> Found:
        """The expression, its origins, and every expression that hands the value on between."""
        return list(reached([expression], self._sources_of))

    def returned(self, function: JsExpression) -> Found:
        """The expressions that the function may return."""
        return list(map(function.at, self.values.calls.returned(function)))

    def _sources_of(self, expression: JsExpression) -> Found | None:
        if expression not in self._sources:
            if expression in self._open:
                self._cuts += 1
                return []
            if len(self._open) > _MOST_NESTING:
                return None
            self._open.add(expression)
            self._sources[expression] = self._step_back(expression)
            self._open.remove(expression)
        return self._sources[expression]


def reached(
    starts: Iterable[JsExpression], step: Callable[[JsExpression], Found | None]
) -> Iterator[JsExpression]:
    waiting = list(
        dict.fromkeys(e if e.frame is AS_A_KEY else e._replace(frame=None) for e in starts)
    )
    seen = set(waiting)
    for each in waiting:
        yield each
        fresh = [source for source in dict.fromkeys(step(each) or ()) if source not in seen]
        seen.update(fresh)
        waiting += fresh


def leaves(starts: Iterable[JsExpression], step: Callable[[JsExpression], Found | None]) -> Found:
    return [e for e in reached(starts, step) if (sources := step(e)) is None or e in sources]
