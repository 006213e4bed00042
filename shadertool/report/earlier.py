"""Tells our own earlier reports from files that somebody wrote."""

import os
import re
from collections.abc import Mapping

from shadertool.project.walking import Entry
from shadertool.writing import disk, ledger
from shadertool.writing.writer import Recogniser

# Every release has written this policy, with a new nonce each time.
_PAGE = (
    rb"content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline';"
    rb" script-src 'nonce-[0-9a-f]{24}'\">"
)
_JUNIT = rb"\A<\?xml[^>]*>\s*<testsuites name=\"shadertool\""


def is_page(real: str) -> bool:
    """A report from the user's own template may lack the policy, but then the ledger has it."""
    return _starts_with(real, _PAGE) or disk.digest_of_file(real) in ledger.digests_written_to(real)


def is_junit(real: str) -> bool:
    return _starts_with(real, _JUNIT)


def without_reports(entries: list[Entry], reports: Mapping[str, Recogniser]) -> list[Entry]:
    """A report that is about to be replaced is no input, though it lies among them."""
    earlier = set()
    for path, is_ours in reports.items():
        if os.path.isfile(path) and is_ours(os.path.realpath(path)):
            earlier.add(os.path.realpath(path))
    if not earlier:
        return entries
    return [entry for entry in entries if os.path.realpath(entry.path) not in earlier]


def _starts_with(real: str, pattern: bytes) -> bool:
    with open(real, "rb") as file:
        return bool(re.search(pattern, file.read(4096)))
