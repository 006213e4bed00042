"""The hosts of the big engines, on small stand-ins for their packages."""

import json

import pytest

from shadertool import check, port
from shadertool.errors import ConfigError, ShaderError
from shadertool.hosts.options import Options
from shadertool.project.loading import load
from shadertool.source.files import Workspace
from tests.support import errors, places, run_here, write

PIXI_8 = "in vec2 v;\nout vec4 finalColor;\nuniform sampler2D t;\nvoid main() {\n%s\n}"
BUILTIN = "Source/Shaders/Builtin/Functions/"
CESIUM = {
    BUILTIN + "grey.glsl": "float czm_grey(vec3 c) { return dot(c, czm_weights); }",
    BUILTIN + "cast.glsl": "czm_ray czm_cast(vec3 at) { return czm_ray(at); }",
    BUILTIN + "ray.glsl": "struct czm_ray { vec3 origin; };",
    BUILTIN + "depth.glsl": "#ifdef LOG\nfloat czm_depth;\n#else\nvec2 czm_depth;\n#endif",
}


def install(name, version, files=None):
    write({"package.json": json.dumps({"name": "app", "dependencies": {name: version}})})
    write({f"node_modules/{name}/package.json": json.dumps({"name": name, "version": version})})
    write({f"node_modules/{name}/{path}": text for path, text in (files or {}).items()})


def host_of(path):
    return load(path, Workspace(), Options()).shaders[-1].host.title


def rules(body, top=""):
    write({"a.frag": f"{top}\nvoid main() {{\n{body}\n}}"})
    return [rule for _, _, rule in places("a.frag")]


def test_pixi_8_compiles_as_es_100_unless_the_shader_says_otherwise():
    install("pixi.js", "8.1.0")
    write({"a.frag": PIXI_8 % "vec4 sample = texture(t, v); finalColor = sample;"})
    assert (host_of("a.frag"), check("a.frag")) == ("PixiJS", [])
    newer = PIXI_8 % "finalColor = vec4(textureSize(t, 0).x);"
    write({"a.frag": newer, "b.frag": "#version 300 es\n" + newer})
    assert places() == [("a.frag", 5, "newer-glsl")]


def test_a_port_for_pixi_8_keeps_its_output():
    install("pixi.js", "8.1.0")
    write({"a.frag": PIXI_8 % "finalColor = texture(t, v);"})
    (ported,) = port("a.frag", target="300es", verify=False)
    assert "out vec4 finalColor;" in ported.text and "varying" not in ported.text


def test_an_engine_that_only_came_with_another_package_is_no_host():
    install("three", "0.188.0")
    write({"a.js": "f(`uniform lowp vec4 sample; void main() { gl_FragColor = sample; }`)"})
    assert host_of("a.js") == "three.js"
    write({"package.json": '{"name": "app", "dependencies": {"globe": "1"}}'})
    assert (host_of("a.js"), places()) == ("WebGL", [])


@pytest.mark.parametrize(
    ("script", "title"),
    [
        ("new THREE.ShaderMaterial({ fragmentShader: %s })", "three.js"),
        ("new BABYLON.ShaderMaterial({ fragmentShader: %s })", "Babylon.js"),
        ("new pc.ShaderMaterial({ fragmentShader: %s })", "PlayCanvas"),
        ("new PIXI.Filter(null, %s)", "PixiJS"),
        ("new Cesium.PostProcessStage({ fragmentShader: %s })", "Cesium"),
        ("import { Layer } from '@deck.gl/core'; const fs = %s", "deck.gl"),
    ],
)
def test_a_script_shows_its_engine(script, title):
    write({"a.js": script % "`uniform float a; void main() { gl_FragColor = vec4(a); }`"})
    assert (host_of("a.js"), places()) == (title, [])


