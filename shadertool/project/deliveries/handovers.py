"""The calls in which a script hands shaders to an engine."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from shadertool.extract.snippet import Container
from shadertool.formats.suffixes import format_of
from shadertool.glsl.dialects.types import Stage
from shadertool.hosts.engine_usage import ShaderSink, usages
from shadertool.js.application import specifier_of
from shadertool.js.entries import ELEMENTS, ObjectEntries, ObjectEntry, entries_of
from shadertool.js.expression import JsExpression
from shadertool.js.members import assignments_in
from shadertool.js.script import Script
from shadertool.js.script_tree import (
    CLASSES,
    FUNCTIONS,
    callee_of,
    encloses,
    field,
    method_call,
    parts_of,
    text_of,
)
from shadertool.source.excerpt import Excerpt

if TYPE_CHECKING:
    from tree_sitter import Node

_NONE, _UNKNOWN = ObjectEntries({}), ObjectEntries({}, False)
_LONGEST_ADDRESS = 200
_MOST_CHANGES = 20  # `replace` calls on one text


class SentText(NamedTuple):
    text: Excerpt
    is_altered: bool  # whether the script makes another text of it first
    value: JsExpression


class Handover:
    """One run of a call, a JSX element or a subclass."""

    def __init__(
        self, container: Container, sink: ShaderSink, call: JsExpression, subclass: Node | None
    ) -> None:
        self.container, self.sink, self.call, self.subclass = container, sink, call, subclass
        self.values = container.values

    def _argument(self, first: str) -> JsExpression | ObjectEntries:
        """An argument that is missing has no entries, and one that is lost has unknown ones."""
        call: JsExpression | None = self.call
        if first == "made":
            callee = callee_of(self.call.node)
            call, first = self.values.only(self.call.at(callee)) if callee else None, "0"
        if call and call.node.type in ELEMENTS:
            return call if first == "0" else _NONE
        if call is None or not callee_of(call.node):
            return _UNKNOWN
        arguments = call.arguments[: int(first) + 1]
        if any(each.node.type == "spread_element" for each in arguments):
            return _UNKNOWN
        return arguments[-1] if len(arguments) > int(first) else _NONE

    def at(self, path: str) -> JsExpression | ObjectEntries:
        owner, _, key = path.rpartition(".")
        if not owner:
            return self._argument(key)
        if owner == "0" and (assigned := self.assigned(key)):
            return assigned[-1].value
        entries = self.entries(owner)
        return entries.value(key) or (_NONE if entries.is_complete else _UNKNOWN)

    def entries(self, path: str) -> ObjectEntries:
        found = self.at(path) if path else _NONE
        return found if isinstance(found, ObjectEntries) else entries_of(self.values, found)

    def assigned(self, key: str) -> list[ObjectEntry]:
        """What the script later gives this property of the object that the call makes."""
        script, found = self.call.script, []
        for member in (
            self.values.members.of_class(self.subclass).get(key, ()) if self.subclass else ()
        ):
            value = member if member.type in FUNCTIONS else field(member, "value")
            found += [ObjectEntry(self.call.at(member), self.call.at(value))] if value else []
        for assignment in assignments_in([script], key):
            left, right = field(assignment.node, "left"), field(assignment.node, "right")
            if (owner := field(left, "object")) and left and right:
                runs = self.values.calls.runs(assignment)
                own = (each for each in runs if self.makes(each.at(owner)))
                found += [ObjectEntry(each.at(left), each.at(right)) for each in own][:1]
        return found

    def makes(self, owner: JsExpression) -> bool:
        """Whether the expression may be the object that this call makes."""
        if owner.node.type == "this":
            return self.subclass is not None and encloses(self.subclass, owner.node)
        if self.call.node.type in ELEMENTS:
            reference = self.entries("0").value("ref")
            held = "".join(map(text_of, parts_of(reference.node))) if reference else ""
            written = {text_of(each.node) for each in (owner, *self.values.of(owner))}
            return any(each.rstrip("!") == f"{held}.current" for each in written)
        return any(each.node == self.call.node for each in self.values.of(owner))

    def texts(self, stage: Stage) -> list[SentText]:
        """Each text that the stage may have."""
        for path in self.sink.vertex if stage == "vertex" else self.sink.fragment:
            found = self.at(path)
            if isinstance(found, JsExpression):
                if texts := [e for each in self.values.of(found) for e in self._texts_in(each)]:
                    return texts
        return []

    def _texts_in(self, value: JsExpression, changes: int = 0) -> Iterator[SentText]:
        if value.node.type == "object" or changes > _MOST_CHANGES:
            return
        receiver, method, _ = method_call(value.node)
        if receiver and method in ("replace", "replaceAll"):
            earlier = self.values.of(value.at(receiver))
            for each in earlier[:1]:  # the others are later states of one variable
                yield from self._texts_in(each, changes + 1)
            return
        text = self.container.facts.flows.text(value)
        if len(text.text) < _LONGEST_ADDRESS and format_of(text.text) == "glsl":
            file = self.container.application.fetched(text.text)
            text = Excerpt.whole(file) if file else text
        yield SentText(text, changes > 0, value)

    @cached_property
    def uniforms(self) -> ObjectEntries:
        tables = [self.entries(each) for each in self.sink.uniforms] or [_UNKNOWN]
        known = {name: entry for each in tables for name, entry in each.known.items()}
        return ObjectEntries(known, all(each.is_complete for each in tables))


def handovers_in(container: Container, sinks: Iterable[ShaderSink] = ()) -> Iterator[Handover]:
    """Where two engines have a class of one name, the one that asks for a context comes first."""
    known = sinks or (sink for usage in usages().values() for sink in usage.sinks)
    ordered = sorted(known, key=lambda sink: not sink.context)
    for script in container.application.loaded:
        taken: set[Node] = set()
        for sink in ordered:
            names = _names_for(sink, script)
            if not any(name in script.text for name in names):
                continue
            if sink.context and not any(map(script.mentions, sink.context)):
                continue
            for word in (each for name in names for each in script.words(name)):
                node, subclass = _use_of(script, word)
                is_a_tag = text_of(word)[0].islower() and sink.name[0].isupper()
                if node and text_of(word)[1:] == sink.name[1:] and is_a_tag != _is_a_tag(node):
                    continue
                if node is None or node in taken or _is_own(container, JsExpression(script, word)):
                    continue
                taken.add(node)
                container.values.renew()
                for run in container.values.calls.runs(JsExpression(script, node)):
                    yield Handover(container, sink, run, subclass)


def _names_for(sink: ShaderSink, script: Script) -> list[str]:
    """React Three Fiber writes `<shaderMaterial>` for `ShaderMaterial`."""
    names = [sink.name, sink.name[0].lower() + sink.name[1:]]
    if sink.default_of and sink.default_of in script.text:
        for statement in parts_of(script.root):
            if statement.type == "import_statement" and sink.default_of in specifier_of(statement):
                names += [text_of(each) for each in parts_of(parts_of(statement)[0])[:1]]
    return list(dict.fromkeys(names))


def _use_of(script: Script, word: Node) -> tuple[Node | None, Node | None]:
    """The call, `X.from()` or element that the word names, and the class if it is extended."""
    node, parent = word, script.parent(word)
    if parent and field(parent, "property") == word:
        node, parent = parent, script.parent(parent)
    if parent is None:
        return None, None
    if parent.type in ("class_heritage", "extends_clause"):
        subclass = next(each for each in script.above(node) if each.type in CLASSES)
        calls = map(script.call_of, script.words("super", subclass))
        return next(filter(None, calls), subclass), subclass
    if text_of(field(parent, "property")) == "from":
        node, parent = parent, script.parent(parent) or parent
    return parent if parent.type in ELEMENTS or callee_of(parent) == node else None, None


def _is_a_tag(node: Node) -> bool:
    """Whether it is an element such as `<shaderMaterial>`, and not a component or a call."""
    return node.type in ELEMENTS and text_of(field(node, "name"))[:1].islower()


def _is_own(container: Container, name: JsExpression) -> bool:
    """Whether the script itself defines a class or function of that name."""
    writes = container.values.writes(name) if name.node.type == "identifier" else []
    return any(each.site.type in (*CLASSES, *FUNCTIONS) for each in writes)
