"""`migrate` in real Chromium: a page for each kind of edit, and the pages that must not move."""

# ruff: noqa: E501

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from shadertool import check, migrate
from shadertool.browser.session import PageRunner
from shadertool.commands import migrate as migration
from shadertool.migration.site import Website
from shadertool.project.config import Configuration
from shadertool.project.discovery import discover
from tests.material import MODULES
from tests.pages import FRAGMENT, VERTEX, page, worker
from tests.support import ROOT, need, pixels, read, run, write

__all__ = ["worker"]

HIGHP = "precision highp float;"
SAMPLES = f"{HIGHP} uniform sampler2D image; void main() {{ gl_FragColor = LOOKUP; }}".replace(
    "LOOKUP", "vec4(texture2D(image, gl_FragCoord.xy / 32.0).rrr, 1.0)"
)
TEXTURE = """function texture(...how) {
  const made = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, made);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
  return made;
}
function attach(point, made) { gl.framebufferTexture2D(gl.FRAMEBUFFER, point, gl.TEXTURE_2D, made, 0); }
gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
"""
SHOW = "gl.bindFramebuffer(gl.FRAMEBUFFER, null); draw();"


def with_extensions(text, *names):
    requests = "".join(f' gl.getExtension("{each}");' for each in names)
    return text.replace("const program", f"{requests.strip()}\nconst program")


def loading(text, source):
    """The page with `source` in place of the text that it hands to `shaderSource`."""
    return text.replace("gl.shaderSource(shader, text)", f"gl.shaderSource(shader, {source})")


