"""TWGL runs on both versions, but leaves the context's version and sized formats to its caller."""

from __future__ import annotations

from collections.abc import Iterator

from shadertool.commands.migrate.plan import Step
from shadertool.commands.migrate.scripts import editing
from shadertool.commands.migrate.scripts.registry import CONTEXT_CLASS
from shadertool.commands.migrate.scripts.textures import sized_format
from shadertool.containers.javascript.expression import Expression
from shadertool.containers.javascript.script import Script
from shadertool.containers.javascript.script_tree import callee_of, field, properties_of, text_of

_TEXTURE_OPTIONS = {
    *("target", "level", "width", "height", "src", "format", "type", "color", "auto"),
    *("min", "mag", "minMag", "wrap", "wrapS", "wrapT", "flipY", "premultiplyAlpha"),
    *("unpackAlignment", "colorspaceConversion", "attachmentPoint"),
}


def context_steps(script: Script) -> Iterator[Step]:
    message = "use twgl.getContext, which asks for WebGL 2"
    for call in script.calls("getWebGLContext"):
        name = field(callee_of(call), "property")
        if name and text_of(field(callee_of(call), "object")) == "twgl":
            yield editing.replacing("context", Expression(script, name), message, "getContext")


def texture_steps(script: Script) -> Iterator[Step]:
    if not script.words("twgl"):
        return
    for word in script.words("type"):
        entry = script.parent(word)
        table = script.parent(entry)
        options = properties_of(table) if table else {}
        if entry is None or "type" not in options or not options.keys() <= _TEXTURE_OPTIONS:
            continue
        values = {key: Expression(script, value) for key, (_, value) in options.items()}
        if name := sized_format(values.get("format"), values["type"]):
            owner = text_of(field(values["type"].node, "object"))
            context = CONTEXT_CLASS if text_of(entry).endswith(("_OES", "_WEBGL")) else owner
            edit = editing.before_property(script, entry, f"internalFormat: {context}.{name}")
            message = f"give the texture the format {name}"
            yield editing.step("texture", Expression(script, entry), message, [edit])
