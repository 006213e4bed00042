"""Browsers forgive some disagreements between the stages that native linkers do not."""

from collections.abc import Iterator

from shadertool.glsl import nodes as n
from shadertool.glsl.link import Mismatch, mismatches
from shadertool.glsl.nodes import Variable
from shadertool.glsl.variants import Variant
from shadertool.source.text import Edit
from shadertool.transform.working_copy import WorkingCopy


def rename_unused_mismatches(copy: WorkingCopy) -> Iterator[Edit]:
    if not copy.partner:
        return
    vertex, fragment = (copy, copy.partner) if copy.stage == "vertex" else (copy.partner, copy)
    for mismatch in mismatches(vertex.analysis, fragment.analysis):
        # Of a uniform only the precision can be at odds, and that means nothing in 330.
        is_harmless = mismatch.vertex.storage == "uniform" and copy.target == "330"
        if mismatch.idle == copy.stage and not is_harmless:
            yield from _set_aside(copy, mismatch)


def unify_sampler_precisions(copy: WorkingCopy) -> Iterator[Edit]:
    if not copy.partner or not copy.lexed.words & {"sampler2D", "samplerCube"}:
        return
    ours, theirs = _sampler_precisions(copy), _sampler_precisions(copy.partner)
    shared = ours.keys() & theirs.keys()
    if any(ours[name] != theirs[name] for name in shared):
        yield from _make_highp(copy, shared)


def match_varying_qualifiers(copy: WorkingCopy) -> Iterator[Edit]:
    """In 330 both stages have to say `invariant` and `centroid`, if one does."""
    if not copy.partner or copy.partner.lexed.words.isdisjoint(("invariant", "centroid")):
        return
    theirs = {
        name: _qualifiers(variant, variable)
        for variant in copy.partner.variants
        for name, variable in variant.model.interface.varyings.items()
    }
    for variant in copy.variants:
        for name, variable in variant.model.interface.varyings.items():
            lacking = theirs.get(name, set()) - _qualifiers(variant, variable)
            if lacking and variable.declaration:
                yield from _with_qualifiers(copy, variant, variable.declaration, lacking)


def _qualifiers(variant: Variant, variable: Variable) -> set[str]:
    written = variable.declaration.type.qualifiers if variable.declaration else []
    found = {word for _, word in written} & {"centroid"}
    by_pragma = variant.preprocessor.invariant_all and variable.storage == "output"
    return found | {"invariant"} if variable.invariant or by_pragma else found


def _with_qualifiers(
    copy: WorkingCopy, variant: Variant, declaration: n.Declaration, words: set[str]
) -> Iterator[Edit]:
    """330 fixes their order: `invariant`, the interpolation, `centroid`, and `in` or `out`."""
    storage = next(at for at, word in declaration.type.qualifiers if word in ("in", "out"))
    for word, token in (("invariant", declaration.first), ("centroid", storage)):
        if word in words:
            start = copy.start(variant, token)
            yield Edit(start, start, f"{word} ")


def _set_aside(copy: WorkingCopy, mismatch: Mismatch) -> list[Edit]:
    """Renames the unused declaration, so that there is nothing to compare it with."""
    name = mismatch.vertex.name
    storage = (mismatch.vertex if mismatch.idle == "vertex" else mismatch.fragment).storage
    seen = {origin for variant in copy.variants for origin in variant.stream.origins}
    if not seen.issuperset(copy.lexed.places(name)):
        return []  # a configuration that was not analysed may use it
    edits: list[Edit] = []
    for variant in copy.variants:
        declared = [each for each in variant.model.stored_as(storage) if each.name == name]
        if any(each.uses for each in declared):
            return []
        places = [each.at for each in declared] + [
            node.type.at for node in variant.model.invariants
        ]
        edits += [
            copy.respelt(variant.stream.origins[at], copy.namer.fresh(f"unused_{name.lstrip('_')}"))
            for at in places
            if variant.model.tokens[at] == name
        ]
    return edits


def _sampler_precisions(copy: WorkingCopy) -> dict[str, str | None]:
    uniforms = copy.analysis.model.stored_as("uniform")
    return {v.name: v.precision for v in uniforms if v.type.item.name.startswith("sampler")}


def _make_highp(copy: WorkingCopy, names: set[str]) -> Iterator[Edit]:
    for variant in copy.variants:
        for variable in variant.model.stored_as("uniform"):
            if variable.name in names and variable.precision != "highp" and variable.declaration:
                type = variable.declaration.type.at
                first = type - variant.stream.has_precision(type)
                yield Edit(copy.start(variant, first), copy.start(variant, type), "highp ")
