"""`test` exits 0 only if the files, as they are, draw what all their goldens show."""

import os
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from shadertool import RenderError, render
from tests.support import DASHED, GOOD, VERTEX, fragment, read, write
from tests.support import run as run_apart
from tests.support import run_here as run

SCRIPT = f"export const glowFragment = `{GOOD}`;\n"
OTHER = GOOD.replace("256", "128")


def outcome(*flags):
    return run("test", "--size=16x16", *flags)


def goldens(folder="goldens"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def newer(body, top="out vec4 colour;"):
    return "#version 300 es\n" + fragment(body, top)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("a.frag", "256.0", "256"),
        ("a.frag", "/ 256.0", "/\u00a0256.0"),
        ("a.frag", "256.0;", "256.0"),
        ("lib.glsl", "2.0", "2"),
        ("pass.frag", "256.0", "256"),
        ("app.js", "'calm'", "‘calm’"),
    ],
)
def test_what_check_calls_an_error_fails(name, old, new):
    write({"a.frag": GOOD, "pass.frag": GOOD, "a.toml": "passes.p.file = 'pass.frag'"})
    write({"lib.glsl": "float twice(float x) { return x * 2.0; }", "app.js": SCRIPT})
    write({"app.js": SCRIPT + "gl.getContext('webgl'); const mood = 'calm';"})
    assert outcome("--update").code == 0
    before = goldens()
    write({name: read(name).replace(old, new)})
    assert run("check", name).code == 1
    for done in (outcome(), outcome("--update")):
        assert (done.code, f"--> {name}:" in done.out) == (1, True), done.out
    assert goldens() == before


def test_an_error_fails_only_its_own_program():
    write({"app.js": SCRIPT + f"export const dimFragment = `{DASHED}`;"})
    assert outcome("--update").out.endswith("2 cases: 1 written, 1 failed.\n")


def test_render_repairs_and_says_so():
    write({"a.frag": GOOD, "b.frag": DASHED, "a.toml": "passes.p.file = 'b.frag'"})
    assert "b.frag: drawn with 1 fault repaired" in run("render", "a.frag", "-o", "a.png").err
    with pytest.warns(UserWarning, match="1 fault repaired"):
        render("b.frag")


@pytest.mark.parametrize("named", [".", "app.js"])
@pytest.mark.parametrize("left", ["", f"export const dimFragment = `{OTHER}`;"])
def test_a_shader_that_vanishes_fails_and_keeps_its_golden(named, left):
    write({"app.js": SCRIPT + left, "other.frag": GOOD})
    outcome("--update")
    before = goldens()
    write({"app.js": SCRIPT.replace("main", "mian") + left})
    done = outcome(named, "--update", "--prune")
    assert (done.code, "nothing drew this golden" in done.out) == (1, True), done.out
    assert goldens() == before


def test_a_file_that_is_no_longer_read_fails():
    write({"app.js": SCRIPT, "other.frag": GOOD})
    outcome("--update")
    write({"app.js": SCRIPT + "\0"})
    done = outcome()
    assert (done.code, "passed over 1 file (not text)" in done.err) == (1, True)


def test_a_golden_that_lost_its_mark_still_counts():
    write({"app.js": SCRIPT, "other.frag": GOOD})
    outcome("--update")
    (path,) = Path("goldens").glob("app*")
    Image.open(path).copy().save(path)
    assert outcome().code == 0
    write({"app.js": ""})
    assert outcome().code == 1


def test_a_new_shader_does_not_take_over_the_golden_of_one_that_vanished():
    write({"app.js": f"export const fs = `{GOOD}`;"})
    outcome("--update")
    before = goldens()["app.js.png"]
    write({"app.js": f"export const red = `{OTHER}`;"})
    assert (outcome("--update", "--prune").code, goldens()["app.js.png"]) == (1, before)


def test_prune_takes_no_golden_for_a_case_or_an_output_that_is_gone():
    two = TWO_OUTPUTS["array"].replace("SECOND", "1.0")
    write({"logo.frag": GOOD, "logo@2x.frag": GOOD, "two.frag": two})
    outcome("--update")
    before = goldens()
    write({"two.frag": two.replace("out vec4", "outt vec4")})
    assert (outcome("logo.frag", "two.frag", "--prune").code, goldens()) == (1, before)


