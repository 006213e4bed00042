"""Which GLSL a shader is read as, on each kind of evidence."""

import json

import pytest

from shadertool import check
from tests.support import fragment, read, run_here, write

# Each is right in one dialect only.
OLDER = "precision highp float;\nvoid main() { float uint = 1.0; gl_FragColor = vec4(uint); }\n"
NEWER = "precision highp float;\nout vec4 colour;\nvoid main() { colour = vec4(7 % 2); }\n"
DESKTOP = "out vec4 colour;\nvoid main() { colour = vec4(1.0) * 2; }\n"


def errors(*given, **options):
    return [each.rule for each in check(*given, **options) if each.severity == "error"]


@pytest.mark.parametrize(
    ("source", "options", "is_right"),
    [
        (OLDER, {}, True),
        (NEWER, {}, True),
        (NEWER, {"host": "raw"}, False),
        (NEWER, {"dialect": "100"}, False),
        (OLDER, {"dialect": "300es"}, False),
        (DESKTOP, {"dialect": "330"}, True),
        (DESKTOP, {"dialect": "300es"}, False),
        ("#version 330\n" + DESKTOP, {"dialect": "100"}, True),
        ("#version 100\n" + NEWER, {"dialect": "300es"}, False),
    ],
)
def test_the_version_beats_the_setting_and_that_the_syntax(source, options, is_right):
    assert (errors("a.frag", source=source, **options) == []) == is_right


def test_the_setting_is_read_from_the_configuration():
    write({"a.frag": DESKTOP})
    assert errors("a.frag")
    write({"shadertool.toml": 'dialect = "330"\n'})
    assert errors("a.frag") == []


def test_a_stage_with_no_sign_follows_its_partner():
    vertex = "void main() { gl_Position = vec4(gl_VertexID % 2); }\n"
    write({"a.vert": vertex, "a.frag": NEWER, "b.vert": vertex, "b.frag": OLDER})
    assert errors("a.vert") == []
    assert errors("b.vert")


@pytest.mark.parametrize(("version", "is_right"), [("0.117.0", True), ("0.162.0", False)])
def test_the_installed_engine_decides(version, is_right):
    shader = "float round(float x) { return x; } void main() { gl_FragColor = vec4(round(1.0)); }"
    write(
        {
            "package.json": json.dumps({"dependencies": {"three": version}}),
            "node_modules/three/package.json": json.dumps({"version": version}),
            "app.js": f"new THREE.ShaderMaterial({{ fragmentShader: `{shader}` }});",
        }
    )
    assert (errors("app.js") == []) == is_right


HALF_PORTED = """precision highp float;
uniform sampler2D map;
in vec2 uv;
void main() { gl_FragColor = texture2D(map, uv); }
"""
MACROS = "#define texture2D texture\n#define gl_FragColor colour\n"


def told(*given, **options):
    return [(e.severity, e.rule) for e in check(*given, **options) if e.severity != "note"]


def test_old_words_need_evidence_and_their_fixes_give_a_shader_that_runs():
    write({"a.frag": HALF_PORTED})
    assert told("a.frag") == [("warning", "newer-glsl"), *[("error", "older-glsl")] * 2]
    run_here("check", "a.frag", "--fix", "--unsafe-fixes")
    assert "texture(map, uv)" in read("a.frag")
    assert told("a.frag", host="raw") == []


@pytest.mark.parametrize(
    ("other", "is_evidence"),
    [
        ({"head.glsl": MACROS}, True),
        ({"engine.js": f"export const head = `{MACROS}`;"}, True),
        ({"engine.js": f"/* {MACROS} */"}, False),
        ({"engine.js": "export const head = '#version 300 es\\n';"}, False),
        ({"b.frag": MACROS + HALF_PORTED}, False),
        ({"head.glsl": MACROS, "b.frag": '#include "head.glsl"\n' + HALF_PORTED}, False),
    ],
    ids=["file", "string", "comment", "only the version", "whole shader", "forgotten include"],
)
def test_the_project_may_define_the_old_words(other, is_evidence):
    write({"a.frag": HALF_PORTED} | other)
    assert errors("a.frag") == ([] if is_evidence else ["older-glsl"] * 2)
    assert ("in part" in run_here("check", "a.frag").err) == is_evidence


def test_nothing_stands_in_front_of_a_version_line():
    write({"a.frag": "#version 300 es\n" + HALF_PORTED, "head.glsl": MACROS})
    assert errors("a.frag") == ["older-glsl"] * 2


def test_a_project_that_defines_one_output_may_use_both():
    main = "void main() { gl_FragColor = vec4(1.0); gl_FragData[1] = vec4(1.0); }"
    write({"a.frag": f"#extension GL_EXT_draw_buffers : require\n{main}"})
    assert errors("a.frag") == ["mixed-outputs"]
    write({"engine.js": "lines.push('#define gl_FragColor gl_FragData[0]');"})
    assert errors("a.frag") == []


