"""For `Origins`: all that a function may be called with, and all that it may return."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from shadertool.js.expression import JsExpression, words_in
from shadertool.js.holders import NAMING, name_given
from shadertool.js.origin_search import OriginSearch
from shadertool.js.properties import Properties
from shadertool.js.script_tree import (
    CLASSES,
    FUNCTIONS,
    TRANSPARENT,
    arguments_of,
    called_name,
    callee_of,
    encloses,
    field,
    key_of,
    operator_of,
    parts_of,
    text_of,
)

if TYPE_CHECKING:
    from tree_sitter import Node

Arguments = list[list[JsExpression]]  # of one call: for each parameter, what it may be given
_GIVE_EACH_ELEMENT = ("forEach", "map", "flatMap", "filter", "some", "every", "find", "findIndex")


class Callers:
    """Finds the calls of a function, also through the variables that hold it."""

    def __init__(self, origins: OriginSearch, properties: Properties) -> None:
        self._origins, self._application = origins, origins.application
        self._properties = properties
        self._calls: dict[JsExpression, list[Arguments | None]] = {}

    def arguments_for(self, name: JsExpression, site: Node) -> list[JsExpression] | None:
        """What a parameter may be given. `site` is among them if a caller is out of sight."""
        function = name.script.parent(site)
        if function is None or function.type not in FUNCTIONS:
            return None
        parameters = _parameters(function)
        at = next(at for at, each in enumerate(parameters) if encloses(each, name.node))
        calls = self._calls_of(name.at(function))
        found = [value for each in calls if each for given in each[at : at + 1] for value in given]
        return found if calls and None not in calls else [*found, name.at(site)]

    def is_never_called(self, function: JsExpression) -> bool:
        return not self._calls_of(function)

    def resolved_by(self, executor: JsExpression) -> list[JsExpression]:
        """The values of `new Promise((resolve) => ... resolve(value))`."""
        names = _parameters(executor.node)[:1]
        words = (e for name in names for e in executor.script.words(text_of(name), executor.node))
        calls = filter(None, map(executor.script.call_of, words))
        return [value for each in calls for value in executor.at(each).arguments[:1]]

    def _calls_of(self, function: JsExpression) -> list[Arguments | None]:
        """The arguments of each call of the function. None stands for a call out of sight."""
        if function not in self._calls:
            found = self._calls[function] = []
            for holder in self.holders(function):
                found.extend(self._calls_through(holder))
        return self._calls[function]

    def holders(self, function: JsExpression) -> Iterator[JsExpression]:
        """The expressions whose value may be the function, or any other literal."""
        if text_of(field(function.node, "name")) == "constructor":
            function = function.at(
                next(
                    e
                    for e in function.script.above(function.node)
                    if e.type in CLASSES or e.type == "object"
                )
            )
        start = function._replace(frame=None)
        holders, names = [start], set[str]()
        for holder in holders:
            if (whole := _with_wrappers(holder)) != holder:
                holders.append(whole)
            yield holder
            for name in sorted(set(self._names_for(holder)) - names):
                names.add(name)
                reads = (each for each in self.reads(name) if each not in holders)
                holders += [each for each in reads if start in self._origins.on_the_way(each)]
            if function.node.type in CLASSES:
                holders += _super_calls(holder)

    def _names_for(self, holder: JsExpression) -> Iterator[str]:
        """The variables, properties and parameters that it is stored in."""
        script, node, _ = holder
        parent = script.parent(node)
        if node.type in (*FUNCTIONS, *CLASSES):
            yield key_of(field(node, "name"))
        if parent and parent.type in NAMING:
            yield name_given(node, parent)
        elif node.type == "shorthand_property_identifier":
            yield text_of(node)
        elif parent and parent.type == "export_statement":
            yield from self._imported_names()
        elif call := script.call_given(node):
            at = arguments_of(call).index(node)
            for callee in self._functions_called(holder.at(call)):
                yield from map(_name_of, _parameters(callee.node)[at : at + 1])

    def _imported_names(self) -> Iterator[str]:
        for script in self._application.scripts:
            for statement in parts_of(script.root):
                if statement.type == "import_statement":
                    for part in parts_of(parts_of(statement)[0]):
                        yield text_of(part) if part.type == "identifier" else ""
                        yield from (text_of(field(each, "alias")) for each in parts_of(part))

    def _functions_called(self, call: JsExpression) -> list[JsExpression]:
        found = []
        for each in self._origins.of(call.at(callee_of(call.node) or call.node)):
            members = parts_of(field(each.node, "body")) if each.node.type in CLASSES else []
            found += [each.at(e) for e in members if text_of(field(e, "name")) == "constructor"]
            found += [each] if each.node.type in FUNCTIONS else []
        return found

    def reads(self, name: str) -> Iterator[JsExpression]:
        """Each place that reads a variable or a property of this name."""
        for word in words_in(self._application.scripts, name):
            parent = word.script.parent(word.node)
            read = parent if parent and field(parent, "property") == word.node else word.node
            holder = word.script.parent(read)
            is_target = read in (field(holder, "name"), field(holder, "key")) or (
                holder is not None
                and holder.type == "assignment_expression"
                and read == field(holder, "left")
            )
            if (
                read.type in ("identifier", "shorthand_property_identifier", "member_expression")
                and not is_target
            ):
                yield word.at(read)

    def _calls_through(self, holder: JsExpression) -> Iterator[Arguments | None]:
        script, node, _ = holder
        parent, properties = script.parent(node), self._properties
        if parent is None:
            return
        if callee_of(parent) == node:
            yield self._given(holder.at(parent).arguments)
        elif field(parent, "object") == node and (call := script.parent(parent)):
            arguments = holder.at(call).arguments[1:]
            if called_name(call) == "call":
                yield self._given(arguments)
            elif called_name(call) == "apply":
                arrays = [e for e in self._origins.of_any(arguments) if e.node.type == "array"]
                yield from (self._given(list(map(e.at, parts_of(e.node)))) for e in arrays)
                yield from () if arrays else [None]
        elif given_to := script.call_given(node):
            call_, name = holder.at(given_to), called_name(given_to)
            if self._functions_called(call_):
                return  # it goes on under the name of a parameter
            if call_.receiver and name == "then":
                yield [[call_.receiver]]
            elif call_.receiver and name in _GIVE_EACH_ELEMENT:
                yield [properties.elements(self._origins.of(call_.receiver))]
            elif call_.receiver and name == "reduce":
                yield [call_.arguments[1:], properties.elements(self._origins.of(call_.receiver))]
            else:
                yield None

    def _given(self, arguments: list[JsExpression]) -> Arguments | None:
        found: Arguments = []
        for each in arguments:
            if each.node.type != "spread_element":
                found.append([each])
                continue
            elements = self._origins.values.elements(each.at(parts_of(each.node)[0]))
            if elements is None:
                return None
            found += [[element._replace(frame=None)] for element in elements]
        return found


def _parameters(function: Node) -> list[Node]:
    only = field(function, "parameter")
    return [only] if only else parts_of(field(function, "parameters"))


def _name_of(parameter: Node) -> str:
    return text_of(field(parameter, "pattern") or field(parameter, "left") or parameter)


def _with_wrappers(holder: JsExpression) -> JsExpression:
    """The largest expression that has the same value: with brackets, `||` or `.bind(this)`."""
    script, node, _ = holder
    while parent := script.parent(node):
        call = script.parent(parent)
        if parent.type in TRANSPARENT or operator_of(parent) in ("||", "??"):
            node = parent
        elif call and called_name(call) == "bind" and field(parent, "object") == node:
            node = call
        else:
            break
    return holder.at(node)


def _super_calls(holder: JsExpression) -> list[JsExpression]:
    """If this is the `A` of `class B extends A`: each `super` in B."""
    script, node, _ = holder
    above = [each for each in script.above(node) if each.type != "extends_clause"]
    if len(above) < 2 or above[0].type != "class_heritage":
        return []
    return list(map(holder.at, script.words("super", above[1])))
