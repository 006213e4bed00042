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

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


def line_of(fixed: FixedSource, model: Model, token: int) -> SourceLine:
    """The line in the file as it is stored. A macro's tokens are on the line that uses it."""
    span = model.stream.span(token)
    stored = fixed.originals.get(os.path.abspath(span.file.path))
    if stored is None or stored.count("\n") == span.file.text.count("\n"):
        return SourceLine(span.file.path, span.line)
    return SourceLine(span.file.path, line_in(stored, span.file.text, span.line))


def code_of(model: Model, node: n.Expression) -> str:
    return model.stream.code(*n.extent(node))
