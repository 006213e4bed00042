"""Reads the numbered names that release 0.1 gave programs, which stored files may still have."""

import re

from shadertool.fixes.fixed_source import FixedSource
from shadertool.project.naming import numbered_names
from shadertool.project.pairing import pair_within
from shadertool.project.program import Program


def is_numbered(name: str) -> bool:
    return bool(re.search(r"-\d+\Z", name))


def names_in_release_0_1(fixed: FixedSource, program: Program) -> list[str]:
    """Release 0.1 did not ask the script which stages go together, and numbered its own pairs."""
    own = program.shaders[-1].snippet
    if own.kind == "file" or own.tab:
        return []
    loaded = {shader.snippet: shader.code for shader in fixed.loaded.shaders}
    codes = {each: loaded[each] for each in own.container.snippets if each in loaded}
    names = numbered_names(pair_within(own.container, codes))
    stages = [shader.snippet for shader in program.shaders]
    same_pair = [name for pair, name in names.items() if pair.snippets == stages]
    return same_pair or [name for pair, name in names.items() if pair.snippets[-1] is own]
