"""Ports to WGSL as wgpu draws them: the proof, `render`, `test` and the example page."""

import base64
import io
import shutil
import sys

import numpy as np
import pytest
from PIL import Image

from shadertool import RenderError, port, render
from shadertool.wgsl import module
from tests import wgsl_cases
from tests.support import CORPUS, GOOD, ROOT, copy, fragment, need, read, run_here, write
from tests.test_shadertoy import channel, export, image, tab

ES_300 = "#version 300 es\nprecision highp float;\n"
FOR_A_CANVAS = ("--enable-features=Vulkan", "--use-vulkan=swiftshader")  # with no graphics card
SHOWN = ES_300 + "%s\nout vec4 c;\nvoid main() { vec2 p = gl_FragCoord.xy / 128.0; c = %s; }"
PAINTED = ES_300 + "flat in int id;\nin vec2 at;\nout vec4 c;\n"
PAINTED += "void main() { c = vec4(at, float(id) / 9.0, gl_FrontFacing ? 0.8 : 0.3); }"
PLACED = "#version 300 es\nin vec2 position;\nin mat2 turn;\nin int step;\nflat out int id;\n"
PLACED += "out vec2 at;\nvoid main() { at = turn * position + 0.5; id = gl_VertexID + step;"
PLACED += " gl_Position = vec4(vec3(position, -0.2) + 0.2 * float(gl_InstanceID), 1); }"
CORNERS = """
[vertices]
mode = "%s"
indices = [0, 1, 2, 3, -1, 4, 0, 2]
instances = 3
divisors = { step = 2 }
[vertices.attributes]
position = [[-0.7, -0.6], [0.3, -0.8], [-0.5, 0.2], [0.4, 0.5], [-0.9, 0.6]]
turn = [[1, 0.2, 0, 1], [1, 0, 0, 1], [1, 0, 0.4, 1], [1, 0, 0, 1], [0, 1, 1, 0]]
step = [0, 3]
"""


def verdicts(path=".", *flags):
    results = run_here("port", path, "--target", "wgsl", "--format", "json", "-j", 1, *flags).json
    return [(each["status"], each["detail"]) for each in results]


def assert_proved(path="a.frag"):
    found = verdicts(path)
    assert found and all(status in ("identical", "close") for status, _ in found), found


@pytest.mark.parametrize("name", ["uniform-types", "uniform-blocks", "lookups", "several-outputs"])
def test_the_stated_interface_is_enough_to_draw_it(name):
    write({"a.frag": wgsl_cases.files()[f"{name}.frag"]})
    assert_proved()


@pytest.mark.parametrize(
    ("top", "value"),
    [
        ("uniform highp usampler2D t;", "vec4(texture(t, p * 1.7)) / 255.0"),
        ("uniform highp isampler2D t;", "vec4(texelFetch(t, ivec2(p * 60.0), 0)) / 255.0"),
        ("uniform highp sampler2DShadow t;", "vec4(texture(t, vec3(p, 0.5)))"),
        ("uniform highp samplerCubeShadow t;", "vec4(texture(t, vec4(p, 0.7, 0.5)))"),
    ],
)
def test_other_kinds_of_texture(top, value):
    write({"a.frag": SHOWN % (top, value)})
    assert_proved()


def test_desktop_glsl():
    top = "#version 330\nuniform float gain = 0.5;\nin Data { vec2 uv; } data;\nout ivec4 c;\n"
    write({"a.frag": top + "void main() { c = ivec4(data.uv * 255 * gain, sqrt(4), 1 + 1.5); }"})
    (only,) = port("a.frag", target="wgsl")
    assert (only.verdict, only.initial_values) == ("identical", {"gain": 0.5})


@pytest.mark.parametrize(
    "scene",
    [
        CORNERS % "triangle-fan",
        CORNERS % "line-loop",
        'cull = "back"\nblend = "alpha"\nviewport = [10, 30, 200, 150]'
        + CORNERS % "triangle-strip",
        "antialias = true\nscissor = [20, 40, 300, 90]\nclear-depth = 0.5" + CORNERS % "triangles",
    ],
    ids=["fan", "loop", "strip", "antialias"],
)
def test_geometry_and_the_state_of_the_pipeline(scene):
    write({"a.vert": PLACED, "a.frag": PAINTED, "a.toml": scene})
    assert_proved()


def test_a_project_gives_a_module_for_each_pass():
    ramp = image("c = vec4(p / iResolution.xy, dFdy(p.y), 1) + 0.3 * texture(iChannel0, p / 99.);")
    cube = "void mainCubemap(out vec4 c, vec2 p, vec3 from, vec3 ray) { c = ray.xyzz; }"
    shown = "c = texture(iChannel0, p / 90.) * 0.4 + texture(iChannel1, vec3(p - 30., 20)) * 0.3;"
    buffer, sky = channel(0, "Buffer A", filter="linear"), channel(1, "Cube A", "cubemap")
    tabs = (
        tab("Image", image(shown), buffer, sky),
        tab("Buffer A", ramp, buffer),
        tab("Cube A", cube),
    )
    write({"toy.json": export(*tabs)})
    done = run_here("port", "toy.json", "--target", "wgsl", "-o", "out", "-j", 1)
    assert (done.code, "also with its 2 passes" in done.err, "inconclusive" in done.err) == (
        0,
        True,
        False,
    )
    has_switch = ["into_texture" in read(f"out/toy{e}.wgsl") for e in ("", "-buffer-a", "-cube-a")]
    assert has_switch == [False, True, True] and "toy-buffer-a.wgsl" in read("out/toy.toml")


