"""The results of `test`: in a line, and as a page."""

from collections import Counter
from pathlib import Path

from shadertool.report import page, transcript
from shadertool.source.spelling import tally
from shadertool.support.templating import Templates
from shadertool.verify.goldens.case import CaseResult

_WORDS = {
    "passed": "passed",
    "written": "written",
    "failed": "failed",
    "error": "could not be run",
    "skipped": "skipped",
}
_TONES: dict[str, page.Tone] = {"passed": "good", "written": "unsure", "skipped": "unsure"}


def summary(results: list[CaseResult]) -> str:
    counts = Counter[str](result.status for result in results)
    return tally("case", {word: counts[status] for status, word in _WORDS.items()})


def as_page(results: list[CaseResult], templates: Templates) -> bytes:
    return page.page("Golden tests", summary(results), map(_item, results), templates)


def _item(result: CaseResult) -> page.ReportEntry:
    return page.ReportEntry(
        result.label,
        result.status,
        _TONES.get(result.status, "bad"),
        transcript.about(result),
        {
            kind.replace("diff", "difference"): Path(path).read_bytes()
            for kind, path in result.images.items()
        },
        page.quoted(result.errors, result.texts),
    )
