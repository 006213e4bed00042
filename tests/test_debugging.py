"""`debug`, and what `render` and `test` say about NaN, `mediump` and flat pictures."""

import json
import math

import numpy as np
import pytest

import shadertool
from shadertool.debugging import nan_tags, tape_writing
from tests.support import VERTEX, fragment, pixels, write
from tests.support import run_here as run

SMALL = "--size=16x8"


def newer(body, top="", version="300 es"):
    """`body` is on line 5."""
    return f"#version {version}\n" + fragment(body, f"out vec4 colour; {top}")


def steps(source, pixel=(3, 2), **given):
    found = shadertool.debug(source=source, pixel=pixel, size=(16, 8), **given).steps
    return [(each.name, each.value) for each in found]


@pytest.fixture(params=["stored", "replayed"])
def either_way(request, monkeypatch):
    """A small shader is replayed like a large one, with no way back to storing its steps."""
    if request.param == "replayed":
        monkeypatch.setattr(tape_writing, "_MOST_STORED", 0)
        monkeypatch.setattr("shadertool.debugging.tracing.NotReplayed", ZeroDivisionError)


TRACES = {
    "order and operators": (
        "int i = 1, j = i++ + 4; float a, b; a = b = 2.0; a *= --b; j >>= 1;",
        [("i", 1), ("i", 2), ("j", 5), ("b", 2), ("a", 2), ("b", 1), ("a", 2), ("j", 2)],
    ),
    "assignments as operands": (
        "float a = gl_FragCoord.x; vec2 v = vec2(a *= 2.0, a *= 2.0);",
        [("a", 3.5), ("a", 7), ("a", 14), ("v", [7, 14])],
    ),
    "whole numbers": (
        "uint u = 4294967295u; ivec4 v = ivec4(-2147483647, 1, 2, 16777217);"
        " bvec2 b = bvec2(0, 1);",
        [("u", 2**32 - 1), ("v", [1 - 2**31, 1, 2, 2**24 + 1]), ("b", [False, True])],
    ),
    "matrices and arrays": (
        "mat2x3 m = mat2x3(1, 2, 3, 4, 5, 6); const int a[2] = int[2](7, 8); int k = 0;"
        " float f[2]; f[k++] = 9.0; m[1].yz = vec2(0);",
        [
            *[("m", [1, 2, 3, 4, 5, 6]), ("a", [7, 8]), ("k", 0)],
            *[("k", 1), ("f[k++]", 9), ("m[1].yz", [0, 0])],
        ],
    ),
    "structs": (
        "struct S { int n; vec2 v[2]; }; S s = S(1, vec2[2](vec2(2), vec2(3))), t; t = s; t.n = 5;",
        [("s", [1, 2, 2, 3, 3]), ("t", [1, 2, 2, 3, 3]), ("t.n", 5)],
    ),
    "only what runs": (
        "int n = 0; bool b = n > 0 && (n = 7) > 0; n == 0 ? n = 1 : n = 2;"
        " switch (n) { case 0: n = 3; break; case 1: n = 4; default: n = 5; }"
        " do n--; while (n > 4);",
        [("n", 0), ("b", False), ("n", 1), ("n", 4), ("n", 5), ("n", 4)],
    ),
    "out arguments": (
        "float whole, part = modf(gl_FragCoord.x, whole);",
        [("whole", 3), ("part", 0.5)],
    ),
    "derivatives": (
        "float x = gl_FragCoord.x * gl_FragCoord.x, slope = dFdx(x);",
        [("x", 12.25), ("slope", 6)],
    ),
    "some channels of the output": (
        "colour.gb = vec2(1); if (gl_FragCoord.x < 8.0) discard; colour.r = 1.0;",
        [("colour", [0, 1, 1, 0]), ("discard", True)],
    ),
}


@pytest.mark.parametrize(("body", "expected"), TRACES.values(), ids=TRACES)
def test_each_assignment_comes_with_its_value(body, expected, either_way):
    assert steps(newer(body, "precision highp int;")) == expected


