"""330 allows a precision on numbers only, and strict drivers hold to that."""

from collections.abc import Iterator

from shadertool.glsl.dialects.words import PRECISIONS
from shadertool.source.text import Edit
from shadertool.transform.working_copy import WorkingCopy


def remove_sampler_precisions(copy: WorkingCopy) -> Iterator[Edit]:
    lexed, types = copy.lexed, copy.dialect.types
    samplers = {word for word in lexed.words & types.keys() if types[word].has_sampler}
    if not samplers:
        return
    for at, text in enumerate(lexed.tokens):
        if text not in samplers or lexed.tokens[at - 1] not in PRECISIONS:
            continue
        if lexed.tokens[at - 2] != "precision":
            yield copy.removal(lexed.starts[at - 1], lexed.ends[at - 1])
        elif lexed.tokens[at + 1 : at + 2] == [";"]:
            yield copy.removal(lexed.starts[at - 2], lexed.ends[at + 1])
