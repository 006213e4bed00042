"""Where a script names one of its shaders' variables, and how sure that is."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from shadertool.js.expression import JsExpression, calls_in
from shadertool.js.facts import LOOKUPS, Facts
from shadertool.js.name_tables import Kind, NameTables, kind_of
from shadertool.js.script import Script
from shadertool.js.script_tree import (
    STRINGS,
    TRANSPARENT,
    arguments_of,
    called_name,
    field,
    key_of,
    parts_of,
    properties_of,
    text_of,
)
from shadertool.source.excerpt import Excerpt
from shadertool.source.text import Span

if TYPE_CHECKING:
    from tree_sitter import Node

# Methods that take a variable's name, in WebGL and in the engines on top of it.
NAMING_CALL = re.compile(
    r"\w*(?i:uniform|attrib)\w*|\w*FromArrays"
    r"|set(?:Floats?|Int|Bool|Vec(?:tor)?|Colou?r|Mat(?:rix|rices)?|Texture|Array|Parameter)"
    r"(?:\d\w*|Array|Cube)?"
)
_ALSO_OF_ELEMENTS = ("setAttribute", "getAttribute", "hasAttribute", "removeAttribute")
LISTS_OF_NAMES = ("uniforms", "attributes", "samplers")
_PART_OF_A_STRING = (*STRINGS, *TRANSPARENT, "binary_expression", "array")
_SHORTHANDS = ("shorthand_property_identifier", "shorthand_property_identifier_pattern")
_PATH = re.compile(r"[\w.\[\]]+")


class NameUse(NamedTuple):
    span: Span
    kind: Kind
    is_sure: bool  # else it is only spelt the same, and may be a lookup
    texts: tuple[Excerpt, ...] = ()  # of the shaders that it looks in; none if that is not known
    is_property: bool = False  # else it is in a string
    is_shorthand: bool = False  # `{ time }`, which has to become `{ speed: time }`


class NameUses:
    """The uses of one name in the scripts of one application."""

    def __init__(self, facts: Facts, name: str) -> None:
        self._facts, self._name = facts, name
        self._tables = NameTables(facts)

    def found_in(self, script: Script) -> Iterator[NameUse]:
        for word in re.finditer(rf"(?<![\w$]){self._name}(?![\w$])", script.text):
            node = script.node_at(word.start())
            span = script.excerpt.span(*word.span())
            if node.type == "string_fragment":
                found = self._in_string(JsExpression(script, node), word.start(), span)
            elif node.type == "property_identifier" or node.type in _SHORTHANDS:
                found = self._property(JsExpression(script, node), span)
            else:
                continue
            if found:
                yield found

    def _in_string(self, fragment: JsExpression, offset: int, span: Span) -> NameUse | None:
        script, node = fragment.script, fragment.node
        text = script.source(node)
        if not _PATH.fullmatch(text):
            is_code = ";" in text or "#" in text or f"{self._name}(" in text
            return NameUse(span, "code", False) if is_code else None
        if text == self._name and (string := script.parent(node)) and _is_key(script, string):
            return self._property(fragment.at(string), span)
        is_field = script.text[offset - 1] == "."
        flows = [e for e in self._facts.lookups if e.name and _holds(e.name.written, fragment)]
        if flows:
            sources = [self._facts.sources_of(each) for each in flows]
            texts = [each.text for group in sources for each in group] if all(sources) else []
            return NameUse(
                span, "field" if is_field else kind_of(flows[0].kind), True, tuple(texts)
            )
        user = next(each for each in script.above(node) if each.type not in _PART_OF_A_STRING)
        call = script.parent(user) if user.type == "arguments" else None
        if call and called_name(call) == "transformFeedbackVaryings":
            return NameUse(span, "varying", True)
        if call and takes_names(call):
            taker = called_name(call)
        elif (taker := key_of(field(user, "key"))) not in LISTS_OF_NAMES:
            return NameUse(span, "any", False)
        return NameUse(span, "field" if is_field else kind_of(taker), True)

    def _property(self, name: JsExpression, span: Span) -> NameUse | None:
        """A key or a member, with or without quotes."""
        is_shorthand = name.node.type in _SHORTHANDS
        owner = _owner(name)
        table = self._tables.of(owner) if owner else None
        if table and table.is_sure and not (self._is_asked_of_webgl and table.kind != "macro"):
            return NameUse(span, table.kind, True, table.texts, True, is_shorthand)
        if self._is_asked_of_webgl:
            return None  # where the script keeps the location is its own affair
        if owner and not table and self._tables.is_plain_object(owner) and self._is_in_a_table:
            return None
        return NameUse(span, "any", False, (), True, is_shorthand)

    @cached_property
    def _is_asked_of_webgl(self) -> bool:
        """Whether a call spells the name out, as in `gl.getUniformLocation(program, "time")`."""
        calls = calls_in(self._facts.application.scripts, *LOOKUPS)
        names = (each for call in calls for each in arguments_of(call.node) if each.type in STRINGS)
        return any(key_of(each) == self._name for each in names)

    @cached_property
    def _is_in_a_table(self) -> bool:
        return any(self._name in properties_of(each) for each in self._tables.literals())


def _holds(string: JsExpression, fragment: JsExpression) -> bool:
    return string.script is fragment.script and fragment.node in parts_of(string.node)


def _is_key(script: Script, string: Node) -> bool:
    parent = script.parent(string)
    return string in (field(parent, "key"), field(parent, "index"))


def _owner(name: JsExpression) -> JsExpression | None:
    """The object that has this property."""
    script, parent = name.script, name.script.parent(name.node)
    if parent and parent.type in ("pair", "pair_pattern", "object_assignment_pattern"):
        parent = script.parent(parent)
    if parent and parent.type == "object":
        return name.at(parent)
    if parent and parent.type == "object_pattern":
        node = field(script.parent(parent), "value")
    else:
        node = field(parent, "object")
    return name.at(node) if node else None


def takes_names(call: Node) -> bool:
    """Whether the call's name says that it is given the names of a shader's variables."""
    if not NAMING_CALL.fullmatch(called_name(call)):
        return False
    if called_name(call) not in _ALSO_OF_ELEMENTS:
        return True
    receiver = text_of(field(field(call, "function"), "object"))
    return "geo" in receiver.lower() or any(
        each.type == "new_expression" for each in arguments_of(call)[1:]
    )
