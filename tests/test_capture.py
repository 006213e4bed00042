"""`capture`: what it takes from a page has to draw, on Mesa, what Chromium drew."""

import os
import tomllib

import numpy as np
import pytest

import shadertool
from shadertool import render
from shadertool.browser.comparison import compare
from shadertool.cli.capture import what_was_drawn
from shadertool.errors import ConfigError, InputError, WriteError
from shadertool.verify.captures import differing_share
from tests.pages import FRAGMENT, VERTEX, capture, page, worker
from tests.support import GOOD, need, read, run, write

__all__ = ["worker"]

HELPERS = """<script>
function start(kind, vertex, fragment, options = {antialias: false}) {
  const canvas = document.body.appendChild(document.createElement("canvas"));
  canvas.width = canvas.height = 48;
  const gl = canvas.getContext(kind, options), program = gl.createProgram();
  for (const [type, text] of [[gl.VERTEX_SHADER, vertex], [gl.FRAGMENT_SHADER, fragment]]) {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, text); gl.compileShader(shader); gl.attachShader(program, shader);
  }
  gl.linkProgram(program); gl.useProgram(program);
  gl.at = (name) => gl.getUniformLocation(program, name);
  gl.fill = (target, data) => {
    const buffer = gl.createBuffer();
    gl.bindBuffer(target, buffer); gl.bufferData(target, data, gl.STATIC_DRAW);
    return buffer;
  };
  gl.feed = (name, ...layout) => {
    const location = gl.getAttribLocation(program, name);
    gl.enableVertexAttribArray(location); gl.vertexAttribPointer(location, ...layout);
    return location;
  };
  gl.texture = (unit, target, filter = gl.NEAREST) => {
    gl.activeTexture(gl.TEXTURE0 + unit); gl.bindTexture(target, gl.createTexture());
    gl.texParameteri(target, gl.TEXTURE_MIN_FILTER, filter);
    gl.texParameteri(target, gl.TEXTURE_MAG_FILTER, filter);
  };
  return [gl, program];
}
</script>"""

