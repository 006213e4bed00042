"""The `in` and `out` variables of a stage: their types, locations and interpolation."""

from shadertool.glsl import nodes as n
from shadertool.glsl.check import layouts, lookup
from shadertool.glsl.check.context import Checker
from shadertool.glsl.check.mismatch import article
from shadertool.glsl.check.typenames import INTERPOLATIONS, Qualifiers
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.newer_builtins import CONSERVATIVE_DEPTH
from shadertool.glsl.dialects.types import ERROR, INTEGERS, PIXEL_LOCAL_TYPES, Storage, Type
from shadertool.glsl.nodes import Variable

_REDECLARED_LAYOUTS = {"gl_FragDepth": layouts.OF_DEPTH, "gl_FragCoord": layouts.OF_FRAG_COORD}
_REDECLARED_ON_DESKTOPS = """gl_FragCoord gl_TexCoord gl_Color gl_SecondaryColor gl_FrontColor
gl_FrontSecondaryColor gl_BackColor gl_BackSecondaryColor""".split()


def parts_of(type: Type) -> list[Type]:
    """The scalars, vectors, matrices and samplers that it is made of."""
    fields = type.item.fields.values()
    return [part for field in fields for part in parts_of(field.type)] or [type.item]


def interpolation_of(qualifiers: Qualifiers) -> str:
    return next((word for word in INTERPOLATIONS if word in qualifiers), "smooth")


def check_type(c: Checker, at: int, type: Type, storage: Storage, qualifiers: Qualifiers) -> None:
    bases, hint = {part.base for part in parts_of(type)}, ""
    is_attribute = storage == "input" and c.is_stage("vertex")
    is_colour = storage == "output" and c.is_stage("fragment")
    if "bool" in bases:
        message, hint = f"an {storage} cannot be or hold a bool", "pass it as an int or a float"
    elif is_attribute and (type.item.fields or (type.has_array and not c.is_desktop)):
        message = (
            f"an input of a vertex shader cannot be {'an array' if type.element else 'a struct'}"
        )
    elif is_colour and (type.item.fields or type.item.is_matrix):
        message = f"an output of a fragment shader cannot be {article(type.item)}"
    elif type.nesting and (type.has_array or type.nesting > 1) and not c.is_desktop:
        message = "a struct between the stages cannot be in an array, or hold an array or a struct"
    else:
        if type.nesting and c.is_desktop:
            c.require(Feature.STRUCT_VARYINGS, "", at)
        if not is_attribute and not is_colour and not bases.isdisjoint(INTEGERS):
            _require_flat(c, at, storage, qualifiers)
        return
    c.report("bad-declaration", message, at, hint=hint)


def _require_flat(c: Checker, at: int, storage: Storage, qualifiers: Qualifiers) -> None:
    if "flat" in qualifiers or not c.outside.stage_known or (c.is_desktop and storage == "output"):
        return
    fix = None
    if word := [qualifiers[each] for each in ("in", "out") if each in qualifiers]:
        if qualifiers.keys() <= {"in", "out", "invariant"}:
            fix = c.stream.respell(word[0], f"flat {c.tokens[word[0]]}")
    message = "whole numbers cannot be interpolated, so this must be `flat`"
    c.report("bad-qualifier", message, at, hint="say so in both stages", fix=fix)


