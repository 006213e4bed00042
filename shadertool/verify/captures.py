"""Draws what was captured, before it is written, and holds that against the browser's canvas."""

import os
import tempfile
from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shadertool.browser.comparison import count_foreground
from shadertool.browser.record import Pixels
from shadertool.debugging.nans import verdict_on, watched_frames
from shadertool.errors import ShaderError, ShadertoolError
from shadertool.fixes.fixed_source import FixedSource, load_fixed
from shadertool.hosts.options import Options
from shadertool.project.program import Program
from shadertool.project.walking import Entry
from shadertool.rendering import pictures
from shadertool.scenes.job import render_jobs

TOLERANCE = 8  # of 255: two renderers round and filter a little differently
ALLOWED_SHARE = 0.01


class Redrawing(NamedTuple):
    failure: str = ""
    is_flat: bool = False
    has_nan: bool = False
    differing_share: float | None = None  # None if the browser's picture is not known


class ShaderAt(NamedTuple):
    """A program in one of the user's files."""

    fixed: FixedSource
    program: Program
    options: Options


def try_out(
    name: str, files: Mapping[str, bytes], expected: Pixels | None, source: ShaderAt | None = None
) -> Redrawing:
    """Draws the scene `name.toml` among these files, with the source or else with `name.frag`."""
    with tempfile.TemporaryDirectory() as folder:
        for path, data in files.items():
            Path(folder, path).parent.mkdir(exist_ok=True)
            Path(folder, path).write_bytes(data)
        stem = os.path.join(folder, name)
        try:
            return _drawn(source or _copied(f"{stem}.frag"), f"{stem}.toml", expected)
        except ShadertoolError as error:
            return Redrawing(str(error).replace(os.path.join(folder, ""), ""))


def _copied(path: str) -> ShaderAt:
    fixed = load_fixed(Entry(path, None), Options(), {})
    if not fixed.programs:
        raise ShaderError(f"{path}: is not taken for a whole shader")
    return ShaderAt(fixed, fixed.programs[0], Options())


def _drawn(source: ShaderAt, scene: str, expected: Pixels | None) -> Redrawing:
    job = next(render_jobs(*source, {}, scene))
    (frame,) = watched_frames(job)
    if cut_off := job.cut_off_loops(frame):
        return Redrawing(cut_off)
    picture = job.picture(frame)
    trial = Redrawing("", pictures.is_flat(picture), bool(verdict_on(job, frame).fault))
    if expected is None or expected.shape[:2] != picture.shape[:2]:
        return trial
    if job.case.scene.is_premultiplied:
        picture = np.dstack([picture[..., :3] * (picture[..., 3:] / 255), picture[..., 3]])
        picture = np.rint(picture).astype(np.uint8)
        expected = np.minimum(expected, expected[..., 3:])
    return trial._replace(differing_share=differing_share(expected, picture))


def differing_share(expected: Pixels, actual: Pixels) -> float:
    """The share of the foreground that differs, so that a small shape cannot go missing."""
    drawn = count_foreground(expected)
    expected = expected[..., : actual.shape[2]]
    differing = int((_stands_out(expected, actual) | _stands_out(actual, expected)).sum())
    return differing / max(drawn, differing, 1)


def _stands_out(picture: Pixels, other: Pixels) -> pictures.Mask:
    """The pixels unlike all that is near them in the other picture. An edge may be a pixel off."""
    height, width = other.shape[:2]
    padded = np.pad(other, [(1, 1), (1, 1), (0, 0)], "edge")
    near = [padded[y : y + height, x : x + width] for y in range(3) for x in range(3)]
    low, high = (reduce(each, near).astype(np.int16) for each in (np.minimum, np.maximum))
    return pictures.largest_channel((picture < low - TOLERANCE) | (picture > high + TOLERANCE))
