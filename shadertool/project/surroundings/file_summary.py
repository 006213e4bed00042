"""What one file of a project declares and uses, from its tokens alone."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from itertools import accumulate, islice
from typing import TYPE_CHECKING, Literal, NamedTuple

from shadertool import limits
from shadertool.extract.extraction import extract
from shadertool.extract.placeholders import with_holes
from shadertool.extract.snippet import Container, Snippet
from shadertool.formats.conventions import Conventions
from shadertool.formats.suffixes import format_of
from shadertool.glsl.clashes import layout_words
from shadertool.glsl.code import Code, global_names
from shadertool.glsl.dialects.dialect import ES_100, ES_300
from shadertool.glsl.dialects.types import Stage
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.includes import bare_name, include_directives, included_name
from shadertool.glsl.patterns import MAIN
from shadertool.glsl.prelude import names_in
from shadertool.glsl.preprocess.lexer import Lexed, is_identifier
from shadertool.hosts.host import Host
from shadertool.js.script_files import format_in
from shadertool.source.diagnostic import LimitExceeded
from shadertool.source.excerpt import Excerpt
from shadertool.source.text import SourceFile

if TYPE_CHECKING:
    from tree_sitter import Node

    from shadertool.js.script import Script

Mention = Literal["uniform", "define", "other"]
_LARGEST_BUNDLE = 2 * 1024 * 1024
_BEFORE_A_NAME = re.compile(
    r"(?:\b(?:[biu]?vec\d|mat[\dx]+|float|u?int|bool|void|struct|define|[iu]?sampler\w+)\b[^;(){}]*"
    r"|(?:\A|[\n;}`'\"]|\\n|\b(?:uniform|in|out|varying|const))\s*\w+\s+|\}\s*)\Z"
)
_GLSL_STATEMENT = re.compile(
    r"#\s*define\b|\b(?:[biu]?vec[234]|mat[234]|float|int|bool|void|struct|uniform|varying)\b"
)


@cache
def language_words() -> frozenset[str]:
    words = {"main", "defined"}
    for dialect in (ES_100, ES_300):
        words.update(dialect.keywords, dialect.variables, dialect.macros)
        words.update(dialect.functions("vertex"), dialect.functions("fragment"))
    return frozenset(words)


class WholeShader(NamedTuple):
    """A shader with a `main`."""

    identity: int  # the same for its copies in a project's build folders
    stage: Stage
    borrowed: frozenset[str]  # the names that its code uses and does not declare
    owned: frozenset[str]  # those that it declares outside its functions
    includes: list[str]  # as they are written
    has_precision: bool

    def needs_more_than(self, host: Host) -> bool:
        """Whether it could not run with only what that host adds."""
        if self.includes:  # what it borrows may be from those
            are_files = all(each.startswith('"') and "." in each for each in self.includes)
            return not (are_files or host.chunks)
        wrapping = host.wrapping(self.stage)
        names = self.borrowed - names_in(wrapping.prelude) - names_in(wrapping.optional)
        if any(not (host.adds_defines and name.isupper()) for name in names):
            return True
        has_precision = self.has_precision or "precision" in wrapping.prelude
        return self.stage == "fragment" and not has_precision


def _whole_shader(snippet: Snippet, code: Code) -> WholeShader:
    lexed, tokens = code.lexed, code.lexed.tokens
    no_names = lexed.in_directives | layout_words(tokens, ES_300)
    used = {text for at, text in enumerate(tokens) if at not in no_names and tokens[at - 1] != "."}
    names = used - {each.name for each in lexed.declarations} - language_words() - {UNKNOWN}
    return WholeShader(
        hash(tuple(tokens)),
        snippet.stage(code.stage) or "fragment",
        frozenset(name for name in names if is_identifier(name) and not name.startswith("gl_")),
        code.declared_globally,
        [included_name(lexed, each) for each in include_directives(lexed)],
        not code.words.isdisjoint(("precision", "highp", "mediump", "lowp")),
    )


class _Summary(NamedTuple):
    """It holds no tokens and no trees, so that a large project takes little memory."""

    shaders: list[WholeShader]
    offered: frozenset[str]  # what its shader text with no `main` declares
    included: set[str]  # the last part of the name of each file that it includes
    scripts: list[tuple[Excerpt, str]]  # each with its dialect
    starts: list[int]  # of the literal text of whole shaders, in the file
    ends: list[int]  # how far that text reaches by then


def _summary_of(file: SourceFile, conventions: Conventions) -> _Summary:
    container, codes = extract(file, conventions), dict[Snippet, Code]()
    for snippet in container.snippets:
        with suppress(LimitExceeded):
            codes[snippet] = Code(with_holes(snippet))
    whole = {snippet: code for snippet, code in codes.items() if code.has_main}
    lexeds = [code.lexed for code in codes.values()]
    included = [included_name(each, line) for each in lexeds for line in include_directives(each)]
    ranges = sorted(
        segment.origin.span(segment.start, segment.end)[1:]
        for snippet in whole
        for segment in snippet.excerpt.segments
        if not (snippet.is_spliced or _is_a_constant_too(segment.text, container))
    )
    scripts = [] if format_in(file) == "glsl" else container.application.own
    return _Summary(
        [_whole_shader(snippet, code) for snippet, code in whole.items()],
        global_names(code.lexed for code in codes.values() if not code.has_main) - language_words(),
        {bare_name(each).rpartition("/")[2] for each in included},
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
        self._offers: dict[str, bool] = {}

    @cached_property
    def has_main(self) -> bool:
        return bool(MAIN.search(self.file.text))

    @cached_property
    def _summary(self) -> _Summary:
        return _summary_of(self.file, self._conventions)

    @property
    def shaders(self) -> list[WholeShader]:
        return self._summary.shaders

    def includes(self, file_name: str) -> bool:
        return file_name in self._summary.included

    def offers(self, name: str) -> bool:
        """Whether it declares the name in text that can be put in front of another shader."""
        if name not in self._offers:
            self._offers[name] = self._may_declare(name) and (
                name in self._summary.offered
                or any(name in _declared_in(text) for text in _strings(self._nodes_with(name)))
            )
        return self._offers[name]

    def offers_as_a_bundle(self, name: str) -> bool:
        """Like `offers`, but string by string, since following a bundle's values takes seconds."""
        dialect = format_of(self.file.path)
        if dialect not in ("javascript", "typescript") or len(self.file.text) > _LARGEST_BUNDLE:
            return False
        if not self._may_declare(name):
            return False
        script = _script(self.file, Excerpt.whole(self.file), dialect)
        nodes = ((script, script.node_at(at)) for at in _offsets(name, script.text))
        return any(not MAIN.search(t) and name in _declared_in(t) for t in _strings(nodes))

    def has_loose_text(self, words: str) -> bool:
        """Whether a script has these words in a string that is no whole shader."""
        return any(_strings(self._nodes_with(words)))

    @cached_property
    def writes_defines(self) -> bool:
        """Whether a script makes `#define` lines for names that it works out."""
        strings = _strings(self._nodes_with("#define"))
        return any(re.search(r"#define\s+(?:\$\{|\Z)", each) for each in strings)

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
            script = _script(self.file, excerpt, dialect)
            for offset in _offsets(words, script.text):
                start = excerpt.span(offset, offset + 1).start
                at = bisect_right(summary.starts, start) - 1
                if at < 0 or start >= summary.ends[at]:
                    yield script, script.node_at(offset)


def _script(file: SourceFile, excerpt: Excerpt, dialect: str) -> Script:
    from shadertool.js.script import Script

    return Script(file, excerpt, dialect)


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


def has_words(text: str, words: str) -> bool:
    return next(_offsets(words, text), None) is not None


def _is_letter(character: str) -> bool:
    return character.isalnum() or character == "_"
