"""The speed targets, each as a ratio measured side by side in this one run."""

import compileall
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.material import ROOT, ray_marcher, write_mix
from shadertool import glslang

TOOL = shutil.which("shadertool", path=os.path.dirname(sys.executable))


def measure(*command, rounds=3):
    """The median seconds of several runs, and the most megabytes that any one process held."""
    times, memory = [], 0
    for _ in range(rounds):
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        usage = os.wait4(process.pid, 0)[2]
        times.append(time.perf_counter() - started)
        process.wait()
        memory = max(memory, usage.ru_maxrss // 1024)
    return statistics.median(times), memory


def in_turns(rounds, *commands):
    """Each one's median, taken in turns so that a slow spell of the machine hits all alike."""
    times = [[measure(*command, rounds=1)[0] for command in commands] for _ in range(rounds)]
    return map(statistics.median, zip(*times, strict=True))


def row(job, seconds, against, name, target):
    print(
        (
            f"| {job} | {seconds:.3f} s | {name}, {against:.3f} s | {seconds / against:.2f} | "
            f"{target} |"
        ),
        flush=True,
    )


def main(top):
    compileall.compile_dir(ROOT / "shadertool", quiet=1)  # as pip does when it installs
    os.environ["XDG_CACHE_HOME"] = str(top / "cache")
    files = write_mix(top / "mix", 1500)
    write_mix(top / "many", 15000)
    small = top / "small.frag"
    small.write_text((ROOT / "corpus" / "ripple.frag").read_text())
    for name, shapes in (("long", 400), ("longer", 4000)):
        (top / f"{name}.frag").write_text(ray_marcher(random.Random(1), shapes))
    print(
        f"{len(files)} shaders, {sum(f.stat().st_size for f in files) / 1e6:.1f} MB; "
        f"glslang {glslang.version()}\n"
    )
    print("| job | time | against | ratio | target |\n| --- | --- | --- | --- | --- |")
    check = (TOOL, "check", "--format", "concise")
    measure(*check, top / "mix", rounds=1)
    theirs, cold = in_turns(5, (glslang.find(), *files), (*check, "--no-cache", top / "mix"))
    row("`check --no-cache` on the folder", cold, theirs, "glslang", 3)
    row("the same folder again", measure(*check, top / "mix")[0], theirs, "glslang", 0.33)
    click, one = in_turns(40, (sys.executable, "-c", "import click"), (*check, "--no-cache", small))
    row("`check --no-cache` on one small shader", one, click, "`import click`", 2.5)
    seconds, memory = measure(*check, "--no-cache", top / "many", rounds=1)
    row(f"ten times the files ({memory} MB)", seconds, cold, "the folder", 12)
    seconds, memory = measure(*check, "--no-cache", top / "longer.frag")
    row(
        f"one file ten times as long ({memory} MB)",
        seconds,
        measure(*check, "--no-cache", top / "long.frag")[0],
        "an 80 KB file",
        12,
    )
    seconds = measure(
        TOOL, "port", top / "mix", "--target", "330", "--no-verify", "-o", top / "ports", rounds=1
    )[0]
    row("`port --no-verify` on the folder", seconds, cold, "our cold `check`", 2)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
