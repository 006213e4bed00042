"""Marks what a script, a template engine or a tutorial's reader is meant to fill in."""

import re
from collections import Counter
from itertools import islice

from shadertool.extract.snippet import Snippet
from shadertool.glsl.dialects.words import KEYWORDS, UNKNOWN
from shadertool.glsl.holes import may_be_more_than_a_value
from shadertool.glsl.preprocess.lexer import Lexed, without_comments
from shadertool.source.excerpt import Excerpt
from shadertool.source.text import Edit, line_start

_ANYWHERE = (
    r"[$#]\{[^{}\n]*\}|\$\w+\$|\$[A-Z_]{3}\w*|%[A-Z_][A-Z0-9_]+%|@[A-Z_]\w*@"
    r"|\{\{\{[\w. ]+\}\}\}|\{\{[#/^>&!]?[\w. |-]+\}\}|<%[^\n]*?%>"
    # `%count%`, unless it has a value on both sides as in `a%b%c`.
    r"|(?<![\w)\]])%[A-Za-z_]\w*%|%[A-Za-z_]\w*%(?![\w(]| +[\w(])"
)
_EMBEDDED = r"\$[A-Za-z_]\w*|<\?[^\n]*?\?>|\{%[^\n]*?%\}|%\(\w+\)[sdf]|\{\d\}"
# `{taps}` where a value belongs.
_IN_BRACES = r"(?:(?<=[-+*/<>=(\[,?])|(?<=[-+*/<>=(\[,?] ))\{[A-Za-z_][\w.]*(?::[\w.]+)?\}"
_NAME_IN_BRACES = re.compile(r"\{([A-Za-z_]\w*)\}")
_DUNDER = r"\b__[A-Za-z]\w*__\b"
_PREDEFINED = ("__LINE__", "__FILE__", "__VERSION__")
_MARKER = (
    r"(?m)^[ \t]*(_*[A-Z][A-Z0-9_]{3,});?[ \t\r]*$"
    r"|(?<=[;{}])([A-Z]+_[A-Z0-9_]+)(?= [a-z])"  # where a minifier has joined the lines
)
# In `head + "void main"`, the word after the hole is no part of it.
_GLUED_STATEMENT = (
    rf"(?:{UNKNOWN})+(void|uniform|attribute|varying|precision|const|struct|layout|gl_\w+)"
)
_ELISION = r"\.{3,}|…"
# The lines of engines' own preprocessors: `@import a.b`, `#import "a"`, `#pragma include <a>`.
_FOREIGN_LINE = (
    r"(?m)(?<![^\r\n])[ \t]*(@[a-z]+(?:[ \t]+[\w./\"'-]+)?[ \t]*;?(?=[ \t]*(?:\r|$))"
    r"|#[ \t]*(?:import|require|use|insert|inject|pragma[ \t]+(?:include|import|use))\b[^\r\n]*)"
)
# `uniform mat4 view : VIEW;` gives an engine a default or a meaning.
_ANNOTATION = (
    r"(?<![^\r\n])[ \t]*(?:(?:uniform|attribute|highp|mediump|lowp)[ \t]+)*"
    r"(?:[biu]?vec\d|mat\d|float|int|bool|sampler\w+)[ \t]+\w+(?:\[\w+\])?([ \t]*:[^;\r\n]+);"
)
_MAY_BE_ANNOTATED = r":[^;:?\r\n]+;"
_COLONS_TRIED = 50
_MAY_BE_FOREIGN = re.compile(r"#[ \t]*(?:im|re|us|ins|inj|pragma)")


def _markers(text: str) -> list[str]:
    """Words in capitals that only ever stand as statements of their own, and so are no macros."""
    lone = Counter(map("".join, re.findall(_MARKER, text)))
    words = Counter(re.findall(r"\w+", text) if lone else ())
    return [rf"\b{word}\b" for word, count in lone.items() if words[word] == count]


def _undeclared_marks(text: str) -> list[str]:
    """`{NAME}` and `__NAME__`, unless the text gives the name a meaning."""
    braced, dunders = Counter(_NAME_IN_BRACES.findall(text)), set[str]()
    if "__" in text:
        dunders.update(re.findall(_DUNDER, text))
    if not (braced or dunders):
        return []
    code = without_comments(text)
    words = Counter(re.findall(r"\w+", code))
    declared = re.findall(r"\b(?:define|defined\W|ifn?def|float|int|vec\d)\s*(__\w+)", code)
    return [
        *(rf"\{{{n}\}}" for n, count in braced.items() if words[n] <= count and n not in KEYWORDS),
        *(rf"\b{name}\b" for name in sorted(dunders - {*declared, *_PREDEFINED})),
    ]


