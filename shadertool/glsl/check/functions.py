"""Function headers, and the checks that need the whole call graph."""

from shadertool.glsl import nodes as n
from shadertool.glsl.check import typenames
from shadertool.glsl.check.context import Checker
from shadertool.glsl.check.mismatch import article
from shadertool.glsl.check.model import GLOBAL, HOST, Overloads
from shadertool.glsl.dialects.cause import Cause
from shadertool.glsl.dialects.dialect import ES_100, ES_300
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.newer_builtins import REDEFINABLE_300
from shadertool.glsl.dialects.types import ERROR, VOID, Storage, Type
from shadertool.glsl.nodes import UserFunction, Variable
from shadertool.source.diagnostic import Diagnostic
from shadertool.source.spelling import nearest


def header(c: Checker, node: n.Function) -> UserFunction:
    """Declares the function; its parameters are not yet in scope."""
    name = node.name
    function = UserFunction(name, _result(c, node), _parameters(c, node), node)
    key = tuple([parameter.type for parameter in function.parameters])
    if c.depth > GLOBAL:
        if c.outside.whole:
            c.report("bad-declaration", "a function cannot be declared inside another", node.at)
        return function
    _check_name(c, function, key)
    function = _declare(c, function, key)
    if node.body:
        function.definition = node
        if name == "main":
            c.model.main = function
    elif not c.first_time(("prototype", name, key)) and ERROR not in key:
        if Feature.REPEATED_PROTOTYPES not in c.features:
            c.redefinition(f"`{name}` already has this prototype", node.at, function.node.at)
    return function


def _check_name(c: Checker, function: UserFunction, key: tuple[Type, ...]) -> None:
    """Against `main` and the built-in functions."""
    name, at = function.name, function.node.at
    if name == "main" and ((key and ERROR not in key) or function.result not in (VOID, ERROR)):
        c.report("bad-declaration", "`main` must be written `void main()`", at)
    if name in c.builtin_functions and c.outside.stage_known and not c.is_desktop:
        _check_builtin_name(c, at, key)
    elif c.is_desktop and (builtin := c.builtin_functions.get(name, {}).get(key)):
        # Before GLSL 1.30, drivers let the shader's function hide the built-in one.
        if function.result not in (builtin.result, ERROR) and Feature.NEWER_BUILTINS in c.features:
            message = f"`{name}` with these parameters is built in, and returns {builtin.result}"
            c.report("redefinition", message, at, hint="give yours another name")


def _declare(c: Checker, function: UserFunction, key: tuple[Type, ...]) -> UserFunction:
    """Returns the function, or the earlier one that it declares again."""
    name, node = function.name, function.node
    overloads = c.visible.get(name)
    if not isinstance(overloads, Overloads):
        c.declare(name, overloads := Overloads(node.at, c.depth))
    earlier = overloads.functions.get(key)
    if earlier and c.depth > HOST and earlier.definition and not c.model.own(earlier.node.at):
        c.model.redeclared_host_names.append(node.at)
        earlier = None
    if earlier is None or ERROR in key:
        overloads.functions[key] = function
        c.model.functions.append(function)
    elif _agrees(c, earlier, function):
        if node.body:
            earlier.parameters = function.parameters
        return earlier
    return function


def _check_builtin_name(c: Checker, at: int, key: tuple[Type, ...]) -> None:
    name, hint = c.tokens[at], "remove yours, or give it another name"
    older = ES_100.functions(c.model.stage).get(name, {})
    extension = next(iter(c.builtin_functions[name].values())).extension
    if c.dialect is ES_300 and name in REDEFINABLE_300:
        return
    if key in older:
        message = f"`{name}` with these parameters is built in, and cannot be defined again"
        c.report("redefinition", message, at, hint=hint)
    elif Feature.BUILTIN_OVERLOADS in c.features or not c.first_time(("built in", name)):
        return
    elif not extension or c.stream.enabled(extension, at):
        message = f"`{name}` is built into {c.dialect.title}, so a function cannot have that name"
        c.report("redefinition", message, at, hint=hint, subject=name, cause=Cause.NAME_TAKEN)


def _agrees(c: Checker, earlier: UserFunction, later: UserFunction) -> bool:
    name, at = later.name, later.node.at
    if earlier.definition and later.node.body:
        message = f"`{name}` is already defined with these parameters"
        c.redefinition(message, at, earlier.definition.at)
        return False
    if earlier.result is not later.result and ERROR not in (earlier.result, later.result):
        message = f"`{name}` was declared to return {article(earlier.result)}"
        c.redefinition(message, at, earlier.node.at)
        earlier.definition = earlier.definition or later.node
        return False
    if [p.storage for p in earlier.parameters] != [p.storage for p in later.parameters]:
        message = f"the parameters of `{name}` were declared with other qualifiers"
        c.redefinition(message, at, earlier.node.at)
    return True


