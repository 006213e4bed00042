"""Finds the `vec3`s and `vec4`s that are colours, and writes them anew for a colour picker."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.ide.names.layout import WrittenToken
from shadertool.ide.tokens import enclosing_call
from shadertool.project.loading import Loaded
from shadertool.source.text import Edit, Span, apply_edits

Colour = tuple[float, float, float, float]
_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)[fF]?")
_COLOUR_NAME = re.compile(
    r"\w*colou?rs?|cols?|clr|rgba?|tint|albedo|diffuse|ambient|specular|emissi(?:ve|on)|palette"
    r"|background|foreground|bg|fg|sky|fog|ink|paint|glow|red|green|blue|yellow|orange|purple|pink"
    r"|brown|black|white|gr[ae]y|cyan|magenta|gold"
)
_OTHER_NAME = re.compile(
    r"\w*pos|position|\w*dir|direction|normal|nor|norm|axis|offset|size|scale|cent(?:er|re)|origin"
    r"|up|eye|cam|camera|target|ro|rd|ta|p|q|uv|point|vel|velocity|hsv|hsl|seed|weights?|luma"
    r"|hash|noise|rand|random|box|sphere|rot|rotate|translate|sd|mat"
    r"|normalize|dot|cross|length|distance|reflect|refract|fract|floor|mod|sin|cos"
)
_STATEMENT_ENDS = frozenset(";{}")
_ASSIGNMENTS = frozenset("= += -= *= /=".split())
_LONGEST_STATEMENT = 200  # tokens that are looked at, since a table may hold thousands of colours


class Swatch(NamedTuple):
    span: Span  # from `vec3` to its `)`
    colour: Colour
    numbers: list[Span]  # one for a grey, or three, or four with alpha
    scale: float  # 255 if it is divided by that


def swatches(loaded: Loaded) -> list[Swatch]:
    found = {
        each.span: each
        for shader in loaded.shaders
        for each in _in_text(shader.code.lexed)
        if each.span.file is loaded.file
    }
    return sorted(found.values(), key=lambda each: each.span.start)


def rewritten(swatch: Swatch, colour: Colour) -> str:
    """The constructor with other numbers. Those that stay the same keep their spelling."""
    file, start, end = swatch.span
    if len(swatch.numbers) == 1:
        count = 4 if file.text.startswith("vec4", start) else 3
        listed = ", ".join(_spelt(each, swatch.scale) for each in colour[:count])
        changes = [(swatch.numbers[0], listed)]
    else:
        changes = [
            (span, _spelt(new, swatch.scale))
            for span, old, new in zip(swatch.numbers, swatch.colour, colour, strict=False)
            if abs(new - old) > 0.501 / 255  # a picker rounds to 8 bits
        ]
    edits = [Edit(span.start - start, span.end - start, text) for span, text in changes]
    return apply_edits(file.text[start:end], edits)


def _spelt(value: float, scale: float) -> str:
    return str(float(round(value * scale, 3 if scale == 1 else 0)))


def _in_text(lexed: Lexed) -> Iterator[Swatch]:
    tokens = lexed.tokens
    for at, text in enumerate(tokens[:-3]):
        if text in ("vec3", "vec4") and tokens[at + 1] == "(":
            swatch = _literal(lexed, at)
            if swatch and _is_colour(lexed, at, swatch):
                yield swatch


def _literal(lexed: Lexed, at: int) -> Swatch | None:
    """A constructor of plain numbers from 0 to 1. Alpha may also be a name."""
    tokens, size = lexed.tokens, int(lexed.tokens[at][-1])
    inside = list(takewhile(")".__ne__, tokens[at + 2 : at + 11]))
    closing, arguments = at + 2 + len(inside), inside[::2]
    if closing == len(tokens) or set(inside[1::2]) - {","} or len(arguments) not in (1, size):
        return None
    values = [_value(each) for each in takewhile(_NUMBER.fullmatch, arguments)]
    if len(values) < min(len(arguments), 3) or len(inside) % 2 == 0:
        return None
    divisor = tokens[closing + 1 : closing + 3]
    is_bytes = len(divisor) == 2 and divisor[0] == "/" and _value(divisor[1]) == 255
    scale = 255.0 if is_bytes else 1.0
    if max(values) > scale:
        return None
    parts = [each / scale for each in (values * size if len(arguments) == 1 else values)]
    red, green, blue, alpha = [*parts, 1.0][:4]
    numbers = [lexed.span(at + 2 + 2 * index) for index in range(len(values))]
    span = lexed.span(at, closing)
    if span.file.text[span.start : span.end] != lexed.source(at, closing):
        return None  # it is pieced together, or has escapes in it
    return Swatch(span, (red, green, blue, alpha), numbers, scale)


def _value(text: str) -> float:
    number = _NUMBER.fullmatch(text)
    return float(number[1]) if number else -1.0


def _is_colour(lexed: Lexed, at: int, swatch: Swatch) -> bool:
    """The nearest name that says either way decides, and else the numbers do."""
    if swatch.scale != 1:
        return True
    for name in _names_around(lexed, at):
        for word in reversed(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)):
            if _COLOUR_NAME.fullmatch(word.lower()):
                return True
            if _OTHER_NAME.fullmatch(word.lower()):
                return False
    rgb = set(swatch.colour[:3])
    return len(rgb) > 1 and not rgb <= {0.0, 1.0}


def _names_around(lexed: Lexed, at: int) -> Iterator[str]:
    """What it is added to, the calls that it is in, and what it is assigned to or defines."""
    tokens, directive = lexed.tokens, WrittenToken(lexed, at).directive
    first = directive.first if directive else max(at - _LONGEST_STATEMENT, 0)
    before = list(takewhile(lambda each: each not in _STATEMENT_ENDS, reversed(tokens[first:at])))
    before.reverse()
    if len(before) > 1 and before[-1] in ("+", "-"):
        yield before[-2]
    call: int | None = len(before)
    while call and (call := enclosing_call(before, call - 1)) is not None:
        yield before[call]
    assignments = [index for index, text in enumerate(before) if text in _ASSIGNMENTS]
    if assignments:
        target = before[: assignments[-1]][::-1]
        yield from takewhile(lambda each: each not in (",", "(", ")"), target[:4])
    if directive and directive.name == "define":
        yield tokens[directive.first + 2]
