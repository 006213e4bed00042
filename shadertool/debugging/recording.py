"""Instruments a stage so that it writes each assignment to a tape, and reads the tape back.

A value takes one row of the tape for every three scalars of each of its vectors. The first word of
each row is the number of the site that wrote it.
"""

import re
import struct
from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from shadertool.debugging.instrumenting import (
    Instrumenter,
    needs_constants,
    operand_types,
    vectors_in,
)
from shadertool.debugging.nan_tags import has_nan
from shadertool.debugging.places import SourceLine, code_of, line_of
from shadertool.debugging.tape_writing import TapeWriter
from shadertool.fixes.fixed_source import FixedSource
from shadertool.glsl import nodes as n
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.types import BOOL, VECTORS, VOID, Type
from shadertool.glsl.nodes import UserFunction
from shadertool.lint.values.effects import Effects
from shadertool.rendering.drawing import Words

Scalar = float | int | bool
StepKind = Literal[
    "assignment", "return", "discard", "condition", "round", "loop-end", "operation", "output"
]
_FORMATS = {"float": "f", "int": "i", "uint": "I", "bool": "?3x"}
_AS_WORD = {"float": "floatBitsToUint"}


class StepSite(NamedTuple):
    """A place in the code that writes to the tape."""

    kind: StepKind
    token: int
    place: SourceLine
    name: str
    types: tuple[Type, ...]  # of the value; for an operation, of each operand and of the result
    loops: int  # how many loops of its own function are around it


class TraceStep(NamedTuple):
    site: StepSite
    scalars: tuple[Scalar, ...]

    @property
    def parts(self) -> list[tuple[Type, tuple[Scalar, ...]]]:
        """The value; for an operation, each operand and then the result."""
        rest = iter(self.scalars)
        return [(type, tuple(islice(rest, type.scalars))) for type in self.site.types]

    @property
    def value(self) -> Scalar | list[Scalar]:
        """A number, or a flat list. A step that has none, such as a `discard`, gives True."""
        if not self.scalars:
            return True
        return self.scalars[0] if self.site.types[0].is_scalar else list(self.scalars)

    @property
    def has_nan(self) -> bool:
        return any(each != each for each in self.scalars)

    @property
    def text(self) -> str:
        return _shown(self.site.types[-1], iter(self.parts[-1][1]))

    @property
    def operand_texts(self) -> list[str]:
        return [_shown(type, iter(scalars)) for type, scalars in self.parts[:-1]]


class Invocation(NamedTuple):
    """One run of a stage: for one vertex, or for one of the fragments at a pixel."""

    steps: list[TraceStep]
    vertex: int
    depth: float


class Recorded(NamedTuple):
    """What a trace has in it."""

    steps: bool = True
    conditions: bool = False  # the outcome of each `if`
    operation: int | None = None  # the token of one, whose operands are kept when it gives NaN


