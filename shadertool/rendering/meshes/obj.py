"""Reads Wavefront OBJ. Only what gives the shape counts, so no material file is needed."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from shadertool.rendering.meshes import text
from shadertool.rendering.meshes.part import Array, MeshPart

_LISTS = ("v", "vt", "vn")  # in the order of a corner's indices
_ABSENT = -1
_Corner = tuple[int, ...]  # a material, and an index into each list


def read(data: bytes) -> list[MeshPart]:
    lists: dict[str, list[list[float]]] = {name: [] for name in _LISTS}
    corners: dict[str, list[_Corner]] = {"f": [], "l": [], "p": []}
    materials, material = dict[str, int](), 0
    for number, (keyword, *values) in _statements(data):
        try:
            if keyword in lists:
                lists[keyword].append(_numbers(keyword, values))
            elif keyword in corners:
                found = [(material, *_indices(each, lists)) for each in values]
                corners[keyword] += _in_primitives(keyword, found)
            elif keyword == "usemtl":  # normals are not smoothed from one material to the next
                material = materials.setdefault(" ".join(values), len(materials) + 1)
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
    if not any(corners.values()):
        corners["p"] = [(0, at, _ABSENT, _ABSENT) for at in range(len(lists["v"]))]
    arrays = {name: np.array(rows) for name, rows in lists.items()}
    # Only the first kind is drawn: lines and points beside faces are a modeller's helpers.
    for kind, listed in corners.items():
        if listed:
            return [_part(kind, np.array(listed), arrays)]
    return []


def _statements(data: bytes) -> Iterator[tuple[int, list[str]]]:
    """The last line's number and the words of each statement, without comments."""
    words: list[str] = []
    for number, line in enumerate([*text.lines(data), ""], 1):
        # 3ds Max names its materials like `Material #25`.
        comment = " # " if line.lstrip().startswith("usemtl") else "#"
        code = line.partition(comment)[0].rstrip()
        words += code.removesuffix("\\").split()
        if words and not code.endswith("\\"):
            yield number, words
            words = []


def _numbers(keyword: str, values: list[str]) -> list[float]:
    """A position is followed by its colour, or by NaN if it has none."""
    numbers = list(map(float, values))
    if len(numbers) < (1 if keyword == "vt" else 3):
        raise ValueError(f"`{keyword}` has too few numbers")
    if keyword == "vt":
        return [*numbers, 0.0][:2]
    if keyword == "v":
        return numbers[:6] if len(numbers) >= 6 else [*numbers[:3], np.nan, np.nan, np.nan]
    return numbers[:3]


def _indices(corner: str, lists: dict[str, list[list[float]]]) -> list[int]:
    """Counted from 0. A negative one in the file counts back from its line."""
    found = [_ABSENT] * len(_LISTS)
    for at, (written, name) in enumerate(zip(corner.split("/"), _LISTS, strict=False)):
        if written or not at:
            index = int(written)
            found[at] = index - 1 if index >= 0 else len(lists[name]) + index
            if found[at] < 0 and (index or not at):
                raise ValueError(f"`{corner}` counts back past the start of the file")
    return found


def _in_primitives(keyword: str, corners: list[_Corner]) -> list[_Corner]:
    """A polygon becomes a fan of triangles, and a line its segments."""
    if keyword == "f":
        return [each for side in pairwise(corners[1:]) for each in (corners[0], *side)]
    return [each for ends in pairwise(corners) for each in ends] if keyword == "l" else corners


def _part(kind: str, corners: Array, arrays: dict[str, Array]) -> MeshPart:
    vertices, order = np.unique(corners, axis=0, return_inverse=True)
    columns = {}
    for name, indices in zip(_LISTS, vertices.T[1:], strict=True):
        if indices.max() >= len(arrays[name]) and (name == "v" or len(arrays[name])):
            raise ValueError(f"it uses `{name}` number {indices.max() + 1}, and has no such line")
        if indices.max() != _ABSENT and len(arrays[name]):
            columns[name] = np.where(indices[:, None] == _ABSENT, 0, arrays[name][indices])
    attributes = {
        new: columns[old] for old, new in (("vt", "uv"), ("vn", "normal")) if old in columns
    }
    positions, colours = columns["v"][:, :3], columns["v"][:, 3:]
    if not np.isnan(colours).all():
        largest = 255 if np.nanmax(colours) > 2 else 1  # some scanners write bytes
        attributes["color"] = np.nan_to_num(colours / largest, nan=1)
    part = MeshPart(positions, attributes=attributes)
    if kind == "f":
        return part._replace(faces=order.reshape(-1, 3))
    return part._replace(lines=order.reshape(-1, 2)) if kind == "l" else part
