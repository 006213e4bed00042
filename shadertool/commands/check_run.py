"""`check --run`: adds what happened in the running application to what was read in its files."""

from bisect import bisect_left

from shadertool.app.pieces import Piece
from shadertool.app.running import AppRunner
from shadertool.browser.comparison import notes_on, with_likely_cause
from shadertool.checking.runs import RunChecker
from shadertool.commands.check import CheckOutcome
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.preprocess.nesting import depth_at
from shadertool.source.finding import Finding
from shadertool.source.spelling import plural

# The errors that text from elsewhere, which only a run shows, may put right.
_REFUTABLE = (
    *("undeclared-name", "no-matching-function", "undefined-function", "missing-include"),
    *("missing-precision", "missing-extension", "missing-main", "newer-glsl", "older-glsl"),
    *("preprocessor", "syntax", "not-constant", "loop-form", "index-form"),
)


def add_runs(outcome: CheckOutcome, runner: AppRunner) -> None:
    """The outcome has to describe its shaders. Raises BuildError."""
    checker, runs = RunChecker(runner), list(runner.runs())
    seen = [finding for each in runs for finding in checker.findings(each)]
    for each in runs:
        outcome.notes += notes_on(each.run)
        outcome.notes += [
            f"{each.label} has {what}, which cannot be watched" for what in each.run.unwatched
        ]
        if each.run.failure:
            outcome.failures.append(f"{each.label}: the page does not run: {each.run.failure}")
    texts = {shader.source for each in runs for shader in each.run.shaders}
    if not texts and not outcome.failures:
        reason = "the run compiled no shader; a scenario in [app] can take it further"
        outcome.failures.append(with_likely_cause(reason, runs[0].run) if runs else reason)
    outcome.notes = list(dict.fromkeys(outcome.notes))
    outcome.notes.append(f"{plural(len(runs), 'run')} compiled {plural(len(texts), 'shader')}")
    read = [each for each in outcome.findings if not _is_refuted(each, checker, runner)]
    merged = {(e.path, e.line, e.rule): e for e in reversed(seen)}
    for finding in read:
        merged.pop((finding.path, finding.line, finding.rule), None)
    outcome.findings = sorted([*read, *merged.values()], key=lambda each: each[:7])
    _count_compiled(outcome, checker)


def _is_refuted(finding: Finding, checker: RunChecker, runner: AppRunner) -> bool:
    """Whether the browser accepted the very text that seemed wrong by itself."""
    if finding.severity != "error" or finding.rule not in _REFUTABLE:
        return False
    piece = checker.piece_at(finding.path, finding.line)
    if piece is None or not checker.compiled[piece] or _is_conditional(piece, finding):
        return False
    # An include may be wrong in a shader that the run did not reach.
    mains = (each for each in runner.sources.pieces if each.has_main)
    return piece.has_main or all(each in checker.compiled for each in mains)


def _is_conditional(piece: Piece, finding: Finding) -> bool:
    """Whether it is inside an `#if`, which the browser may have skipped."""
    lexed = Lexed(piece.excerpt)
    offset = piece.excerpt.offset_of(piece.file, piece.file.offset(finding.line, finding.column))
    return offset is None or depth_at(lexed, bisect_left(lexed.starts, offset)) > 0


def _count_compiled(outcome: CheckOutcome, checker: RunChecker) -> None:
    """A shader that the run compiled was checked in full, also one that only the run showed."""
    known = set()
    for at, shader in enumerate(outcome.checked):
        if piece := checker.piece_at(shader.path, shader.line):
            known.add(piece.file if piece.literal else piece)
            outcome.extents[shader.extent] -= 1
            outcome.extents["full"] += 1
            outcome.checked[at] = shader._replace(extent="full", holes=[])
    outcome.extents["full"] += sum(
        e.has_main and known.isdisjoint([e, e.file]) for e in checker.compiled
    )
