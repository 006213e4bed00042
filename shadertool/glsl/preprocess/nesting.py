"""How the `#if` groups of a text nest, whichever of their branches are on."""

from __future__ import annotations

from collections.abc import Iterator

from shadertool.glsl.preprocess.lexer import Directive, Lexed


def depth_change(directive: Directive) -> int:
    """1 if it opens an `#if` group, -1 if it closes one, and else 0."""
    if directive.name in ("if", "ifdef", "ifndef"):
        return 1
    return -1 if directive.name == "endif" else 0


def depth_at(lexed: Lexed, token: int) -> int:
    """How many `#if` groups are open at a written token."""
    return sum(depth_change(each) for each in lexed.directives if each.first < token)


def groups(lexed: Lexed) -> Iterator[list[Directive]]:
    """Each `#if` group, as the directives from its `#if` to its `#endif`. Inner ones come first."""
    openings = []
    for index, directive in enumerate(lexed.directives):
        if depth_change(directive) > 0:
            openings.append(index)
        elif depth_change(directive) < 0 and openings:
            yield lexed.directives[openings.pop() : index + 1]


class Conditional:
    """One branch of an `#if` group."""

    def __init__(
        self, head: Directive, previous: Conditional | None, parent: Conditional | None
    ) -> None:
        self.head, self.parent = head, parent
        self.previous = previous  # in its group
        self.stop = 0  # the token after its body

    def conditions(self) -> Iterator[tuple[Directive, bool]]:
        """Each test that leads here, with the answer that it has to give."""
        if self.head.name != "else":
            yield self.head, True
        earlier = self.previous
        while earlier:
            yield earlier.head, False
            earlier = earlier.previous
        if self.parent:
            yield from self.parent.conditions()


def conditionals(lexed: Lexed) -> list[Conditional]:
    """Every branch of every `#if` group, in the order of the text."""
    found: list[Conditional] = []
    stack: list[Conditional] = []
    for directive in lexed.directives:
        previous = None
        if directive.name in ("elif", "else", "endif") and stack:
            previous = stack.pop()
            previous.stop = directive.first
        if depth_change(directive) > 0 or (previous and directive.name != "endif"):
            found.append(Conditional(directive, previous, stack[-1] if stack else None))
            stack.append(found[-1])
    return found
