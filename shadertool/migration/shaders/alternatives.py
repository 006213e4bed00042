"""The texts that an expression may have, where the script chooses between some on the way."""

from __future__ import annotations

from collections.abc import Iterator

from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.js.expression import JsExpression
from shadertool.js.flows import Flows
from shadertool.js.texts import joined
from shadertool.source.excerpt import Excerpt, Segment

_MOST_ROUNDS = 8


class Alternatives(Flows):
    """It does not try every combination: round n takes the nth value at every choice."""

    _round = _rounds = 0
    _open: tuple[JsExpression, ...] = ()

    def texts(self, expression: JsExpression) -> Iterator[Excerpt]:
        self._round, self._rounds = 0, 1
        while self._round < min(self._rounds, _MOST_ROUNDS):
            yield from self.alternatives(expression)
            self._round += 1

    def _followed(self, expression: JsExpression, depth: int) -> list[Segment]:
        found = super()._followed(expression, depth)
        if joined(found) != UNKNOWN:
            return found
        choices = [e for e in self.values.of(expression) if e not in (expression, *self._open)]
        if not choices:
            return found
        self._rounds = max(self._rounds, len(choices))
        chosen = choices[self._round % len(choices)]
        self._open = (*self._open, chosen)  # `text += more` in a loop leads back to itself
        found = self.segments(chosen, depth + 1)
        self._open = self._open[:-1]
        return found
