"""A JavaScript or TypeScript syntax tree whose byte offsets are the text's character offsets."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from shadertool.source import typography

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

# These only wrap a value.
TRANSPARENT = (
    *("parenthesized_expression", "as_expression", "satisfies_expression"),
    *("non_null_expression", "await_expression", "jsx_expression"),
)
NAMES = ("identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern")
FUNCTIONS = (
    *("function_declaration", "function_expression", "arrow_function", "method_definition"),
    *("generator_function", "generator_function_declaration"),
)
CLASSES = ("class_declaration", "class", "abstract_class_declaration")
STRINGS = ("string", "template_string")
MEMBERS = ("member_expression", "subscript_expression")
NOTHING = ("null", "undefined")


@cache
def _parser(dialect: str) -> Parser:
    from tree_sitter import Language, Parser

    if dialect == "javascript":
        import tree_sitter_javascript

        return Parser(Language(tree_sitter_javascript.language()))
    import tree_sitter_typescript as typescript

    grammar = typescript.language_tsx() if dialect == "tsx" else typescript.language_typescript()
    return Parser(Language(grammar))


def _one_byte(found: re.Match[str]) -> str:
    character = found[0]
    blank = character.isspace() or character == "\ufeff"
    return " " if blank else "-" if character in typography.DASHES else "_"


@lru_cache(maxsize=1)
def parse(text: str, dialect: str) -> Node:
    narrow = re.sub(r"\r(?!\n)", "\n", text) if "\r" in text else text
    if not narrow.isascii():
        narrow = re.sub(r"[^\x00-\x7f]", _one_byte, narrow)
    return _parser(dialect).parse(narrow.encode("ascii")).root_node


def parse_to_judge(text: str, dialect: str) -> Node:
    """A tree that is good for its errors only, since its text is not quite the script's.

    The grammar refuses a bare `&` in JSX, which is valid. In code, `|` parses wherever `&` does.
    """
    return parse(text.replace("&", "|"), dialect)


def ancestors(root: Node, node: Node) -> list[Node]:
    """The nodes from the root down to this one. Asking each for its parent would be quadratic."""
    path = [root]
    while path[-1] != node and (child := path[-1].child_with_descendant(node)):
        path.append(child)
    return path


def nodes_at(root: Node, offsets: Iterable[int]) -> Iterator[Node]:
    """The smallest node at each of the ascending offsets, in one walk however deep the tree is."""
    path: list[tuple[Node, list[Node]]] = [(root, root.children[::-1])]  # with the children left
    for offset in offsets:
        while len(path) > 1 and path[-1][0].end_byte <= offset:
            path.pop()
        while (left := path[-1][1]) and left[-1].start_byte <= offset:
            child = left.pop()
            if offset < child.end_byte:
                path.append((child, child.children[::-1]))
        yield path[-1][0]


def text_of(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def parts_of(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def encloses(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def key_of(node: Node | None) -> str:
    """The name that a property's key spells, with or without quotes."""
    return text_of(node).strip("'\"`")


def operator_of(node: Node) -> str:
    return text_of(field(node, "operator"))


def is_sum(node: Node) -> bool:
    return node.type == "binary_expression" and operator_of(node) == "+"


def callee_of(node: Node) -> Node | None:
    """What a call or a `new` calls."""
    return field(node, "constructor" if node.type == "new_expression" else "function")


def called_name(node: Node) -> str:
    """For `b(c)`, `a.b(c)` and `new a.b(c)`: "b"."""
    callee = callee_of(node)
    if callee and callee.type == "member_expression":
        return text_of(field(callee, "property"))
    return text_of(callee) if callee and callee.type in ("identifier", "import") else ""


def arguments_of(node: Node) -> list[Node]:
    arguments = field(node, "arguments")
    return parts_of(arguments) if arguments and arguments.type == "arguments" else []


def method_call(node: Node) -> tuple[Node | None, str, list[Node]]:
    """For `a.b(c)`: a, "b" and [c]."""
    callee = field(node, "function") if node.type == "call_expression" else None
    if callee is None or callee.type != "member_expression":
        return None, "", []
    return field(callee, "object"), text_of(field(callee, "property")), arguments_of(node)


def properties_of(table: Node) -> dict[str, tuple[Node, Node]]:
    """The key and the value of each property that an object literal spells out."""
    found = {}
    if table.type == "object":
        for entry in parts_of(table):
            key = field(entry, "key") or field(entry, "name") or entry
            if key.type not in ("spread_element", "computed_property_name"):
                found[key_of(key)] = key, field(entry, "value") or entry
    return found
