"""The results of `migrate`: as data, as a page, and as the evidence of a failed proof."""

import os
from collections import Counter
from typing import Any, get_args

from shadertool.migration.plan import Remark
from shadertool.migration.results import PageResult, Status
from shadertool.report import machine, page, transcript
from shadertool.report.diff import patch, unified
from shadertool.report.evidence import write_evidence_files
from shadertool.source.files import relative_path
from shadertool.source.spelling import plural, tally
from shadertool.support.templating import Templates
from shadertool.writing.writer import Writer


def shown_status(result: PageResult, is_dry: bool) -> str:
    return "would change" if is_dry and result.status == "migrated" else result.status


def summary(results: list[PageResult], changed_files: int, is_dry: bool) -> str:
    ordered = sorted(results, key=lambda each: get_args(Status).index(each.status))
    text = tally("page", Counter(shown_status(each, is_dry) for each in ordered))
    if kept := {remark for each in results if each.is_good for remark in each.plan.kept}:
        text += f" {plural(len(kept), 'shader')} left in ES 1.00."
    return f"{text} {plural(changed_files, 'file')} {'would change' if is_dry else 'written'}."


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


def as_page(results: list[PageResult], said: str, is_dry: bool, templates: Templates) -> bytes:
    """`said` is the run's summary."""
    return page.page("Migration to WebGL 2", said, (_item(e, is_dry) for e in results), templates)


def write_evidence(result: PageResult, writer: Writer) -> dict[str, str]:
    """Both pictures, and the edits as a patch. Returns the path of each."""
    name = relative_path(result.path)
    name = os.path.basename(name) if name.startswith(os.pardir + os.sep) else name
    files = {"edits.diff": patch(result.changes)} if result.changes else {}
    if result.pictures:
        files |= {"before.png": result.pictures.before, "after.png": result.pictures.after}
    return write_evidence_files(os.path.splitext(name)[0], files, writer)


def _item(result: PageResult, is_dry: bool) -> page.ReportEntry:
    status = shown_status(result, is_dry)
    diff_title = "The edits that were written"
    if not result.is_good:
        diff_title = "The edits that were tried; nothing was written"
    elif is_dry:
        diff_title = "The edits that it would make; nothing was written, because of --diff"
    is_done = status in ("migrated", "unchanged")
    return page.ReportEntry(
        result.path,
        status,
        "good" if is_done else "unsure" if result.is_good else "bad",
        transcript.about(result),
        result.pictures._asdict() if result.pictures else {},
        "" if "\n" in result.first_error else result.first_error,  # a long one is among the lines
        "".join(map(unified, result.changes)),
        diff_title,
        [] if result.is_good else list(map(str, result.edits)),
    )
