"""The worker process: it draws what it is sent, until its parent goes away."""

import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection

from shadertool.errors import RenderError, ShadertoolError
from shadertool.rendering import painter


def serve(connection: Connection) -> None:
    try:
        gl = painter.open_context()
    except ShadertoolError as error:
        connection.send(error)
        return
    connection.send(painter.renderer_name(gl))
    while True:
        drawing = connection.recv()
        try:
            for frame in painter.paint(gl, drawing):
                connection.send(frame)
        except ShadertoolError as error:
            connection.send(error)
        except Exception as error:  # moderngl raises plain exceptions
            connection.send(RenderError(f"drawing failed: {error}"))


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with suppress(EOFError, OSError):
        serve(Connection(int(sys.argv[1])))
