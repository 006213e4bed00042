"""The extensions that WebGL 2 absorbed or replaced: their requests, guards, calls and constants."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from shadertool.commands.migrate.plan import Plan, Remark
from shadertool.commands.migrate.scripts import editing, holders
from shadertool.commands.migrate.scripts.guards import Guards, is_tested
from shadertool.commands.migrate.scripts.members import Members
from shadertool.commands.migrate.scripts.receivers import Receivers, draws_into_textures
from shadertool.commands.migrate.scripts.registry import (
    COLOR_BUFFER_FLOAT,
    EXTENSIONS,
    VENDOR_PREFIXES,
)
from shadertool.containers.javascript.expression import Expression, words_in
from shadertool.containers.javascript.script import Script
from shadertool.containers.javascript.script_tree import (
    MEMBERS,
    TRANSPARENT,
    arguments_of,
    called_name,
    encloses,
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

_ASKS_FOR_EXTENSIONS = re.compile(r"(?i:extension)|(?:^e|E)xt(?![a-z])")
_COMPUTED = (
    "this computes the name of an extension that WebGL 2 lacks;"
    f" to draw into float textures, ask for {COLOR_BUFFER_FLOAT}"
)
_IS_FOUND = {">=0": True, ">-1": True, "!=-1": True, "!==-1": True}
_IS_FOUND |= {"<0": False, "==-1": False, "===-1": False}


class _Request(NamedTuple):
    extension: str
    call: Expression


def names_in(script: Script) -> Iterator[tuple[str, Node]]:
    """Each place where the script spells the name of one of these extensions."""
    for name in EXTENSIONS:
        if name in script.text:
            for prefix in VENDOR_PREFIXES:
                for word in script.words(prefix + name):
                    yield name, word


def plan_extensions(values: Values, scripts: list[Script], plan: Plan) -> None:
    _Extensions(values, scripts, plan).run()


class _Extensions:
    def __init__(self, values: Values, scripts: list[Script], plan: Plan) -> None:
        self._values, self._scripts, self._plan = values, scripts, plan
        self._receivers = Receivers(values)
        self._members = Members(values, self._receivers, scripts)
        self._guards = {script: Guards(script) for script in values.application.scripts}
        self._assumed: list[tuple[Expression, str]] = []
        self._wrappers: dict[str, Expression] = {}  # where a helper does more for an extension
        self._requests: list[_Request] = []
        self._listed: dict[Expression, dict[Node, str]] = {}  # what goes from each list, and why
        self._draws_into_textures = draws_into_textures(values)

    def run(self) -> None:
        self._plan.steps += self._members.steps
        mentions = [(n, Expression(s, word)) for s in self._scripts for n, word in names_in(s)]
        self._wrappers = {name: word for name, word in mentions if _is_compared(word)}
        for name, word in mentions:
            self._mention(name, word)
        for stem in words_in(self._scripts, "OES_texture_"):
            self._plan.doubts.append(Remark.at(stem.span, _COMPUTED))
        for request in self._requests:
            self._remove(request)
        for holder, gone in self._listed.items():
            edits = editing.without_items(holder.script, holder.node, list(gone))
            self._add(holder, _absorbed(", ".join(dict.fromkeys(gone.values()))), edits)
        for test, name in self._assumed:
            message = f"drop the test for {name}, which WebGL 2 has built in"
            self._add(test, message, self._guards[test.script].edits(test.node))

    def _add(self, place: Expression, message: str, edits: list[Edit]) -> None:
        self._plan.steps.append(editing.step("extension", place, message, edits))

    def _assume(self, test: Expression, name: str, answer: bool = True) -> None:
        self._guards[test.script].assume(test.node, answer)
        self._assumed.append((test, name))

    def _successor(self, name: str) -> str:
        if EXTENSIONS[name].has_formats and not self._draws_into_textures:
            return ""
        return EXTENSIONS[name].successor

    def _mention(self, name: str, word: Expression) -> None:
        script, is_string = word.script, word.node.type == "string_fragment"
        if not is_string and word.node.type != "property_identifier":
            return  # a variable that is named for it
        node = script.with_quotes(word.node)
        parent = script.parent(node) or node
        if successor := self._successor(name):
            if is_string or self._is_kept_by_name(name):
                self._succeed(word, name, successor)
        elif parent.type in MEMBERS:
            if self._is_kept_by_name(name) and is_tested(script, parent):
                self._assume(word.at(parent), name)
        elif self._goes_to_a_wrapper(name, word) and parent.type != "array":
            return
        elif is_string and not self._use(name, word.at(node)):
            message = f"WebGL 2 has {name} built in, and gives null when asked; stop asking for it"
            self._plan.doubts.append(Remark.at(word.span, message))

    def _goes_to_a_wrapper(self, name: str, word: Expression) -> bool:
        """Whether the name goes to a helper that tests for it. Then only the helper is edited."""
        test = self._wrappers.get(name)
        if test is None:
            return False
        function = self._values.application.scopes(test.script).function_around(test.node)
        is_inside = function and word.script is test.script and encloses(function, word.node)
        return _is_compared(word) or not is_inside

    def _is_kept_by_name(self, name: str) -> bool:
        """Whether a table gets its keys from the names that are asked for: `table[name] = ...`."""
        for script, word, _ in words_in(self._scripts, name):
            parent = script.parent(word)
            is_key = field(parent, "key") == word
            is_assigned = parent and field(script.parent(parent), "left") == parent
            if word.type == "property_identifier" and (is_key or is_assigned):
                return False
        return True

    def _succeed(self, word: Expression, name: str, successor: str) -> None:
        purpose = ", to draw into float textures" if successor == COLOR_BUFFER_FLOAT else ""
        message = f"ask for {successor} in place of {name}{purpose}"
        edits = [editing.replaced(word.node, successor), *self._without_repeat(word, successor)]
        # What the page tells its visitor when the extension is missing.
        for found in re.finditer(rf"(?<= ){name}\b|\b{name}(?= )", word.script.text):
            if word.script.node_at(found.start()).type == "string_fragment":
                edits.append(Edit(*found.span(), successor))
        self._add(word, message, edits)

    def _without_repeat(self, word: Expression, successor: str) -> list[Edit]:
        """Drops the second of `getExtension(a) || getExtension(b)`, if both have this successor."""
        above = list(islice(word.script.above(word.node), 4))
        left = field(above[-1], "left")
        if left is None or left == above[-2] or operator_of(above[-1]) != "||":
            return []
        earlier = [key_of(each) for each in arguments_of(left)]
        is_repeat = len(earlier) == 1 and earlier[0] in EXTENSIONS
        if not is_repeat or called_name(above[-2]) != "getExtension":
            return []
        return editing.only(left, above[-1]) if self._successor(earlier[0]) == successor else []

    def _use(self, name: str, string: Expression, may_follow: bool = True) -> bool:
        """Sees to one use of the name. False if it is of a kind that we do not know."""
        script, parent = string.script, string.script.parent(string.node)
        if parent is None:
            return False
        if parent.type == "array":
            self._unlist(string, name)
            return True
        if parent.type == "variable_declarator" and may_follow:
            holder = holders.holder_of(self._values, string)
            uses = [self._use(name, each, False) for each in holder.reads] if holder else []
            return any(uses)
        call = script.call_given(string.node)
        if call is None:
            return False
        if called_name(call) in ("includes", "has"):
            self._assume(string.at(call), name)
        elif called_name(call) == "indexOf":
            return self._search(name, string.at(call))
        elif _ASKS_FOR_EXTENSIONS.search(called_name(call)) or self._asks_inside(string.at(call)):
            self._requests.append(_Request(name, _whole_value(string.at(call))))
        else:
            return False
        return True

    def _asks_inside(self, call: Expression) -> bool:
        """Whether it calls a helper of the page that calls `getExtension`."""
        callee = field(call.node, "function")
        function = self._values.only(call.at(callee)) if callee else None
        return bool(function and function.script.words("getExtension", function.node))

    def _search(self, name: str, call: Expression) -> bool:
        """Answers a test like `supported.indexOf(name) >= 0`. False if it is none."""
        test = call.script.parent(call.node)
        if test is None:
            return False
        answer = _IS_FOUND.get(operator_of(test) + text_of(field(test, "right")).replace(" ", ""))
        answer = True if operator_of(test) == "~" else answer
        if answer is not None:
            self._assume(call.at(test), name, answer)
        return answer is not None

    def _remove(self, request: _Request) -> None:
        name, call = request
        if is_tested(call.script, call.node):
            self._assume(call, name)
            return
        holder = holders.holder_of(self._values, call)
        requests = {each.call for each in self._requests}
        if holder and holder.can_go(requests, self._members.moved):
            for read in holder.reads:
                if read not in self._members.moved:
                    self._assume(read, name)
            for write in holder.assignments:
                self._assume(write, name)
            for each in holder.declarators:
                self._unlist(each, name)
            return
        self._stand_in(request)

    def _unlist(self, item: Expression, name: str) -> None:
        """Notes an item that goes from an array or declaration. Those of one list go together."""
        holder = Expression(item.script, item.script.parent(item.node) or item.node)
        self._listed.setdefault(holder, {})[item.node] = name

    def _stand_in(self, request: _Request) -> None:
        """Puts the context in the place of a request whose value goes where we do not follow."""
        name, call = request
        value = self._receivers.at(call, call) if EXTENSIONS[name].members else "true"
        if value is None:
            message = f"WebGL 2 has {name} built in; use the context itself in its place"
            self._plan.obstacles.append(Remark.at(call.span, message))
        else:
            self._add(call, _absorbed(name), [editing.replaced(call.node, value)])


def _is_compared(word: Expression) -> bool:
    test = word.script.grandparent(word.node)
    return test is not None and (test.type == "switch_case" or operator_of(test) in ("==", "==="))


def _absorbed(name: str) -> str:
    return f"stop asking for {name}, which WebGL 2 has built in"


def _whole_value(call: Expression) -> Expression:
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
