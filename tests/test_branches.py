"""Every `#if` branch is checked, or its shader does not count as checked in full."""

import pytest

from shadertool import check
from tests.support import fragment, places, run_here, write

WRONG = "gl_FragColor = gl_FragCoord * 2;"
RIGHT = "gl_FragColor = gl_FragCoord * 2.0;"


def warned(text, path="a.frag"):
    return [(each.line, each.rule) for each in check(path, source=text, select=[])]


def line_of(text, part):
    return text[: text.index(part)].count("\n") + 1


def chain(count, last):
    heads = "".join(f"#elif MODE == {number}\n{RIGHT}\n" for number in range(1, count))
    return fragment(f"#if MODE == 0\n{RIGHT}\n{heads}{last}\n{WRONG}\n#endif", "#define MODE 0")


SWITCHES = "".join(f"#ifdef S{number}\n{RIGHT}\n#endif\n" for number in range(40))
HIDDEN = {
    "the seventeenth": chain(16, "#elif MODE == 16"),
    "the #else of sixty": chain(60, "#else"),
    "two values at once": fragment(
        f"#if A == 2 && B == 3\n{WRONG}\n#endif", "#define A 0\n#define B 0"
    ),
    "a test inside a test of the same macro": fragment(
        f"#if N > 2\n#if N > 5\n{RIGHT}\n#else\n{WRONG}\n#endif\n#endif", "#define N 9"
    ),
    "no highp": fragment(f"#ifdef GL_FRAGMENT_PRECISION_HIGH\n{RIGHT}\n#else\n{WRONG}\n#endif"),
    "no extension": fragment(
        f"#if !defined(GL_OES_standard_derivatives)\n{WRONG}\n#endif",
        "#extension GL_OES_standard_derivatives : enable",
    ),
    "no extension, under a define": fragment(
        f"#ifdef FANCY\n#ifndef GL_EXT_frag_depth\n{WRONG}\n#endif\n#endif"
    ),
}


@pytest.mark.parametrize("kind", HIDDEN)
def test_a_fault_in_a_rare_branch_is_found(kind):
    text = HIDDEN[kind]
    assert warned(text) == [(line_of(text, WRONG), "type-mismatch")]
    assert warned(text.replace(WRONG, RIGHT)) == []


def test_a_syntax_error_is_found_among_many_switches():
    text = fragment(f"{SWITCHES}#ifdef LAST\nfloat x = (1.0;\n#endif")
    assert warned(text) == [(line_of(text, "(1.0;"), "syntax")]


@pytest.mark.parametrize("fallback", ["precision mediump flaot;", "precision mediump float"])
def test_a_slip_in_the_precision_for_phones_is_found(fallback):
    text = f"#ifdef GL_FRAGMENT_PRECISION_HIGH\nprecision highp float;\n#else\n{fallback}\n#endif\n"
    assert 4 in [line for line, _ in warned(text + f"void main() {{ {RIGHT} }}")]


def test_the_fallback_for_an_extension_may_not_use_it():
    body = "#ifndef GL_OES_standard_derivatives\ngl_FragColor = dFdx(gl_FragCoord);\n#endif"
    text = fragment(body, "#extension GL_OES_standard_derivatives : enable")
    assert warned(text) == [(5, "missing-extension")]


@pytest.mark.parametrize(
    ("test", "extent"),
    [
        ("#if 0", "full"),
        ("#ifndef GL_ES", "full"),
        ("#if __VERSION__ >= 300", "full"),
        ("#if N > 3 && N < 2", "full"),
        ("#if N * 37 == 3737", "part"),
    ],
)
def test_a_branch_that_no_guess_reaches_is_a_hole_unless_it_is_dead(test, extent):
    write({"a.frag": fragment(f"{test}\n{WRONG}\n#endif", "#define N 1")})
    said = run_here("check", "--verbose").err
    assert f"checked in {extent}" in said
    assert (f"a.frag:4: the branch `{test}`" in said) == (extent == "part")


def test_a_branch_of_an_include_is_checked_with_a_shader_and_by_itself():
    branch = f"void paint() {{\n#ifdef FOG\n{WRONG}\n#endif\n}}\n"
    write({"paint.glsl": branch, "all.glsl": '#include "paint.glsl"\nvoid all_of_it() {}\n'})
    write({"a.frag": fragment("paint();", '#include "paint.glsl"')})
    found = {name: [e.line for e in check(name, select=[])] for name in ("a.frag", "paint.glsl")}
    assert found == {"a.frag": [3], "paint.glsl": [3]}
    assert list(check("all.glsl", select=[])) == []


def stages(vertex, declaration):
    body = "#ifdef FOG\ngl_FragColor = vec4(depth);\n#endif"
    return {
        "a.vert": f"#ifdef FOG\n{vertex}\n#endif\nvoid main() {{ gl_Position = vec4(1.0); }}",
        "a.frag": fragment(body, f"#ifdef FOG\n{declaration}\n#endif"),
    }


@pytest.mark.parametrize(
    ("vertex", "declaration", "rules"),
    [
        ("varying float depth;", "varying float depth;", []),
        ("varying vec2 depth;", "varying float depth;", ["varying-mismatch"]),
        ("varying float dpeth;", "varying float depth;", ["varying-mismatch"]),
        ("uniform vec2 depth;", "uniform float depth;", ["uniform-mismatch"]),
    ],
)
def test_two_stages_are_linked_under_the_same_guess(vertex, declaration, rules):
    write(stages(vertex, declaration))
    found = check(".", select=[])
    assert [each.rule for each in found] == rules
    assert all(each.severity == "warning" and "with FOG=1" in each.message for each in found)


@pytest.mark.parametrize(
    "prelude",
    [
        "struct Light { vec3 colour; };\nuniform Light sun, moon;",
        "uniform struct Light { vec3 colour; } sun, moon;",
        "struct Light { vec3 colour; };\n#ifndef DAY\nuniform Light moon;\nuniform int n;\n#endif",
    ],
)
def test_a_prelude_declares_every_name_of_a_struct_type(prelude):
    write({"shadertool.toml": 'prelude = "top.txt"', "top.txt": "precision highp float;" + prelude})
    write({"a.frag": fragment("gl_FragColor = vec4(moon.colour, 1.0);")})
    assert places() == []
