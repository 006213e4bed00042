"""Whether working out an expression changes anything."""

from functools import cached_property

from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import GLOBAL, Model
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.types import ERROR, VOID
from shadertool.glsl.nodes import UserFunction, Variable


class Effects:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._of_functions: dict[UserFunction, bool] = {}

    @cached_property
    def _written_globals(self) -> list[Variable]:
        everything = (*self._model.builtins.values(), *self._model.variables)
        return [each for each in everything if each.writes and each.depth <= GLOBAL]

    def are_in(self, node: n.Expression) -> bool:
        """True also if a part of it is not understood."""
        waiting = [node]
        for node in waiting:
            if type(node) is n.Assign or node.type is ERROR:
                return True
            callee = node.callee
            if type(callee) is Signature:
                if callee.out_parameter is not None or callee.result is VOID:
                    return True
            elif type(callee) is UserFunction:
                if self._has_effect(callee):
                    return True
            elif node.operator in {"++", "--"}:
                return True
            if type(node) is not n.Name and type(node) is not n.FloatLiteral:
                waiting += n.operands(node)
        return False

    def _has_effect(self, function: UserFunction) -> bool:
        if function not in self._of_functions:
            self._of_functions[function] = True  # for a function that calls itself
            self._of_functions[function] = self._reaches_outside(function)
        return self._of_functions[function]

    def _reaches_outside(self, function: UserFunction) -> bool:
        model, node = self._model, function.definition
        # One that returns nothing is there for its effects, even if an `#if` has removed them.
        if not (node and node.body and node.body.statements) or function.result is VOID:
            return True
        if any(each.storage in ("out", "inout") for each in function.parameters):
            return True
        if any(e.keyword == "discard" and node.first < e.first < node.last for e in model.jumps):
            return True
        for variable in self._written_globals:
            if any(node.first < write.at < node.last for write in variable.writes):
                return True
        return any(self._has_effect(callee) for _, callee in function.calls)
