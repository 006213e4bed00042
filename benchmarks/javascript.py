"""What the npm package adds to a run, and how soon a mistake shows in Vite's overlay.

python -m benchmarks.javascript [PICTURE]    (PICTURE gets a screenshot of the overlay)
"""

import shutil
import statistics
import subprocess
import sys
import time

from npm.tests.project import PACKAGES, Project, chromium
from tests.material import ROOT

FOLDER = ROOT / "build" / "javascript"
RUNS, SAVES = 30, 10
MISTAKES = {
    "a shader file": ("src/sky.frag", "dusk * ", "dsuk * "),
    "an included file": ("src/lib/wave.glsl", "sin(x);", "sin(x)"),
    "a template literal": ("src/glow.js", "x * 2.0", "x * 2"),
    "text that only the browser sees": ("src/main.js", '"4.0"}', '"4"}'),
}
NOTE_THE_OVERLAY = """new MutationObserver(() => {
    if (document.querySelector("vite-error-overlay")) sessionStorage.shown ||= Date.now();
}).observe(document, { childList: true, subtree: true })"""


def start_up(project):
    python = next(project.cache.glob("shadertool/npm/*/bin/python"))
    commands = {
        "Node, running nothing": ["node", "-e", ""],
        "shadertool itself": [python, "-I", "-m", "shadertool", "--version"],
        "through the package": ["node", "node_modules/shadertool/bin.js", "--version"],
    }
    seconds = {name: [] for name in commands}
    for _ in range(RUNS):
        for name, command in commands.items():
            started = time.perf_counter()
            assert project.run(*command).returncode == 0
            seconds[name].append(time.perf_counter() - started)
    for name, times in seconds.items():
        print(f"{name}: {min(times) * 1000:.0f} ms at best")


def overlay(project, mistakes, picture=None):
    with project.dev_server() as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 1100, "height": 520})
        page.add_init_script(NOTE_THE_OVERLAY)
        page.goto(address)
        for kind, (name, good, bad) in mistakes.items():
            delays = []
            for number in range(SAVES):
                page.wait_for_timeout(1500)
                page.evaluate("sessionStorage.shown = ''")
                new = bad + " " * number  # so that the cache does not know it
                project.edit(name, good, new)
                saved = (project.folder / name).stat().st_mtime * 1000
                page.wait_for_timeout(500)
                shown = page.wait_for_function("sessionStorage.shown").json_value()
                delays.append(int(shown) - saved)
                if picture:
                    page.screenshot(path=picture)
                    picture = None
                project.edit(name, new, good)
                page.locator("vite-error-overlay").wait_for(state="detached")
            print(
                f"{kind}: median {statistics.median(delays):.0f} ms, slowest {max(delays):.0f} ms"
            )


def main():
    project = Project(FOLDER / "project", FOLDER / "cache")
    shutil.rmtree(FOLDER, ignore_errors=True)
    project.write({"package.json": '{"type": "module"}'})
    project.write_application()
    subprocess.run([sys.executable, ROOT / "npm" / "pack.py", FOLDER], check=True)
    project.run("npm", "install", "-D", "--ignore-scripts", FOLDER / "shadertool.tgz", *PACKAGES)
    started = time.perf_counter()
    assert project.run("npx", "--no-install", "shadertool", "check").returncode == 0
    print(f"the first use: {time.perf_counter() - started:.0f} s")
    start_up(project)
    overlay(project, MISTAKES, *sys.argv[1:])


if __name__ == "__main__":
    main()
