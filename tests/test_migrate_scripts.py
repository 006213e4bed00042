"""The edits that `migrate` makes to a script, each beside what its author would have written."""

# ruff: noqa: E501

from textwrap import dedent

import pytest

from shadertool import migrate
from tests.support import read, write

OLD, NEW = 'const gl = canvas.getContext("webgl");\n', 'const gl = canvas.getContext("webgl2");\n'


def migrated(script, name="main.js"):
    write({name: script})
    (result,) = migrate(name, verify=False, write=True)
    assert result.status == "unverified", result.todo
    assert [each.status for each in migrate(name, verify=False)] == ["unchanged"]
    return read(name)


def cases(text):
    """Each is a title, the script before, and the script after."""
    for case in dedent(text).split("\n# ")[1:]:
        title, _, scripts = case.partition("\n")
        before, after = scripts.split("=>>\n")
        yield pytest.param(before, after.rstrip("\n") + "\n", id=title)


CONTEXTS = """
    # a chain
    gl = c.getContext('webgl', o) || c.getContext('experimental-webgl', o) || c.getContext('moz-webgl');
    =>>
    gl = c.getContext('webgl2', o);

    # a second try that logs
    let gl = c.getContext("webgl");
    if (!gl) {
      console.log("falling back");
      gl = c.getContext("experimental-webgl");
    }
    if (!gl) alert("no WebGL");
    =>>
    let gl = c.getContext("webgl2");
    if (!gl) alert("no WebGL");

    # two try statements
    try { gl = c.getContext('webgl'); } catch (e) {}
    try { gl = gl || c.getContext('experimental-webgl'); } catch (e) {}
    =>>
    try { gl = c.getContext('webgl2'); } catch (e) {}

    # a retry with other options is no fallback
    gl = c.getContext("webgl", {antialias: true}) || c.getContext("webgl", {antialias: false});
    =>>
    gl = c.getContext("webgl2", {antialias: true}) || c.getContext("webgl2", {antialias: false});

    # a list of names
    var names = ["webgl", "experimental-webgl", "webkit-3d", "moz-webgl"];
    for (var i = 0; i < names.length && !gl; i++) gl = c.getContext(names[i]);
    =>>
    var names = ["webgl2"];
    for (var i = 0; i < names.length && !gl; i++) gl = c.getContext(names[i]);

    # through a helper, beside an id and a comment
    function open(kind) { return document.getElementById("webgl").getContext(kind); }
    open("webgl"); open("2d"); // getContext("webgl")
    =>>
    function open(kind) { return document.getElementById("webgl").getContext(kind); }
    open("webgl2"); open("2d"); // getContext("webgl")

    # WebGL 2 first
    let gl = c.getContext('webgl2');
    const isWebGL2 = !!gl;
    if (!isWebGL2)
        gl = c.getContext('webgl') || c.getContext('experimental-webgl');
    if (!isWebGL2) gl.getExtension('OES_texture_half_float');
    =>>
    let gl = c.getContext('webgl2');
    const isWebGL2 = !!gl;
    if (!isWebGL2) gl.getExtension('OES_texture_half_float');

    # the class
    if (window.WebGLRenderingContext) ok = c.getContext("webgl") instanceof WebGLRenderingContext;
    =>>
    if (window.WebGL2RenderingContext) ok = c.getContext("webgl2") instanceof WebGL2RenderingContext;
"""

