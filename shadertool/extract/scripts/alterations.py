"""What a script does to a shader's text between the place where it is written and the compiler."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from shadertool.extract.snippet import Container
from shadertool.js.expression import JsExpression, calls_in
from shadertool.js.script_tree import (
    FUNCTIONS,
    called_name,
    encloses,
    field,
    key_of,
    method_call,
)
from shadertool.source.text import Span

if TYPE_CHECKING:
    from tree_sitter import Node

_ALTERING_METHODS = (
    *("slice", "substring", "substr", "replace", "replaceAll", "split"),
    *("toLowerCase", "toUpperCase", "padStart"),
)


class Alteration(NamedTuple):
    span: Span
    what: str  # as in "the script ... "


class Alterations:
    """A shader is known by its text."""

    def __init__(self, container: Container) -> None:
        self._container, self._facts = container, container.facts

    def changing(self, shader: str) -> Iterator[Alteration]:
        """The calls that make another text of it, unless we see that none reaches the compiler."""
        shader, sources = shader.strip(), self._facts.sources
        is_followed = sources and all(each.is_exact for each in sources)
        if not (is_followed and any(shader in each.text.text for each in sources)):
            yield from (alteration for text, alteration in self._changed if shader in text)
        yield from (alteration for text, alteration in self._tagged if shader in text)

    def prefixing(self, shader: str) -> Iterator[Alteration]:
        """Where text is put in front of it, in a string or on the way to `shaderSource`."""
        strings = (each for each in self._container.snippets if each.expression)
        texts = [(each.excerpt.text, each.excerpt.span(0, 0)) for each in strings]
        texts += [(each.text.text, each.call.span) for each in self._facts.sources]
        blanks = shader[: len(shader) - len(shader.lstrip())]
        for text, span in texts:
            before, found, _ = text.partition(shader.strip())
            if found and not blanks.endswith(before):
                yield Alteration(span, "puts text in front of it, where `#version` has to be")

    @cached_property
    def _altering_calls(self) -> list[JsExpression]:
        calls = calls_in(self._container.application.scripts, *_ALTERING_METHODS)
        return [each for each in calls if each.receiver and not _keeps_lines(each)]

    @cached_property
    def _changed(self) -> list[tuple[str, Alteration]]:
        """Each text that one of those calls is made on."""
        found = []
        for written in self._altering_calls:
            self._facts.values.renew()
            alteration = _alteration_by(written)
            for call in self._facts.values.calls.runs(written):
                texts = self._facts.flows.alternatives(call.receiver) if call.receiver else []
                found += [(each.text, alteration) for each in texts]
        return found

    @cached_property
    def _tagged(self) -> list[tuple[str, Alteration]]:
        """Each template whose tag is a function of the script's that has one of those calls."""
        found = []
        for snippet in self._container.snippets:
            if tag := snippet.expression and _tag_of(snippet.expression):
                functions = [e for e in self._facts.values.of(tag) if e.node.type in FUNCTIONS]
                found += [
                    (snippet.excerpt.text, _alteration_by(call))
                    for call in self._altering_calls
                    for function in functions
                    if call.script is function.script and encloses(function.node, call.node)
                ]
        return found


def _alteration_by(call: JsExpression) -> Alteration:
    name = field(field(call.node, "function"), "property") or call.node
    what = f"changes its text with `{called_name(call.node)}`, and may not do the same to its port"
    return Alteration(call.at(name).span, what)


def _tag_of(expression: JsExpression) -> JsExpression | None:
    template, tag = field(expression.node, "arguments"), field(expression.node, "function")
    return expression.at(tag) if tag and template and template.type == "template_string" else None


def _keeps_lines(call: JsExpression) -> bool:
    """Whether it only walks the lines, as code does that numbers them for an error message."""
    if called_name(call.node) != "split" or not _is_given_a_line_end(call.node):
        return False
    node = call.node
    while (outer := call.script.grandparent(node)) and method_call(outer)[0] == node:
        method = called_name(outer)
        if not (method in ("map", "forEach") or (method == "join" and _is_given_a_line_end(outer))):
            return False
        node = outer
    return True


def _is_given_a_line_end(call: Node) -> bool:
    arguments = method_call(call)[2]
    return bool(arguments) and "\\n" in key_of(arguments[0])
