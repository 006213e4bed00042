"""The author's comments, blank lines and line breaks, which the tree does not hold.

A *position* is the number of a written token. A remark has the position of the token after it.
"""

import re
from bisect import bisect_left, bisect_right, insort
from operator import attrgetter
from typing import NamedTuple

from shadertool.glsl.preprocess.lexer import CONTINUATION, Lexed
from shadertool.glsl.preprocess.stream import Stream
from shadertool.source.text import LINE_END, line_start

_COMMENT = re.compile(r"//(?:\\\r\n|\\[\r\n]|[^\r\n])*|/\*.*?\*/", re.DOTALL)
# WGSL ends a line at some of these, and refuses the others.
_UNSAFE = re.compile("[\0\v\f\x85\u2028\u2029\ud800-\udfff]")
_position_of = attrgetter("position")


class Trivia(NamedTuple):
    """A comment, or a blank line if its text is empty."""

    position: int
    text: str
    is_beside: bool = False  # it follows code on the same line


class Remarks:
    """Each remark is handed out once, so none is lost and none is written twice."""

    def __init__(self, stream: Stream, skipped: list[range]) -> None:
        self._stream, self._lexed = stream, stream.main
        self._waiting: list[Trivia] = []
        self._starts_line: set[int] = set()
        self._lines: list[int] = []  # the number of each token's line
        self._directives: list[int] = []
        off = {at for run in skipped if run for at in range(run.start, run.stop + 1)}
        lexed, line = self._lexed, 0
        text = lexed.excerpt.text
        for at, (start, end) in enumerate(
            zip([0, *lexed.ends], [*lexed.starts, len(text)], strict=True)
        ):
            gap = text[start:end]
            if len(gap) > 1 or gap in ("\n", "\r"):
                if breaks := len(LINE_END.findall(gap)):
                    self._starts_line.add(at)
                    line += breaks
                if at not in off:
                    self._read(at, start, gap)
            self._lines.append(line)

    def _read(self, position: int, start: int, gap: str) -> None:
        text, done = self._lexed.excerpt.text, 0
        for found in [*_COMMENT.finditer(gap), None]:
            breaks = len(LINE_END.findall(gap, done, found.start() if found else len(gap)))
            if breaks > 1:
                self._waiting.append(Trivia(position, ""))
            if found:
                at = start + found.start()
                comment = _as_wgsl(found[0], text[line_start(text, at) : at])
                is_beside = position > 0 and not LINE_END.search(gap, 0, found.start())
                self._waiting.append(Trivia(position, comment, is_beside))
                done = found.end()

    def add(self, position: int, comment: str) -> None:
        insort(self._waiting, Trivia(position, _as_wgsl(f"// {comment}", "")), key=_position_of)

    def token_at(self, position: int) -> int:
        """A number like a token's, for a statement that stands where a directive stood."""
        self._directives.append(position)
        return len(self._stream.tokens) + len(self._directives) - 1

    def position(self, token: int, is_end: bool = False) -> int:
        """Where the token, or the macro that produced it, is written. -1 if it was made up."""
        count = len(self._stream.tokens)
        if token < 0 or token >= count:
            return -1 if token < 0 else self._directives[token - count]
        return self._stream.use(token)[is_end]

    def are_on_one_line(self, first: int, last: int) -> bool:
        start, end = self.position(first), self.position(last, is_end=True)
        return min(start, end) >= 0 and self._lines[start] == self._lines[end]

    def has_comment(self, first: int, last: int) -> bool:
        """Whether one stands above these tokens, among them or beside them."""
        end = self.position(last, is_end=True) + 1
        found = self._waiting[self._slice(self.position(first), end)]
        return first >= 0 and any(
            each.text and (each.position < end or each.is_beside) for each in found
        )

    def take(self, start: int, end: int) -> list[Trivia]:
        """The remarks from one position to another, including both."""
        found = self._waiting[where := self._slice(start, end)]
        del self._waiting[where]
        return found

    def take_beside(self, position: int) -> list[str]:
        """The comments that follow the token at this position on its line."""
        found = self._waiting[where := self._slice(position + 1, position + 1)]
        self._waiting[where] = [each for each in found if not each.is_beside]
        return [each.text for each in found if each.is_beside]

    def take_around(self, first: int, last: int) -> tuple[list[str], str]:
        """The comments above a declaration, and those beside it."""
        if first < 0:
            return [], ""
        end = self.position(last, is_end=True)
        above = [each.text for each in self.take(self.position(first), end) if each.text]
        return above, " ".join(self.take_beside(end))

    def take_break(self, token: int) -> tuple[list[Trivia], bool]:
        """The comments before a token inside an expression, and whether it starts a line."""
        sites = self._stream.sites
        if not 0 <= token < len(self._stream.tokens) or (
            self._stream.in_macro_body(token) and sites.get(token - 1) == sites[token]
        ):
            return [], False
        position = self.position(token)
        starts_line = position in self._starts_line
        self._starts_line.discard(position)
        return [each for each in self.take(position, position) if each.text], starts_line

    def _slice(self, start: int, end: int) -> slice:
        waiting = self._waiting
        first = bisect_left(waiting, start, key=_position_of)
        return slice(first, bisect_right(waiting, end, key=_position_of))


def directive_text(lexed: Lexed, first: int, stop: int) -> str:
    """The directive on one line, without its comments."""
    code = lexed.code[lexed.starts[first] : lexed.ends[stop - 1]]
    return " ".join(CONTINUATION.sub("", code).split())


def _as_wgsl(comment: str, before: str) -> str:
    """`before` is what precedes it on its line. Later lines lose that indent."""
    indent = before[: len(before) - len(before.lstrip())]
    first, *rest = (line.rstrip() for line in LINE_END.split(_UNSAFE.sub(" ", comment)))
    rest = [line.removeprefix(indent) for line in rest]
    if comment.startswith("//"):  # WGSL has no line continuation
        return "\n".join([first, *(f"// {line}" for line in rest)])
    inside = "\n".join([first, *rest])[2:-2].replace("/*", "/ *")  # its comments nest
    return f"/*{inside}{' ' * inside.endswith('/')}*/"
