"""Reads a file's programs for porting or drawing, with the safe repairs made in memory."""

import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from shadertool.discovery import Entry, is_worth_reading
from shadertool.errors import InputError
from shadertool.program.loading import Unit, load
from shadertool.program.options import Options
from shadertool.program.shader import Program
from shadertool.text.diagnostic import Diagnostic, Repair, compatible_edits
from shadertool.text.files import Workspace
from shadertool.text.finding import Finding, finding_of
from shadertool.text.source import SourceFile, apply_edits

_MOST_ROUNDS = 20


class Prepared(NamedTuple):
    entry: Entry
    unit: Unit
    wanted: dict[str, Entry]  # the entry, and its sibling if that was asked for too
    repairs: list[Finding]
    originals: dict[str, str]  # the text of each repaired file, as it is stored
    workspace: Workspace

    def faults(self, program: Program) -> list[Finding]:
        found = [each for shader in program.shaders for each in shader.errors]
        return list(map(finding_of, dict.fromkeys(found + self.unit.links.get(program, []))))

    @property
    def refusals(self) -> list[Finding]:
        return [finding_of(each) for each in self.unit.loose if each.rule == "limit-exceeded"]

    @property
    def programs(self) -> list[Program]:
        """Without libraries and snippets, which are no programs."""
        found = []
        for program in self.unit.programs:
            whole = [
                s if s and not s.is_library else None for s in (program.vertex, program.fragment)
            ]
            if any(shader and shader.file.path in self.wanted for shader in whole):
                found.append(Program(program.name, *whole))
        return found


def prepare_group(
    group: list[Entry], options: Mapping[str, Options], overlay: Mapping[str, str]
) -> Iterator[Prepared | InputError]:
    waiting = {entry.path: entry for entry in group}
    while waiting:
        entry = waiting.pop(next(iter(waiting)))
        try:
            if is_worth_reading(entry, Workspace(overlay)):
                prepared = prepare(entry, options[entry.path], overlay)
                sibling = prepared.unit.sibling
                if sibling and sibling.path in waiting:
                    prepared.wanted[sibling.path] = waiting.pop(sibling.path)
                yield prepared
        except InputError as error:
            yield error


def prepare(entry: Entry, options: Options, overlay: Mapping[str, str]) -> Prepared:
    texts, originals, applied = dict(overlay), dict[str, str](), list[Finding]()
    for _ in range(_MOST_ROUNDS):
        workspace = Workspace(texts)
        unit = load(entry.path, workspace, options)
        repairable: dict[SourceFile, dict[Repair, Diagnostic]] = {}
        for each in [*unit.loose, *(d for shader in unit.shaders for d in shader.diagnostics)]:
            if each.repair and each.repair.safe:
                repairable.setdefault(each.span.file, {})[each.repair] = each
        if not repairable:
            break
        for file, repairs in repairable.items():
            edits = compatible_edits(repairs)[0]
            chosen = set(edits)
            applied += [
                finding_of(d) for repair, d in repairs.items() if chosen.issuperset(repair.edits)
            ]
            originals.setdefault(os.path.abspath(file.path), file.text)
            texts[file.path] = apply_edits(file.text, edits)
    return Prepared(entry, unit, {entry.path: entry}, applied, originals, workspace)
