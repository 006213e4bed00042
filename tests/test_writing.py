"""Writes are all or nothing, and stay where they were sent."""

import os
import pty
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

from shadertool import InputError, fix
from shadertool.cli.group import shadertool
from tests.support import DASHED, GOOD, MENDED, TOOL, TYPO, VERTEX, Done, fragment, read, write

UV_VERTEX = "attribute vec4 p;\nvarying vec2 uv;\nvoid main() { uv = p.xy; gl_Position = p; }\n"
UV_FRAGMENT = fragment("gl_FragColor = vec4(uv, 0.0, 1.0);", "varying vec2 uv;")
BROKEN = UV_FRAGMENT.replace("0.0", "nope")
PAIR = {"a.vert": UV_VERTEX, "a.frag": UV_FRAGMENT}
LIBRARY = "varying vec2 uv;\n"
INCLUDER = UV_FRAGMENT.replace(LIBRARY, '#include "lib.glsl"\n')
HAND_WRITTEN = (
    "#version 300 es\nprecision highp float;\nout vec4 c;\nvoid main() { c = vec4(1); }\n"
)


def tool(*arguments):
    done = CliRunner().invoke(shadertool, list(arguments), catch_exceptions=False)
    return Done(done.exit_code, done.stdout, done.stderr)


def port(*arguments):
    return tool("port", *arguments, "--target", "300es", "--no-verify")


