"""Builds the trees of statements and whole shaders from the kinds of their tokens."""

from shadertool.glsl.parse import nodes as n
from shadertool.glsl.parse.declarations import DeclarationParser
from shadertool.glsl.parse.expressions import Refused
from shadertool.glsl.parse.kinds import (
    BASIC_TYPE,
    CASE,
    CLOSE_BRACE,
    CLOSE_ROUND,
    CLOSE_SQUARE,
    COLON,
    DEFAULT,
    DEFAULT_PRECISION,
    DO,
    ELSE,
    END,
    FOR,
    IDENTIFIER,
    IF,
    JUMP,
    LAYOUT,
    OPEN_BRACE,
    OPEN_ROUND,
    OPEN_SQUARE,
    PRECISION,
    QUALIFIER,
    RETURN,
    SEMICOLON,
    STRUCT,
    SWITCH,
    WHILE,
)

_DECLARING = frozenset((QUALIFIER, PRECISION, LAYOUT, STRUCT, DEFAULT_PRECISION))
_COMPOUND = frozenset((IF, RETURN, OPEN_BRACE, FOR, JUMP, WHILE, DO, SWITCH, CASE, DEFAULT))


class Parser(DeclarationParser):
    def shader(self, at: int) -> list[n.Statement]:
        kinds, tree = self.kinds, []
        while kinds[at] != END:
            node = self.declaration(at)
            if type(node) is n.Function:
                if kinds[node.last + 1] == SEMICOLON:
                    node.last += 1
                else:
                    node.body = self._block(node.last + 1)
                    node.last = node.body.last
            tree.append(node)
            at = node.last + 1
        return tree

    def _block(self, first: int) -> n.Block:
        kinds, statements = self.kinds, []
        if kinds[first] != OPEN_BRACE:
            raise Refused
        at = first + 1
        while (kind := kinds[at]) != CLOSE_BRACE:
            statement = self._compound(at) if kind in _COMPOUND else self._simple(at)
            statements.append(statement)
            at = statement.last + 1
        node = n.Block()
        node.first, node.statements, node.last = first, statements, at
        return node

    def _statement(self, at: int) -> n.Statement:
        return self._compound(at) if self.kinds[at] in _COMPOUND else self._simple(at)

    def _simple(self, at: int) -> n.Statement:
        """A declaration or an expression, with its `;`."""
        kinds = self.kinds
        kind, second = kinds[at], kinds[at + 1]
        if kind == IDENTIFIER and second != OPEN_SQUARE:
            declares = second == IDENTIFIER
        else:
            declares = (kind == BASIC_TYPE and second == IDENTIFIER) or self._declares(at)
        if declares:
            declaration = self.declaration(at)
            if type(declaration) is n.Function:
                declaration.last = self.expect(declaration.last + 1, SEMICOLON)
            return declaration
        node = n.Evaluation()
        node.first = at
        if kind == SEMICOLON:
            node.expression, node.last = None, at
        else:
            node.expression, node.last = self.expression(at), self.at
            if kinds[self.at] != SEMICOLON:
                raise Refused
        return node

    def _declares(self, at: int) -> bool:
        """Whether a declaration starts here, and not an expression."""
        kinds, kind = self.kinds, self.kinds[at]
        if kind not in (BASIC_TYPE, IDENTIFIER):
            return kind in _DECLARING
        after = at + 1
        if kinds[after] == OPEN_SQUARE:
            depth = 1
            while depth and kinds[after := after + 1] != END:
                depth += (kinds[after] == OPEN_SQUARE) - (kinds[after] == CLOSE_SQUARE)
            after += 1
        return kinds[after] == IDENTIFIER if kind == IDENTIFIER else kinds[after] != OPEN_ROUND

    def _compound(self, at: int) -> n.Statement:
        """A block, or a statement that starts with a keyword of its own."""
        kinds, kind = self.kinds, self.kinds[at]
        if kind in (RETURN, JUMP):
            if kind == JUMP or kinds[at + 1] == SEMICOLON:
                return n.Jump(at, None, self.expect(at + 1, SEMICOLON))
            return n.Jump(at, self.expression(at + 1), self.expect(self.at, SEMICOLON))
        if kind == OPEN_BRACE:
            return self._block(at)
        if kind == IF:
            condition, then = self._in_brackets(at + 1), self._statement(self.at + 1)
            if kinds[then.last + 1] != ELSE:
                return n.If(at, condition, then, None)
            # One frame for each link, since a chain of `else if` may be very long.
            read = self._compound if kinds[then.last + 2] in _COMPOUND else self._simple
            return n.If(at, condition, then, read(then.last + 2))
        if kind == SWITCH:
            return n.Switch(at, self._in_brackets(at + 1), self._block(self.at + 1))
        if kind == CASE:
            return n.Label(at, self.expression(at + 1), self.expect(self.at, COLON))
        if kind == DEFAULT:
            return n.Label(at, None, self.expect(at + 1, COLON))
        return self._for(at) if kind == FOR else self._while(at) if kind == WHILE else self._do(at)

    def _in_brackets(self, at: int) -> n.Expression:
        """Leaves the `)` in `self.at`."""
        inner = self.expression(self.expect(at, OPEN_ROUND) + 1)
        self.expect(self.at, CLOSE_ROUND)
        return inner

    def _condition(self, at: int) -> n.Expression | n.Declaration:
        return self.declared_condition(at) if self._declares(at) else self.expression(at)

    def _for(self, first: int) -> n.Loop:
        start = self._simple(self.expect(first + 1, OPEN_ROUND) + 1)
        self.at = start.last + 1
        condition = None if self.kinds[self.at] == SEMICOLON else self._condition(self.at)
        self.at = self.expect(self.at, SEMICOLON) + 1
        step = None if self.kinds[self.at] == CLOSE_ROUND else self.expression(self.at)
        body = self._statement(self.expect(self.at, CLOSE_ROUND) + 1)
        return n.Loop(first, start, condition, step, body, body.last)

    def _while(self, first: int) -> n.Loop:
        condition = self._condition(self.expect(first + 1, OPEN_ROUND) + 1)
        body = self._statement(self.expect(self.at, CLOSE_ROUND) + 1)
        return n.Loop(first, None, condition, None, body, body.last)

    def _do(self, first: int) -> n.Loop:
        body = self._statement(first + 1)
        condition = self._in_brackets(self.expect(body.last + 1, WHILE) + 1)
        return n.Loop(first, None, condition, None, body, self.expect(self.at + 1, SEMICOLON))
