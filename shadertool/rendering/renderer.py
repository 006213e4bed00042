"""Draws in a worker process, so that a hang or a crash in the driver costs one picture."""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from shadertool.errors import ShadertoolError
from shadertool.rendering import worker
from shadertool.rendering.drawing import Crashed, Drawing, Frame, NoRenderer, Stuck
from shadertool.resources import PACKAGE
from shadertool.support import extras

_START_SECONDS = 60
# Mesa's own switches for what browsers do. Owing nothing to our port, they can check it.
_LIKE_A_BROWSER = (
    "glsl_zero_init",
    "allow_glsl_relaxed_es",
    "allow_glsl_extension_directive_midshader",
)


class _Worker:
    """A worker process, spoken to through its standard streams, which every system has."""

    def __init__(self, switches: dict[str, str]) -> None:
        search_path = os.pathsep.join([*filter(None, sys.path), os.path.dirname(PACKAGE)])
        self.folder = os.getcwd()
        self.renderer_name = ""  # empty until it has answered
        self._process = subprocess.Popen(
            [sys.executable or "", "-P", "-m", worker.__name__],
            env=os.environ | switches | {"PYTHONPATH": search_path, "OPENBLAS_NUM_THREADS": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert self._process.stdin and self._process.stdout
        self._requests: IO[bytes] = self._process.stdin
        self._replies: IO[bytes] = self._process.stdout

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def wait_until_ready(self) -> None:
        with self._time_limit(_START_SECONDS):
            for line in self._replies:
                if line.endswith(worker.GREETING):
                    break
        self.renderer_name = self.receive(_START_SECONDS)

    def send(self, drawing: Drawing) -> None:
        with self._time_limit(_START_SECONDS):
            worker.send(self._requests, drawing)

    def receive(self, seconds: float) -> Any:
        with self._time_limit(seconds):
            reply = pickle.load(self._replies)
        if isinstance(reply, ShadertoolError):
            raise reply
        return reply

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._replies.close()
        with suppress(OSError):  # half a request may be left in the buffer
            self._requests.close()

    @contextmanager
    def _time_limit(self, seconds: float) -> Iterator[None]:
        """Raises Stuck, with the worker ended, if it dies or keeps the body waiting too long."""
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            self._process.kill()  # ends the wait: Windows cannot poll a pipe

        timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), expire)
        timer.daemon = True
        timer.start()
        has_died = False
        try:
            yield
        except (EOFError, OSError, pickle.UnpicklingError):
            has_died = True
        except BaseException:
            self.close()  # or the next request would get this one's reply
            raise
        finally:
            timer.cancel()
            timer.join()
        if expired.is_set():
            self.close()
            raise Stuck(f"it took longer than the limit of {seconds:g} s to draw")
        if has_died:
            self.close()
            raise Crashed("the driver crashed while drawing it")


class Renderer:
    def __init__(self, like_a_browser: bool, optimises: bool = True, api: str = "opengl") -> None:
        self._switches = dict.fromkeys(_LIKE_A_BROWSER if like_a_browser else (), "true")
        self._switches[worker.API] = api
        if not optimises:  # the same arithmetic, compiled sooner and run more slowly
            self._switches["GALLIVM_PERF"] = "nopt"
        self._worker: _Worker | None = None
        self._absence = ""  # why nothing can be drawn here, once that is known
        atexit.register(self.close)

    def start(self) -> None:
        """Lets the worker get ready while the caller does. A failure shows when it is needed."""
        if self._worker and (self._worker.folder != os.getcwd() or not self._worker.is_running):
            self.close()
        if self._worker is None and not self._absence:
            try:
                self._worker = _Worker(self._switches)
            except OSError as error:
                self._absence = f"the process that draws could not be started ({error})"

    @property
    def name(self) -> str:
        return self._ready_worker().renderer_name

    def draw(self, drawing: Drawing) -> list[Frame]:
        """The kept frames of each of the drawing's cases: one, unless the case asks for more."""
        return list(self.frames(drawing))

    def frames(self, drawing: Drawing) -> Generator[Frame, None, None]:
        """As `draw`, one at a time. Nothing else can be drawn until the last one is taken."""
        ready = self._ready_worker()
        ready.send(drawing)
        waiting = [case.scene.timeout for case in drawing.cases for _ in case.kept_frames]
        for seconds in waiting:
            frame = None
            while frame is None:  # the worker says that it has finished some more passes
                frame = ready.receive(seconds)
            try:
                yield worker.upside_down(frame)
            except GeneratorExit:
                self.close()  # or the next drawing would get the rest of these
                raise

    def close(self) -> None:
        if self._worker:
            self._worker.close()
            self._worker = None

    def _ready_worker(self) -> _Worker:
        self.start()
        if self._worker and not self._worker.renderer_name:
            try:
                self._worker.wait_until_ready()
            except NoRenderer as error:
                self._absence = str(error)
            except Stuck:
                self._absence = "the process that draws crashed or hung as it started"
        if self._absence or self._worker is None:
            self.close()
            raise NoRenderer(self._absence)
        return self._worker


_RENDERERS: dict[tuple[int, bool, bool, str], Renderer] = {}


def renderer(like_a_browser: bool = True, optimises: bool = True, api: str = "opengl") -> Renderer:
    """Each process has its own: a forked one must not talk to its parent's worker."""
    key = os.getpid(), like_a_browser, optimises, api
    if key not in _RENDERERS:
        _RENDERERS[key] = Renderer(like_a_browser, optimises, api)
    return _RENDERERS[key]


def webgpu_renderer(optimises: bool = True) -> Renderer:
    """Raises NoRenderer without the extra that it needs."""
    if not extras.provide("webgpu", "wgpu"):
        raise NoRenderer(f"to draw WGSL, {extras.how_to_add('webgpu')}")
    return renderer(like_a_browser=False, optimises=optimises, api="webgpu")
