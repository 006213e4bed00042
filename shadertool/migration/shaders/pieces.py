"""The pieces of a page that may be edited, and how an edit to one is spelt in its file."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shadertool.app.pieces import Piece, glue_of, pieces_of_glsl, pieces_of_markup, pieces_of_script
from shadertool.formats.suffixes import format_of
from shadertool.js.script import Script
from shadertool.js.script_tree import STRINGS, field, is_sum, parts_of, text_of
from shadertool.migration import editing
from shadertool.migration.page import Page
from shadertool.source.text import LINE_END, Edit, indent_at, line_start, newline_of

if TYPE_CHECKING:
    from tree_sitter import Node


def pieces_of(page: Page) -> list[Piece]:
    """The pieces in the files that may be edited, in the order in which they are written."""
    found = [each for script in page.scripts for each in pieces_of_script(script)]
    # A text that is a script has its own literals, which are the pieces.
    found = [each for each in found if not (each.literal and page.is_written_code(each.literal))]
    for file in filter(page.is_editable, page.files):
        if format_of(file.path) in ("html", "component"):
            found += pieces_of_markup(page.container(file), page.application.scripts)
        elif file in page.shader_files:
            found += pieces_of_glsl(file)
    return [each for each in found if each.squeezed]


def edits_in_file(piece: Piece, edit: Edit) -> list[Edit] | None:
    """The same change to the file. A string that is left empty goes from its sum or array."""
    quoted = piece.literal if piece.literal and piece.literal.node.type == "string" else None
    is_emptied = not (piece.text[: edit.start] + edit.text + piece.text[edit.end :]).strip()
    if quoted and is_emptied and (edits := _without_literal(quoted.script, quoted.node)):
        return list(filter(None, (quoted.script.excerpt.edit(*each) for each in edits)))
    text, ending = edit.text, ""
    if quoted and edit.start < edit.end == len(piece.text) and text.endswith("\n"):
        # The string's own line ends here, so no new string has to be opened behind it.
        is_a_line = glue_of(quoted.script, quoted.node) == "\\n"
        text, ending = text.rstrip("\r\n"), "" if is_a_line else "\\n"
    text = LINE_END.sub(newline_of(piece.file.text), text)
    found = piece.excerpt.edit(edit.start, edit.end, text)
    if found and quoted:
        return _in_continued_string(piece.file.text, found._replace(text=found.text + ending))
    return [found] if found else None


def _in_continued_string(source: str, edit: Edit) -> list[Edit]:
    """Lines that end in a backslash are one line of GLSL. New code gets a line there too."""
    start = line_start(source, edit.start)
    before, newline = source[start : edit.start], newline_of(source)
    continued = f"\\{newline}"
    line, is_line, rest = edit.text.partition(f"\\n{continued}")
    opening = start - len(continued)
    if is_line and not before and source.endswith((f"'{continued}", f'"{continued}'), 0, start):
        return [Edit(opening, opening, f"{line}\\n"), edit._replace(text=rest)]
    if edit.start == edit.end and edit.text.strip().endswith(";"):
        indent = indent_at(source, edit.start)
        if edit.text.endswith(" ") and before == indent:
            return [edit._replace(text=f"{edit.text.strip()}{continued}{indent}")]
        if edit.text.startswith(" ") and source.startswith(continued, edit.end):
            return [edit._replace(text=f"{continued}{indent}{edit.text.strip()}")]
    return [edit]


def _without_literal(script: Script, literal: Node) -> list[Edit]:
    parent = script.parent(literal)
    if parent is None:
        return []
    if glue_of(script, literal) is not None and literal != parts_of(parent)[-1]:
        following = parts_of(parent)[parts_of(parent).index(literal) + 1]
        return [Edit(literal.start_byte, following.start_byte, "")]
    if parent.type == "ternary_expression" and (brackets := script.parent(parent)):
        # Nothing is left of `(hasIt ? "#extension ..." : "")`.
        condition, *branches = parts_of(parent)
        is_empty = all(e == literal or text_of(e) in ('""', "''") for e in branches)
        is_plain = condition.type == "identifier" and brackets.type == "parenthesized_expression"
        return _without_literal(script, brackets) if is_empty and is_plain else []
    left, right = field(parent, "left"), field(parent, "right")
    if is_sum(parent) and left and right and right.type in STRINGS:
        return editing.only(left if literal == right else right, parent)
    return []
