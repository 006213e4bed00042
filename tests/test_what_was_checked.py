"""The summary, `--verbose` and `--baseline`."""

import os

import pytest

from tests.support import GOOD, TYPO, VERTEX, fragment, need, places, read, run, run_here, write

NEWER = "#version 450\nout vec4 c;\nvoid main() { c = vec4(1.0); }\n"
BASELINE = ("check", "--baseline", "known.json", "--format", "concise")
RECORD = (*BASELINE, "--update-baseline")


def test_the_summary_counts_full_and_partial_checks_also_from_the_cache():
    write({"a.frag": GOOD, "b.glsl": "float f() { return 1.0; }"})
    for _ in range(2):
        assert run_here("check").err.startswith(
            "Checked 2 shaders, 1 in full and 1 in part: no faults."
        )


def test_what_only_glslang_knows_is_not_checked_without_it():
    need("glslangValidator")
    write({"a.frag": GOOD, "b.frag": NEWER})
    assert run_here("check").err == "Checked 2 shaders: no faults.\n"
    unasked, missing = run_here("check", "--no-glslang"), run("check", PATH="", XDG_CACHE_HOME="c")
    assert (unasked.code, missing.code, "b.frag: needs glslang" in missing.err) == (0, 2, True)
    for done in (unasked, missing):
        assert "Checked 1 shader: no faults. Not checked: 1 shader that only glslang" in done.err
    assert "b.frag:1: fragment shader, not checked" in run_here("check", "-v", "--no-glslang").err


def test_verbose_gives_the_evidence_and_the_holes():
    vertex = "void main() { gl_Position = projectionMatrix * vec4(position, 1.0); }"
    write({"a.vert": vertex, "a.frag": fragment("#include <fog_fragment>")})
    write({"package.json": '{"dependencies": {"three": "0.150.0"}}'})
    run_here("check")
    for _ in range(2):
        done = run_here("check", "a.frag", "--verbose", "--format", "json")
        assert isinstance(done.json, list)
        assert done.err.splitlines()[:5] == [
            "a.frag:1: fragment shader, checked in part",
            "  dialect: GLSL ES 3.00 (three.js 0.150.0 compiles it so)",
            "  host: three.js (it uses `position` without declaring it)",
            "  pair: a.vert (their files have one name)",
            "  hole: a.frag:4: `#include <fog_fragment>` is not at hand; install three with npm, or"
            " name the folder that has it with -I",
        ]


def test_a_baseline_hides_old_findings_wherever_they_move():
    write({"a.frag": TYPO})
    assert run_here(*RECORD).code == 0
    recorded = read("known.json")
    write({"a.frag": "\ufeff// moved\n\n" + TYPO.replace("    ", "\t").replace("\n", "\r\n")})
    write({"known.json": "\ufeff" + recorded.replace("\n", "\r\n")})
    done = run_here(*BASELINE)
    assert (done.code, done.out, "hides 1 finding" in done.err) == (0, "", True)
    os.mkdir("below")
    os.chdir("below")
    assert run_here("check", "..", "--baseline", "../known.json").code == 0


def test_a_new_finding_is_reported_even_if_it_is_like_an_old_one():
    slip = "gl_FragColor += 1;"
    write({"a.frag": fragment(slip)})
    run_here(*RECORD)
    recorded = read("known.json")
    write({"a.frag": fragment(f"{slip}\n{slip}"), "b.frag": fragment(slip)})
    done = run_here(*BASELINE)
    assert (done.code, [line[:8] for line in done.out.splitlines()]) == (
        1,
        ["a.frag:5", "b.frag:4"],
    )
    assert read("known.json") == recorded


def test_an_update_forgets_what_was_fixed_and_keeps_other_files():
    write({"a.frag": TYPO, "b.frag": TYPO, "c.frag": TYPO})
    run_here(*RECORD)
    write({"a.frag": GOOD})
    os.unlink("c.frag")
    assert run_here(*RECORD, "a.frag").code == 0
    assert [name for name in "abc" if f"{name}.frag" in read("known.json")] == ["b"]


@pytest.mark.parametrize("text", ['{"name": "app"}', "[]", VERTEX, '{"shadertool-baseline": 2}'])
def test_another_file_is_never_taken_for_a_baseline(text):
    write({"a.frag": TYPO, "known.json": text})
    done = run(*RECORD)
    assert (done.code, "is not a baseline" in done.err, read("known.json")) == (2, True, text)


