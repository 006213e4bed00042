"""Without a browser: what `migrate` must leave alone, what it has to follow, and its doubts."""

# ruff: noqa: E501

from textwrap import dedent

import pytest

from shadertool import check, migrate
from tests.support import read, run, write
from tests.test_migrate_scripts import NEW, OLD, cases, migrated

VERTEX = "attribute vec4 p; uniform vec4 smooth; void main() { gl_Position = p + smooth; }"
COMPILES = f'gl.shaderSource(s, "{VERTEX}");\n'


def blocks(text):
    for case in dedent(text).split("\n# ")[1:]:
        title, _, script = case.partition("\n")
        yield pytest.param(script.rstrip("\n") + "\n", id=title)


LOOKALIKES = """
    # numbers
    const people = 36193, faces = [36192, 36193], colour = 0x8d61;
    if (people === 36193) show(colour);

    # tags and labels
    const project = { tags: ["webgl", "3d"], kind: "experimental-webgl" };
    project.tags.forEach((tag) => label(tag));

    # a getContext of the page's own
    const menu = { getContext(topic) { return help[topic]; } };
    menu.getContext("webgl");

    # constants and methods of the page's own
    const Zoom = { MIN_EXT: 2, MAX_EXT: 40 }, { MIN_EXT } = Zoom;
    class Queue { createQueryEXT() { return Zoom.MAX_EXT; } }
    new Queue().createQueryEXT();

    # names of extensions that are only shown
    const glossary = ["OES_texture_float", "ANGLE_instanced_arrays"];
    list.textContent = glossary.join();
    if (glossary.includes("EXT_sRGB")) console.log("WEBGL_depth_texture");

    # the name of the class in a text
    title.textContent = "WebGLRenderingContext";
    const kinds = { WebGLRenderingContext: 1 };

    # a texImage2D of the page's own
    const log = { texImage2D(a, b, c, d, e, f) { return f; } };
    log.texImage2D(1, 0, gl.RGBA, gl.RGBA, gl.FLOAT, null);

    # a shader that is only shown
    const LESSON = "attribute vec4 p; void main() { gl_Position = p; }";
    listing.textContent = "Type this: " + LESSON;
    tip.innerText = "gl_FragColor = vec4(1.0);";
"""


@pytest.mark.parametrize("script", list(blocks(LOOKALIKES)))
def test_a_name_or_a_number_is_no_evidence(script):
    assert migrated(OLD + script) == NEW + script


BESIDE_A_PORT = """
    # data with the name of a renamed uniform
    const attributes = { smooth: true, p: 1 }, uniformColours = { smooth: "red" };
    function setUniform(kind) { return uniformColours[kind]; }
    show(attributes.smooth, setUniform("smooth"), element.setAttribute("smooth", 1));

    # a search in other text
    const essay = "an attribute of mine";
    essay.replace("attribute", "trait"), /attribute (\\w+)/.exec(essay);
"""


@pytest.mark.parametrize("script", list(blocks(BESIDE_A_PORT)))
def test_the_words_of_a_shader_change_only_where_they_reach_it(script):
    assert migrated(OLD + COMPILES + script).endswith(f'}}");\n{script}')


