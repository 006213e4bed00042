"""The entries of an object that a script hands to an engine, such as a material's options."""

from __future__ import annotations

from typing import NamedTuple

from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.js.expression import JsExpression
from shadertool.js.literals import number_text
from shadertool.js.script_tree import (
    STRINGS,
    called_name,
    field,
    key_of,
    parts_of,
    text_of,
)
from shadertool.js.values import Values

ELEMENTS = ("jsx_self_closing_element", "jsx_opening_element")
_MERGING_CALLS = ("merge", "clone", "assign", "mergeUniforms", "cloneUniforms", "structuredClone")
_MOST_NESTING = 8


class ObjectEntry(NamedTuple):
    key: JsExpression
    value: JsExpression


class ObjectEntries(NamedTuple):
    known: dict[str, ObjectEntry]
    is_complete: bool = True  # False if the object may have others

    def value(self, name: str) -> JsExpression | None:
        return self.known[name].value if name in self.known else None


def entries_of(values: Values, expression: JsExpression, depth: int = 0) -> ObjectEntries:
    """Reads a literal, the attributes of a JSX element, a `Map`, or a merge of such objects."""
    possible = values.of(expression) if depth < _MOST_NESTING else [expression]
    parts = [_entries_in(values, each, depth + 1) for each in possible]
    return _merged([*parts, ObjectEntries({}, len(parts) < 2)])


def _entries_in(values: Values, value: JsExpression, depth: int) -> ObjectEntries:
    node = value.node
    if depth > _MOST_NESTING:
        return ObjectEntries({}, False)
    if node.type == "object" or node.type in ELEMENTS:
        return _merged([_member(values, value.at(each), depth) for each in parts_of(node)])
    if called_name(node) in _MERGING_CALLS and value.arguments:
        merged = values.flattened(value.arguments)
        return _merged([entries_of(values, each, depth) for each in merged])
    if node.type == "new_expression" and called_name(node) == "Map":
        return _merged([_pair(values, each) for each in values.flattened(value.arguments)])
    return ObjectEntries({}, False)


def _member(values: Values, member: JsExpression, depth: int) -> ObjectEntries:
    node, parts = member.node, parts_of(member.node)
    if node.type == "jsx_expression" and parts:
        return _member(values, member.at(parts[0]), depth)
    if node.type == "spread_element":
        return entries_of(values, member.at(parts[0]), depth)
    if node.type == "jsx_attribute":
        if key_of(parts[0]) == "args":  # React Three Fiber hands these to the constructor
            given = values.flattened([member.at(parts[-1])])
            return _merged([entries_of(values, each, depth) for each in given[:1]])
        key, value = parts[0], parts[1] if parts[1:] else node
    elif node.type in ("pair", "method_definition", "shorthand_property_identifier"):
        key = field(node, "key") or field(node, "name") or node
        value = field(node, "value") or node
    else:
        return ObjectEntries({})  # the element's tag
    if key.type == "computed_property_name":
        return ObjectEntries({}, False)
    return ObjectEntries({key_of(key): ObjectEntry(member.at(key), member.at(value))})


def _pair(values: Values, pair: JsExpression) -> ObjectEntries:
    parts = values.elements(pair) or []
    if len(parts) != 2 or parts[0].node.type != "string":
        return ObjectEntries({}, False)
    return ObjectEntries({key_of(parts[0].node): ObjectEntry(*parts)})


def _merged(parts: list[ObjectEntries]) -> ObjectEntries:
    known = {name: entry for each in parts for name, entry in each.known.items()}
    return ObjectEntries(known, all(each.is_complete for each in parts))


def literal_text(values: Values, expression: JsExpression) -> str:
    """The value as JavaScript prints it, or `UNKNOWN`. A value that is missing is "false"."""
    found = values.of(expression)
    if len(found) != 1:
        return UNKNOWN if found else "false"
    node = found[0].node
    if node.type == "jsx_attribute":
        return "true"  # it is written with no value
    if node.type in ("true", "false"):
        return node.type
    if node.type in STRINGS and all(each.type == "string_fragment" for each in parts_of(node)):
        return text_of(node)[1:-1]
    return number_text(node) or UNKNOWN


def constant_name(values: Values, expression: JsExpression) -> str:
    """For `THREE.GLSL3`, and for an imported `GLSL3`: "GLSL3". Else as `literal_text`."""
    value = values.only(expression)
    name = text_of(field(value.node, "property") or value.node) if value else ""
    return name if name.isidentifier() and name[0].isupper() else literal_text(values, expression)
