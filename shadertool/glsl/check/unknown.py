"""Names that are not declared: why, and what was meant."""

import re

from shadertool.glsl.check.context import Checker, UndeclaredName
from shadertool.glsl.check.model import Overloads, StructSymbol, Symbol
from shadertool.glsl.dialects import builtins
from shadertool.glsl.dialects.types import Stage
from shadertool.glsl.dialects.words import FIXED_FUNCTION_NAME, UNKNOWN
from shadertool.glsl.nodes import Variable
from shadertool.source.spelling import nearest

_HLSL = {"lerp": "mix", "frac": "fract", "fmod": "mod", "atan2": "atan", "tex2D": "texture2D"} | {
    f"float{size}": f"vec{size}" for size in "234"
}
_ROLES: dict[str, tuple[type, ...]] = {
    "variable": (Variable,),
    "function": (Overloads, StructSymbol),
    "type": (StructSymbol,),
}
_LONE_KEYWORDS = ("true", "false", "discard", "break", "continue", "return")
_DIGITS = "0123456789"
_MOST_SUGGESTIONS = 150


def note(c: Checker, at: int, role: str) -> None:
    """Records a use of an undeclared variable, function or type."""
    name = c.tokens[at]
    if name == UNKNOWN or at in c.stream.doubtful or _near_syntax_error(c, name):
        return
    if name not in c.unknown:
        meant = None
        if not c.outside.supplies(name) and len(c.unknown) < _MOST_SUGGESTIONS:
            meant = _HLSL.get(name) or _nearest_name(name, _candidates(c, role))
        c.unknown[name] = UndeclaredName(role, [], meant, c.visible.get(meant or ""))
    c.unknown[name].uses.append(at)


def report_all(c: Checker) -> None:
    reported = 0
    for name, unknown in c.unknown.items():
        if c.outside.supplies(name):
            c.model.assumed.add(name)
        elif reported < _MOST_SUGGESTIONS and not _explain_builtin(c, name, unknown.uses):
            _report(c, name, unknown)
            reported += 1


def _near_syntax_error(c: Checker, name: str) -> bool:
    """A lost bracket glues a name to its neighbour, so that it is no longer declared."""
    return any(word.startswith(name) or word.endswith(name) for word in c.stream.doubtful_words)


def _nearest_name(name: str, known: list[str]) -> str | None:
    """`map1` beside `map0` is more likely another thing than a misspelling, so it loses ties."""
    stem = name.rstrip(_DIGITS)
    return nearest(name, sorted(known, key=lambda other: other.rstrip(_DIGITS) == stem))


def _candidates(c: Checker, role: str) -> list[str]:
    own = [name for name, symbol in c.visible.items() if isinstance(symbol, _ROLES[role])]
    own.sort(key=lambda name: _unused(c.visible[name]))  # likelier to be meant, so they win ties
    macros = [name for name in c.outside.macros if not name.startswith(("GL_", "__"))]
    if role == "variable":
        return [*reversed(own), *macros, *c.dialect.variables, *_LONE_KEYWORDS]
    known = (
        [*c.builtin_functions, *c.dialect.types, "if", "return"]
        if role == "function"
        else sorted(c.dialect.keywords)
    )
    return [*reversed(own), *known, *macros]


def _explain_builtin(c: Checker, name: str, uses: list[int]) -> bool:
    from shadertool.glsl.check import versions

    at = uses[0]
    other: Stage = "vertex" if c.model.stage == "fragment" else "fragment"
    if name in c.dialect.variables or (
        name in c.dialect.functions(other) and name not in c.builtin_functions
    ):
        hint = ""
        if f"{name}EXT" in c.builtin_functions:
            hint = f"here it is `{name}EXT`, with the extension `{builtins.TEXTURE_LOD}`"
        message = f"`{name}` exists only in {other} shaders, and this is a {c.model.stage} shader"
        c.report("wrong-stage", message, at, hint=hint)
    elif versions.explain(c, name, uses):
        pass
    elif name in c.dialect.reserved:
        message = f"`{name}` is a reserved word with no meaning in {c.dialect.title}"
        c.report("reserved-name", message, at, spelling=True)
    else:
        return False
    return True


def _report(c: Checker, name: str, unknown: UndeclaredName) -> None:
    role, uses, meant, symbol = unknown
    what = {"variable": "declared", "function": "a known function", "type": "a type"}[role]
    message, at, hint = f"`{name}` is not {what}", uses[0], ""
    related = [place for use in uses[1:4] for place in c.place(use, "also used here")]
    elsewhere = [v.at for v in c.model.variables if v.name == name]
    elsewhere += [function.node.at for function in c.model.functions if function.name == name]
    if symbol and c.model.own(symbol.at) and _unused(symbol) and _is_surer(c, name, unknown):
        message = f"`{name}` is not declared, but `{meant}` is and is never used; a misspelling?"
        related = c.place(at, f"`{name}` is used here")
        at, meant = symbol.at, name
    elif elsewhere and not (symbol and _unused(symbol)):
        later = min(elsewhere) > at
        hint = "declare it above its first use" if later else "a name ends with its `{ }` block"
        note_text = "it is declared only here, later" if later else "this one is out of scope there"
        related, meant = c.place(min(elsewhere), note_text), None
    elif meant:
        message += f"; did you mean `{meant}`?"
    elif name.startswith("gl_") and not c.is_desktop:
        hint = "WebGL has no such built-in; if it is desktop GLSL's, pass the value in yourself"
        if re.match(FIXED_FUNCTION_NAME, name):
            hint += "\n`port --target 300es` does that; to check it as it is, pass --dialect 120"
    else:
        hint = "declare it; if an engine does that, pass --host or set `prelude`"
    fix = c.stream.respell(at, meant) if meant else None
    c.report(
        "undeclared-name",
        message,
        at,
        hint=hint,
        fix=fix,
        related=related,
        spelling=True,
        subject=name,
    )


def _is_surer(c: Checker, name: str, unknown: UndeclaredName) -> bool:
    """Whether the declaration is misspelt: several uses agree, or the one use reads better."""
    from shadertool.glsl.check.wording import is_likelier

    text = c.stream.main.excerpt.text
    return len(unknown.uses) > 1 or (
        len(text) < 200_000 and is_likelier(name, unknown.meant or "", text)
    )


def _unused(symbol: Symbol) -> bool:
    if isinstance(symbol, Overloads):
        return not any(function.uses for function in symbol.functions.values())
    return isinstance(symbol, Variable) and not symbol.uses
