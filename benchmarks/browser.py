"""Mutates working shaders, and holds our verdict on each against Chromium's."""

import random
import sys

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


def main(count, seed):
    sys.path.insert(0, str(SHARED / "oracle"))
    from browser import Browser

    rng = random.Random(seed)
    rows = conformance_cases("shaders") + conformance_cases("webgl-rules")
    shaders = [
        (row["stage"][:4], row["source"]) for row in rows if row["valid"]
    ] + package_shaders()
    shaders = [each for each in shaders if len(each[1]) < 2500]
    cases = [(suffix, mutated(rng, text)) for suffix, text in rng.choices(shaders, k=count)]
    wrong = accepted = 0
    with Browser() as browser:
        for (suffix, text), theirs in zip(cases, browser.compile_many(cases), strict=True):
            found = check(f"shader.{suffix}", source=text, host="raw", glslang=False)
            errors = [each for each in found if each.severity == "error"]
            accepted += theirs.ok
            if theirs.ok == bool(errors):
                wrong += 1
                line = (
                    errors[0].line
                    if errors
                    else int(
                        (theirs.log.split(":")[2:3] or ["1"])[0].strip().isdigit()
                        and theirs.log.split(":")[2]
                    )
                )
                print(
                    suffix,
                    errors[0].message if errors else theirs.log.strip()[:110],
                    "|",
                    text.splitlines()[line - 1 : line],
                )
    print(f"{count - wrong} of {count} verdicts agree; Chromium accepted {accepted}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:] or (20_000, 1)))
