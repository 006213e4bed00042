"""The results of `compare`: in a line, as data, and as a page."""

from collections import Counter
from typing import Any

from shadertool.commands.compare import VersionComparison
from shadertool.report import page, transcript
from shadertool.source.spelling import tally
from shadertool.support.templating import Templates

_TONES: dict[str, page.Tone] = {"same": "good", "skipped": "unsure"}


def summary(results: list[VersionComparison]) -> str:
    return tally("run", Counter(each.verdict for each in results))


def as_data(result: VersionComparison, pictures: dict[str, str]) -> dict[str, Any]:
    """`pictures` are the paths of those that were written."""
    return vars(result) | {"pictures": pictures}


def as_page(results: list[VersionComparison], old: str, new: str, templates: Templates) -> bytes:
    entries = (
        page.ReportEntry(
            each.label,
            each.verdict,
            _TONES.get(each.verdict, "bad"),
            transcript.about(each),
            each.pictures,
            captions={"before": old, "after": new},
        )
        for each in results
    )
    return page.page(f"{old} against {new}", summary(results), entries, templates)
