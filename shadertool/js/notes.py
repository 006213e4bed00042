"""What has been found out about a script's text. A module is met again by each that imports it."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from shadertool.js import script_tree

if TYPE_CHECKING:
    from tree_sitter import Node

_CHARACTERS_KEPT = 2 * 1024 * 1024  # a tree takes some tens of bytes for each
_LEAST_SIZE = 100  # what notes cost even for no text


class Notes:
    """Nothing here depends on which file has the text, or on who asks. Nodes go by their id."""

    def __init__(self, text: str, dialect: str) -> None:
        self._text, self._dialect = text, dialect
        self.parents: dict[int, Node] = {}
        self.children: dict[int, list[Node]] = {}
        self.mentioning: dict[tuple[str, int], list[Node]] = {}
        self.words: dict[str, list[Node]] = {}
        self.calls: dict[str, list[Node]] = {}
        self.declared: dict[int, set[str]] = {}
        self.around: dict[int, Node | None] = {}

    @cached_property
    def root(self) -> Node:
        return script_tree.parse(self._text, self._dialect)


class _Recent:
    def __init__(self) -> None:
        self._notes: dict[tuple[str, str], Notes] = {}  # the last used comes last
        self._size = 0

    def on(self, text: str, dialect: str) -> Notes:
        notes = self._notes.pop((text, dialect), None)
        if notes is None:
            notes = Notes(text, dialect)
            self._size += len(text) + _LEAST_SIZE
        self._notes[text, dialect] = notes
        while self._size > _CHARACTERS_KEPT:
            oldest = next(iter(self._notes))
            self._size -= len(oldest[0]) + _LEAST_SIZE
            del self._notes[oldest]
        return notes


notes_on = _Recent().on
