"""`identical` means what it says: a broken pass shows, and so does a branch that was left out."""

import re

import pytest

from shadertool import glslang, port
from shadertool.errors import ShaderError
from shadertool.glsl.dialects.dialect import ES_100, ES_300
from shadertool.hosts.options import Options
from shadertool.project.loading import load
from shadertool.scenes.driver_texts import configured_text
from shadertool.source.files import Workspace
from shadertool.support.templating import templates
from shadertool.transform import pipeline
from shadertool.transform.passes import unset_values
from shadertool.transform.plan import PASSES
from shadertool.verify.ports import comparison, proof
from tests.support import fragment, write

TIME = "uniform float time;\n"


def showing(value, top="", body=""):
    colour = f"gl_FragColor = vec4(gl_FragCoord.xy / 128.0, {value}, 1.0);"
    return fragment(f"{body}\n{colour}", TIME + top)


def newer(value, top="", body=""):
    older = showing(value, f"out vec4 colour;\n{top}", body)
    return "#version 300 es\n" + older.replace("gl_FragColor", "colour")


def ported(source, target="300es", vertex=None):
    write({"a.frag": source} | ({"a.vert": vertex} if vertex else {}))
    (program,) = load("a.frag", Workspace(), Options("raw")).programs
    return program, pipeline.port_program(program, target, templates())


def verdict(source, target="300es", vertex=None):
    return proof.prove(*ported(source, target, vertex), target)


SPARE = "attribute vec2 p; varying vec2 spare; void main() { gl_Position = vec4(p, 0.0, 1.0); }"
SAMPLING = "uniform %s sampler2D m; varying float v;"
DRAW_ID = """#extension GL_ANGLE_multi_draw : require
attribute vec2 p; void main() { gl_Position = vec4(p * 0.5, gl_DrawID, 1.0); }"""
NEWER_VERTEX = """#version 300 es
in vec2 p; invariant out float v; void main() { v = p.y; gl_Position = vec4(p, 0.0, 1.0); }"""
NEEDED_BY = {
    "pin_line_numbers": (showing("float(__LINE__) / 20.0"),),
    "rename_unused_mismatches": (showing("0.5", "varying vec3 spare;"), "330", SPARE),
    "unify_sampler_precisions": (
        showing("texture2D(m, vec2(v)).x", SAMPLING % "lowp"),
        "300es",
        SAMPLING % "highp" + SPARE.replace("gl_Position", "v = texture2D(m, p).x; gl_Position"),
    ),
    "remove_line_continuations": (showing("0.\\\n5"), "330"),
    "remove_constant_sequences": (showing("k", "const float k = (0.0, 0.5);"),),
    "remove_result_structs": (showing("f().a", "struct S { float a; } f() { return S(0.5); }"),),
    "remove_loop_indexed_samplers": (
        showing(
            "s",
            "uniform sampler2D m[2];",
            "float s = 0.0; for (int i = 0; i < 2; i++) s += texture2D(m[i], vec2(0.3)).x;",
        ),
    ),
    "remove_void_operands": (showing("(f(), 0.5)", "void f() {}"),),
    "remove_computed_globals": (showing("g", "float g = time * 0.1;"),),
    "remove_empty_cases": (newer("0.5", body="switch (int(time)) { case 0: ; }"), "330"),
    "separate_touching_signs": (showing("GAP(0.25, -0.25)", "#define GAP(a, b) (a-b)"), "330"),
    "split_declarations": (showing("b", body="float a[2], b = a[0] + 0.5;"),),
    "zero_unset_values": (showing("s", body="float s; s += 0.25;"),),
    "remove_version_and_extensions": ("#version 100\n" + showing("0.5"),),
    "replace_packing_functions": (newer("unpackHalf2x16(uint(time)).x"), "330"),
    "replace_draw_id": (showing("0.5"), "330", DRAW_ID),
    "replace_colour_builtins": (showing("0.5"),),
    "replace_webgl_macros": (showing("float(__VERSION__) / 400.0"),),
    "rename_clashing_names": (showing("smooth", body="float smooth = 0.5;"),),
    "remove_attribute_and_varying": (showing("v", "varying float v;"),),
    "replace_removed_builtins": (showing("float(gl_MaxVaryingVectors > 0)"),),
    "remove_invariant_inputs": (showing("v", "invariant varying float v;"),),
    "match_varying_qualifiers": (newer("v", "in float v;"), "330", NEWER_VERTEX),
}
# Mesa and glslang do not mind what these remove, so tests/test_port_es_300.py reads their text.
FOR_OTHER_DRIVERS = {
    "refuse_missing_extensions",
    "spell_out_block_layout",
    "remove_sampler_precisions",
}
# tests/test_desktop_ports.py does the same for the passes that only desktop GLSL needs.
FOR_WEBGL = {p.edits.__name__ for p in PASSES if p.is_for(ES_100) or p.is_for(ES_300)}


