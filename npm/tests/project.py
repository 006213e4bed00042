"""A user's JavaScript project, and the commands that are run in it."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

PACKAGES = """vite@8.4.6 vite-plugin-glsl@1.6.2 three@0.188.0 typescript@5.9.3 @types/node@20
    pnpm@10 lint-staged@16""".split()
APPLICATION = {
    "vite.config.js": """import glsl from "vite-plugin-glsl";
import shadertool from "shadertool/vite";
export default { plugins: [glsl({ include: "**/*.frag" }), shadertool()] };
""",
    "index.html": '<!doctype html>\n<body><script type="module" src="/src/main.js"></script>\n',
    "src/main.js": """import * as THREE from "three";
import vertexShader from "./sky.vert?raw";
import fragmentShader from "./sky.frag";
import { glow } from "./glow.js";

const renderer = new THREE.WebGLRenderer();
renderer.setSize(400, 300);
document.body.append(renderer.domElement);
const scene = new THREE.Scene();
const defines = JSON.parse('{"BANDS": "4.0"}');
const sky = new THREE.ShaderMaterial({ vertexShader, fragmentShader });
const sun = new THREE.ShaderMaterial({ vertexShader, fragmentShader: glow, defines });
scene.add(new THREE.Mesh(new THREE.PlaneGeometry(2, 2), sky));
scene.add(new THREE.Mesh(new THREE.CircleGeometry(0.4), sun));
renderer.render(scene, new THREE.Camera());
window.drawn = true;
""",
    "src/sky.vert": """varying vec2 place;
void main() {
    place = uv;
    gl_Position = modelViewMatrix * vec4(position, 1.0);
}
""",
    "src/sky.frag": """#include ./lib/wave.glsl
varying vec2 place;
void main() {
    vec3 dusk = vec3(0.9, 0.4, 0.2);
    gl_FragColor = vec4(dusk * wave(place.y), 1.0);
    #include <colorspace_fragment>
}
""",
    "src/lib/wave.glsl": "float wave(float x) {\n    return 0.5 + 0.5 * sin(x);\n}\n",
    "src/glow.js": """export const glow = `
varying vec2 place;
void main() {
    float light = place.x * 2.0;
#ifdef BANDS
    light = floor(light * BANDS) / 4.0;
#endif
    gl_FragColor = vec4(light, light, 0.0, 1.0);
}`;
""",
}


def path_without(*programs):
    folders = os.environ["PATH"].split(os.pathsep)
    kept = [each for each in folders if not any(shutil.which(p, path=each) for p in programs)]
    # Homebrew keeps links to all of its programs in one folder.
    needed = [os.path.realpath(shutil.which("node")), os.path.realpath(sys._base_executable)]
    homes = [os.path.dirname(each) for each in needed]
    kept += [each for each in homes if not any(shutil.which(p, path=each) for p in programs)]
    return os.pathsep.join(kept)


class Project:
    def __init__(self, folder, cache):
        self.folder, self.cache = Path(folder), Path(cache)
        self.environment = {name: text for name, text in os.environ.items() if name != "PYTHONPATH"}
        self.environment |= {
            "PATH": path_without("shadertool", "uv"),
            "XDG_CACHE_HOME": str(cache),
            "PIP_CACHE_DIR": os.path.expanduser("~/.cache/pip"),
            "UV_CACHE_DIR": os.path.expanduser("~/.cache/uv"),
            "NO_COLOR": "1",
        }

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(text.encode())

    def write_application(self):
        self.write(APPLICATION)

    def edit(self, name, old, new):
        text = (self.folder / name).read_bytes().decode()
        assert old in text
        time.sleep(0.1)  # Vite's watcher drops a write that comes within 50 ms of the last
        self.write({name: text.replace(old, new)})

    def start(self, program, *arguments, **environment):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen(
            [shutil.which(program), *map(str, arguments)],
            cwd=self.folder,
            env=self.environment | environment,
            encoding="utf-8",
            start_new_session=True,
            **pipes,
        )

    def run(self, *command, stdin="", **environment):
        process = self.start(*command, **environment)
        out, err = process.communicate(stdin, timeout=600)
        return subprocess.CompletedProcess(command, process.returncode, out, err)

    def build(self, **environment):
        return self.run("node", "node_modules/vite/bin/vite.js", "build", **environment)

    @contextmanager
    def dev_server(self):
        """Its address."""
        vite = "node_modules/vite/bin/vite.js"
        server = self.start("node", vite, "--host", "127.0.0.1", "--port", "0")
        try:
            found = (re.search(r"Local: +(http\S+)", line) for line in server.stdout)
            yield next(filter(None, found))[1]
        finally:
            server.terminate()
            # Standard error ends only once the checker, which shares it, has gone too.
            self.log = "".join(server.communicate(timeout=60))


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    from shadertool.browser.finding import find_browser

    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    flags = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--no-proxy-server", offline]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser(), args=flags)
