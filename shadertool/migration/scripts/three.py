"""three.js makes the context and writes `#version` itself, when a material has `glslVersion`."""

from __future__ import annotations

import re
from collections.abc import Collection, Container
from typing import NamedTuple

from shadertool.app.tracing import Tracer
from shadertool.glsl.dialects.types import Stage
from shadertool.glsl.patterns import MAIN
from shadertool.hosts.host import built_in
from shadertool.hosts.packages import Packages, version_in_address
from shadertool.js.expression import JsExpression, calls_in, words_in
from shadertool.js.script import Script
from shadertool.js.script_tree import (
    called_name,
    callee_of,
    encloses,
    field,
    parts_of,
    properties_of,
    text_of,
)
from shadertool.migration import editing
from shadertool.migration.evidence import Draft
from shadertool.migration.page import Page
from shadertool.migration.plan import Remark, where
from shadertool.migration.shaders.assemblies import Assembly, assembled, pair_all
from shadertool.source.text import Edit

FIRST_WITH_GLSL_VERSION = 120
_HOSTS = {"ShaderMaterial": "three", "RawShaderMaterial": "three-raw"}
_RENDERERS = ("WebGLRenderer", "WebGL1Renderer")
_STAGES: dict[str, Stage] = {"vertexShader": "vertex", "fragmentShader": "fragment"}


class ThreeMaterial(NamedTuple):
    call: JsExpression
    options: JsExpression
    shaders: list[Assembly]  # empty if one of them is out of sight


def _constructions(scripts: list[Script], names: Collection[str]) -> list[JsExpression]:
    return [each for each in calls_in(scripts, *names) if each.node.type == "new_expression"]


def is_in_use(page: Page) -> bool:
    return bool(_constructions(page.scripts, (*_HOSTS, *_RENDERERS)))


def upgrade_needed(page: Page) -> Remark | None:
    uses = _constructions(page.scripts, (*_HOSTS, *_RENDERERS))
    revision = _revision(page) if uses else None
    if revision is None or revision >= FIRST_WITH_GLSL_VERSION:
        return None
    message = (
        f"upgrade three.js first: this is r{revision}, and materials have `glslVersion`"
        f" from r{FIRST_WITH_GLSL_VERSION}"
    )
    return Remark.at(uses[0].span, message)


def _revision(page: Page) -> int | None:
    for file in page.files:
        if "WebGLRenderer" in file.text and "ShaderChunk" in file.text and len(file.text) > 100_000:
            if "glslVersion" in file.text:
                return FIRST_WITH_GLSL_VERSION
            found = re.search(r"""\bREVISION\s*[:=]\s*["'](\d+)""", file.text)
            return int(found[1]) if found else FIRST_WITH_GLSL_VERSION - 1
    texts = [page.file.text, *(each.text for each in page.scripts)]
    versions = [version_in_address("three", each) for each in texts]
    package = Packages(page.workspace).find(built_in()["three"], page.file.path)
    found = re.search(r"\b0\.(\d+)", " ".join([*versions, package.version if package else ""]))
    return int(found[1]) if found else None


def plan_renderer(draft: Draft) -> None:
    message, scripts = "use WebGLRenderer, which asks for WebGL 2", draft.page.scripts
    if _constructions(scripts, ("WebGL1Renderer",)):
        for word in words_in(scripts, "WebGL1Renderer"):
            if word.node.type != "string_fragment":
                draft.replace("three", word, message, "WebGLRenderer", "traced")


def materials_of(page: Page, tracer: Tracer) -> list[ThreeMaterial]:
    found = []
    for call in _constructions(page.scripts, _HOSTS):
        host = _HOSTS[called_name(call.node)]
        for run in page.values.calls.runs(call):
            options = page.values.only(run.arguments[0]) if run.arguments else None
            if options and options.node.type == "object":
                found.append(ThreeMaterial(call, options, _shaders(page, tracer, options, host)))
    return found


