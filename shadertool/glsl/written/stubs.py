"""Cuts a library down to its signatures, so that a shader that calls it is quick to check."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from shadertool.glsl.dialects.dialect import language_words
from shadertool.glsl.prelude import STUB
from shadertool.glsl.preprocess.lexer import Lexed, is_identifier
from shadertool.glsl.scanner import names_of, scan, top_level_extent

_OF_ONE_STAGE = frozenset(("in", "out", "attribute", "varying"))


class _Declaration(NamedTuple):
    names: frozenset[str]
    tokens: tuple[str, ...]  # of a function, only its head
    is_function: bool
    is_certain: bool


def stubs_of(texts: Iterable[Lexed]) -> tuple[str, set[str]]:
    """The stubs, and the names that get none, since their declarations depend on settings."""
    by_name: dict[str, list[_Declaration]] = {}
    for lexed in texts:
        for name in names_of(lexed.globals) - language_words():
            by_name.setdefault(name, [])
        for declaration in _declarations(lexed):
            for name in declaration.names:
                by_name.setdefault(name, []).append(declaration)
    typed = _in_order({name: each for name, each in by_name.items() if _agree(each)})
    chosen = {_signature(each): each for name in typed for each in by_name[name]}
    text = "".join(_stub(each) + "\n" for each in chosen.values())
    return text, by_name.keys() - set(typed)


def _declarations(lexed: Lexed) -> Iterator[_Declaration]:
    """What it declares outside its functions, in every `#if` branch."""
    for macro in (each for each in lexed.globals if each.kind == "macro"):
        yield _Declaration(frozenset([macro.name]), (), False, False)
    places = [at for at in range(len(lexed.tokens)) if at not in lexed.in_directives]
    code, first = [lexed.tokens[at] for at in places], 0
    while first < len(code):
        body, stop = top_level_extent(code, first)
        head = code[first:body]
        declared = scan(head, only_global=True)
        is_function = any(each.kind == "function" for each in declared)
        has_directive = places[min(body, stop - 1)] - places[first] != min(body, stop - 1) - first
        is_certain = not has_directive and (is_function or _OF_ONE_STAGE.isdisjoint(head))
        tokens = head[:-1] if is_function and head[-1] == ";" else head
        yield _Declaration(
            names_of(declared) - language_words(), tuple(tokens), is_function, is_certain
        )
        first = stop


def _signature(declaration: _Declaration) -> tuple[str, ...]:
    """Its tokens, less what may differ between two declarations, such as parameters' names."""
    tokens = declaration.tokens
    if not declaration.is_function:
        return tokens
    own = _own_names(declaration) - declaration.names
    return tuple(text for text in tokens if text not in own and text not in ("in", "const"))


def _own_names(declaration: _Declaration) -> set[str]:
    """The names that it gives to things, with those of parameters and fields."""
    return {each.name for each in scan(list(declaration.tokens))} - language_words()


def _agree(declarations: list[_Declaration]) -> bool:
    if not declarations or not all(each.is_certain for each in declarations):
        return False
    signatures = set(map(_signature, declarations))
    if not all(each.is_function for each in declarations):
        return len(signatures) == 1
    return len({each[each.index("(") :] for each in signatures}) == len(signatures)


def _in_order(by_name: dict[str, list[_Declaration]]) -> list[str]:
    """Each name after those that it needs. One that needs something unknown is left out."""
    needs = {name: set().union(*map(_needs, each)) for name, each in by_name.items()}
    done: dict[str, None] = {}
    while ready := [name for name in needs if name not in done and needs[name] <= done.keys()]:
        done |= dict.fromkeys(ready)
    return list(done)


def _needs(declaration: _Declaration) -> set[str]:
    pairs = pairwise(("", *declaration.tokens))
    used = {text for before, text in pairs if is_identifier(text) and before != "."}
    return used - _own_names(declaration) - language_words() - {"std140"}


def _stub(declaration: _Declaration) -> str:
    head = " ".join(declaration.tokens)
    if not declaration.is_function:
        return head
    returned = " ".join(declaration.tokens[: declaration.tokens.index("(") - 1])
    body = f"int {STUB};" if returned == "void" else f"{returned} {STUB}; return {STUB};"
    return f"{head} {{ {body} }}"
