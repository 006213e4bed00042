"""Follows `#pragma glslify: name = require(module)`.

glslify renames all that a module declares, but for its macros and its inputs. So a shader gets only
those and the one name, and a name that is none of them is as wrong as it is in any other shader.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from shadertool.glsl.dialects.types import TYPES_330
from shadertool.glsl.includes import IncludedFiles, walk
from shadertool.glsl.preprocess.lexer import Lexed

_REQUIRE = re.compile(r"""glslify\s*:\s*(\w+)\s*=\s*require\s*\(\s*["']?([^"',)\s]+)""")
_EXPORT = re.compile(r"glslify\s*:\s*export\s*\(\s*(\w+)")
_PRECISION = re.compile(r"\bprecision\s+\w+\s+\w+\s*;")
_QUALIFIERS = ("in", "out", "inout", "const")
_PRECISIONS = ("lowp", "mediump", "highp")


class Required(NamedTuple):
    """What a shader gets from its modules."""

    functions: str  # stand-ins that have the exported functions' types, and default precisions
    names: frozenset[str]  # all else, whose types we do not know
    is_all_in_sight: bool

    def supplies(self, name: str) -> bool:
        return name in self.names or (name.isupper() and not self.is_all_in_sight)


def required_by(pieces: list[Lexed], files: IncludedFiles) -> Required | None:
    """None if there is no `require`, or if a build tool has other work to do too."""
    lines = [line for piece in pieces for line in _lines_for_tools(piece)]
    if not all(_REQUIRE.search(each) or _EXPORT.search(each) for each in lines):
        return None
    direct = {name: module for piece in pieces for name, module in _requires(piece, files)}
    if not direct:
        return None
    modules = list(filter(None, direct.values()))
    modules += walk(modules, lambda each: filter(None, dict(_requires(each, files)).values()))
    stand_ins = {name: _stand_ins(name, each) if each else [] for name, each in direct.items()}
    functions = [text for texts in stand_ins.values() for text in texts]
    functions += [line + "\n" for each in modules for line in _PRECISION.findall(each.code)]
    untyped = frozenset(name for name, texts in stand_ins.items() if not texts)
    names = untyped.union(*map(_not_renamed, modules))
    return Required("".join(functions), names, all(direct.values()))


def _lines_for_tools(piece: Lexed) -> Iterator[str]:
    for each in piece.directives_named("pragma"):
        if piece.arguments(each)[1:2] == [":"]:
            yield piece.written(each)


def _requires(piece: Lexed, files: IncludedFiles) -> Iterator[tuple[str, Lexed | None]]:
    for found in filter(None, map(_REQUIRE.search, _lines_for_tools(piece))):
        yield found[1], files.module(found[2], piece)


def _not_renamed(module: Lexed) -> set[str]:
    inputs = ("uniform", "attribute", "varying")
    return {each.name for each in module.globals if each.kind == "macro" or each.storage in inputs}


def _stand_ins(name: str, module: Lexed) -> list[str]:
    """One for each overload of what it exports. There are none unless all their types are plain."""
    exports = [each[1] for each in map(_EXPORT.search, _lines_for_tools(module)) if each]
    texts, found = [each for each in module.tokens if each not in _PRECISIONS], set()
    for at, text in enumerate(texts):
        if text not in exports or texts[at + 1 : at + 2] != ["("] or ")" not in texts[at:]:
            continue
        end = texts.index(")", at)
        if texts[end + 1 : end + 2] == ["{"]:
            returns, parameters = texts[at - 1], _parameters(texts[at + 2 : end])
            if returns not in TYPES_330 or parameters is None:
                return []
            body = "" if returns == "void" else f"return {returns}(0);"
            found.add(f"{_with_precision(returns)} {name}({parameters}) {{ {body} }}\n")
    return sorted(found)


def _parameters(texts: list[str]) -> str | None:
    found = []
    for number, words in enumerate(each.split() for each in " ".join(texts).split(",")):
        qualifiers = [each for each in words if each in _QUALIFIERS]
        rest = words[len(qualifiers) :]
        if rest in ([], ["void"]):
            continue
        if len(rest) > 2 or rest[0] not in TYPES_330:
            return None
        found.append(" ".join([*qualifiers, _with_precision(rest[0]), f"given{number}"]))
    return ", ".join(found)


def _with_precision(type_name: str) -> str:
    has_none = type_name in ("void", "bool") or type_name.startswith("bvec")
    return type_name if has_none else f"highp {type_name}"
