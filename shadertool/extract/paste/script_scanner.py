"""Finds what pasting left where JavaScript has code, in one pass over the text.

A parser cannot do this alone: each string in curly quotes misleads it about what follows. What is
found here is only a suspicion, which `script_damage` holds against the parser.
"""

import re
from collections.abc import Callable

from shadertool.extract.paste import script_readings
from shadertool.extract.paste.script_readings import ENTITY, PastedEdits
from shadertool.extract.template_tags import ends_inside_tag
from shadertool.source import typography
from shadertool.source.text import Edit, next_line_start

_COMMENT = r"//[^\r\n\u2028\u2029]*|/\*(?s:.*?)(?:\*/|\Z)"
_IN_CODE = re.compile(
    rf"""(?=[{{}}'"`/<@\#$&]|[^\x00-\x7f])  # quickly past all else
    (?:(?P<comment>{_COMMENT}|<!--.*|\A\#!.*)
    |(?P<template>\{{[{{%#*]|\{{!!\s|<[?%#]|\$\{{|@[^\w$]|\#(?![\w$])|\#(?:if|set|foreach)\b)
    |(?P<entity>{ENTITY})
    |<<|[{{}}'"`/<@]|[^\x00-\x7f])""",
    re.VERBOSE,
)
_IN_TEMPLATE_LITERAL = re.compile(r"(?s)\\.|`|\$\{")
_IN_JSX_TAG = re.compile(rf"""{_COMMENT}|"[^"]*"|'[^']*'|<[^<>]*>|/?>|\{{|[{typography.QUOTES}]""")
_IN_JSX_TEXT = re.compile(r"</[^<>]*>|[<{]")
_STRINGS = {
    quote: re.compile(rf"{quote}(?:[^{quote}\\\r\n]|\\\r\n|\\(?s:.))*{quote}") for quote in "'\""
}
_PATTERN = re.compile(r"/(?:[^/\\\[\r\n]|\\.|\[(?:[^\]\\\r\n]|\\.){0,2000}\]){1,2000}/")
# A `<T>(`, `<T,` or `<T extends` is the type parameter of a function.
_JSX_START = re.compile(r"<(?![A-Z]>\(|\w+\s*[,=]|\w+:\s|\w+\s+extends\s)[A-Za-z_$>]")
_BEFORE_OPERAND = re.compile(
    r"(?:[^\w$)\].+-]|(?<!\+)\+|(?<!-)-|\.\.\.|(?<![\w$.])"
    r"(?:return|typeof|case|in|of|else|do|void|throw|yield|await|default|from|import))\Z"
)
_LONGEST_KEYWORD = 8


class Scanner:
    def __init__(self, text: str, dialect: str) -> None:
        self.found_pasted: list[PastedEdits] = []
        self.odd_spaces: list[Edit] = []  # legal, but only if the file is decoded as it was saved
        self.has_unknown_character = False
        self.is_template = False
        self.is_lost = False  # a string or an element does not end, so the errors may be wrong
        self._text, self._dialect = text, dialect
        self._at = 0
        self._expects_operand = True
        self._modes: list[Callable[[], None]] = [self._code]  # what is open, the innermost last
        while self._at < len(text) and not self.is_template:
            self._modes[-1]()
        self.is_lost |= any(mode != self._code for mode in self._modes)
        self._modes.clear()  # bound methods would be a reference cycle

    def _next(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.search(self._text, self._at)
        self._at = found.end() if found else len(self._text)
        return found

    def _open_code(self) -> None:
        self._modes.append(self._code)
        self._expects_operand = True

    def _close_operand(self) -> None:
        self._modes.pop()
        self._expects_operand = False

    def _code(self) -> None:
        begin = self._at
        found = self._next(_IN_CODE)
        if not found or found["template"]:
            self.is_template = found is not None
            return
        if passed := self._text[begin : found.start()].rstrip():
            self._expects_operand = bool(_BEFORE_OPERAND.search(passed[-_LONGEST_KEYWORD:]))
        if found["entity"]:
            self._add(script_readings.entity(found[0], found.start()))
            self._expects_operand = True
        elif not found["comment"]:
            self._token(found[0], found.start())

    def _token(self, mark: str, start: int) -> None:
        if not mark.isascii():
            self._odd_character(mark, start)
        elif mark in _STRINGS:
            self._string(mark, start)
        elif mark == "`":
            self._modes.append(self._template_literal)
        elif mark == "{":
            self._open_code()
        elif mark == "}" and len(self._modes) > 1:
            self._modes.pop()
            self._expects_operand = True
        elif mark == "@":
            self.is_template = self._dialect == "javascript"  # Razor or Blade, more than decorators
        elif self._expects_operand and (pattern := _PATTERN.match(self._text, start)):
            self._at, self._expects_operand = pattern.end(), False
        elif self._expects_operand and self._starts_element(start):
            self._modes.append(self._jsx_tag)
        else:
            self._expects_operand = True

    def _starts_element(self, start: int) -> bool:
        return self._dialect != "typescript" and bool(_JSX_START.match(self._text, start))

    def _string(self, quote: str, start: int) -> None:
        if whole := _STRINGS[quote].match(self._text, start):
            self._at, self._expects_operand = whole.end(), False
            self.is_template = ends_inside_tag(whole[0])
        else:
            self._pasted_string(start)

    def _pasted_string(self, start: int) -> None:
        pasted_text = script_readings.string(self._text, start)
        if pasted_text:
            self._add(pasted_text)
        else:
            self._at, self.is_lost = next_line_start(self._text, start), True
        self._expects_operand = False

    def _odd_character(self, character: str, start: int) -> None:
        if character in typography.QUOTES:
            self._pasted_string(start)
        elif f"a{character}".isidentifier() or character in "\u200c\u200d":
            self._expects_operand = False
        elif character in "\u2028\u2029\ufeff":
            return
        elif typography.plain_form(character) == " ":
            self.odd_spaces.append(Edit(start, start + 1, " "))
        elif pasted_text := script_readings.symbol(self._text, start, self._expects_operand):
            self._add(pasted_text)
            if plain := pasted_text.edits[0].text:
                self._expects_operand = bool(_BEFORE_OPERAND.search(plain))
        else:
            self.has_unknown_character = True

    def _add(self, pasted_text: PastedEdits) -> None:
        self.found_pasted.append(pasted_text)
        self._at = pasted_text.end

    def _template_literal(self) -> None:
        found = self._next(_IN_TEMPLATE_LITERAL)
        if found and found[0] == "`":
            self._close_operand()
        elif found and found[0] == "${":
            self._open_code()

    def _jsx_tag(self) -> None:
        found = self._next(_IN_JSX_TAG)
        if not found:
            return
        if found[0] == "{":
            self._open_code()
        elif found[0] == "/>":
            self._close_operand()
        elif found[0] == ">":
            self._modes[-1] = self._jsx_text
        elif found[0] in typography.QUOTES:
            self._pasted_string(found.start())

    def _jsx_text(self) -> None:
        found = self._next(_IN_JSX_TEXT)
        if not found:
            return
        if found[0] == "{":
            self._open_code()
        elif found[0] == "<":
            self._modes.append(self._jsx_tag)
        else:
            self._close_operand()
