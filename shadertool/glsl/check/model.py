"""What is known about one shader under one set of defines."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from shadertool.glsl.dialects.builtins import COLOUR_OUTPUTS, Signature
from shadertool.glsl.dialects.types import ERROR, Stage, Storage, Type
from shadertool.glsl.parse import nodes as n
from shadertool.glsl.preprocess.stream import Stream
from shadertool.source.lazy import cached_property

# A constant's scalars in order. The empty tuple is a constant whose value cannot be known.
Value = tuple[float, ...]
HOST, GLOBAL = 0, 1  # the two outermost scopes; built-ins are at -1


class Variable:
    """`storage` is its role, however that was spelt. `at` is -1 for built-ins."""

    __slots__ = (
        "at",
        "block",
        "declaration",
        "declarator",
        "depth",
        "interpolation",
        "invariant",
        "location",
        "name",
        "precision",
        "storage",
        "type",
        "uses",
        "value",
        "writes",
    )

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
        self.declaration: n.Declaration | None = None
        self.declarator: n.Declarator | None = None

    @property
    def is_builtin(self) -> bool:
        return self.at < 0

    @property
    def is_read(self) -> bool:
        return len(self.uses) > sum(not write.also_reads for write in self.writes)


class Write:
    __slots__ = ("also_reads", "at", "cause", "conditional")
    at: int  # the variable's name
    cause: n.Expression  # the assignment, step or call
    also_reads: bool
    conditional: bool  # on one side of `?:`, `&&` or `||`


class Routine:
    """One overload of a function that the shader or its host declares."""

    __slots__ = ("calls", "definition", "name", "node", "parameters", "result", "uses")

    def __init__(
        self, name: str, result: Type, parameters: list[Variable], node: n.Function
    ) -> None:
        self.name, self.result, self.parameters, self.node = name, result, parameters, node
        self.definition: n.Function | None = None
        self.calls: list[tuple[n.Call, Routine]] = []
        self.uses: list[int] = []

    def __str__(self) -> str:
        listed = [
            f"{'' if p.storage == 'in' else p.storage + ' '}{p.type} {p.name}".strip()
            for p in self.parameters
        ]
        return f"{self.result} {self.name}({', '.join(listed)})"


class Overloads:
    __slots__ = ("at", "depth", "routines")

    def __init__(self, at: int, depth: int) -> None:
        self.at, self.depth = at, depth
        self.routines: dict[tuple[Type, ...], Routine] = {}


class StructName(NamedTuple):
    type: Type
    at: int
    depth: int


class Block(NamedTuple):
    """A uniform block or, in GLSL 3.30, a block of inputs or outputs."""

    type: Type  # its name and members
    at: int
    depth: int
    storage: Storage
    instance: Variable | None
    variables: tuple[Variable, ...]  # the instance, or else one for each member
    row_major: bool
    row_major_members: frozenset[str]


Symbol = Variable | Overloads | StructName | Block


class Interface(NamedTuple):
    """What one stage declares to the page and to the other stage, by name."""

    stage: Stage
    inputs: Mapping[str, Variable]
    outputs: Mapping[str, Variable]
    uniforms: Mapping[str, Variable]
    colour_outputs: Mapping[str, Variable]  # declared, or built in and mentioned
    # The members and instances of blocks are only here, and not among the above.
    uniform_blocks: Mapping[str, Block]
    varying_blocks: Mapping[str, Block]

    @property
    def attributes(self) -> Mapping[str, Variable]:
        return self.inputs if self.stage == "vertex" else {}

    @property
    def varyings(self) -> Mapping[str, Variable]:
        """What passes between the stages: a vertex shader's outputs, a fragment shader's inputs."""
        return self.outputs if self.stage == "vertex" else self.inputs


class Model:
    """The side tables are keyed by a node's own token."""

    def __init__(self, stream: Stream, tree: list[n.Statement], stage: Stage) -> None:
        self.stream, self.tree, self.stage = stream, tree, stage
        self.dialect, self.texts = stream.dialect, stream.texts
        self.types: list[Type] = [ERROR] * len(stream.texts)
        self.names: dict[int, Variable] = {}
        self.callees: dict[int, Routine | Signature | Type] = {}
        self.variables: list[Variable] = []
        self.builtins: dict[str, Variable] = {}  # those that the shader mentions
        self.globals: dict[str, Symbol] = {}
        self.routines: list[Routine] = []
        self.structs: list[StructName] = []
        self.blocks: list[Block] = []
        self.switches: list[n.Switch] = []
        self.main: Routine | None = None
        self.builtin_calls: list[n.Call] = []
        self.divisions: list[n.Infix] = []
        self.indexes: dict[int, n.Index] = {}
        self.loops: list[n.Loop] = []
        self.evaluations: list[n.Evaluation] = []  # other than plain assignments
        self.jumps: list[n.Jump] = []
        self.choices: list[n.Choice] = []
        self.sequences: list[n.Sequence] = []
        self.precisions: list[n.DefaultPrecision] = []
        self.invariants: list[n.Declaration] = []  # of the form `invariant name;`
        self.redeclared_host_names: list[int] = []
        self.assumed: set[str] = set()  # undeclared names that the application may supply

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
