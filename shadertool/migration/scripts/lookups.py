"""Makes the script follow a uniform or an attribute that the port had to rename.

A name is followed from the lookups back to the strings and keys that spell it. A table that gets
its keys from such names has them too, and so does whatever is used as a key of that table.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from shadertool.formats.suffixes import format_of, suffix_of
from shadertool.js.expression import JsExpression, words_in
from shadertool.js.facts import LOOKUPS
from shadertool.js.origins import is_made
from shadertool.js.script_tree import (
    STRINGS,
    called_name,
    field,
    key_of,
    parts_of,
    text_of,
)
from shadertool.js.shader_names import LISTS_OF_NAMES, NAMING_CALL, takes_names
from shadertool.migration import editing
from shadertool.migration.evidence import Draft, evidence_of
from shadertool.migration.plan import Evidence, Remark
from shadertool.migration.uses import finds_an_element, other_reads
from shadertool.source.text import Edit

_ASKS_THE_PROGRAM = ("getActiveUniform", "getActiveAttrib")
_MOST_ROUNDS = 4


def plan_lookups(draft: Draft, names: Mapping[str, str]) -> None:
    """`names` has the new name for each old one."""
    if names:
        _Lookups(draft, names).run()


class _Lookups:
    def __init__(self, draft: Draft, names: Mapping[str, str]) -> None:
        self._draft, self._names, self._origins = draft, names, draft.origins
        self._done: set[JsExpression] = set()
        self._parts: set[JsExpression] = set()  # of the values that are names in a shader
        self._tables: set[JsExpression] = set()  # objects whose keys are such names
        programs = draft.page.run.programs if draft.page.run else []
        looked_up = " ".join(each.name for program in programs for each in program.lookups)
        self._seen = set(re.findall(r"\w+", looked_up))

    def run(self) -> None:
        calls = self._draft.webgl_calls(*LOOKUPS)
        arguments = [call.arguments[-1] for call in calls if len(call.arguments) >= 2]
        for argument in arguments:
            self._add_name(argument)
        own = set(self._parts)
        for name in (each for each in own if key_of(each.node) in self._names):
            for read in filter(finds_an_element, other_reads(self._origins, name, arguments)):
                old = key_of(name.node)
                message = f"`{old}` is now `{self._names[old]}`; give this element the new name"
                self._draft.doubt_at(Remark.at(read.span, message))
        self._add_what_libraries_get()
        self._spread()
        for part in self._parts:
            self._rename_part(part)
        words = words_in(self._draft.page.scripts, *self._names)
        for word in words:
            self._rename_key(word)
        strings = [e for e in words if e.node.type == "string_fragment" and e not in self._done]
        self._see_to_the_rest(strings, [each for each in own if self._is_lost(each)])

    def _add_name(self, name: JsExpression) -> None:
        for part in self._origins.text_parts(name):
            self._parts.add(part)
            if table := _table_of(part):
                self._tables.add(table)

    def _add_what_libraries_get(self) -> None:
        """A library that we do not read looks up what it is given under these names."""
        draft = self._draft
        for script in draft.page.scripts:
            for name in set(NAMING_CALL.findall(script.text)) - LOOKUPS.keys():
                for call in (JsExpression(script, each) for each in script.calls(name)):
                    if not draft.own_functions(call) and self._takes_names(call):
                        self._add_given(call.arguments)
        for word in words_in(draft.page.scripts, *LISTS_OF_NAMES):
            parent = word.script.parent(word.node) or word.node
            if field(parent, "property") == word.node:
                self._tables.update(e for e in self._origins.of(word.at(parent)) if not is_made(e))
                assignment = word.script.parent(parent)
                owner = field(parent, "object")
                if (
                    field(assignment, "left") == parent
                    and owner
                    and not draft.is_own(word.at(owner))
                ):
                    self._tables.update(self._origins.of(word.at(assignment or parent)))
            elif word.node.type.startswith("shorthand") or field(parent, "key") == word.node:
                entry = word.at(field(parent, "value") or word.node)
                table = word.script.parent(parent) if parent.type == "pair" else parent
                if table and self._goes_to_a_library(word.at(table)):
                    self._tables.update(self._origins.of(entry))

    def _add_given(self, arguments: list[JsExpression]) -> None:
        for each in self._origins.of_any(arguments):
            if each.node.type in STRINGS:
                self._parts.add(each)
            elif each.node.type == "object":
                self._tables.add(each)

    def _takes_names(self, call: JsExpression) -> bool:
        values = self._origins.of_any(call.arguments[1:])
        is_geometry = any(called_name(each.node).endswith("BufferAttribute") for each in values)
        return is_geometry or takes_names(call.node)

    def _goes_to_a_library(self, options: JsExpression) -> bool:
        holders = self._origins.holders_of(options)
        calls = (each.at(call) for each in holders if (call := each.script.call_given(each.node)))
        is_foreign = any(not all(map(is_made, self._origins.of(each))) for each in calls)
        return is_foreign or {"vertexShader", "fragmentShader"} <= set(
            re.findall(r"\w+", text_of(options.node))
        )

    def _spread(self) -> None:
        """`table[name]` makes a table of what has names for keys, and a name of a table's key."""
        for _ in range(_MOST_ROUNDS):
            count = len(self._parts) + len(self._tables)
            for owner, index in self._origins.properties.subscripts:
                if self._is_table(owner):
                    self._add_name(index)
                elif any(map(self._is_name, self._origins.text_parts(index))):
                    self._tables.update(self._origins.of(owner))
            if count == len(self._parts) + len(self._tables):
                return

    def _is_name(self, part: JsExpression) -> bool:
        if part.node.type == "number" or (
            part.node.type in STRINGS and not key_of(part.node).isidentifier()
        ):
            return False  # such as the brackets and the index of `lights[0]`
        return part in self._parts or self._is_from_the_program(part)

    def _is_from_the_program(self, part: JsExpression) -> bool:
        owner = field(part.node, "object")
        found = self._origins.of(part.at(owner)) if owner else []
        return any(called_name(each.node) in _ASKS_THE_PROGRAM for each in found)

    def _is_table(self, owner: JsExpression) -> bool:
        return self._origins.properties.overlap(self._origins.of(owner), self._tables)

    def _evidence(self, old: str) -> Evidence | None:
        return evidence_of(seen=old in self._seen, traced=True)

    def _rename(self, word: JsExpression, old: str, edits: list[Edit]) -> None:
        if word not in self._done:
            self._done.add(word)
            message = f"`{old}` is taken in ES 3.00, so its name is now `{self._names[old]}`"
            self._draft.edit("name", word, message, edits, self._evidence(old))

    def _rename_part(self, part: JsExpression) -> None:
        """Renames the words of a path such as `lights[0].sample`."""
        if part.node.type not in STRINGS:
            return
        for text in (each for each in parts_of(part.node) if each.type == "string_fragment"):
            words = [each for each in re.finditer(r"\w+", text_of(text)) if each[0] in self._names]
            edits = [
                Edit(text.start_byte + e.start(), text.start_byte + e.end(), self._names[e[0]])
                for e in words
            ]
            if words:
                self._rename(JsExpression(part.script, text), words[0][0], edits)

    def _rename_key(self, word: JsExpression) -> None:
        """Renames `table.texture`, and the key in `{ texture: 0 }`."""
        script, old = word.script, text_of(word.node)
        key = script.with_quotes(word.node)
        parent = script.parent(key) or key
        new = self._names[old]
        if word.node.type.startswith("shorthand"):
            owner, new = parent, f"{new}: {old}"
        elif field(parent, "key") == key:
            owner = script.parent(parent) or parent
        elif (found := field(parent, "object")) and found != key and word.node.type != "identifier":
            owner = found
        else:
            return
        if owner.type == "object_pattern":
            owner = field(script.parent(owner), "value") or owner
        if self._is_table(word.at(owner)):
            self._rename(word, old, [editing.replaced(word.node, new)])

    def _is_lost(self, part: JsExpression) -> bool:
        """Whether a name comes from somewhere that we can neither edit nor trust to follow."""
        is_number = part.node.type in ("binary_expression", "update_expression")
        is_parsed = any(
            called_name(e.node) in ("match", "exec", "matchAll") for e in self._origins.inputs(part)
        )
        return not (is_made(part) or is_number or is_parsed or self._is_from_the_program(part))

    def _see_to_the_rest(self, strings: list[JsExpression], lost: list[JsExpression]) -> None:
        """`strings` spell an old name, and were not traced to a lookup."""
        traced = {text_of(each.node) for each in self._done}
        for old, new in self._names.items() if lost else ():
            alike = [each for each in strings if text_of(each.node) == old]
            elsewhere = list(self._files_that_spell(old))
            if old in self._seen - traced and len(alike) == 1 and not elsewhere:
                # The run saw the name arrive, and the page spells it in one place.
                self._rename(alike[0], old, [editing.replaced(alike[0].node, new)])
            elif alike or elsewhere:
                place = elsewhere[0] if elsewhere else alike[0].script.file.path
                for part in lost:
                    message = f"if the name here can be the `{old}` in {place}, make that `{new}`"
                    self._draft.doubt(part, message)

    def _files_that_spell(self, name: str) -> Iterator[str]:
        """The markup and the data that have the name as a value."""
        for file in self._draft.page.files:
            if format_of(file.path) == "html":
                if re.search(rf"""<[^<>]*\s(?!on)[\w-]+=["']?{name}["'\s>]|>{name}<""", file.text):
                    yield file.path
            elif suffix_of(file.path) == "json" and f'"{name}"' in file.text:
                yield file.path


def _table_of(part: JsExpression) -> JsExpression | None:
    """The object of which this is a key."""
    parent = part.script.parent(part.node)
    if parent and field(parent, "key") == part.node:
        parent = part.script.parent(parent)
    elif not part.node.type.startswith("shorthand"):
        return None
    return JsExpression(part.script, parent) if parent else None
