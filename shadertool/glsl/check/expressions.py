"""Gives every expression its type.

Half of all operands are names or floats, so the commonest parents test for those before `CHECKS`.
"""

from collections.abc import Callable
from typing import Any

from shadertool.glsl.check import arrays, calls, lookup, mismatch, targets
from shadertool.glsl.check.constants import whole_number
from shadertool.glsl.check.context import Context
from shadertool.glsl.check.mismatch import article
from shadertool.glsl.check.model import Variable
from shadertool.glsl.dialects import builtins
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.dialect import ES_100
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.types import (
    BOOL,
    ERROR,
    FLOAT,
    INT,
    INTEGERS,
    NUMBERS,
    SWIZZLE_SETS,
    UINT,
    VOID,
    Type,
    binary_type,
    converts,
    swizzle_indices,
    swizzle_type,
)
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.parse import nodes as n
from shadertool.glsl.parse.syntax_errors import NEWER_HINT
from shadertool.source.spelling import nearest


def check(c: Context, node: n.Expression) -> Type:
    return CHECKS[type(node)](c, node)


def check_condition(c: Context, node: n.Expression) -> None:
    found = check(c, node)
    if found is not BOOL and found is not ERROR:
        hint = "compare it with something, as in `x > 0.0`"
        if c.texts[n.ungrouped(node).at] == "=":
            hint = "`=` assigns; to compare, write `==`"
        elif found.base == "bool":
            hint = "use `any(...)` or `all(...)`"
        message = f"a condition must be a bool, but this is {article(found)}"
        c.report_on("type-mismatch", message, node, hint)


def _name(c: Context, node: n.Name) -> Type:
    at = node.at
    variable = c.visible.get(c.texts[at])
    if type(variable) is not Variable and (variable := lookup.not_a_variable(c, at)) is None:
        return ERROR
    c.names[at] = variable
    variable.uses.append(at)
    found = c.types[at] = variable.type
    return found


def _float(c: Context, node: n.FloatLiteral) -> Type:
    c.types[node.at] = FLOAT
    return FLOAT


def _bool(c: Context, node: n.BoolLiteral) -> Type:
    c.types[node.at] = BOOL
    return BOOL


def _signed(c: Context, node: n.IntLiteral) -> Type:
    c.whole_numbers.append(node.at)
    c.types[node.at] = INT
    return INT


def _unsigned(c: Context, node: n.UintLiteral) -> Type:
    c.whole_numbers.append(node.at)
    message = "GLSL ES 1.00 has no unsigned numbers"
    c.require(Feature.UNSIGNED, message, node.at, NEWER_HINT, spelling=True)
    c.types[node.at] = UINT
    return UINT


def _group(c: Context, node: n.Group) -> Type:
    found = c.types[node.at] = CHECKS[type(node.inner)](c, node.inner)
    return found


def _binary(c: Context, node: n.Binary) -> Type:
    operator, first, second = c.texts[node.at], node.left, node.right
    left = _name(c, first) if type(first) is n.Name else CHECKS[type(first)](c, first)
    if type(second) is n.Name:
        right = _name(c, second)
    elif type(second) is n.FloatLiteral:
        right = c.types[second.at] = FLOAT
    elif left is BOOL:
        c.conditional += 1
        right = check(c, second)
        c.conditional -= 1
    else:
        right = CHECKS[type(second)](c, second)
    found = binary_type(operator, left, right, c.features)
    if found is None or left is ERROR:
        return mismatch.bad_operands(c, node, operator, left, right)
    if operator == "/":
        c.model.divisions.append(node)
    c.types[node.at] = found
    return found


