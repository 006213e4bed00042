"""The time of every command through each way in, on a small input and on a large one.

    python -m benchmarks.timings [PART...] [--large SHADER]

The parts are shaders, pages, pictures and editor. The large shader is a ray marcher of our own,
unless another is named.
"""

import argparse
import asyncio
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from lsprotocol import types
from PIL import Image
from pytest_lsp import ClientServerConfig

import shadertool
from benchmarks.editor import keystrokes, typed_into
from benchmarks.speed import TOOL, measure, scratch
from tests.material import MODULES, ROOT, ray_marcher

TEXTURED = """precision highp float;
uniform sampler2D image;
uniform float time;
void main() { gl_FragColor = texture2D(image, gl_FragCoord.xy / 256.0 + time); }
"""
# The words of each command, with `{}` for the input, and its call in the API.
ON_A_SHADER = {
    "check --no-cache {}": shadertool.check,
    "check --no-cache --diff {}": shadertool.fix,
    "port {} --target 330": partial(shadertool.port, target="330"),
    "port {} --target wgsl": partial(shadertool.port, target="wgsl"),
    "port {} --target three": partial(shadertool.port, target="three"),
    "render {} -o out.png": shadertool.render,
    "debug {} --pixel 128,128": partial(shadertool.debug, pixel=(128, 128)),
    "test {} --update": None,
    "test {}": None,
}
ON_A_PAGE = {
    "check --run {}": partial(shadertool.check, run=True),
    "test --run --update {}": None,
    "test --run {}": shadertool.run_goldens,
    "compare {} {}": lambda folder: shadertool.compare(folder, folder),
    "capture {} -o captured": partial(shadertool.capture, output="captured"),
}


def seconds_of(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def heading(*columns):
    print(f"\n| {' | '.join(columns)} |\n" + "| --- " * len(columns) + "|")


def line(job, *cells):
    print(f"| {job} | {' | '.join(cells)} |", flush=True)


def command_rows(commands, paths, has_warm_api):
    for words, call in commands.items():
        times = [measure((TOOL, *words.replace("{}", each).split()))[0] for each in paths]
        if call and has_warm_api:
            call(ROOT / "corpus" / "mandelbrot.frag")  # loads the modules and starts the workers
        times += [call and seconds_of(partial(call, each)) for each in paths]
        line(f"`{words.replace(' {}', '')}`", *(f"{each:.2f} s" if each else "" for each in times))


def shader_rows():
    heading("on a shader", "small", "large", "API, small", "API, large")
    command_rows(ON_A_SHADER, ["small.frag", "large.frag"], has_warm_api=True)


def page_rows():
    for name, page in (("glow", "examples/glow.html"), ("knots", "benchmarks/three_page.html")):
        os.mkdir(name)
        shutil.copy(ROOT / page, f"{name}/index.html")
        Path(name, "shadertool.toml").touch()
    shutil.copy(MODULES / "three-0.162" / "build" / "three.module.js", "knots")
    shutil.copytree("glow", "five")
    for number in range(4):
        shutil.copy("glow/index.html", f"five/{number}.html")
    heading("on a page", "small", "large", "API, small", "API, large")
    command_rows(ON_A_PAGE, ["glow", "knots"], has_warm_api=False)
    command_rows({"migrate --diff {}": shadertool.migrate}, ["glow", "five"], has_warm_api=False)


def picture_rows():
    noise = np.random.default_rng(1).integers(0, 256, (512, 512, 3), np.uint8)
    Image.fromarray(noise).resize((4096, 4096)).save("image.png", compress_level=1)
    Path("textured.frag").write_text(TEXTURED)
    cases = "".join(f"cases.at{number}.time = 0.{number}\n" for number in range(10))
    Path("textured.toml").write_text(f'textures.image = "image.png"\n{cases}')
    measure((TOOL, "test", "textured.frag", "--update"))
    heading("large pictures", "time", "memory")
    for job, words in {
        "`test` of ten cases with a texture of 4096 by 4096": "test textured.frag",
        "`render` at 4096 by 4096": "render small.frag --size 4096x4096 -o large.png",
        "a GIF of 50 frames, 512 by 512": "render large.frag --size 512x512 --frames 50 -o a.gif",
    }.items():
        seconds, megabytes = measure((TOOL, *words.split()))
        line(job, f"{seconds:.2f} s", f"{megabytes} MB")


async def editor_times(path):
    """The median milliseconds of a keystroke, and of each request just after one."""
    client = await ClientServerConfig([sys.executable, "-m", "shadertool", "lsp"]).start()
    await client.initialize_session(types.InitializeParams(types.ClientCapabilities()))
    uri, text = path.resolve().as_uri(), path.read_text()
    found = {"a keystroke's findings": statistics.median(await keystrokes(client, uri, text))}
    document, typed = types.TextDocumentIdentifier(uri), typed_into(text)[-1]
    at = types.Position(typed[: typed.index("float typed")].count("\n"), len("    float ty"))
    references = types.ReferenceParams(types.ReferenceContext(True), document, at)
    for name, (method, parameters) in {
        "hover": ("hover", types.HoverParams(document, at)),
        "completion": ("completion", types.CompletionParams(document, at)),
        "definition": ("definition", types.DefinitionParams(document, at)),
        "references": ("references", references),
        "rename": ("rename", types.RenameParams(document, at, "renamed")),
        "outline": ("document_symbol", types.DocumentSymbolParams(document)),
    }.items():
        times = []
        for number in range(5):
            change = types.TextDocumentContentChangeWholeDocument(f"{typed}// {name} {number}\n")
            changed = types.VersionedTextDocumentIdentifier(100 + number, uri)
            client.text_document_did_change(types.DidChangeTextDocumentParams(changed, [change]))
            await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
            started = time.perf_counter()
            assert await getattr(client, f"text_document_{method}_async")(parameters), name
            times.append(1000 * (time.perf_counter() - started))
        found[name] = statistics.median(times)
    await client.shutdown_session()
    await client.stop()
    return found | {"a save, in the Vite plugin's process": save_time(path)}


def save_time(path):
    request = json.dumps({"root": os.getcwd(), "files": [str(path.resolve())]})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([TOOL, "vite", "--warm-up"], **pipes) as process:

        def save(text):
            path.write_text(text)
            print(request, file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["summary"]

        texts = typed_into(path.read_text())[-9:]
        return 1000 * statistics.median(seconds_of(partial(save, each)) for each in texts)


def editor_rows():
    heading("while editing", "small", "large")
    small, large = (asyncio.run(editor_times(Path(f"{e}.frag"))) for e in ("small", "large"))
    for name in small:
        line(name, f"{small[name]:.0f} ms", f"{large[name]:.0f} ms")


PARTS = {
    "shaders": shader_rows,
    "pages": page_rows,
    "pictures": picture_rows,
    "editor": editor_rows,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--large", type=Path, help="a fragment shader")
    asked = parser.parse_args()
    large = asked.large.read_text() if asked.large else ray_marcher(random.Random(1), 60)
    with scratch() as top:
        os.chdir(top)
        shutil.copy(ROOT / "corpus" / "ripple.frag", "small.frag")
        Path("large.frag").write_text(large)
        for part in asked.parts:
            PARTS[part]()


if __name__ == "__main__":
    main()