def test_words_that_newer_versions_reserve_and_computed_globals(either_way):
    top = (
        "uniform sampler2D texture; uniform float layout; invariant varying vec2 uv;"
        " float buffer = layout * 2.0; float round(float x) { return x + 1.0; }"
    )
    body = "float uint = round(buffer); gl_FragData[0] = texture2D(texture, uv) * uv.x * uint;"
    given = {"uniforms": {"layout": 0.25}, "textures": {"texture": {"colour": [1, 0, 1]}}}
    found = steps(fragment(body, top), **given)
    assert found[:2] == [("buffer", 0.5), ("uint", 1.5)]
    assert found[2] == ("gl_FragData[0]", pytest.approx(np.array([1, 0, 1, 1]) * 3.5 / 16 * 1.5))


@pytest.mark.parametrize("version", ["330 core", "410", "310 es"])
def test_other_versions(version):
    source = newer("float x = float(3) / 2.0; colour = vec4(x);", version=version)
    assert steps(source) == [("x", 1.5), ("colour", [1.5] * 4)]


def test_lines_are_those_of_the_stored_files():
    main = 'float g;\r\n#include "lib.glsl"\r\n'
    main += "void main() {\r\n float a = f(2.0 − 1.0);\r\n HALVE(a);\r\n}"
    library = "#define HALVE(v) (v) *= 0.5\nfloat f(float x) {\n x += 1.0; return x; }"
    write({"a.frag": "\ufeff" + main, "lib.glsl": library})
    done = run("debug", "a.frag", "--pixel=0,0", "--format=json")
    assert "repaired" in done.err, done.err
    found = [tuple(each.values()) for each in done.json]
    assert found == [("lib.glsl", 3, "x", 2), ("a.frag", 4, "a", 2), ("a.frag", 5, "a", 1)]


def test_json_has_words_for_what_is_no_number():
    body = "float z = gl_FragCoord.x - 0.5; vec3 v = vec3(1.0 / z, -1.0 / z, sqrt(z - 1.0));"
    write({"a.frag": fragment(body)})
    done = run("debug", "a.frag", "--pixel=0,0", "--format=json")
    assert done.json[-1]["value"] == ["inf", "-inf", "nan"]


def test_long_loops_are_folded_but_for_the_round_that_goes_wrong():
    top = "float f(float x) { for (int j = 0; j < 9; j++) if (j == 1) return x; return 0.0; }"
    body = "float s; for (int i = 0; i < 99; i++) s += f(sqrt(50.5 - float(i)));\n"
    write({"a.frag": fragment(body + "gl_FragColor = vec4(s);", top)})
    out = run("debug", "a.frag", SMALL).out
    assert "for: 99 rounds" in out and "rounds 3 to 51:" in out and "rounds 53 to 98:" in out
    assert "gives NaN from -0.5" in out and len(out.splitlines()) < 45
    assert "\na.frag:5  gl_FragColor" in out
    assert run("debug", "a.frag", SMALL, "--pixel=1,1", "--all").out.count(" s = ") == 99


def test_the_visible_fragment_is_traced(either_way):
    vertex = "attribute vec3 position; varying float z; void main() { z = position.z;"
    write({"a.vert": vertex + " gl_Position = vec4(position, 1.0); }"})
    write({"a.frag": fragment("gl_FragColor = vec4(z + 0.5);", "varying float z;")})
    corners = [[x, y, z] for z in (0.25, -0.25, 0.5) for x, y in ((-1, -1), (3, -1), (-1, 3))]
    scene = {"size": (8, 8), "vertices": {"count": 9, "attributes": {"position": corners}}}
    for settings, value in (({}, 0.25), ({"depth_test": False}, 1)):
        traced = shadertool.debug("a.frag", pixel=(4, 4), **scene, **settings)
        assert (traced.steps[-1].value, "3 fragments" in traced.notes[0]) == ([value] * 4, True)
    vertex_steps = shadertool.debug("a.frag", vertex=4, **scene).steps
    assert vertex_steps == [
        ("a.vert", 1, "z", -0.25),
        ("a.vert", 1, "gl_Position", [3, -1, -0.25, 1]),
    ]


