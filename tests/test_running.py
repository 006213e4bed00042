"""`check --run`, `test --run`, `compare`, `migrate` and `capture` on real builds."""

import json
import os
import subprocess
import tomllib
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

import shadertool
from shadertool.lint.registry import all_rules
from tests.material import MODULES
from tests.pages import FRAGMENT, VERTEX, capture, page, runner_of, worker
from tests.support import need, read, run_here, write

__all__ = ["worker"]

GL = """export function link(gl, vertex, fragment) {
  const program = gl.createProgram();
  for (const [type, source] of [[gl.VERTEX_SHADER, vertex], [gl.FRAGMENT_SHADER, fragment]]) {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.bindAttribLocation(program, 0, "point");
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([-1, -1, 3, -1, -1, 3]), gl.STATIC_DRAW);
  gl.enableVertexAttribArray(0);
  gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
  return program;
}
"""
MAIN = """import { link } from "./gl.js";
import vertex from "./screen.vert";
import day from "./day.frag";
import night from "./night.frag";

const gl = document.querySelector("canvas").getContext("webgl");
function show(fragment, shade) {
  const program = link(gl, vertex, fragment);
  gl.uniform1f(gl.getUniformLocation(program, "shade"), shade);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
}
document.querySelector("#night").onclick = () => show(night, 0.25);
show(day, 1.0);
"""
DAY = "precision highp float;\nuniform float shade;\nvoid main() {\n  gl_FragColor = vec4(gl_FragCoord.xy / 32.0, shade, 1.0);\n}\n"  # noqa: E501
BODY = '<canvas width="32" height="32"></canvas><button id="night">Night</button>'
LOADERS = "--loader:.vert=text --loader:.frag=text --outdir=dist"
BUILDS = {
    "esbuild": f"esbuild src/main.js --bundle --minify {LOADERS} && cp src/*.html dist",
    "webpack": "webpack && cp src/index.html dist",
    "vite": "vite build",
}


@pytest.fixture(autouse=True)
def one_browser(worker, monkeypatch):
    """Starting Chromium takes longer than most of these runs."""
    for module in ("app.running", "commands.compare"):
        monkeypatch.setattr(f"shadertool.{module}.browser_for", lambda _: nullcontext(worker))


def project(tool="esbuild", more="", **sources):
    need((MODULES / tool).is_dir(), f"{tool} from `make packages`")
    os.symlink(MODULES, "node_modules")
    files = {"gl.js": GL, "main.js": MAIN, "screen.vert": VERTEX, "day.frag": DAY}
    files |= {
        "night.frag": DAY.replace(".xy", ".yx"),
        "index.html": f'{BODY}<script src="main.js"></script>',
    }
    if tool == "vite":
        del files["index.html"]
        write({"index.html": f'{BODY}<script type="module" src="/src/main.js"></script>'})
    files |= {name.replace("_", "."): text for name, text in sources.items()}
    write({f"src/{name}": text for name, text in files.items()})
    rule = '{ test: /\\.(vert|frag)$/, type: "asset/source" }'
    write(
        {
            "package.json": '{"type": "module", "devDependencies": {}}',
            "shadertool.toml": f'[app]\nbuild = "{BUILDS[tool]}"\nserve = "dist"\n{more}',
            "vite.config.js": 'import glsl from "vite-plugin-glsl"; export default { base: "/demo/", plugins: [glsl()] };',  # noqa: E501
            "webpack.config.js": f'export default {{ mode: "development", entry: "./src/main.js", module: {{ rules: [{rule}] }} }};',  # noqa: E501
        }
    )


def change(path, old, new):
    assert old in read(path)
    write({path: read(path).replace(old, new)})


def faults(**options):
    found = shadertool.check(".", run=True, **options)
    return [(each.path, each.line, each.rule, each.severity) for each in found]


def files():
    return {each: each.read_bytes() for each in Path().rglob("*") if each.is_file()}


