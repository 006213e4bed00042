"""Calls that WebGL 2 takes without an error, but to another effect."""

from __future__ import annotations

from shadertool.js.expression import words_in
from shadertool.js.script import Script
from shadertool.js.script_tree import encloses, field, operator_of, text_of
from shadertool.migration.evidence import Draft

# By the kind of `Hazard` that a run reports.
HAZARDS = {
    "index 255": "WebGL 2 takes the 8-bit index 255 to end a primitive, and this draw uses it;"
    " use a Uint16Array and UNSIGNED_SHORT",
    "index 65535": "WebGL 2 takes the 16-bit index 65535 to end a primitive, and this draw uses it;"
    " use a Uint32Array and UNSIGNED_INT",
    "depth-stencil": "in WebGL 2, DEPTH_STENCIL_ATTACHMENT also sets DEPTH_ATTACHMENT and"
    " STENCIL_ATTACHMENT; empty an attachment before you fill another",
}
_SHORT_NAMES = (
    "this gives the context's calls other names, and WebGL 2 has more calls, which may take them"
)


def doubt_differences(draft: Draft, scripts: list[Script]) -> None:
    """For code that did not run. In the rest, the run has looked for them."""
    attachments = [
        (call, text_of(field(point.node, "property")))
        for call in draft.webgl_calls("framebufferRenderbuffer", "framebufferTexture2D")
        if call.script in scripts and len(call.arguments) >= 4
        for point in draft.origins.of(call.arguments[1])
    ]
    filled = {point for call, point in attachments if draft.origins.of(call.arguments[3])}
    for call, point in attachments:
        is_both = point == "DEPTH_STENCIL_ATTACHMENT"
        rivals = (
            {"DEPTH_ATTACHMENT", "STENCIL_ATTACHMENT"} if is_both else {"DEPTH_STENCIL_ATTACHMENT"}
        )
        is_emptied = not draft.origins.of(call.arguments[3])
        if is_emptied and point.startswith(("DEPTH", "STENCIL")) and filled & rivals:
            if not draft.has_run(call):
                draft.doubt(call, HAZARDS["depth-stencil"])
    for word in words_in(scripts, "for"):
        loop = word.script.parent(word.node)
        owner = field(loop, "right") if loop and operator_of(loop) == "in" else None
        if owner and any(draft.calls_behind(word.at(owner), "getContext")):
            stores = draft.origins.properties.computed_stores
            for store in (each for each in stores if each.owner.script is word.script):
                is_inside = loop and encloses(loop, store.owner.node)
                is_renamed = store.key and text_of(store.key.node) != text_of(field(loop, "left"))
                if is_inside and is_renamed and text_of(store.owner.node) == text_of(owner):
                    draft.doubt(store.owner, _SHORT_NAMES)
