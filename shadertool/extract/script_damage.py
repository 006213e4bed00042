"""Typography and entities that stand where JavaScript has code."""

import re
from collections.abc import Iterator

from shadertool.extract import script_tree
from shadertool.extract.damage import undo
from shadertool.text import typography
from shadertool.text.diagnostic import Diagnostic
from shadertool.text.excerpt import Excerpt
from shadertool.text.source import Edit, next_line_start

# Odd spaces are legal in JavaScript, and so are the letters of every alphabet.
_SUSPECT = re.compile(
    rf"[{typography.QUOTES}{typography.DASHES}×\u200b\u2060（），；＝]|(?<!&)&(?:lt|gt|amp);"
)
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}
_PROSE = ("comment", "string_fragment", "regex_pattern", "jsx_text", "html_comment")
_ALSO_PROSE = ("html_character_reference", "escape_sequence", "hash_bang_line")
_MOST_ROUNDS = 100


def repaired(script: Excerpt, dialect: str, damage: list[Diagnostic]) -> Excerpt:
    for _ in range(_MOST_ROUNDS):
        faults = list(_faults(script.text, dialect)) if _SUSPECT.search(script.text) else []
        if not faults:
            break
        script = undo(script, faults, "so the browser refuses the whole script", damage)
    return script


def _faults(text: str, dialect: str) -> Iterator[list[Edit]]:
    """Stops after a string that may have misled the parser about all that follows it."""
    root, done = script_tree.parse(text, dialect), 0
    for suspect in _SUSPECT.finditer(text):
        mark, (start, end) = suspect[0], suspect.span()
        if start < done or script_tree.node_at(root, start).type in _PROSE + _ALSO_PROSE:
            continue
        if mark in _ENTITIES:
            if root.has_error:
                yield [Edit(start, end, _ENTITIES[mark])]
        elif mark in typography.QUOTES:
            edits = _quotes(text, start)
            yield edits
            done = edits[-1].end
            if re.search(r"""/\*|['"`]""", text[start:done]):
                return
            if "/" in text[start:done]:  # taken for a comment or a pattern, which end with the line
                done = next_line_start(text, done)
        else:
            plain = typography.meant(mark, text[max(start - 80, 0) : start], text[end : end + 80])
            yield [Edit(start, end, plain or "")]


def _quotes(text: str, start: int) -> list[Edit]:
    single = text[start] in typography.SINGLE_QUOTES
    plain, family = ("'", typography.SINGLE_QUOTES) if single else ('"', typography.DOUBLE_QUOTES)
    rest = text[start + 1 : next_line_start(text, start)]
    # A quote with a letter after it is an apostrophe.
    if closing := re.search(rf"(?<!\\)[{family}{plain}](?!\w)", rest):
        ends = (start, start + 1 + closing.start())
        return [Edit(at, at + 1, plain) for at in ends if text[at] != plain]
    # WordPress writes one closing double quote for the empty string ''.
    empty = text[start] == "”" and re.search(r"[=(,:+]\s*$", text[max(start - 9, 0) : start])
    return [Edit(start, start + 1, "''" if empty else plain)]
