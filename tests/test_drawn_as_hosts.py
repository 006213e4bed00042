"""Our picture of a shader against the one that its real host draws in Chromium."""

import base64
import json
from pathlib import Path

import numpy as np
import pytest
import soundfile
from PIL import Image

from shadertool import render
from shadertool.rendering.scene import Sound
from shadertool.rendering.sound import analysed
from tests.material import MODULES
from tests.support import fragment, need, read, run, write

SIZE = (40, 20)
HELPERS = """const [width, height] = [40, 20];
  const load = async url => {
    const image = Object.assign(new Image(), {src: url});
    await image.decode();
    return image;
  };
  const pixels = gl => {
    const read = new Uint8Array(width * height * 4);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, read);
    gl.getExtension("WEBGL_lose_context").loseContext();
    return [...read];
  };"""


def package(path):
    need((MODULES / path).is_file(), "`make packages`")
    return read(MODULES / path)


def photo(width, height):
    y, x = np.mgrid[:height, :width]
    Image.fromarray(np.stack([x * 4, y * 6, x * 0 + 99], -1).astype("u1")).save("photo.png")
    return "data:image/png;base64," + base64.b64encode(Path("photo.png").read_bytes()).decode()


def in_browser(browser, script, **given):
    names = "".join(f"const {name} = {json.dumps(value)};" for name, value in given.items())
    return browser.evaluate(f"(async () => {{ {HELPERS} {names} {script} }})()")


def gap(theirs, path, **scene):
    theirs = np.reshape(theirs, (SIZE[1], SIZE[0], 4))[::-1, :, :3]
    assert len(np.unique(theirs)) > 10
    return np.abs(theirs - render(path, size=SIZE, **scene)).max()


P5 = """const module = {exports: {}};
  if (!window.P5) new Function("module", "exports", library)(module, module.exports);
  window.P5 ??= module.exports;
  const image = await load(url);
  return new Promise((done, fail) => new P5(p => { p.setup = () => { try {
    p.pixelDensity(1); p.createCanvas(width, height, p.WEBGL); p.noStroke();
    const photo = p.createImage(image.width, image.height);
    photo.drawingContext.drawImage(image, 0, 0); photo.setModified(true);
    if (vertex) {
      const shader = p.createShader(vertex, fragment);
      p.shader(shader); shader.setUniform("photo", photo);
      p.rect(-width / 2, -height / 2, width, height);
    } else {
      p.image(photo, -width / 2, -height / 2); p.filter(p.createFilterShader(fragment));
    }
    done(pixels(p.drawingContext)); p.remove();
  } catch (error) { fail(error); } }; }));"""
P5_VERTEX = """attribute vec3 aPosition; attribute vec2 aTexCoord; varying vec2 vTexCoord, at;
uniform mat4 uProjectionMatrix, uModelViewMatrix;
void main() { vTexCoord = aTexCoord; at = aPosition.xy; vec4 p = vec4(aPosition, 1.0); %s }"""


@pytest.mark.parametrize(
    "placing",
    [
        "p.xy = p.xy * 2.0 - 1.0; gl_Position = p;",
        "p = uModelViewMatrix * p; p.xy += vec2(4, 2); gl_Position = uProjectionMatrix * p;",
    ],
)
def test_a_rectangle_of_p5(browser, placing):
    body = "gl_FragColor = vec4(texture2D(photo, vTexCoord * 1.2).rg, at.y, 1);"
    shader = fragment(body, "varying vec2 vTexCoord, at; uniform sampler2D photo;")
    write({"a.vert": P5_VERTEX % placing, "a.frag": shader})
    given = {"library": package("p5/lib/p5.min.js"), "url": photo(*SIZE), "fragment": shader}
    theirs = in_browser(browser, P5, vertex=read("a.vert"), **given)
    assert gap(theirs, "a.frag", textures={"photo": "photo.png"}) <= 2