@pytest.mark.parametrize("name", [name for name, rule in all_rules().items() if rule.needs_a_run])
def test_the_examples_of_a_rule(name):
    vertex = VERTEX.replace("point;", "point, shift;").replace("(point", "(point + shift")
    bad, good = (page(each, vertex) for each in all_rules()[name].examples)
    write({"bad.html": bad, "good.html": good})
    found = [each for each in faults(steps=[{"frames": 1}]) if each[2] == name]
    assert [(path, rule, severity) for path, _, rule, severity in found] == [
        ("bad.html", name, all_rules()[name].severity)
    ]


@pytest.mark.parametrize("tool", BUILDS)
def test_what_went_wrong_is_placed_in_the_sources(tool):
    main = MAIN.replace("show(night, 0.25)", "show(night)").replace(
        "TRIANGLES, 0, 3);", "TRIANGLES, 0, 3);\n  gl.enable(gl.FLOAT);"
    )
    project(tool, main_js=main)
    before = files()
    assert faults() == [
        ("src/main.js", 9, "uniform-nan", "error"),
        ("src/main.js", 11, "gl-error", "error"),
    ]
    assert files() == before


def test_the_finished_text_is_checked_and_the_browser_has_the_last_word():
    main = MAIN.replace("show(day,", 'show("#define TOP " + (31 + 1).toFixed(1) + "\\n" + day,')
    night = DAY.replace("void main", "#include ./lib.glsl\nvoid main").replace(
        "shade,", "dim(shade),"
    )
    lib = "// Made up of\n// two parts.\nfloat dim(float a) {\n  return a * FACTOR;\n}\n"
    main = main.replace("show(night,", 'show(["#define FACTOR", "vec2(2)\\n"].join(" ") + night,')
    project(
        "vite", main_js=main, day_frag=DAY.replace("32.0", "TOP"), night_frag=night, lib_glsl=lib
    )
    done = run_here("check", "--run", "--format", "concise")
    assert [each.split(":")[:2] for each in done.out.splitlines() if "type-mismatch" in each] == [
        ["src/lib.glsl", "4"]
    ]
    assert (done.code, "day.frag" in done.out) == (1, False)
    assert done.err.startswith("building: vite build\n") and "in part" not in done.err


def test_a_mistake_in_a_patch_of_an_engines_shader_is_found():
    script = """import * as THREE from "https://unpkg.com/three@0.188.0/build/three.module.js";
    const material = new THREE.MeshBasicMaterial();
    material.onBeforeCompile = (shader) => {
      shader.fragmentShader = shader.fragmentShader.replace("#include <color_fragment>", `
        #include <color_fragment>
        diffuseColor.rgb *= vec2(0.5, opacity);`);
    };
    const scene = new THREE.Scene().add(new THREE.Mesh(new THREE.BoxGeometry(), material));
    new THREE.WebGLRenderer({ canvas: view }).render(scene, new THREE.PerspectiveCamera());"""
    need((MODULES / "three-0.188").is_dir(), "three.js from `make packages`")
    os.symlink(MODULES, "node_modules")
    write({"index.html": f'<canvas id="view"></canvas><script type="module">{script}</script>'})
    assert faults(steps=[{"frames": 1}]) == [("index.html", 6, "type-mismatch", "error")]


def test_a_link_error_and_a_late_gl_error_have_their_lines():
    script = """let frames = 0;
    (function frame() {
      gl.uniform1f(gl.getUniformLocation(program, "shade"), 0.5);
      gl.drawArrays(gl.TRIANGLES, 0, ++frames > 70 ? -1 : 3);
      requestAnimationFrame(frame);
    })();"""
    unlinked = FRAGMENT.replace("uniform float", "\nvarying float")
    write({"late.html": page(script), "link.html": page(fragment=unlinked)})
    assert [each[:3] for each in faults(steps=[{"wait": 19}])] == [
        ("late.html", 23, "gl-error"),
        ("link.html", 7, "varying-mismatch"),
    ]