COUNTER = """size = "16x8"
steps = 5
passes.count = { file = "count.frag", size = [2, 2], format = "%s" }
textures.last.target = "count"
"""
READER = fragment(
    "gl_FragColor = texture2D(last, vec2(0.5)) * gl_FragCoord / 99.0;", "uniform sampler2D last;"
)


def counting(value, format="float"):
    body = f"float n = texture2D(last, vec2(0.5)).r + 1.0;\ngl_FragColor = vec4(n, {value}, 0, 1);"
    count = fragment(body, "uniform sampler2D last;")
    write({"a.frag": READER, "a.toml": COUNTER % format, "count.frag": count})


def test_a_pass_is_traced_and_shown_in_the_last_step():
    counting("0")
    traced = shadertool.debug("a.frag", pass_name="count", pixel=(1, 1))
    assert traced.steps[0] == ("count.frag", 4, "n", 5)
    shown = shadertool.show_variable("a.frag", name="n", line=4, pass_name="count", limits=(0, 25))
    assert shown.tolist() == [[[51] * 3] * 2] * 2


def test_a_face_of_a_cube_is_traced():
    image = "void mainImage(out vec4 c, vec2 at) { c = texture(iChannel0, vec3(at, 9.0)); }"
    cube = "void mainCubemap(out vec4 c, vec2 at, vec3 eye, vec3 ray) { c = vec4(ray, 1.0); }"
    write({"toy/image.glsl": image, "toy/cube-a.glsl": cube})
    write({"toy/image.toml": 'passes.cube-a.size = [9, 9]\ntextures.iChannel0.target = "cube-a"'})
    done = run("debug", "toy", "--pass=cube-a", "--face=-y", "--pixel=4,4", "--format=json")
    assert done.code == 0, done.err
    assert done.json[-1]["value"] == pytest.approx([0, -1, 0, 1], abs=1e-6)


def test_a_nan_that_feedback_keeps_is_traced_in_the_step_that_made_it():
    counting("texture2D(last, vec2(0.5)).g + 0.0001 * (n - 3.0) / (n * 2.0 - 6.0)")
    assert "count.frag:5" in run("render", "a.frag", "-o", "a.png").err
    traced = shadertool.debug("a.frag")
    assert (traced.pass_name, traced.steps[0].value) == ("count", 3)
    assert "count.frag:5" in traced.cause and "from 0 and 0" in traced.cause


def test_nan_in_an_8_bit_target_fails():
    counting("sqrt(-n)", "8-bit")
    done = run("test", "a.frag", "--update")
    assert (done.code, "8-bit target; count.frag:5" in done.out) == (1, True), done.out


ROOT = "float harmless = log(-gl_FragCoord.y); if (harmless > 0.0) discard;\n"
ROOT += "float x = sqrt(gl_FragCoord.x - 4.0);\n"


@pytest.mark.parametrize(
    ("use", "said", "code"),
    [
        ("x", "32 pixels are NaN, between (0, 0) and (3, 7)", 1),
        ("clamp(x, 0.0, 9.0)", "`clamp` hides here; another driver can show it in 32 pixels", 0),
        ("pow(x, 0.45)", "`pow` hides", 0),
        ("min(x, 9.0) > 1.0 ? 1.0 : 0.5", "`min` hides", 0),
        ("1.0); if (max(x, 0.0) < 0.5) discard; colour = vec4(x", "`max` hides", 0),
        ("float(int(x) < 0)", "an integer hides", 0),
        ("textureProj(t, vec3(x, 1, 2)).r", "the coordinate of a texture lookup", 1),
        ("textureGrad(t, vec2(x), vec2(0), vec2(0)).r", "texture lookup", 1),
        ("textureOffset(t, vec2(x), ivec2(1.0, 0)).r", "texture lookup", 1),
    ],
)
def test_the_line_that_made_the_nan_which_matters_is_named(use, said, code):
    version = "330" if "Proj" in use else "300 es"
    body = f"{ROOT}colour = vec4({use}, gl_FragCoord.yy / 8.0, 1.0);"
    write({"a.frag": newer(body, "uniform sampler2D t;", version)})
    done = run("test", "--update", SMALL)
    assert (done.code, said in done.out, "a.frag:6: `sqrt(" in done.out) == (code, True, True)


