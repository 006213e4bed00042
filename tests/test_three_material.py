"""`port --target three`, against the real three.js in Chromium."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from shadertool import check, port, render
from shadertool.errors import ShaderError
from tests.support import read, run_here, write
from tests.test_three_prefix import compiled
from tests.three_plane import TEXELS, on_a_plane

SIZE = (60, 34)
TOY = """// `luminance` is ${three}'s, and so is \\n
/*
#include <nothing>
*/
#define NUM_POINT_LIGHTS_USED 3
#define saturate(x) clamp(x, 0.1, 0.9)
#define a 0.25
const float cameraPosition = 0.5;
float luminance(vec3 c) { return c.g; }
void mainImage(out vec4 colour, vec2 place) {
    vec2 p = gl_FragCoord.xy / iResolution.xy;
    float viewMatrix = float((int(place.x + place.y) ^ NUM_POINT_LIGHTS_USED) & 1);
    colour = vec4(saturate(p.x), luminance(p.xyy) * cameraPosition, viewMatrix * a * iTime, 0);
#ifdef OPAQUE
    colour = vec4(1);
#endif
}
"""
SANDBOX = """#extension GL_OES_standard_derivatives : enable
precision mediump float;
uniform float time;
uniform vec2 mouse, resolution;
varying vec2 surfacePosition;
float smooth = time / 4.0;
void main() { gl_FragColor = vec4(surfacePosition + 0.5, smooth * gl_FragCoord.x / 60.0, 0.0); }
"""
CANVAS = """precision mediump float;
uniform sampler2D u_tex0;
uniform vec2 u_tex0Resolution;
uniform float position, sample;
varying vec2 v_texcoord;
void main() {
    gl_FragColor = texture2D(u_tex0, v_texcoord * 0.5) * position * sample;
    gl_FragColor.b = gl_FragCoord.y / u_tex0Resolution.x / 5.0;
}
"""
CLASSIC = (
    "void main() { gl_FragColor = vec4(gl_FragCoord.xy / iResolution.xy, iGlobalTime / 4.0, 1.0); }"
)
SITES = {
    "Shadertoy": (TOY, {"iResolution": [*SIZE, 1], "iTime": 2}, {}),
    "old Shadertoy": (CLASSIC, {"iResolution": [*SIZE, 1], "iTime": 2}, {}),
    "GLSL Sandbox": (SANDBOX, {"resolution": SIZE, "time": 2}, {}),
    "glslCanvas": (
        CANVAS,
        {"u_resolution": SIZE, "u_time": 2, "u_tex0": "texture", "position": 0.5, "sample": 1.5},
        {"textures": {"u_tex0": "texels.png"}, "uniforms": {"position": 0.5, "sample": 1.5}},
    ),
}


def module_of(source):
    write({"toy.frag": source})
    (module,) = port("toy.frag", target="three")
    assert module.verdict == "identical"
    return module.text


def assert_like_render(drawn, **scene):
    expected = render("toy.frag", size=SIZE, time=2, **scene)
    assert expected.std() > 20
    assert np.abs(drawn[..., :3] - expected).max() <= 2
    assert (drawn[..., 3] == 255).all()


@pytest.mark.parametrize("version", ["0.162", "0.188"])
@pytest.mark.parametrize("site", SITES)
def test_a_plane_shows_what_render_draws(browser, site, version):
    source, values, scene = SITES[site]
    Image.fromarray(TEXELS).save("texels.png")
    assert_like_render(on_a_plane(browser, module_of(source), SIZE, values, version), **scene)


def test_tone_mapping_leaves_the_colours_alone_and_the_picture_follows_the_uv(browser):
    set_up = "renderer.toneMapping = THREE.ACESFilmicToneMapping; mesh.rotation.z = Math.PI;"
    drawn = on_a_plane(browser, module_of(TOY), SIZE, SITES["Shadertoy"][1], set_up=set_up)
    assert_like_render(drawn[::-1, ::-1])


@pytest.mark.parametrize("version", ["0.162", "0.188"])
def test_every_name_that_three_declares_can_be_the_toys_own(browser, version):
    (_, _), (prefix, _) = compiled(
        browser, version, "void main() { 0.125; }", "void main() { 0.125; }"
    )
    declared = r"(?m)^\s*(?:#define|uniform \w+|const \w+|vec[34]|float) (\w+)"
    names = {name for name in re.findall(declared, prefix) if not name.startswith("gl_")} - {
        "varying"
    }
    assert {"viewMatrix", "linearToOutputTexel", "SHADER_NAME"} <= names
    top = "".join(f"const float {name} = 0.0;\n" for name in names)
    body = f"colour = vec4(place / iResolution.xy, {' + '.join(names)}, 1);"
    module = module_of(f"{top}void mainImage(out vec4 colour, vec2 place) {{ {body} }}")
    assert_like_render(on_a_plane(browser, module, SIZE, {"iResolution": [*SIZE, 1]}, version))


def test_the_command_writes_a_module_that_check_accepts():
    write({"toys/wave.glsl": TOY.replace("\n", "\r\n")})
    assert run_here("port", "toys", "--target", "three", "-o", "out").code == 0
    assert run_here("port", "toys/wave.glsl", "--target", "three", "-o", "one.js").code == 0
    assert read("out/wave.js") == read("one.js")
    assert "float viewMatrix =" in read("one.js")  # a local may hide the name
    assert [each for each in check("out") if each.severity == "error"] == []
    assert run_here("port", "toys", "--target", "three", "--in-place").code == 2


def export(*tabs):
    code = "void mainImage(out vec4 c, vec2 p) { c = p.xyxy / 99.0; }"
    passes = [
        {
            "name": name,
            "type": name.split()[0].lower(),
            "code": code,
            "inputs": [],
            "outputs": [{"id": name, "channel": 0}],
        }
        for name in tabs
    ]
    return json.dumps({"info": {"name": "toy"}, "renderpass": passes})


def test_an_export_of_one_pass_becomes_a_module():
    write({"toy.json": export("Image")})
    assert run_here("port", "toy.json", "--target", "three", "-o", "out").code == 0
    assert [each.name for each in Path("out").iterdir()] == ["toy.js"]


REFUSED = {
    "several passes": {"a.json": export("Image", "Buffer A")},
    "reads its last frame": {
        "a.frag": SANDBOX.replace(
            "void main() {",
            "uniform sampler2D backbuffer;\nvoid main() { texture2D(backbuffer, mouse);",
        )
    },
    "varying `vShine`": {"a.frag": CANVAS.replace("v_texcoord", "vShine")},
    "no vertex shader": {"a.vert": "void main() { gl_Position = vec4(1.0); }"},
}


@pytest.mark.parametrize("reason", REFUSED)
def test_what_a_material_cannot_draw_is_refused(reason):
    write(REFUSED[reason])
    with pytest.raises(ShaderError, match=reason):
        port(".", target="three", verify=False)
