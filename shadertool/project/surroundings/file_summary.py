"""What one file of a project declares and uses, from its tokens alone."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import accumulate, islice
from typing import TYPE_CHECKING, Literal, NamedTuple

from shadertool import limits
from shadertool.extract.extraction import extract
from shadertool.extract.placeholders import with_holes
from shadertool.extract.snippet import Container, Snippet
from shadertool.formats.conventions import Conventions
from shadertool.formats.suffixes import format_of
from shadertool.glsl.code import Code, global_names
from shadertool.glsl.dialects.dialect import language_words
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.patterns import MAIN
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.js import additions
from shadertool.js.script import Script
from shadertool.js.script_files import format_in
from shadertool.source.diagnostic import LimitExceeded
from shadertool.source.excerpt import Excerpt
from shadertool.source.files import bare_stem
from shadertool.source.text import SourceFile

if TYPE_CHECKING:
    from tree_sitter import Node


Mention = Literal["uniform", "define", "other"]
_LARGEST_BUNDLE = 2 * 1024 * 1024
_BEFORE_A_NAME = re.compile(
    r"(?:\b(?:[biu]?vec\d|mat[\dx]+|float|u?int|bool|void|struct|define|[iu]?sampler\w+)\b[^;(){}]*"
    r"|(?:\A|[\n;}`'\"]|\\n|\b(?:uniform|in|out|varying|const))\s*\w+\s+|\}\s*)\Z"
)
_GLSL_STATEMENT = re.compile(
    r"#\s*define\b|\b(?:[biu]?vec[234]|mat[234]|float|int|bool|void|struct|uniform|varying)\b"
)


class _Summary(NamedTuple):
    """It holds no tokens and no trees, so that a large project takes little memory."""

    offered: frozenset[str]  # what its shader text with no `main` declares
    scripts: list[tuple[Excerpt, str]]  # each with its dialect
    starts: list[int]  # of the literal text of whole shaders, in the file
    ends: list[int]  # how far that text reaches by then


def _summary_of(file: SourceFile, conventions: Conventions) -> _Summary:
    container, codes = extract(file, conventions), dict[Snippet, Code]()
    for snippet in container.snippets:
        with suppress(LimitExceeded):
            codes[snippet] = Code(with_holes(snippet))
    whole = {snippet: code for snippet, code in codes.items() if code.has_main}
    ranges = sorted(
        segment.origin.span(segment.start, segment.end)[1:]
        for snippet in whole
        for segment in snippet.excerpt.segments
        if not (snippet.is_spliced or _is_a_constant_too(segment.text, container))
    )
    scripts = [] if format_in(file) == "glsl" else container.application.own
    return _Summary(
        global_names(code.lexed for code in codes.values() if not code.has_main) - language_words(),
        [(script.excerpt, script.dialect) for script in scripts],
        [start for start, _ in ranges],
        list(accumulate((end for _, end in ranges), max)),
    )


def _is_a_constant_too(text: str, container: Container) -> bool:
    """Such a piece of a whole shader may go into other shaders as well."""
    words = re.findall(r"\w+", text) if container.loose_words else []
    return text == UNKNOWN or (len(words) > 2 and container.loose_words.issuperset(words))


class FileSummary:
    def __init__(self, file: SourceFile, conventions: Conventions) -> None:
        self.file, self._conventions = file, conventions
        self.is_shader_file = format_of(file.path) == "glsl"
        self.is_bundle = len(file.text) > limits.FOLLOWED_SCRIPT_BYTES

    @cached_property
    def code(self) -> str:
        """Its text, without the lines that are only a comment."""
        return re.sub(r"(?m)^[ \t]*(?://|/?\*).*", "", self.file.text)

    @cached_property
    def has_main(self) -> bool:
        return bool(MAIN.search(self.file.text))

    @cached_property
    def _summary(self) -> _Summary:
        return _summary_of(self.file, self._conventions)

    def includes(self, path: str) -> bool:
        """Whether it has an `#include` of that file. `#include <common>` names only a chunk."""
        stem = re.escape(bare_stem(path))
        return bool(re.search(rf"#[ \t]*include\b[^\r\n]*\b{stem}\b(?!>)", self.file.text))

    @cached_property
    def replaced(self) -> set[str]:
        """The texts that its scripts look for with `replace`."""
        if ".replace" not in self.file.text and ".split" not in self.file.text:
            return set()
        scripts = (Script(self.file, *each) for each in self._summary.scripts)
        return {marker for each in scripts for marker in additions.replaced_in(each)}

    def offers(self, name: str) -> bool:
        """Whether it declares the name in text that can be put in front of another shader."""
        if not self._may_declare(name):
            return False
        if self.is_bundle:
            return self._offers_as_a_bundle(name)
        strings = _strings(self._nodes_with(name))
        return name in self._summary.offered or any(name in _declared_in(e) for e in strings)

    def _offers_as_a_bundle(self, name: str) -> bool:
        """String by string, since following a bundle's values takes seconds."""
        dialect = format_of(self.file.path)
        if dialect not in ("javascript", "typescript") or len(self.file.text) > _LARGEST_BUNDLE:
            return False
        script = Script(self.file, Excerpt.whole(self.file), dialect)
        nodes = ((script, script.node_at(at)) for at in _offsets(name, script.text))
        return any(not MAIN.search(t) and name in _declared_in(t) for t in _strings(nodes))

    def has_loose_text(self, words: str) -> bool:
        """Whether it has these words in text that is no whole shader."""
        return self.is_shader_file or any(_strings(self._nodes_with(words)))

    def mentions(self, name: str) -> set[Mention]:
        """How its scripts have the name, outside their shaders and comments."""
        nodes = self._nodes_with(name)
        return {_mention(script, node) for script, node in nodes if node.type != "comment"}

    def _may_declare(self, name: str) -> bool:
        """A quick look that spares most files their parse."""
        text = self.file.text
        return any(_BEFORE_A_NAME.search(text, max(at - 60, 0), at) for at in _offsets(name, text))

    def _nodes_with(self, words: str) -> Iterator[tuple[Script, Node]]:
        summary = self._summary
        for excerpt, dialect in summary.scripts:
            script = Script(self.file, excerpt, dialect)
            for offset in _offsets(words, script.text):
                start = excerpt.span(offset, offset + 1).start
                at = bisect_right(summary.starts, start) - 1
                if at < 0 or start >= summary.ends[at]:
                    yield script, script.node_at(offset)


