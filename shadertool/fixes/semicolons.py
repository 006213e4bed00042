"""Proposes the missing semicolons that the parser cannot.

It corrects one token at a time, so it misreads a run of short lines that all lack theirs. And it
gives up after a hundred errors, so thousands would take a round for each hundred.
"""

from bisect import bisect_left, bisect_right

from shadertool.fixes.trial import was_given_up
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.written.line_ends import unended_statements
from shadertool.glsl.written.statements import statements_of
from shadertool.project.program import Shader
from shadertool.source.diagnostic import Diagnostic, fix_of


def with_missing_ones(shader: Shader) -> list[Diagnostic]:
    """The shader's diagnostics, with these in place of what the parser said about them."""
    errors = [e for e in shader.errors if e.rule == "syntax" and e.span.file is shader.file]
    if not errors:
        return list(shader.diagnostics)
    errors.sort(key=lambda each: each.span.start)
    starts = [each.span.start for each in errors]
    piece, ends = shader.code.lexed, unended_statements(shader.code.lexed)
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