@pytest.mark.parametrize("top", ["", "#version 300 es\n"])
def test_an_old_word_beside_a_hole_is_a_warning_with_a_fix_and_has_its_type(top):
    script = f"f(`{top}${{head}}\n{HALF_PORTED}`)"
    found = check("a.js", source=script)
    assert [(e.severity, e.rule, e.fix.safe) for e in found] == [
        ("warning", "older-glsl", False)
    ] * 2
    assert errors("a.js", source=script.replace("uv);", "uv).xy;")) == ["type-mismatch"]


def test_the_old_words_in_a_hosts_own_code_are_no_evidence():
    source = "vec4 transition(vec2 p) { return getToColor(p) + texture2D(from, p); }"
    assert errors("a.glsl", source=source, dialect="300es") == ["older-glsl"]
    assert errors("a.glsl", source=source.replace("2D", ""), dialect="300es") == []


def test_the_errors_of_a_dialect_that_the_syntax_chose_are_errors():
    assert errors("a.frag", source=NEWER.replace("colour", "sample")) == ["reserved-name"]


def test_an_old_toy_is_told_what_to_write():
    toy = "void mainImage(out vec4 c, vec2 p) { c = texture2D(iChannel0, p); }"
    (warning,) = check("a.glsl", source=toy)
    assert (warning.severity, warning.fix.edits[0].text) == ("warning", "texture")
    more = "texture2DLod(iChannel0, p, float(iFrame % 2)) + textureCube(iChannel1, c.xyz) +"
    assert errors("a.glsl", source=toy.replace("c =", f"c = {more}")) == ["older-glsl"] * 3


@pytest.mark.parametrize("branch", ["%s", "\n#ifdef FINE\n%s\n#endif\n"])
def test_what_needs_webgl_2_is_a_warning_where_that_may_be_in_use(branch):
    shader = OLDER.replace("float uint = 1.0;", branch % "gl_FragColor = vec4(7 % 2);")
    fence = f"```glsl\n{shader.replace('uint', '1.0')}```\n"
    assert told("a.md", source=fence) == [("warning", "newer-glsl")]


@pytest.mark.parametrize("branch", ["%s", "\n#ifdef FINE\n%s\n#endif\n"])
def test_a_part_is_checked_in_the_dialect_that_it_is_written_in(branch):
    part = "int f(int a) { %s return a; }" % (branch % "a = a % 2;")
    assert told("a.glsl", source=part) == []
    assert [rule for _, rule in told("a.glsl", source=part.replace("2", "2.0"))] == [
        "type-mismatch"
    ]


def test_a_stage_with_no_sign_is_open_whatever_its_partner_is():
    vertex = "#version 300 es\nvoid main() { gl_Position = vec4(1.0); }"
    fragment = "${head}\nvoid main() { colour = vec4(7 % 2); }"
    script = f"f({{ vertexShader: `{vertex}`, fragmentShader: `{fragment}` }})"
    assert told("a.js", source=script) == []


@pytest.mark.parametrize(("context", "lines"), [("webgl2", [3, 6, 6]), ("webgl", [5])])
def test_a_page_for_webgl_2_is_told_to_add_the_version_line(context, lines):
    start = f'const gl = canvas.getContext("{context}");\n'
    start += "const shader = gl.createShader(gl.FRAGMENT_SHADER);\n"
    write({"a.js": f"{start}gl.shaderSource(shader, `{HALF_PORTED}`);"})
    assert [each.line for each in check("a.js") if each.severity == "error"] == lines
    run_here("check", "a.js", "--fix", "--unsafe-fixes")
    assert (errors("a.js"), "`#version 300 es\n" in read("a.js")) == ([], context == "webgl2")


def test_a_stage_that_was_left_behind_is_told_so():
    write({"a.vert": "attribute vec4 at;\nvoid main() { gl_Position = at; }", "a.frag": NEWER})
    assert ("warning", "version-mismatch") in told("a.vert")


def test_a_variable_that_would_hide_the_new_word_is_named():
    source = "#version 300 es\n" + NEWER.replace("vec4(7 % 2)", "texture2D(texture, vec2(0))")
    (error,) = check("a.frag", source=source.replace("out ", "uniform sampler2D texture; out "))
    assert "rename your variable `texture`" in error.hint


def test_a_part_may_call_an_overload_that_only_es_300_has():
    library = "int corners(int sides) { return max(sides, 3); }\n"
    assert check("shapes.glsl", source=library) == []
    wrong = library + "float edge(vec2 a, vec3 b) { return dot(a, b); }\n"
    assert [(each.line, each.rule) for each in check("shapes.glsl", source=wrong)] == [
        (2, "no-matching-function")
    ]
    whole = fragment("gl_FragColor = vec4(corners(4));", library)
    assert [each.severity for each in check("a.frag", source=whole)] == ["error"]
