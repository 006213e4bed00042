"""What is said about GLSL ES 3.00 and GLSL 3.30, and about code from another version."""

import pytest

from shadertool.glsl.dialects.cause import Cause
from shadertool.glsl.dialects.dialect import ES_100, ES_300, GLSL_330
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.prelude import host_code
from tests.front_end import checked, fixed, only, shader
from tests.support import ROOT, errors, read, write

THREE = host_code("""#define varying in
layout(location = 0) out highp vec4 pc_fragColor;
#define gl_FragColor pc_fragColor
#define texture2D texture
""")


def whole(code):
    lines = code.strip().split("\\n")
    extensions = [line for line in lines[:1] if line.startswith("#extension")]
    main = [] if "main" in code else ["void main() {}"]
    rest = lines[len(extensions) :]
    return "\n".join(["#version 300 es", *extensions, "precision highp float;", *rest, *main])


def cases():
    for line in read(ROOT / "tests" / "es_300_cases.txt").splitlines():
        if line and not line.startswith("#"):
            rule, kind, code = line.split(maxsplit=2)
            suffixes = ("vert", "frag") if kind == "link" else (kind,)
            yield rule, dict(zip(suffixes, map(whole, code.split("@@")), strict=True))


def test_each_case_has_just_its_error():
    for number, (rule, stages) in enumerate(cases()):
        write({f"{number}/a.{suffix}": text for suffix, text in stages.items()})
        found = [each.rule for each in errors(str(number), host="raw", glslang=False)]
        assert found == ([] if rule == "ok" else [rule]), stages


def test_chromium_agrees_with_the_cases(oracle):
    from tests.oracle.browser import Browser

    with Browser() as browser:
        browser.evaluate("context(2).getSupportedExtensions().map(e => context(2).getExtension(e))")
        for rule, stages in cases():
            if len(stages) == 2:
                verdict = browser.link(*stages.values(), webgl=2)
            else:
                (verdict,) = browser.compile_many(stages.items(), webgl=2)
            assert verdict.ok == (rule == "ok"), stages


@pytest.mark.parametrize(
    ("top", "value", "feature"),
    [
        ("uint h = 1u;", "float(h)", Feature.UNSIGNED),
        ("", "float(7 % 2)", Feature.INTEGER_OPERATORS),
        ("", "mat2x3(1.0)[0].z", Feature.NON_SQUARE_MATRICES),
        ("", "round(0.5)", Feature.NEWER_BUILTINS),
        ("float w[2] = float[2](1.0, 2.0);", "w[1]", Feature.ARRAY_VALUES),
        ("float w[2];", "float(w.length())", Feature.ARRAY_LENGTH),
        ("flat in int id;", "float(id)", Feature.IN_OUT_VARIABLES),
        ("layout(location = 0) out vec4 c;", "c.x", Feature.IN_OUT_VARIABLES),
        ("layout(std140) uniform B { float b; };", "b", Feature.UNIFORM_BLOCKS),
        ("float f() { switch (1) { default: return 1.0; } }", "f()", Feature.SWITCH),
    ],
)
def test_a_newer_construct_costs_one_message_and_hides_nothing(top, value, feature):
    found = checked(shader(top, f"vec2 wrong = {value};"), ES_100).stream.diagnostics
    assert {(each.rule, each.cause) for each in found} == {
        ("newer-glsl", feature),
        ("type-mismatch", None),
    }
    assert len(found) == 2


def test_newer_keywords_are_free_names_in_es_100():
    text = shader("float uint, smooth; void layout(float case) {}", "layout(uint * smooth);")
    assert checked(text, ES_100).stream.diagnostics == []


@pytest.mark.parametrize(
    ("top", "body", "written"),
    [
        ("varying vec2 uv;", "", "in vec2 uv;"),
        ("uniform sampler2D s;", "texture2D(s, texture2D(s, vec2(0)).xy);", "texture(s, texture("),
        ("", "gl_FragColor = vec4(1); gl_FragColor.a = 0.5;", "out highp vec4 fragColor;\nvoid"),
        ("out vec4 colour;", "gl_FragColor = vec4(1);", "colour = vec4(1);"),
        ("", "gl_FragDepthEXT = 1.0;", "gl_FragDepth = 1.0;"),
        ("in int id;", "", "flat in int id;"),
        ("uniform sampler3D s;", "", "precision highp sampler3D;"),
        ("", "uint h = 7u * 3;", "7u * 3u;"),
    ],
)
def test_one_fix_makes_it_es_300(top, body, written):
    text = shader(top, body)
    after = fixed(text, only(checked(text, ES_300).stream))
    assert written in after
    assert checked(after, ES_300).stream.diagnostics == []


