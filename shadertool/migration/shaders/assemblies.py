"""A whole shader, as the pieces that it is put together from."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, combinations
from typing import NamedTuple

from shadertool.app.pieces import Piece
from shadertool.app.tracing import TracedText, Tracer
from shadertool.glsl.dialects.types import Stage
from shadertool.glsl.patterns import MAIN, version_number
from shadertool.glsl.preprocess.lexer import without_comments
from shadertool.hosts.options import RAW
from shadertool.project.program import Program
from shadertool.source.text import Edit, Span


class CheckedAssembly(NamedTuple):
    """The result of checking an assembled shader."""

    program: Program | None  # None if it has an error
    text: str = ""  # with each hole filled, at the same length
    prefix: str = ""  # what the script has to be putting before it
    error: str = ""


@dataclass(eq=False)
class Assembly:
    """One whole shader. What is only known when the page runs is `UNKNOWN` in its text."""

    stage: Stage
    stretches: list[TracedText]
    place: Span  # to name it by
    was_compiled: bool = False
    drawn_with: list[Assembly] = field(default_factory=list)  # the partners of its draws
    sinks: set[str] = field(default_factory=set)  # the files whose `shaderSource` gets it
    partners: list[Assembly] = field(default_factory=list)
    host: str = RAW
    reading: CheckedAssembly | None = None  # if it has been analysed

    @cached_property
    def text(self) -> str:
        return "".join(each.text for each in self.stretches)

    @cached_property
    def starts(self) -> list[int]:
        return [0, *accumulate(len(each.text) for each in self.stretches)]

    @cached_property
    def pieces(self) -> list[Piece]:
        return list(dict.fromkeys(each.piece for each in self.stretches if each.piece))

    @cached_property
    def is_old(self) -> bool:
        """Whether it is ES 1.00."""
        return version_number(without_comments(self.text)) == "100"

    @property
    def before_its_main(self) -> str:
        """The text of the pieces that come before the one with `main`."""
        main = MAIN.search(without_comments(self.text))
        home = self.stretches[self.stretch_at(main.start())].piece if main else None
        first = next((at for at, e in enumerate(self.stretches) if home and e.piece is home), 0)
        return self.text[: self.starts[first]]

    def stretch_at(self, offset: int) -> int:
        return next(at for at, end in enumerate(self.starts[1:]) if offset < end)

    def holds(self, piece: Piece, edit: Edit) -> bool:
        """Whether an edit to the piece changes this shader."""
        return any(
            each.piece is piece
            and edit.start <= each.start + len(each.text)
            and each.start <= edit.end
            for each in self.stretches
        )


def assembled(tracer: Tracer, text: str, stage: Stage | None, near: Span) -> Assembly:
    stretches = tracer.trace(text, near)
    code = without_comments(text)
    found = Assembly(stage or ("vertex" if "gl_Position" in code else "fragment"), stretches, near)
    if main := MAIN.search(without_comments(found.text)):
        home = stretches[found.stretch_at(main.start())]
        if home.piece:
            inside = main.start() - found.starts[stretches.index(home)]
            found.place = home.piece.span(home.start + inside)
    return found


def pair_all(assemblies: Iterable[Assembly]) -> None:
    """Makes each vertex shader and each fragment shader among them partners."""
    for one, other in combinations(assemblies, 2):
        if one.stage != other.stage and other not in one.partners:
            one.partners.append(other)
            other.partners.append(one)
