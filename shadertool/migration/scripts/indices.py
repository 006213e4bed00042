"""Widens indices whose last value, 255 or 65535, ends a primitive in WebGL 2."""

from __future__ import annotations

from shadertool.js.expression import JsExpression
from shadertool.js.script_tree import called_name, callee_of, field, text_of
from shadertool.migration import editing
from shadertool.migration.evidence import Draft

# By the kind of `Hazard`: the array and the type, each with the next wider one.
_WIDER = {
    "index 255": (("Uint8Array", "Uint16Array"), ("UNSIGNED_BYTE", "UNSIGNED_SHORT")),
    "index 65535": (("Uint16Array", "Uint32Array"), ("UNSIGNED_SHORT", "UNSIGNED_INT")),
}


def plan_indices(draft: Draft) -> None:
    """The array and its draws change together, so all of them have to be in plain sight."""
    hazards = draft.page.run.hazards if draft.page.run else []
    for kind in _WIDER.keys() & {each.kind for each in hazards}:
        (array, wider_array), (type_, wider_type) = _WIDER[kind]
        arrays = draft.origins.of_any(_index_data(draft, "bufferData"))
        draws = draft.webgl_calls("drawElements", "drawElementsInstancedANGLE")
        is_plain = all(_starts_at_zero(each, type_) for each in draws) and not _index_data(
            draft, "bufferSubData"
        )
        if not (is_plain and draws and len(arrays) == 1 and called_name(arrays[0].node) == array):
            continue
        message = f"WebGL 2 takes the {kind} to end a primitive, so use {wider_type} indices"
        edit = editing.replaced(callee_of(arrays[0].node) or arrays[0].node, wider_array)
        draft.edit("index", arrays[0], message, [edit], "seen")
        for each in (draw.arguments[2] for draw in draws):
            word = each.at(field(each.node, "property") or each.node)
            draft.replace("index", word, message, wider_type, "seen")


def _index_data(draft: Draft, name: str) -> list[JsExpression]:
    """The data of each such call that may be for indices."""
    calls = (each for each in draft.webgl_calls(name) if len(each.arguments) == 3)
    others = (e for e in calls if text_of(field(e.arguments[0].node, "property")) != "ARRAY_BUFFER")
    return [each.arguments[1 if name == "bufferData" else 2] for each in others]


def _starts_at_zero(draw: JsExpression, type_: str) -> bool:
    """An offset counts bytes, and would have to change too."""
    given = [text_of(field(each.node, "property") or each.node) for each in draw.arguments[2:4]]
    return given == [type_, "0"]
