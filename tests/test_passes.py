"""Scenes with passes, steps and feedback, from a scene file or from the shader's own format."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from shadertool import ConfigError, ShaderError, render
from tests.support import GOOD, TYPO, fragment, run, write

READ = "uniform sampler2D a, b; uniform vec2 resolution;"
AT = "gl_FragCoord.xy / resolution"
ADD = fragment(f"gl_FragColor = texture2D(a, {AT}) + 0.75;", READ)
SHOW = fragment(
    f"gl_FragColor = vec4(texture2D(a, {AT}).r, texture2D(b, {AT}).r, 0, 5) / 5.0;", READ
)
COUNTING = 'textures.a = { target = "sum" }\ntextures.b = { colour = "#000" }\n'
COUNTING += '[passes.sum]\nfile = "add.frag"\n'


def pixel(path, **scene):
    return render(path, size=(4, 4), **scene)[1, 1].tolist()


@pytest.mark.parametrize(("format", "red"), [("float", 153), ("half", 153), ("8-bit", 51)])
def test_a_target_starts_at_zero_and_holds_what_its_format_can(format, red):
    write({"add.frag": ADD, "a.frag": SHOW, "a.toml": COUNTING + f'format = "{format}"'})
    assert pixel("a.frag", steps=4) == [red, 0, 0]


def test_a_pass_reads_this_frame_of_earlier_passes_and_the_last_frame_of_later_ones():
    copy = '[passes.{}]\nfile = "copy.frag"\n'
    scene = 'textures = { a = { target = "early" }, b = { target = "late" } }\n'
    scene += copy.format("early") + 'textures.a.target = "sum"\n'
    scene += '[passes.sum]\nfile = "add.frag"\ntextures.a.target = "sum"\n'
    scene += copy.format("late") + 'textures.a.target = "sum"\n'
    write(
        {"add.frag": ADD, "copy.frag": ADD.replace(" + 0.75", ""), "a.frag": SHOW, "a.toml": scene}
    )
    assert pixel("a.frag", steps=4) == [115, 153, 0]


@pytest.mark.parametrize(("setting", "seen"), [("scale = 0.5", [20, 10]), ('size = "7x3"', [7, 3])])
def test_a_pass_has_its_own_resolution(setting, seen):
    own = fragment("gl_FragColor = resolution.xyxy / 255.0;", READ)
    write({"own.frag": own, "a.frag": SHOW})
    write({"a.toml": f'show = "p"\n[passes.p]\nfile = "own.frag"\n{setting}'})
    picture = render("a.frag", size=(40, 20))
    assert (picture.shape, picture[0, 0, :2].tolist()) == ((20, 40, 3), seen)


@pytest.mark.parametrize(
    ("scene", "seen"),
    [
        ({}, [102, 102]),
        ({"steps": 1}, [0, 0]),
        ({"steps": 31}, [30, 30]),
        ({"steps": 31, "time": 1}, [30, 90]),
    ],
)
def test_steps_count_frames_from_zero_at_sixty_a_second(scene, seen):
    body = "gl_FragColor = vec4(frame, 60.0 * time, 0, 0) / 255.0;"
    write({"a.frag": fragment(body, "uniform int frame; uniform float time;")})
    assert pixel("a.frag", **scene)[:2] == seen


def test_a_pass_can_draw_over_what_its_target_held():
    dot = fragment("gl_FragColor = vec4(0.25, 0, 0, 1);")
    scene = COUNTING.replace("add", "dot") + 'blend = "additive"\nclear = false'
    write({"dot.frag": dot, "a.frag": SHOW, "a.toml": scene})
    assert pixel("a.frag", steps=8) == [102, 0, 0]


def test_a_case_changes_one_key_of_a_pass():
    cases = '[cases.deep]\n[cases.shallow]\npasses.sum.format = "8-bit"'
    write({"add.frag": ADD, "a.frag": SHOW, "a.toml": COUNTING + cases})
    assert [pixel("a.frag", steps=4, case=name)[0] for name in ("deep", "shallow")] == [153, 51]


def test_the_programs_of_one_script_as_passes():
    script = f"const sumShader = `{ADD}`;\nconst showShader = `{SHOW}`;"
    write(
        {"a.js": script, "a.toml": COUNTING.replace('file = "add.frag"', 'program = "sumShader"')}
    )
    assert pixel("a.js", steps=4) == [153, 0, 0]


@pytest.mark.parametrize("target", ["330", "300es"])
def test_every_pass_is_ported_for_a_target(target):
    write({"add.frag": ADD, "a.frag": SHOW, "a.toml": COUNTING})
    assert pixel("a.frag", steps=4, target=target) == [153, 0, 0]


def test_an_animation_carries_its_buffers_along():
    write({"add.frag": ADD.replace("0.75", "0.1"), "a.frag": SHOW, "a.toml": COUNTING})
    run("render", "a.frag", "--size=4x4", "--steps=10", "--frames=3", "--fps=6", "-o", "a.png")
    with Image.open("a.png") as image:
        reds = [frame.getpixel((0, 0))[0] for frame in ImageSequence.Iterator(image)]
    assert reds == [51, 102, 153]


def test_test_runs_the_whole_scene_and_not_a_pass_alone():
    scene = "allow-flat = true\nsteps = 3\n" + COUNTING
    write({"add.frag": ADD, "a.frag": SHOW, "a.toml": scene})
    assert (run("test", "--update").code, os.listdir("goldens")) == (0, ["a.png"])
    write({"add.frag": ADD.replace("0.75", "0.8")})
    assert run("test").out.endswith("1 case: 1 failed.\n")


@pytest.mark.parametrize(
    ("scene", "said"),
    [
        (COUNTING.replace('target = "sum"', 'target = "summ"'), "did you mean `sum`?"),
        (COUNTING + 'program = "ad"', "has no program `ad`"),
        (COUNTING + "uniforms.speed = 1", "the pass `sum` has no uniform `speed`"),
        (COUNTING + 'size = "2x2"\nscale = 2', "either `size` or `scale`"),
        (COUNTING + "scale = 2000", "more than 4096 pixels"),
        (COUNTING + "cube = true", "needs a samplerCube"),
        (COUNTING + '[passes.b]\ntarget = "sum"\nscale = 2', "another size or format"),
        ("[[passes]]\nscale = 2", "such as [passes.blur]"),
        ("[passes.picture]", "the last frame's picture"),
        ('show = "gone"', "no pass draws into `gone`"),
        ("steps = 0", "`steps`"),
    ],
)
def test_a_mistake_in_the_passes_is_named(scene, said):
    write({"add.frag": ADD, "a.frag": SHOW, "a.toml": scene})
    with pytest.raises(ConfigError) as raised:
        pixel("a.frag")
    assert said in str(raised.value)


def test_an_error_in_a_pass_is_reported_in_its_file():
    write({"add.frag": TYPO, "a.frag": SHOW, "a.toml": COUNTING})
    with pytest.raises(ShaderError, match=r"add\.frag:3:"):
        pixel("a.frag")


def test_the_back_buffer_of_glsl_sandbox_holds_eight_bits():
    body = f"gl_FragColor = texture2D(backbuffer, {AT}) + vec4(0.2, 0.001, 0, 0);"
    write({"a.frag": fragment(body, "uniform sampler2D backbuffer; uniform vec2 resolution;")})
    assert (pixel("a.frag", steps=3)[0], pixel("a.frag", steps=50)[1]) == (153, 0)


def test_the_buffers_of_glslcanvas():
    body = """vec2 at = gl_FragCoord.xy / u_resolution;
