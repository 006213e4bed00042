"""Guessed configurations leave out unchanged bodies, and still find each error."""

import random

import pytest

from shadertool.glsl import abridging
from shadertool.glsl.analysis import analyse_text
from shadertool.lint.walk import linter

TOP = "precision highp float;\n"
MAIN = "void main() { gl_FragColor = vec4(1.0); }\n"


def either(on, off=""):
    return f"#ifdef EXTRA\n{on}\n#else\n{off}\n#endif\n"


def test_only_the_unchanged_bodies_are_emptied():
    body = either("return 8.0;", "return 9.0;")
    text = TOP + "float same() { return 7.0; }\nfloat other() {\n" + body + "}\n"
    analysis = analyse_text(text + MAIN, "fragment")
    guessed = analysis.compiled[1]
    assert guessed.is_abridged and guessed.is_clean
    assert "8.0" in guessed.stream.tokens and "7.0" not in guessed.stream.tokens
    assert "7.0" in analysis.variants[1].stream.tokens
    assert "7.0" in analysis.variant({"EXTRA": "1"}).stream.tokens


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        (either("vec2 k;", "float k;") + "float f() { return k; }", "type-mismatch"),
        (either("float j;", "float k;") + "float f() { return k; }", "undeclared-name"),
        (
            either("const int N = 1;", "const int N = 4;")
            + "uniform float a[N];\nfloat f() { return a[2]; }",
            "bad-selector",
        ),
        (
            "struct S {\n" + either("int k;", "float k;") + "};\nS g() { S s; return s; }\n"
            "float f() { return g().k; }",
            "type-mismatch",
        ),
        (
            either("float g(int a) { return 1.0; }", "float g(float a) { return a; }")
            + "float f() { return g(1.0); }",
            "no-matching-function",
        ),
        (
            either("#define K 1", "#define K 1.0") + "float f() { return K; }",
            "type-mismatch",
        ),
        (
            "float g();\nfloat f() { return g(); }\nfloat g() {\n"
            + either("return f();", "return 1.0;")
            + "}",
            "recursion",
        ),
        (
            "float f(float a);\nfloat g() { return f(1.0); }\nfloat h() { return g(); }\n"
            "float f(int a) { return 1.0; }\nfloat f(float a) {\n"
            + either("return h();", "return f(1);")
            + "}",
            "recursion",
        ),
        (
            "float g();\nfloat f() { return g(); }\n"
            + either("int n;", "float g() { return 1.0; }"),
            "undefined-function",
        ),
        (either("float k;") + "const float j = 1.0, k = 2.0;", "redefinition"),
        (
            "struct S { vec2 t; } s[2];\nfloat f() {\n"
            + either("return s[0].t;", "return 1.0;")
            + "}",
            "type-mismatch",
        ),
        ("void f() {\n" + either("gl_FragData[0] = vec4(1.0);") + "}", "mixed-outputs"),
    ],
)
def test_a_change_elsewhere_is_seen_in_an_unchanged_body(code, rule):
    analysis = analyse_text(f"{TOP}{code}\n{MAIN}", "fragment")
    assert analysis.default.is_clean
    assert [each.rule for each in analysis.compiled[1].stream.diagnostics] == [rule]


def test_what_the_changed_code_does_not_lead_to_is_left_out():
    text = (
        "uniform float idle; const int N = 2; const float spare = 1.0;\n"
        "float far(float x);\nfloat near(float a[N]) { return far(a[0]); }\n"
        "float far(float x) { return spare; }\nfloat f() { float b[2];\n"
        + either("return near(b);", "return 1.0;")
        + "}\n"
    )
    guessed = analyse_text(TOP + text + MAIN, "fragment").compiled[1]
    assert guessed.is_abridged and guessed.is_clean
    assert {"idle", "N", "near", "main"} <= set(guessed.stream.tokens)
    assert {"spare", "far"}.isdisjoint(guessed.stream.tokens)


def test_a_name_that_was_left_out_is_still_suggested():
    text = TOP + "const float radius = 1.0;\nfloat g() { return radius; }\nfloat f() {\n"
    text += either("return radus;", "return 1.0;") + "}\n"
    (found,) = analyse_text(text + MAIN, "fragment").diagnostics
    assert "did you mean `radius`" in found.message


def test_without_its_precision_an_unmentioned_declaration_is_an_error():
    text = either("uniform int n;", TOP) + "float f() { return 1.0; }\nvoid main() {}"
    guessed = analyse_text(text, "fragment").compiled[1]
    assert [each.rule for each in guessed.stream.diagnostics] == ["missing-precision"]


def test_a_function_that_only_a_guess_runs_keeps_its_body():
    text = TOP + "float f();\nfloat g() { return 7.0; }\nfloat f() { return g(); }\n"
    text += "void idle() {}\nvoid main() {\n" + either("f();") + "}"
    guessed = analyse_text(text, "fragment").compiled[1]
    assert guessed.is_abridged and "7.0" in guessed.stream.tokens


def test_a_function_that_only_a_guess_calls_is_linted():
    edge = "float edge(float x) { return smoothstep(1.0, 0.0, x); }\n"
    body = either("gl_FragColor = vec4(edge(gl_FragCoord.x));", "gl_FragColor = vec4(1.0);")
    analysis = analyse_text(TOP + edge + "void main() {\n" + body + "}\n", "fragment")
    [found] = linter(None, (), ()).shader(analysis)
    assert found.rule == "reversed-smoothstep" and "EXTRA=1" in found.message


PARTS = (
    "float k;",
    "vec2 k;",
    "const int N = 1;",
    "const int N = 4;",
    "uniform float a[N];",
    "struct S { float k; };",
    "struct S { int k; };",
    "float g() { return k; }",
    "float g(float x) { return x / 0.0; }",
    "float h() { return a[2] + g(); }",
    "float m() { S s; return s.k; }",
    "float n() { float spare; return h(); }",
    "precision mediump float;",
    "#define k 1",
)


def random_shader(rng):
    def part():
        text = rng.choice(PARTS)
        switch = f"#ifdef {rng.choice('ABC')}\n{text}\n#else\n{rng.choice(('', *PARTS))}\n#endif"
        return switch if rng.random() < 0.6 else text

    call = rng.choice(["1.0", "g()", "n()", "m()"])
    main = f"void main() {{\n#ifdef B\ngl_FragColor = vec4({call});\n#endif\n}}"
    return TOP + "\n".join([*(part() for _ in range(rng.randint(2, 6))), main])


def test_findings_are_the_same_with_abridging_and_without(monkeypatch):
    rng = random.Random(1)
    texts = [random_shader(rng) for _ in range(400)]

    def findings():
        analyses = [analyse_text(text, "fragment") for text in texts]
        lints = linter(None, (), ())
        found = [[*each.diagnostics, *lints.shader(each)] for each in analyses]
        abridged = sum(variant.is_abridged for each in analyses for variant in each.compiled)
        return [{(d.rule, d.span.start, d.severity) for d in each} for each in found], abridged

    with_it, count = findings()
    monkeypatch.setattr(abridging, "abridge", lambda *_, **__: None)
    without_it, none = findings()
    assert (count > 50, none) == (True, 0)
    for text, one, other in zip(texts, with_it, without_it, strict=True):
        assert one == other, text
