"""The value of each uniform: from the scene, from its name, or made up.

Made-up values depend only on the name. Stored goldens rely on them, so they never change.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

from shadertool.errors import ConfigError, InputError
from shadertool.rendering.geometry import Array
from shadertool.rendering.scene import FRAME_RATE, SAMPLE_RATE, Case, colour
from shadertool.source.files import size_of_regular_file
from shadertool.source.spelling import plural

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
# Low end and span of made-up floats, in each variation.
_RANGES = ((0.3, 0.6), (0.05, 0.4), (1.0, 3.0), (-1.0, 2.0))


class Slot(NamedTuple):
    """An active uniform or attribute, under its original name."""

    name: str
    base: str  # float, int, uint or bool
    rows: int
    columns: int
    length: int

    def __str__(self) -> str:
        prefix = "" if self.base == "float" else self.base[0]
        kind = f"{prefix}vec{self.rows}" if self.rows > 1 else self.base
        if self.columns > 1:
            is_square = self.columns == self.rows
            kind = f"mat{self.rows}" if is_square else f"mat{self.columns}x{self.rows}"
        size = f"[{self.length}]" if self.length > 1 else ""
        return f"`{self.name}` is {kind}{size}"


def seeded(name: str, variation: int, count: int) -> Array:
    """Numbers from 0 to 1. A name keeps them when a port adds `_`, or makes `u_` of `gl_`."""
    name = re.sub(r"_\b", "", re.sub("^gl_", "u_", name))
    digests = (
        blake2b(f"{name} {variation} {block}".encode()).digest() for block in range(-(-count // 32))
    )
    return np.frombuffer(b"".join(digests), "<u2")[:count] / 65536


def plain_name(name: str) -> str:
    prefix = r"^(?:[uiaf]_|[uiaf](?=[A-Z])|in_|gl_|uniform_?)"
    return re.sub(prefix, "", name).replace("_", "").lower()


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


def read_array(path: str) -> Array:
    """The numbers in a .npy file. Raises InputError."""
    try:
        size_of_regular_file(path)
        return np.lib.format.open_memmap(path, "r")
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"{path}: cannot be read as a numpy array: {error}") from None


def uniform(
    slot: Slot,
    case: Case,
    role: str | None,
    suggested: list[float] | None,
    cameras: Mapping[str, Array],
    supplied: Mapping[str, list[float]],
    initial: Sequence[float] = (),
) -> Array:
    """`supplied` has what the host works out, such as a texture's size, also for `name[2]`.

    `initial` is the value in its declaration, which yields only to the time and the resolution.
    """
    size = slot.rows * slot.columns
    default = _default(slot, case, role, suggested, cameras)
    is_moving = _usual(_USUAL_NAMES, plain_name(slot.name)) in ("time", "resolution")
    if initial and case.variation < 2 and not is_moving:
        default = np.resize(initial, size * slot.length)
    values = np.array(default, float).reshape(slot.length, size)
    for index in range(slot.length):
        if numbers := supplied.get(f"{slot.name}[{index}]") or supplied.get(slot.name):
            values[index] = np.resize(numbers, size)
    for name, value in flattened(case.scene.uniforms):
        element = re.fullmatch(rf"{re.escape(slot.name)}\[(\d+)\]", name)
        if name == slot.name:
            values = _given(slot, value, slot.length)
        elif element and int(element[1]) < slot.length:
            values[int(element[1])] = _given(slot, value, 1)
    return values


def _given(slot: Slot, value: Any, length: int) -> Array:
    size = slot.rows * slot.columns
    numbers = list(_numbers(value, slot))
    # A driver may cut an array short after the last element that is used.
    is_longer = len(numbers) > size * length and not len(numbers) % size and isinstance(value, list)
    if len(numbers) != size * length and not (is_longer and length == slot.length > 1):
        wanted = plural(size * length, "number")
        raise ConfigError(f"the uniform {slot}, so it takes {wanted}, not {len(numbers)}")
    largest = 2**32 if slot.base == "uint" else 2**31
    if slot.base != "float" and not all(
        float(each).is_integer() and -(2**31) <= each < largest for each in numbers
    ):
        raise ConfigError(f"the uniform {slot}, so it takes whole numbers")
    return np.array(numbers[: size * length], float).reshape(length, size)


def _numbers(value: Any, slot: Slot) -> Iterator[float]:
    if isinstance(value, list | tuple):
        for each in value:
            yield from _numbers(each, slot)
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
    size, role = slot.rows * slot.columns, role_of(slot, role, suggested)
    noise = seeded(slot.name, case.variation, size * slot.length)
    if slot.columns > 1:
        matrix = np.tile(
            cameras.get(role or "", np.eye(4))[: slot.rows, : slot.columns].T.ravel(), slot.length
        )
        return matrix if role or not case.variation else matrix + 0.2 * (noise - 0.5)
    if role and not (role == "zero" and case.variation):
        return np.tile(np.array([*_by_role(role, case, cameras), 0, 0, 0])[:size], slot.length)
    if suggested and len(suggested) in (1, size) and case.variation < 2:
        return np.resize(suggested, size * slot.length)
    if slot.base == "bool":
        return np.full_like(noise, 1 - case.variation) if case.variation < 2 else noise < 0.5
    if slot.base in ("int", "uint"):
        return np.floor(noise * 4) + (2, 0, 1, 0)[case.variation % 4]
    low, span = _RANGES[case.variation % len(_RANGES)]
    return low + span * noise


def role_of(slot: Slot, hosts_role: str | None, suggested: list[float] | None) -> str | None:
    """What the uniform means, by its host or else by its name."""
    if slot.columns > 1:
        return hosts_role or matrix_role(slot.name)
    role = hosts_role or (None if suggested else _usual(_USUAL_NAMES, plain_name(slot.name)))
    return None if role == "time" and slot.rows > 1 else role


def matrix_role(name: str) -> str | None:
    """What a matrix of this name usually is."""
    return _usual(_USUAL_MATRICES, re.sub(r"mat(rix)?$|^mat(rix)?", "", plain_name(name)))


def _usual(forms: Mapping[str, str], name: str) -> str | None:
    return next((role for role, form in forms.items() if re.fullmatch(form, name)), None)


def _by_role(role: str, case: Case, cameras: Mapping[str, Array]) -> list[float]:
    (width, height), time = case.scene.size, case.scene.time
    mouse = 0.25 + 0.5 * seeded("mouse", case.variation, 2)
    table: dict[str, list[float]] = {
        "time": [time],
        "delta": [1 / FRAME_RATE],
        "frame": [round(time * FRAME_RATE) if case.frame is None else case.frame],
        "frame-rate": [FRAME_RATE],
        "sample-rate": [SAMPLE_RATE],
        "surface-size": [width / height, 1],
        "unit-rectangle": [0, 0, 1, 1],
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