#if defined(BUFFER_0)
    gl_FragColor = texture2D(u_buffer0, at) + 1.0;
#elif defined( BUFFER_1 )
    gl_FragColor = 2.0 * texture2D(u_buffer0, at);
#else
    gl_FragColor = vec4(texture2D(u_buffer0, at).r, texture2D(u_buffer1, at).r, 0, 10) / 10.0;
#endif"""
    top = "uniform sampler2D u_buffer0, u_buffer1; uniform vec2 u_resolution;"
    write({"a.frag": fragment(body, top)})
    assert pixel("a.frag", steps=4) == [102, 204, 0]


def isf(body, **header):
    write({"a.fs": f"/*{json.dumps({'ISFVSN': '2'} | header)}*/\nvoid main() {{\n{body}\n}}\n"})


def test_isf_inputs_have_their_defaults_whatever_they_are_called():
    inputs = [
        {"NAME": "time", "TYPE": "float", "DEFAULT": 0.2},
        {"NAME": "tint", "TYPE": "color", "DEFAULT": [0, 0.4, 0, 1]},
        {"NAME": "mode", "TYPE": "long", "VALUES": [3, 4]},
        {"NAME": "reset", "TYPE": "event"},
    ]
    isf("gl_FragColor = reset ? vec4(1) : vec4(time, tint.g, float(mode) / 5.0, 1);", INPUTS=inputs)
    assert pixel("a.fs") == pixel("a.fs", target="330") == [51, 102, 153]
    assert pixel("a.fs", uniforms={"time": 1})[0] == 255


