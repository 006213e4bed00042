"""Calls such as `uniform3f` that do not fit the type of their uniform."""

import re
from collections.abc import Iterator

from shadertool.js.expression import JsExpression
from shadertool.js.facts import Facts, Lookup
from shadertool.js.script_tree import callee_of, field
from shadertool.project.scripts.places import choices_around, is_in_a_helper
from shadertool.project.scripts.programs import Programs
from shadertool.project.scripts.texts import Input
from shadertool.source.diagnostic import Diagnostic

_MATRICES = ("2", "3", "4", "2x3", "2x4", "3x2", "3x4", "4x2", "4x3")
_SETTERS = (
    *(f"uniform{n}{kind}{v}" for n in "1234" for kind in ("f", "i", "ui") for v in ("", "v")),
    *(f"uniformMatrix{size}fv" for size in _MATRICES),
)
_SCALARS = {"float": "vec1", "int": "ivec1", "uint": "uvec1", "bool": "bvec1"}
_KINDS = {"": ("f",), "i": ("i",), "u": ("ui",), "b": ("i", "f", "ui")}


def setters_for(type_name: str) -> list[str]:
    """The calls that set this type, without their `v` forms. A struct or a macro has none."""
    if re.fullmatch(r"[iu]?sampler(?:2D|3D|Cube)\w*", type_name):
        return ["uniform1i"]
    if matrix := re.fullmatch(r"mat([234])(?:x\1|(x[234]))?", type_name):
        return [f"uniformMatrix{matrix[1]}{matrix[2] or ''}f"]
    vector = re.fullmatch(r"([iub]?)vec([1-4])", _SCALARS.get(type_name, type_name))
    return [f"uniform{vector[2]}{kind}" for kind in _KINDS[vector[1]]] if vector else []


def check(facts: Facts, programs: Programs) -> Iterator[Diagnostic]:
    lookups: dict[JsExpression, list[Lookup]] = {}
    for lookup in facts.lookups:
        if lookup.kind == "uniform":
            lookups.setdefault(lookup.call, []).append(lookup)
    wrong, chosen_well = [], set()
    if lookups:
        for method in _SETTERS:
            for call in facts.calls(method, 2):
                places = facts.values.of(call.arguments[0])
                if not places or not all(each in lookups for each in places):
                    continue
                uniforms = _uniforms(programs, [e for place in places for e in lookups[place]])
                if any(method.removesuffix("v") in setters_for(each.type) for each in uniforms):
                    chosen_well.add((call.frame, tuple(places)))
                elif uniforms:
                    wrong.append((call, method, tuple(places), uniforms[0]))
    for call, method, places_set, uniform in wrong:
        # A helper that chooses the call by its value's length has a branch for every type.
        is_chosen = any(choices_around(call))
        if not (is_chosen and ((call.frame, places_set) in chosen_well or is_in_a_helper(call))):
            yield _wrong(call, method, uniform)


def _uniforms(programs: Programs, lookups: list[Lookup]) -> list[Input]:
    """All that these may find. Empty if one of them is not known."""
    found: list[Input] = []
    for lookup in lookups:
        name = re.sub(r"\[\d+\]$", "", lookup.name.text) if lookup.name else ""
        shaders = programs.searched_by(lookup).shaders
        declared = [e for s in shaders for e in s.inputs if e[:2] == (name, "uniform")]
        if not declared or not all(setters_for(each.type) for each in declared):
            return []
        found += declared
    return found


def _wrong(call: JsExpression, method: str, uniform: Input) -> Diagnostic:
    right = setters_for(uniform.type)[0]
    right += "v" if method.endswith("v") or "Matrix" in right else ""
    name = call.at(field(callee_of(call.node), "property") or call.node)
    return Diagnostic(
        "wrong-uniform-call",
        f"`{uniform.name}` has the type `{uniform.type}`, so WebGL refuses `{method}` for it",
        name.span,
        f"set it with `{right}`, or change its type",
        related=((uniform.span, "it is declared here"),),
        severity="warning",
    )
