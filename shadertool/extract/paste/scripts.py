"""Decides whether a script was damaged by pasting, and whether undoing that is safe.

A script has damage only if it is broken as it stands, and is JavaScript rather than a template or
another kind of file. The fixes are safe only together: each has one reading, and with all of them
the script parses. Where the parser cannot vouch for that, it must at least agree that the damage
stands in code; otherwise the script may be right and the parser wrong, and nothing is reported.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from shadertool.extract.paste.script_readings import ENTITY, PastedEdits
from shadertool.extract.paste.script_scanner import Scanner
from shadertool.extract.paste.undoing import MarkupDamage, undo
from shadertool.js import script_tree
from shadertool.source.diagnostic import Diagnostic
from shadertool.source.excerpt import Excerpt
from shadertool.source.text import Edit, apply_edits

if TYPE_CHECKING:
    from tree_sitter import Node

# Odd spaces are legal in JavaScript, and so are the letters of every alphabet.
_ODD_SYMBOL = re.compile(r"[^\x00-\x7f](?<![\w\s])")
_FRONT_MATTER_OR_XML = re.compile(r"\s*(?:---|\+\+\+|<\?|<!DOCTYPE|<TS\b)", re.IGNORECASE)
_NOT_CODE = (
    *("comment", "html_comment", "hash_bang_line", "string_fragment", "escape_sequence"),
    *("regex_pattern", "jsx_text", "html_character_reference", "template_string"),
)
_MOST_WITNESSES = 50
_REFUSED = "so the browser refuses the whole script"
_MISREAD = "a browser refuses the whole script unless it is told that the file is UTF-8"
_STILL_BROKEN = "the script does not seem to parse even with this changed"
_WAITS = "another character in the script has two readings"


class Diagnosis(NamedTuple):
    found_pasted: list[PastedEdits]
    odd_spaces: list[Edit]
    doubt: str = ""  # why the fixes are not safe


def undone(script: Excerpt, dialect: str, diagnostics: list[Diagnostic]) -> Excerpt:
    """The script as its author most likely typed it. What was undone is added to `diagnostics`."""
    found_pasted, odd_spaces, doubt = diagnose(script.text, dialect)
    pasted = [
        MarkupDamage(each.edits, _REFUSED, doubt, each.other_reading) for each in found_pasted
    ]
    pasted += [MarkupDamage([run], _MISREAD, doubt) for run in _runs(odd_spaces)]
    return undo(script, pasted, diagnostics)


def report_odd_spaces(script: Excerpt, diagnostics: list[Diagnostic]) -> None:
    """Reports odd spaces in a sound script, if its page is known to have been pasted."""
    text = script.text
    if text.isascii() or _FRONT_MATTER_OR_XML.match(text):
        return
    scan = Scanner(text, "javascript")
    if scan.odd_spaces and not (scan.is_template or scan.is_lost or scan.found_pasted):
        root = script_tree.parse_to_judge(text, "javascript")
        spaces = [] if root.has_error else _spaces_in_code(scan.odd_spaces, [], root)
        undo(script, [MarkupDamage([run], _MISREAD) for run in _runs(spaces)], diagnostics)


def diagnose(text: str, dialect: str) -> Diagnosis:
    nothing = Diagnosis([], [])
    if not _is_suspect(text) or _FRONT_MATTER_OR_XML.match(text):
        return nothing
    scan = Scanner(text, dialect)
    found_pasted = _without_valid_entities(scan.found_pasted, text, dialect)
    if scan.is_template or not found_pasted:
        return nothing
    edits = [edit for pasted_text in found_pasted for edit in pasted_text.edits]
    root = script_tree.parse_to_judge(apply_edits(text, edits), dialect)
    tokens = dict(zip(edits, _nodes_at(edits, edits, root), strict=True))
    in_code = [f for f in found_pasted if all(tokens[e].type not in _NOT_CODE for e in f.edits)]
    parses = not (root.has_error or scan.has_unknown_character or scan.is_lost)
    if parses and len(in_code) == len(found_pasted):
        doubt = _WAITS if any(pasted_text.other_reading for pasted_text in found_pasted) else ""
        return Diagnosis(found_pasted, _spaces_in_code(scan.odd_spaces, edits, root), doubt)
    for pasted_text in in_code[:_MOST_WITNESSES]:
        token = tokens[pasted_text.edits[0]]
        is_string = not scan.is_lost and _is_string_operand(pasted_text, text, token)
        if is_string or _is_in_sound_statement(token, root):
            return Diagnosis(in_code, [], _STILL_BROKEN)
    return nothing


def _is_suspect(text: str) -> bool:
    if not text.isascii() and _ODD_SYMBOL.search(text):
        return True
    return any(entity in text for entity in ("&lt;", "&gt;", "&amp;"))


def _without_valid_entities(
    found_pasted: list[PastedEdits], text: str, dialect: str
) -> list[PastedEdits]:
    """`mask &amp;` is also an expression and the end of its statement."""
    entities = [
        pasted_text for pasted_text in found_pasted if text[pasted_text.edits[0].start] == "&"
    ]
    if not entities:
        return found_pasted
    if (
        len(entities) == len(found_pasted)
        and not script_tree.parse_to_judge(text, dialect).has_error
    ):
        return []
    names = set(re.findall(r"\b(?:lt|gt|amp)\b", re.sub(ENTITY, " ", text)))
    ends_line = re.compile(rf"&(?:{'|'.join(names)});[^\S\r\n]*(?:[\r\n}}]|//|\Z)")
    return [
        pasted_text
        for pasted_text in found_pasted
        if not ends_line.match(text, pasted_text.edits[0].start)
    ]


def _nodes_at(places: list[Edit], edits: list[Edit], root: Node) -> Iterator[Node]:
    """The node at each of the places, in the tree of the text with `edits` made."""
    shift = done = 0
    offsets = []
    for place in places:
        while done < len(edits) and edits[done].start < place.start:
            shift += len(edits[done].text) - (edits[done].end - edits[done].start)
            done += 1
        offsets.append(place.start + shift)
    return script_tree.nodes_at(root, offsets)


def _spaces_in_code(spaces: list[Edit], edits: list[Edit], root: Node) -> list[Edit]:
    nodes = _nodes_at(spaces, edits, root)
    return [each for each, node in zip(spaces, nodes, strict=True) if node.type not in _NOT_CODE]


def _is_string_operand(pasted_text: PastedEdits, text: str, token: Node) -> bool:
    start = pasted_text.edits[0].start
    before = text[max(start - 20, 0) : start].rstrip()
    return token.type in ("'", '"') and before.endswith(("=", "(", "[", "+"))


def _is_in_sound_statement(token: Node, root: Node) -> bool:
    """Words of prose can pass for a statement, but not for one that ends as statements do."""
    for node in reversed(script_tree.ancestors(root, token)):
        if node.has_error:
            break
        if node.type.endswith(("_statement", "_declaration")):
            return script_tree.text_of(node).endswith((";", "}"))
    return False


def _runs(spaces: list[Edit]) -> list[Edit]:
    """Neighbours are joined, so that an indent is reported once."""
    bounds: list[list[int]] = []
    for start, end, _ in spaces:
        if bounds and bounds[-1][1] == start:
            bounds[-1][1] = end
        else:
            bounds.append([start, end])
    return [Edit(start, end, " " * (end - start)) for start, end in bounds]
