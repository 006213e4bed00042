"""Goldens that no case claims."""

import os
from collections.abc import Iterator

from shadertool.commands.test.golden import FOLDER, SOFTWARE, Result
from shadertool.containers.formats import split_name
from shadertool.errors import InputError
from shadertool.rendering import pictures


def orphans(roots: list[str], results: list[Result]) -> Iterator[tuple[str, str]]:
    """Each of them, with the root that it is under."""
    # A golden may be claimed through a link to it, or to its folder.
    claimed = {_in_real_folder(result.golden) for result in results}
    tested = set(map(_stem, claimed))
    unsure = tuple(path for path in claimed if not path.endswith(".png"))
    claimed |= set(map(os.path.realpath, claimed))
    root_of = {path: root for root in roots for path in _pictures(root)}
    for path, root in root_of.items():
        whole = _in_real_folder(path)
        if whole not in claimed and not whole.startswith(unsure):
            # A shader that was excluded or ignored in this run still has a right to its goldens.
            if (_stem(whole) in tested or not _has_owner(whole)) and _is_ours(path):
                yield path, root


def _in_real_folder(path: str) -> str:
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)


def _pictures(root: str) -> Iterator[str]:
    for folder, inner, names in os.walk(root):
        inner[:] = sorted(name for name in inner if name != "node_modules" and name[0] != ".")
        if os.path.basename(folder) == FOLDER:
            found = sorted(name for name in names if name.endswith(".png"))
            yield from (os.path.normpath(os.path.join(folder, name)) for name in found)


def _stem(path: str) -> str:
    """Without the case."""
    folder, name = os.path.split(path.removesuffix(".png"))
    return os.path.join(folder, name.partition("@")[0])


def _has_owner(path: str) -> bool:
    """Whether a shader file beside its folder may own it: `a-cloud.glsl.png` for `a.frag.glsl`."""
    folder, name = os.path.split(_stem(path))
    stem, suffix = os.path.splitext(name)
    for other in os.listdir(os.path.dirname(folder)):
        own_stem, own_suffix = split_name(other)
        if own_suffix in (".vert", ".frag"):
            if own_stem == name:
                return True
        elif (
            suffix and own_suffix.lower().endswith(suffix) and f"{stem}-".startswith(f"{own_stem}-")
        ):
            return True
    return False


def _is_ours(path: str) -> bool:
    try:
        return pictures.open_image(path).info.get("Software") == SOFTWARE
    except InputError:
        return False