INTERLEAVED_AND_INSTANCED = """
const [gl, program] = start("webgl", `attribute vec3 corner; attribute vec4 tint;
  attribute vec2 shift; attribute float fade; uniform mat2 turn; varying vec4 colour;
  void main() { gl_Position = vec4(turn * corner.xy + shift, 0, 1); colour = tint * fade; }`,
  `precision mediump float; varying vec4 colour; struct Light { vec3 glow; bool on; };
  uniform Light lights[2]; uniform float weights[3];
  void main() { gl_FragColor = colour * weights[2];
    if (lights[1].on) gl_FragColor.rgb += lights[1].glow; }`, {});
gl.fill(gl.ARRAY_BUFFER, 32);
gl.bufferSubData(gl.ARRAY_BUFFER, 8, new Int16Array(
  [-2e4, -2e4, 255, -256, 0, 2e4, -256, -256, 2e4, -1e4, 0, -1]));
gl.feed("corner", 2, gl.SHORT, true, 8, 0); gl.feed("tint", 4, gl.UNSIGNED_BYTE, true, 8, 4);
gl.fill(gl.ARRAY_BUFFER, new Float32Array([0, 0, 0.3, 0.2]));
const instancing = gl.getExtension("ANGLE_instanced_arrays");
instancing.vertexAttribDivisorANGLE(gl.feed("shift", 2, gl.FLOAT, false, 0, 0), 1);
gl.vertexAttrib1f(gl.getAttribLocation(program, "fade"), 0.8);
gl.fill(gl.ELEMENT_ARRAY_BUFFER, new Uint8Array([0, 1, 2, 3]));
gl.uniformMatrix2fv(gl.at("turn"), false, [1, 0.3, 0, 1]);
gl.uniform1fv(gl.at("weights"), [9, 9, 0.9]);
gl.uniform1i(gl.at("lights[1].on"), 1); gl.uniform3f(gl.at("lights[1].glow"), 0, 0.1, 0.2);
gl.clearColor(0.9, 0.8, 0.7, 1); gl.clear(gl.COLOR_BUFFER_BIT);
gl.enable(gl.BLEND); gl.blendColor(0.5, 0.25, 1, 0);
gl.blendFuncSeparate(gl.CONSTANT_COLOR, gl.ONE, gl.ZERO, gl.ONE);
gl.blendEquationSeparate(gl.FUNC_REVERSE_SUBTRACT, gl.FUNC_ADD);
gl.enable(gl.CULL_FACE); gl.frontFace(gl.CW); gl.viewport(4, 0, 40, 48);
gl.enable(gl.SCISSOR_TEST); gl.scissor(0, 12, 48, 48); gl.colorMask(false, true, true, true);
gl.enable(gl.DEPTH_TEST); gl.depthFunc(gl.GREATER); gl.clearDepth(0); gl.clear(gl.DEPTH_BUFFER_BIT);
instancing.drawElementsInstancedANGLE(gl.TRIANGLE_FAN, 3, gl.UNSIGNED_BYTE, 1, 2);
"""
TEXTURED = """
const [gl] = start("webgl", `attribute vec2 p; varying vec2 st;
  void main() { st = p; gl_Position = vec4(p, 0, 1); }`,
  `precision highp float; varying vec2 st; uniform sampler2D grey[2], wide, incomplete;
  uniform samplerCube sky; uniform float time;
  void main() { gl_FragColor = vec4(texture2D(grey[1], st * 1.5).r, texture2D(wide, st).g / -300.0,
    textureCube(sky, vec3(st * vec2(3, 2.1), 1)).b * time, 1);
    gl_FragColor += texture2D(incomplete, st); }`);
gl.getExtension("OES_texture_float"); gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
const upload = (target, format, side, type, data) =>
  gl.texImage2D(target, 0, format, side, side, 0, format, type, data);
gl.texture(1, gl.TEXTURE_2D, gl.LINEAR);
gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.MIRRORED_REPEAT);
upload(gl.TEXTURE_2D, gl.LUMINANCE, 2, gl.UNSIGNED_BYTE, new Uint8Array([0, 80, 160, 240]));
gl.texture(2, gl.TEXTURE_2D);
upload(gl.TEXTURE_2D, gl.LUMINANCE, 2, gl.FLOAT, new Float32Array([-0.1, -100.5, 0, -256]));
gl.texture(3, gl.TEXTURE_2D);
upload(gl.TEXTURE_2D, gl.LUMINANCE, 3, gl.UNSIGNED_BYTE, new Uint8Array(9).fill(255));
gl.texture(4, gl.TEXTURE_CUBE_MAP);
for (let face = 0; face < 6; face++) upload(gl.TEXTURE_CUBE_MAP_POSITIVE_X + face, gl.LUMINANCE, 2,
  gl.UNSIGNED_BYTE, Uint8Array.from([0, 1, 2, 3], (at) => face * 15 + at * 50));
["grey[1]", "wide", "incomplete", "sky"].forEach((name, at) => gl.uniform1i(gl.at(name), at + 1));
gl.fill(gl.ARRAY_BUFFER, new Float32Array([9, 9, -1, -1, 1, -1, -1, 1, 1, 1]));
gl.feed("p", 2, gl.FLOAT, false, 0, 0);
requestAnimationFrame(function frame(now) {
  gl.uniform1f(gl.at("time"), now / 2000); gl.drawArrays(gl.TRIANGLE_STRIP, 1, 4);
  requestAnimationFrame(frame);
});
"""
OF_WEBGL_2 = """
const [gl] = start("webgl2", `#version 300 es
  uniform Placing { float size; layout(row_major) mat2 turn; } placing; flat out int number;
  void main() { number = gl_VertexID + gl_InstanceID; vec2 p = vec2(gl_VertexID, gl_InstanceID);
    gl_Position = vec4(placing.turn * p - 0.5, 0, 1); gl_PointSize = placing.size; }`,
  `#version 300 es
  precision highp float; uniform highp isampler2DArray table; flat in int number; out vec4 colour;
  uniform highp sampler2DShadow shadow;
  void main() { colour = vec4(vec3(texelFetch(table, ivec3(0, 0, number), 0)) / -1000.0, 1);
    colour.g = texture(shadow, vec3(0.5, 0.5, float(number) / 4.0)); }`);
gl.texture(1, gl.TEXTURE_2D); gl.uniform1i(gl.at("shadow"), 1);
gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
gl.texImage2D(gl.TEXTURE_2D, 0, gl.DEPTH_COMPONENT32F, 1, 1, 0, gl.DEPTH_COMPONENT, gl.FLOAT,
  new Float32Array([0.4]));
const block = new Float32Array([6, 0, 0, 0, 0.5, 0.25, 0, 0, 0, 0.75, 0, 0]);
gl.bindBufferBase(gl.UNIFORM_BUFFER, 0, gl.fill(gl.UNIFORM_BUFFER, block));
gl.texture(0, gl.TEXTURE_2D_ARRAY);
gl.texImage3D(gl.TEXTURE_2D_ARRAY, 0, gl.R16I, 2, 1, 4, 0, gl.RED_INTEGER, gl.SHORT,
  new Int16Array([-250, 0, -500, 0, -750, 0, -1000, 0]));
gl.drawArraysInstanced(gl.POINTS, 0, 3, 2);
"""


