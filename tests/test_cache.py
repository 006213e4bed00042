"""A cached run says what a fresh one says, whatever changed in between."""

import os
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shadertool import glslang
from shadertool.checking import cache, job
from shadertool.commands.check import check_entries
from shadertool.project.config import Configuration
from shadertool.project.discovery import discover
from shadertool.project.listing import forget_listings, listing_of
from tests.support import GOOD, TOOL, TYPO, VERTEX, fragment, run, write

PROJECT = {
    "src/a.frag": fragment(
        "gl_FragColor = v * tint * glow * GAIN;", '#include "lib.glsl"\nvarying vec4 v;'
    ),
    "inc/lib.glsl": "const lowp vec4 tint = vec4(1.0);\n",
    "top.glsl": "uniform lowp float glow;\n",
    "mine.toml": "",
    "shadertool.toml": (
        'host = "mine"\ninclude-paths = ["inc"]\nprelude = "top.glsl"\ndefines.GAIN = 2.0\n'
        'hosts.mine = "mine.toml"\n'
    ),
}
CHANGES = {
    "content": {"src/a.frag": PROJECT["src/a.frag"].replace("tint", "tent")},
    "include": {"inc/lib.glsl": "const lowp vec4 tent = vec4(1.0);\n"},
    "an include that now comes first": {"src/lib.glsl": "\n"},
    "a new sibling": {"src/a.vert": VERTEX},
    "prelude": {"top.glsl": "uniform lowp float glue;\n"},
    "settings": {"shadertool.toml": PROJECT["shadertool.toml"].replace("2.0", "2")},
    "nearer settings": {"src/shadertool.toml": ""},
    "host": {"mine.toml": 'fragment.prelude = "uniform int v;"'},
}


