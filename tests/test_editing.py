"""Hover, completion, signature help, the outline and swatches. `¦` marks the cursor."""

import pytest

from shadertool.glsl.dialects.dialect import DIALECTS
from shadertool.glsl.dialects.types import STAGES
from shadertool.hosts.options import Options
from shadertool.ide import colours
from shadertool.ide.cursor import cursor_at
from shadertool.ide.definitions import definition
from shadertool.ide.explanations import explanation
from shadertool.ide.hover import hover
from shadertool.ide.signatures import signature_help
from shadertool.lsp.completion import suggestions
from shadertool.lsp.outline import outline
from shadertool.project.loading import load
from shadertool.source.files import Workspace
from tests.support import fragment, write


def loaded(text, name="a.frag"):
    write({name: text})
    return load(name, Workspace(), Options())


def cursor(text, name="a.frag"):
    return cursor_at(loaded(text.replace("¦", ""), name), text.index("¦"))


def es_300(body, top=""):
    return "#version 300 es\n" + fragment(body, top)


def offered(text, name="a.frag"):
    return {each.name for each in suggestions(cursor(text, name))}


@pytest.mark.parametrize("dialect", DIALECTS.values())
def test_every_built_in_is_explained(dialect):
    words = {*dialect.variables, *dialect.types, *(f for s in STAGES for f in dialect.functions(s))}
    assert [each for each in sorted(words - {"void"}) if not explanation(each, dialect)] == []


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (fragment("smooth¦step(0.0, 1.0, 0.5);"), ["glsl\nfloat smoothstep(float", "S-curve"]),
        (fragment("¦dFdx(1.0);"), ["GL_OES_standard_derivatives", "getExtension"]),
        (fragment("tex¦ture(s, p);"), ["GLSL ES 1.00 has no `texture`", "Write `texture2D` or"]),
        (es_300("tex¦ture2D(s, p);"), ["GLSL ES 3.00 has no", "Write `texture`."]),
        (es_300("gl_Frag¦Color = vec4(1.0);"), ["out vec4"]),
        (es_300("textureProj¦Lod(s, p, 0.0);"), ["divided by its last", "mipmap level"]),
        (es_300("", "flat in int i¦d;"), ["flat in mediump int id"]),
        (fragment("gl_Pos¦ition;"), ["only a vertex shader"]),
        (fragment("T¦AU;", "const float TAU = 2.0 * 3.5; // a turn"), ["TAU = 7.0", "a turn"]),
        (fragment("¦f();", "// Old\n\n/**\n * One <b>\n */\nvoid f() {}"), ["```\n\nOne \\<b\\>"]),
        (fragment("S s; s.¦n;", "struct S {\n// how many\nint n; };"), ["int S.n", "how many"]),
        (fragment("¦N;", "#define N 1\n#undef N\n#define N 2"), ["#define N 2"]),
        (fragment("", "uniform float t;\n#define A ¦t"), ["uniform highp float t"]),
        ("void mainImage(out vec4 c, vec2 p) { c.x = ¦iTime; }", ["from Shadertoy"]),
    ],
)
def test_hover(text, said):
    shown = hover(cursor(text))
    assert [each for each in said if each not in shown] == [], shown


def test_a_comment_has_no_hover_and_a_field_has_a_definition():
    assert hover(cursor(fragment("// ¦sin"))) == ""
    text = fragment("B b; b.¦n;", "struct A { int n; }; struct B { int n; };")
    assert definition(cursor(text)).start == text.index("n; };\n")


@pytest.mark.parametrize(
    ("text", "has", "lacks"),
    [
        (fragment("¦"), "texture2D gl_FragColor varying", "texture uint dFdx attribute main"),
        (es_300("¦"), "texture uint dFdx switch round", "texture2D gl_FragColor varying"),
        (es_300("¦").replace("300 es", "330"), "sampler1D noperspective", "packHalf2x16"),
        ("#extension GL_OES_standard_derivatives : enable\n" + fragment("d¦"), "dFdx", "gl_DrawID"),
        (fragment("{ float a; } float b; ¦ float c;", "void f(float d) {}"), "b f", "a c d"),
        (fragment("for (int i = 0; i < 2; i++) { ¦ }"), "i", "j"),
        (fragment("for (int i = 0; i < 2; i++) { } ¦"), "sin", "i"),
        (fragment("for (int i = 0; ¦\n{ }"), "i", "j"),
        ("void f(float a) { }\nmat2 g(vec2 th) { return mat2(cos(th.¦\n" + fragment(""), "xy", "a"),
        (fragment("#if 0\nfloat off; ¦\n#endif"), "off", "j"),
        (es_300("float a[2]; a.¦"), "length", "x sin"),
        (fragment("float a[2]; a.¦"), "", "length sin"),
        (fragment("S s[2]; s[0].p.¦\nfloat b;", "struct S { vec2 p; };"), "xy", "xyz p"),
        (fragment("vec3 a; float b = normalize(a).¦"), "xyz", "xyzw"),
        (fragment("vec4 b = (texture2D(s, p).r¦"), "rgba", "sin"),
        (es_300("b.¦", "uniform B { int m; } b;"), "m", "b"),
        (es_300("", "layout(¦) out vec4 o;"), "location std140", "sin shared"),
        ("#¦\n" + fragment(""), "define ifdef", "sin"),
        ("#extension ¦\n" + fragment(""), "GL_EXT_frag_depth", "GL_OVR_multiview2"),
        (es_300("", "#extension GL_¦"), "GL_OVR_multiview2", "GL_EXT_frag_depth"),
        (fragment("#ifdef ¦\n#endif", "#define A"), "A GL_ES", "sin"),
        ("¦", "precision", "texture"),
    ],
)
def test_completion_follows_the_dialect_and_the_place(text, has, lacks):
    names = offered(text)
    assert set(has.split()) <= names and names.isdisjoint(lacks.split())


