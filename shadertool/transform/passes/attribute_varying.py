"""`attribute` and `varying` become `in` and `out`."""

from collections.abc import Iterator

from shadertool.glsl.dialects.types import TYPES
from shadertool.glsl.dialects.words import PRECISIONS
from shadertool.source.text import Edit
from shadertool.transform.working_copy import WorkingCopy


def remove_attribute_and_varying(copy: WorkingCopy) -> Iterator[Edit]:
    lexed, location = copy.lexed, 0
    yield from lexed.respelling({"varying": "out" if copy.stage == "vertex" else "in"})
    for at in lexed.places("attribute"):
        kind = at + 1 + (lexed.after(at) in PRECISIONS)
        name = lexed.after(kind)
        type = TYPES.get(lexed.tokens[kind]) if name else None
        new = copy.render("attribute.glsl", name=copy.renames.get(name, name), location=location)
        yield copy.respelt(at, new.strip())
        columns = type.length if type and type.is_matrix else 1
        location += columns * (1 + lexed.count(",", at, lexed.statement_end(at)))