def _assign(c: Context, node: n.Assign) -> Type:
    operator = c.texts[node.at]
    left = _name(c, node.left) if type(node.left) is n.Name else check(c, node.left)
    right = CHECKS[type(node.right)](c, node.right)
    targets.record_write(c, node.left, node, operator != "=")
    if operator == "=":
        if left.has_array:
            hint = "copy the elements one by one, in a loop"
            c.require(Feature.ARRAY_VALUES, "GLSL ES 1.00 cannot assign arrays", node.at, hint)
        if left is not right:
            mismatch.expect(c, node.right, right, left, f"`{c.code(node.left)}` is")
        elif left.has_sampler and left.item.fields:
            c.report("not-assignable", "a struct that holds a sampler cannot be assigned", node.at)
    elif (found := binary_type(operator[:-1], left, right, c.features)) is None:
        mismatch.bad_operands(c, node, operator[:-1], left, right)
    elif found is not left:
        mismatch.expect(c, node.right, right, left, f"`{c.code(node.left)}` is")
    elif operator == "/=":
        c.model.divisions.append(node)
    c.types[node.at] = left
    return left


def _sequence(c: Context, node: n.Sequence) -> Type:
    left = check(c, node.left)
    c.model.sequences.append(node)
    found = c.types[node.at] = check(c, node.right)
    for operand in (left, found):
        if operand.item.base == "block" and not c.is_desktop:
            c.report("type-mismatch", "a block cannot stand beside a comma", node.at)
        elif operand is VOID or operand.has_array:
            what = "a call that returns nothing" if operand is VOID else "an array"
            message = f"WebGL 2 does not allow {what} beside a comma"
            c.require(Feature.VOID_OPERANDS, message, node.at, "make these separate statements")
    return found


def _unary(c: Context, node: n.Unary) -> Type:
    operator, found = c.texts[node.at], CHECKS[type(node.operand)](c, node.operand)
    if operator == "!":
        fits = found is BOOL
    elif operator == "~":
        fits = found.base in INTEGERS
        if not mismatch.require_integer_operator(c, node.at) and not fits:
            return ERROR
    else:
        fits = found.base in NUMBERS
    if not fits and found is not ERROR:
        hint = "use `not(...)`" if operator == "!" and found.base == "bool" else ""
        c.report_on("type-mismatch", f"`{operator}` cannot be used on {article(found)}", node, hint)
        return ERROR
    if len(operator) == 2:
        targets.record_write(c, node.operand, node, True)
    c.types[node.at] = found
    return found


def _choice(c: Context, node: n.Choice) -> Type:
    check_condition(c, node.condition)
    c.model.choices.append(node)
    c.conditional += 1
    then, otherwise = check(c, node.then), check(c, node.otherwise)
    c.conditional -= 1
    if then is ERROR or otherwise is ERROR:
        return ERROR
    if converts(then, otherwise, c.features):
        then = otherwise
    elif not converts(otherwise, then, c.features):
        if then is INT and mismatch.int_literal(c, node.then):
            mismatch.expect(c, node.then, then, otherwise, "the other choice is")
        else:
            mismatch.expect(c, node.otherwise, otherwise, then, "the other choice is")
        return ERROR
    if not then.is_basic:
        _check_chosen(c, node, then)
    c.types[node.at] = then if c.types[node.condition.at] is BOOL else ERROR
    return then


def _check_chosen(c: Context, node: n.Choice, chosen: Type) -> None:
    what = "calls that return nothing" if chosen is VOID else article(chosen)
    message, hint = f"{c.dialect.platform} cannot choose {what} with `?:`", "use `if` and `else`"
    if chosen is VOID:
        c.require(Feature.VOID_OPERANDS, message, node.at, hint)
    elif c.is_desktop and (chosen.has_sampler or chosen.item.base == "block"):
        c.report("type-mismatch", message, node.at, hint=hint)
    else:
        c.require(Feature.COMPOSITE_CHOICE, message, node.at, hint)


