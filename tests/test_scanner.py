"""The scanner for declarations, on whole, partial and broken text."""

import pytest

from shadertool.glsl.analysis import analyse_text
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.scanner import names_of
from tests.material import MODULES, whole_shaders
from tests.support import need


@pytest.mark.parametrize(
    ("text", "outermost", "inner"),
    [
        ("uniform Light sun, moon;", "sun moon", ""),
        ("float a = f(b, c), d[2], e;", "a d e", ""),
        ("uniform A { vec2 a, b; }; uniform C { int c; } d;", "a b d", "c"),
        ("float[2] e = float[2](f, g), h;", "e h", ""),
        ("struct S { float x; T y; } s, t; struct { int z; } u; S v;", "S s t u v", "x y z"),
        ("vec3 f(in float a, Ray b) { for (int i, j; ; ) { S c; float d; } }", "f", "a b i j d"),
        ("#define N 1\n#define U(x) uniform float u;\n#ifdef N\nint a;\n#endif", "N U u a", ""),
        ("float a = 1.0 float b; void f() { g(; } int c;", "a b f c", ""),
        ("precision highp float; invariant v; return a; else b = c;", "", ""),
    ],
)
def test_what_a_text_declares(text, outermost, inner):
    lexed = Lexed.of_text(text)
    assert names_of(lexed.globals) == set(outermost.split())
    assert names_of(lexed.declarations) == set(f"{outermost} {inner}".split())


@pytest.mark.parametrize(
    "text",
    [
        "uniform float a, b, c; void f(float d, Light e) { g(a, h, b); }",
        "void f(float a, Light, int); void g(int b, Ray[2] c); float d, e = f(d, h), i;",
    ],
)
def test_the_quick_answer_about_a_name_is_the_scanners(text):
    code = analyse_text(text, "fragment").code
    assert set(filter(code.declares, filter(str.isidentifier, code.words))) == code.declared


def test_each_name_of_a_list_has_its_type_and_storage():
    found = Lexed.of_text("layout(location = 0) flat out highp ivec2 a, b; float c;").globals
    assert [(each.name, each.type, each.storage) for each in found] == [
        ("a", "ivec2", "out"),
        ("b", "ivec2", "out"),
        ("c", "float", ""),
    ]


def test_a_parameter_and_a_counter_reach_to_the_end_of_their_body():
    lexed = Lexed.of_text("void f(int a) { for (int i;;) x; { int b; } y; } int c;")
    ends = {each.name: each.scope_end for each in lexed.declarations}
    following = {name: end and lexed.tokens[end + 1] for name, end in ends.items()}
    assert following == {"f": None, "a": "int", "i": "{", "b": "y", "c": None}


def test_it_finds_every_variable_that_the_checker_does():
    need(MODULES.is_dir(), "`make packages`")
    shaders = [*whole_shaders("gl-transitions"), *whole_shaders("glmark2")]
    assert shaders
    for shader in shaders:
        model, stream = shader.analysis.model, shader.analysis.model.stream
        written = [e for e in model.variables if stream.in_main(e.at) and e.at not in stream.sites]
        scanned = {each.at for each in shader.code.lexed.declarations}
        assert {stream.origins[each.at] for each in written} <= scanned, shader.file.path
