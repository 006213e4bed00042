"""Reads vertices, indices and uniform blocks out of the bytes of a page's buffers."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[Any]
Fields = Mapping[str, Any]


class Shape(NamedTuple):
    number: str
    columns: int
    rows: int


_VECTORS = {
    "float32": (0x1406, 0x8B50, 0x8B51, 0x8B52),
    "int32": (0x1404, 0x8B53, 0x8B54, 0x8B55),
    "uint32": (0x1405, 0x8DC6, 0x8DC7, 0x8DC8),
    "bool": (0x8B56, 0x8B57, 0x8B58, 0x8B59),
}
_MATRICES = {2: (0x8B5A, 0x8B65, 0x8B66), 3: (0x8B67, 0x8B5B, 0x8B68), 4: (0x8B69, 0x8B6A, 0x8B5C)}
# By GL's code for the type of a uniform or attribute.
SHAPES = {
    code: Shape(number, 1, rows)
    for number, codes in _VECTORS.items()
    for rows, code in enumerate(codes, 1)
} | {
    code: Shape("float32", columns, rows)
    for columns, codes in _MATRICES.items()
    for rows, code in enumerate(codes, 2)
}
_STORED = {
    0x1400: "int8",
    0x1401: "uint8",
    0x1402: "int16",
    0x1403: "uint16",
    0x1404: "int32",
    0x1405: "uint32",
    0x1406: "float32",
    0x140B: "float16",
}
_PACKED = {0x8D9F: "int32", 0x8368: "uint32"}  # 10, 10, 10 and 2 bits


def indices_of(drawn: Fields, buffers: Sequence[bytes]) -> Numbers:
    """-1 stands for the index that starts a new strip."""
    number = np.dtype(_STORED.get(drawn["type"], "uint16"))
    stored = _strided(buffers[drawn["buffer"]], number, drawn["offset"], 0, drawn["count"], 1)[:, 0]
    return np.where(stored == np.iinfo(number).max, -1, stored.astype(np.int64))


def attribute_column(column: Fields, shape: Shape, buffers: Sequence[bytes], count: int) -> Numbers:
    """The values of one attribute for `count` vertices, as the shader sees them."""
    if "constant" in column:
        row = np.array(column["constant"], float)[: shape.rows]
        return np.tile(row, (count, 1)).astype(shape.number)
    place = column["offset"], column["stride"], count
    data = buffers[column["buffer"]]
    largest: Any
    if column["type"] in _PACKED:
        number = np.dtype(_PACKED[column["type"]])
        bits = np.array([10, 10, 10, 2], number)
        words = _strided(data, number, *place, 1)
        values = words << np.array([22, 12, 2, 0], number) >> (32 - bits)
        largest = 2 ** (bits - (number.kind == "i")) - 1
    else:
        number = np.dtype(_STORED[column["type"]])
        values = _strided(data, number, *place, column["size"])
        largest = 1 if number.kind == "f" else np.iinfo(number).max
    if column["normalized"] and number.kind != "f" and shape.number == "float32":
        values = np.maximum(values / largest, -1)
    filled = np.tile(np.array([0, 0, 0, 1], shape.number), (count, 1))
    filled[:, : values.shape[1]] = values
    return filled[:, : shape.rows]


def block_member(member: Fields, buffers: Sequence[bytes]) -> Numbers:
    """One row for each element of an array, with matrices by column."""
    shape = SHAPES[member["type"]]
    number = np.dtype("uint32" if shape.number == "bool" else shape.number)
    lines, length = shape.columns, shape.rows
    is_transposed = member["is_row_major"] and shape.columns > 1
    if is_transposed:
        lines, length = length, lines
    elements = []
    for element in range(member["size"]):
        offset = member["offset"] + element * member["array_stride"]
        data = buffers[member["buffer"]]
        matrix = _strided(data, number, offset, member["matrix_stride"], lines, length)
        elements.append((matrix.T if is_transposed else matrix).ravel())
    return np.array(elements).astype(shape.number)


def _strided(
    data: bytes, number: np.dtype[Any], offset: int, stride: int, count: int, size: int
) -> Numbers:
    """What lies past the end of a buffer reads as zero, as WebGL allows."""
    row_bytes = size * number.itemsize
    stride = stride or row_bytes
    padded = data.ljust(offset + stride * count + row_bytes, b"\0")
    return np.ndarray((count, size), number, padded, offset, (stride, number.itemsize))
