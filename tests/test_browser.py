"""The browser worker, in real Chromium. A run costs a second, so each page tries many things."""

import os
import select
import socket
import sys
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest

from shadertool.browser.comparison import change_between, compare, differs_from_itself
from shadertool.browser.finding import NoBrowser, find_browser
from shadertool.browser.session import NO_SANDBOX, Browser, RunRequest
from shadertool.browser.site import ORIGIN, ServedFolder
from shadertool.errors import InputError
from shadertool.source.roots import project_root
from tests.pages import FRAGMENT, page, worker
from tests.support import need, read, write

__all__ = ["worker"]

ANIMATED = page(
    """let pull = 0, ticks = 0;
    view.onpointermove = (event) => (pull += event.buttons / 8);
    setInterval(() => ticks++, 100);
    fetch("seed.txt").then((answer) => answer.text()).then((seed) => {
      (function frame() {
        const chance = Math.random() + crypto.getRandomValues(new Uint8Array(1))[0];
        const time = Date.now() / 7 + new Date().getMilliseconds() + performance.now();
        gl.viewport(0, 0, 32 - pull * 16, 32);
        draw((chance + time + ticks / 9 + Number(seed)) % 1);
        requestAnimationFrame(frame);
      })();
    });"""
)


def run_page(worker, text):
    write({"index.html": text})
    return worker.run("index.html", ".")


def summary(problems):
    return [(each.kind, each.stack[0].line if each.stack else None) for each in problems]


def test_a_page_that_uses_time_and_chance_draws_the_same_twice(worker):
    write({"seed.txt": "0.25"})
    first = run_page(worker, ANIMATED.replace("<canvas", '<link rel="icon" href="i.png"><canvas'))
    assert first.missing == []
    assert worker.verify(first, ".", {}).verdict == "same"
    assert len({each.pixels.tobytes() for each in first.pictures}) == len(first.pictures)
    assert [os.path.basename(each) for each in first.files] == ["index.html", "seed.txt"]
    covered = [int((each.pixels[..., 3] == 255).sum()) for each in first.pictures]
    assert covered[0] == covered[2] > covered[3], "the drag narrows it, and old frames are gone"
    assert first.pictures[0].pixels[-1, 0, 3] == 255, "the triangle is at the bottom left"

    changed = worker.verify(first, ".", {"seed.txt": b"0.5"})
    assert (changed.verdict, read("seed.txt")) == ("different", "0.25")
    assert changed.reason.startswith("in the first frame, #view differs in")
    assert not np.array_equal(*changed.pictures)


def test_sources_and_errors_are_recorded_with_their_lines(worker):
    run = run_page(
        worker,
        page(
            """draw(); gl.enable(1234); if (gl.getError() !== gl.INVALID_ENUM) alert("lost");
            const bad = gl.createShader(gl.VERTEX_SHADER); gl.shaderSource(bad, "oops");
            gl.compileShader(bad); gl.linkProgram(gl.createProgram());
            alert("no"); console.error("wrong");
            setTimeout(() => missing(), 1500);
            Promise.reject(new Error("late")); location.href = "other.html";"""
        ),
    )
    assert summary(run.problems) == [
        ("gl", 20),
        ("compile", 21),
        ("link", 22),
        ("alert", 23),
        ("console", 23),
        ("exception", 25),
        ("exception", 24),
    ]
    assert run.problems[0].message == "INVALID_ENUM: enable: invalid capability"
    assert run.problems[0].stack[0].path == os.path.realpath("index.html")
    assert [(each.canvas, each.version, each.draws) for each in run.contexts] == [("#view", 1, 1)]
    assert [(each.fragment.source, each.draws) for each in run.programs] == [(FRAGMENT, 1)]
    assert [each.ok for each in run.shaders] == [True, True, False]
    assert compare(run, run).verdict == "same"
    worse = compare(replace(run, problems=run.problems[1:]), run)
    assert (worse.verdict, summary(worse.new_problems)) == ("different", [("gl", 20)])


