"""Tells GLSL from prose about GLSL, for text that nothing marks as a shader.

The GLSL may be faulty or damaged by pasting, so no parser can decide this.
"""

import html
import re

from shadertool.formats.conventions import Conventions
from shadertool.formats.prose import COMMENT, GLSL_WORD
from shadertool.formats.stage_names import name_without_stage, stage_by_name
from shadertool.glsl.dialects.words import is_plain_word
from shadertool.source import typography

_ENTITY = re.compile(r"&#?\w{1,8};")
_DIRECTIVE = re.compile(r"(?m)^[^\w\n#]*\d*[^\w\n#]*#[^\S\n]*[a-z]+\b(?:.*\\\r?\n)*.*")
_PARAMETERS_AND_BODY = r"[^(){};]{0,200}\)[\s\d.:|]{0,80}\{"  # with any pasted line number
_WRITES_OUTPUT = re.compile(r"\bgl_(?:Position|FragColor)\s*=")
_DECLARATION = re.compile(
    r"\b(?:precision|uniform|varying|attribute)\s+\w+\s+\w[\w\s,\[\]]{0,200};"
    r"|\b(?:[ib]?vec[234]|mat[234]|float)\s+\w+\s*(?:[;=]|\([^(){};]{0,200}\)\s*\{)"
    r"|^[^\S\n]*#[^\S\n]*(?:define|ifdef|extension)[^\S\n]+\w",
    re.MULTILINE,
)
_PUNCTUATION = re.compile(r"[^\W\d_](?:[:.!?](?:\s|\Z)|\s-\s)")
_WORD_OR_MARK = re.compile(r"[^\W\d]\w*(?:'\w+)?|\S")
_EDGE = 400  # how much of each end is looked at


def without_comments(text: str) -> str:
    return re.sub(COMMENT, "", text)


def code_of(text: str) -> str:
    """The text with no comments, roughly as it was before any pasting. The tests below take it."""
    code = without_comments(text)
    if "&" in code:
        code = _ENTITY.sub(lambda entity: html.unescape(entity[0]), code)
    return typography.folded(code)


def defines_entry_point(code: str, conventions: Conventions) -> bool:
    return bool(conventions.entry_point.search(code)) and is_statements(code)


def is_shader(code: str, name: str, conventions: Conventions) -> bool:
    """`name` is that of the variable or the tag. Only a name like `fragmentShader` vouches."""
    has_body = re.search(conventions.entry_point.pattern + _PARAMETERS_AND_BODY, code)
    stage = stage_by_name(name)
    if has_body and stage and not name_without_stage(name):
        return True
    if has_body and not re.match(r"void\s+main\b", has_body[0]):
        return is_statements(code)  # no other language has a host's entry point
    has_entry = has_body or conventions.entry_point.search(code) or _WRITES_OUTPUT.search(code)
    return bool(has_entry and (stage or re.search(GLSL_WORD, code))) and is_statements(code)


def is_spliced(code: str) -> bool:
    """Declarations or functions with no `main`, in words that only GLSL has."""
    return bool(re.search(GLSL_WORD, code) and _DECLARATION.search(code)) and is_statements(code)


def is_statements(text: str) -> bool:
    """Whether it has statements, and no sentence that leads up to them or follows them."""
    code = _DIRECTIVE.sub("", text).strip()
    if not code:
        return not _is_sentence(text[:_EDGE], plain_words=4)
    last = max(code.rfind(mark) for mark in ";{}")
    if last < 0:
        return False
    opening = re.split(r"[;{=]", code[:_EDGE], maxsplit=1)[0]
    closing = code[last + 1 : last + _EDGE]
    return not (_is_introduction(opening) or _is_sentence(closing, plain_words=2))


def _is_introduction(opening: str) -> bool:
    """As in "Add void main() {" or "Set gl_FragColor =", where no declaration has a plain word."""
    before_code = re.search(
        r"(?<![\w$%@])(\w+)[,:]?[^\S\n]+[\"'`]?(?:void\s+main|gl_[A-Z])", opening
    )
    if before_code and is_plain_word(before_code[1]):
        return True
    return _is_sentence(opening, plain_words=3)


def _is_sentence(text: str, plain_words: int) -> bool:
    """Whether it has a sentence's punctuation, or that many plain words in a row on one line."""
    if _PUNCTUATION.search(text):
        return True
    for line in text.splitlines():
        in_a_row = 0
        for word in _WORD_OR_MARK.findall(line):
            in_a_row = in_a_row + 1 if is_plain_word(word) else 0
            if in_a_row == plain_words or _is_foreign(word):
                return True
    return False


def _is_foreign(word: str) -> bool:
    return word.isalpha() and sum(not letter.isascii() for letter in word) > max(len(word) // 2, 1)
