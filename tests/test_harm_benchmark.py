"""The benchmark of harm can fail: it counts what `--fix` would change."""

import os
import subprocess
import sys

from tests.support import DASHED, GOOD, ROOT, read, write


def test_changes_and_stray_errors_are_counted():
    write({"a.frag": GOOD, "b.frag": DASHED, "copy.frag": DASHED, "c.jsx": "f(‘a’);"})
    command = [sys.executable, "-m", "benchmarks.harm", os.getcwd()]
    rows = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.splitlines()
    assert rows[-3:] == [
        "| glsl | 2 | 2 | 1 | 0 | 0 |",
        "| jsx | 1 | 0 | 1 | 1 | 0 |",
        "| all | 3 | 2 | 2 | 1 | 0 |",
    ]
    assert read("b.frag") == DASHED
