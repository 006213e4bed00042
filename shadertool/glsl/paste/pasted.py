"""What a finder of paste damage proposes."""

from typing import NamedTuple

from shadertool.source import typography
from shadertool.source.text import Edit


class PasteReading(NamedTuple):
    """One thing that the author may have typed."""

    title: str
    edits: list[Edit]
    is_guess: bool = False  # even if no other reading compiles


class PasteDamage(NamedTuple):
    rule: str
    message: str
    hint: str
    start: int
    end: int
    readings: list[PasteReading]  # the likeliest first


def respelling(start: int, end: int, plain: str) -> PasteReading:
    return PasteReading(typography.instruction(plain), [Edit(start, end, plain)])


def pasted_character(
    character: str, start: int, end: int, readings: list[PasteReading]
) -> PasteDamage:
    plain = readings[0].edits[0].text
    if character.isspace():
        plain = plain[:1]
    message = typography.describe(character, plain)
    return PasteDamage("pasted-character", message, typography.CAUSE, start, end, readings)
