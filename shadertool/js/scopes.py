"""Which declaration a name in a script refers to, and where it is given a value."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from shadertool.js.script import Script
from shadertool.js.script_tree import (
    CLASSES,
    FUNCTIONS,
    NAMES,
    field,
    key_of,
    parts_of,
    text_of,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_BLOCKS = (
    *("program", "statement_block", "switch_body", "catch_clause"),
    *("for_statement", "for_in_statement"),
)
_SCOPES = frozenset((*_BLOCKS, *FUNCTIONS))
_PATTERNS = (
    *("object_pattern", "array_pattern", "pair_pattern", "rest_pattern"),
    *("assignment_pattern", "object_assignment_pattern"),
    *("required_parameter", "optional_parameter"),
)
_NAMED_BY_DECLARATION = (*FUNCTIONS, *CLASSES, "enum_declaration")
_HOLDS_STATEMENTS = ("_statement", "_block", "_clause", "switch_body", "_case", "_default")


class Assignment(NamedTuple):
    """One place where a variable gets a value."""

    script: Script
    name: Node
    # A declarator, assignment, loop, function, class, import or list of parameters.
    site: Node
    path: tuple[str, ...] = ()  # the keys that a pattern takes from the value; "" if not known


class Scopes:
    """The scopes of one script. Each is read when a name is first looked up in it."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self._declared, self._around = script.notes.declared, script.notes.around
        self._writes: dict[tuple[str, int], list[Assignment]] = {}

    def around(self, node: Node) -> Node | None:
        """The nearest block or function that the node is in."""
        if node.id in self._around:
            return self._around[node.id]
        passed, at = [], node
        while at.id not in self._around:
            passed.append(at.id)
            parent = self.script.parent(at)
            if parent is None or parent.type in _SCOPES:
                self._around[at.id] = parent
            else:
                at = parent
        found = self._around[at.id]
        self._around.update(dict.fromkeys(passed, found))
        return found

    def enclosing(self, node: Node) -> Iterator[Node]:
        """The blocks and functions that the node is in, from the inside out."""
        while scope := self.around(node):
            yield scope
            node = scope

    def function_around(self, node: Node) -> Node | None:
        return next((each for each in self.enclosing(node) if each.type in FUNCTIONS), None)

    def scope_of(self, name: Node) -> Node:
        """Where the name is declared. That is the root for one that the script does not declare."""
        text = text_of(name)
        found = (each for each in self.enclosing(name) if text in self.declared_in(each))
        return next(found, self.script.root)

    def declared_in(self, scope: Node) -> set[str]:
        if scope.id not in self._declared:
            self._declared[scope.id] = set(map(text_of, _declarations(scope)))
        return self._declared[scope.id]

    def mentions(self, name: str, scope: Node) -> list[Node]:
        """Each occurrence of the variable that `scope` declares under this name."""
        words = self.script.words(name, scope)
        return [each for each in words if each.type in NAMES and self.scope_of(each) == scope]

    def writes(self, name: str, scope: Node) -> list[Assignment]:
        if (name, scope.id) not in self._writes:
            found = map(self._write, self.mentions(name, scope))
            self._writes[name, scope.id] = [each for each in found if each]
        return self._writes[name, scope.id]

    def _write(self, name: Node) -> Assignment | None:
        path: list[str] = [text_of(name)] if name.type.endswith("_pattern") else []
        node = name
        for parent in self.script.above(name):
            if parent.type not in _PATTERNS:
                site = self._site(parent, node)
                return Assignment(self.script, name, site, tuple(reversed(path))) if site else None
            if node in (field(parent, "right"), field(parent, "key"), field(parent, "type")):
                return None
            if parent.type == "array_pattern":
                commas = [each for each in parent.children if each.type == ","]
                path.append(str(sum(each.start_byte < node.start_byte for each in commas)))
            elif parent.type == "pair_pattern":
                path.append(key_of(field(parent, "key")))
            elif parent.type == "rest_pattern":
                path.append("")
            elif parent.type.endswith("_parameter") and node != field(parent, "pattern"):
                return None
            node = parent
        return None

    def _site(self, parent: Node, target: Node) -> Node | None:
        kind = parent.type
        if kind == "import_specifier":
            return parent if target == (field(parent, "alias") or target) else None
        if kind in ("formal_parameters", "update_expression", "import_clause", "namespace_import"):
            return parent
        if kind == "variable_declarator":
            return parent if target == field(parent, "name") and field(parent, "value") else None
        if kind.endswith("assignment_expression") or kind == "for_in_statement":
            return parent if target == field(parent, "left") else None
        if target == field(parent, "parameter"):  # of `x => x`, or of a `catch`
            return target
        return parent if kind in _NAMED_BY_DECLARATION and target == field(parent, "name") else None


def _declarations(scope: Node) -> Iterator[Node]:
    if scope.type in FUNCTIONS or scope.type == "catch_clause":
        yield from _names_in(field(scope, "parameters") or field(scope, "parameter"))
        if scope.type == "function_expression":
            yield from _names_in(field(scope, "name"))
        if scope.type != "catch_clause":
            yield from _hoisted(field(scope, "body"))
    elif scope.type == "for_in_statement":
        if text_of(field(scope, "kind")) in ("let", "const"):
            yield from _names_in(field(scope, "left"))
    else:
        for statement in parts_of(scope):
            yield from _lexical(statement)
        if scope.type == "program":
            yield from _hoisted(scope)


def _lexical(statement: Node) -> Iterator[Node]:
    if statement.type in ("export_statement", "switch_case", "switch_default"):
        for each in parts_of(statement):
            yield from _lexical(each)
    elif statement.type == "lexical_declaration":
        yield from _declared_by(statement)
    elif statement.type == "import_statement":
        yield from _names_in(next(iter(parts_of(statement)), None))
    elif statement.type.endswith("_declaration") and statement.type in _NAMED_BY_DECLARATION:
        yield from filter(None, [field(statement, "name")])


def _hoisted(body: Node | None) -> Iterator[Node]:
    """What `var` declares anywhere in a function, but for the functions inside it."""
    waiting = parts_of(body)
    while waiting:
        node = waiting.pop()
        if node.type == "variable_declaration":
            yield from _declared_by(node)
        elif node.type.endswith(_HOLDS_STATEMENTS) and node.type != "expression_statement":
            if node.type == "for_in_statement" and text_of(field(node, "kind")) == "var":
                yield from _names_in(field(node, "left"))
            waiting += node.named_children


def _declared_by(declaration: Node) -> Iterator[Node]:
    for declarator in parts_of(declaration):
        yield from _names_in(field(declarator, "name"))


def _names_in(pattern: Node | None) -> Iterator[Node]:
    if pattern is None:
        return
    if pattern.type in NAMES:
        yield pattern
        return
    for name in ("alias", "pattern", "left", "value"):
        if target := field(pattern, name):
            yield from _names_in(target)
            return
    for each in parts_of(pattern):
        yield from _names_in(each)