FOLLOWED = """
    # a list of names in a callback
    const kinds = ["webgl", "experimental-webgl"], tags = ["webgl", "3d"];
    const second = kinds.map((kind) => other.getContext(kind)).find(Boolean);
    =>>
    const kinds = ["webgl2"], tags = ["webgl", "3d"];
    const second = kinds.map((kind) => other.getContext(kind)).find(Boolean);

    # the number of half floats, where it is a type
    gl.getExtension("OES_texture_half_float");
    const TYPES = { half: 0x8D61 }, people = 36193;
    function fill(type) { gl.texImage2D(T, 0, gl.RGBA, 1, 1, 0, gl.RGBA, type, type === 36193 ? a : b); }
    fill(TYPES.half);
    =>>
    const TYPES = { half: 0x140B }, people = 36193;
    function fill(type) { gl.texImage2D(T, 0, type === gl.HALF_FLOAT ? gl.RGBA16F : gl.RGBA, 1, 1, 0, gl.RGBA, type, type === 0x140B ? a : b); }
    fill(TYPES.half);

    # a name that is also a label
    const mode = "webgl";
    other.getContext(mode), show(labels[mode]);
    =>>
    const mode = "webgl";
    other.getContext("webgl2"), show(labels[mode]);

    # uploads that are bound, or called by name
    gl.getExtension("OES_texture_float");
    const upload = gl.texImage2D.bind(gl, T, 0);
    upload(gl.RGBA, 1, 1, 0, gl.RGBA, gl.FLOAT, data);
    gl["texImage2D"](T, 0, gl.RGBA, 1, 1, 0, gl.RGBA, gl["FLOAT"], data);
    call("texImage2D", T, 0, gl.RGB, 1, 1, 0, gl.RGB, gl.FLOAT, data);
    =>>
    const upload = gl.texImage2D.bind(gl, T, 0);
    upload(gl.RGBA32F, 1, 1, 0, gl.RGBA, gl.FLOAT, data);
    gl["texImage2D"](T, 0, gl.RGBA32F, 1, 1, 0, gl.RGBA, gl["FLOAT"], data);
    call("texImage2D", T, 0, gl.RGB32F, 1, 1, 0, gl.RGB, gl.FLOAT, data);

    # two requests that become the same
    const full = gl.getExtension("OES_texture_float") && gl.getExtension("WEBGL_color_buffer_float");
    gl.getExtension("OES_texture_float");
    gl.getExtension("WEBGL_color_buffer_float");
    gl.framebufferTexture2D(F, gl.COLOR_ATTACHMENT0, T, target, 0);
    =>>
    const full = gl.getExtension("EXT_color_buffer_float");
    gl.getExtension("EXT_color_buffer_float");
    gl.framebufferTexture2D(F, gl.COLOR_ATTACHMENT0, T, target, 0);

    # a successor that the page already tries, and a test that cannot fail
    const half = gl.getExtension("OES_texture_half_float") || gl.getExtension("EXT_color_buffer_half_float");
    if (options.smooth && gl.getExtension("OES_standard_derivatives") == null) stop();
    gl.framebufferTexture2D(F, gl.COLOR_ATTACHMENT0, T, target, 0), use(half);
    =>>
    const half = gl.getExtension("EXT_color_buffer_float") || gl.getExtension("EXT_color_buffer_half_float");
    gl.framebufferTexture2D(F, gl.COLOR_ATTACHMENT0, T, target, 0), use(half);

    # fallbacks in conditions
    /** @param {WebGLRenderingContext} a */
    function one(c, a) { if (!(a = c.getContext("webgl"))) a = c.getContext("experimental-webgl"); return a; }
    function two(c) { const a = c.getContext("webgl"); return a ? a : c.getContext("experimental-webgl"); }
    =>>
    /** @param {WebGL2RenderingContext} a */
    function one(c, a) { a = c.getContext("webgl2"); return a; }
    function two(c) { const a = c.getContext("webgl2"); return a; }

    # a piece that ends in the middle of a word
    const input = "attribute vec";
    gl.shaderSource(s, input + "4 p;" + input + "2 uv;" + "void main() { gl_Position = p + uv.x; }");
    =>>
    const input = "in vec";
    gl.shaderSource(s, "#version 300 es\\n" + input + "4 p;" + input + "2 uv;" + "void main() { gl_Position = p + uv.x; }");

    # an extension that is copied and tested
    function Device() {
      var ext = gl.getExtension("ANGLE_instanced_arrays");
      if (ext !== null) {
        this.instancing = ext;
      }
    }
    Device.prototype.drawArraysInstanced = function (n) { this.instancing.drawArraysInstancedANGLE(4, 0, 3, n); };
    =>>
    function Device() {
    }
    Device.prototype.drawArraysInstanced = function (n) { gl.drawArraysInstanced(4, 0, 3, n); };

    # an extension that is passed on
    const ext = gl.getExtension("EXT_blend_minmax");
    if (!ext) stop();
    setTimeout(() => [ext].forEach((each) => gl.blendEquation(each.MAX_EXT)));
    =>>
    const ext = gl;
    setTimeout(() => [ext].forEach((each) => gl.blendEquation(gl.MAX)));

    # floats that are only sampled, beside a target of bytes
    if (!gl.getExtension("OES_texture_float")) stop();
    function make() { const made = gl.createTexture(); gl.bindTexture(T, made); return made; }
    const table = make();
    gl.texImage2D(T, 0, gl.RGB, 2, 2, 0, gl.RGB, gl.FLOAT, null);
    const target = make();
    gl.texImage2D(T, 0, gl.RGBA, 2, 2, 0, gl.RGBA, gl.UNSIGNED_BYTE, null);
    gl.framebufferTexture2D(F, gl.COLOR_ATTACHMENT0, T, target, 0);
    =>>
    function make() { const made = gl.createTexture(); gl.bindTexture(T, made); return made; }
    const table = make();
    gl.texImage2D(T, 0, gl.RGB32F, 2, 2, 0, gl.RGB, gl.FLOAT, null);
    const target = make();
    gl.texImage2D(T, 0, gl.RGBA, 2, 2, 0, gl.RGBA, gl.UNSIGNED_BYTE, null);
    gl.framebufferTexture2D(F, gl.COLOR_ATTACHMENT0, T, target, 0);

    # an RGB target
    gl.getExtension("OES_texture_float");
    const target = gl.createTexture();
    gl.bindTexture(T, target);
    gl.texImage2D(T, 0, gl.RGB, 2, 2, 0, gl.RGB, gl.FLOAT, null);
    gl.framebufferTexture2D(F, gl.COLOR_ATTACHMENT0, T, target, 0);
    =>>
    gl.getExtension("EXT_color_buffer_float");
    const target = gl.createTexture();
    gl.bindTexture(T, target);
    gl.texImage2D(T, 0, gl.RGBA32F, 2, 2, 0, gl.RGBA, gl.FLOAT, null);
    gl.framebufferTexture2D(F, gl.COLOR_ATTACHMENT0, T, target, 0);

    # a filter that a helper gives to every texture
    gl.getExtension("WEBGL_depth_texture");
    function make() { gl.bindTexture(T, gl.createTexture()); gl.texParameteri(T, gl.TEXTURE_MIN_FILTER, gl.LINEAR); }
    make();
    gl.texImage2D(T, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);
    make();
    gl.texImage2D(T, 0, gl.DEPTH_COMPONENT, 2, 2, 0, gl.DEPTH_COMPONENT, gl.UNSIGNED_INT, null);
    =>>
    function make() { gl.bindTexture(T, gl.createTexture()); gl.texParameteri(T, gl.TEXTURE_MIN_FILTER, gl.LINEAR); }
    make();
    gl.texImage2D(T, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);
    make();
    gl.texImage2D(T, 0, gl.DEPTH_COMPONENT24, 2, 2, 0, gl.DEPTH_COMPONENT, gl.UNSIGNED_INT, null);
    gl.texParameteri(T, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texParameteri(T, gl.TEXTURE_MAG_FILTER, gl.NEAREST);

    # a helper that makes and filters depth and colour
    gl.getExtension("WEBGL_depth_texture");
    function make(format, type) {
      gl.bindTexture(T, gl.createTexture());
      gl.texImage2D(T, 0, format, 2, 2, 0, format, type, null);
      gl.texParameteri(T, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    }
    make(gl.RGBA, gl.UNSIGNED_BYTE); make(gl.DEPTH_COMPONENT, gl.UNSIGNED_INT);
    =>>
    function make(format, type) {
      gl.bindTexture(T, gl.createTexture());
      const sizedFormat =
          format === gl.DEPTH_COMPONENT && type === gl.UNSIGNED_INT ? gl.DEPTH_COMPONENT24 :
          format;
      gl.texImage2D(T, 0, sizedFormat, 2, 2, 0, format, type, null);
      gl.texParameteri(T, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
      if (format === gl.DEPTH_COMPONENT) {
        gl.texParameteri(T, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
        gl.texParameteri(T, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
      }
    }
    make(gl.RGBA, gl.UNSIGNED_BYTE); make(gl.DEPTH_COMPONENT, gl.UNSIGNED_INT);

    # arguments that are spread or applied
    gl.getExtension("OES_texture_float");
    const how = [T, 0, gl.RGBA, 1, 1, 0, gl.RGBA, gl.FLOAT, data];
    gl.texImage2D.apply(gl, how);
    function upload(...all) { gl.texImage2D(...all); }
    upload(T, 0, gl.RGB, 1, 1, 0, gl.RGB, gl.FLOAT, data);
    =>>
    const how = [T, 0, gl.RGBA32F, 1, 1, 0, gl.RGBA, gl.FLOAT, data];
    gl.texImage2D.apply(gl, how);
    function upload(...all) { gl.texImage2D(...all); }
    upload(T, 0, gl.RGB32F, 1, 1, 0, gl.RGB, gl.FLOAT, data);

    # a long choice gets a variable
    gl.getExtension("OES_texture_float");
    function fill(format, type) {
      gl.texImage2D(T, 0, format, 1, 1, 0, format, type, data);
    }
    fill(gl.RGBA, gl.FLOAT); fill(gl.RGB, gl.FLOAT); fill(gl.RGB, gl.UNSIGNED_BYTE);
    =>>
    function fill(format, type) {
      const sizedFormat =
          format === gl.RGBA && type === gl.FLOAT ? gl.RGBA32F :
          format === gl.RGB && type === gl.FLOAT ? gl.RGB32F :
          format;
      gl.texImage2D(T, 0, sizedFormat, 1, 1, 0, format, type, data);
    }
    fill(gl.RGBA, gl.FLOAT); fill(gl.RGB, gl.FLOAT); fill(gl.RGB, gl.UNSIGNED_BYTE);

    # a fallback among other statements
    function open(c) {
      const first = c.getContext("webgl");
      if (first) return first;
      return c.getContext("experimental-webgl");
    }
    =>>
    function open(c) {
      const first = c.getContext("webgl2");
      if (first) return first;
      return first;
    }

    # the keys of a table that the program fills
    gl.shaderSource(s, "attribute vec4 p; uniform vec4 smooth; void main() { gl_Position = smooth + p; }");
    class Program {
      constructor() { this.at = {}; const { name } = gl.getActiveUniform(p, 0); this.at[name] = gl.getUniformLocation(p, name); }
      set(values) { for (const [key, value] of Object.entries(values)) gl.uniform4fv(this.at[key], value); }
    }
    const program = new Program(), look = { smooth: true };
    program.set({ smooth: look.smooth }); use(program.at.smooth);
    =>>
    gl.shaderSource(s, "#version 300 es\\nin vec4 p; uniform vec4 smooth_; void main() { gl_Position = smooth_ + p; }");
    class Program {
      constructor() { this.at = {}; const { name } = gl.getActiveUniform(p, 0); this.at[name] = gl.getUniformLocation(p, name); }
      set(values) { for (const [key, value] of Object.entries(values)) gl.uniform4fv(this.at[key], value); }
    }
    const program = new Program(), look = { smooth: true };
    program.set({ smooth_: look.smooth }); use(program.at.smooth_);

    # a handler that is written as text
    var ext = gl.getExtension("EXT_blend_minmax");
    panel.innerHTML = `<b onclick="gl.blendEquation(ext.MAX_EXT)">ext.MAX_EXT</b>`;
    =>>
    panel.innerHTML = `<b onclick="gl.blendEquation(gl.MAX)">ext.MAX_EXT</b>`;

    # a fallback that assigns if nothing is there
    let second = other.getContext("webgl");
    second ??= other.getContext("experimental-webgl");
    =>>
    let second = other.getContext("webgl2");

    # a page that is written as text
    save("<script>var gl = c.getContext(\\"webgl\\");" + body + "<\\/script>");
    =>>
    save("<script>var gl = c.getContext(\\"webgl2\\");" + body + "<\\/script>");
"""


