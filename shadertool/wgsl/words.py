"""WGSL's words: those that it reserves, and its names for types."""

import re
from collections.abc import Callable, Container
from itertools import count

from shadertool.glsl.dialects.types import Type

# The keywords and the reserved words of the specification, and a few more that compilers refuse.
RESERVED = frozenset(
    """alias break case const const_assert continue continuing default diagnostic discard else
    enable false fn for if let loop override requires return struct switch true var while
    NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await become
    binding_array cast catch class co_await co_return co_yield coherent column_major common compile
    compile_fragment concept const_cast consteval constexpr constinit crate debugger decltype
    delete demote demote_to_helper do dynamic_cast enum explicit export extends extern external
    fallthrough filter final finally friend from fxgroup get goto groupshared highp impl implements
    import inline instanceof interface layout lowp macro macro_rules match mediump meta mod module
    move mut mutable namespace new nil noexcept noinline nointerpolation non_coherent noncoherent
    noperspective null nullptr of operator package packoffset partition pass patch pixelfragment
    precise precision premerge priv protected pub public readonly ref regardless register
    reinterpret_cast require resource restrict self set shared sizeof smooth snorm static
    static_assert static_cast std subroutine super target template this thread_local throw trait
    try type typedef typeid typename typeof union unless unorm unsafe unsized use using varying
    virtual volatile wgsl where with writeonly yield""".split()
)
# A declaration may hide these, but then no type or address space of that name can be written.
_PREDECLARED = re.compile(
    r"[fiu]32|bool|array|ptr|function|private|uniform|sampler(_comparison)?|vec[234][fiu]?"
    r"|mat[234]x[234]f|texture_(depth_)?(2d|3d|cube|2d_array)"
)
# Those that naga can work out as it compiles. Chromium can do more.
CONSTANT_FUNCTIONS = frozenset(
    """abs acos acosh all any asin asinh atan atan2 atanh ceil clamp cos cosh cross degrees distance
    dot exp exp2 floor fract inverseSqrt length log log2 max min normalize pow radians round select
    sign sin sinh sqrt step tan tanh trunc""".split()
)
_SCALARS = {"float": "f32", "int": "i32", "uint": "u32", "bool": "bool"}


def allowed(name: str) -> str:
    """The name itself, unless WGSL reserves it."""
    if name.startswith("__") or name == "_":
        return f"x{name}"
    return f"{name}_" if name in RESERVED else name


def declarable(name: str) -> str:
    """As `allowed`, for a name that is no member of a struct and so could hide a type."""
    return f"{name}_" if _PREDECLARED.fullmatch(name) else allowed(name)


def unused(name: str, taken: Container[str]) -> str:
    """The name, or else `name_`, or else a numbered one."""
    return next(
        (each for each in (name, f"{name.rstrip('_')}_") if each not in taken), ""
    ) or numbered(name, taken)


def numbered(name: str, taken: Container[str]) -> str:
    names = (f"{name.rstrip('_')}_{number}" for number in count(2))
    return next(each for each in names if each not in taken)


def field_names(struct: Type) -> dict[str, str]:
    names: dict[str, str] = {}
    for name in struct.fields:
        is_kept = allowed(name) == name
        names[name] = name if is_kept else unused(allowed(name), {*struct.fields, *names.values()})
    return names


def type_name(type: Type, of_struct: Callable[[Type], str] = str, length: str = "") -> str:
    """`length` is what to write for an array's length, in place of the number."""
    if type.base == "array":
        return f"array<{type_name(type.item, of_struct)}, {length or type.length}>"
    if type.fields:
        return of_struct(type)
    if type.is_matrix:
        return f"mat{type.length}x{type.rows}f"
    if type.is_vector:
        return f"vec{type.length}{'<bool>' if type.base == 'bool' else type.base[0]}"
    return _SCALARS.get(type.base, type.name)
