"""Every pass, in the order in which they run."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from shadertool.glsl.dialects.dialect import DIALECTS, ES_100, ES_300, Dialect
from shadertool.glsl.dialects.words import Target
from shadertool.source.text import Edit
from shadertool.transform.passes import (
    attribute_varying,
    clashing_names,
    colour_builtins,
    computed_globals,
    constant_sequences,
    empty_cases,
    extension_builtins,
    implied_block_layout,
    invariant_inputs,
    line_continuations,
    line_macro,
    loop_indexed_samplers,
    packing_functions,
    removed_builtins,
    result_structs,
    sampler_precisions,
    stage_mismatches,
    touching_signs,
    unset_values,
    void_operands,
    webgl_directives,
)
from shadertool.transform.working_copy import WorkingCopy


class RewritePass(NamedTuple):
    edits: Callable[[WorkingCopy], Iterable[Edit]]
    source: Dialect | None = None  # the only one that has the feature
    target: Target | None = None  # the only one that lacks it
    repeats: bool = False  # it runs until it finds nothing
    # It leaves words that the source dialect lacks, so the text cannot be analysed again. Such
    # passes come last, all work from one analysis, and must not touch the same text.
    respells: bool = False
    # A host that unrolls loops allows the feature in any dialect, even in the target's.
    in_unrolled_loops: bool = False

    def is_needed(self, copy: WorkingCopy) -> bool:
        if self.in_unrolled_loops and copy.origin.host.unrolled_loops:
            return True
        if copy.dialect is DIALECTS[copy.target]:
            return False
        return self.source in (None, copy.dialect) and self.target in (None, copy.target)


PASSES = [
    RewritePass(extension_builtins.refuse_missing_extensions),
    # Before any pass adds or removes a line.
    RewritePass(line_macro.pin_line_numbers),
    RewritePass(stage_mismatches.rename_unused_mismatches),
    RewritePass(stage_mismatches.unify_sampler_precisions, target="300es"),
    # Before any pass copies a stretch of text.
    RewritePass(line_continuations.remove_line_continuations, target="330"),
    RewritePass(touching_signs.separate_touching_signs),
    RewritePass(constant_sequences.remove_constant_sequences, ES_100),
    RewritePass(result_structs.remove_result_structs, ES_100),
    RewritePass(
        loop_indexed_samplers.remove_loop_indexed_samplers,
        ES_100,
        repeats=True,
        in_unrolled_loops=True,
    ),
    # After the samplers, whose chains of `?:` may hold void calls.
    RewritePass(void_operands.remove_void_operands, ES_100, "300es"),
    RewritePass(computed_globals.remove_computed_globals, ES_100),
    RewritePass(empty_cases.remove_empty_cases, ES_300),
    RewritePass(implied_block_layout.spell_out_block_layout, ES_300),
    RewritePass(unset_values.split_declarations),
    # After all that add statements to the start of the shader, so that its own come first.
    RewritePass(unset_values.zero_unset_values),
    # Before the passes that add declarations at the top, since `#extension` has to stay above them.
    RewritePass(webgl_directives.remove_version_and_extensions, respells=True),
    RewritePass(packing_functions.replace_packing_functions, ES_300, respells=True),
    RewritePass(extension_builtins.replace_draw_id, target="330", respells=True),
    RewritePass(colour_builtins.replace_colour_builtins, ES_100, respells=True),
    RewritePass(webgl_directives.replace_webgl_macros, respells=True),
    RewritePass(clashing_names.rename_clashing_names, respells=True),
    RewritePass(attribute_varying.remove_attribute_and_varying, ES_100, respells=True),
    RewritePass(removed_builtins.replace_removed_builtins, respells=True),
    RewritePass(invariant_inputs.remove_invariant_inputs, ES_100, respells=True),
    RewritePass(stage_mismatches.match_varying_qualifiers, ES_300, respells=True),
    RewritePass(sampler_precisions.remove_sampler_precisions, ES_300, respells=True),
]
