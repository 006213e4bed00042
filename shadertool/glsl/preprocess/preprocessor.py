"""Runs the directives and expands the macros of one shader, under one set of defines."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Mapping
from functools import cache, lru_cache, partial
from itertools import repeat
from typing import NamedTuple

from shadertool import limits
from shadertool.glsl.dialects.cause import Cause
from shadertool.glsl.dialects.dialect import ES_100, Dialect
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.preprocess import directives
from shadertool.glsl.preprocess.branches import Branch, Branches
from shadertool.glsl.preprocess.conditions import BadExpression, ConditionParser
from shadertool.glsl.preprocess.directives import AboveVersion, BadDirective
from shadertool.glsl.preprocess.lexer import Directive, Lexed, numbers_below
from shadertool.glsl.preprocess.macros import UNHIDDEN, Expander, Macro, Token
from shadertool.glsl.preprocess.stream import Site, Stream
from shadertool.source.diagnostic import Diagnostic, LimitExceeded
from shadertool.source.spelling import nearest
from shadertool.source.text import LINE_END

_CONDITIONALS = frozenset(("if", "ifdef", "ifndef", "elif", "else", "endif"))


class Surroundings(NamedTuple):
    """All that a shader gets from outside its own text."""

    defines: Mapping[str, str] = {}
    # Guessed values that also beat the shader's own #define lines; None leaves a name undefined.
    overrides: Mapping[str, str | None] = {}
    prelude: Lexed | None = None
    epilogue: Lexed | None = None
    extensions: tuple[str, ...] = ()
    # The piece that an #include names, or None if it is out of sight. Raises BadDirective.
    include: Callable[[Lexed, Directive], Lexed | None] | None = None
    # Whether the application may provide this name in a way that we cannot see.
    supplies: Callable[[str], bool] = frozenset[str]().__contains__
    dialect: Dialect = ES_100
    # The host puts the #version line and then its prelude in front, so the shader can have none.
    writes_version: bool = False
    above_version: AboveVersion = "nothing"
    withheld: tuple[str, ...] = ()  # extensions that cannot be switched on
    forced: Mapping[Branch, bool] = {}  # answers for `#if` tests, whatever those say


@cache
def _predefined(dialect: Dialect) -> dict[str, Macro]:
    values = {**dialect.macros, "__LINE__": "0", "__FILE__": "0"}
    return {name: Macro(None, (value,)) for name, value in values.items()}


@lru_cache(maxsize=1024)
def macro_of(value: str) -> Macro:
    return Macro(None, tuple(Lexed.of_text(value).tokens))


class Preprocessor:
    def __init__(self, main: Lexed, surroundings: Surroundings) -> None:
        self.dialect = surroundings.dialect
        self.stream = Stream(main, self.dialect)
        self.surroundings = surroundings
        self.line_uses: dict[int, int] = {}  # the written token of a macro use, and its __LINE__
        self._readers: list[_Reader] = []
        # Not a method: without a cycle, a tree is freed at once and the collector has no work.
        self.expander = Expander(self.stream, partial(_dynamic, self._readers, self.line_uses))
        self.macros = self.expander.macros
        self.macros.update(_predefined(self.dialect))
        for name in surroundings.withheld:
            self.macros.pop(name, None)
        for name, value in {**surroundings.defines, **surroundings.overrides}.items():
            if value is not None:
                self.macros[name] = macro_of(value)
        self.branches = Branches(
            self.stream, self.expander, surroundings.supplies, surroundings.forced
        )
        self.definitions: list[tuple[str, Macro]] = []
        self.stream.extensions += [(0, name, True) for name in surroundings.extensions]
        self.invariant_all = False
        self.stopped_by_error_directive = False
        self.lacks_include = self.has_build_step = False
        self._once: set[Lexed] = set()

    def run(self) -> None:
        if self.surroundings.prelude:
            self._read(self.surroundings.prelude)
            self.stream.prelude_length = len(self.stream.tokens)
        self._read(self.stream.main)
        if self.surroundings.epilogue:
            self._read(self.surroundings.epilogue)

    def _read(self, piece: Lexed) -> None:
        stream = self.stream
        base = 0 if piece is stream.main and not self._readers else stream.add_piece(piece)
        if base + len(piece.tokens) > limits.TOKENS:
            message = f"with its includes, this is past the limit of {limits.TOKENS:,} tokens"
            raise LimitExceeded(message, stream.main.excerpt.span(0, 0))
        reader = _Reader(piece, base)
        self._readers.append(reader)
        branches, length = self.branches, len(piece.tokens)
        depth = branches.depth
        while reader.at < length:
            if reader.at == reader.stop:
                self._directive(reader)
            elif branches.active:
                self._code(reader)
            else:
                branches.skipped.append(range(base + reader.at, base + reader.stop))
                reader.at = reader.stop
        self._readers.pop()
        if unclosed := piece.unclosed_comment:
            stream.diagnostics.append(unclosed)
            stream.cut_short = True
        branches.close_all(depth)
        longest = self.dialect.limits.token_length
        if piece.longest_word > longest:
            at = piece.tokens.index(max(piece.words, key=len))
            message = f"WebGL allows at most {longest} characters in a name or number"
            stream.diagnostics.append(Diagnostic("webgl-limit", message, piece.span(at)))

    def _code(self, reader: _Reader) -> None:
        """Copies tokens up to the next directive, in runs between macro uses."""
        stream, macros, base, numbers = self.stream, self.macros, reader.base, reader.numbers
        piece, at, stop = reader.piece, reader.at, reader.stop
        tokens, uses = piece.tokens, reader.possible_uses
        if uses is None:
            names = piece.code_words.intersection(macros) | piece.defined_names
            uses = reader.possible_uses = piece.places_of_at_least(names)
        for use in uses and uses[bisect_left(uses, at) : bisect_left(uses, stop)]:
            if use < at or tokens[use] not in macros:
                continue
            stream.tokens += tokens[at:use]
            stream.origins += numbers[base + at : base + use]
            at, call = use + 1, [(tokens[use], base + use, UNHIDDEN)]
            if macros[tokens[use]].parameters is not None:
                at = _after_arguments(tokens, at, stop)
                origins = numbers[base + use + 1 : base + at]
                call += zip(tokens[use + 1 : at], origins, repeat(UNHIDDEN))
            reader.at, reader.use, first = at, use, len(stream.tokens)
            self.expander.emit(call, self._following)
            at = reader.at
            site = Site(base + use, base + at - 1)
            for token in range(first, len(stream.tokens)):
                stream.sites[token] = site
        if at < stop:
            stream.tokens += tokens[at:stop]
            stream.origins += numbers[base + at : base + stop]
            reader.at = stop

    def _following(self, only_bracket: bool) -> Token | None:
        reader = self._readers[-1]
        tokens = reader.piece.tokens
        if only_bracket and tokens[reader.at : reader.at + 1] != ["("]:
            return None
        while reader.at < len(tokens):
            if reader.at == reader.stop:
                self._directive(reader)
            elif not self.branches.active:
                reader.at = reader.stop
            else:
                reader.at += 1
                return tokens[reader.at - 1], reader.base + reader.at - 1, UNHIDDEN
        return None

    def _directive(self, reader: _Reader) -> None:
        directive = reader.take_directive()
        piece = reader.piece
        try:
            if directive.name in _CONDITIONALS:
                self.branches.handle(piece, reader.base, directive)
            elif directive.name and self.branches.active:
                handler = _HANDLERS.get(directive.name)
                if handler is None:
                    raise self._unknown_directive(reader, directive)
                handler(self, reader, directive)
        except (BadDirective, BadExpression) as error:
            span = piece.span(directive.first, directive.last)
            if isinstance(error, BadDirective):
                found = Diagnostic(
                    error.rule,
                    str(error),
                    span,
                    error.hint,
                    error.fix,
                    subject=error.subject,
                    cause=error.cause,
                )
            else:
                cause = Cause.HOLE if error.undefined == UNKNOWN else None
                found = Diagnostic("preprocessor", str(error), span, cause=cause)
            self.stream.diagnostics.append(found)

    def _unknown_directive(self, reader: _Reader, directive: Directive) -> BadDirective:
        meant = nearest(directive.name, [*_HANDLERS, *sorted(_CONDITIONALS)])
        # Carry on as if it were spelt right, so that its #endif or its macro is no second error.
        if meant in _CONDITIONALS:
            self.branches.handle(reader.piece, reader.base, directive._replace(name=meant))
        else:
            self.stream.doubtful_words.update(reader.piece.arguments(directive)[:1])
        hint = f"did you mean `#{meant}`?" if meant else ""
        cause = None if meant else Cause.UNKNOWN_DIRECTIVE
        return BadDirective(f"`#{directive.name}` is not a directive", hint, cause=cause)

    def _define(self, reader: _Reader, directive: Directive) -> None:
        try:
            name, macro = directives.definition(reader.piece, reader.base, directive)
        except BadDirective:
            self.stream.doubtful_words.update(reader.piece.arguments(directive)[:1])
            raise
        if "#" in macro.body and self.dialect.has(Feature.TOKEN_PASTING):
            macro = macro._replace(pastes=True)
        self.definitions.append((name, macro))
        if name in self.surroundings.overrides:
            return
        old = self.macros.get(name)
        if old and old.name_at is None and reader.piece.from_host:
            return  # the user's -D beats the host's default
        self.macros[name] = macro
        if old and old.name_at is not None and not directives.same(self.stream, old, macro):
            earlier = self.stream.written(old.name_at)[0]
            if not earlier.from_host and not reader.piece.from_host:
                self.stream.diagnostics.append(
                    Diagnostic(
                        "redefinition",
                        f"the macro `{name}` is already defined as something else",
                        reader.piece.span(directive.subject_at),
                        f"rename it, or put `#undef {name}` first",
                        related=((self.stream.written_span(old.name_at), "first defined here"),),
                    )
                )

    def _undef(self, reader: _Reader, directive: Directive) -> None:
        name = directives.only_name(reader.piece, directive)
        if name in ("__LINE__", "__FILE__") and self.dialect.has(Feature.DESKTOP_RULES):
            return  # desktop compilers ignore this
        if name in _predefined(self.dialect):
            raise BadDirective(f"`{name}` is built in and cannot be undefined")
        self.macros.pop(name, None)

    def _error(self, reader: _Reader, directive: Directive) -> None:
        self.stopped_by_error_directive = True
        text = reader.piece.source(directive.first, directive.last)
        message = f"the shader stops itself here: {' '.join(text.split())}"
        raise BadDirective(message, cause=Cause.ERROR_DIRECTIVE)

    def _pragma(self, reader: _Reader, directive: Directive) -> None:
        words = reader.piece.arguments(directive)
        directives.check_pragma(words)
        if words == ["once"]:
            self._once.add(reader.piece)
        elif words == ["STDGL", "invariant", "(", "all", ")"]:
            self.invariant_all = True
            self.stream.invariant_all = reader.piece.span(directive.first, directive.last)
        elif words[1:2] == [":"]:  # as in `#pragma glslify:`, for a build tool to fill in
            self.has_build_step = True

    def _extension(self, reader: _Reader, directive: Directive) -> None:
        words = reader.piece.arguments(directive)
        for name, enabled in directives.extension_changes(words, self.dialect):
            if name in self.surroundings.withheld:
                continue
            self.stream.extensions.append((len(self.stream.tokens), name, enabled))
            if enabled and name == words[0] and name in self.dialect.extensions:
                self.macros.setdefault(name, macro_of("1"))  # the page has asked for it, then
        if not self.dialect.has(Feature.LATE_EXTENSIONS) and not reader.piece.from_host:
            self._refuse_late_extension(words[0])

    def _refuse_late_extension(self, name: str) -> None:
        stream = self.stream
        if len(stream.tokens) > stream.prelude_length:
            hint = "move it up, to just below the `#version` line"
        elif stream.tokens and self.surroundings.writes_version:
            hint = "the host puts its own code in front of yours, so ask the host for the extension"
        else:
            return
        if name in ES_100.extensions and name not in self.dialect.extensions:
            hint = f"remove this line: what it adds is part of {self.dialect.title}"
        message = f"in {self.dialect.title}, `#extension` must come before all code"
        raise BadDirective(message, hint, cause=Feature.LATE_EXTENSIONS, subject=name)

    def _version(self, reader: _Reader, directive: Directive) -> None:
        if directive.first != 0 or reader.base != 0:
            message = "`#version` must come before everything but comments"
            raise BadDirective(message, cause=Cause.MISPLACED_VERSION)
        if self.surroundings.writes_version:
            message = "the host writes the `#version` line itself, and there can be only one"
            raise BadDirective(message, "remove this line", cause=Cause.SECOND_VERSION)
        directives.check_version(
            reader.piece, directive, self.dialect, self.surroundings.above_version
        )

    def _line(self, reader: _Reader, directive: Directive) -> None:
        tokens = self.expander.expand(directives.tokens(reader.piece, reader.base, directive))
        expression = ConditionParser([token[0] for token in tokens], self.surroundings.supplies)
        number = expression.read()
        if expression.rest:
            reader.file_number = expression.whole()
        reader.line_shift += number - reader.line(directive.last) - 1

    def _include(self, reader: _Reader, directive: Directive) -> None:
        resolve = self.surroundings.include
        lacked, self.lacks_include = self.lacks_include, True
        piece = resolve(reader.piece, directive) if resolve else None
        if piece is None:
            return
        self.lacks_include = lacked
        if piece in self._once:
            return
        # A guard ends a cycle on its second round; nothing ends one that reaches a third.
        name = piece.file.path
        if sum(other.piece is piece for other in self._readers) > 1:
            message = f"`{name}` includes itself, directly or through other files"
        elif len(self._readers) > limits.INCLUDE_DEPTH:
            message = f"includes are nested deeper than the limit of {limits.INCLUDE_DEPTH}"
        else:
            self._read(piece)
            reader.possible_uses = None  # it may have defined more macros
            return
        raise LimitExceeded(message, reader.piece.span(directive.first, directive.last))


_HANDLERS = {
    "define": Preprocessor._define,
    "undef": Preprocessor._undef,
    "error": Preprocessor._error,
    "pragma": Preprocessor._pragma,
    "extension": Preprocessor._extension,
    "version": Preprocessor._version,
    "line": Preprocessor._line,
    "include": Preprocessor._include,
}


class _Reader:
    """A place in one piece: the next token is `at`, and the next directive starts at `stop`."""

    def __init__(self, piece: Lexed, base: int) -> None:
        self.piece, self.base = piece, base
        self.at = self.use = self.line_shift = self.file_number = 0
        self.numbers = numbers_below(base + len(piece.tokens))
        self.possible_uses: list[int] | None = None  # the tokens that may name a macro
        self._directives = ahead = piece.directives[::-1]
        self.stop = ahead[-1].first if ahead else len(piece.tokens)
        self._counted = (0, 1)

    def take_directive(self) -> Directive:
        ahead = self._directives
        _, self.use, self.at, _ = directive = ahead.pop()
        self.stop = ahead[-1].first if ahead else len(self.piece.tokens)
        return directive

    def line(self, token: int) -> int:
        offset = self.piece.starts[token]
        start, line = self._counted if self._counted[0] <= offset else (0, 1)
        line += len(LINE_END.findall(self.piece.excerpt.text, start, offset))
        self._counted = offset, line
        return line + self.line_shift


def _after_arguments(tokens: list[str], start: int, stop: int) -> int:
    """The token after the brackets that open at `start`. Just `start` unless they close in time."""
    depth = 0
    for at in range(start, stop):
        if tokens[at] == "(":
            depth += 1
        elif not depth:
            break
        elif tokens[at] == ")":
            depth -= 1
            if not depth:
                return at + 1
    return start


def _dynamic(readers: list[_Reader], line_uses: dict[int, int], name: str, origin: int) -> str:
    """The value of `__FILE__` or `__LINE__`."""
    reader = readers[-1]
    if name == "__FILE__":
        return str(reader.file_number)
    written = origin - reader.base
    token = written if reader.use <= written < reader.at else reader.use
    line_uses[reader.base + reader.use] = reader.line(reader.use)
    return str(reader.line(token))
