"""Works out every edit that one page needs. Nothing is run or written here."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator

from shadertool.app.pieces import Piece
from shadertool.app.tracing import Tracer
from shadertool.extract.extraction import extract
from shadertool.js.facts import WEBGL_1_CONTEXTS, WEBGL_2_CONTEXTS
from shadertool.js.script_tree import text_of
from shadertool.migration.evidence import Draft
from shadertool.migration.page import Page
from shadertool.migration.plan import Collision, MigrationPlan, Remark, edited_texts, where
from shadertool.migration.scripts import contexts, searches, three, twgl
from shadertool.migration.scripts.differences import doubt_differences
from shadertool.migration.scripts.extensions import plan_extensions
from shadertool.migration.scripts.indices import plan_indices
from shadertool.migration.scripts.libraries import plan_libraries
from shadertool.migration.scripts.lookups import plan_lookups
from shadertool.migration.scripts.luminance import doubt_luminance
from shadertool.migration.scripts.texture_uses import PageTexture, TextureUses
from shadertool.migration.scripts.textures import plan_textures
from shadertool.migration.shaders import words
from shadertool.migration.shaders.arrivals import Arrivals
from shadertool.migration.shaders.assemblies import Assembly
from shadertool.migration.shaders.gathering import Assemblies
from shadertool.migration.shaders.moving import Move
from shadertool.migration.shaders.pieces import pieces_of
from shadertool.source.text import SourceFile
from shadertool.transform.interface import Rename

_RENAME_COMMENT = re.compile(r"// The (\w+) (\S+) is now (\S+): the application has to ")
_LOADS_A_SCRIPT = re.compile(r"(?i)<script[^>]*\ssrc=")


def plan_page(
    page: Page, prefers_calls: bool = False, may_be_half_done: bool = False
) -> MigrationPlan:
    """Plans the migration of one page.

    `prefers_calls` puts `#version` into `shaderSource`, for a helper that other pages share. With
    `may_be_half_done`, asking for WebGL 2 is no sign that the script is ready for it.
    """
    draft = Draft(page)
    plan = draft.plan
    if upgrade := three.upgrade_needed(page):
        plan.obstacles.append(upgrade)
        return plan
    textures = _plan_scripts(draft, _is_on_webgl2(draft) and not may_be_half_done)
    _plan_shaders(draft, textures, prefers_calls)
    plan.obstacles += _unmoved_context(draft)
    plan.obstacles += _clashing_edits(page, plan)
    _doubt_unwatched_code(draft)
    return plan


def _unmoved_context(draft: Draft) -> Iterator[Remark]:
    """The obstacle that nothing asks for WebGL 2. With a run, the browser tells that instead."""
    page, plan = draft.page, draft.plan
    if page.run or three.is_in_use(page) or not plan.steps:
        return
    asks = any(each.kind == "context" for each in plan.steps)
    if not asks and not contexts.asks_for(draft, page.application.scripts, WEBGL_2_CONTEXTS):
        message = (
            'this needs a WebGL 2 context, but no `getContext("webgl")` is in the files that may'
            " be edited; name the script that has it, or have your library ask for WebGL 2"
        )
        yield plan.steps[0].remark._replace(message=message)


def _doubt_unwatched_code(draft: Draft) -> None:
    """Doubts the contexts that the proof did not see: those of workers and written pages."""
    page = draft.page
    has_drawn = page.run and any(each.draws and not each.stack for each in page.run.contexts)
    if any(each.kind == "shader" for each in draft.plan.steps):
        for span in page.unread_requests:
            message = (
                "if this is a page or a worker that is given the ported shaders, ask for"
                ' "webgl2" here, and give its code the same edits'
            )
            draft.doubt_at(Remark.at(span, message), is_settled=bool(has_drawn))
    if page.run is None:
        return
    workers = [each for each in page.scripts if page.is_worker(each.file)]
    for call in contexts.asks_for(draft, workers, WEBGL_1_CONTEXTS):
        message = "the proof cannot watch this worker's context; try the worker yourself"
        draft.doubt_at(Remark.at(call.span, message))
    if has_drawn:
        return  # a written page has drawn, and was compared
    # It may lean on any code of this page, and only its context and shaders are sure to fit.
    has_other_edits = any(
        each.kind not in ("context", "shader", "type") for each in draft.plan.steps
    )
    for text, scripts in page.written.items():
        if has_other_edits or _LOADS_A_SCRIPT.search(text_of(text.node)):
            for call in contexts.asks_for(draft, scripts, WEBGL_1_CONTEXTS):
                message = (
                    "the page that is written here did not draw in the proof; try it yourself,"
                    " and give the scripts that it loads the same edits"
                )
                draft.doubt_at(Remark.at(call.span, message))


def _clashing_edits(page: Page, plan: MigrationPlan) -> Iterator[Remark]:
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


def _is_on_webgl2(draft: Draft) -> bool:
    """Whether it uses WebGL 2 already, so that its branches for WebGL 1 no longer run."""
    page = draft.page
    if page.run and page.run.contexts:
        in_use = [each for each in page.run.contexts if each.draws] or page.run.contexts
        return all(each.version == 2 for each in in_use)
    new = contexts.asks_for(draft, page.scripts, WEBGL_2_CONTEXTS)
    return bool(new) and not contexts.has_webgl1_only_code(draft, page.scripts)


def _plan_scripts(draft: Draft, is_on_webgl2: bool) -> list[PageTexture]:
    """The edits that do not depend on the shaders. Returns the textures that they concern."""
    contexts.plan_contexts(draft)
    three.plan_renderer(draft)
    scripts = [
        e
        for e in draft.page.scripts
        if not (is_on_webgl2 or contexts.tells_versions_apart(draft, e))
    ]
    if draft.plan.steps or not is_on_webgl2:
        contexts.plan_class_names(draft, scripts)
    if not scripts:
        return []
    uses = TextureUses(draft)
    twgl.plan_twgl(draft, scripts)
    plan_libraries(draft, scripts)
    plan_extensions(draft, uses, scripts)
    plan_textures(draft, uses, scripts)
    plan_indices(draft)
    doubt_differences(draft, scripts)
    return uses.textures


def _plan_shaders(draft: Draft, textures: list[PageTexture], prefers_calls: bool) -> None:
    page = draft.page
    page.values.renew()
    arrivals, tracer = Arrivals(draft), Tracer(pieces_of(page))
    page.values.renew()
    materials = three.materials_of(page, tracer)
    given = [each for material in materials for each in material.shaders]
    assemblies = Assemblies(page, tracer, given).found
    spare: list[Piece] = []
    if three.is_in_use(page):  # the rest are its own, or in materials that we cannot follow
        own = {os.path.realpath(each.file.path) for each in page.scripts}
        assemblies = [each for each in assemblies if each in given or each.sinks & own]
    else:
        spare = list(filter(arrivals.may_arrive, words.spare_pieces(tracer.pieces, assemblies)))
        assemblies = [
            e
            for e in assemblies
            if e.was_compiled or e.sinks or not e.pieces or any(map(arrivals.may_arrive, e.pieces))
        ]
    barred = three.used_elsewhere(page, tracer, materials) if given else {}
    move = Move(draft, assemblies, spare, barred, prefers_calls)
    move.plan()
    three.plan_materials(draft, materials, move.ports)
    draft.plan.undrawn += _undrawn(move.ports) if page.run else []
    doubt_luminance(draft, textures, assemblies)
    names = _renamed_earlier(assemblies)
    if move.ports:
        patterns = searches.plan_searches(draft, move.ports, arrivals)
        spare = [each for each in spare if each.literal not in patterns]
        words.plan_spare_pieces(draft, spare, move.ports)
        names += [each for port in move.ports.values() for each in port.renames]
        arrivals.doubt_later_shaders([piece for each in move.ports for piece in each.pieces])
    plan_lookups(draft, _by_word(names))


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
    return [Rename(*found) for each in assemblies for found in _RENAME_COMMENT.findall(each.text)]


def _by_word(renames: list[Rename]) -> dict[str, str]:
    """The new word for each old one. A rename may name a whole path, as in `light.sample`."""
    paths = ((each.old, each.new) for each in renames if each.kind != "macro")
    parts = (zip(old.split("."), new.split("."), strict=False) for old, new in paths)
    return {old: new for each in parts for old, new in each if old != new}
