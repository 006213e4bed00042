"""Changes a script the way its author would: whole lines go, and what is left is indented anew."""

from __future__ import annotations

from collections.abc import Container, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from shadertool.js.script import Script
from shadertool.js.script_tree import (
    STRINGS,
    called_name,
    field,
    parts_of,
    text_of,
)
from shadertool.source.text import (
    LINE_END,
    Edit,
    indent_at,
    line_start,
    newline_of,
    next_line_start,
)

if TYPE_CHECKING:
    from tree_sitter import Node

STATEMENT_LISTS = ("program", "statement_block", "switch_case", "switch_default")
_END_IN_AN_EXPRESSION = (
    *("expression_statement", "lexical_declaration", "variable_declaration"),
    *("export_statement", "return_statement", "throw_statement"),
)
_LINE_ENDS = ("", "\r", "\n")


def replaced(node: Node, text: str) -> Edit:
    return Edit(node.start_byte, node.end_byte, text)


def only(inner: Node, outer: Node) -> list[Edit]:
    """Leaves of an expression one of its parts, which other edits may change."""
    return [Edit(outer.start_byte, inner.start_byte, ""), Edit(inner.end_byte, outer.end_byte, "")]


def before_property(script: Script, entry: Node, text: str) -> Edit:
    """A new property of an object, on a line of its own if this one has."""
    at = entry.start_byte
    has_own_line = not script.text[line_start(script.text, at) : at].strip()
    gap = newline_of(script.text) + indent_at(script.text, at) if has_own_line else " "
    return Edit(at, at, f"{text},{gap}")


def without_statement(script: Script, statement: Node) -> list[Edit]:
    parent = script.parent(statement)
    if parent is None or parent.type in STATEMENT_LISTS:
        if parent and parts_of(parent) == [statement] and (holder := _emptied(script, parent)):
            return without_statement(script, holder)
        if _keeps_neighbours_apart(script, statement):
            if script.source(statement).endswith(";"):
                return [Edit(statement.start_byte, statement.end_byte - 1, "")]
            return [replaced(statement, ";")]
        return [_without_lines(script, statement.start_byte, statement.end_byte)]
    if parent.type == "else_clause":
        return [Edit(len(script.text[: parent.start_byte].rstrip(" \t")), parent.end_byte, "")]
    return [replaced(statement, ";" if parent.type == "for_statement" else "{}")]


def _keeps_neighbours_apart(script: Script, statement: Node) -> bool:
    """Whether the statements around it would run into one, as they can without semicolons."""
    siblings = parts_of(script.parent(statement))
    at = siblings.index(statement) if statement in siblings else 0
    if not 0 < at < len(siblings) - 1:
        return False
    before, after = siblings[at - 1], siblings[at + 1]
    ending = script.source(before)[-1:]
    if ending == ";" or (ending == "}" and before.type not in _END_IN_AN_EXPRESSION):
        return False
    is_on_one_line = not LINE_END.search(script.text, before.end_byte, after.start_byte)
    return is_on_one_line or script.source(after)[0] in "([`+-/"


def _emptied(script: Script, block: Node) -> Node | None:
    """The `try` or `else` that has no purpose once this block is empty."""
    parent = script.parent(block)
    if parent and parent.type == "try_statement" and not field(parent, "finalizer"):
        return parent
    return block if parent and parent.type == "else_clause" else None


def _without_lines(script: Script, start: int, end: int) -> Edit:
    """Removes the text. If it has its lines to itself, they go too, with a comment at their end."""
    text = script.text
    first, stop = line_start(text, start), next_line_start(text, end)
    rest = text[end:stop].strip()
    if text[first:start].strip() or (rest and not rest.startswith("//")):
        if not rest:
            return Edit(len(text[:start].rstrip(" \t")), end, "")
        spaces = len(text[end:stop]) - len(text[end:stop].lstrip(" \t"))
        return Edit(start, end + spaces, "")
    follows_a_gap = first > 0 and not text[line_start(text, first - 2) : first].strip()
    if follows_a_gap and not text[stop : next_line_start(text, stop)].strip():
        stop = next_line_start(text, stop)
    return Edit(first, stop, "")


