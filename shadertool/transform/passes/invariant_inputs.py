"""`invariant` in a fragment shader."""

from collections.abc import Iterator

from shadertool.source.text import Edit
from shadertool.transform.working_copy import WorkingCopy


def remove_invariant_inputs(copy: WorkingCopy) -> Iterator[Edit]:
    """300 es allows it on outputs only. In 330 a varying keeps it, since the stages must agree."""
    lexed, tokens = copy.lexed, copy.lexed.tokens
    if copy.stage != "fragment" or "invariant" not in lexed.words:
        return
    pragmas = [
        d for d in lexed.directives if d.name == "pragma" and "invariant" in lexed.arguments(d)
    ]
    yield from map(copy.without, pragmas)
    for at, text in enumerate(tokens[:-2]):
        if text != "invariant" or tokens[at + 1] == "(":
            continue
        if tokens[at + 1] in copy.dialect.keywords:
            if copy.target == "300es":
                yield Edit(lexed.starts[at], lexed.starts[at + 1], "")
        elif tokens[at + 2] in ";," and (
            copy.target == "300es" or tokens[at + 1].startswith("gl_")
        ):
            yield copy.removal(lexed.starts[at], lexed.ends[tokens.index(";", at)])
