"""The `onBeforeCompile` patches of a script, applied to the shaders of the installed three.js."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING

from shadertool.extract.delivery import Delivery
from shadertool.extract.snippet import Container, Snippet
from shadertool.glsl.dialects.types import STAGES, Stage
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.patterns import MAIN
from shadertool.hosts.chunks import Chunks
from shadertool.hosts.engine_usage import ShaderSink, usage_of
from shadertool.hosts.host import built_in
from shadertool.hosts.options import Options
from shadertool.hosts.packages import Packages
from shadertool.js.expression import JsExpression
from shadertool.js.members import assignments_in
from shadertool.js.script import Script
from shadertool.js.script_tree import FUNCTIONS, called_name, field, method_call, text_of
from shadertool.project.deliveries.finding import delivery_by
from shadertool.project.deliveries.handovers import Handover, handovers_in
from shadertool.project.deliveries.patched_text import PatchedText, Search
from shadertool.project.surroundings.engine_evidence import EngineEvidence
from shadertool.source.diagnostic import Diagnostic, fix_of
from shadertool.source.excerpt import Excerpt
from shadertool.source.spelling import nearest

if TYPE_CHECKING:
    from tree_sitter import Node

_HOOK = "onBeforeCompile"
_INCLUDE = re.compile(r"#include +<(\w+)>")
_SET_DEFINE = re.compile(r"""\.defines(?:\.|\[["'])(\w+)["'\] ]*=(?!=)""")
_SEARCHING = ("replace", "replaceAll", "includes", "indexOf", "split")
# Under these, we cannot tell which steps run together, or how often.
_FORKS = ("else_clause", "switch_case", "ternary_expression", "for_statement", "for_in_statement")

_Steps = dict[Stage, list[JsExpression]]


class Patches:
    """Puts the patched shaders among a container's snippets, in place of their pieces."""

    def __init__(self, container: Container, options: Options, packages: Packages) -> None:
        self._container, self._options, self._packages = container, options, packages
        self._host = built_in()["three"]
        self._usage = usage_of(self._host)
        self._whole = Snippet(container, Excerpt.whole(container.file), "string")
        version = packages.version_for(self._host, self._whole)
        self._chunks = Chunks(self._host, packages, container.file.path, version)
        self._searches: list[tuple[Search, str, str]] = []  # with its material's shader and name
        self.notes: list[str] = []

    def apply(self) -> list[Diagnostic]:
        found: list[Diagnostic] = []
        for script in self._container.application.own:
            for function, steps in self._patching_functions(script).items():
                self._patch(JsExpression(script, function), steps)
            found += self._missing_chunks(script)
        lines = {each.span.line for each in found}
        return found + [each for each in self._unmatched() if each.span.line not in lines]

    def _patching_functions(self, script: Script) -> dict[Node, _Steps]:
        """Each function that assigns to a stage of its parameter."""
        found: dict[Node, _Steps] = defaultdict(lambda: defaultdict(list))
        scopes = self._container.application.scopes(script)
        for stage in STAGES:
            for step in assignments_in([script], f"{stage}Shader"):
                owner = field(field(step.node, "left"), "object")
                scope = scopes.scope_of(owner) if owner and owner.type == "identifier" else None
                if scope and scope.type in FUNCTIONS:
                    found[scope][stage].append(step)
        return found

    @cached_property
    def _materials(self) -> dict[Node, list[tuple[Handover, JsExpression]]]:
        """For each function, the materials that surely get it as their hook."""
        own = (
            ShaderSink(name, "three", options="0", defines="0.defines")
            for name in self._usage.materials
        )
        found = defaultdict(list)
        for handover in handovers_in(self._container, [*own, *self._usage.sinks]):
            hook = handover.at(f"0.{_HOOK}")
            for each in handover.values.of(hook) if isinstance(hook, JsExpression) else ():
                bound = each.receiver if called_name(each.node) == "bind" else None
                for function in handover.values.of(bound or each):
                    found[function.node].append((handover, function))
        return found

    def _patch(self, function: JsExpression, steps: _Steps) -> None:
        users = {each.sink.name: (each, run) for each, run in self._materials[function.node]}
        if users.keys() - self._usage.materials.keys():
            return  # it changes a shader of the script's own
        if not self._chunks.is_installed:
            if function.script.mentions(_HOOK):
                place = f"{function.span.file.path}:{function.span.line}"
                self.notes.append(f"{place}: install three.js to have this patch checked")
            return
        for handover, run in users.values() or [(None, function)]:
            stages = [
                self._patched(function, [run.at(e.node) for e in steps[stage]], stage, handover)
                for stage in STAGES
                if steps[stage]
            ]
            self._container.snippets += filter(None, stages)
            if len(stages) == 2 and stages[0] and stages[1] and handover:
                self._container.pairs.append((stages[0], stages[1]))

    def _patched(
        self,
        function: JsExpression,
        steps: list[JsExpression],
        stage: Stage,
        material: Handover | None,
    ) -> Snippet | None:
        """An unknown material is taken for the first in which each `replace` finds its text."""
        forks = {kind for each in steps for kind in _around(each, function.node)}
        is_shared = _hands_on(function, steps[0])
        for name in [material.sink.name] if material else self._usage.materials:
            shaders = (
                self._chunks.named(f"{each}_{stage[:4]}") for each in self._usage.materials[name]
            )
            if not (base := next(filter(None, shaders), None)):
                continue
            text = PatchedText(self._container, steps, base.excerpt.text, self._chunks)
            if material or (text.searches and all(each.is_found for each in text.searches)):
                break
        else:
            return None
        if material and not is_shared and text.is_followed:
            # Where the script chooses among steps, only the engine's own text is surely there.
            sure = (e for e in text.searches if not forks or e.text not in base.excerpt.text)
            self._searches += [(each, base.excerpt.text, f"{name}'s {stage}") for each in sure]
        if not MAIN.search(text.result.text):
            return None
        container = self._container
        container.snippets[:] = [
            each
            for each in container.snippets
            if each.patched or not (each.expression and _is_among(each.expression, text.strings))
        ]
        snippet = Snippet(container, text.result, "string", f"{stage}Shader", stage)
        snippet.expression, snippet.patched = steps[-1], text.anchor.span
        is_hook = material is not None or self._is_a_hook(function)
        is_open = is_shared or not is_hook or not forks <= {"if_statement"}
        snippet.is_spliced = is_open or not text.is_followed
        place = f"{function.span.file.path}:{function.span.line}"
        delivery = Delivery("three", _HOOK, place, stage, True, {}, False)
        if material:
            delivery = delivery_by(material, stage)
        has_all_defines = delivery.has_all_defines or not function.script.mentions("defines")
        set_later = dict.fromkeys(_SET_DEFINE.findall(function.script.text), UNKNOWN)
        snippet.delivery = delivery._replace(
            is_exact=True,
            defines={**set_later, **self._usage.material_defines.get(name, {}), **delivery.defines},
            has_all_defines=has_all_defines,
            is_guessed=not material or bool(forks),
        )
        return snippet

    def _is_a_hook(self, function: JsExpression) -> bool:
        """Whether it is written as some material's hook, and so is no helper of one."""
        holder = function.script.parent(function.node)
        target = field(holder, "left") or field(holder, "key") or field(function.node, "name")
        return text_of(target).endswith(_HOOK)

    def _unmatched(self) -> Iterator[Diagnostic]:
        """One function may patch several materials, and be meant to change only some."""
        found = {search.sought.node for search, _, _ in self._searches if search.is_found}
        for search, shader, name in self._searches:
            if search.sought.node in found or self._has_a_fallback(
                search.sought.script, search.text
            ):
                continue
            found.add(search.sought.node)
            sought = " ".join(search.text.split())
            message = f"{name} shader has no `{sought[:60]}`, so this `replace` does nothing"
            yield Diagnostic(
                "unmatched-patch",
                message,
                search.sought.span,
                self._advice(search, shader),
                severity="warning",
            )

    def _advice(self, search: Search, shader: str) -> str:
        included = _INCLUDE.findall(shader)
        if chunk := _INCLUDE.search(search.text):
            meant = nearest(chunk[1], included)
            return f"did you mean `{meant}`?" if meant else "look for a line that this shader has"
        for name in included:
            if (piece := self._chunks.named(name)) and search.text.strip() in piece.excerpt.text:
                return f"it is in `#include <{name}>`, which is not expanded yet; replace that line"
        return "the text has to match exactly, blanks too"

    def _has_a_fallback(self, script: Script, text: str) -> bool:
        """Whether the script also looks for the chunk's new name, and so serves both versions."""
        chunk = _INCLUDE.search(text)
        missing = self._chunks.missing(chunk[1], takes_old_names=False) if chunk else None
        if not (missing and missing.is_renamed):
            return False
        return any(
            _is_sought(script, script.node_at(at))
            for at in script.offsets(f"#include <{missing.meant}>")
        )

    def _missing_chunks(self, script: Script) -> Iterator[Diagnostic]:
        """Every chunk that a string names is looked up, even if its patch cannot be followed."""
        evidence = EngineEvidence(self._whole, self._host, self._options, self._packages.workspace)
        for line in _INCLUDE.finditer(script.text):
            node = script.node_at(line.start())
            before = script.text[max(node.start_byte, line.start() - 200) : line.start()]
            if node.type != "string_fragment" or "//" in before.rpartition("\n")[2]:
                continue
            is_sought = _is_sought(script, node)
            missing = self._chunks.missing(line[1], takes_old_names=not is_sought)
            if not missing or (is_sought and self._has_a_fallback(script, line[0])):
                continue
            edit = script.excerpt.edit(*line.span(1), missing.meant) if missing.meant else None
            fix = fix_of(f"write `{missing.meant}`", edit, safe=missing.is_renamed)
            span = script.excerpt.span(*line.span())
            found = Diagnostic("missing-include", missing.message, span, fix=fix, subject=line[1])
            if evidence.registers(found):
                continue
            if is_sought:  # the program runs on without the patch
                is_error = self._options.host_version or (missing.meant and not missing.is_renamed)
                found = found._replace(
                    rule="unmatched-patch",
                    hint="until then, this search finds nothing",
                    severity="error" if is_error else "warning",
                )
            yield found


def _is_sought(script: Script, fragment: Node) -> bool:
    string = script.with_quotes(fragment)
    call = script.call_given(string)
    _, method, arguments = method_call(call) if call else (None, "", [])
    return method in _SEARCHING and arguments[0] == string


def _is_among(expression: JsExpression, strings: set[Node]) -> bool:
    node = expression.node
    return any(node.start_byte <= each.start_byte < node.end_byte for each in strings)


def _around(step: JsExpression, function: Node) -> Iterator[str]:
    """The kinds of choice, loop and inner function that decide whether a step runs."""
    for each in takewhile(lambda node: node != function, step.script.above(step.node)):
        if each.type in (*_FORKS, *FUNCTIONS, "if_statement"):
            yield each.type


def _hands_on(function: JsExpression, step: JsExpression) -> bool:
    """Whether another function gets the shader too, and so may change it."""
    script, name = function.script, text_of(field(field(step.node, "left"), "object"))
    calls = filter(None, map(script.call_given, script.words(name, function.node)))
    return any(called_name(each) not in ("log", "push", "add", "set") for each in calls)
