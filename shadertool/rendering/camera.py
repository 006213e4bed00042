"""The matrices of a scene."""

from collections.abc import Mapping

import numpy as np

from shadertool.rendering.geometry import Array, Geometry
from shadertool.rendering.scene import Scene

_DEFAULT_DIRECTION = np.array([0.35, 0.3, 0.887])
_P5_DISTANCE = 800
_CUBE_FACES = (  # where s and t point, and where the middle is
    ((0, 0, -1), (0, -1, 0), (1, 0, 0)),
    ((0, 0, 1), (0, -1, 0), (-1, 0, 0)),
    ((1, 0, 0), (0, 0, 1), (0, 1, 0)),
    ((1, 0, 0), (0, 0, -1), (0, -1, 0)),
    ((1, 0, 0), (0, -1, 0), (0, 0, 1)),
    ((-1, 0, 0), (0, -1, 0), (0, 0, -1)),
)


def matrices(scene: Scene, geometry: Geometry, is_flat: bool) -> dict[str, Array]:
    """The matrix for each role. With no `eye`, flat shapes fill the picture; solids are framed."""
    model = _rotation(np.radians(scene.rotation))
    view, projection, eye = np.eye(4), np.eye(4), np.array([0.0, 0.0, 2.0])
    if scene.eye or not is_flat:
        points = geometry.positions @ model[:3, :3].T
        middle = (points.min(0) + points.max(0)) / 2
        target = np.array(scene.look_at or ((0, 0, 0) if scene.eye else middle), float)
        radius = max(float(np.linalg.norm(points - target, axis=1).max()), 1e-6)
        half, aspect = np.radians(scene.fov) / 2, scene.size[0] / scene.size[1]
        away = 1.1 * radius / np.sin(half) / min(aspect, 1)
        eye = np.array(scene.eye, float) if scene.eye else target + _DEFAULT_DIRECTION * away
        distance = float(np.linalg.norm(eye - target))
        near, far = scene.near or distance / 100, scene.far or 20 * (distance + radius)
        view, projection = _look_at(eye, target), _perspective(half, aspect, near, far)
    return _by_role(model, view, projection, eye)


def canvas_matrices(scene: Scene) -> dict[str, Array]:
    """As p5 has them for a rectangle that fills the canvas: in pixels, with y downwards."""
    width, height = scene.size
    fill = np.diag([width, height, 1.0, 1.0])
    fill[:2, 3] = -width / 2, -height / 2
    eye, half = np.array([0.0, 0.0, _P5_DISTANCE]), np.arctan(height / 2 / _P5_DISTANCE)
    projection = _perspective(half, width / height, _P5_DISTANCE / 10, _P5_DISTANCE * 10)
    projection[1, 1] *= -1
    model = _rotation(np.radians(scene.rotation)) @ fill
    return _by_role(model, _look_at(eye, np.zeros(3)), projection, eye)


def placed(cameras: Mapping[str, Array], transform: Array) -> dict[str, Array]:
    """The matrices for one node of a model, which has this transform."""
    model = cameras["model"] @ transform
    return _by_role(model, cameras["view"], cameras["projection"], cameras["eye"][:3])


def cube_face(face: int) -> Array:
    """Takes (s, t, 1) on a face of a cube map, each from -1 to 1, to its direction."""
    matrix = np.eye(4)
    matrix[:3, :3] = np.transpose(_CUBE_FACES[face])
    return matrix


def _perspective(half_fov: float, aspect: float, near: float, far: float) -> Array:
    projection = np.diag([1 / np.tan(half_fov) / aspect, 1 / np.tan(half_fov), 0.0, 0.0])
    projection[2, 2:] = np.array([far + near, 2 * far * near]) / (near - far or -1e-9)
    projection[3, 2] = -1
    return projection


def _by_role(model: Array, view: Array, projection: Array, eye: Array) -> dict[str, Array]:
    return {
        "model": model,
        "view": view,
        "projection": projection,
        "model-view": view @ model,
        "view-projection": projection @ view,
        "model-view-projection": projection @ view @ model,
        "normal-matrix": _inverse(view @ model).T,
        "eye": np.append(eye, 1.0),
    }


def _inverse(matrix: Array) -> Array:
    """Zeros if it has none, as for a node that is scaled to nothing."""
    return np.linalg.inv(matrix) if np.linalg.det(matrix) else np.zeros((4, 4))


def _rotation(angles: Array) -> Array:
    """The rotation by these angles in three.js's default order, XYZ."""
    result = np.eye(4)
    for axis, angle in enumerate(angles):
        a, b = (axis + 1) % 3, (axis + 2) % 3
        turn = np.eye(4)
        cos, sin = np.cos(angle), np.sin(angle)
        turn[[a, a, b, b], [a, b, a, b]] = cos, -sin, sin, cos
        result = result @ turn
    return result


def _look_at(eye: Array, target: Array) -> Array:
    back = (eye - target) / np.linalg.norm(eye - target)
    right = (
        np.cross([0, 1, 0], back) if np.hypot(back[0], back[2]) > 1e-9 else np.array([1.0, 0, 0])
    )
    right = right / np.linalg.norm(right)
    view = np.eye(4)
    view[:3, :3] = right, np.cross(back, right), back
    view[:3, 3] = -view[:3, :3] @ eye
    return view
