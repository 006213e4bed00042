"""The value of each uniform and attribute: from the scene, from its name, or made up.

Made-up values depend only on the name. Stored goldens rely on them, so they never change.
"""

import re
from collections.abc import Iterator, Mapping
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

from shadertool.errors import ConfigError
from shadertool.rendering import sound
from shadertool.rendering.geometry import Array, Geometry
from shadertool.rendering.scene import Case, Sound, colour

_USUAL_NAMES = {
    "delta": r"(time)?delta(time)?|dt",
    "time": r"(global|elapsed|current|shader|total)?(time|seconds|clock)(seconds|sec)?|t",
    "texel": r"(texel|pixel)(size)|inv(erse)?(resolution|size)",
    "resolution": r".*resolution|res|(screen|canvas|window|viewport)(size)?",
    "mouse": r"mouse(pos(ition)?)?",
    "frame": r"frame(count|number)?",
    "aspect": r"aspect(ratio)?",
}
_USUAL_MATRICES = {
    "model-view-projection": r"mvp|(model|world)viewproj(ection)?|shadertooltransform|",
    "view-projection": r"vp|viewproj(ection)?|projectionview",
    "model-view": r"mv|(model|world)view",
    "normal-matrix": r"n|normal|worldinv(erse)?transpose",
    "projection": r"p|proj(ection)?|perspective",
    "view": r"v|view|camera",
    "model": r"m|model|world",
}
_USUAL_ATTRIBUTES = {
    "normal": r"norm",
    "uv": r"uv|tex|^st$",
    "color": r"colou?r",
    "tangent": r"tangent",
    "position": r"pos|vert|point|coord",
}
# Low end and span of made-up floats, in each variation.
_RANGES = ((0.3, 0.6), (0.05, 0.4), (1.0, 3.0), (-1.0, 2.0))


class Slot(NamedTuple):
    """An active uniform or attribute, under its original name."""

    name: str
    base: str  # float, int or bool
    rows: int
    columns: int
    length: int

    def __str__(self) -> str:
        prefix = "" if self.base == "float" else self.base[0]
        kind = (
            f"mat{self.columns}"
            if self.columns > 1
            else f"{prefix}vec{self.rows}"
            if self.rows > 1
            else self.base
        )
        return f"`{self.name}` is {kind}{f'[{self.length}]' * (self.length > 1)}"


