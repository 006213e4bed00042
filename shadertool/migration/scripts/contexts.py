"""Asks for `webgl2`, and drops the fallbacks to WebGL 1, which cannot run the ported shaders."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from shadertool.js.expression import JsExpression, words_in
from shadertool.js.facts import WEBGL_1_CONTEXTS, WEBGL_2_CONTEXTS
from shadertool.js.origins import is_made
from shadertool.js.script import Script
from shadertool.js.script_tree import (
    STRINGS,
    arguments_of,
    callee_of,
    field,
    key_of,
    parts_of,
    text_of,
)
from shadertool.migration import editing
from shadertool.migration.evidence import Draft, evidence_of
from shadertool.migration.plan import Evidence, Kind
from shadertool.migration.scripts.fallbacks import without_fallback
from shadertool.migration.scripts.registry import CONTEXT_CLASS
from shadertool.migration.uses import compared_with, is_data, is_key, other_reads
from shadertool.source.text import Edit

if TYPE_CHECKING:
    from tree_sitter import Node

_OLD_NAMES = (*WEBGL_1_CONTEXTS, "3d")
_ALL_NAMES = (*_OLD_NAMES, *WEBGL_2_CONTEXTS)
_SIGNS_OF_BOTH = (CONTEXT_CLASS, "isWebGL2", "isWebgl2", "isGL2")
_TYPE_IN_A_COMMENT = re.compile(r"@\w+\s*\{[^{}\n2]*\b(WebGLRenderingContext)\b[^{}\n2]*\}")
_ASKS = 'ask for a "webgl2" context'
_DROPS = "drop the fallback to WebGL 1, which cannot run ES 3.00 shaders"


def tells_versions_apart(draft: Draft, script: Script) -> bool:
    """Whether it is ready for both versions, so that its branches for WebGL 1 can stay."""
    asks_for_both = script.words("webgl2") and script.words("webgl")
    tests = (
        e for name in _SIGNS_OF_BOTH for e in script.words(name) if e.type != "type_identifier"
    )
    return any(tests) or (bool(asks_for_both) and not has_webgl1_only_code(draft, [script]))


def has_webgl1_only_code(draft: Draft, scripts: list[Script]) -> bool:
    """Whether they ask for extensions on a context that never was one of WebGL 2."""
    users = (each for each in draft.webgl_calls("getExtension") if each.script in scripts)
    return any(each.receiver and _is_only_webgl1(draft, each.receiver) for each in users)


def _is_only_webgl1(draft: Draft, context: JsExpression) -> bool:
    calls = [each for each in draft.calls_behind(context, "getContext") if each.arguments]
    names = {key_of(name.node) for call in calls for name in _names(draft, call)}
    return bool(names) and names.isdisjoint(WEBGL_2_CONTEXTS)


def asks_for(draft: Draft, scripts: list[Script], wanted: tuple[str, ...]) -> list[JsExpression]:
    """The calls in these scripts that may ask for a context by one of these names."""
    calls = (each for each in _requests(draft) if each.script in scripts)
    return [call for call in calls if any(key_of(e.node) in wanted for e in _names(draft, call))]


def plan_contexts(draft: Draft) -> None:
    earlier: list[JsExpression] = []
    for call in _requests(draft):
        names = _names(draft, call)
        contexts = draft.page.run.contexts if draft.page.run else []
        was_seen = any(e.version == 1 and draft.is_call_at(call, e.stack[:1]) for e in contexts)
        evidence = evidence_of(seen=was_seen, traced=names)
        if was_seen and not names:
            names = _only_spelling(draft)
        old = [each for each in names if key_of(each.node) in _OLD_NAMES]
        first = next((each for each in earlier if _repeats(draft, call, each)), None)
        if len(old) == 1 and first and (edits := without_fallback(call, first)):
            draft.edit("context", first, _DROPS, edits, evidence)
            continue
        if names:
            earlier.append(call)
        elif not all(map(is_made, draft.origins.of(call.arguments[0]))):
            _doubt_a_lost_name(draft, call)
        if not any(_has_another_meaning(draft, each) for each in old):
            for name in old:
                _ask_for_webgl2(draft, name, evidence)
        elif names == draft.origins.of(call.arguments[0]):
            quote = text_of(old[0].node)[0]
            draft.replace("context", call.arguments[0], _ASKS, f"{quote}webgl2{quote}", evidence)
        else:
            draft.obstacle(call, f"{_ASKS} here; the page also uses the name for something else")


def _has_another_meaning(draft: Draft, name: JsExpression) -> bool:
    """Whether the page also shows the name, or looks something up by it, or tests for it."""
    arguments = [each.arguments[0] for each in _requests(draft)]
    return not _is_name_list(name.script.parent(name.node)) and any(
        is_key(read)
        or is_data(read)
        or any(key_of(each.node) in _OLD_NAMES for each in compared_with(read))
        for read in other_reads(draft.origins, name, arguments)
    )


def _ask_for_webgl2(draft: Draft, name: JsExpression, evidence: Evidence | None) -> None:
    """Replaces the name. A list such as `["webgl", "experimental-webgl"]` keeps one entry."""
    array = name.script.parent(name.node)
    if array and _is_name_list(array):
        first, *rest = parts_of(array)
        edits = [editing.replaced(parts_of(first)[0], "webgl2")]
        edits += editing.without_items(name.script, array, rest)
        draft.edit("context", name.at(array), _ASKS, edits, evidence)
    else:
        draft.replace("context", name.at(parts_of(name.node)[0]), _ASKS, "webgl2", evidence)


def _spellings(draft: Draft) -> list[JsExpression]:
    words = words_in(draft.page.scripts, *WEBGL_1_CONTEXTS)
    strings = (each for each in words if each.node.type == "string_fragment")
    return [each.at(each.script.with_quotes(each.node)) for each in strings]


def _only_spelling(draft: Draft) -> list[JsExpression]:
    """The run saw the name arrive. If the page spells it in one place, it came from there."""
    found = _spellings(draft)
    parents = {each.script.parent(each.node) for each in found}
    return found if len(found) == 1 or (len(parents) == 1 and _is_name_list(parents.pop())) else []


def _doubt_a_lost_name(draft: Draft, call: JsExpression) -> None:
    traced = {name for each in _requests(draft) for name in _names(draft, each)}
    if draft.page.is_editable(call.script.file) and not set(_spellings(draft)) <= traced:
        draft.doubt(call, f"if this asks for WebGL, {_ASKS}; the name could not be traced")


def plan_class_names(draft: Draft, scripts: list[Script]) -> None:
    """Renames `WebGLRenderingContext`, which a WebGL 2 context is not an instance of.

    `scripts` are those that know only WebGL 1. In the others, only TypeScript's types follow.
    """
    message = f"write {CONTEXT_CLASS} for WebGLRenderingContext"
    for word in words_in(draft.page.scripts, "WebGLRenderingContext"):
        if _is_the_type(word) or (word.script in scripts and _is_the_class(draft, word)):
            kind: Kind = "type" if _is_the_type(word) else "context"
            draft.replace(kind, word, message, CONTEXT_CLASS, "traced")
    for script in scripts if draft.plan.steps else ():  # a comment alone is no reason to migrate
        for found in _TYPE_IN_A_COMMENT.finditer(script.text):
            comment = JsExpression(script, script.node_at(found.start()))
            if comment.node.type == "comment":
                edit = Edit(*found.span(1), CONTEXT_CLASS)
                draft.edit("type", comment, message, [edit], "traced")


def _is_the_type(word: JsExpression) -> bool:
    unions = [each for each in word.script.above(word.node) if each.type == "union_type"]
    return word.node.type == "type_identifier" and not any(
        CONTEXT_CLASS in text_of(e) for e in unions
    )


def _is_the_class(draft: Draft, word: JsExpression) -> bool:
    if word.node.type == "identifier":
        return not draft.values.writes(word)
    holder = word.script.parent(word.script.with_quotes(word.node))
    owner = field(holder, "object") or field(holder, "right")  # or `"..." in window`
    return owner is not None and text_of(owner) in (
        "window",
        "self",
        "globalThis",
        "(window as any)",
    )


def _requests(draft: Draft) -> list[JsExpression]:
    return [each for each in draft.webgl_calls("getContext") if each.arguments]


def _names(draft: Draft, call: JsExpression) -> list[JsExpression]:
    """The strings that make it a request for WebGL."""
    found = draft.origins.of(call.arguments[0])
    return [each for each in found if each.node.type in STRINGS and key_of(each.node) in _ALL_NAMES]


def _is_name_list(node: Node | None) -> bool:
    names = [key_of(each) if each.type in STRINGS else "" for each in parts_of(node)]
    is_array = node is not None and node.type == "array"
    return is_array and all(name in _ALL_NAMES for name in names)


def _repeats(draft: Draft, call: JsExpression, earlier: JsExpression) -> bool:
    """Whether it asks the same canvas again, and would get the same answer in WebGL 2."""
    scopes = draft.values.application.scopes(call.script)
    if call.script is not earlier.script:
        return False
    if scopes.function_around(call.node) != scopes.function_around(earlier.node):
        return False
    if text_of(callee_of(call.node)) != text_of(callee_of(earlier.node)):
        return False
    name, *options = map(key_of, arguments_of(call.node))
    earlier_name, *earlier_options = map(key_of, arguments_of(earlier.node))
    return name != earlier_name and options in ([], earlier_options)
