"""`// shadertool: ignore[rule]` comments."""

import re
from collections.abc import Iterator
from itertools import product

from shadertool.lint.registry import all_rules
from shadertool.source.diagnostic import Diagnostic
from shadertool.source.spelling import did_you_mean
from shadertool.source.text import SourceFile, line_start, next_line_start

_COMMENT = r"(?://|/\*|<!--)\s*shadertool:\s*ignore(-file)?\b(?:\s*\[([^\]\r\n]*)\])?"
_NO_CODE = r"(?s)(?:[\s\ufeff]+|//[^\r\n]*|/\*.*?\*/|<!--.*?-->)*"


# A line, or None for the whole file; and a rule, or None for all.
_Silence = tuple[int | None, str | None]


class Suppressions:
    def __init__(self) -> None:
        self._silences: dict[SourceFile, set[_Silence]] = {}
        self.errors: list[Diagnostic] = []

    def read(self, file: SourceFile) -> set[_Silence]:
        if file not in self._silences:
            self._silences[file] = set(self._find(file) if "shadertool:" in file.text else ())
        return self._silences[file]

    def silence(self, diagnostic: Diagnostic) -> bool:
        file, start, _ = diagnostic.span
        silences = self.read(file)
        if not silences:
            return False
        rule = all_rules().get(diagnostic.rule)
        names = rule.names if rule else (diagnostic.rule,)
        return not silences.isdisjoint(product((None, file.position(start)[0]), (None, *names)))

    def _find(self, file: SourceFile) -> Iterator[_Silence]:
        text, top = file.text, _code_after(file.text, 0)
        for comment in re.finditer(_COMMENT, text):
            rules = (comment[2] or "").replace(",", " ").split()
            for name in rules:
                if name not in all_rules():
                    message = f"there is no rule `{name}`{did_you_mean(name, all_rules())}"
                    span = file.span(*comment.span(2))
                    self.errors.append(
                        Diagnostic("unknown-rule", message, span, severity="warning")
                    )
            at = comment.start()
            if not text[line_start(text, at) : at].strip():
                following = _code_after(text, at)
                at = following if following >= next_line_start(text, at) else at
            line = None if comment[1] or top > comment.start() else file.position(at)[0]
            yield from product([line], rules or [None])


def _code_after(text: str, offset: int) -> int:
    skipped = re.compile(_NO_CODE).match(text, offset)
    return skipped.end() if skipped else offset
