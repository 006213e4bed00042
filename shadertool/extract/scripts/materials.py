"""Objects that hold both stages of a program, as the options of an engine's material do."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from shadertool.extract.snippet import Snippet
from shadertool.formats.stage_names import stage_by_name
from shadertool.js.entries import ObjectEntries, entries_of, literal_text
from shadertool.js.expression import JsExpression
from shadertool.js.script import Script
from shadertool.js.script_tree import (
    called_name,
    key_of,
    parts_of,
    properties_of,
    text_of,
)
from shadertool.js.values import Values

if TYPE_CHECKING:
    from tree_sitter import Node

STAGE_KEYS = (
    ("vertexShader", "fragmentShader"),
    ("vertex", "fragment"),
    ("vert", "frag"),
    ("vs", "fs"),
)


class Material(NamedTuple):
    table: JsExpression  # an object literal, or an element of JSX
    keys: tuple[str, str]
    properties: dict[str, JsExpression]

    @property
    def stages(self) -> list[JsExpression | None]:
        return [self.properties.get(key) for key in self.keys]

    @property
    def constructor(self) -> str:
        """The class that it is handed to."""
        script, node, _ = self.table
        if node.type != "object":
            tag = text_of(node.child_by_field_name("name"))
            return tag[:1].upper() + tag[1:]  # `<shaderMaterial>` makes a `ShaderMaterial`
        above = script.above(node)
        arguments, call = next(above, None), next(above, None)
        is_new = arguments and call and call.type == "new_expression"
        return called_name(call) if call and is_new else ""


def materials_in(script: Script) -> Iterator[Material]:
    """Each object that has a key for a stage, in the order of the text."""
    words = (word for keys in STAGE_KEYS for key in keys for word in script.words(key))
    tables = {table for word in words if (table := _table_with_key(script, word))}
    for node in sorted(tables, key=lambda each: each.start_byte):
        properties = {name: JsExpression(script, value) for name, value in _values_in(node)}
        for keys in STAGE_KEYS:
            if not properties.keys().isdisjoint(keys):
                yield Material(JsExpression(script, node), keys, properties)


def _table_with_key(script: Script, word: Node) -> Node | None:
    if word.type == "shorthand_property_identifier":
        return script.parent(word)
    key = script.with_quotes(word)
    entry = script.parent(key)
    if entry and entry.type in ("pair", "jsx_attribute") and entry.named_children[0] == key:
        return script.parent(entry)
    return None


def _values_in(table: Node) -> Iterator[tuple[str, Node]]:
    yield from ((name, value) for name, (_, value) in properties_of(table).items())
    if table.type != "object":
        for each in parts_of(table):
            if each.type == "jsx_attribute" and len(parts := parts_of(each)) == 2:
                inside = parts_of(parts[1]) if parts[1].type == "jsx_expression" else [parts[1]]
                yield from ((key_of(parts[0]), value) for value in inside[:1])


def describe(
    script: Script, values: Values, snippets: Mapping[Node, Snippet]
) -> list[tuple[Snippet, Snippet]]:
    """Gives snippets the stage, class and defines of their material, and returns the pairs."""
    pairs: dict[tuple[Snippet, Snippet], None] = {}
    for material in materials_in(script):
        vertex, fragment = (_snippet_of(each, values, snippets) for each in material.stages)
        for snippet, key in zip((vertex, fragment), material.keys, strict=True):
            if snippet:
                snippet.label = stage_by_name(key)
                snippet.constructor = material.constructor
                table = material.properties.get("defines")
                snippet.defines = defines_in(entries_of(values, table), values) if table else {}
        if vertex and fragment:
            pairs[vertex, fragment] = None
    return list(pairs)


def _snippet_of(
    value: JsExpression | None, values: Values, snippets: Mapping[Node, Snippet]
) -> Snippet | None:
    node = values.constant_or_own(value) if value else None
    return snippets.get(node) if node else None


def defines_in(table: ObjectEntries, values: Values) -> dict[str, str]:
    """JavaScript writes the number 1.0 as `1`, and three.js leaves out what is `false`."""
    texts = {name: literal_text(values, each.value) for name, each in table.known.items()}
    return {name: text for name, text in texts.items() if name.isidentifier() and text != "false"}
