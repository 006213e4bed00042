"""A new Vite and three.js project, outside the checkout, with the packed file installed."""

import shutil
import subprocess
import sys

import pytest

from npm.tests.project import PACKAGES, Project
from tests.material import ROOT


@pytest.fixture(scope="session")
def packed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packed")
    subprocess.run([sys.executable, ROOT / "npm" / "pack.py", folder], check=True)
    return folder / "shadertool.tgz"


@pytest.fixture(scope="session")
def installed(packed, tmp_path_factory):
    top = tmp_path_factory.mktemp("home").resolve()
    project = Project(top / "café app", top / "my cache")
    project.write({"package.json": '{"name": "app", "private": true, "type": "module"}'})
    done = project.run("npm", "install", "-D", "--ignore-scripts", "--no-audit", packed, *PACKAGES)
    assert done.returncode == 0, done.stderr
    return project


@pytest.fixture(scope="session")
def first_use(installed):
    """The run that makes the environment, with pip."""
    return installed.run("npx", "--no-install", "shadertool", "--version")


@pytest.fixture
def project(installed, first_use):
    assert first_use.returncode == 0, first_use.stderr
    for each in installed.folder.iterdir():
        if each.name not in ("node_modules", "package.json"):
            shutil.rmtree(each) if each.is_dir() else each.unlink()
    installed.write_application()
    return installed
