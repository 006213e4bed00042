"""An expression in a script, together with the run of its function that is meant."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from shadertool.js.script import Script
from shadertool.js.script_tree import arguments_of, callee_of, encloses, field
from shadertool.source.text import Span

if TYPE_CHECKING:
    from tree_sitter import Node


@dataclass(frozen=True, eq=False, repr=False)
class CallFrame:
    """One call of a function, or one round of a loop over an array."""

    owner: Node  # the function or the loop
    outer: CallFrame | None  # that of the function or loop around it
    arguments: tuple[JsExpression, ...] = ()  # for a loop, the element
    call: JsExpression | None = None  # None if we see nothing that calls it
    depth: int = 0


class JsExpression(NamedTuple):
    """Two calls of a helper give two of these for one node, and so two objects that it makes."""

    script: Script
    node: Node
    frame: CallFrame | None = None

    @property
    def span(self) -> Span:
        return self.script.span(self.node)

    @property
    def arguments(self) -> list[JsExpression]:
        return [self.at(each) for each in arguments_of(self.node)]

    @property
    def receiver(self) -> JsExpression | None:
        """The `a` of `a.b(c)`."""
        node = field(callee_of(self.node), "object")
        return self.at(node) if node else None

    def at(self, node: Node) -> JsExpression:
        """Another node in the same run."""
        return JsExpression(self.script, node, self.frame)

    def frame_around(self, node: Node) -> CallFrame | None:
        """As much of the frame as holds for another node of the script."""
        frame = self.frame
        while frame and not encloses(frame.owner, node):
            frame = frame.outer
        return frame


def calls_in(scripts: Iterable[Script], *names: str) -> list[JsExpression]:
    """Each call of a function, method or class with one of these names."""
    return [
        JsExpression(script, call)
        for script in scripts
        for name in names
        for call in script.calls(name)
    ]


def words_in(scripts: Iterable[Script], *names: str) -> list[JsExpression]:
    """Each name, property or string's content that is spelt like one of these."""
    return [
        JsExpression(script, word)
        for script in scripts
        for name in names
        for word in script.words(name)
    ]