def test_only_a_whole_run_records_a_baseline():
    write({"a.frag": TYPO})
    assert run(*RECORD, "--hook", "a.frag").code == 2
    assert run_here(*RECORD, "a.frag", "missing.frag").code == 2
    mistyped = run_here(*BASELINE)
    assert (mistyped.code, "--update-baseline" in mistyped.err) == (2, True)
    assert not os.path.exists("known.json")


SCRIPT = f"export const fragmentShader = `{TYPO}`;\n"
LONG_LINES = {
    "a picture": f'const image = "data:image/png;base64,{"A" * 30_000}";',
    "numbers": f"const mesh = [{'0.25, ' * 9_000}];",
    "objects": f"const points = [{'{x: 1, y: 2}, ' * 9_000}];",
    "a shader": f"const noise = '{'float f(float x) { return sin(x); } ' * 900}';",
}


@pytest.mark.parametrize("kind", LONG_LINES)
def test_a_long_line_of_data_does_not_make_a_bundle(kind):
    write({"a.js": SCRIPT + LONG_LINES[kind]})
    assert places() == [("a.js", 3, "undeclared-name")]


def test_all_that_is_passed_over_is_counted_and_named_also_from_the_cache():
    bundle = SCRIPT.replace("\n", " ") + "f();" * 2000
    write(
        {"a.frag": GOOD, "bundle.js": bundle, "huge.js": "\n" * 9_000_000, "zeros.js": b"a\0\0\0"}
    )
    write({".gitignore": "out/", "out/b.frag": TYPO, "Program.fs": "module P\nlet main argv = 0\n"})
    write({"notes.txt": "", "package.json": "{}", "node_modules/x/c.frag": TYPO})
    os.symlink("out", "linked")
    os.symlink("gone", "dangling.frag")
    assert "Passed over 7 paths (a link to a folder, ignored by Git," in run_here("check").err
    for _ in range(2):
        said = [line.split(": passed over: ") for line in run_here("check", "-v").err.splitlines()]
        assert dict(each for each in said if len(each) == 2) == {
            "Program.fs": "not GLSL",
            "bundle.js": "minified",
            "dangling.frag": "not a regular file",
            "huge.js": "too large",
            "linked": "a link to a folder",
            "out": "ignored by Git",
            "zeros.js": "not text",
        }
    assert run_here("check", "bundle.js").code == 1


WAVE = "float wave(float x, float k) { return sin(k * x); }\n"
CALL = "gl_FragColor = vec4(wave(gl_FragCoord.x));"
USERS = {
    "an include": {"sea.frag": fragment(CALL, '#include "lib/wave.glsl"')},
    "an include of an include": {
        "sea.frag": fragment(CALL, '#include "lib/all.glsl"'),
        "lib/all.glsl": '#include "wave"\n',
    },
    "an include path": {
        "sea.frag": fragment(CALL, "#include <wave.glsl>"),
        "shadertool.toml": 'include-paths = ["lib"]',
    },
    "a prelude": {
        "sea.frag": fragment(CALL),
        "shadertool.toml": '[[overrides]]\npaths = ["sea.*"]\nprelude = "lib/wave.glsl"',
        "lib/wave.glsl": "precision highp float;\n" + WAVE,
    },
    "an import": {
        "sea.js": 'import wave from "./lib/wave.glsl?raw"; export const fragmentShader = `'
        + fragment(CALL, "${wave}")
        + "`;"
    },
}


@pytest.mark.parametrize("how", USERS)
def test_the_hook_checks_what_uses_a_changed_file_and_nothing_else(how):
    unrelated = fragment("gl_FragColor = nope;", '#include "other/wave.glsl"')
    write({"lib/wave.glsl": WAVE, "other.frag": unrelated, "other/wave.glsl": WAVE} | USERS[how])
    done = run_here("check", "--hook", "lib/wave.glsl", "--format", "json")
    errors = [(each["path"][:4], each["line"]) for each in done.json if each["severity"] == "error"]
    assert (done.code, errors) == (1, [("sea.", 4)])


def test_the_hook_repairs_only_the_files_that_it_was_given():
    sea = fragment("gl_FragColor = vec4(wave(1.0, 2.0) – 0.5);", '#include "wave.glsl"')
    write({"wave.glsl": WAVE, "sea.frag": sea})
    assert (run_here("check", "--hook", "--fix", "wave.glsl").code, read("sea.frag")) == (1, sea)


def test_verbose_describes_a_text_that_is_both_stages():
    material = "new Material({ vertexShader: both, fragmentShader: both });"
    write({"a.js": f"const both = `{VERTEX}`;\n{material}"})
    assert "pair: `both` in a.js" in run_here("check", "--verbose").err
