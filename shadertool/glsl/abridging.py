"""Leaves out of a guessed `#if` configuration what needs no second look.

Most of a shader is the same under every configuration. A declaration is unchanged if the default
configuration has the same tokens there, and nothing that it mentions is declared differently. An
unchanged function loses its body, and what the remaining code does not mention goes altogether.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache

from shadertool.glsl.dialects.builtins import COLOUR_OUTPUTS
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.includes import walk
from shadertool.glsl.preprocess.stream import Stream
from shadertool.glsl.scanner import scan, top_level_extent

# A declaration with one of these counts towards a limit, a link or a default, even if it is unused.
_ALWAYS_NEEDED = frozenset("uniform attribute varying in out layout invariant precision".split())


class _Declaration:
    """Something at the top level. Its head is all of it but a function's body."""

    def __init__(self, place: int, tokens: list[str], head_length: int) -> None:
        self.tokens, self.head_length = tokens, head_length
        self.has_body = head_length < len(tokens)
        head = tokens[:head_length]
        self.head = place, tuple(head)
        self.head_words = set(head)
        self.names = _names_declared_by(self.head[1])
        start = head[: head.index("(")] if "(" in self.head_words else head
        self.is_always_needed = not _ALWAYS_NEEDED.isdisjoint(start)
        self.is_prototype = head[-2:] == [")", ";"] and "=" not in start

    @cached_property
    def body_words(self) -> set[str]:
        return set(self.tokens[self.head_length :])


@lru_cache(maxsize=4096)
def _names_declared_by(head: tuple[str, ...]) -> frozenset[str]:
    return frozenset(each.name for each in scan(list(head), only_global=True))


_Callees = dict[_Declaration, list[_Declaration]]


class TopLevel:
    """The top-level declarations of a stream. It shares those that the `default` has too."""

    def __init__(self, stream: Stream, default: TopLevel | None = None) -> None:
        self.stream = stream
        self.declarations: list[_Declaration] = []
        self.by_place: dict[int, list[_Declaration]] = {}
        known = default.by_place if default else {}
        tokens, origins, sites, at = stream.tokens, stream.origins, stream.sites, 0
        while at < len(tokens):
            place = sites[at].first if at in sites else origins[at]
            for declaration in known.get(place, ()):
                if tokens[at : at + len(declaration.tokens)] == declaration.tokens:
                    break
            else:
                body, stop = top_level_extent(tokens, at)
                declaration = _Declaration(place, tokens[at:stop], body - at)
                self.by_place.setdefault(place, []).append(declaration)
            self.declarations.append(declaration)
            at += len(declaration.tokens)

    @cached_property
    def run_from_main(self) -> set[_Declaration]:
        return _run_from_main(_callees(self.declarations))


def abridge(stream: Stream, default: TopLevel, keeps_heads: bool) -> None:
    """Cuts the stream down, and notes the functions that it empties in `stream.emptied_bodies`."""
    if _extensions(stream) != _extensions(default.stream):
        return
    declarations = TopLevel(stream, default).declarations
    new, gone = {*declarations} - {*default.declarations}, {*default.declarations} - {*declarations}
    heads = {each.head for each in new} ^ {each.head for each in gone}
    different = [each for each in new | gone if each.head in heads]
    changed = _changed_names(stream, declarations, different)
    whole = new.union(
        each
        for each in (declarations if changed else ())
        if not (changed.isdisjoint(each.head_words) and changed.isdisjoint(each.body_words))
    )
    callees = _callees(declarations)
    if any(each.is_prototype for each in declarations) and _has_cycle(callees):
        return
    # Lints pass over what cannot run, so they have yet to see these.
    whole |= _run_from_main(callees) - default.run_from_main
    if all(each in whole for each in declarations if each.has_body):
        return
    if keeps_heads or any("precision" in each.head_words for each in different):
        _cut(stream, declarations, whole, set(declarations))
    else:
        _cut(stream, declarations, whole, _live_declarations(declarations, whole))


def _extensions(stream: Stream) -> list[tuple[str, bool]]:
    return [(name, is_enabled) for _, name, is_enabled in stream.extensions]


def _changed_names(
    stream: Stream, declarations: list[_Declaration], different: Iterable[_Declaration]
) -> set[str]:
    """The names that are declared differently, or with the help of one that is."""
    changed = {name for each in different for name in each.names}
    for declaration in declarations if changed else ():
        if not changed.isdisjoint(declaration.head_words):
            changed |= declaration.names
    others = (
        {"gl_FragData", "out"} if stream.dialect.has(Feature.DESKTOP_RULES) else {"gl_FragData"}
    )
    if any(not piece.words.isdisjoint(others) for piece in stream.pieces):
        changed.update(COLOUR_OUTPUTS)  # two functions may each write another kind of output
    return changed


def _callees(declarations: list[_Declaration]) -> _Callees:
    """The other functions that each may call, going by names alone."""
    ahead = {name for each in declarations if each.is_prototype for name in each.names}
    functions = [each for each in declarations if each.has_body]
    overloads: dict[str, list[int]] = {}
    for index, function in enumerate(functions):
        for name in function.names:
            overloads.setdefault(name, []).append(index)
    names = set(overloads)
    return {
        function: [
            functions[other]
            for name in function.body_words & names
            for other in overloads[name]
            if other < index or (other > index and name in ahead)
        ]
        for index, function in enumerate(functions)
    }


def _has_cycle(callees: _Callees) -> bool:
    from graphlib import CycleError, TopologicalSorter

    try:
        TopologicalSorter(callees).prepare()
    except CycleError:
        return True
    return False


def _run_from_main(callees: _Callees) -> set[_Declaration]:
    return set(walk([each for each in callees if "main" in each.names], callees.__getitem__))


def _live_declarations(
    declarations: list[_Declaration], whole: set[_Declaration]
) -> set[_Declaration]:
    needed, mentioned = set(whole), {"main"}
    for each in whole:
        mentioned.update(each.head_words, each.body_words)
    for each in reversed(declarations):
        if each.is_always_needed or not mentioned.isdisjoint(each.names):
            needed.add(each)
            mentioned |= each.head_words
    return needed


def _cut(
    stream: Stream,
    declarations: list[_Declaration],
    whole: Collection[_Declaration],
    needed: Collection[_Declaration],
) -> None:
    kept: list[int] = []
    stop = 0
    for each in declarations:
        start, stop = stop, stop + len(each.tokens)
        if each.has_body and each in needed and each not in whole:
            stream.emptied_bodies.add(len(kept) + each.head_length)
            kept += range(start, start + each.head_length + 1)
            kept.append(stop - 1)
        elif each in needed:
            kept += range(start, stop)
    stream.rearrange(list(map(stream.tokens.__getitem__, kept)), kept)
    stream.is_abridged = True