def test_each_kind_of_step_reaches_the_page(worker):
    script = """const say = (text) => console.error(text.replace(/\\d/g, (d) => "abcdefghij"[d]));
    say(location.search); draw();
    view.onclick = (e) => say(`click ${e.offsetX},${e.offsetY}`);
    view.onmouseenter = () => say("hover");
    view.onpointerup = (e) => e.isTrusted && say(`drag to ${e.offsetX},${e.offsetY}`);
    mode.onchange = () => say(`select ${mode.value}`);
    field.onchange = () => say(`type ${field.value}`);
    onscroll = () => say(`scroll ${scrollY}`);
    onresize = () => say(`resize ${innerWidth}`);
    let down; onkeydown = (e) => (down = e.timeStamp);
    onkeyup = (e) => e.code === "KeyW" && say(`held ${Math.round((e.timeStamp - down) / 1000)}`);
    setTimeout(() => (late.hidden = false), 9000);
    late.onclick = () => say(`late ${Math.floor(performance.now() / 1000)}`);"""
    controls = """<select id="mode"><option>a<option value="b">Bee</select>
    <input id="field" value="x"><button id="late" hidden></button><p style="height: 2000px">"""
    steps = """{ click = "#view", at = [3, 4] }, { hover = "#view" }, { key = "w", hold = 2 },
    { drag = "#view", at = [1, 1], to = [9, 7] }, { select = "#mode", value = "Bee" },
    { type = "#field", value = "xyz" }, { wait = "#late" }, { wait = 3 }, { click = "#late" },
    { scroll = "body", by = 120 }, { resize = "321x200" }"""
    write({"index.html": page(script).replace("<script>", f"{controls}<script>")})
    write({"shadertool.toml": f'[app.scenarios.all]\npage = "index.html?q"\nsteps = [{steps}]'})
    with runner_of(worker) as runner:
        (ran,) = runner.runs()
    said = [each.message for each in ran.run.problems]
    expected = (
        "?q|click d,e|hover|held c|drag to j,h|select b|type xyz|late bc|scroll bca|resize dcb"
    )
    assert [each for each in said if each in expected.split("|")] == expected.split("|"), said


def test_a_step_that_finds_no_element_is_no_pass():
    write({"index.html": page()})
    done = run_here("check", "--run", "--step", "click=#strat")
    assert (done.code, "no element matches `#strat`" in done.err) == (2, True)


def test_goldens_of_scenarios():
    scenarios = 'scenarios.day.steps = []\nscenarios.night.steps = [{ click = "#night" }]'
    project(more=scenarios, unused_frag=DAY.replace("32.0", "8.0"))
    assert not shadertool.run_goldens(scenarios="day").passed
    first = shadertool.run_goldens(update=True)
    assert (first.passed, first.undrawn) == (True, ["src/unused.frag"])
    assert sorted(os.listdir("goldens/@run/index@night")) == [
        "canvas-1.01.png",
        "canvas-1.02.png",
        "goldens.json",
    ]
    change("src/night.frag", "/ 32.0", "/ 31.0")
    done = run_here("test", "--run", "--report", "r.html", "--junit", "r.xml")
    assert (done.code, "2 cases: 1 passed, 1 failed." in done.out) == (1, True)
    assert "[night] canvas 1: changed since the goldens were written: src/night.frag\n" in done.out
    assert "no scenario drew src/unused.frag" in done.err
    assert "src/night.frag" in read("r.html") and 'failures="1"' in read("r.xml")
    change("shadertool.toml", "scenarios.night", "# ")
    assert [each.status for each in shadertool.run_goldens().results] == ["passed", "failed"]
    assert shadertool.run_goldens(prune=True).passed
    assert not os.path.exists("goldens/@run/index@night/goldens.json")


def test_with_no_scenario_a_picture_between_two_controls_has_a_golden_too():
    buttons = '<button onclick="draw(0.5)"></button><button onclick="draw(1)"></button>'
    write({"index.html": page() + buttons, "shadertool.toml": 'goldens = "kept"'})
    assert shadertool.run_goldens(update=True).passed
    assert "@run" not in run_here("test", "--prune").out, "plain `test` leaves them alone"
    change("index.html", "draw(0.5)", "draw(0.6)")
    (result,) = shadertool.run_goldens().results
    assert "after a click on body > button:nth-of-type(1)" in result.problems[0]
    assert result.notes == ["no shader's text has changed since the goldens were written"]


