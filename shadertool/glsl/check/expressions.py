"""Gives every expression its type and its symbol, and records implicit conversions."""

from collections.abc import Callable
from typing import Any

from shadertool.glsl import nodes as n
from shadertool.glsl.check import arrays, calls, lookup, mismatch, targets
from shadertool.glsl.check.constants import whole_number
from shadertool.glsl.check.context import NEWER_HINT, Checker
from shadertool.glsl.check.mismatch import article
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
    as_float,
    binary_type,
    converts,
    swizzle_indices,
    swizzle_type,
)
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.nodes import Variable
from shadertool.source.spelling import nearest


def check(c: Checker, node: n.Expression) -> Type:
    return CHECKS[type(node)](c, node)


def check_condition(c: Checker, node: n.Expression) -> None:
    found = check(c, node)
    if found is not BOOL and found is not ERROR:
        hint = "compare it with something, as in `x > 0.0`"
        if n.ungrouped(node).operator == "=":
            hint = "`=` assigns; to compare, write `==`"
        elif found.base == "bool":
            hint = "use `any(...)` or `all(...)`"
        message = f"a condition must be a bool, but this is {article(found)}"
        c.report_on("type-mismatch", message, node, hint)


def _name(c: Checker, node: n.Name) -> Type:
    variable = c.visible.get(node.name)
    if type(variable) is not Variable and (variable := lookup.not_a_variable(c, node.at)) is None:
        return ERROR
    c.model.names[node.at] = node
    variable.uses.append(node.at)
    node.variable, node.type = variable, variable.type
    return variable.type


def _float(c: Checker, node: n.FloatLiteral) -> Type:
    node.type = FLOAT
    return FLOAT


def _bool(c: Checker, node: n.BoolLiteral) -> Type:
    node.type = BOOL
    return BOOL


def _signed(c: Checker, node: n.IntLiteral) -> Type:
    c.whole_numbers.append(node.at)
    node.type = INT
    return INT


def _unsigned(c: Checker, node: n.UintLiteral) -> Type:
    c.whole_numbers.append(node.at)
    message = "GLSL ES 1.00 has no unsigned numbers"
    c.require(Feature.UNSIGNED, message, node.at, NEWER_HINT, spelling=True)
    node.type = UINT
    return UINT


def _group(c: Checker, node: n.Group) -> Type:
    found = node.type = CHECKS[type(node.inner)](c, node.inner)
    return found


def _binary(c: Checker, node: n.Binary) -> Type:
    left = CHECKS[type(node.left)](c, node.left)
    if left is BOOL:
        c.conditional += 1
        right = check(c, node.right)
        c.conditional -= 1
    else:
        right = CHECKS[type(node.right)](c, node.right)
    found = binary_type(node.operator, left, right, c.features)
    if found is None or left is ERROR:
        return mismatch.bad_operands(c, node, node.operator, left, right)
    if node.operator == "/":
        c.model.divisions.append(node)
    if c.is_desktop:
        _convert_operands(node)
    node.type = found
    return found


def _convert_operands(node: n.Infix) -> None:
    """Beside a float, desktop GLSL makes floats of whole numbers."""
    if "float" in (node.left.type.base, node.right.type.base):
        for operand in (node.left, node.right):
            mismatch.record_conversion(operand, as_float(operand.type))


def _assign(c: Checker, node: n.Assign) -> Type:
    operator, left, right = node.operator, check(c, node.left), check(c, node.right)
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
    else:
        if operator == "/=":
            c.model.divisions.append(node)
        if c.is_desktop:
            _convert_operands(node)
    node.type = left
    return left


def _sequence(c: Checker, node: n.Sequence) -> Type:
    left = check(c, node.left)
    c.model.sequences.append(node)
    found = node.type = check(c, node.right)
    for operand in (left, found):
        if operand.item.base == "block" and not c.is_desktop:
            c.report("type-mismatch", "a block cannot stand beside a comma", node.at)
        elif operand is VOID or operand.has_array:
            what = "a call that returns nothing" if operand is VOID else "an array"
            message = f"WebGL 2 does not allow {what} beside a comma"
            c.require(Feature.VOID_OPERANDS, message, node.at, "make these separate statements")
    return found


