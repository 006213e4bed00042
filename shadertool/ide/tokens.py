"""Small questions about a list of tokens, for code that may be only half typed."""

from collections.abc import Sequence

from shadertool.glsl.check.model import Model
from shadertool.glsl.dialects.types import ERROR, Type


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
