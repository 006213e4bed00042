"""Holds our verdict on GLSL 3.30 against glslang and Mesa, wherever those two agree.

The shaders are the GLSL ES 3.00 conformance cases under `#version 330`, and mutations of them.
Arguments: how many mutations, and the seed.
"""

import random
import sys

import moderngl

from benchmarks.browser import errors_in, mutated_code, working_shaders
from shadertool import glslang
from tests.material import conformance_cases

# With no `main` it cannot link, so Mesa stops as soon as it has compiled the other stage.
NO_MAIN = "#version 330\nfloat unused;"


def mesa_complaint(gl, suffix, text):
    vertex, fragment = (text, NO_MAIN) if suffix == "vert" else (NO_MAIN, text)
    try:
        gl.program(vertex_shader=vertex, fragment_shader=fragment).release()
    except moderngl.Error as error:
        if "Compiler failed" in str(error):
            return str(error)
    return None


def desktop_cases(rng, count):
    cases = [(row["stage"], row["source"]) for row in conformance_cases("shaders-300")]
    cases += [
        (s, mutated_code(rng, text, 2)) for s, text in rng.choices(working_shaders(2), k=count)
    ]
    return [
        (suffix, text.replace("#version 300 es", "#version 330", 1))
        for suffix, text in cases
        if text.startswith("#version 300 es\n")
    ]


def main(count=5_000, seed=1):
    cases = desktop_cases(random.Random(seed), count)
    gl = moderngl.create_standalone_context(backend="egl")
    stages = [("vertex" if suffix == "vert" else "fragment", text) for suffix, text in cases]
    agreed = decided = 0
    for (suffix, text), complaints in zip(cases, glslang.compile_each(stages), strict=True):
        if complaints is None or bool(complaints) != bool(mesa_complaint(gl, suffix, text)):
            continue
        errors = errors_in({suffix: text})
        decided += 1
        agreed += bool(errors) == bool(complaints)
        if bool(errors) != bool(complaints):
            print(errors or complaints[0], {suffix: text})
    print(f"{agreed} of {decided} verdicts agree; the two differ on {len(cases) - decided} more")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
