"""The rule that decides whether a repair is safe."""

import random

import pytest

from shadertool import ShaderError, check, fix, port, render
from shadertool.fixes import safety
from tests import paste_damage
from tests.material import ray_marcher
from tests.support import GOOD, errors, fragment, write

TOP = "uniform float t; uniform vec3 a, b; uniform vec2 c, d; const float K = 2.0;"
TWO_WAYS = "\n#ifdef A\n#define F(n) float(n / 2)\n#else\n#define F(n) t * n\n#endif"


def shader(body, top=""):
    return fragment(f"float x = t, y = t; {body}\ngl_FragColor = vec4(x, y, a.x, 1.0);", TOP + top)


def readings(text, name="a.frag"):
    """The text after each fix that is offered for its first fault, none of which may be safe."""
    assert fix(name, source=text).text == text
    found = next(each for each in check(name, source=text, select=[]) if each.fix)
    assert found.severity == "error"
    texts = []
    for each in (found.fix, *found.other_fixes):
        assert not each.safe
        lines = text.split("\n")
        for line, column, _, end, new in sorted(each.edits, reverse=True):
            lines[line - 1] = lines[line - 1][: column - 1] + new + lines[line - 1][end - 1 :]
        texts.append("\n".join(lines))
    assert fix(name, source=text, unsafe=True).text == texts[0]
    return texts


@pytest.mark.parametrize(
    ("pasted", "meant"),
    [
        ("x = x – y;", "x = x - y;"),
        ("x = x–y;", "x = x-y;"),
        ("x = x – -y;", "x = x - -y;"),
        ("x –= 1e–3;", "x -= 1e-3;"),
        ("x = –t + –K * –sin(y) + –1.0;", "x = -t + -K * -sin(y) + -1.0;"),
        ("x = –(x + y);", "x = -(x + y);"),
        ("x–; –y; x––; y – ;", "x--; --y; x--; y -- ;"),
        ("if (t > 0.0) –x;", "if (t > 0.0) --x;"),
        ("if (x– > 0.0) y = 1.0;", "if (x-- > 0.0) y = 1.0;"),
        ("for (int i = 3; i > 0; –i) x += 1.0;", "for (int i = 3; i > 0; --i) x += 1.0;"),
        ("x = –sin(t) + –t + –y;", "x = -sin(t) + -t + -y;"),
        ("x = x × y × 2.0;", "x = x * y * 2.0;"),
        ("x = (a × t).x + (x × b).x;", "x = (a * t).x + (x * b).x;"),
        ("vec2 e = c × d;", "vec2 e = c * d;"),
        ("int i = 0×1F;", "int i = 0x1F;"),
        ("float n2 = 1.0; x = n2×3.0;", "float n2 = 1.0; x = n2*3.0;"),
        ("float\u200bz = t; x = z;", "float z = t; x = z;"),
        ("float inner = t; x = in\u200bner;", "float inner = t; x = inner;"),
        ("const\u200bfloat\u200bz = 1.0; x = z;", "const float z = 1.0; x = z;"),
        ("x+\u200b+;", "x++;"),
        ("float р = t; x = p;", "float p = t; x = p;"),
        ("float p = t; x = ρ;", "float p = t; x = p;"),
        ("{ float р = t; x = р; } { float p = t; }", "{ float p = t; x = p; } { float p = t; }"),
        ("float amp = t; if (x &lt; amp) x = t;", "float amp = t; if (x < amp) x = t;"),
        ("x\xa0=\xa0ｓin（y – 1） * t\n", "x = sin(y - 1.0) * t;\n"),
    ],
)
def test_one_reading_or_a_settled_one_is_repaired(pasted, meant):
    assert fix("a.frag", source=shader(pasted)).text == shader(meant)


@pytest.mark.parametrize(
    ("pasted", "possible"),
    [
        ("if (–x < 0.0) y = t;", ["if (-x < 0.0) y = t;", "if (--x < 0.0) y = t;"]),
        ("y = —(x);", ["y = -(x);", "y = --(x);"]),
        ("y = x– - t;", ["y = x-- - t;", "y = x- - t;"]),
        ("x = (a × b).x;", ["x = (a * b).x;", "x = (cross(a, b)).x;"]),
        ("x = (a * t × b.zyx).x;", ["x = (a * t * b.zyx).x;", "x = (cross(a * t, b.zyx)).x;"]),
        ("x = c × d;", ["x = cross(vec3(c, 0.0), vec3( d, 0.0)).z;"]),
        ("int i = 0×10;", ["int i = 0x10;", "int i = 0*10;"]),
        ("float ν = t; x = ν;", ["float nu = t; x = nu;", "float v = t; x = v;"]),
        (
            "{ float х = t; y = х * x; }",
            ["{ float x2 = t; y = x2 * x; }", "{ float x = t; y = x * x; }"],
        ),
        ("y = -\u200b-x;", ["y = --x;", "y = - -x;"]),
    ],
)
def test_each_reading_is_offered_and_none_is_made(pasted, possible):
    assert readings(shader(pasted)) == list(map(shader, possible))


