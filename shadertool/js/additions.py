"""What a script may add to shaders or replace in them, in ways that we do not follow."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from shadertool.formats.conventions import Conventions
from shadertool.js.script import Script
from shadertool.js.script_tree import (
    STRINGS,
    arguments_of,
    called_name,
    field,
    is_sum,
    key_of,
    parts_of,
    text_of,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_LONGEST_PLACEHOLDER = 60


def replaced_in(script: Script) -> Iterator[str]:
    """The texts that it looks for with `replace` or `split`."""
    for method in ("replace", "replaceAll", "split"):
        for call in script.calls(method):
            for sought in arguments_of(call)[:1]:
                pattern = _pattern_of(script, sought)
                text = re.sub(r"\\[bs][*+]?|\\", "", pattern)
                if text and 2 <= len(pattern) <= _LONGEST_PLACEHOLDER:
                    yield text


def _pattern_of(script: Script, node: Node) -> str:
    if called_name(node) == "RegExp" and arguments_of(node):
        node = arguments_of(node)[0]
    while is_sum(node):
        node = parts_of(node)[0]
    if node.type in STRINGS:
        return script.source(node)[1:-1]
    pattern = field(node, "pattern") if node.type == "regex" else None
    return script.source(pattern) if pattern else ""


def defined_in(script: Script) -> Iterator[str]:
    """The names in `defines: { NAME: ... }`, `defines.NAME` and `defines["NAME"]`."""
    for word in script.words("defines"):
        node, parent = word, script.parent(word)
        if parent and (word.type == "string_fragment" or field(parent, "property") == word):
            node, parent = parent, script.parent(parent)
        if parent is None:
            continue
        if field(parent, "object") == node:
            yield key_of(field(parent, "property") or field(parent, "index"))
            continue
        for value in parts_of(parent)[1:]:  # of a property, a variable or a call
            yield from _keys_in(value)


def _keys_in(value: Node) -> Iterator[str]:
    if value.type == "object":
        for entry in parts_of(value):
            yield from re.findall(r"\w+", text_of(field(entry, "key") or entry))
    elif value.type in STRINGS:
        yield from re.findall(r"\w+", text_of(value))
    elif value.type in ("jsx_expression", "array", "call_expression", "arguments"):
        for each in parts_of(value):
            yield from _keys_in(each)


def supplied_in(script: Script, conventions: Conventions) -> Iterator[str]:
    """What the add-ons that the script mentions declare for its shaders."""
    for add_on in conventions.add_ons:
        if script.mentions(add_on.name):
            yield from add_on.supplies
            for method in add_on.naming_calls:
                for call in script.calls(method.rpartition(".")[2]):
                    yield from (key_of(e) for e in arguments_of(call)[:1] if e.type in STRINGS)
