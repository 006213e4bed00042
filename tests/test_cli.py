"""What all commands owe a shell."""

import os
import pty
import signal
import subprocess
import sys

import pytest

from tests.support import GOOD, TOOL, TYPO, run, write

PIPED = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


@pytest.mark.parametrize(
    "arguments",
    [
        ["check", "--format", "xml"],
        ["port", "a.frag"],
        ["chekc"],
        ["render", "a.frag", "-o", "a.txt"],
        ["test"],
    ],
)
def test_a_job_that_cannot_be_done_exits_2(arguments):
    done = run(*arguments)
    assert (done.code, done.out, "rror" in done.err) == (2, "", True)


@pytest.mark.parametrize(("setting", "is_coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal_unless_no_color(setting, is_coloured):
    write({"a.frag": TYPO})
    ours, theirs = pty.openpty()
    subprocess.run([*TOOL, "check"], stdout=theirs, env=os.environ | {"NO_COLOR": setting})
    assert (b"\x1b[" in os.read(ours, 9999)) == is_coloured


def test_a_closed_pipe_is_quiet():
    write({f"{n}.frag": TYPO for n in range(30)})
    process = subprocess.Popen([*TOOL, "check"], **PIPED)
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 141)


def test_watch_checks_again_and_ctrl_c_is_quiet():
    write({"a.frag": GOOD})
    process = subprocess.Popen([*TOOL, "check", "--watch"], **PIPED)
    try:
        assert "no faults" in process.stderr.readline()
        assert "Watching" in process.stderr.readline()
        write({"a.frag": TYPO})
        assert "1 error" in process.stderr.readline()
    finally:
        process.send_signal(signal.SIGINT)
    assert ("Traceback" in process.communicate(timeout=60)[1], process.returncode) == (False, 130)


def test_the_language_server_ends_quietly_with_its_input():
    assert run("lsp") == (0, "", "")


def test_shell_completion():
    done = run(
        _SHADERTOOL_COMPLETE="bash_complete", COMP_WORDS="shadertool rule loop-f", COMP_CWORD="2"
    )
    assert done.out == "plain,loop-form\n"


def test_without_glslang_the_rest_is_still_done():
    write({"a.frag": GOOD})
    assert "glslang" not in run("check", PATH="").err
    for code, command in (
        (2, ["check", "--glslang"]),
        (2, ["check", "--glslang"]),
        (0, ["port", "a.frag", "--target", "330"]),
    ):
        done = run(*command, PATH="")
        assert (done.code, done.err.count("glslang-tools")) == (code, 1)
    assert "not found" in run("doctor", PATH="").out


def test_without_opengl_a_port_is_written_and_nothing_is_claimed():
    write({"a.frag": GOOD})
    no_gl = {"__EGL_VENDOR_LIBRARY_FILENAMES": "none"}
    done = run("port", "a.frag", "--target", "330", **no_gl)
    assert (done.code, "#version" in done.out, done.err.count("\n")) == (0, True, 1)
    assert done.err.startswith("inconclusive") and "libegl1" in done.err
    assert run("test", **no_gl).code == run("render", "a.frag", "-o", "a.png", **no_gl).code == 2


def test_doctor_says_what_was_found():
    done = run("doctor")
    assert (done.code, "Mesa" in done.out, "not found" in done.out) == (0, True, False)


def test_check_imports_nothing_heavy():
    write({"a.frag": GOOD})
    run("check")
    command = [sys.executable, "-X", "importtime", *TOOL[1:], "check", "--no-cache", "a.frag"]
    imported = {
        line.split("|")[-1].strip() for line in subprocess.run(command, **PIPED).stderr.splitlines()
    }
    assert "click" in imported and imported.isdisjoint(
        {"lark", "jinja2", "numpy", "moderngl", "pygls"}
    )


def test_a_program_that_calls_main_keeps_its_own_ending():
    program = """import atexit, sys
from shadertool.cli import main
atexit.register(print, "goodbye")
sys.argv = ["shadertool", "check", "a.frag"]
try:
    main()
except SystemExit:
    sys.exit(7)
"""
    write({"a.frag": GOOD, "caller.py": program})
    done = subprocess.run([sys.executable, "caller.py"], **PIPED)
    assert (done.returncode, done.stdout) == (7, "goodbye\n")