@pytest.mark.parametrize(
    ("top", "body", "cause"),
    [
        (
            "uniform sampler2D texture;",
            "texture2D(texture, texture2D(texture, uv).xy);",
            Cause.NAME_TAKEN,
        ),
        ("uniform float sample;", "gl_FragColor = vec4(sample, sample, uv);", Cause.NAME_TAKEN),
        ("uniform float a, smooth;", "gl_FragColor = vec4(smooth * smooth);", Cause.NAME_TAKEN),
        ("float round(float x) { return x; }", "round(uv.x);", Cause.NAME_TAKEN),
        ("uniform float time; float t = time * 0.1;", "", Feature.COMPUTED_GLOBALS),
        (
            "uniform sampler2D maps[2];",
            "for (int i = 0; i < 2; i++) texture2D(maps[i], uv);",
            Feature.LOOP_INDEXED_SAMPLERS,
        ),
    ],
)
def test_what_a_port_cures_is_one_error_with_a_cause(top, body, cause):
    text = shader(f"varying vec2 uv; {top}", body)
    assert checked(text, ES_100).stream.diagnostics == []
    assert only(checked(text, ES_300, prelude=THREE, writes_version=True).stream).cause is cause


@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("float f() { return 1.0; } float t = f();", ""),
        ("uniform sampler2D maps[2]; uniform int k;", "texture(maps[k], vec2(0));"),
    ],
)
def test_what_no_version_of_webgl_takes_has_no_cause(top, body):
    assert only(checked(shader(top, body), ES_300).stream).cause is None


def test_a_hosts_macros_make_old_code_es_300():
    text = shader("varying vec2 uv; uniform sampler2D s;", "gl_FragColor = texture2D(s, uv);")
    model = checked(text, ES_300, prelude=THREE, writes_version=True)
    assert model.stream.diagnostics == []
    assert model.interface.colour_outputs["pc_fragColor"].writes


@pytest.mark.parametrize(
    ("top", "body", "rules"),
    [
        ("uniform float u = 1;", "vec2 v = ivec2(1) * u + pow(2, 3);", []),
        ("void f(out int a) {}", "float x; f(x);", []),
        ("in V { vec2 a; flat int b; } v;", "gl_FragColor = vec4(v.a, v.b, 1);", []),
        ("uniform sampler2DRect s; float a[];", "a[1] = texture(s, ivec2(1)).x;", []),
        ("#undef __LINE__", "int line = __LINE__;", []),
        ("float noise2(vec2 p) { return p.x; }", "", ["redefinition"]),
        ("", "uint u = 1;", ["type-mismatch"]),
        ("void f(out float a) {}", "int x; f(x);", ["no-matching-function"]),
        (
            "void f(float a, int b) {} void f(int a, float b) {}",
            "f(1, 1);",
            ["no-matching-function"],
        ),
        ("out vec4 c;", "c = vec4(1); gl_FragColor = c;", ["mixed-outputs"]),
    ],
)
def test_desktop_glsl(top, body, rules):
    found = checked(shader(top, body), GLSL_330).stream.diagnostics
    assert [each.rule for each in found] == rules


@pytest.mark.parametrize(
    ("given", "taken", "rules"),
    [
        ("uniform lowp float u; void f() { u; }", "uniform highp float u; void f() { u; }", []),
        ("out V { vec2 a; } o;", "in V { vec2 a; };", []),
        ("out V { vec2 a; };", "in V { vec3 a; };", ["varying-mismatch"]),
        ("", "in V { vec2 a; }; void f() { a; }", ["varying-mismatch"]),
        ("out vec2 a;", "in vec3 a;", ["varying-mismatch"]),
    ],
)
def test_desktop_linking(given, taken, rules):
    write({"a.vert": f"#version 330\n{shader(given)}", "a.frag": f"#version 330\n{shader(taken)}"})
    assert [each.rule for each in errors(".", glslang=False)] == rules


def test_es_100_has_the_other_extensions_of_the_registry():
    text = shader(body="gl_Position = vec4(gl_DrawID);")
    found = only(checked(text, ES_100, "vertex").stream)
    assert found.subject == "GL_ANGLE_multi_draw" and "WEBGL_multi_draw" in found.hint
    assert checked(fixed(text, found), ES_100, "vertex").stream.diagnostics == []


@pytest.mark.parametrize(
    ("top", "body", "slip"),
    [
        ("void shade(); void shdae() {}", "shade();", "shdae"),
        ("float chanel0, channel1;", "channel0 = channel0 + 1.0;", "chanel0"),
    ],
)
def test_a_misspelt_declaration_is_blamed(top, body, slip):
    text = shader(top, body)
    found = only(checked(text, ES_300).stream)
    assert text[found.span.start : found.span.end] == slip
    assert checked(fixed(text, found), ES_300).stream.diagnostics == []
