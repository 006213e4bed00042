import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from shadertool import check
from shadertool.cli.group import shadertool
from tests.material import ROOT, SHARED

__all__ = ["ROOT", "SHARED"]
CORPUS = ROOT / "corpus"
TOOL = [sys.executable, "-m", "shadertool"]

GOOD = "precision highp float;\nvoid main() {\n    gl_FragColor = gl_FragCoord / 256.0;\n}\n"
TYPO = GOOD.replace("gl_FragCoord", "gl_FragCord")
DASHED = GOOD.replace("/ 256.0", "/ 256.0 – 0.1")
MENDED = DASHED.replace("–", "-")
VERTEX = "attribute vec4 point;\nvoid main() {\n    gl_Position = point;\n}\n"


class Done(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def need(found, what=None):
    """Skips a test that lacks a program or some data. In CI it fails instead."""
    if not (shutil.which(found) if what is None else found):
        stop = pytest.fail if os.environ.get("SHADERTOOL_TEST_ALL") else pytest.skip
        stop(f"needs {what or found}; see CONTRIBUTING.md")


def run(*arguments, stdin=b"", **environment):
    done = subprocess.run(
        [*TOOL, *map(str, arguments)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        env=os.environ | environment,
        timeout=300,
    )
    out, err = (each.decode("utf-8", "surrogateescape") for each in (done.stdout, done.stderr))
    assert "Traceback" not in err, err
    return Done(done.returncode, out, err)


def run_here(*arguments):
    """Like `run`, but in this process, whose renderers are warm."""
    done = CliRunner().invoke(shadertool, list(map(str, arguments)), catch_exceptions=False)
    return Done(done.exit_code, done.stdout, done.stderr)


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def read(name):
    return Path(name).read_bytes().decode("utf-8", "surrogateescape")


def copy(folder, name):
    """Without its permissions, since shared data may be read-only."""
    write({Path(name, p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*.*")})


def errors(path="shader.frag", **given):
    return [each for each in check(path, **given) if each.severity == "error"]


def places(path=".", **given):
    return [(each.path, each.line, each.rule) for each in errors(path, **given)]


def fragment(body, top=""):
    """`body` is on line 4."""
    return f"precision highp float;\n{top}\nvoid main() {{\n{body}\n}}\n"


def pixels(path):
    return np.asarray(Image.open(path).convert("RGB")).astype(int)