@pytest.fixture(autouse=True)
def folder(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    return Path(os.environ["XDG_CACHE_HOME"], "shadertool")


def cached(path="."):
    configuration = Configuration()
    return check_entries(
        discover([path], configuration).entries, configuration, use_cache=True
    ).findings


@pytest.fixture
def checked(monkeypatch):
    """Grows by one for each job that the cache did not answer."""
    seen, real = [], job.check_batch
    monkeypatch.setattr(job, "check_batch", lambda jobs: seen.extend(jobs) or real(jobs))
    return seen


def test_an_unchanged_file_is_not_checked_again(checked):
    write({"a.frag": TYPO})
    assert cached() == cached() != []
    assert len(checked) == 1


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_noticed_even_with_the_old_timestamp(change):
    write(PROJECT)
    assert cached("src/a.frag") == []
    then = os.stat("src/a.frag").st_mtime_ns
    write(CHANGES[change])
    os.utime("src/a.frag", ns=(then, then))
    assert "error" in [each.severity for each in cached("src/a.frag")]


def test_a_geometry_shader_that_comes_or_goes_is_noticed():
    write(
        {
            "a.vert": "#version 150\nout vec4 a;\nvoid main() { gl_Position = a = vec4(1); }\n",
            "a.frag": "#version 150\nin vec4 b;\nout vec4 c;\nvoid main() { c = b; }\n",
        }
    )
    assert "varying-mismatch" in [each.rule for each in cached()]
    write({"a.geom": "#version 150\n"})
    assert "varying-mismatch" not in [each.rule for each in cached()]
    os.remove("a.geom")
    assert "varying-mismatch" in [each.rule for each in cached()]


def test_a_removed_include_is_noticed():
    write(PROJECT)
    assert cached("src") == []
    os.unlink("inc/lib.glsl")
    assert [each.rule for each in cached("src")] == ["missing-include"]


def test_another_version_of_ours_or_of_glslang_starts_afresh(checked, monkeypatch):
    write({"a.frag": GOOD})
    cached()
    monkeypatch.setattr(cache, "VERSION", "99")
    cached()
    copied = os.path.abspath(shutil.copy(glslang.find(), "."))
    monkeypatch.setattr(glslang, "find", lambda: copied)
    cached()
    assert len(checked) == 3


def test_a_corrupt_or_unusable_cache_costs_only_time(folder):
    write({"a.frag": TYPO})
    expected = run("check")
    for path in folder.iterdir():
        path.write_bytes(
            path.read_bytes().replace(b"gl_FragCord", b"gl_FragCxrd").replace(b"[0,", b"[9,")
        )
    assert run("check") == expected
    for path in folder.iterdir():
        path.write_bytes(b"nonsense" * 500)
    assert run("check") == run("check", XDG_CACHE_HOME=os.devnull) == expected


def test_it_is_bounded(folder, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 60_000)
    write({f"{n}.frag": TYPO for n in range(400)})
    assert len(cached()) == 400
    assert sum(path.stat().st_size for path in folder.glob("results*")) < 60_000


def test_overlapping_runs_and_any_number_of_jobs_agree():
    write({f"{n}.frag": TYPO if n % 7 else GOOD for n in range(200)})
    started = [
        subprocess.Popen([*TOOL, "check", "-j", n], stdout=subprocess.PIPE, text=True)
        for n in "123"
    ]
    assert {each.communicate()[0] for each in started} == {run("check", "--no-cache").out}


def test_a_sibling_that_appears_is_noticed():
    fragment = "precision highp float; varying vec2 at; void main() { gl_FragColor = at.xyxy; }"
    write({"shaders/Glow.frag": fragment})
    assert run("check", "shaders/Glow.frag").code == 0
    write({"shaders/Glow.vert": "varying vec3 at; void main() { at = vec3(1.0); }"})
    assert run("check", "shaders/Glow.frag").code == 1


def test_every_file_of_a_folder_depends_on_the_packages_that_were_looked_up_once():
    bare = "void main() { float x = 1.0; gl_FragColor = vec4(x); }"
    write({"src/a.frag": bare, "src/b.frag": bare})
    assert [each.rule for each in cached("src")] == ["missing-precision"] * 2
    write({"node_modules/three/package.json": '{"name": "three", "version": "0.160.0"}'})
    assert cached("src") == []


def test_a_sibling_that_could_not_be_read_is_tried_again():
    write({"a.frag": fragment("gl_FragColor = v;", "varying vec4 v;"), "a.vert": b"\0"})
    assert cached("a.frag") == []
    write({"a.vert": VERTEX})
    assert cached("a.frag") != []


def test_a_project_that_changes_within_one_tick_of_the_clock_gets_another_stamp(monkeypatch):
    write({"src/a.glsl": "float one;"} | {f"src/{number}.glsl": "" for number in range(60)})
    then, real = os.stat("src/a.glsl"), os.stat
    monkeypatch.setattr(time, "time_ns", lambda: then.st_ctime_ns)
    monkeypatch.setattr(
        os, "stat", lambda path, **k: then if str(path).endswith("a.glsl") else real(path, **k)
    )
    before = listing_of(os.path.abspath("src")).stamp
    write({"src/a.glsl": "float two;"})
    forget_listings()  # as the next run would
    assert listing_of(os.path.abspath("src")).stamp != before


def test_fixes_and_related_places_come_back_as_they_were(checked):
    body = "float x = 1.0; float x = 2.0; x = –x; gl_FragColor = vec4(x);"
    write({"a.frag": fragment(body), "b.frag": fragment("float y = 1.0; y = –y;")})
    fresh = cached()
    assert any(each.related for each in fresh) and any(each.other_fixes for each in fresh)
    assert repr(cached()) == repr(fresh) and len(checked) == 2


def test_a_small_project_keeps_its_stamp_as_its_files_age(monkeypatch):
    write({"src/a.glsl": "float one;"})
    written, stamps = os.stat("src/a.glsl").st_ctime_ns, set()
    for age in (0, 10**10):
        monkeypatch.setattr(time, "time_ns", lambda age=age: written + age)
        forget_listings()
        stamps.add(listing_of(os.path.abspath("src")).stamp)
    assert len(stamps) == 1


def test_a_file_that_had_settled_is_judged_by_its_content_once_it_is_touched(checked):
    write({"a.frag": fragment("gl_FragColor = vec4(1.0);")})
    then = os.stat("a.frag").st_mtime_ns
    time.sleep(0.05)
    assert cached() == []
    os.utime("a.frag")
    assert (cached(), len(checked)) == ([], 1)
    write({"a.frag": fragment("gl_FragColor = vec3(1.0);")})
    os.utime("a.frag", ns=(then, then))
    assert [each.rule for each in cached()] == ["type-mismatch"]


CHUNKS = "node_modules/three/src/renderers/shaders/ShaderChunk"
TOY = "void mainImage(out vec4 colour, in vec2 at) { colour = vec4(shade(at)); }"
# Each file of a project, with the texts that it may have.
POSSIBLE = {
    "game/a.frag": [
        fragment("gl_FragColor = fogColour;"),
        fragment("gl_FragColor = tint;", '#include "lib.glsl"'),
        fragment("gl_FragColor = v;", "varying vec4 v;"),
    ],
    "game/a.vert": [VERTEX, "varying vec4 v;\n" + VERTEX],
    "game/lib.glsl": ["uniform vec4 tint;", "uniform vec2 tint;"],
    "head.glsl": ["uniform vec4 fogColour;", "uniform vec4 haze;"],
    "game/.git/HEAD": [""],
    "game/shadertool.toml": ["", 'include-paths = [".."]'],
    "game/package.json": ['{"name": "game"}', "{}"],
    ".gitignore": ["head.glsl", ""],
    "scene.js": [
        "new THREE.ShaderMaterial({ fragmentShader: `void main() {\n#include <fog_fragmnt>\n}` });",
        f"import n from './count.js'; const fragmentShader = `{GOOD.replace('256.0', '${n}')}`;",
    ],
    "count.js": ["export default 2;", "export default 2.5;"],
    "node_modules/three/package.json": ['{"name": "three", "version": "0.162.0"}'],
    f"{CHUNKS}/fog_fragment.glsl.js": ["export default /* glsl */`float fog;`;"],
    f"{CHUNKS}/fog_fragmnt.glsl.js": ["export default /* glsl */`float fog;`;"],
    "toy/image.glsl": [TOY],
    "toy/Common.frag": ["float shade(vec2 at) { return at.x; }"],
}
STATES = [(path, text) for path, texts in POSSIBLE.items() for text in [*texts, None]]


@settings(max_examples=12)
@given(seed=st.integers())
def test_after_any_edits_a_cached_result_is_the_fresh_one(tmp_path_factory, seed):
    random = Random(seed)
    os.chdir(tmp_path_factory.mktemp("project"))
    write({path: texts[0] for path, texts in POSSIBLE.items() if random.random() < 0.6})
    edits = random.choices(STATES, k=25)
    for count, (path, text) in enumerate(edits, 1):
        if text is not None:
            write({path: text})
        elif os.path.exists(path):
            os.unlink(path)
            with suppress(OSError):
                os.rmdir(os.path.dirname(path))
        entries = discover(["."], Configuration()).entries
        stored, fresh = (
            check_entries(entries, Configuration(), use_cache=each, describe=True)
            for each in (True, False)
        )
        left_out = {"depends": 0, "workspace": 0}
        assert vars(stored) | left_out == vars(fresh) | left_out, edits[:count]
