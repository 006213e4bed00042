"""WebGL 2 refuses a void operand of `?:` or the comma."""

from collections.abc import Iterator

from shadertool.glsl import nodes as n
from shadertool.glsl.dialects.types import VOID
from shadertool.glsl.nodes import UserFunction, Variable
from shadertool.glsl.variants import Variant
from shadertool.source.text import Edit
from shadertool.transform.placing import before
from shadertool.transform.working_copy import WorkingCopy


def remove_void_operands(copy: WorkingCopy) -> Iterator[Edit]:
    """Each such call goes through a new function that gives a value."""
    wrapped: set[str] = set()
    for variant in copy.variants:
        model = variant.model
        nodes: list[n.Expression] = [*model.ternaries, *model.sequences]
        operands = [n.ungrouped(each) for node in nodes for each in n.operands(node)]
        for call in sorted(
            (each for each in operands if each.type is VOID), key=lambda each: each.at
        ):
            callee = call.callee
            if isinstance(callee, UserFunction):
                name = copy.namer.fresh(f"call_{callee.name.strip('_')}")
                yield Edit(copy.start(variant, call.at), copy.end(variant, call.at), name)
                if str(callee) not in wrapped:
                    wrapped.add(str(callee))
                    yield _wrapper(copy, variant, callee, name, call.at)


def _wrapper(copy: WorkingCopy, variant: Variant, callee: UserFunction, name: str, at: int) -> Edit:
    caller = next(node for node in variant.model.tree if node.first <= at <= node.last)
    arguments = [copy.namer.fresh(f"argument{number}") for number in range(len(callee.parameters))]
    parameters = list(map(parameter_declaration, callee.parameters, arguments))
    text = copy.render(
        "void_call.glsl", name=name, callee=callee.name, parameters=parameters, arguments=arguments
    )
    return before(copy, copy.start(variant, caller.first), text)


def parameter_declaration(parameter: Variable, name: str) -> str:
    type = parameter.type
    words = [parameter.storage, parameter.precision or "", type.item.name, name]
    size = f"[{type.length}]" if type.base == "array" else ""
    return " ".join(filter(None, words)) + size
