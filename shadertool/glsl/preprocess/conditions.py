"""The integer expressions of `#if`, `#elif` and `#line`."""

import operator
import re
from collections.abc import Callable

from shadertool.glsl.preprocess.lexer import is_identifier

_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_BINDING = {symbol: level for level, group in enumerate(_LEVELS, 1) for symbol in group.split()}
_BINARY: dict[str, Callable[[int, int], int]] = {
    "||": lambda a, b: bool(a or b),
    "&&": lambda a, b: bool(a and b),
    "|": operator.or_,
    "^": operator.xor,
    "&": operator.and_,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "<<": operator.lshift,
    ">>": lambda a, b: (a & 0xFFFFFFFF) >> b,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: int(a / b),
    "%": lambda a, b: a - b * int(a / b),
}
_UNARY: dict[str, Callable[[int], int]] = {
    "+": operator.pos,
    "-": operator.neg,
    "~": operator.invert,
    "!": operator.not_,
}
_DIGITS = {str(digit): digit for digit in range(10)}


class BadExpression(Exception):
    def __init__(self, message: str, undefined: str | None = None) -> None:
        super().__init__(message)
        self.undefined = undefined


def integer_value(text: str) -> int:
    """Reads a decimal, octal or hexadecimal literal. Digits past any range are dropped."""
    return int(
        text.rstrip("uU")[:40], 16 if text[:2] in ("0x", "0X") else 8 if text[0] == "0" else 10
    )


def wrapped(value: int) -> int:
    return (value + 0x80000000) % 0x100000000 - 0x80000000


class ConditionParser:
    """Reads expressions from expanded tokens. `assumed(name)` says if a name may count as 0."""

    def __init__(self, tokens: list[str], assumed: Callable[[str], bool]) -> None:
        self.rest = tokens[::-1]
        self._assumed = assumed

    def whole(self) -> int:
        value = self.read()
        if self.rest:
            raise BadExpression(f"`{self.rest[-1]}` does not belong after this expression")
        return value

    def read(self, tighter_than: int = 0, live: bool = True) -> int:
        """`live` is false on the side of `&&` or `||` that does not count."""
        left = self._operand(live)
        while self.rest and _BINDING.get(self.rest[-1], 0) > tighter_than:
            symbol = self.rest.pop()
            decided = (symbol == "||" and left != 0) or (symbol == "&&" and left == 0)
            right = self.read(_BINDING[symbol], live and not decided)
            if symbol in ("/", "%") and right == 0:
                left = self._undefined("this divides by zero", live)
            elif symbol in ("<<", ">>") and not 0 <= right < 32:
                left = self._undefined("a shift must be by 0 to 31 bits", live)
            else:
                left = wrapped(_BINARY[symbol](left, right))
        return left

    def _operand(self, live: bool) -> int:
        if not self.rest:
            raise BadExpression("a value is missing at the end of this line")
        text = self.rest.pop()
        if text in _DIGITS:
            return _DIGITS[text]
        if text in _UNARY:
            return wrapped(_UNARY[text](self._operand(live)))
        if text == "(":
            value = self.read(0, live)
            if not self.rest or self.rest.pop() != ")":
                raise BadExpression("a `(` on this line is never closed")
            return value
        if is_identifier(text):
            if live and not self._assumed(text):
                raise BadExpression(
                    f"`{text}` is not defined, and WebGL does not take it as 0", text
                )
            return 0
        if not re.fullmatch(r"(?:0[xX][0-9A-Fa-f]+|0[0-7]*|[1-9][0-9]*)[uU]?", text):
            raise BadExpression(f"the preprocessor only knows whole numbers, not `{text}`")
        value = integer_value(text)
        if value > 0xFFFFFFFF:
            raise BadExpression(f"`{text}` does not fit in 32 bits")
        return wrapped(value)

    @staticmethod
    def _undefined(message: str, live: bool) -> int:
        if live:
            raise BadExpression(message)
        return 0
