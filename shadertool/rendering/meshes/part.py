"""What the reader of each mesh format gives."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

Array = Any  # numpy's own annotations lose track of most arithmetic
NO_FACES, NO_LINES = np.zeros((0, 3), int), np.zeros((0, 2), int)


class MeshPart(NamedTuple):
    """Vertices as the file stores them. With neither faces nor lines, they are points."""

    positions: Array
    faces: Array = NO_FACES
    lines: Array = NO_LINES
    # By three.js's names in lower case: normal, uv, color, tangent, uv1 and so on.
    attributes: Mapping[str, Array] = {}
    transform: Array = np.eye(4)  # its place in the model

    def unshared(self) -> "MeshPart":
        """The same mesh, in which each face has three vertices of its own."""
        corners = self.faces.ravel()
        return self._replace(
            positions=self.positions[corners],
            faces=np.arange(len(corners)).reshape(-1, 3),
            attributes={name: each[corners] for name, each in self.attributes.items()},
        )


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30))


def face_normals(part: MeshPart) -> Array:
    a, b, c = np.moveaxis(part.positions[part.faces], 1, 0)
    return unit(np.cross(b - a, c - a))


def smooth_normals(part: MeshPart) -> Array:
    """The mean of the normals of the faces around each vertex, weighted by their angles."""
    if not len(part.faces):
        return unit(part.positions)
    corners, count = part.positions[part.faces], len(part.positions)
    onwards, back = (unit(np.roll(corners, shift, axis=1) - corners) for shift in (-1, 1))
    angles = np.arctan2(np.linalg.norm(np.cross(onwards, back), axis=-1), (onwards * back).sum(-1))
    weighted = angles[..., None] * face_normals(part)[:, None]
    sums = [np.bincount(part.faces.ravel(), weighted[..., at].ravel(), count) for at in range(3)]
    return unit(np.stack(sums, -1))


def with_flat_normals(part: MeshPart) -> MeshPart:
    """Each corner that has no normal, or one of zeros, gets that of its face."""
    if not len(part.faces):
        return part
    given = part.attributes.get("normal")
    if given is not None and given.any(axis=1).all():
        return part
    part = part.unshared()
    flat = face_normals(part).repeat(3, axis=0)
    given = part.attributes.get("normal", flat)
    normals = np.where(given.any(axis=1, keepdims=True), given, flat)
    return part._replace(attributes={**part.attributes, "normal": normals})
