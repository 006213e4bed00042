"""The part of a host's declarations that one shader needs."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from shadertool.glsl.declared import declared_names
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.preprocess.nesting import depth_change
from shadertool.source.excerpt import Excerpt
from shadertool.source.text import SourceFile

_DECLARE_NOTHING = ("precision", "invariant")
STUB = "shadertool_stub"  # is in the body of each function of which only the signature is true


@dataclass(eq=False, repr=False)
class Wrapping:
    """What a host puts around one stage."""

    prelude: str = ""  # always there, so a shader may not declare the same names
    optional: str = ""  # there in some set-ups, so a shader's own declaration wins
    epilogue: str = ""


class Item(NamedTuple):
    """A declaration, a function, a macro or a whole `#if` group. With no names it always stays."""

    text: str
    names: frozenset[str]
    words: frozenset[str]


@lru_cache(maxsize=512)
def host_code(text: str) -> Lexed:
    return Lexed(Excerpt.whole(SourceFile("<host>", text)), from_host=True)


@lru_cache(maxsize=512)
def items_of(text: str) -> list[Item]:
    lexed = host_code(text)
    tokens = lexed.tokens
    directives = {directive.first: directive for directive in lexed.directives}
    structs = {name for word, name in pairwise(tokens) if word == "struct"}
    items, first, at, depth = [], 0, 0, 0
    while at < len(tokens):
        if directive := directives.get(at):
            depth += depth_change(directive)
            at, ends = directive.stop, True
        else:
            depth += (tokens[at] == "{") - (tokens[at] == "}")
            ends = tokens[at] == ";" or (tokens[at] == "}" and "(" in tokens[first:at])
            at += 1
        if (ends and not depth) or at == len(tokens):
            own = tokens[first:at]
            names = declared_names(own, outermost=True, structs=structs) or _with_own_type(own)
            items.append(Item(lexed.source(first, at - 1), names, frozenset(own)))
            first = at
    return items


def _with_own_type(tokens: list[str]) -> frozenset[str]:
    """The names in a declaration whose type is a struct from another item."""
    words = list(takewhile(str.isidentifier, tokens[:4]))
    if len(words) < 2 or words[0] in _DECLARE_NOTHING:
        return frozenset()
    return declared_names(["float", *tokens[len(words) - 1 :]], outermost=True)


@lru_cache(maxsize=512)
def names_in(text: str) -> frozenset[str]:
    return frozenset().union(*(item.names for item in items_of(text)))


def needed(wrapping: Wrapping, words: Collection[str], declared: Collection[str]) -> list[Item]:
    """Those items that the words lead to, in the host's order."""
    optional = [item for item in items_of(wrapping.optional) if item.names.isdisjoint(declared)]
    offered = [*items_of(wrapping.prelude), *optional]
    wanted = {*words, *host_code(wrapping.epilogue).words}
    chosen = []
    for item in reversed(offered):
        if not item.names or not item.names.isdisjoint(wanted):
            chosen.append(item)
            wanted |= item.words
    return chosen[::-1]


def text_of(items: Iterable[Item]) -> str:
    return "".join(item.text + "\n" for item in items)
