"""`render --watch`, and its page."""

import json
import os
import re
import signal
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from threading import Timer

import pytest

from tests.support import TOOL, fragment, pixels, write

SHADER = fragment("gl_FragColor = vec4(RED, 0, 0, 1);", '#include "lib/red.glsl"')


@contextmanager
def start(*arguments):
    command, environment = [*TOOL, "render", *arguments], os.environ | {"BROWSER": "true"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        limit = Timer(120, process.kill)
        limit.start()
        yield process
        limit.cancel()
        process.kill()


@pytest.fixture
def watcher():
    write({"a.frag": SHADER, "lib/red.glsl": "#define RED 0.2", "a.toml": 'size = "2x2"'})
    with start("a.frag", "-o", "a.png", "--watch", "--open") as process:
        yield process


def until(process, wanted):
    """What it says, up to the end of the first round that has this text."""
    said = ""
    for line in process.stderr:
        said += line
        if line.startswith("Watching") and wanted in said:
            return said
    pytest.fail(f"it ended after: {said}")


def get(port, path, body=None, **headers):
    connection = HTTPConnection("127.0.0.1", port)
    connection.request("POST" if body else "GET", path, body, headers=headers)
    with connection.getresponse() as reply:
        return reply.status, reply.read()


def test_it_redraws_on_every_save_and_keeps_the_last_good_picture(watcher):
    port = int(re.search(r"http://127\.0\.0\.1:(\d+)/", until(watcher, "Wrote"))[1])
    until(watcher, "Wrote")  # once more, now that it also watches the folder of the include
    assert pixels("a.png")[0, 0, 0] == 51

    write({"lib/red.glsl": "#define RED 0.4"})
    until(watcher, "Wrote")
    good = Path("a.png").read_bytes()
    assert (pixels("a.png")[0, 0, 0], get(port, "/picture?2")) == (102, (200, good))

    write({"a.frag": SHADER.replace("RED,", "RAD,")})
    assert "a.frag:4" in until(watcher, "RAD")
    state = json.loads(get(port, "/state")[1])
    assert (state["isStale"], "RAD" in state["messages"]) == (True, True)
    assert Path("a.png").read_bytes() == get(port, "/picture")[1] == good

    write({"a.toml": "size = 3"})
    until(watcher, "`size`")
    assert [get(port, "/")[0], get(port, "/a.frag")[0]] == [200, 404]
    assert get(port, "/picture", Host=f"elsewhere.test:{port}")[0] == 403
    as_json = {"Content-Type": "application/json"}
    assert get(port, "/frame", '{"time": 1}', **as_json)[0] == 200
    assert get(port, "/frame", '{"time": 1}', **{"Content-Type": "text/plain"})[0] == 403
    for bad in ("{", '{"time": 1, "uniforms": {"none": [1]}}', '{"time": 1, "pixel": [9, 9]}'):
        assert get(port, "/trace", bad, **as_json)[0] == 422
    watcher.send_signal(signal.SIGINT)
    assert watcher.wait() == 0
