"""After ES 1.00 a comma gives no constant, and may not have an array beside it."""

from collections.abc import Iterator

from shadertool.glsl import nodes as n
from shadertool.glsl.check.constants import fold
from shadertool.source.text import Edit
from shadertool.transform.working_copy import WorkingCopy


def remove_constant_sequences(copy: WorkingCopy) -> Iterator[Edit]:
    """The left operand goes, since it has no effect."""
    cuts = set()
    for variant in copy.variants:
        for node in variant.model.sequences:
            left = n.ungrouped(node.left)
            is_array = left.type.has_array and isinstance(left, n.Name)
            if is_array or fold(variant.model, node):
                start, end = (
                    copy.start(variant, n.first_token(each)) for each in (node, node.right)
                )
                cuts.add((start, end))
    for start, end in cuts:
        if not any(a <= start and end <= b and (a, b) != (start, end) for a, b in cuts):
            yield Edit(start, end, "")
