"""Checks the text that a browser compiled, and gives each fault its place in the sources."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shadertool.app.tracing import TextOrigin
from shadertool.checking.job import check_batch
from shadertool.checking.results import CheckJob, CheckRun
from shadertool.hosts.options import RAW, Options
from shadertool.project.config import Settings
from shadertool.project.walking import Entry
from shadertool.source.diagnostic import Diagnostic
from shadertool.source.finding import Finding, Related
from shadertool.source.text import SourceFile, Span

REFUSAL = "browser-refusal"
_LOGGED_ERROR = re.compile(r"(?m)^ERROR: \d+:(\d+): (.*)")
_STEM = os.path.abspath(os.path.join(os.sep, "<compiled>", "shader"))


class CompiledText(NamedTuple):
    stage: str
    origin: TextOrigin
    log: str | None  # None if the browser accepted it


def faults_of(
    stages: Sequence[CompiledText], settings: Settings, fallback: Span, link_log: str | None = None
) -> Iterator[Diagnostic]:
    """The errors and lints of one shader, or of the two of a program.

    The browser decides what is an error, and we explain it if we can. `link_log` is None if the
    program linked. `fallback` is the place for an error in which no text is the project's own.
    """
    texts = {f"{_STEM}.{each.stage[:4]}": each for each in stages}
    overlay = {path: each.origin.text for path, each in texts.items()}
    settings = settings._replace(options=Options(RAW, as_written=True), glslang=False)
    job = CheckJob(
        [Entry(path, None) for path in texts], settings, CheckRun(overlay, {}, tries_fixes=False)
    )
    findings = check_batch([job])[0].findings
    is_link_at_fault = link_log is not None and all(each.log is None for each in stages)
    is_link_explained = False
    for path, text in texts.items():
        is_explained = False
        for finding in (each for each in findings if each.path == path):
            if finding.severity != "error":
                # What this one shader leaves unused, another may use.
                if not finding.rule.startswith("unused-") and (span := _span(text.origin, finding)):
                    yield _diagnostic(finding, span, texts)
            elif text.log is not None or is_link_at_fault:
                is_explained = is_link_explained = True
                yield _placed_error(finding, texts, fallback)
        if text.log is not None and not is_explained:
            yield from _from_the_log(text, fallback)
    if is_link_at_fault and not is_link_explained:
        place = next(filter(None, (each.origin.home for each in reversed(stages))), fallback)
        yield Diagnostic(
            REFUSAL, f"the browser does not link this program: {_in_a_line(link_log)}", place
        )


def _offsets(origin: TextOrigin, where: Finding | Related) -> tuple[int, int]:
    file = SourceFile("", origin.text)
    return file.offset(where.line, where.column), file.offset(where.end_line, where.end_column)


def _span(origin: TextOrigin, where: Finding | Related) -> Span | None:
    return origin.span(*_offsets(origin, where))


def _diagnostic(finding: Finding, span: Span, texts: dict[str, CompiledText]) -> Diagnostic:
    others = (
        (_span(texts[e.path].origin, e), e.message) for e in finding.related if e.path in texts
    )
    related = tuple((place, message) for place, message in others if place and place != span)
    hint = finding.hint or (finding.fix.message if finding.fix else "")
    return Diagnostic(finding.rule, finding.message, span, hint, None, related, finding.severity)


def _placed_error(finding: Finding, texts: dict[str, CompiledText], fallback: Span) -> Diagnostic:
    origin = texts[finding.path].origin
    if span := _span(origin, finding):
        return _diagnostic(finding, span, texts)
    related = (
        _span(texts[each.path].origin, each) for each in finding.related if each.path in texts
    )
    span = next(filter(None, related), None) or _nearest(origin, finding.line, fallback)
    found = _diagnostic(finding, span, texts)
    return found._replace(hint=f"{_added_line(origin, finding.line)}\n{found.hint}".strip())


def _nearest(origin: TextOrigin, line: int, fallback: Span) -> Span:
    start = SourceFile("", origin.text).offset(line)
    return origin.span_of_line(line) or origin.span_before(start) or origin.home or fallback


def _added_line(origin: TextOrigin, line: int) -> str:
    text = SourceFile("", origin.text).line(line).strip()[:200]
    return f"the error is in text that an engine or a script puts together: {text}"


def _from_the_log(text: CompiledText, fallback: Span) -> Iterator[Diagnostic]:
    origin, opening = text.origin, f"the browser refuses this {text.stage} shader"
    logged = _LOGGED_ERROR.findall(text.log or "")
    # After `#line` the log's numbers are no longer those of the text.
    if not logged or re.search(r"#\s*line\b", origin.text):
        yield Diagnostic(REFUSAL, f"{opening}: {_in_a_line(text.log)}", origin.home or fallback)
        return
    for number, message in logged:
        hint = "" if origin.span_of_line(int(number)) else _added_line(origin, int(number))
        yield Diagnostic(
            REFUSAL, f"{opening}: {message}", _nearest(origin, int(number), fallback), hint
        )


def _in_a_line(log: str | None) -> str:
    return " ".join((log or "it gives no reason").split())
