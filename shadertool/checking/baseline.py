"""A record of the findings that a project has today, so that only new ones are reported.

A finding is known by its file, its rule and the code around it. It stays known when lines move,
when the code is indented anew, and when a release rewords the message.
"""

import os
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal, NamedTuple

import msgspec

from shadertool.errors import ConfigError, InputError
from shadertool.source.files import Workspace, read_source, relative_path
from shadertool.source.finding import Finding
from shadertool.source.text import BOM
from shadertool.writing.writer import Writer

_MOST_CONTEXT = 80  # characters on each side, since a whole shader may stand on one line
_STATEMENT_END = re.compile(r"[;{}]|\\n|//")


class _Key(NamedTuple):
    path: str  # from the baseline's folder, with `/`
    rule: str
    code: str


class _Entry(msgspec.Struct):
    path: str
    rule: str
    code: str
    count: int = 1


class _Stored(msgspec.Struct, rename="kebab"):
    shadertool_baseline: Literal[1]
    findings: list[_Entry]


class Baseline:
    def __init__(self, path: str) -> None:
        """Raises ConfigError if something other than a baseline is there."""
        self.path = path
        self._folder = os.path.dirname(os.path.abspath(path))
        self._known = Counter[_Key]()
        text = read_source(path).text.removeprefix(BOM) if os.path.exists(path) else ""
        self.exists = bool(text.strip())
        try:
            entries = msgspec.json.decode(text, type=_Stored).findings if self.exists else []
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise ConfigError(f"{path}: is not a baseline of shadertool's: {error}") from None
        for entry in entries:
            self._known[_Key(entry.path, entry.rule, entry.code)] += entry.count

    def new_among(self, findings: list[Finding], workspace: Workspace) -> list[Finding]:
        left, new = self._known.copy(), []
        for finding in findings:
            key = self._key(finding, workspace)
            if left[key] > 0:
                left[key] -= 1
            else:
                new.append(finding)
        return new

    def record(self, findings: list[Finding], checked: Iterable[str], workspace: Workspace) -> None:
        """What is known of files that were not checked stays, as long as they are there."""
        replaced = {self._relative(path) for path in (*checked, *(each.path for each in findings))}
        known = Counter(self._key(each, workspace) for each in findings)
        for key, count in self._known.items():
            if key.path not in replaced and os.path.exists(os.path.join(self._folder, key.path)):
                known[key] = count
        stored = _Stored(1, [_Entry(*key, count) for key, count in sorted(known.items())])
        data = msgspec.json.format(msgspec.json.encode(stored)) + b"\n"
        Writer().write_named(self.path, data, is_ours=lambda _: True)  # it was read as one above
        self._known, self.exists = known, True

    def _key(self, finding: Finding, workspace: Workspace) -> _Key:
        line, at = "", finding.column - 1
        with suppress(InputError):
            line = workspace.read(finding.path).line(finding.line)
        before = _STATEMENT_END.split(line[max(at - _MOST_CONTEXT, 0) : at])[-1]
        after = line[at : at + 1] + _STATEMENT_END.split(line[at + 1 : at + _MOST_CONTEXT])[0]
        code = " ".join(re.findall(r"[\w.]+|\S", before + after))
        return _Key(self._relative(finding.path), finding.rule, _as_unicode(code))

    def _relative(self, path: str) -> str:
        return _as_unicode(relative_path(path, self._folder).replace(os.sep, "/"))


def _as_unicode(text: str) -> str:
    """JSON cannot hold the bytes of another encoding."""
    return text.encode("utf-8", "replace").decode()
