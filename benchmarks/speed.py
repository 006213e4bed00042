"""The speed targets, each as a ratio measured side by side in this one run.

python -m benchmarks.speed                  # on folders of our own making
python -m benchmarks.speed FOLDER...        # on flat folders of .frag and .vert files
"""

import compileall
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from benchmarks.folders import write_folder
from shadertool import glslang
from tests.material import ROOT, ray_marcher

TOOL = shutil.which("shadertool", path=os.path.dirname(sys.executable))
CHECK = (TOOL, "check")
# A child's peak memory starts at its parent's, so the parent has to be small.
LAUNCHER = """import os, sys, time
silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
started = time.perf_counter()
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=silence)
usage = os.wait4(child, 0)[2]
print(time.perf_counter() - started, usage.ru_maxrss)"""


def measure(command):
    """Its seconds, and the most megabytes that any one of its processes held."""
    said = subprocess.check_output([sys.executable, "-S", "-c", LAUNCHER, *command])
    return float(said.split()[0]), int(said.split()[1]) // 1024


def row(job, command, name, other, target, rounds):
    """The two take turns, so that a slow spell of the machine hits both alike."""
    runs = [(*measure(command), measure(other)[0]) for _ in range(rounds)]
    ours, memory, theirs = zip(*runs, strict=True)
    seconds, against = statistics.median(ours), statistics.median(theirs)
    figures = f"{seconds:.2f} s | {max(memory)} MB | {name}, {against:.2f} s"
    print(f"| {job} | {figures} | {seconds / against:.2f} | {target} |", flush=True)


@contextmanager
def one_core():
    """Holds child processes to one core, since glslang uses no more."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def folder_rows(folder, title):
    files = [*folder.glob("*.frag"), *folder.glob("*.vert")]
    title += f" ({len(files):,} files, {sum(each.stat().st_size for each in files) / 1e6:.1f} MB)"
    warm, theirs = (*CHECK, folder), (glslang.find(), *files)
    cold = (*warm, "--no-cache")
    measure(warm)
    row(f"`check --no-cache` on {title}", cold, "glslang", theirs, 2, 7)
    with one_core():
        row("the same on one core", cold, "glslang", theirs, "none", 3)
    row("the folder again, unchanged", warm, "glslang", theirs, 0.15, 7)


def own_rows(top):
    older, many = write_folder(top / "older", 1500), write_folder(top / "many", 15000)
    shutil.copy(ROOT / "corpus" / "ripple.frag", top / "small.frag")
    for name, shapes in (("long", 400), ("longer", 4000)):
        (top / f"{name}.frag").write_text(ray_marcher(random.Random(1), shapes))
    port = (TOOL, "port", older, "--target", "300es", "--no-verify", "-o", top / "newer")
    measure(port)
    folder_rows(older, "ES 1.00 shaders")
    folder_rows(top / "newer", "their ES 3.00 ports")
    cold, many, one, long, longer = (
        (*CHECK, "--no-cache", top / path)
        for path in (older, many, "small.frag", "long.frag", "longer.frag")
    )
    click = (sys.executable, "-c", "import click")
    row("`check --no-cache` on one small shader", one, "`import click`", click, 2.2, 40)
    row("ten times the files", many, "the folder", cold, 12, 1)
    row("one file ten times as long", longer, "an 80 KB file", long, 12, 3)
    row("`port --no-verify` on the folder", port, "our cold `check`", cold, "none", 1)


def main(top, folders):
    compileall.compile_dir(ROOT / "shadertool", quiet=1)  # as pip does when it installs
    os.environ["XDG_CACHE_HOME"] = str(top / "cache")
    print(f"glslang {glslang.version()}; {len(os.sched_getaffinity(0))} cores\n")
    print("| job | time | memory | against | ratio | target |\n" + "| --- " * 6 + "|")
    for folder in folders:
        folder_rows(Path(folder), folder)
    if not folders:
        own_rows(top)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1:])
