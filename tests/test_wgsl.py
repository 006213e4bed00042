"""The text and the interface of ports to WGSL. naga and Chromium both have to take each one."""

import re
from dataclasses import asdict
from functools import cache
from pathlib import Path

import pytest

from shadertool import ConfigError, ShaderError, port
from shadertool.wgsl import module, plan
from shadertool.wgsl.passes import constants, control_flow, parameters
from tests import wgsl_cases
from tests.material import MODULES, PORT_CASES
from tests.support import GOOD, VERTEX, fragment, need, read, run_here, write

CASES = wgsl_cases.files()
ES_300 = "#version 300 es\nprecision highp float;\nout vec4 colour;\n"


@pytest.fixture(scope="module")
def judge():
    need("chromium")
    need((MODULES / "wgsl_reflect").is_dir(), "`make packages`")
    from tests.oracle import wgsl

    yield wgsl
    wgsl.OPEN.close()
    wgsl.page.cache_clear()


@cache
def naga():
    import wgpu

    return wgpu.gpu.request_adapter_sync().request_device_sync()


def ported(path, **given):
    (only,) = port(path, target="wgsl", verify=False, **given)
    return only


def text_of(source, **given):
    write({"a.frag": source})
    text = ported("a.frag", **given).text
    naga().create_shader_module(code=text)
    return text


def chain(links):
    return " else ".join(
        f"if (gl_FragCoord.x < {at}.) gl_FragColor.r = {at}. / 99.;" for at in range(links)
    )


def judged(judge, path):
    path, text = Path(path), ported(path).text
    naga().create_shader_module(code=text)
    vertex = read(path.with_suffix(".vert")) if path.with_suffix(".vert").exists() else None
    return judge.judge_wgsl(vertex, read(path), text)


@pytest.mark.parametrize("path", sorted(PORT_CASES.glob("*.frag")), ids=lambda path: path.stem)
def test_each_port_case_draws_the_same_in_chromium(judge, path):
    assert judged(judge, path)[:2] == ("ok", "")


@pytest.mark.parametrize("name", [each for each in CASES if each.endswith(".frag")])
def test_what_wgsl_lacks_draws_the_same_in_chromium(judge, name):
    write(CASES)
    assert judged(judge, name) == ("ok", "", False)


@pytest.mark.parametrize(
    ("lowering", "name"),
    [
        (parameters.zero_unset_values, "out-parameters"),
        (parameters.copy_assigned_parameters, "out-parameters"),
        (constants.avoid_constant_errors, "constants"),
        (control_flow.complete_returns, "missing-returns"),
    ],
)
def test_the_judge_sees_a_lowering_that_is_dropped(judge, monkeypatch, lowering, name):
    monkeypatch.setattr(module, "LOWERINGS", [each for each in plan.LOWERINGS if each != lowering])
    write(CASES)
    verdict = judge.judge_wgsl(None, CASES[f"{name}.frag"], ported(f"{name}.frag").text)
    assert verdict.status in ("picture differs", "does not compile")


def test_a_chain_that_is_nearly_too_long_is_ported(judge):
    write({"a.frag": fragment(chain(124))})
    assert judged(judge, "a.frag") == ("ok", "", False)


def test_with_draw_buffers_the_one_colour_goes_to_each():
    write(CASES)
    outputs = ported("one-colour-for-every-buffer.frag").interface.outputs
    assert [each.location for each in outputs] == list(range(8))


def test_every_comment_name_and_for_loop_survives(judge):
    write(CASES)
    for name in ("comments.frag", "loops.frag", "out-parameters.frag"):
        shares = judge.readability(CASES[name], ported(name).text)
        assert [shares[key] for key in ("comments", "names", "for_loops")] == [1, 1, 1]