@pytest.mark.parametrize(("before", "after"), list(cases(FOLLOWED)))
def test_what_the_flow_traces_is_edited(before, after):
    assert migrated(OLD + before) == NEW + after


def test_the_types_of_typescript_follow():
    before = """class View {
  private arrays: OES_vertex_array_object | null;
  private vao: WebGLVertexArrayObjectOES;
  either(gl: WebGLRenderingContext | WebGL2RenderingContext) {}
  constructor(c: HTMLCanvasElement) {
    let gl = (c.getContext("webgl") || c.getContext("moz-webgl")) as WebGLRenderingContext;
    if (gl == null) {
      gl = c.getContext("experimental-webgl") as WebGLRenderingContext;
      if (gl == null) throw "no";
      console.warn("experimental");
    }
    this.arrays = gl.getExtension("OES_vertex_array_object");
    this.vao = this.arrays!.createVertexArrayOES();
  }
}
"""
    assert (
        migrated(before, "view.ts")
        == """class View {
  private vao: WebGLVertexArrayObject;
  either(gl: WebGLRenderingContext | WebGL2RenderingContext) {}
  constructor(c: HTMLCanvasElement) {
    let gl = c.getContext("webgl2") as WebGL2RenderingContext;
    if (gl == null) throw "no";
    this.vao = gl.createVertexArray();
  }
}
"""
    )


