"""`packHalf2x16` and its kin came to desktop GLSL only after 3.30."""

from collections.abc import Iterator

from shadertool.errors import ShaderError
from shadertool.glsl import nodes as n
from shadertool.glsl.variants import Variant
from shadertool.source.text import Edit
from shadertool.transform.placing import below_declarations, first_use, whole_lines
from shadertool.transform.working_copy import WorkingCopy

_FUNCTIONS = [
    f"{verb}{kind}2x16" for kind in ("Snorm", "Unorm", "Half") for verb in ("pack", "unpack")
]


def replace_packing_functions(copy: WorkingCopy) -> Iterator[Edit]:
    used = [name for name in _FUNCTIONS if name in copy.lexed.words]
    if not used or used[0] not in copy.dialect.functions(copy.stage):
        return
    for variant in copy.variants:
        for at in _calls_in_constants(variant):
            span = variant.stream.span(at)
            raise ShaderError(
                f"`{variant.model.tokens[at]}` on line {span.line} gives a"
                " constant, which nothing in GLSL 3.30 can; write its value there instead"
            )
    names = {name: copy.namer.fresh(name + "_") for name in used}
    at = below_declarations(copy, first_use(copy, names))
    yield whole_lines(copy, at, copy.render("packing.glsl", names=names))
    yield from copy.lexed.respelling(names)


def _calls_in_constants(variant: Variant) -> Iterator[int]:
    """The calls that stand where a function of the shader's own may not."""
    model = variant.model
    values = [
        variable.declarator.initializer
        for variable in model.variables
        if variable.storage in ("const", "global") and variable.declarator
    ]
    for value in filter(None, values):
        for node in n.subexpressions(value):
            if isinstance(node, n.Call) and node.name in _FUNCTIONS:
                yield node.at
