"""WGSL has no preprocessor: macros become constants and functions, and `#if` leaves a comment."""

import re
from collections.abc import Hashable, Iterator
from copy import copy

from shadertool.glsl import nodes as n
from shadertool.glsl.check.constants import fold
from shadertool.glsl.check.model import GLOBAL
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.types import FLOAT, INT, VOID, Type
from shadertool.glsl.nodes import UserFunction, Variable, made
from shadertool.glsl.preprocess.branches import is_only_precision
from shadertool.glsl.preprocess.expansions import Expansion, Extent, expansions
from shadertool.glsl.preprocess.lexer import Directive
from shadertool.glsl.preprocess.nesting import conditionals
from shadertool.wgsl import facts, tree
from shadertool.wgsl.remarks import directive_text
from shadertool.wgsl.stage_tree import StageTree

_NUMBER = re.compile(r"(-?)((?:0|[1-9]\d{0,8})|(\d+\.\d*|\.\d+))")


def note_branches_left_out(stage: StageTree) -> None:
    lexed = stage.variant.stream.main
    branches = {each.head: each for each in conditionals(lexed)}
    for missed in stage.variant.preprocessor.branches.missed:
        head, branch = missed.directive, branches[missed.directive]
        if is_only_precision(lexed, head.stop, branch.stop):
            continue
        test = branch.previous.head if branch.previous and head.name == "else" else head
        what = f"`{directive_text(lexed, test.first, test.stop)}`"
        what = f"the `#else` of {what}" if head.name == "else" else what
        stage.remarks.add(head.first, f"Left out: {what}")
        span = lexed.span(head.first)
        if lexed.excerpt.edit(lexed.starts[head.first], lexed.ends[head.first], ""):  # no host's
            stage.notes.append(f"left out {what} ({span.file.path}:{span.line})")


def declare_macros(stage: StageTree) -> None:
    """A use that is no whole expression, such as `2.0 * SUM` with `a + b`, stays written out."""
    macros = _Macros(stage)
    for item in stage.items:
        for statement in n.substatements(item):
            is_fixed = statement is item or isinstance(statement, n.Label)
            if isinstance(statement, n.Declaration):
                is_fixed = is_fixed or "const" in dict(statement.type.qualifiers).values()
                for each in statement.declarators:
                    for size in filter(None, (*each.dimensions, statement.type.dimension)):
                        size.size = size.size and macros.rewritten(size.size, {}, True)
            tree.rewrite_own(statement, lambda node: macros.rewritten(node, {}, is_fixed))  # noqa: B023
    preprocessor, lexed = stage.variant.preprocessor, stage.variant.stream.main
    directives = {each.subject_at: each for each in lexed.directives}
    expanded = {each.name for uses in macros.uses.values() for each in uses}
    tested = {name for each in preprocessor.branches.tested.values() for name in each}
    for name, macro in preprocessor.definitions:
        directive = directives[macro.name_at or 0]
        declarations = macros.declarations.get(macro.name_at, [])
        is_unused = name not in preprocessor.expander.used and name not in tested
        if is_unused and macro.parameters is None:
            declarations = list(_unused_number(name, "".join(macro.body)))
        _insert(stage, directive, declarations)
        if not declarations and name not in expanded and (is_unused or name in tested):
            stage.remarks.add(
                directive.first, directive_text(lexed, directive.first, directive.stop)
            )


def _unused_number(name: str, text: str) -> Iterator[n.Statement]:
    if found := _NUMBER.fullmatch(text):
        kind, type = (n.FloatLiteral, FLOAT) if found[3] else (n.IntLiteral, INT)
        value = tree.typed(kind(made(found[2])), type)
        yield tree.declare(
            tree.shared(name, type, "const"), tree.unary("-", value) if found[1] else value
        )


def _insert(stage: StageTree, directive: Directive, declarations: list[n.Statement]) -> None:
    """Where the `#define` stood, or above the function that it stood in."""
    remarks = stage.remarks
    ends = (remarks.position(each.last, is_end=True) for each in stage.items)
    at = next((at for at, end in enumerate(ends) if end > directive.first), len(stage.items))
    is_inside = at < len(stage.items) and remarks.position(stage.items[at].first) < directive.first
    for each in [] if is_inside else declarations:
        each.first, each.last = map(remarks.token_at, (directive.first, directive.last))
        if isinstance(each, n.Function) and each.body:
            each.body.last = each.last
    stage.items[at:at] = declarations


