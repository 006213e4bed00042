"""Which files have to be ported together, since both stages of a program need one version."""

import os
from collections.abc import Collection, Iterator
from typing import NamedTuple

from shadertool.formats.suffixes import namesake_path, sibling_paths
from shadertool.glsl.dialects.types import Stage
from shadertool.porting.survey import SurveyedFile, included_by

_OTHER: dict[Stage, Stage] = {"vertex": "fragment", "fragment": "vertex"}
_MOST_REEXPORTS = 4  # in a row


class Dependency(NamedTuple):
    files: list[str]  # real paths
    reason: str  # as in "they are ..."


def dependencies(
    outlines: dict[str, SurveyedFile], changing: Collection[str]
) -> Iterator[Dependency]:
    """Every tie around the files that the port would change, whose real paths are `changing`."""
    shaders = {real: each for real, each in outlines.items() if each.stages}
    partners = {real: _partner(each) for real, each in shaders.items() if each.is_shader_file}
    for real, partner in partners.items():
        if partner in shaders:
            yield Dependency([real, partner], "are the two stages of one program")
    for real, outline in shaders.items():
        for included in sorted(each for each in included_by(outline, outlines) if each in changing):
            yield Dependency([real, included], f"share {outlines[included].path}")
    yield from _shared_stages(shaders, partners)
    yield from _imports(outlines, partners)


def _partner(outline: SurveyedFile) -> str | None:
    """The other stage that the configuration, or else its name, gives it."""
    stated = outline.stated_vertex if "fragment" in outline.stages else None
    for path in [stated, *sibling_paths(outline.path), namesake_path(outline.path)]:
        if path and os.path.isfile(path):
            return os.path.realpath(path)
    return None


def _shared_stages(
    shaders: dict[str, SurveyedFile], partners: dict[str, str | None]
) -> Iterator[Dependency]:
    """A shader file with no partner is taken to run with the nearest ones that fit it."""
    places = _Places({real: shaders[real] for real in partners if shaders[real].has_main})
    tied: set[str] = set()
    for stage in ("fragment", "vertex"):
        for real in places.files(stage):
            if partners[real] or real in tied:
                continue
            for distance, nearby in enumerate(places.around(real, _OTHER[stage])):
                fitting = [each for each in nearby if _fits(shaders[real], shaders[each])]
                chosen = [each for each in fitting if not partners[each]]
                if not chosen and distance == 0:
                    chosen = _borrowed(real, fitting, shaders)
                if chosen:
                    tied.update(chosen)
                    vertex = chosen[0] if stage == "fragment" else real
                    yield Dependency(
                        [real, *chosen], f"may share the vertex shader {shaders[vertex].path}"
                    )
                    break


def _borrowed(real: str, paired: list[str], shaders: dict[str, SurveyedFile]) -> list[str]:
    """The stages of pairs that a file may use too: those with its varyings, or the only one."""
    own = shaders[real].varyings
    sharing = [each for each in paired if not own.isdisjoint(shaders[each].varyings)]
    return paired if len(paired) == 1 else sharing


def _fits(one: SurveyedFile, other: SurveyedFile) -> bool:
    """Whether they may be a program. One shared varying will do, as others may be switched off."""
    fragment = one if one.stages[0] == "fragment" else other
    return not fragment.varyings or not one.varyings.isdisjoint(other.varyings)


class _Places:
    """Shader files by folder and stage."""

    def __init__(self, shaders: dict[str, SurveyedFile]) -> None:
        self._in: dict[tuple[str, Stage], list[str]] = {}
        for real, outline in shaders.items():
            self._in.setdefault((os.path.dirname(real), outline.stages[0]), []).append(real)
        # Those in a folder that has one stage only, such as `vertex/`, by the folder above it.
        self._below: dict[tuple[str, Stage], list[str]] = {}
        for (folder, stage), files in self._in.items():
            if (folder, _OTHER[stage]) not in self._in:
                self._below.setdefault((os.path.dirname(folder), stage), []).extend(files)

    def files(self, stage: Stage) -> list[str]:
        return [real for key, files in self._in.items() if key[1] == stage for real in files]

    def around(self, real: str, stage: Stage) -> Iterator[list[str]]:
        """The files of a stage in this file's folder, and then ever further from it."""
        folder = os.path.dirname(real)
        while True:
            yield self._in.get((folder, stage), [])
            yield self._below.get((folder, stage), [])
            if folder == os.path.dirname(folder):
                return
            folder = os.path.dirname(folder)


def _imports(
    outlines: dict[str, SurveyedFile], partners: dict[str, str | None]
) -> Iterator[Dependency]:
    """A script that gets its stages from several files ties those that are not whole programs."""
    for script, sources in _sources(outlines).items():
        spare = {real: _spare_stage(real, outlines[real], sources, partners) for real in sources}
        for stage, other in _OTHER.items():
            needy = [real for real in sources if spare[real] == stage]
            givers = [real for real in sources if spare[real] == other]
            givers = givers or [real for real in sources if other in outlines[real].stages]
            if needy and givers:
                yield Dependency(
                    sorted({*needy, *givers}), f"are used together by {outlines[script].path}"
                )


def _sources(outlines: dict[str, SurveyedFile]) -> dict[str, set[str]]:
    """For each script, the files that it gets shaders from, itself among them."""
    own = {real: {real} if each.stages else set() for real, each in outlines.items()}
    scripts = {real: each.mentions for real, each in outlines.items() if each.mentions}
    offered, sources = dict(own), dict[str, set[str]]()
    for _ in range(_MOST_REEXPORTS):
        for script, mentions in scripts.items():
            sources[script] = own[script].union(*(offered[each] for each in mentions))
        for script, found in sources.items():
            # A module with one stage makes no program, so it has its shaders for others to use.
            stages = {stage for real in found for stage in outlines[real].stages}
            offered[script] = found if len(stages) < 2 else own[script]
    return sources


def _spare_stage(
    real: str, outline: SurveyedFile, sources: set[str], partners: dict[str, str | None]
) -> Stage | None:
    """The stage that it has more of, so that the other may have to come from elsewhere."""
    balance = outline.stages.count("vertex") - outline.stages.count("fragment")
    if not balance or not outline.has_main or partners.get(real) in sources:
        return None
    return "vertex" if balance > 0 else "fragment"
