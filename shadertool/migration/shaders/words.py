"""Old words for new, in GLSL that is no whole shader: a spare piece, or a search pattern."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from shadertool.app.pieces import Piece
from shadertool.glsl.dialects import builtins
from shadertool.glsl.dialects.words import NEWER_SPELLINGS
from shadertool.glsl.patterns import OLD_WORD
from shadertool.glsl.preprocess.lexer import Lexed, without_comments
from shadertool.migration.evidence import Draft
from shadertool.migration.plan import Remark
from shadertool.migration.shaders.assemblies import Assembly
from shadertool.migration.shaders.moving import add_edits
from shadertool.migration.shaders.porting import AssemblyPort, PieceEdit
from shadertool.source.text import Edit

_ABSORBED = re.compile(
    rf"#\s*extension\s+(?:{'|'.join(builtins.EXTENSIONS)})\s*:\s*\w+[ \t]*(?:\r?\n)?"
)


def spellings_of(ports: Iterable[AssemblyPort]) -> dict[str, str]:
    """The new word for each old one, but for `varying`, which depends on the stage."""
    found = {"attribute": "in", **NEWER_SPELLINGS}
    for port in ports:
        found |= port.spellings
        if "gl_FragData" in port.spellings or "fragData" in port.text:
            found["gl_FragData"] = "fragData"
    return found


def spare_pieces(pieces: list[Piece], assemblies: list[Assembly]) -> list[Piece]:
    """Old GLSL in none of the shaders, such as the branch of a `?:` that the run did not take."""
    used = {piece for each in assemblies for piece in each.pieces}
    return [each for each in pieces if each not in used and _is_old_glsl(each.text)]


def _is_old_glsl(text: str) -> bool:
    if _ABSORBED.search(text):
        return True
    if not (re.search(OLD_WORD, text) and re.search(r"[;(]", text)):
        return False
    code = without_comments(text)
    is_prose = re.search(r"</\w+>|['\"]", code)
    return not is_prose and bool(re.search(r"gl_|vec[234]|mat[234]|float|texture", code))


def plan_spare_pieces(
    draft: Draft, spare: list[Piece], ports: Mapping[Assembly, AssemblyPort]
) -> None:
    spellings = spellings_of(ports.values())
    for piece in spare:
        stage = _stage_nearby(piece, ports)
        known = spellings | ({"varying": "out" if stage == "vertex" else "in"} if stage else {})
        edits = Lexed.of_text(piece.text).respelling(known, unless_after=(".",))
        edits += [Edit(*each.span(), "") for each in _ABSORBED.finditer(piece.text)]
        remark = Remark.at(piece.span(), "write the words of ES 3.00 in this piece of a shader")
        add_edits(draft, [PieceEdit(piece, each) for each in edits], remark, "traced")
        for old in re.finditer(OLD_WORD, without_comments(piece.text)):
            if (word := re.split(r"\W", old[0])[0]) not in known:
                message = f"port this piece by hand: which shader gets its `{word}` is not known"
                draft.plan.obstacles.append(Remark.at(piece.span(old.start()), message))


def _stage_nearby(piece: Piece, ports: Iterable[Assembly]) -> str | None:
    """The stage of the shaders whose pieces stand on both sides of this piece."""
    at = piece.span().start
    stages = set()
    for assembly in ports:
        starts = [each.span().start for each in assembly.pieces if each.file is piece.file]
        if starts and min(starts) < at < max(starts):
            stages.add(assembly.stage)
    return stages.pop() if len(stages) == 1 else None
