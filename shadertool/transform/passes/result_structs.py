"""A struct can no longer be defined in a function's return type."""

from collections.abc import Iterator

from shadertool.glsl import nodes as n
from shadertool.source.text import Edit
from shadertool.transform.working_copy import WorkingCopy


def remove_result_structs(copy: WorkingCopy) -> Iterator[Edit]:
    for variant in copy.variants:
        for node in variant.model.tree:
            if isinstance(node, n.Function) and node.result.struct_name is not None:
                end = copy.end(variant, node.result.last)
                yield Edit(end, end, f"; {node.result.struct_name[1]}")