# The files of each page, and what its scripts have afterwards.
KINDS = {
    "instancing and floats": (
        {"index.html": read(ROOT / "examples/glow.html")},
        ["gl.drawArraysInstanced(", "gl.RGBA32F", "EXT_color_buffer_float", '"texture_"'],
    ),
    "vertex arrays, blending and large indices": (
        {
            "index.html": page("""const arrays = gl.getExtension("OES_vertex_array_object");
            const blending = gl.getExtension("EXT_blend_minmax");
            if (!arrays || !gl.getExtension("OES_element_index_uint")) throw "too old";
            arrays.bindVertexArrayOES(arrays.createVertexArrayOES());
            gl.enableVertexAttribArray(0); gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
            gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
            gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, new Uint32Array([0, 1, 2]), gl.STATIC_DRAW);
            gl.clearColor(0.5, 0, 0, 1); gl.clear(gl.COLOR_BUFFER_BIT);
            gl.enable(gl.BLEND); gl.blendEquation(blending.MAX_EXT);
            gl.drawElements(gl.TRIANGLES, 3, gl.UNSIGNED_INT, 0);""")
        },
        ["gl.bindVertexArray(gl.createVertexArray())", "(gl.MAX)"],
    ),
    "draw buffers": (
        {
            "index.html": with_extensions(
                page(
                    TEXTURE
                    + """const buffers = gl.getExtension("WEBGL_draw_buffers");
                    for (const at of [0, 1]) {
                      const made = texture();
                      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 32, 32, 0, gl.RGBA, gl.UNSIGNED_BYTE, null);
                      attach(buffers.COLOR_ATTACHMENT0_WEBGL + at, made);
                    }
                    buffers.drawBuffersWEBGL([gl.COLOR_ATTACHMENT0, buffers.COLOR_ATTACHMENT1_WEBGL]);
                    draw();"""
                    + SHOW,
                    fragment=f"#extension GL_EXT_draw_buffers : require\n{HIGHP} void main() {{"
                    " gl_FragData[0] = gl_FragCoord / 32.0; gl_FragData[1] = vec4(1); }",
                ),
                "WEBGL_draw_buffers",
            )
        },
        ["gl.drawBuffers([gl.COLOR_ATTACHMENT0, gl.COLOR_ATTACHMENT1])"],
    ),
    "derivatives, levels and depth in a shader": (
        {
            "index.html": with_extensions(
                page(
                    fragment="#extension GL_OES_standard_derivatives : enable\n"
                    "#extension GL_EXT_shader_texture_lod : enable\n"
                    f"#extension GL_EXT_frag_depth : enable\n{HIGHP} uniform sampler2D image;\n"
                    "void main() { vec2 at = gl_FragCoord.xy / 8.0; gl_FragDepthEXT = 0.5;\n"
                    "gl_FragColor = vec4(fwidth(at * at), texture2DLodEXT(image, at, 0.0).ba); }"
                ),
                *("OES_standard_derivatives", "EXT_shader_texture_lod", "EXT_frag_depth"),
            )
        },
        ["textureLod(", "gl_FragDepth ="],
    ),
    "a depth texture": (
        {
            "index.html": page(
                TEXTURE
                + """if (!gl.getExtension("WEBGL_depth_texture")) throw "too old";
                const depth = texture();
                gl.texImage2D(gl.TEXTURE_2D, 0, gl.DEPTH_COMPONENT, 4, 4, 0, gl.DEPTH_COMPONENT, gl.UNSIGNED_INT, null);
                attach(gl.DEPTH_ATTACHMENT, depth); gl.clearDepth(0.6); gl.clear(gl.DEPTH_BUFFER_BIT);"""
                + SHOW,
                fragment=SAMPLES,
            )
        },
        ["gl.DEPTH_COMPONENT24"],
    ),
    "half floats": (
        {
            "index.html": page(
                TEXTURE
                + """const type = gl.getExtension("OES_texture_half_float").HALF_FLOAT_OES;
                const light = texture();
                gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 4, 4, 0, gl.RGBA, type, null);
                attach(gl.COLOR_ATTACHMENT0, light); gl.clearColor(0.3, 0, 0, 1); gl.clear(gl.COLOR_BUFFER_BIT);"""
                + SHOW,
                fragment=SAMPLES,
            )
        },
        ["gl.RGBA16F", "gl.HALF_FLOAT", "EXT_color_buffer_float"],
    ),
    "sRGB": (
        {
            "index.html": page(
                TEXTURE
                + """const srgb = gl.getExtension("EXT_sRGB"); texture();
                const grey = new Uint8Array([150, 150, 150, 255]);
                gl.texImage2D(gl.TEXTURE_2D, 0, srgb.SRGB_ALPHA_EXT, 1, 1, 0, srgb.SRGB_ALPHA_EXT, gl.UNSIGNED_BYTE, grey);"""
                + SHOW,
                fragment=SAMPLES,
            )
        },
        ["gl.SRGB8_ALPHA8, 1, 1, 0, gl.RGBA"],
    ),
    "defines in front, and a placeholder": (
        {
            "index.html": loading(
                page(fragment=FRAGMENT.replace("32.0", "%SIZE% * DIM")),
                '["DIM 0.5"].map((each) => `#define ${each}\\n`).join("") + text.replace("%SIZE%", "32.0")',
            )
        },
        ['gl.shaderSource(shader, "#version 300 es\\n" + ["DIM'],
    ),
    "files that are fetched and joined": (
        {
            "index.html": loading(page(vertex="a.vert", fragment="head.txt a.frag"), "get(text)")
            .replace(
                "const gl", 'const get = (names) => names.split(" ").map(load).join("");\nconst gl'
            )
            .replace("<script>", '<script src="load.js"></script><script>'),
            "load.js": """function load(name) {
              const request = new XMLHttpRequest();
              request.open("GET", "glsl/" + name, false); request.send();
              return request.responseText;
            }""",
            "glsl/a.vert": VERTEX,
            "glsl/head.txt": f"{HIGHP}\r\nvec4 tint(sampler2D s) {{ return texture2D(s, vec2(0)); }}\r\n",
            "glsl/a.frag": "uniform sampler2D s;\nvoid main() { gl_FragColor = tint(s) + gl_FragCoord / 32.0; }",
        },
        [f"#version 300 es\r\n{HIGHP}", "return texture(s,"],
    ),
    "comments in another encoding": (
        {"index.html": page(fragment=f"// {'é ' * 60}\n{FRAGMENT}// é").encode("latin-1")},
        ["#version 300 es\n// \udce9 "],
    ),
    "a search in the source": (
        {
            "index.html": page(
                "const source = gl.getShaderSource(gl.getAttachedShaders(program)[0]);\n"
                "const [, name] = /attribute \\w+ (\\w+)/.exec(source);\n"
                "if (gl.getAttribLocation(program, name) === 0) draw();"
            )
        },
        ["/\\bin \\w+ (\\w+)/"],
    ),
}


