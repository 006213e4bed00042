"""Which diagnostics may be due only to what cannot be seen of a shader."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property

from shadertool.glsl.code import Code
from shadertool.glsl.dialects.cause import Cause
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.environment import Environment
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.unseen import Unseen
from shadertool.source.diagnostic import Diagnostic
from shadertool.source.text import Span

_BEFORE_A_VALUE = frozenset("= ( [ , + - * / < > <= >= == != ? : += -= *= /= && || return".split())
_AFTER_A_VALUE = frozenset("; ) ] , + - * / < > <= >= == != ? : && ||".split())
_OF_FORM = ("syntax", "bad-qualifier", "bad-declaration")  # which a macro may put right
_UNBALANCED = (Cause.UNCLOSED_IF, Cause.UNOPENED_IF)
# What an engine's own preprocessor and macros commonly take care of.
_LEFT_TO_PREPROCESSORS = (
    *(Cause.UNDEFINED_IN_IF, Cause.UNKNOWN_DIRECTIVE, Cause.MISPLACED_VERSION),
    *(Feature.LATE_VERSION, Feature.LATE_EXTENSIONS),
)
_LEFT_TO_ENGINES = (*_LEFT_TO_PREPROCESSORS, Feature.UNIFORM_INITIALIZERS)
_CURED_BY_UNROLLING = (Feature.LOOP_INDEXED_SAMPLERS, Feature.INDEXED_OUTPUTS)


def may_be_more_than_a_value(lexed: Lexed, at: int) -> bool:
    """Whether a hole here may stand for declarations or statements."""
    directive = lexed.directive_at(at)
    is_in_a_macro = directive and directive.name != "include" and at > directive.subject_at
    return not is_in_a_macro and lexed.before(at) not in _BEFORE_A_VALUE


def _stands_as_a_value(lexed: Lexed, at: int) -> bool:
    return lexed.before(at) in _BEFORE_A_VALUE and lexed.after(at) in _AFTER_A_VALUE


class _Places:
    """Tokens, by where they are in the user's files."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._ranges = sorted((span.file.path, span.start, span.end) for span in spans)

    def __contains__(self, span: Span) -> bool:
        path = span.file.path
        at = bisect_right(self._ranges, (path, span.start, len(span.file.text))) - 1
        if at < 0 or self._ranges[at][0] != path:
            return False
        return span.start < self._ranges[at][2] or span.end == self._ranges[at][2]


class Holes:
    def __init__(self, code: Code, environment: Environment) -> None:
        self._code, self._environment = code, environment

    def may_explain(self, diagnostic: Diagnostic, unseen: Unseen) -> bool:
        rule, cause, span = diagnostic.rule, diagnostic.cause, diagnostic.span
        if cause is Cause.HOLE:
            return True
        if self._environment.own_preprocessor and cause not in _UNBALANCED:
            if cause in _LEFT_TO_PREPROCESSORS or span in self._conditions:
                return True
        if cause in _CURED_BY_UNROLLING and span in _Places(self._environment.unrolled):
            return True
        if self._code.has_holes and span in self._beside_holes:
            if rule == "syntax" or span in self._beside_gaps:
                return True
        if cause is Cause.MISPLACED_VERSION and self._code.has_holes:
            return True  # what comes before it may be empty
        is_embedded_part = Unseen.LIBRARY in unseen and not self._environment.is_file
        if Unseen.GAP in unseen or is_embedded_part:
            if rule == "redefinition" or cause in _UNBALANCED:
                return True
        if rule == "not-assignable" and self._may_be_of_either_stage(unseen):
            return self._is_about_a_varying(diagnostic)
        if not unseen.hides_declarations:
            return False
        if rule in _OF_FORM:
            is_annotated = Unseen.ENGINE in unseen and span in self._annotated_uniforms
            if is_annotated or span in self._beside_unseen_macros:
                return True
        if unseen & (Unseen.ENGINE | Unseen.BUILD_STEP):
            is_an_extension = rule == "older-glsl" and diagnostic.subject.startswith("GL_")
            if cause in _LEFT_TO_ENGINES or is_an_extension:
                return True
        return cause is Cause.UNDEFINED_IN_IF or rule == "mixed-outputs"

    def is_beside_a_macro(self, diagnostic: Diagnostic) -> bool:
        """Whether a macro that the application defines could put this right."""
        return diagnostic.rule in _OF_FORM and diagnostic.span in self._beside_unseen_macros

    def _may_be_of_either_stage(self, unseen: Unseen) -> bool:
        """A shader that nothing marks, or a part that may have sections for each stage."""
        return self._environment.stage is None or (Unseen.LIBRARY | Unseen.GAP) in unseen

    def _is_about_a_varying(self, diagnostic: Diagnostic) -> bool:
        file, start, end = diagnostic.span
        return file.text[start:end] in self._code.varyings()

    @cached_property
    def _conditions(self) -> _Places:
        lexed = self._code.lexed
        tests = {each.first for each in lexed.directives if each.is_test}
        return _statements_with(lexed, tests)

    @cached_property
    def _beside_holes(self) -> _Places:
        lexed = self._code.lexed
        return _statements_with(lexed, set(lexed.places(UNKNOWN)))

    @cached_property
    def _beside_gaps(self) -> _Places:
        lexed = self._code.lexed
        gaps = {at for at in lexed.places(UNKNOWN) if not _stands_as_a_value(lexed, at)}
        return _statements_with(lexed, gaps)

    @cached_property
    def _annotated_uniforms(self) -> _Places:
        """The statements such as `uniform vec2 size : [512, 256];`."""
        lexed = self._code.lexed
        colons = {at for at in lexed.places(":") if "uniform" in lexed.tokens[max(at - 4, 0) : at]}
        return _statements_with(lexed, colons)

    @cached_property
    def _beside_unseen_macros(self) -> _Places:
        """An undeclared word in capitals may be a macro, and stand for any piece of syntax."""
        lexed, declared = self._code.lexed, self._code.declared
        names = {e for e in lexed.words if e.isupper() and e.isidentifier() and e not in declared}
        places = (at for at in lexed.places_of(names) if not lexed.is_member(at))
        return _statements_with(lexed, {at for at in places if not _stands_as_a_value(lexed, at)})


def _statements_with(lexed: Lexed, tokens: set[int]) -> _Places:
    """A directive counts as a statement, and so does the head of a block."""
    ends = {at + 1 for at, text in enumerate(lexed.tokens) if text in ";{}"}
    ends.update(end for each in lexed.directives for end in (each.first, each.stop))
    bounds = sorted({0, len(lexed.tokens), *ends})
    numbers = {bisect_right(bounds, at) for at in tokens}
    return _Places(lexed.span(at) for n in numbers for at in range(bounds[n - 1], bounds[n]))