def test_a_pass_with_defines_of_its_own_gets_its_module():
    copy(CORPUS, ".")
    assert run_here("port", "trails.frag", "--target", "wgsl", "--no-verify", "-o", "out").code == 0
    assert ("spark =" in read("out/trails.wgsl"), "spark =" in read("out/trails-paint.wgsl")) == (
        False,
        True,
    )


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("uniforms.target_height - position.y", "position.y", "different"),
        ("x - y * floor(x / y)", "x % y", "different"),
        ("-dpdy", "dpdy", "different"),
        ("return x", "return z", "refused"),
    ],
)
def test_the_proof_finds_a_planted_fault(monkeypatch, old, new, status):
    def spoilt(*given):
        good = write_module(*given)
        return good._replace(text=good.text.replace(old, new))

    write_module = module.write_module
    monkeypatch.setattr(module, "write_module", spoilt)
    write({"a.frag": SHOWN % ("", "vec4(mod(p - 0.3, 0.4), dFdy(p.y) * 50.0, 1)")})
    done = run_here("port", "a.frag", "--target", "wgsl")
    assert (done.code, done.out, done.err.partition(":")[0]) == (1, "", status)


def test_a_hash_that_rounds_another_way_is_not_called_identical(monkeypatch):
    def rounded(*given):
        good = write_module(*given)
        return good._replace(text=good.text.replace("12.9898", "12.989802"))

    write_module = module.write_module
    monkeypatch.setattr(module, "write_module", rounded)
    write({"a.frag": SHOWN % ("", "vec4(fract(sin(p * 12.9898) * 43758.5), 0, 1)")})
    ((status, detail),) = verdicts()
    assert status == "inconclusive" and "rounded another way" in detail


@pytest.mark.parametrize("value", ["clamp(0., 1., p.x)", "max(smoothstep(.5, .5, p.x), p.y)"])
def test_no_port_is_vouched_for_whose_original_is_undefined(value):
    write({"a.frag": SHOWN % ("", f"vec4({value})")})
    ((status, detail),) = verdicts()
    assert status == "inconclusive" and "undefined" in detail and "(a.frag:5)" in detail


def test_no_port_is_vouched_for_whose_original_hides_a_nan():
    write({"a.frag": SHOWN % ("", "vec4(min(sqrt(gl_FragCoord.x - 40.0), 9.0) / 9.0)")})
    ((status, detail),) = verdicts()
    assert status == "inconclusive" and "a.frag:5" in detail and "`min` hides" in detail
    write({"a.toml": "allow-nan = true"})
    assert verdicts()[0][0] in ("identical", "close")


def test_goldens_hold_the_port_also_where_a_line_lies_between_two_rows():
    copy(CORPUS, ".")
    assert (
        run_here("test", "sphere.frag", "x-ray.frag", "ripple.frag", "--target", "wgsl").code == 0
    )
    write({"ripple.frag": read("ripple.frag").replace("gl_FragCoord.xy", "gl_FragCoord.yx")})
    assert run_here("test", "ripple.frag", "--target", "wgsl").code == 1


def test_a_loop_that_the_driver_cuts_off_is_reported():
    loop = "float x = 0.0; for (int i = 0; i < 70000; i++) x += gl_FragCoord.x; gl_FragColor.r = x;"
    with pytest.raises(RenderError, match="cut off a loop"):
        render(source=fragment(loop), target="wgsl", size=(4, 4))


def test_without_the_extra_one_line_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "wgpu", None)
    write({"a.frag": GOOD})
    done = run_here("port", "a.frag", "--target", "wgsl")
    assert (done.code, "@fragment" in done.out, done.err.count("\n")) == (0, True, 1)
    assert done.err.startswith("inconclusive") and "shadertool[webgpu]" in done.err
    with pytest.raises(RenderError, match=r"shadertool\[webgpu\]"):
        render("a.frag", target="wgsl")


def test_the_posts_are_proved_and_the_x_ray_on_its_mesh(shared):
    copy(shared / "posts", ".")
    scene = 'mesh = "castle.dae"\neye = [-10.806, 10, 16.829]\nblend = "additive"\n'
    write({"x-ray.toml": scene + 'uniforms = { p = 3, glowColor = "#84ccff" }'})
    found = verdicts()
    assert len(found) == 5 and {status for status, _ in found} <= {"identical", "close"}
    browsers = np.asarray(Image.open("browser/x-ray.png").convert("RGB")).astype(int)
    with pytest.warns(UserWarning, match="repaired"):
        gap = np.abs(render("x-ray.frag", target="wgsl") - browsers).max(-1)
    assert (gap > 4).mean() <= 0.005


def test_the_example_page_draws_what_the_original_does():
    need("chromium")
    from playwright.sync_api import sync_playwright

    from tests.oracle.wgsl import FLAGS, ORIGIN

    folder = ROOT / "examples" / "webgpu"
    assert read(folder / "sunset.wgsl") == port(folder / "sunset.frag", target="wgsl")[0].text

    def answer(route):
        name = route.request.url.removeprefix(ORIGIN).partition("?")[0]
        route.fulfill(path=folder / name) if (folder / name).is_file() else route.abort()

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[*FLAGS, *FOR_A_CANVAS]
        ).new_page()
        page.route("**/*", answer)
        page.add_init_script(
            "addEventListener('drawn', (e) => window.drawn = e.target.toDataURL())"
        )
        page.goto(f"{ORIGIN}index.html?time=2")
        address = page.wait_for_function("window.drawn").json_value()
    drawn = Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGB")
    assert np.abs(np.asarray(drawn).astype(int) - render(folder / "sunset.frag", time=2)).max() <= 3
