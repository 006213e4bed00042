"""WGSL's parameters cannot be assigned to, and it has pointers in place of `out`."""

from shadertool.glsl import nodes as n
from shadertool.glsl.dialects.types import VOID
from shadertool.glsl.nodes import UserFunction, Variable
from shadertool.wgsl import facts, tree
from shadertool.wgsl.stage_tree import StageTree


def return_lone_outputs(stage: StageTree) -> None:
    """`void turn(inout vec2 p)` returns its `p`, and `turn(q)` becomes `q = turn(q)`."""
    outputs: dict[UserFunction, int] = {}
    for node in stage.functions:
        assert node.symbol
        outward = [at for at, v in enumerate(node.symbol.parameters) if v.storage in facts.OUTWARD]
        if node.symbol.result is VOID and len(outward) == 1:
            outputs[node.symbol] = outward[0]
    if not outputs:
        return
    for call in tree.expressions_in(stage.items):
        if (
            isinstance(call, n.Call)
            and isinstance(call.callee, UserFunction)
            and call.callee in outputs
        ):
            # The place will be worked out twice, and must be the same one each time.
            for index in facts.indices_of(call.arguments[outputs[call.callee]]):
                if stage.accesses.of(index).conflicts(stage.accesses.of(call)):
                    outputs.pop(call.callee, None)

    def rewrite(call: n.Expression) -> n.Expression:
        function = call.callee
        if (
            not isinstance(call, n.Call)
            or not isinstance(function, UserFunction)
            or function not in outputs
        ):
            return call
        arguments = list(call.arguments)
        target = arguments[at := outputs[function]]
        if function.parameters[at].storage == "out":
            del arguments[at]
        new = tree.call(call.name, target.type, *arguments)
        new.callee = function
        return tree.assign(target, new)

    stage.rewrite(rewrite)
    for function, at in outputs.items():
        _return_parameter(function, function.parameters[at])


def _return_parameter(function: UserFunction, output: Variable) -> None:
    assert function.definition
    body = tree.body_of(function.definition)
    function.result = output.type
    if not (body and tree.is_jump(body[-1], "return")):
        body.append(tree.final_return(function.definition))
    for each in tree.statements_in(body):
        if isinstance(each, n.Jump) and each.keyword == "return":
            each.value = tree.name_of(output)
    if output.storage == "out":
        function.parameters.remove(output)
        body.insert(0, tree.declare(output))
    output.storage = "in" if output.storage == "inout" else "local"


def copy_assigned_parameters(stage: StageTree) -> None:
    for node in stage.functions:
        assert node.symbol
        parameters, assigned, copies = node.symbol.parameters, facts.assigned_in([node]), []
        for at, each in enumerate(parameters):
            if each.storage == "in" and each in assigned:
                parameters[at] = tree.local(f"{each.name.rstrip('_')}_in", each.type, "in")
                each.storage = "local"
                copies.append(tree.declare(each, tree.name_of(parameters[at])))
        tree.body_of(node)[:0] = copies


def zero_unset_values(stage: StageTree) -> None:
    """WebGL starts a variable at zero, also an `out` parameter.

    A pointer would show what the caller had there. And although WGSL promises zero for a `var`,
    Chromium can keep its value from one round of a loop to the next.
    """
    unset = stage.flow.unfinished.union(stage.flow.unset_reads)
    for node in stage.functions:
        assert node.symbol
        for each in n.substatements(node):
            if isinstance(each, n.Declaration) and (variable := tree.declared(each)) in unset:
                assert variable
                (declarator,) = each.declarators
                declarator.initializer = declarator.initializer or tree.zero(variable.type)
        for parameter in reversed(node.symbol.parameters):
            if parameter.storage == "out" and parameter in unset:
                zeroing = tree.assign(tree.name_of(parameter), tree.zero(parameter.type))
                tree.body_of(node).insert(0, tree.run(zeroing))
