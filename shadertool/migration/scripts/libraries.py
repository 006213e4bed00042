"""Libraries that ask for WebGL 1 themselves, and can be told to use WebGL 2: regl and OGL."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from shadertool.extract.markup import tags_of
from shadertool.js.application import specifier_of
from shadertool.js.expression import JsExpression, calls_in
from shadertool.js.script import Script
from shadertool.js.script_tree import (
    STRINGS,
    called_name,
    callee_of,
    field,
    key_of,
    parts_of,
    properties_of,
    text_of,
)
from shadertool.migration import editing
from shadertool.migration.evidence import Draft
from shadertool.migration.scripts.registry import EXTENSIONS
from shadertool.source.text import Edit, newline_of
from shadertool.support.templating import templates

if TYPE_CHECKING:
    from tree_sitter import Node

_REGL = re.compile(r"(?:^|/|npm:)regl(?:@[^/]*)?(?:/.*|(?:\.min)?\.js)?$")
_OGL = re.compile(r"(?:^|/|npm:)ogl(?:@[^/]*)?(?:/.*)?$")
_HANDS = 'hand regl a "webgl2" context'
_HELPER = "createWebGL2Canvas"
# regl only asks for these. It calls the others through their objects, which WebGL 2 does not have.
_ONLY_FOR_SHADERS = ("oes_standard_derivatives", "ext_shader_texture_lod", "ext_frag_depth")
_GONE = {name.lower() for name in EXTENSIONS}


def plan_libraries(draft: Draft, scripts: list[Script]) -> None:
    for script in scripts:
        for call in _regl_calls(draft, script):
            _plan_regl(draft, call)
    users = [each for each in scripts if any(_OGL.search(name) for _, name in _imports(each))]
    for call in calls_in(users, "Renderer"):
        for options in draft.origins.of_any(call.arguments[:1]):
            version = properties_of(options.node).get("webgl")
            if version and text_of(version[1]) == "1":
                draft.replace(
                    "context", options.at(version[1]), "ask OGL for WebGL 2", "2", "traced"
                )


def _imports(script: Script) -> Iterator[tuple[Node, str]]:
    statements = (each for each in parts_of(script.root) if field(each, "source"))
    return ((each, specifier_of(each)) for each in [*statements, *script.calls("require")])


def _regl_calls(draft: Draft, script: Script) -> Iterator[JsExpression]:
    """The calls that make a regl: of its global, or of what is imported from its package."""
    names: list[Node | None] = []
    for node in (each for each, name in _imports(script) if _REGL.search(name)):
        parent = script.parent(node)
        if node.type == "import_statement":
            clauses = (each for each in parts_of(node) if each.type == "import_clause")
            names += [
                parts_of(e)[0] if e.type == "namespace_import" else e
                for c in clauses
                for e in parts_of(c)
            ]
        elif parent and callee_of(parent) == node:
            yield JsExpression(script, parent)
        else:
            names.append(field(parent, "name"))
    scopes = draft.page.application.scopes(script)
    calls = list(script.calls("createREGL"))
    for name in filter(None, names):
        for call in script.calls(text_of(name)):
            callee = callee_of(call)
            if (
                callee
                and callee.type == "identifier"
                and scopes.scope_of(callee) == scopes.scope_of(name)
            ):
                calls.append(call)
    yield from (JsExpression(script, each) for each in dict.fromkeys(calls))


def _plan_regl(draft: Draft, call: JsExpression) -> None:
    if not call.arguments:
        edit = Edit(call.node.end_byte - 1, call.node.end_byte - 1, _own_canvas(draft, call, []))
        draft.edit("context", call, _HANDS, [edit], "traced")
        return
    given = call.arguments[0]
    origins = draft.origins.of(given)
    if tables := [each for each in origins if each.node.type == "object"]:
        for table in tables:
            _plan_options(draft, table)
    elif not any(draft.calls_behind(given, "getContext")):
        tag = _tag_of(draft, origins)
        if tag == "canvas":
            context = _context_of(given, "")
        else:
            context = _own_canvas(draft, call, [_element(given)])
        if not tag:
            draft.doubt(given, f"if this is not an element, {_HANDS} by hand")
        draft.replace("context", given, _HANDS, context, "traced")


def _plan_options(draft: Draft, table: JsExpression) -> None:
    script, options = table.script, properties_of(table.node)
    values = {key: table.at(value) for key, (_, value) in options.items()}
    entries = {
        key: name if name.type.startswith("shorthand") else script.parent(name) or name
        for key, (name, _) in options.items()
    }
    for key in values.keys() & {"extensions", "optionalExtensions"}:
        _plan_extensions(draft, values[key])
    if "gl" in options:
        return
    written = {key: script.source(each.node) for key, each in values.items()}
    if "canvas" in values:
        context = _context_of(values["canvas"], written.get("attributes", ""))
    else:
        container = _element(values["container"]) if "container" in values else ""
        arguments = [container, written.get("attributes", ""), written.get("pixelRatio", "")]
        context = _own_canvas(draft, table, arguments)
    used = [entries[key] for key in entries if key in ("canvas", "container", "attributes")]
    if used:
        edits = [editing.replaced(used[0], f"gl: {context}")]
        edits += editing.without_items(script, table.node, used[1:]) if used[1:] else []
    elif parts := parts_of(table.node):
        edits = [editing.before_property(script, parts[0], f"gl: {context}")]
    else:
        edits = [editing.replaced(table.node, f"{{ gl: {context} }}")]
    draft.edit("context", table, _HANDS, edits, "traced")


def _plan_extensions(draft: Draft, value: JsExpression) -> None:
    for listing in draft.origins.of(value):
        is_array = listing.node.type == "array"
        names = [
            e for e in (parts_of(listing.node) if is_array else [listing.node]) if e.type in STRINGS
        ]
        gone = [each for each in names if key_of(each).lower() in _GONE]
        for name in (each for each in gone if key_of(each).lower() not in _ONLY_FOR_SHADERS):
            message = (
                f"regl can use {key_of(name)} only on WebGL 1; do without that extension,"
                " or move to a library that knows WebGL 2"
            )
            draft.obstacle(listing.at(name), message)
        if needless := [each for each in gone if key_of(each).lower() in _ONLY_FOR_SHADERS]:
            edits = [editing.replaced(listing.node, "[]")]
            if len(needless) < len(parts_of(listing.node)) and is_array:
                edits = editing.without_items(listing.script, listing.node, needless)
            draft.edit("extension", listing, "drop what WebGL 2 has built in", edits, "traced")


def _tag_of(draft: Draft, origins: list[JsExpression]) -> str:
    """The kind of element that a value surely is. It is empty if that cannot be traced."""
    ids = {tag.attributes.get("id"): tag.name for tag in tags_of(draft.page.file.text)}
    found = set()
    for each in origins:
        call, name = (
            called_name(each.node),
            key_of(each.arguments[0].node) if each.arguments else "",
        )
        if each.node.type in STRINGS:
            call, name = "querySelector", key_of(each.node)
        if call == "createElement" or (call == "querySelector" and name.isalpha()):
            found.add(name)
        elif call in ("getElementById", "querySelector"):
            found.add(ids.get(name.removeprefix("#"), ""))
        else:  # an element's id is a global too
            text = text_of(each.node)
            found.add("body" if text == "document.body" else ids.get(text, ""))
    return found.pop() if len(found) == 1 else ""


def _element(value: JsExpression) -> str:
    source = value.script.source(value.node)
    return f"document.querySelector({source})" if value.node.type in STRINGS else source


def _context_of(canvas: JsExpression, attributes: str) -> str:
    element, is_typed = _element(canvas), canvas.script.dialect != "javascript"
    if is_typed:
        element = f"({element} as HTMLCanvasElement)"
    elif not re.search(
        r"identifier|member_|call_|subscript_|string|parenthesized", canvas.node.type
    ):
        element = f"({element})"
    arguments = f'"webgl2", {attributes}' if attributes else '"webgl2"'
    return f"{element}.getContext({arguments}){'!' * is_typed}"


def _own_canvas(draft: Draft, place: JsExpression, arguments: list[str]) -> str:
    """Adds a function that makes the canvas which regl would have made. Returns a call of it."""
    script = place.script
    text = templates().render(
        "regl_canvas.js", name=_HELPER, is_typed=script.dialect != "javascript"
    )
    end = len(script.text.rstrip())
    edit = Edit(end, end, f"\n\n{text.rstrip()}".replace("\n", newline_of(script.text)))
    draft.edit("context", place, "add a function that makes regl's canvas", [edit], "traced")
    while arguments and not arguments[-1]:
        arguments = arguments[:-1]
    return f"{_HELPER}({', '.join(each or 'undefined' for each in arguments)})"
