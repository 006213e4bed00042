"""Desktop GLSL computes everything at full precision, whatever its qualifiers say."""

from collections.abc import Iterator

from shadertool.glsl.dialects.types import TYPES_300
from shadertool.source.text import Edit
from shadertool.transform.working_copy import WorkingCopy


def add_precisions(copy: WorkingCopy) -> Iterator[Edit]:
    types = ["float", "int"] if copy.stage == "fragment" else []
    types += [name for name, each in TYPES_300.items() if each.has_sampler and _uses(copy, name)]
    if types:
        yield Edit(0, 0, copy.render("precisions.glsl", types=types))
    if "highp" in copy.dialect.keywords:
        yield from copy.lexed.respelling(dict.fromkeys(("lowp", "mediump"), "highp"), ("define",))


def _uses(copy: WorkingCopy, type: str) -> bool:
    return type in copy.lexed.words and type in copy.dialect.types
