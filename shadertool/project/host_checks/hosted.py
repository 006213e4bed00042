"""One analysed shader, with what the checks ask about its engine and its project."""

import re
from collections.abc import Iterator
from functools import cached_property

from shadertool.glsl.analysis import Analysis
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.preprocess.nesting import conditionals
from shadertool.hosts.engine_usage import usage_of
from shadertool.hosts.packages import Packages
from shadertool.project.readings import Candidate
from shadertool.project.surroundings.evidence import Project, project_around
from shadertool.source.diagnostic import Diagnostic
from shadertool.source.text import Span

_LIGHTS = re.compile(r"NUM_\w+_LIGHTS")


class HostedShader:
    def __init__(self, candidate: Candidate, analysis: Analysis, packages: Packages) -> None:
        self.snippet, self.host, self.options = candidate.snippet, candidate.host, candidate.options
        self.analysis, self.model, self.code = analysis, analysis.model, analysis.code
        self.environment, self.packages = analysis.environment, packages
        self.delivery, self.usage = self.snippet.delivery, usage_of(self.host)
        self.version = packages.version_for(self.host, self.snippet)
        self.engine = self.host.release(self.version)

    @cached_property
    def project(self) -> Project | None:
        return project_around(self.snippet.file.path, self.options, self.packages.workspace)

    def is_in_a_script(self, pattern: str, word: str) -> bool:
        return bool(self.project and self.project.script_matching(pattern, word))

    def is_written(self, span: Span) -> bool:
        """Whether the user wrote what stands there."""
        files = (self.snippet.file, *(each.file for each in self.code.pieces))
        return span.file in files and not self.snippet.is_the_engines(span)

    def is_for_some_lights(self, span: Span) -> bool:
        """Whether the place is compiled only in a scene that has a certain kind of light."""
        for piece in (*self.code.pieces, *self.environment.chunks):
            for branch in conditionals(piece) if any(map(_LIGHTS.match, piece.words)) else ():
                if branch.stop and any(map(_LIGHTS.match, piece.arguments(branch.head))):
                    first, last = piece.span(branch.head.first), piece.span(branch.stop)
                    if span.file is first.file and first.start < span.start < last.start:
                        return True
        return False

    def uses(self, name: str) -> list[tuple[Lexed, int]]:
        """Where the user wrote the name, other than as a field."""
        places = ((piece, at) for piece in self.code.pieces for at in piece.uses(name))
        return [(p, at) for p, at in places if not self.snippet.is_the_engines(p.span(at))]

    def first_uses(self, names: list[str]) -> Iterator[int]:
        """The first use by the user of each of the host's variables among these."""
        model = self.model
        for variable in model.variables if names else ():
            if variable.name in names and not model.own(variable.at) and not variable.depth:
                yield from [e for e in variable.uses if self.is_written(model.stream.span(e))][:1]

    def undeclared(self, at: int, condition: str, hint: str) -> Diagnostic:
        span = self.model.stream.span(at)
        message = (
            f"{self.host.title} declares `{span.file.text[span.start : span.end]}` {condition}"
        )
        return Diagnostic("undeclared-name", message, span, hint)
