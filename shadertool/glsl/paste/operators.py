"""Dashes and `×`, whose meaning depends on the tokens around them."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from shadertool.glsl.dialects.words import KEYWORDS
from shadertool.glsl.paste.code import code_of
from shadertool.glsl.paste.pasted import PasteDamage, PasteReading, pasted_character, respelling
from shadertool.glsl.preprocess.lexer import Lexed, is_number
from shadertool.source.text import Edit

LONG_DASHES = "–—―"  # WordPress and Word write one of these for `--` too
CHARACTERS = LONG_DASHES + "×"
_PLAIN = str.maketrans(CHARACTERS, "---*")
_LONGEST_OPERAND = 60  # steps, which keeps a product of thousands of terms linear


def find(text: str) -> Iterator[PasteDamage]:
    if not any(each in text for each in CHARACTERS):
        return
    code = code_of(text)
    tokens = _Tokens(code.translate(_PLAIN))
    for found in re.finditer(f"[{CHARACTERS}]", code):
        start, end = found.span()
        if found[0] == "×":
            readings = _times_readings(tokens, start)
        else:
            is_guess = _may_lack_operand(tokens, start)
            readings = [
                respelling(start, end, plain)._replace(is_guess=is_guess)
                for plain in _dash_readings(tokens, start)
            ]
        yield pasted_character(found[0], start, end, readings)


class _Tokens:
    """The code's tokens, with each dash as `-` and each `×` as `*`."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.lexed = lexed = Lexed.of_text(code)
        self.partners: dict[int, int] = {}
        opened: list[int] = []
        for at, text in enumerate(lexed.tokens):
            if text in ("(", "["):
                opened.append(at)
            elif text in (")", "]") and opened:
                self.partners[at] = opened.pop()
                self.partners[self.partners[at]] = at
        self.line_ends = {each.stop for each in lexed.directives}
        self.macro_bodies = {self._body_start(d.first) for d in lexed.directives_named("define")}

    def __getitem__(self, at: int) -> str:
        return self.lexed.tokens[at] if 0 <= at < len(self.lexed.tokens) else ";"

    def at_offset(self, offset: int) -> int:
        return bisect_right(self.lexed.starts, offset) - 1

    def is_name(self, at: int) -> bool:
        return self[at].isidentifier() and self[at] not in KEYWORDS

    def starts_statement(self, at: int) -> bool:
        if self[at - 1] == ")":
            return self[self.partners.get(at - 1, 0) - 1] in ("if", "for", "while")
        return self[at - 1] in (";", "{", "}", "else", "do")

    def follows_operand(self, at: int) -> bool:
        if at in self.line_ends or at in self.macro_bodies or self.starts_statement(at):
            return False
        return self.is_name(at - 1) or is_number(self[at - 1]) or self[at - 1] in (")", "]")

    def operand_end(self, at: int) -> int:
        """The last token of the operand that starts here."""
        while self[at] in ("-", "+"):
            at += 1
        at = self.partners.get(at, at) if self[at] == "(" else at
        while at + 1 not in self.line_ends:
            if self[at + 1] == ".":
                at += 2
            elif self[at + 1] in ("(", "[") and at + 1 in self.partners:
                at = self.partners[at + 1]
            else:
                break
        return min(at, len(self.lexed.tokens) - 1)

    def product_start(self, at: int) -> int:
        """The first token of the product that ends here."""
        for _ in range(_LONGEST_OPERAND):
            if self[at] in (")", "]"):
                at = self.partners.get(at, at)
            is_suffix = self[at] in ("(", "[") and (
                self.follows_operand(at)
                or re.fullmatch(r"[ib]?vec\d|mat\d|float|int", self[at - 1])
            )
            if is_suffix:
                at -= 1
            elif self[at - 1] in (".", "*", "/"):
                at -= 2
            else:
                break
        return max(at, 0)

    def _body_start(self, first: int) -> int:
        at = first + 3
        if self[at] == "(" and not self.lexed.spaced(at):
            return self.partners.get(at, at) + 1
        return at


def _dash_readings(tokens: _Tokens, offset: int) -> list[str]:
    at = tokens.at_offset(offset)
    if tokens[at] != "-":
        return ["-"]  # a part of `-=`, `--` or `1e-5`
    following = tokens[at + 1]
    if at + 1 in tokens.line_ends:
        return ["--", "-"]
    if tokens.follows_operand(at):
        if following in ("-", "+"):
            return ["-"] if tokens.code[offset - 1].isspace() else ["--", "-"]
        starts_operand = following.isidentifier() or is_number(tokens[at + 1])
        return ["-"] if starts_operand or following in ("(", "!", "~", "++", "--", "#") else ["--"]
    is_variable = tokens.is_name(at + 1) and tokens[at + 2] != "("
    if not is_variable and following != "(":
        return ["-"]
    if tokens.starts_statement(at) and tokens[tokens.operand_end(at + 1) + 1] in (";", ")", ","):
        return ["--"]  # with a minus, the statement would do nothing
    return ["-", "--"]


def _may_lack_operand(tokens: _Tokens, offset: int) -> bool:
    """`a = b – ;` compiles with `--`, but is likelier a subtraction that lost its end."""
    at = tokens.at_offset(offset)
    if not tokens.code[offset - 1].isspace() or tokens[at + 1] not in (";", ")", ",", "]"):
        return False
    return tokens[at] == "-" and not tokens.starts_statement(tokens.product_start(at - 1))


def _times_readings(tokens: _Tokens, offset: int) -> list[PasteReading]:
    at, code = tokens.at_offset(offset), tokens.code
    times, letter = respelling(offset, offset + 1, "*"), respelling(offset, offset + 1, "x")
    if tokens[at] != "*" or not 0 < at < len(tokens.lexed.tokens) - 1:
        return [times]
    # WordPress turns the x of mat2x2 and 0x10 into a times sign.
    if code[offset - 1].isdigit() and code[offset + 1].isalnum():
        left, right = tokens[at - 1], tokens[at + 1]
        if left == "0" and re.fullmatch(r"[0-9a-fA-F]+[uU]?", right):
            return [letter, times]
        if left.isidentifier() and re.fullmatch(r"[0-9]\w*", right):
            is_one_word = left in KEYWORDS or not right.isdigit()
            return [letter] if is_one_word else [letter, times]
    first, last = tokens.product_start(at - 1), tokens.operand_end(at + 1)
    if is_number(tokens[last]) or (first == at - 1 and is_number(tokens[first])):
        return [times]
    start, end = tokens.lexed.starts[first], tokens.lexed.ends[last]
    gap = (
        offset - 1
        if code[offset - 1] == " " and tokens.lexed.ends[at - 1] == offset - 1
        else offset
    )

    def cross(title: str, before: str, between: str, after: str) -> PasteReading:
        edits = [Edit(start, start, before), Edit(gap, offset + 1, between), Edit(end, end, after)]
        return PasteReading(title, edits, is_guess=True)

    return [
        times,
        cross("write `cross(a, b)`, the cross product", "cross(", ",", ")"),
        cross("write the cross product in the plane", "cross(vec3(", ", 0.0), vec3(", ", 0.0)).z"),
    ]
