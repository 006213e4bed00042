"""WebGL starts every value at zero. Native GL starts it at whatever was there."""

from collections.abc import Iterator
from typing import NamedTuple

from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import GLOBAL
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.types import Type
from shadertool.glsl.nodes import UserFunction, Variable
from shadertool.glsl.preprocess.nesting import depth_at
from shadertool.glsl.variants import Variant
from shadertool.source.text import Edit
from shadertool.transform.passes.colour_builtins import draw_buffers
from shadertool.transform.placing import Startup, at_bottom_of, at_startup, at_top_of, lines_after
from shadertool.transform.shapes import DeclarationShapes
from shadertool.transform.working_copy import WorkingCopy

_ZEROS = {"float": "0.0", "int": "0", "uint": "0u", "bool": "false"}
_DEPTHS = ("gl_FragDepthEXT", "gl_FragDepth")


def split_declarations(copy: WorkingCopy) -> Iterator[Edit]:
    """In `vec2 a[2], b = a[0];` the loop that zeroes `a` has to come before `b`."""
    for variant in copy.variants:
        for variable, read in variant.flow.unset_reads.items():
            whole, own = variable.declaration, variable.declarator
            if not (whole and own and variable.storage == "local"):
                continue
            is_read_by_neighbour = own.name_end < read < whole.last
            if not is_read_by_neighbour or own.initializer or whole.type.members:
                continue
            if not _zero(copy, variant, variable):
                first, last = copy.start(variant, whole.first), copy.end(variant, whole.type.last)
                comma = own.name_end + 1
                start, end = copy.start(variant, comma), copy.end(variant, comma)
                gap = "" if copy.text[end].isspace() else " "
                yield Edit(start, end, f"; {copy.text[first:last]}{gap}")


class _Assigned(NamedTuple):
    """A variable that takes no initializer, as one configuration declares it."""

    variant: Variant
    variable: Variable
    test: str  # the `#if` line that holds for this shape of its declaration, if it has several


def zero_unset_values(copy: WorkingCopy) -> Iterator[Edit]:
    shapes = DeclarationShapes(copy)
    startups: list[Startup] = []
    assigned: dict[tuple[int, str, str], list[_Assigned]] = {}  # by the declaration as written
    for variant in copy.variants:
        for variable in _unset(copy, variant):
            if variable.is_builtin:
                after = _depth_mention(copy, variant, variable)
                startups += [Startup(each, after) for each in _built_in(copy, variable)]
                continue
            test = shapes.test(variant, variable)
            declarator = variable.declarator if variable.storage in ("local", "global") else None
            if declarator and (zero := _zero(copy, variant, variable)):
                yield _initializer(copy, variant, declarator, zero, test)
            else:
                key = variant.stream.origins[variable.at], variable.name, test
                assigned.setdefault(key, []).append(_Assigned(variant, variable, test))
        for function in variant.flow.without_return:
            yield from _final_return(copy, variant, function, shapes)
    for same in assigned.values():
        yield from _assign(copy, same, startups)
    yield from at_startup(copy, startups, "zero")
    yield from shapes.flag_definitions()


def _assign(copy: WorkingCopy, same: list[_Assigned], startups: list[Startup]) -> Iterator[Edit]:
    """Zeroes a local or a parameter where it starts, and adds a global to the startups."""
    variant, variable, test = same[0]
    # A struct may have other fields in another configuration; only those it always has are set.
    first, *others = [list(_statements(copy, each.variant, each.variable)) for each in same]
    lines = [line for line in first if all(line in other for other in others)]
    if test:
        lines = [copy.newline.join([test, *lines, "#endif"])]
    if not variable.declaration:
        for function in variant.model.functions:
            definition = function.definition
            if definition and definition.body and definition.first < variable.at < definition.last:
                yield from at_top_of(copy, variant, definition.body, lines)
    elif variable.depth <= GLOBAL:
        startups += [Startup(line, copy.end(variant, variable.declaration.last)) for line in lines]
    else:
        yield lines_after(copy, copy.end(variant, variable.declaration.last), lines)


def _initializer(
    copy: WorkingCopy, variant: Variant, declarator: n.Declarator, zero: str, test: str
) -> Edit:
    if test:  # just before the comma or semicolon, where all of the variant's flags are defined
        at = copy.start(variant, declarator.name_end + 1)
        return Edit(at, at, copy.newline.join(["", test, f"= {zero}", "#endif", ""]))
    end = copy.end(variant, declarator.name_end)
    return Edit(end, end, f" = {zero}")


def _unset(copy: WorkingCopy, variant: Variant) -> list[Variable]:
    flow, model = variant.flow, variant.model
    found = {*flow.unset_reads, *flow.unfinished}
    if len(copy.variants) > 2:  # then there are combinations of switches that were not analysed
        found.update(v for v in model.variables if _depends_on_switches(copy, variant, v))
    if (data := model.builtins.get("gl_FragData")) and draw_buffers(copy).has_gaps:
        found.add(data)
    kept = [v for v in found if v.name and not v.type.has_sampler and v.type.item.base != "error"]
    return sorted(kept, key=lambda variable: (variable.at, variable.name))


