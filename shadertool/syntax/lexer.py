"""Cuts text into tokens and directives. Tokens are kept as parallel lists, for speed."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import NamedTuple

from shadertool import limits
from shadertool.text.diagnostic import Diagnostic, LimitExceeded
from shadertool.text.excerpt import Excerpt
from shadertool.text.source import Span

OPERATORS = (
    *[
        "<<=",
        ">>=",
        "++",
        "--",
        "<<",
        ">>",
        "<=",
        ">=",
        "==",
        "!=",
        "&&",
        "||",
        "^^",
        "+=",
        "-=",
        "*=",
        "/=",
        "%=",
        "&=",
        "|=",
        "^=",
    ],
    *"()[]{}.,;+-*/%<>=!~&|^?:",
)
# A number takes in all that follows it, so that `1.0f` is one bad token and not two good ones.
_TOKEN = re.compile(
    r"([A-Za-z_][A-Za-z0-9_]*|[(),;]|0[xX]\w*|\.?[0-9](?:[eE][+-][0-9]|[\w.])*"
    r"|<<=?|>>=?|\+\+|--|&&|\|\||\^\^|[-+*/%<>=!&|^]=|[^\s\x80-\U0010ffff]|[^\x00-\x7f]+)",
    re.ASCII,
)
_COMMENT = re.compile(r"//(?:[^\\\r\n]+|\\(?:\r\n?|\n)?)*+|/\*(?:.*?\*/|(.*))", re.DOTALL)
CONTINUATION = re.compile(r"\\(?:\r\n?|\n)")
_DIRECTIVE = re.compile(r"\n[ \t\v\f]*#.*")


class Directive(NamedTuple):
    """Tokens `first` (the `#`) up to `stop`. `name` is empty for a lone `#`."""

    name: str
    first: int
    stop: int


def without_comments(text: str) -> str:
    """Comments become spaces, so every offset stays what it was."""
    return _COMMENT.sub(lambda comment: " " * len(comment[0]), text)


def is_identifier(text: str) -> bool:
    return text.isidentifier() and text.isascii()


class Lexed:
    """One piece of source: a shader, an included file or a host's prelude."""

    def __init__(self, excerpt: Excerpt, from_host: bool = False) -> None:
        self.excerpt = excerpt
        self.from_host = from_host
        self.code = code = without_comments(excerpt.text)
        cuts = [found.span() for found in CONTINUATION.finditer(code)]
        joined = CONTINUATION.sub("", code) if cuts else code
        parts = _TOKEN.split(joined, limits.TOKENS + 1)
        if len(parts) > 2 * limits.TOKENS + 1:
            message = f"this shader is longer than the limit of {limits.TOKENS:,} tokens"
            raise LimitExceeded(message, excerpt.span(0, 0))
        offsets = list(accumulate(map(len, parts)))
        self.texts: list[str] = parts[1::2]
        self.starts, self.ends = offsets[:-1:2], offsets[1::2]
        self.words = frozenset(self.texts)
        self.directives = self._find_directives(joined) if "#" in self.words else []
        if cuts:
            self._restore_offsets(cuts)

    def span(self, first: int, last: int | None = None) -> Span:
        return self.excerpt.span(self.starts[first], self.ends[first if last is None else last])

    def arguments(self, directive: Directive) -> list[str]:
        return self.texts[directive.first + 2 : directive.stop]

    def source(self, first: int, last: int) -> str:
        return self.excerpt.text[self.starts[first] : self.ends[last]]

    def spaced(self, token: int) -> bool:
        """Whether white space separates the token from the one before."""
        return bool(CONTINUATION.sub("", self.code[self.ends[token - 1] : self.starts[token]]))

    def unclosed_comment(self) -> Diagnostic | None:
        tail = self.ends[-1] if self.ends else 0
        for comment in _COMMENT.finditer(self.excerpt.text, tail):
            if comment[1] is not None:
                span = self.excerpt.span(comment.start(), comment.start() + 2)
                return Diagnostic(
                    "syntax", "this comment is never closed", span, "end it with `*/`"
                )
        return None

    def _find_directives(self, code: str) -> list[Directive]:
        directives = []
        for line in _DIRECTIVE.finditer("\n" + code.replace("\r", "\n")):
            first = bisect_left(self.starts, line.start())
            stop = bisect_left(self.starts, line.end() - 1)
            name = self.texts[first + 1] if stop > first + 1 else ""
            directives.append(Directive(name, first, stop))
        return directives

    def _restore_offsets(self, cuts: list[tuple[int, int]]) -> None:
        """Turn offsets in the text with continued lines joined into offsets in the real text."""
        removed = [0, *accumulate(end - start for start, end in cuts)]
        joints = [start - before for (start, _), before in zip(cuts, removed, strict=False)]
        self.starts = [at + removed[bisect_right(joints, at)] for at in self.starts]
        self.ends = [at + removed[bisect_left(joints, at)] for at in self.ends]
