"""One mistake gives one message, in the author's terms and in the right place."""

import pytest

from shadertool import check, fix
from tests.support import GOOD, TYPO, VERTEX, errors, fragment, places, run, write

SET = " gl_FragColor = vec4(1.0);"


@pytest.mark.parametrize(
    ("body", "rule", "said"),
    [
        ("float a = 1;", "type-mismatch", "1.0"),
        ("float a = 2.0 * 3;", "type-mismatch", "3.0"),
        ("float a = pow(2.0, 3);", "type-mismatch", "3.0"),
        ("float a = mix(1.0, 2.0);", "no-matching-function", "mix(float"),
        ("float level = 1.0; levle += 1.0;", "undeclared-name", "`level`"),
        ("float a = smoothstpe(0.0, 1.0, 0.5);", "undeclared-name", "`smoothstep`"),
        ("flaot a = 1.0; a += 1.0;", "undeclared-name", "`float`"),
        ("vec4 a = gl_TexCoord[0];", "undeclared-name", "desktop GLSL"),
        ("retrun;", "undeclared-name", "`return`"),
        ("float a = dFdx(1.0);", "missing-extension", "GL_OES_standard_derivatives"),
        ("float a = round(1.5);", "newer-glsl", "3.00"),
        ("float a = 1.0f;", "newer-glsl", "3.00"),
        ("int a = 5 % 2;", "newer-glsl", "3.00"),
        ("float a = (1.0 + 2.0;", "syntax", "never closed"),
        ("vec2 a = vec2(1.0); a.z = 1.0;", "bad-selector", "vec2"),
        ("while (true) {}", "loop-form", "for"),
    ],
)
def test_one_slip_gives_one_error(body, rule, said):
    (error,) = errors(source=fragment(body + SET), host="raw")
    assert (error.line, error.rule) == (4, rule)
    assert said in f"{error.message} {error.hint} {error.fix and error.fix.message}"


def test_a_missing_semicolon_is_at_the_end_of_its_own_line():
    (error,) = errors(source=fragment("float a = 1.0\n\n// why\ngl_FragColor = vec4(a);"))
    assert (error.line, error.column, error.fix.safe) == (4, 14, True)


def test_an_unclosed_brace_is_reported_at_its_opening():
    source = "void f() {\n    if (true) {\n        return;\n}\n" + GOOD
    assert places("a.frag", source=source) == [("a.frag", 2, "syntax")]


def test_independent_faults_are_all_found_and_nothing_else():
    body = "float a = 1.0 – 2.0\nvec3 b = nothing * a;\nfloat c = b;\ngl_FragColor = vec4(b, c);"
    found = [(each.line, each.rule) for each in errors(source=fragment(body))]
    assert found == [
        (4, "pasted-character"),
        (4, "syntax"),
        (5, "undeclared-name"),
        (6, "type-mismatch"),
    ]


def test_a_fault_in_a_macro_shows_the_use_and_the_definition():
    (error,) = errors(source=fragment("gl_FragColor = vec4(HALF(1.0));", "#define HALF(x) x / 2"))
    assert {error.line, error.related[0].line} == {2, 4}


def test_a_link_fault_shows_both_stages_even_if_one_is_named():
    write(
        {
            "a.vert": "varying vec2 v;\n" + VERTEX,
            "a.frag": fragment("gl_FragColor = v;", "varying vec4 v;"),
        }
    )
    (error,) = errors("a.frag")
    assert (error.rule, error.line, error.related[0][:2]) == ("varying-mismatch", 2, ("a.vert", 1))


def test_a_guess_needs_unsafe_fixes():
    source = fragment("float level = 1.0; gl_FragColor = vec4(levle);")
    assert fix(source=source).text == source
    assert fix(source=source, unsafe=True).text == source.replace("levle", "level")


def test_a_fault_in_a_branch_that_is_off_is_a_warning():
    (found,) = check(source=fragment(f"#ifdef FOG\nfloat a = 1;\n#endif\n{SET}"))
    assert (found.severity, found.line, "FOG" in found.message) == ("warning", 5, True)
    assert (
        len(
            errors(
                source=fragment(f"#ifdef FOG\nfloat a = 1;\n#endif\n{SET}"), defines={"FOG": True}
            )
        )
        == 1
    )


def test_the_text_report_points_at_the_fault():
    write({"a.frag": fragment("\tgl_FragColor = vec4(1.0 – 0.5);")})
    assert run("check", "a.frag").out.splitlines()[:5] == [
        "error[pasted-character]: this is an en dash (U+2013), not a minus sign",
        " --> a.frag:4:26",
        "  |",
        "4 |     gl_FragColor = vec4(1.0 – 0.5);",
        "  |                             ^",
    ]


def test_raw_webgl_ignores_a_build_tools_pragma():
    assert places("a.frag", source="#pragma tool: x\n" + TYPO, host="raw") == [
        ("a.frag", 4, "undeclared-name")
    ]


NEWER = "#version {}\nprecision highp float;\nout vec4 c;\nvoid main() {{\nc = vec4({});\n}}\n"


@pytest.mark.parametrize("version", ["310 es", "400", "410 core", "450"])
def test_other_versions_get_paste_rules_and_glslangs_verdict(version):
    assert check("a.frag", source=NEWER.format(version, "5 % 2")) == []
    assert places("a.frag", source=NEWER.format(version, "nothing")) == [("a.frag", 5, "glslang")]
    assert places("a.frag", source=NEWER.format(version, "5 – 2")) == [
        ("a.frag", 5, "pasted-character")
    ]


def test_raw_webgl_refuses_a_version_that_is_no_target():
    assert places("a.frag", source=NEWER.format(450, 1), host="raw") == [
        ("a.frag", 1, "unsupported-version")
    ]