def seeded(name: str, variation: int, count: int) -> Array:
    """Numbers from 0 to 1."""
    digests = (
        blake2b(f"{name} {variation} {block}".encode()).digest() for block in range(-(-count // 32))
    )
    return np.frombuffer(b"".join(digests), "<u2")[:count] / 65536


def plain_name(name: str) -> str:
    return re.sub(r"^(?:[uiaf]_|[uiaf](?=[A-Z])|in_|uniform_?)", "", name).replace("_", "").lower()


def flattened(uniforms: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Structs and arrays of structs, under the names that GL has for their fields."""
    for name, value in uniforms.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{name}.")
        elif isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
            for index, each in enumerate(value):
                yield from flattened(each, f"{prefix}{name}[{index}].")
        else:
            yield prefix + name, value


def uniform(
    slot: Slot,
    case: Case,
    role: str | None,
    suggested: list[float] | None,
    cameras: Mapping[str, Array],
) -> Array:
    size = slot.rows * slot.columns
    values = np.array(_default(slot, case, role, suggested, cameras), float).reshape(
        slot.length, size
    )
    for name, value in flattened(case.scene.uniforms):
        if name == slot.name:
            values = _given(slot, value, slot.length, case)
        elif (element := re.fullmatch(rf"{re.escape(slot.name)}\[(\d+)\]", name)) and int(
            element[1]
        ) < slot.length:
            values[int(element[1])] = _given(slot, value, 1, case)
    return values


def _given(slot: Slot, value: Any, length: int, case: Case) -> Array:
    size = slot.rows * slot.columns
    numbers = list(_numbers(value, slot, case))
    # A driver may cut an array short after the last element that is used.
    is_longer = len(numbers) > size * length and not len(numbers) % size and isinstance(value, list)
    if len(numbers) != size * length and not (is_longer and length == slot.length > 1):
        raise ConfigError(
            f"the uniform {slot}, so it takes {size * length}"
            f" number{'s' * (size * length > 1)}, not {len(numbers)}"
        )
    if slot.base != "float" and not all(
        float(each).is_integer() and abs(each) < 2**31 for each in numbers
    ):
        raise ConfigError(f"the uniform {slot}, so it takes whole numbers")
    return np.array(numbers[: size * length], float).reshape(length, size)


def _numbers(value: Any, slot: Slot, case: Case) -> Iterator[float]:
    if isinstance(value, list | tuple):
        for each in value:
            yield from _numbers(each, slot, case)
    elif isinstance(value, int | float):
        yield value
    elif isinstance(value, str) and (channels := colour(value)):
        yield from [*channels, 1.0][: max(slot.rows, 3)]
    else:
        raise ConfigError(
            f"the uniform `{slot.name}` cannot be {value!r}: give numbers, true,"
            " false or a colour like #84ccff"
        )


def _default(
    slot: Slot,
    case: Case,
    role: str | None,
    suggested: list[float] | None,
    cameras: Mapping[str, Array],
) -> Array:
    size, plain = slot.rows * slot.columns, plain_name(slot.name)
    noise = seeded(slot.name, case.variation, size * slot.length)
    if slot.columns > 1:
        bare = re.sub(r"mat(rix)?$|^mat(rix)?", "", plain)
        role = role or next(
            (r for r, form in _USUAL_MATRICES.items() if re.fullmatch(form, bare)), None
        )
        matrix = np.tile(
            cameras.get(role or "", np.eye(4))[: slot.rows, : slot.columns].T.ravel(), slot.length
        )
        return matrix if role or not case.variation else matrix + 0.2 * (noise - 0.5)
    role = role or next((r for r, form in _USUAL_NAMES.items() if re.fullmatch(form, plain)), None)
    if role and not (role == "zero" and case.variation) and (role != "time" or slot.rows == 1):
        return np.tile(np.array([*_by_role(role, case, cameras), 0, 0, 0])[:size], slot.length)
    if suggested and len(suggested) in (1, size) and case.variation < 2:
        return np.resize(suggested, size * slot.length)
    if slot.base == "bool":
        return np.full_like(noise, 1 - case.variation) if case.variation < 2 else noise < 0.5
    if slot.base == "int":
        return np.floor(noise * 4) + (2, 0, 1, 0)[case.variation % 4]
    low, span = _RANGES[case.variation % len(_RANGES)]
    return low + span * noise


def _by_role(role: str, case: Case, cameras: Mapping[str, Array]) -> list[float]:
    (width, height), time = case.scene.size, case.scene.time
    mouse = 0.25 + 0.5 * seeded("mouse", case.variation, 2)
    table: dict[str, list[float]] = {
        "time": [time],
        "delta": [1 / 60],
        "frame": [round(time * 60)],
        "date": [2020, 0, 1, 36000 + time],
        "progress": [time / 4 % 1],
        "resolution": [width, height, 1, 1],
        "texel": [1 / width, 1 / height],
        "aspect": [width / height],
        "mouse": [*(mouse * [width, height])],
        "unit-mouse": [*mouse],
        "eye": [*cameras["eye"]],
    }
    return table.get(role, [0.0])


def attribute_kinds(slots: list[Slot], case: Case) -> dict[str, str]:
    """Which of the geometry's arrays each attribute gets. One of them is always the position."""
    open_slots = sorted(
        slot for slot in slots if slot.name not in case.scene.attributes and slot.columns == 1
    )
    kinds = {
        slot.name: next(
            (
                k
                for k, form in _USUAL_ATTRIBUTES.items()
                if re.search(form, plain_name(slot.name).replace("vertex", "vert"))
            ),
            "",
        )
        for slot in open_slots
    }
    for slot in open_slots:
        if slot.rows == 1 and kinds[slot.name] == "position":
            kinds[slot.name] = ""
    if "position" not in kinds.values():
        spare = [slot.name for slot in open_slots if not kinds[slot.name] and slot.rows > 1]
        kinds |= dict.fromkeys(
            spare[:1] or [name for name in kinds if kinds[name] == "uv"][:1], "position"
        )
    return kinds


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
    elif kind == "color" and geometry.colors is not None:
        data = geometry.colors
    elif kind == "tangent":
        data = np.cross([0.001, 1, 0], geometry.normals)
    elif kind in ("position", "normal", "uv"):
        data = {"position": geometry.positions, "normal": geometry.normals, "uv": geometry.uvs}[
            kind
        ]
    else:
        phases = 6.28 * seeded(slot.name, 0, 4)
        data = 0.6 + 0.4 * np.sin(phases + 3 * geometry.uvs[:, [0, 1, 0, 1]])[:, : 3 if kind else 4]
    filled = np.tile([0.0, 0.0, 0.0, 1.0], (count, 1))
    filled[:, : data.shape[1]] = data
    return filled[:, : slot.rows]
