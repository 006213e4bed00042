"""The progress bar, in a real terminal."""

import os
import pty
import subprocess
import sys
import termios
from contextlib import suppress

from tests.support import GOOD, TOOL, write

# The last step ends only when the test has seen the bar, so nothing depends on the machine's speed.
HELD_UP = """
import sys
from shadertool.checking import job
from shadertool.cli import main

def held_up(jobs, check_batch=job.check_batch):
    if any(each.entries[0].path == "z.frag" for each in jobs):
        sys.stdin.readline()
    return check_batch(jobs)

job.check_batch = held_up
main()
"""


def in_a_terminal(command, awaited=b""):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=theirs, env=environment) as tool:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # Linux ends a terminal with an error
            while data := os.read(ours, 9999):
                shown += data
                if awaited in shown:
                    tool.stdin.close()
    return shown.decode()


def test_a_slow_run_shows_how_far_it_is_and_leaves_only_its_report():
    write({f"{number}.frag": GOOD for number in range(40)} | {"z.frag": GOOD})
    shown = in_a_terminal([sys.executable, "-c", HELD_UP, "check", "-j1"], b"| 40/41 [")
    *_, bar, blank, report, _ = filter(None, shown.split("\r"))
    assert bar.startswith("Checking |") and blank == " " * len(bar)
    assert report == "Checked 41 shaders: no faults."


def test_the_library_is_not_imported_until_there_is_a_bar():
    shown = in_a_terminal([sys.executable, "-X", "importtime", *TOOL[1:], "rule", "syntax"])
    assert "shadertool.support.progress" in shown and "tqdm" not in shown
