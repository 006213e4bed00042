"""How steady and how sharp `test --run` is on real applications.

    python -m benchmarks.app_goldens REPEATS CHANGES FOLDER...

Each folder has an `[app]` table and its packages, and is left as it is. A copy gets goldens, is
tested REPEATS times, and then once for each of CHANGES operators, swapped at random in the shaders
that drew. A change that passes goes to a judge that shares nothing with our runs but the build: it
plays the page in a plain browser for longer, and compares screenshots.
"""

import io
import os
import random
import re
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from shadertool.app.copying import ProjectCopy
from shadertool.app.description import AppOptions, describe
from shadertool.app.running import AppRunner
from shadertool.app.shader_use import name_of
from shadertool.browser.session import Browser
from shadertool.commands.test_run import run_goldens
from shadertool.project.config import Configuration
from shadertool.verify.goldens.runs import RunTestOptions
from shadertool.writing.writer import Writer

SWAPS = {"+": "-", "-": "+", "*": "/", "/": "*", "<": ">", ">": "<"}
OPERATOR = re.compile(r"(?<=[\w)\]])[ \t]*([-+*/<>])(?=[ \t]*[\w(.]|= )")
STILL_CLOCK = """
let now = 0, seed = 7, waiting = [];
Math.random = () => (seed = (seed * 16807) % 2147483647) / 2147483647;
performance.now = () => now;
Date.now = () => 1e12 + now;
window.requestAnimationFrame = (callback) => waiting.push(callback);
window.playTo = (time) => { now = time; waiting.splice(0).forEach((callback) => callback(now)); };
"""
MOMENTS = (100, 700, 3100, 7300)  # milliseconds


def screenshots(runner):
    root, shots = Path(runner.build.root), []

    def answer(route):
        names = urlsplit(route.request.url).path.split("/")
        found = [each for each in (root.joinpath(*names[at:]) for at in (1, 2)) if each.is_file()]
        return route.fulfill(path=found[0]) if found else route.abort()

    flags = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=[*flags, "--host-resolver-rules=MAP * ~NOTFOUND"],
        )
        for page in runner.pages:
            tab = browser.new_page(
                viewport=dict(zip(("width", "height"), runner.app.window, strict=True))
            )
            tab.route("**/*", answer)
            tab.add_init_script(STILL_CLOCK)
            tab.goto(
                f"http://app.invalid/{runner.name_of(page)}", wait_until="networkidle", timeout=0
            )
            tab.add_style_tag(content="* { visibility: hidden } canvas { visibility: visible }")
            for moment in MOMENTS:
                tab.evaluate(f"playTo({moment})")
                shot = Image.open(io.BytesIO(tab.screenshot(timeout=0))).convert("RGB")
                shots.append(np.asarray(shot).astype(int))
    return np.array(shots)


def tested(browser, folder, update=False):
    """The results, and the runner, which still has its build."""
    configuration = Configuration()
    runner = AppRunner(describe([folder], configuration, AppOptions()), browser, configuration)
    return run_goldens(runner, RunTestOptions(Writer(), update)), runner


def operators(runner, undrawn):
    for piece in runner.sources.pieces:
        if (piece.is_whole_file or "vec" in piece.code) and name_of(piece) not in undrawn:
            code = re.sub(r"(?m)^[ \t]*#.*", lambda line: " " * len(line[0]), piece.code)
            yield from (piece.excerpt.span(*each.span(1)) for each in OPERATOR.finditer(code))


def verdict(browser, folder, original):
    (results, _), runner = tested(browser, folder)
    with runner:
        if any(each.errors for each in results):
            return "does not compile"
        if any(each.status == "failed" for each in results):
            return "caught"
        is_altered = (np.abs(screenshots(runner) - original).max(axis=-1) > 3).any()
        return "missed" if is_altered else "same picture"


def measure(browser, folder, repeats, changes):
    (results, undrawn), runner = tested(browser, folder, update=True)
    with runner:
        assert {each.status for each in results} == {"written"}, results
        original, places = screenshots(runner), list(operators(runner, undrawn))
        assert np.array_equal(original, screenshots(runner)), "the judge is not steady"
    counts = Counter()
    for _ in range(repeats):
        (results, _), runner = tested(browser, folder)
        with runner:
            counts["passes unchanged"] += all(each.status == "passed" for each in results)
    for file, start, end in random.Random(1).sample(places, min(changes, len(places))):
        changed = file.text[:start] + SWAPS[file.text[start:end]] + file.text[end:]
        Path(file.path).write_text(changed, newline="")
        found = verdict(browser, folder, original)
        Path(file.path).write_text(file.text, newline="")
        counts[found] += 1
        print(
            f"  {found}: {os.path.relpath(file.path, folder)}:{file.position(start)[0]}", flush=True
        )
    return counts


def main(repeats, changes, *folders):
    for folder in map(os.path.realpath, folders):
        with tempfile.TemporaryDirectory() as scratch, Browser(timeout=300) as browser:
            copy = ProjectCopy(folder, os.path.realpath(scratch))
            copy.make()
            counts = measure(browser, copy.place_of(folder), int(repeats), int(changes))
        print(f"{os.path.basename(folder)}: {dict(counts)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
