"""`attribute` and `varying` become `in` and `out`."""

from collections.abc import Iterator

from shadertool.glsl.dialects.types import TYPES
from shadertool.glsl.dialects.words import PRECISIONS
from shadertool.source.text import Edit
from shadertool.transform.working_copy import WorkingCopy


def remove_attribute_and_varying(copy: WorkingCopy) -> Iterator[Edit]:
    tokens, location = copy.lexed.tokens, 0
    if copy.lexed.words.isdisjoint(("attribute", "varying")):
        return
    for at, text in enumerate(tokens):
        if text == "varying":
            yield copy.respelt(at, "out" if copy.stage == "vertex" else "in")
        elif text == "attribute":
            following = [word for word in tokens[at + 1 : at + 40] if word not in PRECISIONS]
            kind, name, *rest = [*following, "", ";"]
            new = copy.render(
                "attribute.glsl", name=copy.renames.get(name, name), location=location
            )
            yield copy.respelt(at, new.strip())
            columns = TYPES[kind].length if kind in TYPES and TYPES[kind].is_matrix else 1
            location += columns * (1 + rest[: [*rest, ";"].index(";")].count(","))