def test_babylons_chunks_come_from_the_package():
    chunk = "const shader = `vec3 toGamma(vec3 c) { return c; }`;\nStore.helpers = shader;"
    install("@babylonjs/core", "9.0.0", {"Shaders/ShadersInclude/helpers.js": chunk})
    top = "#extension GL_OES_standard_derivatives : enable\n#include<helpers>"
    assert rules("gl_FragColor = vec4(toGamma(vec3(1.0)), 1.0);", top) == []
    assert rules("gl_FragColor = toGamma(vec3(1.0));", top) == ["type-mismatch"]
    assert rules("gl_FragColor = light0;", "#include<helpers>[0..lights]") == []


def test_playcanvas_has_its_own_spellings_and_outputs_of_any_type():
    install("playcanvas", "2.5.0")
    top = '#include "gammaPS"\nuniform sampler2D t;\n#if MODE == FAST\n#endif'
    assert rules("gl_FragColor = texture2DLod(t, vec2(0.5), 1.0);", top) == []
    assert rules("gl_FragColor = uvec4(1u);") == []
    assert rules("gl_FragColor = vec3(1.0);") == ["type-mismatch"]


def test_cesiums_names_are_typed_by_the_installed_version():
    wrong = "out_FragColor = czm_grey(czm_lightColor);"
    assert rules(wrong) == []
    assert rules("out_FragColor = czm_lightColor;") == ["type-mismatch"]
    install("@cesium/engine", "24.0.0", CESIUM)
    assert rules(wrong) == ["type-mismatch"]
    assert rules("float a = czm_cast(vec3(1.0)).origin;") == ["type-mismatch"]
    assert rules("vec2 a = czm_depth; float b = czm_depth;") == []
    assert rules("float a = czm_gery(vec3(1.0));") == ["undeclared-name"]


def test_the_cache_knows_of_an_engines_files_and_version():
    install("@cesium/engine", "24.0.0", CESIUM)
    write({"a.frag": "void main() { out_FragColor = vec4(1.0, 1.0, 1.0, czm_grey(vec3(1.0))); }"})
    assert run_here("check").code == 0
    install("@cesium/engine", "24.0.0", {BUILTIN + "grey.glsl": "float czm_grey() { return 0.5; }"})
    assert run_here("check").code == 1
    write({"a.frag": "void main() { gl_FragColor = vec4(luminance(cameraPosition)); }"})
    for version, code in (("0.188.0", 0), ("0.162.0", 1)):
        install("three", version)
        assert run_here("check").code == code
    assert errors("a.frag")[0].hint == "three.js declares it only from 0.167"


def test_a_shader_that_calls_an_engines_library_is_not_drawn_with_stubs():
    install("@cesium/engine", "24.0.0", CESIUM)
    write({"a.frag": "void main() {\nout_FragColor = vec4(czm_grey(vec3(1.0))); }"})
    assert run_here("check").err == "Checked 1 shader: no faults.\n"
    with pytest.raises(ShaderError, match=r"a\.frag:2: it calls functions that Cesium adds"):
        port("a.frag", target="330", verify=False)


def test_maplibres_pragmas_declare_their_properties():
    install("maplibre-gl", "6.0.0")
    top = "#pragma maplibre: define lowp float opacity"
    start = "#pragma maplibre: initialize lowp float opacity\n"
    assert rules(start + "fragColor = vec4(opacity);", top) == []
    assert rules(start + "fragColor = opacity;", top) == ["type-mismatch"]
    assert rules(start + "fragColor = vec4(opacty);", top) == ["undeclared-name"]


def test_decks_modules_and_hooks():
    body = "c = texture(t, geometry.uv); DECKGL_FILTER_COLOR(c, geometry);"
    top = "#version 300 es\nuniform sampler2D t; out vec4 c;"
    assert rules(body, top) == []
    assert rules(body + "c = 1.0;", top) == ["type-mismatch"]


