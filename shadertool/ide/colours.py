"""Finds the `vec3`s and `vec4`s that are colours, and writes them anew for a colour picker."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.written.brackets import arguments_of, names_around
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
    for at in lexed.places_of(("vec3", "vec4")):
        swatch = _literal(lexed, at)
        if swatch and _is_colour(lexed, at, swatch):
            yield swatch


def _literal(lexed: Lexed, at: int) -> Swatch | None:
    """A constructor of plain numbers from 0 to 1. Alpha may also be a name."""
    given, size = arguments_of(lexed, at), int(lexed.tokens[at][-1])
    if len(given) not in (1, size) or any(len(each) != 1 for each in given):
        return None
    closing, arguments = given[-1].stop, [lexed.tokens[each.start] for each in given]
    values = [_value(each) for each in takewhile(_NUMBER.fullmatch, arguments)]
    if len(values) < min(len(arguments), 3):
        return None
    is_bytes = lexed.after(closing) == "/" and _value(lexed.after(closing + 1)) == 255
    scale = 255.0 if is_bytes else 1.0
    if max(values) > scale:
        return None
    parts = [each / scale for each in (values * size if len(arguments) == 1 else values)]
    red, green, blue, alpha = [*parts, 1.0][:4]
    numbers = [lexed.span(each.start) for each in given[: len(values)]]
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
    for name in names_around(lexed, at):
        for word in reversed(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)):
            if _COLOUR_NAME.fullmatch(word.lower()):
                return True
            if _OTHER_NAME.fullmatch(word.lower()):
                return False
    rgb = set(swatch.colour[:3])
    return len(rgb) > 1 and not rgb <= {0.0, 1.0}