def _depends_on_switches(copy: WorkingCopy, variant: Variant, variable: Variable) -> bool:
    """Whether the statement that first sets it stands in another `#if` branch than it does."""
    declarator, origins = variable.declarator, variant.stream.origins
    is_unset_local = variable.storage == "local" and declarator and not declarator.initializer
    if not (is_unset_local and variable.type.is_basic and variable.writes):
        return False
    first, last = origins[variable.at], variant.stream.use(variable.writes[0].at).first
    return first < last and depth_at(copy.lexed, first) < depth_at(copy.lexed, last)


def _depth_mention(copy: WorkingCopy, variant: Variant, variable: Variable) -> int:
    """Where the depth is first mentioned, or 0. Only configurations that mention it may set it."""
    if variable.name not in _DEPTHS or not variable.uses:
        return 0
    at = variable.uses[0]
    site = variant.stream.sites.get(at)
    return copy.lexed.ends[site.last if site else variant.stream.origins[at]]


def _built_in(copy: WorkingCopy, variable: Variable) -> list[str]:
    if variable.name == "gl_FragData":
        return [f"gl_FragData[{index}] = vec4(0.0);" for index in range(draw_buffers(copy).size)]
    if variable.name in ("gl_Position", "gl_FragColor", *_DEPTHS):
        return [f"{variable.name} = {_value(variable.type)};"]
    return []


def _zero(copy: WorkingCopy, variant: Variant, variable: Variable) -> str | None:
    """One expression for it, if there is one that holds in every configuration."""
    written = variable.declaration.type if variable.declaration else None
    if written and (zero := _zero_by_macro(copy, variant, written, variable.type)):
        return zero
    if not variable.type.is_basic and _starts_a_loop(variant, variable):
        return _value(variable.type, with_arrays=True)  # no statement can follow it there
    if variable.type.fields and any(each.preprocessor.branches.skipped for each in copy.variants):
        return None
    return _value(variable.type)


def _starts_a_loop(variant: Variant, variable: Variable) -> bool:
    return any(loop.start is variable.declaration for loop in variant.model.loops if loop.start)


def _zero_by_macro(
    copy: WorkingCopy, variant: Variant, written: n.TypeName, type: Type
) -> str | None:
    """A macro that names the type may name another one in another configuration."""
    sites = variant.stream.sites
    site = sites.get(written.at)
    if site and site.first == site.last and type.is_basic:
        if sites.get(written.at - 1) != site != sites.get(written.at + 1):
            return f"{copy.lexed.tokens[site.first]}(0)"
    return None


def _value(type: Type, with_arrays: bool = False) -> str | None:
    if type.is_basic:
        return _ZEROS[type.base] if type.is_scalar else f"{type}({_ZEROS[type.base]})"
    if type.base == "array" and with_arrays:
        values = [_value(type.item, with_arrays) or ""] * type.length
    else:
        values = [_value(field.type, with_arrays) or "" for field in type.fields.values()]
    if not values or not all(values) or type.name == "struct":
        return None
    return f"{type}({', '.join(values)})"


def _statements(copy: WorkingCopy, variant: Variant, variable: Variable) -> Iterator[str]:
    type = variable.type
    if type.base == "array" and variable.storage == "output" and copy.stage == "fragment":
        # These take only constants as indices.
        return (f"{variable.name}[{k}] = {_value(type.item)};" for k in range(type.length))
    if copy.dialect.has(Feature.ARRAY_LENGTH):
        return _assignments(copy, variable.name, type)
    dimensions = variable.declarator.dimensions if variable.declarator else ()
    size = dimensions[0].size if dimensions else None
    # As written, if that is a macro: another configuration may make the array longer.
    count = copy.source(variant, size) if size and size.at in variant.stream.sites else ""
    return _assignments(copy, variable.name, variable.type, count)


def _assignments(
    copy: WorkingCopy, place: str, type: Type, count: str = "", depth: int = 0
) -> Iterator[str]:
    if type.is_basic:
        yield f"{place} = {_value(type)};"
    elif type.base == "array":
        i = copy.namer.fresh(f"element{depth or ''}")
        if copy.dialect.has(Feature.ARRAY_LENGTH):
            count = f"{place}.length()"
        for inner in _assignments(copy, f"{place}[{i}]", type.item, depth=depth + 1):
            yield f"for (int {i} = 0; {i} < {count or type.length}; {i}++) {inner}"
    else:
        for name, field in type.fields.items():
            yield from _assignments(copy, f"{place}.{name}", field.type, depth=depth)


def _final_return(
    copy: WorkingCopy, variant: Variant, function: UserFunction, shapes: DeclarationShapes
) -> Iterator[Edit]:
    definition = function.definition
    if not definition or not definition.body:
        return
    zero = _zero_by_macro(copy, variant, definition.result, function.result)
    zero = zero or _value(function.result, with_arrays=copy.dialect.has(Feature.ARRAY_VALUES))
    if not zero:
        return
    if test := shapes.test(variant, definition):
        closing = copy.start(variant, definition.body.last)
        yield Edit(closing, closing, copy.newline.join(["", test, f"return {zero};", "#endif", ""]))
    else:
        yield at_bottom_of(copy, variant, definition.body, [f"return {zero};"])
