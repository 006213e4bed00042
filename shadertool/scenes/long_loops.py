"""Tells from a shader's loop headers whether its loops can reach the renderer's limit."""

import math

from shadertool.glsl import nodes as n
from shadertool.glsl.check.constants import fold
from shadertool.glsl.check.model import Model
from shadertool.glsl.nodes import UserFunction
from shadertool.glsl.preprocess.branches import Overrides
from shadertool.lint.values.counting import Count, Counts
from shadertool.project.program import Program, Shader
from shadertool.rendering.drawing import Drawing
from shadertool.rendering.loop_probe import MOST_ROUNDS, probe_of

_FLOAT_STEPS = 2**23  # a float that is this many steps large no longer moves by one step


def with_loop_probe(drawing: Drawing, program: Program, overrides: Overrides) -> Drawing:
    """Adds the probe only where the loop headers do not rule out that a loop is cut off."""
    stages = {shader.stage for shader in program.shaders if _may_be_cut_off(shader, overrides)}
    if not stages:
        return drawing
    return drawing._replace(loop_probe=probe_of(drawing, "vertex" in stages))


def _may_be_cut_off(shader: Shader, overrides: Overrides) -> bool:
    model = shader.analysis.variant(overrides).model
    if not shader.analysis.is_sound:
        return "for" in model.tokens or "while" in model.tokens
    if not (model.loops and model.main):
        return False
    return _Rounds(model).of_function(model.main) >= MOST_ROUNDS


class _Rounds:
    """An upper bound on the rounds of all loops together, as if every branch were taken."""

    def __init__(self, model: Model) -> None:
        self._model = model
        counts = Counts()
        self._of_loop = {loop: _rounds_of(model, counts[loop]) for loop in model.loops}
        self._of_function: dict[UserFunction, float] = {}

    def of_function(self, function: UserFunction) -> float:
        if function.definition is None:
            return 0
        if function not in self._of_function:
            first, last = function.definition.first, function.definition.last
            loops = [each for each in self._model.loops if first <= each.first <= last]
            total = sum(self._times_run(each.first, loops) for each in loops)
            for call, callee in function.calls:
                if rounds := self.of_function(callee):
                    total += rounds * self._times_run(call.at, loops)
            self._of_function[function] = total
        return self._of_function[function]

    def _times_run(self, token: int, loops: list[n.Loop]) -> float:
        return math.prod(self._of_loop[each] for each in loops if each.first <= token <= each.last)


def _rounds_of(model: Model, count: Count | None) -> float:
    """The rounds, with the one whose test fails. Infinite unless the header has only constants."""
    if not (count and count.step and count.counter.storage == "local"):
        return math.inf
    start, limit = fold(model, count.start), fold(model, count.limit)
    stride = fold(model, count.stride) if count.stride else (1,)
    if not (start and limit and stride):
        return math.inf
    step = count.sign * stride[0]
    goes_up = step > 0 and "<" in count.operator
    goes_down = step < 0 and ">" in count.operator and count.counter.type.base != "uint"
    if not (goes_up or goes_down) or not abs(start[0]) + abs(limit[0]) < abs(step) * _FLOAT_STEPS:
        return math.inf
    return max((limit[0] - start[0]) / step, 0) + 2
