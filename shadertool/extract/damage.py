"""Reports and undoes paste damage in the page or script around a shader."""

from collections.abc import Iterable

from shadertool.text import typography
from shadertool.text.diagnostic import Diagnostic, repair_of
from shadertool.text.excerpt import Excerpt
from shadertool.text.source import Edit


def undo(
    excerpt: Excerpt, faults: Iterable[list[Edit]], hint: str, damage: list[Diagnostic]
) -> Excerpt:
    """Each fault is the edits that belong together, such as the two quotes of a string."""
    everything = []
    for edits in faults:
        start, end, plain = edits[0]
        written = excerpt.text[start:end]
        rule, message = "pasted-character", typography.describe(written[0], plain)
        if written.isascii():
            rule, message = "pasted-entity", f"this is the HTML spelling of `{plain}`"
        title = typography.instruction(plain) + (" on both sides" if len(edits) > 1 else "")
        repair = repair_of(title, *(excerpt.edit(*edit) for edit in edits), safe=True)
        damage.append(Diagnostic(rule, message, excerpt.span(start, end), hint, repair))
        everything += edits
    return excerpt.rewritten(everything) if everything else excerpt
