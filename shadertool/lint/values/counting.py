"""Reads the header of a `for` loop that counts."""

from shadertool.glsl import nodes as n
from shadertool.glsl.nodes import Variable

MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!=", "==": "=="}
_SIGNS = {"+": 1, "-": -1}


class Count:
    def __init__(
        self,
        counter: Variable,
        start: n.Expression,
        test: n.Binary,
        operator: str,
        limit: n.Expression,
    ) -> None:
        self.counter, self.start, self.test, self.limit = counter, start, test, limit
        self.operator = operator  # of the test, as it reads with the counter on its left
        self.changes = 0  # how many places in the loop write to the counter
        # None unless it adds to the counter, and nothing else changes that.
        self.step: n.Expression | None = None
        self.stride: n.Expression | None = None  # None for `++` and `--`
        self.sign = 0  # -1 if the step subtracts its stride


class Counts(dict[n.Loop, Count | None]):
    """Each loop is read once, when it is first asked for."""

    def __missing__(self, loop: n.Loop) -> Count | None:
        count = self[loop] = _count_of(loop)
        return count


def _count_of(loop: n.Loop) -> Count | None:
    if not loop.start or not isinstance(test := loop.condition, n.Expression):
        return None
    if type(test) is n.Group:
        test = n.ungrouped(test)
    if type(test) is not n.Binary or (operator := test.operator) not in MIRRORED:
        return None
    sides = (test.left, operator, test.right), (test.right, MIRRORED[operator], test.left)
    for side, comparison, limit in sides:
        counter = side.variable or n.ungrouped(side).variable
        if counter and counter.type.is_scalar and (start := _start(loop, counter)):
            count = Count(counter, start, test, comparison, limit)
            changes = [w.cause for w in counter.writes if loop.start.last < w.at <= loop.last]
            count.changes = len(changes)
            if count.changes == 1 and (changes[0] is loop.step or changes[0] in _parts(loop.step)):
                count.stride, count.sign = _stride(changes[0], counter)
                count.step = changes[0] if count.sign else None
            return count
    return None


def _parts(node: n.Expression | None) -> list[n.Expression]:
    """The expressions between the commas of a sequence. Any other expression is its only part."""
    parts = []
    while isinstance(node, n.Sequence):
        parts.append(node.right)
        node = node.left
    return [*parts, node] if node else []


def _start(loop: n.Loop, counter: Variable) -> n.Expression | None:
    if counter.declaration is loop.start and counter.declarator:
        return counter.declarator.initializer
    start = loop.start.expression if isinstance(loop.start, n.ExpressionStatement) else None
    for part in _parts(start):
        if isinstance(part, n.Assign) and part.operator == "=":
            if part.left.variable is counter:
                return part.right
    return None


def _stride(step: n.Expression, counter: Variable) -> tuple[n.Expression | None, int]:
    """The sign is 0 if the step does something other than add or subtract."""
    operator, stride = step.operator, None
    if type(step) is n.Assign:
        stride = step.right
        if operator == "=" and isinstance(stride, n.Binary):
            if stride.left.variable is counter:
                operator, stride = stride.operator, stride.right
    return stride, _SIGNS.get(operator[0], 0)
