"""Makes up the other stage for a shader that has none, to fit what the shader passes or takes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from shadertool.glsl.dialects.types import Storage, Type
from shadertool.glsl.nodes import Variable
from shadertool.glsl.preprocess.branches import Overrides
from shadertool.hosts.host import Host
from shadertool.project.program import Shader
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
    qualifier: str
    declaration: str  # what follows `in` or `out`
    parts: list[VaryingPart]


def missing_stage(
    lone: Shader, host: Host, version: str, spellings: dict[str, str], overrides: Overrides
) -> str:
    variables = _passed(lone, overrides)
    # Goldens rest on each float's place among the floats.
    floats = [each for each in variables if each.type.item.base == "float" and not each.block]
    others = [each for each in variables if each not in floats]
    writer = _Writer(spellings)
    varyings = []
    for number, variable in enumerate([*floats, *others]):
        tint = 1 - number / (len(floats) + 1) if variable in floats else 1
        source = _source(variable.name, host, tint)
        if not variable.block or variable.type.item.base == "block":
            qualifier = _qualifier(lone, variable, version)
            varyings.append(writer.varying(qualifier, variable.name, variable.type, source))
    model = lone.analysis.variant(overrides).model
    for block in model.interface.varying_blocks.values():
        if not block.instance and any(each in others for each in block.variables):
            varyings.append(writer.varying("", "", block.type, _UV))
    template = "stand_in.frag" if lone.stage == "vertex" else "stand_in.vert"
    structs = list(writer.structs.values())
    return templates().render(template, version=version, varyings=varyings, structs=structs)


def _passed(shader: Shader, overrides: Overrides) -> list[Variable]:
    """The varyings of every configuration, as the given one declares them."""
    storage: Storage = "output" if shader.stage == "vertex" else "input"
    analysis = shader.analysis
    given = analysis.variant(overrides)
    found = {
        each.name: each
        for variant in (*analysis.variants[::-1], given)
        for each in variant.model.stored_as(storage)
        if not (each.block or each.name).startswith("gl_")
    }
    if shader.stage == "vertex":
        # A fragment stage can only take what the vertex stage gives in every configuration.
        clean = [each for each in analysis.variants if each.is_clean] or [analysis.default]
        for variant in (*clean, given):
            found = {name: each for name, each in found.items() if name in variant.model.globals}
    return [found[name] for name in sorted(found)]


def _source(name: str, host: Host, tint: float) -> str:
    if role := host.drawing.varyings.get(name):
        return _BY_ROLE[role]
    usual = (source for form, source in _BY_NAME if re.search(form, name))
    return next(usual, f"vec4(shadertool_uv * {tint:.3f}, 0.5, 1.0)")


def _qualifier(lone: Shader, variable: Variable, version: str) -> str:
    is_vertex = lone.stage == "vertex"
    is_invariant = variable.invariant or (
        is_vertex and lone.analysis.default.preprocessor.invariant_all
    )
    words = ["invariant"] if is_invariant and not (is_vertex and version == "300 es") else []
    if variable.interpolation != "smooth":
        words.append(variable.interpolation)
    elif variable.type.item.base in ("int", "uint"):
        words.append("flat")
    return "".join(f"{word} " for word in words)


class _Writer:
    def __init__(self, spellings: dict[str, str]) -> None:
        self._spellings = spellings
        self.structs: dict[str, str] = {}  # the definition of each that is needed

    def varying(self, qualifier: str, name: str, type: Type, source: str) -> Varying:
        parts = list(self._parts(self._spelt(name), type, source, ""))
        return Varying(qualifier, self._declaration(name, type), parts)

    def _spelt(self, name: str) -> str:
        return self._spellings.get(name, name)

    def _declaration(self, name: str, type: Type) -> str:
        item, length = type.item, f"[{type.length}]" if type.base == "array" else ""
        written = self._spelt(item.name)
        members = ""
        for field, (inner, _) in item.fields.items():
            is_flat = item.base == "block" and inner.item.base in ("int", "uint")
            members += f"{'flat ' if is_flat else ''}{self._declaration(field, inner)}; "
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
