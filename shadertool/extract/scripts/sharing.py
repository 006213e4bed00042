"""Finds the constants whose text goes into a shader and is also used for something else."""

import re
from collections.abc import Container

from shadertool.formats.conventions import Conventions
from shadertool.js.scopes import Scopes
from shadertool.js.script_tree import text_of
from shadertool.js.texts import Splice, joined
from shadertool.source.text import Span

# A directive, or the end of a statement or block. A lone value reads differently in each place.
_WHOLE_LINES = re.compile(r"(?m)^[ \t]*#[ \t]*[a-z]+\b|[;}][^\S\n]*(?://.*)?$")


def shared_spans(
    scopes: Scopes, splices: list[Splice], conventions: Conventions, globals_in_use: Container[str]
) -> list[Span]:
    """`splices` are the uses that shaders make. `globals_in_use` are the names in other scripts."""
    by_value: dict[int, list[Splice]] = {}
    for splice in splices:
        by_value.setdefault(splice.value.id, []).append(splice)
    ranges: set[tuple[int, int]] = set()
    for uses in by_value.values():
        is_a_shader = conventions.entry_point.search(joined(uses[0].segments))
        if not is_a_shader and _is_shared(scopes, uses, globals_in_use):
            ranges.update((each.start, each.end) for each in uses[0].segments if each.escape)
    return [scopes.script.excerpt.span(start, end) for start, end in sorted(ranges)]


def _is_shared(scopes: Scopes, uses: list[Splice], globals_in_use: Container[str]) -> bool:
    if len(uses) > 1 and not _WHOLE_LINES.search(joined(uses[0].segments)):
        return True
    script, name, scope = scopes.script, text_of(uses[0].use), scopes.scope_of(uses[0].use)
    above = script.above(uses[0].value)
    declarator, _, statement = (next(above, script.root) for _ in range(3))
    if statement.type == "export_statement" or (scope == script.root and name in globals_in_use):
        return True
    in_shaders = {splice.use for splice in uses}
    return any(
        each not in in_shaders and script.parent(each) != declarator
        for each in scopes.mentions(name, scope)
    )
