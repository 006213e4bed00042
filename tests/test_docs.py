"""The examples in the docs.

A block whose first line is a comment with a path is written there. A `console` block is run and its
output compared, with `...` standing for anything. A command has to exit 0, unless `echo $?` follows
it and shows another code. Any other `python` block is run.
"""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.material import MODULES
from tests.support import ROOT, need, read, write

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
FOLDERS = ("corpus", "examples", "shadertool", "grammars", "templates")


def blocks(page):
    for token in MarkdownIt().parse(read(page)):
        if token.type == "fence":
            named = re.match(r"(?:#|//|--|\{#|<!--) ([\w./-]+\.\w+)( #\}| -->)?\n", token.content)
            yield token.info, token.content, named and named[1]


def run_session(text):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    # The code under test is this checkout's, or the copy that an example has just edited.
    environment = os.environ | {"PATH": path, "PYTHONPATH": f"{os.getcwd()}{os.pathsep}{ROOT}"}
    for step in re.split(r"(?m)^\$ (?!echo \$\?)", text)[1:]:
        step, _, code = step.partition("$ echo $?\n")
        command, _, expected = step.partition("\n")
        done = subprocess.run(
            ["sh", "-c", f"({command}) 2>&1"], capture_output=True, text=True, env=environment
        )
        pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n?", expected)))
        assert re.fullmatch(pattern, done.stdout, re.DOTALL), f"{command}\n{done.stdout}"
        assert done.returncode == int(code or 0), command


def install_packages():
    need(MODULES.is_dir(), "three.js and Vite from `make packages`")
    Path("node_modules").mkdir()
    for package in MODULES.iterdir():
        Path("node_modules", package.name).symlink_to(package)
    Path("node_modules/three").symlink_to(MODULES / "three-0.188")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if re.search("```(console|python)", read(p))], ids=lambda p: p.name
)
def test_the_examples(page):
    for name in FOLDERS if page.name == "CONTRIBUTING.md" else FOLDERS[:2]:
        if page.name == "CONTRIBUTING.md" or name in read(page):
            shutil.copytree(ROOT / name, name)
    if page.name in ("running.md", "three-and-vite.md"):
        install_packages()
    for language, text, name in blocks(page):
        if name:
            write({name: text})
        elif language == "console":
            run_session(text)
        elif language == "python":
            exec(text, {})


def anchors(page):
    tokens = MarkdownIt().parse(read(page))
    headings = [tokens[at + 1] for at, each in enumerate(tokens) if each.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", each.content.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{file}#{anchor}"


def test_the_code_names_only_pages_that_exist():
    sources = [*ROOT.glob("shadertool/**/*.py"), *ROOT.glob("shadertool/**/*.toml")]
    sources += [*ROOT.glob("templates/**/*.j2"), *ROOT.glob("npm/*.*"), *ROOT.glob("npm/vite/*")]
    named = {name for each in sources for name in re.findall(r"docs/[\w/-]+\.md", read(each))}
    assert named and [name for name in named if not (ROOT / name).exists()] == []


def test_the_generated_parts_are_up_to_date():
    up_to_date = runpy.run_path(str(ROOT / "scripts" / "reference.py"))["up_to_date"]
    stale = [page.name for page in PAGES if up_to_date(read(page)) != read(page)]
    assert stale == [], "run `make docs`"
    assert "`--fix`" in up_to_date("<!-- generated: commands -->\n<!-- end -->")


def test_the_workflows_pass_actionlint():
    need("actionlint")
    write({name: text for _, text, name in blocks(ROOT / "docs/guides/goldens.md") if name})
    workflows = [".github/workflows/shaders.yml", ROOT / ".github" / "workflows" / "ci.yml"]
    done = subprocess.run(["actionlint", *workflows], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_the_architecture_page_names_real_files_and_every_package():
    page, package = read(ROOT / "docs" / "architecture.md"), ROOT / "shadertool"
    named = re.findall(r"`(\w+/[\w/.]*)`", page)
    assert [e for e in named if not (package / e).exists() and not (ROOT / e).exists()] == []
    parts = [each.stem for each in package.iterdir() if not each.name.startswith("_")]
    assert [each for each in parts if f"`{each}`" not in page and each != "py"] == []
