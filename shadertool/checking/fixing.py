"""Applies repairs in memory, round after round, until none is left."""

import os
from collections.abc import Callable, Mapping
from typing import NamedTuple

from shadertool.checking.runner import Outcome
from shadertool.discovery import Entry
from shadertool.text.diagnostic import Repair, compatible_edits
from shadertool.text.files import Change, Workspace
from shadertool.text.finding import Finding, Fix
from shadertool.text.source import Edit, SourceFile, apply_edits

_MOST_ROUNDS = 20


class Fixed(NamedTuple):
    outcome: Outcome  # of the repaired text
    changes: list[Change]
    applied: list[Finding]


def fix_entries(
    entries: list[Entry],
    check: Callable[[Mapping[str, str]], Outcome],
    overlay: Mapping[str, str],
    unsafe: bool,
) -> Fixed:
    """Only the files in `entries` change, whatever they include."""
    allowed = {os.path.abspath(entry.path): entry.path for entry in entries}
    originals, texts = Workspace(overlay), dict[str, str]()
    applied: list[Finding] = []
    outcome = check(overlay)
    for _ in range(_MOST_ROUNDS):
        fixable: dict[str, list[Finding]] = {}
        for each in outcome.findings:
            path = allowed.get(os.path.abspath(each.path))
            if path and each.fix and (each.fix.safe or unsafe):
                fixable.setdefault(path, []).append(each)
        if not fixable:
            break
        for path, findings in fixable.items():
            file = SourceFile(path, texts[path]) if path in texts else originals.read(path)
            # A guess waits until the sure repairs are in, since they may make it needless.
            findings = [each for each in findings if each.fix and each.fix.safe] or findings
            repairs = {repair_in(file, each.fix): each for each in findings if each.fix}
            edits, _ = compatible_edits(repairs)
            chosen = set(edits)
            applied += [each for repair, each in repairs.items() if chosen.issuperset(repair.edits)]
            texts[path] = apply_edits(file.text, edits)
        outcome = check({**overlay, **texts})
    changes = [Change(path, originals.read(path).text, text) for path, text in texts.items()]
    return Fixed(outcome, [each for each in changes if each.before != each.after], applied)


def repair_in(file: SourceFile, fix: Fix) -> Repair:
    edits = (
        Edit(
            file.offset(each.line, each.column),
            file.offset(each.end_line, each.end_column),
            each.text,
        )
        for each in fix.edits
    )
    return Repair(fix.message, tuple(edits), fix.safe)
