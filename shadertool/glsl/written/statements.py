"""Cuts a shader into statements by its tokens alone, so that broken ones have their ends too."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from shadertool.glsl.dialects.words import KEYWORDS, UNKNOWN, is_plain_word
from shadertool.glsl.preprocess.lexer import OPERATORS, Lexed, is_number
from shadertool.glsl.preprocess.nesting import depth_at, groups

_BEFORE_A_BLOCK = frozenset((")", ";", "{", "}", ":", "#"))
_SIGNS = frozenset(OPERATORS)
_DOES_SOMETHING = KEYWORDS | {"=", "+=", "-=", "*=", "/=", "++", "--", "("}


class TokenStatement(NamedTuple):
    """Tokens `first` up to `stop`: a directive, or all up to a `;` or a brace."""

    piece: Lexed
    first: int
    stop: int

    @property
    def tokens(self) -> list[str]:
        return self.piece.tokens[self.first : self.stop]

    @property
    def is_directive(self) -> bool:
        return self.piece.tokens[self.first] == "#"

    @property
    def is_closed(self) -> bool:
        """Whether it has its end, or there is more after it."""
        is_last = self.stop == len(self.piece.tokens)
        return not is_last or self.is_directive or self.piece.tokens[-1] in (";", "{", "}")

    @property
    def words(self) -> set[str]:
        return self.piece.words_in(self.first, self.stop)

    def may_end_with_semicolon(self) -> bool:
        """Not after a placeholder: a known one, or `{TAPS}`, which does nothing as GLSL."""
        tokens = self.tokens
        if UNKNOWN in (*tokens[-2:], self.piece.after(self.stop - 1)):
            return False
        is_declaration = len(tokens) > 2 and tokens[0].isidentifier() and tokens[1].isidentifier()
        return is_declaration or tokens == [";"] or not _DOES_SOMETHING.isdisjoint(tokens)

    def reads_as_code(self) -> bool:
        """A rough test, for where the compiler's word is not to be had."""
        if self.is_directive:
            return True
        words_in_a_row = 0
        for before, text in pairwise(["", *self.tokens]):
            if not text.isascii() or not (text in _SIGNS or is_number(text) or text.isidentifier()):
                return False
            words_in_a_row = words_in_a_row + 1 if is_plain_word(text) else 0
            lacks_operator = (is_number(before) and (is_number(text) or is_plain_word(text))) or (
                is_plain_word(before) and is_number(text)
            )
            if words_in_a_row > 2 or lacks_operator:
                return False
        return True


def statements_of(piece: Lexed) -> Iterator[TokenStatement]:
    tokens, first, at = piece.tokens, 0, 0
    directives = {each.first: each.stop for each in piece.directives}
    closers = _closers(tokens)
    while at < len(tokens):
        if at in directives:
            if first < at:
                yield TokenStatement(piece, first, at)
            yield TokenStatement(piece, at, directives[at])
            first = at = directives[at]
        elif at in closers and (tokens[at] == "(" or not _opens_block(tokens, first, at)):
            at = closers[at] + 1
        else:
            at += 1
            if tokens[at - 1] in (";", "{", "}"):
                yield TokenStatement(piece, first, at)
                first = at
    if first < len(tokens):
        yield TokenStatement(piece, first, len(tokens))


def _closers(tokens: list[str]) -> dict[int, int]:
    """For each `(` and `{` that is closed. Only the brackets of a `for` may hold a `;`."""
    closers, braces, rounds = {}, list[int](), list[int]()
    opened_by, closed_by = {"(": rounds, "{": braces}, {")": rounds, "}": braces}
    for at, text in enumerate(tokens):
        if text in opened_by:
            opened_by[text].append(at)
        elif closed_by.get(text):
            closers[closed_by[text].pop()] = at
        elif text == "#":
            rounds.clear()
        elif text == ";" and not braces[-1:] > rounds[-1:]:
            while rounds and tokens[rounds[-1] - 1] != "for":
                rounds.pop()
    return closers


def _opens_block(tokens: list[str], first: int, at: int) -> bool:
    return at == first or tokens[at - 1] in _BEFORE_A_BLOCK or tokens[at - 1] not in _SIGNS


def function_around(lexed: Lexed, token: int) -> int | None:
    """The offset of the function that holds the token. None in a macro or an `#if`."""
    if token in lexed.in_directives:
        return None
    first = depth = 0
    for at, text in enumerate(lexed.tokens[:token]):
        is_code = at not in lexed.in_directives
        if is_code:
            depth += (text == "{") - (text == "}")
        if not depth and (text in (";", "}") or not is_code):
            first = at + 1
    return None if depth_at(lexed, first) else lexed.starts[first]


def gaps_between_globals(lexed: Lexed, start: int) -> Iterator[int]:
    """The offsets after `start` where a global can be declared, above the first function.

    Each is the end of a declaration or a directive, outside any `#if`.
    """
    hidden, depth, is_between = lexed.in_directives, 0, True
    conditional = {at for each in groups(lexed) for at in range(each[0].first, each[-1].last)}
    for at, text in enumerate(lexed.tokens):
        if lexed.ends[at] <= start:
            continue
        if at not in hidden:
            if text == "{" and lexed.before(at) == ")":
                return
            depth += (text in "({") - (text in ")}")
            is_between = text == ";" and not depth
        is_last = at not in hidden or at + 1 not in hidden or lexed.after(at) == "#"
        if is_between and is_last and at not in conditional:
            yield lexed.ends[at]
