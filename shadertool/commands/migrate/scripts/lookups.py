"""Makes the script follow a uniform or an attribute that the port had to rename."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from shadertool.commands.migrate.page import Page
from shadertool.commands.migrate.plan import Plan, Remark
from shadertool.commands.migrate.scripts import editing
from shadertool.commands.migrate.scripts.strings import literals_in
from shadertool.containers.javascript.expression import Expression, calls_in, words_in
from shadertool.containers.javascript.facts import LOOKUPS
from shadertool.containers.javascript.script_tree import (
    STRINGS,
    called_name,
    field,
    key_of,
    parts_of,
    properties_of,
    text_of,
)
from shadertool.source.text import Edit

if TYPE_CHECKING:
    from tree_sitter import Node

_TABLE = re.compile(r"(?i)uniform|attrib|^locations?$")
_OF_THE_DOM = ("getAttribute", "setAttribute")
_SETTER = re.compile(
    r"(?i)uniform|attrib|^textures$|^set(?:Int|Float|Vec|Mat|Texture|Bool)|FromArrays"
)


def plan_lookups(page: Page, names: Mapping[str, str], declared: set[str], plan: Plan) -> None:
    """`names` has the new name for each old one, and `declared` all that the shaders declare."""
    if names:
        _Lookups(page, names, declared, plan).run()


class _Lookups:
    def __init__(
        self, page: Page, names: Mapping[str, str], declared: set[str], plan: Plan
    ) -> None:
        self._page, self._names, self._declared, self._plan = page, names, declared, plan
        self._values = page.values
        self._done: set[Node] = set()
        self._tables: set[str] = set()  # that get their keys from the shader: `table[name] = ...`
        self._own_tables: set[str] = set()  # whose keys the author chose
        self._keyed: set[Node] = set()  # objects in which we have renamed a key

    def run(self) -> None:
        calls = calls_in(self._page.application.scripts, *LOOKUPS)
        calls = [each for each in calls if len(each.arguments) >= 2]
        for call in calls:
            self._lookup(call)
        is_indirect = not calls or not self._page.application.is_all_in_sight
        if is_indirect or any(each.arguments[-1].node.type != "string" for each in calls):
            words = words_in(self._page.scripts, *self._names)
            words = [each for each in words if each.node not in self._done]
            for word in words:
                self._key(word)
            for word in words:
                self._other_mention(word)

    def _rename(self, word: Expression, *edits: Edit) -> None:
        if word.node in self._done or not self._page.is_editable(word.script.file):
            return
        self._done.add(word.node)
        old = next(name for name in self._names if re.search(rf"\b{name}\b", text_of(word.node)))
        edits = edits or (editing.replaced(word.node, self._names[old]),)
        message = f"`{old}` is taken in ES 3.00, so its name is now `{self._names[old]}`"
        self._plan.steps.append(editing.step("name", word, message, edits))

    def _lookup(self, call: Expression) -> None:
        holder = call.script.parent(call.node)
        target = field(holder, "left")
        if field(target, "index") and call.arguments[-1].node.type != "string":
            self._tables.add(_last_name(field(target, "object")))
        elif field(target, "property"):
            self._own_tables.add(_last_name(field(target, "object")))
        elif holder and holder.type == "pair" and (table := call.script.parent(holder)):
            self._own_tables.add(_name_given(call.at(table)))
        for run in self._values.calls.runs(call):
            for literal in literals_in(self._values, run.arguments[-1]):
                for part in parts_of(literal.node):
                    if part.type == "string_fragment" and (edits := list(self._in_path(part))):
                        self._rename(literal.at(part), *edits)

    def _in_path(self, text: Node) -> Iterator[Edit]:
        """Renames the words of a path such as `lights[0].sample`."""
        for word in re.finditer(r"\w+", text_of(text)):
            if word[0] in self._names:
                start = text.start_byte + word.start()
                yield Edit(start, start + len(word[0]), self._names[word[0]])

    def _key(self, word: Expression) -> None:
        """Renames the key in `{ texture: 0 }`, if a helper looks each key of the object up."""
        script, node = word.script, word.node
        key = script.with_quotes(node)
        is_shorthand = node.type == "shorthand_property_identifier"
        entry = key if is_shorthand else script.parent(key)
        table = script.parent(entry)
        is_key = is_shorthand or field(entry, "key") == key
        if table is None or table.type != "object" or not is_key:
            return
        value = field(entry, "value")
        if (value and called_name(value) in LOOKUPS) or not self._holds_values(word.at(table)):
            return
        self._keyed.add(table)
        if is_shorthand:
            old = text_of(node)
            self._rename(word, editing.replaced(node, f"{self._names[old]}: {old}"))
        else:
            self._rename(word)

    def _holds_values(self, table: Expression) -> bool:
        name = _name_given(table)
        if name in self._own_tables - self._tables:
            return False
        call = table.script.call_given(table.node)
        keys = properties_of(table.node).keys()
        is_named = _SETTER.search(called_name(call) if call else name) or name in self._tables
        return bool(is_named) or (len(keys) > 1 and keys <= self._declared)

    def _other_mention(self, word: Expression) -> None:
        script, is_string = word.script, word.node.type == "string_fragment"
        node = script.with_quotes(word.node)
        parent = script.parent(node)
        if parent is None or word.node in self._done:
            return
        owner = field(parent, "object")
        if owner and owner != node:
            if self._is_table(word.at(owner)):
                self._rename(word)
        elif is_string and self._is_name_in(word.at(parent)):
            self._rename(word)
        elif is_string:
            old = text_of(word.node)
            message = f"if this names the shader's `{old}`, it has to be `{self._names[old]}`"
            self._plan.doubts.append(Remark.at(word.span, message))

    def _is_table(self, owner: Expression) -> bool:
        name = _last_name(owner.node)
        if name in self._own_tables - self._tables:
            return False
        if name in self._tables - {"this", ""} or _TABLE.search(name):
            return True
        return any(each.node in self._keyed for each in self._values.of(owner))

    def _is_name_in(self, holder: Expression) -> bool:
        if holder.node.type == "array":
            items = parts_of(holder.node)
            is_all_declared = all(e.type in STRINGS and key_of(e) in self._declared for e in items)
            return is_all_declared and (len(items) > 1 or bool(_TABLE.search(_name_given(holder))))
        call = holder.script.parent(holder.node) if holder.node.type == "arguments" else None
        method = called_name(call) if call else ""
        return bool(_SETTER.search(method)) and method not in _OF_THE_DOM


def _last_name(node: Node | None) -> str:
    """The `c` of `a.b.c`."""
    return text_of(field(node, "property") or node)


def _name_given(value: Expression) -> str:
    parent = value.script.parent(value.node)
    holders = (field(parent, each) for each in ("name", "key", "left"))
    return _last_name(next(filter(None, holders), None)).strip("'\"")
