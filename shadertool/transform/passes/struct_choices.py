"""WebGL refuses `?:` between structs."""

from collections.abc import Iterator

from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import GLOBAL
from shadertool.source.text import Edit
from shadertool.transform.placing import lines_after
from shadertool.transform.working_copy import WorkingCopy


def remove_struct_choices(copy: WorkingCopy) -> Iterator[Edit]:
    """One in each round becomes a call. That works out both sides, so neither may have effects."""
    for variant in copy.variants:
        model = variant.model
        structs = {each.type: each.at for each in model.structs if each.depth <= GLOBAL}
        for node in model.ternaries:
            if node.type not in structs or any(map(_may_have_effects, (node.then, node.otherwise))):
                continue
            name = copy.namer.fresh(f"choose_{node.type.name.strip('_')}")
            if name not in copy.lexed.words:
                declaration = next(each for each in model.tree if structs[node.type] <= each.last)
                text = copy.render("struct_choice.glsl", name=name, type=node.type).strip()
                yield lines_after(copy, copy.end(variant, declaration.last), [text], "")
            start, end = (
                copy.start(variant, n.first_token(node)),
                copy.end(variant, n.last_token(node)),
            )
            operands = ", ".join(copy.source(variant, each) for each in n.operands(node))
            yield Edit(start, end, f"{name}({operands})")
            return


def _may_have_effects(node: n.Expression) -> bool:
    return any(
        isinstance(each, n.Assign)
        or each.operator in ("++", "--")
        or each.name == "modf"
        or isinstance(each.callee, n.UserFunction)
        for each in n.subexpressions(node)
    )