@pytest.mark.parametrize("last", [{}, {"TARGET": "out_"}])
def test_isf_passes(last):
    first = {"TARGET": "sum", "PERSISTENT": True, "FLOAT": True, "WIDTH": "floor($WIDTH / $part)"}
    body = """if (PASSINDEX == 0) gl_FragColor = IMG_THIS_PIXEL(sum) + vec4(1, RENDERSIZE.x, 0, 0);
    else gl_FragColor = vec4(IMG_THIS_PIXEL(sum).rg, IMG_SIZE(sum).x, 255) / 255.0;"""
    inputs = [{"NAME": "part", "TYPE": "float", "DEFAULT": 2}]
    isf(body, PASSES=[first, last], INPUTS=inputs)
    assert pixel("a.fs", steps=5) == [5, 10, 2]


@pytest.mark.parametrize(
    "lookup", ["IMG_PIXEL(small, vec2(2.5, 0.5))", "IMG_NORM_PIXEL(small, 2.5 / IMG_SIZE(small))"]
)
def test_isf_counts_in_the_pixels_of_the_image_that_it_reads(lookup):
    body = f"gl_FragColor = PASSINDEX == 0 ? vec4(floor(gl_FragCoord.x) / 5.0) : {lookup};"
    isf(body, PASSES=[{"TARGET": "small", "WIDTH": 4, "HEIGHT": 4}, {}])
    assert render("a.fs")[0, 0, 0] == 102


def test_an_isf_filter_sees_all_of_its_stand_in():
    pictures = []
    for lookup in ("IMG_PIXEL(photo, gl_FragCoord.xy)", "own(photo)"):
        isf(f"gl_FragColor = {lookup};", INPUTS=[{"NAME": "photo", "TYPE": "image"}])
        own = "vec4 own(sampler2D given) { return IMG_PIXEL(given, gl_FragCoord.xy); }\nvoid"
        write({"a.fs": Path("a.fs").read_text().replace("void", own)})
        pictures.append(render("a.fs", size=(40, 20)).tolist())
    assert pictures[0] == pictures[1]


def test_isf_imports_an_image_and_runs_nothing_but_arithmetic():
    Image.fromarray(np.full((2, 2, 3), 40, np.uint8)).save("grey.png")
    isf("gl_FragColor = IMG_THIS_PIXEL(grey);", IMPORTED={"grey": {"PATH": "grey.png"}})
    assert pixel("a.fs") == [40, 40, 40]
    isf("gl_FragColor = vec4(1);", PASSES=[{"TARGET": "a", "WIDTH": "len('four')"}])
    with pytest.raises(ConfigError, match="cannot be worked out"):
        pixel("a.fs")


def test_a_host_file_beside_a_shader_of_its_name_is_no_scene():
    write({"shadertool.toml": 'host = "a"\nhosts.a = "a.toml"', "a.frag": GOOD})
    write({"a.toml": 'title = "A"'})
    assert pixel("a.frag") == pixel("b.frag", source=GOOD)


@pytest.mark.parametrize(
    ("header", "red"),
    [
        ({"PASSES": [{"TARGET": "sum"}]}, 51),
        ({"PASSES": [{"TARGET": "sum", "PERSISTENT": True}]}, 153),
        ({"PASSES": [{"TARGET": "sum"}], "PERSISTENT_BUFFERS": ["sum"]}, 153),
    ],
)
def test_an_isf_buffer_lasts_only_if_it_is_persistent(header, red):
    isf("gl_FragColor = IMG_THIS_PIXEL(sum) + 0.2;", **header)
    assert pixel("a.fs", steps=3)[0] == red