@pytest.mark.parametrize("typed", ["float a = 1.¦", "// a¦", "/* a¦ */", "/*\n a.¦ */"])
def test_nothing_is_offered_in_a_number_or_a_comment(typed):
    assert not offered(fragment(typed))


@pytest.mark.parametrize(
    ("typed", "label", "argument"),
    [
        ("vec3 a; mix(a, ¦", "vec3 mix(vec3 x, vec3 y, vec3 amount)", 1),
        ("f(vec2(1.0, 2.0), (1.0 + ¦", "void f(vec2 p, out float d)", 1),
        ("f(max(1.0, 2.0)¦);", "void f(vec2 p, out float d)", 0),
        (
            "texture2D(s, p, ¦",
            "vec4 texture2D(sampler2D sampler, vec2 coord, float bias)",
            2,
        ),
        ("S(¦", "S(int n)", 0),
        ("M(1, ¦)", "M(a, b)", 1),
        ("vec3 a; vec4(a, ¦", "vec4(vec3 xyz, float w)", 1),
    ],
)
def test_signature_help(typed, label, argument):
    top = (
        "uniform sampler2D s; struct S { int n; }; void f(vec2 p, out float d) {}\n#define M(a, b)"
    )
    found = signature_help(cursor(fragment(typed, top)))
    assert (found.overloads[found.best].label, found.argument) == (label, argument)


def test_no_signature_help_outside_a_call():
    assert signature_help(cursor(fragment("sin(1.0)¦; if (true) {}"))) is None


def test_the_outline_of_a_page():
    top = "#define N 2\nstruct S { int n; };\n#ifdef A\nuniform S u;\n#endif\nvoid f(); void f() {}"
    page = f'<script id="sky" type="x-shader/x-fragment">{fragment("int local;", top)}</script>'
    (shader,) = outline(loaded(page, "a.html"))
    assert (shader.name, shader.detail) == ("sky", "fragment shader")
    assert [(each.name, [field.name for field in each.children]) for each in shader.children] == [
        ("N", []),
        ("S", ["n"]),
        ("u", []),
        ("f", []),
        ("main", []),
    ]


@pytest.mark.parametrize(
    ("line", "colour"),
    [
        ("gl_FragColor = vec4(1, 0., .5, alpha);", (1, 0, 0.5, 1)),
        ("vec3 skyColor = vec3(0.5);", (0.5, 0.5, 0.5, 1)),
        ("vec3 c = vec3(0.9, 0.4, 0.1);", (0.9, 0.4, 0.1, 1)),
        ("vec3 c = vec3(255, 51, 0) / 255.0;", (1, 0.2, 0, 1)),
        ("#define RED vec3(1.0, 0.0, 0.0)", (1, 0, 0, 1)),
        ("vec3 a = vec3(0.0, 1.0, 0.0);", None),
        ("vec3 lightDir = vec3(0.3, 0.5, 0.2);", None),
        ("vec3 col = vec3(dot(c, vec3(0.3, 0.59, 0.11)));", None),
        ("vec3 col = vec3(2.0, 0.5, 0.1);", None),
        ("vec3 col = vec3(0.1, 0.5, 0.1 * x);", None),
        ("// vec3 col = vec3(0.9, 0.4, 0.1);", None),
    ],
)
def test_a_swatch_is_shown_for_colours_only(line, colour):
    found = [each.colour for each in colours.swatches(loaded(fragment(line)))]
    assert found == ([colour] if colour else [])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("vec4( .2 , 1., /* b */ 0.1, a)", "vec4( .2 , 0.0, /* b */ 1.0, a)"),
        ("vec3(0.5)", "vec3(0.2, 0.0, 1.0)"),
    ],
)
def test_a_picked_colour_changes_only_the_numbers(before, after):
    (swatch,) = colours.swatches(loaded(fragment(f"colour = {before};")))
    assert colours.rewritten(swatch, (0.2, 0.0, 1.0, 0.5)) == after
