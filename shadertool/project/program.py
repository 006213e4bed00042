"""A shader with all that is known about it, and the two that make a program."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, NamedTuple

from shadertool.extract.snippet import Snippet
from shadertool.glsl.analysis import Analysis
from shadertool.glsl.code import Code
from shadertool.glsl.dialects.types import Stage
from shadertool.glsl.environment import Environment
from shadertool.glsl.unseen import Unseen
from shadertool.hosts.host import Host
from shadertool.project.naming import Names
from shadertool.project.pairing import Evidence
from shadertool.source.diagnostic import Diagnostic


class Shader:
    """A snippet, the host that it was written for, and its analysis. It never changes."""

    def __init__(
        self, snippet: Snippet, host: Host, analysis: Analysis, diagnostics: tuple[Diagnostic, ...]
    ) -> None:
        self.snippet: Final = snippet
        self.file: Final = snippet.file
        self.host: Final = host
        self.analysis: Final = analysis
        # Those of the analysis, and one about a wrong label.
        self.diagnostics: Final = diagnostics

    @property
    def stage(self) -> Stage:
        return self.analysis.stage

    @property
    def code(self) -> Code:
        return self.analysis.code

    @property
    def environment(self) -> Environment:
        return self.analysis.environment

    @property
    def is_library(self) -> bool:
        return Unseen.LIBRARY in self.analysis.unseen

    @property
    def errors(self) -> list[Diagnostic]:
        return [each for each in self.diagnostics if each.severity == "error"]


class Program(NamedTuple):
    """Two stages that belong together, or one that has no partner."""

    name: str  # unique in its folder, and safe as the stem of a file
    vertex: Shader | None
    fragment: Shader | None
    link_errors: tuple[Diagnostic, ...] | None = None  # None if the stages were not linked
    evidence: Evidence = Evidence.ONE_STEM  # that the stages belong together
    names: Names = Names()

    @property
    def lasting_name(self) -> str:
        """As `name`, but it stays when its file gets another shader. Goldens are named by it."""
        return self.names.lasting or self.name

    @property
    def other_names(self) -> tuple[str, ...]:
        """What its goldens and its scene file may also be called, the likeliest first."""
        return self.names.others

    def answers_to(self, text: str) -> bool:
        """Whether a user may mean it: by one of its names, or by a variable in its script."""
        return text in (self.name, self.lasting_name, *self.other_names, *self.names.in_script)

    def keeping(self, is_kept: Callable[[Shader], bool]) -> Program:
        """The same program without some stage. What is left of a pair is not linked."""
        kept = [
            shader if shader and is_kept(shader) else None
            for shader in (self.vertex, self.fragment)
        ]
        return (
            self if all(kept) else self._replace(vertex=kept[0], fragment=kept[1], link_errors=None)
        )

    @property
    def shaders(self) -> list[Shader]:
        return list(filter(None, (self.vertex, self.fragment)))