@pytest.mark.parametrize("name", sorted(FOR_WEBGL - FOR_OTHER_DRIVERS))
def test_a_pass_that_is_left_out_shows(name, monkeypatch):
    assert verdict(*NEEDED_BY[name]).status != "different"
    monkeypatch.setattr(pipeline, "PASSES", [p for p in PASSES if p.edits.__name__ != name])
    # Mesa cannot draw a struct in a return type, and glslang does not mind it.
    expected = "inconclusive" if name == "remove_result_structs" else "different"
    assert verdict(*NEEDED_BY[name]).status == expected


ZEROED = {
    "local": showing("s", body="float s;"),
    "in a loop": showing("t", body="float t; for (int i = 0; i < 2; i++) { float s; t = s++; }"),
    "depth": "#extension GL_EXT_frag_depth : enable\n" + showing("gl_FragDepthEXT"),
    "global": showing("g", "float g;"),
    "array": showing("a[1]", body="float a[2];"),
    "global array": showing("a[1]", "float a[2];"),
    "struct": showing("s.v[1].y", "struct S { vec2 v[2]; };", "S s;"),
    "out parameter": showing("s", "void f(out float x) {}", "float s = 0.7; f(s);"),
    "a loop's counter": newer("s", body="float s = 0.0; for (float i; i++ < 2.0;) s = i / 4.0;"),
    "an array in a loop's head": newer(
        "s", body="float s = 0.; for (float[2] a; s == 0.;) s += a[1] + .1;"
    ),
    "a returned array": newer("f()[1]", "float[2] f() { if (time < 0.) return float[](1., 1.); }"),
    "return": showing("f(time)", "float f(float x) { if (x < 0.0) return 1.0; }"),
}


@pytest.mark.parametrize("what", ZEROED)
def test_a_zero_that_is_not_zero_shows(what, monkeypatch):
    monkeypatch.setattr(glslang, "find", lambda: None)  # it is slow, and sees no values
    target = "330" if "#version" in ZEROED[what] else "300es"
    assert verdict(ZEROED[what], target).status == "identical"
    monkeypatch.setitem(unset_values._ZEROS, "float", "0.5")
    assert verdict(ZEROED[what], target).status == "different"


def test_a_wrong_macro_value_shows():
    program, (good,) = ported(*NEEDED_BY["replace_webgl_macros"])
    bad = good._replace(text=good.text.replace("VERSION 100", "VERSION 300"))
    found = proof.prove(program, [bad], "300es")
    assert (found.status, found.was_drawn) == ("different", True)
    refused = proof.prove(program, [good._replace(text=good.text + "}")], "300es")
    assert (refused.status, refused.was_drawn) == ("different", False)


def test_a_picture_whose_loop_was_cut_off_proves_nothing():
    loops = "float t = 0.0; for (int i = 0; i < 90000; i++) { if (%s) break; t += sin(t + time); }"
    always = verdict(showing("fract(t)", body=loops % "gl_FragCoord.x > 1.0 && i > 5"))
    assert (always.status, "cuts a long loop off" in always.detail) == ("inconclusive", True)
    sometimes = verdict(
        showing("fract(t)", body=loops % "(time < 9.0 || gl_FragCoord.x > 1.0) && i > 5")
    )
    assert (sometimes.status, "does not count" in sometimes.detail) == ("identical", True)


def test_an_original_that_disagrees_with_itself_proves_nothing_and_hides_nothing(monkeypatch):
    """No shader is undefined in a way that repeats, so the second drawing is made to differ."""
    program, (good,) = ported(showing("gl_FragCoord.x < 32.0 ? 0.25 : 0.125"))
    monkeypatch.setattr(comparison, "as_desktop_glsl", lambda text: text.replace("0.25", "0.75"))
    for number, status in (("0.25", "inconclusive"), ("0.125", "different")):
        changed = good._replace(text=good.text.replace(number, "0.5"))
        assert proof.prove(program, [changed], "300es").status == status


def chain(count):
    tests = "".join(f"#elif defined(M{n})\nfloat g = time * 0.0{n};\n" for n in range(count))
    return showing("g", tests.replace("#elif", "#if", 1) + "#else\nfloat g = 0.5;\n#endif")


def either(test):
    return showing("g", f"{test}\nfloat g = time * 0.1;\n#else\nfloat g = 0.5;\n#endif")


