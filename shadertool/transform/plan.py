"""Every pass, in the order in which they run."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from shadertool.glsl.dialects.dialect import ES_100, ES_300, Dialect
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.words import Target
from shadertool.source.text import Edit
from shadertool.transform.passes import (
    attribute_varying,
    clashing_names,
    colour_builtins,
    computed_globals,
    constant_sequences,
    converted_results,
    desktop_macros,
    desktop_only,
    desktop_precisions,
    desktop_qualifiers,
    empty_cases,
    extension_builtins,
    fixed_function,
    implicit_conversions,
    implied_block_layout,
    invariant_inputs,
    line_continuations,
    line_macro,
    loop_indexed_samplers,
    packing_functions,
    removed_builtins,
    result_structs,
    sampler_precisions,
    shadow_lookups,
    stage_blocks,
    stage_mismatches,
    struct_choices,
    touching_signs,
    uniform_initialisers,
    unset_values,
    unsized_arrays,
    varying_locations,
    void_operands,
    webgl_directives,
)
from shadertool.transform.working_copy import WorkingCopy


class RewritePass(NamedTuple):
    edits: Callable[[WorkingCopy], Iterable[Edit]]
    source: Dialect | Feature | None = None  # the only dialect that needs it, or all that have this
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
        return (
            copy.is_rewritten and self.is_for(copy.dialect) and self.target in (None, copy.target)
        )

    def is_for(self, source: Dialect) -> bool:
        return self.source in (None, source) or self.source in source.features


_DESKTOP = Feature.DESKTOP_RULES
PASSES = [
    RewritePass(extension_builtins.refuse_missing_extensions),
    RewritePass(desktop_only.refuse_desktop_features, _DESKTOP),
    # Before any pass adds or removes a line.
    RewritePass(line_macro.pin_line_numbers),
    RewritePass(desktop_macros.write_out_pasting_macros, _DESKTOP, "300es"),
    RewritePass(desktop_macros.give_tested_macros_values, _DESKTOP, "300es"),
    RewritePass(desktop_qualifiers.sort_qualifiers, _DESKTOP),
    RewritePass(varying_locations.name_varyings_alike, Feature.VARYING_LOCATIONS),
    RewritePass(stage_blocks.remove_builtin_blocks, _DESKTOP),
    RewritePass(stage_blocks.flatten_stage_blocks, Feature.STAGE_BLOCKS, "300es"),
    RewritePass(fixed_function.replace_ftransform, Feature.FIXED_FUNCTION),
    RewritePass(fixed_function.clamp_colours, Feature.FIXED_FUNCTION),
    RewritePass(fixed_function.declare_fixed_variables, Feature.FIXED_FUNCTION),
    RewritePass(desktop_qualifiers.remove_idle_outputs, _DESKTOP),
    RewritePass(desktop_qualifiers.split_outputs, _DESKTOP, "300es"),
    # Before the passes that take away the values from which arrays get their sizes.
    RewritePass(unsized_arrays.size_arrays, _DESKTOP),
    RewritePass(uniform_initialisers.remove_uniform_initialisers, _DESKTOP, "300es"),
    RewritePass(implicit_conversions.write_out_conversions, _DESKTOP),
    RewritePass(converted_results.convert_out_arguments, _DESKTOP, "300es"),
    RewritePass(struct_choices.remove_struct_choices, _DESKTOP, "300es", repeats=True),
    RewritePass(stage_mismatches.rename_unused_mismatches),
    RewritePass(stage_mismatches.unify_sampler_precisions, target="300es"),
    # Before any pass copies a stretch of text.
    RewritePass(line_continuations.remove_line_continuations, target="330"),
    RewritePass(touching_signs.separate_touching_signs),
    RewritePass(constant_sequences.remove_constant_sequences, ES_100),
    RewritePass(result_structs.remove_result_structs, ES_100),
    RewritePass(
        loop_indexed_samplers.remove_loop_indexed_samplers,
        Feature.LOOP_INDEXED_SAMPLERS,
        repeats=True,
        in_unrolled_loops=True,
    ),
    # After the samplers, whose chains of `?:` may hold void calls.
    RewritePass(void_operands.remove_void_operands, Feature.VOID_OPERANDS, "300es"),
    RewritePass(computed_globals.remove_computed_globals, Feature.COMPUTED_GLOBALS),
    RewritePass(empty_cases.remove_empty_cases, ES_300),
    RewritePass(implied_block_layout.spell_out_block_layout, ES_300),
    RewritePass(unset_values.split_declarations),
    # After all that add statements to the start of the shader, so that its own come first.
    RewritePass(unset_values.zero_unset_values),
    # Before the passes that add declarations at the top, since `#extension` has to stay above them.
    RewritePass(webgl_directives.remove_version_and_extensions, respells=True),
    RewritePass(desktop_precisions.add_precisions, _DESKTOP, "300es", respells=True),
    RewritePass(desktop_qualifiers.remove_desktop_layouts, _DESKTOP, respells=True),
    RewritePass(desktop_qualifiers.locate_outputs, _DESKTOP, "300es", respells=True),
    RewritePass(desktop_qualifiers.flatten_whole_numbers, _DESKTOP, "300es", respells=True),
    RewritePass(shadow_lookups.widen_shadow_lookups, _DESKTOP, respells=True),
    RewritePass(packing_functions.replace_packing_functions, target="330", respells=True),
    RewritePass(extension_builtins.replace_draw_id, target="330", respells=True),
    RewritePass(colour_builtins.replace_colour_builtins, Feature.OLDER_BUILTINS, respells=True),
    RewritePass(webgl_directives.replace_webgl_macros, respells=True),
    RewritePass(clashing_names.rename_clashing_names, respells=True),
    RewritePass(
        attribute_varying.remove_attribute_and_varying, Feature.ATTRIBUTE_VARYING, respells=True
    ),
    RewritePass(removed_builtins.replace_removed_builtins, respells=True),
    RewritePass(invariant_inputs.remove_invariant_inputs, Feature.INVARIANT_INPUTS, respells=True),
    RewritePass(stage_mismatches.match_varying_qualifiers, ES_300, respells=True),
    RewritePass(sampler_precisions.remove_sampler_precisions, ES_300, respells=True),
]
