"""For `Origins`: all that a property, an element or a key of some objects may be."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

from shadertool.js import exports
from shadertool.js.expression import JsExpression, calls_in, words_in
from shadertool.js.origin_search import AS_A_KEY, Found, OriginSearch
from shadertool.js.script_tree import (
    CLASSES,
    FUNCTIONS,
    MEMBERS,
    STRINGS,
    called_name,
    callee_of,
    field,
    key_of,
    operator_of,
    parts_of,
    properties_of,
    text_of,
)

_SUBSCRIPT_STORE = re.compile(r"\]\s*=(?!=)")
_NAMED_SUBSCRIPT = re.compile(r"(?<=[\w$)\].])\[(?!\s*(?:\d|[ij]\s*[\]+*-]))")
_GLOBAL_OBJECTS = ("window", "self", "globalThis")
_ARITHMETIC = ("-", "*", "/", "%", "&", "|", "<<", ">>")
_OBJECTS = ("object", "array", "program", "arguments", *CLASSES, *FUNCTIONS)
_LOST = ("formal_parameters", "this")  # such an origin may be any object of the scripts


class Store(NamedTuple):
    """`owner[key] = value`, `owner.key = value` or `owner.push(value)`."""

    owner: JsExpression
    key: JsExpression | None
    value: JsExpression


class Properties:
    """Finds the values of properties and elements, wherever they are stored."""

    def __init__(self, origins: OriginSearch) -> None:
        self._origins, self._application = origins, origins.application
        self._named: dict[str, list[Store]] = {}
        self._spreading: set[JsExpression] = set()

    def read(self, member: JsExpression) -> Found:
        """The values of `a.b` or `a[b]`. It is among them if it may have others."""
        owner, index = field(member.node, "object"), field(member.node, "index")
        if owner is None:
            return [member]
        names = [text_of(field(member.node, "property"))]
        if names == ["prototype"]:
            return [member.at(owner)]
        if index:
            keys = self._origins.of(member.at(index))
            is_spelt = all(
                e.node.type in (*STRINGS, "number") and len(parts_of(e.node)) < 2 for e in keys
            )
            is_counter = len(keys) > 1 and any(each.node.type == "number" for each in keys)
            names = [key_of(each.node) for each in keys] if is_spelt and not is_counter else [""]
        owners = self._origins.of(member.at(owner))
        found = [value for name in names or [""] for value in self.of(owners, name)]
        if text_of(owner) in _GLOBAL_OBJECTS and names[:1] not in ([], [""]):
            root = member.at(member.script.root)
            writes = self._origins.values.writes_in(root, names[0])
            found += [JsExpression(each.script, each.name) for each in writes]
        is_lost = not all(each.node.type in _OBJECTS for each in owners)
        # An unknown owner stands for its elements.
        unknown = [each for each in found if each in owners and names != [""]]
        values = [each for each in found if each not in unknown]
        return [*values, member] if is_lost or unknown or not found else values

    def of(self, owners: Found, name: str) -> Found:
        """The values of a property of these origins, where "" is any."""
        if not name:
            return self.elements(owners)
        found = [value for each in owners for value in self._built_in(each, name)]
        found += [each.value for each in self._stores_in(owners, self._stores_named(name))]
        if not found and any(each.node.type in (*_LOST, *CLASSES, *FUNCTIONS) for each in owners):
            # It may be inherited, or set on an object that came a way which we did not follow.
            stores = self._stores_named(name)
            found = [
                each.value
                for each in stores
                if each.owner.node.type == "this" or "prototype" in text_of(each.owner.node)
            ]
            found += self._methods(name)
        return found or [each.value for each in self._stores_in(owners, self.computed_stores, True)]

    def of_window(self, name: str) -> Found:
        """What `window.name = value` gives a global that nothing declares."""
        stores = self._stores_named(name)
        return [each.value for each in stores if text_of(each.owner.node) in _GLOBAL_OBJECTS]

    def elements(self, owners: Found) -> Found:
        """Every element or property of these origins. One that is not known stands for its own."""
        found = []
        for owner in owners:
            found += self._own_elements(owner)
        return found + [e.value for e in self._stores_in(owners, self.computed_stores, True)]

    def keys(self, owners: Found) -> Found:
        """The names of their properties, each as the word that spells it."""
        found = []
        for owner in owners:
            if owner.node.type != "object":
                found.append(owner)
            for entry in parts_of(owner.node) if owner.node.type == "object" else ():
                if entry.type == "spread_element":
                    found += self._in_spread(owner.at(entry), self.keys)
                else:
                    key = owner.at(field(entry, "key") or field(entry, "name") or entry)
                    found.append(key._replace(frame=AS_A_KEY) if key.node == entry else key)
        stores = self._stores_in(owners, self.computed_stores, True)
        return found + [each.key for each in stores if each.key]

    def this(self, this: JsExpression) -> Found | None:
        """The class, constructor or object whose method it is in."""
        holders = (e for e in this.script.above(this.node) if e.type in (*FUNCTIONS, "class_body"))
        for method in (each for each in holders if each.type != "arrow_function"):
            above = list(this.script.above(method))
            owner = above[1] if above[0].type in ("class_body", "pair") else above[0]
            if owner.type in (*CLASSES, "object"):
                return [this.at(owner)]
            target = field(field(above[0], "left"), "object")
            if target and above[0].type == "assignment_expression":
                return [this.at(target)]
            is_bound = called_name(above[1]) == "bind" if len(above) > 1 else False
            if not (is_bound or above[0].type == "arguments"):  # a callback often has the outer one
                return [this.at(method)]
        return None

    def _own_elements(self, owner: JsExpression) -> Found:
        node, callee = owner.node, text_of(callee_of(owner.node))
        if node.type in ("array", "object"):
            found = []
            for entry in parts_of(node):
                if entry.type == "spread_element":
                    found += self._in_spread(owner.at(entry), self.elements)
                else:
                    value = field(entry, "value") if entry.type == "pair" else entry
                    found.append(owner.at(value or entry))
            return found
        if callee == "Object.keys":
            return self.keys(self._origins.of_any(owner.arguments))
        if callee == "Object.values":
            return self.elements(self._origins.of_any(owner.arguments))
        if callee == "Object.entries":  # its list of arguments stands for each pair
            return [owner.at(field(node, "arguments") or node)]
        if called_name(node) in ("map", "flatMap"):
            given = self._origins.of_any(owner.arguments)
            functions = [each for each in given if each.node.type in FUNCTIONS]
            results = [e for each in functions for e in self._origins.returned(each)]
            return results or [owner]
        if owner.receiver and called_name(node) in ("slice", "concat"):
            return self._in_spread(owner, self.elements)
        return [] if node.type in (*FUNCTIONS, *CLASSES) else [owner]

    def _in_spread(self, part: JsExpression, look: Callable[[Found], Found]) -> Found:
        """Looks into what is spread into a literal, or joined by `concat`. That may be itself."""
        if part in self._spreading:
            return []
        inner = part.receiver or part.at(parts_of(part.node)[0])
        self._spreading.add(part)
        found = look(self._origins.of_any([inner, *part.arguments]))
        self._spreading.remove(part)
        return found

    def _built_in(self, owner: JsExpression, name: str) -> Found:
        node = owner.node
        if node.type == "program":
            found = exports.exported(self._origins.values, owner.script, name) or []
            return [each._replace(frame=None) for each in found]
        if node.type == "arguments":  # a pair of `Object.entries`
            tables = self._origins.of_any(map(owner.at, parts_of(node)))
            return self.keys(tables) if name == "0" else self.elements(tables)
        if node.type == "object":
            if name in (properties := properties_of(node)):
                return [owner.at(properties[name][1])]
            spreads = (owner.at(each) for each in parts_of(node) if each.type == "spread_element")
            return [
                e for each in spreads for e in self._in_spread(each, partial(self.of, name=name))
            ]
        if node.type in CLASSES:
            members = self._origins.values.members.of_class(node).get(name, ())
            values = (e if e.type in FUNCTIONS else field(e, "value") for e in members)
            return [value for each in filter(None, values) for value in self._got(owner.at(each))]
        if not name.isdecimal():
            return []
        elements = self._own_elements(owner)
        return elements[int(name) : int(name) + 1] if node.type == "array" else elements

    def _got(self, member: JsExpression) -> Found:
        is_getter = any(each.type == "get" for each in member.node.children)
        return self._origins.returned(member) if is_getter else [member]

    def _methods(self, name: str) -> Found:
        words = words_in(self._application.scripts, name)
        parents = (word.at(word.script.parent(word.node) or word.node) for word in words)
        return [each for each in parents if each.node.type == "method_definition"]

    def _stores_in(
        self, owners: Found, stores: list[Store], only_sure: bool = False
    ) -> list[Store]:
        """The stores whose owner may be one of these origins."""
        wanted = set(map(_identity, owners))
        is_lost = not only_sure and any(each.node.type in _LOST for each in owners)
        found = []
        for store in stores:
            its = self._origins.of(store.owner)
            may_be = not only_sure and any(each.node.type in _LOST for each in its)
            if is_lost or may_be or not wanted.isdisjoint(map(_identity, its)):
                found.append(store)
        return found

    def may_be_the_same(self, one: JsExpression, other: JsExpression) -> bool:
        """Whether the two have an origin in common."""
        return self.overlap(self._origins.of(one), self._origins.of(other))

    def are_apart(self, one: JsExpression, other: JsExpression) -> bool:
        """Whether the two are surely different objects."""
        both = [*self._origins.of(one), *self._origins.of(other)]
        kinds = {each.node.type for each in both}
        # A class may be another's base, so two of them are never surely apart.
        is_known = kinds <= {"object", "array", "new_expression"}
        is_plain = "object" in kinds and kinds <= set(_OBJECTS)
        return (is_known or is_plain) and not self.may_be_the_same(one, other)

    @staticmethod
    def overlap(origins: Iterable[JsExpression], others: Iterable[JsExpression]) -> bool:
        return not set(map(_identity, origins)).isdisjoint(map(_identity, others))

    def defined_as(self, name: str) -> Found:
        """The owner of each method of this name that the scripts define."""
        stores = [e.owner for e in self._stores_named(name) if e.value.node.type in FUNCTIONS]
        return stores + [
            each.at(field(each.node, "name") or each.node) for each in self._methods(name)
        ]

    @cached_property
    def subscripts(self) -> list[tuple[JsExpression, JsExpression]]:
        """The owner and the index of each `owner[index]` whose index may be a name."""
        found = []
        for script in self._application.scripts:
            for bracket in _NAMED_SUBSCRIPT.finditer(script.text):
                member = script.parent(script.node_at(bracket.start()))
                owner, index = field(member, "object"), field(member, "index")
                if owner and index:
                    found.append((JsExpression(script, owner), JsExpression(script, index)))
        return found

    def _stores_named(self, name: str) -> list[Store]:
        if name not in self._named:
            found = map(_store, self._origins.values.members.assignments_to(name))
            self._named[name] = list(found)
        return self._named[name]

    @cached_property
    def computed_stores(self) -> list[Store]:
        """The stores whose key is computed, as in `table[name] = value` or `list.push(value)`."""
        found = [_store(each) for each in self._subscript_assignments()]
        for call in calls_in(self._application.scripts, "push", "unshift"):
            found += [Store(call.receiver, None, each) for each in call.arguments if call.receiver]
        # Numbers are stored by the thousand, and are never what is looked for in a table.
        return [each for each in found if operator_of(each.value.node) not in _ARITHMETIC]

    def _subscript_assignments(self) -> Iterator[JsExpression]:
        for script in self._application.scripts:
            for found in _SUBSCRIPT_STORE.finditer(script.text):
                member = script.parent(script.node_at(found.start()))
                assignment = script.parent(member)
                index = field(member, "index")
                if index and assignment and assignment.type == "assignment_expression":
                    if index.type not in ("string", "number"):
                        yield JsExpression(script, assignment)


def _store(assignment: JsExpression) -> Store:
    node = assignment.node
    target = field(node, "left") or node
    index = field(target, "index")
    value = field(node, "right") if node.type == "assignment_expression" else node
    owner = assignment.at(field(target, "object") or target)
    return Store(owner, assignment.at(index) if index else None, assignment.at(value or node))


def _identity(origin: JsExpression) -> object:
    """Globals that nothing declares, and their properties, are the same wherever they are named."""
    return text_of(origin.node) if origin.node.type in ("identifier", *MEMBERS) else origin
