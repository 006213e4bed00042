"""The HTML reports, as a reviewer sees them in Chromium."""

import io
import re
from datetime import date
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.support import GOOD, ROOT, TYPO, fragment, read, write
from tests.support import run_here as run
from tests.viewing import lowest_contrast, tab  # noqa: F401

MARKUP = "<img src=x onerror=alert(1)>"
LINE = fragment("gl_FragColor = vec4(float(floor(gl_FragCoord.x) == 641.0));")


@pytest.fixture
def opened(tab):  # noqa: F811
    def open_report(width=1280):
        tab.set_viewport_size({"width": width, "height": 720})
        tab.goto(Path("report.html").absolute().as_uri())
        return tab

    return open_report


def seen(locator):
    return np.asarray(Image.open(io.BytesIO(locator.screenshot())).convert("RGB"))[4:-4, 4:-4]


def assert_says_all(page, done):
    text = " ".join(page.locator("body").text_content().split())
    for line in (done.out + done.err).splitlines():
        if said := re.match(r" *[a-z ]+: (.*)", line):
            assert " ".join(said[1].split(": ", 1)[-1].split()) in text, line


def test_a_thin_line_that_moved_shows_at_any_size(opened):
    write({"a.frag": LINE, "a.toml": 'size = "1280x720"'})
    run("test", "--update")
    write({"a.frag": LINE.replace("641", "644")})
    done = run("test", "--report", "report.html")
    assert "--update" in done.out
    for width in (360, 1280):
        page = opened(width)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        expected, actual, difference = (seen(page.locator(".frame").nth(n)) for n in range(3))
        assert expected.max() > 20 and actual.max() > 20
        assert (difference[..., 0].astype(int) - difference[..., 2]).max() > 150
    assert_says_all(page, done)
    page.get_by_role("button", name="16×").click()
    middles = [np.nonzero(seen(page.locator(".frame").nth(n))[9, :, 0] > 250)[0] for n in range(2)]
    assert [len(each) for each in middles] == [16, 16]
    assert middles[1][0] - middles[0][0] == 48


def test_failures_come_first_and_the_slider_slides(opened):
    write({"a.frag": GOOD, f"z{MARKUP}.frag": GOOD})
    run("test", "--update")
    write({f"z{MARKUP}.frag": GOOD.replace("256", "128")})
    run("test", "--report", "report.html")
    page = opened()
    rows = page.locator("summary").all_text_contents()
    assert rows == [f"failed z{MARKUP}.frag", "passed a.frag"]
    assert date.today().isoformat() in page.locator("time").text_content()
    for value, like in (("100", 0), ("0", 1)):
        page.locator("input").fill(value)
        slid, other = (seen(page.locator(".frame").nth(n))[:250, :250] for n in (3, like))
        assert np.abs(slid.astype(int) - other).mean() < 3


def test_pictures_of_two_sizes_stay_in_their_row(opened):
    write({"a.frag": GOOD, "b.frag": GOOD, "a.toml": 'size = "64x16"'})
    run("test", "--update")
    write({"a.toml": 'size = "32x200"'})
    run("test", "--report", "report.html")
    page = opened()
    assert page.locator("figcaption:visible").all_text_contents() == [
        "expected, 64x16",
        "actual, 32x200",
    ]
    below = page.locator("details").nth(1).bounding_box()["y"]
    for each in page.locator("img:visible").all():
        assert each.bounding_box()["y"] + each.bounding_box()["height"] < below


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_ports_page_is_readable_text_and_flags_a_rename(opened, theme):
    renamed = fragment(
        f"gl_FragColor = gl_FragCoord * layout; // {MARKUP}", "uniform float layout;"
    )
    renamed = renamed.replace("* layout", "* layout / 256.0")
    write({"a.frag": renamed, "b.frag": TYPO.replace("256.0;", f"256.0; // </pre>{MARKUP}")})
    done = run("port", ".", "--target", "330", "-o", "out", "--report", "report.html")
    page = opened()
    page.emulate_media(color_scheme=theme)
    findings, diff = page.locator("pre").all_text_contents()
    assert MARKUP in findings and MARKUP in diff and not page.locator("[onerror]").count()
    assert page.locator("details.unsure[open] summary .flag").all_text_contents() == ["renamed"]
    assert page.locator("h2").all_text_contents() == ["The port, which was written"]
    assert lowest_contrast(page) >= 4.5
    assert_says_all(page, done)


@pytest.mark.parametrize(
    "command", ["test --update", "port --target 330 --no-verify -o out", "migrate --no-verify"]
)
def test_a_missing_file_heads_the_page(opened, command):
    write({"a.frag": GOOD})
    assert run(*command.split(), "a.frag", "gone.frag", "--report", "report.html").code == 2
    assert "gone.frag" in opened().get_by_role("alert").text_content()


def test_a_run_that_stops_does_not_leave_an_earlier_report_green():
    write({"a.frag": GOOD})
    run("test", "--update", "--report", "report.html")
    assert run("test", "--size", "huge", "--report", "report.html").code == 2
    assert "The run failed" in read("report.html") and "a.frag" not in read("report.html")


def test_a_migration_says_that_nothing_was_written(opened):
    from tests.support import run

    glow = (ROOT / "examples" / "glow.html").read_text()
    hidden = "if (gl.texStorage2D) gl.colorMask(true, false, true, true);\n"
    write({"good.html": glow, "bad.html": re.sub(r"(?=gl\.useProgram)", hidden, glow, count=1)})
    done = run("migrate", ".", "--diff", "--report", "report.html", "--timeout", 300)
    page = opened()
    assert page.locator("summary b").all_text_contents() == ["different", "would change"]
    assert "migrated" not in page.locator("body").text_content()
    assert not page.locator("details.good").count()
    different = page.locator("details.bad")
    captions = [each.split(",")[0] for each in different.locator("figcaption").all_text_contents()]
    assert captions[:3] == ["before", "after", "difference"]
    assert "nothing was written" in different.locator("h2").text_content()
    assert 'ask for a "webgl2" context' in different.text_content()
    assert_says_all(page, done._replace(out=""))
