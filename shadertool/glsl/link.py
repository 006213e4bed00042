"""The rules that hold between the two stages of a program."""

from collections.abc import Iterator
from typing import NamedTuple

from shadertool.glsl import link_blocks
from shadertool.glsl.analysis import Analysis
from shadertool.glsl.check.model import Model, varyings_given
from shadertool.glsl.code import global_names
from shadertool.glsl.dialects.dialect import ES_100, ES_300
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.types import Stage
from shadertool.glsl.link_types import (
    differ,
    differ_in_precision,
    fields_differ_in_precision,
    spelt_out,
)
from shadertool.glsl.nodes import Variable
from shadertool.source.diagnostic import Diagnostic
from shadertool.source.spelling import nearest
from shadertool.source.text import Span

_INVARIANT_PAIRS = {"gl_FragCoord": "gl_Position", "gl_PointCoord": "gl_PointSize"}


class Mismatch(NamedTuple):
    """Two declarations of one name that disagree."""

    vertex: Variable
    fragment: Variable
    message: str
    hint: str
    idle: Stage | None = None  # a stage that never uses it, where browsers forgive it for that


def link(vertex: Analysis, fragment: Analysis) -> Iterator[Diagnostic]:
    if not vertex.model.dialect.links_with(fragment.model.dialect):
        yield _two_versions(vertex.model, fragment.model)
        return
    if vertex.model.stream.recovered or fragment.model.stream.recovered:
        return
    given, taken = varyings_given(vertex.model, fragment.model), fragment.model.interface.varyings
    for name, variable in taken.items():
        if name not in given and variable.uses and vertex.is_whole:
            if not _may_be_declared(vertex, name):
                yield from _missing_varying(vertex, fragment.model, variable, given.keys() - taken)
    for mismatch in mismatches(vertex, fragment):
        if not mismatch.idle:
            yield from reported(mismatch, vertex.model, fragment.model)
    yield from _invariant_built_ins(vertex, fragment)
    yield from link_blocks.check(vertex.model, fragment.model, vertex.is_whole)
    if vertex.model.dialect is ES_300:
        yield from _attribute_locations(vertex.model)


def _two_versions(vertex: Model, fragment: Model) -> Diagnostic:
    """At the `#version` of the later one."""
    later, other = (fragment, vertex) if vertex.dialect is ES_100 else (vertex, fragment)
    message = (
        f"the vertex shader is {vertex.dialect.title} but the fragment shader is"
        f" {fragment.dialect.title}, and they link only if they are the same"
    )
    return Diagnostic(
        "version-mismatch",
        message,
        _first_line(later),
        f"bring the {other.stage} shader to {later.dialect.title} too",
        related=((_first_line(other), f"the {other.stage} shader is here"),),
    )


def _first_line(model: Model) -> Span:
    main = model.stream.main
    if main.directives and main.directives[0].name == "version":
        return main.span(main.directives[0].first, main.directives[0].last)
    return main.first_span


def _attribute_locations(model: Model) -> Iterator[Diagnostic]:
    """WebGL 2 finds room for every attribute, used or not, and lets no two share a location."""
    most = model.dialect.variables["gl_MaxVertexAttribs"].value or 0
    owners: dict[int, Variable] = {}
    needed = 0
    for name, variable in model.interface.attributes.items():
        if not model.own(variable.at):
            continue  # a host declares only those that the material needs
        count = variable.type.length if variable.type.is_matrix else 1
        needed += count
        first = variable.location or 0
        if needed > most or first + count > most:
            message = f"there is no room for `{name}` in the {most} locations for attributes"
            yield model.stream.diagnostic("webgl-limit", message, variable.at)
            return
        if variable.location is not None:
            locations = range(first, first + count)
            if other := next((owners[each] for each in locations if each in owners), None):
                message = f"`{name}` has a location that `{other.name}` already has"
                hint = "a matrix takes one for each column" if other.type.is_matrix else ""
                yield model.stream.diagnostic("bad-qualifier", message, variable.at, hint=hint)
            owners |= dict.fromkeys(locations, variable)


def mismatches(vertex: Analysis, fragment: Analysis) -> Iterator[Mismatch]:
    one, other = vertex.model.interface, fragment.model.interface
    for given, taken, compare in (
        (varyings_given(vertex.model, fragment.model), other.varyings, _varying),
        (one.uniforms, other.uniforms, _uniform),
    ):
        for name, variable in taken.items():
            if name in given and (mismatch := compare(vertex, given[name], variable)):
                yield mismatch


