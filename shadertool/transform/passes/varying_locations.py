"""Without an extension, the targets join the stages by name, and never by location."""

from collections.abc import Iterator

from shadertool.glsl.nodes import Variable
from shadertool.source.text import Edit
from shadertool.transform.working_copy import WorkingCopy


def name_varyings_alike(copy: WorkingCopy) -> Iterator[Edit]:
    """The vertex stage goes first, and keeps its name if the fragment stage can take that."""
    theirs = _by_location(copy.partner) if copy.partner else {}
    for variant in copy.variants:
        for variable in variant.model.interface.varyings.values():
            if variable.location is None:
                continue
            if not copy.partner:
                note = "its varyings are now joined to the other stage by name, not by location"
                copy.notes.append(note)
            elif variable.location in theirs:
                name = _joint_name(copy, copy.partner, variable, theirs[variable.location])
                if name != variable.name:
                    yield from (
                        copy.replaced(variant, at, at, name) for at in (variable.at, *variable.uses)
                    )


def _by_location(copy: WorkingCopy) -> dict[int | None, str]:
    varyings = (each.model.interface.varyings for each in reversed(copy.variants))
    return {each.location: name for found in varyings for name, each in found.items()}


def _joint_name(copy: WorkingCopy, partner: WorkingCopy, variable: Variable, theirs: str) -> str:
    if copy.stage == "fragment" or theirs == variable.name:
        return theirs
    if variable.name not in partner.lexed.words:
        return variable.name
    return theirs if theirs not in copy.lexed.words else copy.namer.fresh(f"v_{theirs.strip('_')}")