def test_a_stage_with_no_word_of_its_own_is_known_by_its_pair():
    top = "#version 300 es\\nprecision highp float;"
    vertex, other = (
        "void main() { gl_Position = vec4(1.0); }",
        "out vec4 c; void main() { c += 1.0; }",
    )
    write({"a.js": f"const one = '{top}{vertex}', two = '{top}{other}';\nnew Program(one, two);"})
    assert places() == []
    assert [each.stage for each in load("a.js", Workspace(), Options()).shaders] == [
        "vertex",
        "fragment",
    ]


def test_a_part_of_either_stage_may_write_its_varyings():
    install("three", "0.188.0")
    write({"a.js": "f(/* glsl */ `varying vec2 v;\nvoid pass() { v = vec2(1.0); }`)"})
    assert places() == []


def test_a_function_that_was_copied_from_an_engine_is_no_sign_of_it():
    copied = "precision highp float;\nfloat czm_grey(vec3 c) { return c.g; }"
    assert rules("gl_FragColor = vec4(czm_grey(vec3(1.0)));", copied) == []
    assert host_of("a.frag") == "WebGL"


def test_a_macro_in_a_branch_that_is_off_does_not_take_a_hosts_uniform_away():
    top = "#ifdef STANDALONE\n#define iResolution vec3(1.0)\n#endif\n"
    write({"a.glsl": top + "void mainImage(out vec4 c, vec2 at) { c = iResolution.xyzx; }"})
    assert places() == []


def test_p5s_hooks():
    top = "IN vec2 v; uniform sampler2D t;"
    assert rules("OUT_COLOR = HOOK_getFinalColor(getTexture(t, v));", top) == []
    assert rules("HOOK_beforeFragment(); OUT_COLOR = v;", top) == ["type-mismatch"]


def test_isf_inputs_have_their_types():
    header = '/*{ "INPUTS": [{"NAME": "tint", "TYPE": "color"}, {"NAME": "a", "TYPE": "image"}] }*/'
    assert rules("gl_FragColor = tint * IMG_THIS_PIXEL(a) * IMG_SIZE(a).x;", header) == []
    assert rules("float b = tint;", header) == ["type-mismatch"]


def test_three_compiles_as_es_300_from_r118_and_unrolls_loops():
    top = "uniform sampler2D maps[2];"
    body = "gl_FragColor += viewMatrix * texture2D( maps[ i ], vec2(0) );"
    loop = f"for ( int i = 0; i < 2; i ++ ) {{ {body} }}"
    install("three", "0.117.0")
    assert rules(loop, top) == []
    install("three", "0.118.0")
    assert rules(loop, top) == ["not-constant"]
    assert rules(f"#pragma unroll_loop_start\n{loop}\n#pragma unroll_loop_end", top) == []


def test_a_bad_pattern_in_a_host_file_is_named():
    write({"shadertool.toml": 'host = "a"\nhosts.a.rewrites = [{find = "(", put = ""}]'})
    with pytest.raises(ConfigError, match="`rewrites` has a bad pattern"):
        rules("")


def test_a_value_that_is_filled_in_does_not_hide_what_pixi_8_does():
    install("pixi.js", "8.1.0")
    shader = PIXI_8 % "vec4 sample = texture2D(t, v); gl_FragColor = sample * ${gain};"
    write({"a.js": f"export const fragment = `{shader}`;"})
    assert [each for each in check("a.js") if each.severity != "note"] == []


def test_a_lone_vertex_shader_for_pixi_8_may_be_in_either_dialect():
    install("pixi.js", "8.1.0")
    write({"a.vert": "in vec4 sample;\nvoid main() { gl_Position = sample; }"})
    write({"shadertool.toml": 'host = "pixi"\n'})
    assert (places(), "reserved-name" in {each.rule for each in check("a.vert")}) == ([], True)
    write({"a.frag": "#version 300 es\nvoid main() {}"})
    assert places() == [("a.vert", 1, "reserved-name")]


