"""One script, and the ways around its syntax tree. It is parsed when the tree is first needed."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING

from shadertool.js.notes import notes_on
from shadertool.js.script_tree import callee_of, field
from shadertool.source.excerpt import Excerpt
from shadertool.source.text import SourceFile, Span

if TYPE_CHECKING:
    from tree_sitter import Node

_START = attrgetter("start_byte")


class Script:
    """A file of JavaScript or TypeScript, or one `<script>` of a page.

    Searching the text only says where in the tree to look. The node that is there decides.
    """

    def __init__(
        self, file: SourceFile, excerpt: Excerpt, dialect: str, is_module: bool = False
    ) -> None:
        """What a module declares is its own. The other scripts of a page share their globals."""
        self.file, self.excerpt, self.text = file, excerpt, excerpt.text
        self.dialect, self.is_module = dialect, is_module
        self.notes = notes = notes_on(self.text, dialect)
        self._parents, self._children = notes.parents, notes.children
        self._mentioning, self._words = notes.mentioning, notes.words
        self._path: list[Node] = []  # to the node that was last asked for

    def __repr__(self) -> str:
        return f"Script({self.file.path!r})"

    @cached_property
    def root(self) -> Node:
        return self.notes.root

    def span(self, node: Node) -> Span:
        return self.excerpt.span(node.start_byte, node.end_byte)

    def source(self, node: Node) -> str:
        """As it is written. The tree's own text has no characters beyond ASCII."""
        return self.text[node.start_byte : node.end_byte]

    def node_at(self, offset: int) -> Node:
        """The smallest node there. It starts from the last answer, so deep trees stay cheap."""
        path = self._path
        while len(path) > 1 and not path[-1].start_byte <= offset < path[-1].end_byte:
            path.pop()
        if not path:
            path.append(self.root)
        while child := self._child_at(path[-1], offset):
            self._parents[child.id] = path[-1]
            path.append(child)
        return path[-1]

    def _child_at(self, node: Node, offset: int) -> Node | None:
        if (children := self._children.get(node.id)) is None:
            children = self._children[node.id] = node.children
        at = bisect_right(children, offset, key=_START) - 1
        return children[at] if at >= 0 and offset < children[at].end_byte else None

    def parent(self, node: Node | None) -> Node | None:
        if node is None:
            return None
        if node.id not in self._parents:
            self.node_at(node.start_byte)
        return self._parents.get(node.id)

    def grandparent(self, node: Node) -> Node | None:
        return self.parent(self.parent(node))

    def with_quotes(self, word: Node) -> Node:
        """The string whose content the word is, or else the word itself."""
        return (self.parent(word) or word) if word.type == "string_fragment" else word

    def call_given(self, node: Node) -> Node | None:
        """The call or `new` that has this as an argument."""
        parent = self.parent(node)
        return self.parent(parent) if parent and parent.type == "arguments" else None

    def above(self, node: Node) -> Iterator[Node]:
        """Its parent, and so on up to the root."""
        while parent := self.parent(node):
            yield parent
            node = parent

    def siblings_with(self, name: str, node: Node) -> tuple[list[Node], int]:
        """The children of its parent that mention a name, and where the node stands among them."""
        block = self.parent(node) or node
        if (name, block.id) not in self._mentioning:
            children = (self._child_at(block, each.start_byte) for each in self.words(name, block))
            self._mentioning[name, block.id] = list(dict.fromkeys(filter(None, children)))
        found = self._mentioning[name, block.id]
        return found, bisect_left(found, node.start_byte, key=_START)

    def offsets(self, text: str, start: int = 0, end: int | None = None) -> Iterator[int]:
        while (start := self.text.find(text, start, end)) >= 0:
            yield start
            start += len(text)

    def words(self, name: str, within: Node | None = None) -> list[Node]:
        """Each name, property or whole string's content that is spelt so. None is in a comment."""
        if not name:
            return []
        if within is not None and within != self.root:
            return list(self._find_word(name, within.start_byte, within.end_byte))
        if name not in self._words:
            self._words[name] = list(self._find_word(name, 0, None))
        return self._words[name]

    def _find_word(self, name: str, start: int, end: int | None) -> Iterator[Node]:
        text = self.text
        for at in self.offsets(name, start, end):
            stop = at + len(name)
            if not (text[stop : stop + 1].isalnum() or text[at - 1 : at].isalnum()):
                node = self.node_at(at)
                if (node.start_byte, node.end_byte) == (at, stop):
                    yield node

    def call_of(self, name: Node) -> Node | None:
        """The call or `new` in which this is the `b` of `b(c)` or of `a.b(c)`."""
        parent = self.parent(name)
        if parent and parent.type == "member_expression" and field(parent, "property") == name:
            name, parent = parent, self.parent(parent)
        return parent if parent and callee_of(parent) == name else None

    def calls(self, name: str) -> list[Node]:
        """Each call of a function, method or class of that name."""
        if name not in self.notes.calls:
            self.notes.calls[name] = list(filter(None, map(self.call_of, self.words(name))))
        return self.notes.calls[name]

    def mentions(self, text: str) -> bool:
        """Whether the text stands anywhere but in a comment."""
        return any(self.node_at(at).type != "comment" for at in self.offsets(text))

    @cached_property
    def without_comments(self) -> str:
        parts, done = [], 0
        for at in sorted([*self.offsets("//"), *self.offsets("/*")]):
            if at >= done and (node := self.node_at(at)).type == "comment":
                parts.append(self.text[done : node.start_byte])
                done = node.end_byte
        return " ".join([*parts, self.text[done:]])