def test_what_is_lost_in_silence_is_seen(worker):
    script = """const hasFloats = gl.getExtension("OES_texture_float");
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    const type = hasFloats ? gl.FLOAT : gl.UNSIGNED_BYTE;
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 64, 64, 0, gl.RGBA, type, null);
    gl.getExtension("ANGLE_instanced_arrays")?.drawArraysInstancedANGLE(gl.TRIANGLES, 0, 3, 0);
    draw();"""
    before = run_page(worker, page(script, context="'webgl', {stencil: true}"))
    renamed = FRAGMENT.replace("shade", "shade_")
    result = compare(before, run_page(worker, page(script, fragment=renamed, context="'webgl2'")))
    assert (result.verdict, result.differences, result.new_problems) == ("different", [], [])
    assert [(each.kind, each.subject) for each in result.degradations] == [
        ("extension", "OES_texture_float"),
        ("extension", "ANGLE_instanced_arrays"),
        ("format", "float"),
        ("lookup", "shade"),
        ("uniform", "shade"),
        ("feature", "instanced drawing"),
        ("attribute", "stencil"),
    ]
    assert result.degradations[2].message == "a float texture of 64x64 is now 8-bit"
    assert result.degradations[2].stack[0].line == 23


def test_a_blank_canvas_proves_nothing_whatever_else_is_shown(worker):
    run = run_page(
        worker,
        page(
            """gl.clearColor(0.2, 0.4, 0.6, 1); gl.clear(gl.COLOR_BUFFER_BIT);
            gl.enable(gl.CULL_FACE); gl.cullFace(gl.FRONT); draw();
            const meter = document.body.appendChild(document.createElement("canvas"));
            meter.getContext("2d").fillRect(0, 0, 9, 9);"""
        ),
    )
    assert {(e.canvas, e.blank) for e in run.pictures} == {("#view", True), ("2D canvas 1", False)}
    result = compare(run, run)
    assert (result.verdict, "stayed blank" in result.reason) == ("inconclusive", True)


def test_a_page_that_differs_from_itself_is_inconclusive(worker):
    script = """const code = "postMessage(Math.random())";
    new Worker(URL.createObjectURL(new Blob([code]))).onmessage = ({data}) => {
      gl.viewport(0, 0, 8 + (data * 1e4) % 24, 8 + (data * 1e8) % 24); draw(data);
    };"""
    first, second = run_page(worker, page(script)), worker.run("index.html", ".")
    result = differs_from_itself(compare(first, second), second)
    assert (result.verdict, "differs from itself" in result.reason) == ("inconclusive", True)


def test_an_awkward_page_in_a_frame_runs_and_its_late_start_is_waited_for(worker):
    script = """function Map() {} function Promise() {} const π = 3.14;
    for (const start = Date.now(); Date.now() < start + 500; );
    Object.assign(document.createElement("a"), {href: "inner.html", target: "_blank"}).click();
    setTimeout(draw, 9000);"""
    write({"inner.html": page(script)})
    run = run_page(worker, '<iframe src="inner.html"></iframe>')
    assert [each.blank for each in run.pictures[:5]] == [True, True, True, False, False]


def test_what_a_page_only_reads_back_is_its_proof(worker):
    script = """gl.bindTexture(gl.TEXTURE_2D, texture = gl.createTexture());
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 32, 32, 0, gl.RGBA, gl.UNSIGNED_BYTE, null);
    gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
    draw(); gl.readPixels(0, 0, 4, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(16));"""
    run = run_page(worker, page(script))
    assert compare(run, run).reason == "no new error, and the same pixels read back"
    for readings in ([], [replace(run.readings[0], values=[0] * 16)]):
        assert compare(run, replace(run, readings=readings)).verdict == "different"


def test_the_loss_of_one_small_point_is_a_difference():
    empty = np.zeros((600, 800, 4), np.uint8)
    point = empty.copy()
    point[5, 5] = 255
    assert change_between(point, empty) == "differs in 1 of 480,000 pixels, by up to 255 of 255"
    assert change_between(empty, empty + 2) is None


def test_nothing_reaches_the_network(worker):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        host, datagrams = (f"127.0.0.1:{each.getsockname()[1]}" for each in (tcp, udp))
        reach = f"""fetch("http://{host}/" + name).catch(() => 0);
        new WebSocket("ws://{host}/" + name); self.postMessage?.(0);"""
        write({"reach.js": reach})
        script = f"""name = "page"; {reach}
        new Worker("reach.js", {{name: "worker"}}); new SharedWorker("reach.js", "shared");
        new Image().src = "http://{host}/image"; navigator.sendBeacon("http://{host}/beacon");
        document.head.innerHTML = '<link rel="preconnect" href="http://{host}">';
        new WebTransport("https://{datagrams}/").ready.catch(() => 0);
        const urls = ["stun:{datagrams}", "turn:{host}?transport=tcp"];
        const iceServers = [{{urls, username: "a", credential: "b"}}];
        const peer = new RTCPeerConnection({{iceServers}});
        peer.createDataChannel(""); peer.setLocalDescription(); draw();"""
        run = run_page(worker, page(script))
        assert select.select([tcp, udp], [], [], 0)[0] == []
    assert run.programs[0].draws == 1, "the script ran to its end"
    asked = {f"http://{host}/{each}" for each in ("page", "worker", "image", "beacon")}
    asked |= {
        f"ws://{host}/page",
        f"ws://{host}/worker",
        f"stun:{datagrams}",
        f"https://{datagrams}/",
    }
    assert asked <= set(run.refused)
    assert f"ws://{host}/page" in compare(run, run).notes[0]


