"""`npx shadertool`: how it sets itself up, and that it is the same command."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from npm.tests.project import Project
from shadertool.version import VERSION
from tests.support import DASHED, MENDED, ROOT, TYPO

BIN = ("node", "node_modules/shadertool/bin.js")
NPX = ("npx", "--no-install", "shadertool")
on_posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and symbolic links")


def with_only(folder, **programs):
    """A PATH with Node, and with these programs."""
    folder.mkdir()
    for name, path in {"node": shutil.which("node"), **programs}.items():
        (folder / name).symlink_to(path)
    return str(folder)


def environments(project):
    return sorted(each.name for each in (project.cache / "shadertool" / "npm").iterdir())


def uv():
    from uv import find_uv_bin

    return find_uv_bin()


def test_the_first_use_says_what_it_does_on_standard_error(installed, first_use):
    assert (first_use.returncode, first_use.stdout) == (0, f"shadertool {VERSION}\n")
    assert "setting up" in first_use.stderr and "with pip" in first_use.stderr
    manifest = json.loads((installed.folder / "node_modules/shadertool/package.json").read_text())
    assert manifest["version"] == VERSION and "scripts" not in manifest


def test_streams_and_exit_codes(project):
    project.write({"click.py": "raise SystemExit('imported from the project')"})
    clean = project.run(*NPX, "check", PYTHONPATH=".")
    assert (clean.returncode, clean.stdout) == (0, "") and "Checked 4" in clean.stderr
    project.write({"a b.frag": TYPO})
    faulty = project.run(*NPX, "check", "a b.frag", "--format", "json")
    assert (faulty.returncode, json.loads(faulty.stdout)[0]["path"]) == (1, "a b.frag")
    assert project.run(*BIN, "check", "absent.frag").returncode == 2
    assert project.run(*BIN, "check", "-", "--fix", stdin=DASHED).stdout == MENDED


@on_posix
@pytest.mark.parametrize(
    ("send", "number", "code"),
    [
        ("killpg", "SIGINT", 130),  # as Ctrl-C does
        ("kill", "SIGINT", 130),
        ("kill", "SIGTERM", -15),
    ],
)
def test_signals(project, send, number, code):
    process = project.start(*BIN, "check", "--watch")
    assert any("Watching" in line for line in process.stderr)
    getattr(os, send)(process.pid, getattr(signal, number))
    _, rest = process.communicate(timeout=60)  # which also waits for Python to close the pipes
    assert (process.returncode, "Traceback" in rest) == (code, False)


@on_posix
def test_a_closed_pipe(project):
    project.write({"a.frag": TYPO})
    process = project.start(*BIN, "check")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 141)


@on_posix
def test_with_neither_uv_nor_python_one_line_says_what_to_install(project, tmp_path):
    bare = {"PATH": with_only(tmp_path / "bin"), "XDG_CACHE_HOME": str(tmp_path)}
    done = project.run(*BIN, "check", **bare)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "uv" in done.stderr and "Python 3.11" in done.stderr
    built = project.build(**bare)
    assert built.returncode == 1 and "were not checked" in built.stderr
    assert "Python 3.11" in built.stderr


@on_posix
def test_a_failed_set_up_shows_why_and_leaves_nothing(project, tmp_path):
    offline = Project(project.folder, tmp_path)
    done = offline.run(*BIN, "check", PIP_NO_INDEX="1", PIP_FIND_LINKS=str(tmp_path))
    assert (done.returncode, "No matching distribution" in done.stderr) == (2, True)
    assert environments(offline) == []


@on_posix
def test_interrupted_and_simultaneous_first_uses(project, tmp_path):
    fresh = Project(project.folder, tmp_path / "cache")
    python = os.path.realpath(sys.executable)
    fresh.environment["PATH"] = with_only(tmp_path / "bin", uv=uv(), python3=python)

    def interrupted(send, number):
        process = fresh.start(*BIN, "check")
        while not list(fresh.cache.glob("shadertool/npm/partial-*/pyvenv.cfg")):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.005)
        send(process.pid, number)
        return process.wait()

    assert (interrupted(os.killpg, signal.SIGINT), environments(fresh)) == (130, [])
    assert (interrupted(os.kill, signal.SIGTERM), environments(fresh)) == (-15, [])
    assert interrupted(os.killpg, signal.SIGKILL) == -9
    both = [fresh.start(*BIN, "check", "-", "--fix") for _ in range(2)]
    for process in both:
        out, err = process.communicate(DASHED)
        assert (process.returncode, out) == (0, MENDED), err
        assert "with uv" in err and "with pip" not in err
    (name,) = environments(fresh)

    link = fresh.cache / "shadertool" / "npm" / name / "bin" / "python"
    link.unlink()
    link.symlink_to(tmp_path / "uninstalled")
    again = fresh.run(*BIN, "--version")
    assert (again.returncode, "setting up" in again.stderr) == (0, True)


def test_an_extra_is_added_when_a_command_first_needs_it(project):
    assert "first needs shadertool[browser]" in project.run(*BIN, "doctor").stdout
    shutil.copy(ROOT / "examples" / "glow.html", project.folder)
    done = project.run(*BIN, "capture", "glow.html", "-o", "captured")
    assert "adding the extra `browser`" in done.stderr, done.stderr
    assert (project.folder / "captured" / "glow-1.frag").exists()
    doctor = project.run(*BIN, "doctor")
    assert "shadertool[browser]" not in doctor.stdout and "adding" not in doctor.stderr


def test_pnpm(project, packed, tmp_path):
    other = Project(tmp_path, project.cache)
    other.write({"package.json": "{}", "a.frag": TYPO})
    pnpm = ("node", project.folder / "node_modules/pnpm/bin/pnpm.cjs")
    added = other.run(*pnpm, "add", "-D", packed, "--store-dir", tmp_path / ".store")
    assert added.returncode == 0, added.stdout
    done = other.run(*pnpm, "exec", "shadertool", "check", "a.frag")
    assert (done.returncode, "a.frag:3:20" in done.stdout) == (1, True)


def test_the_manuals_recipe_for_lint_staged(project):
    from tests.test_docs import blocks

    page = ROOT / "docs" / "integrations.md"
    project.write({n: text for _, text, n in blocks(page) if n == "lint-staged.config.mjs"})
    project.write({".gitignore": "node_modules\n", "notes.txt": TYPO})
    git = ["git", "-C", project.folder, "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for step in ("init -q", "add .", "commit -qm start"):
        subprocess.run([*git, *step.split()], check=True)
    project.edit("src/lib/wave.glsl", "float wave", "float ripple")
    project.write({"notes.txt": DASHED})
    subprocess.run([*git, "add", "."], check=True)
    done = project.run("npx", "--no-install", "lint-staged")
    assert done.returncode == 1 and str(Path("src/sky.frag:5")) in done.stdout + done.stderr
    project.edit("src/sky.frag", "wave(", "ripple(")
    subprocess.run([*git, "add", "."], check=True)
    assert project.run("npx", "--no-install", "lint-staged").returncode == 0
