"""The storage buffer through which an instrumented program hands values back.

A trace's tape has rows of four words. The first two rows are a header, whose words are named below.
The third takes the writes of invocations that are not traced. Then each traced invocation has its
rows, of which the first says how many there are. `debugging/tape_writing.py` is the other side.
"""

import math
from collections.abc import Callable
from contextlib import ExitStack

import numpy as np

from shadertool.errors import RenderError
from shadertool.rendering.drawing import Inspection, NotReplayed, Words
from shadertool.rendering.opengl import OpenGL
from shadertool.rendering.scene import Rectangle

_COUNT, _LONGEST, _ROOM, _REPLAYED = range(4)
_TRACED, _HEADER_WORDS = 4, 12
_MOST_ROWS = 4_000_000
_MOST_REPLAYS = 64  # draws for one fragment


class Tape:
    def __init__(self, gl: OpenGL, words: Words, resources: ExitStack) -> None:
        self._gl, self._buffer = gl, gl.context.buffer(words)
        resources.callback(self._buffer.release)

    def bind(self) -> None:
        self._buffer.bind_to_storage_buffer(0)

    def read(self) -> Words:
        self._gl.context.memory_barrier()
        self._gl.context.finish()
        return np.frombuffer(self._buffer.read(), np.uint32)


def recorded_traces(
    gl: OpenGL, inspection: Inspection, draw: Callable[[Rectangle | None], None]
) -> Words:
    """The rows of each invocation. `draw` takes an area, or None for the inspected one."""

    def drawn(words: Words, area: Rectangle | None = None) -> Words:
        with ExitStack() as resources:
            tape = Tape(gl, words, resources)
            tape.bind()
            draw(area)
            return tape.read().copy()

    header = np.zeros(_HEADER_WORDS, np.uint32)
    header[_TRACED:][: len(inspection.traced)] = np.array(inspection.traced).astype(np.uint32)
    count, length = map(int, drawn(header)[[_COUNT, _LONGEST]])  # with no room, it only measures
    if count * length > _MOST_ROWS:
        raise RenderError(f"the trace is longer than the limit of {_MOST_ROWS:,} steps")
    if inspection.most_replayed and count * length > inspection.most_replayed:
        raise NotReplayed("the trace is too long")
    header[_ROOM] = length
    words = drawn(np.pad(header, (0, count * length * 4)))
    for number in range(count if inspection.most_replayed else 0):
        rows = int(words[_HEADER_WORDS + number * length * 4])
        words[[_COUNT, _LONGEST, _REPLAYED]] = 0, 0, number + 1
        for _ in range(_MOST_REPLAYS):
            reach = max(math.isqrt(rows - int(words[_COUNT])) // 2 + 2, 4)
            x, y = inspection.traced[:2]
            words = drawn(words, (x - reach, y - reach, 2 * reach, 2 * reach))
            if words[_COUNT] >= rows:
                break
        if words[_COUNT] < rows or words[_LONGEST]:
            raise NotReplayed("too few pixels are drawn, or they take another path")
    if inspection.most_replayed:
        drawn(header)  # which leaves the pixel's own colour there
    return words[_HEADER_WORDS:].reshape(count, length, 4)
