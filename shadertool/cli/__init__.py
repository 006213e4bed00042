"""The command line: a thin shell over the jobs."""

import atexit
import gc
import io
import os
import sys
from contextlib import suppress


def __getattr__(name: str) -> object:
    """The click group is `shadertool.cli.shadertool`, but is loaded only when it is asked for."""
    if name != "shadertool":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from shadertool.cli.group import shadertool

    return shadertool


def main() -> None:
    gc.set_threshold(200_000)  # imports and analysis make many small objects and few cycles
    status: list[int] = []
    if _owns_the_process():
        atexit.register(_leave, status)  # before all others, so that it runs after them
    # A closed stream is None. What is written there goes nowhere, as with `> /dev/null`.
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    from shadertool.cli.group import shadertool

    try:
        shadertool(prog_name="shadertool")
    except SystemExit as end:
        status += [end.code] if isinstance(end.code, int) else []
        raise


def _owns_the_process() -> bool:
    """Not so if another program calls `main`, or a tool traces it: they have their own endings."""
    program = getattr(sys.modules["__main__"], "__file__", "")
    ours = (os.sep + "shadertool", os.path.join(os.sep + "shadertool", "__main__.py"))
    return program.endswith(ours) and sys.gettrace() is None


def _leave(status: list[int]) -> None:
    """Spares Python taking every module apart, which is a twentieth of a hook's time."""
    if status:
        with suppress(OSError, ValueError):  # Python then says what is wrong
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status[0])
