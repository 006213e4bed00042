"""The macros that an engine or a script gave a shader of the project when it ran."""

import re
from collections.abc import Iterator

from shadertool.app.tracing import TextOrigin
from shadertool.glsl.dialects.words import NEWER_SPELLINGS
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.preprocess.nesting import depth_at
from shadertool.glsl.written.layout import definition_of

_CONSTANT = re.compile(r"[A-Z_][A-Z\d_]*")
_OF_GLSL = re.compile(r"gl_\w+|attribute|varying|texture\w*")


def defines_given(origin: TextOrigin) -> Iterator[tuple[str, str]]:
    """The used macros that stand before the shader's own text, and its filled-in constants."""
    main = next((each for each in origin.pieces if each.has_main), None)
    parts = list(origin.parts())
    first = next((at for at, (piece, _) in enumerate(parts) if main and piece is main), 0)
    before, rest = ("".join(text for _, text in each) for each in (parts[:first], parts[first:]))
    lexed, used = Lexed.of_text(before), set(Lexed.of_text(rest).words)
    given = {}
    for directive in lexed.directives_named("define"):
        found, body = definition_of(lexed, directive), directive.subject_at + 1
        if found and found.macro.parameters is None and not depth_at(lexed, directive.first):
            given[directive.subject] = (
                lexed.source(body, directive.last) if body < directive.stop else ""
            )
    used.update(word for name in given.keys() & used for word in Lexed.of_text(given[name]).words)
    for name, value in given.items():
        if name in used and not (_OF_GLSL.fullmatch(name) or name in NEWER_SPELLINGS):
            yield name, value
    for written, compiled in origin.replacements():
        if _CONSTANT.fullmatch(written) and re.fullmatch(r"[-\d.e]+", compiled):
            yield written, compiled
