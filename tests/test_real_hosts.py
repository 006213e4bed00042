"""A port that keeps its host runs in the real package, in Chromium, or says that it cannot."""

import json
import os

import pytest

from shadertool import port
from shadertool.errors import ShaderError
from tests.material import MODULES
from tests.support import need, read, run_here, write

VERTEX = "varying vec2 v; void main() { v = uv; gl_Position = vec4(position, 1.0); }"
RAW_VERTEX = "attribute vec3 position; attribute vec2 uv;\n" + VERTEX
UNROLLED = """uniform sampler2D maps[2];
varying vec2 v;
void main() {
    vec4 sum;
    sum.xy += v * 0.5;
    #pragma unroll_loop_start
    for ( int i = 0; i < 2; i ++ ) {
        sum += texture2D( maps[ i ], v );
    }
    #pragma unroll_loop_end
    gl_FragColor = sum;
}"""
CHUNKS = """#include <common>
#include <uv_pars_fragment>
#include <alphamap_pars_fragment>
varying vec2 v;
void main() {
    gl_FragColor = vec4(v, pow2(v.x), 0.5);
    #include <premultiplied_alpha_fragment>
}"""
RAW_CHUNKS = """precision highp float;
#define USE_UV
#define PREMULTIPLIED_ALPHA
#include <uv_pars_fragment>
varying vec2 v;
void main() {
    gl_FragColor = vec4(v, 1.0, 0.5);
    #include <premultiplied_alpha_fragment>
}"""
START_THREE = """(() => {
  const exports = {}; new Function("exports", %s)(exports);
  const canvas = document.createElement("canvas"); canvas.width = canvas.height = 4;
  globalThis.three = {THREE: exports, renderer: new exports.WebGLRenderer({canvas})};
  return true;
})()"""
DRAW_WITH_THREE = """(() => {
  const {THREE, renderer} = three, errors = [];
  renderer.debug.onShaderError = (gl, _, ...both) =>
    errors.push(...both.map(each => gl.getShaderInfoLog(each)));
  const maps = [40, 90].map(blue => new THREE.DataTexture(Uint8Array.of(0, 0, blue, 99), 1, 1));
  maps.forEach(map => map.needsUpdate = true);
  const material = new Function("THREE", %s + "; return material;")(THREE);
  Object.assign(material, {uniforms: {maps: {value: maps}}, glslVersion: %s});
  renderer.render(new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material), new THREE.Camera());
  const gl = renderer.getContext(), pixels = new Uint8Array(64);
  gl.readPixels(0, 0, 4, 4, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  return {errors, pixels: [...pixels]};
})()"""
# Gives what `shaderSource` got and whether it compiled, for a package that asks for a context.
SPY = """const compiled = [], canvas = document.createElement("canvas");
  const gl = canvas.getContext(%s), compile = gl.compileShader.bind(gl);
  canvas.getContext = () => gl;
  gl.compileShader = shader => {
    compile(shader);
    if (gl.getShaderSource(shader).includes("0.125"))
      compiled.push(gl.getShaderParameter(shader, gl.COMPILE_STATUS));
  };"""


def package_file(path):
    need((MODULES / path).is_file(), "`make packages`")
    return read(MODULES / path)


@pytest.fixture(scope="module")
def three(browser):
    """Draws `a.js` with one renderer for all tests, since a context is slow to make."""
    browser.evaluate(START_THREE % json.dumps(package_file("three-0.162/build/three.cjs")))
    yield lambda version: browser.evaluate(DRAW_WITH_THREE % (json.dumps(read("a.js")), version))
    browser.evaluate("three.renderer.forceContextLoss() ?? true")


def material(kind, vertex, fragment):
    write({"package.json": '{"dependencies": {"three": "0.162.0"}}'})
    os.mkdir("node_modules")
    os.symlink(MODULES / "three-0.162", "node_modules/three")
    shaders = f"vertexShader: `{vertex}`, fragmentShader: `{fragment}`"
    write({"a.js": f"const material = new THREE.{kind}({{ {shaders} }});\n"})


@pytest.mark.parametrize(
    ("kind", "vertex", "fragment"),
    [
        ("ShaderMaterial", VERTEX, UNROLLED),
        ("ShaderMaterial", VERTEX, CHUNKS),
        ("RawShaderMaterial", RAW_VERTEX, "precision highp float;\n" + UNROLLED),
        ("RawShaderMaterial", RAW_VERTEX, RAW_CHUNKS),
    ],
    ids=["unrolled", "chunks", "raw unrolled", "raw chunks"],
)
def test_three_draws_the_same(three, kind, vertex, fragment):
    material(kind, vertex, fragment)
    before = three("null")
    done = run_here("port", "a.js", "--target", "300es", "--in-place")
    assert (done.code, "identical" in done.err, "GLSL3" in done.err) == (0, True, True), done.err
    after = three("THREE.GLSL3")
    assert before["errors"] == []
    assert len(set(before["pixels"])) > 4
    assert after == before
    assert run_here("port", "a.js", "--target", "300es", "--in-place", "--check").code == 0


def test_the_old_pragma_keeps_its_loop_and_only_for_the_host():
    old = UNROLLED.replace("_start", "").replace("#pragma unroll_loop_end", "")
    given = {"source": old, "target": "300es", "host": "three"}
    (hosted,) = port("a.frag", keep_host=True, **given)
    (alone,) = port("a.frag", **given)
    assert hosted.verdict == alone.verdict == "identical"
    assert "texture( maps[ i ], v )" in hosted.text
    assert "i == 0" in alone.text


