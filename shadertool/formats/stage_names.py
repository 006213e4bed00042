"""The stage that a name such as `blurVertexShader` or `blur_fs` stands for."""

import re
from functools import lru_cache

from shadertool.glsl.dialects.types import Stage

_VERTEX_WORDS = frozenset("vertex vert vtx vsh vshader vs vsource vsrc v".split())
_FRAGMENT_WORDS = frozenset("fragment frag pixel fsh fshader fs fsource fsrc ps f".split())
_NOISE = _VERTEX_WORDS | _FRAGMENT_WORDS | {"shader", "source", "src", "code", "text"}


def _words_of(name: str) -> list[str]:
    spaced = " ".join(re.split(r"(?i)(vertex|fragment|(?<!\b[vf])shader)", name))
    return list(map(str.lower, re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", spaced)))


def stage_by_name(name: str) -> Stage | None:
    """`vertexShader`, `2d-fragment-shader`, `blur_fs`."""
    words = _words_of(name)
    if _VERTEX_WORDS.isdisjoint(words):
        return None if _FRAGMENT_WORDS.isdisjoint(words) else "fragment"
    return "vertex" if _FRAGMENT_WORDS.isdisjoint(words) else None


@lru_cache(maxsize=8192)
def name_without_stage(name: str) -> str:
    """What the names of a program's two shaders have in common."""
    return "-".join(word for word in _words_of(name) if word not in _NOISE)
