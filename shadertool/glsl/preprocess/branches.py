"""`#if` groups: which branch is live, and what the macros were at each test."""

from bisect import bisect_left
from collections.abc import Callable, Container, Iterable, Mapping
from typing import NamedTuple

from shadertool.glsl.dialects.cause import Cause
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.words import PRECISIONS, UNKNOWN
from shadertool.glsl.preprocess import directives
from shadertool.glsl.preprocess.conditions import BadExpression, ConditionParser
from shadertool.glsl.preprocess.directives import BadDirective
from shadertool.glsl.preprocess.lexer import Directive, Lexed, is_identifier
from shadertool.glsl.preprocess.macros import Expander, Macro, Token, text_of
from shadertool.glsl.preprocess.nesting import depth_change
from shadertool.glsl.preprocess.stream import Stream
from shadertool.source.diagnostic import Diagnostic

Overrides = dict[str, str | None]


class Branch(NamedTuple):
    """Identifies one branch across runs of the preprocessor."""

    piece: Lexed
    directive: Directive


class _Group:
    def __init__(self, piece: Lexed, base: int, opening: Directive, dead: bool) -> None:
        self.piece, self.base, self.dead = piece, base, dead
        self.heads = [opening]
        self.taken = False


class Branches:
    def __init__(
        self,
        stream: Stream,
        expander: Expander,
        supplies: Callable[[str], bool],
        forced: Mapping[Branch, bool],
    ) -> None:
        self.active = True
        self._forced = forced
        self.skipped: list[range] = []
        self.reached: set[Branch] = set()
        self.missed: list[Branch] = []  # the user's own branches that were met, and were off
        self.tested: dict[Branch, dict[str, Macro]] = {}  # the macros that each test leads to
        self.assumed: set[str] = set()
        self._stream, self._expander, self._supplies = stream, expander, supplies
        self._groups: list[_Group] = []
        self._undefined_is_zero = stream.dialect.has(Feature.DESKTOP_RULES)

    @property
    def depth(self) -> int:
        return len(self._groups)

    def handle(self, piece: Lexed, base: int, directive: Directive) -> None:
        name = directive.name
        if name in ("if", "ifdef", "ifndef"):
            group = _Group(piece, base, directive, not self.active)
            self._groups.append(group)
        else:
            if not self._groups or self._groups[-1].piece is not piece:
                message = f"this `#{name}` has no `#if` before it"
                raise BadDirective(message, cause=Cause.UNOPENED_IF)
            group = self._groups[-1]
            if name == "endif":
                self.active = not self._groups.pop().dead
            elif not group.dead and group.heads[-1].name == "else":
                raise BadDirective(f"`#{name}` cannot follow `#else`")
            else:
                group.heads.append(directive)
        if name != "endif" and not group.dead:
            self._enter(group, directive)
        has_more = bool(directive.subject)
        if has_more and (name == "endif" or (name == "else" and not group.dead)):
            raise BadDirective(f"nothing may follow `#{name}`", "make the rest a `//` comment")

    def close_all(self, depth: int) -> None:
        while len(self._groups) > depth:
            group = self._groups.pop()
            opening = group.heads[0]
            span = group.piece.span(opening.first, opening.last)
            message = f"this `#{opening.name}` is never closed with `#endif`"
            self._stream.diagnostics.append(
                Diagnostic("preprocessor", message, span, cause=Cause.UNCLOSED_IF)
            )
            self._stream.cut_short |= not self.active
            self.active = not group.dead

    def _enter(self, group: _Group, head: Directive) -> None:
        branch = Branch(group.piece, head)
        self.active = False
        if branch not in self.tested:
            self.tested[branch] = macros_behind(group.piece.arguments(head), self._expander.macros)
        try:
            self.active = not group.taken and self._holds(group, head)
        except (BadDirective, BadExpression) as error:
            # What the branch declares is now unknown, so uses of it are no further error.
            self._stream.doubtful_words.update(self._body(group.piece, head))
            if isinstance(error, BadExpression) and error.undefined:
                hint = f"test it with `defined({error.undefined})`, or pass -D {error.undefined}=1"
                cause = Cause.HOLE if error.undefined == UNKNOWN else Cause.UNDEFINED_IN_IF
                raise BadDirective(str(error), hint, cause=cause, subject=error.undefined) from None
            raise
        if self.active:
            group.taken = True
            self.reached.add(branch)
        elif not group.piece.from_host:
            self.missed.append(branch)

    def _assume(self, name: str) -> bool:
        if supplied := self._supplies(name):
            self.assumed.add(name)
        return supplied or self._undefined_is_zero

    def counts_as_zero(self, name: str) -> bool:
        """Whether an `#if` may have this name although it is no macro."""
        return self._undefined_is_zero or self._supplies(name)

    def _holds(self, group: _Group, head: Directive) -> bool:
        if self._forced and head.name != "else" and Branch(group.piece, head) in self._forced:
            return self._forced[Branch(group.piece, head)]
        return holds(group.piece, group.base, head, self._expander, self._assume)

    @staticmethod
    def _body(piece: Lexed, head: Directive) -> list[str]:
        depth = 0
        for index in range(_position(piece, head) + 1, len(piece.directives)):
            other = piece.directives[index]
            if not depth and other.name in ("elif", "else", "endif"):
                return piece.tokens[head.stop : other.first]
            depth += depth_change(other)
        return piece.tokens[head.stop :]


def holds(
    piece: Lexed, base: int, head: Directive, expander: Expander, is_zero: Callable[[str], bool]
) -> bool:
    """Whether a branch's own test is true. Raises BadDirective or BadExpression."""
    if head.name == "else":
        return True
    if head.name in ("ifdef", "ifndef"):
        return (directives.only_name(piece, head) in expander.macros) == (head.name == "ifdef")
    tokens = _with_defined_answered(directives.tokens(piece, base, head), expander.macros)
    return bool(ConditionParser([*map(text_of, expander.expand(tokens))], is_zero).whole())


def macros_behind(words: Iterable[str], macros: Mapping[str, Macro]) -> dict[str, Macro]:
    """The macros among the words, and those that they use in their turn."""
    found, waiting = {}, list(words)
    for word in waiting:
        if word in macros and word not in found:
            found[word] = macros[word]
            waiting += macros[word].body
    return found


def is_only_precision(piece: Lexed, first: int, stop: int) -> bool:
    """Whether a branch is empty, or has only sound `precision` statements, and needs no check."""
    body = piece.tokens[first:stop]
    return len(body) % 4 == 0 and all(
        body[at] == "precision"
        and body[at + 1] in PRECISIONS
        and body[at + 2 : at + 4] in (["float", ";"], ["int", ";"])
        for at in range(0, len(body), 4)
    )


def _with_defined_answered(tokens: list[Token], macros: Container[str]) -> list[Token]:
    words, answered, at = [*map(text_of, tokens)], [], 0
    while at < len(tokens):
        if words[at] == "defined":
            is_bracketed = words[at + 1 : at + 4 : 2] == ["(", ")"]
            name = words[at + 1 + is_bracketed] if at + 1 < len(words) else ""
            if not is_identifier(name):
                raise BadDirective("`defined` needs a macro name, as in `defined(NAME)`")
            answered.append(("1" if name in macros else "0", *tokens[at][1:]))
            at += 4 if is_bracketed else 2
        else:
            answered.append(tokens[at])
            at += 1
    return answered


def _position(piece: Lexed, directive: Directive) -> int:
    return bisect_left(piece.directives, directive.first, key=lambda other: other.first)