@pytest.mark.parametrize(
    ("top", "body", "wanted"),
    [
        ("#define GAIN 0.5 // of 1", "x *= GAIN;", "const GAIN: f32 = 0.5; // of 1"),
        ("#define SPARE -2", "", "const SPARE: i32 = -2;"),
        ("#define twice(a) (2.0 * (a))", "x = twice(x);", "fn twice(a: f32) -> f32 {"),
        ("#define SUM x + 1.0", "x = 2.0 * SUM;", "x = 2.0 * x + 1.0;"),
        ("", "float once = x; x += once;", "let once = x;"),
        ("", "float late; x += 1.0; late = x; x = late;", "let late = x;"),
        ("float gain = 0.5;", "x *= gain;", "const gain: f32 = 0.5;"),
        ("float f(float a) { return a; } float f(vec2 a) { return a.x; }", "", "fn f_vec2f("),
        ("void up(inout float a) { a++; }", "up(x);", "x = up(x);"),
        ("bool up(inout float a) { return a++ > 0.0; }", "up(x);", "up(&x);"),
        ("", "float old = x++; x += old;", "let old = x;\n    x += 1.0;"),
        ("", "float position = x; x += position;", "let position = x;"),
        ("", "p.yz = p.xx;", "p = vec3f(p.x, p.xx);"),
        ("", "p.xz *= 2.0;", "p = vec3f(p.xz * 2.0, p.y).xzy;"),
        ("", "x = x > 1.0 ? 0.5 : x;", "x = select(x, 0.5, x > 1.0);"),
        ("", "for (float i = 0.0; i < 3.0; i++) x += i;", "i < 3.0; i += 1.0) { x += i; }"),
        ("", "x += 1.0;\n\n\n// why\nx += 2.0;", "x += 1.0;\n\n    // why\n    x += 2.0;"),
    ],
)
def test_it_reads_as_its_author_would_write_it(top, body, wanted):
    start, end = "vec3 p = gl_FragCoord.xyz;\nfloat x = p.x;\n", "\ngl_FragColor = vec4(p, x);"
    assert wanted in text_of(fragment(start + body + end, top))


def test_a_helper_is_written_once_and_only_if_it_is_used():
    assert "mod" not in text_of(GOOD)
    body = "gl_FragColor = vec4(mod(gl_FragCoord.x, 2.0) + mod(gl_FragCoord.y, 3.0));"
    assert re.findall(r"fn (mod\w*)", text_of(fragment(body))) == ["mod_f32"]


def test_the_port_is_for_the_given_defines_and_names_what_it_left_out():
    write({"a.frag": fragment("#ifdef RED\ngl_FragColor.r = 0.25;\n#else\ndiscard;\n#endif")})
    plain, red = (
        run_here("port", "a.frag", "--target", "wgsl", "--no-verify", *flags)
        for flags in ([], ["-D", "RED"])
    )
    assert "discard" in plain.out and "0.25" not in plain.out
    assert "left out `#ifdef RED` (a.frag:4)" in plain.err
    assert "0.25" in red.out and "// Left out: the `#else` of `#ifdef RED`" in red.out


@pytest.mark.parametrize(
    "saved",
    [lambda t: "\ufeff" + t, lambda t: t.replace("\n", "\r\n"), lambda t: t.replace("\n", "\r")],
)
def test_a_file_as_people_save_it_gives_the_same_module(saved):
    assert text_of(saved(CASES["comments.frag"])) == text_of(CASES["comments.frag"])


def test_a_comment_cannot_become_code():
    assert "\u2028" not in text_of(fragment("// a\u2028discard;\v\x85 b"))


def test_a_host_and_an_include_are_written_out():
    write({"lib.glsl": "// Half of it.\nvec2 halved(vec2 p) { return p * 0.5; }\n"})
    body = "void mainImage(out vec4 c, vec2 p) { c = vec4(halved(p) / iResolution.xy, 0, 1); }"
    text = text_of(f'#include "lib.glsl"\n{body}')
    assert all(each in text for each in ("// Half of it.", "iResolution: vec3f", "@fragment"))
    assert "iMouse" not in text


def test_the_stages_share_what_they_have_in_common():
    both = "uniform float gain;\n// Shared.\nfloat twice(float x) { return 2.0 * x * gain; }\n"
    own = "float own() { return %s; }\n"
    vertex = both + own % "1.0" + VERTEX.replace("= point", "= point * twice(own())")
    write(
        {
            "a.vert": vertex,
            "a.frag": fragment("gl_FragColor = vec4(twice(own()));", both + own % "2.0"),
        }
    )
    only = ported("a.frag")
    assert re.findall(r"fn (\w+)", only.text) == [
        "twice",
        "own",
        "vertex_main",
        "own_fragment",
        "fragment_main",
    ]
    assert (only.text.count("// Shared."), only.stage) == (1, "vertex+fragment")


