"""Analyses the stages of a program, and tries another reading where the first one does not fit."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import compress, starmap
from typing import TYPE_CHECKING, NamedTuple

from shadertool.extract.snippet import Snippet
from shadertool.glsl import paste
from shadertool.glsl.analysis import Analysis, analyse
from shadertool.glsl.code import Code
from shadertool.glsl.diagnose import as_doubtful_warning
from shadertool.glsl.dialects.cause import Cause
from shadertool.glsl.dialects.dialect import ES_100, ES_300
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.environment import RESPELT_WORDS, Environment
from shadertool.glsl.unseen import Unseen
from shadertool.hosts.dialects import AS_WRITTEN, LOWERED, Basis, DialectChoice
from shadertool.hosts.host import Host
from shadertool.hosts.options import Options
from shadertool.hosts.packages import Packages
from shadertool.source.diagnostic import Diagnostic
from shadertool.source.excerpt import Excerpt
from shadertool.source.files import Workspace

if TYPE_CHECKING:
    from shadertool.project.surroundings.engine_evidence import EngineEvidence

_CURE = "`shadertool port --target 300es` cures this"
_NEEDS_WEBGL_2 = "this runs only where WebGL 2 is used"
_NEEDS_AN_ENGINE = "this runs only where an engine turns the shader into GLSL ES 3.00"
_NEEDS_LOWERING = "this runs only where the engine compiles it as GLSL ES 1.00"
_NEEDS_A_MACRO = "this runs only if the application defines or replaces the old word"


class Candidate(NamedTuple):
    """A shader that is ready to be analysed."""

    code: Code
    host: Host
    reading: DialectChoice
    environment: Callable[[DialectChoice], Environment]
    snippet: Snippet
    options: Options
    workspace: Workspace
    with_text: Callable[[Excerpt], "Candidate"]  # the same shader, with other text

    def outside(self) -> "EngineEvidence":
        from shadertool.project.surroundings.engine_evidence import EngineEvidence

        return EngineEvidence(self.snippet, self.host, self.options, self.workspace)

    def in_its_project(self, analysis: Analysis) -> "Candidate":
        """The same, with whatever the project shows to be added that bears on these errors."""
        if not analysis.diagnostics or not self._is_worth_a_search(analysis):
            return self
        outside, plain, stage = self.outside(), self.environment, self
        if holes := outside.holes(analysis):
            stage = self.with_text(self.code.lexed.excerpt.rewritten(holes))
            analysis, plain = stage.analysed(stage.reading), stage.environment
        if words := outside.definers_of_older_words(analysis):
            stage = stage._replace(reading=self.reading._replace(macros=words))
        amended = outside.amendment(analysis, words)
        return stage._replace(environment=lambda each: amended(plain(each))) if amended else stage

    def _is_worth_a_search(self, analysis: Analysis) -> bool:
        found = [each for each in analysis.diagnostics if each.rule not in paste.RULES]
        if any(each.severity == "error" for each in found):
            return True
        if analysis.environment.lacks_version == "warning":
            return True
        if self.code.older_words and not self.host.es300 and any(map(_is_of_dialect, found)):
            return True
        # A warning about a branch that is off is worth the search only in a package.
        is_unknown = any(each.rule in ("undeclared-name", "syntax") for each in found)
        return is_unknown and bool(Packages(self.workspace).name_of_own(self.snippet.file.path))

    def analysed(self, reading: DialectChoice) -> Analysis:
        # Most `#if` lines of a patched shader are the engine's, and need no guesses.
        analysis = analyse(
            self.code, self.environment(reading), [{}] if self.snippet.patched else ()
        )
        if "gl_FragColor" in reading.macros:  # it may then stand for any output
            kept = (each for each in analysis.diagnostics if each.rule != "mixed-outputs")
            analysis = replace(analysis, diagnostics=tuple(kept))
        if self.host.any_sampler and _count_failed_calls(analysis):
            return _with_fitting_samplers(self, reading, analysis)
        return analysis


def analyse_stages(stages: list[Candidate], as_written: bool) -> list[Analysis]:
    """All the stages end up in one dialect, where the choice is ours.

    With `as_written`, ES 1.00 code is read as such, even if its host compiles it as ES 3.00.
    Raises LimitExceeded.
    """
    analyses = _in_one_dialect(stages, as_written)
    amended = list(map(Candidate.in_its_project, stages, analyses))
    if any(new is not old for new, old in zip(amended, stages, strict=True)):
        analyses = _in_one_dialect(amended, as_written)
    if any(each.environment.lacks_version for each in analyses):
        analyses = list(map(_beside_a_newer_stage, analyses))
    analyses = list(map(_with_version_hints, stages, analyses))
    return [
        stage.outside().with_typos(each) if _has_unknown_names(each) else each
        for stage, each in zip(stages, analyses, strict=True)
    ]


def _in_one_dialect(stages: list[Candidate], as_written: bool) -> list[Analysis]:
    is_by_host = all(each.reading.is_on_webgl2 for each in stages)
    if is_by_host and as_written and any(each.code.older_words for each in stages):
        older = [each.analysed(AS_WRITTEN) for each in stages]
        if not _count_errors(older):
            return older
    first = [each.analysed(each.reading) for each in stages]
    if not any(each.diagnostics for each in first):
        return first
    if all(each.reading.basis is Basis.DEFAULT for each in stages):
        return _in_either_dialect(stages, first)
    first = list(map(_as_fits, stages, first))
    if is_by_host and any(map(_may_be_from_webgl2, first)):
        older = [each.analysed(AS_WRITTEN) for each in stages]
        if as_written and not _count_errors(older):
            return older
        return list(map(_explained, stages, first, older))
    return first


def _as_fits(stage: Candidate, first: Analysis) -> Analysis:
    """Tries the other readings that the evidence leaves open for this stage alone."""
    if stage.reading.basis is Basis.DEFAULT:
        return _in_either_dialect([stage], [first])[0]
    newer = _with_unseen_macros(stage, first)
    if not (stage.reading.may_be_lowered and newer.errors):
        return newer
    lowered = _with_doubts(stage.analysed(LOWERED), newer, _NEEDS_LOWERING)
    return lowered if _misfit([lowered]) < _misfit([newer]) else newer


def _in_either_dialect(stages: list[Candidate], older: list[Analysis]) -> list[Analysis]:
    """Analyses stages that have no sign of a dialect but the features that they use."""
    features = list(map(_newer_features, older))
    has_in_or_out = any(Feature.IN_OUT_VARIABLES in each for each in features)
    users = compress(zip(stages, older, strict=True), features)
    if not (has_in_or_out or any(starmap(_may_get_a_version, users))):
        return older
    stages = [
        each._replace(reading=DialectChoice(ES_300, Basis.SYNTAX, macros=each.reading.macros))
        for each in stages
    ]
    newer = [each.analysed(each.reading) for each in stages]
    if has_in_or_out:
        newer = list(map(_with_unseen_macros, stages, newer))
    elif any(map(_refused_words, newer)):
        # An engine that gives such code a `#version` line has to keep its words working.
        newer = [each.analysed(each.reading._replace(macros=RESPELT_WORDS)) for each in stages]
        newer = [_with_doubts(*pair, _NEEDS_AN_ENGINE) for pair in zip(newer, older, strict=True)]
    else:
        # A part has no `#version` of its own, so nothing speaks for ES 1.00.
        newer = [
            _with_doubts(new, old, _NEEDS_WEBGL_2) if old.is_whole else new
            for new, old in zip(newer, older, strict=True)
        ]
    return min(older, newer, key=_misfit)


def _may_get_a_version(stage: Candidate, analysis: Analysis) -> bool:
    if not analysis.is_whole or analysis.environment.may_add_version or stage.host.webgl2:
        return True
    return stage.snippet.kind == "fence" or stage.snippet.container.mentions_webgl2


def _with_unseen_macros(stage: Candidate, analysis: Analysis) -> Analysis:
    """Reads it with macros for the words of ES 1.00, if text that we cannot see may have them."""
    words = _refused_words(analysis)
    environment, unseen = analysis.environment, analysis.unseen
    if analysis.is_whole or (environment.knows_build_step and unseen is Unseen.BUILD_STEP):
        words = set(filter(environment.supplies, words))
    elif stage.code.has_version and not unseen & (Unseen.ENGINE | Unseen.BUILD_STEP):
        words -= {"attribute", "varying"}  # a hole may hide any name, but these are no names
    if not words:
        return analysis
    assumed = stage.analysed(stage.reading._replace(macros=stage.reading.macros | words))
    return _with_doubts(assumed, analysis, _NEEDS_A_MACRO)


def _refused_words(analysis: Analysis) -> set[str]:
    """The words of ES 1.00 for which it is refused."""
    subjects = {each.subject for each in analysis.diagnostics if each.rule == "older-glsl"}
    return subjects & RESPELT_WORDS


def _with_doubts(chosen: Analysis, other: Analysis, condition: str) -> Analysis:
    """Warns of all that goes wrong if the `other` reading is the true one after all."""
    told = {each.span for each in chosen.diagnostics if _is_of_dialect(each)}
    doubts = [
        as_doubtful_warning(each._replace(message=f"{each.message}; {condition}"))
        for each in other.diagnostics
        if _is_of_dialect(each) and each.span not in told
    ]
    return replace(chosen, diagnostics=(*chosen.diagnostics, *doubts))


def _is_of_dialect(diagnostic: Diagnostic) -> bool:
    return isinstance(diagnostic.cause, Feature) or diagnostic.cause is Cause.NAME_TAKEN


def _misfit(analyses: list[Analysis]) -> tuple[int, int, int]:
    """Errors that another dialect would not give weigh most: the rest may be true in either."""
    found = [diagnostic for each in analyses for diagnostic in each.diagnostics]
    errors = [each for each in found if each.severity == "error"]
    return sum(map(_is_of_dialect, errors)), len(errors), sum(map(_is_of_dialect, found))


def _beside_a_newer_stage(analysis: Analysis) -> Analysis:
    """The `#version` line that its other stage lacks would not be enough."""
    if analysis.dialect is not ES_100 or analysis.code.has_version or not analysis.is_whole:
        return analysis
    message = "this is GLSL ES 1.00 but its other stage is written in 3.00, so they cannot link"
    span = analysis.code.lexed.excerpt.span(0, 0)
    warning = Diagnostic("version-mismatch", message, span, _CURE, severity="warning")
    return replace(analysis, diagnostics=(*analysis.diagnostics, warning))


def _with_version_hints(stage: Candidate, analysis: Analysis) -> Analysis:
    """Says of an undeclared name that another version of the host has it."""
    if not (stage.host.versions and analysis.diagnostics):
        return analysis
    from shadertool.hosts.fitting import versions_with

    def hinted(diagnostic: Diagnostic) -> Diagnostic:
        is_undeclared = diagnostic.rule == "undeclared-name"
        other = versions_with(stage.host, diagnostic.subject) if is_undeclared else None
        if not other:
            return diagnostic
        ends = [other.since and f"from {other.since}", other.before and f"before {other.before}"]
        hint = f"{stage.host.title} declares it only {' and '.join(filter(None, ends))}"
        return diagnostic._replace(hint=hint, fix=None)

    return replace(analysis, diagnostics=tuple(map(hinted, analysis.diagnostics)))


def _has_unknown_names(analysis: Analysis) -> bool:
    is_unexplained = any(
        each.rule == "undeclared-name" and not each.fix for each in analysis.errors
    )
    return is_unexplained or any(each.model.assumed for each in analysis.compiled)


def _count_errors(analyses: list[Analysis]) -> int:
    return sum(len(each.errors) for each in analyses)


def _may_be_from_webgl2(analysis: Analysis) -> bool:
    """Whether it has an error that it would not have had under WebGL 1."""
    return any(each.cause or each.rule == "missing-extension" for each in analysis.errors)


def _explained(stage: Candidate, by_host: Analysis, older: Analysis) -> Analysis:
    """Says of each error that ES 1.00 would not have that a port cures it."""
    host, lasting = stage.host, {each.span for each in older.errors}
    cured = [each for each in by_host.errors if each.span not in lasting]
    if len(older.errors) >= len(by_host.errors):
        return by_host
    is_written_for_webgl1 = stage.code.older_words and not _newer_features(older)
    if host.es300 and host.es300.had_webgl1 and is_written_for_webgl1:
        hint = f"{host.title} now compiles as GLSL ES 3.00; {_CURE}"
        warnings = [as_doubtful_warning(_with_hint(each, hint)) for each in cured]
        return replace(older, diagnostics=(*older.diagnostics, *warnings))
    hint = f"this version of {host.title} uses WebGL 2; {_CURE}"
    diagnostics = [
        _with_hint(each, hint) if each in cured else each for each in by_host.diagnostics
    ]
    return replace(by_host, diagnostics=tuple(diagnostics))


def _with_hint(diagnostic: Diagnostic, hint: str) -> Diagnostic:
    return diagnostic._replace(hint=f"{diagnostic.hint}\n{hint}".strip())


def _newer_features(analysis: Analysis) -> set[Feature]:
    """In a part of a shader, the branches that are off count too: we cannot see what sets them."""
    variants = analysis.compiled[:1] if analysis.is_whole else analysis.compiled
    causes = {each.cause for variant in variants for each in variant.stream.diagnostics}
    return {each for each in causes if isinstance(each, Feature) and ES_300.has(each)}


def _count_failed_calls(analysis: Analysis) -> int:
    return sum(each.rule == "no-matching-function" for each in analysis.errors)


def _with_fitting_samplers(
    stage: Candidate, reading: DialectChoice, analysis: Analysis
) -> Analysis:
    """On a site such as Shadertoy, a channel is whatever kind of sampler its use needs."""

    def errors_with(samplers: Mapping[str, str]) -> int:
        environment = stage.environment(reading._replace(samplers=samplers))
        return _count_failed_calls(analyse(stage.code, environment, [{}]))

    kinds = [each for each in ("samplerCube", "sampler3D") if each in reading.dialect.types]
    chosen: dict[str, str] = {}
    fewest = _count_failed_calls(analysis)
    for name in stage.host.any_sampler:
        if name not in stage.code.words:
            continue
        for kind in kinds:
            if fewest and (count := errors_with(chosen | {name: kind})) < fewest:
                chosen[name], fewest = kind, count
    if not chosen:
        return analysis
    return analyse(stage.code, stage.environment(reading._replace(samplers=chosen)))
