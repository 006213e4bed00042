"""Proposes the missing semicolons that the parser cannot.

It corrects one token at a time, so it misreads a run of short lines that all lack theirs. And it
gives up after a hundred errors, so thousands would take a round for each hundred.
"""

from bisect import bisect_left, bisect_right

from shadertool.fixes.statements import statements_of, was_given_up
from shadertool.glsl.dialects.types import TYPES
from shadertool.glsl.dialects.words import KEYWORDS, PRECISIONS
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.preprocess.nesting import depth_change
from shadertool.project.program import Shader
from shadertool.source.diagnostic import Diagnostic, fix_of
from shadertool.source.text import LINE_END

_LONGEST_LINE = 300
_STARTERS = frozenset(
    "} if for return discard break continue uniform varying attribute const precision".split()
)
_ENDERS = frozenset((")", "]", "++", "--", "true", "false", "break", "continue", "discard"))
_ASSIGNMENTS = frozenset(("=", "+=", "-=", "*=", "/="))


def with_missing_ones(shader: Shader) -> list[Diagnostic]:
    """The shader's diagnostics, with these in place of what the parser said about them."""
    errors = [e for e in shader.errors if e.rule == "syntax" and e.span.file is shader.file]
    if not errors:
        return list(shader.diagnostics)
    errors.sort(key=lambda each: each.span.start)
    starts = [each.span.start for each in errors]
    piece, ends = shader.code.lexed, _statement_ends(shader.code.lexed)
    unread_from = starts[-1] if was_given_up(shader) else len(shader.file.text)
    replaced, added = set(), []
    for _, first, stop in statements_of(piece):
        inside = ends[bisect_left(ends, first) : bisect_left(ends, stop)]
        if inside:
            start, end = piece.span(first).start, piece.span(stop - 1).end
            said = errors[bisect_right(starts, start) : bisect_right(starts, end)]
            if end > unread_from or (said and len(inside) > 1):
                replaced.update(said)
                added += [_missing(piece, at) for at in inside]
    return [each for each in shader.diagnostics if each not in replaced] + added


def _missing(piece: Lexed, after: int) -> Diagnostic:
    span, end = piece.span(after), piece.ends[after]
    fix = fix_of("add `;`", piece.excerpt.edit(end, end, ";"), safe=True)
    message = f"a `;` is missing after `{piece.tokens[after]}`"
    return Diagnostic("syntax", message, span._replace(start=span.end), "", fix)


def _statement_ends(piece: Lexed) -> list[int]:
    """The last tokens of lines that surely end a statement. Macros and `#if` branches are left."""
    tokens, ends = piece.tokens, []
    directives = {each.first: each for each in piece.directives}
    macros = {
        tokens[d.first + 2] for d in piece.directives if d.name == "define" and piece.arguments(d)
    }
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
    return is_name or text in _ENDERS or text.lstrip(".")[:1].isdigit()


def _starts_statement(tokens: list[str]) -> bool:
    first, second = [*tokens, ""][:2]
    if first in _STARTERS or first in PRECISIONS:
        return True
    if first in TYPES:
        return second.isidentifier()
    rest = tokens[1:]
    while rest[:1] == ["."]:
        rest = rest[2:]
    return first.isidentifier() and not _ASSIGNMENTS.isdisjoint(rest[:1])
