"""Ports that start from GLSL ES 3.00, and programs whose stages have two versions."""

import json
from collections import Counter

import pytest

from shadertool import check, glslang, port, render
from shadertool.errors import ShaderError
from tests.material import PORT_CASES
from tests.support import copy, errors, read, run_here, write

TOP = "#version 300 es\nprecision highp float;\nprecision highp int;\n"
NEWER_VERTEX = TOP + "in vec2 p; out vec2 v; void main() { v = p; gl_Position = vec4(p, 0, 1); }\n"
NEWER_FRAGMENT = TOP + "in vec2 v; out vec4 c; void main() { c = vec4(v, 7 % 4, 1); }\n"
OLDER_VERTEX = "attribute vec4 p; varying vec2 v; void main() { v = p.xy; gl_Position = p; }\n"
OLDER_FRAGMENT = "precision highp float; varying vec2 v; void main() { gl_FragColor = v.xyxy; }\n"
TOY = """void mainImage(out vec4 O, vec2 U) {
    for (float i; i++ < 3.; O += vec4(U, min(iFrame, 0), 1) / 999.);
}
"""


def showing(value, top="", body=""):
    colour = f"colour = vec4(gl_FragCoord.xy / 128.0, {value}, 1.0);"
    return (
        f"{TOP}uniform float time;\nout vec4 colour;\n{top}\nvoid main() {{\n{body}\n{colour}\n}}\n"
    )


def only_port(source, target="330", name="a.frag", **given):
    (ported,) = port(name, source=source, target=target, **given)
    return ported


def test_a_shader_with_nothing_to_remove_changes_only_its_version():
    source = showing("float(uint(time) >> 1) / 9.0")
    ported = only_port(source)
    assert (ported.verdict, ported.text) == ("identical", source.replace("300 es", "330 core"))


HAZARDS = showing(
    "sum / 9.0",
    """uniform Light { layout(row_major) mat2 turn; float noise2; };
struct Pair { uint row_major; float[2] shared; };
float noise1(float x) { return x; }
vec4 texture2D(float x) { return vec4(x); }
float mix(float x) { return x * 0.5; }
float[2] table;
uniform float shared;
#if __VERSION__ == 300 && defined(GL_ES)
#define ONE 1.0
#endif""",
    """Pair pair; uvec2 bits; float packed = shared;
float sum = noise1(time) + texture2D(ONE).x + mix(mix(0.1, 0.2, 0.3)) + table[1] + packed;
sum += noise2 * turn[0].y;
switch (int(time)) { case 0: float unset; sum += unset; default: sum += pair.shared[1]; }
sum += float(bits.x + pair.row_major) + float(gl_MaxFragmentInputVectors > 0);
if (sum > 99.0) gl_FragDepth = 0.5;""",
)


def test_what_330_lacks_or_takes_away(browser):
    assert browser.compile("frag", HAZARDS, webgl=2).ok
    ported = only_port(HAZARDS)
    assert (ported.verdict, ported.renames) == ("identical", {"shared": "shared_"})
    assert "layout(row_major) mat2" in ported.text
    assert only_port(ported.text).text == ported.text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("uniform B { float b; };", "layout(std140) uniform B"),
        ("layout(row_major) uniform B { float b; };", "layout(std140, row_major) uniform B"),
        ("layout(std140) uniform;\nuniform B { float b; };", "uniform;\nuniform B"),
        ("precision lowp sampler3D;\nuniform highp sampler3D s;", "colour;\nuniform sampler3D s;"),
    ],
)
def test_what_only_other_drivers_mind(before, after):
    assert after in only_port(showing("0.5", before), verify=False).text


def test_every_colour_output_is_zeroed_and_compared_and_no_gap_between_them():
    top = "layout(location = 0) out vec4 a[2];\nlayout(location = 3) out uvec4 b;\n"
    body = "a[1].xy = gl_FragCoord.xy / 99.0; b.x = uint(max(gl_FragCoord.x, 9.0));"
    source = f"{TOP}{top}void main() {{ {body} }}\n"
    assert only_port(source).verdict == "identical"
    write({"t/header.glsl.j2": "#version {{ version }}\n#define max min\n"})
    with pytest.raises(ShaderError, match="pixels differ"):
        only_port(source, templates="t")