class Watched(PageRunner):
    """The browser, which also keeps each page's last run."""

    def __init__(self, browser):
        self.browser, self.last = browser, {}

    def run_each(self, requests):
        for request, made in zip(requests, self.browser.run_each(requests), strict=True):
            if request.device is None:
                self.last[request.page] = made
            yield made


def migrated(browser, *paths, pages=()):
    configuration = Configuration()
    site = Website(discover(paths, configuration).entries, configuration, pages)
    return migration.migrate(site, browser, migration.MigrateOptions()).results


def everything():
    return {str(each): each.read_bytes() for each in Path().rglob("*") if each.is_file()}


def assert_moved(browser, name, **given):
    watched = Watched(browser)
    (result,) = migrated(watched, name, **given)
    assert (result.status, result.plan.kept) == ("migrated", []), (result.detail, result.to_do)
    after = watched.last[result.path]
    assert {each.version for each in after.contexts} == {2}
    assert {each.source.splitlines()[0] for each in after.shaders} == {"#version 300 es"}
    assert [each.status for each in migrate(name, verify=False)] == ["unchanged"]


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_edit(worker, kind):
    files, expected = KINDS[kind]
    write(files)
    assert_moved(worker, ".")
    text = "".join(map(read, files))
    assert [each for each in expected if each not in text] == []
    assert not re.search(r"[a-z](?:OES|ANGLE|EXT|WEBGL)\b|_(?:OES|EXT|WEBGL)\b|\"OES_", text)
    assert [e.message for e in check("index.html") if e.severity == "error"] == []


@pytest.mark.parametrize("name", ["gradient.html", "mandelbrot.html"])
def test_the_posts_go_from_as_pasted_to_webgl_2(worker, shared, name):
    write({name: (shared / "posts" / name).read_bytes()})
    watched = Watched(worker)
    (result,) = migrated(watched, name)
    assert result.status == "migrated" and result.repairs
    after = watched.last[name]
    assert [each.version for each in after.contexts] == [2]
    assert all(each.source.startswith("#version 300 es") for each in after.shaders)
    expected = pixels(shared / "posts/browser" / name.replace("html", "png"))
    wrong = abs(after.pictures[-1].pixels[..., :3] - expected).max(axis=-1) > 4
    assert wrong.mean() < 0.001


THREE = """<script type="importmap">{"imports": {"three": "./three.module.js"}}</script>
<script type="module">
import { Camera, Mesh, PlaneGeometry, RawShaderMaterial, Scene, WebGL1Renderer } from "three";
const renderer = new WebGL1Renderer();
document.body.append(renderer.domElement);
const material = new RawShaderMaterial({
  uniforms: { sample: { value: 0 } },
  vertexShader: "attribute vec3 position; void main() { gl_Position = vec4(position, 1); }",
  fragmentShader: `precision highp float; uniform float sample;
    void main() { gl_FragColor = vec4(gl_FragCoord.xy / 300.0, sample, 1); }`,
});
material.uniforms.sample.value = 0.5;
renderer.render(new Scene().add(new Mesh(new PlaneGeometry(), material)), new Camera());
</script>
"""


def test_three_js_gets_its_glsl_version(worker):
    need((MODULES / "three-0.162").is_dir(), "three.js")
    shutil.copy(MODULES / "three-0.162/build/three.module.js", ".")
    write({"index.html": THREE})
    library = read("three.module.js")
    assert_moved(worker, ".")
    assert "{\n  glslVersion: GLSL3,\n  uniforms: { sample_:" in read("index.html")
    assert read("three.module.js") == library


