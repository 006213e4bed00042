"""`#version`, `#extension`, and the macros that tell a shader where it runs."""

from collections.abc import Iterator

from shadertool.glsl.dialects import builtins
from shadertool.glsl.dialects.dialect import DIALECTS
from shadertool.glsl.dialects.types import TYPES_300
from shadertool.glsl.dialects.words import PRECISIONS
from shadertool.glsl.preprocess.lexer import Directive, Lexed
from shadertool.glsl.preprocess.nesting import groups
from shadertool.source.text import Edit
from shadertool.transform.working_copy import WorkingCopy

_PREFIXES = {"100": "WEBGL1", "300es": "WEBGL2"}
_PRECISION_WORDS = {"precision", ";", *PRECISIONS, *TYPES_300}


def remove_version_and_extensions(copy: WorkingCopy) -> Iterator[Edit]:
    """An `#if` group that holds nothing but `#extension` lines goes with them."""
    lexed = copy.lexed
    gone = _extension_groups(copy)
    code_seen = 0
    for index, directive in enumerate(lexed.directives):
        code_seen += directive.first - (lexed.directives[index - 1].stop if index else 0)
        if directive.name == "extension" and _is_kept(copy, directive):
            if code_seen:  # 300 es wants it before all code
                yield copy.without(directive)
                yield Edit(0, 0, lexed.source(directive.first, directive.last) + copy.newline)
        elif directive.name in ("version", "extension") or directive.first in gone:
            yield copy.without(directive)


def replace_webgl_macros(copy: WorkingCopy) -> Iterator[Edit]:
    """Every test comes out as it did where the original ran, so the same branches are taken."""
    lexed = copy.lexed
    suspects = {word for word in lexed.words if word.startswith(("GL_", "__VERSION__"))}
    if not suspects:
        return
    gone, harmless = _extension_groups(copy), _precision_groups(copy)
    for at in (each for each in lexed.places_of(suspects) if each not in gone):
        directive = lexed.directive_at(at)
        if directive is None or directive.name == "define":
            yield from _stand_in(copy, at, is_tested=False)
        elif directive.is_test and not (at in harmless and directive.name in ("ifdef", "ifndef")):
            yield from _stand_in(copy, at, is_tested=True)


def _stand_in(copy: WorkingCopy, at: int, is_tested: bool) -> Iterator[Edit]:
    name = copy.lexed.tokens[at]
    value = copy.dialect.macros.get(name)
    if value and value == DIALECTS[copy.target].macros.get(name):
        return
    if name == builtins.MULTI_DRAW and copy.target == "300es":
        return
    is_defined = any(name in each.preprocessor.macros for each in copy.variants)
    if is_defined and name in copy.dialect.extensions:
        value = "1"
    # A target may define `GL_` names that the source does not.
    if value or is_tested:
        prefix = _PREFIXES.get(copy.dialect.name, "DESKTOP")
        new = copy.namer.fresh(f"{prefix}_{name.strip('_')}")
        if value:
            copy.macros[new] = value
        yield copy.respelt(at, new)


def _is_kept(copy: WorkingCopy, extension: Directive) -> bool:
    return copy.target == "300es" and extension.subject == builtins.MULTI_DRAW


def _extension_groups(copy: WorkingCopy) -> set[int]:
    """The tokens of the groups that hold only `#extension` lines which go."""
    found: set[int] = set()
    for tokens, code, others in _contents(copy.lexed):
        are_gone = (each.name == "extension" and not _is_kept(copy, each) for each in others)
        if others and not code and all(are_gone):
            found.update(tokens)
    return found


def _precision_groups(copy: WorkingCopy) -> set[int]:
    """The tokens of the groups that only set precisions, which mean nothing in 330."""
    found: set[int] = set()
    if copy.target == "330":
        for tokens, code, others in _contents(copy.lexed):
            only_precisions = not code or ("precision" in code and code <= _PRECISION_WORDS)
            if only_precisions and all(each.name == "extension" for each in others):
                found.update(tokens)
    return found


def _contents(lexed: Lexed) -> Iterator[tuple[range, set[str], list[Directive]]]:
    """Each `#if` group's tokens, the words of its code, and its directives but the tests."""
    for group in groups(lexed):
        tokens = range(group[0].first, group[-1].stop)
        code = {lexed.tokens[at] for at in tokens if at not in lexed.in_directives}
        yield (
            tokens,
            code,
            [each for each in group if not each.is_test and each.name not in ("else", "endif")],
        )