def without_field(script: Script, definition: Node) -> Edit:
    """Takes a field out of its class."""
    has_semicolon = script.text.startswith(";", definition.end_byte)
    return _without_lines(script, definition.start_byte, definition.end_byte + has_semicolon)


def without_items(script: Script, holder: Node, gone: list[Node]) -> list[Edit]:
    """Takes some out of a list with commas: elements of an array, or declarators."""
    items = parts_of(holder)
    kept = [each for each in items if each not in gone]
    if not kept and holder.type == "array":
        loop = _loop_over(script, holder)
        return without_statement(script, loop) if loop else [replaced(holder, "[]")]
    if not kept:
        return without_statement(script, holder)
    edits = []
    for item, following in zip(items, [*items[1:], None], strict=True):
        if item in gone and following and item.start_byte < kept[-1].start_byte:
            edits.append(Edit(item.start_byte, following.start_byte, ""))
    if items[-1] in gone:
        edits.append(Edit(kept[-1].end_byte, items[-1].end_byte, ""))
    return edits


def _loop_over(script: Script, array: Node) -> Node | None:
    """The statement `for (x of array) ...` or `array.forEach(...)`."""
    above = list(islice(script.above(array), 3))
    if above[0].type == "for_in_statement":
        return above[0]
    is_statement = len(above) == 3 and above[2].type == "expression_statement"
    return above[2] if is_statement and called_name(above[1]) == "forEach" else None


def only_branch(script: Script, branch: Node, statement: Node, gone: Container[Node]) -> list[Edit]:
    """Puts a branch in the place of its `if` statement. Other edits remove what is `gone`."""
    parent, inside = script.parent(statement), [e for e in branch.named_children if e not in gone]
    is_listed = parent is not None and parent.type in STATEMENT_LISTS
    if branch.type != "statement_block" or not is_listed or _would_clash(script, branch, statement):
        return only(branch, statement)
    if not inside:
        return without_statement(script, statement)
    return only_statements(script, inside, statement)


def only_statements(script: Script, inside: list[Node], statement: Node) -> list[Edit]:
    """Leaves of a statement some that follow each other in it."""
    first, last = inside[0], inside[-1]
    edits = [Edit(statement.start_byte, first.start_byte, "")]
    edits += _dedented(script, first, last, indent_at(script.text, statement.start_byte))
    ends_open = last.type != "comment" and script.source(last)[-1] not in ";}"
    is_followed = script.text[statement.end_byte : statement.end_byte + 1] not in _LINE_ENDS
    closing = "\n" if last.type == "comment" else ";" if ends_open else ""
    return [*edits, Edit(last.end_byte, statement.end_byte, closing if is_followed else "")]


def _would_clash(script: Script, block: Node, statement: Node) -> bool:
    """Whether a name that only this block declares means something else around it."""
    around = script.parent(statement)
    for each in parts_of(block):
        if each.type.endswith("_declaration") and each.type != "variable_declaration":
            names = [field(part, "name") for part in [each, *parts_of(each)]]
            for name in filter(None, names):
                if name.type != "identifier":
                    return True
                if script.words(text_of(name), around) != script.words(text_of(name), statement):
                    return True
    return False


def _dedented(script: Script, first: Node, last: Node, indent: str) -> Iterator[Edit]:
    """Moves the lines back to this indent, but for those inside a string."""
    deeper = indent_at(script.text, first.start_byte)
    if not deeper.startswith(indent) or deeper == indent:
        return
    for line_end in LINE_END.finditer(script.text, first.start_byte, last.end_byte):
        at = line_end.end()
        node = script.node_at(line_end.start())
        is_text = node.type in (*STRINGS, "string_fragment", "escape_sequence")
        if script.text.startswith(deeper, at) and not is_text:
            yield Edit(at + len(indent), at + len(deeper), "")
