"""Asks for `webgl2`, and drops the fallbacks to WebGL 1, which cannot run the ported shaders."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from shadertool.commands.migrate.plan import Step
from shadertool.commands.migrate.scripts import editing
from shadertool.commands.migrate.scripts.registry import CONTEXT_CLASS
from shadertool.containers.javascript.expression import Expression, calls_in, words_in
from shadertool.containers.javascript.facts import WEBGL_1_CONTEXTS, WEBGL_2_CONTEXTS
from shadertool.containers.javascript.script import Script
from shadertool.containers.javascript.script_tree import (
    STRINGS,
    TRANSPARENT,
    arguments_of,
    called_name,
    callee_of,
    field,
    key_of,
    operator_of,
    parts_of,
    text_of,
)
from shadertool.containers.javascript.values import Values
from shadertool.source.text import Edit

if TYPE_CHECKING:
    from tree_sitter import Node

_OLD_NAMES = (*WEBGL_1_CONTEXTS, "3d")
_ALL_NAMES = (*_OLD_NAMES, *WEBGL_2_CONTEXTS)
_SIGNS_OF_BOTH = ("WebGL2RenderingContext", "isWebGL2", "isWebgl2", "isGL2")
_ASKS = 'ask for a "webgl2" context'
_DROPS = "drop the fallback to WebGL 1, which cannot run ES 3.00 shaders"


def tells_versions_apart(script: Script) -> bool:
    """Whether it is ready for both versions, so that its branches for WebGL 1 can stay."""
    asks_for_both = script.words("webgl2") and script.words("webgl")
    return bool(asks_for_both) or any(script.words(each) for each in _SIGNS_OF_BOTH)


def asks_for_webgl2(values: Values, scripts: list[Script]) -> bool:
    calls = (call for script in scripts for call in _requests(script))
    return any(
        key_of(name.node) in WEBGL_2_CONTEXTS for call in calls for name in _names(values, call)
    )


def context_steps(values: Values, scripts: list[Script]) -> Iterator[Step]:
    for script in scripts:
        yield from _name_lists(script)
        earlier: list[Expression] = []
        for call in _requests(script):
            names = _names(values, call)
            old = [each for each in names if key_of(each.node) in _OLD_NAMES]
            is_repeat = len(old) == 1 and any(_repeats(values, call, each) for each in earlier)
            if is_repeat and (edits := _without_fallback(script, call.node)):
                yield editing.step("context", call, _DROPS, edits)
                continue
            if names:
                earlier.append(call)
            for name in old:
                if not _is_name_list(name.script.parent(name.node)):
                    edit = editing.replaced(parts_of(name.node)[0], "webgl2")
                    yield editing.step("context", name, _ASKS, [edit])


def class_name_steps(script: Script) -> Iterator[Step]:
    """Renames `WebGLRenderingContext`, which a WebGL 2 context is not an instance of."""
    message = "write WebGL2RenderingContext for WebGLRenderingContext"
    for word in words_in([script], "WebGLRenderingContext"):
        yield editing.replacing("context", word, message, CONTEXT_CLASS)


def _requests(script: Script) -> list[Expression]:
    return [each for each in calls_in([script], "getContext") if each.arguments]


def _names(values: Values, call: Expression) -> list[Expression]:
    """The strings that make it a request for WebGL."""
    found = values.of(call.arguments[0])
    if any(each.node.type not in STRINGS for each in found):
        found = values.of_any(run.arguments[0] for run in values.calls.runs(call))
    strings = {(e.script, e.node): e._replace(frame=None) for e in found if e.node.type in STRINGS}
    return [each for each in strings.values() if key_of(each.node) in _ALL_NAMES]


def _is_name_list(node: Node | None) -> bool:
    names = [key_of(each) if each.type in STRINGS else "" for each in parts_of(node)]
    is_array = node is not None and node.type == "array"
    return is_array and all(name in _ALL_NAMES for name in names)


def _name_lists(script: Script) -> Iterator[Step]:
    """`["webgl", "experimental-webgl"]`, which a loop tries in turn."""
    words = words_in([script], "webgl", "experimental-webgl")
    for array in dict.fromkeys(script.grandparent(each.node) for each in words):
        if array and _is_name_list(array) and script.words("getContext"):
            first, *rest = parts_of(array)
            edits = [editing.replaced(parts_of(first)[0], "webgl2")]
            edits += editing.without_items(script, array, rest)
            yield editing.step("context", Expression(script, array), _ASKS, edits)


def _repeats(values: Values, call: Expression, earlier: Expression) -> bool:
    """Whether it asks the same canvas again, and would get the same answer in WebGL 2."""
    scopes = values.application.scopes(call.script)
    if scopes.function_around(call.node) != scopes.function_around(earlier.node):
        return False
    if text_of(callee_of(call.node)) != text_of(callee_of(earlier.node)):
        return False
    name, *options = map(key_of, arguments_of(call.node))
    earlier_name, *earlier_options = map(key_of, arguments_of(earlier.node))
    return name != earlier_name and options in ([], earlier_options)


def _without_fallback(script: Script, call: Node) -> list[Edit]:
    """The edits that remove a call which runs only when an earlier one has failed. Else none."""
    node, is_guarded, edits = call, False, list[Edit]()
    while parent := script.parent(node):
        parts = parts_of(parent)
        if operator_of(parent) in ("||", "??"):
            if node == parts[0]:
                if not is_guarded and _is_request(parts[1]):
                    node = parent
                    continue
                break
            edits, is_guarded = editing.only(parts[0], parent), True
            target = field(script.parent(parent), "left")
            if text_of(target) != text_of(parts[0]):  # as in `gl = gl || ...`
                break
        elif parent.type == "expression_statement":
            if is_guarded:
                return editing.without_statement(script, parent)
            return _without_retry(script, parent)
        elif parent.type not in (*TRANSPARENT, "assignment_expression"):
            break
        node = parent
    return edits


def _is_request(node: Node) -> bool:
    return called_name(node) == "getContext"


def _without_retry(script: Script, statement: Node) -> list[Edit]:
    """The edits that remove `if (!gl) { gl = ...; }`, which may also log that it falls back."""
    node = statement
    while parent := script.parent(node):
        if parent.type == "statement_block":
            others = (each for each in parts_of(parent) if each != node)
            if not all(text_of(each).startswith("console.") for each in others):
                return []
        elif parent.type == "if_statement":
            condition = parts_of(field(parent, "condition"))[0]
            is_failure = operator_of(condition) == "!" or text_of(condition).endswith("null")
            if is_failure and not field(parent, "alternative") and "!=" not in text_of(condition):
                return editing.without_statement(script, parent)
            return []
        elif parent.type == "catch_clause":
            return editing.without_statement(script, statement)
        elif parent.type != "try_statement":
            return []
        node = parent
    return []
