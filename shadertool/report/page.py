"""The HTML report of any command: a row for each result, and all that the terminal said."""

import base64
import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from shadertool.errors import InputError
from shadertool.report import terminal, transcript
from shadertool.source.files import Workspace
from shadertool.source.finding import Finding
from shadertool.support.templating import Templates
from shadertool.version import VERSION

Tone = Literal["bad", "unsure", "good"]
_ORDER = ("bad", "unsure", "good")
_PAIRS = (("expected", "actual"), ("before", "after"))


class ReportEntry(NamedTuple):
    """One row. A warning among its lines puts a flag on it, and opens it."""

    label: str
    status: str
    tone: Tone
    lines: list[transcript.Line]  # mostly `transcript.about(result)`
    # PNG files, by what they show. Two that are named as in `_PAIRS` are compared.
    images: Mapping[str, bytes] = {}
    findings: str = ""
    diff: str = ""
    diff_title: str = ""  # says whether the diff was applied
    reasons: Sequence[str] = ()  # for the edits in the diff
    captions: Mapping[str, str] = {}  # for the pictures whose names do not say enough


class ComparedPair(NamedTuple):
    first: str
    second: str
    focus: tuple[int, int] | None  # a pixel that differs


def quoted(findings: list[Finding], texts: Mapping[str, str]) -> str:
    workspace = Workspace(texts)
    return "\n".join(terminal.full(each, workspace) for each in terminal.capped(findings))


def page(title: str, summary: str, entries: Iterable[ReportEntry], templates: Templates) -> bytes:
    lines = transcript.about(None)
    if errors := [text for _, role, text in lines if role == "error"]:
        summary = f"The run failed: {errors[0].splitlines()[0].rstrip('.')}. {summary}"
    text = templates.render(
        "report.html",
        title=title,
        summary=summary,
        has_failed=bool(errors),
        lines=lines,
        items=sorted(
            map(_row, entries), key=lambda row: (_ORDER.index(row["tone"]), not row["flags"])
        ),
        date=datetime.now().astimezone(),
        version=VERSION,
        nonce=os.urandom(12).hex(),
    )
    return text.encode("utf-8", "replace")


def _row(entry: ReportEntry) -> dict[str, Any]:
    lines = [(a, role, text.removeprefix(f"{entry.label}: ")) for a, role, text in entry.lines]
    warnings = [label for label, role, _ in lines if role == "warning" and label != entry.status]
    images, sizes, pair = _compared(entry.images) if entry.images else ({}, {}, None)
    return entry._asdict() | {
        "flags": list(dict.fromkeys(warnings)),
        "lines": lines,
        "messages": [text for _, _, text in lines],
        "images": {
            name: f"data:image/png;base64,{base64.b64encode(data).decode()}"
            for name, data in images.items()
        },
        "sizes": sizes,
        "pair": pair,
    }


def _compared(
    given: Mapping[str, bytes],
) -> tuple[dict[str, bytes], dict[str, tuple[int, int]], ComparedPair | None]:
    """The pictures with that of their difference, their sizes, and the two that are compared."""
    import numpy as np

    from shadertool.rendering import pictures

    images, opened = {}, {}
    for name, data in given.items():
        try:
            opened[name], images[name] = pictures.decoded(data, name), data
        except InputError:
            continue  # the row's lines say that it cannot be read
    sizes = {name: image.size for name, image in opened.items()}
    for first, second in _PAIRS:
        if first in sizes and sizes[first] == sizes.get(second):
            one, other = (np.asarray(opened[name].convert("RGBA")) for name in (first, second))
            gap = pictures.difference(one, other, 0)
            if gap.largest and "difference" not in images:
                images["difference"] = pictures.png(pictures.highlighted(one, gap.off))
                sizes["difference"] = sizes[first]
            focus = pictures.most_different(one, other) if gap.largest else None
            return images, sizes, ComparedPair(first, second, focus)
    return images, sizes, None
