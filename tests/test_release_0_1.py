"""Whatever release 0.1 offered keeps working."""

import json
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest
import yaml

import shadertool
from tests.support import DASHED, GOOD, ROOT, TYPO, read, run, write

RELEASE = Path(__file__).parent / "release_0_1"
TEMPLATES = sorted(path.name for path in (RELEASE / "project" / "templates").iterdir())


@pytest.fixture(autouse=True)
def project(empty_folder):
    shutil.copytree(RELEASE / "project", ".", dirs_exist_ok=True)
    Path("packages").rename("node_modules")


def fields(value, prefix=""):
    """Each field of some JSON, with the type of its value."""
    if isinstance(value, dict):
        return {name for key in value for name in fields(value[key], f"{prefix}.{key}")}
    if isinstance(value, list):
        return {name for each in value for name in fields(each, f"{prefix}[]")}
    return {f"{prefix}: {type(value).__name__}"}


def flags(command):
    """From its help: each spelling of each flag, and each value of those that take a choice."""
    found = set()
    for usage in re.findall(r"(?m)^  (-\S+(?: \S+)*)", run(command, "--help").out):
        names = re.findall(r"(?<![\w|[])--?[a-zA-Z][\w-]*", usage.partition(" [")[0])
        found.update(names)
        for choices in re.findall(r"\[(\S+\|\S+)\]", usage):
            found.update(f"{names[-1]} {choice}" for choice in choices.split("|"))
    return found


def offered():
    """The names that users' scripts can depend on, by kind."""
    in_macro = "#define RED vec4(1.0, 0.0)\nvoid main() { gl_FragColor = RED; }"
    write({"ported/dashed.frag": DASHED, "ported/macro.frag": in_macro})
    write({"noted.glsl": "float twice(float x) { return 2.0 * x; }"})
    commands = re.findall(r"(?m)^  (\w+)  ", run("--help").out.partition("Commands:")[2])
    package = tomllib.loads(read(ROOT / "pyproject.toml"))["project"]
    groups = {"console_scripts": package["scripts"], **package["entry-points"]}
    hosts = re.search(r"(?m)^hosts +(.*)", run("doctor").out)[1]
    ports = run("port", "ported", "noted.glsl", "--target=300es", "--no-verify", "--format=json")
    found = {
        "public names": shadertool.__all__,
        "commands": commands,
        **{f"flags of {command}": flags(command) for command in commands},
        "rules": re.findall(r"(?m)^([a-z][\w-]+) ", run("rule").out),
        "hosts": hosts.split(", "),
        "fields of check": fields(run("check", "ported", "--format", "json").json),
        "fields of port": fields(ports.json),
        "entry points": [
            f"{group} {name} {value}" for group in groups for name, value in groups[group].items()
        ],
        "hooks": [hook["id"] for hook in yaml.safe_load(read(ROOT / ".pre-commit-hooks.yaml"))],
    }
    return {kind: sorted(names) for kind, names in found.items()}


def test_no_name_is_gone():
    promised, today = json.loads(read(RELEASE / "offered.json")), offered()
    gone = [(kind, name) for kind in promised for name in promised[kind] if name not in today[kind]]
    assert gone == []
    assert run("lsp", "--stdio", "--help").code == 0  # editors pass it, and no help lists it
    for group, name, value in map(str.split, promised["entry points"]):
        assert EntryPoint(name, value, group).load()


def test_the_program():
    runpy.run_path(str(RELEASE / "program.py"), run_name="__main__")


def test_exit_codes():
    write({"good.frag": GOOD, "typo.frag": TYPO})
    assert [run("check", f"{name}.frag").code for name in ("good", "typo", "gone")] == [0, 1, 2]


@pytest.mark.parametrize("form", ["shadertool.toml", "pyproject.toml"])
def test_the_configuration(form):
    if form == "pyproject.toml":
        Path("shadertool.toml").unlink()
        shutil.copy(RELEASE / "as-pyproject" / form, form)
    done = run("check", "checked", "--format", "json")
    assert [(each["path"], each["line"], each["rule"]) for each in done.json] == [
        ("checked/overridden.frag", 2, "unused-uniform"),
        ("checked/plain.frag", 4, "unused-variable"),
        ("checked/warned.frag", 2, "integer-division"),
    ]
    assert done.code == 1  # by `strict`


def test_the_host_files():
    def faulty(**given):
        found = shadertool.check("hosted", **given)
        return {each.path for each in found if each.severity == "error"}

    assert faulty() == {"hosted/typo.glsl"}
    assert faulty(host="raw") == {str(path) for path in Path("hosted").rglob("*.*")}


@pytest.mark.parametrize("target", [[], ["--target", "330"]], ids=["original", "port"])
def test_the_scenes_match_their_goldens(target):
    goldens = set(Path("drawn/goldens").iterdir())
    done = run("test", "drawn", "--prune", *target)
    # That release did not resample sound, and wrote premultiplied colour.
    advised = re.findall(r"failed: drawn/(.*?): .* run with --update", done.out)
    assert advised == ["flat.frag [sound]", "solid.frag [inside]", "solid.frag [line]"]
    assert done.out.endswith(f"{len(goldens) - 3} passed, 3 failed.\n"), done.out
    assert set(Path("drawn/goldens").iterdir()) >= goldens


def test_the_pytest_plugin():
    write({"test_it.py": "def test_it(render_shader): render_shader('drawn/page.html')"})
    command = [sys.executable, "-m", "pytest", "--shaders", "drawn/page.html", "--shaders-update"]
    done = subprocess.run([*command, "test_it.py"], capture_output=True, text=True)
    assert (done.returncode, "3 passed" in done.stdout) == (0, True), done.stdout


def test_the_templates_get_their_variables():
    """An unknown variable is an error, and a wrong one spoils the proof."""
    options = "--target 300es --templates templates --report report.html --format json".split()
    (result,) = run("port", "ported", *options).json
    assert result["status"] == "identical", result["detail"]
    text = "".join(shader["text"] for shader in result["shaders"])
    used = {f"{name}.j2" for name in re.findall(r"/\* own (\S+) target=300es stage=", text)}
    assert used == {name for name in TEMPLATES if name.endswith(".glsl.j2")}
    for note in (
        "stage=vertex name=point location=0",
        "stage=fragment version=300 es path=ported/every.frag",
        "callee=add",
        "// The uniform texture is now",
    ):
        assert note in text
    assert '<h2 class="good">identical: ported/every' in read("report.html")

    run("test", "drawn/page.html", "--templates", "templates", "--report", "goldens.html")
    assert '<h2 class="good">passed: drawn/page.html' in read("goldens.html")


def test_a_template_can_include_the_built_in_one():
    write({f"thin/{name}": f'{{% include "default/{name}" %}}' for name in TEMPLATES})
    plain, thin = (
        [each.text for each in shadertool.port("ported", target="300es", verify=False, **given)]
        for given in ({}, {"templates": "thin"})
    )
    assert thin == plain