def test_handlers_workers_and_added_scripts_are_read():
    uses = "ext.drawArraysInstancedANGLE(4, 0, 3, 2)"
    page = f"""<button onclick="{uses}"></button><script>{OLD}
    var ext = gl.getExtension("ANGLE_instanced_arrays");
    go.onclick = () => {{ tag.src = "later.js"; new Worker("worker.js"); link.href = "other.js"; }};
    </script>"""
    write({"index.html": page, "later.js": uses, "worker.js": OLD, "other.js": OLD})
    (result,) = migrate("index.html", verify=False)
    assert sorted(result.texts) == ["index.html", "later.js", "worker.js"]
    assert "ext" not in (result.texts["index.html"] + result.texts["later.js"]).replace(
        "Context", ""
    )


FLOATS = (
    'gl.getExtension("OES_texture_float"); const t = gl.createTexture(); gl.bindTexture(T, t);\n'
)
LUMINANCE = FLOATS + "gl.texImage2D(T, 0, gl.LUMINANCE, 1, 1, 0, gl.LUMINANCE, gl.FLOAT, data);\n"
SAMPLES = 'gl.shaderSource(s, "precision lowp float; uniform sampler2D m; void main() { vec4 v = texture2D(m, vec2(0)); gl_FragColor = v.rrra; }");\n'
RGB = FLOATS + "gl.texImage2D(T, 0, gl.RGB, 2, 2, 0, gl.RGB, gl.FLOAT, data);\n"
DOUBTS = {
    "read `.r`": LUMINANCE + SAMPLES.replace("rrra", "rgba"),
    "no mipmaps of an RGB": RGB + "gl.generateMipmap(T);",
    "cannot draw into an RGB": RGB + "gl.framebufferTexture2D(F, gl.COLOR_ATTACHMENT0, T, t, 0);",
    "sized internal format": FLOATS + "gl.texImage2D(...recorded);",
    "also sets DEPTH_ATTACHMENT": "gl.framebufferRenderbuffer(F, gl.DEPTH_ATTACHMENT, R, depth);"
    "gl.framebufferRenderbuffer(F, gl.DEPTH_STENCIL_ATTACHMENT, R, null);",
    "other names": "for (const name in gl) gl[name.slice(0, 3)] = gl[name];",
    "computes the name": 'gl.getExtension("OES_texture_" + kind);',
    "nothing shows that it does": 'gl.getExtension("EXT_blend_minmax"); use(library.extension().MAX_EXT);',
    "https://example.test/a.frag": COMPILES
    + 'fetch("https://example.test/a.frag").then((r) => r.text()).then((text) => gl.shaderSource(s, text));',
    "from storage": COMPILES + 'gl.shaderSource(s, localStorage.getItem("saved"));',
    "an attribute": COMPILES + "gl.shaderSource(s, button.dataset.shader);",
    "give this element": COMPILES
    + 'const name = "smooth"; gl.getUniformLocation(p, name), document.getElementById(name);',
    "a page or a worker": COMPILES
    + """html = "<script>"; html += 'c.getContext("webgl");'; frame.srcdoc = html;""",
    "empty an attachment": "function set(at, b) { gl.framebufferRenderbuffer(F, at, R, b); }"
    "set(gl.DEPTH_ATTACHMENT, depth); set(gl.DEPTH_STENCIL_ATTACHMENT, null);",
    "does not filter depth": """gl.getExtension("WEBGL_depth_texture");
    const a = gl.createTexture(), b = gl.createTexture();
    gl.bindTexture(T, a); gl.texImage2D(T, 0, gl.DEPTH_COMPONENT, 2, 2, 0, gl.DEPTH_COMPONENT, gl.UNSIGNED_INT, null);
    for (const t of [a, b]) { gl.bindTexture(T, t); gl.texParameteri(T, MIN, gl.LINEAR); }""",
    "`smooth` in index.html": COMPILES + "gl.getUniformLocation(p, button.dataset.name);",
}