def test_the_goldens_of_a_canvas_that_went_blank_stay_until_they_are_pruned():
    copy = 'draw(); other.getContext("2d").drawImage(view, 0, 0);'
    write({"index.html": '<canvas id="other"></canvas>' + page(copy)})
    assert shadertool.run_goldens(update=True, steps=[{"frames": 1}]).passed
    before = files()
    change("index.html", "drawImage(view, 0, 0)", "save()")
    assert not shadertool.run_goldens(update=True, steps=[{"frames": 1}]).passed
    assert files().keys() == before.keys()
    assert shadertool.run_goldens(update=True, prune=True, steps=[{"frames": 1}]).passed
    assert not [each for each in files() if "other" in each.name]


def test_a_panel_that_slides_under_the_resting_pointer_does_so_in_the_pages_time(worker):
    panel = '<p id="panel" style="position: fixed; inset: 0 0 0 100%; transition: left 9s">'
    script = """draw(); view.onmouseout = () => console.error("out");
    onkeydown = () => (panel.style.left = 0);
    panel.ontransitionend = () => console.error("open");"""
    write(
        {
            "index.html": panel
            + "</p>"
            + page(script).replace("<canvas", '<canvas style="margin: 40px"')
        }
    )
    with runner_of(worker, steps=[{"drag": "#view"}, {"key": "a"}, {"wait": 2}]) as runner:
        (ran,) = runner.runs()
    assert [(each.message, each.step) for each in ran.run.problems] == [("open", "pressing a")]


@pytest.mark.parametrize("broken", [page(""), page(fragment=FRAGMENT.replace("shade,", "sade,"))])
def test_no_golden_is_written_of_a_blank_or_broken_page(broken):
    write({"index.html": broken})
    assert not shadertool.run_goldens(update=True, steps=[{"frames": 1}]).passed
    assert not os.path.exists("goldens")


def commit():
    need("git")
    write({".gitignore": "node_modules\n"})
    git = "git -c user.name=A -c user.email=a@example.invalid -c commit.gpgsign=false"
    subprocess.run(f"git init -q && git add -A && {git} commit -qm next", shell=True, check=True)


def test_a_revision_is_compared_with_the_working_tree_and_with_another():
    project(more='scenarios.night.steps = [{ click = "#night" }]')
    commit()
    for name in ("src/day.frag", "src/night.frag", "src/main.js"):
        change(name, "shade", "blue")
    assert [each.verdict for each in shadertool.compare("HEAD")] == ["same"]
    change("src/main.js", "0.25", "0.5")
    commit()
    done = run_here("compare", "HEAD~", "HEAD", "--format", "json", "--report", "r.html")
    (result,) = done.json
    assert (done.code, result["verdict"]) == (1, "different")
    assert result["reason"].startswith("after a click on #night")
    assert result["changed_shaders"] == ["src/day.frag", "src/night.frag"]
    assert all(map(os.path.isfile, [*result["pictures"].values(), "r.html"]))
    assert run_here("compare", "no-such-branch").code == 2


def test_a_revision_with_other_packages_does_not_borrow_them():
    def version(number):
        write({"package.json": json.dumps({"dependencies": {"lib": number}})})
        write({"node_modules/lib/shade.js": f"var shade = 0.{number};"})

    write(
        {"index.html": '<script src="node_modules/lib/shade.js"></script>' + page("draw(shade);")}
    )
    version("1")
    commit()
    assert shadertool.compare("HEAD", steps=[{"frames": 1}])[0].verdict == "same"
    version("9")
    install = "mkdir -p node_modules/lib && echo 'var shade = 0.1' > node_modules/lib/shade.js"
    (result,) = shadertool.compare("HEAD", install=install, steps=[{"frames": 1}])
    assert (result.verdict, "new error" in result.reason) == ("different", False)


def test_a_page_or_a_control_that_only_one_folder_has_is_a_difference():
    write({"old/index.html": page(), "new/index.html": page() + "<button>", "new/b.html": page()})
    reasons = [each.reason for each in shadertool.compare("old", "new")]
    assert reasons == [
        "only one version has the control button",
        "only the new version has this page",
    ]