def test_a_case_that_is_gone_fails_until_it_is_pruned():
    write({"a.frag": GOOD, "a.toml": "[cases.day]\n[cases.night]"})
    outcome("--update")
    write({"a.toml": "[cases.day]"})
    assert (outcome().code, outcome("a.frag").code, outcome("--prune").code) == (1, 1, 0)
    assert list(goldens()) == ["a@day.png"]


def test_goldens_of_what_was_left_out_on_purpose_fail_nothing():
    write({"a.frag": GOOD, "b.frag": GOOD, "c.frag": GOOD, "dist/d.frag": GOOD})
    outcome("--update")
    os.unlink("dist/d.frag")
    write({"shadertool.toml": "exclude = ['b.frag']", ".gitignore": "c.frag\ndist/"})
    assert outcome("--prune")[:2] == outcome("a.frag")[:2] == (0, "1 case: 1 passed.\n")
    assert (len(goldens()), len(goldens("dist/goldens"))) == (3, 1)


def test_two_cases_cannot_share_a_golden():
    write({"a.frag": GOOD, "a.toml": "[cases.b]", "a@b.frag": GOOD})
    done = outcome("--update")
    assert (done.code, "have this one golden" in done.out) == (1, True)


def test_a_run_that_drew_nothing_fails_in_junit_too():
    write({"a.js": SCRIPT.replace("256.0", "${size}")})
    done = outcome("--junit", "r.xml")
    assert (done.code, "nothing was tested" in done.err) == (2, True)
    assert ElementTree.parse("r.xml").getroot().get("errors") == "1"


def test_junit_is_xml_whatever_the_shader_holds():
    write({"a\uffff.frag": "#error \ufffe \uffff \x01\nvoid main() {}"})
    assert outcome("--junit", "r.xml").code == 1
    assert ElementTree.parse("r.xml").find(".//testcase").get("name") == "a\ufffd.frag"


def test_update_keeps_a_good_golden_from_nan():
    write({"a.frag": GOOD})
    outcome("--update")
    before = goldens()["a.png"]
    write({"a.frag": GOOD.replace("gl_FragCoord", "sqrt(gl_FragCoord - 4.0)")})
    assert (outcome("--update").code, goldens()["a.png"]) == (1, before)


def test_nan_in_a_buffer_fails_though_the_picture_hides_it():
    shown = "gl_FragColor = step(0.5, texture2D(t, vec2(0.0))) + gl_FragCoord / 16.0;"
    write({"a.frag": fragment(shown, "uniform sampler2D t;")})
    write({"b.frag": fragment("gl_FragColor = sqrt(-gl_FragCoord);")})
    write({"a.toml": "textures.t.target = 'p'\npasses.p.file = 'b.frag'"})
    done = outcome("--update")
    assert (done.code, "in the target `p`" in done.out) == (1, True)


TWO_OUTPUTS = {
    "declared": newer(
        "a = gl_FragCoord / 16.0; b = vec4(SECOND);",
        "layout(location = 0) out vec4 a; layout(location = 2) out vec4 b;",
    ),
    "array": newer("a[0] = gl_FragCoord / 16.0; a[1] = vec4(SECOND);", "out vec4 a[2];"),
    "gl_FragData": "#extension GL_EXT_draw_buffers : require\n"
    + fragment("gl_FragData[0] = gl_FragCoord / 16.0; gl_FragData[1] = vec4(SECOND);"),
}


@pytest.mark.parametrize("kind", TWO_OUTPUTS)
def test_every_colour_output_is_compared(kind):
    def code_with(second, *flags):
        write({"a.frag": TWO_OUTPUTS[kind].replace("SECOND", second)})
        return outcome(*flags).code

    assert (code_with("0.5, 0.5, -1.0, 1.0", "--update"), len(goldens())) == (0, 2)
    assert code_with("0.5, 0.5, -1.0, 1.0", "--target=330") == 0
    for changed in ("0.6, 0.5, -1.0, 1.0", "0.5, 0.5, -2.0, 1.0", "0.5, 0.5, -1.0, 0.5"):
        assert code_with(changed) == 1
    assert code_with("sqrt(-gl_FragCoord.x)", "--update") == 1
    write({"a.frag": fragment("gl_FragColor = gl_FragCoord / 16.0;")})
    assert "no such case or output" in outcome().out


@pytest.mark.parametrize("changed", ["1001", "1256"])
def test_integer_outputs_are_compared_exactly(changed):
    top = "layout(location = 0) out vec4 a; layout(location = 1) out highp int id;"
    write({"a.frag": newer("a = gl_FragCoord / 16.0; id = 1000;", top)})
    assert outcome("--update").code == 0
    write({"a.frag": read("a.frag").replace("1000", changed)})
    assert "`id`: in its whole numbers" in outcome().out


@pytest.mark.parametrize("lookup", ["texture(t, %s)", "textureLod(t, %s, 0.0)"])
def test_nan_in_a_coordinate_is_found_in_es_300(lookup):
    top = "uniform sampler2D t; uniform highp usampler3D u; uniform highp samplerCubeShadow s;"
    others = "vec4(texture(u, vec3(0.5))) * texture(s, vec4(0.5)) / 999.0"
    body = f"colour = {lookup % 'sqrt(gl_FragCoord.xy - 1.0) / 4.0'} + {others};"
    write({"a.frag": newer(body, top + "out vec4 colour;")})
    assert "of a texture lookup" in outcome("--update").out


def test_a_loop_that_is_cut_off_in_one_frame_spoils_an_animation():
    body = "float t = 0.0; while (t < 1.0) t += time;" + SHOWN
    write({"a.frag": newer(body, "uniform float time; out vec4 colour;")})
    done = run("render", "a.frag", "--size=8x8", "--time=0", "--frames=2", "-o", "a.gif")
    assert (done.code, "cut off a loop" in done.err) == (2, True)


def test_a_sampler_that_gets_no_texture_is_named():
    source = fragment("c = texelFetch(b, 0);", "uniform samplerBuffer b; out vec4 c;")
    write({"a.frag": "#version 330 core\n" + source})
    assert "`b` reads zero" in run("render", "a.frag", "-o", "a.png").err
    assert run("render", "a.frag", "--texture=b=a.png", "-o", "b.png").code == 2


def test_alpha_is_compared_though_the_picture_has_none():
    write({"a.frag": fragment("gl_FragColor = vec4(gl_FragCoord.xyz / 16.0, 1.0);")})
    outcome("--update")
    write({"a.frag": read("a.frag").replace("1.0)", "0.5)")})
    done = outcome()
    assert (done.code, "in its alpha channel" in done.out) == (1, True)
    Image.open("goldens/a.png").copy().save("goldens/a.png")
    assert "hold only their colours" in outcome().err
    assert "1 written" in outcome("--update").out


ENDLESS = "float t = 0.0; while (t < 1.0) t += step(8.0, gl_FragCoord.x) * 0.3;"
SUM = "float t = 0.0; for (int i = 0; i < %d; i++) for (int j = 0; j < 100; j++) t += sin(t + %s);"
SHOWN = "colour = vec4(fract(t), gl_FragCoord.yy / 16.0, 1.0);"
PASSED = "#version 300 es\nin vec4 p; out float t2; void main() { %s t2 = t; gl_Position = p; }"
LOOPS = {
    "endless": {"a.frag": newer(ENDLESS + SHOWN)},
    "nested": {"a.frag": newer(SUM % (700, "gl_FragCoord.x") + SHOWN)},
    "discarded": {"a.frag": newer(ENDLESS + "if (t < 1.0) discard; else " + SHOWN)},
    "in a function": {
        "a.frag": fragment(
            "for (int i = 0; i < 300; i++) gl_FragColor = fract(f(gl_FragColor + gl_FragCoord));",
            "vec4 f(vec4 v) { for (int i = 0; i < 300; i++) v = sin(v); return v; }",
        )
    },
    "in a pass": {
        "a.frag": GOOD,
        "b.frag": newer(ENDLESS + SHOWN),
        "a.toml": "passes.p = { file = 'b.frag', format = '8-bit' }",
    },
    "in the vertex stage": {
        "a.vert": PASSED % (SUM % (700, "p.x")),
        "a.frag": newer("float t = t2;" + SHOWN, "in float t2; out vec4 colour;"),
    },
}


