"""Function calls and constructors, once their arguments have types."""

from shadertool.glsl import nodes as n
from shadertool.glsl.check import lookup, mismatch, targets, unknown
from shadertool.glsl.check.constants import fold
from shadertool.glsl.check.context import Checker
from shadertool.glsl.check.mismatch import article
from shadertool.glsl.check.model import BlockSymbol, Overloads, StructSymbol
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.cause import Cause
from shadertool.glsl.dialects.dialect import ES_100
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.types import ERROR, STAGES, VOID, Type, converts
from shadertool.glsl.nodes import UserFunction, Variable
from shadertool.source.spelling import plural

Types = tuple[Type, ...]


def resolve(c: Checker, node: n.Call, given: Types) -> Type:
    name = node.name
    if type := c.dialect.types.get(name):
        if _construct(c, node, type, given):
            node.callee = type
            if len(given) <= 4:  # so that the table stays small
                c.plain_calls[name, given] = type
            return type
        return type if type.is_basic else ERROR
    symbol = c.visible.get(name)
    if symbol is None:
        pass
    elif isinstance(symbol, Overloads):
        if function := symbol.functions.get(given):
            return _call(c, node, function)
    elif isinstance(symbol, StructSymbol):
        return _construct_struct(c, node, symbol.type, given)
    else:
        _not_callable(c, node, symbol)
        return ERROR
    overloads = c.builtin_functions.get(name)
    if overloads and (signature := overloads.get(given)):
        return _call_builtin(c, node, signature)
    candidates: dict[Types, UserFunction | Signature] = {
        **(overloads or {}),
        **(symbol.functions if symbol else {}),
    }
    if not candidates:
        return _undeclared(c, node, given)
    if Feature.IMPLICIT_CONVERSIONS in c.features:
        return _with_conversions(c, node, given, candidates)
    return _no_match(c, node, given, candidates)


def _not_callable(c: Checker, node: n.Call, symbol: Variable | BlockSymbol) -> None:
    name = node.name
    if symbol.type is ERROR or not c.first_time(symbol.at):
        return
    if (
        name in c.builtin_functions
        and name not in ES_100.functions(c.model.stage)
        and c.model.own(symbol.at)
    ):
        c.report(
            "no-matching-function",
            f"`{name}` is a built-in function in {c.dialect.title}, and this variable hides it",
            symbol.at,
            hint="rename the variable",
            related=c.place(node.at, "the function is needed here"),
            subject=name,
            cause=Cause.NAME_TAKEN,
        )
    else:
        message = f"`{name}` is a variable here, so it cannot be called"
        hint = "rename the variable" if name in c.builtin_functions else "is a `*` missing?"
        related = c.place(symbol.at, "declared here")
        c.report("no-matching-function", message, node.at, hint=hint, related=related)


def _undeclared(c: Checker, node: n.Call, given: Types) -> Type:
    name = node.name
    unknown.note(c, node.at, "function")
    if (type := lookup.foreign_type(c, name)) and type.is_basic:
        if _construct(c, node, type, given):
            node.callee = type
        return type
    signature = None if c.outside.supplies(name) else lookup.foreign_signature(c, name, given)
    return signature.result if signature else ERROR


def _call_builtin(c: Checker, node: n.Call, signature: Signature) -> Type:
    if signature.extension:
        c.require_extension(signature.extension, node.at)
    if signature.out_parameter is not None:
        targets.record_write(c, node.arguments[signature.out_parameter], node, False)
    elif signature.is_lookup and "offset" in signature.parameter_names:
        _check_offset(c, node.arguments[signature.parameter_names.index("offset")])
    elif not signature.extension:
        c.plain_calls[signature.name, signature.parameters] = signature
    node.callee = signature
    c.model.builtin_calls.append(node)
    return signature.result


def _check_offset(c: Checker, offset: n.Expression) -> None:
    value = fold(c.model, offset)
    least, most = (
        c.dialect.variables[f"gl_{end}ProgramTexelOffset"].value for end in ("Min", "Max")
    )
    hint = "add it to the coordinates instead"
    if value is None:
        c.report_on(
            "not-constant", "the offset of a texture lookup must be a constant", offset, hint
        )
    elif least and most and not all(least <= each <= most for each in value):
        c.report_on("webgl-limit", f"an offset must be from {least} to {most} texels", offset, hint)


def _with_conversions(
    c: Checker, node: n.Call, given: Types, candidates: dict[Types, UserFunction | Signature]
) -> Type:
    """With no exact match, there must be just one overload that conversions lead to."""
    fitting = [each for wanted, each in candidates.items() if _accepts(c, each, wanted, given)]
    if not fitting:
        return _no_match(c, node, given, candidates)
    chosen = fitting[0]
    if len(fitting) > 1:
        message = f"more than one `{chosen.name}` could be meant by these arguments"
        hint = "convert them, so that they fit one of" + "".join(f"\n  {f}" for f in fitting[:3])
        c.report_on("no-matching-function", message, node, hint)
        return ERROR
    wanted = next(types for types, each in candidates.items() if each is chosen)
    for argument, type in zip(node.arguments, wanted, strict=False):
        if converts(argument.type, type, c.features):
            mismatch.record_conversion(argument, type)
    if isinstance(chosen, UserFunction):
        return _call(c, node, chosen)
    return _call_builtin(c, node, chosen)


