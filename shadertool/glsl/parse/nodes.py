"""The syntax tree. Nodes hold token numbers, never text, and do not change once parsed.

Every expression has its own token, `at`, under which side tables file what they know about it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any


class Expression:
    __slots__ = ("at",)
    at: int


class Name(Expression):
    __slots__ = ()

    def __init__(self, at: int) -> None:
        self.at = at


class Literal(Expression):
    __slots__ = ()

    def __init__(self, at: int) -> None:
        self.at = at


class IntLiteral(Literal):
    __slots__ = ()


class UintLiteral(Literal):
    __slots__ = ()


class FloatLiteral(Literal):
    __slots__ = ()


class BoolLiteral(Literal):
    __slots__ = ()


class Group(Expression):
    __slots__ = ("inner", "last")

    def __init__(self, at: int, inner: Expression, last: int) -> None:
        self.at, self.inner, self.last = at, inner, last


class Infix(Expression):
    __slots__ = ("left", "right")

    def __init__(self, left: Expression, at: int, right: Expression) -> None:
        self.left, self.at, self.right = left, at, right


class Binary(Infix):
    __slots__ = ()


class Assign(Infix):
    __slots__ = ()


class Sequence(Infix):
    __slots__ = ()


class Unary(Expression):
    __slots__ = ("operand",)

    def __init__(self, at: int, operand: Expression) -> None:
        self.at, self.operand = at, operand


class Choice(Expression):
    __slots__ = ("condition", "otherwise", "then")

    def __init__(
        self, condition: Expression, at: int, then: Expression, otherwise: Expression
    ) -> None:
        self.condition, self.at, self.then, self.otherwise = condition, at, then, otherwise


class Call(Expression):
    """A function call or a constructor; `at` is its name."""

    __slots__ = ("arguments", "last")

    def __init__(self, at: int, arguments: list[Expression], last: int) -> None:
        self.at, self.arguments, self.last = at, arguments, last


class ArrayConstructor(Call):
    """As in `float[2](a, b)`; `at` is the type of the elements."""

    __slots__ = ("dimension",)

    def __init__(
        self, at: int, dimension: Dimension, arguments: list[Expression], last: int
    ) -> None:
        self.at, self.dimension, self.arguments, self.last = at, dimension, arguments, last


class Index(Expression):
    __slots__ = ("base", "index", "last")

    def __init__(self, base: Expression, at: int, index: Expression, last: int) -> None:
        self.base, self.at, self.index, self.last = base, at, index, last


class Member(Expression):
    """A field or a swizzle; `at` is the name after the dot."""

    __slots__ = ("base",)

    def __init__(self, base: Expression, at: int) -> None:
        self.base, self.at = base, at


class Method(Member):
    """As in `a.length()`."""

    __slots__ = ("last",)

    def __init__(self, base: Expression, at: int, last: int) -> None:
        self.base, self.at, self.last = base, at, last


class Dimension:
    __slots__ = ("first", "last", "size")

    def __init__(self, first: int, size: Expression | None, last: int) -> None:
        self.first, self.size, self.last = first, size, last


class LayoutItem:
    """As in `std140` or `location = 1`; `at` is the name."""

    __slots__ = ("at", "value")

    def __init__(self, at: int, value: Expression | None = None) -> None:
        self.at, self.value = at, value


class TypeName:
    """A type as written. `at` is its name, or the word `struct` if it lists `members`.

    Of a `layout(...)`, `qualifiers` holds the first word, and `layout` what is in the brackets.
    """

    __slots__ = ("at", "dimension", "last", "layout", "members", "qualifiers", "struct_name")

    def __init__(self, at: int, dimension: Dimension | None = None) -> None:
        self.at, self.dimension = at, dimension
        self.last = dimension.last if dimension else at
        self.qualifiers: list[int] = []
        self.layout: tuple[LayoutItem, ...] = ()
        self.members: list[Declaration] | None = None
        self.struct_name: int | None = None

    @property
    def first(self) -> int:
        return self.qualifiers[0] if self.qualifiers else self.at


class Declarator:
    __slots__ = ("at", "dimensions", "initializer")

    def __init__(self, at: int) -> None:
        self.at = at
        self.dimensions: tuple[Dimension, ...] = ()
        self.initializer: Expression | None = None

    @property
    def name_end(self) -> int:
        return self.dimensions[-1].last if self.dimensions else self.at


class Parameter:
    __slots__ = ("declarator", "type")

    def __init__(self, type: TypeName, declarator: Declarator | None = None) -> None:
        self.type, self.declarator = type, declarator


class Statement:
    """`first` and `last` are its outermost tokens."""

    __slots__ = ("first", "last")
    first: int
    last: int


class Declaration(Statement):
    __slots__ = ("declarators", "type")

    def __init__(self, type: TypeName, declarators: list[Declarator]) -> None:
        self.type, self.declarators = type, declarators
        self.first, self.last = type.first, type.last


class InterfaceBlock(Statement):
    """As in `uniform Lights { ... } lights;`. `type` has its name, qualifiers and members."""

    __slots__ = ("instance", "type")

    def __init__(self, type: TypeName, instance: Declarator | None, last: int) -> None:
        self.type, self.instance = type, instance
        self.first, self.last = type.first, last


class DefaultLayout(Statement):
    """As in `layout(std140) uniform;`. `type` has only qualifiers."""

    __slots__ = ("type",)

    def __init__(self, type: TypeName, last: int) -> None:
        self.type, self.first, self.last = type, type.first, last


class DefaultPrecision(Statement):
    __slots__ = ("precision", "type")

    def __init__(self, first: int, precision: int, type: TypeName, last: int) -> None:
        self.first, self.precision, self.type, self.last = first, precision, type, last


class Function(Statement):
    """A definition or, without a body, a prototype; `at` is its name."""

    __slots__ = ("at", "body", "parameters", "result")

    def __init__(self, result: TypeName, at: int, parameters: list[Parameter], last: int) -> None:
        self.result, self.at, self.parameters = result, at, parameters
        self.first, self.last = result.first, last
        self.body: Block | None = None


class Block(Statement):
    __slots__ = ("statements",)

    def __init__(self, first: int, statements: list[Statement], last: int) -> None:
        self.first, self.statements, self.last = first, statements, last


class Evaluation(Statement):
    """An expression statement, or the empty statement."""

    __slots__ = ("expression",)

    def __init__(self, expression: Expression | None, last: int) -> None:
        self.expression, self.last = expression, last
        self.first = first_token(expression) if expression else last


class If(Statement):
    __slots__ = ("condition", "otherwise", "then")

    def __init__(
        self, first: int, condition: Expression, then: Statement, otherwise: Statement | None
    ) -> None:
        self.first, self.last = first, (otherwise or then).last
        self.condition, self.then, self.otherwise = condition, then, otherwise


class Loop(Statement):
    """`for`, `while` or `do`, as its first token says."""

    __slots__ = ("body", "condition", "start", "step")

    def __init__(
        self,
        first: int,
        start: Statement | None,
        condition: Expression | Declaration | None,
        step: Expression | None,
        body: Statement,
        last: int,
    ) -> None:
        self.first, self.last = first, last
        self.start, self.condition, self.step, self.body = start, condition, step, body


class Switch(Statement):
    """Its labels stand among the statements of its body."""

    __slots__ = ("body", "selector")

    def __init__(self, first: int, selector: Expression, body: Block) -> None:
        self.first, self.selector, self.body, self.last = first, selector, body, body.last


class Label(Statement):
    """`case value:`, or `default:` if there is no value."""

    __slots__ = ("value",)

    def __init__(self, first: int, value: Expression | None, last: int) -> None:
        self.first, self.value, self.last = first, value, last


class Jump(Statement):
    """`break`, `continue`, `discard` or `return`, as its first token says."""

    __slots__ = ("value",)

    def __init__(self, first: int, value: Expression | None, last: int) -> None:
        self.first, self.value, self.last = first, value, last


# The functions below compare types, since an `isinstance` that fails takes several times as long.
_LEAVES = frozenset((Name, FloatLiteral, IntLiteral, UintLiteral, BoolLiteral))
_INFIXES = frozenset((Binary, Assign, Sequence))
_SELECTORS = frozenset((Member, Method, Index))
_BRACKETED = frozenset((Call, ArrayConstructor, Group, Index, Method))


def first_token(expression: Expression) -> int:
    node: Any = expression
    while (kind := type(node)) not in _LEAVES:
        if kind in _INFIXES:
            node = node.left
        elif kind in _SELECTORS:
            node = node.base
        elif kind is Choice:
            node = node.condition
        elif kind is Unary and node.operand.at < node.at:
            node = node.operand
        else:
            break
    first: int = node.at
    return first


def last_token(expression: Expression) -> int:
    node: Any = expression
    while (kind := type(node)) not in _LEAVES:
        if kind in _INFIXES:
            node = node.right
        elif kind is Choice:
            node = node.otherwise
        elif kind is Unary and node.operand.at > node.at:
            node = node.operand
        else:
            break
    last: int = node.last if kind in _BRACKETED else node.at
    return last


def extent(node: Expression) -> tuple[int, int]:
    return first_token(node), last_token(node)


def ungrouped(node: Expression) -> Expression:
    while type(node) is Group:
        node = node.inner
    return node


_OPERANDS: dict[type[Expression], Callable[[Any], list[Expression]]] = {
    **dict.fromkeys(_LEAVES, lambda _: []),
    **dict.fromkeys(_INFIXES, lambda node: [node.left, node.right]),
    **dict.fromkeys((Call, ArrayConstructor), lambda node: node.arguments),
    **dict.fromkeys((Member, Method), lambda node: [node.base]),
    Group: lambda node: [node.inner],
    Unary: lambda node: [node.operand],
    Index: lambda node: [node.base, node.index],
    Choice: lambda node: [node.condition, node.then, node.otherwise],
}


def operands(node: Expression) -> list[Expression]:
    return _OPERANDS[type(node)](node)


def subexpressions(node: Expression) -> Iterator[Expression]:
    """The expression and all inside it, outermost first."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(operands(node))


def substatements(node: Statement) -> Iterator[Statement]:
    """The statement and all inside it, in the order of the text."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, Block):
            waiting += reversed(node.statements)
        elif isinstance(node, If):
            waiting += filter(None, (node.otherwise, node.then))
        elif isinstance(node, Loop):
            waiting += filter(None, (node.body, node.start))
        elif isinstance(node, (Function, Switch)) and node.body:
            waiting.append(node.body)
