"""The worker process: it draws what it is sent, until its parent goes away.

Requests and replies are pickles on its standard input and output. The first reply is the
renderer's name; after that come a drawing's frames, or an error that ends it. A None in between
says that a scene of many passes or steps is getting on.
"""

import os
import pickle
import signal
import sys
from contextlib import suppress
from typing import IO, TYPE_CHECKING

from shadertool.errors import RenderError, ShadertoolError
from shadertool.rendering.drawing import Frame, NoRenderer

if TYPE_CHECKING:
    from shadertool.rendering.painter import Painter
    from shadertool.rendering.webgpu.painter import ModulePainter

API = "SHADERTOOL_WORKER_API"  # the variable that says `opengl` or `webgpu`
# What comes before this line is not ours: a site's start-up code may print.
GREETING = b"shadertool worker\n"


def send(stream: IO[bytes], message: object) -> None:
    pickle.dump(message, stream, pickle.HIGHEST_PROTOCOL)
    stream.flush()


def upside_down(frame: Frame) -> Frame:
    """A frame is sent with its rows as the driver stored them, since pickle then copies nothing."""
    return frame._replace(planes=frame.planes[:, ::-1])


def _painter() -> "Painter | ModulePainter":
    if os.environ.get(API) == "webgpu":
        from shadertool.rendering.webgpu.painter import ModulePainter

        return ModulePainter()
    from shadertool.rendering.opengl import OpenGL
    from shadertool.rendering.painter import Painter

    return Painter(OpenGL())


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    replies.write(GREETING)
    try:
        painting = _painter()
    except NoRenderer as error:
        send(replies, error)
        return
    except (ImportError, OSError) as error:
        reason = f"a package that drawing needs cannot be imported ({error})"
        send(replies, NoRenderer(f"{reason}; install shadertool again"))
        return
    send(replies, painting.name)
    while True:
        drawing = pickle.load(requests)
        try:
            for frame in painting.paint(drawing):
                send(replies, frame and upside_down(frame))
        except ShadertoolError as error:
            send(replies, error)
        except Exception as error:  # moderngl raises plain exceptions
            send(replies, RenderError(f"drawing failed: {error}"))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with suppress(EOFError, OSError), open(os.dup(1), "wb") as replies:
        os.dup2(2, 1)  # a driver that prints must not garble the replies
        serve(sys.stdin.buffer, replies)


if __name__ == "__main__":
    main()
