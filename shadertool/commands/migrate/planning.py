"""Works out every edit that one page needs. Nothing is run or written here."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator

from shadertool.commands.migrate.page import Page
from shadertool.commands.migrate.plan import Collision, Plan, Remark, edited_texts, where
from shadertool.commands.migrate.scripts import contexts, searches, three, twgl
from shadertool.commands.migrate.scripts.extensions import plan_extensions
from shadertool.commands.migrate.scripts.lookups import plan_lookups
from shadertool.commands.migrate.scripts.textures import plan_textures
from shadertool.commands.migrate.shaders import words
from shadertool.commands.migrate.shaders.assemblies import Assembly
from shadertool.commands.migrate.shaders.gathering import Assemblies
from shadertool.commands.migrate.shaders.moving import Move
from shadertool.commands.migrate.shaders.pieces import Piece, pieces_of
from shadertool.commands.migrate.shaders.porting import RENAME_COMMENT
from shadertool.commands.migrate.shaders.tracing import Tracer
from shadertool.containers.formats import extract
from shadertool.source.text import SourceFile
from shadertool.transform.interface import Rename

_DECLARATION = re.compile(r"\b(?:uniform|attribute)\s[^;]*")


def plan_page(page: Page, prefers_calls: bool = False, may_be_half_done: bool = False) -> Plan:
    """`prefers_calls` puts `#version` into `shaderSource`, for a helper that other pages share.

    With `may_be_half_done`, asking for WebGL 2 is no sign that the script is ready for it.
    """
    plan = Plan()
    if upgrade := three.upgrade_needed(page):
        plan.obstacles.append(upgrade)
        return plan
    _plan_scripts(page, plan, _is_on_webgl2(page) and not may_be_half_done)
    _plan_shaders(page, plan, prefers_calls)
    if page.values.is_exhausted and plan.steps:
        message = "the scripts are too large to follow every value; look for names that were missed"
        plan.doubts.append(Remark(page.file.path, 1, message))
    plan.obstacles += _unmoved_context(page, plan)
    plan.obstacles += _clashing_edits(page, plan)
    return plan


def _unmoved_context(page: Page, plan: Plan) -> Iterator[Remark]:
    """The obstacle that nothing asks for WebGL 2. With a run, the browser tells that instead."""
    if page.run or three.is_in_use(page) or not plan.steps:
        return
    asks = any(each.kind == "context" for each in plan.steps)
    if not asks and not contexts.asks_for_webgl2(page.values, page.application.scripts):
        message = (
            'this needs a WebGL 2 context, but no `getContext("webgl")` is in the files that may'
            " be edited; name the script that has it, or have your library ask for WebGL 2"
        )
        yield plan.steps[0].remark._replace(message=message)


def _clashing_edits(page: Page, plan: Plan) -> Iterator[Remark]:
    """The obstacle that edits which were planned one by one overlap, or break a script."""
    try:
        texts = edited_texts(plan.steps)
    except Collision as collision:
        yield collision.remark
        return
    for file in dict.fromkeys(each.file for each in page.scripts):
        text = texts.get(os.path.realpath(file.path))
        if text and _broken_scripts(page, text, file) > _broken_scripts(page, file.text, file):
            first = next(each.remark for each in plan.steps if each.file.path == file.path)
            message = "the edits to this file do not fit together; make them by hand"
            yield first._replace(message=message)


def _broken_scripts(page: Page, text: str, file: SourceFile) -> int:
    scripts = extract(SourceFile(file.path, text), page.conventions).application.own
    return sum(each.root.has_error for each in scripts)


def _is_on_webgl2(page: Page) -> bool:
    """Whether it uses WebGL 2 already, so that its branches for WebGL 1 no longer run."""
    if page.run and page.run.contexts:
        in_use = [each for each in page.run.contexts if each.draws] or page.run.contexts
        return all(each.version == 2 for each in in_use)
    return contexts.asks_for_webgl2(page.values, page.scripts)


def _plan_scripts(page: Page, plan: Plan, is_on_webgl2: bool) -> None:
    """The edits that do not depend on the shaders."""
    plan.steps += contexts.context_steps(page.values, page.scripts)
    plan.steps += three.renderer_steps(page)
    if is_on_webgl2:
        return
    scripts = [each for each in page.scripts if not contexts.tells_versions_apart(each)]
    for script in scripts:
        plan.steps += contexts.class_name_steps(script)
        plan.steps += [*twgl.context_steps(script), *twgl.texture_steps(script)]
    plan_extensions(page.values, scripts, plan)
    plan_textures(page.values, scripts, plan)


def _plan_shaders(page: Page, plan: Plan, prefers_calls: bool) -> None:
    tracer = Tracer(pieces_of(page))
    materials = three.materials_of(page, tracer)
    given = [each for material in materials for each in material.shaders]
    assemblies = Assemblies(page, tracer, given).found
    spare: list[Piece] = []
    if three.is_in_use(page):  # the rest are its own, or in materials that we cannot follow
        own = {os.path.realpath(each.file.path) for each in page.scripts}
        assemblies = [each for each in assemblies if each in given or each.sinks & own]
    else:
        spare = words.spare_pieces(tracer.pieces, assemblies)
    barred = three.used_elsewhere(page, tracer, materials) if given else {}
    move = Move(page, assemblies, spare, barred, prefers_calls)
    move.add_to(plan)
    three.plan_materials(page, materials, move.ports, plan)
    plan.undrawn += _undrawn(move.ports) if page.run else []
    names = _renamed_earlier(assemblies)
    if move.ports:
        patterns = searches.plan_searches(page, move.ports, plan)
        spare = [each for each in spare if each.literal not in patterns]
        words.plan_spare_pieces(spare, move.ports, plan)
        names += [each for port in move.ports.values() for each in port.renames]
    declarations = " ".join(d for each in assemblies for d in _DECLARATION.findall(each.text))
    plan_lookups(page, _by_word(names), set(re.findall(r"\w+", declarations)), plan)


def _undrawn(ported: Collection[Assembly]) -> Iterator[Remark]:
    for each in ported:
        if not each.drawn_with:
            yield Remark.at(each.place, f"the run never drew with this {each.stage} shader")
        elif each.stage == "fragment":
            for vertex in each.partners:
                if vertex.drawn_with and vertex not in each.drawn_with:
                    other = f"the vertex shader at {where(vertex.place)}"
                    yield Remark.at(each.place, f"the run never drew with this and {other}")


def _renamed_earlier(assemblies: list[Assembly]) -> list[Rename]:
    """The renames that an earlier `port` left in comments, for the application to follow."""
    return [Rename(*found) for each in assemblies for found in RENAME_COMMENT.findall(each.text)]


def _by_word(renames: list[Rename]) -> dict[str, str]:
    """The new word for each old one. A rename may name a whole path, as in `light.sample`."""
    paths = ((each.old, each.new) for each in renames if each.kind != "macro")
    parts = (zip(old.split("."), new.split("."), strict=False) for old, new in paths)
    return {old: new for each in parts for old, new in each if old != new}
