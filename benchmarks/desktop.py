"""Holds our verdict on desktop GLSL against glslang and Mesa, wherever those two agree.

The shaders are WebGL's conformance cases under another `#version`, and mutations of them: those of
GLSL ES 1.00 for 110 and 120, and else those of GLSL ES 3.00.
Arguments: how many mutations, the seed, and the version.
"""

import random
import re
import sys

import moderngl

from benchmarks.browser import WORDS_300, errors_in, mutated, mutated_code, working_shaders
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


def desktop_cases(rng, count, version):
    is_old = version < 130
    rows = conformance_cases("shaders" if is_old else "shaders-300")
    cases = [(row["stage"], row["source"]) for row in rows]
    working = working_shaders(1 if is_old else 2)
    for suffix, text in rng.choices(working, k=count):
        cases.append(
            (suffix, mutated(rng, text, WORDS_300) if is_old else mutated_code(rng, text, 2))
        )
    cases = [each for each in cases if "#include" not in each[1]]
    if is_old:
        precisions = r"precision \w+ \w+;|\b(low|medium|high)p\b(?! *;)|#version 100"
        return [(s, f"#version {version}\n" + re.sub(precisions, "", text)) for s, text in cases]
    return [
        (suffix, text.replace("#version 300 es", f"#version {version}", 1))
        for suffix, text in cases
        if text.startswith("#version 300 es\n")
    ]


def main(count=5_000, seed=1, version=330):
    cases = desktop_cases(random.Random(seed), count, version)
    gl = moderngl.create_standalone_context(backend="egl")
    stages = [("vertex" if suffix == "vert" else "fragment", text) for suffix, text in cases]
    agreed = decided = 0
    for (suffix, text), complaints in zip(cases, glslang.compile_each(stages), strict=True):
        if complaints is None or bool(complaints) != bool(mesa_complaint(gl, suffix, text)):
            continue
        errors = errors_in({suffix: text}, str(version))
        decided += 1
        agreed += bool(errors) == bool(complaints)
        if bool(errors) != bool(complaints):
            print(errors or complaints[0], {suffix: text})
    print(f"{agreed} of {decided} verdicts agree; the two differ on {len(cases) - decided} more")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
