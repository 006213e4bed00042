"""What is still forbidden once loops and indices are free: in WebGL 2, and partly on desktops."""

from shadertool.glsl import nodes as n
from shadertool.glsl.check.constants import fold
from shadertool.glsl.check.context import Checker
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.types import BOOL
from shadertool.glsl.nodes import UserFunction, Variable
from shadertool.glsl.preprocess.conditions import integer_value
from shadertool.source.diagnostic import Diagnostic

_SHORTEST_OVERFLOW = len("4294967296")


def check(c: Checker) -> None:
    _check_numbers(c)
    for index in c.model.indexes.values():
        _check_index(c, index)
    if c.is_desktop:
        return
    for loop in c.model.loops:
        if loop.keyword != "do" and _is_always_true(c, loop.condition):
            _check_way_out(c, loop)
    if c.stream.invariant_all and c.is_stage("fragment"):
        c.stream.diagnostics.append(
            Diagnostic(
                "older-glsl",
                f"in {c.dialect.title}, a fragment shader cannot make everything invariant",
                c.stream.invariant_all,
                "remove this line",
                cause=Feature.INVARIANT_INPUTS,
            )
        )


def _check_numbers(c: Checker) -> None:
    for at in c.whole_numbers:
        text = c.tokens[at]
        if len(text) >= _SHORTEST_OVERFLOW and integer_value(text) > 0xFFFFFFFF:
            hint = "if it is meant as a float, give it a point"
            message = f"`{text}` does not fit in 32 bits"
            c.report("type-mismatch", message, at, hint=hint, spelling=True)


def _check_index(c: Checker, node: n.Index) -> None:
    element, base = node.type, n.ungrouped(node.base).variable
    is_colour = base and base.storage == "output" and base.at >= 0 and c.is_stage("fragment")
    if element.base == "sampler" and Feature.LOOP_INDEXED_SAMPLERS not in c.features:
        what, feature = "an array of samplers", Feature.LOOP_INDEXED_SAMPLERS
    elif element.base == "block" and base and base.storage == "uniform":
        what, feature = "an array of blocks", None
    elif is_colour and Feature.INDEXED_OUTPUTS not in c.features:
        what, feature = "an output of a fragment shader", Feature.INDEXED_OUTPUTS
    else:
        return
    if fold(c.model, node.index) is None:
        message = f"in {c.dialect.title}, the index of {what} must be a constant"
        hint = "write out each case, as in `if (i == 0) ... [0] ... else ... [1] ...`"
        cause = feature if _follows_counters(c, node.index) else None
        c.report_on("not-constant", message, node.index, hint, cause=cause)


def _follows_counters(c: Checker, index: n.Expression) -> bool:
    """Whether it is made of constants and loop counters, which GLSL ES 1.00 allows."""
    starts = [loop.start for loop in c.model.loops if loop.start]
    for part in n.subexpressions(index):
        variable = part.variable
        if variable and variable.storage != "const" and variable.declaration not in starts:
            return False
        if isinstance(part.callee, UserFunction):
            return False
    return True


def _is_always_true(c: Checker, condition: n.Expression | n.Declaration | None) -> bool:
    if not isinstance(condition, n.Expression):
        return condition is None
    if condition.type is not BOOL:
        return False
    variable = n.ungrouped(condition).variable
    if variable and not variable.writes and (value := _initializer(variable)):
        condition = value
    return fold(c.model, condition) == (True,)


def _initializer(variable: Variable) -> n.Expression | None:
    return variable.declarator.initializer if variable.declarator else None


def _check_way_out(c: Checker, loop: n.Loop) -> None:
    if not c.sees_all_of(loop) or "return" in c.tokens[loop.first : loop.last]:
        return
    if not _breaks(c, loop.body):
        message = "this loop can never end, and WebGL 2 refuses that"
        c.report("loop-form", message, loop.first, hint="leave it with `break` or `return`")


def _breaks(c: Checker, node: n.Statement | None) -> bool:
    """Whether a `break` in it leaves the loop around it."""
    if isinstance(node, n.Block):
        return any(_breaks(c, statement) for statement in node.statements)
    if isinstance(node, n.If):
        return _breaks(c, node.then) or _breaks(c, node.otherwise)
    return isinstance(node, n.Jump) and node.keyword == "break"
