"""Which of a project's shaders a run used, and whose text is not as it was in another run."""

import hashlib
import os
from collections.abc import Collection, Iterable

from shadertool.app.pieces import Piece
from shadertool.app.sources import Sources
from shadertool.browser.record import PageRun
from shadertool.glsl.preprocess.lexer import without_comments

ELSEWHERE = "text that an engine or a script adds"


def digests(sources: Sources, run: PageRun) -> dict[str, str]:
    """A digest of each piece of the text that drew, with the place to name that piece by."""
    found = {}
    drawn = (
        each
        for program in run.programs
        if program.draws
        for each in (program.vertex, program.fragment)
    )
    for shader in drawn:
        texts: dict[Piece | None, str] = {}
        for piece, text in sources.origin_of(shader).parts():
            texts[piece] = texts.get(piece, "") + text
        for piece, text in texts.items():
            if code := "".join(without_comments(text).split()):
                digest = hashlib.sha256(code.encode("utf-8", "replace")).hexdigest()[:16]
                found[digest] = name_of(piece) if piece else ELSEWHERE
    return found


def changed_since(earlier: Collection[str], now: dict[str, str]) -> list[str]:
    """The names of the pieces whose digests are new."""
    names = {name for digest, name in now.items() if digest not in earlier}
    return sorted(names, key=lambda name: (name == ELSEWHERE, name))


def undrawn(sources: Sources, runs: Iterable[PageRun]) -> list[str]:
    """The names of the shader files, and of the shaders in scripts, that no draw has used."""
    programs = (each for run in runs for each in run.programs if each.draws)
    stages = (shader for each in programs for shader in (each.vertex, each.fragment))
    used = {_kind(piece) for shader in stages for piece in sources.origin_of(shader).pieces}
    shaders = (
        each
        for each in sources.pieces
        if each.is_whole_file or (each.has_main and ";" in each.code)
    )
    return [name_of(each) for each in shaders if _kind(each) not in used]


def _kind(piece: Piece) -> tuple[str, str]:
    """Equal pieces in one folder cannot be told apart."""
    return os.path.dirname(piece.file.path), piece.squeezed


def name_of(piece: Piece) -> str:
    if piece.is_whole_file:
        return piece.file.path
    return f"{piece.file.path}:{piece.span(piece.offsets[0] + 1).line}"
