"""Where a token of a drawn shader stands in the user's files."""

import os
from typing import NamedTuple

from shadertool.fixes.fixed_source import FixedSource
from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import Model
from shadertool.source.text import line_in


class SourceLine(NamedTuple):
    path: str
    line: int
    in_tab: tuple[str, int] | None = None  # the title and the line, in a Shadertoy export

    def __str__(self) -> str:
        tab = " ({}:{})".format(*self.in_tab) if self.in_tab else ""
        return f"{self.path}:{self.line}{tab}"


def line_of(fixed: FixedSource, model: Model, token: int) -> SourceLine:
    """The line in the file as it is stored. A macro's tokens are on the line that uses it."""
    span = model.stream.span(token)
    path, text, line = span.file.path, span.file.text, span.line
    stored = fixed.originals.get(os.path.abspath(path))
    if stored is not None and stored.count("\n") != text.count("\n"):
        line = line_in(stored, text, line)
    tabs = filter(None, (each.snippet.tab for each in fixed.loaded.shaders))
    return SourceLine(path, line, next(filter(None, (e.line_in_export(span) for e in tabs)), None))


def code_of(model: Model, node: n.Expression) -> str:
    return model.stream.code(*n.extent(node))
