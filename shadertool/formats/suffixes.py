"""Which files hold shaders, and what their names say of their stage and their other half."""

import os
import re
from functools import lru_cache
from os.path import splitext

from shadertool.formats.prose import GLSL_WORD, is_shader_file
from shadertool.formats.stage_names import stage_by_name
from shadertool.glsl.dialects.types import Stage
from shadertool.source.text import SourceFile

SUFFIX_PAIRS = (("vert", "frag"), ("vs", "fs"), ("vsh", "fsh"))
_STAGES: dict[str, Stage] = {
    **{vertex: "vertex" for vertex, _ in SUFFIX_PAIRS},
    **{fragment: "fragment" for _, fragment in SUFFIX_PAIRS},
}
_FORMATS = {
    **dict.fromkeys([*_STAGES, "glsl"], "glsl"),
    **dict.fromkeys(["html", "htm"], "html"),
    **dict.fromkeys(["js", "mjs", "cjs", "jsx"], "javascript"),
    **dict.fromkeys(["ts", "mts", "cts"], "typescript"),
    "tsx": "tsx",
    **dict.fromkeys(["vue", "svelte", "astro"], "component"),
    **dict.fromkeys(["md", "markdown"], "markdown"),
    "json": "shadertoy",
}
SUFFIXES = tuple(_FORMATS)
SHADER_SUFFIXES = tuple(f".{suffix}" for suffix, form in _FORMATS.items() if form == "glsl")
SCRIPT_FORMATS = ("javascript", "typescript", "tsx")
_PATHS_KEPT = 4096  # each is asked about many times
_HEAD_OF_AN_EXPORT = 64 * 1024
_WORD_PAIRS = (("vertex", "fragment"), *SUFFIX_PAIRS)
_OTHER_WORD = {one: other for pair in _WORD_PAIRS for one, other in (pair, pair[::-1])}
_STAGE_IN_NAME = re.compile(
    r"(?=[vfVF])(?:(?i:vertex|fragment|vert|frag)|(?<![a-z])(?i:[vf]sh?)(?![a-z]))"
)


def suffix_of(path: str) -> str:
    return splitext(path)[1][1:].lower()


@lru_cache(maxsize=_PATHS_KEPT)
def format_of(path: str) -> str | None:
    return _FORMATS.get(suffix_of(path))


@lru_cache(maxsize=_PATHS_KEPT)
def split_name(path: str) -> tuple[str, str]:
    """The path without its suffixes, and those: `a/b` and `.vert.glsl`."""
    stem, suffix = splitext(path)
    if suffix.lower() == ".glsl" and suffix_of(stem) in _STAGES:
        stem, inner = splitext(stem)
        suffix = inner + suffix
    return stem, suffix


def stage_by_suffix(path: str) -> Stage | None:
    return _stage_of(split_name(path)[1])


def _stage_of(suffix: str) -> Stage | None:
    return _STAGES.get(suffix.lower().removesuffix(".glsl")[1:])


def sibling_paths(path: str) -> list[str]:
    """Where the other stage of a shader file may be, the likeliest first."""
    stem, suffix = split_name(path)
    return [stem + other for other in _sibling_suffixes(suffix)]


def middle_stage_paths(path: str) -> list[str]:
    """Where a geometry or tessellation shader may be, which runs between the two stages."""
    stem, suffix = split_name(path)
    tail = ".glsl" if suffix.lower().endswith(".glsl") else ""
    return [f"{stem}.{each}{tail}" for each in ("geom", "gs", "gsh", "tese", "tes")]


@lru_cache(maxsize=64)
def _sibling_suffixes(suffix: str) -> list[str]:
    stage = _stage_of(suffix)
    if stage is None:
        return []
    own = suffix.lower().split(".")[1]
    tail = suffix[len(own) + 1 :]
    others = [pair[stage == "vertex"] for pair in sorted(SUFFIX_PAIRS, key=lambda p: own not in p)]
    cases = (str.lower,) if suffix.islower() else (str.upper, str.title, str.lower)
    return [f".{case(other)}{tail}" for other in others for case in cases]


@lru_cache(maxsize=_PATHS_KEPT)
def namesake_path(path: str) -> str | None:
    """The other stage by the words in the name: `blur_frag.glsl` for `blur_vert.glsl`."""
    stem, suffix = split_name(path)
    name = os.path.basename(stem)
    found = _STAGE_IN_NAME.search(name)
    if not found or not stage_by_name(name):
        return None
    other = _OTHER_WORD[found[0].lower()]
    other = other.upper() if found[0].isupper() else other.title() if found[0].istitle() else other
    renamed = stem.removesuffix(name) + name[: found.start()] + other + name[found.end() :] + suffix
    return next(iter(sibling_paths(renamed)), renamed)


def program_key(path: str) -> str:
    """The same for the files of one program."""
    stem, namesake = split_name(path)[0], namesake_path(path)
    return min(stem, split_name(namesake)[0]) if namesake else stem


def is_foreign(file: SourceFile) -> bool:
    """Whether it only shares a suffix with shaders: F#, HLSL, a fragment of a page or a build."""
    if format_of(file.path) != "glsl":
        return False
    if not is_shader_file(file.text):
        return True
    if "gl_" in file.text or (suffix := suffix_of(file.path)) not in _STAGES:
        return False
    from shadertool.source import typography

    text = typography.folded(file.text)
    if "gl_" in text or re.search(GLSL_WORD, text):
        return False
    if suffix in ("vert", "frag"):
        return bool(re.search(r"^\W*function\s*\(|^\}\)+(?:\(.*\))?\)*;", text, re.MULTILINE))
    return not re.search(r"\bvoid\s+main\b|#include", text) or "float4" in text


def may_be_a_tab(path: str) -> bool:
    """A quick test of whether a shader file is named like one of Shadertoy's tabs."""
    return os.path.basename(path).lower().startswith(("image", "buf", "cube", "sound"))


def is_other_json(path: str) -> bool:
    """Most JSON is no Shadertoy export, and some is large. An export says early what it is."""
    if format_of(path) != "shadertoy":
        return False
    if not os.path.isfile(path):
        return True  # a pipe would hang the run
    try:
        with open(path, "rb") as file:
            return b'"renderpass"' not in file.read(_HEAD_OF_AN_EXPORT).replace(b"\0", b"")
    except OSError:
        return False  # it is reported when it is read
