"""The one rule that every fix passes before anything sees it as safe.

Finders only propose. A fix stays safe if

1. the text is surely code, and nothing else uses it;
2. it has one reading, or the rest of the file rules the others out;
3. its statement is right afterwards.
"""

from collections.abc import Callable

from shadertool.hosts.options import Options
from shadertool.limits import deep_recursion
from shadertool.project.loading import Loaded, load
from shadertool.source.diagnostic import Diagnostic
from shadertool.source.files import Workspace


def load_vetted(
    path: str,
    workspace: Workspace,
    options: Options,
    as_library: bool = False,
    try_fixes: bool = True,
) -> Loaded:
    """Reads a file as `load` does, and leaves `safe` only on the fixes that earn it.

    Trying fixes out takes a second analysis. Without `try_fixes`, that is done only where it
    decides what is reported, and other fixes count as unsafe.
    """

    def load_with_proposals(files: Workspace) -> Loaded:
        proposed = load(path, files, options, as_library)
        if any(each.rule == "syntax" for each in _diagnostics_of(proposed)):
            from shadertool.fixes import semicolons

            proposed.revise(semicolons.with_missing_ones)
        return proposed

    loaded = load_with_proposals(workspace)
    if any(each.fix for each in _diagnostics_of(loaded)):
        with deep_recursion():
            _vet(loaded, workspace, load_with_proposals, try_fixes)
    return loaded


def _diagnostics_of(loaded: Loaded) -> list[Diagnostic]:
    found = list(loaded.loose)
    for shader in loaded.shaders:
        found += shader.diagnostics
    return found


def _vet(
    loaded: Loaded, workspace: Workspace, reload: Callable[[Workspace], Loaded], try_fixes: bool
) -> None:
    # Imported late, since most files have nothing to fix.
    from shadertool.fixes import doubts, names, readings
    from shadertool.fixes.proposals import Proposals
    from shadertool.fixes.trial import Trials

    proposals = Proposals(loaded)
    trials = Trials(loaded, workspace, reload)

    doubts.demote_shared(loaded, proposals)
    for shader in loaded.shaders:
        doubts.demote_webgl_1_fixes(shader, proposals)
        doubts.demote_in_macros(shader, proposals, trials)
        names.offer_both_names(shader, proposals)
    if try_fixes or any(each.is_paste for each in proposals):
        readings.settle(proposals, trials)
        doubts.demote_if_wrong_afterwards(loaded, proposals, trials)
    else:
        for each in proposals:
            each.demote(reason="")

    loaded.loose = proposals.decided(loaded.loose)
    loaded.revise(lambda shader: proposals.decided(shader.diagnostics))
