"""What WGSL adds to the checked tree, and how the passes make and replace nodes.

The passes own their tree, and change its statements in place. They never change an expression,
but make a new one, so one expression may stand in several places.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from typing import Any, NamedTuple, TypeVar

from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import GLOBAL
from shadertool.glsl.dialects.types import BOOL, VECTORS, Field, Storage, Type, swizzle_indices
from shadertool.glsl.nodes import NOWHERE, Variable, made

DEFINE = ":="  # the operator of an assignment that declares its variable
IF = "?if"  # the operator of a `?:` that has to become an `if`
Rewrite = Callable[[n.Expression], n.Expression]
_E = TypeVar("_E", bound=n.Expression)
_S = TypeVar("_S", bound=n.Statement)


class MemberNotes(NamedTuple):
    """What is written around one member of a struct."""

    attributes: str = ""
    above: Sequence[str] = ()
    beside: str = ""


class Struct(n.Statement):
    def __init__(self, type: Type, notes: dict[str, MemberNotes] | None = None) -> None:
        self.type, self.notes, self.first, self.last = type, notes or {}, NOWHERE, NOWHERE


class Resource(n.Statement):
    """A uniform buffer, a texture or a sampler. `original` is what GLSL called it."""

    def __init__(self, variable: Variable, original: str) -> None:
        self.variable, self.original, self.first, self.last = variable, original, NOWHERE, NOWHERE
        self.binding = 0


class Clause(n.Block):
    """One clause of a `switch`. None among its labels is `default`."""

    labels: list[n.Expression | None]


class Continuing(n.Block):
    """The last statement of a `loop`, where `continue` goes."""


class Explained(n.ExpressionStatement):
    """A statement of ours, with a comment that says why it is there."""

    def __init__(self, expression: n.Expression, reason: str) -> None:
        super().__init__(expression, made(";"))
        self.first, self.reason = NOWHERE, reason


def typed(node: _E, type: Type) -> _E:
    node.type = type
    return node


def placed(statement: _S, like: n.Statement | None) -> _S:
    """Gives it the place of another statement in the source, and so that one's comments."""
    statement.first, statement.last = (like.first, like.last) if like else (NOWHERE, NOWHERE)
    return statement


def local(name: str, type: Type, storage: Storage = "local") -> Variable:
    return Variable(name, type, storage, None, 0, GLOBAL + 1)


def shared(name: str, type: Type, storage: Storage = "global") -> Variable:
    return Variable(name, type, storage, None, 0, GLOBAL)


def is_ours(variable: Variable) -> bool:
    """Whether its name is one that we chose, and not the author."""
    return variable.at <= 0


def struct_type(name: str, members: dict[str, Type]) -> Type:
    return Type(name, "struct", fields={key: Field(type, None) for key, type in members.items()})


def name_of(variable: Variable, at: int = NOWHERE) -> n.Name:
    node = typed(n.Name((at, variable.name)), variable.type)
    node.variable = variable
    return node


def literal(type: Type, value: Sequence[float]) -> n.Expression:
    """A scalar or a vector."""
    if type.element:
        parts = value[:1] if len(set(value)) == 1 else value
        return construct(type, [literal(type.element, [each]) for each in parts])
    if type is BOOL:
        return typed(n.BoolLiteral(made("true" if value[0] else "false")), type)
    if value[0] < 0:
        return unary("-", literal(type, [-value[0]]))
    if type.base == "float":
        return typed(n.FloatLiteral(made(repr(float(value[0])))), type)
    return typed(n.IntLiteral(made(f"{int(value[0])}{'u' * (type.base == 'uint')}")), type)


def call(name: str, type: Type, *arguments: n.Expression, at: int = NOWHERE) -> n.Call:
    """A call of one of WGSL's functions, or of a helper."""
    return typed(n.Call((at, name), made("("), list(arguments), made(")")), type)


def construct(type: Type, arguments: Iterable[n.Expression] = (), at: int = NOWHERE) -> n.Call:
    node = call(type.name, type, *arguments, at=at)
    node.callee = type
    return node


def zero(type: Type) -> n.Expression:
    return literal(type, [0]) if type.is_scalar else construct(type)


def unary(operator: str, operand: n.Expression) -> n.Expression:
    return typed(n.Unary(made(operator), operand), operand.type)


def negated(condition: n.Expression) -> n.Expression:
    inner = n.ungrouped(condition)
    return inner.operand if type(inner) is n.Unary else unary("!", condition)


def binary(left: n.Expression, operator: str, right: n.Expression, type: Type) -> n.Expression:
    return typed(n.Binary(left, made(operator), right), type)


def assign(target: n.Expression, value: n.Expression, operator: str = "=") -> n.Assign:
    return typed(n.Assign(target, made(operator), value), target.type)


def then(first: n.Expression, second: n.Expression) -> n.Expression:
    return typed(n.Sequence(first, made(","), second), second.type)


def member(base: n.Expression, name: str) -> n.Expression:
    """A field or a swizzle."""
    type = base.type.fields[name].type if base.type.fields else VECTORS[base.type.base][len(name)]
    return typed(n.Member(base, made("."), made(name)), type)


def element(base: n.Expression, index: int) -> n.Expression:
    assert base.type.element
    number = literal(VECTORS["int"][1], [index])
    return typed(n.Index(base, made("["), number, made("]")), base.type.element)


