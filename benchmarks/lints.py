"""What the default lints say about working shaders, and how long they take to say it.

    python -m benchmarks.lints [FOLDER...]

With no folder it reads the installed packages. Only shaders with no errors are counted.
"""

import random
import statistics
import sys
import time
from collections import Counter

from shadertool import check
from shadertool.hosts.options import Options
from shadertool.limits import deep_recursion
from shadertool.lint.walk import linter
from shadertool.project.config import Configuration
from shadertool.project.discovery import discover
from shadertool.project.loading import load
from shadertool.source.files import Workspace
from tests.material import PACKAGES, ray_marcher


def measure(name, folders):
    lints, found, with_fix = linter(None, (), ()), Counter(), Counter()
    shaders, reading, linting = 0, 0.0, 0.0
    for entry in discover(map(str, folders), Configuration()).entries:
        started = time.process_time()
        loaded = load(entry.path, Workspace(), Options())
        reading += time.process_time() - started
        for shader in loaded.shaders:
            if shader.file is loaded.file and not shader.errors:
                started = time.process_time()
                diagnostics = lints.shader(shader.analysis)
                linting += time.process_time() - started
                shaders += 1
                found.update(each.rule for each in diagnostics)
                with_fix.update(each.rule for each in diagnostics if each.fix)
    if not shaders:
        raise SystemExit(f"{name} has no working shader")
    print(
        f"{name}: {shaders} shaders, {found.total() / shaders:.2f} findings each,"
        f" {with_fix.total()} of {found.total()} with a fix; {1000 * linting / shaders:.2f} ms"
        f" each to lint, after {1000 * reading / shaders:.2f} ms to read and analyse"
    )
    for rule, count in found.most_common():
        print(f"  {rule:24}{count:6}{with_fix[rule]:6}")


def measure_one_long_shader():
    text, times = ray_marcher(random.Random(1), 60), []
    for number in range(20):
        started = time.process_time()
        check("long.frag", source=f"{text}// {number}\n")
        times.append(1000 * (time.process_time() - started))
    print(f"all findings for {len(text.splitlines())} lines: {statistics.median(times):.0f} ms")


if __name__ == "__main__":
    with deep_recursion():
        for name, folders in ({each: [each] for each in sys.argv[1:]} or PACKAGES).items():
            measure(name, folders)
    measure_one_long_shader()
