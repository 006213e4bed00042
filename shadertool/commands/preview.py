"""A page on this machine that shows the latest picture of `render --watch`."""

import json
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from shadertool.support.templating import templates

_LOOPBACK = "127.0.0.1"


class Preview:
    """It serves only what it is shown, and no file."""

    def __init__(self, title: str) -> None:
        page = templates().render("preview.html", title=title).encode("utf-8", "replace")
        self._replies = {"/": ("text/html; charset=utf-8", page)}
        self._pictures = 0
        self.show(None, "", "")
        self._server = ThreadingHTTPServer((_LOOPBACK, 0), self._handler())
        self.address = f"http://{_LOOPBACK}:{self._server.server_port}/"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def show(self, picture: bytes | None, form: str, messages: str) -> None:
        """With no picture, the last good one stays."""
        if picture is not None:
            self._replies["/picture"] = f"image/{form.lower()}", picture
            self._pictures += 1
        state = {"pictures": self._pictures, "isStale": picture is None, "messages": messages}
        self._replies["/state"] = "application/json", json.dumps(state).encode()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _handler(self) -> type[BaseHTTPRequestHandler]:
        replies = self._replies

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                # Another site could point a name of its own at this address, and read the reply.
                if self.headers.get("Host", "").rpartition(":")[0] not in (_LOOPBACK, "localhost"):
                    self.send_error(HTTPStatus.FORBIDDEN)
                elif (reply := replies.get(self.path.partition("?")[0])) is None:
                    self.send_error(HTTPStatus.NOT_FOUND)
                else:
                    self.send_response(HTTPStatus.OK)
                    self.send_header("Content-Type", reply[0])
                    self.send_header("Content-Length", str(len(reply[1])))
                    self.send_header("Cache-Control", "no-store")
                    self.end_headers()
                    self.wfile.write(reply[1])

            def log_message(self, format: str, *args: Any) -> None:
                """The terminal is for the diagnostics."""

        return Handler
