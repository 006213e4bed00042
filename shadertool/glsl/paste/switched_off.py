"""Finds the `#if` branches that no define can switch on. People keep notes in them."""

import re
from collections.abc import Iterator
from html import unescape

from shadertool.glsl.preprocess.lexer import without_comments
from shadertool.source import typography

_HASH_LINE = re.compile(r"(?<![^\r\n])[^\r\n#＃]*[#＃][^\r\n]*")
_CONDITIONAL = re.compile(r"\s*#\s*(ifdef|ifndef|if|elif|else|endif)\b(.*)")
_EDGE_OF_CODE = re.compile(r"^(?:#|else\b)|[;{}]$|[=(].*[-+*/=&|(),]$")
_SENTENCE = re.compile(r"(?:\b[^\W\d_]+,? +){4}[^\W\d_]")
_NEVER = re.compile(r"\(*(?:0+|false|!1)\)*(?:&&[^|]*)?")
_ALWAYS = re.compile(r"\(*(?:[1-9]\d*|!0)\)*")


def without_switched_off(code: str) -> str:
    """The code, which has no comments, with such branches blanked. Offsets stay what they were."""
    parts, done = [], 0
    for start, end in _switched_off(code):
        parts += [code[done:start], re.sub(r"[^\r\n]", " ", code[start:end])]
        done = end
    return "".join(parts) + code[done:]


def with_code_switched_on(text: str) -> str:
    """The text with no such branches, nor the notes in them. Offsets stay what they were."""
    code = without_comments(text)
    parts, done = [], 0
    for start, end in _switched_off(code):
        parts += [code[done:start], re.sub(r"[^\r\n]+", _blank_if_prose, code[start:end])]
        done = end
    return _HASH_LINE.sub(_blank_if_conditional, "".join(parts) + code[done:])


def _blank_if_prose(line: re.Match[str]) -> str:
    plain = typography.folded(unescape(line[0])).strip()
    is_code = _EDGE_OF_CODE.search(plain) and not _SENTENCE.search(plain)
    return line[0] if is_code or not plain else " " * len(line[0])


def _blank_if_conditional(line: re.Match[str]) -> str:
    return " " * len(line[0]) if _CONDITIONAL.match(typography.folded(line[0])) else line[0]


def _switched_off(code: str) -> Iterator[tuple[int, int]]:
    """The conditionals inside such a branch are left, since they still have to pair up."""
    is_off: list[bool] = [False]  # for each open group, and first for the text outside them
    is_decided: list[bool] = [False]  # an earlier branch of the group is always taken
    start = 0
    for line in _HASH_LINE.finditer(code):
        found = _CONDITIONAL.match(typography.folded(line[0]))
        if not found:
            continue
        if is_off[-1]:
            yield start, line.start()
        start = line.end()
        name, condition = found[1], "".join(found[2].split())
        if name.startswith("if"):
            is_off.append(False)
            is_decided.append(False)
        if len(is_off) == 1:
            continue
        if name == "endif":
            is_off.pop()
            is_decided.pop()
            continue
        has_condition = name in ("if", "elif")
        is_never = has_condition and bool(_NEVER.fullmatch(condition))
        is_off[-1] = is_off[-2] or is_decided[-1] or is_never
        is_decided[-1] |= has_condition and bool(_ALWAYS.fullmatch(condition))
    if is_off[-1]:
        yield start, len(code)
