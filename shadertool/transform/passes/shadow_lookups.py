"""`shadow2D` and its kin give a vec4, and `texture` gives a float for the same sampler."""

from collections.abc import Iterator

from shadertool.glsl import nodes as n
from shadertool.glsl.dialects.builtins import Signature
from shadertool.source.text import Edit
from shadertool.transform.working_copy import WorkingCopy


def widen_shadow_lookups(copy: WorkingCopy) -> Iterator[Edit]:
    """OpenGL's default has the result in red, green and blue, and 1 in alpha."""
    for variant in copy.variants:
        for call in variant.model.calls.values():
            if not (call.name.startswith("shadow") and isinstance(call.callee, Signature)):
                continue
            parent = variant.model.parent_of(call)
            if isinstance(parent, n.Member) and parent.name in set("rgbxyzstp"):
                yield copy.replaced(variant, parent.at - 1, parent.at, "")
            else:
                start, end = copy.start(variant, call.at), copy.end(variant, call.last)
                yield from (Edit(start, start, "vec4(vec3("), Edit(end, end, "), 1.0)"))
