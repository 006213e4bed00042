"""The pairs that the configuration states."""

import os
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase

from shadertool.errors import InputError
from shadertool.extract.snippet import Snippet
from shadertool.glsl.code import Code
from shadertool.hosts.options import StatedPair, StatedStage
from shadertool.project.naming import names_in_the_script
from shadertool.project.pairing import Evidence, Pair
from shadertool.source.files import relative_path
from shadertool.source.spelling import did_you_mean


def stated_vertex_file(pairs: tuple[StatedPair, ...], path: str) -> str | None:
    """The vertex shader file that goes with a fragment shader file. The last statement holds."""
    for vertex, fragment in reversed(pairs):
        if not fragment.name and _is_in(fragment, path) and not _is_in(vertex, path):
            return vertex.path if os.path.isabs(path) else relative_path(vertex.path)
    return None


def stated_within(
    pairs: tuple[StatedPair, ...], path: str, codes: Mapping[Snippet, Code]
) -> Iterator[Pair]:
    """The pairs in a page or a script. Raises InputError if it has no shader of a stated name."""
    for vertex, fragment in pairs:
        if fragment.name and _is_in(fragment, path):
            first = _named(vertex, path, codes)[0]
            for each in _named(fragment, path, codes):
                if each.stage(codes[each].stage) != "vertex" and each is not first:
                    yield Pair(first, each, Evidence.STATED)


def _is_in(stage: StatedStage, path: str) -> bool:
    own, wanted = os.path.abspath(path).split(os.sep), stage.path.split(os.sep)
    return len(own) == len(wanted) and all(
        part == pattern or fnmatchcase(part, pattern)
        for part, pattern in zip(own, wanted, strict=True)
    )


def _named(stage: StatedStage, path: str, codes: Mapping[Snippet, Code]) -> list[Snippet]:
    names = {each: names_in_the_script(each)[0] for each in codes if codes[each].has_main}
    found = [e for e, its in names.items() if any(fnmatchcase(name, stage.name) for name in its)]
    if not found:
        close = did_you_mean(stage.name, [name for its in names.values() for name in its])
        raise InputError(f"{path}: has no shader `{stage.name}`, which `pairs` names{close}")
    return found