def test_an_older_three_js_is_told_to_upgrade_first():
    write(
        {"index.html": THREE.replace("./three.module.js", "https://example.test/three@0.79.0/x.js")}
    )
    before = everything()
    (result,) = migrate(".", verify=False, write=True)
    assert (result.status, everything()) == ("refused", before)
    assert result.todo[0].message.startswith("upgrade three.js first: this is r79")


def test_a_program_that_cannot_be_ported_stays_and_one_never_drawn_is_named(worker):
    hidden = 'text.includes("Position") ? text : atob(text)'
    encoded = "dm9pZCBtYWluKCl7Z2xfRnJhZ0NvbG9yPXZlYzQoMSwwLDAsMSk7fQ=="
    later = f"""<script>function later() {{
      const made = gl.createProgram();
      for (const [type, text] of [[gl.VERTEX_SHADER, "attribute vec4 a; void main() {{ gl_Position = a; }}"],
          [gl.FRAGMENT_SHADER, "{HIGHP} void main() {{ gl_FragColor = vec4(0.5); }}"]]) {{
        const shader = gl.createShader(type);
        gl.shaderSource(shader, text);
        gl.attachShader(made, shader);
      }}
    }}</script>"""
    write({"index.html": loading(page(fragment=encoded), hidden) + later})
    (result,) = migrated(worker, ".")
    assert result.status == "migrated"
    assert VERTEX in read("index.html") and "'webgl2'" in read("index.html")
    assert sorted(each.line for each in result.plan.kept) == [6, 8]
    assert sorted(each.line for each in result.plan.undrawn) == [24, 25]


# No edit can follow a name that is spelt backwards.
BACKWARDS = page(
    'gl.uniform1f(gl.getUniformLocation(program, [..."elpmas"].reverse().join("")), 1); draw();',
    fragment=FRAGMENT.replace("shade", "sample"),
)


def test_a_page_that_would_draw_otherwise_is_left_with_a_list_and_pictures():
    need("chromium")
    write({"site/index.html": BACKWARDS})
    done = run("migrate", "site", "--format", "json", "--report", "report.html", "--timeout", 300)
    (result,) = done.json
    assert (done.code, result["status"]) == (1, "different")
    assert os.listdir("site") == ["index.html"] and read("site/index.html") == BACKWARDS
    first = result["todo"][0]
    assert (first["path"], first["line"], "`sample`" in first["message"]) == (
        "site/index.html",
        20,
        True,
    )
    before, after = (pixels(result["evidence"][each])[-1, 0, 2] for each in ("before", "after"))
    assert (before, after) == (255, 0)
    assert "+const gl = view.getContext('webgl2');" in read(result["evidence"]["edits"])
    assert read("report.html").count("data:image/png") >= 2


def sharing(text):
    return text.replace("view.getContext('webgl')", "context()").replace(
        "<script>", '<script src="shared.js"></script><script>'
    )


SHARED_SCRIPT = {"shared.js": "function context() { return view.getContext('webgl'); }"}


def test_a_shared_file_moves_only_if_all_of_its_pages_pass(worker):
    write({"good.html": sharing(page()), "bad.html": sharing(BACKWARDS), **SHARED_SCRIPT})
    write({"text.html": "<p>No canvas here."})
    before = everything()
    statuses = {each.path: each.status for each in migrated(worker, ".")}
    assert statuses == {"good.html": "held", "bad.html": "different", "text.html": "skipped"}
    assert everything() == before


def test_a_helper_that_no_page_calls_ties_none_together(worker):
    linked = '<script src="shared.js"></script>'
    helper = "function makeContext() { return view.getContext('webgl'); }"
    write({"good.html": linked + page(), "bad.html": linked + BACKWARDS, "shared.js": helper})
    statuses = {each.path: each.status for each in migrated(worker, ".")}
    assert statuses == {"good.html": "migrated", "bad.html": "different"}
    assert "webgl2" in read("good.html") and read("shared.js") == helper


def test_a_page_that_was_not_named_is_not_broken(worker):
    needs_webgl_1 = page(
        'gl.getExtension("OES_vertex_array_object").bindVertexArrayOES(null); draw();'
    )
    write({"good.html": sharing(page()), "other.html": sharing(needs_webgl_1), **SHARED_SCRIPT})
    before = everything()
    (result,) = migrated(worker, "good.html")
    assert (result.status, everything()) == ("held", before)
    assert "other.html" in result.detail


