"""The command line: a thin shell over the jobs."""

import gc
import io
import os
import sys


def main() -> None:
    gc.set_threshold(250_000, 20)  # so that most trees and reports are done with before a search
    # A closed stream is None. What is written there goes nowhere, as with `> /dev/null`.
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows a pipe would get the old code page, which Node and Git read as UTF-8.
            is_legacy = sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ
            stream.reconfigure(encoding="utf-8" if is_legacy else None, errors="backslashreplace")
    from shadertool.cli.group import shadertool

    try:
        shadertool(prog_name="shadertool")
    finally:
        gc.freeze()  # or Python would search all those objects for cycles as it exits
