"""The precision that an expression is worked out in: the highest among its operands."""

from typing import NamedTuple

from shadertool.glsl.check.model import Model, Routine, Variable
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.words import PRECISIONS
from shadertool.glsl.parse import nodes as n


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
        model = self._model
        if isinstance(node, n.Name):
            variable = model.names.get(node.at)
            return self.of_variable(variable) if variable else Precision("highp", None)
        callee, operands = model.callees.get(node.at), n.operands(node)
        if isinstance(callee, Routine):
            return self._of_type(callee.node.result, callee.result.base)
        if isinstance(node, n.Member) and (fields := model.types[node.base.at].fields):
            field = fields.get(model.texts[node.at])
            return self._matching_default(field.precision, node.at) if field else None
        if isinstance(node, n.Choice):
            operands = operands[1:]
        elif isinstance(node, (n.Index, n.Assign)) or (
            isinstance(callee, Signature) and callee.is_lookup
        ):
            operands = operands[:1]
        found = [each for each in map(self.of, operands) if each]
        return max(found, key=lambda each: PRECISIONS.index(each.word), default=None)

    def of_variable(self, variable: Variable) -> Precision | None:
        if variable.name == "gl_FragCoord":  # ES 1.00 says mediump, but devices give more
            return self.default("float", len(self._model.texts))
        if not variable.precision:
            return None
        if variable.declaration:
            item = variable.type.item
            return self._of_type(
                variable.declaration.type, item.name if item.has_sampler else item.base
            )
        # A parameter's type has just one word, so that is where a qualifier would be.
        if variable.at > 1 and self._model.texts[variable.at - 2] == variable.precision:
            return Precision(variable.precision, variable.at - 2)
        return self._matching_default(variable.precision, variable.at)

    def default(self, type: str, at: int) -> Precision | None:
        """What the statements before this token have set."""
        model = self._model
        for node in reversed(model.precisions):
            if node.last < at and model.texts[node.type.at] == type and self._is_in_force(node, at):
                return Precision(model.texts[node.precision], node.precision)
        word = model.dialect.precisions[model.stage].get(type)
        return Precision(word, None) if word else None

    def _is_in_force(self, statement: n.DefaultPrecision, at: int) -> bool:
        if statement in self._model.tree:
            return True
        depth = 0
        for text in self._model.texts[statement.last : at]:
            depth += (text == "{") - (text == "}")
            if depth < 0:
                return False
        return True

    def _of_type(self, written: n.TypeName, type: str) -> Precision | None:
        for at in written.qualifiers:
            if self._model.texts[at] in PRECISIONS:
                return Precision(self._model.texts[at], at)
        return self.default(type, written.at)

    def _matching_default(self, word: str | None, at: int) -> Precision | None:
        default = self.default("float", at)
        if default and default.word == word:
            return default
        return Precision(word, None) if word else None