def test_a_loop_that_three_does_not_unroll_is_rewritten():
    source = "#define N 2\n" + UNROLLED.replace("i < 2", "i < N")
    (hosted,) = port("a.frag", source=source, target="300es", host="three", keep_host=True)
    assert "i == 0" in hosted.text


def test_a_script_for_three_is_not_ported_to_desktop_glsl():
    material("ShaderMaterial", VERTEX, UNROLLED)
    before = read("a.js")
    done = run_here("port", "a.js", "--target", "330", "--in-place")
    assert (done.code, "three.js cannot run" in done.err, read("a.js")) == (1, True, before)


@pytest.mark.parametrize("context", ["webgl", "webgl2"])
def test_gl_transition_cannot_run_newer_glsl(browser, context):
    source = "vec4 transition(vec2 p) { return getToColor(p) * 0.125 * float(%s); }"
    script = """(() => { %s
      const exports = {}, require = () => (gl, _, source) => {
        const shader = gl.createShader(gl.FRAGMENT_SHADER);
        gl.shaderSource(shader, source); gl.compileShader(shader);
        return {bind() {}, attributes: {_p: {pointer() {}}}};
      };
      new Function("exports", "require", %s)(exports, require);
      for (const glsl of %s) exports.default(gl, {glsl});
      return compiled; })()"""
    newer = source % "3 % 2"
    sources = json.dumps([source % "1", newer, "#version 300 es\n" + newer])
    package = json.dumps(package_file("gl-transition/lib/index.js"))
    spy = SPY % json.dumps(context)
    assert browser.evaluate(script % (spy, package, sources)) == [True, False, False]
    with pytest.raises(ShaderError, match="gl-transitions cannot run"):
        port("a.glsl", source=source % "1", target="300es", keep_host=True)


def test_glslcanvas_cannot_run_a_version_line(browser):
    source = "precision highp float; uniform float u_time;\n"
    source += "void main() { gl_FragColor = gl_FragCoord * 0.125 * u_time; }\n"
    (alone,) = port("a.frag", source=source, target="300es", verify=False)
    script = """(() => { %s
      const module = {}; new Function("module", "exports", %s)(module, {});
      const sandbox = new module.exports(canvas), results = [];
      for (const source of %s) { sandbox.load(source); results.push(compiled.pop()); }
      cancelAnimationFrame(sandbox.animationFrameRequest);
      return results; })()"""
    package = json.dumps(package_file("glslCanvas/dist/GlslCanvas.js"))
    sources = json.dumps([source, alone.text])
    assert browser.evaluate(script % (SPY % '"webgl2"', package, sources)) == [True, False]
    page = f'<script type="x-shader/x-fragment">{source}</script><canvas class="glslCanvas">'
    write({"a.html": page + "</canvas><script>new GlslCanvas(canvas);</script>", "a.frag": source})
    done = run_here("port", "a.html", "--target", "300es", "--in-place")
    assert (done.code, "glslCanvas cannot run" in done.err) == (1, True)
    # `u_time` alone is a guess, which is worth a note and no refusal.
    done = run_here("port", "a.frag", "--target", "300es", "--keep-host")
    assert (done.code, "glslCanvas cannot run" in done.err) == (0, True)


PIXI_VERTEX = """attribute vec2 aVertexPosition;
uniform mat3 projectionMatrix;
uniform vec4 outputFrame;
varying vec2 v;
void main() {
    v = aVertexPosition;
    vec2 at = aVertexPosition * outputFrame.zw + outputFrame.xy;
    gl_Position = vec4((projectionMatrix * vec3(at, 1.0)).xy, 0.0, 1.0);
}"""
PIXI_FRAGMENT = "varying vec2 v;\nvoid main() { gl_FragColor = vec4(v, 0.5, 1.0); }"
DRAW_WITH_PIXI = """(() => {
  const PIXI = new Function(%s + "\\n; return PIXI;")();
  const renderer = new PIXI.Renderer({width: 4, height: 4});
  const sprite = new PIXI.Sprite(PIXI.Texture.WHITE);
  sprite.filters = [new Function("PIXI", %s + "; return filter;")(PIXI)];
  renderer.render(sprite);
  const gl = renderer.gl, pixels = new Uint8Array(64);
  gl.readPixels(0, 0, 4, 4, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  renderer.destroy();
  return [...pixels];
})()"""


def test_a_pixi_7_filter_draws_the_same_or_is_left_alone(browser):
    def drawn():
        library = package_file("pixi-7/dist/pixi.min.js")
        return browser.evaluate(DRAW_WITH_PIXI % (json.dumps(library), json.dumps(read("a.js"))))

    write({"a.js": f"const filter = new PIXI.Filter(`{PIXI_VERTEX}`, `{PIXI_FRAGMENT}`);\n"})
    before = drawn()
    assert run_here("port", "a.js", "--target", "300es", "--in-place").code == 0
    assert "#version 300 es" in read("a.js") and drawn() == before and len(set(before)) > 4

    alone = f"const filter = new PIXI.Filter(null, `{PIXI_FRAGMENT}`);\n"
    write({"a.js": alone})
    done = run_here("port", "a.js", "--target", "300es", "--in-place")
    assert (done.code, "its own vertex shader" in done.err, read("a.js")) == (1, True, alone)
