"""A shader as tokens, and what can be told from those before its environment is known."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import chain, compress

from shadertool.glsl import paste
from shadertool.glsl.dialects.builtins import COLOUR_OUTPUTS
from shadertool.glsl.dialects.dialect import DIALECTS, Dialect
from shadertool.glsl.dialects.types import TYPES_330
from shadertool.glsl.dialects.words import NEWER_LOOKUPS, UNKNOWN, stage_by_words
from shadertool.glsl.includes import IncludedFiles, reachable
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.preprocess.nesting import depth_at
from shadertool.glsl.scanner import Declared, names_of
from shadertool.source.excerpt import Excerpt
from shadertool.source.text import LINE_END, Edit

_KNOWN_VERSION = (
    r"3[012]0 es|(?:150|330) compatibility|(1[1-5]0|330|4[0-6]0)(?: core| compatibility)?"
)
_SWITCHED_ON = [[":", each] for each in ("enable", "require", "warn")]
_OLDER_WORDS = frozenset(
    ("attribute", "varying", "gl_FragDepthEXT", *COLOUR_OUTPUTS, *NEWER_LOOKUPS)
)


class Code:
    """`lexed` is the shader's own text. `pieces` has that, and then each file that it includes."""

    def __init__(
        self, excerpt: Excerpt, files: IncludedFiles | None = None, entries: Iterable[str] = ()
    ) -> None:
        """`entries` are the functions that stand in for a fragment shader's `main` in some host."""
        excerpt, self.pasted = paste.undone(excerpt)
        self.lexed = _with_statement_holes_ended(Lexed(excerpt))
        self.pieces = [self.lexed]
        self.words = self.lexed.words
        if files and "include" in self.words:
            self.pieces += reachable([self.lexed], files.find)
            self.words = frozenset().union(*(piece.words for piece in self.pieces))
            self.pasted += [each for piece in self.pieces[1:] for each in files.pasted[piece]]
        self.stage = stage_by_words(self.words)
        if self.stage is None and any(map(self.defines_function, entries)):
            self.stage = "fragment"

    @cached_property
    def _version_words(self) -> list[str] | None:
        """What follows its `#version`, unless there is none before the first `#if`."""
        for directive in self.lexed.directives:
            if directive.name == "version":
                return self.lexed.arguments(directive)
            if directive.name in ("if", "ifdef", "ifndef"):
                break
        return None

    @property
    def has_version(self) -> bool:
        return self._version_words is not None

    @cached_property
    def version(self) -> str:
        """As in `100`, `300 es` or `330`. Nonsense counts as 100, whose rules then refuse it."""
        found = self._version_words and re.fullmatch(_KNOWN_VERSION, " ".join(self._version_words))
        return found[1] or found[0] if found else "100"

    @property
    def dialect(self) -> Dialect | None:
        """The one that its `#version` names, if we know it."""
        return self.dialect_named(self.version.replace(" ", ""))

    def dialect_named(self, name: str) -> Dialect | None:
        """A desktop dialect comes with the extensions that the code enables, in any branch."""
        dialect = DIALECTS.get(name)
        if dialect and not (dialect.is_desktop and "extension" in self.words):
            return dialect
        from shadertool.glsl.dialects import desktop

        lines = [p.arguments(d) for p in self.pieces for d in p.directives_named("extension")]
        enabled = [words[0] for words in lines if words[1:] in _SWITCHED_ON and words[0] != "all"]
        return desktop.dialect_for(name, enabled) if name in desktop.NAMES else None

    @property
    def has_holes(self) -> bool:
        return UNKNOWN in self.words

    @cached_property
    def older_words(self) -> frozenset[str]:
        """The words of ES 1.00 that ES 3.00 took away, unless it declares them itself."""
        return frozenset(word for word in self.words & _OLDER_WORDS if not self.declares(word))

    @cached_property
    def has_in_or_out(self) -> bool:
        return bool(self._in_and_out)

    @property
    def outputs(self) -> list[Declared]:
        return [each for each in self._in_and_out if each.storage == "out"]

    @cached_property
    def _in_and_out(self) -> list[Declared]:
        """The variables that it declares with `in` or `out`, outside every `#if`."""
        return [
            each
            for piece in self.pieces
            if _may_declare_in_or_out(piece)
            for each in piece.globals
            if each.kind == "variable" and each.storage in ("in", "out")
            if not (each.is_in_macro or each.is_in_block or depth_at(piece, each.at))
        ]

    def varyings(self, keyword: str = "varying") -> dict[str, str]:
        """The type of each, by name. `keyword` may be the stage's newer word, `in` or `out`."""
        declared = self.lexed.globals
        return {each.name: each.type for each in declared if each.storage in ("varying", keyword)}

    @cached_property
    def declared(self) -> frozenset[str]:
        return names_of(each for piece in self.pieces for each in piece.declarations)

    def declares(self, name: str) -> bool:
        """Whether it is in `declared`. Most names that are asked about need no full scan."""
        before = set()
        for piece in self.pieces:
            for at in piece.places(name):
                if piece.tokens[at - 1] in TYPES_330 or _is_in_a_list_of_names(piece.tokens, at):
                    return True
                before.add(piece.tokens[at - 1])
        return any(e.isidentifier() or e in ",]}" for e in before) and name in self.declared

    @cached_property
    def declared_globally(self) -> frozenset[str]:
        """`#define iTime (iTime * 2.0)` does not count, since it needs the name from elsewhere."""
        definitions = [p.arguments(d) for p in self.pieces for d in p.directives_named("define")]
        wrapping = {words[0] for words in definitions if words and words[0] in words[1:]}
        return global_names(self.pieces) - wrapping

    @cached_property
    def free_words(self) -> frozenset[str]:
        """The words that are not only ever fields."""
        found: set[str] = set()
        for piece in self.pieces:
            found.update(compress(piece.tokens, map(".".__ne__, ["", *piece.tokens])))
        return frozenset(found)

    @cached_property
    def has_main(self) -> bool:
        return self.defines_function("main")

    def defines_function(self, name: str) -> bool:
        return any(_defines(piece, name) for piece in self.pieces)


