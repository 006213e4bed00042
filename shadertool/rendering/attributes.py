"""The values of each attribute: from the scene, from the geometry, or made up."""

import re

import numpy as np

from shadertool.errors import ConfigError
from shadertool.rendering import sound
from shadertool.rendering.geometry import Array, Geometry
from shadertool.rendering.scene import Case, Sound
from shadertool.rendering.values import Slot, plain_name, seeded

_USUAL_ATTRIBUTES = {
    "normal": r"norm",
    "uv": r"uv|tex|^st$",
    "color": r"colou?r",
    "tangent": r"tangent",
    "position": r"pos|vert|point|coord",
}


def attribute_kinds(slots: list[Slot], case: Case) -> dict[str, str]:
    """Which of the geometry's arrays each attribute gets. One of them is always the position."""
    open_slots = sorted(
        slot for slot in slots if slot.name not in case.scene.attributes and slot.columns == 1
    )
    kinds = {slot.name: _kind_by_name(slot) for slot in open_slots}
    if "position" not in kinds.values():
        spare = [slot.name for slot in open_slots if not kinds[slot.name] and slot.rows > 1]
        kinds |= dict.fromkeys(
            spare[:1] or [name for name in kinds if kinds[name] == "uv"][:1], "position"
        )
    return kinds


def _kind_by_name(slot: Slot) -> str:
    name = plain_name(slot.name).replace("vertex", "vert")  # which would be taken for `tex`
    kind = next((kind for kind, form in _USUAL_ATTRIBUTES.items() if re.search(form, name)), "")
    return "" if kind == "position" and slot.rows == 1 else kind


def attribute(slot: Slot, kind: str, case: Case, geometry: Geometry) -> Array:
    count, given = len(geometry.positions), case.scene.attributes.get(slot.name)
    data: Array
    if slot.columns > 1:
        return np.tile(np.eye(4)[: slot.columns, : slot.rows].ravel(), (count, 1))
    if isinstance(given, Sound):
        row = sound.analysed(given, case.scene.time)[0]
        data = row[np.arange(count) * len(row) // count, None]
    elif given is not None:
        if np.size(given) not in (slot.rows, slot.rows * count):
            raise ConfigError(
                f"the attribute {slot}: give {slot.rows} numbers, or that many for"
                f" each of the {count} vertices"
            )
        data = np.resize(given, (count, slot.rows))
    elif (stored := _stored(slot, kind, geometry)) is not None:
        data = stored
    elif kind == "tangent":
        data = np.cross([0.001, 1, 0], geometry.attributes["normal"])
    else:
        name = re.sub("^gl_", "a_", slot.name)  # as a port calls it
        phases, uvs = 6.28 * seeded(name, 0, 4), geometry.attributes["uv"]
        data = 0.6 + 0.4 * np.sin(phases + 3 * uvs[:, [0, 1, 0, 1]])[:, : 3 if kind else 4]
    filled = np.tile([0.0, 0.0, 0.0, 1.0], (count, 1))
    filled[:, : data.shape[1]] = data
    return filled[:, : slot.rows]


def _stored(slot: Slot, kind: str, geometry: Geometry) -> Array | None:
    """The mesh's data under this name, such as `skinWeight`, or kind, such as `a_texcoord1`."""
    if kind == "position":
        return geometry.positions
    names = (slot.name.lower(), kind + slot.name[-1], kind)
    return next((geometry.attributes[each] for each in names if each in geometry.attributes), None)