@pytest.mark.parametrize(
    "use", ["gl_FragCoord.x > 4.0 ? max(x, 0.0) : 0.0", "min(1.0 / floor(gl_FragCoord.x), 1.0)"]
)
def test_a_nan_that_does_not_matter_is_not_named(use):
    body = f"{ROOT}float unused = max(x, 0.0); colour = vec4({use});"
    write({"a.frag": newer(body)})
    assert run("render", "a.frag", SMALL, "-o", "a.png").err == "Wrote a.png.\n"


def test_a_nan_that_shows_is_not_blamed_on_a_hidden_one_before_it():
    body = f"{ROOT}colour = vec4(normalize(vec3(clamp(x, 0.0, 1.0))), 1.0);"
    assert ":7: `normalize" in shadertool.debug(source=newer(body), size=(16, 8)).cause


def test_an_export_is_told_by_its_tabs_lines():
    image = "void mainImage(out vec4 c, vec2 at) {\n float x = half_of(at.x);\n c = vec4(x);\n}"
    common = "\nfloat half_of(float x) {\n x /= 2.0; return x; }"
    tabs = [("Image", "image", image), ("Common", "common", common)]
    passes = [{"name": a, "type": b, "code": c, "inputs": [], "outputs": []} for a, b, c in tabs]
    write({"toy.json": json.dumps({"info": {"name": "toy"}, "renderpass": passes})})
    found = run("debug", "toy.json", "--pixel=0,0", "--format=json").json
    assert [(e["tab"], e["tab_line"]) for e in found] == [("Common", 3), ("Image", 2), ("Image", 3)]
    for line in (2, "common:3"):
        assert shadertool.show_variable("toy.json", name="x", line=line)[0, 0, 0] == 64


def test_infinity_less_infinity_is_named_with_its_operands():
    body = "float big = exp(gl_FragCoord.x * 99.0), more = big * 2.0;\nmore -= big;\n"
    cause = shadertool.debug(source=fragment(body + "gl_FragColor = vec4(more);")).cause
    assert ":5: `more -= big` gives NaN from inf and inf" in cause


@pytest.mark.parametrize(
    ("statement", "said"),
    [("v = max(n.x, 0.0);", "`max` hides"), ("gl_Position.xy += n * 0.01;", "vertex's position")],
)
def test_nan_in_the_vertex_stage(statement, said):
    vertex = "attribute vec4 point; varying float v;\nvoid main() { gl_Position = point;\n"
    write({"a.vert": f"{vertex}vec2 n = normalize(point.xy - 1.0);\n{statement} }}"})
    write({"a.frag": fragment("gl_FragColor = vec4(v, gl_FragCoord.xyz);", "varying float v;")})
    err = run("render", "a.frag", SMALL, "-o", "a.png").err
    assert "a.vert:3" in err and said in err
    traced = shadertool.debug("a.frag")
    assert "from (0, 0)" in traced.cause and traced.steps[0].value[:2] == [1, 1]
    assert math.isnan(traced.steps[1].value[0])


def test_an_animation_names_the_frame_with_nan():
    body = "gl_FragColor = gl_FragCoord / 16.0 * max(sqrt(1.5 - time), 0.1);"
    write({"a.frag": fragment(body, "uniform float time;")})
    err = run("render", "a.frag", SMALL, "--time=0", "--frames=4", "--fps=1", "-o", "a.gif").err
    assert "frame 3: a.frag:4" in err


def test_goldens_are_of_the_plain_program(monkeypatch):
    watch = nan_tags.watch

    def watch_and_spoil(stage, sees_colours):
        watch(stage, sees_colours)
        stage.closing += "gl_FragColor.g = 1.0;"

    monkeypatch.setattr(nan_tags, "watch", watch_and_spoil)
    write({"a.frag": fragment("gl_FragColor = vec4(fract(sin(gl_FragCoord.x / 3.0) * 43758.5));")})
    assert [run("test", SMALL, *flags).code for flags in (["--update"], [])] == [0, 0]
    assert (pixels("goldens/a.png") == shadertool.render("a.frag", size=(16, 8))).all()


