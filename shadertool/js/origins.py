"""Where a value may come from, in any run of the scripts.

`Values` follows one call at a time, and gives up where it is not sure. This merges all calls of a
function and all writes to a property, and so gets through callbacks, tables and prototypes. Where
the way is lost, the answer has the expression at which that happened.
"""

from __future__ import annotations

from shadertool.js import exports
from shadertool.js.application import specifier_of
from shadertool.js.callers import Callers
from shadertool.js.expression import JsExpression
from shadertool.js.origin_search import AS_A_KEY, Found, OriginSearch, leaves, reached
from shadertool.js.properties import Properties
from shadertool.js.scopes import Assignment
from shadertool.js.script_tree import (
    CLASSES,
    FUNCTIONS,
    MEMBERS,
    NAMES,
    NOTHING,
    STRINGS,
    called_name,
    callee_of,
    field,
    is_sum,
    operator_of,
    parts_of,
    text_of,
)
from shadertool.js.values import Values, alternatives

_GIVE_THEIR_ARGUMENTS = (
    *("Promise.all", "Promise.resolve", "Object.freeze", "Object.assign", "Object.create"),
    *("Array.from", "String"),
)
_GIVE_THEIR_RECEIVER = ("bind", "filter", "sort", "reverse", "catch", "finally")
_GIVE_AN_ELEMENT = ("find", "findLast", "pop", "shift", "at")
_KEEP_THEIR_TEXT = (
    *("trim", "trimStart", "trimEnd", "trimLeft", "trimRight", "toString", "slice", "substr"),
    *("substring", "split", "replace", "replaceAll", "concat"),
)


