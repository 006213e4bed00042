"""The speed targets, each as a ratio measured side by side in this one run.

    python -m benchmarks.speed [PART...] [--folder DIR] [--shaders DIR] [--pages DIR]

The parts are check, growth, drawing and migrate. Without the options, the inputs are of our own
making. `benchmarks.timings` has the time of every command.
"""

import argparse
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
from shadertool.browser.finding import find_browser
from tests.material import ROOT, ray_marcher

TOOL = shutil.which("shadertool", path=os.path.dirname(sys.executable))
CHECK = (TOOL, "check")
COLD = (*CHECK, "--no-cache")
LYGIA = ROOT / "build" / "lygia" / "node_modules" / "lygia"
# A child's peak memory starts at its parent's, so the parent has to be small.
LAUNCHER = """import os, sys, time
silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
started = time.perf_counter()
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=silence)
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - started, usage.ru_maxrss, os.waitstatus_to_exitcode(status))"""


def measure(command):
    """Its seconds, and the most megabytes that any one of its processes held."""
    seconds, kilobytes, status = subprocess.check_output(
        [sys.executable, "-S", "-c", LAUNCHER, *command]
    ).split()
    # A run that stops early must not pass for a fast one. Finding errors is a whole run.
    if int(status) not in {TOOL: (0, 1), glslang.find(): (0, 2)}.get(command[0], (0,)):
        raise SystemExit(f"exit code {int(status)}: {' '.join(map(str, command[:8]))}")
    return float(seconds), int(kilobytes) // 1024


@contextmanager
def scratch():
    """A folder for the inputs, which also holds the cache. Mesa's own cache is off."""
    compileall.compile_dir(ROOT / "shadertool", quiet=1)  # as pip does when it installs
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_CACHE_HOME=f"{folder}/cache", MESA_SHADER_CACHE_DISABLE="true")
        measure((*COLD, ROOT / "corpus" / "ripple.frag"))  # which stores the parser's tables
        yield Path(folder)


def row(job, command, name, other, limits, rounds, scale=1):
    """The two take turns, so that a slow spell of the machine hits both alike."""
    runs = [(*measure(command), measure(other)[0]) for _ in range(rounds)]
    ours, memory, theirs = zip(*runs, strict=True)
    seconds, against = statistics.median(ours), statistics.median(theirs)
    figures = f"{seconds:.2f} s | {max(memory)} MB | {name}, {against:.2f} s"
    print(f"| {job} | {figures} | {scale * seconds / against:.2f} | {limits} |", flush=True)


def size_of(files):
    return sum(each.stat().st_size for each in files)


def folder_rows(folder, title):
    files = [*folder.glob("*.frag"), *folder.glob("*.vert")]
    title = f"{len(files):,} {title}, {size_of(files) / 1e6:.1f} MB"
    warm, theirs = (*CHECK, folder), (glslang.find(), *files)
    measure(warm)
    row(f"cold `check` of {title}", (*COLD, folder), "glslang", theirs, "2 | 1", 5)
    row("the same, unchanged", warm, "glslang", theirs, "0.15 | 0.08", 5)


def check_rows(top, asked):
    plain = asked.folder or write_folder(top / "older", 1500)
    folder_rows(plain, "shaders" if asked.folder else "ES 1.00 shaders")
    if not asked.folder:
        measure((TOOL, "port", plain, "--target", "300es", "--no-verify", "-o", top / "newer"))
        folder_rows(top / "newer", "ES 3.00 shaders")
    small = shutil.copy(ROOT / "corpus" / "ripple.frag", top)
    click = (sys.executable, "-c", "import click")
    row(
        "cold `check` of one small shader", (*COLD, small), "`import click`", click, "2.2 | 1.5", 40
    )
    lygia = shutil.copytree(LYGIA, top / "lygia")
    scale = size_of(plain.iterdir()) / size_of(lygia.rglob("*.glsl"))
    job = "cold `check` of LYGIA, for each byte"
    row(job, (*COLD, lygia), "the first folder", (*COLD, plain), "8 | 3", 3, scale)


def growth_rows(top, _):
    few, many = (write_folder(top / str(count), count) for count in (1500, 15000))
    row("ten times the files", (*COLD, many), "1,500 files", (*COLD, few), "12 | 10", 1)
    long, longer = top / "long.frag", top / "longer.frag"
    for path, shapes in ((long, 400), (longer, 4000)):
        path.write_text(ray_marcher(random.Random(1), shapes))
    row("a file ten times as long", (*COLD, longer), "80 KB", (*COLD, long), "12 | 10", 3)


def drawing_rows(top, asked):
    folder = top / "drawn"
    if asked.shaders:
        shutil.copytree(asked.shaders, folder)
    else:
        folder.mkdir()
        for number in range(120):
            (folder / f"{number}.frag").write_text(ray_marcher(random.Random(number), 1))
    files = sorted(folder.glob("*.frag"))
    one_core = shutil.which("taskset"), "--cpu-list", str(min(os.sched_getaffinity(0)))
    bare = (*one_core, sys.executable, ROOT / "benchmarks" / "bare_drawing.py")
    test, port = (TOOL, "test", folder), (TOOL, "port", folder, "--target", "300es")
    measure((*test, "--update"))
    job, limits = f"`test` of {len(files)} small shaders", "0.7 | 0.55"
    row(job, test, "drawing each once", (*bare, "1", *files), limits, 1)
    job, port = "`port` of the same, with its proof", (*port, "-o", top / "ports")
    row(job, port, "drawing each twice", (*bare, "2", *files), limits, 1)


def migrate_rows(top, asked):
    folder = top / "pages"
    if asked.pages:
        shutil.copytree(asked.pages, folder)
    else:
        folder.mkdir()
        for number in range(15):
            shutil.copy(ROOT / "examples" / "glow.html", folder / f"{number}.html")
    job = f"`migrate` of {len(list(folder.rglob('*.html')))} pages"
    bare = sys.executable, ROOT / "benchmarks" / "bare_browser.py", find_browser(None), folder
    migrate = TOOL, "migrate", folder, "--root", folder
    row(job, migrate, "opening each twice", bare, "1.2 | 0.6", 1)


PARTS = {
    "check": check_rows,
    "growth": growth_rows,
    "drawing": drawing_rows,
    "migrate": migrate_rows,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--folder", type=Path, help="a flat folder of .frag and .vert files")
    parser.add_argument("--shaders", type=Path, help="ES 1.00 fragment shaders with no varyings")
    parser.add_argument("--pages", type=Path, help="WebGL 1 pages, with all that they load")
    asked = parser.parse_args()
    print(f"glslang {glslang.version()}; {len(os.sched_getaffinity(0))} cores\n")
    print("| job | time | memory | against | ratio | limit | aim |\n" + "| --- " * 7 + "|")
    with scratch() as top:
        for part in asked.parts:
            PARTS[part](top, asked)


if __name__ == "__main__":
    main()