@pytest.mark.parametrize("tool", ["webpack", "vite"])
def test_migrate_edits_the_sources_and_proves_the_build(tool):
    lib = "// Shared.\nvec4 tap(sampler2D image) {\n  return texture2D(image, vec2(0.5));\n}\n"
    top = "// A remark.\nuniform sampler2D image;\n#include ./lib.glsl\nvoid main"
    night = DAY.replace("void main", top).replace("1.0);", "1.0) + tap(image);")
    more = 'scenarios.day.steps = []\nscenarios.night.steps = [{ click = "#night" }]'
    project(tool, more, **({"night_frag": night, "lib_glsl": lib} if tool == "vite" else {}))
    write({"dist/main.js": "stale.getContext('webgl')"})
    (result,) = shadertool.migrate(".", write=True)
    assert (result.status, result.kept, result.undrawn) == ("migrated", [], []), result.todo
    assert all(path.startswith("src/") for path in result.texts)
    assert read("src/night.frag").startswith("#version 300 es") and '"webgl2"' in read(
        "src/main.js"
    )
    if tool == "vite":
        assert read("src/lib.glsl") == lib.replace("texture2D", "texture")


def test_a_built_page_that_was_left_out_and_would_break_holds_the_others_back():
    other = MAIN.replace("1.0", "0.5")
    project(other_js=other)
    write({"src/b/index.html": f'{BODY}<script src="../other.js"></script>'})
    change("shadertool.toml", "src/main.js", "src/main.js src/other.js")
    change("shadertool.toml", "cp src/*.html", "cp -r src/*.html src/b")
    (result,) = shadertool.migrate(".", pages="src/index.html", steps=[{"frames": 1}])
    assert (result.page, result.status) == ("src/index.html", "held")
    assert "src/b/index.html, which shares a file with it and would break" in result.detail


def test_a_build_that_the_edits_break_changes_nothing():
    project()
    change("shadertool.toml", 'build = "', 'build = "! grep -h webgl2 src/main.js && ')
    before = files()
    (result,) = shadertool.migrate(".", write=True, steps=[{"frames": 1}])
    assert (result.status, files()) == ("different", before)
    assert 'getContext("webgl2")' in result.first_error


DRAW_WITH_REGL = f"""regl.frame(() => regl({{ vert: `{VERTEX}`, frag: `{FRAGMENT}`, count: 3,
  attributes: {{ point: [[-1, -1], [3, -1], [-1, 3]] }}, uniforms: {{ shade: 0.5 }} }})());"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("make(view)", 'make(view.getContext("webgl2"))'),
        ('make("#view")', 'make(document.querySelector("#view").getContext("webgl2"))'),
        (
            "make({ canvas, attributes: { alpha: false } })",
            'make({ gl: canvas.getContext("webgl2", { alpha: false }) })',
        ),
        (
            'make({ canvas, extensions: ["OES_standard_derivatives"] })',
            'make({ gl: canvas.getContext("webgl2"), extensions: [] })',
        ),
        (
            'make(document.querySelector("canvas"))',
            'make(document.querySelector("canvas").getContext("webgl2"))',
        ),
        ("make(app.canvas)", None),
        ("make(document.body)", "make(createWebGL2Canvas(document.body))"),
        (
            "make({ pixelRatio: 1 })",
            "make({ gl: createWebGL2Canvas(undefined, undefined, 1), pixelRatio: 1 })",
        ),
        ('make(view.getContext("webgl"))', 'make(view.getContext("webgl2"))'),
        ('make({ canvas, extensions: ["angle_instanced_arrays"] })', None),
    ],
)
def test_each_way_to_make_a_regl(old, new):
    script = f'import make from "regl"; const canvas = view, regl = {old};\n{DRAW_WITH_REGL}'
    write({"index.html": f'<canvas id="view"></canvas><script type="module">{script}</script>'})
    (result,) = shadertool.migrate(".", verify=False)
    if new:
        assert f"regl = {new};" in result.texts["index.html"]
    else:
        assert (result.texts, "regl" in result.todo[0].message) == ({}, True)


DRAW_WITH_OGL = f"""import {{ Renderer, Program, Mesh, Triangle }} from "ogl";
const renderer = new Renderer({{ webgl: 1, width: 32, height: 32 }}), gl = renderer.gl;
document.body.append(gl.canvas);
const program = new Program(gl, {{ vertex: `{VERTEX.replace("point", "position")}`,
  fragment: `{FRAGMENT}`, uniforms: {{ shade: {{ value: 0.5 }} }} }});