def read_layout(c: Checker, node: n.Declaration, type: Type, storage: Storage) -> dict[str, int]:
    allowed: tuple[str, ...] = ()
    if node.declarators and (name := c.tokens[node.declarators[0].at]) in _REDECLARED_LAYOUTS:
        allowed = _REDECLARED_LAYOUTS[name]
    elif storage == "input" and not c.is_stage("fragment"):
        allowed = ("location",)
    elif storage == "output" and not c.is_stage("vertex"):
        allowed = ("location", "index")
    elif type.name in PIXEL_LOCAL_TYPES:
        allowed = layouts.OF_PIXEL_LOCALS
    elif storage in ("input", "output") and Feature.VARYING_LOCATIONS in c.features:
        allowed = ("location",)
    elif storage == "uniform":
        allowed = ("location",) if Feature.UNIFORM_LOCATIONS in c.features else ()
        allowed += ("binding",) if Feature.BINDINGS in c.features and type.has_sampler else ()
    settings = layouts.read(c, node.type, allowed, "on this variable")
    if "location" in settings and c.is_desktop and Feature.LAYOUT in c.features:
        c.require(Feature.LOCATIONS, "", node.type.first)
    if "location" not in settings or c.is_desktop:
        return settings
    at, most = node.type.first, limit(c, "gl_MaxVertexAttribs")
    given = [item for item in node.type.layout if item.name == "location"]
    if len(node.declarators) > 1:
        c.report("bad-qualifier", "a location is for one variable; declare these one by one", at)
        return {"location": -1}
    if storage == "output" and len(given) > 1:
        c.report("bad-qualifier", "this output already has a location", given[1].at)
    elif storage == "input" and settings["location"] >= most:
        c.report("webgl-limit", f"the locations of inputs go from 0 to {most - 1}", at)
    return settings


def limit(c: Checker, constant: str) -> int:
    return c.dialect.variables[constant].value or 0


def redeclares_builtin(c: Checker, variable: Variable) -> bool:
    """A few built-ins may be declared again, to give them a size or a layout."""
    name, builtin = variable.name, c.dialect.variables.get(variable.name)
    if not builtin:
        return False
    if name == "gl_FragDepth" and CONSERVATIVE_DEPTH in c.dialect.extensions:
        c.require_extension(CONSERVATIVE_DEPTH, variable.at)
    elif name in ("gl_ClipDistance", "gl_CullDistance"):
        if builtin.extension:
            c.require_extension(builtin.extension, variable.at)
    elif not (c.is_desktop and name in _REDECLARED_ON_DESKTOPS):
        return False
    if variable.type.item is not builtin.type.item and variable.type is not ERROR:
        message = f"`{name}` is built in as {builtin.type.item}, and must stay so"
        c.report("redefinition", message, variable.at)
    else:
        lookup.builtin_variable(c, name, builtin).type = variable.type
    return True


def check_outputs(c: Checker) -> None:
    """Each output of a fragment shader needs colour buffers of its own."""
    if not c.is_stage("fragment") or Feature.IN_OUT_VARIABLES not in c.features:
        return
    outputs = [each for each in c.model.stored_as("output") if each.type is not ERROR]
    unplaced = [each for each in outputs if not _has_layout(each)]
    if unplaced and len(outputs) > 1 and not c.is_desktop:
        _missing_location(c, unplaced, outputs)
    most = limit(c, "gl_MaxDrawBuffers")
    owners: dict[tuple[int, bool], Variable] = {}
    for output in outputs:
        first = output.location or 0
        stop = first + (output.type.length if output.type.base == "array" else 1)
        if stop > most:
            message = (
                f"`{output.name}` would need more than the {most} colour buffers that there are"
            )
            c.report("webgl-limit", message, output.at)
        elif output.location is not None:
            slots = [(location, output in c.second_sources) for location in range(first, stop)]
            if other := next((owners[slot] for slot in slots if slot in owners), None):
                message = f"`{output.name}` has a location that `{other.name}` already has"
                related = c.place(other.at, "declared here")
                c.report("bad-qualifier", message, output.at, related=related)
            owners |= dict.fromkeys(slots, output)


def _has_layout(output: Variable) -> bool:
    return bool(output.declaration and output.declaration.type.layout)


def _missing_location(c: Checker, unplaced: list[Variable], outputs: list[Variable]) -> None:
    output = next((each for each in unplaced if c.model.own(each.at)), unplaced[0])
    other = next(each for each in outputs if each is not output)
    c.report(
        "bad-qualifier",
        f"`{output.name}` needs a location, since `{other.name}` is an output too",
        output.at,
        hint="number each of them, as in `layout(location = 0) out vec4 colour;`",
        related=c.place(other.at, "the other output"),
        subject=output.name,
    )
