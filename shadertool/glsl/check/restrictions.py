"""What WebGL 1 forbids on top of the language: Appendix A on loops and indices, mixed outputs."""

from typing import NamedTuple

from shadertool.glsl import nodes as n
from shadertool.glsl.check.constants import fold
from shadertool.glsl.check.context import Checker
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.types import ERROR, FLOAT, INT
from shadertool.glsl.nodes import UserFunction, Variable

_FORM = "WebGL 1 only has loops like `for (int i = 0; i < 10; i++)`"
_EARLY_EXIT = "loop to a constant maximum, and leave early with `if (...) break;`"
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_STEPS = ("++", "--", "+=", "-=")


def check(c: Checker) -> None:
    counters = set() if Feature.GENERAL_LOOPS in c.features else _check_loops(c)
    if Feature.DYNAMIC_INDEXING not in c.features:
        for index in c.model.indexes.values():
            _check_index(c, index, counters)
    _check_outputs(c)


def _check_loops(c: Checker) -> set[Variable]:
    """Returns their counters."""
    by_token = {variable.at: variable for variable in c.model.variables} if c.model.loops else {}
    counters: set[Variable] = set()
    for loop in c.model.loops:
        declarators = loop.start.declarators if isinstance(loop.start, n.Declaration) else []
        counters.update(by_token[declarator.at] for declarator in declarators)
        if loop.keyword != "for":
            message = f"WebGL 1 has no `{loop.keyword}` loops"
            _refuse_loop(c, message, loop.first, hint=f"use `for`: {_EARLY_EXIT}")
        elif len(declarators) == 1 and declarators[0].initializer:
            _check_loop(c, loop, by_token[declarators[0].at], declarators[0].initializer)
        elif not _has_unknown_part(c, loop):
            message = "a loop must declare exactly one counter, with a starting value"
            _refuse_loop(c, message, loop.first, hint=_FORM)
        if not declarators:
            # The loop is the error; an index that uses its counter is not another one.
            counters.update(
                filter(None, map(c.model.variable_at, range(loop.first, loop.body.first)))
            )
    return counters


def _check_outputs(c: Checker) -> None:
    colour, data = map(c.model.builtins.get, ("gl_FragColor", "gl_FragData"))
    declared = [each for each in c.model.stored_as("output") if each.writes] if c.is_desktop else []
    if declared and (built_in := colour or data) and c.is_stage("fragment"):
        message = f"a shader cannot use both `{built_in.name}` and an output of its own"
        related = c.place(declared[0].at, "the other one")
        c.report("mixed-outputs", message, built_in.uses[0], related=related)
    elif colour and data and Feature.OLDER_BUILTINS in c.features:
        first, second = sorted((colour.uses[0], data.uses[0]))
        message = "a shader cannot use both `gl_FragColor` and `gl_FragData`"
        hint = "write `gl_FragData[0]` in place of `gl_FragColor`"
        c.report(
            "mixed-outputs", message, second, hint=hint, related=c.place(first, "the other one")
        )


def _refuse_loop(c: Checker, message: str, at: int, hint: str) -> None:
    c.report("loop-form", message, at, hint=hint, cause=Feature.GENERAL_LOOPS)


def _has_unknown_part(c: Checker, loop: n.Loop) -> bool:
    if isinstance(loop.start, n.ExpressionStatement) and type(loop.start.expression) is n.Hole:
        return True
    header = range(loop.first, loop.body.first)
    return any(use in header for unknown in c.unknown.values() for use in unknown.uses)


class _Breach(NamedTuple):
    message: str
    node: n.Expression | None = None  # None if it is about the whole loop
    hint: str = _FORM


def _check_loop(c: Checker, loop: n.Loop, counter: Variable, start: n.Expression) -> None:
    test = n.ungrouped(loop.condition) if isinstance(loop.condition, n.Expression) else None
    step = n.ungrouped(loop.step) if loop.step else None
    if counter.type is ERROR or (test and test.type is ERROR):
        return
    breach = (
        _bad_start(c, counter, start) or _bad_test(c, counter, test) or _bad_step(c, counter, step)
    )
    if breach and breach.node:
        cause = Feature.GENERAL_LOOPS
        c.report_on("loop-form", breach.message, breach.node, breach.hint, cause=cause)
    elif breach:
        _refuse_loop(c, breach.message, loop.first, hint=breach.hint)
    elif changes := [write.at for write in counter.writes if write.at >= loop.body.first]:
        message = f"the loop's counter `{counter.name}` cannot be changed inside the loop"
        _refuse_loop(c, message, changes[0], hint="change a copy of it")


def _bad_start(c: Checker, counter: Variable, start: n.Expression) -> _Breach | None:
    if counter.type not in (INT, FLOAT) or counter.storage == "const":
        return _Breach("a loop's counter must be an int or float variable")
    if fold(c.model, start) is None:
        hint = "start at 0, and add the offset inside"
        return _Breach("a loop must start at a constant", start, hint)
    return None


def _bad_test(c: Checker, counter: Variable, test: n.Expression | None) -> _Breach | None:
    if not (
        isinstance(test, n.Binary)
        and test.operator in _COMPARISONS
        and _is_counter(c, counter, test.left)
    ):
        message = f"the condition must compare `{counter.name}` with a constant, in that order"
        return _Breach(message, test)
    if fold(c.model, test.right) is None:
        message = f"a loop's limit must be a constant, and `{c.code(test.right)}` is not"
        return _Breach(message, test.right, _EARLY_EXIT)
    return None


def _bad_step(c: Checker, counter: Variable, step: n.Expression | None) -> _Breach | None:
    if not (step and step.operator in _STEPS and _is_counter(c, counter, n.operands(step)[0])):
        name = counter.name
        forms = f"`{name}++`, `{name}--`, `{name} += ...` or `{name} -= ...`"
        return _Breach(f"the step must be {forms}", step)
    if isinstance(step, n.Assign) and fold(c.model, step.right) is None:
        return _Breach("a loop's step must be a constant", step.right)
    return None


def _is_counter(c: Checker, counter: Variable, node: n.Expression) -> bool:
    node = n.ungrouped(node)
    return node.variable is counter or node.type is ERROR


def _check_index(c: Checker, node: n.Index, counters: set[Variable]) -> None:
    if isinstance(node.index, n.Literal):
        return
    base = n.ungrouped(node.base).variable
    in_vertex = c.model.stage == "vertex" or not c.outside.stage_known
    if in_vertex and base and base.storage == "uniform" and base.type.item.base != "sampler":
        return
    for part in n.subexpressions(node.index):
        variable = part.variable
        if isinstance(part.callee, UserFunction) or (
            variable
            and variable.storage != "const"
            and variable not in counters
            and variable.type is not ERROR
        ):
            message = (
                f"an index here can only use constants and loop counters, not `{c.code(part)}`"
            )
            hint = "loop over every element, and pick the one you want with `if (i == wanted)`"
            c.report_on("index-form", message, part, hint, cause=Feature.DYNAMIC_INDEXING)
            return
