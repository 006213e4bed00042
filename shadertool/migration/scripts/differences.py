"""Calls that WebGL 2 takes without an error, but to another effect."""

from __future__ import annotations

from shadertool.js.expression import words_in
from shadertool.js.script import Script
from shadertool.js.script_tree import encloses, field, operator_of, text_of
from shadertool.migration.evidence import Draft
from shadertool.migration.plan import Remark
from shadertool.migration.scripts.bindings import Event, events_of

# By the kind of `Hazard` that a run reports.
HAZARDS = {
    "index 255": "WebGL 2 takes the 8-bit index 255 to end a primitive, and this draw uses it;"
    " use a Uint16Array and UNSIGNED_SHORT",
    "index 65535": "WebGL 2 takes the 16-bit index 65535 to end a primitive, and this draw uses it;"
    " use a Uint32Array and UNSIGNED_INT",
    "depth-stencil": "in WebGL 2, DEPTH_STENCIL_ATTACHMENT also sets DEPTH_ATTACHMENT and"
    " STENCIL_ATTACHMENT; empty an attachment before you fill another",
}
_ALSO_EMPTIES = {
    "DEPTH_STENCIL_ATTACHMENT": ("DEPTH_ATTACHMENT", "STENCIL_ATTACHMENT"),
    "DEPTH_ATTACHMENT": ("DEPTH_STENCIL_ATTACHMENT",),
    "STENCIL_ATTACHMENT": ("DEPTH_STENCIL_ATTACHMENT",),
}
_SHORT_NAMES = (
    "this gives the context's calls other names, and WebGL 2 has more calls, which may take them"
)


def doubt_differences(draft: Draft, scripts: list[Script]) -> None:
    """Looks for these differences in code that did not run. In the rest, the run has looked."""
    _doubt_emptied_attachments(draft, scripts)
    _doubt_short_names(draft, scripts)


def _doubt_emptied_attachments(draft: Draft, scripts: list[Script]) -> None:
    calls = draft.webgl_calls("framebufferRenderbuffer", "framebufferTexture2D")
    filled: set[str] = set()
    emptied: list[tuple[Event, str]] = []
    for event in events_of(draft, [e for e in calls if e.script in scripts and e.arguments[3:]]):
        points, images = (
            draft.origins.of_any(draft.values.of(event.call.arguments[at])) for at in (1, 3)
        )
        names = [text_of(field(each.node, "property")) for each in points]
        if images:
            filled.update(names)
        else:
            emptied += [(event, name) for name in names]
    for event, name in emptied:
        if not (event.has_run or filled.isdisjoint(_ALSO_EMPTIES.get(name, ()))):
            draft.doubt_at(Remark.at(event.chain[0].span, HAZARDS["depth-stencil"]))


def _doubt_short_names(draft: Draft, scripts: list[Script]) -> None:
    """Finds loops such as `for (name in gl) gl[shorten(name)] = gl[name]`."""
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
