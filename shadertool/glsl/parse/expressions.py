"""Builds the trees of expressions from the kinds of their tokens.

Each method is given the number of its first token. Where the node that it returns does not say
which token comes next, it leaves that in `self.at`.
"""

from typing import Any

from shadertool.glsl.parse import nodes as n
from shadertool.glsl.parse.kinds import (
    ASSIGN,
    BASIC_TYPE,
    BOOLEAN,
    CLOSE_ROUND,
    CLOSE_SQUARE,
    COLON,
    COMMA,
    DOT,
    FLOAT,
    IDENTIFIER,
    INTEGER,
    NEGATION,
    OPEN_ROUND,
    OPEN_SQUARE,
    OR,
    QUESTION,
    SIGN,
    STEP,
    UNSIGNED,
)

# A leaf holds only its token's number, so one node serves every tree that has it there.
_NAMES: list[n.Name | None] = []
_FLOATS: list[n.FloatLiteral | None] = []
_LITERALS = {INTEGER: n.IntLiteral, UNSIGNED: n.UintLiteral, BOOLEAN: n.BoolLiteral}


class Refused(Exception):
    """There is a syntax error. Finding its cause is the job of `recovery`."""


class ExpressionParser:
    def __init__(self, kinds: list[int]) -> None:
        self.kinds = kinds
        self.at = 0
        for leaves in (_NAMES, _FLOATS):
            leaves += [None] * (len(kinds) - len(leaves))

    def expect(self, at: int, kind: int) -> int:
        if self.kinds[at] != kind:
            raise Refused
        return at

    def expression(self, at: int) -> n.Expression:
        node = self.assignment(at)
        while self.kinds[self.at] == COMMA:
            sequence = n.Sequence()
            sequence.left, sequence.at = node, self.at
            sequence.right = self.assignment(self.at + 1)
            node = sequence
        return node

    def conditional(self, at: int) -> n.Expression:
        node = self.assignment(at)
        if type(node) is n.Assign:
            raise Refused
        return node

    def assignment(self, at: int) -> n.Expression:
        """Most tokens pass through here, so the common operands are read without a call."""
        kinds = self.kinds
        node: Any
        # The operations that wait for their right side: the last, how tightly it binds, and
        # a chain of those before it.
        waiting: Any = None
        binding = 0
        earlier: Any = None
        prefixes: Any = None  # a chain of the operators in front of the operand
        while True:
            kind = kinds[at]
            if kind == IDENTIFIER:
                kind = kinds[at + 1]
                if kind == OPEN_ROUND:
                    node = self._call(n.Call(), at, at + 2)
                    at = node.last
                elif kind == OPEN_SQUARE:
                    node = self._element_or_array(at)
                    at = node.last
                elif (node := _NAMES[at]) is None:
                    node = _NAMES[at] = n.Name(at)
            elif kind == FLOAT:
                if (node := _FLOATS[at]) is None:
                    node = _FLOATS[at] = n.FloatLiteral(at)
            elif kind == BASIC_TYPE:
                if kinds[at + 1] == OPEN_ROUND:
                    node = self._call(n.Call(), at, at + 2)
                else:
                    node = self._array(at, self.dimension(at + 1))
                at = node.last
            elif kind == OPEN_ROUND:
                node = n.Group()
                node.at, node.inner = at, self.expression(at + 1)
                at = node.last = self.at
                if kinds[at] != CLOSE_ROUND:
                    raise Refused
            elif kind in _LITERALS:
                node = _LITERALS[kind](at)
            elif kind in (SIGN, NEGATION, STEP):
                prefixes = at, prefixes
                at += 1
                continue
            else:
                raise Refused
            at += 1
            kind = kinds[at]
            while kind >= DOT:
                if kind == DOT and kinds[at + 1] == IDENTIFIER and kinds[at + 2] != OPEN_ROUND:
                    member = n.Member()
                    member.base, member.at = node, at + 1
                    node = member
                    at += 2
                else:
                    node = self._other_postfix(node, at)
                    at = self.at
                kind = kinds[at]
            while prefixes is not None:
                prefixed = n.Unary()
                prefixed.at, prefixes = prefixes
                prefixed.operand = node
                node = prefixed
            while binding >= kind and waiting is not None:
                waiting.right = node
                node = waiting
                waiting, binding, earlier = earlier
            if kind < ASSIGN:
                self.at = at
                result: n.Expression = node
                return result
            if kind < OR:
                return self._choice(node, at) if kind == QUESTION else self._assign(node, at)
            earlier = waiting, binding, earlier
            waiting, binding = n.Binary(), kind
            waiting.left, waiting.at = node, at
            at += 1

    def dimension(self, at: int) -> n.Dimension:
        if self.kinds[self.expect(at, OPEN_SQUARE) + 1] == CLOSE_SQUARE:
            return n.Dimension(at, None, at + 1)
        size = self.conditional(at + 1)
        return n.Dimension(at, size, self.expect(self.at, CLOSE_SQUARE))

    def dimension_of_name(self, at: int) -> n.Dimension:
        """Any expression may follow a name, since only what comes after the `]` shows a type."""
        if self.kinds[at + 1] == CLOSE_SQUARE:
            return n.Dimension(at, None, at + 1)
        size = self.expression(at + 1)
        return n.Dimension(at, size, self.expect(self.at, CLOSE_SQUARE))

    def _assign(self, target: n.Expression, at: int) -> n.Assign:
        if type(target) is n.Binary:
            raise Refused
        node = n.Assign()
        node.left, node.at, node.right = target, at, self.assignment(at + 1)
        return node

    def _choice(self, condition: n.Expression, at: int) -> n.Choice:
        then = self.expression(at + 1)
        return n.Choice(condition, at, then, self.assignment(self.expect(self.at, COLON) + 1))

    def _call(self, node: n.Call, name: int, at: int) -> n.Call:
        """`at` is the token after the `(`."""
        kinds = self.kinds
        node.at = name
        if kinds[at] == CLOSE_ROUND:
            node.arguments = []
        elif kinds[at] == BASIC_TYPE and kinds[at + 1] == CLOSE_ROUND:  # as in `f(void)`
            node.arguments = [n.Name(at)]
            at += 1
        else:
            node.arguments = arguments = [self.assignment(at)]
            at = self.at
            while kinds[at] == COMMA:
                arguments.append(self.assignment(at + 1))
                at = self.at
            if kinds[at] != CLOSE_ROUND:
                raise Refused
        node.last = at
        return node

    def _array(self, at: int, dimension: n.Dimension) -> n.Call:
        node = n.ArrayConstructor()
        node.dimension = dimension
        return self._call(node, at, self.expect(dimension.last + 1, OPEN_ROUND) + 1)

    def _element_or_array(self, at: int) -> n.Index | n.Call:
        brackets = self.dimension_of_name(at + 1)
        if brackets.size is None or self.kinds[brackets.last + 1] == OPEN_ROUND:
            return self._array(at, brackets)
        return n.Index(n.Name(at), at + 1, brackets.size, brackets.last)

    def _other_postfix(self, operand: n.Expression, at: int) -> n.Expression:
        kind = self.kinds[at]
        if kind == STEP:
            step = n.Unary()
            step.at, step.operand, self.at = at, operand, at + 1
            return step
        node: n.Index | n.Method
        if kind == OPEN_SQUARE:
            index = self.expression(at + 1)
            node = n.Index(operand, at, index, self.expect(self.at, CLOSE_SQUARE))
        else:
            name = self.expect(at + 1, IDENTIFIER)
            node = n.Method(operand, name, self.expect(at + 3, CLOSE_ROUND))
        self.at = node.last + 1
        return node
