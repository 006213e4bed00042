"""Checks one parsed shader against the language and WebGL's additions to it."""

from shadertool.lang.types import Stage
from shadertool.semantics import functions, restrictions, statements, unknown
from shadertool.semantics.context import Context, Outside
from shadertool.semantics.model import GLOBAL, Model
from shadertool.syntax.nodes import Statement
from shadertool.syntax.stream import Stream


def check(stream: Stream, tree: list[Statement], stage: Stage, outside: Outside) -> Model:
    """Faults go to the stream's diagnostics."""
    model = Model(stream, tree, stage)
    c = Context(model, outside)
    for statement in tree:
        if statement.first >= stream.prelude_length:
            c.depth = GLOBAL
        statements.check(c, statement)
    model.globals = c.visible
    unknown.report_all(c)
    functions.check_call_graph(c)
    restrictions.check(c)
    return model
