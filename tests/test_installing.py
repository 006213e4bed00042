"""The wheel, and the hooks through the real pre-commit, which installs from git."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.support import DASHED, GOOD, MENDED, ROOT, TYPO, need, read, write


def call(*command, **given):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, **given)


def test_the_wheel_works_away_from_the_checkout(tmp_path):
    assert (
        call(
            sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT
        ).returncode
        == 0
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall("site")
    write({"a.frag": GOOD})
    environment = os.environ | {
        "PYTHONPATH": str(tmp_path / "site"),
        "XDG_CACHE_HOME": str(tmp_path),
    }
    where = call(
        sys.executable, "-c", "import shadertool; print(shadertool.__file__)", env=environment
    )
    done = call(
        sys.executable, "-m", "shadertool", "port", "a.frag", "--target", "330", env=environment
    )
    assert where.stdout.startswith(str(tmp_path)) and done.stderr.startswith("identical")
    assert Path("site/shadertool/py.typed").exists()


def test_the_hooks(tmp_path_factory):
    need((ROOT / ".git").exists(), "a git checkout")
    write(
        {
            "a.frag": DASHED,
            "b.VERT.glsl": "void main() { gl_Position = vec4(1.0); }",
            "notes.txt": TYPO,
            "P.fs": "let x = 1\n",
        }
    )
    call("git", "init", ".")
    call("git", "add", ".")
    environment = os.environ | {"PRE_COMMIT_HOME": str(tmp_path_factory.mktemp("hooks"))}
    done = call(
        sys.executable, "-m", "pre_commit", "try-repo", ROOT, "--all-files", env=environment
    )
    checked, _, fixed = done.stdout.partition("shadertool fix.")
    assert "a.frag:3:41" in checked and "files were modified" in fixed, done.stdout + done.stderr
    assert (done.returncode, read("a.frag"), "Checked 2 shaders: no faults" in fixed) == (
        1,
        MENDED,
        True,
    )
