"""The syntax tree of a shader, and the symbols that its names stand for.

The parser makes the nodes. The checker then fills in each expression's type, its symbol and any
implicit conversion, and from there on the tree does not change. `at`, `first` and `last` are
numbers of tokens, through which a node finds its place in the user's file. A pass that builds
nodes of its own gives them tokens from `made`, which have no place.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.types import ERROR, Storage, Type

Token = tuple[int, str]  # its number and its text
NOWHERE = -1
# A constant's scalars in order. The empty tuple is a constant whose value cannot be known.
Value = tuple[float, ...]


def made(text: str) -> Token:
    return NOWHERE, text


class Expression:
    """Each kind of expression sets the fields that apply to it, and leaves the others empty."""

    __slots__ = ("at", "converted_to", "type")
    at: int  # its own token: the name, the literal, the operator or the opening bracket
    operator = ""
    name = ""  # of a variable, a function, a constructed type, a field or a swizzle
    type: Type  # stays ERROR if it is unknown, or has an error that is already reported
    converted_to: Type | None  # the type that desktop GLSL turns it into by itself
    variable: Variable | None = None
    callee: UserFunction | Signature | Type | None = None  # a type is a constructor


class Name(Expression):
    __slots__ = ("name", "variable")

    def __init__(self, token: Token) -> None:
        self.at, self.name = token
        self.type, self.converted_to, self.variable = ERROR, None, None


class Hole(Expression):
    """A value that the application fills in when it runs. Its type stays unknown."""

    __slots__ = ("name",)

    def __init__(self, token: Token) -> None:
        self.at, self.name = token
        self.type, self.converted_to = ERROR, None


class Literal(Expression):
    __slots__ = ("text",)

    def __init__(self, token: Token) -> None:
        self.at, self.text = token
        self.type, self.converted_to = ERROR, None


class IntLiteral(Literal):
    __slots__ = ()


class UintLiteral(Literal):
    __slots__ = ()


class FloatLiteral(Literal):
    __slots__ = ()


class BoolLiteral(Literal):
    __slots__ = ()


class Group(Expression):
    """An expression in round brackets."""

    __slots__ = ("inner", "last")

    def __init__(self, opening: Token, inner: Expression, closing: Token) -> None:
        self.at, self.inner, self.last = opening[0], inner, closing[0]
        self.type, self.converted_to = ERROR, None


class Infix(Expression):
    __slots__ = ("left", "operator", "right")

    def __init__(self, left: Expression, operator: Token, right: Expression) -> None:
        self.left, (self.at, self.operator), self.right = left, operator, right
        self.type, self.converted_to = ERROR, None


class Binary(Infix):
    __slots__ = ()


class Assign(Infix):
    __slots__ = ()


class Sequence(Infix):
    """Two expressions with a comma between them."""

    __slots__ = ()


class Unary(Expression):
    __slots__ = ("is_postfix", "operand", "operator")

    def __init__(self, operator: Token, operand: Expression, is_postfix: bool = False) -> None:
        (self.at, self.operator), self.operand, self.is_postfix = operator, operand, is_postfix
        self.type, self.converted_to = ERROR, None


class Ternary(Expression):
    __slots__ = ("condition", "operator", "otherwise", "then")

    def __init__(
        self, condition: Expression, operator: Token, then: Expression, otherwise: Expression
    ) -> None:
        self.at, self.operator = operator
        self.condition, self.then, self.otherwise = condition, then, otherwise
        self.type, self.converted_to = ERROR, None


class Call(Expression):
    """A call of a function or a constructor."""

    __slots__ = ("arguments", "callee", "last", "name")

    def __init__(self, name: Token, _: Token, arguments: list[Expression], closing: Token) -> None:
        (self.at, self.name), self.arguments, self.last = name, arguments, closing[0]
        self.type, self.converted_to, self.callee = ERROR, None, None

    @property
    def has_hole(self) -> bool:
        """Whether an argument is a hole, which may stand for any number of them."""
        return any(type(each) is Hole for each in self.arguments)


class ArrayConstructor(Call):
    """As in `float[2](a, b)`. Its name is the type of the elements."""

    def __init__(
        self, type: TypeName, opening: Token, arguments: list[Expression], closing: Token
    ) -> None:
        super().__init__((type.at, type.name), opening, arguments, closing)
        assert type.dimension
        self.dimension = type.dimension


class Index(Expression):
    __slots__ = ("base", "index", "last")

    def __init__(self, base: Expression, opening: Token, index: Expression, closing: Token) -> None:
        self.base, self.at, self.index, self.last = base, opening[0], index, closing[0]
        self.type, self.converted_to = ERROR, None


class Member(Expression):
    """A field or a swizzle."""

    __slots__ = ("base", "name")

    def __init__(self, base: Expression, _: Token, name: Token) -> None:
        self.base, (self.at, self.name) = base, name
        self.type, self.converted_to = ERROR, None


class Method(Member):
    """As in `a.length()`."""

    def __init__(self, base: Expression, dot: Token, name: Token, _: Token, closing: Token) -> None:
        super().__init__(base, dot, name)
        self.last = closing[0]


class Dimension:
    def __init__(self, opening: Token, size: Expression | None, closing: Token) -> None:
        self.first, self.size, self.last = opening[0], size, closing[0]


class LayoutItem:
    """As in `std140` or `location = 1`."""

    def __init__(self, name: Token, value: Expression | None = None) -> None:
        (self.at, self.name), self.value = name, value


class TypeName:
    """A type as it is written. If it lists `members`, its name is `struct` or that of a block.

    A `layout(...)` has its first word among the `qualifiers`, and its items in `layout`.
    """

    layout: tuple[LayoutItem, ...] = ()
    members: list[Declaration] | None = None
    struct_name: Token | None = None

    def __init__(self, name: Token, dimension: Dimension | None = None) -> None:
        (self.at, self.name), self.dimension = name, dimension
        self.last = dimension.last if dimension else self.at
        self.qualifiers: list[Token] = []

    @property
    def first(self) -> int:
        return self.qualifiers[0][0] if self.qualifiers else self.at


class Declarator:
    """One name in a declaration, with its array size and its value."""

    dimensions: tuple[Dimension, ...] = ()
    initializer: Expression | None = None
    variable: Variable | None = None  # a field of a struct has none

    def __init__(self, name: Token) -> None:
        self.at, self.name = name

    @property
    def name_end(self) -> int:
        return self.dimensions[-1].last if self.dimensions else self.at


class Parameter:
    def __init__(self, type: TypeName, declarator: Declarator | None = None) -> None:
        self.type, self.declarator = type, declarator


class Statement:
    first: int
    last: int


class Declaration(Statement):
    def __init__(self, type: TypeName, declarators: list[Declarator]) -> None:
        self.type, self.declarators = type, declarators
        self.first, self.last = type.first, type.last


class InterfaceBlock(Statement):
    """As in `uniform Lights { ... } lights;`. `type` has its name, qualifiers and members."""

    def __init__(self, type: TypeName) -> None:
        self.type, self.first, self.last = type, type.first, type.last
        self.instance: Declarator | None = None


class DefaultLayout(Statement):
    """As in `layout(std140) uniform;`. `type` has only qualifiers."""

    def __init__(self, type: TypeName) -> None:
        self.type, self.first, self.last = type, type.first, type.last


class DefaultPrecision(Statement):
    def __init__(self, keyword: Token, precision: Token, type: TypeName, end: Token) -> None:
        self.first, self.type, self.last = keyword[0], type, end[0]
        self.precision_at, self.precision = precision


class Function(Statement):
    """A definition or, without a body, a prototype."""

    body: Block | None = None
    symbol: UserFunction | None = None

    def __init__(
        self, result: TypeName, name: Token, parameters: list[Parameter], closing: Token
    ) -> None:
        self.result, (self.at, self.name), self.parameters = result, name, parameters
        self.first, self.last = result.first, closing[0]


class Block(Statement):
    def __init__(self, opening: Token, statements: list[Statement], closing: Token) -> None:
        self.first, self.statements, self.last = opening[0], statements, closing[0]


class ExpressionStatement(Statement):
    """The empty statement is one with no expression."""

    def __init__(self, expression: Expression | None, end: Token) -> None:
        self.expression, self.last = expression, end[0]
        self.first = first_token(expression) if expression else self.last


class If(Statement):
    def __init__(
        self, keyword: Token, condition: Expression, then: Statement, otherwise: Statement | None
    ) -> None:
        self.first, self.last = keyword[0], (otherwise or then).last
        self.condition, self.then, self.otherwise = condition, then, otherwise


class Loop(Statement):
    """Its keyword is `for`, `while` or `do`."""

    def __init__(
        self,
        keyword: Token,
        start: Statement | None,
        condition: Expression | Declaration | None,
        step: Expression | None,
        body: Statement,
    ) -> None:
        (self.first, self.keyword), self.last = keyword, body.last
        self.start, self.condition, self.step, self.body = start, condition, step, body


class Switch(Statement):
    """Its labels stand among the statements of its body."""

    def __init__(self, keyword: Token, selector: Expression, body: Block) -> None:
        self.first, self.selector, self.body, self.last = keyword[0], selector, body, body.last


class Label(Statement):
    """Its keyword is `case`, which has a value, or `default`."""

    def __init__(self, keyword: Token, value: Expression | None, end: Token) -> None:
        (self.first, self.keyword), self.value, self.last = keyword, value, end[0]


class Jump(Statement):
    """Its keyword is `break`, `continue`, `discard` or `return`."""

    def __init__(self, keyword: Token, value: Expression | None, end: Token) -> None:
        (self.first, self.keyword), self.value, self.last = keyword, value, end[0]


class Variable:
    """`storage` is its role, however that was spelt. `at` is -1 for built-ins."""

    def __init__(
        self, name: str, type: Type, storage: Storage, precision: str | None, at: int, depth: int
    ) -> None:
        self.name, self.type, self.precision = name, type, precision
        self.storage: Storage = storage
        self.at, self.depth = at, depth
        self.uses: list[int] = []  # every mention, read or write
        self.writes: list[Write] = []
        self.value: Value | None = None
        self.invariant = False
        self.interpolation = "smooth"  # or flat, or noperspective
        self.location: int | None = None
        self.block: str | None = None  # the block that it is a member or the instance of
        self.declaration: Declaration | None = None
        self.declarator: Declarator | None = None

    @property
    def is_builtin(self) -> bool:
        return self.at < 0

    @property
    def is_read(self) -> bool:
        return len(self.uses) > sum(not write.also_reads for write in self.writes)


class Write(NamedTuple):
    """One place where a variable, or a part of it, is given a value."""

    at: int  # the variable's name
    target: Expression  # the name, with any field, swizzle or index
    cause: Expression  # the assignment, the `++` or the call
    also_reads: bool
    conditional: bool  # on one side of `?:`, `&&` or `||`

    @property
    def assigns_whole(self) -> bool:
        """Whether it is a plain `name = value`."""
        return type(self.target) is Name and self.cause.operator == "="


class UserFunction:
    """One overload of a function that the shader or its host declares."""

    def __init__(self, name: str, result: Type, parameters: list[Variable], node: Function) -> None:
        self.name, self.result, self.parameters, self.node = name, result, parameters, node
        self.definition: Function | None = None
        self.calls: list[tuple[Call, UserFunction]] = []
        self.uses: list[int] = []

    def __str__(self) -> str:
        listed = [
            f"{'' if p.storage == 'in' else p.storage + ' '}{p.type} {p.name}".strip()
            for p in self.parameters
        ]
        return f"{self.result} {self.name}({', '.join(listed)})"


# The functions below compare types, since an `isinstance` that fails takes several times as long.
_LEAVES = frozenset((Name, Hole, FloatLiteral, IntLiteral, UintLiteral, BoolLiteral))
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
        elif kind is Ternary:
            node = node.condition
        elif kind is Unary and node.is_postfix:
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
        elif kind is Ternary:
            node = node.otherwise
        elif kind is Unary and not node.is_postfix:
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
    Ternary: lambda node: [node.condition, node.then, node.otherwise],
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


def expressions_of(node: Statement) -> list[Expression]:
    """The outermost expressions of the statement itself, without those of statements inside it."""
    found: list[Expression | None] = []
    if isinstance(node, ExpressionStatement):
        found = [node.expression]
    elif isinstance(node, Declaration):
        found = [each.initializer for each in node.declarators]
    elif isinstance(node, (Jump, Label)):
        found = [node.value]
    elif isinstance(node, If):
        found = [node.condition]
    elif isinstance(node, Switch):
        found = [node.selector]
    elif isinstance(node, Loop):
        test = node.condition
        found = [*(expressions_of(test) if isinstance(test, Declaration) else [test]), node.step]
    return [each for each in found if each]


def variables_in(node: Expression) -> list[Variable]:
    return [each.variable for each in subexpressions(node) if each.variable]
