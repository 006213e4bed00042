"""Invisible characters. One may have been put into a token, or may stand for a space."""

import re
from collections import Counter
from collections.abc import Iterator

from shadertool.glsl.dialects import builtins
from shadertool.glsl.dialects.types import STAGES, TYPES
from shadertool.glsl.dialects.words import ES3_FUNCTIONS, ES3_KEYWORDS, ES3_TYPES, KEYWORDS
from shadertool.glsl.paste.code import code_of
from shadertool.glsl.paste.pasted import PasteDamage, respelling
from shadertool.source import typography

_DIRECTIVES = frozenset("define undef ifdef ifndef elif version extension pragma line".split())
_KEYWORDS = KEYWORDS | ES3_KEYWORDS | _DIRECTIVES
_NEARBY = 300  # more than the longest name


def find(text: str) -> Iterator[PasteDamage]:
    marks = "".join(each for each in set(text) if typography.plain_form(each) == "")
    if not marks:
        return
    code = code_of(text)
    spacing = _Spacing(code, marks)
    for run in re.finditer(f"[{marks}]+", code):
        start, end = run.span()
        readings = [respelling(start, end, plain) for plain in spacing.readings(start, end)]
        message = typography.describe(run[0][0], "")
        yield PasteDamage("pasted-character", message, typography.CAUSE, start, end, readings)


class _Spacing:
    """Says from the other words of a shader what an invisible character may stand for."""

    def __init__(self, code: str, marks: str) -> None:
        self._code, self._marks = code, marks
        self._removal = dict.fromkeys(map(ord, marks))
        self._word = re.compile(rf"[\w{marks}]*")
        joined = code.translate(self._removal)
        self._counts = Counter(re.findall(r"\w+", joined))
        # A name can only follow one of these, or a keyword.
        self._leaders = set(re.findall(r"\b(?:struct|define)\s+(\w+)", joined))
        types = "|".join([*TYPES, *ES3_TYPES])
        self._known = {*re.findall(rf"\b(?:{types})\s+(\w+)", joined), *ES3_FUNCTIONS}
        self._known.update(*map(builtins.functions, STAGES))

    def readings(self, start: int, end: int) -> list[str]:
        before = self._code[max(start - _NEARBY, 0) : start]
        after = self._code[end : end + _NEARBY]
        if before[-1:] + after[:1] in ("++", "--"):
            return ["", " "]
        left, right = self._first_word(before[::-1])[::-1], self._first_word(after)
        whole = left + right
        if not left or not right or whole in _KEYWORDS:
            return [""]
        if named := re.search(rf"\bdefine[\s{self._marks}]+(\w+)\Z", before):
            return self._in_macro_name(named[1], right, after.translate(self._removal))
        # The word may hold several of them, as in `uniform float time`.
        nearest_left, nearest_right = re.split(r"\W", before)[-1], re.split(r"\W", after)[0]
        is_known = whole in self._known or whole in self._leaders
        if not is_known and (left in _KEYWORDS or nearest_left in _KEYWORDS):
            is_likely = self._is_word(nearest_right) or self._is_word(right)
            return [" ", ""] if is_likely or self._counts[whole] == 1 else ["", " "]
        may_lead = left in _KEYWORDS or left in self._leaders
        return ["", " "] if may_lead and (self._is_word(right) or not is_known) else [""]

    def _in_macro_name(self, left: str, right: str, after: str) -> list[str]:
        """It may be inside the name, or between the name and its value."""
        if self._counts[left + right] > 1:
            return [""]
        has_value = re.match(r"\w+(?:\([\w\s,]*\))?[ \t]+\S", after)
        if self._counts[left]:
            return ["", " "] if has_value else [" "]
        return [""] if has_value else [" ", ""]

    def _is_word(self, text: str) -> bool:
        return text in _KEYWORDS or text[:1].isdigit() or self._counts[text] > 0

    def _first_word(self, text: str) -> str:
        found = self._word.match(text)
        return found[0].translate(self._removal) if found else ""