class Recorder:
    """Making one instruments the stage."""

    def __init__(
        self, fixed: FixedSource, stage: Instrumenter, wanted: Recorded, replays: bool
    ) -> None:
        self._fixed, self._stage, self._model, self._wanted = fixed, stage, stage.model, wanted
        self._effects, self._tape = Effects(stage.model), TapeWriter(stage, replays)
        self._sites: list[StepSite] = []
        self._loops: list[n.Loop] = []  # around the statement that is being instrumented
        for declarator, initializer in stage.initialised_globals():
            self._global(declarator, initializer)
        for function in stage.functions():
            for statement in n.substatements(function):
                self._statement(statement)
        if wanted.steps:
            self._outputs()
        stage.closing += self._tape.finish

    def invocations(self, tape: Words) -> Iterator[Invocation]:
        forms = [
            struct.Struct("=" + ("".join(map(_format, each.types)) or "16x"))
            for each in self._sites
        ]
        for rows in tape:
            data, steps, at = rows[: rows[0, 0]].tobytes(), [], 16 * self._tape.first_row
            while at < len(data):
                (number,) = struct.unpack_from("=I", data, at)
                steps.append(TraceStep(self._sites[number], forms[number].unpack_from(data, at)))
                at += forms[number].size
            yield Invocation(steps, int(rows[0, 1]), float(rows[0].view("f4")[1]))

    def _global(self, declarator: n.Declarator, initializer: n.Expression) -> None:
        is_recorded = self._wanted.steps and self._model.own(declarator.at)
        if is_recorded and declarator.variable:
            writing = self._of_variable(declarator.at, declarator.variable.type)
            self._stage.wrap(initializer, "", f", {writing}")
        self._expressions(initializer, is_recorded)

    def _outputs(self) -> None:
        stage, model = self._stage, self._model
        for name, type in stage.outputs:
            site = self._site("output", len(model.tokens) - 1, name, type)
            stage.closing += f"{self._writing(site, name, type)};"

    def _statement(self, node: n.Statement) -> None:
        stage = self._stage
        self._loops = [each for each in self._loops if each.last >= node.first]
        if isinstance(node, n.Jump) and node.keyword == "discard":
            mark = self._mark("discard", node.first, "discard")
            stage.surround(node.first, node.last, f"{{ {mark} {self._tape.finish}", "}")
        is_recorded = self._wanted.steps and self._model.own(node.first)
        if is_recorded:
            self._own_statement(node)
        for root in [] if needs_constants(node) else n.expressions_of(node):
            self._expressions(root, is_recorded)

    def _expressions(self, root: n.Expression, is_recorded: bool) -> None:
        for each in n.subexpressions(root):
            if is_recorded:
                self._expression(each)
            if each.at == self._wanted.operation:
                self._operands(each)

    def _own_statement(self, node: n.Statement) -> None:
        stage = self._stage
        if isinstance(node, n.Declaration):
            self._declaration(node)
        elif isinstance(node, n.Loop):
            end, body = self._mark("loop-end", node.first, node.keyword), node.body
            stage.surround(node.first, node.last, "{", f"{end} }}")
            mark = self._mark("round", node.first, node.keyword)
            stage.surround(body.first, body.last, f"{{ {mark}", "}")
            self._loops.append(node)
        elif isinstance(node, n.Jump) and node.keyword == "return":
            self._return(node)
        elif isinstance(node, n.If) and self._wanted.conditions:
            site = self._site("condition", node.first, code_of(self._model, node.condition), BOOL)
            stage.wrap(node.condition, f"{self._writer(BOOL)}({site}u, (", "))")

    def _declaration(self, node: n.Declaration) -> None:
        """A value is written by one more declarator, so that the next one's steps come after it."""
        below = ""
        for each in node.declarators:
            if not (each.initializer and each.variable):
                continue
            type = each.variable.type
            if type.base != "array" and not needs_constants(node):
                value = f"({self._of_variable(each.at, type)}, {self._stage.texts[each.at]})"
                self._stage.wrap(each.initializer, "", f", shadertool_copy{each.at} = {value}")
            elif self._model.is_in_a_block(node):
                below += f"{self._of_variable(each.at, type)};"
        self._stage.surround(node.first, node.last, "", below)

    def _return(self, node: n.Jump) -> None:
        function = self._model.top_level_at(node.first)
        assert isinstance(function, n.Function)
        if node.value and function.symbol and function.symbol.result is not VOID:
            type = function.symbol.result
            site = self._site("return", node.first, function.name, type)
            kept = self._temporary(node.first, function.result, type)
            self._stage.wrap(
                node.value, f"({kept} = (", f"), {self._writing(site, kept, type)}, {kept})"
            )
        elif self._loops:
            mark = self._mark("return", node.first, function.name)
            self._stage.surround(node.first, node.last, f"{{ {mark}", "}")

    def _expression(self, node: n.Expression) -> None:
        if isinstance(node, n.Assign):
            self._assignment(node, node.left)
        elif isinstance(node, n.Unary) and node.operator in ("++", "--") and node.is_postfix:
            type = node.type
            site = self._site("assignment", node.at, self._name_of(node.operand), type)
            helper = self._stage.define(
                f"after{node.operator.encode().hex()}_{type}",
                f"{type} $(uint site, {type} a) {{ {type} b = a; b{node.operator};"
                f" {self._writer(type)}(site, b); return a; }}",
            )
            self._stage.wrap(node, f"{helper}({site}u,")
        elif isinstance(node, n.Unary) and node.operator in ("++", "--"):
            self._assignment(node, node.operand)
        elif isinstance(node, n.Call):
            self._out_arguments(node)

    def _assignment(self, node: n.Expression, target: n.Expression) -> None:
        """Reading the target again gives its rounded value, but Mesa may put that read off."""
        has_index = any(isinstance(each, n.Index) for each in n.subexpressions(target))
        is_operand = self._model.parent_of(node) is not None
        if target.type.is_basic and (has_index or is_operand) and _whole_colour(target) is target:
            site = self._site("assignment", node.at, self._name_of(target), target.type)
            self._stage.wrap(node, f"{self._writer(target.type)}({site}u,")
        elif writing := self._of_target(node.at, target):
            self._stage.wrap(node, "(", f", {writing}, {self._stage.spelling(target)})")

    def _out_arguments(self, call: n.Call) -> None:
        callee, stage = call.callee, self._stage
        if isinstance(callee, UserFunction):
            pairs = zip(call.arguments, callee.parameters, strict=True)
            targets = [given for given, each in pairs if each.storage in ("out", "inout")]
        elif isinstance(callee, Signature) and callee.out_parameter is not None:
            targets = [call.arguments[callee.out_parameter]]
        else:
            return
        writing = ", ".join(filter(None, (self._of_target(call.at, each) for each in targets)))
        if writing and call.type is VOID:
            stage.wrap(call, "(", f", {writing}, shadertool_nothing())")
        elif writing:
            written = callee.node.result if isinstance(callee, UserFunction) else None
            kept = self._temporary(call.at, written, call.type)
            stage.wrap(call, f"({kept} =", f", {writing}, {kept})")

    def _operands(self, node: n.Expression) -> None:
        types = operand_types(node)
        site = self._site("operation", node.at, code_of(self._model, node), *types, node.type)
        values = [*((f"a{at}", type) for at, type in enumerate(types)), ("r", node.type)]
        writing = "".join(f"{self._writer(type)}(site, {name});" for name, type in values)
        test = f"{has_nan(self._stage, node.type)}(r)"
        self._stage.route_through(node, "shown", site, f"if ({test}) {{ {writing} }}")

    def _of_target(self, at: int, target: n.Expression) -> str:
        """Code that reads what was just assigned. There is none if reading it has effects."""
        if self._effects.are_in(target):
            return ""
        target = _whole_colour(target)
        site = self._site("assignment", at, self._name_of(target), target.type)
        return self._writing(site, self._stage.spelling(target), target.type)

    def _of_variable(self, at: int, type: Type) -> str:
        site = self._site("assignment", at, self._model.tokens[at], type)
        return self._writing(site, self._stage.texts[at], type)

    def _name_of(self, target: n.Expression) -> str:
        name = self._model.stream.joined(*n.extent(n.ungrouped(target)), "")
        return re.sub("[()]", "", name) if name[0] == "(" else name  # as a macro writes it

    def _temporary(self, number: int, written: n.TypeName | None, type: Type) -> str:
        """A global, since an expression cannot declare anything. Nothing calls itself in GLSL."""
        name, first = f"shadertool_kept{number}", self._model.top_level_at(number).first
        item = self._stage.texts[written.at] if written else type.item.name
        precision = "highp" if type.item.base in ("float", "int", "uint") else ""
        size = f"[{type.length}]" if type.base == "array" else ""
        self._stage.surround(first, first, f"{precision} {item} {name}{size};", "")
        return name

    def _site(self, kind: StepKind, at: int, name: str, *types: Type) -> int:
        place = line_of(self._fixed, self._model, at)
        loops = len(self._loops) if kind == "return" else 0
        self._sites.append(StepSite(kind, at, place, name, types, loops))
        return len(self._sites) - 1

    def _mark(self, kind: StepKind, at: int, name: str) -> str:
        helper = self._stage.define("mark", f"void $(uint site) {{ {self._tape.row(['site'])} }}")
        return f"{helper}({self._site(kind, at, name)}u);"

    def _writing(self, site: int, place: str, type: Type) -> str:
        """An expression that writes the value."""
        if type.item.is_basic:
            return f"{self._writer(type)}({site}u, {place})"
        return ", ".join(self._writing(site, *each) for each in vectors_in(place, type))

    def _writer(self, type: Type) -> str:
        """A helper that writes a value, and returns it unless it is an array."""
        if type.base == "array":
            loop = f"for (int i = 0; i < {type.length}; i++) {self._writer(type.item)}(site, a[i]);"
            return self._stage.define(f"write_{type}", f"void $(uint site, {type} a) {{ {loop} }}")
        rows = ""
        for place, vector in vectors_in("a", type):
            scalars = (
                [f"{place}[{at}]" for at in range(vector.length)] if vector.element else [place]
            )
            words = [f"{_AS_WORD.get(type.base, 'uint')}({each})" for each in scalars]
            rows += "".join(
                self._tape.row(["site", *words[at : at + 3]]) for at in range(0, len(words), 3)
            )
        text = f"{type} $(uint site, {type} a) {{ {rows} return a; }}"
        return self._stage.define(f"write_{type}", text)


