"""Makes the syntax tree of a stream of tokens with lark's tables, mending what does not parse."""

from itertools import accumulate
from typing import Any

from shadertool import limits
from shadertool.glsl.dialects.dialect import ES_100, Dialect
from shadertool.glsl.nodes import Statement
from shadertool.glsl.parse import tables as lalr
from shadertool.glsl.preprocess.lexer import numbers_below
from shadertool.glsl.preprocess.stream import Stream
from shadertool.source.diagnostic import LimitExceeded

_NESTING = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


def parse(stream: Stream, whole: bool = True) -> list[Statement]:
    """The tree of the stream, after mending and reporting its syntax errors.

    Unless the text is a `whole` shader, only what no missing context could explain is reported.
    """
    dialect = stream.dialect
    _check_nesting(stream)
    if (tree := parse_tokens(stream.tokens, dialect)) is not None:
        return tree
    from shadertool.glsl.parse.keywords import keywords_as_meant

    keywords = keywords_as_meant(stream.tokens, dialect)
    if keywords != dialect.keywords:
        tree = parse_tokens(stream.tokens, dialect, keywords)
    if tree is None:
        from shadertool.glsl.parse.recovery import Recovery

        Recovery(stream, whole, keywords).run()
        tree = parse_tokens(stream.tokens, dialect, keywords)
    return tree or []


def parse_tokens(
    tokens: list[str], dialect: Dialect = ES_100, keywords: frozenset[str] | None = None
) -> list[Statement] | None:
    """None if there is a syntax error."""
    if not tokens:
        return []
    tables = lalr.load()
    terminal_of = lalr.terminals_of(dialect, keywords or dialect.keywords).__getitem__
    terminals = [*map(terminal_of, tokens), lalr.END]
    numbered = zip(numbers_below(len(terminals)), [*tokens, ""], strict=False)
    # The top of the stack is `value`, which led on from the state `below`. The rest is a chain of
    # tuples, which Python pushes and pops more quickly than it does a list.
    moves, state, below = tables.moves, tables.start, 0
    value: Any = None
    rest: Any = None
    try:
        for token, terminal in zip(numbered, terminals, strict=True):
            length, build, then, state = moves[terminal][state] or tables.move(state, terminal)
            while build:
                if length == 1:  # the commonest lengths are written out, for speed
                    value = build(value)
                elif length == 3:
                    _, second, (below, first, rest) = rest
                    value = build(first, second, value)
                elif length == 2:
                    below, first, rest = rest
                    value = build(first, value)
                elif length == 4:
                    _, third, (_, second, (below, first, rest)) = rest
                    value = build(first, second, third, value)
                elif length == 0:
                    rest, below, value = (below, value, rest), state, build()
                else:
                    children = [value]
                    for _ in range(length - 1):
                        below, value, rest = rest
                        children.append(value)
                    value = build(*reversed(children))
                length, build, then, state = then[below] or tables.move_on(state, terminal, below)
            rest = below, value, rest
            below, value, state = state, token, then
    except lalr.NoMove:
        return None
    tree: list[Statement] = rest[1]
    return tree


def _check_nesting(stream: Stream) -> None:
    tokens, most = stream.tokens, limits.BRACKET_DEPTH
    if len(tokens) <= most or sum(map("".join(tokens).count, "([{")) <= most:
        return
    if max(accumulate(filter(None, map(_NESTING.get, tokens))), default=0) > most:
        depths = list(accumulate(_NESTING.get(text, 0) for text in tokens))
        message = f"brackets are nested deeper than the limit of {most:,}"
        raise LimitExceeded(message, stream.span(depths.index(most + 1)))
