"""What the text that a script hands to WebGL declares, in any `#if` branch."""

from functools import cached_property
from typing import NamedTuple

from shadertool.glsl import paste
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.source.diagnostic import LimitExceeded
from shadertool.source.excerpt import Excerpt, Segment
from shadertool.source.text import Span


class Input(NamedTuple):
    name: str
    storage: str  # as it is written
    type: str
    span: Span
    is_array: bool


class ShaderText:
    def __init__(self, text: Excerpt) -> None:
        try:
            self.lexed = Lexed(paste.undone(text)[0])
        except LimitExceeded:
            self.lexed = Lexed(Excerpt([Segment(UNKNOWN, text, 0, 0, None)]))
        self.words = self.lexed.words

    @cached_property
    def is_whole(self) -> bool:
        """Whether it has no hole, and nothing that a build step or an engine fills in."""
        for each in self.lexed.directives:
            is_for_a_tool = each.name == "pragma" and len(self.lexed.arguments(each)) > 1
            if each.name in ("include", "import") or is_for_a_tool:
                return False
        return "main" in self.words and not any(UNKNOWN in each for each in self.words)

    @cached_property
    def inputs(self) -> list[Input]:
        """Its uniforms, attributes and varyings, other than those in blocks."""
        return [
            Input(each.name, each.storage, each.type, self.lexed.span(each.at), each.is_array)
            for each in self.lexed.globals
            if each.kind == "variable" and each.storage not in ("", "const")
            if not (each.is_in_block or each.is_in_macro)
        ]


class ShaderTexts:
    """Each is cut into tokens once."""

    def __init__(self) -> None:
        self._read: dict[tuple[str, Span], ShaderText] = {}

    def of(self, text: Excerpt) -> ShaderText:
        key = (text.text, text.span(0, 0))
        if key not in self._read:
            self._read[key] = ShaderText(text)
        return self._read[key]