def test_the_network_when_allowed_and_a_hang_that_costs_one_page():
    need("chromium")
    write({"far/away.js": "draw(1);", "site/hangs.html": page("for (;;);")})
    handler = partial(SimpleHTTPRequestHandler, directory=os.path.abspath("far"))
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), handler) as server,
        Browser("chromium", allow_network=True, timeout=2) as browser,
    ):
        hung = browser.run("site/hangs.html", "site")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        tag = f'<script src="http://127.0.0.1:{server.server_port}/away.js"></script>'
        write({"site/index.html": page("") + tag})
        browser.timeout = 120
        run = browser.run("site/index.html", "site")
        server.shutdown()
    assert hung.failure == "it did not answer for 2 seconds"
    assert (run.failure, run.refused, [each.draws for each in run.programs]) == (None, [], [1])
    assert [compare(*runs).verdict for runs in [(hung, run), (run, hung)]] == [
        "inconclusive",
        "different",
    ]


def test_pages_that_run_together_draw_what_they_do_alone(worker):
    write({"seed.txt": "0.25", "a.html": ANIMATED, "b.html": page("draw(1);")})
    requests = [
        RunRequest("a.html", "."),
        RunRequest("b.html", "."),
        RunRequest("a.html", ".", {"seed.txt": b"0.5"}),
    ]
    together = list(worker.run_each(requests))
    assert [each.page for each in together] == ["a.html", "b.html", "a.html"]
    for request, run in zip(requests, together, strict=True):
        assert compare(worker.run(*request), run).verdict == "same"
    assert compare(together[0], together[2]).verdict == "different"


@pytest.mark.parametrize(
    "path", ["../secret", "%2e%2e/secret", "..%2fsecret", "link", "up/secret", "sub", "a%00"]
)
def test_nothing_above_the_root_is_served(path):
    write({"secret": "no", "site/inside": "yes", "site/sub/other": ""})
    Path("site/link").symlink_to("../secret")
    Path("site/up").symlink_to("..")
    Path("site/sub/index.html").symlink_to("../../secret")
    Path("site/alias").symlink_to("inside")
    site = ServedFolder("site")
    assert site.load(f"{ORIGIN}/{path}") is None
    assert site.load(f"{ORIGIN}/{os.path.abspath('secret')}") is None
    assert site.load(f"{ORIGIN}/Alias?v=2").data == b"yes"
    with pytest.raises(InputError, match="not in the served folder"):
        site.address_of("secret")


@pytest.mark.parametrize(
    "path",
    [".env", ".ENV", "%2eenv", ".git/config", "sub/.key", "sub%2f.key", "link", "git/config"],
)
def test_no_dot_file_is_served(path):
    write({f".site/{name}": "text" for name in (".env", ".git/config", "sub/.key", "a.b")})
    Path(".site/link").symlink_to(".env")
    Path(".site/git").symlink_to(".git")
    site = ServedFolder(".site")
    assert site.load(f"{ORIGIN}/{path}") is None
    assert site.load(f"{ORIGIN}/a.b").data == b"text"
    with pytest.raises(InputError, match="never served"):
        site.address_of(".site/.git/config")


def test_the_sandbox_is_dropped_only_when_asked(monkeypatch):
    write({"browser": '#!/bin/sh\necho "$@" >> "$0.starts"\nexit 1\n'})
    os.chmod("browser", 0o755)
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with Browser(os.path.abspath("browser")) as browser:
        monkeypatch.delenv(NO_SANDBOX, raising=False)
        with pytest.raises(NoBrowser, match=f"set {NO_SANDBOX}=1"):
            browser.version()
        monkeypatch.setenv(NO_SANDBOX, "1")
        with pytest.raises(NoBrowser):
            browser.version()
    starts = read("browser.starts").splitlines()
    assert ["--no-sandbox" in each for each in starts] == [False, True]


