"""TWGL runs on both versions, but leaves the context's version and sized formats to its caller."""

from __future__ import annotations

from collections.abc import Iterator

from shadertool.js.expression import JsExpression, calls_in
from shadertool.js.script import Script
from shadertool.js.script_tree import callee_of, field, properties_of, text_of
from shadertool.migration import editing
from shadertool.migration.evidence import Draft
from shadertool.migration.scripts.registry import CONTEXT_CLASS
from shadertool.migration.scripts.textures import sized_format

_TAKE_TEXTURE_OPTIONS = (
    *("createTexture", "createTextures", "setTextureFromArray", "setEmptyTexture", "resizeTexture"),
    *("setTextureFromElement", "createFramebufferInfo", "resizeFramebufferInfo"),
)


def plan_twgl(draft: Draft, scripts: list[Script]) -> None:
    message = "use twgl.getContext, which asks for WebGL 2"
    for call in _calls(scripts, "getWebGLContext"):
        if name := field(callee_of(call.node), "property"):
            draft.replace("context", call.at(name), message, "getContext", "traced")
    given = draft.origins.of_any(
        e for call in _calls(scripts, *_TAKE_TEXTURE_OPTIONS) for e in call.arguments
    )
    for options in dict.fromkeys(
        [*given, *draft.origins.of_any(draft.origins.properties.elements(given))]
    ):
        _plan_format(draft, options)


def _calls(scripts: list[Script], *names: str) -> Iterator[JsExpression]:
    for call in calls_in(scripts, *names):
        if call.receiver and text_of(call.receiver.node) == "twgl":
            yield call


def _plan_format(draft: Draft, table: JsExpression) -> None:
    script, options = table.script, properties_of(table.node)
    if "type" not in options or "internalFormat" in options:
        return
    values = {key: table.at(value) for key, (_, value) in options.items()}
    entry = script.parent(options["type"][0])
    if entry and (name := sized_format(values.get("format"), values["type"])):
        owner = text_of(field(values["type"].node, "object"))
        context = CONTEXT_CLASS if text_of(entry).endswith(("_OES", "_WEBGL")) else owner
        edit = editing.before_property(script, entry, f"internalFormat: {context}.{name}")
        draft.edit(
            "texture", table.at(entry), f"give the texture the format {name}", [edit], "traced"
        )
