"""Decides which shaders of a page move to ES 3.00, and plans the edits to their pieces.

Both stages of a program need one version, and a piece has one text. So a shader that cannot be
ported keeps those that it is tied to at ES 1.00, which WebGL 2 still runs.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping

from shadertool.app.pieces import Piece
from shadertool.errors import ShaderError
from shadertool.glsl.dialects import builtins
from shadertool.glsl.preprocess.lexer import without_comments
from shadertool.hosts.options import RAW
from shadertool.migration.evidence import Draft, evidence_of
from shadertool.migration.plan import Evidence, PlannedEdit, Remark, where
from shadertool.migration.shaders import version_line
from shadertool.migration.shaders.assemblies import Assembly
from shadertool.migration.shaders.pieces import edits_in_file
from shadertool.migration.shaders.porting import AssemblyPort, PieceEdit, Porter
from shadertool.migration.shaders.reading import without_place
from shadertool.source.text import Edit

_NEEDS_ES_300 = re.compile(
    r"\b(?:dFd[xy]|fwidth|gl_FragDepthEXT|texture\w+EXT)\b|gl_FragData\s*\[\s*[^0\s]"
    rf"|(?:{'|'.join(builtins.EXTENSIONS)})\s*:\s*require"
)


class Move:
    """The ports of the shaders of one page.

    `spare` are pieces of GLSL that are in no shader that we know, and may go into any. `barred` has
    the shaders that must stay as they are, each with the reason.
    """

    def __init__(
        self,
        draft: Draft,
        assemblies: list[Assembly],
        spare: list[Piece],
        barred: Mapping[Assembly, str],
        prefers_calls: bool,
    ) -> None:
        page = self._page = draft.page
        self._draft, self._spare = draft, spare
        self._old = [each for each in assemblies if each.is_old]
        self._sinks = version_line.sinks_of(draft)
        self.ports: dict[Assembly, AssemblyPort] = {}
        self.staying = {each: reason for each, reason in barred.items() if each.is_old}
        self._through_calls: list[Assembly] = []  # which get `#version` from `shaderSource`
        porter = Porter(page, self._old)
        for assembly in self._old:
            try:
                self.ports[assembly] = porter.port(assembly)
            except ShaderError as error:
                self.staying[assembly] = without_place(str(error))
        self._all = [e for e in assemblies if not (e in self.staying and self._is_dead(e))]
        self._refuse_conflicts()
        self._place_version_lines(prefers_calls)
        self._spread()
        self.ports = {a: port for a, port in self.ports.items() if a not in self.staying}

    def _refuse_conflicts(self) -> None:
        """Keeps back each shader that would get an unwanted edit through a shared piece."""
        for assembly, port in self.ports.items():
            own = set(port.edits)
            for other in self.ports:
                foreign = [each for each in self._edits_into(assembly, other) if each not in own]
                if foreign:
                    place = where(foreign[0].piece.span(foreign[0].edit.start))
                    self.staying[assembly] = (
                        f"it shares the text at {place} with a shader"
                        " that needs another change there"
                    )

    def _edits_into(self, assembly: Assembly, other: Assembly) -> list[PieceEdit]:
        if other is assembly or other not in self.ports:
            return []
        if set(other.pieces).isdisjoint(assembly.pieces):
            return []
        return [each for each in self.ports[other].edits if assembly.holds(*each)]

    def _place_version_lines(self, prefers_calls: bool) -> None:
        tops = {e: version_line.top_of(e, self._all) for e in self.ports if e.host == RAW}
        files = {os.path.realpath(each.script.file.path) for each in self._sinks}
        through_calls = [e for e in self._all if e.host == RAW and files and e.sinks <= files]
        unsure = [each for each in tops if version_line.may_get_a_prefix(each, self._all)]
        tops |= dict.fromkeys(unsure)
        is_needed = version_line.may_add_a_prefix(self._draft)
        is_wanted = is_needed or prefers_calls or None in tops.values()
        if any("#version 300" in each.script.source(each.node) for each in self._sinks):
            tops = {each: top for each, top in tops.items() if each not in through_calls}
        elif is_wanted and all(each.is_old for each in through_calls):
            # The call then gives the line to all of its shaders, so all move or none.
            if is_needed or not any(each in self.staying for each in through_calls):
                self._through_calls = through_calls
                tops = {each: top for each, top in tops.items() if each not in through_calls}
        for assembly, top in tops.items():
            if top:
                port = self.ports[assembly]
                port.edits = version_line.at_the_top(top, port.edits)
            else:
                reason = "text is put in front of it, where `#version` has to be"
                self.staying.setdefault(assembly, reason)

    def _spread(self) -> None:
        waiting = [each for each in self.staying if each in self._all]
        for assembly in waiting:
            for other, tie in self._tied_to(assembly):
                if other not in self.staying and other in self.ports:
                    self.staying[other] = f"{tie} the one at {where(assembly.place)}"
                    waiting.append(other)

    def _tied_to(self, assembly: Assembly) -> Iterator[tuple[Assembly, str]]:
        for other in self._old:
            if other in assembly.partners:
                yield other, "it is linked with"
            elif self._edits_into(assembly, other) or self._edits_into(other, assembly):
                yield other, "it shares text with"
            elif self._may_be_linked(assembly, other) or self._may_be_linked(other, assembly):
                yield other, "it may be linked with"
            elif assembly in self._through_calls and other in self._through_calls:
                yield other, "it is compiled by the same call as"
            elif other in self.ports and any(
                re.search(rf"\b{re.escape(each.old)}\b", assembly.text)
                for each in self.ports[other].renames
            ):
                yield other, "a name that it has to change is also used by"
            elif self._spare and assembly.host == other.host:
                yield other, "it may share text with"

    def _may_be_linked(self, lone: Assembly, other: Assembly) -> bool:
        """Whether a shader with no known partner may take this one. Its own file's come first."""
        if lone.partners or lone.stage == other.stage or lone.host != other.host:
            return False
        path = lone.place.file.path
        nearby = [e for e in self._old if e.stage == other.stage and e.place.file.path == path]
        return other in nearby or not nearby

    def _is_dead(self, assembly: Assembly) -> bool:
        """Whether it is an element that was not compiled, and whose id no script mentions."""
        if assembly.was_compiled or assembly.sinks or self._page.run is None:
            return False
        application = self._page.application
        start = assembly.pieces[0].span().start if assembly.pieces else -1
        names = [
            name for name, text in application.elements.items() if text.span(0, 0).start == start
        ]
        parts = [part for name in names for part in re.findall(r"[A-Za-z]{2,}", name)]
        return bool(parts) and not all(
            any(part in script.text for script in application.scripts) for part in parts
        )

    def plan(self) -> None:
        draft, plan = self._draft, self._draft.plan
        for assembly, reason in self.staying.items():
            message = f"this {assembly.stage} shader stays ES 1.00: {reason}"
            plan.kept.append(Remark.at(assembly.place, message))
            needs = _NEEDS_ES_300.search(without_comments(assembly.text))
            if needs and assembly.host != "three" and assembly in self._all:
                message = (
                    f"port this {assembly.stage} shader by hand, since WebGL 2 has"
                    f" `{needs[0].partition(':')[0].strip()}` only for ES 3.00; {reason}"
                )
                plan.obstacles.append(Remark.at(assembly.place, message))
        for assembly, port in self.ports.items():
            remark = Remark.at(assembly.place, f"port this {assembly.stage} shader to ES 3.00")
            add_edits(
                draft, port.edits, remark, evidence_of(seen=assembly.was_compiled, traced=True)
            )
            for note in port.notes:
                if note in port.branch_notes:  # which no page can have used
                    plan.notes.append(str(remark._replace(message=note)))
                else:
                    draft.doubt_at(remark._replace(message=note), bool(assembly.drawn_with))
        if any(each in self.ports for each in self._through_calls):
            version_line.put_in_the_calls(draft, self._sinks)


def add_edits(
    draft: Draft, edits: list[PieceEdit], remark: Remark, evidence: Evidence | None
) -> None:
    for piece, edit in _merged(edits):
        in_file = edits_in_file(piece, edit)
        if in_file is None:
            message = f"write `{edit.text.strip()}` here by hand"
            draft.plan.obstacles.append(Remark.at(piece.span(edit.start), message))
        else:
            draft.add(
                PlannedEdit("shader", remark, piece.file, tuple(in_file)),
                evidence,
                evidence == "seen",
            )


def _merged(edits: list[PieceEdit]) -> list[PieceEdit]:
    """Text that goes in where other text goes out is one edit."""
    found: list[PieceEdit] = []
    for piece, edit in edits:
        last = found[-1].edit if found and found[-1].piece is piece else None
        if last and last.end == edit.start and not (last.text and edit.text):
            found[-1] = PieceEdit(piece, Edit(last.start, edit.end, last.text + edit.text))
        else:
            found.append(PieceEdit(piece, edit))
    return found
