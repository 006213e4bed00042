"""Ports from desktop GLSL: what each pass writes, what is refused, and that the proof can fail."""

import json
import re
from pathlib import Path
from typing import NamedTuple

import pytest

from shadertool import port
from shadertool.errors import ShaderError
from shadertool.glsl.dialects.dialect import ES_100, ES_300
from shadertool.transform import pipeline
from shadertool.transform.plan import PASSES
from tests.support import ROOT, errors, pixels, read, run_here, write


class Case(NamedTuple):
    files: dict[str, str]
    needs: list[str]
    expected: list[tuple[str, str]]


def read_cases():
    for block in read(ROOT / "tests" / "desktop_cases.txt").split("\n==== ")[1:]:
        head, *stages = re.split(r"\n---- (vert|frag)\n", block)
        name, _, needs = head.splitlines()[0].partition(" needs ")
        files = {
            f"a.{each}": text + "\n" for each, text in zip(stages[::2], stages[1::2], strict=True)
        }
        yield name, Case(files, needs.split(), re.findall(r"(?m)^(\w*)> (.+)", head))


CASES = dict(read_cases())
NEEDED_BY = {each: case for case in CASES.values() for each in case.needs}


def ported(target, *flags):
    (result,) = run_here("port", ".", "--target", target, "--format", "json", *flags).json
    return result


def squeezed(result):
    return " ".join(" ".join(each["text"] for each in result["shaders"]).split())


@pytest.mark.parametrize("name", CASES)
def test_a_port_to_webgl_2_is_proved_and_chromium_takes_it(name, browser):
    write(CASES[name].files)
    result = ported("300es")
    assert result["status"] == "identical", result
    places = {"": squeezed(result), "says": " ".join(result["notes"])}
    for where, text in CASES[name].expected:
        assert text in places.get(where, text)
    texts = {each["stage"][:4]: each["text"] for each in result["shaders"]}
    if len(texts) == 2:
        assert browser.link(texts["vert"], texts["frag"], webgl=2).ok
    else:
        assert browser.compile(*texts.popitem(), webgl=2).ok


@pytest.mark.parametrize(
    "name", [e for e in CASES if "#version 330\n" not in "".join(CASES[e].files.values())]
)
def test_a_port_to_330_is_proved(name):
    write(CASES[name].files)
    result = ported("330")
    assert result["status"] == "identical", result
    assert all(each["text"].startswith("#version 330 core\n") for each in result["shaders"])
    assert not re.search(r"\b((attribute|varying) vec|texture2D|gl_FragColor =)", squeezed(result))
    for where, text in CASES[name].expected:
        assert where != "330" or text in squeezed(result)


FOR_DESKTOPS = {p.edits.__name__ for p in PASSES if not p.is_for(ES_100) and not p.is_for(ES_300)}


@pytest.mark.parametrize("name", sorted(FOR_DESKTOPS - {"refuse_desktop_features"}))
def test_a_pass_that_is_left_out_shows(name, monkeypatch):
    write(NEEDED_BY[name].files)
    monkeypatch.setattr(pipeline, "PASSES", [p for p in PASSES if p.edits.__name__ != name])
    assert ported("300es")["status"] in ("different", "skipped")


LACKING = {
    "noperspective": ("noperspective in float x;", "x", "gl_FragCoord.w"),
    "sampler1D": ("uniform sampler1D s;", "texture(s, 0.5)", "one texel high"),
    "usampler2DRect": ("uniform usampler2DRect s;", "texture(s, vec2(1))", "textureSize"),
    "samplerBuffer": ("uniform samplerBuffer s;", "texelFetch(s, 1)", "texelFetch"),
    "sampler2DMS": ("uniform sampler2DMS s;", "texelFetch(s, ivec2(1), 0)", "blitFramebuffer"),
    "gl_PrimitiveID": ("int f() { return gl_PrimitiveID; }", "f()", "`flat` varying"),
    "gl_ClipDistance": ("float f() { return gl_ClipDistance[0]; }", "f()", "`discard`"),
    "noise1": ("float f() { return noise1(0.5); }", "f()", "of your own"),
    "origin_upper_left": ("layout(origin_upper_left) in vec4 gl_FragCoord;", "1", "height"),
    "index": ("layout(location = 0, index = 1) out vec4 second;", "1", "two passes"),
    "?:": ("float f(bool b) { float x[1], y[1]; return (b ? x : y)[0]; }", "f(true)", "`if`"),
}


@pytest.mark.parametrize("word", LACKING)
def test_what_webgl_2_lacks_is_refused_at_its_line_with_a_way_out(word):
    line, value, advice = LACKING[word]
    text = f"#version 330\n\n{line}\nout vec4 colour;\nvoid main() {{ colour = vec4({value}); }}\n"
    write({"a.frag": text})
    done = run_here("port", "a.frag", "--target", "300es", "-o", "out", "--no-verify")
    assert done.code == 1
    assert all(each in done.err for each in ("line 3 ", f"`{word}`", advice))
    assert not Path("out").exists()


