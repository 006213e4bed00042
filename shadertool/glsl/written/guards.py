"""Knows when an `#include` can add nothing, because its file is surely there already."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable

from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.preprocess.nesting import Conditional, conditionals

# The `#if` branches that a place depends on.
Context = frozenset[Hashable]


class Guards:
    def __init__(self, pieces: Iterable[Lexed], defines: Iterable[str]) -> None:
        changes = [
            each for piece in set(pieces) for each in piece.directives_named("define", "undef")
        ]
        self._changes = Counter([*(each.subject for each in changes), *defines])
        self._undefined = {each.subject for each in changes if each.name == "undef"}
        self._branches: dict[Lexed, list[Conditional]] = {}
        self._included: dict[Lexed, list[Context]] = defaultdict(list)

    def is_first_time(self, piece: Lexed, context: Context) -> bool:
        """Records an inclusion. False if it is a repeat that has no effect in any configuration."""
        guard = self._guard(piece)
        if not is_pragma_once(piece) and (guard is None or guard in self._undefined):
            return True
        if any(earlier <= context for earlier in self._included[piece]):
            return False
        self._included[piece].append(context)
        return True

    def may_repeat(self, piece: Lexed) -> bool:
        """Whether the piece was included under an `#if`, so that it may be written out twice."""
        return any(self._included[piece])

    def context_at(self, piece: Lexed, token: int, copy: int) -> Context:
        """The conditions at a token in one copy of a piece, less guards that nothing else sets."""
        around = [each for each in self._branches_of(piece) if each.head.first < token < each.stop]
        guard = self._guard(piece)
        if guard is not None and self._changes[guard] == 1:
            around = around[1:]
        return frozenset(self._identity(piece, branch, copy) for branch in around)

    def _identity(self, piece: Lexed, branch: Conditional, copy: int) -> Hashable:
        """Branches with the same tests are taken together, if nothing changes their macros."""
        heads = []
        earlier: Conditional | None = branch
        while earlier:
            heads.append(tuple(piece.tokens[earlier.head.first : earlier.head.stop]))
            earlier = earlier.previous
        is_steady = not any(self._changes[word] for head in heads for word in head)
        return tuple(heads) if is_steady else (branch, copy)

    def _guard(self, piece: Lexed) -> str | None:
        """The macro of an `#ifndef` and `#define` around the whole piece."""
        branches = self._branches_of(piece)
        if not branches or len(piece.directives) < 3:
            return None
        outer, (opening, definition) = branches[0], piece.directives[:2]
        closing, name = piece.directives[-1], definition.subject
        is_around_all = (outer.head.first, outer.stop, closing.stop) == (
            0,
            closing.first,
            len(piece.tokens),
        )
        if not is_around_all or definition.name != "define":
            return None
        test = [word for word in piece.tokens[1 : opening.stop] if word not in "()"]
        return name if test in (["ifndef", name], ["if", "!", "defined", name]) else None

    def _branches_of(self, piece: Lexed) -> list[Conditional]:
        if piece not in self._branches:
            self._branches[piece] = conditionals(piece)
        return self._branches[piece]


def is_pragma_once(piece: Lexed) -> bool:
    return "once" in piece.words and any(
        piece.arguments(each) == ["once"] for each in piece.directives_named("pragma")
    )
