"""The least that a proof takes: a browser opens each page twice, until the network is idle.

python benchmarks/bare_browser.py BROWSER FOLDER
"""

import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

FLAGS = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
OFFLINE = "--host-resolver-rules=MAP * ~NOTFOUND"
ORIGIN = "http://pages.test/"


def main(executable, folder):
    def answer(route):
        path = folder / route.request.url.removeprefix(ORIGIN).partition("?")[0]
        if path.is_relative_to(folder) and path.is_file():
            route.fulfill(path=path)
        else:
            route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=[*FLAGS, OFFLINE])
        context = browser.new_context(viewport={"width": 800, "height": 600})
        context.route("**/*", answer)
        for path in sorted(folder.rglob("*.html")) * 2:
            page = context.new_page()
            page.goto(ORIGIN + path.relative_to(folder).as_posix(), wait_until="networkidle")
            page.close()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).resolve())
