"""What can be typed at the cursor, in this dialect and this stage."""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from lsprotocol.types import CompletionItemKind as Kind

from shadertool.glsl.check import layouts
from shadertool.glsl.dialects.dialect import DIALECTS
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.types import STAGES, SWIZZLE_SETS, swizzle_type
from shadertool.glsl.preprocess.lexer import Directive
from shadertool.ide.cursor import Cursor
from shadertool.ide.explanations import explanation
from shadertool.ide.hover import declaration

_DIRECTIVES = "define undef if ifdef ifndef elif else endif extension version include pragma error"
_BEHAVIOURS = ("enable", "require", "warn", "disable")
_ONLY_IN = {"attribute": "vertex", "discard": "fragment"}


class Suggestion(NamedTuple):
    name: str
    kind: Kind
    detail: str = ""
    explanation: str = ""  # Markdown


def suggestions(cursor: Cursor) -> list[Suggestion]:
    """The likeliest first."""
    found: dict[str, Suggestion] = {}
    for each in _by_place(cursor):
        found.setdefault(each.name, each)
    return list(found.values())


def _by_place(cursor: Cursor) -> Iterator[Suggestion]:
    at, directive = cursor.typed, cursor.directive
    if at is None:
        return
    if directive and (directive.name != "define" or at <= directive.subject_at):
        yield from _in_directive(cursor, directive, at - directive.first)
    elif cursor.lexed.is_member(at):
        yield from _members(cursor, at - 1)
    elif cursor.dialect.has(Feature.LAYOUT) and cursor.is_in_layout(at):
        yield from _keywords(_layout_words(cursor))
    else:
        yield from _declared(cursor)
        yield from _built_in(cursor)


def _in_directive(cursor: Cursor, directive: Directive, place: int) -> list[Suggestion]:
    """`place` counts tokens from the `#`."""
    if place == 1:
        return _keywords(_DIRECTIVES.split())
    if directive.name == "version" and place == 2:
        return [Suggestion(d.version, Kind.Value, d.platform) for d in DIALECTS.values()]
    if directive.name == "extension" and place == 2:
        withheld = cursor.shader.environment.withheld
        return [Suggestion(e, Kind.Module) for e in cursor.dialect.extensions if e not in withheld]
    if directive.name == "extension" and place == 4:
        return _keywords(list(_BEHAVIOURS))
    if directive.name in ("if", "elif"):
        return [*_macros(cursor), *_keywords(["defined"])]
    return _macros(cursor) if directive.name in ("ifdef", "ifndef", "undef") else []


def _keywords(words: list[str]) -> list[Suggestion]:
    return [Suggestion(word, Kind.Keyword) for word in words]


def _layout_words(cursor: Cursor) -> list[str]:
    if cursor.dialect.has(Feature.DESKTOP_RULES):
        return ["location", "index", *layouts.OF_BLOCKS, *layouts.OF_FRAG_COORD]
    return ["location", "std140", *layouts.MATRIX_ORDERS]


def _macros(cursor: Cursor) -> list[Suggestion]:
    variants = cursor.shader.analysis.variants
    names = [name for each in variants for name, _ in each.preprocessor.definitions]
    names += [*cursor.shader.environment.defines, *cursor.dialect.macros]
    return [Suggestion(name, Kind.Constant) for name in names]


def _members(cursor: Cursor, dot: int) -> Iterator[Suggestion]:
    type = cursor.type_before(dot)
    for name, field in type.fields.items():
        yield Suggestion(name, Kind.Field, str(field.type))
    if type.base == "array" and cursor.dialect.has(Feature.ARRAY_LENGTH):
        yield Suggestion("length", Kind.Method, "int length()")
    if type.is_vector:
        for letters in SWIZZLE_SETS:
            for length in range(1, type.length + 1):
                for each in map("".join, permutations(letters[: type.length], length)):
                    yield Suggestion(each, Kind.Field, str(swizzle_type(type, each)))


def _declared(cursor: Cursor) -> Iterator[Suggestion]:
    model = cursor.model
    for name, variable in cursor.visible.items():
        if variable.at != cursor.token:  # else it is the very name that is being declared
            yield Suggestion(name, Kind.Variable, declaration(model, variable))
    for function in model.functions:
        if function.node.at < cursor.here and function is not model.main:
            yield Suggestion(function.name, Kind.Function, str(function))
    yield from (Suggestion(each.type.name, Kind.Struct) for each in model.structs)
    yield from _macros(cursor)
    for name, item in cursor.host_items():
        kind = Kind.Function if "{" in item.text else Kind.Variable
        yield Suggestion(name, kind, item.text.partition("{")[0].strip())


def _built_in(cursor: Cursor) -> Iterator[Suggestion]:
    dialect, known = cursor.dialect, cursor.shader.environment.stage
    for stage in (known,) if known else STAGES:
        for name, variable in dialect.variables.items():
            if stage in variable.stages and cursor.is_enabled(variable.extension):
                said = explanation(name, dialect)
                yield Suggestion(name, Kind.Variable, str(variable.type), said)
        for name, overloads in dialect.functions(stage).items():
            first = next(iter(overloads.values()))
            if cursor.is_enabled(first.extension):
                yield Suggestion(name, Kind.Function, str(first), explanation(name, dialect))
        for word in sorted(dialect.keywords):
            if _ONLY_IN.get(word, stage) == stage:
                yield Suggestion(word, Kind.Keyword, "", explanation(word, dialect))
