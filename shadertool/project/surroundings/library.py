"""The declarations in an installed engine's own GLSL files, worked out once for all its shaders.

Only signatures are kept, so a shader that calls the engine costs no more than a plain one. A name
whose declaration depends on the engine's settings is known to exist, and has no type.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

from shadertool.errors import InputError
from shadertool.glsl.declared import declared_names
from shadertool.glsl.prelude import STUB
from shadertool.glsl.preprocess.lexer import Lexed, is_identifier
from shadertool.hosts.host import Host
from shadertool.hosts.packages import Packages, glsl_in
from shadertool.project.surroundings.listing import listing_of
from shadertool.project.surroundings.outline import global_names, language_words
from shadertool.source.diagnostic import LimitExceeded
from shadertool.source.files import TREE, Workspace, read_source

_OF_ONE_STAGE = frozenset(("in", "out", "attribute", "varying"))


class _Declaration(NamedTuple):
    names: frozenset[str]
    tokens: tuple[str, ...]  # of a function, only its head
    is_function: bool
    is_certain: bool


def with_library(host: Host, path: str, workspace: Workspace) -> Host:
    """The host, with what its library declares in the version that the file at `path` would get."""
    key = _with_library, host, os.path.dirname(path)
    return workspace.once(key, partial(_with_library, host, path))


def _with_library(host: Host, path: str, workspace: Workspace) -> Host:
    files, stamps = [], []
    for name, patterns in host.library.items():
        package = Packages(workspace).folder_of(name, path)
        for pattern in patterns if package else ():
            folder = os.path.join(package or "", os.path.dirname(pattern.partition("*")[0]))
            listing = listing_of(os.path.normpath(folder))
            workspace.listed[listing.root + TREE] = listing.stamp
            stamps.append(listing.stamp)
            start = len(package or "") + 1
            files += [
                each
                for each in listing.sizes
                if fnmatchcase(each[start:].replace(os.sep, "/"), pattern)
            ]
    return _extended(host, tuple(files), tuple(stamps)) if files else host


@lru_cache(maxsize=16)
def _extended(host: Host, files: tuple[str, ...], stamps: tuple[str, ...]) -> Host:
    """The stamps only make this run again when a file has changed."""
    by_name: dict[str, list[_Declaration]] = {}
    for lexed in _shader_texts(files):
        for name in global_names(lexed):
            by_name.setdefault(name, [])
        for declaration in _declarations(lexed):
            for name in declaration.names:
                by_name.setdefault(name, []).append(declaration)
    typed = _in_order({name: each for name, each in by_name.items() if _agree(each)})
    chosen = {_signature(each): each for name in typed for each in by_name[name]}
    text = "".join(_stub(each) + "\n" for each in chosen.values())
    return replace(host, both_stages=text, supplies=[*host.supplies, *by_name.keys() - set(typed)])


def _shader_texts(files: tuple[str, ...]) -> Iterator[Lexed]:
    for path in files:
        with suppress(InputError, LimitExceeded):
            yield from map(Lexed, glsl_in(read_source(path)))


def _declarations(lexed: Lexed) -> Iterator[_Declaration]:
    """Those outside functions, in every `#if` branch."""
    directives = {each.first: each for each in lexed.directives}
    tokens: list[str] = []
    at = depth = 0
    is_function, is_certain = False, True
    while at < len(lexed.tokens):
        if directive := directives.get(at):
            if directive.name == "define":
                yield _Declaration(frozenset(lexed.arguments(directive)[:1]), (), False, False)
            is_certain = is_certain and (is_function or not tokens)
            at = directive.stop
            continue
        text, at = lexed.tokens[at], at + 1
        is_function = is_function or (text == "{" and not depth and tokens[-1:] == [")"])
        depth += (text == "{") - (text == "}")
        if not is_function:
            tokens.append(text)
        if not depth and text == ("}" if is_function else ";"):
            yield _declaration(tokens, is_function, is_certain)
            tokens, is_function, is_certain = [], False, True


def _declaration(tokens: list[str], is_function: bool, is_certain: bool) -> _Declaration:
    is_prototype = tokens[-2:] == [")", ";"] and "=" not in tokens
    if (is_function or is_prototype) and "(" in tokens:
        name = tokens[tokens.index("(") - 1]
        head = tuple(tokens[:-1] if is_prototype else tokens)
        return _Declaration(frozenset([name]), head, True, is_certain)
    names = declared_names(tokens, outermost=True) or frozenset(filter(is_identifier, tokens[1:2]))
    is_certain = is_certain and _OF_ONE_STAGE.isdisjoint(tokens) and tokens[0] != "precision"
    return _Declaration(names - language_words(), tuple(tokens), False, is_certain)


def _signature(declaration: _Declaration) -> tuple[str, ...]:
    """Without what may differ between two declarations of one thing: a value, parameters' names."""
    tokens = declaration.tokens
    if not declaration.is_function:
        return tokens
    own = _own_names(declaration) - declaration.names
    return tuple(text for text in tokens if text not in own and text not in ("in", "const"))


def _own_names(declaration: _Declaration) -> set[str]:
    """The names that it gives to things, with those of parameters and fields."""
    tokens = declaration.tokens
    named = {
        text
        for (before, text), after in zip(pairwise(tokens), tokens[2:], strict=False)
        if is_identifier(before) and is_identifier(text) and not is_identifier(after)
    }
    return (named | declared_names(list(tokens))) - language_words()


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
