"""Ports a folder of fragment shaders to WGSL, with shadertool and its peers, and asks the judge.

Usage: FOLDER [ours|naga|three|speed]...   The peers need `make build/glslang-16`.
"""

import itertools
import json
import re
import resource
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.speed import TOOL
from tests.material import MODULES, ROOT
from tests.oracle import wgsl
from tests.oracle.judge import SIZE, read

PROGRAMS = ROOT / "build" / "glslang-16" / "bin"
PEERS = ["node", Path(__file__).with_name("wgsl_peers.mjs"), MODULES]
FROM_BOTTOM = f"vec4(gl_FragCoord.x, {SIZE}.0 - gl_FragCoord.y, gl_FragCoord.zw)"
ANY_BRANCH = "diagnostic(off, derivative_uniformity);\n"
ENTRY = """
var<private> fragCoordIn: vec4f;
var<private> {colour}: vec4f;
{privates}
@fragment fn entry(@builtin(position) at: vec4f, {inputs}) -> @location(0) vec4f {{
    fragCoordIn = vec4f(at.x, {size} - at.y, at.zw);
    {copies}
    main();
    return {colour};
}}"""


def run(*command):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True)


def ported(folder, target, *flags):
    done = run(TOOL, "port", folder, "--target", target, "--format", "json", "-j", "1", *flags)
    return {Path(each["paths"][0]).stem: each for each in json.loads(done.stdout)}


def texts_of(results):
    return {name: each["shaders"][0]["text"] for name, each in results.items() if each["shaders"]}


def as_330(folder):
    """Neither peer takes ES 1.00 or zeroes a variable, so both start from our port to 330."""
    return texts_of(ported(folder, "330", "--no-verify"))


def chain(path):
    run(PROGRAMS / "glslang", "-V", "-R", "--amb", "--aml", path, "-o", f"{path}.0")
    flags = "--split-combined-image-sampler", "--resolve-binding-conflicts"
    run(PROGRAMS / "spirv-opt", *flags, f"{path}.0", "-o", path.with_suffix(".spv"))


def for_glslang(folder, work):
    for name, text in as_330(folder).items():
        text = re.sub(r"\bdFdy\b", "-dFdy", re.sub(r"\bgl_FragCoord\b", FROM_BOTTOM, text))
        (work / f"{name}.frag").write_text(text)
    return sorted(work.glob("*.frag"))


def by_naga(folder, work):
    for path in for_glslang(folder, work):
        chain(path)
    run(*PEERS, work)
    return {path.name.split(".")[0]: for_the_judge(read(path)) for path in work.glob("*.spv.wgsl")}


def for_the_judge(text):
    """The chain gives every unused sampler the binding 0, so all are numbered anew."""
    numbers = itertools.count()
    text = re.sub(r"@binding\(\d+\)", lambda _: f"@binding({next(numbers)})", text)
    return ANY_BRANCH + re.sub(r"(\w)_image\b", r"\1", text)


def by_three(folder, work):
    """It writes no entry point and forgets `uniforms.` before a swizzle, so we add those."""
    sources = as_330(folder)
    for name, text in sources.items():
        text = re.sub(r"(?m)^\s*(#version|precision|out vec4|in )\b.*", "", text)
        text = re.sub(r"#ifdef GL_ES\s*#endif", "", text).replace("gl_FragCoord", "fragCoordIn")
        (work / f"{name}.glsl").write_text(re.sub(r"\(\s*void\s*\)", "()", text))
    run(*PEERS, work)
    found = {}
    for path in work.glob("*.glsl.wgsl"):
        source, text = sources[name := path.name.split(".")[0]], read(path)
        for uniform in re.findall(r"\buniform (?!\w* ?sampler)\w+ (\w+);", source):
            text = re.sub(rf"(?<![.\w]){uniform}\b(?!:)", f"uniforms.{uniform}", text)
        inputs = re.findall(r"(?m)^\s*in vec(\d) (\w+);", source)
        found[name] = (
            ANY_BRANCH
            + text
            + ENTRY.format(
                size=SIZE,
                colour=[*re.findall(r"\bout vec4 (\w+);", source), "unused"][0],
                privates="".join(f"var<private> {v}: vec{n}f;" for n, v in inputs),
                inputs=", ".join(
                    f"@location({i}) in{i}: vec{n}f" for i, (n, _) in enumerate(inputs)
                ),
                copies="".join(f"{v} = in{i};" for i, (_, v) in enumerate(inputs)),
            )
        )
    return found


def readability(original, port):
    """The judge's shares, without those of which the original has nothing."""
    has = {
        "comments": wgsl.comment_lines(original),
        "for_loops": re.search(r"\bfor\s*\(", original),
    }
    return {
        key: share for key, share in wgsl.readability(original, port).items() if has.get(key, 1)
    }


def report(route, originals, ports, verdicts):
    passed, pairs, shares = Counter(), Counter(), []
    for name, original in originals.items():
        verdict = wgsl.judge_wgsl(None, original, ports[name]) if name in ports else None
        is_right = bool(verdict and verdict.ok)
        passed["ES 3.00" if "300 es" in original else "ES 1.00"] += is_right
        shares += [readability(original, ports[name])] if name in ports else []
        if verdicts:
            status, detail = verdicts[name]["status"], verdicts[name]["detail"]
            pairs[f"{status}, and the judge {'agrees' if is_right else 'fails it'}"] += 1
            if not is_right or status not in ("identical", "close"):
                print(name, status, detail, "| judge:", verdict and verdict[:2], file=sys.stderr)
    print(f"{route}: {passed.total()} of {len(originals)} pass the judge: {dict(passed)}")
    for key in ("comments", "names", "for_loops", "lines"):
        print(f"   {key}: {statistics.mean(each[key] for each in shares if key in each):.3f}")
    print(
        "   over 1.5 times the lines:",
        sum(e["lines"] > 1.5 for e in shares),
        "of",
        len(shares),
        flush=True,
    )
    for pair, count in sorted(pairs.items()):
        print(f"   {count} {pair}")


def cpu_seconds(work):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    work()
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def speed(folder, work):
    """naga is timed without the start of Node or of a process, which favours it."""
    paths, some = for_glslang(folder, work), sorted(folder.glob("*.frag"))[::10]
    theirs = cpu_seconds(lambda: [*map(chain, paths)]) + float(run(*PEERS, work).stdout)
    together = cpu_seconds(lambda: ported(folder, "wgsl", "--no-verify"))
    apart = cpu_seconds(lambda: [ported(path, "wgsl", "--no-verify") for path in some])
    print(f"CPU ms for a shader: the chain {1000 * theirs / len(paths):.0f}")
    print(f"   ours in one run for all: {1000 * together / len(paths):.0f}")
    print(f"   ours in a run for each: {1000 * apart / len(some):.0f}")


def main(folder, *routes):
    folder = Path(folder)
    originals = {path.stem: read(path) for path in sorted(folder.glob("*.frag"))}
    for route in routes or ("ours", "naga", "three", "speed"):
        with tempfile.TemporaryDirectory() as work:
            if route == "speed":
                speed(folder, Path(work))
            elif route == "ours":
                results = ported(folder, "wgsl")
                report(route, originals, texts_of(results), results)
            else:
                ports = {"naga": by_naga, "three": by_three}[route](folder, Path(work))
                report(route, originals, ports, None)


if __name__ == "__main__":
    main(*sys.argv[1:])