def _mention(script: Script, node: Node) -> Mention:
    """As in `defines: { name }`, `uniforms.name` and `getUniformLocation(program, "name")`."""
    for above in islice(script.above(node), 4):
        for part in map(above.child_by_field_name, ("key", "name", "left", "object", "function")):
            head = script.source(part)[-30:].lower() if part and part != node else ""
            if "uniform" in head or "attrib" in head:
                return "uniform"
            if "define" in head:
                return "define"
    return "other"


def _strings(nodes: Iterable[tuple[Script, Node]]) -> Iterator[str]:
    """The source of each string that one of the nodes is text of."""
    last = None
    for script, node in nodes:
        if node.type == "string_fragment" and (string := script.parent(node)) and string != last:
            last = string
            yield script.source(string)[1:-1]


@lru_cache(maxsize=256)
def _declared_in(source: str) -> frozenset[str]:
    text = re.sub(r"\$\{[^{}]*\}", UNKNOWN, re.sub(r"\\[nrt]", "\n", source))
    if _GLSL_STATEMENT.search(text) and re.search(r"[;{#]", text):
        with suppress(LimitExceeded):
            return global_names([Lexed.of_text(text)]) - language_words()
    return frozenset()


def _offsets(words: str, text: str) -> Iterator[int]:
    """In a script's string, an escape such as `\\n` may stand right before the words."""
    at = text.find(words)
    while at >= 0:
        before, after = text[max(at - 2, 0) : at], text[at + len(words) : at + len(words) + 1]
        if not _is_letter(after) and (not _is_letter(before[-1:]) or before[:-1] == "\\"):
            yield at
        at = text.find(words, at + len(words))


def _is_letter(character: str) -> bool:
    return character.isalnum() or character == "_"
