"""Parses and checks a host's prelude or an included file once, for all shaders that open with it.

An opening is the tokens up to the end of the prelude or of an include. Trees and side tables go by
the numbers of tokens, so they hold for every shader that starts with the same ones.
"""

from __future__ import annotations

from shadertool.glsl.check import checker
from shadertool.glsl.check.context import Context, Outside
from shadertool.glsl.check.copying import copy_progress
from shadertool.glsl.check.model import Model
from shadertool.glsl.dialects.types import Stage
from shadertool.glsl.parse.nodes import Statement
from shadertool.glsl.parse.parser import parse_after
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.preprocess.stream import Stream

_MOST_TOKENS = 100_000  # of all that is kept


class _Opening:
    """It is checked for others only once a second shader has shown that it is shared."""

    def __init__(self, length: int) -> None:
        self.length = length
        self.checked: Context | None = None
        self.owners: list[bool] = []


class _Known(dict[object, _Opening]):
    """Each by the opening that it extends, and by what it adds to that."""

    tokens = 0

    def met_before(self, stream: Stream, stage: Stage, outside: Outside) -> list[_Opening]:
        """The stream's openings that are known, the longest first. The others are noted."""
        if self.tokens > _MOST_TOKENS:
            self.clear()
            self.tokens = 0
        found, start = list[_Opening](), 0
        before: object = stream.dialect, stage, outside.whole, outside.stage_known
        for end in stream.opening_ends:
            if start < end <= _MOST_TOKENS:
                extensions = [each for each in stream.extensions if each[0] < end]
                key = before, stream.prelude_length, *extensions, *stream.texts[start:end]
                if opening := self.get(key):
                    found.insert(0, opening)
                else:
                    self[key] = opening = _Opening(end)
                    self.tokens += end - start
                before, start = opening, end
        return found


_known = _Known()


def check_after_opening(stream: Stream, stage: Stage, outside: Outside) -> Model | None:
    """None if there is nothing to share, or a syntax error; the stream is then as it was."""
    if stream.diagnostics or stream.doubtful_words:
        return None
    openings = _known.met_before(stream, stage, outside)
    if not openings:
        return None
    ready = next((each for each in openings if each.checked), None)
    saved = ready and ready.checked
    done = saved.model.tree if saved else []
    if (rest := parse_after(stream, ready.length if ready else 0)) is None:
        return None
    was_asked = False

    def supplies(name: str) -> bool:
        nonlocal was_asked
        was_asked = True
        return outside.supplies(name)

    c = Context(Model(stream, done + rest, stage), outside._replace(supplies=supplies))
    if ready and saved:
        if ready.owners != _owners(saved, c.model):
            return None
        copy_progress(saved, c, ready.length)
    counts = {statement.last + 1: count for count, statement in enumerate(rest, 1)}
    if longer := next((each for each in openings if each.length in counts), None):
        first, rest = rest[: counts[longer.length]], rest[counts[longer.length] :]
        checker.check_statements(c, first)
        # What had an error, or needed a name from outside, may go otherwise in another shader.
        if not (was_asked or stream.diagnostics or c.unknown or c.model.blocks):
            _keep(longer, c, done + first)
    checker.check_statements(c, rest)
    return checker.finish(c)


def _keep(opening: _Opening, c: Context, tree: list[Statement]) -> None:
    nothing = Stream(Lexed.of_text(""), c.dialect)
    saved = Context(Model(nothing, tree, c.model.stage), Outside())
    copy_progress(c, saved, opening.length)
    opening.owners, opening.checked = _owners(saved, c.model), saved
    _known.tokens += opening.length


def _owners(saved: Context, model: Model) -> list[bool]:
    """Which of the opening's functions the user wrote, since a host's are checked less strictly."""
    return [model.own(each.node.at) for each in saved.model.routines]
