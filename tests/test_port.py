"""The `port` command. Each rewrite is tested by its example in docs/rewrites.md."""

import os

import pytest

from shadertool import glslang, port
from tests.support import DASHED, GOOD, TYPO, VERTEX, fragment, read, run_here, write

PORTED = (
    "#version 330\nprecision highp float;\nout vec4 fragColor;\n"
    "void main() {\n    fragColor = gl_FragCoord / 256.0;\n}\n"
)


def ported(*arguments, target="330"):
    return run_here("port", *arguments, "--target", target)


def test_one_file_goes_to_standard_output_with_its_verdict_apart():
    write({"a.frag": GOOD})
    done = ported("a.frag")
    assert (done.code, done.out.replace(" core", ""), read("a.frag")) == (0, PORTED, GOOD)
    assert done.err.startswith("identical: a.frag: 4 scenes")


def test_a_folder_is_mirrored_and_faulty_files_are_skipped():
    write({"in/a/one.frag": DASHED, "in/two.frag": TYPO, "in/three.vert": VERTEX})
    done = ported("in", "-o", "out")
    assert (done.code, sorted(os.listdir("out")), os.listdir("out/a")) == (
        1,
        ["a", "three.vert"],
        ["one.frag"],
    )
    assert "repaired" in done.err and "two.frag:3" in done.err and read("in/a/one.frag") == DASHED


def test_check_and_diff_write_nothing_and_in_place_settles():
    write({"a.frag": GOOD})
    assert ported("a.frag", "--check").code == 1
    assert "+out vec4 fragColor;" in ported("a.frag", "--diff").out
    assert read("a.frag") == GOOD
    assert [ported("a.frag", flag).code for flag in ("--in-place", "--check")] == [0, 0]
    assert read("a.frag").replace(" core", "") == PORTED


def test_an_output_folder_never_replaces_the_originals():
    write({"a.frag": GOOD})
    assert (ported("a.frag", "-o", ".").code, read("a.frag")) == (2, GOOD)


def test_in_place_an_include_stays_an_include():
    library = "vec4 look(sampler2D map) { return texture2D(map, gl_FragCoord.xy / 99.0); }\n"
    main = fragment("gl_FragColor = look(map);", 'uniform sampler2D map;\n#include "lib.glsl"')
    write({"a.frag": main, "lib.glsl": library})
    assert (ported("a.frag", "--in-place").code, read("a.frag")) == (1, main)
    assert ported(".", "--in-place").code == 0
    assert (read("lib.glsl"), "#include" in read("a.frag")) == (library.replace("2D(", "("), True)


def test_a_renamed_uniform_is_told_in_three_places():
    write(
        {
            "a.frag": fragment(
                "gl_FragColor = gl_FragCoord / 99.0 * smooth;", "uniform float smooth;"
            )
        }
    )
    done = ported("a.frag")
    assert (
        "`smooth` is now `smooth_`" in done.err
        and "// The uniform smooth is now smooth_" in done.out
    )
    assert ported("a.frag", "--format", "json").json[0]["renames"] == [
        {"kind": "uniform", "old": "smooth", "new": "smooth_"}
    ]


def test_a_port_that_fails_its_proof_overwrites_nothing():
    write(
        {
            "a.frag": GOOD,
            "t/header.glsl.j2": "#version {{ version }}\n#define gl_FragCoord gl_FragCoord.yxzw\n",
        }
    )
    done = ported("a.frag", "--in-place", "--templates", "t")
    assert (done.code, read("a.frag"), done.err.startswith("different")) == (1, GOOD, True)
    assert "a.difference.png" in os.listdir("shadertool-proof")


def test_a_fault_in_one_configuration_is_found():
    write(
        {
            "a.frag": fragment(
                "gl_FragColor = gl_FragCoord / 99.0;\n#ifdef WAVY\n"
                "gl_FragColor.x = sin(gl_FragCoord.x);\n#endif"
            )
        }
    )
    write({"t/header.glsl.j2": "#version {{ version }}\n#define sin cos\n"})
    done = ported("a.frag", "--templates", "t")
    assert (done.code, done.out, "with WAVY=1" in done.err) == (1, "", True)


