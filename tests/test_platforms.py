"""Other Pythons, and machines on which nothing can be drawn."""

import ast
import ntpath
import os
import re
import warnings
from pathlib import Path
from re import _constants, _parser
from types import SimpleNamespace

import pytest

from shadertool.source import files
from shadertool.source.roots import holds_many_projects
from tests.support import GOOD, ROOT, TYPO, run, write

# Each is run as Python starts, in the command and in its workers.
IN_WORKER = "import os, sys\nif 'shadertool.rendering.worker' in sys.orig_argv:\n    "
OBSTACLES = {
    "no EGL": ("import os; os.environ['__EGL_VENDOR_LIBRARY_FILENAMES'] = 'none'", "libegl1"),
    "no moderngl": ("import sys; sys.modules['moderngl'] = None", "moderngl"),
    "no interpreter": ("import sys; sys.executable = 'gone'", "could not be started"),
    "the worker dies": (IN_WORKER + "os._exit(1)", "crashed or hung as it started"),
}
NO_PASS_FDS = """\
import subprocess
class Popen(subprocess.Popen):
    def __init__(self, *arguments, **keywords):
        assert not keywords.get("pass_fds"), "pass_fds not supported on Windows."
        super().__init__(*arguments, **keywords)
subprocess.Popen = Popen
"""


def starting_with(code):
    write({"a.frag": GOOD, "site/sitecustomize.py": code})
    return {"PYTHONPATH": os.pathsep.join([str(Path("site").absolute()), str(ROOT)])}


@pytest.mark.parametrize("obstacle", OBSTACLES)
def test_where_nothing_can_be_drawn_each_command_says_why(obstacle):
    code, reason = OBSTACLES[obstacle]
    environment = starting_with(code)
    ported = run("port", "a.frag", "--target", "330", **environment)
    assert (ported.code, "#version 330" in ported.out) == (0, True)
    assert ported.err.startswith("inconclusive") and reason in ported.err
    doctor = run("doctor", **environment)
    assert (doctor.code, reason in doctor.out, "cache" in doctor.out) == (1, True, True)
    for command in (["render", "a.frag", "-o", "a.png"], ["test", "a.frag"]):
        done = run(*command, **environment)
        assert (done.code, done.err.count(reason)) == (2, 1), done.err


@pytest.mark.parametrize(
    "code", [NO_PASS_FDS, IN_WORKER + "print('Welcome', end='', flush=True)"], ids=["fds", "noise"]
)
def test_drawing_needs_no_passed_descriptor_and_no_quiet_start(code):
    done = run("port", "a.frag", "--target", "330", **starting_with(code))
    assert done.err.startswith("identical")


def test_work_is_shared_among_processes_that_were_not_forked():
    """As on Windows and macOS, and everywhere from Python 3.14."""
    environment = starting_with("import multiprocessing; multiprocessing.set_start_method('spawn')")
    write({f"many/{number}.frag": GOOD.replace("256", str(number + 1)) for number in range(100)})
    write({"many/typo.frag": TYPO})
    checked = run("check", "many", "--jobs", 2, "--format", "json", **environment)
    assert [Path(each["path"]).name for each in checked.json] == ["typo.frag"]
    flags = "--target 330 --no-verify --jobs 2 -o out".split()
    assert run("port", "many", *flags, **environment).code == 1
    assert len(list(Path("out").glob("*.frag"))) == 100


def test_paths_on_windows_are_inside_a_folder_however_they_are_spelled(monkeypatch):
    monkeypatch.setattr(files, "os", SimpleNamespace(path=ntpath))
    assert files.is_inside("C:/Work/app/a.frag", r"c:\work")
    assert not files.is_inside(r"C:\Workshop\a.frag", r"c:\work")


def test_a_temporary_folder_behind_a_link_is_no_project(monkeypatch, tmp_path):
    """As on macOS."""
    (tmp_path / "link").symlink_to(tmp_path)
    assert not holds_many_projects(str(tmp_path))
    monkeypatch.setenv("TMPDIR", f"{tmp_path}/link/")
    assert holds_many_projects(str(tmp_path))


def is_possessive(pattern):
    """Whether it has a possessive quantifier or an atomic group. False if it is no pattern."""
    try:
        with warnings.catch_warnings(action="ignore"):
            pending = [_parser.parse(pattern)]
    except (re.error, OverflowError):
        # A piece of a pattern, whose brackets close elsewhere.
        outside_sets = re.sub(r"\\.|\[(?:\\.|[^]\\])*\]", "x", pattern)
        return "(?" in pattern and bool(re.search(r"\(\?>|[*+?}]\+", outside_sets))
    while pending:
        item = pending.pop()
        if item is _constants.POSSESSIVE_REPEAT or item is _constants.ATOMIC_GROUP:
            return True
        if isinstance(item, list | tuple | _parser.SubPattern):
            pending.extend(item)
    return False


def possessive_patterns(source):
    """Patterns are told by being raw strings, or by being handed to `re`."""
    lines, tree = source.encode().splitlines(), ast.parse(source)
    handed = {
        node.args[0]
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and node.args and ast.unparse(node.func).startswith("re.")
    }
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            text = "".join(p.value if isinstance(p, ast.Constant) else "x" for p in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            text = node.value
        elif isinstance(node, ast.Constant) and isinstance(node.value, bytes):
            text = node.value.decode("latin-1")
        else:
            continue
        is_raw = re.match(rb"[fb]?r[fb]?[\"']", lines[node.lineno - 1][node.col_offset :])
        if (is_raw or node in handed) and is_possessive(text):
            yield text


@pytest.mark.parametrize(
    ("source", "is_found"),
    [
        (r'A = r"\w++"', True),
        (r'A = rf"(?:{b}|c)*+"', True),
        (r'A = rb"(x|(?>y))"', True),
        (r'A = r"(?:a{2}+" + b', True),
        ('re.compile("a?+")', True),
        (r'A = r"\++[*+]+?"', False),
        ('A = "i++"', False),
    ],
)
def test_possessive_patterns_are_noticed(source, is_found):
    assert any(possessive_patterns(source)) == is_found


def test_no_pattern_is_possessive_since_python_3_11_2_matches_those_wrongly():
    found = [
        (path.name, pattern)
        for path in (ROOT / "shadertool").rglob("*.py")
        for pattern in possessive_patterns(path.read_text(encoding="utf-8"))
    ]
    assert found == []