@pytest.mark.parametrize("depth", ["", "const in float depth, "])
def test_an_effect_for_postprocessing_is_not_taken_for_shadertoy(depth):
    head = f"void mainImage(const in vec4 c, const in vec2 uv, {depth}out vec4 result)"
    effect = (
        "varying vec2 shift;\n" + head + " {\nresult = texture2D(inputBuffer, uv + shift%s);\n}"
    )
    write({"a.frag": effect % " * time"})
    assert [each for each in check("a.frag") if each.severity != "note"] == []
    write({"a.frag": effect % " * iTime"})
    assert places() == [("a.frag", 3, "undeclared-name")]


def test_pixi_8_does_not_set_the_inputs_of_version_7():
    shader = (
        "uniform sampler2D uSampler; void main() { gl_FragColor = texture2D(uSampler, vec2(0.0)); }"
    )
    for version, more, count in (
        ("7.4.0", "", 0),
        ("8.1.0", "", 1),
        ("8.1.0", "f({ uSampler: a })", 0),
    ):
        install("pixi.js", version)
        write({"a.js": f"PIXI.Filter.from({{ gl: {{ fragment: `{shader}` }} }}); {more}"})
        assert [each.rule for each in check("a.js")] == ["unset-uniform"] * count


def test_a_page_that_compiles_its_own_shaders_is_not_p5():
    shader = "attribute vec4 aPosition; void main() { gl_Position = aPosition; }"
    write({"a.js": f"gl.shaderSource(s, `{shader}`);", "b.js": f"const vert = `{shader}`;"})
    assert (host_of("a.js"), host_of("b.js")) == ("WebGL", "p5.js")


def test_regl_has_the_extensions_that_it_is_asked_for():
    shader = "#extension GL_EXT_frag_depth : enable\nvoid main() { gl_FragDepthEXT = 0.5; }"
    for options, count in (
        ("", 1),
        ("{ optionalExtensions: ['ext_frag_depth'] }", 0),
        ("{ gl }", 0),
    ):
        write({"a.js": f"const regl = createRegl({options}); regl({{ frag: `{shader}` }});"})
        assert [each.rule for each in check("a.js")] == ["unrequested-extension"] * count


def test_cesium_declares_what_a_custom_shader_lists():
    head = "void fragmentMain(FragmentInput given, inout czm_modelMaterial material) {"
    text = head + "\nmaterial.diffuse = u_tint * v_height;\nmaterial.alpha = u_fade; }"
    lists = "uniforms: { u_tint: {} }, varyings: { v_height: a }"
    write({"a.js": f"new Cesium.CustomShader({{ {lists}, fragmentShaderText: `{text}` }});"})
    assert places() == [("a.js", 3, "undeclared-name")]


@pytest.mark.parametrize(
    ("context", "storage", "extension"),
    [
        ("webgl2", "texStorage2D(gl.TEXTURE_2D, 1, gl.RG16F, 4, 4)", "EXT_color_buffer_half_float"),
        (
            "webgl",
            "texImage2D(0, 0, gl.RGBA, 4, 4, 0, gl.RGBA, gl.FLOAT, null)",
            "OES_texture_float",
        ),
    ],
)
def test_a_float_target_needs_its_extension(context, storage, extension):
    script = f"""const gl = canvas.getContext("{context}"), texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture); gl.{storage};
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);"""
    write({"a.js": script, "b.js": f"{script} gl.getExtension('{extension}');"})
    assert [(each.path, each.rule) for each in check(".")] == [("a.js", "unrequested-extension")]


def test_postprocessing_renames_a_uniform_that_is_a_reserved_word():
    effect = "uniform bool active; void mainUv(inout vec2 uv) { if (active) uv *= 0.5; }"
    script = "import { Effect } from 'postprocessing'; new Effect('a', `%s`, { uniforms: %s });"
    write({"a.js": script % (effect, "new Map([['active', new Uniform(true)]])")})
    assert places() == []
    write({"a.js": script % (effect, "new Map([])")})
    assert [rule for _, _, rule in places()] == ["reserved-name"]