def test_render_matches_the_canvas_for_every_kind_of_input_and_state(worker):
    scripts = (INTERLEAVED_AND_INSTANCED, TEXTURED, OF_WEBGL_2)
    write({"all.html": "<body>" + HELPERS + "".join(f"<script>{{{s}}}</script>" for s in scripts)})
    outcome = capture(worker, "all.html", "out")
    plain, (captured_run,) = worker.run("all.html", "."), outcome.runs
    assert (captured_run.problems, compare(plain, captured_run).verdict) == ([], "same")
    canvases = [each.pixels for each in plain.pictures if each.moment == "after 2 seconds"]
    for captured, canvas in zip(outcome.programs, canvases, strict=True):
        ours = render(captured.path).astype(int)
        is_off = np.abs(ours - canvas[..., : ours.shape[2]]).max(axis=-1) > 3
        assert len(np.unique(canvas.reshape(-1, 4), axis=0)) > 4, "there is something to match"
        assert is_off.sum() <= 20, f"{captured.path} differs in more than a few edge pixels"
        assert captured.cases[0].trial.differing_share == 0
    assert np.load("out/all-2/wide.npy")[0, :, :, 0].tolist() == [
        [np.float32(-0.1), -100.5],
        [0, -256],
    ]
    assert tomllib.loads(read("out/all-1.toml"))["uniforms"]["weights"] == [9, 9, 0.9]


