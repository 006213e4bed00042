"""What the scripts still need once `port --in-place` has ported their shaders."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress

from shadertool import limits
from shadertool.errors import InputError
from shadertool.formats.suffixes import SCRIPT_FORMATS, format_of
from shadertool.migration.page import Page
from shadertool.migration.plan import Remaining, Remark
from shadertool.migration.planning import plan_page
from shadertool.project.config import Configuration, shortest
from shadertool.source.files import Change, Workspace, folders_above, is_inside
from shadertool.source.roots import project_root
from shadertool.source.text import line_in

_PREFIX = "text is put before the shader here, and has to come after its `#version` line"
_MOST_NEIGHBOURS = 200  # pages and scripts that are asked whether they use a ported file


def remaining_work(
    changes: list[Change], configuration: Configuration, were_made: bool
) -> Remaining:
    """What a migration of the files as they were would have done, besides the port."""
    ported = {os.path.realpath(each.path): each for each in changes}
    workspace = Workspace({each.path: each.before or "" for each in changes})
    lines: set[Remark] = set()
    understood: set[str] = set()
    seen: set[str] = set()
    with limits.deep_recursion():
        for path in _applications(changes):
            if os.path.realpath(path) in seen:
                continue
            with suppress(InputError):
                page = Page(path, workspace, configuration.settings(path).options, lambda _: True)
                files = {os.path.realpath(each.path) for each in page.files}
                if not page.scripts or files.isdisjoint(ported):
                    continue
                seen |= files
                plan = plan_page(page, may_be_half_done=True)
                lines.update(plan.obstacles, plan.doubts)
                for kind, remark, *_ in plan.steps:
                    if kind != "shader":
                        lines.add(remark._replace(message=_PREFIX) if kind == "version" else remark)
                if page.facts.contexts and page.application.is_all_in_sight and not plan.kept:
                    understood |= files
    moved = (_after(each, ported) if were_made else each for each in lines)
    return Remaining(sorted(moved), understood)


def _after(remark: Remark, ported: dict[str, Change]) -> Remark:
    change = ported.get(os.path.realpath(remark.path))
    if change is None:
        return remark
    return remark._replace(line=line_in(change.after, change.before or "", remark.line))


def _applications(changes: list[Change]) -> Iterator[str]:
    """The pages and scripts that may use the ported files. Pages come first, as they show more."""
    paths = [each.path for each in changes]
    nearby: list[str] = []
    loaded = (each for each in paths if format_of(each) not in ("html", "markdown"))
    for folder in dict.fromkeys(above for each in loaded for above in _folders_up_to_root(each)):
        with suppress(OSError):
            nearby += [shortest(os.path.join(folder, name)) for name in sorted(os.listdir(folder))]
    for formats in (("html",), (*SCRIPT_FORMATS, "component")):
        yield from (each for each in paths if format_of(each) in formats)
        yield from [each for each in nearby if format_of(each) in formats][:_MOST_NEIGHBOURS]


def _folders_up_to_root(path: str) -> list[str]:
    root = project_root(os.path.realpath(path))
    return [each for each in folders_above(os.path.realpath(path)) if is_inside(each, root)]
