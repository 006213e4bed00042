"""Edits to the text behind some tokens. Each is None where it cannot be made exactly."""

from shadertool.glsl import nodes as n
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.preprocess.stream import Stream
from shadertool.source.text import Edit, SourceFile, line_start, newline_of, next_line_start

Where = int | tuple[int, int] | n.Expression  # a token, the first and last of several, or a node


class FileEdit:
    __slots__ = ("edit", "file")

    def __init__(self, file: SourceFile, edit: Edit) -> None:
        self.file, self.edit = file, edit


def tokens_of(where: Where) -> tuple[int, int]:
    if isinstance(where, n.Expression):
        return n.extent(where)
    return (where, where) if isinstance(where, int) else where


def in_piece(piece: Lexed, start: int, end: int, text: str) -> FileEdit | None:
    """`start` and `end` count characters."""
    edit = None if piece.from_host else piece.excerpt.edit(start, end, text)
    return FileEdit(piece.excerpt.span(start, end).file, edit) if edit else None


def removal(piece: Lexed, first: int, last: int) -> FileEdit | None:
    """Removes some written tokens, and their line if nothing else is on it."""
    text, start, end = piece.excerpt.text, piece.start(first), piece.end(last)
    before, after = line_start(text, start), next_line_start(text, end)
    if not text[before:start].strip() and not text[end:after].strip():
        start, end = before, after
    return in_piece(piece, start, end, "")


class Edits:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream

    def source(self, where: Where) -> str | None:
        """The tokens as the author wrote them."""
        if not (written := self._written(where)):
            return None
        piece, first, last = written
        return piece.source(first, last)

    def replace(self, where: Where, text: str | None) -> FileEdit | None:
        if text is None or not (written := self._written(where)):
            return None
        piece, first, last = written
        return in_piece(piece, piece.start(first), piece.end(last), text)

    def wrap(self, where: Where, before: str, after: str) -> list[FileEdit | None]:
        if not (written := self._written(where)):
            return [None]
        piece, first, last = written
        insertions = ((piece.start(first), before), (piece.end(last), after))
        return [in_piece(piece, at, at, text) for at, text in insertions if text]

    def swap(self, one: Where, other: Where) -> list[FileEdit | None]:
        return [self.replace(one, self.source(other)), self.replace(other, self.source(one))]

    def remove(self, where: Where) -> FileEdit | None:
        written = self._written(where)
        return removal(*written) if written else None

    def line_break_before(self, token: int) -> str:
        """What starts another line like the token's, or a space if it does not start its line."""
        piece, index = self._stream.written(self._stream.use(token).first)
        text, start = piece.excerpt.text, piece.start(index)
        indent = text[line_start(text, start) : start]
        return " " if indent.strip() else newline_of(text) + indent

    def _written(self, where: Where) -> tuple[Lexed, int, int] | None:
        """None if the tokens are only a part of a macro, or have a directive or a hole inside."""
        stream, (first, last) = self._stream, tokens_of(where)
        opening, closing = stream.sites.get(first), stream.sites.get(last)
        if opening and opening == stream.sites.get(first - 1):
            return None
        if closing and closing == stream.sites.get(last + 1):
            return None
        piece, start = stream.written(opening.first if opening else stream.origins[first])
        other, end = stream.written(closing.last if closing else stream.origins[last])
        if other is not piece or piece.words_in(start, end + 1) & {"#", UNKNOWN}:
            return None
        return piece, start, end
