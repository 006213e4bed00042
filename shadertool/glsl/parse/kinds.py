"""The kinds of token that the grammar tells apart. Plain numbers compare quickly."""

import re
from functools import cache

from shadertool.glsl.dialects.dialect import Dialect
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.types import TYPES_330

INVALID, END, IDENTIFIER, FLOAT, INTEGER, UNSIGNED, BOOLEAN, BASIC_TYPE, NEGATION = range(9)
QUALIFIER, PRECISION, LAYOUT, STRUCT, DEFAULT_PRECISION = range(9, 14)
IF, ELSE, FOR, WHILE, DO, SWITCH, CASE, DEFAULT, JUMP, RETURN = range(14, 24)
OPEN_ROUND, CLOSE_ROUND, OPEN_BRACE, CLOSE_BRACE, CLOSE_SQUARE = range(24, 29)
SEMICOLON, COLON, COMMA = range(29, 32)
# What can follow an operand in an expression comes last, from the loosest binding to the tightest.
ASSIGN, COMPOUND_ASSIGN, QUESTION = range(32, 35)
OR, XOR, AND, BIT_OR, BIT_XOR, BIT_AND, EQUALITY, RELATION, SHIFT, SIGN, MULTIPLY = range(35, 46)
DOT, OPEN_SQUARE, STEP = range(46, 49)
COUNT = 49

_KEYWORDS = {
    BOOLEAN: "true false",
    BASIC_TYPE: " ".join(TYPES_330),
    QUALIFIER: "const attribute varying uniform invariant in out inout"
    " flat smooth noperspective centroid sample",
    PRECISION: "lowp mediump highp",
    LAYOUT: "layout",
    STRUCT: "struct",
    DEFAULT_PRECISION: "precision",
    IF: "if",
    ELSE: "else",
    FOR: "for",
    WHILE: "while",
    DO: "do",
    SWITCH: "switch",
    CASE: "case",
    DEFAULT: "default",
    JUMP: "break continue discard",
    RETURN: "return",
}
_OPERATORS = {
    NEGATION: "! ~",
    OPEN_ROUND: "(",
    CLOSE_ROUND: ")",
    OPEN_BRACE: "{",
    CLOSE_BRACE: "}",
    CLOSE_SQUARE: "]",
    SEMICOLON: ";",
    COLON: ":",
    COMMA: ",",
    ASSIGN: "=",
    COMPOUND_ASSIGN: "+= -= *= /= %= &= |= ^= <<= >>=",
    QUESTION: "?",
    OR: "||",
    XOR: "^^",
    AND: "&&",
    BIT_OR: "|",
    BIT_XOR: "^",
    BIT_AND: "&",
    EQUALITY: "== !=",
    RELATION: "< > <= >=",
    SHIFT: "<< >>",
    SIGN: "+ -",
    MULTIPLY: "* / %",
    DOT: ".",
    OPEN_SQUARE: "[",
    STEP: "++ --",
}
SPELLINGS = {
    text: kind for kind, texts in (_KEYWORDS | _OPERATORS).items() for text in texts.split()
}
_FLOAT = r"(?:(?:[0-9]+\.[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|[0-9]+[eE][+-]?[0-9]+)[fF]?"
_WHOLE = r"(?:0[xX][0-9A-Fa-f]+|0[0-7]*|[1-9][0-9]*)[uU]?"
_MOST_REMEMBERED = 20_000  # a larger table would not fit in the processor's cache


class Kinds(dict[str, int]):
    """The kind of each token's text, worked out on first sight."""

    def __init__(self, keywords: frozenset[str], takes_float_suffix: bool) -> None:
        self._takes_float_suffix = takes_float_suffix
        self._fixed = {
            text: kind for text, kind in SPELLINGS.items() if kind in _OPERATORS or text in keywords
        }
        super().__init__(self._fixed)

    def __missing__(self, text: str) -> int:
        if not text.isascii():
            kind = INVALID
        elif text.isidentifier():
            kind = IDENTIFIER
        elif text.replace(".", "", 1).isdigit() and "." in text:
            kind = FLOAT
        elif text.isdigit() and (text == "0" or text[0] != "0"):
            kind = INTEGER
        else:
            kind = self._rarer_number(text)
        if len(self) > _MOST_REMEMBERED:
            self.clear()
            self.update(self._fixed)
        self[text] = kind
        return kind

    def _rarer_number(self, text: str) -> int:
        if re.fullmatch(_WHOLE, text):
            return UNSIGNED if text[-1] in "uU" else INTEGER
        if re.fullmatch(_FLOAT, text) and (self._takes_float_suffix or text[-1] not in "fF"):
            return FLOAT
        return INVALID


@cache
def kinds_of(dialect: Dialect, keywords: frozenset[str]) -> Kinds:
    return Kinds(keywords, dialect.has(Feature.FLOAT_SUFFIX))
