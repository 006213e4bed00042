"""Reads a file's programs for porting or drawing, as they are or with their safe fixes."""

import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from shadertool.errors import InputError
from shadertool.fixes.rounds import fix_in_rounds
from shadertool.fixes.safety import load_vetted
from shadertool.glsl import paste
from shadertool.hosts.options import Options
from shadertool.project.batch import read_group
from shadertool.project.loading import Loaded
from shadertool.project.program import Program
from shadertool.project.walking import Entry
from shadertool.source.files import Workspace
from shadertool.source.finding import Finding, finding_of


class FixedSource(NamedTuple):
    """A file's programs, as they are after its safe fixes."""

    entry: Entry
    loaded: Loaded
    wanted: dict[str, Entry]  # the entry, and its sibling if that was asked for too
    fixes: list[Finding]
    originals: dict[str, str]  # the text of each fixed file, as it is stored
    workspace: Workspace
    repair: bool = True  # whether fixes were allowed

    def obstacles(self, program: Program) -> list[Finding]:
        """What prevents a port: errors, and damage that is left in a branch that is off."""
        guessed = [
            finding_of(each)
            for shader in program.shaders
            for each in shader.diagnostics
            if each.rule in paste.RULES and each.severity != "error"
        ]
        return self.errors(program) + guessed

    def errors(self, program: Program) -> list[Finding]:
        """What prevents drawing."""
        found = [s.snippet.located(each) for s in program.shaders for each in s.errors]
        return list(map(finding_of, dict.fromkeys([*found, *(program.link_errors or ())])))

    @property
    def refusals(self) -> list[Finding]:
        return [finding_of(each) for each in self.loaded.loose if each.rule == "limit-exceeded"]

    @property
    def programs(self) -> list[Program]:
        """Libraries and snippets are no programs, and are left out."""
        found = []
        for program in self.loaded.programs:
            whole = program.keeping(lambda shader: not shader.is_library)
            if any(shader.file.path in self.wanted for shader in whole.shaders):
                found.append(whole)
        return found


def load_fixed_group(
    group: list[Entry],
    options: Mapping[str, Options],
    overlay: Mapping[str, str],
    repair: bool = True,
) -> Iterator[FixedSource | InputError]:
    def read(entry: Entry) -> FixedSource:
        return load_fixed(entry, options[entry.path], overlay, repair)

    for found in read_group(group, Workspace(overlay), read, lambda fixed: fixed.loaded.sibling):
        if isinstance(found, InputError):
            yield found
            continue
        fixed, sibling = found
        if sibling:
            fixed.wanted[sibling.path] = sibling
        yield fixed


def load_fixed(
    entry: Entry, options: Options, overlay: Mapping[str, str], repair: bool = True
) -> FixedSource:
    def analyse(texts: Mapping[str, str]) -> tuple[tuple[Loaded, Workspace], list[Finding]]:
        workspace = Workspace(texts)
        loaded = load_vetted(entry.path, workspace, options._replace(as_written=True))
        found = [*loaded.loose, *(each for shader in loaded.shaders for each in shader.diagnostics)]
        return (loaded, workspace), [finding_of(each) for each in found if each.fix and repair]

    (loaded, workspace), changes, applied = fix_in_rounds(analyse, overlay, unsafe=False)
    originals = {os.path.abspath(each.path): each.before or "" for each in changes}
    return FixedSource(entry, loaded, {entry.path: entry}, applied, originals, workspace, repair)