NESTED = "#ifdef A\n#if defined(B) && N > 4\n#ifndef C\n#else\n#define ALL\nfloat g = time;\n"
NESTED += "#endif\n#endif\n#endif\n#ifndef ALL\nfloat g = 0.5;\n#endif"
BRANCHES = {
    "the last of many": (chain(18), "M17 1"),
    "two values": (either("#if defined(A) && defined(B) && A == 3 && B == 7"), "A 3,B 7"),
    "arithmetic": (either("#if defined(A) && A * A == 49"), "A 7"),
    "many names": (
        either("#if " + " && ".join(f"defined({name})" for name in "ABCDEFGH")),
        ",".join("ABCDEFGH"),
    ),
    "through a macro": (either("#define IS(n) (M == n)\n#if defined(M) && IS(5)"), "M 5"),
    "nested": (showing("g", NESTED), "A,B,N 5,C"),
}


@pytest.mark.parametrize("what", BRANCHES)
def test_every_branch_is_ported_and_drawn(what):
    source, defines = BRANCHES[what]
    program, ports = ported(source)
    version, _, rest = ports[0].text.partition("\n")
    given = "".join(f"#define {each}\n" for each in defines.split(","))
    assert glslang.compile_each([("fragment", f"{version}\n{given}{rest}")]) == [[]]
    found = proof.prove(program, ports, "300es")
    assert (found.status, "not drawn" in found.detail) == ("identical", False)


def test_branches_past_the_limit_are_compiled_and_counted(monkeypatch):
    monkeypatch.setattr(proof, "_MOST_DRAWN", 3)
    program, (good,) = ported(chain(20))
    assert (
        "3 configurations, 18 branches not drawn;" in proof.prove(program, [good], "300es").detail
    )
    bad = good._replace(text=good.text.replace("time * 0.019", "tim * 0.019"))
    assert "M19" in proof.prove(program, [bad], "300es").detail


@pytest.mark.parametrize("verify", [True, False])
def test_a_branch_out_of_reach_refuses_the_port(verify):
    source = either("#if defined(A) && A * 37 == 3737")
    with pytest.raises(
        ShaderError, match=re.escape("`#if defined(A) && A * 37 == 3737` on line 3")
    ):
        port("a.frag", source=source, target="300es", verify=verify)
    assert port("a.frag", source=source, target="300es", defines={"A": "101"}, verify=verify)


@pytest.mark.parametrize(
    "top",
    [
        "#if 0\nnot GLSL\n#ifdef A\nnor this\n#endif\n#endif",
        "#ifndef GL_ES\nuint old;\n#endif",
        "#if defined(A) && !defined(A)\nnever\n#endif",
        "#undef A\n#ifdef A\nnever\n#endif",
        "#ifdef A\n#error no\n#endif",
        "#ifdef TINT\nvec3 tint = TINT * time;\n#endif",
        "#ifdef A\nfloat a = 1.0;\n#endif\n#ifdef B\nfloat b = a * time;\n#endif",
    ],
)
def test_dead_and_demanding_branches_leave_nothing_to_say(top):
    program, ports = ported(showing("0.5", top))
    found = proof.prove(program, ports, "300es")
    assert (found.status, "not drawn" in found.detail, ports[0].notes) == ("identical", False, [])


def test_a_branch_that_needs_a_value_which_cannot_be_guessed_refuses_the_port():
    body = (
        "gl_FragColor = gl_FragCoord / 99.0;\n#ifdef TURN\ngl_FragColor.xy += TURN[0][1];\n#endif"
    )
    with pytest.raises(ShaderError, match="`#ifdef TURN` on line 5 uses `TURN`"):
        port("a.frag", source=fragment(body), target="330")
    (ported,) = port("a.frag", source=fragment(body), target="330", defines={"TURN": "mat2(0.5)"})
    assert ported.verdict == "identical"


@pytest.mark.parametrize(
    "top", ["#if AA > 1\nfloat f = TURN[0][1];\n#endif", "#if AA * 37 == 3737\nint first;\n#endif"]
)
def test_a_branch_that_the_shaders_own_macro_turns_off_refuses_nothing(top):
    (note,) = ported(showing("0.5", f"#define AA 1\n{top}"))[1][0].notes
    assert "on line 4" in note and note.endswith("its port is not checked")


@pytest.mark.parametrize("target", ["330", "300es"])
def test_the_line_macro_in_an_argument_inside_another_macro(target):
    top = "#define HERE TENTH(__LINE__)\n#define TENTH(x) float(x) / 10.0\nfloat g = HERE * time;"
    assert verdict(showing("HERE - g * 0.1", top), target).status == "identical"


