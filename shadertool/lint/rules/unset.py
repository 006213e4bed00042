"""Values that browsers make zero and native drivers leave to chance."""

from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import GLOBAL
from shadertool.glsl.dialects.dialect import ES_100
from shadertool.glsl.dialects.types import VOID, swizzle_indices
from shadertool.glsl.nodes import UserFunction, Variable, Write
from shadertool.lint.context import LintContext
from shadertool.lint.edits import FileEdit
from shadertool.lint.regions import Region
from shadertool.lint.registry import lint
from shadertool.lint.zeroing import zero_of, zeroed_at_top

_STARTS_UNSET = frozenset(("local", "global", "out", "output"))
_CASES_OF_A_TABLE = 3


@lint()
def read_before_set(context: LintContext) -> None:
    """A variable or an `out` parameter can be read before it has a value.

    WebGL starts it at zero. Native drivers, and some older browsers, start it at whatever the
    last shader left behind. A variable is taken to be set by a table of three or more cases, by
    a search for the nearest, and where it is read under a condition of its own.

    Bad:
        precision highp float;
        void main() {
            float sum;
            for (int i = 0; i < 4; i++) sum += 0.1;
            gl_FragColor = vec4(sum);
        }
    Good:
        precision highp float;
        void main() {
            float sum = 0.0;
            for (int i = 0; i < 4; i++) sum += 0.1;
            gl_FragColor = vec4(sum);
        }
    """
    model = context.model
    if not context.is_whole:
        return
    suspects = [
        each
        for each in (*model.builtins.values(), *model.variables)
        if each.storage in _STARTS_UNSET and not (each.declarator and each.declarator.initializer)
        if _may_be_read_unset(context, each)
    ]
    if not suspects:
        return
    from shadertool.glsl.check.flow import analyse_some

    functions = dict.fromkeys([context.region_map.function_at(each.at) for each in suspects])
    flow = analyse_some(model, suspects, list(filter(None, functions)))
    for variable, at in flow.unset_reads.items():
        if variable in flow.indexed or model.is_varying(variable) or not context.can_run(at):
            continue
        if not variable.is_builtin and not model.own(variable.at):
            continue
        if _may_be_set_when_off(context, variable, at) or _is_set_in_first_round(
            context, variable, at
        ):
            continue
        if _is_likely_set(context, variable, at):
            continue
        hint, fix = _starting_value(context, variable)
        message = f"`{variable.name}` can be read here before it is set"
        cause = variable.name if variable.is_builtin else context.spelling(variable.at)
        context.report(at, message, hint, fix, cause=cause)


def _may_be_read_unset(context: LintContext, variable: Variable) -> bool:
    """A quick look, which spares most shaders the analysis of their flow."""
    if len(variable.uses) == len(variable.writes) and not variable.is_read:
        return False
    if variable.depth <= GLOBAL:
        return not context.model.is_varying(variable) and not _is_left_behind(context, variable)
    if not context.can_run(variable.at):
        return False
    return not _is_set_first(context, variable, variable.writes, variable.uses)


def _is_left_behind(context: LintContext, variable: Variable) -> bool:
    """Whether a global can be read unset only outside a function that sets it.

    `_is_likely_set` would excuse any such read, unless it is an `inout` argument.
    """
    function_at, setters = context.region_map.function_at, set()
    for write in variable.writes:
        if not write.also_reads and context.can_run(write.at):
            setters.add(function_at(write.at))
        elif type(write.cause) is n.Call:
            return False
    if not setters or not all(map(function_at, variable.uses)):
        return False
    if len(setters) > 1:
        return True
    setter = setters.pop()
    assert setter and setter.definition
    inside = range(setter.definition.first, setter.definition.last)
    writes = [each for each in variable.writes if each.at in inside]
    return _is_set_first(
        context, variable, writes, list(filter(inside.__contains__, variable.uses))
    )


