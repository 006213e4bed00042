"""Which texture is bound when a call is made, as far as the order of the script's calls tells."""

from __future__ import annotations

from typing import NamedTuple

from shadertool.js.expression import JsExpression
from shadertool.js.script_tree import called_name
from shadertool.migration.evidence import Draft


class Event(NamedTuple):
    """One run of a call."""

    call: JsExpression
    chain: tuple[JsExpression, ...]  # the calls that lead to it, outermost first, and itself
    has_run: bool


def events_of(draft: Draft, calls: list[JsExpression]) -> list[Event]:
    """Each run of these calls that the scripts show. A function that nothing uses has none."""
    found = []
    for call in (each for each in calls if not draft.is_dead(each)):
        draft.values.renew()
        for run in draft.values.calls.runs(call):
            chain, frame = [run], run.frame
            while frame and frame.call not in chain:
                chain[:0] = [frame.call] if frame.call else []
                frame = frame.call.frame if frame.call else frame.outer
            found.append(Event(run, tuple(chain), all(map(draft.has_run, chain))))
    return found


class TextureBindings:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        events = events_of(draft, draft.webgl_calls("bindTexture"))
        self._binds = [each for each in events if len(each.call.arguments) == 2]

    def bound_at(self, event: Event) -> JsExpression | None:
        """The argument of the last `bindTexture` before it, in its function or in a caller."""
        for depth in reversed(range(len(event.chain))):
            earlier = [each for each in self._binds if self._is_before(each, event, depth)]
            if earlier:
                last = max(earlier, key=lambda each: [e.node.end_byte for e in each.chain[depth:]])
                return last.call.arguments[1]
        return None

    def _is_before(self, bind: Event, event: Event, depth: int) -> bool:
        if len(bind.chain) <= depth or bind.chain[:depth] != event.chain[:depth]:
            return False
        one, other = bind.chain[depth], event.chain[depth]
        if one.script is not other.script or one.node.end_byte >= other.node.end_byte:
            return False
        if one.frame_around(other.node) is not other.frame_around(one.node):
            return False  # they are in different rounds of a loop
        scopes = self._draft.values.application.scopes(one.script)
        return scopes.function_around(one.node) == scopes.function_around(other.node)

    def creations(self, texture: JsExpression) -> list[JsExpression]:
        """The runs of `createTexture` that made the texture. It is empty if one is unknown."""
        found = self._draft.values.of(texture)
        return found if all(called_name(each.node) == "createTexture" for each in found) else []