def test_the_default_root_is_the_project_and_never_the_home_folder(monkeypatch, tmp_path):
    write({"app/package.json": "{}", "app/demo/a.html": "", "loose/deep/b.html": ""})
    assert project_root("app/demo/a.html") == str(tmp_path / "app")
    assert project_root("loose/deep/b.html") == str(tmp_path)
    write({".git/HEAD": ""})
    monkeypatch.setenv("HOME", str(tmp_path))
    assert project_root("loose/deep/b.html") == str(tmp_path / "loose/deep")


def test_one_line_says_how_to_get_what_is_missing(monkeypatch):
    with pytest.raises(NoBrowser, match="`nowhere` is not a program"):
        find_browser("nowhere")
    with Browser("false") as browser, pytest.raises(NoBrowser, match="does not start as Chromium"):
        browser.version()
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("sys.path", [])
    monkeypatch.delitem(sys.modules, "playwright")
    with pytest.raises(NoBrowser, match=r"^.*shadertool\[browser\].*apt install chromium.*$"):
        find_browser()


def test_each_control_is_used_and_the_same_steps_are_done_again(worker):
    markup = """<button id="more"></button><input type="checkbox"><input type="range">
    <select><option>a<option>b<option>c</select><div id="host"></div>"""
    script = """const say = console.error; draw();
    more.onclick = () => setTimeout(() => {
      host.attachShadow({mode: "open"}).innerHTML = "<b onclick='say(`late`)'></b>";
    }, 3000);
    onchange = ({target}) =>
      say(target.type === "checkbox" ? `${target.checked}` : target.type + target.value.at(0));
    const down = {};
    onkeydown = (e) => (down[e.keyCode] = 1); onkeyup = (e) => (down[e.keyCode] = 0);
    (function frame() { if (down[87] && !down[90]) say("held"); requestAnimationFrame(frame); })();
    const keys = {}; if (keys[87]) say("never");
    onresize = () => say("resized");"""
    run = run_page(worker, page(script).replace("<script>", markup + "<script>"))
    said = {"late", "true", "false", "range3", "held", "resized"}
    assert {each.message for each in run.problems} == said | {f"select-one{e}" for e in "abc"}
    again = worker.run("index.html", ".", steps=run.steps)
    assert [(e.message, e.step) for e in again.problems] == [
        (e.message, e.step) for e in run.problems
    ]
    (own,) = (each for each in run.coverage if "attachShadow" in each.text)
    assert [own.has_run(own.text.index(f'say("{e}')) for e in ("held", "never")] == [True, False]


def test_a_button_is_pressed_for_as_long_as_it_brings_new_shaders(worker):
    script = """let count = 0; draw(); view.onclick = () => {
      const shader = gl.createShader(gl.VERTEX_SHADER);
      gl.shaderSource(shader, `void main() {} // ${Math.min(++count, 4)}`);
      gl.compileShader(shader);
    };"""
    run = run_page(worker, page(script))
    # The drag brings the first shader, and the last click brings none.
    assert [each.action for each in run.steps].count("click") == 4


def test_a_copy_on_a_2d_canvas_is_a_proof(worker):
    script = """const copy = document.body.appendChild(document.createElement("canvas"));
    draw(); copy.getContext("2d").drawImage(view, 0, 0); gl.clear(gl.COLOR_BUFFER_BIT);"""
    run = run_page(worker, page(script))
    assert compare(run, run).verdict == "same"


def test_a_page_that_is_saved_or_shown_later_runs_in_a_frame(worker):
    markup = '<button id="save"></button><p><button></button><button></button></p>'
    script = """const text = (word) => `<script>console.error("${word}")<\\/script>`;
    save.onclick = () => Object.assign(document.createElement("a"), {
      href: "data:text/plain," + encodeURIComponent(text("saved")), download: "a.html"}).click();
    document.querySelector("p").lastChild.onclick = async () => {
      const frame = document.body.appendChild(document.createElement("iframe"));
      await fetch("index.html"); frame.srcdoc = text("shown");
    };"""
    run = run_page(worker, page(script).replace("<script>", markup + "<script>", 1))
    assert ([each.message for each in run.problems], run.untried) == (["saved", "shown"], [])


def test_a_repeated_step_moves_the_clock_as_far_as_the_first_time(worker):
    script = """view.onwheel = () => setTimeout(() => {}, 700);
    (function frame(time) { draw(time / 9000 || 0); requestAnimationFrame(frame); })();"""
    run = run_page(worker, page(script))
    other = {"index.html": page(script.replace("700", "1500")).encode()}
    assert worker.verify(run, ".", other).verdict == "same"
