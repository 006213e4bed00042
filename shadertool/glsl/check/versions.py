"""Built-in names that belong to another version of GLSL: what to write in this one."""

from shadertool.glsl.check.context import NEWER_HINT, Checker, later_version
from shadertool.glsl.dialects.dialect import ES_100, GLSL_330, Dialect
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.words import (
    ES3_FUNCTIONS,
    ES3_TYPES,
    ES3_VARIABLES,
    NEWER_SPELLINGS,
    feature_of,
)
from shadertool.source.diagnostic import Fix, fix_of
from shadertool.source.text import Edit, newline_of

_OLDER_SPELLING = {
    "texture": "`texture2D` or `textureCube`",
    "textureProj": "`texture2DProj`",
    "textureLod": "`texture2DLodEXT`, with an extension",
    "textureGrad": "`texture2DGradEXT`, with an extension",
    "round": "`floor(x + 0.5)`",
    "trunc": "`sign(x) * floor(abs(x))`",
    "gl_FragDepth": "`gl_FragDepthEXT`, with an extension",
}
_NEWER_HINTS = {
    "gl_FragData": "declare an output for each buffer, as in `layout(location = 0) out vec4 a;`",
    "gl_MaxVaryingVectors": "it has `gl_MaxVertexOutputVectors` and `gl_MaxFragmentInputVectors`",
}
_NEWER_NAMES = ES3_FUNCTIONS | ES3_TYPES | ES3_VARIABLES


def explain(c: Checker, name: str, uses: list[int]) -> bool:
    """Reports an undeclared name if another version has it, and says whether it did."""
    at = uses[0]
    if c.is_desktop and _explain_on_desktops(c, name, at):
        return True
    if c.dialect is ES_100:
        if name not in _NEWER_NAMES:
            return False
        older = _OLDER_SPELLING.get(name)
        message = f"GLSL ES 1.00 has no `{name}`; it came with GLSL ES 3.00"
        fix = c.stream.respell(at, "texture2D") if name == "texture" else None
        hint = f"in WebGL 1, use {older}" if older else NEWER_HINT
        if name in ES3_TYPES:
            c.require(feature_of(name), message, at, hint, spelling=True)
        else:
            _report(c, "newer-glsl", Feature.NEWER_BUILTINS, message, at, hint, fix)
        return True
    if name not in NEWER_SPELLINGS and name not in ES_100.variables:
        return False
    message, hint, fix = f"{c.dialect.title} has no `{name}`", _NEWER_HINTS.get(name, ""), None
    if meant := NEWER_SPELLINGS.get(name):
        message += f"; write `{meant}`"
        if any(each.name == meant for each in c.model.variables):
            hint = f"also rename your variable `{meant}`, which would hide that function"
        fix = fix_of(f"write `{meant}`", *_respelt(c, uses, meant), safe=False)
    elif name == "gl_FragColor" and not c.is_stage("vertex"):
        hint, fix = _declared_output(c, uses)
    _report(c, "older-glsl", Feature.OLDER_BUILTINS, message, at, hint, fix)
    return True


def _explain_on_desktops(c: Checker, name: str, at: int) -> bool:
    def has_it(dialect: Dialect) -> bool:
        return any(
            name in each
            for each in (dialect.types, dialect.variables, dialect.functions(c.model.stage))
        )

    message, hint = f"{c.dialect.title} has no `{name}`", later_version(has_it)
    if has_it(GLSL_330):
        _report(c, "newer-glsl", Feature.NEWER_BUILTINS, message, at, hint, None)
    elif hint:
        line = c.dialect.version_line.replace("core", "compatibility")
        hint = f"declare it and pass it in yourself, or write `{line}` at the top"
        _report(
            c,
            "older-glsl",
            Feature.FIXED_FUNCTION,
            f"{message} in its core profile",
            at,
            hint,
            None,
        )
    return bool(hint)


def _report(
    c: Checker, rule: str, cause: Feature, message: str, at: int, hint: str, fix: Fix | None
) -> None:
    name = c.tokens[at]
    c.report(rule, message, at, hint=hint, fix=fix, spelling=True, subject=name, cause=cause)


def _respelt(c: Checker, uses: list[int], text: str) -> list[Edit | None]:
    """Edits for all the uses that are spelt in the same piece of source as the first."""
    places = [c.stream.written(origin) for origin in sorted({c.stream.origins[at] for at in uses})]
    first = c.stream.written(c.stream.origins[uses[0]])[0]
    return [
        piece.excerpt.edit(piece.starts[index], piece.ends[index], text)
        for piece, index in places
        if piece is first
    ]


def _declared_output(c: Checker, uses: list[int]) -> tuple[str, Fix | None]:
    """The hint and the fix for `gl_FragColor`."""
    outputs = c.model.stored_as("output")
    if outputs:
        name = outputs[0].name
        fix = fix_of(f"write `{name}`", *_respelt(c, uses, name), safe=False)
        return f"write to the output `{name}`", fix
    name = "fragColor"
    while name in c.tokens or name in c.outside.macros:
        name = f"out{name[0].upper()}{name[1:]}"
    line = f"out highp vec4 {name};"
    hint = f"declare `{line}`, and write to that"
    function = next(node for node in c.model.tree if uses[0] <= node.last)
    if not c.stream.in_main(function.first) or c.stream.origins[uses[0]] >= len(
        c.stream.main.tokens
    ):
        return hint, None
    newline = newline_of(c.stream.main.excerpt.text)
    declaration = c.stream.insertion(function.first, line + newline, after=False)
    edits = [declaration, *_respelt(c, uses, name)]
    return hint, fix_of(f"declare `{name}` and write to it", *edits, safe=False)