def _is_set_first(
    context: LintContext, variable: Variable, writes: list[Write], uses: list[int]
) -> bool:
    """Whether its first mentions in a function set all of it, on every path to the others."""
    is_vector = variable.type.is_vector
    everything = (1 << variable.type.length) - 1 if is_vector else 1  # a bit for each component
    known: dict[int, int] = {}  # those that are set, by the start of a region
    for write, use in zip(writes, uses, strict=False):
        if write.at != use or write.also_reads or write.conditional:
            return False
        region = context.region_map.region_at(use)
        if not region or region.is_whole_loop:
            return False
        if n.variables_in(write.cause).count(variable) > 1:
            return False
        components = known.get(region.first, 0)
        target = n.ungrouped(write.target)
        if target.variable:
            components = everything
        elif is_vector and isinstance(target, n.Member) and target.base.variable:
            for index in swizzle_indices(target.name) or ():
                components |= 1 << index
        known[region.first] = components
        while components == everything:
            if region.first <= uses[0] and uses[-1] <= region.last:
                return True
            owner = region.owner
            if not (type(owner) is n.If and region.parent) or region.first == owner.then.first:
                break
            if known.get(owner.then.first) != everything:
                break
            region = region.parent
            known[region.first] = everything
    return False


def _may_be_set_when_off(context: LintContext, variable: Variable, read: int) -> bool:
    if variable.depth <= GLOBAL:
        return not variable.is_builtin and context.is_switched_off(variable.name)
    return context.is_switched_off_between(variable.name, variable.at, read)


def _is_likely_set(context: LintContext, variable: Variable, read: int) -> bool:
    """Whether the author has seen to it in a way that the flow does not show."""
    write = next((each for each in variable.writes if each.at == read), None)
    if write and isinstance(callee := write.cause.callee, UserFunction):
        passed = [n.first_token(each) for each in n.operands(write.cause)]
        parameter = callee.parameters[passed.index(read)] if read in passed else None
        if parameter and parameter.writes and not parameter.writes[0].also_reads:
            return parameter.writes[0].at == parameter.uses[0]  # an `inout` that is really `out`
    setting = [
        context.region_map.region_at(each.at)
        for each in variable.writes
        if not each.also_reads and (variable.depth <= GLOBAL or n.last_token(each.cause) < read)
    ]
    branches = {each.first: each for each in setting if each and context.can_run(each.first)}
    if not branches:
        return False
    if len(branches) >= _CASES_OF_A_TABLE:
        return True  # a table of cases, which as a rule has every one that can happen
    if any(_keeps_the_best(context, each) for each in branches.values()):
        return True
    here = context.region_map.region_at(read)
    if here and any(each.function is not here.function for each in branches.values()):
        return True  # a function leaves it behind for its callers
    is_field_read = isinstance(context.model.parent_of(context.model.names[read]), n.Member)
    if not variable.type.is_basic and not is_field_read:
        return True  # it is handed on or indexed, and the parts that are unset may never be read
    # As in `if (hit) use(point);`, where `point` was set along with `hit`.
    return any(
        isinstance(each.owner, n.If)
        and not each.holds(variable.at)
        and not any(each.holds(write.at) for write in variable.writes if write.at < read)
        for each in context.region_map.around(read)
    )


def _keeps_the_best(context: LintContext, branch: Region) -> bool:
    """As `if (d < best) { best = d; ... }` does in a loop, where the first round always wins."""
    test = branch.condition
    if not isinstance(test, n.Binary) or test.operator not in ("<", "<=", ">", ">="):
        return False
    if not isinstance(branch.owner, n.If) or not any(
        each.is_whole_loop for each in context.region_map.around(branch.first)
    ):
        return False
    sides = [context.model.variable_at(n.first_token(each)) for each in (test.left, test.right)]
    return any(branch.holds(write.at) for side in sides if side for write in side.writes)


def _is_set_in_first_round(context: LintContext, variable: Variable, read: int) -> bool:
    """Whether a loop sets all of it in its first round, whatever conditions it has."""
    for write in variable.writes:
        if write.conditional or not write.assigns_whole:
            continue
        loops = [each for each in context.region_map.around(write.at) if each.is_whole_loop]
        if not loops or read <= n.last_token(write.cause):
            continue
        if loops[-1].parent and loops[-1].parent.holds(read):
            from shadertool.lint.values.first_round import is_reached_at_once

            if is_reached_at_once(context.model, context.region_map, write.at, loops[-1]):
                return True
    return False


