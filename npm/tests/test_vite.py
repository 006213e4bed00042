"""The plugin, in the real Vite and the real Chromium."""

import re

import pytest
from playwright.sync_api import expect

from npm.tests.project import APPLICATION, chromium
from tests.support import GOOD, TYPO, VERTEX

expect.set_options(timeout=30_000)
CONFIG = "vite.config.js"


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    with browser.new_page() as opened:
        yield opened


def shows(page, place, *texts):
    overlay = page.locator("vite-error-overlay")
    expect(overlay.locator(".file")).to_contain_text(re.compile(re.sub("/", r"[\\\\/]", place)))
    for text in texts:
        expect(overlay.locator(".window")).to_contain_text(text)


def is_clear(page):
    expect(page.locator("vite-error-overlay")).to_have_count(0)
    page.wait_for_function("window.drawn")


def output(project):
    return {each.name: each.read_bytes() for each in (project.folder / "dist").rglob("*.*")}


def test_a_build_is_the_same_with_the_plugin_and_stays_if_the_next_one_fails(project):
    project.write({"src/draft.frag": TYPO, "README.md": f"```glsl\n{TYPO}```\n"})
    project.edit("src/glow.js", "export", "// new URL('./draft.frag', import.meta.url)\nexport")
    project.edit(CONFIG, ", shadertool()", "")
    assert project.build().returncode == 0
    without = output(project)
    project.write({CONFIG: APPLICATION[CONFIG]})
    done = project.build()
    assert (done.returncode, output(project)) == (0, without)
    assert "Checked 3 shaders: no faults" in done.stdout
    project.edit("src/lib/wave.glsl", "sin(x)", "sine(x)")
    done = project.build()
    assert (done.returncode, done.stderr.count("wave.glsl:2:24"), output(project)) == (
        1,
        1,
        without,
    )


def test_a_build_checks_every_way_in_which_a_shader_is_shipped(project):
    names = ["public/fetched.frag", "src/asset.frag", "src/url.frag", "src/working.frag"]
    project.write(dict.fromkeys(names, TYPO) | {"src/worker.js": "import './working.frag?raw';"})
    more = """import address from "./url.frag?url";
        fetch(address), fetch(new URL("./asset.frag", import.meta.url));
        new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
        const renderer"""
    project.edit("src/main.js", "const renderer", more)
    tag = f'<body><script type="x-shader/x-fragment">{TYPO}</script>'
    project.edit("index.html", "<body>", tag)
    project.edit("src/glow.js", "place.x", "plaec.x")
    done = project.build()
    found = re.findall(r"--> (\S+):\d+:\d+", done.stderr.replace("\\", "/"))
    assert (done.returncode, sorted(found)) == (1, sorted([*names, "index.html", "src/glow.js"]))


def test_a_build_follows_the_settings_and_a_baseline(project):
    project.edit("src/sky.frag", "wave(place.y)", "smoothstep(1.0, 0.0, place.y)")
    done = project.build()
    assert (done.returncode, "warning[" in done.stderr) == (0, True)
    project.write({"shadertool.toml": "strict = true"})
    assert project.build().returncode == 1
    record = ["shadertool", "check", "--baseline", "known.json", "--update-baseline"]
    assert project.run("npx", "--no-install", *record).returncode == 0
    project.edit(CONFIG, "shadertool()", 'shadertool({ baseline: "known.json" })')
    assert project.build().returncode == 0
    project.write({"shadertool.toml": "strikt = true"})
    done = project.build()
    assert (done.returncode, "strikt" in done.stderr) == (1, True)


def test_the_types(project):
    wrong = "// @ts-expect-error\nshadertool({ strict: true });\n"
    right = 'export default defineConfig({ plugins: [shadertool({ config: "a.toml" })] });\n'
    imports = 'import { defineConfig } from "vite";\nimport shadertool from "shadertool/vite";\n'
    project.write({"typed.ts": imports + wrong + right})
    flags = "--noEmit --strict --skipLibCheck --module nodenext typed.ts".split()
    done = project.run("node", "node_modules/typescript/bin/tsc", *flags)
    assert (done.returncode, done.stdout) == (0, "")


