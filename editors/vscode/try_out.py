"""Installs the built extension in code-server, and uses each feature through a real browser.

python editors/vscode/try_out.py FOLDER    (FOLDER gets a picture of each step, and the logs)
"""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Locator, Page, expect, sync_playwright

from npm.tests.project import path_without
from shadertool.browser.finding import find_browser

VSIX = Path(__file__).parent / "dist" / "shadertool.vsix"
PACKAGE = Path(__file__).resolve().parents[2] / "npm" / "dist" / "shadertool.tgz"
SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "files.autoSave": "afterDelay",
    "editor.minimap.enabled": False,
}
PROJECT = {
    "wave.glsl": "float wave(float x) { return 0.5 + 0.5 * sin(x); }\n",
    "sky.vert": "attribute vec2 point;\nvarying vec2 place;\n"
    "void main() {\n    place = point;\n    gl_Position = vec4(point, 0.0, 1.0);\n}\n",
    "sky.frag": """precision highp float;
#include "wave.glsl"
uniform float time;
varying vec2 place;
void main() {
    vec3 dusk = vec3(0.9, 0.4, 0.2);
    float edge = smoothstep(0.0, 1.0, place.y * wave(time));
    gl_FragColor = vec4(dusk * egde, 1.0);
}
""",
    "main.js": "import sky from './sky.frag';\nconst at = gl.getUniformLocation(p, 'time');\n",
    "Glow.tsx": """const fragment = `precision highp float;
uniform float glow;
void main() { gl_FragColor = vec4(glow * 2); }`;
export const Glow = (state: any) => {
  state.glow = 1;
  return <shaderMaterial uniforms={{ glow: { value: 1 } }} fragmentShader={fragment} />;
};
""",
}


class Editor:
    def __init__(self, page: Page, project: Path) -> None:
        self.page, self.project, self.keys = page, project, page.keyboard

    def quick_open(self, text: str, choice: str) -> None:
        self.keys.press("Control+p")
        self.page.locator(".quick-input-box input").fill(text)
        expect(self.page.locator(".quick-input-list .focused")).to_contain_text(choice)
        self.keys.press("Enter")

    def go(self, name: str, line: int, column: int) -> None:
        self.quick_open(f"{name}:{line}:{column}", name)
        expect(self.page.locator(".tab.active")).to_contain_text(name)
        expect(self.page.locator(".statusbar")).to_contain_text(f"Ln {line}, Col {column}")

    def command(self, title: str) -> None:
        self.quick_open(f">{title}", title)

    def rename(self, name: str) -> None:
        self.keys.press("F2")
        expect(self.page.locator(".rename-input")).to_be_focused()
        self.page.locator(".rename-input").fill(name)
        self.keys.press("Enter")

    def shows(self, selector: str, text: str) -> Locator:
        found = self.page.locator(selector).filter(has_text=text).filter(visible=True).first
        expect(found).to_be_visible()
        return found

    def has_errors(self, count: int) -> None:
        expect(self.page.locator(".editor-instance .squiggly-error")).to_have_count(count)

    def saved(self, name: str, pattern: str) -> None:
        for _ in range(300):
            if re.search(pattern, (self.project / name).read_text()):
                return
            self.page.wait_for_timeout(200)
        raise AssertionError(f"{name} never came to hold {pattern}")


def finding(editor: Editor) -> None:
    editor.go("sky.frag", 8, 33)
    editor.has_errors(1)
    editor.command("Show or Focus Hover")
    editor.shows(".monaco-hover", "undeclared-name")


def quick_fix(editor: Editor) -> None:
    editor.keys.press("Control+.")
    editor.shows(".action-widget", "edge")
    editor.keys.press("Enter")
    editor.saved("sky.frag", r"dusk \* edge")
    editor.has_errors(0)


def hover(editor: Editor) -> None:
    editor.go("sky.frag", 7, 20)
    editor.command("Show or Focus Hover")
    editor.shows(".monaco-hover", "S-curve")


def signature_help(editor: Editor) -> None:
    editor.go("sky.frag", 7, 35)
    editor.keys.press("Control+Shift+Space")
    editor.shows(".parameter-hints-widget .parameter.active", "float edge1")


def completion(editor: Editor) -> None:
    editor.go("sky.frag", 7, 58)
    editor.keys.type(" + dusk.")
    editor.shows(".suggest-widget", "xy")


def outline(editor: Editor) -> None:
    editor.keys.type("x")
    editor.keys.press("Escape")
    editor.keys.press("Control+Shift+o")
    editor.shows(".quick-input-list", "time")


def colour_picker(editor: Editor) -> None:
    editor.page.locator(".colorpicker-color-decoration").click()
    editor.page.locator(".colorpicker-body .hue-strip").click()
    editor.saved("sky.frag", r"dusk = vec3\(0\.2, 0\.\d+, 0\.\d+\);")