def test_a_refusal_names_the_included_file():
    main = '#version 120\n#include "clip.glsl"\nvoid main() { gl_Position = gl_Vertex; clip(); }'
    write({"a.vert": main, "clip.glsl": "\nvoid clip() { gl_ClipVertex = gl_Vertex; }"})
    with pytest.raises(ShaderError, match=r"line 2 of clip\.glsl .* OpenGL 3\.3 lacks"):
        port("a.vert", target="330")


def test_a_geometry_shader_is_refused_at_its_line():
    write({"a.glsl": "#version 150\nlayout(points) in;\nvoid main() { EmitVertex(); }"})
    with pytest.raises(ShaderError, match="line 3 has `EmitVertex`, so it is a geometry shader"):
        port("a.glsl", target="300es")


def test_the_use_of_an_unknown_extension_is_refused():
    top = "#version 150\n#extension GL_ARB_texture_gather : enable\nuniform sampler2D s;\n"
    write({"a.frag": top + "out vec4 c;\nvoid main() { c = textureGather(s, vec2(0)); }"})
    assert errors("a.frag") == []
    with pytest.raises(ShaderError, match=r"line 5 .* extensions.*`textureGather`"):
        port("a.frag", target="300es")


INITIAL = {
    "gain": 2.0,
    "weights": [0.25, 0.5],
    "sun.colour": [0.25, 0.5],
    "sun.count": 3,
    "turn": [0.0, 1.0, 0.5, 0.0],
    "isOn": True,
}


def test_initial_values_are_handed_to_the_application():
    write(CASES["initial values"].files)
    assert json.dumps(ported("300es", "--no-verify")["initial_values"]) == json.dumps(INITIAL)
    assert port("a.frag", target="300es", verify=False)[0].initial_values == INITIAL
    assert ported("330", "--no-verify")["initial_values"] == {}


def test_the_proof_holds_initial_values_against_the_drivers(monkeypatch):
    from shadertool.scenes import drawings

    write(CASES["initial values"].files)
    right = drawings.initial_values
    monkeypatch.setattr(drawings, "initial_values", lambda model: right(model) | {"gain": (1.0,)})
    assert ported("300es")["status"] == "different"


def test_render_uses_initial_values_unless_the_scene_has_its_own():
    top = "#version 120\nuniform vec3 paper = vec3(1, 0.6, 0.2);\n"
    write({"a.frag": top + "void main() { gl_FragColor = vec4(paper, 1); }"})
    run_here("render", "a.frag", "-o", "a.png", "--size", "8x8")
    run_here("render", "a.frag", "-o", "b.png", "--size", "8x8", "--uniform", "paper=0,1,0")
    assert [pixels(each)[4, 4].tolist() for each in ("a.png", "b.png")] == [
        [255, 153, 51],
        [0, 255, 0],
    ]


def test_the_application_is_told_of_each_fixed_function_input():
    write(CASES["lighting"].files)
    renames = {
        each["old"]: (each["kind"], each["new"])
        for each in ported("300es", "--no-verify")["renames"]
    }
    assert renames["gl_Color"] == ("attribute", "a_Color")
    assert renames["gl_Fog"] == ("uniform", "u_Fog")
    assert len(renames) == 10


@pytest.mark.parametrize(
    "name", ["lighting", "fixed function before a lone shader with no version"]
)
def test_render_draws_the_files_of_a_port_as_it_draws_the_original(name):
    write(CASES[name].files)
    run_here("port", ".", "--target", "300es", "--no-verify", "-o", "out")
    for source, image in (("a.frag", "a.png"), ("out/a.frag", "b.png")):
        assert run_here("render", source, "-o", image, "--size", "48x48").code == 0
    assert pixels("a.png").std() > 20
    assert (pixels("a.png") == pixels("b.png")).all()


def test_a_file_with_a_bom_and_crlf_is_ported_in_place():
    files = {
        name: "\ufeff" + text.replace("\n", "\r\n") for name, text in CASES["blocks"].files.items()
    }
    write(files)
    assert run_here("port", ".", "--target", "300es", "--in-place").code == 0
    for name in files:
        assert read(name).startswith("#version 300 es\r\n")
        assert "\n" not in read(name).replace("\r\n", "")


IN_WGSL = (
    "numbers",
    "initial values",
    "sizes from indices",
    "locations",
    "several outputs",
    "lighting",
)


@pytest.mark.parametrize("name", [*IN_WGSL, *(each for each in CASES if "fixed function" in each)])
def test_a_port_to_wgsl_is_proved(name):
    write(CASES[name].files)
    result = ported("wgsl")
    assert result["status"] in ("identical", "close"), result["detail"]
