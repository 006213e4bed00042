"""The PNG file of one colour output: what goes into it, and how a picture is compared with it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image
from PIL.PngImagePlugin import PngInfo

from shadertool.errors import InputError
from shadertool.rendering import pictures
from shadertool.rendering.drawing import Floats
from shadertool.rendering.pictures import Mask, Pixels
from shadertool.rendering.scene import Scene, background_of

_SOFTWARE = "shadertool"  # tells goldens from other pictures, which are never pruned
_EDITION = "3"  # of our way to draw; it goes up when a release corrects some pictures
_UNSEEN_CHUNK = b"unSn"  # a private PNG chunk, which holds a second PNG
_ODD_MULTIPLIER = 0x9E3779B1  # the golden ratio's, which takes neighbours far apart


class View(NamedTuple):
    """One colour output. `unseen` shows what its picture cannot, such as the alpha channel."""

    picture: Pixels
    unseen: Pixels
    unseen_is: str
    is_plain: bool  # whether `unseen` holds nothing of interest: it is opaque, or within range


class PictureDifference(NamedTuple):
    text: str
    actual: Pixels
    marked: Pixels | None = None  # a picture of where


def picture_view(picture: Pixels, plane: Floats) -> View:
    alpha = pictures.quantised(plane[..., 3])
    return View(picture, np.dstack([alpha] * 3), "its alpha channel", bool((alpha == 255).all()))


def further_view(plane: Floats) -> View:
    """A further output often holds normals or positions, which a picture would clamp."""
    finite = pictures.finite(plane)
    excess = finite - np.clip(finite, 0, 1)
    squeezed = 128 / 255 + np.sign(excess) * np.log1p(np.abs(excess)) / 16
    unseen = pictures.quantised(squeezed)
    return View(pictures.quantised(plane), unseen, "its values beyond 0 to 1", not excess.any())


def with_integers(view: View, values: NDArray[Any]) -> View:
    """A hash of each, since neither a tolerance nor the lowest byte suits whole numbers."""
    hashed = (values.astype(np.uint32) * np.uint32(_ODD_MULTIPLIER)) >> 24
    return View(view.picture, hashed.astype(np.uint8), "its whole numbers", is_plain=False)


def encoded(view: View, renderer: str) -> bytes:
    info = PngInfo()
    for key, value in (("Renderer", renderer), ("Software", _SOFTWARE), ("Edition", _EDITION)):
        info.add_text(key, value)
    info.add(_UNSEEN_CHUNK, pictures.png(view.unseen))
    return pictures.png(view.picture, info)


def is_golden(path: str) -> bool:
    """Whether the file is marked as one."""
    try:
        return pictures.open_image(path).info.get("Software") == _SOFTWARE
    except InputError:
        return False


class Golden:
    def __init__(self, path: str) -> None:
        """Raises InputError."""
        self._image = pictures.open_image(path)
        chunks = {each[0]: each[1] for each in getattr(self._image, "private_chunks", ())}
        data = chunks.get(_UNSEEN_CHUNK)
        self._unseen = pictures.decoded(data, path) if data else None

    @property
    def is_from_release_0_1(self) -> bool:
        info = self._image.info
        return info.get("Software") == _SOFTWARE and "Edition" not in info

    def lacks_unseen(self, view: View) -> bool:
        """An earlier release, or a tool that shrinks PNG files, may have left that part out."""
        return self._unseen is None and not view.is_plain

    def change(self, view: View, scene: Scene, renderer: str) -> PictureDifference | None:
        if self._image.size != scene.size:
            sizes = ("x".join(map(str, each)) for each in (self._image.size, scene.size))
            return PictureDifference(
                "the golden is {}, and the picture {}".format(*sizes), view.picture
            )
        expected = _pixels(self._image, view.picture)
        change = _change(expected, view.picture, expected, scene)
        if not change and self._unseen and self._unseen.size == scene.size:
            if change := _change(_pixels(self._unseen, view.unseen), view.unseen, expected, scene):
                change = change._replace(text=f"in {view.unseen_is}, {change.text}")
        return change and change._replace(text=change.text + self._likely_cause(renderer))

    def _likely_cause(self, renderer: str) -> str:
        info, cause = self._image.info, ""
        if (other := info.get("Renderer", renderer)) != renderer:
            cause += f"; the golden was drawn by another renderer ({other}); this is {renderer}"
        if info.get("Software") == _SOFTWARE and info.get("Edition") != _EDITION:
            cause += (
                "; an earlier release of shadertool wrote the golden, and drew some pictures"
                " wrongly; if the new one is right, run with --update"
            )
        return cause


def drawn_pixels(picture: Pixels, scene: Scene) -> Mask:
    background = pictures.quantised(np.array(background_of(scene), np.float32))
    return pictures.largest_channel(picture[..., :3] != background[:3])


def _pixels(image: Image, like: Pixels) -> Pixels:
    return np.asarray(image.convert("RGBA" if like.shape[2] == 4 else "RGB"))


def _change(
    expected: Pixels, actual: Pixels, shown: Pixels, scene: Scene
) -> PictureDifference | None:
    """`shown` is the golden's picture, which tells what is background."""
    if np.array_equal(expected, actual):
        return None
    gap = pictures.difference(expected, actual, scene.tolerance)
    # The background does not count, or a thin line could move without anyone hearing of it.
    if gap.off.sum() <= scene.allowed_share * (drawn_pixels(shown, scene) | gap.off).sum():
        return None
    return PictureDifference(str(gap), actual, pictures.highlighted(expected, gap.off))
