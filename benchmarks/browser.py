"""Mutates working shaders, and holds our verdict on each against Chromium's."""

import random
import sys
import tempfile
from pathlib import Path

from benchmarks.material import SHARED, conformance_cases, package_shaders, tokens
from shadertool import check

WORDS = """float int bool vec2 vec3 vec4 ivec2 bvec3 mat2 mat3 void sampler2D samplerCube
    const uniform varying attribute in out inout invariant highp lowp struct if else
    for while return break discard true 0 1 2 -1 0.0 1.0 0x1 010 1e3 + - * / = += *=
    ++ -- ! == != < >= && || ^^ ? : , ; . ( ) [ ] { } [0] [1] [2] .x .xy .xx .rgba
    .z () gl_FragColor gl_FragData gl_FragCoord gl_Position gl_PointSize
    gl_DepthRange gl_MaxDrawBuffers main sin mix texture2D length defined __LINE__""".split()


def mutated(rng, text):
    lexed = tokens(text)
    at = rng.randrange(len(lexed.texts))
    start, end = lexed.starts[at], lexed.ends[at]
    near = rng.choice(
        [word for word in lexed.texts if word.isidentifier() == lexed.texts[at].isidentifier()]
    )
    lines = text.split("\n")
    lines.insert(rng.randrange(len(lines)), rng.choice(lines))
    new = rng.choice(
        [
            "",
            near,
            near,
            near,
            rng.choice(WORDS),
            f"{rng.choice(WORDS)} {lexed.texts[at]}",
            f"{lexed.texts[at]} {rng.choice(WORDS)}",
            None,
        ]
    )
    return "\n".join(lines) if new is None else f"{text[:start]} {new} {text[end:]}"


def shader_cases(rng, count):
    rows = conformance_cases("shaders") + conformance_cases("webgl-rules")
    shaders = [(row["stage"], row["source"]) for row in rows if row["valid"]] + package_shaders()
    short = [each for each in shaders if len(each[1]) < 2500]
    return [{suffix: mutated(rng, text)} for suffix, text in rng.choices(short, k=count)]


def program_cases(rng, count):
    for row in rng.choices(conformance_cases("programs"), k=count):
        stages = {"vert": row["vertex"], "frag": row["fragment"]}
        suffix = rng.choice(list(stages))
        yield stages | {suffix: mutated(rng, stages[suffix])}


def compare(name, cases, verdicts):
    agreed = 0
    for stages, theirs in zip(cases, verdicts, strict=True):
        with tempfile.TemporaryDirectory() as folder:
            for suffix, text in stages.items():
                Path(folder, f"a.{suffix}").write_text(text, newline="")
            found = check(folder, host="raw", glslang=False)
        errors = [each.message for each in found if each.severity == "error"]
        agreed += theirs.ok != bool(errors)
        if theirs.ok == bool(errors):
            print(errors or theirs.log, stages)
    accepted = sum(each.ok for each in verdicts)
    print(f"{agreed} of {len(cases)} verdicts on {name} agree; Chromium accepted {accepted}")


def main(count=20_000, seed=1):
    sys.path.insert(0, str(SHARED / "oracle"))
    from browser import Browser

    rng = random.Random(seed)
    shaders, programs = shader_cases(rng, count), list(program_cases(rng, count // 4))
    with Browser() as browser:
        compare(
            "shaders", shaders, browser.compile_many(each for s in shaders for each in s.items())
        )
        compare("programs", programs, browser.link_many(tuple(p.values()) for p in programs))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
