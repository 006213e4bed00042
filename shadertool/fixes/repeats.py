"""Makes one finding of paste damage that is the same all through a file."""

from collections import defaultdict

from shadertool.source.finding import Finding, Related

_REPEATING_RULES = ("pasted-character", "pasted-entity")
_MOST_APART = 10  # of one visible character; each is worth a look, unlike each space
_PLACES_SHOWN = 2


def merge_repeats(findings: list[Finding]) -> list[Finding]:
    """The first of each kind stands for the others, and its fix repairs them all."""
    kinds: dict[tuple[object, ...], list[Finding]] = defaultdict(list)
    for each in findings:
        if each.rule in _REPEATING_RULES and each.fix and not each.other_fixes:
            kind = (each.path, each.severity, each.message, each.hint, *each.fix[:2])
            kinds[kind].append(each)
    merged: dict[int, Finding | None] = {}
    for first, *others in kinds.values():
        assert first.fix
        is_blank = not first.fix.edits[0].text.strip()
        if others and (is_blank or len(others) >= _MOST_APART):
            edits = {edit: None for e in (first, *others) if e.fix for edit in e.fix.edits}
            merged |= dict.fromkeys(map(id, others))
            merged[id(first)] = first._replace(
                message=f"{first.message}; the file has {len(others)} more like it",
                fix=first.fix._replace(edits=tuple(edits)),
                related=tuple(Related(*each[:5], "and here") for each in others[:_PLACES_SHOWN]),
            )
    return [kept for each in findings if (kept := merged.get(id(each), each))]
