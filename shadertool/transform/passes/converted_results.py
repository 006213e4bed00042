"""Desktop GLSL also converts what an `out int` parameter hands back to a float variable."""

from collections.abc import Iterator

from shadertool.glsl import nodes as n
from shadertool.glsl.nodes import UserFunction, Variable
from shadertool.source.text import Edit
from shadertool.transform.passes.void_operands import parameter_declaration
from shadertool.transform.placing import before
from shadertool.transform.working_copy import WorkingCopy


def convert_out_arguments(copy: WorkingCopy) -> Iterator[Edit]:
    """Each such call goes through a new function, which has a variable of the parameter's type."""
    starts: dict[str, int] = {}  # of the first function that needs each
    for variant in copy.variants:
        for call in variant.model.calls.values():
            callee = call.callee
            if not isinstance(callee, UserFunction) or not any(_converted(call, callee)):
                continue
            name = copy.namer.fresh(f"converting_{callee.name.strip('_')}")
            yield copy.replaced(variant, call.at, call.at, name)
            caller = next(node for node in variant.model.tree if call.at <= node.last)
            wrapper, start = _wrapper(copy, call, callee, name), copy.start(variant, caller.first)
            starts[wrapper] = min(start, starts.get(wrapper, start))
    yield from (before(copy, start, wrapper) for wrapper, start in starts.items())


def _converted(call: n.Call, callee: UserFunction) -> list[bool]:
    pairs = zip(call.arguments, callee.parameters, strict=True)
    return [each.storage == "out" and argument.type is not each.type for argument, each in pairs]


def _wrapper(copy: WorkingCopy, call: n.Call, callee: UserFunction, name: str) -> str:
    parameters, arguments, results = [], [], []
    for at, is_converted in enumerate(_converted(call, callee)):
        parameter, outer = callee.parameters[at], copy.namer.fresh(f"argument{at}")
        arguments.append(copy.namer.fresh(f"whole{at}") if is_converted else outer)
        if is_converted:
            given = call.arguments[at].type
            results.append((parameter.type, arguments[-1], given, outer))
            parameter = Variable(outer, given, "out", None, -1, -1)
        parameters.append(parameter_declaration(parameter, outer))
    return copy.render(
        "converted_results.glsl",
        name=name,
        callee=callee,
        parameters=parameters,
        arguments=arguments,
        results=results,
        value=copy.namer.fresh("returned"),
    )