def test_the_stated_offsets_are_those_that_reflection_finds(judge):
    write(CASES)
    only = ported("uniform-types.frag")
    found = judge.page().evaluate(
        """async (code) => {
          const { WgslReflect } = await import("./wgsl_reflect.js"), found = {};
          const walk = (type, name, at) => type.isStruct
            ? type.members.forEach((m) => walk(m.type, `${name}.${m.name}`, at + m.offset))
            : type.format?.isStruct
            ? [...Array(type.count).keys()].forEach(
              (i) => walk(type.format, `${name}[${i}]`, at + i * type.stride))
            : found[name.slice(1)] = [at, type.stride ?? 0];
          const [buffer] = new WgslReflect(code).uniforms;
          walk(buffer.type, "", 0);
          return [buffer.size, found];
        }""",
        only.text,
    )
    (buffer,) = only.interface.bindings
    assert [buffer.size, {m.name: [m.offset, m.stride] for m in buffer.members}] == found


def test_json_has_the_interface_and_the_new_names():
    top = (
        "uniform float target, target_height;\nuniform sampler2D image, spare;\nvarying vec2 a, b;"
    )
    write({"a.frag": fragment("gl_FragColor = texture2D(image, b) * target * gl_FragCoord;", top)})
    (result,) = run_here(
        "port", "a.frag", "--target", "wgsl", "--no-verify", "--format", "json"
    ).json
    interface = result["shaders"][0]["interface"]
    assert interface == asdict(ported("a.frag").interface)
    assert result["renames"] == [{"kind": "uniform", "old": "target", "new": "target_"}]
    assert [(each["binding"], each["name"], each["stages"]) for each in interface["bindings"]] == [
        (0, "uniforms", ["fragment"]),
        (1, "image", ["fragment"]),
        (2, "image_sampler", ["fragment"]),
        (3, "spare", []),
        (4, "spare_sampler", []),
    ]
    members = [(each["name"], each["original"]) for each in interface["bindings"][0]["members"]]
    assert members[1:] == [("target_height", "target_height"), ("target_height_", "")]
    assert [(each["name"], each["location"]) for each in interface["varyings"]] == [("b", 1)]


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("a.vert", VERTEX.replace("}", "gl_PointSize = 2.0;\n}"), r"no point sizes \(a.vert:4\)"),
        ("a.frag", fragment("gl_FragColor.xy = gl_PointCoord;"), r"gl_PointCoord` \(a.frag:4\)"),
        (
            "a.frag",
            "#version 330\nuniform sampler1D line;\nvoid main() {}",
            r"sampler1D \(a.frag:2\)",
        ),
        (
            "a.frag",
            ES_300 + "uniform highp sampler2DShadow s;\n"
            "void main() { colour.r = textureLod(s, vec3(0), 1.0); }",
            r"the level in this `textureLod` \(a.frag:5\)",
        ),
        pytest.param(
            "a.frag", fragment(chain(126)), r"`else if` chain .* \(a.frag:4\)", id="chain"
        ),
        ("a.frag", ES_300 + "uniform mat3x2 m[2];\nvoid main() {}", r"of mat3x2 \(a.frag:4\)"),
    ],
)
def test_what_webgpu_lacks_is_refused_at_its_line(name, text, said):
    write({name: text})
    with pytest.raises(ShaderError, match=said):
        ported(name)


def test_a_module_goes_to_a_file_of_its_own_and_never_replaces_its_original():
    write({"a.frag": GOOD})
    flags = "port", "a.frag", "--target", "wgsl", "--no-verify"
    assert [run_here(*flags, "-o", each).code for each in ("out", "b.wgsl")] == [0, 0]
    assert read("out/a.wgsl") == read("b.wgsl") == ported("a.frag").text
    assert run_here(*flags, "-o", "out", "--check").code == 0
    assert (run_here(*flags, "--in-place").code, read("a.frag")) == (2, GOOD)
    with pytest.raises(ConfigError, match="stands alone"):
        ported("a.frag", keep_host=True)
