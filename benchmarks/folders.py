"""Folders of shaders that cost what those from the web do: with macros, branches and findings."""

import random
import re

from tests.material import package_shaders, ray_marcher

HABITS = (
    "#define PI 3.14159265\n#define TAU (2.0 * PI)\n#define saturate(x) clamp(x, 0.0, 1.0)\n",
    "uniform vec2 mouse;\nuniform sampler2D backbuffer;\n",
    (
        "float hash(vec2 p) { return fract(sin(dot(p, vec2(12.9898, 78.233))) * 43758.5453); }\n"
        "float noise(vec2 p) {\n    vec2 i = floor(p), f = fract(p), e = vec2(1.0, 0.0);\n"
        "    f = f * f * (3.0 - 2.0 * f);\n"
        "    float below = mix(hash(i), hash(i + e), f.x);\n"
        "    return mix(below, mix(hash(i + e.yx), hash(i + 1.0), f.x), f.y);\n"
        "}\n"
    ),
    "vec3 palette(float t) { return 0.5 + 0.5 * cos(6.28 * (t + vec3(0.0, 0.33, 0.67))); }\n",
)


def demo(rng):
    """A ray marcher, written with the habits of a sandbox's authors."""
    text = ray_marcher(rng, round(rng.lognormvariate(2.0, 0.9)) + 1)
    top = "".join(habit for habit in HABITS if rng.random() < 0.5)
    if rng.random() < 0.4:
        top += "#define ball(p, radius) (length(p) - (radius))\n"
        text = re.sub(r"return length\((p[^+\n]*?)\) - ([\d.]+);", r"return ball(\1, \2);", text)
    switches = iter(range(rng.choice((0, 0, 0, 1, 1, 2, 4))))

    def switched(line):
        number = next(switches, None)
        return line[0] if number is None else f"#ifdef DETAIL_{number}\n{line[0]}#endif\n"

    text = re.sub(r"    d = blend.*\n", switched, text)
    if rng.random() < 0.2:
        text = text.replace("highp", "mediump")
    return text.replace("#define STEPS", top + "#define STEPS")


def varied(rng, text):
    """The same shader with other digits, so that no two files are alike."""
    digits = re.sub(r"(?<=\d\.)\d+\b", lambda found: found[0] + str(rng.randint(0, 99)), text)
    return f"{digits}\n// {rng.random()}\n"


def write_folder(folder, count, seed=1):
    """Half from the packages and half demos, in GLSL ES 1.00."""
    rng, real = random.Random(seed), package_shaders()
    folder.mkdir(parents=True)
    for number in range(count):
        suffix, text = ("frag", demo(rng)) if number % 2 else real[number // 2 % len(real)]
        (folder / f"s{number}.{suffix}").write_text(varied(rng, text))
    return folder
