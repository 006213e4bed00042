"""Cuts a shader into statements by its tokens alone, so that broken ones have their ends too."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from shadertool.formats.prose import is_plain_word
from shadertool.glsl.dialects.dialect import ES_100
from shadertool.glsl.preprocess.lexer import OPERATORS, Lexed
from shadertool.project.program import Shader

_BEFORE_A_BLOCK = frozenset((")", ";", "{", "}", ":", "#"))
_SIGNS = frozenset(OPERATORS)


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

    def reads_as_code(self) -> bool:
        """A rough test, for where the compiler's word is not to be had."""
        if self.is_directive:
            return True
        words_in_a_row = 0
        for before, text in pairwise(["", *self.tokens]):
            if not text.isascii() or not (
                text in _SIGNS or _is_number(text) or text.isidentifier()
            ):
                return False
            words_in_a_row = words_in_a_row + 1 if is_plain_word(text) else 0
            lacks_operator = (_is_number(before) and (_is_number(text) or is_plain_word(text))) or (
                is_plain_word(before) and _is_number(text)
            )
            if words_in_a_row > 2 or lacks_operator:
                return False
        return True


def was_given_up(shader: Shader) -> bool:
    """Whether the parser met so many errors that the shader's statements went unchecked."""
    if shader.analysis.dialect is not ES_100:
        return False
    stream = shader.analysis.model.stream
    return stream.cut_short and not stream.tokens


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


def _is_number(text: str) -> bool:
    return text.lstrip(".")[:1].isdigit()