def used_elsewhere(
    page: Page, tracer: Tracer, materials: list[ThreeMaterial]
) -> dict[Assembly, str]:
    """The shaders that something without `glslVersion` may be given too, with the reason."""
    handled = {each.options.node for each in materials if each.shaders and _is_private(page, each)}
    shaders = [shader for each in materials for shader in each.shaders]
    found: dict[Assembly, str] = {}
    for script, word, _ in words_in(page.scripts, *_STAGES):
        entry = word if word.type.startswith("shorthand") else script.parent(word)
        holder = script.parent(entry)
        if entry is None or holder is None or holder in handled:
            continue
        place = where(script.span(word))
        is_assigned = field(holder, "left") == entry
        if is_assigned and text_of(entry) not in text_of(field(holder, "right")):
            found |= dict.fromkeys(shaders, f"a material is given another shader at {place}")
        elif holder.type == "object" and field(entry, "value") != word:
            value = JsExpression(script, field(entry, "value") or word)
            for text in page.facts.flows.alternatives(value):
                pieces = {each.piece for each in tracer.trace(text.text, text.span(0, 0))}
                sharing = (each for each in shaders if not pieces.isdisjoint(each.pieces))
                found |= dict.fromkeys(sharing, f"{place} uses it without a material of its own")
    return found


def _is_private(page: Page, material: ThreeMaterial) -> bool:
    """Whether nothing else gets its options, as a `ShaderPass` might, which drops `glslVersion`."""
    call, options, _ = material
    if options.script is call.script and encloses(call.node, options.node):
        return True
    name = text_of(field(options.script.parent(options.node), "name"))
    return len(words_in(page.scripts, name)) == 2


def _shaders(page: Page, tracer: Tracer, options: JsExpression, host: str) -> list[Assembly]:
    properties, stages = properties_of(options.node), []
    for key, stage in _STAGES.items():
        value = options.at(properties[key][1]) if key in properties else None
        texts = page.facts.flows.alternatives(value) if value else []
        mains = [MAIN.search(each.text) for each in texts]
        if not texts or not all(mains):
            return []
        for text, main in zip(texts, filter(None, mains), strict=True):
            stages.append(assembled(tracer, text.text, stage, text.span(*main.span())))
            stages[-1].host = host
    pair_all(stages)
    return stages


def plan_materials(
    draft: Draft, materials: list[ThreeMaterial], ported: Container[Assembly]
) -> None:
    for call, options, shaders in materials:
        if not shaders or not all(each in ported for each in shaders):
            continue
        if _revision(draft.page) is None:
            message = f"`glslVersion` needs three.js r{FIRST_WITH_GLSL_VERSION} or later"
            draft.plan.notes.append(str(Remark.at(call.span, message)))
        namespace = text_of(field(callee_of(call.node), "object"))
        edits = [] if namespace else _imported(call)
        # The constant is this text, for a script that has no way to name it.
        value = f"{namespace}.GLSL3" if namespace else "GLSL3" if edits else '"300 es"'
        if options.script is not call.script:
            edits, value = [], '"300 es"'
        edits.append(_with_version(options, value))
        message = "set `glslVersion` on the material"
        draft.edit("three", options, message, edits, "traced")


def _imported(call: JsExpression) -> list[Edit]:
    script = call.script
    names = [e for name in _HOSTS for e in script.words(name) if script.parent(e)]
    for word in sorted(names, key=lambda each: each.start_byte):
        if (parent := script.parent(word)) and parent.type == "import_specifier":
            at = word.start_byte
            is_there = any(each.start_byte < call.node.start_byte for each in script.words("GLSL3"))
            return [Edit(at, at, "" if is_there else "GLSL3, ")]
    return []


def _with_version(options: JsExpression, value: str) -> Edit:
    script, properties = options.script, properties_of(options.node)
    if "glslVersion" in properties:
        return editing.replaced(properties["glslVersion"][1], value)
    return editing.before_property(script, parts_of(options.node)[0], f"glslVersion: {value}")
