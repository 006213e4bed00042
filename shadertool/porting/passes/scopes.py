"""Rules of scope and declaration that changed."""

from collections.abc import Iterator

from shadertool.porting.work import Work
from shadertool.syntax import nodes as n
from shadertool.text.source import Edit


def open_inner_scopes(work: Work) -> Iterator[Edit]:
    """A function's body now shares its scope with the parameters, so it cannot redeclare one."""
    for run in work.runs:
        texts = run.model.texts
        for routine in run.model.routines:
            node = routine.definition
            if not (node and node.body and node.parameters):
                continue
            parameters = {texts[each.declarator.at] for each in node.parameters if each.declarator}
            declarations = [
                each for each in node.body.statements if isinstance(each, n.Declaration)
            ]
            names = [d.at for each in declarations for d in each.declarators]
            names += filter(None, (each.type.struct_name for each in declarations))
            if any(texts[at] in parameters for at in names):
                opening, closing = work.end(run, node.body.first), work.start(run, node.body.last)
                yield Edit(opening, opening, " {")
                yield Edit(closing, closing, "} ")


def separate_result_structs(work: Work) -> Iterator[Edit]:
    """A struct can no longer be defined in a function's return type."""
    for run in work.runs:
        for node in run.model.tree:
            if isinstance(node, n.Function) and node.result.struct_name is not None:
                end = work.end(run, node.result.last)
                yield Edit(end, end, f"; {run.model.texts[node.result.struct_name]}")
