"""The code of a page that is in no `<script>`: handlers, workers, and pages written as text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from shadertool.extract.markup import attribute_of, body_of, tags_of
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.js import literals
from shadertool.js.expression import JsExpression, calls_in
from shadertool.js.origins import Origins
from shadertool.js.script import Script
from shadertool.js.script_tree import (
    STRINGS,
    called_name,
    field,
    is_sum,
    key_of,
    parts_of,
    text_of,
)
from shadertool.source.excerpt import Excerpt, Segment
from shadertool.source.text import SourceFile

if TYPE_CHECKING:
    from tree_sitter import Node

_USES_WEBGL = re.compile(
    r"""getContext\s*\(\s*\\?["'`](?:experimental-)?webgl|\.get(?:Uniform|Attrib)Location\("""
    r"|\.texImage2D\(|\.\w+(?:ANGLE|OES|WEBGL|EXT)\b"
)
_RUN_THEIR_ARGUMENT = ("eval", "Function", "setTimeout", "setInterval", "setAttribute")
_START_WORKERS = ("Worker", "SharedWorker", "importScripts")


def handlers_in(file: SourceFile, markup: Excerpt | None = None) -> Iterator[Script]:
    """The code in attributes such as `onclick`, and in `javascript:` links."""
    markup = markup or Excerpt.whole(file)
    for tag in tags_of(markup.text):
        for name, value in tag.attributes.items():
            is_link = name == "href" and value.startswith("javascript:")
            if (name.startswith("on") or is_link) and (code := attribute_of(markup, tag, name)):
                start = len("javascript:") if is_link else 0
                yield Script(
                    file, Excerpt([Segment.cut(code, start, len(code.text))]), "javascript"
                )


def written_by(script: Script) -> Iterator[tuple[JsExpression, list[Script]]]:
    """Each text in which the script writes code that uses WebGL, with the scripts in that text."""
    found = (script.node_at(each.start()) for each in _USES_WEBGL.finditer(script.text))
    strings = (script.parent(each) for each in found if each.type == "string_fragment")
    for whole in dict.fromkeys(_whole_text(script, each) for each in strings if each):
        text = Excerpt(_segments(script, whole))
        tags = [each for each in tags_of(text.text) if each.name == "script"]
        bodies = [body_of(text, each) for each in tags if "src" not in each.attributes]
        inner = list(handlers_in(script.file, text))
        if not (tags or inner) and _is_run(JsExpression(script, whole)):
            bodies = [text]
        # Code with a context of its own is read as a module, so that its names stay apart.
        is_apart = "getContext" in text.text
        inner += [Script(script.file, each, "javascript", is_apart) for each in bodies]
        if inner := [each for each in inner if not each.root.has_error]:
            yield JsExpression(script, whole), inner


def _is_run(text: JsExpression) -> bool:
    """Whether the text may be run as code. If not, it is only shown."""
    call = text.script.call_given(text.node)
    is_given = call is not None and called_name(call) in _RUN_THEIR_ARGUMENT
    return is_given or ("getContext" in text_of(text.node) and bool(text.script.words("Blob")))


def _whole_text(script: Script, literal: Node) -> Node:
    node = literal
    while (parent := script.parent(node)) and is_sum(parent):
        node = parent
    return node


def _segments(script: Script, node: Node) -> list[Segment]:
    if is_sum(node):
        return [each for part in parts_of(node) for each in _segments(script, part)]
    parts: list[Segment | Node] = [node]
    if node.type in STRINGS:
        parts = list(literals.pieces_of(script, node, literals.escaping(script.source(node)[0])))
    return [
        each
        if isinstance(each, Segment)
        else Segment(UNKNOWN, script.excerpt, each.start_byte, each.end_byte, None)
        for each in parts
    ]


def worker_addresses(origins: Origins) -> Iterator[tuple[Script, str]]:
    for call in calls_in(origins.application.scripts, *_START_WORKERS):
        for argument in call.arguments:
            yield from _strings_in(origins, argument)


def added_addresses(origins: Origins) -> Iterator[tuple[Script, str]]:
    """The scripts that may be loaded by `element.src = ...`, or by a computed `import()`."""
    scripts = origins.application.scripts
    values = [e for call in calls_in(scripts, "import", "getScript") for e in call.arguments[:1]]
    for assignment in origins.values.members.assignments_to("src"):
        values += map(assignment.at, filter(None, [field(assignment.node, "right")]))
    for call in calls_in(scripts, "setAttribute"):
        if len(call.arguments) == 2 and key_of(call.arguments[0].node) == "src":
            values.append(call.arguments[1])
    for value in values:
        yield from _strings_in(origins, value)


def fetched_addresses(origins: Origins) -> Iterator[tuple[Script, str]]:
    """The files whose text the scripts may download."""
    for call in calls_in(origins.application.scripts, "fetch", "ajax", "get", "open"):
        at = 1 if called_name(call.node) == "open" else 0
        for argument in call.arguments[at : at + 1]:
            yield from _strings_in(origins, argument, suffix=r"\w+")


def _strings_in(
    origins: Origins, address: JsExpression, suffix: str = "m?js"
) -> Iterator[tuple[Script, str]]:
    for each in origins.inputs(address):
        if each.node.type in STRINGS and re.search(rf"\.{suffix}(?:\?.*)?$", key_of(each.node)):
            yield each.script, key_of(each.node)