EXTENSIONS = """
    # request, guard and calls
    function main() {
      const ext = gl.getExtension('ANGLE_instanced_arrays');
      if (!ext) {
        return alert('need ANGLE_instanced_arrays');  // sorry
      }
      ext.vertexAttribDivisorANGLE(1, 1);
      ext.drawArraysInstancedANGLE(gl.TRIANGLES, 0, 3, 2);
    }
    =>>
    function main() {
      gl.vertexAttribDivisor(1, 1);
      gl.drawArraysInstanced(gl.TRIANGLES, 0, 3, 2);
    }

    # a guard around the work
    var vao, ext = gl.getExtension("OES_vertex_array_object") || gl.getExtension("MOZ_OES_vertex_array_object");
    if (ext != null) {
        vao = ext.createVertexArrayOES();
        say(`one
        two`);
    } else {
        bindAll();
    }
    =>>
    var vao;
    vao = gl.createVertexArray();
    say(`one
        two`);

    # a block whose names would clash stays a block
    const n = 1;
    if (gl.getExtension("EXT_frag_depth")) { const n = 2; use(n); }
    =>>
    const n = 1;
    { const n = 2; use(n); }

    # one test of several
    if (!gl.getExtension("OES_element_index_uint") || !gl.getExtension("OES_texture_float_linear")) stop();
    const type = gl.getExtension("OES_element_index_uint") ? gl.UNSIGNED_INT : gl.UNSIGNED_SHORT;
    const can = !!gl.getExtension("EXT_shader_texture_lod");
    gl.getExtension("OES_standard_derivatives");
    =>>
    if (!gl.getExtension("OES_texture_float_linear")) stop();
    const type = gl.UNSIGNED_INT;
    const can = true;

    # no semicolons
    run()
    gl.getExtension("EXT_frag_depth")
    ;[1].forEach(run)
    for (const name of ["EXT_sRGB"]) gl.getExtension(name)
    =>>
    run()
    ;[1].forEach(run)

    # two with one successor
    float = gl.getExtension("OES_texture_float") || gl.getExtension("OES_texture_half_float");
    if (!float) alert("needs OES_texture_float");
    gl.framebufferTexture2D(a, b, c, d, 0);
    =>>
    float = gl.getExtension("EXT_color_buffer_float") || gl.getExtension("EXT_color_buffer_half_float");
    if (!float) alert("needs EXT_color_buffer_float");
    gl.framebufferTexture2D(a, b, c, d, 0);

    # assigned in the test
    let ext;
    if (!(ext = gl.getExtension("EXT_blend_minmax"))) throw "no";
    gl.blendEquation(ext.MAX_EXT);
    =>>
    gl.blendEquation(gl.MAX);

    # a property
    class View {
      constructor() {
        this.gl = gl;
        this.buffers = this.gl.getExtension("WEBGL_draw_buffers");
      }
      draw(i) {
        this.buffers.drawBuffersWEBGL([this.buffers.COLOR_ATTACHMENT1_WEBGL]);
        return this.buffers["COLOR_ATTACHMENT" + i + "_WEBGL"];
      }
    }
    =>>
    class View {
      constructor() {
        this.gl = gl;
      }
      draw(i) {
        this.gl.drawBuffers([this.gl.COLOR_ATTACHMENT1]);
        return this.gl["COLOR_ATTACHMENT" + i];
      }
    }

    # a test that asks whether it is ready
    var ext;
    function init() { ext = gl.getExtension("OES_vertex_array_object"); }
    function draw() { if (ext) ext.bindVertexArrayOES(null); }
    =>>
    var ext;
    function init() { ext = true; }
    function draw() { if (ext) gl.bindVertexArray(null); }

    # copied onto the context
    const ext = gl.getExtension("ANGLE_instanced_arrays");
    gl.drawArraysInstanced = (...all) => ext.drawArraysInstancedANGLE(...all);
    const divide = ext.vertexAttribDivisorANGLE.bind(ext);
    =>>
    const divide = gl.vertexAttribDivisor.bind(gl);

    # through a helper and a list
    function need(name) { if (!gl.getExtension(name)) throw name; }
    need("OES_standard_derivatives");
    ["EXT_frag_depth", "OES_texture_float_linear", "OES_element_index_uint"].forEach(need);
    if (gl.getSupportedExtensions().indexOf("EXT_sRGB") < 0) stop();
    =>>
    function need(name) { if (!gl.getExtension(name)) throw name; }
    ["OES_texture_float_linear"].forEach(need);

    # the timer keeps its constants
    const timer = gl.getExtension("EXT_disjoint_timer_query");
    if (timer) timer.beginQueryEXT(timer.TIME_ELAPSED_EXT, query);
    timer.getQueryObjectEXT(query, timer.QUERY_RESULT_EXT);
    =>>
    const timer = gl.getExtension("EXT_disjoint_timer_query_webgl2");
    if (timer) gl.beginQuery(timer.TIME_ELAPSED_EXT, query);
    gl.getQueryParameter(query, gl.QUERY_RESULT);

    # a float texture that is only read
    if (!gl.getExtension("OES_texture_float")) stop();
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGB, 2, 2, 0, gl.RGB, gl.FLOAT, data);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);
    =>>
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGB32F, 2, 2, 0, gl.RGB, gl.FLOAT, data);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);

    # a half-float texture that is drawn into
    const half = gl.getExtension("OES_texture_half_float");
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 2, 2, 0, gl.RGBA, half.HALF_FLOAT_OES, null);
    gl.framebufferTexture2D(a, b, c, d, 0);
    =>>
    gl.getExtension("EXT_color_buffer_float") || gl.getExtension("EXT_color_buffer_half_float");
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA16F, 2, 2, 0, gl.RGBA, gl.HALF_FLOAT, null);
    gl.framebufferTexture2D(a, b, c, d, 0);

    # a helper for several types
    gl.getExtension("OES_texture_float");
    function make(type) { gl.texImage2D(T, 0, gl.RGBA, 2, 2, 0, gl.RGBA, type, null); }
    make(gl.FLOAT); make(gl.UNSIGNED_BYTE);
    =>>
    function make(type) { gl.texImage2D(T, 0, type === gl.FLOAT ? gl.RGBA32F : gl.RGBA, 2, 2, 0, gl.RGBA, type, null); }
    make(gl.FLOAT); make(gl.UNSIGNED_BYTE);

    # a filtered depth texture
    gl.getExtension("WEBGL_depth_texture");
    gl.bindTexture(T, depth);
    gl.texParameteri(T, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.texImage2D(T, 0, gl.DEPTH_COMPONENT, 2, 2, 0, gl.DEPTH_COMPONENT, gl.UNSIGNED_SHORT, null);
    gl.bindTexture(T, colour);
    gl.texParameteri(T, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    =>>
    gl.bindTexture(T, depth);
    gl.texParameteri(T, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texImage2D(T, 0, gl.DEPTH_COMPONENT16, 2, 2, 0, gl.DEPTH_COMPONENT, gl.UNSIGNED_SHORT, null);
    gl.bindTexture(T, colour);
    gl.texParameteri(T, gl.TEXTURE_MIN_FILTER, gl.LINEAR);

    # a wrapper with methods of the same names
    function Wrap() {}
    const wrap = new Wrap();
    Wrap.prototype.getExtension = function (name) {
      if (name === "ANGLE_instanced_arrays") {
        const ext = gl.getExtension("ANGLE_instanced_arrays");
        this.vertexAttribDivisorANGLE = (at) => ext.vertexAttribDivisorANGLE(at, 1);
      }
    };
    wrap.getExtension("ANGLE_instanced_arrays");
    wrap.vertexAttribDivisorANGLE(0);
    =>>
    function Wrap() {}
    const wrap = new Wrap();
    Wrap.prototype.getExtension = function (name) {
      if (name === "ANGLE_instanced_arrays") {
        this.vertexAttribDivisorANGLE = (at) => gl.vertexAttribDivisor(at, 1);
      }
    };
    wrap.getExtension("ANGLE_instanced_arrays");
    wrap.vertexAttribDivisorANGLE(0);

    # TWGL
    twgl.createTexture(gl, { src: points, type: gl.FLOAT });
    twgl.createBufferInfoFromArrays(gl, { place: { data: points, type: gl.FLOAT } });
    other = twgl.getWebGLContext(second);
    =>>
    twgl.createTexture(gl, { src: points, internalFormat: gl.RGBA32F, type: gl.FLOAT });
    twgl.createBufferInfoFromArrays(gl, { place: { data: points, type: gl.FLOAT } });
    other = twgl.getContext(second);

    # depth and sRGB
    const depth = gl.getExtension("WEBGL_depth_texture"), srgb = gl.getExtension("EXT_sRGB");
    gl.texImage2D(T, 0, gl.DEPTH_COMPONENT, 2, 2, 0, gl.DEPTH_COMPONENT, gl.UNSIGNED_INT, null);
    gl.texImage2D(T, 0, gl.DEPTH_STENCIL, 2, 2, 0, gl.DEPTH_STENCIL, depth.UNSIGNED_INT_24_8_WEBGL, null);
    gl.texImage2D(T, 0, srgb.SRGB_ALPHA_EXT, srgb.SRGB_ALPHA_EXT, gl.UNSIGNED_BYTE, image);
    =>>
    gl.texImage2D(T, 0, gl.DEPTH_COMPONENT24, 2, 2, 0, gl.DEPTH_COMPONENT, gl.UNSIGNED_INT, null);
    gl.texImage2D(T, 0, gl.DEPTH24_STENCIL8, 2, 2, 0, gl.DEPTH_STENCIL, gl.UNSIGNED_INT_24_8, null);
    gl.texImage2D(T, 0, gl.SRGB8_ALPHA8, gl.RGBA, gl.UNSIGNED_BYTE, image);
"""

