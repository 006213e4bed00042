"""Follows values into and out of functions, one call at a time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from shadertool.js.expression import CallFrame, JsExpression
from shadertool.js.scopes import Assignment
from shadertool.js.script import Script
from shadertool.js.script_tree import (
    CLASSES,
    FUNCTIONS,
    TRANSPARENT,
    arguments_of,
    called_name,
    callee_of,
    encloses,
    field,
    key_of,
    operator_of,
    parts_of,
    text_of,
)
from shadertool.js.value_search import ValueSearch
from shadertool.source.files import bare_stem

if TYPE_CHECKING:
    from tree_sitter import Node


_MOST_CALL_DEPTH = 8
_MOST_RUNS = 200  # of one function or loop
_PASS_THEIR_ARGUMENT = (
    *("Promise.all", "Promise.resolve", "Object.freeze"),
    *("useCallback", "React.useCallback"),
)


class Calls:
    def __init__(self, values: ValueSearch) -> None:
        self._values, self._application = values, values.application
        self._frames: dict[tuple[object, ...], CallFrame] = {}
        self._imported_as: dict[tuple[Script, Script], set[str]] = {}
        self._runs: dict[JsExpression, list[CallFrame]] = {}

    def runs(self, expression: JsExpression, within: Node | None = None) -> list[JsExpression]:
        """The expression in each run that we see of the functions and loops around it.

        Its frame is that of `within`, and only the functions and loops inside that are gone into.
        """
        script, frames = expression.script, [expression.frame]
        for owner in reversed(list(self._owners(expression, within))):
            inner = (self._frames_of(JsExpression(script, owner, outer)) for outer in frames)
            frames = [frame for each in inner for frame in each]
            if len(frames) > _MOST_RUNS:
                return [expression]
        return [expression._replace(frame=frame) for frame in frames]

    def _owners(self, expression: JsExpression, within: Node | None) -> Iterator[Node]:
        node = expression.node
        for scope in self._application.scopes(expression.script).enclosing(node):
            if within is not None and encloses(scope, within):
                return
            if scope.type in FUNCTIONS:
                if field(scope, "name") != node:
                    yield scope
            elif scope.type == "for_in_statement" and operator_of(scope) == "of":
                if not encloses(field(scope, "right") or scope, node):
                    yield scope

    def _frames_of(self, owner: JsExpression) -> list[CallFrame]:
        if owner not in self._runs:
            unseen = [self._frame(owner, None, ())]
            self._runs[owner] = unseen  # for a function that calls itself
            if self._values.spend():
                self._runs[owner] = list(dict.fromkeys(self._seen_frames(owner))) or unseen
        return self._runs[owner]

    def _seen_frames(self, owner: JsExpression) -> Iterator[CallFrame]:
        if owner.node.type == "for_in_statement":
            array = owner.at(field(owner.node, "right") or owner.node)
            for element in self._values.elements(array) or ():
                yield self._frame(owner, None, (element,))
            return
        for call in self.calls_of(owner):
            if not call.frame or call.frame.depth < _MOST_CALL_DEPTH:
                yield self._frame(owner, call, tuple(call.arguments))
        yield from self._callback_frames(owner)

    def _frame(
        self,
        owner: JsExpression,
        call: JsExpression | None,
        arguments: tuple[JsExpression, ...],
    ) -> CallFrame:
        """There is one object for each, so that what is made in it has one identity."""
        key = (owner, call, arguments)
        if key not in self._frames:
            depth = call.frame.depth + 1 if call and call.frame else 0
            depth = max(depth, owner.frame.depth if owner.frame else 0)
            self._frames[key] = CallFrame(owner.node, owner.frame, arguments, call, depth)
        return self._frames[key]

    def _callback_frames(self, function: JsExpression) -> Iterator[CallFrame]:
        """A promise is taken for its value, and `forEach` for a loop."""
        node = function.script.call_given(function.node)
        if node is None or arguments_of(node)[0] != function.node:
            return
        call = function.at(node)
        if call.receiver and called_name(node) == "then":
            yield self._frame(function, call, (call.receiver,))
        elif call.receiver and called_name(node) in ("forEach", "map"):
            for element in self._values.elements(call.receiver) or ():
                yield self._frame(function, call, (element,))

    def calls_of(self, function: JsExpression) -> Iterator[JsExpression]:
        """Each call that we see of a function or a class, in each run of the caller."""
        target = self._as_called(function)
        for script, node in self._candidates(target):
            if not self._values.spend():
                return
            for call in self.runs(JsExpression(script, node)):
                if (callee := callee_of(node)) and target in self._values.of(call.at(callee)):
                    yield call

    def _as_called(self, function: JsExpression) -> JsExpression:
        if text_of(field(function.node, "name")) == "constructor":
            owners = (each for each in function.script.above(function.node) if each.type in CLASSES)
            return function.at(next(owners, function.node))
        return function

    def _candidates(self, function: JsExpression) -> Iterator[tuple[Script, Node]]:
        node, parent = function.node, function.script.parent(function.node)
        while parent and parent.type in TRANSPARENT:
            node, parent = parent, function.script.parent(parent)
        if parent and callee_of(parent) == node:
            yield function.script, parent
            return
        holders = (field(parent, each) for each in ("name", "key", "left", "property"))
        names = {key_of(each).rpartition(".")[2] for each in (field(node, "name"), *holders)}
        scope = self._application.scopes(function.script).function_around(node)
        is_local = scope is not None and node.type == "function_declaration"
        is_method = node.type == "method_definition"
        for script in self._application.scripts:
            may_be_imported = script is not function.script and scope is None and not is_method
            aliases = self._aliases(script, function.script) if may_be_imported else set()
            for name in sorted(names | aliases):
                for call in script.calls(name):
                    is_bare = not field(callee_of(call), "object")
                    if not (is_local and is_bare and script is not function.script):
                        yield script, call

    def _aliases(self, script: Script, module: Script) -> set[str]:
        """The names of its own that a script gives to what it imports from a module."""
        if (script, module) not in self._imported_as:
            found = self._imported_as[script, module] = set()
            stem = bare_stem(module.file.path)
            if stem in script.text:
                for statement in parts_of(script.root):
                    source = text_of(field(statement, "source"))
                    if statement.type == "import_statement" and stem in source:
                        clause = parts_of(parts_of(statement)[0])
                        found |= {text_of(each) for each in clause if each.type == "identifier"}
                        found |= {
                            text_of(field(e, "alias")) for each in clause for e in parts_of(each)
                        }
        return self._imported_as[script, module]

    def argument(self, write: Assignment, name: JsExpression) -> list[JsExpression] | None:
        """What a parameter, or the variable of a loop, is given in the frame."""
        site, frame = write.site, name.frame
        owner = site if site.type == "for_in_statement" else name.script.parent(site)
        if frame is None or frame.owner != owner:
            return None
        parameters = parts_of(site) if site.type == "formal_parameters" else [site]
        at = next(at for at, each in enumerate(parameters) if encloses(each, write.name))
        if any(each.node.type == "spread_element" for each in frame.arguments[: at + 1]):
            return None
        if at < len(frame.arguments):
            return [frame.arguments[at]]
        if site.type != "formal_parameters" or not frame.call:
            return None
        if called_name(frame.call.node) in ("forEach", "map"):
            return None  # the index
        default = field(parameters[at], "right") or field(parameters[at], "value")
        return [name.at(default)] if default else []

    def results(self, call: JsExpression) -> list[JsExpression] | None:
        """What a call returns. None if the function is not one that we see."""
        callee, arguments = callee_of(call.node), call.arguments
        if callee is None or (call.frame and call.frame.depth >= _MOST_CALL_DEPTH):
            return None
        if text_of(field(call.node, "arguments"))[:1] == "`":
            return None  # a tagged template
        if callee.end_byte - callee.start_byte < 20 and text_of(callee) in _PASS_THEIR_ARGUMENT:
            return arguments[:1]
        function = call.at(callee)
        if call.receiver and arguments and called_name(call.node) == "then":
            function, arguments = arguments[0], [call.receiver]
        elif arguments and called_name(call.node) == "useMemo":
            function, arguments = arguments[0], []
        found = []
        for each in self._values.of(function):
            if each.node.type not in FUNCTIONS:
                return None
            frame = self._frame(each, call, tuple(arguments))
            found += [JsExpression(each.script, node, frame) for node in self.returned(each)]
        return found or None

    def returned(self, function: JsExpression) -> list[Node]:
        body = field(function.node, "body")
        if body is None or body.type != "statement_block":
            return [body] if body else []
        script, scopes = function.script, self._application.scopes(function.script)
        words = script.words("return", body)
        own = (each for each in words if scopes.function_around(each) == function.node)
        return [
            value
            for each in own
            for value in parts_of(script.parent(each))[:1]
            if each.type == "return"
        ]