def _shown(type: Type, scalars: Iterator[Scalar]) -> str:
    """As in `(0.5, 1)` or `{depth: 0.25, side: (0, 1)}`."""
    if type.fields:
        fields = (f"{name}: {_shown(each.type, scalars)}" for name, each in type.fields.items())
        return f"{{{', '.join(fields)}}}"
    if type.element:
        items = ", ".join(_shown(type.element, scalars) for _ in range(type.length))
        return f"[{items}]" if type.base == "array" else f"({items})"
    value = next(scalars)
    return f"{value:.6g}".replace("nan", "NaN") if isinstance(value, float) else str(value).lower()


def _format(type: Type) -> str:
    """How `struct` reads the rows of a value."""
    counts = (
        (vector.base, min(vector.length - at, 3))
        for _, vector in vectors_in("", type)
        for at in range(0, vector.length, 3)
    )
    return "".join(f"4x{_FORMATS[base] * count}{12 - 4 * count}x" for base, count in counts)


def _whole_colour(target: n.Expression) -> n.Expression:
    """For some channels of an output, such as `fragColor.a`, the whole output is of interest."""
    if isinstance(target, n.Member | n.Index) and target.base.type is VECTORS["float"][4]:
        whole = target.base.base if isinstance(target.base, n.Index) else target.base
        if whole.variable and whole.variable.storage in ("output", "out"):
            return target.base
    return target