@pytest.mark.parametrize(
    ("vertex", "body", "flags", "said"),
    [
        (VERTEX.replace("= point", "= point + vec4(9, 0, 0, 0)"), "", [], "nothing was rasterised"),
        (VERTEX, "", ["--cull=front"], "every face is culled"),
        (VERTEX, "if (gl_FragCoord.x > 0.0) discard;", [], "was discarded, at a.frag:4"),
        (VERTEX, "if (gl_FragCoord.x > 4.0) discard;", [], "that colour was computed"),
    ],
)
def test_why_a_picture_is_all_one_colour(vertex, body, flags, said):
    write({"a.vert": vertex, "a.frag": fragment(body + "gl_FragColor = vec4(0, 0, 0, 1);")})
    assert said in run("render", "a.frag", SMALL, "-o", "a.png", *flags).err
    assert said in run("test", "a.frag", SMALL, *flags).out


@pytest.mark.parametrize(
    ("top", "value", "said"),
    [
        ("float f(float x) { return x * x * x; }", "f(u + gl_FragCoord.x) / 2e6", "a.frag:3: `f`"),
        ("", "float(int(u) * 1000 + int(gl_FragCoord.x) > 40000)", "a.frag:5: `x` is 0 in mediump"),
        ("", "gl_FragCoord.x / u", None),
    ],
)
def test_the_first_line_that_a_phone_gets_wrong(top, value, said):
    source = newer(
        f"float x = {value};\ncolour = vec4(x, gl_FragCoord.yyy);", "uniform float u;" + top
    )
    write({"a.frag": source.replace("highp", "mediump")})
    err = run("render", "a.frag", SMALL, "--uniform=u=100", "--phone", "-o", "a.png").err
    assert said in err if said else err == "Wrote a.png.\n"


SHOWN = """#version 300 es
precision highp float;
layout(location = 0) out ivec4 result;
struct Hit { vec2 at; };
void main() {
    Hit hit = Hit(gl_FragCoord.xy /
        vec2(16, 8));
    int n = 0;
    for (int i = 0; i < 3; i++) n += 10;
    if (hit.at.x > 0.5) {
        float n = 0.2;
        discard;
    }
    result = ivec4(n);
}
"""


@pytest.mark.parametrize(
    ("name", "line", "left", "right"),
    [
        ("hit.at", 6, [8, 239, 0], [247, 239, 0]),
        ("n", 9, [30] * 3, [30] * 3),
        ("i", 9, [2] * 3, [2] * 3),
        ("n", 11, [0] * 3, [51] * 3),
        ("result.x", 14, [30] * 3, [0] * 3),
    ],
)
def test_a_variable_is_drawn_as_it_is_after_its_line(name, line, left, right):
    write({"a.frag": SHOWN})
    assert run("debug", "a.frag", SMALL, "--show", name, "--line", line, "-o", "a.png").code == 0
    assert pixels("a.png")[0, [0, -1]].tolist() == [left, right]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--pixel 16,0", "outside the picture, which is 16x8"),
        ("--pixel 1", "two numbers"),
        ("--vertex 0", "no vertex shader"),
        ("--pass blur", "no pass `blur`"),
        ("--show hit --line 8 -o a.png", "such as `hit.at`"),
        ("--show hit.at.z --line 8 -o a.png", "has no `.z`"),
        ("--show hot --line 8 -o a.png", "`hit`"),
        ("--show i --line 14 -o a.png", "no variable `i`"),
        ("--show n --line 2 -o a.png", "a.frag:2 has no statement"),
        ("--show n --line 8 -o a.frag", "must end in"),
        ("--show n", "--line"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(flags, said):
    write({"a.frag": SHOWN})
    done = run("debug", "a.frag", SMALL, *flags.split())
    assert (done.code, said in done.err) == (2, True), done.err


def test_a_copy_that_draws_another_colour_is_refused(monkeypatch):
    from shadertool.debugging import instrumenting

    original = instrumenting.at_full_precision
    monkeypatch.setattr(
        instrumenting, "at_full_precision", lambda e: original(e.replace("0.25", "0.75"))
    )
    with pytest.raises(shadertool.RenderError, match="another colour"):
        steps(fragment("gl_FragColor = vec4(0.25);"))
