"""A page on this machine that shows, plays and traces the shader of `render --watch`."""

import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import msgspec

from shadertool.commands.playback import Playback, PreviewRequest
from shadertool.errors import ShadertoolError
from shadertool.rendering import pictures
from shadertool.report import traces
from shadertool.support.templating import templates

_LOOPBACK = "127.0.0.1"
_TEXT, _JSON = "text/plain; charset=utf-8", "application/json"
_LONGEST_REQUEST = 1024 * 1024


class Preview:
    """It serves only what it is shown, and no file. Whoever draws has to hold `drawing`."""

    def __init__(self, title: str) -> None:
        page = templates().render("preview.html", title=title).encode("utf-8", "replace")
        self.drawing = threading.Lock()
        self._replies = {"/": ("text/html; charset=utf-8", page)}
        self._pictures = 0
        self._playback: Playback | None = None
        self.tell("")
        self._server = ThreadingHTTPServer((_LOOPBACK, 0), self._handler())
        self.address = f"http://{_LOOPBACK}:{self._server.server_port}/"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def show(self, picture: bytes, form: str, playback: Playback | None) -> None:
        """A contact sheet has no playback."""
        if self._playback:
            self._playback.close()
        self._replies["/picture"] = f"image/{form.lower()}", picture
        self._pictures, self._playback = self._pictures + 1, playback

    def tell(self, messages: str, is_stale: bool = True) -> None:
        """If it is stale, the last good picture stays."""
        state = {
            "pictures": self._pictures,
            "isStale": is_stale,
            "messages": messages.encode("utf-8", "replace").decode(),
            "controls": self._playback and self._playback.controls,
        }
        self._replies["/state"] = _JSON, msgspec.json.encode(state)

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, path: str, body: bytes) -> tuple[str, bytes] | None:
        request = msgspec.json.decode(body, type=PreviewRequest)
        with self.drawing:
            if self._playback and path == "/frame":
                return "image/png", pictures.png(self._playback.picture(request))
            if self._playback and path == "/trace":
                outcome = self._playback.trace(request)
                lines = [traces.as_text(outcome), *outcome.notes]
                return _TEXT, "\n".join(lines).encode("utf-8", "replace")
        return None

    def _handler(self) -> type[BaseHTTPRequestHandler]:
        replies, answer = self._replies, self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                if self._is_for_us():
                    self._send(replies.get(self.path.partition("?")[0]))

            def do_POST(self) -> None:
                length = self.headers.get("Content-Length", "")
                if not self._is_for_us():
                    return
                # Another site's page cannot send this type without asking first.
                if self.headers.get("Content-Type") != _JSON:
                    self.send_error(HTTPStatus.FORBIDDEN)
                elif not length.isdecimal() or int(length) > _LONGEST_REQUEST:
                    self.send_error(HTTPStatus.BAD_REQUEST)
                else:
                    try:
                        self._send(answer(self.path, self.rfile.read(int(length))))
                    except (ShadertoolError, msgspec.DecodeError) as error:
                        text = str(error).encode("utf-8", "replace")
                        self._send((_TEXT, text), HTTPStatus.UNPROCESSABLE_ENTITY)

            def handle(self) -> None:
                with suppress(ConnectionError):  # the page was closed while it waited
                    super().handle()

            def log_message(self, format: str, *args: Any) -> None:
                """The terminal is for the diagnostics."""

            def _is_for_us(self) -> bool:
                # Another site could point a name of its own at this address, and read the reply.
                if self.headers.get("Host", "").rpartition(":")[0] in (_LOOPBACK, "localhost"):
                    return True
                self.send_error(HTTPStatus.FORBIDDEN)
                return False

            def _send(self, reply: tuple[str, bytes] | None, status: int = HTTPStatus.OK) -> None:
                if reply is None:
                    self.send_error(HTTPStatus.NOT_FOUND)
                    return
                self.send_response(status)
                self.send_header("Content-Type", reply[0])
                self.send_header("Content-Length", str(len(reply[1])))
                self.send_header("Cache-Control", "no-store")
                self.end_headers()
                self.wfile.write(reply[1])

        return Handler
