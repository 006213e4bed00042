"""Tries fixes in memory, and says what is wrong with each statement afterwards."""

import os
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from shadertool.glsl import paste
from shadertool.glsl.dialects.dialect import ES_100
from shadertool.glsl.written.statements import TokenStatement, statements_of
from shadertool.project.loading import Loaded
from shadertool.project.program import Shader
from shadertool.source.diagnostic import Diagnostic, Fix, compatible
from shadertool.source.files import Workspace
from shadertool.source.text import Edit, SourceFile, Span, apply_edits

_ONLY_WEBGL_1 = frozenset(("loop-form", "index-form", "newer-glsl"))


@dataclass(eq=False, repr=False)
class Examined:
    """A statement, and what the compiler says about it."""

    statement: TokenStatement
    shader: Shader
    was_read: bool  # False if the compiler gave up on the shader
    errors: list[Diagnostic] = field(default_factory=list)


class FixTrial:
    """One analysis of the files, after some edits. It is asked about places before the edits."""

    def __init__(self, loaded: Loaded, edits: dict[str, list[Edit]]) -> None:
        self._shifts = {path: _Shift(each) for path, each in edits.items()}
        by_end: dict[str, dict[int, Examined]] = {}
        for shader in loaded.shaders:
            was_read = not was_given_up(shader)
            for piece in shader.code.pieces:
                for statement in statements_of(piece):
                    file, _, end = piece.span(statement.stop - 1)
                    examined = Examined(statement, shader, was_read)
                    by_end.setdefault(file.path, {}).setdefault(end, examined)
        self._by_end = by_end
        self._ends = {path: sorted(each) for path, each in by_end.items()}
        self._shaders = loaded.shaders
        for shader in loaded.shaders:
            for each in shader.diagnostics:
                if each.rule not in paste.RULES:
                    for examined in self._concerned(each):
                        examined.errors.append(each)

    def at(self, span: Span) -> Examined | None:
        shift = self._shifts.get(span.file.path)
        start = shift.moved(span.start) if shift else span.start
        return self._around(span.file.path, start, span.start == span.end and not shift)

    def objections(self, span: Span) -> list[Diagnostic] | None:
        """The statement's errors, and those that are kept from the user. None if it was not read.

        In a piece or in a later version many are false, but they still tell two readings apart.
        """
        examined = self.at(span)
        if examined is None or examined.shader not in self._untold:
            return None
        return examined.errors + self._untold[examined.shader].get(examined, [])

    @cached_property
    def _untold(self) -> dict[Shader, dict[Examined, list[Diagnostic]]]:
        untold: dict[Shader, dict[Examined, list[Diagnostic]]] = {}
        for shader in self._shaders:
            stream = shader.analysis.model.stream
            if stream.was_given_up:
                continue
            untold[shader] = {}
            told = {(each.rule, each.span) for each in shader.diagnostics}
            for each in stream.diagnostics:
                if (each.rule, each.span) not in told and each.rule not in _ONLY_WEBGL_1:
                    for examined in self._concerned(each):
                        untold[shader].setdefault(examined, []).append(each)
        return untold

    def _concerned(self, error: Diagnostic) -> Iterator[Examined]:
        file, start, end = error.span
        if own := self._around(file.path, start, start == end):
            yield own
        for place, _ in error.related:  # an error in a macro is reported where that is used
            other = self._around(place.file.path, place.start, False)
            if other and other is not own and other.statement.is_directive:
                yield other

    def _around(self, path: str, offset: int, is_after_token: bool) -> Examined | None:
        """White space belongs to the statement after it."""
        ends = self._ends.get(path)
        if not ends:
            return None
        index = bisect_left(ends, offset) if is_after_token else bisect_right(ends, offset)
        return self._by_end[path][ends[min(index, len(ends) - 1)]]


class _Shift:
    def __init__(self, edits: list[Edit]) -> None:
        self._edits = sorted(edits)
        self._starts = [each.start for each in self._edits]
        self._growth = [0, *accumulate(len(t) - (end - start) for start, end, t in self._edits)]

    def moved(self, offset: int) -> int:
        """A place where an edit starts stays at the start of the new text."""
        count = bisect_left(self._starts, offset)
        if count and self._edits[count - 1].end > offset:
            return self._starts[count - 1] + self._growth[count - 1]
        return offset + self._growth[count]


class Trials:
    """Each trial costs one analysis of the file, however many fixes it tries."""

    def __init__(
        self, loaded: Loaded, workspace: Workspace, reload: Callable[[Workspace], Loaded]
    ) -> None:
        self._unit, self._workspace, self._reload = loaded, workspace, reload

    @cached_property
    def as_loaded(self) -> FixTrial:
        """The file as it is, which was analysed with paste damage in its first reading."""
        return FixTrial(self._unit, {})

    def after(self, fixes: Iterable[tuple[SourceFile, Fix]]) -> tuple[FixTrial, set[Fix]]:
        """The new trial, and the fixes that were made. If two collide, the earlier one wins."""
        by_file: dict[SourceFile, list[Fix]] = {}
        for file, fix in fixes:
            by_file.setdefault(file, []).append(fix)
        overlay, edits, made = dict(self._workspace.overlay), {}, set()
        for file, in_file in by_file.items():
            chosen = compatible(in_file)
            made.update(chosen)
            edits[file.path] = [edit for fix in chosen for edit in fix.edits]
            overlay[os.path.abspath(file.path)] = apply_edits(file.text, edits[file.path])
        return FixTrial(self._reload(Workspace(overlay)), edits), made


def was_given_up(shader: Shader) -> bool:
    """Whether the parser met so many errors that the shader's statements went unchecked."""
    if shader.analysis.dialect is not ES_100:
        return False
    return shader.analysis.model.stream.was_given_up