def reported(mismatch: Mismatch, vertex: Model, fragment: Model) -> Iterator[Diagnostic]:
    """Reports it in the fragment shader, unless the host wrote that declaration."""
    (model, at), (other, other_at) = (fragment, mismatch.fragment.at), (vertex, mismatch.vertex.at)
    if not model.own(at):
        model, at, other, other_at = other, other_at, model, at
    if model.own(at):
        note = f"the {other.stage} shader declares it here"
        related = [(other.stream.span(other_at), note)] if other.own(other_at) else []
        rule = f"{_kind(mismatch.vertex)}-mismatch"
        yield model.stream.diagnostic(
            rule, mismatch.message, at, hint=mismatch.hint, related=related
        )


def _varying(vertex: Analysis, given: Variable, taken: Variable) -> Mismatch | None:
    dialect = vertex.model.dialect
    is_desktop = dialect.has(Feature.DESKTOP_RULES)
    idle: Stage | None = None if taken.uses or is_desktop else "fragment"
    if differ(given.type, taken.type):
        message = _contrast(given, spelt_out(given.type), spelt_out(taken.type))
        return Mismatch(given, taken, message, "give it one type in both", idle)
    if given.interpolation != taken.interpolation:
        message = _contrast(given, f"`{given.interpolation}`", f"`{taken.interpolation}`")
        return Mismatch(given, taken, message, "give it one interpolation in both", idle)
    by_pragma = vertex.model.stream.invariant_all is not None and not is_desktop
    if dialect.has(Feature.INVARIANT_INPUTS) and (given.invariant or by_pragma) != taken.invariant:
        message = f"the varying `{given.name}` is `invariant` in one stage only"
        return Mismatch(given, taken, message, "say it in both or in neither", idle)
    return None


def _uniform(vertex: Analysis, given: Variable, taken: Variable) -> Mismatch | None:
    idle: Stage | None = "fragment" if not taken.uses else None if given.uses else "vertex"
    is_another_type = differ(given.type, taken.type)
    if not is_another_type and vertex.model.dialect.has(Feature.DESKTOP_RULES):
        return None
    if is_another_type or fields_differ_in_precision(given.type, taken.type):
        message = _contrast(given, spelt_out(given.type), spelt_out(taken.type))
        hint = "declare it the same way in both"
        return Mismatch(given, taken, message, hint, None if is_another_type else idle)
    if differ_in_precision(given.type, given.precision, taken.precision):
        message = _contrast(given, given.precision, taken.precision)
        hint = f"write `uniform {given.precision} {taken.type.item} {taken.name}` in both"
        return Mismatch(given, taken, message, hint, idle)
    return None


def _kind(variable: Variable) -> str:
    return "uniform" if variable.storage == "uniform" else "varying"


def _contrast(variable: Variable, given: object, taken: object) -> str:
    return (
        f"the {_kind(variable)} `{variable.name}` is {given} in the vertex shader"
        f" but {taken} in the fragment shader"
    )


def _may_be_declared(vertex: Analysis, name: str) -> bool:
    """Whether the application may declare it, or it is already reported as undeclared."""
    if vertex.environment.adds_defines and name in vertex.code.declared | global_names(
        vertex.environment.chunks
    ):
        return True
    said = (d.subject for d in vertex.model.stream.diagnostics if d.rule == "undeclared-name")
    return name in vertex.model.assumed or name in said


def _missing_varying(
    vertex: Analysis, model: Model, variable: Variable, spare: set[str]
) -> Iterator[Diagnostic]:
    if not model.own(variable.at):
        return
    name, source = variable.name, vertex.model
    message = f"the varying `{name}` is read here, but the vertex shader does not declare it"
    word = model.dialect.spelling("output", "vertex")
    if variable.interpolation != "smooth":
        word = f"{variable.interpolation} {word}"
    hint = f"add `{word} {variable.type} {name};` to the vertex shader, and set it in `main`"
    place = source.main.node.at if source.main else -1
    note = "the vertex shader is here"
    if variable.location is not None:
        message = f"`{name}` is read here, but no output of the vertex shader has its location"
        hint = hint.replace("add `", f"add `layout(location = {variable.location}) ")
    elif meant := nearest(name, sorted(spare)):
        hint = f"the vertex shader has `{meant}`; the names must be the same"
        place, note = source.interface.varyings[meant].at, f"`{meant}` is declared here"
    related = [(source.stream.span(place), note)] if source.own(place) else []
    yield model.stream.diagnostic(
        "varying-mismatch", message, variable.at, hint=hint, related=related
    )


def _invariant_built_ins(vertex: Analysis, fragment: Analysis) -> Iterator[Diagnostic]:
    given = {node.type.name for node in vertex.model.invariants}
    for node in fragment.model.invariants:
        name = node.type.name
        needed = _INVARIANT_PAIRS.get(name)
        is_given = needed in given or vertex.model.stream.invariant_all
        if needed and name in fragment.model.builtins and not is_given:
            message = f"`{name}` can be invariant only if the vertex shader's `{needed}` is"
            hint = f"add `invariant {needed};` to the vertex shader"
            yield fragment.model.stream.diagnostic(
                "varying-mismatch", message, node.type.at, hint=hint
            )
