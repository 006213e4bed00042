"""The range of an expression, held against the values that it really takes."""

import random

import numpy as np

from shadertool.glsl.analysis import analyse_text
from shadertool.lint.context import LintContext
from shadertool.lint.devices import device_for
from shadertool.lint.findings import Findings

STEPS = np.linspace(0.5 / 1024, 1 - 0.5 / 1024, 301)
U, V = np.meshgrid(STEPS, STEPS)


def smoothstep(start, end, x):
    t = np.clip((x - start) / (end - start), 0, 1)
    return t * t * (3 - 2 * t)


NUMPY = {
    "u": U,
    "v": V,
    "sin": np.sin,
    "cos": np.cos,
    "abs": np.abs,
    "exp": np.exp,
    "atan": np.arctan,
    "min": np.minimum,
    "max": np.maximum,
    "clamp": np.clip,
    "smoothstep": smoothstep,
    "mix": lambda a, b, t: a * (1 - t) + b * t,
    "fract": lambda x: x % 1,
    "floor": np.floor,
    "step": lambda edge, x: 1.0 * (x >= edge),
}
CONTINUOUS = """(_ + _);(_ - _);(_ * _);(_ * 3.0);(_ / 2.0);(_ - 0.5);(- _);sin(_);cos(_ * 4.0)
    abs(_);exp(sin(_));atan(_);min(_, _);max(_, 0.25);clamp(_, 0.0, 0.5);smoothstep(0.1, 0.9, _)
    mix(_, _, _)""".replace("\n    ", ";").split(";")
WITH_JUMPS = [*CONTINUOUS, "fract(_)", "floor(_ * 3.0)", "step(0.5, _)"]


def expression(chance, forms, depth):
    if not depth:
        return chance.choice(("u", "v", "u", "v", "0.75"))
    first, *rest = chance.choice(forms).split("_")
    return first + "".join(
        expression(chance, forms, chance.randrange(depth)) + each for each in rest
    )


def range_and_values(text):
    source = "precision highp float; varying vec2 uv;"
    analysis = analyse_text(
        f"{source} void main() {{ float u = uv.x, v = uv.y, r = {text}; }}", "fragment"
    )
    context = LintContext(analysis, analysis.default, device_for("phone", "100"), Findings())
    (found,) = context.ranges.of(analysis.model.variables[-1].declarator.initializer)
    return found, eval(text, dict(NUMPY)) + 0 * U


def test_no_value_is_outside_its_range():
    chance = random.Random(1)
    for _ in range(300):
        text = expression(chance, WITH_JUMPS, 4)
        found, values = range_and_values(text)
        assert found.is_finite, text
        assert found.low - 1e-6 <= values.min() <= values.max() <= found.high + 1e-6, text


def test_the_bounds_of_a_tight_range_are_reached():
    chance, tight = random.Random(2), 0
    for _ in range(300):
        text = expression(chance, CONTINUOUS, 4)
        found, values = range_and_values(text)
        if found.tight:
            tight += 1
            assert np.allclose((values.min(), values.max()), (found.low, found.high), atol=0.03), (
                text
            )
    assert tight > 150
