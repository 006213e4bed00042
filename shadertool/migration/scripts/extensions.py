"""The extensions that WebGL 2 absorbed or replaced: their requests, guards and types."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from shadertool.js.expression import JsExpression, words_in
from shadertool.js.script import Script
from shadertool.js.script_tree import (
    MEMBERS,
    TRANSPARENT,
    called_name,
    encloses,
    field,
    operator_of,
    parts_of,
    text_of,
)
from shadertool.migration import editing
from shadertool.migration.evidence import Draft
from shadertool.migration.plan import Evidence
from shadertool.migration.scripts.guards import SettledTests, is_tested
from shadertool.migration.scripts.holders import FIELDS, Holder, holder_of
from shadertool.migration.scripts.members import ExtensionMembers
from shadertool.migration.scripts.receivers import Receivers
from shadertool.migration.scripts.registry import CONTEXT_CLASS, EXTENSIONS
from shadertool.migration.scripts.requests import SEARCHES, ExtensionMention, ExtensionRequests
from shadertool.migration.scripts.successors import Successors
from shadertool.migration.scripts.texture_uses import TextureUses

if TYPE_CHECKING:
    from tree_sitter import Node

_IS_FOUND = {">=0": True, ">-1": True, "!=-1": True, "!==-1": True}
_IS_FOUND |= {"<0": False, "==-1": False, "===-1": False}
_SAYS_IT_IS_THERE = re.compile(r"!!|Boolean\(|true$|false$|.*!==?\s*(?:null|undefined)$")


class _Request(NamedTuple):
    extension: str
    call: JsExpression
    evidence: Evidence


def plan_extensions(draft: Draft, uses: TextureUses, scripts: list[Script]) -> None:
    """Edits the uses of extensions in `scripts`, which know only WebGL 1."""
    _Extensions(draft, uses, scripts).run()


class _Extensions:
    def __init__(self, draft: Draft, uses: TextureUses, scripts: list[Script]) -> None:
        self._draft, self._scripts = draft, scripts
        self._receivers, self._asked = Receivers(draft), ExtensionRequests(draft, scripts)
        self._successors = Successors(draft, uses)
        self._members = ExtensionMembers(draft, self._receivers, self._successors, uses)
        self._guards = {script: SettledTests(script) for script in draft.page.application.scripts}
        self._assumed: list[tuple[JsExpression, _Request]] = []
        self._requests: list[_Request] = []
        self._listed: dict[JsExpression, dict[Node, _Request]] = {}  # what goes from each list
        # Where a helper does more for one extension than for the rest.
        self._wrappers = {name: word for name, word in self._asked.mentions if _is_compared(word)}

    def run(self) -> None:
        draft = self._draft
        self._members.plan(self._scripts)
        mentions = sorted(self._asked.mentions, key=lambda each: each.word.node.start_byte)
        unexplained = [e for e in mentions if not (draft.is_replaced(e.word) or self._mention(e))]
        self._asked.doubt_the_rest(unexplained)
        for request in self._requests:
            self._remove(request)
        for holder, gone in self._listed.items():
            edits = editing.without_items(holder.script, holder.node, list(gone))
            names = ", ".join(dict.fromkeys(each.extension for each in gone.values()))
            draft.edit(
                "extension", holder, _absorbed(names), edits, next(iter(gone.values())).evidence
            )
        for test, (name, _, evidence) in self._assumed:
            message = f"drop the test for {name}, which WebGL 2 has built in"
            if test.script.parent(test.node).type == "expression_statement":  # type: ignore[union-attr]
                message = _absorbed(name)
            draft.edit(
                "extension", test, message, self._guards[test.script].edits(test.node), evidence
            )

    def _assume(self, test: JsExpression, request: _Request, answer: bool = True) -> None:
        self._guards[test.script].assume(test.node, answer)
        self._assumed.append((test, request))

    def _mention(self, mention: ExtensionMention) -> bool:
        """Sees to one place that spells the name. False for a string that has no evidence."""
        name, word = mention
        node = word.script.with_quotes(word.node)
        parent = word.script.parent(node) or node
        if word.node.type == "type_identifier":
            self._type(name, word)
        elif parent.type in MEMBERS:
            self._entry(name, word, word.at(parent))
        elif _is_compared(word):
            if self._successors.of(name) and self._is_asked_name(word):
                self._successors.ask(name, word, "traced")
        elif (evidence := self._asked.evidence(mention)) is None:
            return word.node.type != "string_fragment"
        elif self._successors.of(name):
            self._successors.ask(name, word, evidence, self._members.moved)
        elif self._goes_to_a_wrapper(name, word) and parent.type != "array":
            pass
        elif not self._use(_Request(name, word.at(node), evidence)):
            message = f"WebGL 2 has {name} built in, and gives null when asked; stop asking for it"
            self._draft.doubt(word, message)
        return True

    def _type(self, name: str, word: JsExpression) -> None:
        """TypeScript's type for the extension follows the value that now stands for it."""
        stand_in = CONTEXT_CLASS if EXTENSIONS[name].members else "boolean"
        new = " | ".join(self._successors.of(name)) or stand_in
        self._draft.replace("extension", word, f"write the type {new} for {name}", new, "traced")

    def _entry(self, name: str, word: JsExpression, entry: JsExpression) -> None:
        """Edits `table.OES_...`, where the table has a key for each name that is asked for."""
        if not any(self._draft.calls_behind(entry, "getExtension")) or self._is_own_key(name):
            return
        if self._successors.of(name):
            successor = self._successors.only(name)
            message = f"ask for {successor} in place of {name}"
            self._draft.replace("extension", word, message, successor, "traced")
        elif is_tested(entry.script, entry.node):
            self._assume(entry, _Request(name, entry, "traced"))
        elif entry not in self._members.moved:
            self._stand_in(_Request(name, entry, "traced"), is_only_tested=False)

    def _is_own_key(self, name: str) -> bool:
        """Whether the script spells the key where it fills the table."""
        for script, word, _ in words_in(self._scripts, name):
            parent = script.parent(word)
            is_key = field(parent, "key") == word
            is_assigned = parent and field(script.parent(parent), "left") == parent
            if word.type == "property_identifier" and (is_key or is_assigned):
                return True
        return False

    def _is_asked_name(self, word: JsExpression) -> bool:
        """Whether what it is compared with also goes to `getExtension`."""
        test = word.script.grandparent(word.node) or word.node
        if test.type == "switch_case":
            test = word.script.grandparent(test) or test
        calls = [each for each in self._draft.webgl_calls("getExtension") if each.arguments]
        same = self._draft.origins.properties.may_be_the_same
        return any(same(word.at(e), call.arguments[0]) for e in parts_of(test) for call in calls)

    def _goes_to_a_wrapper(self, name: str, word: JsExpression) -> bool:
        """Whether the name goes to a helper that tests for it. Then only the helper is edited."""
        test = self._wrappers.get(name)
        if test is None:
            return False
        function = self._draft.values.application.scopes(test.script).function_around(test.node)
        return not (function and word.script is test.script and encloses(function, word.node))

    def _use(self, use: _Request, may_follow: bool = True) -> bool:
        """Sees to one use of the name. False if it is of a kind that we do not know."""
        string = use.call
        script, parent = string.script, string.script.parent(string.node)
        if parent is None:
            return False
        if parent.type == "array":
            self._unlist(string, use)
            return True
        if parent.type == "variable_declarator" and may_follow:
            holder = holder_of(self._draft, string)
            done = [self._use(use._replace(call=e), False) for e in holder.reads] if holder else []
            if holder and all(done) and not holder.is_public:
                self._drop(holder, use)
            return any(done)
        if (node := script.call_given(string.node)) is None:
            return False
        call = string.at(node)
        if called_name(node) == "indexOf":
            return self._search(use._replace(call=call))
        if called_name(node) in SEARCHES and not self._draft.own_functions(call):
            self._assume(call, use)
        elif self._only_asks(call):
            self._requests.append(use._replace(call=_whole_value(call)))
        else:
            return False
        return True

    def _only_asks(self, call: JsExpression) -> bool:
        """Whether the call can go. A helper must take nothing else, and give what it got."""
        draft = self._draft
        if not draft.own_functions(call):
            return len(call.arguments) <= 2
        is_plain = all(e.node.type == "string" or draft.is_context(e) for e in call.arguments)
        return is_plain and all(
            called_name(each.node) == "getExtension"
            or each.node.type == "object"
            or _SAYS_IT_IS_THERE.match(text_of(each.node))
            for each in draft.origins.of(call)
        )

    def _search(self, request: _Request) -> bool:
        """Answers a test like `supported.indexOf(name) >= 0`. False if it is none."""
        call = request.call
        test = call.script.parent(call.node)
        if test is None:
            return False
        answer = _IS_FOUND.get(operator_of(test) + text_of(field(test, "right")).replace(" ", ""))
        answer = True if operator_of(test) == "~" else answer
        if answer is not None:
            self._assume(call.at(test), request, answer)
        return answer is not None

    def _remove(self, request: _Request) -> None:
        call, moved = request.call, self._members.moved
        if is_tested(call.script, call.node):
            self._assume(call, request)
            return
        holder = holder_of(self._draft, call)
        if holder is None or not holder.holds_only({each.call for each in self._requests}):
            self._stand_in(request, is_only_tested=False)
            return
        tests = holder.sure_tests()
        for test in tests:
            self._assume(test, request)
        if holder.is_only_tested(moved) and all(e in moved or e in tests for e in holder.reads):
            self._drop(holder, request)
        else:
            self._stand_in(request, holder.is_only_tested(moved))

    def _drop(self, holder: Holder, request: _Request) -> None:
        for write in holder.assignments:
            self._assume(write, request)
        for each in holder.declarators:
            if each.node.type in FIELDS:
                edit = editing.without_field(each.script, each.node)
                self._draft.edit(
                    "extension", each, _absorbed(request.extension), [edit], request.evidence
                )
            else:
                self._unlist(each, request)

    def _unlist(self, item: JsExpression, request: _Request) -> None:
        """Notes an item that goes from an array or declaration. Those of one list go together."""
        holder = JsExpression(item.script, item.script.parent(item.node) or item.node)
        self._listed.setdefault(holder, {})[item.node] = request

    def _stand_in(self, request: _Request, is_only_tested: bool) -> None:
        """Puts the context, or `true`, in the place of a request whose value is still used."""
        name, call, evidence = request
        is_typed = call.script.dialect != "javascript"
        is_flag = not EXTENSIONS[name].members or (is_only_tested and not is_typed)
        is_flag |= not any(self._draft.calls_behind(call, "getExtension")) and bool(
            self._draft.own_functions(call)
        )
        value = "true" if is_flag else self._receivers.at(call, call)
        if value is None:
            message = f"WebGL 2 has {name} built in; use the context itself in its place"
            self._draft.obstacle(call, message)
        else:
            self._draft.replace("extension", call, _absorbed(name), value, evidence)


def _is_compared(word: JsExpression) -> bool:
    test = word.script.grandparent(word.node)
    is_test = test is not None and (
        test.type == "switch_case" or operator_of(test) in ("==", "===")
    )
    return is_test and word.node.type == "string_fragment"


def _absorbed(name: str) -> str:
    return f"stop asking for {name}, which WebGL 2 has built in"


def _whole_value(call: JsExpression) -> JsExpression:
    """The call with the casts around it, and the vendors' names that are tried beside it."""
    node = call.node
    while parent := call.script.parent(node):
        is_chain = operator_of(parent) in ("||", "??") and all(map(_is_request, parts_of(parent)))
        is_condition = field(call.script.parent(parent), "condition") == parent
        if is_condition or not (is_chain or parent.type in TRANSPARENT):
            break
        node = parent
    return call.at(node)


def _is_request(node: Node) -> bool:
    if node.type in TRANSPARENT or operator_of(node) in ("||", "??"):
        return all(map(_is_request, parts_of(node)))
    return node.type == "null" or called_name(node) == "getExtension"
