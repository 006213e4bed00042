"""Where a written token stands in a shader, whichever `#if` branches are on."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from shadertool.glsl.analysis import Analysis
from shadertool.glsl.preprocess import directives
from shadertool.glsl.preprocess.branches import Branch
from shadertool.glsl.preprocess.directives import BadDirective
from shadertool.glsl.preprocess.lexer import Directive, Lexed
from shadertool.glsl.preprocess.macros import Macro
from shadertool.glsl.preprocess.nesting import Conditional, conditionals
from shadertool.glsl.preprocess.stream import Stream
from shadertool.source.text import Span

# The `#include` lines that lead to a token, and then the token. They sort in the compiler's order.
Position = tuple[int, ...]
# The tests that lead to a token, by their words, each with the answer that it has to give.
Conditions = frozenset[tuple[tuple[str, ...], bool]]


class WrittenToken(NamedTuple):
    piece: Lexed
    at: int

    @property
    def text(self) -> str:
        return self.piece.tokens[self.at]

    @property
    def span(self) -> Span:
        return self.piece.span(self.at)

    @property
    def before(self) -> str:
        return self.piece.before(self.at)

    @property
    def directive(self) -> Directive | None:
        """The directive that it is part of."""
        return self.piece.directive_at(self.at)


class Definition(NamedTuple):
    """One `#define` line."""

    name: WrittenToken
    macro: Macro

    @property
    def free_words(self) -> set[str]:
        return set(self.macro.body).difference(self.macro.parameters or ())


def definition_of(piece: Lexed, directive: Directive) -> Definition | None:
    if directive.name == "define":
        with suppress(BadDirective):
            _, macro = directives.definition(piece, 0, directive)
            return Definition(WrittenToken(piece, directive.subject_at), macro)
    return None


def can_both_hold(one: Conditions, other: Conditions) -> bool:
    return not any((test, not answer) in other for test, answer in one)


class TokenLayout:
    """A shader's own text and all that it includes, in any branch."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        # The first line that includes each piece.
        self.includers: dict[Lexed, WrittenToken | None] = {}
        self.unseen_includes: list[WrittenToken] = []
        self.host_includes: list[WrittenToken] = []  # in the user's own text
        self._branches: dict[Lexed, list[Conditional]] = {}
        self._add(analysis.code.lexed, None)
        found = (
            definition_of(piece, each) for piece in self.includers for each in piece.directives
        )
        self.definitions = list(filter(None, found))

    def _add(self, piece: Lexed, includer: WrittenToken | None) -> None:
        self.includers[piece] = includer
        self._branches[piece] = conditionals(piece)
        for directive in piece.directives_named("include"):
            line, included = WrittenToken(piece, directive.first), None
            with suppress(BadDirective):
                included = self.analysis.environment.include(piece, directive)
            if included is None:
                self.unseen_includes.append(line)
                continue
            if included.from_host and not piece.from_host:
                self.host_includes.append(line)
            if included not in self.includers:
                self._add(included, line)

    def spellings(self, word: str) -> Iterator[WrittenToken]:
        return (WrittenToken(piece, at) for piece in self.includers for at in piece.places(word))

    def position(self, token: WrittenToken) -> Position:
        includer = self.includers[token.piece]
        return (*self.position(includer), token.at) if includer else (token.at,)

    def site(self, stream: Stream, at: int) -> WrittenToken:
        """What the compiler was reading when it got this token: itself, or a macro's name."""
        site = stream.sites.get(at)
        return WrittenToken(*stream.written(site.first if site else stream.origins[at]))

    def position_in(self, stream: Stream, at: int) -> Position:
        """The host's code comes before and after all of the shader's own."""
        site = self.site(stream, at)
        if site.piece in self.includers:
            return self.position(site)
        is_prelude = at < stream.prelude_length
        return (-1 if is_prelude else len(stream.main.tokens), site.at)

    def route(self, token: WrittenToken) -> list[tuple[Branch, bool]]:
        """Each `#if` test on the way to a token, the innermost first, with the answer it needs."""
        if token.piece not in self.includers:
            return []
        branch, includer = self.branch(token), self.includers[token.piece]
        tests = branch.conditions() if branch else ()
        own = [(Branch(token.piece, head), answer) for head, answer in tests]
        return own + self.route(includer) if includer else own

    def branch(self, token: WrittenToken) -> Conditional | None:
        """The innermost one, within the token's own piece."""
        branches = self._branches[token.piece]
        index = bisect_right(branches, token.at, key=lambda each: each.head.stop) - 1
        found = branches[index] if index >= 0 else None
        while found and token.at >= found.stop:
            found = found.parent
        return found

    def conditions(self, token: WrittenToken) -> Conditions:
        return frozenset(_test(branch, answer) for branch, answer in self.route(token))

    def macros_that_lead_to(self, words: set[str]) -> list[Definition]:
        """The macros whose expansion may hold one of the words."""
        found: dict[Definition, None] = {}
        while words:
            fresh = [
                each
                for each in self.definitions
                if not words.isdisjoint(each.free_words) and each not in found
            ]
            found |= dict.fromkeys(fresh)
            words = {each.name.text for each in fresh}
        return list(found)


def _test(branch: Branch, answer: bool) -> tuple[tuple[str, ...], bool]:
    """`#ifdef A`, `#ifndef A` and `#if defined(A)` are the same test."""
    words, name = branch.piece.arguments(branch.directive), branch.directive.name
    if name in ("ifdef", "ifndef"):
        return ("defined", "(", *words, ")"), answer == (name == "ifdef")
    return tuple(words), answer
