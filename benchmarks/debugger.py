"""Whether traces agree with pictures, and what tracing and watching for NaN cost.

python -m benchmarks.debugger            # the speed, on a ray marcher of our own making
python -m benchmarks.debugger FILE...    # a trace at a random pixel of each shader
"""

import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import zlib
from collections import Counter
from pathlib import Path

import numpy as np

from shadertool import ShadertoolError
from shadertool.commands.debug import DebugOptions, debug
from shadertool.commands.render import RenderOptions, RenderRun
from shadertool.debugging.nans import is_suspect, verdict_on, watched_frames
from shadertool.project.config import Configuration
from shadertool.project.discovery import discover
from shadertool.rendering.pictures import quantised
from tests.material import ray_marcher

SIZE = 64, 48
COMMAND = [sys.executable, "-m", "shadertool"]


def outcomes(path):
    configuration = Configuration()
    found = discover([path], configuration)
    job = RenderRun(RenderOptions({"size": list(SIZE)})).only_job([path], found, configuration, {})
    picture = job.picture(job.draw()[0])
    (watched,) = watched_frames(job)
    gap = np.abs(job.picture(watched).astype(int) - picture).max()
    yield f"watched, off by {gap}" if watched.tapes else "not watched"
    if gap > 1:
        print(f"{path}: watching changes the picture by up to {gap}")
    fault, warning = verdict_on(job, watched)
    if fault or warning or is_suspect(watched):
        kind = "NaN shown" if fault else "NaN hidden" if warning else "NaN harmless"
        print(f"{path}: {kind}: {fault or warning}")
        yield kind + (", with NO LINE" if "NaN" in fault and "gives NaN" not in fault else "")
    rng = random.Random(zlib.crc32(os.path.basename(path).encode()))
    x, y = map(rng.randrange, SIZE)
    try:
        steps = debug(job, DebugOptions((x, y))).steps
    except ShadertoolError as error:
        print(f"{path}: {error}")
        yield "trace refused"
        return
    if steps and steps[-1].site.kind == "discard":
        colour = np.zeros(3)
    else:  # the last assignment to the output, or to what `mainImage` calls it
        functions = job.program.fragment.analysis.model.functions
        names = {e.parameters[0].name for e in functions if e.name == "mainImage"}
        names |= {e.site.name for e in steps if e.site.kind == "output"}
        colours = [e.scalars for e in steps if e.site.kind == "assignment" and e.site.name in names]
        colour = quantised(np.array(colours[-1][:3] if colours else [0, 0, 0], np.float32))
    is_same = np.abs(colour.astype(int) - picture[y, x]).max() <= 3
    if not is_same:
        print(f"{path}: at {x},{y} the trace ends in {colour}, and the picture is {picture[y, x]}")
    yield "trace agrees" if is_same else "trace DISAGREES"


def agreement(paths):
    counts = Counter()
    for path in paths:
        try:
            counts.update(outcomes(path))
        except ShadertoolError as error:
            print(f"{path}: not drawn: {error}")
            counts["not drawn"] += 1
    print(dict(sorted(counts.items())))


def seconds(*arguments):
    """Processor time, with that of the renderer, and with nothing in Mesa's cache of shaders."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    environment = os.environ | {"MESA_SHADER_CACHE_DISABLE": "true"}
    subprocess.run([*COMMAND, *arguments], check=True, capture_output=True, env=environment)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])


def speed():
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("a.frag").write_text(text := ray_marcher(random.Random(1), 55))
        Path("unwatched.toml").write_text("allow-nan = true")
        render = "render", "a.frag", "-o", "a.png"
        large = *render, "--size", "1280x720"
        rows = {
            "a trace, to `render`": (("debug", "a.frag", "--pixel", "100,150"), render),
            "`render`, to one that does not watch": (render, (*render, "--scene=unwatched.toml")),
            "the same at 1280x720": (large, (*large, "--scene=unwatched.toml")),
        }
        print(f"A ray marcher of {text.count(chr(10))} lines:")
        for name, commands in rows.items():
            runs = [[seconds(*each) for each in commands] for _ in range(3)]
            one, other = map(statistics.median, zip(*runs, strict=True))
            print(f"| {name} | {one:.2f} s | {other:.2f} s | {one / other:.2f} |", flush=True)


if __name__ == "__main__":
    agreement(sys.argv[1:]) if sys.argv[1:] else speed()
