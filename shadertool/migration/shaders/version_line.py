"""Where `#version 300 es` goes: at the top of each shader, or else into the call of `shaderSource`.

Nothing may come before that line, not even a line end. So where a script puts text in front of its
shaders, the line has to be added after it has done so.
"""

from __future__ import annotations

import re

from shadertool.app.pieces import Piece
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.patterns import MAIN
from shadertool.js.expression import JsExpression
from shadertool.js.script_tree import STRINGS, is_sum
from shadertool.migration.evidence import Draft
from shadertool.migration.shaders.assemblies import Assembly
from shadertool.migration.shaders.porting import PieceEdit
from shadertool.source.text import Edit

VERSION = "#version 300 es"
_PREFIX_LINE = re.compile(r"""["'`](?:#define|precision) [^\n{]*\\n ?["'`]\s*\+\s*[\w$]""")
_BINDS_TIGHTER = (
    *("identifier", "member_expression", "subscript_expression", "call_expression"),
    *("parenthesized_expression", "await_expression", "non_null_expression", *STRINGS),
)


def sinks_of(draft: Draft) -> list[JsExpression]:
    """The second argument of each `shaderSource` that may be edited."""
    calls = (
        each for each in draft.webgl_calls("shaderSource") if each.script in draft.page.scripts
    )
    return [each.arguments[1] for each in calls if len(each.arguments) == 2]


def may_add_a_prefix(draft: Draft) -> bool:
    """Whether the script can put text in front of a shader, though this run may not have."""
    facts = draft.page.facts
    texts = [each.text.text for each in facts.sources]
    if UNKNOWN in texts:  # a way was lost, on which there may be a sum
        origins = draft.origins.of_any(sinks_of(draft))
        texts += [facts.flows.text(each).text for each in origins if each.frame is None]
        is_lost = any(each.node.type == "formal_parameters" for each in origins)
        if is_lost and any(_PREFIX_LINE.search(each.text) for each in draft.page.scripts):
            return True
    for text in map(str.strip, texts):
        is_prefix_only = text.endswith(UNKNOWN) and not MAIN.search(text)
        if text != UNKNOWN and (text.startswith(UNKNOWN) or is_prefix_only):
            return True
    return False


def may_get_a_prefix(assembly: Assembly, assemblies: list[Assembly]) -> bool:
    """Whether text may be put before a shader that we have not seen arrive.

    That is so if the shader needs such text, or if the others of its stage get some.
    """
    if assembly.was_compiled or assembly.sinks:
        return False
    if assembly.reading and assembly.reading.prefix:
        return True
    arrived = (e for e in assemblies if e.stage == assembly.stage and (e.was_compiled or e.sinks))
    prefixes = {first_piece(each) for each in arrived if _starts_elsewhere(each)}
    return bool(prefixes) and first_piece(assembly) not in prefixes - {None}


def _starts_elsewhere(assembly: Assembly) -> bool:
    """Whether its first text is written in another statement or file than its `main`."""
    first, main = assembly.stretches[0].piece, assembly.place
    if first is None:
        return bool(assembly.stretches[0].text.strip())
    start, end = first.span().start, first.span(len(first.text)).start
    if first.literal:
        script, node, _ = first.literal
        ends = ("statement", "declarator", "program")
        _, start, end = script.span(next(e for e in script.above(node) if e.type.endswith(ends)))
    return first.file.path != main.file.path or not start <= main.start <= end


def first_piece(assembly: Assembly) -> Piece | None:
    """The piece at whose very start the shader starts."""
    for piece in assembly.pieces:
        if piece.literal is None and "#include" in piece.text and MAIN.search(piece.text):
            if not piece.text.lstrip().startswith("#include"):
                break
            return piece
    first = assembly.stretches[0]
    return first.piece if first.start == 0 else None


def top_of(assembly: Assembly, assemblies: list[Assembly]) -> Piece | None:
    """The piece that can take the line. None if another shader has text before that piece."""
    piece = first_piece(assembly)
    if piece is None or "#include" in piece.text:
        return piece
    for other in assemblies:
        starts = [each for each in other.stretches if each.piece is piece and each.start == 0]
        if len(starts) > (1 if first_piece(other) is piece else 0):
            return None
    return piece


def at_the_top(piece: Piece, edits: list[PieceEdit]) -> list[PieceEdit]:
    """The edits of a port, with the line."""
    first = next((each for each in edits if each.piece is piece and each.edit.start == 0), None)
    if first:
        joined = first._replace(edit=first.edit._replace(text=f"{VERSION}\n{first.edit.text}"))
        return [joined if each is first else each for each in edits]
    # A shader that begins with a line end has room for it behind the opening tag or quote.
    has_room = re.match(r"[\r\n]", piece.text)
    return [PieceEdit(piece, Edit(0, 0, VERSION if has_room else f"{VERSION}\n")), *edits]


def put_in_the_calls(draft: Draft, sinks: list[JsExpression]) -> None:
    message = f"put `{VERSION}` before all else that goes into a shader"
    for sink in sinks:
        script, node, _ = sink
        quote = "'" if script.text.count("'") > script.text.count('"') else '"'
        line = f"{quote}{VERSION}\\n{quote} + "
        edits = [Edit(node.start_byte, node.start_byte, line)]
        if node.type not in _BINDS_TIGHTER and not is_sum(node):
            edits = [edits[0]._replace(text=f"{line}("), Edit(node.end_byte, node.end_byte, ")")]
        draft.edit("version", sink, message, edits, "traced")
