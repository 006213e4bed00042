"""The part of a host's declarations that one shader needs."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.preprocess.nesting import groups
from shadertool.glsl.scanner import names_of, top_level_extent
from shadertool.source.excerpt import Excerpt
from shadertool.source.text import SourceFile

STUB = "shadertool_stub"  # is in the body of each function of which only the signature is true


@dataclass(eq=False, repr=False)
class Wrapping:
    """What a host puts around one stage."""

    prelude: str = ""
    """Code that is always in front of the shader, which may not declare the same names."""
    optional: str = ""
    """Declarations that are left out if the shader has its own."""
    epilogue: str = ""
    """Code that comes after the shader."""


class HostDeclaration(NamedTuple):
    """A declaration, a function, a macro or a whole `#if` group. With no names it always stays."""

    text: str
    names: frozenset[str]
    words: frozenset[str]


@lru_cache(maxsize=512)
def host_code(text: str) -> Lexed:
    return Lexed(Excerpt.whole(SourceFile("<host>", text)), from_host=True)


@lru_cache(maxsize=512)
def items_of(text: str) -> list[HostDeclaration]:
    lexed, items, first = host_code(text), [], 0
    directives = {directive.first: directive for directive in lexed.directives}
    ends_of_groups = {group[0].first: group[-1].stop for group in groups(lexed)}
    while first < len(lexed.tokens):
        if first in directives:
            stop = ends_of_groups.get(first, directives[first].stop)
        else:
            stop = top_level_extent(lexed.tokens, first)[1]
        names = names_of(each for each in lexed.globals if first <= each.at < stop)
        items.append(
            HostDeclaration(
                lexed.source(first, stop - 1), names, frozenset(lexed.tokens[first:stop])
            )
        )
        first = stop
    return items


@lru_cache(maxsize=512)
def names_in(text: str) -> frozenset[str]:
    return frozenset().union(*(item.names for item in items_of(text)))


def needed(
    wrapping: Wrapping, words: Collection[str], declared: Collection[str]
) -> list[HostDeclaration]:
    """The host's declarations that the words lead to, in the host's order."""
    optional = [item for item in items_of(wrapping.optional) if item.names.isdisjoint(declared)]
    offered = [*items_of(wrapping.prelude), *optional]
    wanted = {*words, *host_code(wrapping.epilogue).words}
    chosen = []
    for item in reversed(offered):
        if not item.names or not item.names.isdisjoint(wanted):
            chosen.append(item)
            wanted |= item.words
    return chosen[::-1]


def text_of(items: Iterable[HostDeclaration]) -> str:
    return "".join(item.text + "\n" for item in items)