def test_types_settle_readings_in_a_later_version_too():
    form = "#version 300 es\nuniform vec3 a; out vec4 c;\nvoid main() {{ c.xyz = {}; }}\n"
    assert fix(source=form.format("–a × a.x")).text == form.format("-a * a.x")
    assert fix(source=form.format("a × a")).text == form.format("a × a")


def test_an_invisible_character_after_a_macros_name_is_a_space():
    text = shader("x = GAIN;", "\n#define GAIN t")
    for damaged in ("define GAIN\u200bt", "define\u200bGAIN\u200bt", "define GA\u200bIN t"):
        assert fix(source=text.replace("define GAIN t", damaged)).text == text


@pytest.mark.parametrize("kind", [*paste_damage.AMBIGUOUS, *paste_damage.PLANTED])
def test_no_pasted_shader_is_repaired_wrongly(kind):
    shaders = [("frag", ray_marcher(random.Random(1), 2))]
    outcomes = set(paste_damage.outcomes(kind, 2, shaders))
    assert outcomes and paste_damage.WRONG not in outcomes


def test_a_guessed_reading_is_neither_ported_nor_drawn():
    text = shader("y = –x;")
    with pytest.raises(ShaderError):
        render(source=text)
    for each in (text, shader("\n#ifdef FOG\ny = –x;\n#endif")):
        with pytest.raises(ShaderError) as refusal:
            port(source=each, target="300es", verify=False)
        assert [found.rule for found in refusal.value.findings] == ["pasted-character"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.frag", shader("x = y – ;")),
        ("a.frag", shader("x = “y”;")),
        ("a.frag", shader("int i = 1 + 0.5;")),
        ("a.frag", shader("for (int i = 0; i < {TAPS}; i++) x += t;")),
        ("a.frag", shader("x = {GAIN};")),
        ("a.js", f"f(`{shader('for (int i = 0; i < {TAPS}; i++) x += t;')}`)"),
        ("a.js", f"f(`{shader('{BODY}')}`)"),
        ("a.js", f"f(`{shader('if (t > 0.0) {BODY}')}`)"),
        ("a.frag", shader("x *= N;\n#if N > 2\ny = t;\n#endif", "\n#define N 4")),
        ("a.frag", shader("x *= N;\n#ifdef A\nint i = 7 / N;\n#endif", "\n#define N 4")),
        ("a.frag", shader("x = 1 / 2;")),
        ("a.frag", shader("x = F(3);", TWO_WAYS)),
        ("a.frag", "in vec2 uv;\nout vec4 c;\nvoid main() { c = vec4(fwidth(uv.x) * 2.0f); }"),
        ("a.js", 'const n = "64";\nf(`' + shader("x /= ${n};") + '`);\nload("noise-" + n);'),
    ],
)
def test_what_does_not_earn_it_is_not_made(name, text):
    assert fix(name, source=text).text == text


def test_a_fault_elsewhere_blocks_nothing_even_on_one_line():
    text = shader("x = nothing; y = x – t; y *= 2;\nx = (t;")
    assert fix(source=text).text == text.replace("–", "-").replace("*= 2", "*= 2.0")


