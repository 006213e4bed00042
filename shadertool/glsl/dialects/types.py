"""The types of GLSL and the operators between them. Equal types are the same object."""

from __future__ import annotations

from functools import lru_cache
from typing import Literal, NamedTuple

from shadertool.glsl.dialects.features import Feature

Stage = Literal["vertex", "fragment"]
STAGES: tuple[Stage, Stage] = ("vertex", "fragment")
# What a variable is for, however it is spelt. The last four are the directions of parameters.
Storage = Literal[
    "input", "output", "uniform", "const", "global", "local", "in", "const in", "out", "inout"
]
SWIZZLE_SETS = ("xyzw", "rgba", "stpq")
INTEGER_OPERATORS = frozenset(("%", "&", "|", "^", "<<", ">>"))
INTEGERS = ("int", "uint")
NUMBERS = ("float", *INTEGERS)


class Field(NamedTuple):
    type: Type
    precision: str | None


class Type:
    """`base` is float, int, uint, bool, void, sampler, struct, block, array or error."""

    __slots__ = (
        "_arrays",
        "base",
        "element",
        "fields",
        "has_array",
        "has_sampler",
        "is_basic",
        "is_matrix",
        "is_scalar",
        "is_vector",
        "length",
        "name",
        "nesting",
        "scalars",
    )

    def __init__(
        self,
        name: str,
        base: str,
        element: Type | None = None,
        length: int = 1,
        fields: dict[str, Field] | None = None,
    ) -> None:
        self.name = name
        self.base = base
        self.element = element  # what indexing gives, `length` times over
        self.length = length
        self.fields = fields or {}
        self._arrays: dict[int, Type] = {}
        parts = [element] if element else [field.type for field in self.fields.values()]
        self.scalars: int = length * sum(part.scalars for part in parts) if parts else 1
        self.has_array: bool = base == "array" or any(part.has_array for part in parts)
        self.has_sampler: bool = base == "sampler" or any(part.has_sampler for part in parts)
        self.is_basic = base in ("float", "int", "uint", "bool")  # a scalar, vector or matrix
        self.is_scalar = self.is_basic and element is None
        self.is_vector: bool = self.is_basic and self.scalars == length > 1
        self.is_matrix: bool = self.is_basic and self.scalars > length
        self.nesting: int = (base in ("struct", "block")) + max(
            (part.nesting for part in parts), default=0
        )

    def __repr__(self) -> str:
        return self.name

    @property
    def rows(self) -> int:
        """The rows of a matrix. Its `length` counts its columns."""
        return self.scalars // self.length

    @property
    def item(self) -> Type:
        """The type without its array dimension."""
        return self.element if self.element and self.base == "array" else self

    def array(self, length: int) -> Type:
        if length not in self._arrays:
            self._arrays[length] = Type(f"{self.name}[{length or ''}]", "array", self, length)
        return self._arrays[length]

    def offset_of(self, name: str) -> int:
        """How many scalars precede a field."""
        before = list(self.fields)[: list(self.fields).index(name)]
        return sum(self.fields[other].type.scalars for other in before)


# What a faulty expression has. Everything accepts it, so one mistake gives one message.
ERROR = Type("?", "error")
VOID, FLOAT, INT, UINT, BOOL = (
    Type(name, name) for name in ("void", "float", "int", "uint", "bool")
)
VECTORS = {
    scalar.base: {1: scalar}
    | {size: Type(f"{prefix}vec{size}", scalar.base, scalar, size) for size in (2, 3, 4)}
    for scalar, prefix in ((FLOAT, ""), (INT, "i"), (BOOL, "b"), (UINT, "u"))
}
MATRICES = {
    (columns, rows): Type(
        f"mat{rows}" if columns == rows else f"mat{columns}x{rows}",
        "float",
        VECTORS["float"][rows],
        columns,
    )
    for columns in (2, 3, 4)
    for rows in (2, 3, 4)
}


def _samplers(shapes: str, shadow_shapes: str) -> dict[str, Type]:
    names = [f"{prefix}sampler{shape}" for prefix in ("", "i", "u") for shape in shapes.split()]
    names += [f"sampler{shape}Shadow" for shape in shadow_shapes.split()]
    return {name: Type(name, "sampler") for name in names}


