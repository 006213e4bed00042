"""Which names some tokens declare, in any `#if` branch. A quick look that needs no parse."""

from collections.abc import Iterable
from itertools import compress, count, pairwise, takewhile
from typing import NamedTuple
from weakref import WeakKeyDictionary

from shadertool.glsl.dialects.types import TYPES_330
from shadertool.glsl.preprocess.lexer import Lexed

_INTRODUCERS = frozenset([*TYPES_330, "define", "struct"])
_DEPTH_CHANGES = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1, ";": 0}
_LONGEST_LIST = 40  # tokens that are looked back over, to see if a comma is in a declaration


class Declared(NamedTuple):
    anywhere: frozenset[str]
    outermost: frozenset[str]  # without parameters, locals and fields


_by_piece: WeakKeyDictionary[Lexed, Declared] = WeakKeyDictionary()


def declared_names(
    tokens: list[str], outermost: bool = False, structs: Iterable[str] = ()
) -> frozenset[str]:
    """With `outermost`, parameters, locals and fields are left out. `structs` are more types."""
    declared = _declared(tokens, structs)
    return declared.outermost if outermost else declared.anywhere


def declared_in(piece: Lexed) -> Declared:
    if (declared := _by_piece.get(piece)) is None:
        declared = _by_piece[piece] = _declared(piece.tokens)
    return declared


def _declared(tokens: list[str], structs: Iterable[str] = ()) -> Declared:
    introducers, found, outermost = {*_INTRODUCERS, *structs}, [], []
    depth, list_depth, struct_depth = 0, None, None
    for before, text in pairwise(_as_plain_declarations(tokens)):
        if text in _DEPTH_CHANGES:
            change = _DEPTH_CHANGES[text]
            depth += change
            if list_depth is not None and (not change or depth < list_depth):
                list_depth = None
            if text == "{" and before == "struct":
                struct_depth = depth - 1
            elif text == ";" and depth == struct_depth:
                struct_depth = None
        elif (
            before in introducers
            or (depth == list_depth and before == ",")
            or (depth == struct_depth and before == "}")
        ):
            if text.isidentifier() and (before == "struct" or text not in introducers):
                list_depth = None if before == "define" else depth
                if before == "struct":
                    introducers.add(text)
                    struct_depth = depth
                found.append(text)
                if depth <= 0 or before == "define":
                    outermost.append(text)
    return Declared(frozenset(found), frozenset(outermost))


def is_declared_at(piece: Lexed, at: int) -> bool | None:
    """Whether this token declares its name. None if only `declared_names` can tell."""
    before = piece.tokens[at - 1] if at else ";"
    if before in _INTRODUCERS or (before == "," and _is_in_a_plain_list(piece.tokens, at)):
        return True
    is_instance = before == "}" and piece.tokens[at + 1 : at + 2] in ([";"], ["["])
    may_follow_a_struct = "struct" in piece.words and before.isidentifier()
    return None if before in (",", "]") or is_instance or may_follow_a_struct else False


def _is_in_a_plain_list(tokens: list[str], at: int) -> bool:
    """As the `c` in `float a, b, c`."""
    for name in range(at - 2, max(at - _LONGEST_LIST, 0), -2):
        if not tokens[name].isidentifier() or tokens[name] in _INTRODUCERS:
            break
        if tokens[name - 1] != ",":
            return tokens[name - 1] in TYPES_330
    return False


def _as_plain_declarations(tokens: list[str]) -> list[str]:
    """Rewrites `float[2] a` and uniform blocks into forms that declare the same names."""
    plain, done = [], 0
    for at in compress(count(), map({"[", "{"}.__contains__, tokens)):
        text = tokens[at]
        if text == "[" and tokens[at - 1] in TYPES_330 and "]" in tokens[at : at + 3]:
            end = tokens.index("]", at) + 1
            if tokens[end : end + 1] != ["("]:
                plain += tokens[done:at]
                done = max(done, end)
        elif text == "{" and at > max(done, 1) and tokens[at - 2] == "uniform":
            end = next((i for i in range(at, len(tokens)) if tokens[i] == "}"), len(tokens))
            has_instance = tokens[end + 1 : end + 2] != [";"]
            members = tokens[at + 1 : end]
            plain += tokens[done:at]
            plain += ["{", *members, "}", "float"] if has_instance else members
            done = end + 1
    return plain + tokens[done:]


def declared_globally_in(pieces: Iterable[Lexed]) -> frozenset[str]:
    return frozenset().union(*(declared_in(piece).outermost for piece in pieces))


def declared_varyings(tokens: list[str], keyword: str = "varying") -> dict[str, str]:
    """The type of the first name in each `varying` declaration, by that name.

    `keyword` may be the stage's newer word for it, `in` or `out`, which also marks parameters.
    """
    found, depth = {}, 0
    for at, text in enumerate(tokens):
        depth += (text == "(") - (text == ")")
        if text == "varying" or (text == keyword and not depth):
            words = list(takewhile(str.isidentifier, tokens[at + 1 : at + 6]))
            if len(words) > 1:
                found[words[-1]] = words[-2]
    return found