def test_with_no_page_the_edits_need_no_verify():
    script = 'import source from "./a.frag";\nconst gl = canvas.getContext("webgl");\n'
    write({"src/main.js": script, "src/a.frag": FRAGMENT, "src/node_modules/x/x.js": script})
    before = everything()
    refused = run("migrate", "src")
    assert (refused.code, "--no-verify" in refused.err) == (2, True)
    shown = run("migrate", "src", "--no-verify", "--diff")
    assert (shown.code, "+#version 300 es" in shown.out, everything()) == (0, True, before)
    assert run("migrate", "src", "--no-verify").code == 0
    changed = {path for path, data in everything().items() if data != before[path]}
    assert changed == {"src/main.js", "src/a.frag"}


def test_a_link_out_of_the_root_is_not_followed():
    write({"site/index.html": sharing(page()), "outside.js": SHARED_SCRIPT["shared.js"]})
    os.symlink("../outside.js", "site/shared.js")
    (result,) = migrate("site", root="site", verify=False, write=True)
    assert (result.status, read("outside.js")) == ("refused", SHARED_SCRIPT["shared.js"])


def test_port_in_place_ends_with_the_lines_that_are_left():
    write({"glow.html": read(ROOT / "examples/glow.html")})
    done = run("port", "glow.html", "--in-place", "--target", "300es", "--no-verify")
    numbers = re.findall(r"to do: glow.html:(\d+):", done.err)
    lines = {read("glow.html").split("\n")[int(each) - 1] for each in numbers}
    for word in ("getContext", "DivisorANGLE", "OES_texture_float", "texImage2D", '"texture"'):
        assert any(word in each for each in lines), word
    assert done.err.count("`shadertool migrate --no-verify`") == 1
    assert run("migrate", "glow.html", "--no-verify").code == 0
    assert '(toScreen, "texture_")' in read("glow.html")


def test_port_in_place_asks_for_nothing_where_nothing_has_to_follow():
    shader = FRAGMENT.replace("shade", "sample")
    write(
        {
            "a.html": f"<script>gl = view.getContext('webgl2'); gl.shaderSource(s, `{shader}`)</script>"
        }
    )
    done = run("port", "a.html", "--in-place", "--target", "300es", "--no-verify")
    assert "is now `sample_`" in done.err
    assert not re.search("has to follow|to do|needs|migrate", done.err)


def with_markup(markup, text):
    return text.replace("<script>", f"{markup}<script>")


def test_what_only_a_control_reaches_is_proved_and_the_rest_is_named(worker):
    script = """const ext = gl.getExtension("ANGLE_instanced_arrays"); draw();
    onkeydown = (event) => event.key === "k" && ext.vertexAttribDivisorANGLE(1, 1);
    ontouchend = () => ext.vertexAttribDivisorANGLE(1, 0);"""
    button = '<button onclick="ext.drawArraysInstancedANGLE(4, 0, 3, 2)"></button>'
    write({"index.html": with_markup(button, page(script))})
    (result,) = migrated(worker, ".")
    assert (result.status, [each.line for each in result.unrun]) == ("migrated", [22])
    evidence = {
        e.remark.line: e.evidence for e in result.plan.steps if "ANGLE;" in f"{e.remark.message};"
    }
    assert evidence == {3: "traced", 21: "seen", 22: "traced"}


LAST_INDEX = """const corners = new Float32Array(2 * 256); corners.set([1, -1, -1, 1]); corners.set([-1, -1], 510);
gl.bufferData(gl.ARRAY_BUFFER, corners, gl.STATIC_DRAW);
gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, new Uint8Array([0, 0, 1, 255]), gl.STATIC_DRAW);
gl.drawElements(gl.TRIANGLE_STRIP, 4, gl.UNSIGNED_BYTE, 0);"""


def test_indices_that_would_end_a_primitive_are_widened(worker):
    write({"index.html": page(LAST_INDEX)})
    assert_moved(worker, ".")
    assert "new Uint16Array([0, 0" in read("index.html")


