"""Working shaders for tests and benchmarks: from the installed packages, and our ray marchers."""

import json
from functools import cache
from pathlib import Path

from shadertool.glsl.analysis import analyse_text
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.hosts.options import Options
from shadertool.project.config import Configuration
from shadertool.project.discovery import discover
from shadertool.project.flatten import flatten
from shadertool.project.loading import load
from shadertool.source.excerpt import Excerpt
from shadertool.source.files import Workspace
from shadertool.source.text import SourceFile

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
PORT_CASES = ROOT / "tests" / "port_cases"
MODULES = ROOT / "build" / "packages" / "node_modules"
PACKAGES = {
    "gl-transitions": [MODULES / "gl-transitions"],
    "three 0.79": [MODULES / "three-0.79" / "src", MODULES / "three-0.79" / "examples"],
    "three 0.162": [MODULES / "three-0.162" / "src", MODULES / "three-0.162" / "examples"],
    "glmark2": [Path("/usr/share/glmark2/shaders")],
}


def tokens(text):
    return Lexed(Excerpt.whole(SourceFile("", text)))


def conformance_cases(name):
    with open(SHARED / "conformance" / f"{name}.jsonl", encoding="utf-8") as file:
        return list(map(json.loads, file))


def whole_shaders(name):
    for entry in discover(map(str, PACKAGES[name]), Configuration()).entries:
        if ".min." not in entry.path:
            unit = load(entry.path, Workspace(), Options())
            yield from (
                s
                for s in unit.shaders
                if s.file is unit.file and s.analysis.is_whole and s.analysis.is_sound
            )


@cache
def package_shaders():
    """(suffix, text) of each whole shader, standing alone with its host's declarations."""
    found = {}
    for name in PACKAGES:
        for shader in whole_shaders(name):
            if not shader.environment.chunks:
                text = flatten(shader).excerpt.text
                if analyse_text(text, shader.stage).is_sound and "shadertool_" not in text:
                    found[text] = shader.stage[:4]
    if not found:
        raise SystemExit("no packages are installed; run `make packages`")
    return [(suffix, text) for text, suffix in found.items()]


def ray_marcher(rng, shapes):
    def number(low=0.1, high=2.0):
        return f"{rng.uniform(low, high):.3f}"

    def vector():
        return f"vec3({number(-2)}, {number(-2)}, {number(-2)})"

    forms = (
        lambda: f"    return length(p - {vector()}) - {number()};",
        lambda: (
            f"    vec3 q = abs(p - {vector()}) - vec3({number()});\n"
            "    return length(max(q, 0.0)) + min(max(q.x, max(q.y, q.z)), 0.0)"
            f" - {number(0, 0.1)};"
        ),
        lambda: (
            f"    p.xz *= turn(time * {number()} + p.y * {number()});\n"
            f"    vec2 q = vec2(length(p.xz) - {number()}, p.y);\n"
            f"    return length(q) - {number(0, 0.4)} + 0.02 * sin(p.x * {number(5, 20)});"
        ),
        lambda: (
            f"    float scale = 1.0;\n    for (int i = 0; i < {rng.randint(2, 6)}; i++) {{\n"
            f"        // Fold space, so that one shape is seen many times.\n"
            f"        p = abs(p) - {vector()} * scale;\n        if (p.x < p.y) p.xy = p.yx;\n"
            f"        p.yz *= turn({number()});\n        scale *= {number(0.4, 0.7)};\n    }}\n"
            f"    return length(p) - scale;"
        ),
    )
    functions = "".join(
        (
            f"// Signed distance to part {n} of the scene.\nfloat part{n}(vec3 p) {{\n"
            f"{rng.choice(forms)()}\n}}\n\n"
        )
        for n in range(shapes)
    )
    blends = "".join(f"    d = blend(d, part{n}(p), {number(0.05, 0.5)});\n" for n in range(shapes))
    template = (Path(__file__).parent / "ray_marcher.txt").read_text()
    return (
        template.replace("@PARTS@", functions)
        .replace("@BLENDS@", blends)
        .replace("@SUN@", vector())
    )
