"""Finds the shaders in the strings of JavaScript and TypeScript."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from shadertool.extract.scripts import materials
from shadertool.extract.scripts.sharing import shared_spans
from shadertool.extract.snippet import Container, Snippet
from shadertool.formats import unmarked_text
from shadertool.formats.conventions import Conventions
from shadertool.formats.stage_names import stage_by_name
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.js import builders, holders
from shadertool.js.expression import JsExpression
from shadertool.js.script import Script
from shadertool.js.script_tree import (
    STRINGS,
    TRANSPARENT,
    called_name,
    field,
    is_sum,
    method_call,
    operator_of,
    text_of,
)
from shadertool.js.texts import TRIMS, Splice, Texts, hole, joined
from shadertool.source.excerpt import Excerpt, Segment

if TYPE_CHECKING:
    from tree_sitter import Node

# A script with none of these words is not even parsed.
_SIGNS = (
    *("main(", "main (", "gl_F", "gl_P", "vec2", "vec3", "vec4", "#define", "#extension"),
    *("precision ", "uniform ", "varying ", "attribute "),
)
_TAGS = ("glsl", "GLSL", "Glsl", "vert", "frag")
_COMMENT_TAG = re.compile(r"(?i)/\*\s*(?:language=)?glsl\s*\*/")
_OTHER_LANGUAGE = re.compile(
    r"</\w+>|<br\s*/?>|```|\bfn\s+\w+\s*\(|\bfunction\b[\w\s]*\(|\bvar\s+\w+\s*="
)
_SEARCHES = ("replace", "replaceAll", "indexOf", "includes", "split", "concat", "push")


def find_shaders(script: Script, found: Container, globals_in_use: Collection[str] = ()) -> None:
    """`globals_in_use` are the names that the page's markup mentions."""
    if offsets := sorted(_signs_in(script, found.conventions)):
        _Reader(script, found).run(offsets, globals_in_use)


def _signs_in(script: Script, conventions: Conventions) -> Iterator[int]:
    """Where there may be a string of GLSL."""
    for word in (*_SIGNS, *(each.name for each in conventions.entries)):
        yield from script.offsets(word)
    for tag in _TAGS:
        yield from (at + len(tag) for at in script.offsets(f"{tag}`"))
    for tag in _TAGS[:3]:
        for at in script.offsets(tag):
            following = script.text[at + len(tag) : at + len(tag) + 80]
            if following.lstrip().startswith("*/"):
                yield at + len(tag) + len(following) - len(following.lstrip()[2:].lstrip())


