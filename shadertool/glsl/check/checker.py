"""Checks one parsed shader against the language and WebGL's additions to it."""

from shadertool.glsl.check import (
    functions,
    newer_restrictions,
    restrictions,
    stage_variables,
    statements,
    unknown,
)
from shadertool.glsl.check.context import Checker, CheckOptions
from shadertool.glsl.check.model import GLOBAL, Model
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.types import Stage
from shadertool.glsl.nodes import Statement
from shadertool.glsl.preprocess.stream import Stream


def check(stream: Stream, tree: list[Statement], stage: Stage, outside: CheckOptions) -> Model:
    """Errors go to the stream's diagnostics."""
    model = Model(stream, tree, stage)
    c = Checker(model, outside)
    for statement in tree:
        if statement.first >= stream.prelude_length:
            c.depth = GLOBAL
        statements.check(c, statement)
    model.globals = c.visible
    unknown.report_all(c)
    functions.check_call_graph(c)
    restrictions.check(c)
    stage_variables.check_outputs(c)
    if Feature.GENERAL_LOOPS in c.features:
        newer_restrictions.check(c)
    return model