@pytest.mark.parametrize("form", ["{} ", "{:>3}  ", "{}. ", "{} | ", "{}|", "{}", "{:03}", "{}\n"])
def test_line_numbers_go_and_the_code_beside_them_stays(form):
    text = shader("bool e = t > 1.0\n|| t < 0.0;\nx = 1.0 +\n.5 +\n12.0 + a\n.x;")
    pasted = "".join(form.format(n) + line for n, line in enumerate(text.splitlines(True), 1))
    assert fix("a.frag", source=pasted).text.split() == text.split()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Makefile.frag", "# don’t – edit\ngl_LIBS = -lGL\nall:\n\techo “done”;\n"),
        ("footer.frag", "<p>It’s a “fragment” – with a vec3 and <b>void main() {}</b></p>\n"),
        ("notes.frag", "The shader’s void main() must set gl_FragColor – or nothing is drawn.\n"),
        ("corpus.vert", "Praha\tPraha\tNN\n–\t–\tZ\nсоре\tсор\tNN\n"),
        ("notes.glsl", "It’s only a list of things to do – later\n"),
        ("end.frag", "var a = “b”;\nreturn a;\n"),
        ("Program.fs", 'let vec2 = “a” – 1\nprintfn "%d" vec2\n'),
        ("a.frag", "#if 0\nАвтор — «it’s» &lt;\n#ifdef A\n–\n#endif\n#endif\n" + GOOD),
        ("a.frag", "#if 1\n" + GOOD + "#else\nit’s – old\n#endif\n"),
        ("a.md", "```glsl\nn = a × b   (cross product)\n0 ≤ t ≤ 1\n```\n"),
        ("a.md", "```glsl\nfloat d = length(p);\nd ≤ r means that it’s inside\n```\n"),
        *(
            ("a.md", f"```{tag}\nx = a – b;\n```\n")
            for tag in ("fragment", "glsl-output", "vert.x")
        ),
    ],
)
def test_what_is_not_code_is_left_and_has_no_errors(name, text):
    assert errors(name, source=text) == []
    assert fix(name, source=text, unsafe=True).text == text


def test_only_a_pragma_that_a_tool_reads_is_repaired():
    text = "#pragma glslify: noise = require(“./noise”)\n#pragma note: it’s – old\n" + GOOD
    assert fix("a.frag", source=text).text == text.replace("“./noise”", '"./noise"')


@pytest.mark.parametrize("number", ["1 ", "1", "1\n"])
def test_a_shader_of_one_line_loses_its_number(number):
    text = GOOD.replace("\n", " ")
    assert fix("a.frag", source=number + text).text == text


def test_a_branch_that_a_define_switches_on_is_code():
    text = shader("\n#if 0\n#elif defined(FOG)\nx = x – y;\n#endif")
    assert fix(source=text).text == text.replace("–", "-")


@pytest.mark.parametrize("name", ["a.frag", "a.fs", "a.glsl", "a.md"])
def test_a_shader_with_every_character_damaged_is_still_known(name):
    wide = "".join(chr(ord(c) + 0xFEE0) if "!" <= c <= "~" else c for c in GOOD)
    form = "```glsl\n{}```\n" if name == "a.md" else "{}"
    assert fix(name, source=form.format(wide.replace(" ", "\xa0"))).text == form.format(GOOD)


def test_damage_in_an_include_is_judged_with_the_shader():
    write({"lib.glsl": "float f(float v) { return –v + –t; }\n"})
    write({"a.frag": shader("x = f(x);", '\n#include "lib.glsl"')})
    assert [each.fix.safe for each in errors("a.frag")] == [False, True]


@pytest.mark.parametrize(
    ("line", "meant"),
    [("x = x – –t × y;\n", "x = x - -t * y;\n"), ("x = y + t\n", "x = y + t;\n")],
)
def test_the_number_of_analyses_does_not_grow_with_the_faults(monkeypatch, line, meant):
    loads, load = [], safety.load
    monkeypatch.setattr(safety, "load", lambda *given: loads.append(given) or load(*given))
    counts = []
    for lines in (150, 900):
        loads.clear()
        assert fix(source=shader("\n" + line * lines)).text == shader("\n" + meant * lines)
        counts.append(len(loads))
    assert counts[0] == counts[1]
    loads.clear()
    check(source=GOOD)
    assert len(loads) == 1


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.frag", "uniform vec4 tint;\nvoid main() { engineColour = tint; }"),
        ("a.frag", fragment("uint n; gl_FragColor = vec4(0.5f);")),
        ("a.js", "engine.add(`" + fragment("gl_FragColor = fwidth(gl_FragCoord);") + "`);"),
    ],
)
def test_webgl_1_lines_are_not_added_to_what_an_engine_completes(name, source):
    assert any(each.fix for each in check(name, source=source))
    assert fix(name, source=source).text == source


@pytest.mark.parametrize(
    "text",
    [
        "void main() { float x = 1.0; gl_FragColor = vec4(x); }",
        "#version 300 es\nout vec4 c;\nvoid main() { c = vec4(1.0); }",
        fragment("gl_FragColor = dFdx(gl_FragCoord);"),
    ],
)
def test_a_missing_line_needs_no_second_analysis(text, monkeypatch):
    loads, real = [], safety.load
    monkeypatch.setattr(safety, "load", lambda *given: loads.append(given) or real(*given))
    assert [each.fix.safe for each in errors(source=text)] == [True] and len(loads) == 1
    assert errors(source=fix("shader.frag", source=text).text) == []