def test_a_filter_of_p5(browser):
    body = "gl_FragColor = vec4(texture2D(tex0, vTexCoord + texelSize).rg, vTexCoord.y, 1);"
    shader = fragment(
        body, "varying vec2 vTexCoord; uniform sampler2D tex0; uniform vec2 texelSize;"
    )
    write({"a.frag": shader})
    given = {"library": package("p5/lib/p5.min.js"), "url": photo(*SIZE), "fragment": shader}
    theirs = in_browser(browser, P5, vertex="", **given)
    assert gap(theirs, "a.frag", textures={"tex0": "photo.png"}) <= 2


def test_a_position_that_only_has_the_name_of_p5s_still_fills_the_picture():
    write({"a.vert": P5_VERTEX % "gl_Position = p;", "a.frag": fragment("gl_FragColor = vec4(1);")})
    assert render("a.frag", size=SIZE).all()


def test_glslcanvas(browser):
    body = """vec2 at = gl_FragCoord.xy / u_resolution;
#ifdef BUFFER_0
    gl_FragColor = vec4(300.0 * at.y);
#else
    float deep = texture2D(u_buffer0, at * 1.37).r / 300.0;
    gl_FragColor = vec4(texture2D(u_tex0, at * 1.5).rg * u_tex0Resolution / 60.0, deep, 1);
#endif"""
    top = "uniform sampler2D u_buffer0; uniform vec2 u_resolution, u_tex0Resolution;\n"
    shader = fragment(body, top + "uniform sampler2D u_tex0;")
    write({"a.frag": shader.replace("u_tex0;", "u_tex0; // photo.png")})
    script = """const module = {}; new Function("module", "exports", library)(module, {});
      const canvas = Object.assign(document.createElement("canvas"), {width, height});
      document.body.append(canvas);
      const sandbox = new module.exports(canvas);
      cancelAnimationFrame(sandbox.animationFrameRequest);
      sandbox.loadTexture("u_tex0", await load(url)); sandbox.load(shader);
      for (let frame = 0; frame < 3; frame++) { sandbox.forceRender = true; sandbox.render(); }
      canvas.remove();
      return pixels(sandbox.gl);"""
    library = package("glslCanvas/dist/GlslCanvas.js")
    theirs = in_browser(browser, script, library=library, shader=shader, url=photo(48, 30))
    assert gap(theirs, "a.frag", steps=3) <= 2


def test_a_transition(browser):
    shader = """uniform float shift /* = 0.25 */, dim /* = 0.5 */; uniform vec2 a, b; // = vec2(0.1)
vec4 transition(vec2 uv) {
    return mix(getFromColor(uv + vec2(shift, 0)), dim * getToColor(uv), progress) + vec4(a, b);
}"""
    write({"a.glsl": shader})
    script = """const canvas = Object.assign(document.createElement("canvas"), {width, height});
      const gl = canvas.getContext("webgl"), program = gl.createProgram(), exports = {};
      // In the place of gl-shader, which the package needs only to compile and to set uniforms.
      const require = () => (gl, ...texts) => {
        [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].forEach((kind, at) => {
          const stage = gl.createShader(kind);
          gl.shaderSource(stage, texts[at]); gl.compileShader(stage);
          gl.attachShader(program, stage);
        });
        gl.linkProgram(program); gl.useProgram(program);
        const set = (_, name, value) => {
          const how = value.length ? "2fv" : ["from", "to"].includes(name) ? "1i" : "1f";
          return !gl["uniform" + how](gl.getUniformLocation(program, name), value);
        };
        const pointer = () => gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
        return {bind() {}, attributes: {_p: {pointer}}, uniforms: new Proxy({}, {set})};
      };
      gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer()); gl.enableVertexAttribArray(0);
      gl.bufferData(gl.ARRAY_BUFFER, Float32Array.of(-1, -1, -1, 4, 4, -1), gl.STATIC_DRAW);
      const image = await load(url);
      gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, true);
      gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
      for (const key of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T])
        gl.texParameteri(gl.TEXTURE_2D, key, gl.CLAMP_TO_EDGE);
      new Function("exports", "require", library)(exports, require);
      const texture = {bind: () => 0, shape: [image.width, image.height]};
      exports.default(gl, {glsl: shader, paramsTypes: defaults, defaultParams: defaults})
        .draw(0.25, texture, texture);
      return pixels(gl);"""
    defaults = {"shift": 0.25, "dim": 0.5, "a": [0.1, 0.1], "b": [0.1, 0.1]}
    given = {"library": package("gl-transition/lib/index.js"), "url": photo(40, 40)}
    theirs = in_browser(browser, script, shader=shader, defaults=defaults, **given)
    assert gap(theirs, "a.glsl", time=1, textures=dict.fromkeys(["from", "to"], "photo.png")) <= 2