def test_an_edge_may_move_but_a_shape_may_not_go():
    empty = np.zeros((50, 50, 4), np.uint8)
    line = empty.copy()
    line[10] = 200
    assert differing_share(line, np.roll(line, 1, axis=0)) == 0
    assert differing_share(line, empty) == differing_share(line, line // 2) == 1


def test_the_command_and_then_the_other_commands():
    need("chromium")
    unused = """draw(0.5); const other = gl.createProgram();
    const flat = gl.createShader(gl.FRAGMENT_SHADER);
    gl.shaderSource(flat, ["void main() {", "gl_FragColor = vec4(1);", "}"].join(" "));
    gl.compileShader(flat); gl.attachShader(other, flat);
    gl.attachShader(other, gl.getAttachedShaders(program)[0]); gl.linkProgram(other);
    gl.linkProgram(program); fetch("https://cdn.example/a.js").catch(() => 0); oops();"""
    write({"my demo/index.html": page(unused)})
    done = run("capture", "my demo/index.html", "-o", "out", "--timeout", 200)
    assert done.code == 0
    assert done.err.splitlines() == [
        "captured: out/my-demo-1.frag: a draw of 3 vertices into the canvas;"
        " `render` draws it as the browser did",
        "captured: out/my-demo-2.frag: no draw with it was seen, so `render` makes its values up",
        "  warning: its picture is of one colour, so a golden of it would test little",
        "page error: my demo/index.html:25: ReferenceError: oops is not defined",
        "note: refused, without --allow-network: https://cdn.example/a.js",
        "Wrote 2 programs to out.",
    ]
    assert (read("out/my-demo-1.vert"), read("out/my-demo-1.frag")) == (VERTEX, FRAGMENT)
    assert run("check", "out").code == run("test", "out", "--update").code == 0
    assert run("port", "out/my-demo-1.frag", "--target", "300es").err.startswith("identical")


@pytest.mark.parametrize(
    "script",
    [
        "draw(); gl.enable(gl.SCISSOR_TEST); gl.scissor(0, 0, 9, 9); gl.clear(0x4000);",
        """draw(); const other = gl.createProgram();
            for (const each of gl.getAttachedShaders(program)) gl.attachShader(other, each);
            gl.linkProgram(other); gl.useProgram(other);
            gl.viewport(16, 16, 16, 16); gl.drawArrays(gl.TRIANGLES, 0, 3);""",
    ],
)
def test_a_part_of_the_picture_is_not_called_the_browsers(worker, script):
    write({"a.html": page(script)})
    (captured,) = capture(worker, "a.html", "out").programs
    assert what_was_drawn(captured.cases[0]).endswith("alone, and lacks the rest of the picture")


def test_state_that_a_scene_cannot_hold_is_named(worker):
    sampled = FRAGMENT.replace("shade, 1.0", "texture2D(t, vec2(0)).xw").replace(
        "float shade", "sampler2D t"
    )
    script = """const more = gl.getExtension("EXT_texture_filter_anisotropic");
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.texParameterf(gl.TEXTURE_2D, more.TEXTURE_MAX_ANISOTROPY_EXT, 4);
    gl.depthRange(0, 0.5); gl.enable(gl.POLYGON_OFFSET_FILL); draw();"""
    write({"a.html": page(script, fragment=sampled)})
    (captured,) = capture(worker, "a.html", "out").programs
    assert captured.cases[0].left_out == [
        "the anisotropic filtering of `t`",
        "the depth range",
        "the polygon offset",
    ]


async def test_the_function_works_where_an_event_loop_runs_as_in_a_notebook():
    need("chromium")
    write({"a.html": page()})
    assert shadertool.capture("a.html", "out", timeout=200) == [os.path.join("out", "a-1.frag")]
    assert read("out/a-1.frag") == FRAGMENT


def test_nothing_is_written_over_an_edited_file_or_for_a_page_without_programs(worker):
    write({"a.html": page(), "out/a-1.frag": GOOD, "b.html": '<script src="../x.js"></script>'})
    with pytest.raises(WriteError, match="left alone"):
        capture(worker, "a.html", "out")
    with pytest.raises(
        InputError, match=r"linked no WebGL program; it asks for x\.js, which is not"
    ):
        capture(worker, "b.html", "out")
    assert (os.listdir("out"), read("out/a-1.frag")) == (["a-1.frag"], GOOD)


@pytest.mark.parametrize(
    ("vertices", "message"),
    [
        ({}, "needs `count` or `indices`"),
        ({"count": 3, "attributes": {"point": [0, 0, 1, 1]}}, "has 2 rows, and 3 are drawn"),
        ({"count": 1, "attributes": {"point": [[0, 0, 1, 1]]}}, "each row takes 2 numbers"),
        ({"count": 1, "attributes": {"point": [[0, 0], [1]]}}, "rows of one length"),
        ({"count": 1, "attributes": {"pont": [0, 0]}}, "no attribute `pont`"),
        ({"indices": [0.5]}, "whole numbers"),
        ({"indices": "none.npy"}, "cannot be read"),
    ],
)
def test_wrong_vertices_in_a_scene_are_explained(vertices, message):
    write({"a.vert": VERTEX, "a.frag": GOOD})
    with pytest.raises((ConfigError, InputError), match=message):
        render("a.frag", vertices=vertices)
