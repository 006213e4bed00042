"""The results of `migrate`: as data, as a page, and as the evidence of a failed proof."""

import os
from collections import Counter
from typing import Any, get_args

from shadertool.migration.plan import Remark
from shadertool.migration.results import PageResult, Status
from shadertool.report import machine, page
from shadertool.report.diff import patch, unified
from shadertool.source.files import relative_path
from shadertool.source.spelling import plural
from shadertool.support.templating import Templates
from shadertool.writing.writer import Writer

_PROOF_FOLDER = "shadertool-proof"


def summary(results: list[PageResult]) -> str:
    counts = Counter(each.status for each in results)
    parts = [f"{counts[name]} {name}" for name in get_args(Status) if counts[name]]
    text = f"{plural(counts.total(), 'page')}{': ' if parts else ''}{', '.join(parts)}."
    if kept := {remark for each in results if each.is_good for remark in each.plan.kept}:
        text += f" {plural(len(kept), 'shader')} left in ES 1.00."
    return text


def as_data(result: PageResult) -> dict[str, Any]:
    def listed(remarks: list[Remark]) -> list[dict[str, Any]]:
        return [each._asdict() for each in remarks]

    evidence = {each.remark: each.evidence for each in result.plan.steps}
    return {
        "page": result.path,
        "status": result.status,
        "detail": result.detail,
        "files": [each.path for each in result.changes],
        "edits": [each._asdict() | {"evidence": evidence[each]} for each in result.edits],
        "repairs": list(map(machine.as_data, result.repairs)),
        "kept": listed(result.plan.kept),
        "undrawn": listed(result.plan.undrawn),
        "unrun": listed(result.unrun),
        "todo": [
            each._asdict() | {"line_after_patch": result.after_the_patch(each).line}
            for each in result.to_do
        ],
        "patch_first": result.starts_with_the_patch,
        "first_error": result.first_error or None,
        "notes": result.notes,
    }


def as_page(results: list[PageResult], templates: Templates) -> bytes:
    return page.page("Migration to WebGL 2", summary(results), map(_item, results), templates)


def write_evidence(result: PageResult, writer: Writer) -> dict[str, str]:
    """Both pictures, and the edits as a patch. Returns the path of each."""
    name = relative_path(result.path)
    name = os.path.basename(name) if name.startswith(os.pardir + os.sep) else name
    stem = os.path.join(_PROOF_FOLDER, os.path.splitext(name)[0])
    files = {"edits.diff": patch(result.changes)} if result.changes else {}
    if result.pictures:
        files |= {"before.png": result.pictures.before, "after.png": result.pictures.after}

    def is_evidence(real: str) -> bool:
        return real.endswith(tuple(files))

    paths = {end.partition(".")[0]: f"{stem}.{end}" for end in files}
    writer.commit(
        [writer.output(f"{stem}.{end}", data, is_evidence, ".") for end, data in files.items()]
    )
    return paths


def _item(result: PageResult) -> page.ReportEntry:
    messages = [result.detail, *result.notes]
    if result.starts_with_the_patch:
        messages.append("To do: first make the edits below; the line numbers are from before them")
    messages += [f"To do: {each}" for each in result.to_do]
    messages += map(
        str, [*result.plan.kept, *result.plan.undrawn, *result.unrun] if result.is_good else []
    )
    pictures = dict(zip(("expected", "actual"), result.pictures or (), strict=False))
    is_proved = result.status in ("migrated", "unchanged") and not result.plan.kept
    return page.ReportEntry(
        result.path,
        result.status,
        "good" if is_proved else "unsure" if result.is_good else "bad",
        messages,
        {name: page.address(data) for name, data in pictures.items()},
        result.first_error,
        "".join(map(unified, result.changes)),
    )