class _Macros:
    def __init__(self, stage: StageTree) -> None:
        self._stage, self._sites = stage, stage.variant.stream.sites
        self.uses = expansions(stage.variant.preprocessor)
        self.declarations: dict[int | None, list[n.Statement]] = {}  # by the macro's `name_at`
        self._symbols: dict[Hashable, Variable | UserFunction] = {}

    def rewritten(
        self, node: n.Expression, bound: dict[Extent, Variable], is_fixed: bool, opened: int = 0
    ) -> n.Expression:
        """`bound` has the parameters of the macro whose body this is. `is_fixed` forbids calls.

        `opened` counts the macros that produced exactly this node, and were dealt with.
        """
        if node.at in self._sites:
            extent = n.extent(node)
            new: n.Expression | None = (
                tree.name_of(bound[extent], extent[0]) if extent in bound else None
            )
            uses = [] if new else self.uses.get(extent, [])
            for depth, use in enumerate(uses[opened:], opened + 1):
                new = self._constant(node, use, depth)
                if new := new or (None if is_fixed else self._call(node, use, depth, bound)):
                    new.at = extent[0]
                    break
            if new:
                new.converted_to = node.converted_to
                return new
        is_fixed = is_fixed or _needs_constants(node)
        operands = [self.rewritten(each, bound, is_fixed) for each in n.operands(node)]
        return tree.with_operands(node, operands)

    def _constant(self, node: n.Expression, use: Expansion, depth: int) -> n.Expression | None:
        value = None if use.macro.parameters is not None else fold(self._stage.model, node)
        if value is None or not _is_closed(node, []):
            return None
        body = self.rewritten(node, {}, True, depth)
        key = use.macro.name_at, _shape(body, [])
        if key not in self._symbols:
            variable = self._symbols[key] = tree.shared(use.name, node.type, "const")
            variable.value = value
            self._declare(use, tree.declare(variable, _unconverted(body)))
        symbol = self._symbols[key]
        return tree.name_of(symbol) if isinstance(symbol, Variable) else None

    def _call(
        self, node: n.Expression, use: Expansion, depth: int, bound: dict[Extent, Variable]
    ) -> n.Expression | None:
        """A macro that only names a place is no function, since it may be assigned to."""
        inside = list(n.subexpressions(node))
        if facts.root_of(node) or node.type is VOID or any(map(_needs_constants, inside)):
            return None
        by_extent = {n.extent(each): each for each in inside}
        parameters, arguments, own = [], [], dict[Extent, Variable]()
        for name in filter(use.arguments.__contains__, use.macro.parameters or ()):
            given = [by_extent.get(extent) for extent in use.arguments[name]]
            if not given[0] or not all(each and each.type is given[0].type for each in given):
                return None
            parameters.append(tree.local(name, given[0].type, "in"))
            arguments.append(given[0])
            own |= dict.fromkeys(use.arguments[name], parameters[-1])
        if self._stage.accesses.of(node).writes:
            return None
        body = _unconverted(self.rewritten(node, own, False, depth))
        if not _is_closed(body, parameters):
            return None
        key = use.macro.name_at, _shape(body, parameters)
        if key not in self._symbols:
            self._symbols[key] = function = _function(use.name, parameters, body)
            self._declare(use, function.node)
        symbol = self._symbols[key]
        if isinstance(symbol, Variable):
            return None
        passed = [_unconverted(self.rewritten(each, bound, False)) for each in arguments]
        new = tree.call(use.name, node.type, *passed)
        new.callee = symbol
        return new

    def _declare(self, use: Expansion, declaration: n.Statement) -> None:
        self.declarations.setdefault(use.macro.name_at, []).append(declaration)


def _function(name: str, parameters: list[Variable], body: n.Expression) -> UserFunction:
    node = n.Function(n.TypeName(made(body.type.name)), made(name), [], made(")"))
    node.body = tree.block([tree.jump("return", body)])
    function = node.symbol = UserFunction(name, body.type, parameters, node)
    function.definition = node
    return function


def _needs_constants(node: n.Expression) -> bool:
    return isinstance(node.callee, Signature) and "offset" in node.callee.parameter_names


def _is_closed(node: n.Expression, parameters: list[Variable]) -> bool:
    return all(each.depth <= GLOBAL or each in parameters for each in n.variables_in(node))


def _unconverted(node: n.Expression) -> n.Expression:
    """Without the conversion that only its old place asked for."""
    if node.converted_to:
        node = copy(node)
        node.converted_to = None
    return node


def _shape(body: n.Expression, parameters: list[Variable]) -> tuple[Hashable, ...]:
    """Equal for two uses of a macro that one declaration can serve."""

    def symbol(node: n.Expression) -> Variable | UserFunction | Signature | Type | int | None:
        is_parameter = node.variable is not None and node.variable in parameters
        return parameters.index(node.variable) if is_parameter else node.variable or node.callee  # type: ignore[arg-type]

    return tuple(
        (each.operator, each.name, getattr(each, "text", ""), each.type, symbol(each))
        for each in n.subexpressions(body)
    )
