"""Whether a page can get to a helper's request for a context at all."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shadertool.js.holders import name_given
from shadertool.js.script import Script
from shadertool.js.script_tree import field, key_of
from shadertool.migration.page import Page

if TYPE_CHECKING:
    from tree_sitter import Node


def is_idle_helper(page: Page, script: Script) -> bool:
    """True if nothing outside the script names a function that leads to its `getContext`."""
    others = [each.text for each in page.files if each.path != script.file.path]
    waiting, seen = list(script.calls("getContext")), set[str]()
    for node in waiting:
        function = page.application.scopes(script).function_around(node)
        name = _name_of(script, function) if function else ""
        if not name or any(name in text for text in others):
            return False
        if name not in seen:
            seen.add(name)
            waiting += [each for each in script.words(name) if not _only_names(script, each)]
    return True


def _name_of(script: Script, function: Node) -> str:
    return key_of(field(function, "name")) or name_given(function, script.parent(function))


def _only_names(script: Script, word: Node) -> bool:
    """Whether the word only declares the function, or exports it under the same name."""
    parent = script.parent(word)
    if word.type == "shorthand_property_identifier" or word == field(parent, "name"):
        return True
    return key_of(field(parent, "key")) == key_of(word)
