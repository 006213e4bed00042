"""Finds the lines that surely end a statement, and have no `;`."""

from shadertool.glsl.dialects.types import TYPES
from shadertool.glsl.dialects.words import ASSIGNMENTS, KEYWORDS, PRECISIONS
from shadertool.glsl.preprocess.lexer import Lexed, is_number
from shadertool.glsl.preprocess.nesting import depth_change
from shadertool.source.text import LINE_END

_LONGEST_LINE = 300
_STARTERS = frozenset(
    "} if for return discard break continue uniform varying attribute const precision".split()
)
_ENDERS = frozenset((")", "]", "++", "--", "true", "false", "break", "continue", "discard"))


def unended_statements(piece: Lexed) -> list[int]:
    """The last tokens of lines that surely end a statement. Macros and `#if` branches are left."""
    tokens, ends = piece.tokens, []
    directives = {each.first: each for each in piece.directives}
    macros = {each.subject for each in piece.directives_named("define")}
    opened: list[int] = []
    at = branch_depth = 0
    while at < len(tokens) - 1:
        if directive := directives.get(at):
            branch_depth += depth_change(directive)
            at = directive.stop
            continue
        word = tokens[at]
        if word in ("(", "["):
            opened.append(at)
        elif word in (")", "]") and opened:
            word = tokens[opened.pop() - 1]
        is_free = not opened and not branch_depth and word not in macros
        may_end = is_free and word not in ("if", "for", "while") and _ends_operand(tokens[at])
        if may_end and _starts_line(piece, at + 1) and _starts_statement(tokens[at + 1 : at + 8]):
            ends.append(at)
        at += 1
    return ends


def _starts_line(piece: Lexed, at: int) -> bool:
    """A name that is indented further may go on with the line above, after a lost comma."""
    text, above, start = piece.excerpt.text, piece.ends[at - 1], piece.starts[at]
    if not LINE_END.search(text, above, start):
        return False
    return piece.tokens[at] in KEYWORDS or _indent(text, start) <= _indent(text, above)


def _indent(text: str, offset: int) -> int:
    line = LINE_END.split(text[max(offset - _LONGEST_LINE, 0) : offset])[-1].expandtabs(4)
    return len(line) - len(line.lstrip())


def _ends_operand(text: str) -> bool:
    is_name = text.isidentifier() and text not in KEYWORDS
    return is_name or text in _ENDERS or is_number(text)


def _starts_statement(tokens: list[str]) -> bool:
    first, second = [*tokens, ""][:2]
    if first in _STARTERS or first in PRECISIONS:
        return True
    if first in TYPES:
        return second.isidentifier()
    rest = tokens[1:]
    while rest[:1] == ["."]:
        rest = rest[2:]
    return first.isidentifier() and not ASSIGNMENTS.isdisjoint(rest[:1])