@pytest.mark.parametrize("rate", [8000, 48000])
def test_a_sound_is_analysed_at_the_rate_of_the_context(browser, rate):
    moments = np.arange(rate) / rate
    tones = 0.02 * np.sin(2 * np.pi * 1000 * moments) + 0.01 * np.sin(2 * np.pi * 2500 * moments)
    soundfile.write("s.wav", tones, rate)
    script = """const context = new OfflineAudioContext(1, 22016, 44100);
      const bytes = Uint8Array.from(atob(wav), each => each.charCodeAt(0));
      const buffer = await context.decodeAudioData(bytes.buffer);
      const source = new AudioBufferSourceNode(context, {buffer});
      const analyser = new AnalyserNode(context, {smoothingTimeConstant: 0});
      const spectrum = new Uint8Array(1024);
      source.connect(analyser).connect(context.destination); source.start();
      await context.startRendering(); analyser.getByteFrequencyData(spectrum);
      return [...spectrum];"""
    wav = base64.b64encode(Path("s.wav").read_bytes()).decode()
    theirs = np.array(in_browser(browser, script, wav=wav))
    (ours,) = analysed(Sound("s.wav"), 22016 / 44100)
    assert np.abs(theirs - ours).max() <= 3 < 150 < theirs.max()


def test_the_ranges_of_glsl_sandbox():
    top = "uniform float time; uniform vec2 mouse, resolution, surfaceSize;"
    body = "gl_FragColor = vec4(0.5 + surfacePosition / surfaceSize, mouse.x, 1);"
    picture = render(source=fragment(body, top + "varying vec2 surfacePosition;"), size=(200, 100))
    assert [picture[-1, 0, :2].tolist(), picture[0, -1, :2].tolist()] == [[1, 1], [254, 254]]
    assert 0 < picture[0, 0, 2] < 255


@pytest.mark.parametrize(
    ("scene", "seen"),
    [
        ({"blend": "alpha", "background": "#0000"}, [255, 0, 0, 128]),
        ({"blend": "alpha", "background": "#fff0"}, [255, 0, 0, 128]),
        ({"blend": "alpha", "background": "#00f"}, [128, 0, 127, 255]),
        ({}, [255, 0, 0, 128]),
    ],
)
def test_a_transparent_picture_is_not_premultiplied(scene, seen):
    source = fragment("gl_FragColor = vec4(1, 0, 0, 0.5);")
    picture = render(source=source, size=(1, 1), alpha=True, **scene)
    assert np.abs(picture[0, 0] - np.array(seen)).max() <= 1


def test_a_stand_in_for_what_a_host_supplies_is_named():
    toy = "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel1, p / 99.0); }"
    write({"toy.glsl": toy})
    said = run("render", "toy.glsl", "-o", "a.gif", "--frames=3", "--size=8x8").err
    assert said.count("a pattern stands in for `iChannel1`") == 1


def test_code_from_shadertoy_under_the_header_of_glsl_sandbox_gets_its_mouse():
    top = "uniform float time; uniform vec2 mouse, resolution;\n"
    top += "void mainImage(out vec4 c, vec2 p) { c = mouse.xyxy; }"
    source = fragment("mainImage(gl_FragColor, gl_FragCoord.xy);", top)
    assert 0 < render(source=source, size=SIZE).max() < 255