@pytest.mark.parametrize("target", ["330", "300es"])
def test_a_loop_that_only_the_host_unrolls_is_rewritten_to_stand_alone(target):
    source = """uniform sampler2D maps[2]; in vec2 v; out vec4 c;
    void main() {
        #pragma unroll_loop_start
        for ( int i = 0; i < 2; i ++ ) { c += texture( maps[ i ], v ) * 0.5; }
        #pragma unroll_loop_end
    }"""
    ported = only_port(source, target, host="three")
    assert (ported.verdict, "i == 0" in ported.text) == ("identical", True)


def test_the_packing_functions_agree_with_the_drivers_own_bit_for_bit():
    body = """uvec2 at = uvec2(gl_FragCoord.xy);
uint every = (at.x + at.y * 128u) * 8u + uint(time * 9.0) % 8u;
uint bits = every * 2654435761u;
vec2 wide = uintBitsToFloat(bits & uvec2(0x8FFFFFFFu) | uvec2(0x30000000u, 0x40000000u));
vec2 unit = vec2(at) / 40.0 - 1.2 + time * 0.01;
uint sum = packHalf2x16(wide) + packSnorm2x16(unit) * 3u + packUnorm2x16(unit) * 5u;
vec2 halves = unpackHalf2x16(every | every << 16);
sum += isnan(halves.x) ? 1u : floatBitsToUint(halves.x) + floatBitsToUint(halves.y) * 7u;
float rest = dot(unpackSnorm2x16(bits) + unpackUnorm2x16(bits), vec2(0.1, 0.2));"""
    ported = only_port(showing("float(sum % 251u) / 251.0 + rest", body=body))
    assert ported.verdict in ("identical", "close")
    assert "#extension" not in ported.text


def test_a_packed_constant_is_refused_with_its_line():
    with pytest.raises(ShaderError, match="`packUnorm2x16` on line 6 gives a constant"):
        only_port(showing("float(K)", "const uint K = packUnorm2x16(vec2(1));"), verify=False)


def test_a_shadertoy_shader_is_zeroed_for_330_and_only_wrapped_for_300es(browser):
    desktop, web = (only_port(TOY, target, "toy.glsl") for target in ("330", "300es"))
    assert (desktop.verdict, "float i = 0.0;" in desktop.text) == ("identical", True)
    assert (web.verdict, TOY in web.text) == ("identical", True)
    assert browser.compile("frag", web.text, webgl=2).ok
    for ported, target in ((desktop, "330"), (web, "300es")):
        assert only_port(ported.text, target, "toy.glsl").text == ported.text
        assert errors("toy.glsl", source=ported.text) == []
        assert (render("toy.glsl", source=TOY, target=target) == render("a.glsl", source=TOY)).all()


def test_es_300_is_unchanged_for_300es():
    bare = NEWER_FRAGMENT.removeprefix("#version 300 es\n")
    files = {"a.frag": HAZARDS, "toy.glsl": TOY, "app.js": f"const fragmentShader = `{bare}`;\n"}
    write(files)
    done = run_here(
        "port", ".", "--target", "300es", "--in-place", "--keep-host", "--format", "json"
    )
    assert [each["status"] for each in done.json] == ["unchanged"] * 3
    assert {name: read(name) for name in files} == files


@pytest.mark.parametrize("target", ["330", "300es"])
@pytest.mark.parametrize(
    ("vertex", "fragment"), [(OLDER_VERTEX, NEWER_FRAGMENT), (NEWER_VERTEX, OLDER_FRAGMENT)]
)
def test_stages_of_two_versions_end_up_in_one(vertex, fragment, target):
    write({"a.vert": vertex, "a.frag": fragment})
    assert [each.rule for each in errors(".")] == ["version-mismatch"]
    done = run_here("port", ".", "--target", target, "--in-place")
    assert (done.code, "identical" in done.err, "by itself" in done.err) == (0, True, True)
    assert errors(".") == []


def test_an_es_300_stage_that_stays_in_its_host_is_not_held_against_the_other():
    write({"a.vert": NEWER_VERTEX.removeprefix("#version 300 es\n"), "a.frag": OLDER_FRAGMENT})
    done = run_here("port", ".", "--target", "300es", "--keep-host", "--format", "json")
    assert [each["status"] for each in done.json] == ["identical"]


