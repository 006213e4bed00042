"""The lowerings of one stage, in the order in which they run."""

from collections.abc import Callable

from shadertool.wgsl.passes import (
    builtin_functions,
    constants,
    constructors,
    control_flow,
    declarations,
    directives,
    entry_points,
    nesting,
    operators,
    parameters,
    side_effects,
    stores,
    textures,
    uniforms,
)
from shadertool.wgsl.stage_tree import StageTree

LOWERINGS: list[Callable[[StageTree], None]] = [
    # These need the nodes at the tokens where the parser left them.
    directives.note_branches_left_out,
    declarations.add_braces,
    directives.declare_macros,
    declarations.lift_structs,
    declarations.split_declarations,
    # These work out constants, which needs the calls as GLSL has them.
    entry_points.replace_builtin_constants,
    constants.spell_out_conversions,
    declarations.settle_constants,
    control_flow.fold_labels,
    textures.split_samplers,
    constants.avoid_constant_errors,
    # These may leave commas and assignments in expressions.
    parameters.return_lone_outputs,
    constructors.lower_constructors,
    builtin_functions.lower_builtin_functions,
    operators.lower_operators,
    declarations.compute_globals_in_main,
    side_effects.hoist_side_effects,
    # These rely on each assignment being a statement.
    stores.lower_stores,
    parameters.copy_assigned_parameters,
    control_flow.lower_switches,
    parameters.zero_unset_values,
    control_flow.complete_returns,
    nesting.refuse_deep_nesting,
    uniforms.declare_target_height,
]