class Origins(OriginSearch):
    def __init__(self, values: Values) -> None:
        super().__init__(values)
        self.properties = Properties(self)
        self.callers = Callers(self, self.properties)

    def inputs(self, expression: JsExpression) -> Found:
        """Every expression that goes into the value, even through unknown calls."""

        def step(each: JsExpression) -> Found:
            found = self._parts_of(each) or []
            if is_made(each) or (found and each not in found):
                return found
            owner = field(each.node, "object")
            others = [each.at(owner) if owner else each.receiver, *each.arguments]
            return [*found, *filter(None, others)]

        return list(reached([expression], step))

    def holders_of(self, value: JsExpression) -> Found:
        """The expressions that may have it, or have the array or object that it is written in."""
        node = value.script.with_quotes(value.node)
        found = [value.at(node)]
        for holder in found:
            parent = holder.script.parent(holder.node)
            around = holder.script.parent(parent) if parent and parent.type == "pair" else parent
            if around and around.type in ("array", "object"):
                found += [] if holder.at(around) in found else [holder.at(around)]
            found += [each for each in self.callers.holders(holder) if each not in found]
        return found

    def text_parts(self, expression: JsExpression) -> Found:
        """The origins of a text and of its parts, through sums, templates and string methods."""
        return leaves([expression], self._parts_of)

    def _parts_of(self, text: JsExpression) -> Found | None:
        """The direct parts of a text. A template has text of its own, so it is among them."""
        node, name = text.node, called_name(text.node)
        if text.frame is AS_A_KEY:
            return None
        if is_sum(node) or node.type == "augmented_assignment_expression":
            return list(map(text.at, parts_of(node)))
        if node.type == "template_string":
            holes = (each for each in parts_of(node) if each.type == "template_substitution")
            return [text, *(text.at(part) for each in holes for part in parts_of(each))]
        if node.type == "array":
            return self.properties.elements([text])
        if (sources := self._sources_of(text)) is not None:
            return sources
        if text.receiver and name in _KEEP_THEIR_TEXT:
            added = text.arguments[1:] if name.startswith("replace") else []
            return [text.receiver, *(text.arguments if name == "concat" else added)]
        if text.receiver and name == "join":
            return self.properties.elements(self.of(text.receiver))
        if name == "RegExp":
            return text.arguments[:1]
        if node.type in FUNCTIONS:  # that `replace` asks for each replacement
            return self.returned(text)
        if field(node, "arguments") and text_of(field(node, "arguments"))[:1] == "`":
            return [text.at(field(node, "arguments") or node)]
        return None

    def _step_back(self, expression: JsExpression) -> Found | None:
        node, kind = expression.node, expression.node.type
        if expression.frame is AS_A_KEY:
            return None
        if kind in NOTHING:
            return []
        if kind in NAMES:
            return self._variable(expression)
        if kind in MEMBERS:
            return self.properties.read(expression)
        if kind in ("this", "super"):
            return self.properties.this(expression)
        if kind == "call_expression":
            return self._result(expression)
        if kind == "new_expression":
            return self._instance(expression)
        parts = alternatives(node)
        return list(map(expression.at, parts)) if parts else None

    def _variable(self, name: JsExpression) -> Found | None:
        writes = self.values.writes(name)
        if last := self.values.last_write(name, writes):
            writes = [last]
        found = [each for write in writes for each in self._written(write)]
        if self.application.scopes(name.script).scope_of(name.node) == name.script.root:
            found += self.properties.of_window(text_of(name.node))
        return found if found or writes else None

    def _written(self, write: Assignment) -> Found:
        name = JsExpression(write.script, write.name)
        found = self._whole_value(write, name)
        for key in write.path:
            found = self.properties.of(self.of_any(found or ()), key) or None
        if found is None:
            found = [name.at(write.site)]
        pattern = write.script.parent(write.name)
        if pattern and pattern != write.site:
            default = field(pattern, "right")
            if pattern.type.endswith("_parameter"):
                default = field(pattern, "value")
            found = [*found, name.at(default)] if default else found
        return found

    def _whole_value(self, write: Assignment, name: JsExpression) -> Found | None:
        site, kind = name.at(write.site), write.site.type
        if kind in ("variable_declarator", "assignment_expression"):
            return [name.at(field(site.node, "value") or field(site.node, "right") or site.node)]
        if kind == "augmented_assignment_expression":
            is_choice = operator_of(site.node) in ("||=", "??=")
            return [name.at(parts_of(site.node)[-1])] if is_choice else [site]
        if kind in FUNCTIONS or kind in CLASSES:
            return [site]
        if "import" in kind:
            return without_frames(exports.imported(self.values, site))
        if kind == "for_in_statement":
            owners = self.of(name.at(field(site.node, "right") or site.node))
            if operator_of(site.node) == "in":
                return self.properties.keys(owners)
            return self.properties.elements(owners)
        return self.callers.arguments_for(name, site.node)

    def _instance(self, new: JsExpression) -> Found | None:
        if called_name(new.node) == "Promise" and new.arguments:
            return self.callers.resolved_by(new.arguments[0]) or None
        makers = self.of(new.at(callee_of(new.node) or new.node))
        return [each for each in makers if each.node.type in (*CLASSES, *FUNCTIONS)] or None

    def _result(self, call: JsExpression) -> Found | None:
        callee, name, receiver = callee_of(call.node), called_name(call.node), call.receiver
        if callee is None:
            return None
        if name in ("require", "import") and not receiver:
            module = self.application.module(call.script, specifier_of(call.node))
            return exports.required(module) if module else None
        if text_of(callee) in _GIVE_THEIR_ARGUMENTS:
            return call.arguments
        if receiver and name in _GIVE_THEIR_RECEIVER:
            return [receiver]
        function = receiver if receiver and name in ("call", "apply") else call.at(callee)
        if name == "then" and call.arguments:
            function = call.arguments[0]
        origins = self.of(function)
        if functions := [each for each in origins if each.node.type in FUNCTIONS]:
            found = [value for each in functions for value in self.returned(each)]
            return found if len(functions) == len(origins) else [*found, call]
        if receiver and name in _GIVE_AN_ELEMENT:
            return self.properties.elements(self.of(receiver))
        return None


def is_made(origin: JsExpression) -> bool:
    """Whether the script makes this value. Any other origin is one whose value is not known."""
    kinds = (
        "object",
        "array",
        "number",
        "regex",
        "true",
        "false",
        "program",
        "property_identifier",
    )
    return origin.frame is AS_A_KEY or origin.node.type in (
        *kinds,
        "string_fragment",
        *STRINGS,
        *FUNCTIONS,
        *CLASSES,
    )


def without_frames(expressions: Found | None) -> Found | None:
    return expressions and [each._replace(frame=None) for each in expressions]
