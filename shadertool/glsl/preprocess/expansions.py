"""Which tokens of a stream each use of a macro produced, also uses inside other macros."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from shadertool.glsl.preprocess.macros import UNHIDDEN, Expander, Macro
from shadertool.glsl.preprocess.preprocessor import Preprocessor
from shadertool.glsl.preprocess.stream import Stream
from shadertool.source.diagnostic import LimitExceeded

Extent = tuple[int, int]  # the first and the last token
# No lexer makes a token that starts like this.
_OPEN, _CLOSE = "\0(", "\0)"


class Expansion(NamedTuple):
    name: str
    macro: Macro
    arguments: dict[str, list[Extent]]  # every place where each parameter was filled in


def expansions(preprocessor: Preprocessor) -> dict[Extent, list[Expansion]]:
    """The uses that produced each stretch of tokens, outermost first, for a text with no includes.

    Each use is expanded again, with marks around bodies and arguments. A use that the marks
    disturb, as they do one that pastes tokens, is left out.
    """
    stream = preprocessor.stream
    expander = Expander(Stream(stream.main, stream.dialect), lambda word, _: word)
    waiting, macros = preprocessor.definitions[::-1], {}
    found: dict[Extent, list[Expansion]] = {}
    for site, group in groupby(sorted(stream.sites), stream.sites.__getitem__):
        while waiting and (waiting[-1][1].name_at or 0) < site.first:
            name, macros[name] = waiting.pop()
            expander.macros[name] = _marked(name, macros[name])
        written = range(site.first, site.last + 1)
        try:
            tokens = expander.expand([(stream.main.tokens[at], at, UNHIDDEN) for at in written])
        except LimitExceeded:
            break
        texts, places = [token[0] for token in tokens], list(group)
        plain = [text for text in texts if "\0" not in text]
        is_balanced = sum(text.startswith(_OPEN) for text in texts) == texts.count(_CLOSE)
        if is_balanced and plain == [stream.tokens[at] for at in places]:
            for extent, each in _uses(texts, places[0], macros):
                found.setdefault(extent, []).insert(0, each)
    return found


def _marked(name: str, macro: Macro) -> Macro:
    if macro.pastes:
        return macro
    body = [f"{_OPEN}{name} "]
    for word in macro.body:
        is_parameter = word in (macro.parameters or ())
        body += [f"{_OPEN}{name} {word}", word, _CLOSE] if is_parameter else [word]
    return Macro(macro.parameters, (*body, _CLOSE))


def _uses(
    texts: list[str], at: int, macros: dict[str, Macro]
) -> Iterator[tuple[Extent, Expansion]]:
    """Each use as it ends. `at` is the number in the stream of the first text that is no mark."""
    opened: list[tuple[int, Expansion, str]] = []
    for text in texts:
        if text.startswith(_OPEN):
            name, parameter = text.removeprefix(_OPEN).split(" ")
            owners = [each for _, each, _ in opened if parameter and each.name == name]
            opened.append(
                (at, owners[-1] if owners else Expansion(name, macros[name], {}), parameter)
            )
        elif text != _CLOSE:
            at += 1
        elif opened:
            first, expansion, parameter = opened.pop()
            if parameter:
                expansion.arguments.setdefault(parameter, []).append((first, at - 1))
            else:
                yield (first, at - 1), expansion
