"""Explains a shader that a running page's browser has refused, at its place in the sources."""

import os
from collections.abc import Collection

import msgspec

from shadertool.app.sources import Sources
from shadertool.checking.compiled import CompiledText, faults_of
from shadertool.formats.suffixes import format_of
from shadertool.project.config import Configuration
from shadertool.project.walking import files_under
from shadertool.source.finding import Finding, finding_of
from shadertool.source.roots import project_root
from shadertool.source.text import SourceFile

_MORE_THAN_BY_CHANCE = 1.25
_NOWHERE = SourceFile("", "").span(0, 0)


class CompiledStage(msgspec.Struct):
    stage: str
    source: str
    ok: bool
    log: str


class PageRefusal(msgspec.Struct):
    """One shader that did not compile, or the shaders of a program that did not link."""

    shaders: list[CompiledStage]
    link_log: str | None = None


def explain(
    refusal: PageRefusal, folder: str, used: Collection[str], configuration: Configuration
) -> list[Finding]:
    """`used` has the files that the page is known to use. An error in no file has an empty path."""
    page = os.path.join(folder, "index.html")
    root = project_root(page, folder)
    unused = set(map(os.path.realpath, files_under(root))) - set(map(os.path.realpath, used))
    stages = _traced(refusal, Sources(root, configuration, unused))
    # A draft is often a copy of the real shader. But a file that the page fetches looks unused too.
    unfetched = {each for each in unused if format_of(each) != "glsl"}
    anywhere = _traced(refusal, Sources(root, configuration, unfetched))
    if _traced_length(anywhere) > _traced_length(stages) * _MORE_THAN_BY_CHANCE:
        stages = anywhere
    faults = faults_of(stages, configuration.settings(page), _NOWHERE, refusal.link_log)
    return list(dict.fromkeys(finding_of(each) for each in faults if each.severity == "error"))


def _traced(refusal: PageRefusal, sources: Sources) -> list[CompiledText]:
    return [
        CompiledText(each.stage, sources.origin(each.source), None if each.ok else each.log)
        for each in refusal.shaders
    ]


def _traced_length(stages: list[CompiledText]) -> int:
    parts = (text for each in stages for piece, text in each.origin.parts() if piece)
    return sum(len("".join(text.split())) for text in parts)
