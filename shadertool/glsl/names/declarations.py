"""What a syntax tree declares, and how far each name reaches."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Literal, NamedTuple

from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import Model
from shadertool.glsl.dialects.types import ERROR, Type
from shadertool.glsl.nodes import Variable
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.source.text import LINE_END

Kind = Literal["variable", "function", "struct", "block", "field"]
_COMMENT_MARKS = re.compile(r"^\s*(?://+|/\*+|\*+(?!/))? ?|\*+/\s*$")


class TreeDeclaration(NamedTuple):
    """The numbers are those of tokens in the model's stream."""

    kind: Kind
    at: int
    statement: n.Statement
    scope: tuple[int, int] | None = None  # the first and last token that see a local
    owner: n.TypeName | None = None  # the struct or block that it is a member of

    @property
    def is_parameter(self) -> bool:
        return self.kind == "variable" and isinstance(self.statement, n.Function)


def declarations(model: Model) -> Iterator[TreeDeclaration]:
    """All that the tree declares, in the order of the text."""
    for statement in model.tree:
        yield from _in_statement(statement, None)


def owner_name(owner: n.TypeName) -> str:
    """The name that the type of a struct or block has in the model."""
    return owner.struct_name[1] if owner.struct_name else owner.name


def type_of(model: Model, variable: Variable) -> Type:
    """The checker distrusts a declaration beside a half-typed line, but its words still tell."""
    if variable.type is not ERROR:
        return variable.type
    statement = next((e.statement for e in declarations(model) if e.at == variable.at), None)
    written = []
    if isinstance(statement, n.Declaration):
        written = [(statement.type, each) for each in statement.declarators]
    elif isinstance(statement, n.Function):
        written = [(e.type, e.declarator) for e in statement.parameters if e.declarator]
    known = {**model.dialect.types, **{each.type.name: each.type for each in model.structs}}
    for name, declarator in written:
        if declarator.at == variable.at and (type := known.get(owner_name(name))):
            return type.array(0) if declarator.dimensions or name.dimension else type
    return ERROR


def comment_on(piece: Lexed, first: int, last: int) -> str:
    """The comment after some written tokens on their line, or else the one just above them."""
    after, before = (
        LINE_END.split(piece.gap_after(last))[0],
        LINE_END.split(piece.gap_after(first - 1)),
    )
    above = before[1:-1] if first else before[:-1]
    lines = [after] if after.strip() else [*takewhile(str.strip, reversed(above))][::-1]
    return "\n".join(_COMMENT_MARKS.sub("", line) for line in lines).strip()


def _in_statement(node: n.Statement, scope_end: int | None) -> Iterator[TreeDeclaration]:
    match node:
        case n.Declaration():
            yield from _in_declaration(node, scope_end)
        case n.InterfaceBlock():
            yield TreeDeclaration("block", node.type.at, node)
            yield from _members(node.type, "field" if node.instance else "variable")
            if node.instance:
                yield TreeDeclaration("variable", node.instance.at, node)
        case n.Function():
            yield from _in_function(node)
        case _:
            for inner, end in _inner_statements(node):
                yield from _in_statement(inner, end)


def _inner_statements(node: n.Statement) -> list[tuple[n.Statement, int]]:
    """Each with the token where its scope ends."""
    match node:
        case n.Block():
            return [(each, node.last) for each in node.statements]
        case n.If():
            return [(side, side.last) for side in (node.then, node.otherwise) if side]
        case n.Loop():
            parts = (node.start, node.condition, node.body)
            return [(part, node.last) for part in parts if isinstance(part, n.Statement)]
        case n.Switch():
            return [(node.body, node.last)]
    return []


def _in_function(node: n.Function) -> Iterator[TreeDeclaration]:
    yield from _struct(node.result, node, None)
    yield TreeDeclaration("function", node.at, node)
    for parameter in node.parameters:
        if declarator := parameter.declarator:
            yield TreeDeclaration(
                "variable", declarator.at, node, (declarator.name_end + 1, node.last)
            )
    if node.body:
        yield from _in_statement(node.body, node.last)


def _in_declaration(node: n.Declaration, scope_end: int | None) -> Iterator[TreeDeclaration]:
    yield from _struct(node.type, node, scope_end)
    for each in node.declarators:
        # A variable is not yet in scope in its own initial value.
        end = n.last_token(each.initializer) if each.initializer else each.name_end
        scope = None if scope_end is None else (end + 1, scope_end)
        yield TreeDeclaration("variable", each.at, node, scope)


def _struct(
    type: n.TypeName, statement: n.Statement, scope_end: int | None
) -> Iterator[TreeDeclaration]:
    if type.struct_name is not None:
        scope = None if scope_end is None else (type.last, scope_end)
        yield TreeDeclaration("struct", type.struct_name[0], statement, scope)
    yield from _members(type, "field")


def _members(type: n.TypeName, kind: Kind) -> Iterator[TreeDeclaration]:
    for member in type.members or ():
        for declarator in member.declarators:
            yield TreeDeclaration(kind, declarator.at, member, owner=type)