class _Reader:
    def __init__(self, script: Script, found: Container) -> None:
        self.script, self.found = script, found
        self.texts = Texts(found.values, found.conventions)
        self.values, self.scopes = self.texts.values, found.application.scopes(script)
        self.snippets: dict[Node, Snippet] = {}  # by their expression
        self._splices: dict[Node, list[Splice]] = {}  # what went into each of them
        self._wholes: dict[Node, Node] = {}  # the largest string expression around a node
        self._larger: dict[tuple[str, Node], list[Node]] = {}  # those that a variable is part of
        self._added: set[Node] = set()  # those that were read as additions to an earlier one
        self._apart: set[Node] = set()  # those in a list or a run that are read one by one
        self._read_up_to = 0

    def run(self, offsets: list[int], globals_in_use: Collection[str]) -> None:
        for offset in offsets:
            if offset < self._read_up_to:
                continue
            node: Node | None = self.script.node_at(offset)
            if node and node.type in ("string_fragment", "`", "'", '"'):
                node = self.script.parent(node)
            if node and node.type in STRINGS:
                whole = self._whole_expression(node)
                self._read_up_to = whole.end_byte
                self._read(whole, follow=True)
        if not self.snippets:
            return
        spliced = {each.value for splices in self._splices.values() for each in splices}
        kept = {node: each for node, each in self.snippets.items() if node not in spliced}
        self.found.snippets += kept.values()
        self.found.pairs += materials.describe(self.script, self.values, kept)
        splices = [splice for node in kept for splice in self._splices[node]]
        others = [each for each in self.found.application.loaded if each is not self.script]
        names = {text_of(each.use) for each in splices}
        in_use = {e for e in names if e in globals_in_use or any(s.words(e) for s in others)}
        self.found.shared += shared_spans(self.scopes, splices, self.found.conventions, in_use)

    def _read(self, node: Node, follow: bool) -> None:
        parent = self.script.parent(node)
        if node in self.snippets or node in self._added or parent is None:
            return
        name = holders.name_given(node, parent)
        # Its own text decides, so that other modules are read only for a shader.
        segments, is_spliced = self._text_at(node, parent, borrows=False)
        code = unmarked_text.code_of(joined(segments))
        if not self.found.conventions.entry_point.search(code):
            self.found.loose_words.update(re.findall(r"\w+", code))
        if not self._holds_glsl(node, name, code):
            return
        if UNKNOWN in joined(segments):
            segments, _ = self._text_at(node, parent, borrows=True)
        excerpt = self._starting_here(segments, node)
        snippet = Snippet(self.found, excerpt, "string", name, stage_by_name(name))
        snippet.is_spliced, snippet.expression = is_spliced, JsExpression(self.script, node)
        self.snippets[node] = snippet
        self._splices[node] = self.texts.splices
        if follow and parent.type == "variable_declarator" and (target := field(parent, "name")):
            self._follow(target, node, snippet)

    def _text_at(self, node: Node, parent: Node, borrows: bool) -> tuple[list[Segment], bool]:
        """The node's text with all that later statements add, and whether that is only a part."""
        self.texts.splices, self.texts.borrows = [], borrows
        self.values.renew()
        segments = self._built_with(node) or self.texts.segments(JsExpression(self.script, node))
        target = field(parent, "name") or field(parent, "left")
        if target and parent.type in ("variable_declarator", "assignment_expression"):
            more, is_spliced = self._additions(target, parent)
            return segments + more, is_spliced
        return segments, node in self._added or self._is_spliced(parent)

    def _starting_here(self, segments: list[Segment], node: Node) -> Excerpt:
        """A shader is taken to be in the file that its first character is in."""
        excerpt, at = Excerpt(segments), node.start_byte
        if excerpt.span(0, 0).file is self.script.file:
            return excerpt
        return Excerpt([Segment(" ", self.script.excerpt, at, at, None), *segments])

    def _holds_glsl(self, node: Node, name: str, code: str) -> bool:
        if _OTHER_LANGUAGE.search(code):
            return False
        tag = self._tag_of(node)
        if tag == "glsl" or unmarked_text.is_shader(code, name, self.found.conventions):
            return True
        # `frag` is also a tag for HTML and GraphQL.
        return tag in ("vert", "frag") and unmarked_text.is_statements(code)

    def _tag_of(self, node: Node) -> str:
        """The tag of the template that an expression starts with, or "glsl" for such a comment."""
        if self._follows_a_comment_tag(node):
            return "glsl"
        while node.named_child_count and node.type not in STRINGS:
            template = field(node, "arguments")
            if template and template.type == "template_string":
                return called_name(node).lower()
            node = node.named_children[0]
        return "glsl" if node.type == "comment" and _COMMENT_TAG.fullmatch(text_of(node)) else ""

    def _follows_a_comment_tag(self, node: Node) -> bool:
        start = max(node.start_byte - 80, 0)
        before = self.script.text[start : node.start_byte].rstrip()
        if not before.endswith("*/"):
            return False
        return bool(_COMMENT_TAG.fullmatch(text_of(self.script.node_at(start + len(before) - 1))))

    def _additions(self, target: Node, first: Node) -> tuple[list[Segment], bool]:
        """What the `target += ...` statements that follow add, and whether others add more."""
        if target.type == "identifier":
            sites = (each.site for each in self.values.writes(JsExpression(self.script, target)))
            expected = sum(operator_of(each) == "+=" for each in sites)
        else:
            words = self.script.words(text_of(field(target, "property")))
            changes = filter(None, map(self.script.grandparent, words))
            expected = sum(operator_of(each) == "+=" for each in changes)
        statement = self.script.parent(first) if expected else None
        steps = builders.steps_after(self.script, statement, text_of(target)) if statement else []
        if sum(each.is_known for each in steps) == expected:
            steps = [each for each in steps if each.is_known]  # the others only read it
        return self._text_of(steps), sum(each.is_known for each in steps) < expected

    def _built_with(self, node: Node) -> list[Segment]:
        """If the node is one line or part of a text that is built up: all of that text."""
        steps = [] if node in self._apart else builders.steps_around(self.script, node)
        texts = (self.script.source(each.node) for each in steps if each.is_known)
        mains = [each for each in texts if self.found.conventions.entry_point.search(each)]
        if len(mains) == 1 and not 0 < mains[0].count("{") <= mains[0].count("}"):
            return self._text_of(steps)
        self._apart.update(each.node for each in steps)  # whole shaders, or pieces with no `main`
        return []

    def _text_of(self, steps: list[builders.BuildStep]) -> list[Segment]:
        segments = []
        for node, is_known, is_line in steps:
            expression, end = JsExpression(self.script, node), node.end_byte
            line_end = Segment("\n", self.script.excerpt, end, end, None)
            if is_known:
                self._added.add(node)
                segments += self.texts.segments(expression)
                if is_line:
                    segments.append(line_end)
            else:
                segments += [line_end, hole(expression), line_end]
        return segments

    def _follow(self, name: Node, value: Node, snippet: Snippet) -> None:
        """A shader that is added to something is only whole there."""
        variable = (text_of(name), self.scopes.scope_of(name))
        if variable not in self._larger:
            wholes = ((use, self._whole_expression(use)) for use in self.scopes.mentions(*variable))
            self._larger[variable] = [whole for use, whole in wholes if whole != use]
        if self.values.constant(JsExpression(self.script, name)) == value:
            for whole in self._larger[variable]:
                self._read(whole, follow=False)
        elif self._larger[variable]:
            snippet.is_spliced = True

    def _whole_expression(self, node: Node) -> Node:
        """The largest string expression that the node is a part of."""
        passed = []
        while node not in self._wholes and (larger := self._larger_expression(node)):
            passed.append(node)
            node = larger
        whole = self._wholes.get(node, node)
        self._wholes.update(dict.fromkeys(passed, whole))
        return whole

    def _larger_expression(self, node: Node) -> Node | None:
        above = self.script.above(node)
        parent, grandparent, call = (next(above, None) for _ in range(3))
        if parent is None or grandparent is None or call is None:
            return None  # a statement of its own
        if parent.type == "array":
            return call if method_call(call)[:2] == (parent, "join") else None
        if parent.type == "template_substitution":
            return grandparent
        if parent.type == "member_expression":
            receiver, method, _ = method_call(grandparent)
            is_text = method in TRIMS or (method == "concat" and self._starts_as_text(grandparent))
            return grandparent if receiver == node and is_text else None
        if parent.type == "arguments" and method_call(grandparent)[1] == "concat":
            return grandparent if self._starts_as_text(grandparent) else None
        is_tagged = parent.type == "call_expression" and node.type == "template_string"
        is_wrapped = parent.type in TRANSPARENT and parent.type != "jsx_expression"
        return parent if is_sum(parent) or is_wrapped or is_tagged else None

    def _starts_as_text(self, call: Node) -> bool:
        """Whether a chain of `concat` calls starts with a string, and so does not join lists."""
        return self.script.text[call.start_byte] in "'\"`"

    def _is_spliced(self, parent: Node) -> bool:
        grandparent = self.script.parent(parent)
        if parent.type == "arguments" and grandparent:
            return method_call(grandparent)[1] in _SEARCHES
        in_list = parent.type == "array" and not (grandparent and grandparent.type == "arguments")
        return in_list or parent.type == "augmented_assignment_expression"