def test_a_flat_picture_proves_nothing():
    (result,) = port(source=fragment("gl_FragColor = vec4(1.0);"), target="300es")
    assert (result.verdict, "flat" in result.detail) == ("inconclusive", True)


def test_templates_add_a_licence_and_locations():
    write(
        {"a.vert": VERTEX, "t/header.glsl.j2": '{% include "default/header.glsl.j2" %}\n// MIT\n'}
    )
    write({"t/attribute.glsl.j2": "layout(location = {{ location }}) in"})
    assert (
        "\n// MIT\nlayout(location = 0) in vec4 point;" in ported("a.vert", "--templates", "t").out
    )


@pytest.mark.parametrize(
    ("name", "text"), [("header.glsl.j2", "{{ nothing }}"), ("heder.glsl.j2", "")]
)
def test_a_bad_template_is_named(name, text):
    write({"a.frag": GOOD, f"t/{name}": text})
    done = ported("a.frag", "--templates", "t")
    assert (done.code, "header.glsl.j2" in done.err) == (2, True)


def test_keep_host_leaves_out_what_three_writes():
    source = (
        "varying vec2 v;\nvoid main() { v = uv; "
        "gl_Position = projectionMatrix * vec4(position, 1.0); }\n"
    )
    (result,) = port("a.vert", source=source, target="300es", keep_host=True)
    assert (result.text, result.verdict) == (source.replace("varying", "out"), "identical")


def test_a_pages_shaders_become_named_files():
    page = (
        f'<script id="vs" type="x-shader/x-vertex">{VERTEX}</script><script id="fs" '
        f'type="x-shader/x-fragment">{GOOD}</script>'
    )
    write({"demo.html": page})
    assert ported("demo.html").code == 2
    assert (ported("demo.html", "-o", "out").code, sorted(os.listdir("out"))) == (
        0,
        ["demo.frag", "demo.vert"],
    )


@pytest.mark.parametrize("target", ["330", "300es"])
def test_a_shader_that_gives_no_colour_is_proved_by_its_depth(target):
    write(
        {
            "plain.vert": VERTEX,
            "plain.frag": "void main() {}\n",
            "cut.frag": fragment("if (gl_FragCoord.x > 30.0) discard;"),
            "switched.frag": fragment("#ifdef LIT\ngl_FragColor = gl_FragCoord / 99.0;\n#endif"),
        }
    )
    assert [each.verdict for each in port(".", target=target)] == ["identical"] * 4


@pytest.mark.parametrize(
    ("body", "top"),
    [
        ("vec2 a[2], b = a[0]; gl_FragColor = gl_FragCoord / 99.0 + b.x;", ""),
        ("gl_FragColor = gl_FragCoord / 99.0;", "invariant gl_FragColor; invariant gl_FragData;"),
        ("gl_FragColor = gl_FragCoord / 99.0 + float(__FILE__);", ""),
    ],
)
def test_rare_but_valid_code(body, top):
    (ported,) = port(source=fragment(body, top), target="300es")
    assert ported.verdict == "identical"


@pytest.mark.parametrize("target", ["330", "300es"])
def test_the_invariant_pragma_in_a_stage_that_stands_alone(target):
    top = "#pragma STDGL invariant(all)\nvarying vec4 tint;\n"
    write(
        {
            "a.vert": top + VERTEX.replace("gl_Position =", "gl_Position = tint ="),
            "b.frag": fragment("gl_FragColor = tint;", top),
        }
    )
    assert [each.verdict for each in port(".", target=target)] == ["identical"] * 2


def test_the_file_macro_hides_no_later_fault_from_the_proof():
    text = "#version 330\nout vec4 c;\nvoid main() {\nc = vec4(__FILE__);\nc = nope;\n}\n"
    assert glslang.link([("fragment", text)])[0][:2] == (5, "nope")
