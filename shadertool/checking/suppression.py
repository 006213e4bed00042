"""`// shadertool: ignore[rule]` comments."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from shadertool.rules.registry import all_rules
from shadertool.text.diagnostic import Diagnostic
from shadertool.text.source import SourceFile, line_start, next_line_start
from shadertool.text.spelling import did_you_mean

_COMMENT = re.compile(r"(?://|/\*|<!--)\s*shadertool:\s*ignore(-file)?\b(?:\s*\[([^\]\r\n]*)\])?")
_NO_CODE = re.compile(r"(?s)(?:[\s\ufeff]++|//[^\r\n]*+|/\*.*?\*/|<!--.*?-->)*+")


class _Silence(NamedTuple):
    rules: list[str]  # empty for all
    line: int | None  # None for the whole file


class Suppressions:
    def __init__(self) -> None:
        self._silences: dict[SourceFile, list[_Silence]] = {}
        self.faults: list[Diagnostic] = []

    def read(self, file: SourceFile) -> list[_Silence]:
        if file not in self._silences:
            self._silences[file] = list(self._find(file)) if "shadertool:" in file.text else []
        return self._silences[file]

    def silence(self, diagnostic: Diagnostic) -> bool:
        file, start, _ = diagnostic.span
        return any(
            (not rules or diagnostic.rule in rules) and line in (None, file.position(start)[0])
            for rules, line in self.read(file)
        )

    def _find(self, file: SourceFile) -> Iterator[_Silence]:
        text = file.text
        for comment in _COMMENT.finditer(text):
            rules = (comment[2] or "").replace(",", " ").split()
            for name in rules:
                if name not in all_rules():
                    message = f"there is no rule `{name}`{did_you_mean(name, all_rules())}"
                    span = file.span(*comment.span(2))
                    self.faults.append(
                        Diagnostic("unknown-rule", message, span, severity="warning")
                    )
            at = comment.start()
            if comment[1] or _code_after(text, 0) > at:
                yield _Silence(rules, None)
                continue
            if not text[line_start(text, at) : at].strip():
                following = _code_after(text, at)
                at = following if following >= next_line_start(text, at) else at
            yield _Silence(rules, file.position(at)[0])


def _code_after(text: str, offset: int) -> int:
    skipped = _NO_CODE.match(text, offset)
    return skipped.end() if skipped else offset
