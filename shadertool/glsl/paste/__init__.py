"""Finds what pasting does to GLSL and undoes it in memory, so that the errors behind it show.

The fixes are only proposals. `shadertool.fixes.safety` decides which of them are safe.
"""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from shadertool.glsl.preprocess.lexer import without_comments
from shadertool.source.diagnostic import Diagnostic, fix_of
from shadertool.source.excerpt import Excerpt

if TYPE_CHECKING:
    from shadertool.glsl.paste.pasted import PasteDamage

Finder = Callable[[str], Iterator["PasteDamage"]]
RULES = frozenset(("pasted-character", "pasted-entity", "pasted-line-numbers"))
_MAY_BE_ENTITY = re.compile(r"&#?\w+;")
_STARTS_WITH_DIGIT = re.compile(r"\s*[0-9]")


def _is_plain(text: str) -> bool:
    return text.isascii() and not _MAY_BE_ENTITY.search(text)


def undone(excerpt: Excerpt) -> tuple[Excerpt, list[Diagnostic]]:
    """The text in its likeliest reading, and one diagnostic for each thing that was undone."""
    text = excerpt.text
    if not _STARTS_WITH_DIGIT.match(text) and (
        _is_plain(text) or _is_plain(without_comments(text))
    ):
        return excerpt, []
    from shadertool.glsl.paste import characters, entities, invisible, line_numbers, operators
    from shadertool.glsl.paste.switched_off import with_code_switched_on

    finders = [each.find for each in (entities, characters, invisible, operators)]
    excerpt, live = _undo(excerpt, [line_numbers.find, *finders], str)
    if not live or "#" not in excerpt.text:
        return excerpt, live
    # The code under `#if 0` was pasted with the rest, and may be switched on one day.
    excerpt, switched_off = _undo(excerpt, finders, with_code_switched_on)
    return excerpt, live + switched_off


def _undo(
    excerpt: Excerpt, finders: list[Finder], view: Callable[[str], str]
) -> tuple[Excerpt, list[Diagnostic]]:
    """Each finder reads a view of the text, as those before it left that."""
    diagnostics = []
    for find in finders:
        found = list(find(view(excerpt.text)))
        for rule, message, hint, start, end, readings in found:
            proposed = [
                fix_of(title, *(excerpt.edit(*edit) for edit in edits), safe=not is_guess)
                for title, edits, is_guess in readings
            ]
            fixes = [each for each in proposed if each]
            if len(fixes) < len(proposed):  # the one that cannot be written may be the right one
                fixes = [each._replace(safe=False) for each in fixes]
            first = fixes[0] if fixes else None
            diagnostic = Diagnostic(rule, message, excerpt.span(start, end), hint, first)
            diagnostics.append(diagnostic._replace(other_fixes=tuple(fixes[1:])))
        if found:
            excerpt = excerpt.rewritten(edit for each in found for edit in each.readings[0].edits)
    return excerpt, diagnostics
