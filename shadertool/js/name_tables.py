"""The objects of a script whose keys are a shader's names, such as a material's `uniforms`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.js.expression import JsExpression, calls_in
from shadertool.js.facts import Facts
from shadertool.js.script_tree import (
    CLASSES,
    FUNCTIONS,
    arguments_of,
    called_name,
    callee_of,
    field,
    key_of,
    parts_of,
    properties_of,
    text_of,
)
from shadertool.source.excerpt import Excerpt

if TYPE_CHECKING:
    from tree_sitter import Node

# A "variable" is a uniform or an attribute. "any" may be a field or a macro too, and "code" is a
# string of GLSL that is no shader by itself.
Kind = Literal["uniform", "attribute", "variable", "varying", "field", "macro", "any", "code"]
_KEYS = ("uniforms", "attributes", "defines")
_TAKE_A_TABLE = (
    *("uniforms", "setUniforms", "setBlockUniforms"),
    *("shaderMaterial", "createBufferInfoFromArrays"),
)
_TABLE_NAME = re.compile(r"\w*Uniforms|_?uniforms?(?:[A-Z]\w*)?|attributes?|defines")
_HOLDERS = ("pair", "variable_declarator", "assignment_expression", "jsx_attribute")
_STAGE_KEY = re.compile(r"(?i)vert|frag|[vf]s$")
_TAKES_SHADERS = re.compile("Shader|Program|Mesh|Points|Line|Sprite")
_MOST_STEPS = 4  # from `mesh.material.uniforms` back to the material's options


class NameTable(NamedTuple):
    kind: Kind
    is_sure: bool  # False if it belongs to something that was made without the script's shaders
    texts: tuple[Excerpt, ...] = ()  # of its shaders; none if they are not known


def kind_of(word: str) -> Kind:
    """What a method or a table of this name is about."""
    if "uniform" in word.lower():
        return "uniform"
    if "attrib" in word.lower():
        return "attribute"
    return "macro" if word == "defines" else "variable"


class NameTables:
    def __init__(self, facts: Facts) -> None:
        self._facts, self._values = facts, facts.values

    def of(self, owner: JsExpression) -> NameTable | None:
        """The table that the object is, if it is one."""
        found = [self._table(each) for each in self._values.of(owner)]
        tables = [each for each in found if each]
        if not tables:
            return self._by_name(owner)
        is_known = all(each and each.texts for each in found)
        texts = tuple(text for each in tables for text in each.texts) if is_known else ()
        return NameTable(tables[0].kind, all(each.is_sure for each in tables), texts)

    def is_plain_object(self, owner: JsExpression) -> bool:
        """Whether the script spells it out, and it is not the value of a struct in a table."""
        values = self._values.of(owner)
        is_spelt_out = all(each.node.type in ("object", "new_expression") for each in values)
        return is_spelt_out and not any(map(self._is_inside_a_table, values))

    def literals(self) -> list[Node]:
        return [each.node for each in self._given]

    def _is_inside_a_table(self, value: JsExpression) -> bool:
        above = value.script.above(value.node)
        return any(JsExpression(value.script, each) in self._given for each in above)

    def _table(self, value: JsExpression) -> NameTable | None:
        if given := self._given.get(value._replace(frame=None)):
            return given
        if value.node.type != "object":
            return self._by_name(value)
        entries = [each for _, each in properties_of(value.node).values()]
        if any("value" in properties_of(each) for each in entries) and self._given:
            return NameTable("uniform", _is_for_uniforms(value))
        return NameTable("uniform", True) if _is_for_uniforms(value) else None

    def _by_name(self, value: JsExpression) -> NameTable | None:
        """As `material.uniforms`, wherever the material comes from."""
        name = text_of(field(value.node, "property") or value.node)
        kind = kind_of(name) if _TABLE_NAME.fullmatch(name) else None
        holder = field(value.node, "object")
        if kind is None or holder is None:
            return NameTable(kind, True) if kind else None
        makers = list(self._makers(value.at(holder), _MOST_STEPS))
        texts = [self._shaders_in(each) for each in makers]
        if makers and all(texts):
            return NameTable(kind, True, tuple(text for each in texts for text in each))
        return NameTable(kind, not any(map(self._is_ready_made, makers)))

    def _is_ready_made(self, maker: JsExpression) -> bool:
        """An engine's own effect, such as `new Water(geometry)`, has shaders that are not ours."""
        callee = callee_of(maker.node) if maker.node.type == "new_expression" else None
        if callee is None or _TAKES_SHADERS.search(called_name(maker.node)):
            return False
        classes = self._values.of(maker.at(callee))
        return not any(each.node.type in (*CLASSES, *FUNCTIONS) for each in classes)

    def _makers(self, value: JsExpression, steps: int) -> Iterator[JsExpression]:
        """What a mesh was made with, since the way to `mesh.material` is lost in the engine."""
        for each in self._values.of(value):
            owner = field(each.node, "object")
            if owner and steps:
                yield from self._makers(each.at(owner), steps - 1)
            else:
                yield each

    def _shaders_in(self, value: JsExpression, steps: int = _MOST_STEPS) -> list[Excerpt]:
        """The shaders in an object of options, or in the options that a call is given."""
        if value.node.type != "object":
            arguments = self._values.of_any(value.arguments) if steps else []
            return [text for each in arguments for text in self._shaders_in(each, steps - 1)]
        texts = [
            text
            for key, (_, node) in properties_of(value.node).items()
            if _STAGE_KEY.match(key) and node.type not in ("true", "false")
            for text in self._facts.flows.alternatives(value.at(node))
        ]
        return [] if any(each.text == UNKNOWN for each in texts) else texts

    @cached_property
    def _given(self) -> dict[JsExpression, NameTable]:
        """The literals that are handed over as tables."""
        found: dict[JsExpression, NameTable] = {}
        for use, table in self._uses():
            for each in self._values.of(use):
                if each.node.type == "object":
                    known = found.setdefault(each._replace(frame=None), table)
                    texts = known.texts + table.texts if known.texts and table.texts else ()
                    found[each._replace(frame=None)] = table._replace(texts=texts)
        return found

    def _uses(self) -> Iterator[tuple[JsExpression, NameTable]]:
        for script in self._facts.application.scripts:
            for key in _KEYS:
                for word in script.words(key):
                    yield from self._under_key(JsExpression(script, word), kind_of(key))
            for call in calls_in([script], *_TAKE_A_TABLE):
                for argument in call.arguments:
                    yield argument, NameTable(kind_of(called_name(call.node)), True)

    def _under_key(self, key: JsExpression, kind: Kind) -> Iterator[tuple[JsExpression, NameTable]]:
        for holder in list(key.script.above(key.node))[:4]:
            if entry := properties_of(holder).get(text_of(key.node)):
                if key.node in (entry[0], *parts_of(entry[0])):
                    texts = tuple(self._shaders_in(key.at(holder)))
                    yield key.at(entry[1]), NameTable(kind, True, texts)
                return
            if holder.type == "jsx_attribute":
                yield key.at(parts_of(holder)[-1]), NameTable(kind, True)
                return


def _is_for_uniforms(literal: JsExpression) -> bool:
    """Whether it is, perhaps through a call such as `useMemo`, what a name like `uniforms` gets."""
    for each in literal.script.above(literal.node):
        if each.type in _HOLDERS:
            return key_of(parts_of(each)[0]).lower().endswith("uniforms")
        if each.type in ("object", "expression_statement") or _is_named_function(each):
            return False
        if each.type == "call_expression" and called_name(each) == "assign":
            return text_of(arguments_of(each)[0]).lower().endswith("uniforms")
    return False


def _is_named_function(node: Node) -> bool:
    return node.type in FUNCTIONS and node.type != "arrow_function"
