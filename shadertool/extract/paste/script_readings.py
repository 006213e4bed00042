"""What the author of a script typed where pasting left something else, and whether that is sure."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from shadertool.source import typography
from shadertool.source.text import Edit

ENTITY = r"(?<!&)&(?:amp;)*(?:lt|gt|amp);"
_ENTITIES = {"lt": "<", "gt": ">", "amp": "&"}
_LONG_DASHES = "–—―"  # each may stand for `--` as well as for `-`
_NEARBY = 200
# What can follow a string. Any other quote is an apostrophe or a quotation inside of it.
_AFTER_STRING = (
    r"[^\S\r\n]*(?:[-,;:.?=!<>|&*/%+)\]}\[\r\n，；）：]|\Z)"
    r"|\s+(?:(?:in|as|satisfies|with)\b|[\w-]+=)"
)
_ENDS_EMPTY_STRING = re.compile(r"[^\S\r\n]*(?:[,;:)\]}+?|&]|$)", re.MULTILINE)
_ASSIGNABLE = re.compile(r"\s*(?:[A-Za-z_$]|[^\W\d])[\w$.]*(?![\w$.]|\s*\()")


class PastedEdits(NamedTuple):
    """The edits that belong together, such as the two quotes of a string."""

    edits: list[Edit]
    end: int  # where the damaged token ends
    other_reading: Sequence[Edit] = ()  # the edits for what else it may have been


class _Quoting:
    def __init__(self, plain: str, curly: str) -> None:
        self.plain = plain
        marks = plain + curly
        self.closing = re.compile(rf"\\.|([{marks}])(?={_AFTER_STRING})|[\r\n]")
        self.next_mark = re.compile(rf"([{marks}])(?={_AFTER_STRING})|[{marks}\r\n]")


_SINGLE = _Quoting("'", typography.SINGLE_QUOTES)
_DOUBLE = _Quoting('"', typography.DOUBLE_QUOTES)


def entity(written: str, start: int) -> PastedEdits:
    end = start + len(written)
    return PastedEdits([Edit(start, end, _ENTITIES[written[1:].split(";")[-2]])], end)


def string(text: str, start: int) -> PastedEdits | None:
    """The string that opens at `start`, of which one quote or both are curly."""
    if text[start] == "”" and _ENDS_EMPTY_STRING.match(text, start + 1):
        # WordPress writes one closing double quote for the empty string ''.
        following = _DOUBLE.next_mark.search(text, start + 1)
        other = _quotes('"', start, following.start()) if following and following[1] else []
        return PastedEdits([Edit(start, start + 1, "''")], start + 1, other)
    quoting = _SINGLE if text[start] in "'" + typography.SINGLE_QUOTES else _DOUBLE
    marks = quoting.closing.finditer(text, start + 1)
    closing = next((mark for mark in marks if not mark[0].startswith("\\")), None)
    if not closing or not closing[1]:
        return None
    end = closing.start()
    edits = [each for each in _quotes(quoting.plain, start, end) if text[each.start] != each.text]
    other = _quotes("`", start, end) if "${" in text[start:end] else []
    return PastedEdits(edits, closing.end(), other) if edits else None


def _quotes(plain: str, opening: int, closing: int) -> list[Edit]:
    return [Edit(opening, opening + 1, plain), Edit(closing, closing + 1, plain)]


def symbol(text: str, start: int, expects_operand: bool) -> PastedEdits | None:
    """None for a character that has no plain form."""
    character, end = text[start], start + 1
    before, after = text[max(start - _NEARBY, 0) : start], text[end : end + _NEARBY]
    plain, other = typography.plain_form(character), ""
    if character in _LONG_DASHES:
        plain, other = _dash(before, after, expects_operand)
    elif character == "×":
        plain, other = _times(before, after)
    if plain is None:
        return None
    return PastedEdits([Edit(start, end, plain)], end, [Edit(start, end, other)] if other else [])


def _dash(before: str, after: str, expects_operand: bool) -> tuple[str, str]:
    """WordPress writes one dash for `--`, so this gives the likelier reading and any other."""
    line_before = re.split(r"[\r\n]", before)[-1].strip()
    target = _ASSIGNABLE.match(after)
    if expects_operand:
        if not target:
            return "-", ""
        starts_statement = before.rstrip()[-1:] in ";{}" or before.rstrip().endswith("else")
        is_alone = re.match(r"(?:\[[^\[\]]*\])*\s*[;)]", after[target.end() :])
        return ("--", "") if starts_statement and is_alone else ("-", "--")
    if not line_before:  # a statement may have ended without its semicolon
        return "-", ("--" if target else "")
    if re.match(r"\s*(?:[);,\]}<>=?:*%&|]|!=|\Z)", after):
        return "--", ""
    follows_target = re.search(r"(?:(?<![\w$])[A-Za-z_$][\w$]*|\])\Z", line_before)
    if follows_target and re.match(r"[^\S\r\n]*[-–+/\r\n]", after):
        return ("-", "--") if before[-1].isspace() else ("--", "-")
    return "-", ""


def _times(before: str, after: str) -> tuple[str, str]:
    """WordPress also turns the x of `0x10` and `mat4x4` into a times sign."""
    word_before = re.split(r"[^\w$.]", before)[-1]
    if word_before == "0" and re.match(r"[0-9A-Fa-f]+\b(?!\.)", after):
        return "x", ""
    follows_name = bool(re.search(r"[^\d.]", word_before))
    if follows_name and word_before[-1].isdigit() and after[:1].isdigit():
        return "x", "*"
    return "*", ("x" if follows_name or re.match(r"[^\W\d]", after) else "")
