"""What the text that a script hands to WebGL declares, in any `#if` branch."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from shadertool.glsl import paste
from shadertool.glsl.dialects.words import PRECISIONS, UNKNOWN
from shadertool.glsl.preprocess.lexer import Lexed, is_identifier
from shadertool.source.diagnostic import LimitExceeded
from shadertool.source.excerpt import Excerpt, Segment
from shadertool.source.text import Span

_STORAGES = ("uniform", "attribute", "varying", "in", "out")


class Declared(NamedTuple):
    name: str
    storage: str  # as it is written
    type: str
    lexed: Lexed
    at: int

    @property
    def span(self) -> Span:
        return self.lexed.span(self.at)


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
    def declarations(self) -> list[Declared]:
        return list(self._declarations())

    def _declarations(self) -> Iterator[Declared]:
        tokens, depth, storage, kind = self.lexed.tokens, 0, "", ""
        for at, text in enumerate(tokens):
            if at in self.lexed.in_directives:
                continue
            depth += (text in "([{") - (text in ")]}")
            if text in ";{":
                storage = ""
            elif depth or text in PRECISIONS or not is_identifier(text):
                continue
            elif text in _STORAGES:
                storage, kind = text, ""
            elif storage and tokens[at + 1 : at + 2] in ([";"], [","], ["["]) and kind:
                yield Declared(text, storage, kind, self.lexed, at)
            elif storage:
                kind = text


class ShaderTexts:
    """Each is cut into tokens once."""

    def __init__(self) -> None:
        self._read: dict[tuple[str, Span], ShaderText] = {}

    def of(self, text: Excerpt) -> ShaderText:
        key = (text.text, text.span(0, 0))
        if key not in self._read:
            self._read[key] = ShaderText(text)
        return self._read[key]
