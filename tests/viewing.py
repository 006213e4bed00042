"""Opens our own pages in Chromium."""

import pytest

from shadertool.browser.finding import find_browser
from tests.support import need

_CONTRASTS = """() => {
  const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(each => each / 255)
    .map(each => each <= 0.04045 ? each / 12.92 : ((each + 0.055) / 1.055) ** 2.4)
    .reduce((sum, each, at) => sum + each * [0.2126, 0.7152, 0.0722][at], 0.05);
  const paper = element => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? paper(element.parentElement) : colour;
  };
  return [...document.body.querySelectorAll(":not(script, input)")].filter(each => each.innerText)
    .map(each => light(getComputedStyle(each).color) / light(paper(each)))
    .map(ratio => Math.max(ratio, 1 / ratio));
}"""


@pytest.fixture(scope="module")
def tab():
    """An error in a page's script fails the test."""
    from playwright.sync_api import sync_playwright

    need("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser(None))
        page, errors = browser.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        browser.close()
    assert not errors


def lowest_contrast(page):
    """The ratio of WCAG, for the text that is hardest to read."""
    return min(page.evaluate(_CONTRASTS))
