"""The form of single directives: what may follow `#define`, `#extension` and the like."""

from enum import Enum
from itertools import count, repeat
from typing import Literal

from shadertool.glsl.dialects.dialect import ES_100, ES_300, Dialect, dialect_of_version
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.newer_builtins import EXTENSION_ALIASES
from shadertool.glsl.preprocess.lexer import Directive, Lexed, is_identifier
from shadertool.glsl.preprocess.macros import UNHIDDEN, Macro, Token
from shadertool.glsl.preprocess.stream import Stream
from shadertool.source.diagnostic import Fix, fix_of
from shadertool.source.spelling import nearest
from shadertool.source.text import LINE_END, newline_of

# What may stand above `#version`: applications trim their strings, and tutorials label their code.
AboveVersion = Literal["nothing", "blanks", "comments"]


class BadDirective(Exception):
    def __init__(
        self,
        message: str,
        hint: str = "",
        rule: str = "preprocessor",
        cause: Enum | None = None,
        subject: str = "",
        fix: Fix | None = None,
    ) -> None:
        super().__init__(message)
        self.hint, self.rule, self.cause = hint, rule, cause
        self.subject, self.fix = subject, fix


def tokens(piece: Lexed, base: int, directive: Directive) -> list[Token]:
    start, stop = directive.subject_at, directive.stop
    return list(zip(piece.tokens[start:stop], count(base + start), repeat(UNHIDDEN)))


def only_name(piece: Lexed, directive: Directive) -> str:
    words = piece.arguments(directive)
    if len(words) != 1 or not is_identifier(words[0]):
        raise BadDirective(f"`#{directive.name}` takes exactly one macro name")
    return words[0]


def definition(piece: Lexed, base: int, directive: Directive) -> tuple[str, Macro]:
    _, first, stop, name = directive
    if first not in piece.macro_forms:
        piece.macro_forms[first] = _macro_form(piece, directive)
    parameters, body = piece.macro_forms[first]
    origins = range(base + stop - len(body), base + stop)
    return name, Macro(parameters, body, origins, base + first + 2)


def _macro_form(
    piece: Lexed, directive: Directive
) -> tuple[tuple[str, ...] | None, tuple[str, ...]]:
    words = piece.arguments(directive)
    if not words or not is_identifier(words[0]):
        raise BadDirective("`#define` needs a macro name")
    name, body, parameters = words[0], 1, None
    if name.startswith("GL_") or name in ("defined", "__LINE__", "__FILE__", "__VERSION__"):
        raise BadDirective(f"`{name}` is reserved and cannot be defined", rule="reserved-name")
    if words[1:2] == ["("] and piece.written(directive).partition("(")[0].endswith(name):
        body = words.index(")") + 1 if ")" in words else 0
        listed = words[2 : body - 1]
        parameters = tuple(listed[::2])
        if not body or not all(map(is_identifier, parameters)) or set(listed[1::2]) - {","}:
            raise BadDirective(f"the parameters of `{name}` must be names between `(` and `)`")
        if len(set(parameters)) < len(parameters):
            raise BadDirective(f"two parameters of `{name}` have the same name")
    return parameters, tuple(words[body:])


def same(stream: Stream, old: Macro, new: Macro) -> bool:
    """A macro may be defined twice only with the same tokens and spaces in the same places."""

    def spacing(macro: Macro) -> list[bool]:
        return [Lexed.spaced(*stream.written(origin)) for origin in (macro.origins or [])[1:]]

    return old[:2] == new[:2] and spacing(old) == spacing(new)


def check_pragma(words: list[str]) -> None:
    if words[:1] not in (["optimize"], ["debug"]):
        return
    has_value = len(words) == 4 and words[1::2] == ["(", ")"] and is_identifier(words[2])
    if len(words) == 1 or (has_value and words[2] not in ("on", "off")):
        raise BadDirective(f"`#pragma {words[0]}` takes `(on)` or `(off)`")


def extension_changes(words: list[str], dialect: Dialect) -> list[tuple[str, bool]]:
    if len(words) != 3 or words[1] != ":" or not is_identifier(words[0]):
        raise BadDirective("this should read `#extension NAME : enable`")
    name, _, behaviour = words
    if behaviour not in ("require", "enable", "warn", "disable"):
        raise BadDirective(f"`{behaviour}` should be `require`, `enable`, `warn` or `disable`")
    if name == "all":
        if behaviour in ("require", "enable"):
            raise BadDirective("`all` can only be used with `warn` or `disable`")
        return [(each, behaviour == "warn") for each in dialect.extensions]
    name = EXTENSION_ALIASES.get(name, name)
    # A desktop driver may have any number of extensions that we do not know.
    is_known = name in dialect.extensions or dialect.has(Feature.DESKTOP_RULES)
    if not is_known and behaviour == "require":
        if name in ES_100.extensions:
            message = f"{dialect.title} has no extension `{name}`, since it is part of the language"
            raise BadDirective(
                message, "remove this line", "older-glsl", Feature.OLDER_BUILTINS, name
            )
        meant = nearest(name, dialect.extensions)
        hint = f"did you mean `{meant}`?" if meant else f"it has {', '.join(dialect.extensions)}"
        raise BadDirective(f"{dialect.platform} has no extension `{name}`", hint)
    return [(name, behaviour != "disable")]


def check_version(
    piece: Lexed, directive: Directive, dialect: Dialect, above: AboveVersion
) -> None:
    """Checks a `#version` that has nothing but comments and white space before it."""
    version = " ".join(piece.arguments(directive))
    if dialect.version not in (version, f"{version} core"):
        message = "this is not a version that WebGL knows"
        if named := dialect_of_version(version):
            message = f"this says {named.title}, but the shader is compiled as {dialect.title}"
        hint = f"WebGL 1 is `{ES_100.version_line}`; WebGL 2 is `{ES_300.version_line}`"
        raise BadDirective(message, hint, "unsupported-version")
    if dialect.has(Feature.LATE_VERSION) or above == "comments":
        return
    excerpt, start, end = piece.excerpt, piece.start(0), piece.end(directive.last)
    is_trimmed = above == "blanks" and not excerpt.text[:start].strip()
    if LINE_END.search(excerpt.text, start if is_trimmed else 0, end):
        edits = [excerpt.edit(0, start, "")]
        if excerpt.text[:start].strip():
            line = dialect.version_line + newline_of(excerpt.text)
            edits = [excerpt.edit(0, 0, line), excerpt.edit(start, end, "")]
        raise BadDirective(
            f"in {dialect.title}, `#version` must be on the very first line",
            "not even a blank line or a comment may stand above it",
            cause=Feature.LATE_VERSION,
            fix=fix_of("move it to the first line", *edits, safe=True),
        )
