"""Desktop GLSL turns whole numbers into floats by itself, and GLSL ES never does."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from shadertool.glsl import nodes as n
from shadertool.glsl.check.constants import whole_number
from shadertool.glsl.dialects.types import FLOAT, Type
from shadertool.glsl.variants import Variant
from shadertool.source.text import Edit
from shadertool.transform.working_copy import InsideMacro, WorkingCopy


class _Conversion(NamedTuple):
    variant: Variant
    node: n.Expression
    type: Type


def write_out_conversions(copy: WorkingCopy) -> Iterator[Edit]:
    """Makes implicit conversions explicit. For 330, only those in a `return` need it."""
    conversions = [
        part
        for variant in copy.variants
        for node in _candidates(copy, variant)
        if node.converted_to
        for part in _plainest(_Conversion(variant, node, node.converted_to))
    ]
    in_macros = _InMacros(copy, conversions)
    places = {_place(copy, each, in_macros): each for each in conversions}
    # Nested conversions may start or end at one offset, and then make one edit.
    openings, closings = defaultdict[int, str](str), defaultdict[int, str](str)
    for (start, end), (variant, node, type) in sorted(places.items(), key=lambda e: -e[0][1]):
        text = copy.text[start:end]
        if isinstance(node, n.Literal) and text == node.text:
            value = whole_number(variant.model, node) or 0
            yield Edit(start, end, f"{value}.0" if value >= 0 else f"float({text})")
        elif (
            isinstance(node, n.Group)
            and text.startswith("(")
            and not isinstance(node.inner, n.Sequence)
        ):
            openings[start] += type.name
        elif _is_of_whole_numbers(node) and text.startswith(node.name):
            yield Edit(start, start + len(node.name), type.name)
        else:
            openings[start] += f"{type}("
            closings[end] += ")"
    for start, text in openings.items():
        is_touching = copy.text[start - 1].isalnum()  # as in `return(a + b)`
        yield Edit(start, start, " " * is_touching + text)
    yield from (Edit(end, end, text) for end, text in closings.items())


def _candidates(copy: WorkingCopy, variant: Variant) -> Iterator[n.Expression]:
    if copy.target == "330":
        yield from filter(None, (each.value for each in variant.model.jumps))
    else:
        yield from variant.model.expressions
        for declarator in filter(None, (each.declarator for each in variant.model.variables)):
            for size in filter(None, (each.size for each in declarator.dimensions)):
                yield from n.subexpressions(size)


def _plainest(whole: _Conversion) -> list[_Conversion]:
    """Only the numbers in it, if they are all that has to change, as in `flip ? -1 : 1`."""
    numbers = _numbers_in(whole.variant, whole.node) if whole.type is FLOAT else None
    return [whole._replace(node=each) for each in numbers] if numbers else [whole]


def _numbers_in(variant: Variant, node: n.Expression) -> list[n.Expression] | None:
    if isinstance(node, n.Literal):  # `2147483648` wraps, and so does its negative
        return [node] if (whole_number(variant.model, node) or 0) >= 0 else None
    if node.at in variant.stream.sites and _is_whole_macro(variant, node):
        return None
    if isinstance(node, n.Group):
        return _numbers_in(variant, node.inner)
    if isinstance(node, n.Unary) and node.operator in "+-" and node.type.base == "int":
        return _numbers_in(variant, node.operand)
    if isinstance(node, n.Ternary):
        then, otherwise = _numbers_in(variant, node.then), _numbers_in(variant, node.otherwise)
        return then + otherwise if then and otherwise else None
    return None


def _is_of_whole_numbers(node: n.Expression) -> bool:
    """Whether it is like `ivec2(i, 1)`, whose arguments come through unchanged."""
    is_vector = type(node) is n.Call and node.callee is node.type and node.type.is_vector
    return is_vector and all(each.type.base == node.type.base for each in n.operands(node))


def _is_whole_macro(variant: Variant, node: n.Expression) -> bool:
    """Whether it is all that one macro without parameters stands for."""
    origins, (first, last) = variant.stream.origins, n.extent(node)
    return any(
        macro.parameters is None and macro.origins == range(origins[first], origins[last] + 1)
        for _, macro in variant.preprocessor.definitions
    )


class _InMacros:
    """Says whether a macro's body or argument can itself be edited, which beats writing it out."""

    def __init__(self, copy: WorkingCopy, conversions: list[_Conversion]) -> None:
        self._expansions = defaultdict[int, set[tuple[Variant, int]]](set)
        for variant in copy.variants:
            for at in variant.stream.sites:
                self._expansions[variant.stream.origins[at]].add((variant, at))
        self._wanted = {
            (each.variant, n.first_token(each.node), self._written(each), each.type)
            for each in conversions
        }

    def agreed_tokens(self, conversion: _Conversion) -> range | None:
        """Its written tokens, if these have the same conversion wherever they end up."""
        written = self._written(conversion)
        # A macro such as `#define STEPS 4` may also be tested, or given from outside.
        if not written or _is_whole_macro(conversion.variant, conversion.node):
            return None
        everywhere = self._expansions[written.start]
        is_agreed = all((*each, written, conversion.type) in self._wanted for each in everywhere)
        return written if everywhere and is_agreed else None

    @staticmethod
    def _written(conversion: _Conversion) -> range | None:
        first, last = n.extent(conversion.node)
        origins = conversion.variant.stream.origins[first : last + 1]
        written = range(origins[0], origins[-1] + 1)
        return written if origins == list(written) else None


def _place(copy: WorkingCopy, conversion: _Conversion, in_macros: _InMacros) -> tuple[int, int]:
    variant, (first, last) = conversion.variant, n.extent(conversion.node)
    try:
        return copy.start(variant, first), copy.end(variant, last)
    except InsideMacro:
        if not (written := in_macros.agreed_tokens(conversion)):
            raise
        return copy.lexed.starts[written[0]], copy.lexed.ends[written[-1]]
