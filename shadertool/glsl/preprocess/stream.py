"""The tokens that leave the preprocessor, each with its place in the user's files."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable
from enum import Enum
from itertools import compress, count
from typing import NamedTuple, TypedDict, Unpack

from shadertool.glsl.dialects.cause import Cause
from shadertool.glsl.dialects.dialect import Dialect
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.preprocess.nesting import depth_change
from shadertool.glsl.preprocess.token_list import TokenList
from shadertool.source.diagnostic import Diagnostic, Fix, fix_of
from shadertool.source.text import Edit, Span, line_start, newline_of, next_line_start


class Site(NamedTuple):
    """The first and last written token of a macro use."""

    first: int
    last: int


class Details(TypedDict, total=False):
    """The keywords of `Stream.diagnostic`."""

    hint: str
    fix: Fix | None
    related: Iterable[tuple[Span, str]]
    spelling: bool
    subject: str
    cause: Enum | None


def _places_in(tokens: list[int], wanted: Collection[int]) -> Iterable[int]:
    return compress(count(), map(wanted.__contains__, tokens)) if wanted else ()


class Stream(TokenList):
    """Written tokens are numbered through all pieces, the shader's own first.

    `origins[i]` is the written token that spells `tokens[i]`. If a macro produced it,
    `sites[i]` is the outermost macro use.
    """

    def __init__(self, main: Lexed, dialect: Dialect) -> None:
        self.main, self.dialect = main, dialect
        self.tokens = []
        self.origins: list[int] = []
        self.sites: dict[int, Site] = {}
        self.pieces = [main]
        self.bases = [0]
        self.prelude_length = 0
        # Each change, as (first token that it applies to, extension, enabled).
        self.extensions: list[tuple[int, str, bool]] = []
        self.invariant_all: Span | None = None  # where a pragma makes every output invariant
        self.cut_short = False  # the rest was swallowed by an error that is already reported
        self.recovered = False  # it did not parse as it was written
        self.is_abridged = False  # see `glsl.abridging`
        self.emptied_bodies: set[int] = set()  # the `{` of each
        self.diagnostics: list[Diagnostic] = []
        # Tokens around a syntax error, where any other diagnostic may only follow from it.
        self.doubtful: set[int] = set()
        self.doubtful_words: set[str] = set()

    @property
    def was_given_up(self) -> bool:
        """Whether the parser met so many errors that it dropped all of the code."""
        return self.cut_short and not self.tokens

    def add_piece(self, piece: Lexed) -> int:
        self.bases.append(self.bases[-1] + len(self.pieces[-1].tokens))
        self.pieces.append(piece)
        return self.bases[-1]

    def rearrange(self, tokens: list[str], sources: list[int]) -> None:
        """Replaces the tokens; each new one stands where the old token in `sources` stood."""
        self.tokens, self.origins = tokens, list(map(self.origins.__getitem__, sources))
        self.sites = {new: self.sites[sources[new]] for new in _places_in(sources, self.sites)}
        self.doubtful = set(_places_in(sources, self.doubtful))
        self.prelude_length = bisect_left(sources, self.prelude_length)
        self.extensions = [(bisect_left(sources, at), name, on) for at, name, on in self.extensions]

    def enabled(self, extension: str, token: int) -> bool:
        changes = [on for at, name, on in self.extensions if name == extension and at <= token]
        return bool(changes) and changes[-1]

    def indent(self, token: int) -> int | None:
        """How far the token is indented, or None if it does not start a line."""
        site = self.sites.get(token)
        if site and site == self.sites.get(token - 1):
            return None
        piece, index = self.written(site.first if site else self.origins[token])
        gap = piece.code[piece.end(index - 1) if index else 0 : piece.start(index)]
        if index and "\n" not in gap and "\r" not in gap:
            return None
        return len(gap[line_start(gap, len(gap)) :].expandtabs(4))

    def written(self, origin: int) -> tuple[Lexed, int]:
        index = bisect_right(self.bases, origin) - 1
        return self.pieces[index], origin - self.bases[index]

    def written_span(self, first: int, last: int | None = None) -> Span:
        piece, start = self.written(first)
        other, end = self.written(first if last is None else last)
        return piece.span(start, max(start, end) if other is piece else start)

    def in_macro_body(self, token: int) -> bool:
        site = self.sites.get(token)
        return site is not None and not site.first < self.origins[token] <= site.last

    def use(self, token: int) -> Site:
        """Where the token is on the line that the compiler was reading."""
        if self.in_macro_body(token):
            return self.sites[token]
        return Site(self.origins[token], self.origins[token])

    def from_host(self, token: int) -> bool:
        if len(self.pieces) == 1:
            return False
        origin = self.use(token).first
        return origin >= len(self.main.tokens) and self.written(origin)[0].from_host

    def in_main(self, token: int) -> bool:
        return len(self.pieces) == 1 or self.use(token).first < len(self.main.tokens)

    def span(self, first: int, last: int | None = None) -> Span:
        if not self.origins:
            return self.main.excerpt.span(0, 0)
        return self.written_span(self.use(first).first, self.use(last or first).last)

    def code(self, first: int, last: int) -> str:
        """The tokens as they are written, short enough for a message."""
        return self.span(first, last).quoted

    def diagnostic(
        self,
        rule: str,
        message: str,
        first: int,
        last: int | None = None,
        *,
        hint: str = "",
        fix: Fix | None = None,
        related: Iterable[tuple[Span, str]] = (),
        spelling: bool = False,
        subject: str = "",
        cause: Enum | None = None,
    ) -> Diagnostic:
        """With `spelling` the error is the token itself, so it is reported in a macro's body."""
        span, notes = self.span(first, last), list(related)
        if self.origins and self.in_macro_body(first):
            piece, index = self.written(self.origins[first])
            name = self.written(self.sites[first].first)
            macro = name[0].tokens[name[1]]
            if not piece.from_host and spelling:
                span, notes = piece.span(index), [(span, f"`{macro}` is used here"), *notes]
            elif not piece.from_host:
                notes.insert(0, (piece.span(index), f"this comes from the macro `{macro}`"))
                fix = None
            else:
                fix = None
        if UNKNOWN in (subject, *self.tokens[first : first + 1]) and last in (None, first):
            cause = Cause.HOLE
        return Diagnostic(
            rule, message, span, hint, fix, tuple(notes), subject=subject, cause=cause
        )

    def report(
        self,
        rule: str,
        message: str,
        first: int,
        last: int | None = None,
        **details: Unpack[Details],
    ) -> None:
        if first not in self.doubtful:
            self.diagnostics.append(self.diagnostic(rule, message, first, last, **details))

    def respell(self, token: int, text: str, safe: bool = False) -> Fix | None:
        """A fix that replaces the token where it is spelt."""
        piece, index = self.written(self.origins[token])
        edit = piece.excerpt.edit(piece.start(index), piece.end(index), text)
        title = f"write `{text}`" if text else f"remove the `{self.tokens[token]}`"
        return fix_of(title, edit, safe=safe)

    def insertion(self, token: int, text: str, after: bool) -> Edit | None:
        site = self.use(token)
        piece, index = self.written(site.last if after else site.first)
        at = piece.end(index) if after else piece.start(index)
        return piece.excerpt.edit(at, at, text)

    def prologue(self, line: str, token: int) -> Fix | None:
        """A safe fix that adds a line above the code of the shader that `token` is in."""
        if not self.in_main(token) or self.in_macro_body(token):
            return None
        main, text = self.main, self.main.excerpt.text
        at, depth, leading = line_start(text, main.start(0)), 0, 0
        if text[at : main.start(0)].strip():
            at = main.start(0)
        pinned = ("version",) if line.startswith("#") else ("version", "extension")
        needed = False
        for directive in main.directives:
            if directive.first != leading:
                break
            leading = directive.stop
            depth += depth_change(directive)
            needed = needed or directive.name in pinned
            if needed and not depth:
                end = main.end(directive.last)
                at, needed = next_line_start(main.code, end), False
        edit = main.excerpt.edit(at, at, line + newline_of(text))
        return fix_of(f"add `{line}` at the top", edit, safe=True)
