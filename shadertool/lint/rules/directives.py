"""Directives that the compiler passes over, because their branch is off."""

from operator import attrgetter

from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.preprocess.lexer import Directive, Lexed
from shadertool.glsl.preprocess.nesting import depth_change
from shadertool.lint.context import LintContext
from shadertool.lint.edits import in_piece
from shadertool.lint.registry import lint
from shadertool.source.diagnostic import Diagnostic
from shadertool.source.spelling import nearest

_KNOWN = (
    "if ifdef ifndef elif else endif define undef error pragma extension version line include"
).split()
_HARMLESS = frozenset((*_KNOWN, "", UNKNOWN))
_FROM_OTHER_LANGUAGES = {
    "elifdef": "elif defined({})",
    "elifndef": "elif !defined({})",
    "elseif": "elif",
    "elsif": "elif",
}


@lint()
def unknown_directive(context: LintContext) -> None:
    """A branch that is off holds a directive that GLSL does not have.

    The compiler passes over it, and refuses the shader once the branch is on. GLSL has no
    `#elifdef` or `#elseif`, so the code below one of those can never run.

    Bad:
        #ifdef RED
        #define TINT vec4(1, 0, 0, 1)
        #elifdef GREEN
        #define TINT vec4(0, 1, 0, 1)
        #else
        #define TINT vec4(1)
        #endif
        void main() { gl_FragColor = TINT; }
    Good:
        #ifdef RED
        #define TINT vec4(1, 0, 0, 1)
        #elif defined(GREEN)
        #define TINT vec4(0, 1, 0, 1)
        #else
        #define TINT vec4(1)
        #endif
        void main() { gl_FragColor = TINT; }
    """
    if context.is_guessed:
        return
    for piece in context.analysis.code.pieces:
        if _HARMLESS.issuperset(map(attrgetter("name"), piece.directives)):
            continue
        are_comments: list[bool] = []  # for each open group, whether it is in an `#if 0`
        for directive in piece.directives:
            if depth_change(directive) > 0:
                are_comments.append(piece.arguments(directive) == ["0"])
            elif are_comments and directive.name in ("elif", "else"):
                are_comments[-1] = False
            elif are_comments and directive.name == "endif":
                are_comments.pop()
            elif are_comments and directive.name not in _HARMLESS:
                if directive.name in _FROM_OTHER_LANGUAGES or not any(are_comments):
                    _report(context, piece, directive)


def _report(context: LintContext, piece: Lexed, directive: Directive) -> None:
    name, arguments = directive.name, piece.arguments(directive)
    meant = _FROM_OTHER_LANGUAGES.get(name) or nearest(name, _KNOWN)
    message = f"GLSL has no `#{name}`; it passes only because this branch is off"
    hint, fix, last = "", [], directive.first + 1
    if meant and "{}" in meant:
        meant, last = meant.format(*arguments[:1] or ["NAME"]), last + len(arguments[:1])
    if meant:
        hint = f"write `#{meant}`"
        fix = [in_piece(piece, piece.start(directive.first + 1), piece.end(last), meant)]
    context.add(Diagnostic("", message, piece.span(directive.first, directive.last), hint), fix)
