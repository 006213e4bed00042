"""Reads glTF 2.0, as text or as GLB. Attributes stay as they are stored, as in three.js."""

import base64
import json
import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from shadertool.rendering.meshes import text
from shadertool.rendering.meshes.part import Array, MeshPart

_Table = dict[str, Any]
_NUMBERS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
_NAMES = {
    "TEXCOORD_0": "uv",
    **{f"TEXCOORD_{number}": f"uv{number}" for number in (1, 2, 3)},
    "COLOR_0": "color",
    "WEIGHTS_0": "skinweight",
    "JOINTS_0": "skinindex",
}
_POINTS, _LINES, _LINE_LOOP, _LINE_STRIP, _TRIANGLES, _TRIANGLE_STRIP, _TRIANGLE_FAN = range(7)
_COMPRESSIONS = {
    "KHR_draco_mesh_compression": "Draco",
    "EXT_meshopt_compression": "meshopt",
    "KHR_meshopt_compression": "meshopt",
}
# Words in the names of extensions that leave the geometry alone, or that this reader follows.
_HARMLESS = frozenset(("materials", "texture", "lights", "xmp", "animation", "quantization"))
_MOST_VALUES = 100_000_000  # in one accessor


def buffer_files(data: bytes, folder: str) -> list[str]:
    addresses = (each.get("uri", "data:") for each in _document(data)[0].get("buffers", ()))
    return [_path(each, folder) for each in addresses if not each.startswith("data:")]


def read(data: bytes, folder: str) -> list[MeshPart]:
    document, binary = _document(data)
    if not str(document.get("asset", {}).get("version", "2")).startswith("2"):
        raise ValueError("only glTF 2.0 is read")
    for name in document.get("extensionsRequired", ()):
        if _HARMLESS.isdisjoint(name.split("_")):
            raise _needs(name)
    buffers = [_buffer(each, binary, folder) for each in document.get("buffers", ())]
    return list(_Model(document, buffers).parts())


def _needs(extension: str) -> ValueError:
    if extension in _COMPRESSIONS:
        return ValueError(
            f"it is compressed with {_COMPRESSIONS[extension]} ({extension}), which shadertool"
            " cannot decode; export it without compression"
        )
    return ValueError(f"it requires the extension {extension}; export it without that")


def _document(data: bytes) -> tuple[_Table, bytes]:
    """The JSON, and a GLB's own buffer."""
    if not data.startswith(b"glTF"):
        return json.loads(text.plain(data)), b""
    version, _, length = struct.unpack_from("<3I", data, 4)
    if version != 2:
        raise ValueError("only glTF 2.0 is read")
    return json.loads(text.plain(data[20 : 20 + length].rstrip(b"\0"))), data[28 + length :]


def _path(address: str, folder: str) -> str:
    return os.path.normpath(os.path.join(folder, unquote(address)))


def _buffer(buffer: _Table, own: bytes, folder: str) -> bytes:
    address = buffer.get("uri")
    if address is None:
        return own
    if address.startswith("data:"):
        return base64.b64decode(address.partition(",")[2])
    if not os.path.isfile(path := _path(address, folder)):
        raise ValueError(f"its buffer {address} is not there")
    return Path(path).read_bytes()