renderer.render({{ scene: new Mesh(gl, {{ geometry: new Triangle(gl), program }}) }});"""


@pytest.mark.parametrize(
    "main",
    [f'const regl = require("regl")();\n{DRAW_WITH_REGL}', DRAW_WITH_OGL],
    ids=["regl", "ogl"],
)
def test_a_library_is_handed_webgl_2_with_proof(main):
    project(main_js=main, index_html='<body><script src="main.js"></script>')
    for name in ("gl.js", "screen.vert", "day.frag", "night.frag"):
        os.remove(f"src/{name}")
    (result,) = shadertool.migrate(".", window="48x32", steps=[{"resize": "40x40"}])
    assert (result.status, result.kept) == ("migrated", []), (result.detail, result.todo)


def test_capture_names_programs_and_writes_scenes_that_test_draws(worker):
    main = MAIN.replace(
        "link(gl, vertex, fragment)",
        "link(gl, vertex, `#define TOP ${shade * 32}.0\\n` + fragment)",
    )
    again = 'gl.viewport(8, 8, 9, 9); gl.uniform1f(gl.getUniformLocation(program, "shade"), 0.1);'
    main = main.replace(
        "0, 3);", f"0, 3); {again} gl.drawArrays(4, 0, 3); gl.viewport(0, 0, 32, 32);"
    )
    main += 'document.querySelector("#night").oncontextmenu = () => show(day, 0.5);'
    project(main_js=main, day_frag=DAY.replace("32.0", "TOP"))
    outcome = capture(worker, ".", None)
    assert [each.path for each in outcome.programs] == ["src/day.toml", "src/night.toml"]
    cases = tomllib.loads(read("src/day.toml"))["cases"]
    assert [each["defines"] for each in cases.values()] == [{"TOP": "32.0"}, {"TOP": "16.0"}]
    shown = outcome.runs[0].pictures[0].pixels[..., :3].astype(int)
    assert np.abs(shadertool.render("src/day.frag", case="draw-1") - shown).max() <= 1
    done = run_here("test", "--update", "src")
    assert (done.code, "skipped" in done.out) == (0, False), done.out
    names = [os.path.basename(each.path) for each in capture(worker, ".", "out").programs]
    assert names == ["day-1.frag", "night.frag", "day-2.frag"]
    write({"src/main.js": ""})  # now only the scene says what `TOP` is
    assert run_here("test", "src").code == 0
    assert shadertool.port("src/night.frag", target="300es")[0].verdict == "identical"


def test_an_error_that_the_browser_refutes_is_taken_back():
    loading = page(fragment="${atob(prefix) + text.textContent}").replace(
        "<script>",
        f'<script id="text" type="x-shader/x-fragment">{DAY.replace("shade, 1.0", "glow, 1.0")}'
        '</script><script>const prefix = "Y29uc3QgaGlnaHAgZmxvYXQgZ2xvdyA9IDEuMDs=";',
    )
    write(
        {"index.html": loading.replace("text.textContent", 'document.getElementById("text").text')}
    )
    assert "undeclared-name" in [each.rule for each in shadertool.check(".")]
    assert [each for each in faults() if each[3] == "error"] == []


def test_a_shader_in_json_has_its_error_placed_there():
    broken = DAY.replace("shade, 1.0", "shadow, 1.0")
    text = page(fragment="${shaders.day}").replace(
        "<script>", '<script type="module">const shaders = await (await fetch("all.json")).json();'
    )
    write({"index.html": text, "all.json": json.dumps({"name": "sky", "day": broken}, indent=1)})
    assert ("all.json", 3, "undeclared-name", "error") in faults()
