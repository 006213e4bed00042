"""Names that became keywords or built-ins, and the texture lookups' new names.

Names change by spelling, so macro bodies and every `#if` branch follow.
"""

import re
from collections.abc import Callable, Container, Iterator

from shadertool.glsl.clashes import (
    function_clashes,
    keyword_clashes,
    newer_lookups,
    taken_words,
)
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.variants import Variant
from shadertool.source.text import Edit
from shadertool.transform.working_copy import InsideMacro, WorkingCopy


def agree_on_names(copies: list[WorkingCopy]) -> None:
    """What one stage has to rename, the other renames too if they share it."""
    for copy in copies:
        names = keyword_clashes(copy.analysis, copy.target)
        names |= function_clashes(copy.analysis, copy.target)
        copy.renames = {name: copy.namer.fresh(_other_name(name)) for name in sorted(names)}
        # `.length` now asks for the size of an array.
        if not copy.dialect.has(Feature.ARRAY_LENGTH) and _has_field(copy, "length"):
            copy.field_renames["length"] = copy.namer.fresh("length_")
    for copy in copies:
        for other in copies:
            shared = _shared_names(copy) & _shared_names(other) if other.renames else set()
            copy.renames |= {old: new for old, new in other.renames.items() if old in shared}


def _other_name(name: str) -> str:
    """WebGL reserves two underscores in a row, and `webgl_` at the start."""
    return re.sub("_+", "_", re.sub("^_*webgl_", "webgl", name) + "_")


def _has_field(copy: WorkingCopy, name: str) -> bool:
    streams = (each.stream for each in copy.variants if name in copy.lexed.words)
    return any(not each.fields().isdisjoint(each.places(name)) for each in streams)


def _shared_names(copy: WorkingCopy) -> set[str]:
    variables = [
        v
        for variant in copy.variants
        for v in variant.model.variables
        if v.storage == "uniform" or variant.model.is_varying(v)
    ]
    blocks = {v.block for v in variables if v.block}
    return {v.name for v in variables} | {v.type.item.name for v in variables} | blocks


def rename_clashing_names(copy: WorkingCopy) -> Iterator[Edit]:
    lexed, renames = copy.lexed, copy.renames
    lookups = newer_lookups(copy.dialect)
    wanted = copy.lexed.words & (renames.keys() | lookups.keys() | copy.field_renames.keys())
    if not wanted:
        return
    fields = _written_fields(copy, wanted - taken_words(wanted, copy.dialect, copy.target))
    built_in = _built_in_calls(copy)
    if "layout" in copy.dialect.keywords:
        built_in |= lexed.layout_items()
    drops_invariant = (copy.stage, copy.target) == ("fragment", "300es")
    for at in lexed.places_of(wanted):
        text = lexed.tokens[at]
        if drops_invariant and lexed.is_made_invariant(at):
            continue  # another pass removes it
        if at in fields:
            if text in copy.field_renames:
                yield copy.respelt(at, copy.field_renames[text])
        elif text in renames and at not in built_in:
            yield copy.respelt(at, renames[text])
        elif text in lookups:
            yield copy.respelt(at, lookups[text])


def _built_in_calls(copy: WorkingCopy) -> set[int]:
    """The written tokens that call a built-in whose name the shader also uses for itself."""
    both, lexed = copy.renames.keys() & copy.dialect.functions(copy.stage).keys(), copy.lexed
    if not both:
        return set()
    theirs, ours = _written_places(
        copy, both, lambda each: {e.at for e in each.model.builtin_calls}
    )
    defined = {each.name for variant in copy.variants for each in variant.model.functions}
    defined |= {name for variant in copy.variants for name, _ in variant.preprocessor.definitions}
    unseen = set(lexed.places_of(both - defined)) - ours
    return theirs | {at for at in unseen if lexed.after(at) == "("}


def _written_fields(copy: WorkingCopy, names: frozenset[str]) -> set[int]:
    """The written tokens with one of these names that stand for a struct's field."""
    fields, others = _written_places(copy, names, lambda each: each.stream.fields())
    # What never leaves the preprocessor is in a dead branch, or is itself replaced.
    unseen = copy.lexed.fields() - others - _replaced_tokens(copy, names)
    return fields | unseen.intersection(copy.lexed.places_of(names))


def _written_places(
    copy: WorkingCopy, names: Container[str], chosen_in: Callable[[Variant], set[int]]
) -> tuple[set[int], set[int]]:
    """Where the chosen tokens with these names are written, and where the others are.

    Raises InsideMacro if one word of a macro gives both.
    """
    chosen, others = set[int](), set[int]()
    for variant in copy.variants:
        stream, its_chosen = variant.stream, chosen_in(variant)
        for at in stream.places_of(names):
            written = stream.origins[at]
            (chosen if at in its_chosen else others).add(written)
            if written in chosen and written in others and at in stream.sites:
                raise InsideMacro(variant, at)
    return chosen, others


def _replaced_tokens(copy: WorkingCopy, names: frozenset[str]) -> set[int]:
    """Uses of macros and of their parameters, which are no fields even after a dot."""
    found = set[int]()
    for variant in copy.variants:
        found.update(site.first for site in variant.stream.sites.values())
        for _, macro in variant.preprocessor.definitions:
            for at, text in zip(macro.origins or (), macro.body, strict=False):
                if text in names and text in (macro.parameters or ()):
                    found.add(at)
    return found
