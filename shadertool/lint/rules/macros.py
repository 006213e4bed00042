"""Macros whose missing brackets change what a use of them means."""

from typing import TYPE_CHECKING

from shadertool.lint.context import LintContext
from shadertool.lint.edits import FileEdit, in_piece
from shadertool.lint.registry import lint
from shadertool.source.diagnostic import Diagnostic

if TYPE_CHECKING:
    from shadertool.glsl.written.macro_brackets import LooseMacro


@lint(is_local=True)
def macro_brackets(context: LintContext) -> None:
    """A macro lacks brackets, and a use of it means something else than it seems to.

    A macro is replaced as text, so with `#define HALF 1.0 / 2.0`, `x / HALF` is `x / 1.0 / 2.0`.
    Only a use whose meaning changes is reported.

    Bad:
        #define SQUARE(x) x * x
        void main() { gl_FragColor = SQUARE(gl_FragCoord + 1.0); }
    Good:
        #define SQUARE(x) ((x) * (x))
        void main() { gl_FragColor = SQUARE(gl_FragCoord + 1.0); }
    """
    if not context.variant.preprocessor.expander.used:
        return
    from shadertool.glsl.written.macro_brackets import split_uses

    for definition, span, message in split_uses(context.variant.preprocessor):
        _report(context, definition, Diagnostic("", message, span))


def _report(context: LintContext, definition: "LooseMacro", diagnostic: Diagnostic) -> None:
    name, macro, loose, bare = definition.name, definition.macro, definition.loose, definition.bare
    assert macro.name_at is not None and macro.origins
    piece, name_at = context.stream.written(macro.name_at)
    first = name_at + macro.origins.start - macro.name_at
    before = dict.fromkeys(bare, "(")
    after = dict.fromkeys(bare, ")")
    if loose:
        before[0] = before.get(0, "") + "("
        after[len(macro.body) - 1] = after.get(len(macro.body) - 1, "") + ")"
    insertions = [(piece.start(first + at), text) for at, text in before.items()]
    insertions += [(piece.end(first + at), text) for at, text in after.items()]
    fix: list[FileEdit | None] = [in_piece(piece, at, at, text) for at, text in sorted(insertions)]
    related = () if piece.from_host else ((piece.span(name_at), f"`{name}` is defined here"),)
    what = (
        "its body and its parameters"
        if loose and bare
        else "its body"
        if loose
        else "its parameters"
    )
    diagnostic = diagnostic._replace(hint=f"put brackets around {what}", related=related)
    context.add(diagnostic, fix, cause=(piece, name_at))