def _unary(c: Checker, node: n.Unary) -> Type:
    operator, found = node.operator, CHECKS[type(node.operand)](c, node.operand)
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
    node.type = found
    return found


def _ternary(c: Checker, node: n.Ternary) -> Type:
    check_condition(c, node.condition)
    c.model.ternaries.append(node)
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
    for side in (node.then, node.otherwise):
        mismatch.record_conversion(side, then)
    if not then.is_basic:
        _check_chosen(c, node, then)
    node.type = then if node.condition.type is BOOL else ERROR
    return then


def _check_chosen(c: Checker, node: n.Ternary, chosen: Type) -> None:
    what = "calls that return nothing" if chosen is VOID else article(chosen)
    message, hint = f"{c.dialect.platform} cannot choose {what} with `?:`", "use `if` and `else`"
    if chosen is VOID:
        c.require(Feature.VOID_OPERANDS, message, node.at, hint)
    elif c.is_desktop and (chosen.has_sampler or chosen.item.base == "block"):
        c.report("type-mismatch", message, node.at, hint=hint)
    else:
        c.require(Feature.COMPOSITE_CHOICE, message, node.at, hint)


def _call(c: Checker, node: n.Call) -> Type:
    c.model.calls[node.at] = node
    types = []
    for argument in node.arguments:
        if type(argument) is n.FloatLiteral:  # a third of all arguments, so it is spared a call
            argument.type = FLOAT
            types.append(FLOAT)
        elif type(argument) is not n.Name or argument.name != "void":  # `f(void)` is as in C
            types.append(CHECKS[type(argument)](c, argument))
    given = tuple(types)
    callee = None if node.name in c.visible else c.plain_calls.get((node.name, given))
    if callee is None:
        node.type = calls.resolve(c, node, given)
    elif isinstance(callee, Signature):
        node.callee, node.type = callee, callee.result
        c.model.builtin_calls.append(node)
    else:
        node.callee = node.type = callee
    return node.type


def _array_constructor(c: Checker, node: n.ArrayConstructor) -> Type:
    element = c.dialect.types.get(node.name) or lookup.named_type(c, node.at)
    c.model.calls[node.at] = node
    written, size = node.dimension.size, 0 if node.has_hole else len(node.arguments) or 1
    known = (
        arrays.size_of(c, written, check(c, written)) if written and element is not ERROR else size
    )
    given = [check(c, argument) for argument in node.arguments]
    found = node.type = arrays.construct(c, node, element, known, given)
    return found


def _index(c: Checker, node: n.Index) -> Type:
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
    elif value and n.ungrouped(node.base).name == "gl_FragData" and c.dialect is ES_100:
        c.require_extension(builtins.DRAW_BUFFERS, n.ungrouped(node.base).at)
    node.type = base.element
    return base.element


def _member(c: Checker, node: n.Member) -> Type:
    base, name = CHECKS[type(node.base)](c, node.base), node.name
    found = base.fields[name].type if name in base.fields else swizzle_type(base, name)
    if found is None:
        if base is not ERROR and name != UNKNOWN:
            _no_such_member(c, node, base, name)
        return ERROR
    node.type = found
    return found


def _no_such_member(c: Checker, node: n.Member, base: Type, name: str) -> None:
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


def _method(c: Checker, node: n.Method) -> Type:
    found = node.type = arrays.method(c, node, check(c, node.base))
    return found


CHECKS: dict[type[n.Expression], Callable[[Checker, Any], Type]] = {
    n.Name: _name,
    n.Hole: lambda _context, _node: ERROR,
    n.IntLiteral: _signed,
    n.UintLiteral: _unsigned,
    n.FloatLiteral: _float,
    n.BoolLiteral: _bool,
    n.Group: _group,
    n.Binary: _binary,
    n.Assign: _assign,
    n.Sequence: _sequence,
    n.Unary: _unary,
    n.Ternary: _ternary,
    n.Call: _call,
    n.ArrayConstructor: _array_constructor,
    n.Index: _index,
    n.Member: _member,
    n.Method: _method,
}