def test_a_mistake_shows_in_the_overlay_until_it_is_mended(project, page):
    mistakes = [
        ("src/sky.frag", "dusk * ", "dsuk * ", "src/sky.frag:5:25", "write `dusk`"),
        ("src/sky.vert", "1.0);", "1.0)", "src/sky.vert:4:", "`;`"),
        ("src/lib/wave.glsl", "float wave", "float ripple", "src/sky.frag:5:32", "`wave`"),
        ("src/glow.js", "x * 2.0", "x * 2", "src/glow.js:4:", "2.0"),
    ]
    with project.dev_server() as address:
        page.goto(address)
        is_clear(page)
        for name, good, bad, place, help_text in mistakes:
            project.edit(name, good, bad)
            shows(page, place, "[plugin:shadertool]", help_text)
            page.reload()
            shows(page, place)
            project.edit(name, bad, good)
            is_clear(page)
    assert "--> src/sky.frag:5:25" in project.log.replace("\\", "/")


def test_the_overlay_goes_however_the_error_does(project, page):
    project.edit(CONFIG, "{ plugins", '{ base: "/demo/", plugins')
    project.edit("src/glow.js", "export", "import './extra.js';\nexport")
    project.write({"src/extra.js": "import './extra.frag?raw';", "src/extra.frag": TYPO})
    with project.dev_server() as address:
        page.goto(address)
        shows(page, "src/extra.frag:3")
        project.write({"shadertool.toml": 'exclude = ["src/extra.frag"]'})
        is_clear(page)
        (project.folder / "shadertool.toml").unlink()
        shows(page, "src/extra.frag:3")
        project.edit("src/glow.js", "import './extra.js';", "")
        is_clear(page)
        project.edit("src/sky.frag", "dusk * ", "dsuk * ")
        shows(page, "src/sky.frag:5:25")
        expect(page.locator("vite-error-overlay .stack")).to_be_empty()


def test_a_page_that_takes_hot_updates_keeps_its_state(project, page):
    accept = 'import.meta.hot.accept("./glow.js", (fresh) => (window.glow = fresh.glow));'
    project.edit("src/main.js", "window.drawn", f"{accept}\nwindow.drawn")
    with project.dev_server() as address:
        page.goto(address)
        is_clear(page)
        page.evaluate("window.state = 'kept'")
        project.edit("src/glow.js", "2.0", "3.0")
        page.wait_for_function("window.glow?.includes('3.0')")
        project.edit("src/glow.js", "3.0", "5")
        shows(page, "src/glow.js:4")
        project.edit("src/glow.js", "* 5", "* 6.0")
        page.wait_for_function("window.glow.includes('6.0')")
        is_clear(page)
        assert page.evaluate("window.state") == "kept"


def test_a_shader_that_only_the_browser_refuses_shows_at_its_line(project, page):
    project.write({"src/an-old-copy.js": APPLICATION["src/glow.js"]})
    project.edit("src/main.js", '"4.0"', '"4"')
    assert project.build().returncode == 0
    with project.dev_server() as address:
        page.goto(address)
        shows(page, "src/glow.js:6:", "floor(light * BANDS)", "int")
        expect(page.locator("vite-error-overlay .stack")).to_be_empty()
        project.edit("src/main.js", '"4"', '"4.0"')
        is_clear(page)


def test_what_a_page_with_no_engine_has_refused(project, page):
    script = """const gl = document.createElement("canvas").getContext("webgl");
        window.compile = (type, text) => {
            const shader = gl.createShader(gl[type]);
            gl.shaderSource(shader, text), gl.compileShader(shader);
            return shader;
        };
        window.use = (...shaders) => {
            const program = gl.createProgram();
            shaders.forEach((each) => gl.attachShader(program, each));
            gl.linkProgram(program), gl.useProgram(program);
        };"""
    project.write({"index.html": f"<body><script>{script}</script>", "public/a.frag": GOOD})
    probe = "precision highp float;\nvoid main() {\n    if (1 == 2.0) {}\n}"
    asks = "text => gl.getShaderParameter(compile('FRAGMENT_SHADER', text), gl.COMPILE_STATUS)"
    links = "([v, f]) => use(compile('VERTEX_SHADER', v), compile('FRAGMENT_SHADER', f))"
    with project.dev_server() as address:
        page.goto(address)
        assert page.evaluate(asks, probe) is False  # as a library does, to learn a limit
        page.evaluate(links, [VERTEX, GOOD.replace("highp", "highest")])
        shows(page, "public/a.frag")
        expect(page.locator("vite-error-overlay")).not_to_contain_text("2.0")
        page.reload()
        page.evaluate("gl.getShaderInfoLog(compile('VERTEX_SHADER', '<b>bold</b>'))")
        expect(page.locator("vite-error-overlay .message")).to_contain_text("<b>bold</b>")