@pytest.mark.parametrize("said", DOUBTS)
def test_a_doubt_stops_the_write(said):
    page = f'<button data-name="smooth"></button><script>{OLD}{DOUBTS[said]}</script>'
    write({"index.html": page})
    (result,) = migrate("index.html", verify=False, write=True)
    assert (result.status, read("index.html")) == ("inconclusive", page)
    assert said in result.todo[0].message


def test_a_number_that_is_a_type_and_also_data_is_left_to_the_author():
    script = """gl.getExtension("OES_texture_half_float"); const n = 36193; title.innerText = n;
    gl.texImage2D(T, 0, gl.RGBA, 1, 1, 0, gl.RGBA, n, null);"""
    write({"main.js": OLD + script})
    (result,) = migrate("main.js", verify=False)
    assert (result.status, "also data" in result.todo[0].message) == ("refused", True)


def test_a_function_that_nothing_calls_asks_for_no_extension():
    script = "function unused(map) { gl.framebufferTexture2D(F, gl.COLOR_ATTACHMENT0, T, map, 0); }"
    write({"index.html": f"<script>{OLD}{RGB}{script}</script>"})
    (result,) = migrate("index.html", verify=False, write=True)
    assert (result.status, "getExtension" in read("index.html")) == ("unverified", False)


