"""What the scripts of an application ask of WebGL. Each fact is worked out when it is wanted.

A call inside a helper gives one fact for each call of the helper that we see.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from shadertool.formats.conventions import Conventions
from shadertool.glsl.dialects.types import Stage
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.js.expression import JsExpression, calls_in
from shadertool.js.flows import Flows
from shadertool.js.literals import number_text
from shadertool.js.script_tree import called_name, field, text_of
from shadertool.js.values import Values
from shadertool.source.excerpt import Excerpt

WEBGL_1_CONTEXTS = ("webgl", "experimental-webgl", "webkit-3d", "moz-webgl")
WEBGL_2_CONTEXTS = ("webgl2", "experimental-webgl2")
_STAGES: dict[str, Stage] = {"VERTEX_SHADER": "vertex", "FRAGMENT_SHADER": "fragment"}
LOOKUPS = {
    "getUniformLocation": "uniform",
    "getAttribLocation": "attribute",
    "bindAttribLocation": "attribute",
}


class GivenName(NamedTuple):
    """A string that a call is given, and the expression that makes it: most often a literal."""

    text: str
    written: JsExpression


class Request(NamedTuple):
    """A call of `getContext` or `getExtension`."""

    call: JsExpression
    names: list[GivenName]  # each that it may ask for
    is_known: bool  # False if it may also ask for others


class Source(NamedTuple):
    """A text that reaches `shaderSource`, with all that is put before and behind it."""

    call: JsExpression
    text: Excerpt  # what is not known is `UNKNOWN`
    shaders: list[JsExpression]  # what it is given to: most often one call of `createShader`
    stage: Stage | None
    is_the_only_one: bool  # False if the call is given this text or another

    @property
    def is_exact(self) -> bool:
        return UNKNOWN not in self.text.text


class Lookup(NamedTuple):
    """A call of `getUniformLocation`, `getAttribLocation` or `bindAttribLocation`."""

    call: JsExpression
    kind: str  # "uniform" or "attribute"
    name: GivenName | None  # None if it is not known

    @property
    def is_binding(self) -> bool:
        return called_name(self.call.node) == "bindAttribLocation"


class Facts:
    def __init__(self, values: Values, conventions: Conventions) -> None:
        self.application, self.values = values.application, values
        self.flows = Flows(values, conventions)
        self.values.renew()

    def calls(self, method: str, arguments: int = 0) -> Iterator[JsExpression]:
        """Each run of each `x.method(...)` that has at least so many arguments."""
        for call in self._written(method, arguments):
            yield from self.values.calls.runs(call)

    def _written(self, method: str, arguments: int) -> list[JsExpression]:
        calls = calls_in(self.application.scripts, method)
        return [each for each in calls if each.receiver and len(each.arguments) >= arguments]

    def objects(self, expression: JsExpression) -> list[JsExpression]:
        """Its values, but for the `false` or `-1` with which a helper says that it failed."""
        values = self.values.of(expression)
        return [e for e in values if e.node.type != "false" and number_text(e.node) is None]

    def names(self, expression: JsExpression) -> list[GivenName | None]:
        """Each string that it may be, with None for a value that is not known."""
        found = ((self.flows.string(each), each) for each in self.values.of(expression))
        return [None if text is None else GivenName(text, each) for text, each in found]

    def _requests(self, method: str) -> Iterator[Request]:
        for written in self._written(method, 1):
            is_literal = written.arguments[0].node.type == "string"  # so its callers do not matter
            for call in [written] if is_literal else self.values.calls.runs(written):
                names = self.names(call.arguments[0])
                yield Request(call, [each for each in names if each], None not in names)

    @cached_property
    def contexts(self) -> list[Request]:
        """The calls of `getContext` that may ask for WebGL."""
        webgl = (*WEBGL_1_CONTEXTS, *WEBGL_2_CONTEXTS)
        return [
            each
            for each in self._requests("getContext")
            if not each.is_known or any(name.text in webgl for name in each.names)
        ]

    @staticmethod
    def versions(contexts: list[Request]) -> frozenset[int]:
        """The versions of WebGL that these may ask for. Empty if that is not known."""
        if not all(each.is_known for each in contexts):
            return frozenset()
        names = {name.text for each in contexts for name in each.names}
        known = {1: WEBGL_1_CONTEXTS, 2: WEBGL_2_CONTEXTS}
        return frozenset(version for version, its in known.items() if not names.isdisjoint(its))

    @cached_property
    def extensions(self) -> list[Request]:
        return list(self._requests("getExtension"))

    def contexts_of(self, call: JsExpression) -> list[Request]:
        """Where the `gl` of `gl.method()` comes from. Empty if that is not certain."""
        makers = {each[:2] for each in self.values.of(call.receiver)} if call.receiver else set()
        if makers and makers <= {each.call[:2] for each in self.contexts}:
            return [each for each in self.contexts if each.call[:2] in makers]
        return self.contexts if self.application.is_a_whole_page else []

    @cached_property
    def sources(self) -> list[Source]:
        found = []
        for call in self.calls("shaderSource", 2):
            shaders = self.values.of(call.arguments[0])
            texts = self.flows.alternatives(call.arguments[1])
            stage = self._stage_of(shaders)
            found += [Source(call, each, shaders, stage, len(texts) == 1) for each in texts]
        return found

    def _stage_of(self, shaders: list[JsExpression]) -> Stage | None:
        if not all(is_call_of(each, "createShader") and each.arguments for each in shaders):
            return None
        kinds = self.values.of_any(each.arguments[0] for each in shaders)
        stages = {_STAGES.get(text_of(field(each.node, "property"))) for each in kinds}
        return stages.pop() if len(stages) == 1 else None

    @cached_property
    def programs(self) -> dict[JsExpression, list[Source]]:
        """Each call of `createProgram` of which we see all shaders, with their sources."""
        by_shader: dict[JsExpression, list[Source]] = {}
        for source in self.sources:
            for shader in source.shaders:
                by_shader.setdefault(shader, []).append(source)
        attached: dict[JsExpression, list[JsExpression]] = {}
        for call in self.calls("attachShader", 2):
            for program in self.objects(call.arguments[0]):
                attached.setdefault(program, []).extend(self.objects(call.arguments[1]))
        return {
            program: list({id(e): e for shader in shaders for e in by_shader[shader]}.values())
            for program, shaders in attached.items()
            if is_call_of(program, "createProgram")
            and all(is_call_of(each, "createShader") and each in by_shader for each in shaders)
        }

    @cached_property
    def lookups(self) -> list[Lookup]:
        return [
            Lookup(call, kind, name)
            for method, kind in LOOKUPS.items()
            for call in self.calls(method, 2)
            for name in self.names(call.arguments[-1])
        ]

    def sources_of(self, lookup: Lookup) -> list[Source]:
        """The sources of every program that it may look in. Empty if that is not certain."""
        programs = self.objects(lookup.call.arguments[0])
        if programs and all(each in self.programs for each in programs):
            return [source for each in programs for source in self.programs[each]]
        return []


def is_call_of(expression: JsExpression, method: str) -> bool:
    return expression.node.type == "call_expression" and called_name(expression.node) == method
