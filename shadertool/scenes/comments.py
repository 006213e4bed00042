"""What some hosts read from the comments beside a uniform: its value, or its image."""

import re
from collections.abc import Iterator

from shadertool.glsl.preprocess.lexer import Lexed

_NUMBER = r"(?<![\w.])[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|\btrue\b|\bfalse\b"
_DEFAULT = re.compile(r"[ \t]*/[/*]\s*=([^;*\r\n]*)")
_IMAGE = re.compile(r"(?i)[ \t]*//\s*(\S+\.(?:png|jpe?g|ogv|webm|mp4))\b")


def defaults(lexed: Lexed) -> Iterator[tuple[str, list[float]]]:
    """`a /* = 1.0 */` gives one name its value, and `a, b; // = 1.0` all those of a statement."""
    for name, own, shared in _uniforms(lexed):
        if found := _DEFAULT.match(own) or _DEFAULT.match(shared):
            yield name, numbers_in(found[1])


def numbers_in(written: str) -> list[float]:
    words = re.findall(_NUMBER, written.partition("//")[0])
    return [float({"true": 1, "false": 0}.get(each, each)) for each in words]


def images(lexed: Lexed) -> Iterator[tuple[str, str]]:
    """`uniform sampler2D moon; // moon.jpg`."""
    for name, _, shared in _uniforms(lexed):
        if found := _IMAGE.match(shared):
            yield name, found[1]


def _uniforms(lexed: Lexed) -> Iterator[tuple[str, str, str]]:
    """Each name, with the text between it and the next token, and that after its statement."""
    for each in lexed.globals:
        if each.storage == "uniform":
            yield each.name, lexed.gap_after(each.at), lexed.gap_after(lexed.statement_end(each.at))
