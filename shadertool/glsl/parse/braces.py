"""Where a brace is missing. The grammar notices only much later; indentation knows at once."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple


class _Open(NamedTuple):
    at: int
    indent: int


def _line_indents(tokens: Sequence[str], indents: Sequence[int | None]) -> list[int]:
    """For each token, the indent of its line; a line inside parentheses continues the last."""
    result, current, depth = [], 0, 0
    for text, indent in zip(tokens, indents, strict=True):
        if indent is not None and depth <= 0:
            current = indent
        depth = 0 if text in "{}" else depth + (text == "(") - (text == ")")
        result.append(current)
    return result


def _pairs(tokens: Sequence[str]) -> dict[int, int]:
    """Each brace's partner, by counting alone."""
    partners: dict[int, int] = {}
    opened = []
    for at, text in enumerate(tokens):
        if text == "{":
            opened.append(at)
        elif text == "}" and opened:
            partners[at] = opened.pop()
            partners[partners[at]] = at
    return partners


def places_to_close(tokens: Sequence[str], indents: Sequence[int | None]) -> Iterator[int]:
    """Tokens before which a block seems to end without its `}`."""
    levels, partners = _line_indents(tokens, indents), _pairs(tokens)
    opened: list[_Open] = []
    for at, text in enumerate(tokens):
        indent = indents[at]
        if opened and indent is not None and tokens[at - 1] in "{;}":
            block = opened[-1]
            closer = partners.get(block.at)
            well_closed = closer is not None and indents[closer] == block.indent
            body_is_flush = indents[block.at + 1] == block.indent
            ended = indent < block.indent or (
                indent == block.indent and text != "}" and not body_is_flush
            )
            if ended and not well_closed:
                yield at
        if text == "{":
            opened.append(_Open(at, levels[at]))
        elif text == "}" and opened:
            opened.pop()


def places_to_open(tokens: Sequence[str], indents: Sequence[int | None]) -> Iterator[int]:
    """Tokens before which a block seems to start without its `{`."""
    levels, partners = _line_indents(tokens, indents), _pairs(tokens)
    for at, text in enumerate(tokens):
        if text != "}" or (at in partners and levels[partners[at]] == levels[at]):
            continue
        head = at - 1
        while head > 0 and (indents[head] is None or levels[head] > levels[at]):
            head -= 1
        depth = 0
        for after in range(max(head, 0), at):
            depth += (tokens[after] == "(") - (tokens[after] == ")")
            ends_head = tokens[after] == ")" or (
                tokens[after] == "else" and tokens[after + 1] != "if"
            )
            if ends_head and not depth and tokens[after + 1] not in "{;":
                yield after + 1
                break