SHADERS = r"""
    # a template
    gl.shaderSource(s, `
      precision mediump float;
      void main() { gl_FragColor = vec4(${red}, 0, 0, 1); }`);
    =>>
    gl.shaderSource(s, `#version 300 es
      precision mediump float;
      out vec4 fragColor;
      void main() { fragColor = vec4(${red}, 0, 0, 1); }`);

    # a branch for an extension that was never asked for stays off
    const source = `void main() {
    #ifdef GL_OES_standard_derivatives
      gl_PointSize = 2.0;
    #endif
      gl_Position = vec4(0); }`;
    =>>
    const source = `#version 300 es
    void main() {
    #ifdef WEBGL1_GL_OES_standard_derivatives
      gl_PointSize = 2.0;
    #endif
      gl_Position = vec4(0); }`;

    # a sum of lines
    var source =
      '#extension GL_OES_standard_derivatives : enable\n' +
      'precision mediump float;\n' +
      'void main() { gl_FragColor = dFdx(gl_FragCoord); }\n';
    =>>
    var source =
      '#version 300 es\n' +
      'precision mediump float;\n' +
      'out vec4 fragColor;\n' +
      'void main() { fragColor = dFdx(gl_FragCoord); }\n';

    # an array of lines
    var source = [
      "precision mediump float;",
      "#extension GL_EXT_frag_depth : enable",
      "void main() { gl_FragColor = gl_FragCoord; }"
    ].join("\n");
    =>>
    var source = [
      "#version 300 es",
      "precision mediump float;",
      "out vec4 fragColor;",
      "void main() { fragColor = gl_FragCoord; }"
    ].join("\n");

    # text that may be put in front
    function compile(source, flags) { gl.shaderSource(s, flags.join("") + source); }
    compile("attribute vec4 p; void main() { gl_Position = p; }", flags);
    =>>
    function compile(source, flags) { gl.shaderSource(s, "#version 300 es\n" + flags.join("") + source); }
    compile("in vec4 p; void main() { gl_Position = p; }", flags);

    # a shader that is not seen to arrive may get the prefix of the others
    function compile(source) { gl.shaderSource(s, "#define ONE 1.0\n" + source); }
    compile("void main() { gl_Position = vec4(ONE); }");
    later(compile, "attribute vec4 p; void main() { gl_Position = p; }");
    =>>
    function compile(source) { gl.shaderSource(s, "#version 300 es\n" + "#define ONE 1.0\n" + source); }
    compile("void main() { gl_Position = vec4(ONE); }");
    later(compile, "in vec4 p; void main() { gl_Position = p; }");

    # a renamed uniform that is looked up
    gl.shaderSource(s, "attribute vec4 p; uniform vec4 texture; void main() { gl_Position = texture + p; }");
    const places = { texture: gl.getUniformLocation(program, "texture") };
    gl.uniform4fv(places.texture, load("texture"));
    =>>
    gl.shaderSource(s, "#version 300 es\nin vec4 p; uniform vec4 texture_; void main() { gl_Position = texture_ + p; }");
    const places = { texture: gl.getUniformLocation(program, "texture_") };
    gl.uniform4fv(places.texture, load("texture"));

    # a renamed uniform that is a key
    gl.shaderSource(s, "attribute vec4 p; uniform vec4 sample; void main() { gl_Position = sample + p; }");
    for (const name of names) at[name] = gl.getUniformLocation(program, name);
    gl.uniform4fv(at.sample, sound.sample);
    setUniforms({ sample });
    =>>
    gl.shaderSource(s, "#version 300 es\nin vec4 p; uniform vec4 sample_; void main() { gl_Position = sample_ + p; }");
    for (const name of names) at[name] = gl.getUniformLocation(program, name);
    gl.uniform4fv(at.sample_, sound.sample);
    setUniforms({ sample_: sample });

    # a parser of lines
    const shader = "attribute vec4 p;\nvoid main() { gl_Position = p; }";
    for (const [kind, , name] of words(shader)) if (kind === "attribute") gl.getAttribLocation(q, name);
    shader.split("\n").filter((line) => line.startsWith("attribute"));
    =>>
    const shader = "#version 300 es\nin vec4 p;\nvoid main() { gl_Position = p; }";
    for (const [kind, , name] of words(shader)) if (kind === "in") gl.getAttribLocation(q, name);
    shader.split("\n").filter((line) => line.startsWith("in "));

    # a branch that is chosen when the page runs
    const body = grey ? "gl_FragColor = vec4(0.5);" : "gl_FragColor = texture2D(s, vec2(0));";
    gl.shaderSource(s, `precision lowp float; uniform sampler2D s; void main() { ${body} }`);
    =>>
    const body = grey ? "fragColor = vec4(0.5);" : "fragColor = texture(s, vec2(0));";
    gl.shaderSource(s, `#version 300 es
    precision lowp float; uniform sampler2D s; out highp vec4 fragColor; void main() { ${body} }`);

    # searches
    const shader = "attribute vec4 p; void main() { gl_Position = p; }";
    shader.match(/attribute\s+\w+\s+(\w+)/g);
    shader.includes("attribute vec4 p");
    shader.replace("gl_Position = p", "gl_Position = -p");
    =>>
    const shader = "#version 300 es\nin vec4 p; void main() { gl_Position = p; }";
    shader.match(/\bin\s+\w+\s+(\w+)/g);
    shader.includes("in vec4 p");
    shader.replace("gl_Position = p", "gl_Position = -p");
"""


