"""Builds the trees of types and declarations from the kinds of their tokens."""

from shadertool.glsl.parse import nodes as n
from shadertool.glsl.parse.expressions import ExpressionParser, Refused
from shadertool.glsl.parse.kinds import (
    ASSIGN,
    BASIC_TYPE,
    CLOSE_BRACE,
    CLOSE_ROUND,
    COMMA,
    DEFAULT_PRECISION,
    IDENTIFIER,
    LAYOUT,
    OPEN_BRACE,
    OPEN_ROUND,
    OPEN_SQUARE,
    PRECISION,
    QUALIFIER,
    SEMICOLON,
    STRUCT,
)

# Types that are one word, which trees share as they do the leaves of expressions.
_PLAIN_TYPES: list[n.TypeName | None] = []


class DeclarationParser(ExpressionParser):
    def __init__(self, kinds: list[int]) -> None:
        super().__init__(kinds)
        _PLAIN_TYPES.extend([None] * (len(kinds) - len(_PLAIN_TYPES)))

    def declaration(self, at: int) -> n.Statement:
        """With its `;`. Of a function only the header is read, since a body may follow."""
        kinds = self.kinds
        if kinds[at] == BASIC_TYPE or kinds[at] == IDENTIFIER:
            type = self.full_type(at)
        elif kinds[at] == DEFAULT_PRECISION:
            type = self._specifier(n.TypeName(self.expect(at + 1, PRECISION) + 1))
            return n.DefaultPrecision(at, at + 1, type, self.expect(type.last + 1, SEMICOLON))
        else:
            type = self._qualifiers(at)
            if type.qualifiers and kinds[type.at] == SEMICOLON:
                return n.DefaultLayout(type, type.at)
            if kinds[type.at] == IDENTIFIER and kinds[type.at + 1] == OPEN_BRACE:
                return self._interface_block(type)
            self._specifier(type)
        after = type.last + 1
        if kinds[after] == IDENTIFIER:
            if kinds[after + 1] == OPEN_ROUND:
                return self._header(type, after)
            declarators = [self._declarator(after, True)]
            after = self.at
        elif type.qualifiers or kinds[at] == BASIC_TYPE or (type.members and not type.dimension):
            declarators = []
        else:
            raise Refused
        while kinds[after] == COMMA:
            declarators.append(self._declarator(after + 1, True))
            after = self.at
        if kinds[after] != SEMICOLON:
            raise Refused
        node = n.Declaration()
        node.type, node.declarators = type, declarators
        node.first, node.last = at, after
        return node

    def declared_condition(self, at: int) -> n.Declaration:
        node = n.Declaration()
        node.type = self.full_type(at)
        self.expect(node.type.last + 2, ASSIGN)
        node.declarators = [self._declarator(node.type.last + 1, True)]
        node.first, node.last = at, self.at - 1
        return node

    def full_type(self, at: int) -> n.TypeName:
        kinds = self.kinds
        if (kinds[at] == BASIC_TYPE or kinds[at] == IDENTIFIER) and kinds[at + 1] != OPEN_SQUARE:
            if (plain := _PLAIN_TYPES[at]) is None:
                plain = _PLAIN_TYPES[at] = n.TypeName(at)
            return plain
        return self._specifier(self._qualifiers(at))

    def _qualifiers(self, at: int) -> n.TypeName:
        """A type that has only its qualifiers so far, if any, and the token after them."""
        kinds, type = self.kinds, n.TypeName(at)
        while (kind := kinds[at]) in (QUALIFIER, PRECISION, LAYOUT):
            type.qualifiers.append(at)
            at = self._layout(type, at) if kind == LAYOUT else at + 1
        type.at = type.last = at
        return type

    def _layout(self, type: n.TypeName, at: int) -> int:
        """Adds its items to the type, and returns the token after it."""
        at, items = self.expect(at + 1, OPEN_ROUND), list[n.LayoutItem]()
        while not items or self.kinds[at] == COMMA:
            item = n.LayoutItem(self.expect(at + 1, IDENTIFIER))
            at += 2
            if self.kinds[at] == ASSIGN:
                item.value = self.conditional(at + 1)
                at = self.at
            items.append(item)
        type.layout += tuple(items)
        return self.expect(at, CLOSE_ROUND) + 1

    def _specifier(self, type: n.TypeName) -> n.TypeName:
        """Reads the rest of a type whose name is at `type.at`."""
        kind = self.kinds[type.at]
        if kind == STRUCT:
            if self.kinds[type.at + 1] == IDENTIFIER:
                type.struct_name = type.at + 1
            self._members(type, (type.struct_name or type.at) + 1)
        elif kind not in (BASIC_TYPE, IDENTIFIER):
            raise Refused
        if self.kinds[type.last + 1] == OPEN_SQUARE:
            read = self.dimension_of_name if kind == IDENTIFIER else self.dimension
            type.dimension = read(type.last + 1)
            type.last = type.dimension.last
        return type

    def _members(self, type: n.TypeName, brace: int) -> None:
        at, type.members = self.expect(brace, OPEN_BRACE) + 1, []
        while not type.members or self.kinds[at] != CLOSE_BRACE:
            member = n.Declaration()
            member.first, member.type = at, self.full_type(at)
            member.declarators = [self._declarator(member.type.last + 1, False)]
            while self.kinds[self.at] == COMMA:
                member.declarators.append(self._declarator(self.at + 1, False))
            member.last = self.expect(self.at, SEMICOLON)
            type.members.append(member)
            at = member.last + 1
        type.last = at

    def _interface_block(self, type: n.TypeName) -> n.InterfaceBlock:
        self._members(type, type.at + 1)
        if self.kinds[type.last + 1] == SEMICOLON:
            return n.InterfaceBlock(type, None, type.last + 1)
        instance = self._declarator(type.last + 1, False)
        return n.InterfaceBlock(type, instance, self.expect(self.at, SEMICOLON))

    def _declarator(self, at: int, may_have_value: bool) -> n.Declarator:
        kinds = self.kinds
        if kinds[at] != IDENTIFIER:
            raise Refused
        node = n.Declarator()
        node.at, node.dimensions = at, ()
        at += 1
        if kinds[at] == OPEN_SQUARE:
            dimensions = []
            while kinds[at] == OPEN_SQUARE:
                dimensions.append(self.dimension(at))
                at = dimensions[-1].last + 1
            node.dimensions = tuple(dimensions)
        if kinds[at] == ASSIGN and may_have_value:
            node.initializer = self.assignment(at + 1)
        else:
            node.initializer, self.at = None, at
        return node

    def _header(self, result: n.TypeName, name: int) -> n.Function:
        kinds, at = self.kinds, name + 2
        parameters: list[n.Parameter] = []
        while kinds[at] != CLOSE_ROUND:
            if parameters:
                at = self.expect(at, COMMA) + 1
            parameter = n.Parameter()
            parameter.type, parameter.declarator = self.full_type(at), None
            at = parameter.type.last + 1
            if kinds[at] == IDENTIFIER:
                parameter.declarator = self._declarator(at, False)
                at = self.at
            parameters.append(parameter)
        return n.Function(result, name, parameters, at)