def _starting_value(context: LintContext, variable: Variable) -> tuple[str, list[FileEdit | None]]:
    zero = zero_of(variable.type)
    if variable.storage == "out" and not _is_called_by_host(context, variable):
        return "set it first, or make it `inout` to get the caller's value", _set_first(
            context, variable
        )
    if variable.storage in ("out", "output"):
        return "give it a starting value", _set_first(context, variable)
    if not zero:
        return "give it a starting value", []
    return f"start it at {zero}", context.edits.wrap(variable.at, "", f" = {zero}")


def _is_called_by_host(context: LintContext, parameter: Variable) -> bool:
    function = context.region_map.function_at(parameter.at)
    return bool(function and not all(map(context.model.own, function.uses)))


def _set_first(context: LintContext, variable: Variable) -> list[FileEdit | None]:
    function = context.region_map.function_at(variable.at) if variable.storage == "out" else None
    return zeroed_at_top(context, function or context.model.main, variable)


@lint("function")
def missing_return(context: LintContext, function: UserFunction) -> None:
    """A function can reach its end without returning a value.

    What the caller then gets differs from one driver to the next. A function that ends in a table
    of three or more cases is taken to cover them all.

    Bad:
        precision highp float;
        float side(float x) { if (x > 9.0) return 1.0; }
        void main() { gl_FragColor = vec4(side(gl_FragCoord.x)); }
    Good:
        precision highp float;
        float side(float x) { if (x > 9.0) return 1.0; return 0.0; }
        void main() { gl_FragColor = vec4(side(gl_FragCoord.x)); }
    """
    body = function.definition.body if function.definition else None
    if not (body and body.statements and context.is_whole) or function.result is VOID:
        return
    if type(body.statements[-1]) is n.Jump or not context.can_run(body.first):
        return
    from shadertool.glsl.check.flow import analyse_some

    if analyse_some(context.model, [], [function]).without_return and not _is_table(context, body):
        message = f"`{function.name}` can get here without returning a value"
        hint, fix = "end it with a `return`", []
        if zero := zero_of(function.result):
            hint, last = f"end it with `return {zero};`", body.statements[-1]
            line = f"{context.edits.line_break_before(last.first)}return {zero};"
            is_plain = context.stream.origins[last.last] + 1 == context.stream.origins[body.last]
            fix = context.edits.wrap(last.last, "", line) if is_plain else []
        context.report(body.last, message, hint, fix)


def _is_table(context: LintContext, body: n.Block) -> bool:
    """Whether it ends in a table of cases, which as a rule has every one that can happen."""
    cases = [each for each in body.statements if isinstance(each, (n.If, n.Switch))]
    if not cases or cases[-1] is not body.statements[-1]:
        return False
    jumps = context.region_map.jumps_in(cases[0].first, body.last)
    return sum(each.value is not None for each in jumps) >= _CASES_OF_A_TABLE


@lint()
def output_never_written(context: LintContext) -> None:
    """`gl_Position`, or the fragment's colour, is never set.

    Nothing is drawn, or what is drawn depends on the driver.

    Bad:
        precision highp float;
        void main() { vec4 color = vec4(1.0); }
    Good:
        precision highp float;
        void main() { gl_FragColor = vec4(1.0); }
    """
    model = context.model
    if not (model.main and model.main.definition and context.is_whole) or model.assumed:
        return
    is_stage_known = context.analysis.environment.stage or context.analysis.code.stage
    if context.variant.is_abridged or not is_stage_known:
        return
    names = ["gl_FragColor", "gl_FragData", "gl_FragDepthEXT"]
    if context.model.stage == "vertex":
        names = ["gl_Position"]
    outputs = [model.builtins[name] for name in names if name in model.builtins]
    if model.stage == "fragment":
        outputs += context.stored_as["output"]
    if any(each.writes for each in outputs):
        return
    if any(each.writes for each in model.interface.colour_outputs.values()):
        return
    if not any(context.is_switched_off(name) for name in names):
        declared = next(iter(model.interface.colour_outputs), None)
        if declared or model.stage == "vertex" or model.dialect is ES_100:
            message = f"`{declared or names[0]}` is never set"
            context.report(model.main.definition.at, message)
