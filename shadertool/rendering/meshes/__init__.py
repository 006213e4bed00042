"""Meshes from files. No reader opens a material or an image."""

import os
from contextlib import suppress
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path

import numpy as np

from shadertool.errors import InputError
from shadertool.rendering.colour import linear_from_srgb
from shadertool.rendering.meshes import gltf, obj, ply, stl
from shadertool.rendering.meshes.part import MeshPart, with_flat_normals

_GLTF = (".gltf", ".glb")
_FORMATS = "OBJ, COLLADA, glTF, PLY and STL are read"


def files_of(path: str) -> list[str]:
    """The mesh file, and those that hold its numbers."""
    if path.lower().endswith(_GLTF) and os.path.isfile(path):
        with suppress(Exception):  # it is reported when the mesh is loaded
            return [path, *gltf.buffer_files(Path(path).read_bytes(), os.path.dirname(path))]
    return [path]


def load(path: str, like_three: bool) -> list[MeshPart]:
    """With `like_three`, the attributes are those that three.js's loaders work out."""
    if not os.path.isfile(path):
        raise InputError(f"{path}: there is no such mesh file")
    try:
        files = filter(os.path.isfile, files_of(path))
        parts = _read(path, tuple(blake2b(Path(each).read_bytes()).digest() for each in files))
    except Exception as error:  # a damaged file can upset a reader in any way
        reason = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path}: cannot be read as a mesh: {reason}") from None
    if not parts:
        raise InputError(f"{path}: holds no geometry; {_FORMATS}")
    if like_three and not path.lower().endswith(_GLTF):
        parts = list(map(_with_linear_colours, parts))
    if like_three and path.lower().endswith(".obj"):
        parts = list(map(with_flat_normals, parts))
    return parts


@lru_cache(maxsize=4)
def _read(path: str, digests: tuple[bytes, ...]) -> list[MeshPart]:
    """The digests of its files keep a changed mesh from coming out of the cache."""
    suffix, data = Path(path).suffix.lower(), Path(path).read_bytes()
    if not data.strip():
        parts = []
    elif suffix in _GLTF:
        parts = gltf.read(data, os.path.dirname(path))
    elif suffix in (".dae", ".zae"):
        from shadertool.rendering.meshes import collada

        parts = collada.read(data)
    elif reader := {".obj": obj.read, ".ply": ply.read, ".stl": stl.read}.get(suffix):
        parts = reader(data)
    else:
        raise ValueError(f"only {_FORMATS}")
    for part in parts:
        _require_whole(part)
    return [part for part in parts if len(part.positions)]


def _require_whole(part: MeshPart) -> None:
    count = len(part.positions)
    if not np.isfinite(part.positions).all():
        raise ValueError("a position is not a number")
    if any(each.size and not 0 <= each.min() <= each.max() < count for each in part[1:3]):
        raise ValueError("a face or a line uses a vertex that is not there")
    if any(len(each) != count for each in part.attributes.values()):
        raise ValueError("its attributes are not of one length")


def _with_linear_colours(part: MeshPart) -> MeshPart:
    if "color" not in part.attributes:
        return part
    colours = part.attributes["color"].astype(float)
    colours[:, :3] = linear_from_srgb(colours[:, :3])
    return part._replace(attributes={**part.attributes, "color": colours})
