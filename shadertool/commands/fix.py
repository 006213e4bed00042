"""Fixes the files that `check` was given, in memory."""

import os
from collections.abc import Callable, Mapping
from typing import NamedTuple

from shadertool.commands.check import CheckOutcome
from shadertool.fixes.rounds import fix_in_rounds
from shadertool.lint.registry import lints
from shadertool.project.walking import Entry
from shadertool.source.files import Change
from shadertool.source.finding import Finding
from shadertool.support import progress


class FixOutcome(NamedTuple):
    outcome: CheckOutcome  # of the fixed text
    changes: list[Change]
    applied: list[Finding]


def fix_entries(
    entries: list[Entry],
    check: Callable[[Mapping[str, str]], CheckOutcome],
    overlay: Mapping[str, str],
    unsafe: bool,
) -> FixOutcome:
    """Only the files in `entries` change, whatever they include."""
    allowed = {os.path.abspath(entry.path): entry.path for entry in entries}
    had_errors: set[str] = set()

    def analyse(texts: Mapping[str, str]) -> tuple[CheckOutcome, list[Finding]]:
        outcome = check(texts)
        findings = [each for each in outcome.findings if os.path.abspath(each.path) in allowed]
        # Whoever asks for guesses about a file's errors has not asked to rewrite what works in it.
        had_errors.update(each.path for each in findings if each.severity == "error")
        return outcome, [
            each for each in findings if each.path not in had_errors or each.rule not in lints()
        ]

    with progress.task("Repairing"):
        outcome, changes, applied = fix_in_rounds(analyse, overlay, unsafe)
    named = [each._replace(path=allowed[os.path.abspath(each.path)]) for each in changes]
    return FixOutcome(outcome, named, applied)
