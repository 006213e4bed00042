"""The rules that hold between the two stages of a program."""

from collections.abc import Iterator

from shadertool.lang.types import Type
from shadertool.program.shader import Shader
from shadertool.semantics.model import Model, Variable
from shadertool.text.diagnostic import Diagnostic
from shadertool.text.spelling import nearest

_INVARIANT_PAIRS = {"gl_FragCoord": "gl_Position", "gl_PointCoord": "gl_PointSize"}


def link(vertex: Shader, fragment: Shader) -> Iterator[Diagnostic]:
    if any(s.model.stream.mended or not s.is_es_100 for s in (vertex, fragment)):
        return
    yield from _varyings(vertex, fragment)
    yield from _uniforms(vertex.model, fragment.model)
    yield from _invariant_built_ins(vertex, fragment)


def by_name(model: Model, storage: str) -> dict[str, Variable]:
    return {variable.name: variable for variable in model.stored_as(storage)}


def _both(
    rule: str, message: str, hint: str, here: tuple[Model, Variable], there: tuple[Model, Variable]
) -> Iterator[Diagnostic]:
    """Reported in the fragment shader, unless the host wrote that declaration."""
    if not here[0].own(here[1].at):
        here, there = there, here
    if here[0].own(here[1].at):
        note = f"the {there[0].stage} shader declares it here"
        related = [(there[0].stream.span(there[1].at), note)] if there[0].own(there[1].at) else []
        yield here[0].stream.diagnostic(rule, message, here[1].at, hint=hint, related=related)


def _varyings(vertex: Shader, fragment: Shader) -> Iterator[Diagnostic]:
    given, taken = by_name(vertex.model, "varying"), by_name(fragment.model, "varying")
    for name, variable in taken.items():
        other = given.get(name)
        if other is None:
            if variable.uses and vertex.is_whole and not _may_be_declared(vertex, name):
                yield from _missing_varying(vertex, fragment.model, variable, given.keys() - taken)
            continue
        sides = (fragment.model, variable), (vertex.model, other)
        if _differ(other.type, variable.type):
            message = (
                f"the varying `{name}` is {other.type} in the vertex shader"
                f" but {variable.type} in the fragment shader"
            )
            yield from _both("varying-mismatch", message, "give it one type in both", *sides)
        elif _is_invariant(vertex, other) != variable.invariant:
            message = f"the varying `{name}` is `invariant` in one stage only"
            yield from _both("varying-mismatch", message, "say it in both or in neither", *sides)


def _is_invariant(vertex: Shader, variable: Variable) -> bool:
    return variable.invariant or vertex.runs[0].preprocessor.invariant_all


def _may_be_declared(vertex: Shader, name: str) -> bool:
    """By the application, or already reported as undeclared in the vertex shader."""
    if vertex.sight.gets_defines and name in vertex.draft.declared | vertex.sight.chunk_names:
        return True
    reported = (d.message for d in vertex.model.stream.diagnostics if d.rule == "undeclared-name")
    return name in vertex.model.assumed or any(f"`{name}`" in message for message in reported)


def _missing_varying(
    vertex: Shader, model: Model, variable: Variable, spare: set[str]
) -> Iterator[Diagnostic]:
    if not model.own(variable.at):
        return
    name, source = variable.name, vertex.model
    message = f"the varying `{name}` is read here, but the vertex shader does not declare it"
    hint = f"add `varying {variable.type} {name};` to the vertex shader, and set it in `main`"
    place = source.main.node.at if source.main else -1
    note = "the vertex shader is here"
    if meant := nearest(name, sorted(spare)):
        hint = f"the vertex shader has `{meant}`; the names must be the same"
        place, note = by_name(source, "varying")[meant].at, f"`{meant}` is declared here"
    related = [(source.stream.span(place), note)] if source.own(place) else []
    yield model.stream.diagnostic(
        "varying-mismatch", message, variable.at, hint=hint, related=related
    )


def _uniforms(vertex: Model, fragment: Model) -> Iterator[Diagnostic]:
    given = by_name(vertex, "uniform")
    for name, variable in by_name(fragment, "uniform").items():
        if not (other := given.get(name)):
            continue
        sides = (fragment, variable), (vertex, other)
        if _differ(other.type, variable.type):
            message = (
                f"the uniform `{name}` is {_spelt_out(other.type)} in the vertex shader"
                f" but {_spelt_out(variable.type)} in the fragment shader"
            )
            yield from _both("uniform-mismatch", message, "declare it the same way in both", *sides)
        elif other.precision and variable.precision and other.precision != variable.precision:
            message = (
                f"the uniform `{name}` is {other.precision} in the vertex shader"
                f" but {variable.precision} in the fragment shader"
            )
            hint = f"write `uniform {other.precision} {variable.type.item} {name}` in both"
            yield from _both("uniform-mismatch", message, hint, *sides)


def _differ(one: Type, other: Type) -> bool:
    if "error" in (one.base, other.base) or one is other:
        return False
    if one.base == other.base == "array":
        known = one.length and other.length
        return bool(known and one.length != other.length) or _differ(one.item, other.item)
    if one.base == other.base == "struct":
        return (one.name, list(one.fields)) != (other.name, list(other.fields)) or any(
            _differ(a.type, b.type)
            or bool(a.precision and b.precision and a.precision != b.precision)
            for a, b in zip(one.fields.values(), other.fields.values(), strict=True)
        )
    return True


def _spelt_out(type: Type) -> str:
    if not type.item.fields:
        return type.name
    listed = [
        f"{f.precision or ''} {f.type} {name};".strip() for name, f in type.item.fields.items()
    ]
    return f"{type} {{ {' '.join(listed)} }}"


def _invariant_built_ins(vertex: Shader, fragment: Shader) -> Iterator[Diagnostic]:
    given = {vertex.model.texts[node.type.at] for node in vertex.model.invariants}
    for node in fragment.model.invariants:
        name = fragment.model.texts[node.type.at]
        needed = _INVARIANT_PAIRS.get(name)
        if needed and needed not in given and not vertex.runs[0].preprocessor.invariant_all:
            message = f"`{name}` can be invariant only if the vertex shader's `{needed}` is"
            hint = f"add `invariant {needed};` to the vertex shader"
            yield fragment.model.stream.diagnostic(
                "varying-mismatch", message, node.type.at, hint=hint
            )
