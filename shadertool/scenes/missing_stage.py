"""Makes up the other stage for a shader that has none, to fit what the shader passes or takes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import Model
from shadertool.glsl.check.storage import OF_VARYINGS
from shadertool.glsl.dialects.types import Storage, Type
from shadertool.glsl.fixed_uses import can_split_coordinates, fixed_uses
from shadertool.glsl.nodes import Variable
from shadertool.glsl.preprocess.branches import Overrides
from shadertool.hosts.host import Host
from shadertool.project.program import Shader
from shadertool.scenes.driver_texts import version_of
from shadertool.support.templating import templates

_UV = "vec4(shadertool_uv, 0.5, 1.0)"
_BY_NAME = (
    (r"(?i)norm", "vec4(shadertool_normal, 0.0)"),
    (r"(?i)pos", "vec4(shadertool_position, 1.0)"),
    (r"(?i)uv|tex|^(v_?)?st$", _UV),
)
_BY_ROLE = {
    "uv": _UV,
    "uv-down": "vec4(shadertool_uv.x, 1.0 - shadertool_uv.y, 0.5, 1.0)",
    "surface": "vec4((shadertool_uv - 0.5) * vec2(shadertool_aspect, 1.0), 0.5, 1.0)",
}


class VaryingPart(NamedTuple):
    """A scalar, vector or matrix that is passed: a varying, or an element or a field of one."""

    place: str
    value: str  # what a vertex stage gives it
    as_vec4: str  # how a fragment stage shows it


class Varying(NamedTuple):
    declarations: list[tuple[str, str]]  # what stands before `in` or `out`, and what follows it
    parts: list[VaryingPart]


def missing_stage(
    lone: Shader, host: Host, version: str, spellings: dict[str, str], overrides: Overrides
) -> str:
    variables = _passed(lone, overrides)
    # Goldens rest on each float's place among the floats.
    floats = [each for each in variables if each.type.item.base == "float" and not each.block]
    others = [each for each in variables if each not in floats]
    model = lone.analysis.variant(overrides).model
    writer = _Writer(spellings, dict(_interpolations(model)))
    has_locations = version == version_of(lone) and any(e.location is not None for e in variables)
    varyings = []
    for number, variable in enumerate([*floats, *others]):
        tint = 1 - number / (len(floats) + 1) if variable in floats else 1
        source = (
            source_by_name(variable.name, host) or f"vec4(shadertool_uv * {tint:.3f}, 0.5, 1.0)"
        )
        if not variable.block or variable.type.item.base == "block":
            qualifier = _qualifier(lone, variable, version)
            if has_locations and variable.location is not None:
                qualifier = f"layout(location = {variable.location}) {qualifier}"
            varyings.append(writer.varying(qualifier, variable.name, variable.type, source))
    for block in model.interface.varying_blocks.values():
        if not block.instance and any(each in others for each in block.variables):
            varyings.append(writer.varying("", "", block.type, _UV))
    return templates().render(
        "stand_in.frag" if lone.stage == "vertex" else "stand_in.vert",
        version=version,
        has_locations=has_locations,
        varyings=varyings,
        structs=list(writer.structs.values()),
    )


def _interpolations(model: Model) -> Iterator[tuple[str, str]]:
    """The qualifiers of each `Block.member`, on which the stages have to agree."""
    for node in (each for each in model.tree if isinstance(each, n.InterfaceBlock)):
        for member in node.type.members or ():
            words = "".join(f"{word} " for _, word in member.type.qualifiers if word in OF_VARYINGS)
            yield from ((f"{node.type.name}.{each.name}", words) for each in member.declarators)


def _passed(shader: Shader, overrides: Overrides) -> list[Variable]:
    """The varyings of every configuration, as the given one declares them."""
    storage: Storage = "output" if shader.stage == "vertex" else "input"
    analysis = shader.analysis
    given = analysis.variant(overrides)
    found = {
        each.name: each
        for variant in (*analysis.compiled[::-1], given)
        for each in variant.model.stored_as(storage)
        if not (each.block or each.name).startswith("gl_")
    }
    if shader.stage == "vertex":
        # A fragment stage can only take what the vertex stage gives in every configuration.
        clean = [each for each in analysis.compiled if each.is_clean] or [analysis.default]
        for variant in (*clean, given):
            found = {name: each for name, each in found.items() if name in variant.model.globals}
    by_element = can_split_coordinates(each.model for each in analysis.compiled)
    for each, _ in fixed_uses(given.model, by_element):
        if each.kind == "varying":  # it takes the place that it has in a port
            found[each.declared_name] = Variable(each.name, each.type, storage, None, -1, -1)
    return [found[name] for name in sorted(found)]


def source_by_name(name: str, host: Host) -> str:
    """The vec4 that a varying of this name usually holds. Empty if the name says nothing."""
    if role := host.drawing.varyings.get(name):
        return _BY_ROLE[role]
    return next((source for form, source in _BY_NAME if re.search(form, name)), "")


def _qualifier(lone: Shader, variable: Variable, version: str) -> str:
    is_vertex = lone.stage == "vertex"
    is_invariant = variable.invariant or (
        is_vertex and lone.analysis.default.preprocessor.invariant_all
    )
    words = ["invariant"] if is_invariant and not (is_vertex and version == "300 es") else []
    written = (
        [word for _, word in variable.declaration.type.qualifiers] if variable.declaration else []
    )
    if lone.environment.dialect.is_desktop and "smooth" in written:  # Mesa wants it in both stages
        words.append("smooth")
    elif variable.interpolation != "smooth":
        words.append(variable.interpolation)
    elif variable.type.item.base in ("int", "uint"):
        words.append("flat")
    if lone.environment.dialect.is_desktop and "centroid" in written:
        words.append("centroid")
    return "".join(f"{word} " for word in words)


class _Writer:
    def __init__(self, spellings: dict[str, str], interpolations: dict[str, str]) -> None:
        self._spellings, self._interpolations = spellings, interpolations
        self.structs: dict[str, str] = {}  # the definition of each that is needed

    def varying(self, qualifier: str, name: str, type: Type, source: str) -> Varying:
        parts = list(self._parts(self._spelt(name), type, source, ""))
        members = {f"{type.item}.{key}": each.type for key, each in type.item.fields.items()}
        if self._spelt(name).startswith("gl_"):
            return Varying([], parts)
        if members.keys().isdisjoint(self._spellings):
            return Varying([(qualifier, self._declaration(name, type))], parts)
        # A port has made a varying of each member.
        if type.base == "array":
            members = {key: inner.array(type.length) for key, inner in members.items()}
        return Varying(
            [(self._qualifier(k, t), self._declaration(k, t)) for k, t in members.items()], parts
        )

    def _qualifier(self, member: str, type: Type) -> str:
        return (
            "flat " if type.item.base in ("int", "uint") else self._interpolations.get(member, "")
        )

    def _spelt(self, name: str) -> str:
        return self._spellings.get(name, name)

    def _declaration(self, name: str, type: Type) -> str:
        item, length = type.item, f"[{type.length}]" if type.base == "array" else ""
        written = self._spelt(item.name)
        members = ""
        for field, (inner, _) in item.fields.items():
            qualifier = self._qualifier(f"{item}.{field}", inner) if item.base == "block" else ""
            members += f"{qualifier}{self._declaration(field, inner)}; "
        if item.base == "struct":
            self.structs.setdefault(written, f"struct {written} {{ {members}}};")
        elif item.base == "block":
            written += f" {{ {members}}}"
        return f"{written} {self._spelt(name)}{length}"

    def _parts(self, place: str, type: Type, source: str, offset: str) -> Iterator[VaryingPart]:
        if type.base == "array":
            for index in range(type.length):
                shift = f" + {index * 0.02:.2f}" if index else ""
                yield from self._parts(f"{place}[{index}]", type.item, source, shift)
        elif type.fields:
            for name, field in type.fields.items():
                inner = f"{place}.{self._spelt(name)}".lstrip(".")
                if flattened := self._spellings.get(f"{type}.{name}"):
                    inner = flattened + "".join(place.partition("[")[1:])
                yield from self._parts(inner, field.type, source, offset)
        elif type.is_matrix:
            column = _as_vec4(f"{place} * vec{type.length}(1.0)", type.rows)
            yield VaryingPart(place, f"{type}(0.5 + shadertool_uv.x){offset}", column)
        else:
            value = (
                f"{type}({source}){offset}" if type.base == "float" else f"{type}(abs({source}))"
            )
            yield VaryingPart(place, value, _as_vec4(place, type.length))


def _as_vec4(value: str, length: int) -> str:
    padding = {2: ", 0.0, 0.0", 3: ", 0.0"}.get(length, "")
    return f"vec4({value}{padding})"
