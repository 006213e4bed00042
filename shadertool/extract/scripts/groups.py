"""The shaders that a script hands on together: to one program, one call or one material."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from shadertool.extract.scripts.deliveries import HeldShader, mention_of
from shadertool.extract.scripts.materials import materials_in
from shadertool.extract.snippet import Container
from shadertool.formats.stage_names import stage_by_name
from shadertool.formats.suffixes import SHADER_SUFFIXES, format_of
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.js import holders
from shadertool.js.application import specifier_of
from shadertool.js.expression import JsExpression
from shadertool.js.script import Script
from shadertool.js.script_tree import (
    FUNCTIONS,
    NAMES,
    STRINGS,
    called_name,
    callee_of,
    field,
    is_sum,
    method_call,
    parts_of,
    text_of,
)
from shadertool.js.texts import TRIMS
from shadertool.source.excerpt import Excerpt

if TYPE_CHECKING:
    from tree_sitter import Node

_TEXT_PROPERTIES = (
    *("text", "textContent", "innerHTML", "innerText", "html", "firstChild", "nodeValue", "data"),
    *("replace", "replaceAll", "join", "then", "default", *TRIMS),
)
_MOST_ITEMS = 12  # a longer list is a collection, not a program
_MOST_HOPS = 3  # from a shader's text to a variable that holds something made of it
_MOST_NESTING = 6
_LONGEST_ADDRESS = 200


class ShaderGroup(NamedTuple):
    items: list[list[HeldShader]]  # for each argument or property, the shaders that it may be
    is_linked: bool = False  # whether we see them attached to one program
    is_material: bool = False  # its items are the vertex and the fragment shader, in this order


class Groups:
    def __init__(self, container: Container) -> None:
        self._container, self._application = container, container.application
        self._facts, self._values = container.facts, container.values
        self._mentions: dict[JsExpression, list[HeldShader]] = {}
        self._texts: dict[HeldShader, Excerpt] = {}

    def __iter__(self) -> Iterator[ShaderGroup]:
        self._values.renew()
        for script in self._application.loaded:
            for material in materials_in(script):
                if all(material.stages):
                    items = [self._held_by(each) for each in material.stages if each]
                    yield ShaderGroup(items, is_material=True)
            for node, near in self._lists_near_shaders(script):
                yield from self._listed(JsExpression(script, node), near)
        if self._application.calls_webgl:
            yield from self._linked()

    def made_into(self, program: JsExpression) -> tuple[list[Excerpt], str]:
        """The two shaders that were handed to the function that made a program, and its name."""
        call: JsExpression | None = program
        if program.node.type == "member_expression" and (owner := field(program.node, "object")):
            is_program = text_of(field(program.node, "property")) == "program"
            call = self._values.only(program.at(owner)) if is_program else None
        while call and callee_of(call.node):
            items = [self._held_by(each) for each in self._values.flattened(call.arguments)]
            mentions = [each for item in items for each in item]
            if len(mentions) == 2 and all(len(each) < 2 for each in items):
                if not any(each.is_altered for each in mentions):
                    return [self._texts[each] for each in mentions], called_name(call.node)
            call = call.frame.call if call.frame and not mentions else None
        return [], ""

    def _linked(self) -> Iterator[ShaderGroup]:
        for sources in self._facts.programs.values():
            items: dict[JsExpression, list[HeldShader]] = {}
            for source in sources:
                whole = self._mention(source.text)
                found = whole or _altered(self._held_by(source.call.arguments[1]))
                items.setdefault(source.call, []).extend(found)
            yield ShaderGroup(list(items.values()), is_linked=True)

    def _listed(self, together: JsExpression, near: set[Node]) -> Iterator[ShaderGroup]:
        """`near` are the items that mention a shader. The other stage may come from outside."""
        # What another list in it holds is a group of its own.
        nodes = [each for each in parts_of(together.node) if each.type != "array"]
        sites = {each: self._site_of(together.at(each)) for each in nodes if each not in near}
        nodes = [each for each in nodes if each in near or sites[each]]
        if len(nodes) < 2:
            return
        has_parameter = "formal_parameters" in sites.values()
        for run in self._values.calls.runs(together) if has_parameter else [together]:
            items = (self._held_by(run.at(each)) for each in nodes)
            yield ShaderGroup([each for each in items if each])

    def _site_of(self, item: JsExpression) -> str:
        """The kind of node that declares a parameter, an import or a part of an import."""
        name = field(item.node, "object") or item.node
        writes = self._values.writes(item.at(name)) if name.type in NAMES else []
        kind = writes[0].site.type if len(writes) == 1 else ""
        is_parameter = kind == "formal_parameters" and name == item.node
        return kind if is_parameter or "import" in kind else ""

    def _lists_near_shaders(self, script: Script) -> list[tuple[Node, set[Node]]]:
        """The arguments and arrays around each mention of a shader, or of what is made of one."""
        found: dict[Node, set[Node]] = {}
        seen: set[str] = set()
        level = list(self._seeds(script))
        for _ in range(_MOST_HOPS):
            names = set()
            for node in level:
                for parent in script.above(node):
                    if parent.type in FUNCTIONS or parent.type.endswith("statement"):
                        break
                    if field(parent, "object") == node and not _gives_text(parent):
                        break  # some other property, as in `program.uniforms`
                    if parent.type in ("arguments", "array"):
                        if 2 <= len(parts_of(parent)) <= _MOST_ITEMS:
                            found.setdefault(parent, set()).add(node)
                    elif parent.type in holders.NAMING:
                        names.add(holders.name_given(node, parent))
                        break
                    node = parent
            level = [word for name in names - seen for word in script.words(name)]
            seen |= names
        return sorted(found.items(), key=lambda each: each[0].start_byte)

    def _seeds(self, script: Script) -> Iterator[Node]:
        for snippet in self._container.snippets:
            if snippet.expression and snippet.expression.script is script:
                yield snippet.expression.node
            elif snippet.name:
                yield from script.words(snippet.name)
                yield from script.words(f"#{snippet.name}")
        for suffix in SHADER_SUFFIXES:
            for quote in "'\"`":
                yield from map(script.node_at, script.offsets(suffix + quote))
        if "import" in script.text:
            for statement in parts_of(script.root):
                if statement.type == "import_statement":
                    is_shader = any(each in specifier_of(statement) for each in SHADER_SUFFIXES)
                    for name in _imported_names(statement):
                        if is_shader or stage_by_name(name):
                            yield from script.words(name)

    def _held_by(self, expression: JsExpression, depth: int = 0) -> list[HeldShader]:
        """The shaders that it is, names, or is made of."""
        if expression not in self._mentions:
            self._mentions[expression] = []  # for a value that is made of itself
            values = self._values.of(expression) if depth < _MOST_NESTING else []
            found = (each for value in values for each in self._in_value(value, depth + 1))
            self._mentions[expression] = list(dict.fromkeys(found))
        return self._mentions[expression]

    def _in_value(self, value: JsExpression, depth: int) -> list[HeldShader]:
        node = value.node
        if node.type in FUNCTIONS or node.type in ("object", "array"):
            return []
        text = self._facts.flows.text(value)
        if found := self._mention(text) or self._named_by(text.text):
            return found
        if is_sum(node) or node.type in STRINGS or node.type == "augmented_assignment_expression":
            parts = [
                parts_of(e)[0] if e.type == "template_substitution" and parts_of(e) else e
                for e in parts_of(node)
            ]
            return _altered(self._held_by_any([value.at(each) for each in parts], depth))
        if _gives_text(node) and (owner := field(node, "object")):
            return _altered(self._held_by(value.at(owner), depth))
        if not callee_of(node):
            return []
        if method_call(node)[1] in ("replace", "replaceAll") and value.receiver:
            return _altered(self._held_by(value.receiver, depth))
        found = self._held_by_any(value.arguments, depth)
        if not found and value.frame and method_call(node)[1] == "createShader":
            found = self._held_by_any(list(value.frame.arguments), depth)  # of its helper
        return found if len(found) == 1 else []

    def _held_by_any(self, expressions: list[JsExpression], depth: int) -> list[HeldShader]:
        return list(dict.fromkeys(m for each in expressions for m in self._held_by(each, depth)))

    def _mention(self, text: Excerpt) -> list[HeldShader]:
        found = mention_of(text, self._container.conventions)
        if found:
            self._texts[found] = text
        return [found] if found else []

    def _named_by(self, name: str) -> list[HeldShader]:
        """The shader in the element of that id, or in the file at that address."""
        if len(name) > _LONGEST_ADDRESS or UNKNOWN in name:
            return []
        if element := self._application.elements.get(name.removeprefix("#")):
            return self._mention(element)
        file = self._application.fetched(name) if format_of(name) == "glsl" else None
        return self._mention(Excerpt.whole(file)) if file else []


def _gives_text(member: Node) -> bool:
    return text_of(field(member, "property")) in _TEXT_PROPERTIES


def _altered(mentions: list[HeldShader]) -> list[HeldShader]:
    return [each._replace(is_altered=True) for each in mentions]


def _imported_names(statement: Node) -> Iterator[str]:
    waiting = parts_of(statement)[:1]
    while waiting:
        node = waiting.pop()
        if node.type == "identifier":
            yield text_of(node)
        waiting += parts_of(node)
