"""Numbers and constant expressions that GLSL takes and that are errors in WGSL."""

from copy import copy

from shadertool.glsl import nodes as n
from shadertool.glsl.check import arithmetic
from shadertool.glsl.check.constants import fold
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.types import INTEGERS, VECTORS, Type
from shadertool.glsl.nodes import Value
from shadertool.wgsl import tree
from shadertool.wgsl.stage_tree import StageTree

_LARGEST_FLOAT = 3.4028234e38
_OVERFLOW = 3.4028236e38  # a larger number is rounded to infinity


def spell_out_conversions(stage: StageTree) -> None:
    """Desktop GLSL turns whole numbers into floats by itself."""

    def rewrite(node: n.Expression) -> n.Expression:
        if (wanted := node.converted_to) in (None, node.type):
            return node
        assert wanted
        node = copy(node)
        node.converted_to = None
        return tree.construct(wanted, [node], n.first_token(node))

    stage.rewrite(rewrite)


def avoid_constant_errors(stage: StageTree) -> None:
    stage.rewrite(_Constants(stage).rewritten)


class _Constants:
    def __init__(self, stage: StageTree) -> None:
        self._stage = stage
        self._values: dict[n.Expression, Value] = {}  # of the nodes that are constant

    def rewritten(self, node: n.Expression) -> n.Expression:
        values = [self._values.get(each, ()) for each in n.operands(node)]
        value = fold(self._stage.model, node) if all(values) else None
        new = self._mended(node, values) if value is None else self._folded(node, values, value)
        if value and type(new) is not n.Sequence:
            self._values[new] = value
        return new

    def _folded(self, node: n.Expression, values: list[Value], value: Value) -> n.Expression:
        """For a node whose operands are all constant."""
        if isinstance(node, n.Literal) and value[0] > _OVERFLOW:
            largest = tree.literal(node.type, [_LARGEST_FLOAT])
            return self._stage.named(largest, "largest", lambda x: tree.binary(x, "*", x, x.type))
        if isinstance(node, n.Literal):
            return _respelt(node, value)
        if not values or not node.type.is_basic:
            return node
        is_power = node.name == "pow" and any(
            x < 0 or x == 0 >= y for x, y in zip(*values, strict=True)
        )
        if not value or is_power or not all(abs(each) <= _LARGEST_FLOAT for each in value):
            return self._at_run_time(node, -1)
        if node.type.base in INTEGERS and self._wraps(node, values, value):
            return tree.literal(node.type, value)
        return self._mended(node, values)

    def _wraps(self, node: n.Expression, values: list[Value], value: Value) -> bool:
        types = [each.type for each in n.operands(node)]
        if isinstance(node.callee, Type):
            return arithmetic.construct(node.type, values, types) != value
        is_arithmetic = node.operator in ("+", "-", "*", "<<")
        return is_arithmetic and arithmetic.apply(node.operator, values, types) != value

    def _mended(self, node: n.Expression, values: list[Value]) -> n.Expression:
        """For what WGSL refuses as soon as some of the operands are constant."""
        operator, operands = node.operator.removesuffix("="), n.operands(node)
        if operator in ("/", "%") and node.type.base in INTEGERS and 0 in values[1]:
            return self._at_run_time(node, 1)
        if operator in ("<<", ">>") and not all(0 <= each < 32 for each in values[1]):
            bits = tree.literal(operands[1].type, [int(each) & 31 for each in values[1]])
            return tree.with_operands(node, [operands[0], bits])
        if (
            isinstance(node, n.Index)
            and values[1]
            and not 0 <= values[1][0] < node.base.type.length
        ):
            return tree.element(node.base, 0 if values[1][0] < 0 else node.base.type.length - 1)
        if isinstance(node.callee, Signature) and node.name == "smoothstep":
            if any(a == b for a, b in zip(*values[:2], strict=False)):
                self._note_undefined(node, "`smoothstep` with equal edges")
                return self._at_run_time(node, 0)
        if isinstance(node.callee, Signature) and node.name == "clamp":
            is_reversed = any(a > b for a, b in zip(*values[1:], strict=False))
            if is_reversed or (values[0] and values[1] and not values[2]):  # clamp(0., 1., x)
                self._note_undefined(node, "`clamp` with a low end that may be above its high end")
            if is_reversed:
                value, low, high = (tree.splat(each, node.type.length) for each in operands)
                return tree.call("min", node.type, tree.call("max", node.type, value, low), high)
        return node

    def _note_undefined(self, node: n.Expression, what: str) -> None:
        self._stage.undefined.append(self._stage.at_line(node.at, what))

    def _at_run_time(self, node: n.Expression, index: int) -> n.Expression:
        """A `let` makes the operand no constant, and so the result infinite or NaN as in GLSL."""
        operands = list(n.operands(node))

        def use(name: n.Expression) -> n.Expression:
            operands[index] = name
            return tree.with_operands(node, operands)

        is_zero = not any(self._values[operands[index]])
        return self._stage.named(operands[index], "zero" if is_zero else "operand", use)


def _respelt(node: n.Literal, value: Value) -> n.Expression:
    """WGSL has no octal numbers, no `U` or `F`, and no number that its type cannot hold."""
    text = node.text.replace("U", "u")
    if node.type.base == "float":
        text = text.rstrip("fF") if value[0] <= _LARGEST_FLOAT else repr(_LARGEST_FLOAT)
    elif node.type.base in INTEGERS:
        is_octal = text[0] == "0" and text[1:2].isdigit()
        if is_octal or value[0] != int(text.rstrip("u"), 0):
            return tree.literal(VECTORS[node.type.base][1], value)
    return node if text == node.text else tree.typed(type(node)((node.at, text)), node.type)