# What the page does, its status, and what the first thing to do says.
UNSAFE = {
    "an index at an offset": (
        LAST_INDEX.replace("4, gl.UNSIGNED_BYTE, 0", "3, gl.UNSIGNED_BYTE, 1"),
        "refused",
        "index 255",
    ),
    "an attachment that empties another": (
        """draw(); view.onclick = () => {
          gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
          const depth = gl.createRenderbuffer(); gl.bindRenderbuffer(gl.RENDERBUFFER, depth);
          for (const [at, image] of [[0x8d00, depth], [0x821a, null]]) gl.framebufferRenderbuffer(gl.FRAMEBUFFER, at, gl.RENDERBUFFER, image);
        };""",
        "refused",
        "DEPTH_STENCIL_ATTACHMENT",
    ),
    "an exception before": ("draw(); missing();", "inconclusive", "missing is not defined"),
    "a misspelling behind a control": (
        "draw(); view.onmouseenter = () => missing();",
        "inconclusive",
        "missing is not defined",
    ),
    "a short name that a new call takes": (
        """for (const n in gl) if (gl[n]?.call) gl[n.match(/^..|[A-Z]/g).join("")] ??= gl[n];
        draw(); ontouchend = () => gl.crS(gl.VERTEX_SHADER);""",
        "different",
        "`crS` was createShader",
    ),
    "a worker's context": (
        """draw(); new Worker("worker.js");""",
        "inconclusive",
        "worker's context",
    ),
    "a device that would lose the page": (
        """if (!gl.getExtension("OES_texture_float")) throw "too old"; draw();
        ontouchend = (event) => gl.framebufferTexture2D(1, 2, 3, event.texture, 0);""",
        "different",
        "too old",
    ),
}


@pytest.mark.parametrize("kind", UNSAFE)
def test_a_page_that_looks_the_same_is_still_left_alone(worker, kind):
    script, status, advice = UNSAFE[kind]
    write(
        {"index.html": page(script), "worker.js": 'new OffscreenCanvas(1, 1).getContext("webgl");'}
    )
    before = everything()
    (result,) = migrated(worker, "index.html")
    assert (result.status, everything()) == (status, before)
    assert advice in result.to_do[0].message


def test_a_bundle_that_shows_a_webgl_1_canvas_is_not_called_done(worker):
    markup = '<canvas id="c"></canvas><script src="app.min.js"></script>'
    write({"index.html": markup, "app.min.js": 'c.getContext("webgl")'})
    (result,) = migrated(worker, "index.html")
    assert (result.status, result.to_do[0].path) == ("refused", "app.min.js")


def test_a_page_that_only_frames_another_migrates_it(worker):
    write({"index.html": '<iframe src="inner.html#a"></iframe>', "inner.html": page()})
    (result,) = migrated(worker, "index.html")
    assert (result.status, "webgl2" in read("inner.html")) == ("migrated", True)


def test_the_advice_for_a_failed_page_leads_on():
    need("chromium")
    need("patch")
    write(
        {
            "my page.html": page(
                BACKWARDS.split("\n")[19],
                fragment="\n" + FRAGMENT.replace("shade", "sample").replace(";", ";\n"),
            )
        }
    )
    first, second, *_ = re.findall(
        r"to do: (.*)", run("migrate", "my page.html", "--timeout", 300).err
    )
    subprocess.run(first.partition(": ")[2], shell=True, check=True)
    lines, at = read("my page.html").split("\n"), int(second.split(":")[1]) - 1
    assert "elpmas" in lines[at]
    write({"my page.html": "\n".join(lines).replace("elpmas", "_elpmas")})
    assert run("migrate", "my page.html", "--timeout", 300).code == 0


def test_a_run_that_reaches_none_of_the_webgl_code_fails():
    write({"index.html": '<canvas></canvas><script src="bundle.js"></script>'})
    write(
        {"src/main.js": 'export const gl = document.querySelector("canvas").getContext("webgl");'}
    )
    done = run("migrate", ".")
    assert done.code == 2 and "no page that was run loads src/main.js" in done.out + done.err
