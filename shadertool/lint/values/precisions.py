"""The precision that an expression is worked out in: the highest among its operands."""

from typing import NamedTuple

from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import Model
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.words import PRECISIONS
from shadertool.glsl.nodes import UserFunction, Variable


class Precision(NamedTuple):
    word: str
    at: int | None  # the qualifier or the default that sets it; None if the language does


class Precisions:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._known: dict[int, Precision | None] = {}

    def of(self, node: n.Expression) -> Precision | None:
        """None if it takes that of its surroundings, as a number does."""
        if node.at not in self._known:
            self._known[node.at] = self._work_out(node)
        return self._known[node.at]

    def _work_out(self, node: n.Expression) -> Precision | None:
        if isinstance(node, (n.Name, n.Hole)):
            variable = node.variable
            return self.of_variable(variable) if variable else Precision("highp", None)
        callee, operands = node.callee, n.operands(node)
        if isinstance(callee, UserFunction):
            return self._of_type(callee.node.result, callee.result.base)
        if isinstance(node, n.Member) and (fields := node.base.type.fields):
            field = fields.get(node.name)
            return self._matching_default(field.precision, node.at) if field else None
        if isinstance(node, n.Ternary):
            operands = operands[1:]
        elif isinstance(node, (n.Index, n.Assign)) or (
            isinstance(callee, Signature) and callee.is_lookup
        ):
            operands = operands[:1]
        found = [each for each in map(self.of, operands) if each]
        return max(found, key=lambda each: PRECISIONS.index(each.word), default=None)

    def of_variable(self, variable: Variable) -> Precision | None:
        if variable.name == "gl_FragCoord":  # ES 1.00 says mediump, but devices give more
            return self.default("float", len(self._model.tokens))
        if not variable.precision:
            return None
        if variable.declaration:
            item = variable.type.item
            return self._of_type(
                variable.declaration.type, item.name if item.has_sampler else item.base
            )
        for function in self._model.functions:
            for each in (function.definition or function.node).parameters:
                if each.declarator and each.declarator.variable is variable:
                    return self._written(each.type) or self._matching_default(
                        variable.precision, variable.at
                    )
        return self._matching_default(variable.precision, variable.at)

    def default(self, type: str, at: int) -> Precision | None:
        """What the statements before this token have set."""
        model = self._model
        for node in reversed(model.precisions):
            if node.last < at and node.type.name == type and self._is_in_force(node, at):
                return Precision(node.precision, node.precision_at)
        word = model.dialect.precisions[model.stage].get(type)
        return Precision(word, None) if word else None

    def _is_in_force(self, statement: n.DefaultPrecision, at: int) -> bool:
        if statement in self._model.tree:
            return True
        nested = (each for top in self._model.tree for each in n.substatements(top))
        scopes = (each for each in nested if isinstance(each, n.Block))
        return all(at <= each.last for each in scopes if each.first < statement.first < each.last)

    def _of_type(self, written: n.TypeName, type: str) -> Precision | None:
        return self._written(written) or self.default(type, written.at)

    @staticmethod
    def _written(type: n.TypeName) -> Precision | None:
        return next(
            (Precision(word, at) for at, word in type.qualifiers if word in PRECISIONS), None
        )

    def _matching_default(self, word: str | None, at: int) -> Precision | None:
        default = self.default("float", at)
        if default and default.word == word:
            return default
        return Precision(word, None) if word else None