def test_stages_of_two_versions_that_would_not_link_anyway_are_left():
    write({"a.vert": OLDER_VERTEX, "a.frag": NEWER_FRAGMENT.replace("in vec2", "flat in ivec2")})
    done = run_here("port", ".", "--target", "300es", "--in-place", "--no-verify")
    assert (done.code, "`v`" in done.err, read("a.vert")) == (1, True, OLDER_VERTEX)


def test_one_stage_of_an_es_300_pair_is_not_ported_to_330_without_the_other():
    write({"a.vert": NEWER_VERTEX, "a.frag": NEWER_FRAGMENT})
    done = run_here("port", "a.frag", "--target", "330", "--in-place", "--no-verify")
    assert (done.code, "a.vert" in done.err, read("a.frag")) == (1, True, NEWER_FRAGMENT)


@pytest.mark.parametrize("version", ["310 es", "450"])
def test_other_versions_are_refused_by_name(version):
    with pytest.raises(ShaderError, match=r"only GLSL ES 1\.00 and 3\.00"):
        only_port(NEWER_FRAGMENT.replace("300 es", version), "300es")


MULTI_DRAW = """uniform vec4 offsets[2];
#extension GL_ANGLE_multi_draw : require
attribute vec2 p;
void main() {
    gl_Position = vec4(p * 0.5, 0.0, 1.0);
#ifdef GL_ANGLE_multi_draw
    gl_Position.xy += offsets[gl_DrawID].xy * 0.3;
#endif
}
"""


def test_the_draw_id_keeps_its_extension_in_300es_and_is_a_uniform_in_330():
    web, desktop = (only_port(MULTI_DRAW, target, "a.vert") for target in ("300es", "330"))
    assert web.text.startswith("#version 300 es\n#extension GL_ANGLE_multi_draw : require\n")
    assert ("uniform int drawID;" in desktop.text, "gl_DrawID" in desktop.text) == (True, False)
    for ported in (web, desktop):
        assert (ported.verdict, errors("a.vert", source=ported.text)) == ("identical", [])


@pytest.mark.parametrize(
    ("extension", "code"),
    [
        ("GL_OVR_multiview2", "float f() { return float(gl_ViewID_OVR); }"),
        ("GL_OES_shader_multisample_interpolation", "sample in float v;"),
    ],
)
def test_an_extension_that_330_lacks_is_refused_even_without_a_proof(extension, code):
    source = showing("0.5", code).replace("es\n", f"es\n#extension {extension} : require\n", 1)
    with pytest.raises(ShaderError, match=f"on line 7 comes from {extension}"):
        only_port(source, verify=False)


def test_every_tenth_conformance_case_ports_to_what_glslang_compiles(shared):
    cases = map(json.loads, read(shared / "conformance" / "shaders-300.jsonl").splitlines())
    valid = [each for each in cases if each["valid"]][::10]
    write({f"{number}.{each['stage']}": each["source"] for number, each in enumerate(valid)})
    ports = port(".", target="330", verify=False, host="raw")
    assert glslang.compile_each([(each.stage, each.text) for each in ports]) == [[]] * len(valid)


WARNED = """precision highp float;
uniform sampler2D map;
uniform float spare;
void main() {
    float unused = 1.0;
    vec4 colour = vec4(1 / 2, pow(-1.0, 0.5), smoothstep(1.0, 0.0, gl_FragCoord.x), 1.0);
    if (gl_FragCoord.x > 9.0) colour += texture2D(map, gl_FragCoord.xy / 99.0);
    gl_FragColor = colour;
}
"""
CURED = {
    "stray-comma",
    "computed-global",
    "future-name",
    "read-before-set",
    "varying-never-written",
}


@pytest.mark.parametrize("target", ["330", "300es"])
def test_a_port_has_no_error_and_keeps_the_warnings_that_it_does_not_cure(target):
    def by_file(folder):
        found = check(folder, select=["all"], glslang=False)
        return Counter((each.path.rpartition("/")[2], each.rule) for each in found)

    cases = "in"
    copy(PORT_CASES, cases)
    write({"in/warned.frag": WARNED})
    assert run_here("port", cases, "--target", target, "--no-verify", "-o", "out", "-j1").code == 0
    before, after = by_file(cases), by_file("out")
    assert errors("out") == []
    assert {rule for _, rule in before - after} <= CURED
    assert after - before == Counter()
    assert len({rule for name, rule in after if name == "warned.frag"}) > 3
