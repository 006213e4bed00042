"""The names in a shader that a later version of GLSL takes away."""

import re
from collections.abc import Iterable, Mapping
from functools import cache

from shadertool.glsl.analysis import Analysis
from shadertool.glsl.check.model import GLOBAL
from shadertool.glsl.dialects import builtins
from shadertool.glsl.dialects.dialect import DIALECTS, ES_100, Dialect
from shadertool.glsl.dialects.words import (
    DESKTOP_LOOKUPS,
    NEWER_LOOKUPS,
    TARGET_FUNCTIONS,
    TARGET_KEYWORDS,
    Target,
)

_WRITTEN_BY_PORTS = frozenset(("in", "out", "layout", "location"))
_RESERVED_BY_WEBGL = re.compile(r"__|^_?webgl_")


@cache
def _new_keywords(source: Dialect, target: Target) -> frozenset[str]:
    """The words that are free in the source, and that the target's compilers keep."""
    kept = DIALECTS[target].reserved | DIALECTS[target].keywords
    return (TARGET_KEYWORDS[target] | kept - source.reserved) - source.keywords


def taken_words(words: Iterable[str], source: Dialect, target: Target) -> frozenset[str]:
    """The words that can be names in the source dialect, and not in the target."""
    taken = _new_keywords(source, target).intersection(words)
    if source.is_desktop and target == "300es":
        return taken.union(filter(_RESERVED_BY_WEBGL.search, words))
    return taken


def newer_lookups(source: Dialect) -> Mapping[str, str]:
    """The successor of each texture function that only the source has."""
    if source.is_desktop:
        return DESKTOP_LOOKUPS
    return NEWER_LOOKUPS if source is ES_100 else {}


def keyword_clashes(analysis: Analysis, target: Target) -> set[str]:
    """The names that the target takes as keywords. They have to change even as fields."""
    dialect = analysis.environment.dialect
    suspects = taken_words(analysis.code.words, dialect, target)
    if not suspects:
        return set()
    found = {word for word in suspects if _is_declared(analysis, word)}
    for variant in analysis.variants:
        stream = variant.stream
        skipped = stream.layout_items() if "layout" in dialect.keywords else ()
        found |= {stream.tokens[at] for at in stream.places_of(suspects) if at not in skipped}
    return found


def function_clashes(analysis: Analysis, target: Target) -> set[str]:
    """The names that collide with a built-in function, or would hide what the port writes."""
    successors = newer_lookups(analysis.environment.dialect)
    if not successors:
        taken = TARGET_FUNCTIONS[target] | DIALECTS[target].functions(analysis.stage).keys()
        return {
            r.name for each in analysis.variants for r in each.model.functions if r.name in taken
        }
    words, old = analysis.code.words, builtins.functions(analysis.stage)
    lookups = {successors[word] for word in words & successors.keys()}
    suspects = words & (
        TARGET_FUNCTIONS[target] | old.keys() | successors.keys() | _WRITTEN_BY_PORTS
    )
    found: set[str] = set()
    for variant in analysis.variants:
        model = variant.model
        found |= suspects & {function.name for function in model.functions}
        for name, depth in [(v.name, v.depth) for v in model.variables if v.name in suspects] + [
            (each.type.name, each.depth) for each in model.structs if each.type.name in suspects
        ]:
            if name in lookups or name in successors or (target == "300es" and depth <= GLOBAL):
                found.add(name)
        for name, macro in variant.preprocessor.definitions:
            if name in lookups or name in successors or name in _WRITTEN_BY_PORTS:
                # `#define texture texture2D` turns into a macro that changes nothing.
                if [successors.get(word) for word in macro.body] != [name]:
                    found.add(name)
    if any(variant.preprocessor.branches.skipped for variant in analysis.variants):
        unseen = {
            word for word in suspects - found - _WRITTEN_BY_PORTS if _is_declared(analysis, word)
        }
        unseen -= {v.name for variant in analysis.variants for v in variant.model.variables}
        found |= {
            word for word in unseen if word in lookups or analysis.code.defines_function(word)
        }
    return found


def _is_declared(analysis: Analysis, word: str) -> bool:
    declared = (each for piece in analysis.code.pieces for each in piece.declarations)
    return any(each.name == word and each.kind not in ("macro", "block") for each in declared)
