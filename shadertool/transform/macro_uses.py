"""Writes out one use of a macro, so that an edit can be made in the middle of what it produces."""

from itertools import pairwise

from shadertool.errors import ShaderError
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.preprocess.macros import UNHIDDEN, Expander, Token
from shadertool.glsl.preprocess.preprocessor import macro_of
from shadertool.glsl.preprocess.stream import Site, Stream
from shadertool.glsl.variants import Variant
from shadertool.source.text import Edit


def written_out(lexed: Lexed, variant: Variant, site: Site, newline: str) -> Edit:
    """One level deep: other macros in its body and arguments stay as they are."""
    name = lexed.tokens[site.first]
    macro = dict(variant.preprocessor.definitions).get(name)
    definitions = [each for each in lexed.directives_named("define") if each.subject == name]
    if macro is None or len(definitions) != 1 or name in macro.body:
        span = lexed.span(site.first)
        raise ShaderError(
            f"the macro `{name}` on line {span.line} would have to be"
            " written out, and it has no single meaning"
        )
    last = site.first

    def following(only_bracket: bool) -> Token | None:
        nonlocal last
        if last == site.last:
            return None
        last += 1
        return lexed.tokens[last], last, UNHIDDEN

    expander = Expander(Stream(lexed, variant.model.dialect), lambda word, _: word)
    expander.macros[name] = macro
    tokens = expander.expand([(name, site.first, UNHIDDEN)], following)
    text = _spelt(lexed, [origin for _, origin, _ in tokens], macro.origins or range(0), newline)
    return Edit(lexed.starts[site.first], lexed.ends[last], text)


def _spelt(lexed: Lexed, origins: list[int], body: range, newline: str) -> str:
    """The written tokens, spaced as their author spaced them."""
    # An argument may hold a directive, which needs its line to itself.
    firsts = {each.first for each in lexed.directives}
    lasts = {each.last for each in lexed.directives if each.stop != body.stop}
    parts = []
    for before, at in pairwise([-1, *origins]):
        if at in firsts:
            parts.append(newline)
        elif before >= 0 and before not in lasts and _is_spaced(lexed, before, at, body):
            parts.append(" ")
        parts.append(lexed.tokens[at] + newline if at in lasts else lexed.tokens[at])
    return "".join(parts)


def _is_spaced(lexed: Lexed, one: int, other: int, body: range) -> bool:
    pair = lexed.tokens[one], lexed.tokens[other]
    if macro_of("".join(pair)).body != pair:
        return True  # or else `-x` with `-1` would become `--1`
    if other in body or other == one + 1:
        return lexed.spaced(other)
    return one + 1 not in body or lexed.spaced(one + 1)
