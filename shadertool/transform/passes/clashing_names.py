"""Names that became keywords or built-ins, and the texture lookups' new names.

Names change by spelling, so macro bodies and every `#if` branch follow.
"""

import re
from collections.abc import Iterator

from shadertool.glsl.clashes import (
    function_clashes,
    keyword_clashes,
    layout_words,
    newer_lookups,
    taken_words,
)
from shadertool.glsl.dialects.features import Feature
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
    return name in copy.lexed.words and any(
        variant.model.tokens[at] == name
        for variant in copy.variants
        for at in _fields_by_position(variant.model.tokens)
    )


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
    tokens, renames = copy.lexed.tokens, copy.renames
    lookups = newer_lookups(copy.dialect)
    wanted = copy.lexed.words & (renames.keys() | lookups.keys() | copy.field_renames.keys())
    if not wanted:
        return
    fields = _written_fields(copy, wanted - taken_words(wanted, copy.dialect, copy.target))
    built_in = _built_in_calls(copy) | layout_words(tokens, copy.dialect) if renames else set()
    removed: set[int] = set()  # by the pass for `invariant`
    if "invariant" in copy.lexed.words and (copy.stage, copy.target) == ("fragment", "300es"):
        removed = {at for at in range(1, len(tokens)) if tokens[at - 1] == "invariant"}
    for at, text in enumerate(tokens):
        if text not in wanted or at in removed:
            continue
        if at in fields:
            if text in copy.field_renames:
                yield copy.respelt(at, copy.field_renames[text])
        elif text in renames and at not in built_in:
            yield copy.respelt(at, renames[text])
        elif text in lookups:
            yield copy.respelt(at, lookups[text])


def _built_in_calls(copy: WorkingCopy) -> set[int]:
    """The written tokens that call a built-in whose name the shader also uses for itself."""
    both, tokens = (
        copy.renames.keys() & copy.dialect.functions(copy.stage).keys(),
        copy.lexed.tokens,
    )
    if not both:
        return set()
    theirs, ours = set[int](), set[int]()
    functions = set()
    for variant in copy.variants:
        model, origins = variant.model, variant.stream.origins
        calls = {call.at for call in model.builtin_calls}
        functions |= {r.name for r in model.functions} | {
            name for name, _ in variant.preprocessor.definitions
        }
        for at, text in enumerate(model.tokens):
            if text in both:
                (theirs if at in calls else ours).add(origins[at])
                if origins[at] in theirs and origins[at] in ours and at in variant.stream.sites:
                    raise InsideMacro(variant, at)
    unseen = [
        at for at, text in enumerate(tokens[:-1]) if text in both - functions and at not in ours
    ]
    return theirs | {at for at in unseen if tokens[at + 1] == "("}


def _written_fields(copy: WorkingCopy, names: frozenset[str]) -> set[int]:
    """The written tokens with one of these names that stand for a struct's field."""
    fields, others = set[int](), set[int]()
    for variant in copy.variants:
        model, origins = variant.model, variant.stream.origins
        found = _fields_by_position(model.tokens)
        for at, text in enumerate(model.tokens):
            if text in names:
                (fields if at in found else others).add(origins[at])
                if origins[at] in fields and origins[at] in others and at in variant.stream.sites:
                    raise InsideMacro(variant, at)
    # What never leaves the preprocessor is in a dead branch, or is itself replaced.
    unseen = _fields_by_position(copy.lexed.tokens) - others - _replaced_tokens(copy, names)
    return fields | {at for at in unseen if copy.lexed.tokens[at] in names}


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


def _fields_by_position(tokens: list[str]) -> set[int]:
    """The names after a dot, and those that a struct declares."""
    found, inside = set(), False
    for at, text in enumerate(tokens):
        if text == "{" and "struct" in tokens[max(at - 2, 0) : at]:
            inside = True
        elif text == "}":
            inside = False
        elif tokens[at - 1] == "." or (inside and tokens[at + 1 : at + 2] in ([";"], [","], ["["])):
            found.add(at)
    return found
