"""Words for syntax errors: what the correction that worked says about what went wrong."""

import re
from typing import NamedTuple

from shadertool.glsl.dialects.cause import Cause
from shadertool.glsl.dialects.dialect import ES_100
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.preprocess.lexer import is_identifier
from shadertool.glsl.preprocess.stream import Stream
from shadertool.source import typography
from shadertool.source.diagnostic import Diagnostic, fix_of

OPENER = {")": "(", "]": "[", "}": "{"}
CLOSER = {opener: closer for closer, opener in OPENER.items()}


class Correction(NamedTuple):
    """Put `tokens` in place of `length` tokens, from `at` on."""

    cost: float
    at: int
    length: int
    tokens: tuple[str, ...]


def bad_number(stream: Stream, token: int) -> tuple[str, Diagnostic]:
    """The literal that was probably meant, and the diagnostic."""
    text = stream.tokens[token]
    rule, hint, fix, meant = "syntax", "", None, UNKNOWN
    message = f"`{text}` is not a number"
    cause = None
    if re.fullmatch(r"(\d+\.\d*|\.\d+|\d+)([eE][+-]?\d+)?[fF]", text):
        meant = text[:-1] + (".0" if text[:-1].isdigit() else "")
        fix = stream.respell(token, meant, safe=True)
        if stream.dialect.has(Feature.FLOAT_SUFFIX):
            hint = f"a float needs a point: write `{meant}`"
        else:
            rule, message = "newer-glsl", f"GLSL ES 1.00 has no `{text[-1]}` after a number"
            hint, cause = "that came with GLSL ES 3.00", Feature.FLOAT_SUFFIX
    elif text.isdigit():
        hint = "a whole number that starts with 0 is octal, and has no digits 8 and 9"
    elif re.fullmatch(r"[\d.]+[A-Za-z_]\w*", text):
        hint = "a name cannot start with a digit; if these are two things, put `*` between them"
    return meant, stream.diagnostic(
        rule, message, token, hint=hint, fix=fix, spelling=True, cause=cause
    )


def unexpected(stream: Stream, token: int) -> Diagnostic:
    text, hint = stream.tokens[token], ""
    if not text.isascii() or not text.isprintable():
        message = f"{typography.name_of(text[0])} cannot be used outside a comment"
        hint = "names may only have the letters A to Z, digits and `_`"
    elif text in "\"'":
        message = "GLSL has no strings, so a quote cannot stand here"
    elif text == "#":
        message = "a `#` must be the first thing on its line"
    elif text in "@$`\\":
        message = f"the character {text} is not part of GLSL"
    else:
        message = f"`{text}` does not belong here"
    return stream.diagnostic("syntax", message, token, hint=hint, spelling=text in "@$`\\\"'")


def missing(stream: Stream, text: str, after: int, certain: bool) -> Diagnostic:
    span = stream.span(after)
    what = "a value or name" if text == UNKNOWN else f"a `{text}`"
    message = f"{what} is missing after `{stream.code(after, after)}`"
    fix = None
    if text != UNKNOWN and not stream.in_macro_body(after + 1):
        edit = stream.insertion(after, text, after=True)
        fix = fix_of(f"add `{text}`", edit, safe=certain)
    return Diagnostic("syntax", message, span._replace(start=span.end), "", fix)


def unclosed(stream: Stream, opener: int, last_inside: int) -> Diagnostic:
    text = stream.tokens[opener]
    end = stream.span(last_inside)
    note = (end._replace(start=end.end), f"the `{CLOSER[text]}` may belong here")
    edit = stream.insertion(last_inside, CLOSER[text], after=True)
    same_file = end.file is stream.span(opener).file
    fix = fix_of(f"add `{CLOSER[text]}`", edit, safe=False) if same_file else None
    message = f"this `{text}` is never closed"
    return stream.diagnostic("syntax", message, opener, fix=fix, related=[note], spelling=True)


def unopened(stream: Stream, closer: int) -> Diagnostic:
    text = stream.tokens[closer]
    message = f"this `{text}` has no `{OPENER[text]}` before it"
    return stream.diagnostic("syntax", message, closer, spelling=True)


def replaced(stream: Stream, token: int, meant: str) -> Diagnostic:
    text = stream.tokens[token]
    if meant == UNKNOWN and text in stream.dialect.keywords:
        message = f"`{text}` is a keyword, so it cannot be used as a name"
        is_new = text not in ES_100.keywords and text not in ES_100.reserved
        return stream.diagnostic(
            "reserved-name",
            message,
            token,
            hint="choose another name",
            subject=text,
            cause=Cause.NAME_TAKEN if is_new else None,
        )
    if meant == UNKNOWN:
        return unexpected(stream, token)
    message = f"this `{text}` should be `{meant}`"
    if is_identifier(text):
        message = f"`{text}` is not a keyword; did you mean `{meant}`?"
    fix = stream.respell(token, meant)
    return stream.diagnostic("syntax", message, token, fix=fix, spelling=True)