class _Model:
    def __init__(self, document: _Table, buffers: list[bytes]) -> None:
        self._document, self._buffers = document, buffers

    def parts(self) -> Iterator[MeshPart]:
        """The meshes of the default scene."""
        scenes, nodes = self._document.get("scenes"), self._document.get("nodes", [])
        if scenes:
            roots = scenes[self._document.get("scene", 0)].get("nodes", [])
        else:
            children = {child for node in nodes for child in node.get("children", ())}
            roots = [at for at in range(len(nodes)) if at not in children]
        waiting, seen = [(at, np.eye(4)) for at in reversed(roots)], set()
        while waiting:
            at, outer = waiting.pop()
            if at in seen:
                raise ValueError(f"node {at} has two parents, or is inside itself")
            seen.add(at)
            node = nodes[at]
            transform = outer @ _matrix(node)
            waiting += [(child, transform) for child in reversed(node.get("children", ()))]
            if "mesh" in node:
                if "EXT_mesh_gpu_instancing" in node.get("extensions", ()):
                    raise _needs("EXT_mesh_gpu_instancing")
                for primitive in self._document["meshes"][node["mesh"]]["primitives"]:
                    if "POSITION" in primitive["attributes"]:
                        yield self._part(primitive)._replace(transform=transform)

    def _part(self, primitive: _Table) -> MeshPart:
        accessors = primitive["attributes"]
        if "bufferView" not in self._document["accessors"][accessors["POSITION"]]:
            for name in _COMPRESSIONS.keys() & primitive.get("extensions", ()):
                raise _needs(name)
        attributes = {
            _NAMES.get(name, name.lower()): self._values(index).astype(float)
            for name, index in accessors.items()
        }
        part = MeshPart(attributes.pop("position"), attributes=attributes)
        order = np.arange(len(part.positions))
        if "indices" in primitive:
            order = self._values(primitive["indices"]).ravel().astype(int)
        return _joined_up(part, order, primitive.get("mode", _TRIANGLES))

    def _values(self, index: int) -> Array:
        accessor = self._document["accessors"][index]
        number = np.dtype(_NUMBERS[accessor["componentType"]])
        shape = accessor["count"], _WIDTHS[accessor["type"]]
        if shape[0] * shape[1] > _MOST_VALUES:
            raise ValueError(f"an accessor has more than {_MOST_VALUES:,} numbers")
        has_data = "bufferView" in accessor
        values = self._stored(accessor, number, shape) if has_data else np.zeros(shape, number)
        if sparse := accessor.get("sparse"):
            index_number = np.dtype(_NUMBERS[sparse["indices"]["componentType"]])
            places = self._stored(sparse["indices"], index_number, (sparse["count"], 1)).ravel()
            values[places] = self._stored(sparse["values"], number, (sparse["count"], shape[1]))
        if accessor.get("normalized") and number.kind != "f":
            return np.maximum(values / np.iinfo(number).max, -1)
        return values

    def _stored(self, place: _Table, number: np.dtype[Any], shape: tuple[int, int]) -> Array:
        view = self._document["bufferViews"][place["bufferView"]]
        if "uri" not in self._document["buffers"][view["buffer"]]:
            for name in _COMPRESSIONS.keys() & view.get("extensions", ()):
                raise _needs(name)
        data, start = self._buffers[view["buffer"]], view.get("byteOffset", 0)
        start += place.get("byteOffset", 0)
        row = shape[1] * number.itemsize
        stride = view.get("byteStride") or row
        if min(start, stride) < 0 or start + (shape[0] - 1) * stride + row > len(data):
            raise ValueError("a buffer is shorter than the model says")
        return np.ndarray(shape, number, data, start, (stride, number.itemsize)).copy()


def _joined_up(part: MeshPart, order: Array, mode: int) -> MeshPart:
    if mode == _POINTS:
        attributes = {name: each[order] for name, each in part.attributes.items()}
        return part._replace(positions=part.positions[order], attributes=attributes)
    if mode == _LINES:
        return part._replace(lines=order[: len(order) // 2 * 2].reshape(-1, 2))
    if mode in (_LINE_LOOP, _LINE_STRIP):
        segments = np.stack([order, np.roll(order, -1)], -1)
        return part._replace(lines=segments if mode == _LINE_LOOP else segments[:-1])
    if mode == _TRIANGLES:
        return part._replace(faces=order[: len(order) // 3 * 3].reshape(-1, 3))
    faces = np.stack([order[:-2], order[1:-1], order[2:]], -1)
    if mode == _TRIANGLE_FAN:
        faces[:, 0] = order[:1]
    else:
        faces[1::2] = faces[1::2, ::-1]
    return part._replace(faces=faces)


def _matrix(node: _Table) -> Array:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    x, y, z, w = node.get("rotation", (0, 0, 0, 1))
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]], float)
    matrix = np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix
