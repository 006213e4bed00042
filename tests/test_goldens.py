import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from shadertool import render
from tests.support import CORPUS, GOOD, ROOT, TYPO, VERTEX, copy, fragment, pixels, read, run, write

RIPPLE = read(CORPUS / "ripple.frag")
SLOW = fragment(
    "vec4 c = gl_FragCoord;\nfor (int i = 0; i < 60000; "
    "i++) c = sin(c * 1.1) + cos(c.yzwx);\ngl_FragColor = c;"
)


@pytest.mark.parametrize("flags", [[], ["--target", "330"], ["--target", "300es"]])
@pytest.mark.parametrize("threads", ["1", "4"])
def test_the_corpus_matches_its_goldens(flags, threads):
    done = run("test", *CORPUS.glob("*.frag"), *flags, LP_NUM_THREADS=threads)
    assert done[:2] == (0, "7 cases: 7 passed.\n")


def test_a_stated_vertex_shader_is_tested_alone_only_if_it_has_a_golden():
    vertex = "attribute vec4 p;\nvarying vec4 v;\nvoid main() { gl_Position = v = p; }\n"
    pairs = 'pairs = [{ vertex = "quad.vert", fragment = "glow.frag" }]'
    write({"quad.vert": vertex, "glow.frag": GOOD, "shadertool.toml": pairs})
    assert (run("test", "--update").code, os.listdir("goldens")) == (0, ["glow.png"])
    run("test", "quad.vert", "--update")
    assert run("test")[:2] == (0, "2 cases: 2 passed.\n")


def test_a_missing_golden_fails_until_it_is_written():
    write({"a.frag": GOOD})
    assert (run("test").code, os.listdir("goldens")) == (1, ["a.actual.png"])
    assert "wrote goldens/a.png" in run("test", "--update").out
    assert (run("test").code, os.listdir("goldens")) == (0, ["a.png"])


@pytest.mark.parametrize(
    ("old", "new", "code"), [("12.0", "13.0", 1), ("4.0", "5.0", 1), ("radius", "reach", 0)]
)
def test_a_changed_picture_fails_and_a_renamed_local_passes(old, new, code):
    write(
        {
            "ripple.frag": RIPPLE.replace(old, new),
            "goldens/ripple.png": (CORPUS / "goldens/ripple.png").read_bytes(),
        }
    )
    assert run("test").code == code
    assert [os.path.exists(f"goldens/ripple.{kind}.png") for kind in ("actual", "diff")] == [
        bool(code)
    ] * 2


@pytest.mark.parametrize("target", ["330", "300es"])
def test_goldens_outlive_a_port_in_place(target):
    top = "uniform sampler2D texture;\nvarying vec2 uv;"
    write({"a.frag": fragment("gl_FragColor = texture2D(texture, uv);", top)})
    copy(CORPUS, "corpus")
    shutil.rmtree("corpus/pasted")
    write({"shadertool.toml": 'exclude = ["x-ray.*"]'})  # three.js cannot run GLSL 3.30
    run("test", "a.frag", "--update")
    assert run("port", ".", "--target", target, "--in-place", "--no-verify").code == 0
    assert run("test").out == "7 cases: 7 passed.\n"


def test_how_far_and_how_many_are_separate_and_per_case():
    cases = "[cases.far]\ntolerance = 30\n[cases.many]\nallowed-share = 0.2\n[cases.neither]\n"
    write({"a.frag": GOOD, "a.toml": cases})
    run("test", "--update")
    write({"a.frag": GOOD.replace("256.0", "256.0 + (gl_FragCoord.x < 25.0 ? 0.1 : 0.0)")})
    out = run("test").out
    assert [f"[{name}]" in out for name in ("far", "many", "neither")] == [False, False, True]


def test_a_small_thing_on_a_large_background_still_counts():
    dot = fragment("gl_FragColor = vec4(distance(gl_FragCoord.xy, vec2(9.0)) < 3.0);")
    write({"a.frag": dot})
    run("test", "--update")
    write({"a.frag": dot.replace("3.0", "4.0")})
    assert run("test").code == 1


def test_update_touches_only_what_changed_and_strays_go_only_on_request():
    write({"a.frag": GOOD, "b.frag": GOOD, "c.frag": GOOD})
    run("test", "--update")
    Image.new("RGB", (1, 1)).save("goldens/not-ours.png")
    before = os.stat("goldens/a.png").st_ino
    write({"b.frag": GOOD.replace("256", "128")})
    os.unlink("c.frag")
    done = run("test", "--update")
    assert (done.out.count("wrote"), os.stat("goldens/a.png").st_ino) == (1, before)
    assert (done.code, "goldens/c.png: nothing drew" in done.out) == (1, True)
    assert run("test", "--prune").code == 0
    assert sorted(os.listdir("goldens")) == ["a.png", "b.png", "not-ours.png"]


def test_a_failure_under_another_renderer_says_so():
    write({"a.frag": GOOD, "goldens/a.png": b""})
    info = PngInfo()
    info.add_text("Renderer", "Voodoo 2")
    Image.new("RGB", (256, 256)).save("goldens/a.png", pnginfo=info)
    assert "another renderer (Voodoo 2)" in run("test").out


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (
            "gl_FragColor = vec4(sqrt(gl_FragCoord.x + gl_FragCoord.y - 1.5));",
            "1 pixel is NaN, at (0, 255)",
        ),
        (
            "gl_FragColor = vec4(1.0 / floor(gl_FragCoord.y));",
            "infinite, between (0, 255) and (255, 255)",
        ),
        ("gl_FragColor = texture2D(t, sqrt(gl_FragCoord.xy - 1.0) / 16.0);", "of a texture lookup"),
        ("discard;", "blank"),
        ("gl_FragColor = vec4(1.0);", "flat: every pixel is #ffffff"),
    ],
)
def test_the_smoke_test_finds_things(body, said):
    write({"a.frag": fragment(body, "uniform sampler2D t;")})
    done = run("test", "--update")
    assert (done.code, said in done.out) == (1, True), done.out
    assert os.listdir("goldens") == ["a.actual.png"]
    write({"a.toml": "allow-nan = true\nallow-flat = true"})
    assert run("test", "--update").code == 0


def test_a_slow_shader_costs_one_case_and_junit_says_which():
    write(
        {
            "a <slow>.frag": SLOW,
            "a <slow>.toml": 'timeout = 0.5\nsize = "2048x2048"',
            "b.frag": GOOD,
            "c.frag": TYPO,
        }
    )
    assert run("test", "--update", "--junit", "out.xml").code == 1
    cases = ElementTree.parse("out.xml").findall(".//testcase")
    found = {case.get("name"): case.findtext("failure") for case in cases}
    assert "longer than the limit" in found["a <slow>.frag"] and "gl_FragCord" in found["c.frag"]
    assert found["b.frag"] is None


def test_phone_leaves_a_picture():
    write({"a.frag": GOOD})
    assert "on a phone" in run("test", "--update", "--phone").out
    assert Path("goldens/a.phone.png").exists()


def test_goldens_and_scenes_of_the_second_release_pass():
    copy(ROOT / "tests" / "release_0_2", ".")
    assert run("test", "--size=32x32")[:2] == (0, "5 cases: 5 passed.\n")


def test_goldens_that_the_first_release_drew_wrongly_fail_with_advice():
    copy(ROOT / "tests" / "release_0_1" / "corrected", ".")
    done = run("test", "--size=32x32")
    advised = done.out.count("if the new one is right, run with --update")
    assert (done.code, advised, "nothing drew" in done.out) == (1, 10, False), done.out
    write({"feedback.toml": "allow-flat = true"})
    assert run("test", "--size=32x32", "--update").code == 0
    assert run("test", "--size=32x32")[:2] == (0, "14 cases: 14 passed.\n")


def test_numbered_goldens_pass_and_update_renames_them():
    release = ROOT / "tests" / "release_0_1" / "corrected"
    for each in (release / "effects.js", *release.glob("goldens/effects*")):
        write({each.relative_to(release): each.read_bytes()})
    done = run("test", "--size=32x32")
    assert (done.code, done.out.count("--update will rename")) == (0, 2), done.out
    assert run("test", "--size=32x32", "--update").out.count("renamed") == 2
    names = ("cold", "copyShader", "dim", "warm")
    assert sorted(os.listdir("goldens")) == [f"effects-{name}.js.png" for name in names]
    assert run("test", "--size=32x32")[:2] == (0, "4 cases: 4 passed.\n")


def test_the_numbers_are_those_of_the_first_releases_own_pairs():
    """It found no partner for `red`, so it numbered `blue`, then `lit`, and then `red`."""
    lit = "#define OUT varying\nattribute vec4 p; OUT vec4 v; void main() { gl_Position = v = p; }"
    red = fragment("gl_FragColor = v.xwww;", "varying vec4 v;")
    script = f"""function link(vertex, fragment) {{
      const program = gl.createProgram();
      gl.attachShader(program, vertex); gl.attachShader(program, fragment); gl.linkProgram(program);
    }}
    function compile(type, text) {{
      const shader = gl.createShader(type); gl.shaderSource(shader, text); return shader;
    }}
    const lit = compile(gl.VERTEX_SHADER, `{lit}`), red = compile(gl.FRAGMENT_SHADER, `{red}`);
    const plain = compile(gl.VERTEX_SHADER, `{VERTEX}`);
    const blue = compile(gl.FRAGMENT_SHADER, `{GOOD}`);
    link(lit, red); link(plain, blue);"""
    write({"app.js": script, "app-3.toml": "size = '8x4'"})
    assert run("test", "--update").out.endswith("2 cases: 2 written.\n")
    assert pixels("goldens/app-red.js.png").shape == render("app.js", program="app-3").shape
    assert pixels("goldens/app-red.js.png").shape == (4, 8, 3)
    os.rename("goldens/app-red.js.png", "goldens/app-3.js.png")
    os.rename("goldens/app-blue.js.png", "goldens/app.js.png")
    assert run("test", "--update").out.endswith("2 cases: 2 passed.\n")
    assert sorted(os.listdir("goldens")) == ["app-blue.js.png", "app-red.js.png"]


@pytest.mark.parametrize("target", ["330", "300es"])
def test_pairs_and_a_hosts_values_outlive_a_port(target):
    vertex = "`attribute vec4 p; varying vec2 at; void main() { at = %s.xy; gl_Position = p; }`"
    shader = f"`{fragment('gl_FragColor = at.xyxy;', 'varying vec2 at;')}`"
    script = f"make({vertex % 'p'});\nmake({shader});\n\n\nmake({shader});\nmake({vertex % '-p'});"
    toy = """void mainImage(out vec4 c, vec2 p) {
    c = vec4(texture2D(iChannel0, p / iChannelResolution[0].xy).r, iMouse.x, iFrameRate / 99., 1);
}"""
    wipe = """uniform float dim; // = 0.9
vec4 transition(vec2 uv) { return dim * mix(getFromColor(uv + 0.2), getToColor(uv), progress); }"""
    write({"app.js": script, "toy.glsl": toy, "wipe.glsl": wipe})
    assert run("test", "--update", "--size=16x16").out.endswith("4 cases: 4 written.\n")
    assert run("port", "app.js", "--target", target, "--in-place", "--no-verify").code == 0
    assert run("port", "toy.glsl", "wipe.glsl", "--target", target, "-o", "out").code == 0
    for name in ("toy.glsl", "wipe.glsl"):
        os.replace(f"out/{name}", name)
    assert run("test", "--size=16x16").out == "4 cases: 4 passed.\n"