def test_a_luminance_texture_that_is_read_as_red_is_no_doubt():
    assert "gl.R32F, 1, 1, 0, gl.RED" in migrated(OLD + LUMINANCE + SAMPLES)


@pytest.mark.parametrize(
    ("files", "is_built"),
    [
        ({"dist/main.js": COMPILES, "src/a.vert": VERTEX, "package.json": "{}"}, True),
        (
            {"js/main.js": COMPILES, "glsl/a.vert": VERTEX, "Makefile": "wrap glsl/* > js/main.js"},
            True,
        ),
        ({"main.js": COMPILES, "main.ts": COMPILES}, True),
        (
            {"www/a.js": COMPILES, "app/b.ts": COMPILES, "package.json": "tsc app --outDir www"},
            True,
        ),
        (
            {
                "all.js": COMPILES,
                "a.vsh": VERTEX.replace(";", "; // a comment\n"),
                "embed.js": "writeFileSync('all.js', wrap('a.vsh'))",
            },
            True,
        ),
        ({"main.js": f"// Generated. Do not edit.\n{COMPILES}", "a/a.vert": VERTEX}, True),
        ({"main.js": COMPILES, "old/copy.js": COMPILES, "package.json": "{}"}, False),
        (
            {
                "src/main.js": COMPILES,
                "dist/all.js": COMPILES * 2,
                "Makefile": "cat src/main.js > dist/all.js",
            },
            False,
        ),
    ],
)
def test_a_file_that_a_build_made_is_not_edited(files, is_built):
    write(
        {
            "index.html": f'<script>{OLD}</script><script src="{next(iter(files))}"></script>',
            **files,
        }
    )
    (result,) = migrate("index.html", verify=False)
    assert result.status == ("inconclusive" if is_built else "unverified")
    assert ["a build makes" in each.message for each in result.todo] == [True] * is_built


def test_check_accepts_a_version_line_that_went_into_the_call():
    script = """function load(name, done) { const x = new XMLHttpRequest(); x.onload = () => done(x.response); x.open("GET", name); }
    const compile = (text) => gl.shaderSource(s, text);
    load("a.vert", (text) => compile("#define A\\n" + text));"""
    write(
        {"index.html": '<script src="main.js"></script>', "main.js": OLD + script, "a.vert": VERTEX}
    )
    migrate(".", verify=False, write=True)
    assert read("a.vert").startswith("in vec4 p;") and '"#version 300 es\\n" + text' in read(
        "main.js"
    )
    assert check(".") == []


def test_a_shader_that_stays_is_in_the_status_and_fails_under_strict():
    script = OLD + 'gl.shaderSource(s, "void main() { gl_Position = unknown; }");'
    write({"main.js": script})
    strict = run("migrate", "main.js", "--no-verify", "--strict")
    assert (strict.code, read("main.js")) == (1, script)
    done = run("migrate", "main.js", "--no-verify")
    assert done.code == 0 and done.err.splitlines()[0].endswith("1 shader stays ES 1.00")
    assert "1 shader left in ES 1.00" in done.err.splitlines()[-1]