_ES_SAMPLERS = _samplers("2D Cube 3D 2DArray", "2D Cube 2DArray")
# The names of GLSL ES 1.00; each later table includes the one before.
TYPES = {
    each.name: each
    for each in (
        VOID,
        *(vector for base in ("float", "int", "bool") for vector in VECTORS[base].values()),
        *(MATRICES[size, size] for size in (2, 3, 4)),
        _ES_SAMPLERS["sampler2D"],
        _ES_SAMPLERS["samplerCube"],
    )
}
TYPES_300 = (
    TYPES
    | {vector.name: vector for vector in VECTORS["uint"].values()}
    | {f"mat{columns}x{rows}": matrix for (columns, rows), matrix in MATRICES.items()}
    | _ES_SAMPLERS
)
TYPES_330 = TYPES_300 | _samplers("1D 1DArray 2DRect Buffer 2DMS 2DMSArray", "1D 1DArray 2DRect")
# Handles that come with an extension. Like samplers, they can only be uniforms and parameters.
PIXEL_LOCAL_TYPES = {
    name: Type(name, "sampler")
    for name in ("pixelLocalANGLE", "ipixelLocalANGLE", "upixelLocalANGLE")
}


@lru_cache(maxsize=1024)
def swizzle_indices(letters: str) -> tuple[int, ...] | None:
    for letter_set in SWIZZLE_SETS:
        if len(letters) <= 4 and all(letter in letter_set for letter in letters):
            return tuple(map(letter_set.index, letters))
    return None


@lru_cache(maxsize=4096)
def swizzle_type(vector: Type, letters: str) -> Type | None:
    indices = swizzle_indices(letters)
    if not vector.is_vector or indices is None or max(indices) >= vector.length:
        return None
    return VECTORS[vector.base][len(indices)]


def as_float(type: Type) -> Type:
    """What an implicit conversion makes of it; most types stay as they are."""
    return VECTORS["float"][type.scalars] if type.base in INTEGERS else type


def converts(given: Type, wanted: Type, features: frozenset[Feature]) -> bool:
    """Whether a value of one type can stand where the other is needed."""
    return given is wanted or (
        as_float(given) is wanted and Feature.IMPLICIT_CONVERSIONS in features
    )


@lru_cache(maxsize=4096)
def binary_type(
    operator: str, left: Type, right: Type, features: frozenset[Feature]
) -> Type | None:
    """The type of `left operator right`, or None if these features do not allow it."""
    if operator in INTEGER_OPERATORS:
        allowed = Feature.INTEGER_OPERATORS in features
        return _integer_type(operator, left, right) if allowed else None
    if Feature.IMPLICIT_CONVERSIONS in features and "float" in (left.base, right.base):
        left, right = as_float(left), as_float(right)
    if operator in ("+", "-", "*", "/"):
        return _arithmetic_type(operator, left, right)
    if left is not right:
        return None
    if operator in ("<", ">", "<=", ">="):
        allowed = left in (FLOAT, INT, UINT)
    elif operator in ("==", "!="):
        allowed = left.item.base not in ("void", "block") and not left.has_sampler
        allowed = allowed and (Feature.ARRAY_VALUES in features or not left.has_array)
    else:
        allowed = left is BOOL and operator in ("&&", "||", "^^")
    return BOOL if allowed else None


def _arithmetic_type(operator: str, left: Type, right: Type) -> Type | None:
    if left.base != right.base or left.base not in NUMBERS:
        return None
    if right.is_scalar:
        return left
    if left.is_scalar:
        return right
    if operator != "*" or (left.is_vector and right.is_vector):
        return left if left is right else None
    if left.length != (right.rows if right.is_matrix else right.length):
        return None
    if left.is_matrix and right.is_matrix:
        return MATRICES[right.length, left.rows]
    return VECTORS["float"][left.rows if left.is_matrix else right.length]


def _integer_type(operator: str, left: Type, right: Type) -> Type | None:
    if left.base not in INTEGERS or right.base not in INTEGERS:
        return None
    if operator in ("<<", ">>"):
        return left if right.scalars in (1, left.scalars) else None
    return _arithmetic_type(operator, left, right)