def global_names(pieces: Iterable[Lexed]) -> frozenset[str]:
    return names_of(each for piece in pieces for each in piece.globals)


def _may_declare_in_or_out(piece: Lexed) -> bool:
    """Most shaders have those words only on parameters, and so need no scan."""
    places = chain(piece.places("in"), piece.places("out"))
    return any(piece.before(at - (piece.before(at) == "const")) not in ("(", ",") for at in places)


def _is_in_a_list_of_names(tokens: list[str], at: int) -> bool:
    """As `b` is in `float a, b, c;`. Without the `;`, it could be the type of a parameter."""
    first = last = at
    while first > 2 and tokens[first - 1] == "," and tokens[first - 2].isidentifier():
        first -= 2
    if tokens[first - 1] not in TYPES_330:
        return False
    while last + 2 < len(tokens) and tokens[last + 1] == "," and tokens[last + 2].isidentifier():
        last += 2
    return tokens[last + 1 : last + 2] == [";"]


def _defines(piece: Lexed, name: str) -> bool:
    tokens = piece.tokens
    for at in piece.places(name):
        if 0 < at < len(tokens) - 1 and tokens[at + 1] == "(":
            if tokens[at - 1].isidentifier() and tokens[at - 1] != "return":
                return True
    return False


def _with_statement_holes_ended(lexed: Lexed) -> Lexed:
    """A hole with a line to itself stands for whole statements, not for the next line's type."""
    if UNKNOWN not in lexed.words:
        return lexed
    after_directives = {directive.stop for directive in lexed.directives}
    edits, starts_statement, depth = [], True, 0
    for at, text in enumerate(lexed.tokens):
        is_first = starts_statement or at in after_directives
        is_statement = text == UNKNOWN and is_first and _ends_its_line(lexed, at)
        depth += (text == "{") - (text == "}")
        if is_statement and depth <= 0:  # only a declaration can stand outside a function
            edits.append(Edit(lexed.starts[at], lexed.starts[at], "int "))
        if is_statement:
            edits.append(Edit(lexed.ends[at], lexed.ends[at], ";"))
        starts_statement = is_statement or text in ";{}"
    return Lexed(lexed.excerpt.rewritten(edits)) if edits else lexed


def _ends_its_line(lexed: Lexed, at: int) -> bool:
    """Whether the line ends after the token, and the next one does not carry its statement on."""
    if at + 1 == len(lexed.tokens):
        return True
    following, gap = lexed.tokens[at + 1], lexed.code[lexed.ends[at] : lexed.starts[at + 1]]
    return (following.isidentifier() or following in "#}") and bool(LINE_END.search(gap))
