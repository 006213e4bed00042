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
from shadertool.glsl.prelude import STUB
from shadertool.glsl.preprocess.lexer import Lexed, is_identifier
from shadertool.glsl.scanner import names_of, scan, top_level_extent
from shadertool.hosts.chunks import glsl_in
from shadertool.hosts.host import Host
from shadertool.hosts.packages import Packages
from shadertool.project.listing import listing_of
from shadertool.project.surroundings.file_summary import language_words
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
        for name in names_of(lexed.globals) - language_words():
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
