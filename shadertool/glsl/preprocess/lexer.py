"""Cuts text into tokens and directives. Tokens are kept as parallel lists, for speed."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property, lru_cache
from itertools import accumulate, compress
from operator import sub
from typing import NamedTuple

from shadertool import limits
from shadertool.glsl.preprocess.cutting import prepared
from shadertool.glsl.preprocess.token_list import TokenList
from shadertool.glsl.scanner import Declared, scan
from shadertool.source.diagnostic import Diagnostic, LimitExceeded
from shadertool.source.excerpt import Excerpt
from shadertool.source.text import Edit, SourceFile, Span, apply_edits

_LONG_OPERATORS = "<<= >>= ++ -- << >> <= >= == != && || ^^ += -= *= /= %= &= |= ^="
OPERATORS = (*_LONG_OPERATORS.split(), *"()[]{}.,;+-*/%<>=!~&|^?:")
_BLANKS = " \t\n\r\f\v"
_MOST_COUNTINGS = 256  # after so many single offsets, a table of them all is the cheaper way
_COMMENT = r"(/(?:/[^\\\r\n]*(?:\\(?:\r\n?|\n)?[^\\\r\n]*)*|\*(?s:.*?\*/|.*)))"
_COMMENT_IN_PLAIN_LINES = re.compile(r"(/(?:/.*|\*(?s:.*?\*/|.*)))")
CONTINUATION = re.compile(r"\\(?:\r\n?|\n)")
_LONGEST_SHARED_TEXT = 50_000
_MOST_SHARED_NUMBERS = 1 << 17
_numbers: list[int] = []


class Directive(NamedTuple):
    """Tokens `first` (the `#`) up to `stop`. `name` is empty for a lone `#`."""

    name: str
    first: int
    stop: int
    subject: str  # its first argument, such as the macro that it defines; empty if it has none

    @property
    def subject_at(self) -> int:
        return self.first + 2

    @property
    def last(self) -> int:
        return self.stop - 1

    @property
    def is_test(self) -> bool:
        return self.name in ("if", "ifdef", "ifndef", "elif")


def _split_at_comments(text: str) -> list[str]:
    """Code and comments by turns."""
    if "\\" in text or "\r" in text:
        return re.split(_COMMENT, text)
    return _COMMENT_IN_PLAIN_LINES.split(text)


def without_comments(text: str) -> str:
    """Comments become spaces, so every offset stays what it was."""
    parts = _split_at_comments(text)
    parts[1::2] = map("".ljust, map(len, parts[1::2]))
    return "".join(parts)


def is_identifier(text: str) -> bool:
    return text.isidentifier() and text.isascii()


def is_number(text: str) -> bool:
    """Whether the token starts as a number does."""
    return text.lstrip(".")[:1].isdigit()


def numbers_below(stop: int) -> Sequence[int]:
    """The numbers from 0 to at least `stop`. A slice of them is cheaper than new integers."""
    if stop > _MOST_SHARED_NUMBERS:
        return range(stop)
    if (known := len(_numbers)) < stop:
        _numbers[known:stop] = range(known, stop)
    return _numbers


def _directive_lines(text: str) -> Iterator[tuple[int, int]]:
    """The offsets of each line that starts with `#`, in a text whose lines all end in `\\n`."""
    end = 0
    while (at := text.find("#", end)) >= 0:
        start, end = text.rfind("\n", 0, at) + 1, text.index("\n", at)
        if not text[start:at].strip(_BLANKS):
            yield start, end


class Lexed(TokenList):
    """One piece of source: a shader, an included file or a host's prelude."""

    def __init__(self, excerpt: Excerpt, from_host: bool = False) -> None:
        self.excerpt = excerpt
        self.from_host = from_host
        self.code = code = without_comments(excerpt.text)
        self._joined = CONTINUATION.sub("", code) if "\\" in code else code
        self._has_continuations = len(self._joined) < len(code)
        self.tokens = []
        self.directives: list[Directive] = []
        self.code_words: set[str] = set()  # those outside the directives
        self.words = self._cut()
        # The parameters and the body in each `#define` that was read, by its first token.
        self.macro_forms: dict[int, tuple[tuple[str, ...] | None, tuple[str, ...]]] = {}
        self._counted, self._counted_ends = [-1], [0]  # single tokens, in order
        self._sought: set[str] = set()
        self._found: list[int] = []

    @classmethod
    def of_text(cls, text: str) -> "Lexed":
        """Cuts a text that is in no file."""
        return cls(Excerpt.whole(SourceFile("", text)))

    @classmethod
    def of_shared(cls, excerpt: Excerpt) -> "Lexed":
        """Cuts a file that many shaders may include, and does so only once."""
        if len(excerpt.text) > _LONGEST_SHARED_TEXT:
            return cls(excerpt)
        lexed = copy(_recently_cut(excerpt.text))
        lexed.excerpt = excerpt
        return lexed

    @cached_property
    def in_directives(self) -> frozenset[int]:
        """The tokens that are part of a directive."""
        return frozenset(at for each in self.directives for at in range(each.first, each.stop))

    @cached_property
    def declarations(self) -> list[Declared]:
        return scan(self.tokens, self.directives)

    @cached_property
    def globals(self) -> list[Declared]:
        """Its macros, and what it declares outside functions. This takes a much shorter scan."""
        return scan(self.tokens, self.directives, only_global=True)

    @cached_property
    def file(self) -> SourceFile:
        return self.excerpt.span(0, 0).file

    @cached_property
    def longest_word(self) -> int:
        return max(map(len, self.words), default=0)

    @cached_property
    def defined_names(self) -> frozenset[str]:
        """The words of its code that one of its directives may make a macro."""
        named = self.directives_named("define", "extension")
        return frozenset(self.code_words.intersection([each.subject for each in named]))

    @cached_property
    def ends(self) -> list[int]:
        """The end of every token. This costs a walk over all of them; `end` does not."""
        return self._real(self._joined_ends, bisect_left)

    @cached_property
    def starts(self) -> list[int]:
        return self._real(list(map(sub, self._joined_ends, map(len, self.tokens))), bisect_right)

    def end(self, token: int) -> int:
        counted, ends = self._counted, self._counted_ends
        before = bisect_right(counted, token) - 1
        if counted[before] == token:
            return ends[before]
        last = self.tokens[token][-1]
        if len(counted) > _MOST_COUNTINGS or last == "\\":
            return self.ends[token]
        # Only blanks are left out of the tokens, so the code has its last character as often.
        times = "".join(self.tokens[counted[before] + 1 : token + 1]).count(last)
        stop = ends[before + 1] if before + 1 < len(ends) else len(self.code)
        end = stop - len(self.code[ends[before] : stop].split(last, times)[-1])
        counted.insert(before + 1, token)
        ends.insert(before + 1, end)
        return end

    def start(self, token: int) -> int:
        text = self.tokens[token]
        start = self.end(token) - len(text)
        if self._has_continuations and not self.code.startswith(text, start):
            return self.starts[token]
        return start

    def span(self, first: int, last: int | None = None) -> Span:
        return self.excerpt.span(self.start(first), self.end(first if last is None else last))

    @property
    def first_span(self) -> Span:
        """Its first token, or the start of a text that has none."""
        return self.span(0) if self.tokens else self.excerpt.span(0, 0)

    def places(self, word: str, start: int = 0) -> Iterator[int]:
        return super().places(word, start) if word in self.words else iter(())

    def uses(self, word: str) -> list[int]:
        """The places of the word, other than as a field."""
        return [at for at in self.places(word) if not self.is_member(at)]

    def places_of_at_least(self, names: set[str]) -> list[int]:
        """Each token that is one of these or of those asked for before, so one search serves."""
        if not self._sought.issuperset(names):
            sought = self._sought.union(names)
            numbers = numbers_below(len(self.tokens))
            self._found = list(compress(numbers, map(sought.__contains__, self.tokens)))
            self._sought = sought
        return self._found

    def respelling(
        self, spellings: Mapping[str, str], unless_after: Container[str] = ()
    ) -> list[Edit]:
        """Edits that change these words wherever they stand, also in macros and in every branch."""
        places = sorted(at for word in spellings for at in self.places(word))
        return [
            self.replacing(at, at, spellings[self.tokens[at]])
            for at in places
            if self.before(at) not in unless_after
        ]

    def replacing(self, first: int, last: int, text: str) -> Edit:
        return Edit(self.starts[first], self.ends[last], text)

    def directives_named(self, *names: str) -> list[Directive]:
        return [each for each in self.directives if each.name in names]

    def directive_at(self, token: int) -> Directive | None:
        """The directive that the token is a part of."""
        index = bisect_right(self.directives, token, key=lambda each: each.first) - 1
        found = self.directives[index] if index >= 0 else None
        return found if found and token < found.stop else None

    @property
    def version(self) -> Directive | None:
        return next(iter(self.directives_named("version")), None)

    def arguments(self, directive: Directive) -> list[str]:
        return self.tokens[directive.first + 2 : directive.stop]

    def is_after_defined(self, token: int) -> bool:
        """Whether an `#if` asks only if this macro exists, and not for its value."""
        return self.before(token - (self.before(token) == "(")) == "defined"

    def gap_after(self, token: int) -> str:
        """The white space and the comments up to the next token. The token may be -1."""
        end = self.starts[token + 1] if token + 1 < len(self.tokens) else None
        return self.excerpt.text[self.ends[token] if token >= 0 else 0 : end]

    def source(self, first: int, last: int) -> str:
        return self.excerpt.text[self.start(first) : self.end(last)]

    def written(self, directive: Directive) -> str:
        """The directive's line, with continued lines joined and comments blanked."""
        return self._lines[directive.first]

    def spaced(self, token: int) -> bool:
        """Whether white space separates the token from the one before."""
        return bool(CONTINUATION.sub("", self.code[self.end(token - 1) : self.start(token)]))

    @cached_property
    def unclosed_comment(self) -> Diagnostic | None:
        text = self.excerpt.text
        rest = text[len(self.code.rstrip(_BLANKS)) :]
        if "/*" in rest:
            last = _split_at_comments(rest)[-2]
            if last.startswith("/*") and not last.endswith("*/", 2):
                span = self.excerpt.span(len(text) - len(last), len(text) - len(last) + 2)
                return Diagnostic(
                    "syntax", "this comment is never closed", span, "end it with `*/`"
                )
        return None

    def _cut(self) -> frozenset[str]:
        """Finds the tokens and the directives, and returns the words."""
        text, cut = prepared(self._joined.replace("\r", "\n") + "\n")
        tokens, done, of_directives = self.tokens, 0, []
        for start, end in _directive_lines(text):
            if start > done:
                tokens += (code := cut(text[done:start]))
                self.code_words.update(code)
            line, first, done = cut(text[start:end]), len(tokens), end + 1
            tokens += line
            of_directives += line
            _, name, subject = [*line[:3], "", ""][:3]
            self.directives.append(Directive(name, first, len(tokens), subject))
            if first > limits.TOKENS:
                break
        tokens += (code := cut(text[done:]))
        self.code_words.update(code)
        if len(tokens) > limits.TOKENS:
            message = f"this shader is longer than the limit of {limits.TOKENS:,} tokens"
            raise LimitExceeded(message, self.excerpt.span(0, 0))
        words = frozenset(self.code_words)
        return words.union(of_directives) if of_directives else words

    @cached_property
    def _lines(self) -> dict[int, str]:
        text = self._joined.replace("\r", "\n") + "\n"
        lines = zip(self.directives, _directive_lines(text), strict=True)
        return {directive.first: text[start:end] for directive, (start, end) in lines}

    @cached_property
    def _joined_ends(self) -> list[int]:
        at, find = 0, self._joined.index
        return [at := find(text, at) + len(text) for text in self.tokens]

    def _real(self, offsets: list[int], bisect: Callable[[list[int], int], int]) -> list[int]:
        """Turns offsets in the text with continued lines joined into offsets in the real text."""
        cuts = [found.span() for found in CONTINUATION.finditer(self.code)]
        removed = [0, *accumulate(end - start for start, end in cuts)]
        joints = [start - before for (start, _), before in zip(cuts, removed, strict=False)]
        return [at + removed[bisect(joints, at)] for at in offsets] if cuts else offsets


def compile_alike(one: str, other: str) -> bool:
    """Whether the texts have the same tokens, and the same of them in directives."""
    first, second = Lexed.of_text(one), Lexed.of_text(other)
    return (first.tokens, first.directives) == (second.tokens, second.directives)


def respelt_code(text: str, spellings: Mapping[str, str]) -> str:
    """GLSL with these words changed wherever they are tokens, and so not in its comments."""
    return apply_edits(text, Lexed.of_text(text).respelling(spellings))


_recently_cut = lru_cache(maxsize=128)(Lexed.of_text)