def parts_of(value: n.Expression) -> list[n.Expression]:
    """The fields of a struct, the elements of an array, or the columns of a matrix."""
    if value.type.fields:
        return [member(value, name) for name in value.type.fields]
    return [element(value, index) for index in range(value.type.length)]


def components(value: n.Expression, indices: Sequence[int], letters: str = "xyzw") -> n.Expression:
    """Some components of a vector, with no swizzle of a swizzle and none that changes nothing."""
    if list(indices) == list(range(value.type.length)):
        return value
    if isinstance(value, n.Member) and value.base.type.is_vector:
        chosen = swizzle_indices(value.name) or ()
        return components(value.base, [chosen[each] for each in indices], letters_of(value.name))
    return member(value, "".join(letters[each] for each in indices))


def letters_of(swizzle: str) -> str:
    """The letters that WGSL has for a swizzle like this one. It lacks `stpq`."""
    return "rgba" if swizzle[0] in "rgba" else "xyzw"


def splat(value: n.Expression, size: int) -> n.Expression:
    is_short = value.type.length < size
    return construct(VECTORS[value.type.base][size], [value]) if is_short else value


def run(expression: n.Expression) -> n.Statement:
    return placed(n.ExpressionStatement(expression, made(";")), None)


def declare(variable: Variable, value: n.Expression | None = None) -> n.Declaration:
    declarator = n.Declarator(made(variable.name))
    declarator.variable, declarator.initializer = variable, value
    return n.Declaration(n.TypeName(made(variable.type.name)), [declarator])


def declared(statement: n.Statement | None) -> Variable | None:
    """The variable that it declares. After the first passes, there is at most one."""
    is_declaration = isinstance(statement, n.Declaration) and statement.declarators
    return statement.declarators[0].variable if is_declaration else None  # type: ignore[union-attr]


def block(statements: list[n.Statement]) -> n.Block:
    return n.Block(made("{"), statements, made("}"))


def branch(
    condition: n.Expression, taken: list[n.Statement], other: list[n.Statement] | None = None
) -> n.If:
    return n.If(made("if"), condition, block(taken), block(other) if other else None)


def jump(keyword: str, value: n.Expression | None = None) -> n.Jump:
    return n.Jump(made(keyword), value, made(";"))


def final_return(function: n.Function) -> n.Jump:
    """A `return` that comes after the last comments in the function."""
    statement = jump("return")
    statement.first = function.last
    return statement


def is_jump(statement: n.Statement, *keywords: str) -> bool:
    return isinstance(statement, n.Jump) and statement.keyword in keywords


def with_operands(node: _E, operands: list[n.Expression]) -> _E:
    if operands == n.operands(node):
        return node
    new: Any = copy(node)
    if isinstance(node, n.Call):
        new.arguments = operands
    else:
        for slot, operand in zip(_OPERAND_SLOTS[type(node)], operands, strict=True):
            setattr(new, slot, operand)
    result: _E = new
    return result


_OPERAND_SLOTS: dict[type, tuple[str, ...]] = {
    **dict.fromkeys((n.Binary, n.Assign, n.Sequence), ("left", "right")),
    **dict.fromkeys((n.Member, n.Method), ("base",)),
    n.Group: ("inner",),
    n.Unary: ("operand",),
    n.Index: ("base", "index"),
    n.Ternary: ("condition", "then", "otherwise"),
}
_EXPRESSION_SLOTS = ("expression", "value", "condition", "selector", "step")


def bottom_up(rewrite: Rewrite) -> Rewrite:
    """Applies a rewrite to every node of an expression, operands first."""

    def visit(node: n.Expression) -> n.Expression:
        operands = n.operands(node)
        return rewrite(with_operands(node, [*map(visit, operands)]) if operands else node)

    return visit


def statements_in(statements: Iterable[n.Statement]) -> Iterator[n.Statement]:
    """Each of them and all inside them, once, even if it stands in two places."""
    return iter({inner: None for each in statements for inner in n.substatements(each)})


def expressions_in(statements: Iterable[n.Statement]) -> Iterator[n.Expression]:
    for statement in statements_in(statements):
        labels = filter(None, statement.labels) if isinstance(statement, Clause) else ()
        for outermost in (*n.expressions_of(statement), *labels):
            yield from n.subexpressions(outermost)


def rewrite_outermost(statements: Iterable[n.Statement], rewrite: Rewrite) -> None:
    """Replaces each outermost expression in these statements, and in those inside them."""
    for statement in statements_in(statements):
        rewrite_own(statement, rewrite)


def rewrite_own(statement: n.Statement, rewrite: Rewrite) -> None:
    """As `rewrite_outermost`, but not in the statements inside it."""
    if isinstance(statement, n.Declaration):
        for each in statement.declarators:
            each.initializer = each.initializer and rewrite(each.initializer)
    for slot in _EXPRESSION_SLOTS:
        if isinstance(value := getattr(statement, slot, None), n.Expression):
            setattr(statement, slot, rewrite(value))


def replace_statements(
    statements: Iterable[n.Statement], replace: Callable[[n.Statement], list[n.Statement]]
) -> None:
    """Replaces each statement in the blocks inside these, innermost first."""
    for each in reversed(list(statements_in(statements))):
        if isinstance(each, n.Block):
            each.statements = [new for old in each.statements for new in replace(old)]


def body_of(node: n.Function | n.Loop | n.Switch) -> list[n.Statement]:
    assert isinstance(node.body, n.Block)
    return node.body.statements
