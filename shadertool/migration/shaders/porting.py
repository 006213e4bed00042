"""Ports one whole shader, and shares its edits out among its pieces."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from shadertool.app.pieces import Piece
from shadertool.errors import ShaderError
from shadertool.glsl.dialects import builtins
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.written.statements import function_around
from shadertool.hosts.options import RAW
from shadertool.migration.page import Page
from shadertool.migration.shaders import reading
from shadertool.migration.shaders.assemblies import Assembly
from shadertool.project.program import Program
from shadertool.source.text import Edit, apply_edits, line_start
from shadertool.support.templating import templates
from shadertool.transform.interface import Rename
from shadertool.transform.pipeline import PortedShader, port_program

_OUTPUT = re.compile(r"\s*(?:layout\([^)]*\)\s*)?out (?:\w+p )?vec4 [\w\[\]]+;\s*")


class PieceEdit(NamedTuple):
    piece: Piece
    edit: Edit


@dataclass
class AssemblyPort:
    edits: list[PieceEdit] = field(default_factory=list)
    text: str = ""  # without `#version`
    renames: list[Rename] = field(default_factory=list)
    spellings: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    branch_notes: tuple[str, ...] = ()  # those of the notes that are about unchecked branches


class Porter:
    def __init__(self, page: Page, assemblies: list[Assembly]) -> None:
        self._page = page
        self._users = Counter(piece for each in assemblies for piece in each.pieces)

    def port(self, assembly: Assembly) -> AssemblyPort:
        """Raises ShaderError, with the reason why it has to stay as it is."""
        if not assembly.pieces:
            raise ShaderError("its text is not in a file that may be edited")
        program, text, prefix, error = assembly.reading or reading.read(self._page, assembly)
        if program is None:
            raise ShaderError(error)
        program = self._with_partner(assembly, prefix + text) or program
        ports = port_program(program, "300es", templates(), keep_host=assembly.host != RAW)
        ported = next(each for each in ports if each.origin.stage == assembly.stage)
        edits = self._with_own_output(assembly, self._edits_of(ported, len(prefix)))
        spellings = dict(ported.spellings)
        if ported.colour_output and "gl_FragColor" in text:
            spellings["gl_FragColor"] = ported.colour_output
        shared_out = [each for edit in edits for each in _shared_out(assembly, edit)]
        notes = ported.notes if assembly.host == RAW else []
        new = apply_edits(assembly.text, edits)
        return AssemblyPort(
            shared_out, new, ported.renames, spellings, notes, ported.coverage.notes
        )

    def _with_partner(self, assembly: Assembly, text: str) -> Program | None:
        """The program with its only partner, so that the two can agree on their declarations."""
        if len(assembly.partners) != 1 or assembly.partners[0].partners != [assembly]:
            return None
        (partner,) = assembly.partners
        if not partner.is_old:
            return None
        texts = {assembly.stage: text, partner.stage: partner.text}
        program = reading.loaded(self._page, assembly, texts)
        has_errors = program.link_errors or any(each.errors for each in program.shaders)
        return None if has_errors else program

    def _edits_of(self, ported: PortedShader, shift: int) -> list[Edit]:
        """The port's edits. Of its header, only the macros that the page needs are kept.

        The `#version` line is placed later, and the script follows the renames itself.
        """
        edits = [
            Edit(max(start - shift, 0), max(end - shift, 0), text)
            for start, end, text in ported.body_edits
        ]
        macros = (each for each in ported.macros if self._is_needed(each[0]))
        if defines := "".join(f"#define {name} {value}\n" for name, value in macros):
            first = edits.pop(0) if edits and edits[0].start == 0 else Edit(0, 0, "")
            edits.insert(0, first._replace(text=defines + first.text))
        return edits

    def _is_needed(self, macro: str) -> bool:
        """Whether the macro is kept. One for an extension that is never asked for is not."""
        extension, page = builtins.EXTENSIONS.get(macro.removeprefix("WEBGL1_")), self._page
        is_all_known = page.run or page.application.is_all_in_sight
        return extension is None or page.asks_for(extension) or not is_all_known

    def _with_own_output(self, assembly: Assembly, edits: list[Edit]) -> list[Edit]:
        """Keeps the colour output out of a piece that other shaders share, and may not want."""
        lexed = Lexed.of_text(assembly.text)
        uses = [at for name in builtins.COLOUR_OUTPUTS for at in lexed.places(name)]
        declarations = [e for e in edits if e.start == e.end and _OUTPUT.fullmatch(e.text)]
        if not uses or len(declarations) != 1:
            return edits
        (declaration,) = declarations
        is_shared = any(self._users[each] > 1 for each in assembly.pieces)
        at = function_around(lexed, min(uses))
        home = _home_of(assembly, declaration)
        is_in_an_include = home and home.piece.is_whole_file and not home.piece.has_main
        if at is None or (home and not (is_shared or is_in_an_include)):
            return edits
        start = line_start(assembly.text, at)
        indent = assembly.text[start:at]
        if indent.strip() or not start:
            moved = Edit(at, at, f"{declaration.text.strip()} ")
        else:
            moved = Edit(at, at, f"{declaration.text.strip()}\n{indent}")
        return [moved if each is declaration else each for each in edits]


def _home_of(assembly: Assembly, insertion: Edit) -> PieceEdit | None:
    """The piece that gets it. Between two, whole lines go to the later and other text does not."""
    at, text = insertion.start, insertion.text
    beside = [
        (each.piece, each.start + at - start)
        for each, start in zip(assembly.stretches, assembly.starts, strict=False)
        if each.piece and start <= at <= start + len(each.text)
    ]
    if beside:
        piece, offset = beside[-1 if text[-1:].isspace() else 0]
        return PieceEdit(piece, Edit(offset, offset, text))
    stretch = assembly.stretch_at(at) if at < len(assembly.text) else len(assembly.stretches) - 1
    if not assembly.stretches[stretch].text.strip() and stretch:  # the glue of an array
        end = assembly.starts[stretch]
        return _home_of(assembly, Edit(end, end, "\n" + text.rstrip()))
    return None


def _shared_out(assembly: Assembly, edit: Edit) -> Iterator[PieceEdit]:
    if edit.start == edit.end:
        home = _home_of(assembly, edit)
        if home is None:
            raise ShaderError(f"it needs `{edit.text.strip()}` in a part that the script computes")
        yield home
        return
    text = edit.text
    for each, start in zip(assembly.stretches, assembly.starts, strict=False):
        low, high = max(edit.start - start, 0), min(edit.end - start, len(each.text))
        if low >= high:
            continue
        if each.piece:
            yield PieceEdit(each.piece, Edit(each.start + low, each.start + high, text))
            text = ""
        elif words := each.text[low:high].strip():
            raise ShaderError(f"its `{words}` has to change, and comes from outside its own text")
