"""A declaration with an `#if` in its middle, which declares another thing in each configuration."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from shadertool.glsl import nodes as n
from shadertool.glsl.nodes import Variable
from shadertool.glsl.variants import Variant
from shadertool.source.text import Edit
from shadertool.transform.working_copy import WorkingCopy

# The directives after which the parts of a declaration stand, by their indices.
_Shape = frozenset[int]


class DeclarationShapes:
    """Tells its shapes apart by flags, which are defined where their parts stand."""

    def __init__(self, copy: WorkingCopy) -> None:
        self._copy = copy
        self._firsts = [directive.first for directive in copy.lexed.directives]
        self._shapes: dict[int, set[_Shape]] = defaultdict(set)
        self._flagged: set[int] = set()
        if len(copy.variants) > 1:
            for variant in copy.variants:
                functions = [each.definition for each in variant.model.functions if each.definition]
                variables = [each for each in variant.model.variables if each.declarator]
                everything: list[Variable | n.Function] = [*functions, *variables]
                for declared in everything:
                    key = variant.stream.use(declared.at).first
                    self._shapes[key].add(self._shape(variant, declared))

    def test(self, variant: Variant, declared: Variable | n.Function) -> str:
        """The `#if` line that holds for this shape alone. Empty if there are no others."""
        shapes = self._shapes.get(variant.stream.use(declared.at).first, set())
        if len(shapes) < 2:
            return ""
        own = self._shape(variant, declared)
        telling = sorted(frozenset().union(*shapes) - frozenset.intersection(*shapes))
        self._flagged.update(telling)
        tests = [f"{'' if each in own else '!'}defined({self._flag(each)})" for each in telling]
        return f"#if {' && '.join(tests)}"

    def flag_definitions(self) -> Iterator[Edit]:
        """Defines a macro for each test that was asked for."""
        copy, lexed = self._copy, self._copy.lexed
        for index in sorted(self._flagged):
            end = lexed.ends[lexed.directives[index].last]
            yield Edit(end, end, f"{copy.newline}#define {self._flag(index)}")

    def _flag(self, index: int) -> str:
        return self._copy.namer.fresh(f"VARIANT_{index}")

    def _shape(self, variant: Variant, declared: Variable | n.Function) -> _Shape:
        written = (variant.stream.use(at).first for at in _parts(declared))
        return frozenset(bisect_left(self._firsts, at) - 1 for at in written)


def _parts(declared: Variable | n.Function) -> list[int]:
    """The tokens that say what it is, and whether it has a value."""
    if isinstance(declared, n.Function):
        return [declared.result.at]
    tokens = [declared.at]
    if declarator := declared.declarator:
        last = declarator.name_end + 1 if declarator.initializer else declarator.name_end
        tokens = list(range(declared.at, last + 1))
    if declared.declaration:
        tokens.append(declared.declaration.type.at)
    return tokens