def _accepts(c: Checker, callee: UserFunction | Signature, wanted: Types, given: Types) -> bool:
    if len(wanted) != len(given):
        return False
    for index, (parameter, argument) in enumerate(zip(wanted, given, strict=True)):
        if isinstance(callee, UserFunction):
            direction = callee.parameters[index].storage
        else:
            direction = "out" if index == callee.out_parameter else "in"
        if direction != "out" and not converts(argument, parameter, c.features):
            return False
        if direction in ("out", "inout") and not converts(parameter, argument, c.features):
            return False
    return True


def _call(c: Checker, node: n.Call, function: UserFunction) -> Type:
    node.callee = function
    function.uses.append(node.at)
    if c.function:
        c.function.calls.append((node, function))
    for index, parameter in enumerate(function.parameters):
        if parameter.storage in {"out", "inout"}:
            targets.record_write(c, node.arguments[index], node, parameter.storage == "inout")
    return function.result


def _no_match(
    c: Checker, node: n.Call, given: Types, candidates: dict[Types, UserFunction | Signature]
) -> Type:
    name = node.name
    functions = [each for each in candidates.values() if isinstance(each, UserFunction)]
    for function in functions:
        function.uses.append(node.at)
    types = [*given, *(each for wanted in candidates for each in wanted)]
    has_unknown_size = any(each.base == "array" and not each.length for each in types)
    if ERROR in types or (has_unknown_size and not c.is_desktop):
        return ERROR
    if any(function.node.at in c.stream.doubtful for function in functions):
        return ERROR
    fitting = [w for w in candidates if mismatch.suffixes_meant(c, node.arguments, w)]
    # Another overload may be out of sight, misspelt, or belong to the other stage.
    if functions and (c.outside.supplies(name) or name in c.stream.doubtful_words):
        return ERROR
    if not c.outside.stage_known and any(
        given in c.dialect.functions(s).get(name, ()) for s in STAGES
    ):
        return ERROR
    if len(fitting) == 1:
        for argument, got, wanted in zip(node.arguments, given, fitting[0], strict=True):
            if got is not wanted and (literal := mismatch.int_literal(c, argument)):
                mismatch.needs_suffix(c, literal, wanted)
        return candidates[fitting[0]].result

    def distance(wanted: Types) -> float:
        pairs = zip(given, wanted, strict=False)
        wrong = sum((a is not b) + (a.scalars != b.scalars) / 2 for a, b in pairs)
        return wrong + 2 * abs(len(given) - len(wanted))

    closest = [candidates[wanted] for wanted in sorted(candidates, key=distance)[:3]]
    hint = "it is declared as" if len(candidates) == 1 else "the nearest are"
    hint += "".join(f"\n  {each}" for each in closest)
    related = (
        c.place(closest[0].node.at, "declared here") if isinstance(closest[0], UserFunction) else []
    )
    message = f"`{name}` cannot be called with ({', '.join(map(str, given))})"
    if c.dialect is ES_100 and (newer := lookup.foreign_signature(c, name, given)):
        hint = f"that came with GLSL ES 3.00; here {hint}"
        c.report_on("no-matching-function", message, node, hint, cause=Feature.NEWER_BUILTINS)
        return newer.result
    c.report_on("no-matching-function", message, node, hint, related=related)
    return ERROR


def _construct(c: Checker, node: n.Call, type: Type, given: Types) -> bool:
    if ERROR in given and type.is_basic:
        return False
    problem = _constructor_problem(type, given)
    if problem:
        c.report_on("bad-constructor", problem, node)
    elif type.is_matrix and given[0].is_matrix:
        return c.require(Feature.MATRIX_FROM_MATRIX, "", node.at)
    return not problem


def _constructor_problem(type: Type, given: Types) -> str | None:
    if not type.is_basic:
        return f"{article(type)} cannot be constructed"
    if odd := [each for each in given if not each.is_basic]:
        what = "a function that returns nothing" if odd[0] is VOID else article(odd[0])
        return f"{article(type)} cannot be made from {what}"
    count = sum(each.scalars for each in given)
    if type.is_matrix and any(each.is_matrix for each in given):
        return "a matrix made from a matrix takes no other arguments" if len(given) > 1 else None
    too_many = len(given) > 1 and count - given[-1].scalars >= type.scalars
    if too_many or (count < type.scalars and count != 1):
        return f"{article(type)} needs {plural(type.scalars, 'component')}, but this gives {count}"
    return None


def _construct_struct(c: Checker, node: n.Call, type: Type, given: Types) -> Type:
    if type is ERROR or (node.has_hole and len(given) != len(type.fields)):
        return type
    if len(given) != len(type.fields):
        message = f"`{type}` has {plural(len(type.fields), 'field')}, but this gives {len(given)}"
        c.report_on("bad-constructor", message, node)
    elif type.has_sampler:
        c.report_on("bad-constructor", "a struct that holds a sampler cannot be constructed", node)
    else:
        fields = list(zip(node.arguments, given, type.fields.items(), strict=True))
        if all(converts(got, field.type, c.features) for _, got, (_, field) in fields):
            node.callee = type
        for argument, got, (name, field) in fields:
            mismatch.expect(c, argument, got, field.type, f"the field `{name}` is")
    return type
