"""What is known about one shader under one set of defines."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from shadertool.glsl import nodes as n
from shadertool.glsl.dialects.builtins import COLOUR_OUTPUTS, Signature
from shadertool.glsl.dialects.types import Stage, Storage, Type
from shadertool.glsl.includes import walk
from shadertool.glsl.nodes import UserFunction, Variable
from shadertool.glsl.preprocess.stream import Stream

HOST, GLOBAL = 0, 1  # the two outermost scopes; built-ins are at -1


class Overloads:
    __slots__ = ("at", "depth", "functions")

    def __init__(self, at: int, depth: int) -> None:
        self.at, self.depth = at, depth
        self.functions: dict[tuple[Type, ...], UserFunction] = {}


class StructSymbol(NamedTuple):
    type: Type
    at: int
    depth: int


class BlockSymbol(NamedTuple):
    """A uniform block or, in desktop GLSL, a block of inputs or outputs."""

    type: Type  # its name and members
    at: int
    depth: int
    storage: Storage
    instance: Variable | None
    variables: tuple[Variable, ...]  # the instance, or else one for each member
    row_major: bool
    row_major_members: frozenset[str]


Symbol = Variable | Overloads | StructSymbol | BlockSymbol


class Interface(NamedTuple):
    """What one stage declares to the page and to the other stage, by name."""

    stage: Stage
    inputs: Mapping[str, Variable]
    outputs: Mapping[str, Variable]
    uniforms: Mapping[str, Variable]
    colour_outputs: Mapping[str, Variable]  # declared, or built in and mentioned
    # The members and instances of blocks are only here, and not among the above.
    uniform_blocks: Mapping[str, BlockSymbol]
    varying_blocks: Mapping[str, BlockSymbol]

    @property
    def attributes(self) -> Mapping[str, Variable]:
        return self.inputs if self.stage == "vertex" else {}

    @property
    def varyings(self) -> Mapping[str, Variable]:
        """What passes between the stages: a vertex shader's outputs, a fragment shader's inputs."""
        return self.outputs if self.stage == "vertex" else self.inputs


def varyings_given(vertex: Model, fragment: Model) -> Mapping[str, Variable]:
    """The vertex stage's varyings, by the names under which the fragment stage takes them.

    One that has a location there is joined by that, and not by its name.
    """
    given, taken = vertex.interface.varyings, fragment.interface.varyings
    located = {each.location: name for name, each in taken.items() if each.location is not None}
    if not located:
        return given
    found = {
        name: each
        for name, each in given.items()
        if each.location not in located and name not in located.values()
    }
    return found | {located[e.location]: e for e in given.values() if e.location in located}


def reached_from(roots: list[UserFunction]) -> list[UserFunction]:
    """These functions and all that they call, directly or not."""
    called = walk(roots, lambda function: (callee for _, callee in function.calls))
    return list(dict.fromkeys([*roots, *called]))


def _outermost_expressions(top: n.Statement) -> list[n.Expression]:
    return [each for statement in n.substatements(top) for each in n.expressions_of(statement)]


class Model:
    """A checked tree, with its symbols and with lists of the nodes that lints look for."""

    def __init__(self, stream: Stream, tree: list[n.Statement], stage: Stage) -> None:
        self.stream, self.tree, self.stage = stream, tree, stage
        self.dialect, self.tokens = stream.dialect, stream.tokens
        self.names: dict[int, n.Name] = {}  # that stand for a variable, by token
        self.calls: dict[int, n.Call] = {}  # by the token of their name
        self.variables: list[Variable] = []
        self.builtins: dict[str, Variable] = {}  # those that the shader mentions
        self.globals: dict[str, Symbol] = {}
        self.functions: list[UserFunction] = []
        self.structs: list[StructSymbol] = []
        self.blocks: list[BlockSymbol] = []
        self.switches: list[n.Switch] = []
        self.main: UserFunction | None = None
        self.builtin_calls: list[n.Call] = []
        self.divisions: list[n.Infix] = []
        self.indexes: dict[int, n.Index] = {}
        self.loops: list[n.Loop] = []
        self.expression_statements: list[n.ExpressionStatement] = []  # other than plain assignments
        self.jumps: list[n.Jump] = []
        self.ternaries: list[n.Ternary] = []
        self.sequences: list[n.Sequence] = []
        self.precisions: list[n.DefaultPrecision] = []
        self.invariants: list[n.Declaration] = []  # of the form `invariant name;`
        self.redeclared_host_names: list[int] = []
        self.assumed: set[str] = set()  # undeclared names that the application may supply
        self._outermost: dict[n.Statement, list[n.Expression]] = {}
        self._parents: dict[n.Expression, n.Expression | None] = {}

    def discard(self) -> None:
        """Cuts the symbols' links back to the tree. Nothing may use the model afterwards.

        With no cycles, Python frees a tree in a third of the time that its collector takes.
        """
        for variable in (*self.variables, *self.builtins.values()):
            del variable.declaration, variable.declarator, variable.writes
        for function in self.functions:
            del function.node, function.definition, function.calls

    def variable_at(self, token: int) -> Variable | None:
        return self.names[token].variable if token in self.names else None

    def callee_at(self, token: int) -> UserFunction | Signature | Type | None:
        return self.calls[token].callee if token in self.calls else None

    def expression_at(self, token: int) -> n.Expression | None:
        """The expression whose own token this is."""
        return self._expressions.get(token)

    @property
    def expressions(self) -> Iterable[n.Expression]:
        """Every expression of every statement, and all their parts."""
        return self._expressions.values()

    def top_level_at(self, token: int) -> n.Statement:
        """The function or the global declaration that holds the token."""
        return self.tree[bisect_right(self.tree, token, key=attrgetter("first")) - 1]

    def is_in_a_block(self, node: n.Statement) -> bool:
        """Whether more statements can follow it, as they cannot in the head of a loop."""
        return self.stream.before(node.first) in ("{", "}", ";", ":")

    def parent_of(self, node: n.Expression) -> n.Expression | None:
        """Only the outermost expressions on either side of the node's token are searched."""
        if node not in self._parents:
            top = self.top_level_at(node.at)
            if top not in self._outermost:
                self._outermost[top] = sorted(_outermost_expressions(top), key=attrgetter("at"))
            after = bisect_right(self._outermost[top], node.at, key=attrgetter("at"))
            for root in self._outermost[top][max(after - 1, 0) : after + 1]:
                if root not in self._parents:
                    self._parents[root] = None
                    for parent in n.subexpressions(root):
                        self._parents.update(dict.fromkeys(n.operands(parent), parent))
        return self._parents.get(node)

    @cached_property
    def _expressions(self) -> dict[int, n.Expression]:
        roots = (each for top in self.tree for each in _outermost_expressions(top))
        return {node.at: node for root in roots for node in n.subexpressions(root)}

    @cached_property
    def interface(self) -> Interface:
        """Ask only once the check is done."""
        outputs = self._by_name("output")
        colours = {name: self.builtins[name] for name in COLOUR_OUTPUTS if name in self.builtins}
        if self.stage == "fragment":
            colours |= outputs
        return Interface(
            self.stage,
            self._by_name("input"),
            outputs,
            self._by_name("uniform"),
            colours,
            {block.type.name: block for block in self.blocks if block.storage == "uniform"},
            {block.type.name: block for block in self.blocks if block.storage != "uniform"},
        )

    @cached_property
    def output_locations(self) -> dict[Variable, int]:
        """Where each output starts. Those with no location take the free ones, in their order."""
        outputs, taken, found = self.interface.outputs.values(), set[int](), {}
        for output in sorted(outputs, key=lambda each: each.location is None):
            size, first = (
                output.type.length if output.type.base == "array" else 1,
                output.location or 0,
            )
            while output.location is None and not taken.isdisjoint(range(first, first + size)):
                first += 1
            found[output] = first
            taken.update(range(first, first + size))
        return found

    def _by_name(self, storage: Storage) -> dict[str, Variable]:
        return {each.name: each for each in self.stored_as(storage) if not each.block}

    def is_varying(self, variable: Variable) -> bool:
        """Whether it is declared to pass from the vertex stage to the fragment stage."""
        passed = "output" if self.stage == "vertex" else "input"
        return variable.storage == passed and not variable.is_builtin

    def stored_as(self, storage: Storage) -> list[Variable]:
        return [variable for variable in self.variables if variable.storage == storage]

    def own(self, at: int) -> bool:
        """Whether the user wrote this token, rather than the host."""
        return at >= 0 and not self.stream.from_host(at)