def test_a_backslash_that_ends_a_line_of_a_block_comment():
    assert verdict(showing("0.5", "/* /\\\n*/"), "330").status == "identical"


def test_a_branch_that_no_value_of_its_macro_would_mend_refuses_nothing():
    top = "#if defined(N) && N > 0\nfloat f() { return gone * float(N); }\n#endif"
    assert "did not compile in the original" in ported(showing("0.5", top))[1][0].notes[0]


def test_a_branch_that_the_original_cannot_compile_is_named_and_counted():
    program, ports = ported(showing("0.5", "#ifdef OLD\nfloat f() { return gone; }\n#endif"))
    assert "`#ifdef OLD` on line 3" in ports[0].notes[0]
    assert "1 branch not drawn" in proof.prove(program, ports, "300es").detail


ROUND = "float round(float x) { return floor(x + 0.5); }\n"
TYPE = "#ifdef A\n#define T vec3\n#else\n#define T vec2\n#endif"
PARTLY = "f() { if (time < 0.0) return T(1.0); }"
VALID = {
    "fields from a macro": showing(
        "round(time) * l.round",
        f"#define F float round;\nstruct L {{ F }};\n{ROUND}",
        "L l = L(.3);",
    ),
    "a field as an argument": showing(
        "round(time) * GET(l, round)",
        f"struct L {{ float round; }};\n#define GET(s, f) s.f\n{ROUND}",
        "L l = L(0.3);",
    ),
    "an argument that is both": showing(
        "BOTH(round)",
        f"struct L {{ float round; }};\n#define BOTH(f) f(time) * l.f\n{ROUND}",
        "L l = L(0.3);",
    ),
    "a parameter after a dot": showing(
        "round(time) * GET(l, a)",
        f"struct L {{ float a; }};\n#define GET(s, round) s.round\n{ROUND}",
        "L l = L(0.3);",
    ),
    "a field called texture2D": showing("l.texture2D", "struct L { float texture2D; };", "L l;"),
    "a field called length": showing(
        "length(vec2(l.length))", "struct L { float length; }; uniform L l;"
    ),
    "an optional value": showing("s", body="float s\n#ifdef A\n= 0.5\n#endif\n;"),
    "an optional value, and more": showing(
        "s + t", body="float s\n#ifdef A\n= 0.5\n#endif\n, t;\n#ifdef B\ns = 0.2;\n#endif"
    ),
    "two endings": showing("s", body="float s\n#ifdef A\n= 0.5;\n#else\n;\n#endif"),
    "two types": showing("s.x", body="#ifdef A\nvec3\n#else\nvec2\n#endif\ns;"),
    "two sizes": showing("s[1]", body="float s[\n#ifdef A\n3\n#else\n2\n#endif\n];"),
    "two global sizes": showing("s[1]", "float s\n#ifdef A\n[3]\n#else\n[2]\n#endif\n;"),
    "an optional global value": showing("g", "float g\n#ifdef A\n= time * 0.1\n#endif\n;"),
    "two global values": showing(
        "g + h", "float g =\n#ifdef A\ntime * 0.1\n#else\n0.2\n#endif\n, h = g * 0.5;"
    ),
    "two global endings": showing("g", "float g =\n#ifdef A\ntime * 0.1;\n#else\n0.2;\n#endif"),
    "two results": showing("f().x", f"{TYPE}\n#ifdef A\nvec3\n#else\nvec2\n#endif\n{PARTLY}"),
    "a result by macro": showing("f().x", f"{TYPE}\nT {PARTLY}"),
}


@pytest.mark.parametrize("target", ["330", "300es"])
def test_what_chromium_accepts_ports(target, browser):
    """Each compiler gets all the shaders at once, since starting it is most of its time."""
    texts = []
    for what, source in VALID.items():
        program, (each,) = ported(source, target)
        texts += [configured_text(each, overrides) for overrides in each.coverage.configurations]
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(glslang, "find", lambda: None)
            found = proof.prove(program, [each], target)
        assert (found.status, "not" in found.detail) == ("identical", False), (what, found.detail)
    assert glslang.compile_each([("fragment", text) for text in texts]) == [[]] * len(texts)
    if target == "300es":
        assert all(each.ok for each in browser.compile_many([("frag", v) for v in VALID.values()]))
        assert all(each.ok for each in browser.compile_many([("frag", t) for t in texts], webgl=2))


def test_a_uniforms_field_called_length_is_a_rename():
    renames = ported(VALID["a field called length"])[1][0].renames
    assert renames == [("uniform", "l.length", "l.length_")]
