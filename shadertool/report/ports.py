"""The results of `port`: as data, as a page, and as the evidence of a failed proof."""

from __future__ import annotations

import os
from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from shadertool.porting.results import PortResult
from shadertool.report import machine, page, transcript
from shadertool.report.diff import unified
from shadertool.report.evidence import PROOF_FOLDER, write_evidence_files
from shadertool.source.encodings import encode
from shadertool.source.files import Change
from shadertool.source.spelling import tally
from shadertool.support.templating import Templates
from shadertool.writing.writer import Writer

if TYPE_CHECKING:
    from shadertool.verify.ports.verdict import Verdict

_IMAGES = ("expected", "actual", "difference")
_STATUSES = (
    "identical",
    "close",
    "inconclusive",
    "unverified",
    "unchanged",
    "different",
    "refused",
    "skipped",
)


def status(result: PortResult) -> str:
    if result.refusal or result.failure:
        return "skipped"
    if result.verdict:
        return result.verdict.status
    return "unchanged" if result.was_ported_before or not result.outputs else "unverified"


def shown_status(result: PortResult) -> str:
    """The status for people. JSON says `different` also of a port that could not be drawn."""
    state = status(result)
    return verdict_word(result.verdict) if state == "different" and result.verdict else state


def verdict_word(verdict: Verdict) -> str:
    return "refused" if verdict.status == "different" and not verdict.was_drawn else verdict.status


def summary(results: list[PortResult]) -> str:
    counts = Counter(map(shown_status, results))
    return tally("program", {name: counts[name] for name in _STATUSES})


def as_data(result: PortResult) -> dict[str, Any]:
    return {
        "paths": result.paths,
        "status": status(result),
        "detail": result.failure
        or result.refusal
        or (result.verdict.detail if result.verdict else ""),
        "shaders": [
            {"path": o.path, "name": o.name, "stage": o.stage, "text": o.text}
            | ({"interface": asdict(o.interface)} if o.interface else {})
            for o in result.outputs
        ],
        "renames": [each._asdict() for each in result.renames],
        "initial_values": result.initial_values,
        "repairs": list(map(machine.as_data, result.fixes)),
        "errors": list(map(machine.as_data, result.errors)),
        "notes": result.notes,
    }


def as_page(
    results: list[PortResult], target: str, said: str, written: list[Change], templates: Templates
) -> bytes:
    """`said` is the run's summary."""
    texts, paths = {each.after for each in written}, {each.path for each in written}
    items = [
        _item(
            each,
            each.is_good and any(o.text in texts or o.path in paths for o in each.outputs),
        )
        for each in results
    ]
    return page.page(f"Ports to {target}", said, items, templates)


def write_evidence(result: PortResult, folder: str, writer: Writer) -> str:
    """The rejected port and its pictures. Their suffixes keep later runs from reading them."""
    stem = os.path.splitext(result.outputs[-1].name)[0]
    files = {f"{each.stage}.txt": encode(each.text) for each in reversed(result.outputs)}
    files |= {f"{name}.png": data for name, data in _images(result).items()}
    write_evidence_files(stem, files, writer, folder)
    return os.path.join(folder, PROOF_FOLDER, f"{stem}.*")


def _images(result: PortResult) -> dict[str, bytes]:
    if not result.verdict or not result.verdict.images:
        return {}
    from shadertool.rendering.pictures import png

    return dict(zip(_IMAGES, map(png, result.verdict.images), strict=False))


def _item(result: PortResult, is_written: bool) -> page.ReportEntry:
    state = shown_status(result)
    return page.ReportEntry(
        result.label,
        state,
        "bad" if not result.is_good else "good" if state in ("identical", "close") else "unsure",
        transcript.about(result),
        _images(result),
        page.quoted(result.errors, result.texts),
        "".join(unified(Change(each.name, each.original, each.text)) for each in result.outputs),
        "The port, which was written" if is_written else "The port; it was not written to a file",
        captions={"expected": "original", "actual": "port"},
    )
