"""330 allows a precision on numbers only, and strict drivers hold to that."""

from collections.abc import Iterator

from shadertool.source.text import Edit
from shadertool.transform.working_copy import WorkingCopy


def remove_sampler_precisions(copy: WorkingCopy) -> Iterator[Edit]:
    lexed, types = copy.lexed, copy.dialect.types
    samplers = {word for word in lexed.words & types.keys() if types[word].has_sampler}
    for at in filter(lexed.has_precision, lexed.places_of(samplers) if samplers else ()):
        if lexed.before(at - 1) != "precision":
            yield copy.removal(lexed.starts[at - 1], lexed.ends[at - 1])
        elif lexed.after(at) == ";":
            yield copy.removal(lexed.starts[at - 2], lexed.ends[at + 1])
