"""GLSL's operators and built-in functions, on the scalars of constants."""

import math
import operator
import struct
from collections.abc import Callable
from typing import Any

from shadertool.glsl.dialects.types import Type
from shadertool.glsl.nodes import Value


def _divide(a: float, b: float) -> float:
    return int(a / b) if isinstance(a, int) else a / b


def _smoothstep(low: float, high: float, x: float) -> float:
    t = min(max((x - low) / (high - low), 0.0), 1.0)
    return t * t * (3 - 2 * t)


def _dot(a: Value, b: Value) -> float:
    return sum(x * y for x, y in zip(a, b, strict=True))


def _refract(incident: Value, normal: Value, eta: Value) -> Value:
    cosine = _dot(normal, incident)
    k = 1 - eta[0] ** 2 * (1 - cosine**2)
    bend = eta[0] * cosine + math.sqrt(max(k, 0))
    return tuple((eta[0] * i - bend * m) * (k >= 0) for i, m in zip(incident, normal, strict=True))


def _shift(shift: Callable[[int, int], int]) -> Callable[[int, int], int]:
    def checked(value: int, bits: int) -> int:
        if not 0 <= bits < 32:
            raise ValueError("the language leaves this shift undefined")
        return shift(value, bits)

    return checked


def _same_bits(given: str, wanted: str) -> Callable[[float], Any]:
    return lambda x: struct.unpack(wanted, struct.pack(given, x))[0]


def _transpose(matrix: Value, rows: int) -> Value:
    return tuple(scalar for row in range(rows) for scalar in matrix[row::rows])


def _determinant(matrix: Value) -> float:
    size = math.isqrt(len(matrix))
    if size == 1:
        return matrix[0]
    total = 0.0
    for row in range(size):
        minor = tuple(x for at, x in enumerate(matrix[size:]) if at % size != row)
        total += (-1) ** row * matrix[row] * _determinant(minor)
    return total


_SAME_IN_PYTHON = """radians degrees sin cos tan asin acos exp log exp2 log2 sqrt pow
    sinh cosh tanh asinh acosh atanh trunc isnan isinf"""
_EACH: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in _SAME_IN_PYTHON.split()},
    **dict.fromkeys(("*", "matrixCompMult"), operator.mul),
    **dict.fromkeys(("<", "lessThan"), operator.lt),
    **dict.fromkeys(("<=", "lessThanEqual"), operator.le),
    **dict.fromkeys((">", "greaterThan"), operator.gt),
    **dict.fromkeys((">=", "greaterThanEqual"), operator.ge),
    **dict.fromkeys(("^^", "notEqual"), operator.ne),
    **dict.fromkeys(("!", "not"), operator.not_),
    "+": lambda a, b=0: a + b,
    "-": lambda a, b=None: -a if b is None else a - b,
    "/": _divide,
    "%": operator.mod,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "~": operator.invert,
    "<<": _shift(operator.lshift),
    ">>": _shift(operator.rshift),
    "round": lambda x: math.copysign(math.floor(abs(x) + 0.5), x),
    "roundEven": round,
    "floatBitsToInt": _same_bits("f", "i"),
    "floatBitsToUint": _same_bits("f", "I"),
    "intBitsToFloat": _same_bits("i", "f"),
    "uintBitsToFloat": _same_bits("I", "f"),
    "&&": lambda a, b: a and b,
    "||": lambda a, b: a or b,
    "equal": operator.eq,
    "atan": lambda y, x=1.0: math.atan2(y, x),
    "inversesqrt": lambda x: 1 / math.sqrt(x),
    "abs": abs,
    "sign": lambda x: float((x > 0) - (x < 0)),
    "floor": lambda x: float(math.floor(x)),
    "ceil": lambda x: float(math.ceil(x)),
    "fract": lambda x: x - math.floor(x),
    "mod": operator.mod,
    "min": min,
    "max": max,
    "clamp": lambda x, low, high: min(max(x, low), high),
    "mix": lambda x, y, a: x * (1 - a) + y * a,
    "step": lambda edge, x: float(x >= edge),
    "smoothstep": _smoothstep,
}
_WHOLE: dict[str, Callable[..., Value]] = {
    "==": lambda a, b: (a == b,),
    "!=": lambda a, b: (a != b,),
    "any": lambda a: (any(a),),
    "all": lambda a: (all(a),),
    "dot": lambda a, b: (_dot(a, b),),
    "length": lambda a: (math.hypot(*a),),
    "distance": lambda a, b: (math.dist(a, b),),
    "normalize": lambda a: tuple(x / math.hypot(*a) for x in a),
    "cross": lambda a, b: tuple(a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)),
    "faceforward": lambda a, i, r: a if _dot(r, i) < 0 else tuple(-x for x in a),
    "reflect": lambda i, m: tuple(x - 2 * _dot(m, i) * y for x, y in zip(i, m, strict=True)),
    "refract": _refract,
    "determinant": lambda m: (_determinant(m),),
    "outerProduct": lambda column, row: tuple(x * y for y in row for x in column),
}
# These give constants too, whose values count as unknown.
_NOT_WORKED_OUT = frozenset(
    """inverse packSnorm2x16 packUnorm2x16 packHalf2x16 unpackSnorm2x16 unpackUnorm2x16
    unpackHalf2x16""".split()
)
FOLDABLE = frozenset([*_EACH, *_WHOLE, *_NOT_WORKED_OUT, "transpose"])


def apply(name: str, values: list[Value], types: list[Type]) -> Value:
    """The result, or the unknown value where the language leaves it undefined."""
    if name in _NOT_WORKED_OUT:
        return ()
    if name == "transpose":
        return _transpose(values[0], types[0].rows)
    try:
        if name in _WHOLE:
            return _WHOLE[name](*values)
        size = max(map(len, values))
        if size == 1:
            return (_EACH[name](*[value[0] for value in values]),)
        if name == "*" and min(map(len, values)) > 1 and any(t.is_matrix for t in types):
            return _product(values[0], values[1], types[0].length)
        return tuple(map(_EACH[name], *[value * (size // len(value)) for value in values]))
    except (ArithmeticError, ValueError, struct.error):
        return ()


def _product(left: Value, right: Value, size: int) -> Value:
    """`size` counts the columns of the left side, and so the rows of the right."""
    height = len(left) // size
    rows = [left[row::height] for row in range(height)]
    columns = [right[at : at + size] for at in range(0, len(right), size)]
    return tuple(_dot(row, column) for column in columns for row in rows)


def construct(type: Type, values: list[Value], types: list[Type]) -> Value:
    scalars = [scalar for value in values for scalar in value]
    size = type.length
    if not type.is_basic:
        return tuple(scalars)
    if type.is_matrix and (len(scalars) == 1 or types[0].is_matrix):
        columns, rows = (types[0].length, types[0].rows) if len(scalars) > 1 else (0, 0)
        diagonal = 1.0 if columns else scalars[0]
        scalars = [
            scalars[column * rows + row]
            if column < columns and row < rows
            else diagonal * (column == row)
            for column in range(size)
            for row in range(type.rows)
        ]
    elif len(scalars) == 1:
        scalars *= size
    try:
        convert = {"float": float, "int": int, "uint": int, "bool": bool}[type.base]
        return tuple(map(convert, scalars[: type.scalars]))
    except (ArithmeticError, ValueError):
        return ()