@pytest.mark.parametrize(("before", "after"), list(cases(CONTEXTS)))
def test_contexts(before, after):
    assert migrated(before) == after


@pytest.mark.parametrize(("before", "after"), [*cases(EXTENSIONS), *cases(SHADERS)])
def test_edits(before, after):
    assert migrated(OLD + before) == NEW + after


@pytest.mark.parametrize(("before", "after"), [*cases(EXTENSIONS), *cases(SHADERS)][::3])
def test_a_file_from_windows_keeps_its_mark_and_line_ends(before, after):
    def saved(text):
        return "\ufeff// café\r\n" + text.replace("\n", "\r\n")

    assert migrated(saved(OLD + before)) == saved(NEW + after)


def test_typescript():
    script = """function draw(gl: WebGLRenderingContext) {
  const ext = gl.getExtension("ANGLE_instanced_arrays") as ANGLE_instanced_arrays;
  ext!.drawArraysInstancedANGLE(gl.POINTS, 0, 1, 2);
}
"""
    assert migrated(OLD + script, "main.ts") == NEW + (
        "function draw(gl: WebGL2RenderingContext) {\n"
        "  gl.drawArraysInstanced(gl.POINTS, 0, 1, 2);\n}\n"
    )


def test_a_texture_that_webgl_2_lacks_is_left_to_the_author():
    script = OLD + (
        'gl.getExtension("OES_texture_float");\n'
        "gl.texImage2D(T, 0, gl.ALPHA, 2, 2, 0, gl.ALPHA, gl.FLOAT, data);\n"
    )
    write({"main.js": script})
    (result,) = migrate("main.js", verify=False, write=True)
    assert (result.status, read("main.js")) == ("refused", script)
    assert [(each.line, "R32F" in each.message) for each in result.todo] == [(3, True)]