def with_holes(snippet: Snippet) -> Excerpt:
    """The text, with `UNKNOWN` in place of all that is filled in later."""
    if snippet.kind == "file" and not _may_have_holes(snippet.excerpt.text):
        return _without_annotations(snippet.excerpt, least=2)
    lines = [
        Edit(*found.span(1), UNKNOWN)
        for found in re.finditer(_FOREIGN_LINE, without_comments(snippet.excerpt.text))
        if not found[1].startswith("@") or found[1][1:].split()[0].strip(";") not in KEYWORDS
    ]
    excerpt = snippet.excerpt.rewritten(lines) if lines else snippet.excerpt
    return _with_placeholders(snippet, _without_annotations(excerpt, least=1 if lines else 2))


def _may_have_holes(text: str) -> bool:
    """A quick look, for the many files that have none."""
    if _NAME_IN_BRACES.search(text) or _MAY_BE_FOREIGN.search(text):
        return True
    return _has_marks(text) and _has_marks(without_comments(text))


def _has_marks(text: str) -> bool:
    if "$" in text or "@" in text or "{{" in text or "#{" in text or "__" in text:
        return True
    return "%" in text and bool("<%" in text or re.search(r"%\w+%", text))


def _without_annotations(excerpt: Excerpt, least: int) -> Excerpt:
    """One alone, with no other sign of an engine, is more likely a slip."""
    text = excerpt.text
    if text.count(":") < least:
        return excerpt
    colons = islice(re.finditer(_MAY_BE_ANNOTATED, text), _COLONS_TRIED)
    starts = {line_start(text, each.start()) for each in colons}
    if len(starts) < least:
        return excerpt
    if sum(bool(re.compile(_ANNOTATION).match(text, start)) for start in starts) < least:
        return excerpt
    found = re.finditer(_ANNOTATION, without_comments(text))
    edits = [Edit(*each.span(1), f", {UNKNOWN}") for each in found]
    return excerpt.rewritten(edits) if len(edits) >= least else excerpt


def _with_placeholders(snippet: Snippet, excerpt: Excerpt) -> Excerpt:
    """A hole takes in the word or number that it is part of, as in `vec${n}` and `${x}.0`."""
    text = excerpt.text
    forms = [UNKNOWN, _ANYWHERE, *_undeclared_marks(text)]
    if snippet.kind != "file":
        replaced = snippet.container.placeholders
        odd = [each for each in replaced if re.search(r"[$%@]|\w\}|\{\w|\[\[|\S#", each)]
        forms += [*map(re.escape, sorted(odd, key=len, reverse=True)), _EMBEDDED, _IN_BRACES]
        forms += _markers(text)
    if snippet.kind == "fence":
        forms.append(_ELISION)
    holes: list[Edit] = []
    for found in re.finditer(
        rf"(?s)//[^\r\n]*|/\*.*?(?:\*/|\Z)|((?:{'|'.join(forms)})\w*(?:\.\d*(?![a-z.]))?)", text
    ):
        if found[1]:
            before = re.search(
                r"(?:\d*\.(?<=\d\.)|\w)*\Z", text[max(found.start() - 40, 0) : found.start()]
            )
            start = found.start() - len(before[0] if before else "")
            if holes and holes[-1].end >= start:
                start = holes.pop().start
            if glued := re.compile(_GLUED_STATEMENT).fullmatch(text, start, found.end()):
                holes.append(Edit(start, glued.start(1), UNKNOWN + " "))
            else:
                holes.append(Edit(start, found.end(), UNKNOWN))
    return excerpt.rewritten(holes) if holes else excerpt


def has_gap(lexed: Lexed, replaced: set[str]) -> bool:
    """Whether a hole, or text that a script replaces, may stand for declarations or statements."""
    marks = {UNKNOWN}
    if replaced:
        if any(re.match(r"\s*/[/*]", each) and each in lexed.excerpt.text for each in replaced):
            return True
        marks |= replaced.intersection(re.findall(r"(?m)^[ \t]*(\w+);?[ \t\r]*$", lexed.code))
    return any(may_be_more_than_a_value(lexed, at) for word in marks for at in lexed.places(word))