def references(editor: Editor) -> None:
    editor.go("sky.frag", 4, 15)
    editor.keys.press("Shift+F12")
    editor.shows(".peekview-widget", "sky.vert")


def rename_across_files(editor: Editor) -> None:
    editor.go("sky.frag", 3, 16)
    editor.rename("seconds")
    editor.saved("main.js", "'seconds'")
    editor.saved("sky.frag", r"wave\(seconds")


def refused_rename(editor: Editor) -> None:
    editor.go("sky.frag", 6, 11)
    editor.rename("place")
    editor.shows(".notification-list-item-message", "`place` already means something else")


def change_on_disk(editor: Editor) -> None:
    (editor.project / "wave.glsl").write_text("")
    editor.has_errors(1)
    (editor.project / "shadertool.toml").write_text('defines = { wave = "sin" }')
    editor.has_errors(0)


def rename_in_a_component(editor: Editor) -> None:
    editor.go("Glow.tsx", 2, 16)
    editor.keys.press("Control+Shift+m")
    editor.shows(".markers-panel", "shadertool")
    editor.go("Glow.tsx", 2, 17)
    editor.rename("shine")
    editor.shows(".bulk-edit-panel", "state.glow")


def only_the_sure_places(editor: Editor) -> None:
    editor.shows(".bulk-edit-panel .monaco-button", "Apply").click()
    editor.saved("Glow.tsx", r"(?s)vec4\(shine.*state\.glow.*\{\{ shine:")


def typescript_keeps_its_names(editor: Editor) -> None:
    editor.go("Glow.tsx", 1, 9)
    editor.rename("source")
    editor.saved("Glow.tsx", r"=\{source\}")


def missing_program(editor: Editor) -> None:
    (editor.project / ".vscode").mkdir()
    settings = json.dumps({"shadertool.command": [str(editor.project / "absent")]})
    (editor.project / ".vscode" / "settings.json").write_text(settings)
    editor.shows(".notification-list-item-message", "Install shadertool")


STEPS: list[Callable[[Editor], None]] = [
    *(finding, quick_fix, hover, signature_help, completion, outline, colour_picker, references),
    *(rename_across_files, refused_rename, change_on_disk, rename_in_a_component),
    *(only_the_sure_places, typescript_keeps_its_names, missing_program),
]


@contextmanager
def code_server(home: Path, password: str, logs: Path) -> Iterator[str]:
    """Its address. It listens on this machine only, and has no marketplace."""
    settings = home / "data" / "User" / "settings.json"
    settings.parent.mkdir(parents=True)
    settings.write_text(json.dumps(SETTINGS))
    line = ["code-server", f"--config={home}/config.yaml", f"--user-data-dir={home}/data"]
    line += [f"--extensions-dir={home}/extensions"]
    environment = os.environ | {"PASSWORD": password, "EXTENSIONS_GALLERY": "{}"}
    # The extension has to find the project's own copy, and set it up.
    environment |= {"PATH": path_without("shadertool"), "XDG_CACHE_HOME": f"{home}/cache"}
    subprocess.run([*line, f"--install-extension={VSIX}"], env=environment, check=True)
    line += ["--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check"]
    line += ["--disable-workspace-trust"]
    with subprocess.Popen(
        line, env=environment, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as server:
        try:
            found = (re.search(r"listening on (http\S+)", each) for each in server.stdout or ())
            yield next(filter(None, found))[1]
        finally:
            os.killpg(server.pid, signal.SIGTERM)
            shutil.copytree(home / "data" / "logs", logs, dirs_exist_ok=True)


def main(pictures: Path) -> None:
    password = secrets.token_hex()
    expect.set_options(timeout=60_000)
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
        code_server(Path(home), password, pictures / "logs") as address,
        sync_playwright() as playwright,
    ):
        project = Path(home, "project")
        project.mkdir()
        for name, text in PROJECT.items():
            (project / name).write_text(text)
        install = ["npm", "install", "--silent", "--no-save", "--prefix", project, PACKAGE]
        subprocess.run(install, check=True)
        page = playwright.chromium.launch(executable_path=find_browser()).new_page()
        page.set_default_timeout(180_000)
        page.context.route(re.compile(f"^(?!{re.escape(address)})"), lambda route: route.abort())
        page.request.post(f"{address}login", form={"password": password})
        page.goto(f"{address}?folder={project}")
        page.locator(".explorer-item", has_text="sky.frag").wait_for()
        for number, step in enumerate(STEPS, 1):
            try:
                step(Editor(page, project))
            finally:
                page.screenshot(path=pictures / f"{number:02}-{step.__name__}.png")
            print(f"works: {step.__name__.replace('_', ' ')}", flush=True)
            if step not in (completion, rename_in_a_component):  # the next step goes on from these
                page.keyboard.press("Escape")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
