"""The brackets, calls and arguments around a token, in code that may be only half typed."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from shadertool.glsl.check.model import Model
from shadertool.glsl.dialects.types import ERROR, Type
from shadertool.glsl.dialects.words import ASSIGNMENTS
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.scanner import closing_bracket

_STATEMENT_ENDS = frozenset(";{}")
_LONGEST_STATEMENT = 200  # tokens that are looked at, since a table may hold thousands of colours


def open_bracket(tokens: Sequence[str], at: int) -> int | None:
    """The innermost `(` or `[` that is still open after this token, within its statement."""
    depth = 0
    for index in range(at, -1, -1):
        text = tokens[index]
        if text in (";", "{", "}"):
            return None
        if text in (")", "]"):
            depth += 1
        elif text in ("(", "["):
            if not depth:
                return index
            depth -= 1
    return None


def enclosing_call(tokens: Sequence[str], at: int) -> int | None:
    """The name before the innermost open `(` that has one."""
    while (bracket := open_bracket(tokens, at)) is not None:
        if bracket and tokens[bracket] == "(" and tokens[bracket - 1].isidentifier():
            return bracket - 1
        at = bracket - 1
    return None


def commas_in(tokens: Sequence[str], bracket: int, last: int) -> list[int]:
    """The commas between the arguments after an opening bracket, as far as the token `last`."""
    found, depth = [], 0
    for at in range(bracket + 1, last + 1):
        depth += (tokens[at] in ("(", "[")) - (tokens[at] in (")", "]"))
        if tokens[at] == "," and not depth:
            found.append(at)
    return found


def arguments_of(lexed: Lexed, name: int) -> list[range]:
    """The tokens of each argument of a call. There are none unless its `)` is there."""
    closing = closing_bracket(lexed.tokens, name + 1) if lexed.after(name) == "(" else name
    if lexed.tokens[closing] != ")":
        return []
    bounds = [name + 1, *commas_in(lexed.tokens, name + 1, closing - 1), closing]
    return [range(start + 1, stop) for start, stop in pairwise(bounds)]


def selections_of(lexed: Lexed, first: int, last: int) -> list[str]:
    """The swizzle after a value, or after each use of the vec4 that it fills. It may be empty."""
    ends = [last]
    if lexed.after(last) == ";":
        for each in lexed.declarations:
            if each.at == first - 2 and each.type == "vec4":
                ends = [at for at in lexed.uses(each.name) if at > last]
    return [lexed.after(at + 1) if lexed.after(at) == "." else "" for at in ends]


def is_in_layout(tokens: Sequence[str], at: int) -> bool:
    """Whether a word at this place is an item of `layout(...)`."""
    if not at or tokens[at - 1] not in ("(", ","):
        return False
    call = enclosing_call(tokens, at - 1)
    return call is not None and tokens[call] == "layout"


def type_ending_at(model: Model, at: int) -> Type:
    """The type of the name, call, element or bracketed value whose last token this is."""
    tokens = model.tokens
    if tokens[at] in (")", "]"):
        bracket = open_bracket(tokens, at - 1)
        if bracket is None:
            return ERROR
        at = bracket - 1 if tokens[at] == ")" and model.callee_at(bracket - 1) else bracket
    node = model.expression_at(at)
    return node.type if node else ERROR


def names_around(lexed: Lexed, at: int) -> Iterator[str]:
    """What it is added to, the calls that it is in, and what it is assigned to or defines."""
    tokens, directive = lexed.tokens, lexed.directive_at(at)
    first = directive.first if directive else max(at - _LONGEST_STATEMENT, 0)
    before = list(takewhile(lambda each: each not in _STATEMENT_ENDS, reversed(tokens[first:at])))
    before.reverse()
    if len(before) > 1 and before[-1] in ("+", "-"):
        yield before[-2]
    call: int | None = len(before)
    while call and (call := enclosing_call(before, call - 1)) is not None:
        yield before[call]
    assignments = [index for index, text in enumerate(before) if text in ASSIGNMENTS]
    if assignments:
        target = before[: assignments[-1]][::-1]
        yield from takewhile(lambda each: each not in (",", "(", ")"), target[:4])
    if directive and directive.name == "define":
        yield directive.subject
