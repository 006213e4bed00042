"""Characters that have one plain form wherever they stand."""

import re
from collections.abc import Iterator

from shadertool.glsl.paste import operators
from shadertool.glsl.paste.code import code_of
from shadertool.glsl.paste.pasted import PasteDamage, PasteReading, pasted_character
from shadertool.source import typography
from shadertool.source.text import Edit

_RUN = re.compile(r"([^\x00-\x7f])(?:(?<=\s)(?: *\1)*)?")


def find(text: str) -> Iterator[PasteDamage]:
    if text.isascii():
        return
    # A name that is written in another alphabet is not a damaged Latin one.
    code = re.sub(r"\w+", _blank_if_foreign, code_of(text))
    for run in _RUN.finditer(code):
        character, (start, end) = run[1], run.span()
        plain = typography.plain_form(character)
        if plain and character not in operators.CHARACTERS:
            edit = Edit(start, end, text[start:end].replace(character, plain))
            reading = PasteReading(typography.instruction(plain), [edit])
            yield pasted_character(character, start, end, [reading])


def _blank_if_foreign(word: re.Match[str]) -> str:
    return word[0] if typography.folded(word[0]).isascii() else "_" * len(word[0])
