"""The questions that any list of tokens answers, whether it is written or preprocessed."""

from collections import Counter
from collections.abc import Container, Iterator
from itertools import compress, count

from shadertool.glsl.dialects.words import PRECISIONS


class TokenList:
    """A place is the number of a token."""

    tokens: list[str]

    def places(self, word: str, start: int = 0) -> Iterator[int]:
        at = start - 1
        try:
            while True:
                yield (at := self.tokens.index(word, at + 1))
        except ValueError:
            return

    def places_of(self, words: Container[str]) -> list[int]:
        return list(compress(count(), map(words.__contains__, self.tokens)))

    def count(self, word: str, first: int = 0, stop: int | None = None) -> int:
        return self.tokens[first:stop].count(word)

    def counts(self, words: Container[str]) -> Counter[str]:
        """How often each of these words stands in it, found in one pass."""
        return Counter(filter(words.__contains__, self.tokens))

    def words_in(self, first: int = 0, stop: int | None = None) -> set[str]:
        return set(self.tokens[first:stop])

    def joined(self, first: int, last: int, between: str = " ") -> str:
        return between.join(self.tokens[first : last + 1])

    def before(self, at: int) -> str:
        """The token before this one. It is empty at the start."""
        return self.tokens[at - 1] if 0 < at <= len(self.tokens) else ""

    def after(self, at: int) -> str:
        """The token after this one. It is empty at the end."""
        return self.tokens[at + 1] if at + 1 < len(self.tokens) else ""

    def is_member(self, at: int) -> bool:
        """Whether the word is selected with a dot, as a field or a swizzle is."""
        return self.before(at) == "."

    def is_made_invariant(self, at: int) -> bool:
        """Whether the word is only named by `invariant`, which is no use of it."""
        return self.before(at) == "invariant"

    def has_precision(self, type: int) -> bool:
        """Whether a precision qualifier stands in front of this type."""
        return self.before(type) in PRECISIONS

    def statement_end(self, at: int) -> int:
        """The next `;`, or else the last token."""
        return next(self.places(";", at), len(self.tokens) - 1)

    def fields(self) -> set[int]:
        """The names after a dot, and those that a struct declares."""
        found, is_inside = set(), False
        for at, text in enumerate(self.tokens):
            if text == "{" and "struct" in self.tokens[max(at - 2, 0) : at]:
                is_inside = True
            elif text == "}":
                is_inside = False
            elif self.is_member(at) or (is_inside and self.after(at) in (";", ",", "[")):
                found.add(at)
        return found

    def layout_items(self) -> set[int]:
        """Each `layout` and the tokens in its brackets, which are no names."""
        found = set[int]()
        for at in self.places("layout"):
            found.update(range(at, next(self.places(")", at), len(self.tokens))))
        return found
