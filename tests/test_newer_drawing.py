"""What GLSL ES 3.00 and 3.30 add to drawing: samplers, blocks, and inputs that are not floats."""

import numpy as np
import pytest
from PIL import Image

from shadertool import render
from tests.support import write

VERSIONS = ["300 es", "330 core"]


def colour(top, value, version="300 es", **scene):
    source = f"#version {version}\nprecision highp float; precision highp int;\n{top}\n"
    source += f"out vec4 colour;\nvoid main() {{ colour = vec4({value}, 1); }}\n"
    return render("a.frag", source=source, size=(1, 1), **scene)[0, 0].tolist()


@pytest.fixture
def layers():
    for number in range(3):
        Image.new("RGB", (2, 2), (51 * (number + 1), 7, 0)).save(f"{number}.png")
    return [f"{number}.png" for number in range(3)]


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("sampler3D", "texture(t, vec3(0.5)).rgb"),
        ("sampler2DArray", "texture(t, vec3(0.5, 0.5, 1)).rgb"),
        ("usampler3D", "vec3(texelFetch(t, ivec3(0, 0, 1), 0)) / 255.0"),
        ("isampler2DArray", "vec3(texture(t, vec3(0.5, 0.5, 1))) / 255.0"),
    ],
)
def test_layers(layers, version, kind, value):
    given = {"t": {"layers": layers}}
    assert colour(f"uniform highp {kind} t;", value, version, textures=given) == [102, 7, 0]


@pytest.mark.parametrize(
    ("kind", "at"),
    [
        ("sampler2DShadow", "vec3(0.5, 0.5, {})"),
        ("samplerCubeShadow", "vec4(1, 0, 0, {})"),
        ("sampler2DArrayShadow", "vec4(0.5, 0.5, 0, {})"),
    ],
)
def test_a_shadow_sampler_compares_with_the_red_channel(kind, at):
    value = f"texture(t, {at.format(0.3)}), texture(t, {at.format(0.5)}), 0"
    given = {"t": {"colour": [0.4, 0, 0]}}
    assert colour(f"uniform highp {kind} t;", value, textures=given) == [255, 0, 0]


def test_samplers_of_all_kinds_get_patterns_together():
    lookups = {
        "usampler2D": "vec2(0.3)",
        "isamplerCube": "vec3(1)",
        "sampler3D": "vec3(0.3)",
        "sampler1D": "0.3",
        "sampler1DArray": "vec2(0.3)",
        "sampler2DRect": "vec2(3)",
    }
    top = "".join(f"uniform {kind} t{kind};" for kind in lookups)
    are_set = " && ".join(f"float(texture(t{kind}, {at}).r) > 0" for kind, at in lookups.items())
    assert colour(top, f"vec3({are_set})", "330 core") == [255] * 3


def test_arrays_of_floats_and_integers_as_textures():
    np.save("f.npy", np.full((2, 2), -3.5, "f4"))
    np.save("u.npy", np.full((2, 2, 2), 4_000_000_000, "u4"))
    top = "uniform sampler2D f; uniform highp usampler2D u;"
    value = "texture(f, vec2(0)).r == -3.5, texture(u, vec2(0)).g == 4000000000u, 0"
    assert colour(top, value, textures={"f": "f.npy", "u": "u.npy"}) == [255, 255, 0]


def test_wrapping_by_axis():
    Image.fromarray(np.array([[0, 60], [120, 180]], np.uint8)).save("t.png")
    given = {"file": "t.png", "wrap": ["mirror", "repeat"], "filter": "nearest", "flip": False}
    assert (
        colour("uniform sampler2D t;", "texture(t, vec2(1.2)).rgb", textures={"t": given})[0] == 60
    )


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("layout", ["std140", "std140, row_major"])
@pytest.mark.parametrize(("instance", "key"), [("", ""), ("light", "light"), ("light", "Light")])
def test_a_block_gets_the_scenes_values(version, layout, instance, key):
    top = "struct S { bool on; vec2 v; };"
    top += f"layout({layout}) uniform Light {{ float f[2]; mat2x3 m; S s; uint u; }} {instance};"
    own = f"{instance}." if instance else ""
    value = f"{own}f[1] * float({own}u), {own}m[1][0], {own}s.on ? {own}s.v.y : 0.0"
    given = {"f": [9, 0.1], "m": [9, 9, 9, 0.4, 9, 9], "s": {"on": True, "v": [9, 0.6]}, "u": 2}
    assert colour(top, value, version, uniforms={key: given} if key else given) == [51, 102, 153]


def test_members_of_a_block_are_known_by_their_names_too():
    top = "uniform Frame { vec2 resolution; float time; } frame;"
    assert colour(top, "frame.resolution, frame.time", time=0.2) == [255, 255, 51]


def test_unsigned_and_non_square_uniforms():
    value = "u.y == 4294967295u, m[2].y, 0"
    given = {"u": [0, 2**32 - 1], "m": [0, 0, 0, 0, 0, 0.4]}
    assert colour("uniform uvec2 u; uniform mat3x2 m;", value, uniforms=given) == [255, 102, 0]


@pytest.mark.parametrize("version", VERSIONS)
def test_a_lone_stage_is_drawn_whatever_it_passes(version):
    passed = "struct S { vec2 a; float b; }; flat IO uvec2 id; flat IO int kind[2]; IO S s;"
    passed += "centroid IO mat2x3 m; flat IO vec2 cell;"
    value = "s.b, m[1].y, cell.x + float(int(id.x) + kind[1])"
    assert colour(passed.replace("IO", "in"), value, version)[0] > 0
    vertex = f"#version {version}\nin vec4 position;\n{passed.replace('IO', 'out')}\n"
    vertex += "void main() { gl_Position = position; id = uvec2(1); kind = int[2](1, %d);"
    vertex += " s = S(position.xy, 1.0); m = mat2x3(1); cell = vec2(0); }"
    one, other = (render("a.vert", source=vertex % kind, size=(2, 2)) for kind in (1, 2))
    assert (one != other).any()


@pytest.mark.parametrize(("instance", "own"), [("", ""), ("data", "data.")])
def test_a_block_of_inputs(instance, own):
    top = f"in Data {{ vec2 uv; flat int id; }} {instance};"
    assert colour(top, f"{own}uv, {own}id", "330 core")[:2] == [128, 128]


def test_integer_outputs_and_targets():
    head = "#version 300 es\nprecision highp int;\nuniform highp usampler2D t;\nout uvec4 o;\n"
    write({"sum.frag": head + "void main() { o = texelFetch(t, ivec2(0), 0) + 1000u; }"})
    write({"a.frag": head + "void main() { o = texelFetch(t, ivec2(0), 0) / 100u; }"})
    write({"a.toml": 'textures.t.target = "sum"\npasses.sum.file = "sum.frag"'})
    assert render("a.frag", size=(1, 1), steps=3).tolist() == [[[30] * 3]]


@pytest.mark.parametrize(
    "outputs", ["out vec4 a;", "out vec3 a;", "layout(location = 0) out vec4 a;"]
)
def test_a_shader_that_nothing_marks_as_a_fragment_shader(outputs):
    source = f"#version 300 es\nprecision highp float;\n{outputs}\nvoid main() {{ a.r = 0.2; }}"
    assert render("a.glsl", source=source, size=(1, 1))[0, 0, 0] == 51
