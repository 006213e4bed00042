"""Reports and undoes paste damage in the page or script around a shader."""

from collections.abc import Sequence
from typing import NamedTuple

from shadertool.source import typography
from shadertool.source.diagnostic import Diagnostic, Fix, fix_of
from shadertool.source.excerpt import Excerpt
from shadertool.source.text import Edit


class MarkupDamage(NamedTuple):
    """The edits that belong together, such as the two quotes of a string."""

    edits: list[Edit]
    effect: str  # what it does to the page
    doubt: str = ""  # why the fix is not safe, if it is not
    other_reading: Sequence[Edit] = ()


def undo(excerpt: Excerpt, pasted: list[MarkupDamage], diagnostics: list[Diagnostic]) -> Excerpt:
    """The text without its damage. One diagnostic for each is added to `diagnostics`."""
    diagnostics += [_diagnostic(excerpt, each) for each in pasted]
    if not pasted:
        return excerpt
    return excerpt.rewritten(edit for each in pasted for edit in each.edits)


def _diagnostic(excerpt: Excerpt, pasted: MarkupDamage) -> Diagnostic:
    start, end, plain = pasted.edits[0]
    written = excerpt.text[start:end]
    if plain.isspace():
        plain = plain[0]
    if written.isascii():
        rule, message = "pasted-entity", f"this is the HTML spelling of `{plain}`"
    else:
        rule, message = "pasted-character", typography.describe(written[0], plain)
    hint, other = pasted.effect, None
    if pasted.other_reading:
        other = _fix(excerpt, pasted.other_reading, safe=False)
    elif pasted.doubt:
        hint += f"; {pasted.doubt}"
    return Diagnostic(
        rule,
        message,
        excerpt.span(start, end),
        hint,
        _fix(excerpt, pasted.edits, safe=not (pasted.doubt or pasted.other_reading)),
        other_fixes=(other,) if other else (),
    )


def _fix(excerpt: Excerpt, edits: Sequence[Edit], safe: bool) -> Fix | None:
    plain = edits[0].text
    title = typography.instruction(" " if plain.isspace() else plain)
    if plain == "`":
        title = "write a backtick"
    if len(edits) > 1:
        title += " on both sides"
    return fix_of(title, *(excerpt.edit(*edit) for edit in edits), safe=safe)
