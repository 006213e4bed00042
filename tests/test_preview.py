"""The page of `render --open`, as its user works with it in Chromium."""

import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import shadertool
from tests.support import fragment, write
from tests.test_render_watch import start, until
from tests.viewing import lowest_contrast, tab  # noqa: F401

MOVING = fragment(
    "float level = gl_FragCoord.x / 64.0 * gain;\n"
    "gl_FragColor = vec4(level, fract(time / 8.0), isOn ? light.tint.b : 0.0, 1.0);",
    "struct Light { vec3 tint; }; uniform Light light;"
    " uniform float time, gain; uniform bool isOn;",
)
COUNTING = fragment(
    "gl_FragColor = texture2D(last, vec2(0.5)) + vec4(1.0 / 255.0);", "uniform sampler2D last;"
)
expect.set_options(timeout=60_000)


@pytest.fixture
def page(tab, request):  # noqa: F811
    write(request.param)
    with start("a.frag", "--open") as process:
        tab.set_viewport_size({"width": 1280, "height": 720})
        tab.goto(re.search(r"http://\S+", until(process, "http"))[0])
        yield tab
        tab.goto("about:blank")


def shown(page):
    """The picture, once the page has caught up with its controls."""
    page.wait_for_function("!isDrawing && picture.complete")
    data = page.evaluate("async () => [...await (await fetch(picture.src)).bytes()]")
    return np.asarray(Image.open(io.BytesIO(bytes(data))))


@pytest.mark.parametrize("page", [{"a.frag": MOVING, "a.toml": 'size = "64x36"'}], indirect=True)
def test_it_plays_has_controls_and_traces(page):
    page.wait_for_function("document.getElementById('seconds').value > 2")
    page.get_by_role("button", name="Pause").click()
    page.get_by_label("Time").fill("4")
    page.get_by_label("gain", exact=True).fill("2")
    page.get_by_label("light.tint as a colour").fill("#000033")
    assert shown(page)[0, 15].tolist() == [124, 128, 51]
    page.get_by_label("isOn").uncheck()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").click()
    write({"b.frag": MOVING, "b.toml": page.evaluate("navigator.clipboard.readText()")})
    assert np.array_equal(shown(page), shadertool.render("b.frag", size=(64, 36)))
    page.locator("#picture").click(position={"x": 8 * 15 + 4, "y": 8 * 3 + 4})
    expect(page.locator("#trace")).to_contain_text("a.frag:4  level = 0.484375")
    expect(page.locator("#trace")).to_contain_text("At pixel 15,3")
    write({"a.frag": MOVING.replace("* gain", "/ gain")})
    expect(page.locator("#trace")).to_contain_text("level = 0.121094")
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        assert lowest_contrast(page) >= 4.5


FED_BACK = 'size = "4x4"\nallow-flat = true\ntextures.last.target = "picture"'


@pytest.mark.parametrize("page", [{"a.frag": COUNTING, "a.toml": FED_BACK}], indirect=True)
def test_feedback_goes_forth_and_back_in_time(page):
    page.get_by_role("button", name="Pause").click()
    for steps in (31, 61, 7):
        page.get_by_label("Seconds").fill(str(1.7 + (steps - 1) / 60))
        assert shown(page)[0, 0, 0] == steps
        expect(page.locator("#lines")).to_contain_text(f"steps = {steps}")


@pytest.mark.parametrize("page", [{"a.frag": MOVING, "a.toml": 'size = "1280x720"'}], indirect=True)
def test_an_error_shows_above_a_large_picture(page):
    page.get_by_role("button", name="Pause").click()
    write({"a.frag": MOVING.replace("* gain", "* gian")})
    expect(page.locator("#messages")).to_contain_text("gian")
    expect(page.locator("#messages")).to_be_in_viewport(ratio=1)
    page.evaluate("scrollTo(0, 0)")
    messages, picture = (page.locator(each).bounding_box() for each in ("#messages", "#picture"))
    assert messages["y"] + messages["height"] <= picture["y"]
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
