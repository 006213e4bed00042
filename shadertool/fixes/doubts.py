"""The reasons for which a fix with one reading is still not safe."""

import re
from bisect import bisect_right
from collections import Counter
from functools import cache
from itertools import accumulate

from shadertool.fixes.proposals import Proposal, Proposals
from shadertool.fixes.trial import Examined, Trials, was_given_up
from shadertool.glsl.dialects.dialect import ES_100
from shadertool.glsl.dialects.words import (
    ES3_FUNCTIONS,
    ES3_TYPES,
    ES3_VARIABLES,
)
from shadertool.project.loading import Loaded
from shadertool.project.program import Shader
from shadertool.source import typography
from shadertool.source.diagnostic import Diagnostic

_ADD_A_LINE = ("missing-precision", "missing-extension")
_WEBGL_1_RULES = frozenset((*_ADD_A_LINE, "newer-glsl"))
# Errors of the shader as a whole, or of its version. They say nothing against a statement's text.
_NOT_THE_STATEMENTS = _WEBGL_1_RULES.union(
    ("older-glsl", "loop-form", "index-form", "missing-main", "wrong-stage")
)
_ONLY_IN_ES_100 = frozenset(("attribute", "varying", "gl_FragColor", "gl_FragData", "texture2D"))
_ONLY_IN_ES_300 = ES3_TYPES | ES3_FUNCTIONS | ES3_VARIABLES | {"layout", "switch"}


def demote_shared(loaded: Loaded, proposals: Proposals) -> None:
    """A constant that is spliced into a shader may have other uses in the script."""
    extractions = {shader.snippet.container for shader in loaded.shaders}
    shared = sorted(span[1:] for each in extractions for span in each.shared)
    starts = [start for start, _ in shared]
    reach = list(accumulate((end for _, end in shared), max))
    for each in proposals:
        edits = [edit for reading in each.readings for edit in reading.edits]
        for start, end, _ in edits if each.span.file is loaded.file else []:
            count = bisect_right(starts, end)
            if count and reach[count - 1] >= start:
                each.demote("the script uses this text for something else too")


def demote_webgl_1_fixes(shader: Shader, proposals: Proposals) -> None:
    """WebGL 1's lines and spellings suit only a shader that goes to WebGL 1 as it is."""
    found = proposals.among([each for each in shader.diagnostics if each.rule in _WEBGL_1_RULES])
    if not found:
        return
    is_newer, has_engine = _is_plainly_es_300(shader), _may_have_an_engine(shader)
    for each in found:
        if is_newer:
            each.demote("this looks like GLSL ES 3.00, which starts with `#version 300 es`")
        elif has_engine:
            each.demote("an engine may complete this shader, or compile it as GLSL ES 3.00")


def _may_have_an_engine(shader: Shader) -> bool:
    """A name that nothing declares, or newer syntax with no fix, works only through one."""
    for each in shader.diagnostics:
        if each.rule == "undeclared-name" and not each.fix:
            return True
        if each.rule == "newer-glsl" and not (each.fix and each.fix.safe):
            return True
    if shader.snippet.kind == "string":
        return not shader.snippet.container.compiles_shaders
    return bool(shader.analysis.model.assumed)


def demote_in_macros(shader: Shader, proposals: Proposals, trials: Trials) -> None:
    """A macro that has another definition in another branch may need the whole number there."""
    found = proposals.among([each for each in shader.diagnostics if each.rule == "type-mismatch"])
    if not found:
        return
    definitions = Counter(
        directive.subject
        for piece in shader.code.pieces
        for directive in piece.directives_named("define")
        if piece.after(directive.subject_at) == "("
    )
    varying = {name for name, count in definitions.items() if count > 1}
    uses_one = cache(lambda examined: not varying.isdisjoint(examined.statement.words))
    for each in found:
        examined = trials.as_loaded.at(each.span)
        if examined and (examined.statement.is_directive or uses_one(examined)):
            each.demote("the macro may need a whole number elsewhere")