@pytest.mark.parametrize("kind", LOOPS)
def test_a_loop_that_is_cut_off_is_reported(kind):
    write(LOOPS[kind])
    done = outcome("--update")
    assert (done.code, "cut off a loop" in done.out) == (1, True), done.out
    assert not os.path.exists("goldens/a.png")
    assert "cut off a loop" in outcome("--target=330").out
    assert run("render", "a.frag", "--size=16x16", "-o", "a.png").code == 2
    with pytest.raises(RenderError, match="cut off a loop"):
        render("a.frag", size=(16, 16))
    assert render("a.frag", size=(16, 16), allow_cut_loops=True).any()


@pytest.mark.parametrize(
    "body",
    [
        SUM % (600, "gl_FragCoord.x"),
        SUM.replace("t +=", "if (j > 3) break; else t +=") % (700, "gl_FragCoord.x"),
        "float t = 0.0; while (t < gl_FragCoord.x) t += 0.3; if (t > 8.0) discard;",
    ],
)
def test_a_long_loop_that_ends_is_not(body):
    write({"a.frag": newer(body + SHOWN)})
    assert outcome("--update").code == 0


def test_a_golden_is_never_taken_for_a_by_product():
    names = ["water", "water.phone", "water.diff", "water.actual"]
    write({f"{name}.frag": GOOD for name in names})
    outcome("--update")
    before = goldens()
    os.unlink("water.diff.frag")
    write({"water.frag": OTHER.replace("128", "16")})
    assert "goldens/water+.diff.png" in outcome("water.frag", "--phone").out
    write({"water.frag": GOOD})
    assert (outcome("water.frag").code, goldens()) == (0, before)


def test_a_setting_says_where_goldens_go():
    write({"src/a.frag": GOOD, "src/deep/a.frag": OTHER, "b.vert": VERTEX, "b.frag": GOOD})
    outcome("src/deep", "--update")
    write({"shadertool.toml": "goldens = 'tests/goldens'"})
    assert "renamed src/deep/goldens/a.png" in outcome("--update").out
    found = sorted(str(path) for path in Path().rglob("*.png"))
    assert found == [f"tests/goldens/{name}.png" for name in ("b", "src/a", "src/deep/a")]
    assert outcome()[:2] == (0, "3 cases: 3 passed.\n")
    os.unlink("src/deep/a.frag")
    assert [outcome(each).code for each in (".", "src", "b.frag")] == [1, 1, 0]
    os.chdir("src")
    assert (outcome("--prune").code, goldens("../tests/goldens/src/deep")) == (0, {})


def test_the_folder_for_goldens_is_not_taken_for_that_of_the_shaders_beside_it():
    write({"a.frag": GOOD, "shadertool.toml": "goldens = 'tests/goldens'"})
    outcome("--update")
    write({"tests/a.frag": OTHER})
    assert outcome("tests/a.frag", "--update").code == 0
    assert outcome()[:2] == (0, "2 cases: 2 passed.\n")


def test_goldens_stay_inside_the_project():
    write({"in/a.frag": GOOD, "in/shadertool.toml": "goldens = '../out'"})
    done = outcome("in", "--update")
    assert (done.code, "must name a folder below" in done.err) == (2, True)


@pytest.mark.parametrize("name", ["goldens/a.png", "t.png"])
def test_postscript_is_never_run(name):
    write({"bin/gs": "#!/bin/sh\ntouch ran\n", name: "%!PS-Adobe-3.0\n%%BoundingBox: 0 0 1 1\n"})
    os.chmod("bin/gs", 0o755)
    write({"a.frag": fragment("gl_FragColor = texture2D(t, vec2(0));", "uniform sampler2D t;")})
    flags = ["--texture", "t=t.png"] if name == "t.png" else []
    done = run_apart("test", *flags, PATH=f"{os.path.abspath('bin')}:{os.environ['PATH']}")
    assert (done.code, "it is none of PNG" in done.out, os.path.exists("ran")) == (2, True, False)