def _result(c: Checker, node: n.Function) -> Type:
    type, _, qualifiers = typenames.resolve(c, node.result)
    if qualifiers:
        typenames.refuse(c, qualifiers, (), "on what a function returns")
    if type.has_sampler:
        c.report("bad-declaration", "a function cannot return a sampler", node.result.at)
        return ERROR
    if node.result.dimension:
        type = typenames.declared_type(c, type, node.result, None)
    if (node.result.dimension or type.has_array) and Feature.ARRAY_VALUES not in c.features:
        message, hint = "a function cannot return an array", "use an `out` parameter"
        c.report("bad-declaration", message, node.result.at, hint=hint, cause=Feature.ARRAY_VALUES)
    return ERROR if node.at in c.stream.doubtful else type


def _parameters(c: Checker, node: n.Function) -> list[Variable]:
    parameters = []
    for parameter in node.parameters:
        written, declarator = parameter.type, parameter.declarator
        type, precision, qualifiers = typenames.resolve(c, written)
        if (declarator and declarator.dimensions) or written.dimension:
            type = typenames.declared_type(c, type, written, declarator)
        if type is VOID:
            if declarator or written.dimension or len(node.parameters) > 1:
                c.report("bad-declaration", "a parameter cannot be `void`", written.at)
            continue
        if written.members:
            c.report("bad-declaration", "a struct cannot be defined in a parameter", written.at)
        storage: Storage = _direction(c, qualifiers, type) if qualifiers else "in"
        at = declarator.at if declarator else written.at
        if at in c.stream.doubtful:
            type = ERROR
        if declarator and not node.body:
            c.check_name(at)
        name = declarator.name if declarator else ""
        parameters.append(Variable(name, type, storage, precision, at, GLOBAL + 1))
        if declarator:
            declarator.variable = parameters[-1]
    return parameters


def _direction(c: Checker, qualifiers: dict[str, int], type: Type) -> Storage:
    direction: Storage = (
        "out" if "out" in qualifiers else "inout" if "inout" in qualifiers else "in"
    )
    if direction == "in":
        typenames.refuse(c, qualifiers, ("const", "in"), "on a parameter")
        return "const in" if "const" in qualifiers else "in"
    typenames.refuse(c, qualifiers, (direction,), f"on an `{direction}` parameter")
    if type.item.base == "sampler":
        c.report("bad-qualifier", f"a sampler cannot be `{direction}`", qualifiers[direction])
        return "in"
    return direction


def check_call_graph(c: Checker) -> None:
    complete = c.outside.whole and not c.stream.doubtful and not c.stream.cut_short
    for function in c.model.functions if complete else ():
        if function.uses and not function.definition and not _is_defined_otherwise(c, function):
            if c.outside.supplies(function.name):
                c.model.assumed.add(function.name)
            else:
                _never_defined(c, function)
    if complete and not c.model.main:
        _missing_main(c)
    finished: dict[UserFunction, bool] = {}
    for function in c.model.functions:
        if function not in finished:
            _find_cycles(c, function, finished)


def _is_defined_otherwise(c: Checker, function: UserFunction) -> bool:
    """Whether it is built in, or is defined with an error that is already reported."""
    if tuple(p.type for p in function.parameters) in c.builtin_functions.get(function.name, ()):
        return True
    return any(
        other.name == function.name and ERROR in [p.type for p in other.parameters]
        for other in c.model.functions
    )


def _uncalled(c: Checker) -> dict[str, int]:
    return {r.name: r.node.at for r in c.model.functions if not r.uses and c.model.own(r.node.at)}


def _never_defined(c: Checker, function: UserFunction) -> None:
    message = f"`{function}` is declared and called, but never defined"
    uncalled = {name: at for name, at in _uncalled(c).items() if name != "main"}
    if meant := nearest(function.name, uncalled):
        at = uncalled[meant]
        c.report(
            "undefined-function",
            f"{message}; is `{meant}` a misspelling?",
            at,
            fix=c.stream.respell(at, function.name),
            related=c.place(function.node.at, "declared here"),
        )
    else:
        at, related = function.node.at, c.place(function.uses[0], "called here")
        c.report("undefined-function", message, at, related=related, subject=function.name)


def _missing_main(c: Checker) -> None:
    uncalled = _uncalled(c)
    message = "this shader has no `main` function"
    if meant := nearest("main", uncalled):
        at = uncalled[meant]
        message += f"; is `{meant}` a misspelling?"
        c.report("missing-main", message, at, fix=c.stream.respell(at, "main"))
    else:
        hint = "every shader starts at `void main() { ... }`"
        span = c.stream.main.excerpt.span(0, 0)
        c.stream.diagnostics.append(Diagnostic("missing-main", message, span, hint))


def _find_cycles(c: Checker, function: UserFunction, finished: dict[UserFunction, bool]) -> None:
    finished[function] = False
    for call, callee in function.calls:
        if callee not in finished:
            _find_cycles(c, callee, finished)
        elif not finished[callee] and c.first_time(("cycle", callee)):
            through = "" if callee is function else f", through `{function.name}`"
            message = f"`{callee.name}` calls itself{through}, and shaders cannot use recursion"
            c.report("recursion", message, call.at, hint="use a loop with a fixed number of rounds")
    finished[function] = True