def _is_plainly_es_300(shader: Shader) -> bool:
    code = shader.code
    if (version := code.lexed.version) and version.first == 0:
        return False
    if any(each.storage in ("in", "out") for each in code.lexed.globals):
        return True
    if not _ONLY_IN_ES_100.isdisjoint(code.words):
        return False
    return not _ONLY_IN_ES_300.isdisjoint(code.free_words - code.declared)


def demote_if_wrong_afterwards(loaded: Loaded, proposals: Proposals, trials: Trials) -> None:
    """All fixes are tried at once, so several errors in one statement do not block each other."""
    # What changes a script's label, and not its code, leaves every statement as it was.
    in_code = [each for each in proposals.in_shaders if each.diagnostic.rule != "wrong-stage"]
    tried = [each for each in in_code if each.is_safe or (each.is_paste and each.readings)]
    if not tried or _are_right_untried(tried, loaded):
        return
    trial = trials.as_loaded
    if any(not each.is_paste or each.readings[0] != each.diagnostic.fix for each in tried):
        trial, _ = trials.after((each.span.file, each.readings[0]) for each in tried)
    undecided = {trial.at(e.span) for e in in_code if e.is_paste and len(e.readings) != 1}
    verdicts: dict[Examined, _Verdict] = {}
    for each in tried:
        examined = trial.at(each.span)
        if examined is None:
            if trial is not trials.as_loaded and trials.as_loaded.at(each.span):
                each.demote("the shader could not be read afterwards")
            continue
        if examined not in verdicts:
            verdicts[examined] = _Verdict(examined)
        _judge(each, verdicts[examined], is_undecided=examined in undecided)


def _are_right_untried(tried: list[Proposal], loaded: Loaded) -> bool:
    """A new line above a statement only asks that the statement parse, as all here already do."""
    return all(each.diagnostic.rule in _ADD_A_LINE for each in tried) and all(
        shader.snippet.kind == "file"
        and not was_given_up(shader)
        and all(each.rule != "syntax" for each in shader.diagnostics)
        for shader in loaded.shaders
    )


def _judge(proposal: Proposal, verdict: "_Verdict", is_undecided: bool) -> None:
    if proposal.is_paste and verdict.is_prose:
        proposal.is_code = False
    elif not proposal.is_paste and is_undecided:
        proposal.demote("this depends on how the pasted character here is read")
    elif not verdict.allows(proposal):
        proposal.demote("the statement would still be wrong after this fix")


class _Verdict:
    """What one statement, as it is after the fixes, says about the fixes in it."""

    def __init__(self, examined: Examined) -> None:
        statement, shader = examined.statement, examined.shader
        errors = list(filter(_is_lasting, examined.errors))
        is_compiled = shader.analysis.is_whole and shader.analysis.dialect is ES_100
        reads_as_code = is_compiled or statement.reads_as_code()
        is_snippet = shader.snippet.kind == "fence" and not shader.environment.entry
        self.is_prose = is_snippet and not (reads_as_code and statement.is_closed)
        self._parses = reads_as_code and examined.was_read
        self._parses &= all(each.rule != "syntax" for each in errors)
        self._is_right = self._parses and not errors
        self._may_end = statement.may_end_with_semicolon()

    def allows(self, proposal: Proposal) -> bool:
        rule = proposal.diagnostic.rule
        if rule in ("pasted-line-numbers", *_ADD_A_LINE):
            return self._parses  # these change other lines than the one that they are reported on
        if rule == "syntax":
            return self._is_right and self._may_end
        is_white_space = not re.sub("&nbsp;", "", typography.folded(proposal.written)).strip()
        is_harmless = is_white_space and not proposal.diagnostic.other_fixes
        return self._parses if is_harmless else self._is_right


def _is_lasting(error: Diagnostic) -> bool:
    """An error with a fix of its own is judged in the next round."""
    is_fixable = error.fix is not None and error.fix.safe
    return error.rule not in _NOT_THE_STATEMENTS and not is_fixable
