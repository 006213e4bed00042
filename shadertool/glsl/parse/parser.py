"""Makes the syntax tree of a stream of tokens, mending what does not parse."""

from itertools import accumulate

from shadertool import limits
from shadertool.glsl.dialects.dialect import ES_100, Dialect
from shadertool.glsl.parse.expressions import Refused
from shadertool.glsl.parse.kinds import END, kinds_of
from shadertool.glsl.parse.nodes import Statement
from shadertool.glsl.parse.statements import Parser
from shadertool.glsl.preprocess.stream import Stream
from shadertool.source.diagnostic import LimitExceeded

_NESTING = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_ENDS = (END,) * 4  # as far as the parser looks ahead


def parse(stream: Stream, whole: bool = True) -> list[Statement]:
    """The tree of the stream, after mending and reporting its syntax errors.

    Unless the text is a `whole` shader, only what no missing context could explain is reported.
    """
    dialect = stream.dialect
    if (tree := parse_after(stream, 0)) is not None:
        return tree
    _check_nesting(stream)
    from shadertool.glsl.parse.keywords import keywords_as_meant

    keywords = keywords_as_meant(stream.texts, dialect)
    if keywords != dialect.keywords:
        tree = parse_texts(stream.texts, dialect, keywords)
    if tree is None:
        from shadertool.glsl.parse.recovery import Recovery

        Recovery(stream, whole, keywords).run()
        tree = parse_texts(stream.texts, dialect, keywords)
    return tree or []


def parse_after(stream: Stream, start: int) -> list[Statement] | None:
    """The tree of what follows so many tokens. None if there is a syntax error."""
    if len(stream.texts) > 2 * limits.BRACKET_DEPTH:  # a shorter text that parses is not too deep
        _check_nesting(stream)
    return parse_texts(stream.texts, stream.dialect, start=start)


def parse_texts(
    texts: list[str],
    dialect: Dialect = ES_100,
    keywords: frozenset[str] | None = None,
    start: int = 0,
) -> list[Statement] | None:
    """None if there is a syntax error."""
    kind_of = kinds_of(dialect, keywords or dialect.keywords).__getitem__
    kinds = [END] * start
    kinds += map(kind_of, texts[start:] if start else texts)
    kinds += _ENDS
    try:
        return Parser(kinds).shader(start)
    except Refused:
        return None


def _check_nesting(stream: Stream) -> None:
    texts, most = stream.texts, limits.BRACKET_DEPTH
    if len(texts) <= most or sum(map("".join(texts).count, "([{")) <= most:
        return
    if max(accumulate(filter(None, map(_NESTING.get, texts))), default=0) > most:
        depths = list(accumulate(_NESTING.get(text, 0) for text in texts))
        message = f"brackets are nested deeper than the limit of {most:,}"
        raise LimitExceeded(message, stream.span(depths.index(most + 1)))
