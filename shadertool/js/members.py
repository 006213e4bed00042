"""The properties of objects, arrays, instances and modules, and what `this` is."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from shadertool.js import exports
from shadertool.js.calls import Calls
from shadertool.js.expression import JsExpression, words_in
from shadertool.js.script import Script
from shadertool.js.script_tree import (
    CLASSES,
    FUNCTIONS,
    callee_of,
    field,
    key_of,
    parts_of,
    properties_of,
    text_of,
)
from shadertool.js.value_search import ValueSearch

if TYPE_CHECKING:
    from tree_sitter import Node


# Where one of these is a value, it is an object with an identity. Elsewhere the way was lost.
_OBJECTS = ("object", "array", "new_expression", "call_expression", "program", *CLASSES, *FUNCTIONS)


class Members:
    def __init__(self, values: ValueSearch, calls: Calls) -> None:
        self._calls = calls
        self._values, self._application = values, values.application
        self._assignments: dict[str, list[JsExpression]] = {}
        self._classes: dict[Node, dict[str, list[Node]]] = {}

    def of(self, owner: JsExpression, name: str) -> list[JsExpression] | None:
        """The values of `owner[name]`, where "" is any name. None if some are not known."""
        found = []
        for each in self._values.of(owner):
            values = self._of_object(each, name) if each.node.type in _OBJECTS else None
            if not values:
                return None
            found += values
        return found or None

    def _of_object(self, owner: JsExpression, name: str) -> list[JsExpression] | None:
        if owner.node.type == "program":
            return exports.exported(self._values, owner.script, name) if name else None
        if owner.node.type == "array":
            return _elements(owner, name)
        if not name or name == "prototype":
            return None
        built_with = self._built_with(owner, name)
        assigned = self._assigned(owner, name)
        return None if built_with is None or assigned is None else built_with + assigned

    def _built_with(self, owner: JsExpression, name: str) -> list[JsExpression] | None:
        node = owner.node
        if node.type == "object":
            _, value = properties_of(node).get(name, (None, None))
            spreads = (each for each in parts_of(node) if each.type == "spread_element")
            if any(value is None or each.start_byte > value.start_byte for each in spreads):
                return None
            return [owner.at(value)] if value else []
        if node.type == "new_expression":
            maker = self._values.only(owner.at(callee_of(node) or node))
            is_known = maker and maker.node.type in (*CLASSES, *FUNCTIONS)
            return self._built_with(maker, name) if maker and is_known else []
        found = []
        if node.type in CLASSES:
            for member in self.of_class(node).get(name, ()):
                if any(each.type in ("get", "set") for each in member.children):
                    return None
                value = member if member.type in FUNCTIONS else field(member, "value")
                if value:
                    found.append(owner.at(value))
        return found

    def of_class(self, a_class: Node) -> dict[str, list[Node]]:
        if a_class not in self._classes:
            found = self._classes[a_class] = {}
            for member in parts_of(field(a_class, "body")):
                name = key_of(field(member, "name") or field(member, "property"))
                found.setdefault(name, []).append(member)
        return self._classes[a_class]

    def _assigned(self, owner: JsExpression, name: str) -> list[JsExpression] | None:
        """The values of each `x.name = value` whose `x` is the owner, or its prototype."""
        found = []
        for assignment in self.assignments_to(name):
            target = field(field(assignment.node, "left"), "object")
            if target is None or not self._values.spend():
                return None
            if text_of(field(target, "property")) == "prototype":
                maker = assignment.at(field(target, "object") or target)
                if self._is_made_by(owner, maker):
                    found.append(assignment)
                continue
            for run in self._calls.runs(assignment):
                owners = self._values.of(run.at(target))
                if owner in owners:
                    found.append(run)
                elif any(each.node.type not in _OBJECTS for each in owners):
                    return None  # it may be the owner
        return found

    def _is_made_by(self, owner: JsExpression, maker: JsExpression) -> bool:
        if owner.node.type == "new_expression":
            owner = self._values.only(owner.at(callee_of(owner.node) or owner.node)) or owner
        return any(each.node == owner.node for each in self._values.of(maker))

    def assignments_to(self, name: str) -> list[JsExpression]:
        if name not in self._assignments:
            self._assignments[name] = list(assignments_in(self._application.scripts, name))
        return self._assignments[name]

    def this(self, this: JsExpression) -> list[JsExpression] | None:
        """An instance is its `new` expression, or its class where we see none."""
        above = this.script.above(this.node)
        holders = (e for e in above if e.type in (*FUNCTIONS, "class_body"))
        method = next((each for each in holders if each.type != "arrow_function"), None)
        if method is None:
            return None
        frame = this.frame_around(method)
        if frame and frame.owner == method:
            if frame.call and frame.call.node.type == "new_expression":
                return [frame.call]
            if frame.call and frame.call.receiver and field(method, "body"):
                is_callback = frame.arguments != tuple(frame.call.arguments)
                return None if is_callback else [frame.call.receiver]
            frame = frame.outer
        owner = self._owner_of(JsExpression(this.script, method, frame))
        if owner is None or owner.node.type == "object":
            return [owner] if owner else None
        return list(self._calls.calls_of(owner)) or [owner]

    def _owner_of(self, method: JsExpression) -> JsExpression | None:
        """The class, constructor or object that a method is written in."""
        parent = method.script.parent(method.node)
        if parent and parent.type in ("class_body", "pair"):
            parent = method.script.parent(parent)
        if parent and parent.type in (*CLASSES, "object"):
            return method.at(parent)
        prototype = field(field(parent, "left"), "object")
        if text_of(field(prototype, "property")) == "prototype":
            maker = field(prototype, "object")
            return self._values.only(method.at(maker)) if maker else None
        return method if text_of(field(method.node, "name"))[:1].isupper() else None


def assignments_in(scripts: Iterable[Script], name: str) -> Iterator[JsExpression]:
    """Each `x.name = value` and `x["name"] += value`."""
    for script, word, _ in words_in(scripts, name):
        member = script.parent(script.with_quotes(word))
        is_its_name = word.type == "string_fragment" or field(member, "property") == word
        change = script.parent(member) if is_its_name else None
        if change and field(member, "object") and field(change, "left") == member:
            if change.type.endswith("assignment_expression"):
                yield JsExpression(script, change)


def _elements(array: JsExpression, index: str) -> list[JsExpression] | None:
    parts = parts_of(array.node)
    if any(each.type == "spread_element" for each in parts):
        return None
    if index.isdecimal():
        parts = parts[int(index) : int(index) + 1]
    elif index:
        return None
    return [array.at(each) for each in parts]
