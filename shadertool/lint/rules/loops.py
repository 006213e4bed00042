"""`for` loops whose header already shows that they do not do what was meant."""

from operator import eq, ge, gt, le, lt, ne

from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import GLOBAL
from shadertool.glsl.nodes import UserFunction
from shadertool.lint.context import LintContext
from shadertool.lint.registry import lint
from shadertool.lint.values.counting import MIRRORED, Count

_COMPARISONS = {"<": lt, "<=": le, ">": gt, ">=": ge, "==": eq, "!=": ne}


def _first_test(context: LintContext, count: Count) -> bool | None:
    start, limit = context.constant(count.start), context.constant(count.limit)
    if not (start and limit):
        return None
    return bool(_COMPARISONS[count.operator](start, limit))


def _step(context: LintContext, count: Count) -> float | None:
    stride = context.constant(count.stride) if count.stride else (1,)
    return count.sign * stride[0] if count.step and stride else None


@lint("loop")
def loop_never_runs(context: LintContext, loop: n.Loop) -> None:
    """The test of a loop is false from the start.

    Usually `<` and `>` are mixed up. A limit that is a named constant or a macro may be a setting
    that is turned off, so that is reported only if the test also points the wrong way.

    Bad:
        void main() {
            gl_FragColor = vec4(0.0);
            for (int i = 0; i > 4; i++) gl_FragColor += 0.25;
        }
    Good:
        void main() {
            gl_FragColor = vec4(0.0);
            for (int i = 0; i < 4; i++) gl_FragColor += 0.25;
        }
    """
    if loop.keyword == "while":
        _check_while(context, loop)
    count = context.counts[loop]
    if not count or _first_test(context, count) is not False:
        return
    step = _step(context, count) or 0
    is_backwards = (step > 0 and ">" in count.operator) or (step < 0 and "<" in count.operator)
    first, last = n.first_token(count.start), n.last_token(count.test)
    is_setting = any(
        at in context.stream.sites or context.model.variable_at(at) not in (None, count.counter)
        for at in range(first, last + 1)
    )
    if is_setting and not is_backwards and count.operator != "==":
        return
    start = context.code(count.start)
    message = (
        f"this loop never runs: `{count.counter.name}` starts at {start}, where its test is false"
    )
    hint, fix = "check its start and its limit", []
    if is_backwards:
        meant = MIRRORED[count.test.operator]
        hint, fix = f"test with `{meant}`", [context.edits.replace(count.test.at, meant)]
    context.report(count.test, message, hint, fix)


def _check_while(context: LintContext, loop: n.Loop) -> None:
    from shadertool.lint.values.first_round import is_never_entered

    test, region = loop.condition, context.region_map.region_at(loop.first)
    if not (isinstance(test, n.Binary) and isinstance(test.right, n.Literal) and region):
        return
    counter = test.left.variable
    start = counter.declarator.initializer if counter and counter.declarator else None
    if not isinstance(start, n.Literal) or not context.stream.sites.keys().isdisjoint(
        (start.at, test.right.at)
    ):
        return
    if counter and counter.writes and is_never_entered(context.model, context.region_map, region):
        message = f"this loop never runs: its test is false for the first `{counter.name}`"
        context.report(test, message, "check its start and its limit")


@lint("loop")
def loop_never_ends(context: LintContext, loop: n.Loop) -> None:
    """The counter of a loop moves away from its limit, steps over it, or does not move.

    Unless a `break` saves it, the shader hangs until the browser resets the graphics card. Some
    drivers refuse to compile it.

    Bad:
        void main() {
            gl_FragColor = vec4(0.0);
            for (int i = 0; i < 4; i--) gl_FragColor += 0.25;
        }
    Good:
        void main() {
            gl_FragColor = vec4(0.0);
            for (int i = 0; i < 4; i++) gl_FragColor += 0.25;
        }
    """
    count = context.counts[loop]
    if not count:
        return
    step = _step(context, count)
    is_towards = bool(step) and count.operator[0] == ("<" if (step or 0) > 0 else ">")
    if is_towards and count.counter.type.base != "uint":
        return
    if (step is None and count.changes) or _first_test(context, count) is False:
        return
    if _limit_moves(context, count, loop):
        return
    jumps = context.region_map.jumps_in(loop.first, loop.last)
    has_exit = any(each.keyword != "continue" for each in jumps)
    name, where = count.counter.name, count.step or count.test
    if not step:
        # WebGL 1 has no `while`, and a step of 0 with a `break` is a way to write one.
        if not has_exit or (loop.step and not count.step):
            context.report(where, f"`{name}` never changes, so this loop never gets to its limit")
    elif count.operator in ("!=", "=="):
        if count.operator == "!=" and not has_exit and _misses_limit(context, count, step):
            message = f"`{name}` is never exactly at its limit, so this loop never ends"
            context.report(where, message, "test with `<` or `>`")
    elif not is_towards:
        _check_direction(context, count, step, has_exit)
    elif count.operator == ">=" and context.constant(count.limit) == (0,) and not has_exit:
        message = f"`{name}` is unsigned, so it is never below 0"
        context.report(where, message, "count with an `int`")


def _misses_limit(context: LintContext, count: Count, step: float) -> bool:
    start, limit = context.constant(count.start), context.constant(count.limit)
    rounds = (limit[0] - start[0]) / step if start and limit else 0
    return rounds < 0 or 1e-6 < rounds % 1 < 1 - 1e-6


def _check_direction(context: LintContext, count: Count, step: float, has_exit: bool) -> None:
    assert count.step
    start, limit = context.constant(count.start), context.constant(count.limit)
    if has_exit and step > 0 and start and limit and start[0] - limit[0] <= 1:
        return  # as in `i = 0; i >= 0; i++`, another way to write a `while`
    message = f"`{count.counter.name}` counts {'up' if step > 0 else 'down'}, away from its limit"
    operator = count.step.operator
    meant = operator.translate(str.maketrans("+-", "-+"))
    if meant == operator:
        context.report(count.step, message, "count the other way")
    else:
        fix = [context.edits.replace(count.step.at, meant)]
        context.report(count.step, message, f"count with `{meant}`", fix)


def _limit_moves(context: LintContext, count: Count, loop: n.Loop) -> bool:
    """Whether something other than the header may bring the counter and its limit together."""
    if count.counter.depth <= GLOBAL:
        return True
    for node in n.subexpressions(count.limit):
        variable = node.variable
        if isinstance(node.callee, UserFunction):
            return True
        if variable and any(
            variable.depth <= GLOBAL or loop.first < w.at <= loop.last for w in variable.writes
        ):
            return True
    return False