def test_shader_files_that_are_loaded_by_a_computed_name_move_too():
    shader = "precision lowp float; void main() { gl_FragColor = vec4(1); }"
    page = (
        f"<script>{OLD}pick.onchange = () => fetch(`fx/${{pick.value}}.frag`);</script><option>fire"
    )
    write({"index.html": page, "fx/fire.frag": shader, "fx/unrelated.frag": shader})
    (result,) = migrate("index.html", verify=False)
    assert sorted(result.texts) == ["fx/fire.frag", "index.html"]


@pytest.mark.parametrize(
    "elsewhere",
    ["new ShaderPass({ vertexShader, fragmentShader });", "made.fragmentShader = next;"],
)
def test_a_shader_that_three_js_may_compile_without_its_version_stays(elsewhere):
    script = """const vertexShader = "void main() { gl_Position = vec4(position, 1); }";
    const fragmentShader = "void main() { gl_FragColor = vec4(1); }";
    const made = new THREE.ShaderMaterial({ vertexShader, fragmentShader });
    """
    assert "({ glslVersion: THREE.GLSL3, vertexShader" in migrated(script)
    write({"main.js": script + elsewhere})
    (result,) = migrate("main.js", verify=False)
    assert (result.texts, sorted(each.line for each in result.kept)) == ({}, [1, 2])


def test_a_listing_for_the_reader_and_a_file_that_git_ignores_stay_as_they_are():
    shader = "attribute vec4 p; void main() { gl_Position = p; }"
    page = f"""<pre>{shader}</pre><textarea id="source">{shader}</textarea><script src="built.js">
    </script><script>{OLD}gl.shaderSource(s, document.querySelector("#source").value);</script>"""
    write({"index.html": page, "built.js": OLD, ".gitignore": "built.js"})
    (result,) = migrate("index.html", verify=False)
    assert list(result.texts) == ["index.html"]
    assert result.texts["index.html"].startswith(
        f'<pre>{shader}</pre><textarea id="source">#version'
    )
