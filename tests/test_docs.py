"""The examples in the docs.

A block whose first line is a comment with a path is written there. A `console` block is run and its
output compared, with `...` standing for anything. A command has to exit 0, unless `echo $?` follows
it and shows another code. Any other `python` block is run.
"""

import dataclasses
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from shadertool.hosts.host import Host, Signs, built_in
from shadertool.project.config import ProjectSettings
from shadertool.rendering.scene import Mesh, Scene, Texture
from tests.material import MODULES
from tests.support import ROOT, need, read, write

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FOLDERS = ("corpus", "examples", "shadertool", "grammars", "templates")


def blocks(page):
    for token in MarkdownIt().parse(read(page)):
        if token.type == "fence":
            named = re.match(r"(?:#|//|--|\{#) ([\w./-]+\.\w+)( #\})?\n", token.content)
            yield token.info, token.content, named and named[1]


def run_session(text):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "PYTHONPATH": os.getcwd()}
    for step in re.split(r"(?m)^\$ (?!echo \$\?)", text)[1:]:
        step, _, code = step.partition("$ echo $?\n")
        command, _, expected = step.partition("\n")
        done = subprocess.run(
            ["sh", "-c", f"({command}) 2>&1"], capture_output=True, text=True, env=environment
        )
        pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n?", expected)))
        assert re.fullmatch(pattern, done.stdout, re.DOTALL), f"{command}\n{done.stdout}"
        assert done.returncode == int(code or 0), command


@pytest.mark.parametrize(
    "page", [p for p in PAGES if re.search("```(console|python)", read(p))], ids=lambda p: p.name
)
def test_the_examples(page):
    for name in FOLDERS if page.name == "CONTRIBUTING.md" else FOLDERS[:2]:
        shutil.copytree(ROOT / name, name)
    if page.name == "running.md":
        need(MODULES.is_dir(), "three.js from `make packages`")
        os.symlink(MODULES, "node_modules")
    for language, text, name in blocks(page):
        if name:
            write({name: text})
        elif language == "console":
            run_session(text)
        elif language == "python":
            exec(text, {})


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^)#]+)", read(page))]
    assert [link for page, link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize(
    ("page", "kinds"),
    [
        ("configuration", [ProjectSettings]),
        ("hosts", [Host, Signs]),
        ("scenes", [Scene, Mesh, Texture]),
    ],
)
def test_every_stored_key_is_documented(page, kinds):
    keys = [field.name.replace("_", "-") for kind in kinds for field in dataclasses.fields(kind)]
    text = read(ROOT / "docs" / f"{page}.md")
    assert [
        key for key in [*keys, *(built_in() if Host in kinds else ())] if f"`{key}" not in text
    ] == []


def test_the_workflows_pass_actionlint():
    need("actionlint")
    write({name: text for _, text, name in blocks(ROOT / "docs" / "integrations.md") if name})
    workflows = [".github/workflows/shaders.yml", ROOT / ".github" / "workflows" / "ci.yml"]
    done = subprocess.run(["actionlint", *workflows], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_the_architecture_page_names_real_files_and_every_package():
    page, package = read(ROOT / "docs" / "architecture.md"), ROOT / "shadertool"
    named = re.findall(r"`(\w+/[\w/.]*)`", page)
    assert [e for e in named if not (package / e).exists() and not (ROOT / e).exists()] == []
    parts = [each.stem for each in package.iterdir() if not each.name.startswith("_")]
    assert [each for each in parts if f"`{each}`" not in page and each != "py"] == []
