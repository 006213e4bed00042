"""Mutates working shaders, and holds our verdict on each against Chromium's.

Arguments: how many shaders, the seed, and the version of WebGL.
"""

import random
import sys
import tempfile
from pathlib import Path

from shadertool import check
from tests.material import conformance_cases, package_shaders, tokens
from tests.oracle.browser import Browser

WORDS = """float int bool vec2 vec3 vec4 ivec2 bvec3 mat2 mat3 void sampler2D samplerCube
    const uniform varying attribute in out inout invariant highp lowp struct if else
    for while return break discard true 0 1 2 -1 0.0 1.0 0x1 010 1e3 + - * / = += *=
    ++ -- ! == != < >= && || ^^ ? : , ; . ( ) [ ] { } [0] [1] [2] .x .xy .xx .rgba
    .z () gl_FragColor gl_FragData gl_FragCoord gl_Position gl_PointSize
    gl_DepthRange gl_MaxDrawBuffers main sin mix texture2D length defined __LINE__""".split()
WORDS_300 = (
    WORDS
    + """uint uvec2 uvec4 mat2x3 mat3x2 mat2x2 sampler3D isampler2D sampler2DShadow flat smooth
    centroid layout(location=0) layout(location=1) layout(std140) layout(row_major) switch case
    default do continue 1u 0u 1.0f % & | ^ ~ << >> %= <<= &= [] [3] .length() float[] int[2]
    gl_VertexID gl_InstanceID gl_FragDepth texture texelFetch textureSize round modf transpose
    sample""".split()
)


def mutated(rng, text, words=WORDS):
    lexed = tokens(text)
    at = rng.randrange(len(lexed.tokens))
    start, end = lexed.starts[at], lexed.ends[at]
    near = rng.choice(
        [word for word in lexed.tokens if word.isidentifier() == lexed.tokens[at].isidentifier()]
    )
    lines = text.split("\n")
    lines.insert(rng.randrange(len(lines)), rng.choice(lines))
    new = rng.choice(
        [
            "",
            near,
            near,
            near,
            rng.choice(words),
            f"{rng.choice(words)} {lexed.tokens[at]}",
            f"{lexed.tokens[at]} {rng.choice(words)}",
            None,
        ]
    )
    return "\n".join(lines) if new is None else f"{text[:start]} {new} {text[end:]}"


def working_shaders(webgl):
    names = ["shaders", "webgl-rules"] if webgl == 1 else ["shaders-300"]
    rows = [row for name in names for row in conformance_cases(name) if row["valid"]]
    shaders = [(row["stage"], row["source"]) for row in rows]
    return [
        each for each in shaders + (package_shaders() if webgl == 1 else []) if len(each[1]) < 2500
    ]


def mutated_code(rng, text, webgl):
    """Under WebGL 2 the `#version` line is spared, since it chooses the language."""
    if webgl == 1:
        return mutated(rng, text)
    version, _, code = text.partition("\n")
    return f"{version}\n{mutated(rng, code, WORDS_300)}"


def shader_cases(rng, count, webgl):
    chosen = rng.choices(working_shaders(webgl), k=count)
    return [{suffix: mutated_code(rng, text, webgl)} for suffix, text in chosen]


def program_cases(rng, count, webgl):
    for row in rng.choices(
        conformance_cases("programs" if webgl == 1 else "programs-300"), k=count
    ):
        stages = {"vert": row["vertex"], "frag": row["fragment"]}
        suffix = rng.choice(list(stages))
        yield stages | {suffix: mutated_code(rng, stages[suffix], webgl)}


def errors_in(stages, dialect=None):
    with tempfile.TemporaryDirectory() as folder:
        for suffix, text in stages.items():
            Path(folder, f"a.{suffix}").write_text(text, newline="")
        found = check(folder, host="raw", dialect=dialect, glslang=False)
    return [each.message for each in found if each.severity == "error"]


def compare(name, cases, verdicts):
    agreed = 0
    for stages, theirs in zip(cases, verdicts, strict=True):
        errors = errors_in(stages)
        agreed += theirs.ok != bool(errors)
        if theirs.ok == bool(errors):
            print(errors or theirs.log, stages)
    accepted = sum(each.ok for each in verdicts)
    print(f"{agreed} of {len(cases)} verdicts on {name} agree; Chromium accepted {accepted}")


def main(count=20_000, seed=1, webgl=1):
    rng = random.Random(seed)
    shaders = shader_cases(rng, count, webgl)
    programs = list(program_cases(rng, count // 4, webgl))
    with Browser() as browser:
        compiled = browser.compile_many((each for s in shaders for each in s.items()), webgl)
        linked = browser.link_many((tuple(p.values()) for p in programs), webgl)
    compare("shaders", shaders, compiled)
    compare("programs", programs, linked)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
