"""A struct can no longer be defined in a function's return type."""

from collections.abc import Iterator

from shadertool.porting.registry import rewrite
from shadertool.porting.work import Work
from shadertool.syntax import nodes as n
from shadertool.text.source import Edit


@rewrite(30)
def separate_result_structs(work: Work) -> Iterator[Edit]:
    for run in work.runs:
        for node in run.model.tree:
            if isinstance(node, n.Function) and node.result.struct_name is not None:
                end = work.end(run, node.result.last)
                yield Edit(end, end, f"; {run.model.texts[node.result.struct_name]}")