def _call(c: Context, node: n.Call) -> Type:
    at, types, found = node.at, c.types, []
    for argument in node.arguments:
        if type(argument) is n.FloatLiteral:
            types[argument.at] = FLOAT
            found.append(FLOAT)
        elif type(argument) is not n.Name:
            found.append(CHECKS[type(argument)](c, argument))
        elif c.texts[argument.at] != "void":
            found.append(_name(c, argument))
    name, given = c.texts[at], tuple(found)
    callee = None if name in c.visible else c.plain_calls.get((name, given))
    if callee is None:
        result = calls.resolve(c, node, given)
    elif isinstance(callee, Signature):
        c.callees[at], result = callee, callee.result
        c.model.builtin_calls.append(node)
    else:
        result = c.callees[at] = callee
    types[at] = result
    return result


def _array_constructor(c: Context, node: n.ArrayConstructor) -> Type:
    element = c.dialect.types.get(c.texts[node.at]) or lookup.named_type(c, node.at)
    written, size = node.dimension.size, len(node.arguments) or 1
    known = (
        arrays.size_of(c, written, check(c, written)) if written and element is not ERROR else size
    )
    given = [check(c, argument) for argument in node.arguments]
    found = c.types[node.at] = arrays.construct(c, node, element, known, given)
    return found


def _index(c: Context, node: n.Index) -> Type:
    base, index = check(c, node.base), check(c, node.index)
    if base is ERROR:
        return ERROR
    if base.element is None:
        c.report_on("bad-selector", f"{article(base)} cannot be indexed with `[ ]`", node)
        return ERROR
    if index is not INT and index is not UINT:
        mismatch.expect(c, node.index, index, INT, "an index must be")
        return base.element
    c.model.indexes[node.at] = node
    value = whole_number(c.model, node.index)
    if value is not None and base.length and not 0 <= value < base.length:
        message = f"index {value} is outside {article(base)}, which has 0 to {base.length - 1}"
        c.report_on("bad-selector", message, node.index)
    elif value and c.texts[n.ungrouped(node.base).at] == "gl_FragData" and c.dialect is ES_100:
        c.require_extension(builtins.DRAW_BUFFERS, n.ungrouped(node.base).at)
    c.types[node.at] = base.element
    return base.element


def _member(c: Context, node: n.Member) -> Type:
    base = _name(c, node.base) if type(node.base) is n.Name else check(c, node.base)
    name = c.texts[node.at]
    found = base.fields[name].type if name in base.fields else swizzle_type(base, name)
    if found is None:
        if base is not ERROR and name != UNKNOWN:
            _no_such_member(c, node, base, name)
        return ERROR
    c.types[node.at] = found
    return found


def _no_such_member(c: Context, node: n.Member, base: Type, name: str) -> None:
    message, hint, fix = f"{article(base)} has no `.{name}`", "", None
    if base.fields:
        if name in c.stream.doubtful_words or not c.first_time((base, name)):
            return
        meant = nearest(name, base.fields)
        hint = f"did you mean `{meant}`?" if meant else f"it has {', '.join(base.fields)}"
        fix = c.stream.respell(node.at, meant) if meant else None
    elif base.is_vector:
        sets = ", ".join(letters[: base.length] for letters in SWIZZLE_SETS)
        hint = f"its components are named by up to four letters from one of: {sets}"
    elif base.is_scalar and swizzle_indices(name):
        hint = f"to repeat a single value, write `vec{max(len(name), 2)}(...)`"
    c.report("bad-selector", message, node.at, hint=hint, fix=fix, spelling=bool(base.fields))


def _method(c: Context, node: n.Method) -> Type:
    found = c.types[node.at] = arrays.method(c, node, check(c, node.base))
    return found


CHECKS: dict[type[n.Expression], Callable[[Context, Any], Type]] = {
    n.Name: _name,
    n.IntLiteral: _signed,
    n.UintLiteral: _unsigned,
    n.FloatLiteral: _float,
    n.BoolLiteral: _bool,
    n.Group: _group,
    n.Binary: _binary,
    n.Assign: _assign,
    n.Sequence: _sequence,
    n.Unary: _unary,
    n.Choice: _choice,
    n.Call: _call,
    n.ArrayConstructor: _array_constructor,
    n.Index: _index,
    n.Member: _member,
    n.Method: _method,
}