def snapshot(folder="."):
    return {str(p): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


def changed_since(before):
    after = snapshot()
    return {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}


def module(text):
    return f"export default `{text}`;\n"


APP = 'import vs from "./one.js";\nimport fs from "./two";\nprogram(vs, fs);\n'
# The files, those that are named, and the one that holds them back.
HELD = {
    "one stage is named": (PAIR, ["a.frag"], "a.vert"),
    "namesakes": ({"b_vert.glsl": VERTEX, "b_frag.glsl": GOOD}, ["b_vert.glsl"], "b_frag.glsl"),
    "shared vertex shader": (
        {"quad.vert": UV_VERTEX, "x.frag": UV_FRAGMENT, "y.frag": BROKEN},
        ["."],
        "y.frag",
    ),
    "vertex shader of a pair": (PAIR | {"y.frag": BROKEN}, ["."], "y.frag"),
    "vertex shader above": (
        {"quad.vert": UV_VERTEX, "fx/x.frag": UV_FRAGMENT},
        ["fx"],
        "quad.vert",
    ),
    "a folder for each stage": (
        {"v/quad.vert": UV_VERTEX, "f/x.frag": UV_FRAGMENT, "f/y.frag": BROKEN},
        ["."],
        "f/y.frag",
    ),
    "stated pair": (
        {
            "shadertool.toml": 'pairs = [{ vertex = "p/a.vert", fragment = "fx/*.frag" }]',
            "p/a.vert": UV_VERTEX,
            "p/a.frag": UV_FRAGMENT,
            "fx/x.frag": UV_FRAGMENT,
        },
        ["fx"],
        "p/a.vert",
    ),
    "unreadable partner": (PAIR | {"a.vert": UV_VERTEX.encode("utf-16-le")}, ["."], "a.vert"),
    "unreadable partner with another suffix": (
        {"a.vs": UV_VERTEX.encode("utf-16-le"), "a.fs": UV_FRAGMENT},
        ["."],
        "a.vs",
    ),
    "includer not named": (
        {"lib.glsl": LIBRARY, "x.frag": INCLUDER, "y.frag": INCLUDER},
        ["x.frag", "lib.glsl"],
        "y.frag",
    ),
    "includer far away": (
        {
            "s/lib.glsl": LIBRARY,
            "s/x.frag": INCLUDER,
            "t/mid.glsl": '#include "../s/lib.glsl"\n',
            "t/y.frag": INCLUDER.replace("lib", "mid"),
        },
        ["s"],
        "t/y.frag",
    ),
    "includer broken": (
        {"lib.glsl": LIBRARY, "x.frag": INCLUDER, "y.frag": INCLUDER.replace("0.0", "no")},
        ["."],
        "y.frag",
    ),
    "imported strings": (
        {"app.js": APP, "one.js": module(UV_VERTEX), "two.ts": module(BROKEN)},
        ["."],
        "two.ts",
    ),
    "imported through an index": (
        {
            "app.js": 'import vs from "./lib";\nimport fs from "@/two.js";\n',
            "lib/index.js": 'export { default } from "./one.js";\n',
            "lib/one.js": module(UV_VERTEX),
            "src/two.js": module(UV_FRAGMENT),
        },
        ["lib"],
        "src/two.js",
    ),
    "one stage in the script": (
        {"app.js": f'fetch("q/x.frag");\nconst vs = `{UV_VERTEX}`;\n', "q/x.frag": UV_FRAGMENT},
        ["q"],
        "app.js",
    ),
}


@pytest.mark.parametrize("case", HELD)
def test_dependent_files_wait_for_each_other_and_unrelated_ones_go_ahead(case):
    files, named, culprit = HELD[case]
    unrelated = {"other/z.vert": VERTEX, "other/z.frag": GOOD}
    write(files | unrelated)
    before = snapshot()
    done = port(*named, "other", "--in-place")
    assert done.code and changed_since(before) == set(unrelated)
    assert f"held back by {culprit}" in done.err


@pytest.mark.parametrize("case", [name for name in HELD if HELD[name][1] != ["."]])
def test_they_are_ported_once_all_are_named(case):
    write(HELD[case][0])
    before = snapshot()
    assert port(".", "--in-place").code == 0
    assert HELD[case][2] in changed_since(before)
    assert port(".", "--check").code == 0


def test_what_only_looks_related_holds_nothing_back():
    plain = "float half_of(float x) { return x / 2.0; }\n"
    uses = fragment("gl_FragColor = vec4(half_of(1.0));", '#include "plain.glsl"')
    write(PAIR | {"b.vert": UV_VERTEX, "b.frag": BROKEN})
    write({"app.js": 'load("a.vert", "a.frag");\nload("b.vert", "b.frag");\n'})
    write({"s/plain.glsl": plain, "s/x.frag": uses, "s/y.frag": uses})
    before = snapshot()
    port("a.vert", "a.frag", "b.vert", "b.frag", "s/x.frag", "--in-place")
    assert changed_since(before) == {*PAIR, "s/x.frag"}


def test_a_stage_follows_its_partner_that_is_ported_already():
    write({"a.frag": HAND_WRITTEN, "a.vert": VERTEX})
    assert port("a.vert", "--in-place").code == 0


def test_a_preview_of_one_stage_is_shown_with_a_note():
    write(PAIR)
    done = port("a.frag", "--diff")
    assert "+in vec2 uv;" in done.out and "would be held back by a.vert" in done.err


@pytest.mark.parametrize("where", [["--in-place"], ["-o", "out"]])
def test_a_write_that_fails_takes_its_partner_with_it(where):
    write(PAIR | {"a.frag": "// padding\n" * 9000 + UV_FRAGMENT})
    before = snapshot()
    done = subprocess.run(
        [*TOOL, "port", ".", "--target", "300es", "--no-verify", *where],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
    )
    assert (done.returncode, changed_since(before)) == (2, set())
    assert b"a.frag: cannot be written" in done.stderr


SPREAD = {"q.vert": UV_VERTEX, "fx/x.frag": UV_FRAGMENT, "fx/y.frag": UV_FRAGMENT}
# Runs the tool, and does something just before the nth operation on one of its temporary files.
DRIVER = """
import os, sys
from shadertool.cli import main
events, nth, action = sys.argv[1].split(), int(sys.argv[2]), sys.argv[3]
def watch(event, arguments):
    global nth
    if event in events and str(arguments[0]).startswith(os.getcwd()):
        if ".shadertool-" in str(arguments[0]) and (nth := nth - 1) == 0:
            exec(action)
sys.addaudithook(watch)
sys.argv[1:] = "port . --target 300es --no-verify --in-place".split()
main()
"""


def disturbed(events, nth, action):
    command = [sys.executable, "-c", DRIVER, events, str(nth), action]
    return subprocess.run(command, capture_output=True).returncode


def killed(events="os.rename", nth=2, number=signal.SIGKILL):
    write(SPREAD)
    return disturbed(events, nth, f"os.kill(os.getpid(), {int(number)})")


def ported_files():
    assert set(snapshot()) == set(SPREAD)  # no temporary file is left
    return {name for name in SPREAD if "#version" in read(name)}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_waits_for_the_last_file(number):
    assert killed(number=number) in (130, -signal.SIGTERM)
    assert ported_files() == set(SPREAD)


def test_a_rename_that_fails_is_taken_back():
    write(SPREAD)
    assert disturbed("os.rename", 3, "os.unlink(arguments[0])") == 2
    assert ported_files() == set()


@pytest.mark.parametrize(
    ("events", "nth"), [("open", 2), ("open", 5), ("open", 7), ("os.rename", 3), ("os.remove", 2)]
)
def test_the_next_run_finishes_after_a_kill_at_any_step(events, nth):
    assert killed(events, nth) == -signal.SIGKILL
    assert port(".", "--in-place").code == 0
    assert ported_files() == set(SPREAD)


def test_a_run_that_only_reads_tells_of_the_kill_and_any_part_finishes_the_whole():
    killed()
    before = snapshot()
    assert "was interrupted" in tool("check").err and not changed_since(before)
    assert "finished writing" in port("fx/y.frag", "--in-place").err
    assert ported_files() == set(SPREAD)


def test_a_file_that_was_changed_after_the_kill_is_kept_and_the_rest_go_back():
    killed()
    waiting = next(name for name in SPREAD if "#version" not in read(name))
    write({waiting: read(waiting) + "nonsense"})
    assert "taken back" in port(".", "--in-place").err
    assert ported_files() == set() and read(waiting).endswith("nonsense")


def test_a_journal_that_came_with_a_copy_is_not_obeyed(tmp_path_factory, monkeypatch):
    killed()
    monkeypatch.chdir(shutil.copytree(".", tmp_path_factory.mktemp("clone") / "project"))
    before = snapshot()
    assert "is ignored" in tool("check", "--fix").err and not changed_since(before)


def test_a_run_that_is_still_at_work_is_not_disturbed():
    write(SPREAD)
    other = f"__import__('subprocess').run({[*TOOL, 'check', '--fix']})"
    assert disturbed("os.rename", 2, other) == 0
    assert ported_files() == set(SPREAD)


@pytest.mark.parametrize(
    "command",
    [
        "port a.frag --target 300es --no-verify -o a.vert",
        "port a.frag --target 300es --no-verify -o mine.frag",
        "port a.frag --target 300es --no-verify -o webgl2",
        "port a.frag a.vert --target 300es --no-verify --in-place --report index.html",
        "port a.frag --target 300es --no-verify --report t/report.html.j2 --templates t",
        "test a.frag --update --report index.html",
        "test a.frag --update --junit a.toml",
        "test a.frag --update --junit shadertool.toml",
        "test a.frag --update --junit both --report both",
        "render a.frag -o wood.png",
        "render a.frag -o same-wood.png",
        "render a.frag -o shader.png",
    ],
)
def test_an_output_replaces_nothing_of_the_users(command):
    write(PAIR | {"mine.frag": GOOD, "webgl2/a.frag": HAND_WRITTEN, "index.html": "<p>Ours"})
    write(
        {"a.frag": fragment("gl_FragColor = texture2D(t, uv);", LIBRARY + "uniform sampler2D t;")}
    )
    write({"a.toml": 'textures.t = "wood.png"', "shadertool.toml": "", "t/report.html.j2": ""})
    Image.new("RGB", (2, 2), "brown").save("wood.png")
    os.link("wood.png", "same-wood.png")
    os.symlink("mine.frag", "shader.png")
    before = snapshot()
    done = tool(*command.split())
    assert (done.code, changed_since(before)) == (2, set()), done.err


def test_an_output_replaces_itself_until_somebody_edits_it():
    for text in (GOOD, UV_FRAGMENT):
        write({"a.frag": text})
        assert port(".", "-o", "out").code == 0
    assert "in vec2 uv;" in read("out/a.frag")
    write({"out/a.frag": read("out/a.frag").replace("0.0", "0.5"), "a.frag": UV_FRAGMENT + "\n"})
    assert (port(".", "-o", "out").code, "0.5" in read("out/a.frag")) == (2, True)


def test_a_port_from_another_machine_is_replaced_only_if_its_source_is_newer():
    write({"a.frag": GOOD})
    earlier = port("a.frag").out
    write({"a.frag": GOOD.replace("256", "128"), "out/a.frag": earlier})
    assert port("a.frag", "-o", "out").code == 2
    os.utime("out/a.frag", (1, 1))
    done = port("a.frag", "-o", "out")
    assert (done.code, "128" in read("out/a.frag")) == (0, True)
    assert read(done.err.partition("a copy of it is in ")[2].splitlines()[0]) == earlier


@pytest.mark.parametrize("own_template", [False, True])
def test_reports_replace_earlier_reports(own_template):
    write({"a.frag": GOOD, "own/report.html.j2": "{{ summary }}"})
    flags = ["--report", "r.html", "--junit", "r.xml"]
    if own_template:
        flags += ["--templates", "own"]
    assert tool("test", "--update", *flags).code == 0
    if not own_template:  # they are known even where they were not written
        os.rename("r.html", "moved.html")
        flags[1] = "moved.html"
    assert tool("test", *flags).code == 0
    assert "1 passed" in read(flags[1])


def test_a_golden_that_is_a_texture_is_neither_replaced_nor_pruned():
    write({"a.frag": GOOD, "old.frag": GOOD})
    tool("test", "--update")
    os.unlink("old.frag")
    write({"a.frag": GOOD.replace("256", "99")})
    write({"b.frag": fragment("gl_FragColor = vec4(1.0);", "uniform sampler2D s, t;")})
    write({"b.toml": 'textures = { s = "goldens/a.png", t = "goldens/old.png" }'})
    before = snapshot()
    tool("test", "--update", "--prune")
    assert changed_since(before) <= {"goldens/b.png", "goldens/b.actual.png"}


@pytest.mark.parametrize(
    ("link", "target", "command"),
    [
        ("b.frag", "../outside/b.frag", "check . --fix"),
        ("b.frag", "../outside/b.frag", "check --hook --fix b.frag"),
        ("b.frag", "../outside/b.frag", "port . --target 330 --no-verify --in-place"),
        ("goldens", "../outside", "test . --update --prune --phone"),
        ("goldens", "../outside", "test a.frag"),
        ("goldens/a.png", "../../outside/a.png", "test a.frag --update"),
        ("goldens/a.png", "../../outside/new.png", "test . --update"),
        ("out/sub", "../../outside", "port . --target 330 --no-verify -o out"),
        ("shadertool-proof", "../outside", "port a.frag --target 330 --templates wrong"),
    ],
)
def test_nothing_goes_through_a_link_that_leaves_the_folder(link, target, command, monkeypatch):
    write({"outside/b.frag": DASHED, "outside/a.png": "x", "outside/a.actual.png": "x"})
    write(
        {"in/a.frag": GOOD, "in/sub/c.frag": GOOD, "in/wrong/header.glsl.j2": "#version 330\nno\n"}
    )
    monkeypatch.chdir("in")
    Path(link).parent.mkdir(exist_ok=True)
    os.symlink(target, link)
    if link == "goldens" and "--update" not in command:
        os.unlink("../outside/a.png")
    before = snapshot("../outside")
    done = tool(*command.split())
    assert done.code and snapshot("../outside") == before
    assert "a link leads out" in done.out + done.err


def test_links_that_stay_inside_work_and_bad_ones_cost_only_themselves():
    write({"real/a.frag": DASHED, "store/.keep": "", "b.frag": GOOD})
    for target, link in [("real/a.frag", "a.frag"), ("store", "goldens"), ("gone", "c.frag")]:
        os.symlink(target, link)
    os.symlink("loop.frag", "loop.frag")
    assert (tool("check", "--fix").code, read("real/a.frag")) == (0, MENDED)
    assert (port(".", "--in-place").code, os.path.islink("a.frag")) == (0, True)
    os.symlink("a.png", "store/a.png")
    assert "2 written, 1 could not be run" in tool("test", "--update").out
    assert os.path.exists("store/b.png")


def test_prune_spares_a_golden_that_is_claimed_through_a_link():
    write({"a/a.frag": GOOD, "a/goldens/.keep": "", "b/b.frag": GOOD})
    os.symlink("../a/goldens", "b/goldens")
    tool("test", "--update", "--prune")
    assert os.path.exists("a/goldens/b.png")


def test_the_api_writes_through_the_same_writer():
    write({"real.frag": DASHED})
    os.symlink("real.frag", "link.frag")
    fix("link.frag", write=True)
    assert (read("real.frag"), os.path.islink("link.frag")) == (MENDED, True)
    with pytest.raises(InputError):
        fix("missing.frag", write=True)


@pytest.mark.parametrize("command", ["check --diff", "port --target 330 --no-verify"])
def test_a_terminal_gets_no_escapes_and_a_pipe_gets_every_byte(command):
    write({"a.frag": DASHED.replace("{", "{ // \x1b]0;title\x07")})
    arguments = [*command.split(), "a.frag"]
    screen, keyboard = pty.openpty()
    subprocess.run([*TOOL, *arguments], stdout=keyboard, stderr=subprocess.DEVNULL)
    shown = os.read(screen, 4096)
    assert b"]0;title" in shown and b"\x1b" not in shown and b"\x07" not in shown
    assert "\x1b]0;title\x07" in tool(*arguments).out


def test_a_port_that_was_not_drawn_is_called_refused_except_in_json():
    write({"a.frag": GOOD, "bad/header.glsl.j2": "#version 330\nnonsense\n"})
    command = ["port", "a.frag", "--target", "330", "--templates", "bad", "--format", "json"]
    done = tool(*command, "--report", "r.html")
    assert (done.code, done.json[0]["status"]) == (1, "different")
    assert done.err.startswith("refused: a.frag") and "1 program: 1 refused" in done.err
    assert "<b>refused</b>" in read("r.html") and "different" not in done.err + read("r.html")


def test_a_hook_finds_what_a_walk_finds_and_a_person_gets_the_error():
    write({"clip.ts": b"G@\0\1", "node_modules/x/a.frag": TYPO, "-b.frag": TYPO, "c.frag": TYPO})
    done = tool(
        "check", "--hook", "--format", "json", "clip.ts", "node_modules/x/a.frag", "-b.frag"
    )
    assert (done.code, [each["path"] for each in done.json]) == (1, ["-b.frag"])
    assert "binary" in tool("check", "clip.ts").err
