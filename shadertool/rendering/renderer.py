"""Draws in a worker process, so that a hang or a crash in the driver costs one picture."""

import atexit
import os
import subprocess
import sys
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

from shadertool.errors import ShadertoolError
from shadertool.rendering.drawing import Drawing, Frame, NoRenderer, Stuck
from shadertool.resources import PACKAGE

INSTALL_HINT = "install it with `apt install libegl1 libgl1 libgl1-mesa-dri`"
_START_SECONDS = 60
# Mesa's own switches for what browsers do. Owing nothing to our port, they can check it.
_LIKE_A_BROWSER = (
    "glsl_zero_init",
    "allow_glsl_relaxed_es",
    "allow_glsl_extension_directive_midshader",
)


class Renderer:
    def __init__(self, like_a_browser: bool) -> None:
        self._switches = dict.fromkeys(_LIKE_A_BROWSER if like_a_browser else (), "true")
        self._worker: tuple[subprocess.Popen[bytes], Connection] | None = None
        self._name = self._absence = self._folder = ""
        atexit.register(self.close)

    def start(self) -> Connection:
        """Returns at once, so that the worker can get ready while the caller does."""
        if self._absence:
            raise NoRenderer(self._absence)
        if self._worker and (self._folder != os.getcwd() or self._worker[0].poll() is not None):
            self.close()
        if self._worker is None:
            ours, theirs = Pipe()
            found = [*filter(None, sys.path), os.path.dirname(PACKAGE)]
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker", str(theirs.fileno())],
                env=os.environ
                | self._switches
                | {"PYTHONPATH": os.pathsep.join(found), "OPENBLAS_NUM_THREADS": "1"},
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            theirs.close()
            self._worker, self._name, self._folder = (process, ours), "", os.getcwd()
        return self._worker[1]

    @property
    def name(self) -> str:
        connection = self.start()
        if not self._name:
            try:
                self._name = self._receive(connection, _START_SECONDS)
            except ShadertoolError as error:
                reason = "OpenGL could not be started" if isinstance(error, Stuck) else error
                self._absence = f"{reason}; {INSTALL_HINT}"
                raise NoRenderer(self._absence) from None
        return self._name

    def draw(self, drawing: Drawing) -> list[Frame]:
        """One frame for each of the drawing's cases."""
        self.name  # noqa: B018  (waits until the worker is ready)
        connection = self.start()
        connection.send(drawing)
        return [self._receive(connection, case.scene.timeout) for case in drawing.cases]

    def close(self) -> None:
        if self._worker:
            process, connection = self._worker
            self._worker = None
            connection.close()
            process.kill()
            process.wait()

    def _receive(self, connection: Connection, seconds: float) -> Any:
        try:
            if not connection.poll(min(seconds, 86400)):
                raise Stuck(f"it took longer than the limit of {seconds:g} s to draw")
            reply = connection.recv()
        except (EOFError, OSError):
            self.close()
            raise Stuck("the driver crashed while drawing it") from None
        except BaseException:
            self.close()
            raise
        if isinstance(reply, ShadertoolError):
            raise reply
        return reply


_RENDERERS: dict[tuple[int, bool], Renderer] = {}


def renderer(like_a_browser: bool = True) -> Renderer:
    """Each process has its own: a forked one must not talk to its parent's worker."""
    key = os.getpid(), like_a_browser
    if key not in _RENDERERS:
        _RENDERERS[key] = Renderer(like_a_browser)
    return _RENDERERS[key]
