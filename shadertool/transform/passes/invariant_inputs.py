"""`invariant` in a fragment shader."""

from collections.abc import Iterator

from shadertool.source.text import Edit
from shadertool.transform.working_copy import WorkingCopy


def remove_invariant_inputs(copy: WorkingCopy) -> Iterator[Edit]:
    """300 es allows it on outputs only. In 330 a varying keeps it, since the stages must agree."""
    lexed, is_for_es = copy.lexed, copy.target == "300es"
    if copy.stage != "fragment":
        return
    pragmas = lexed.directives_named("pragma")
    yield from (copy.without(each) for each in pragmas if "invariant" in lexed.arguments(each))
    for at in lexed.places("invariant"):
        following = lexed.after(at)
        if following in copy.dialect.keywords:
            if is_for_es:
                yield Edit(lexed.starts[at], lexed.starts[at + 1], "")
        elif lexed.after(at + 1) in (";", ",") and (is_for_es or following.startswith("gl_")):
            yield copy.removal(lexed.starts[at], lexed.ends[lexed.statement_end(at)])
