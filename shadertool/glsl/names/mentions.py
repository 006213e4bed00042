"""Each place in one shader that spells a name, and what the compiler makes of it there."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from shadertool.glsl.check.model import Model
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.types import ERROR
from shadertool.glsl.names.declarations import TreeDeclaration, declarations, owner_name
from shadertool.glsl.variants import Variant
from shadertool.glsl.written.brackets import is_in_layout, type_ending_at
from shadertool.glsl.written.layout import (
    Conditions,
    Definition,
    Position,
    TokenLayout,
    WrittenToken,
    can_both_hold,
    definition_of,
)

_TESTS = ("if", "elif", "ifdef", "ifndef", "undef", "line")


class Meaning(NamedTuple):
    """One thing that a name can stand for in one shader."""

    kind: Literal["global", "local", "field", "macro", "in a macro", "language"]
    home: WrittenToken | str = (
        ""  # a local's declaration, a macro's name, or the name of a field's struct
    )


GLOBAL, MACRO, LANGUAGE = Meaning("global"), Meaning("macro"), Meaning("language")


class Mention(NamedTuple):
    """A token in a macro's body is mentioned once for each use of the macro."""

    token: WrittenToken
    role: Literal["declaration", "use", "member", "test"]
    meaning: Meaning | None = None  # None if the compiler did not say
    position: Position | None = None  # None if it is in a directive, and goes nowhere from there
    conditions: Conditions = frozenset()
    scope: tuple[Position, Position] | None = None  # of a local's declaration


def mentions_of(layout: TokenLayout, variants: list[Variant], name: str) -> list[Mention]:
    if not any(layout.spellings(name)) and name not in layout.analysis.model.tokens:
        return []
    compiled = _compiled(layout, variants, name)
    seen = {each.token for each in compiled}
    uncompiled = [_uncompiled(layout, each) for each in layout.spellings(name) if each not in seen]
    found = [*compiled, *filter(None, uncompiled)]
    return found + list(_in_untried_expansions(layout, found))


def definition_around(token: WrittenToken) -> Definition | None:
    directive = token.directive
    return definition_of(token.piece, directive) if directive else None


def _compiled(layout: TokenLayout, variants: list[Variant], name: str) -> list[Mention]:
    found: dict[Mention, None] = {}
    for variant in variants:
        model, known = variant.model, {(each.token, each.position) for each in found}
        declared = {each.at: each for each in declarations(model) if model.tokens[each.at] == name}
        for at in model.stream.places(name):
            mention = _mention(layout, model, declared, at)
            # Past a syntax error the scopes are guesses, so another variant's word counts for more.
            if not variant.stream.recovered or (mention.token, mention.position) not in known:
                found[mention] = None
    return list(found)


def _mention(
    layout: TokenLayout, model: Model, declared: dict[int, TreeDeclaration], at: int
) -> Mention:
    stream = model.stream
    token = _spelling(model, at)
    mention = Mention(
        token,
        "use",
        position=layout.position_in(stream, at),
        conditions=layout.conditions(token) | layout.conditions(layout.site(stream, at)),
    )
    if own := declared.get(at):
        mention = mention._replace(role="declaration", meaning=_declared_meaning(model, own))
        if own.scope:
            first, last = (layout.position_in(stream, each) for each in own.scope)
            return mention._replace(scope=(first, last))
        return mention
    if stream.is_member(at):
        return mention._replace(role="member", meaning=_member_meaning(model, at))
    return mention._replace(meaning=_used_meaning(model, declared, at))


def _spelling(model: Model, at: int) -> WrittenToken:
    return WrittenToken(*model.stream.written(model.stream.origins[at]))


def _declared_meaning(model: Model, declared: TreeDeclaration) -> Meaning:
    if declared.kind == "field" and declared.owner:
        return Meaning("field", owner_name(declared.owner))
    return Meaning("local", _spelling(model, declared.at)) if declared.scope else GLOBAL


def _member_meaning(model: Model, at: int) -> Meaning | None:
    base = type_ending_at(model, at - 2)
    if base is ERROR:
        return None
    is_users = base.fields and not base.name.startswith("gl_")
    return Meaning("field", base.name) if is_users else LANGUAGE


def _used_meaning(model: Model, declared: dict[int, TreeDeclaration], at: int) -> Meaning | None:
    name, variable = model.tokens[at], model.variable_at(at)
    if variable and variable.at in declared:
        return _declared_meaning(model, declared[variable.at])
    if variable and variable.is_builtin:
        return LANGUAGE
    is_builtin_call = isinstance(model.callee_at(at), Signature)
    if is_builtin_call or is_in_layout(model.tokens, at):
        return LANGUAGE
    # Types and the shader's own functions are left to the rules of scope.
    is_keyword = name in model.dialect.keywords and not declared
    return LANGUAGE if is_keyword else None


def _uncompiled(layout: TokenLayout, token: WrittenToken) -> Mention | None:
    """None for a word that is no name at all, as in `#include` or `#error`."""
    directive, conditions = token.directive, layout.conditions(token)
    role: Literal["member", "use"] = "member" if token.before == "." else "use"
    if directive is None:
        return Mention(token, role, None, layout.position(token), conditions)
    if token.at <= directive.first + 1:
        return None
    if definition := definition_of(token.piece, directive):
        return _in_definition(layout, definition, Mention(token, role, conditions=conditions))
    if directive.name in _TESTS:
        return Mention(token, "test", MACRO)
    return _for_glslify(token) if directive.name == "pragma" else None


def _for_glslify(token: WrittenToken) -> Mention | None:
    """The `a` of `glslify: a = require(./b, c=d)`, and of `glslify: export(a)`; and the `d`."""
    before = token.piece.tokens[max(token.at - 2, 0) : token.at]
    after = token.piece.tokens[token.at + 1 : token.at + 2]
    if before == ["glslify", ":"] and after == ["="]:
        return Mention(token, "declaration", GLOBAL)
    is_used = before == ["export", "("] or (token.before == "=" and after in ([","], [")"]))
    return Mention(token, "use", GLOBAL) if is_used else None


def _in_definition(layout: TokenLayout, definition: Definition, mention: Mention) -> Mention:
    token, macro = mention.token, definition.macro
    own = Meaning("in a macro", definition.name)
    if token == definition.name:
        return mention._replace(role="declaration", meaning=MACRO)
    if token.text in (macro.parameters or ()):
        is_in_body = token.at in (macro.origins or ())
        return mention._replace(role="use" if is_in_body else "declaration", meaning=own)
    if mention.role == "use" and _declares_a_local(layout, definition, token.text):
        is_declaration = token.before in layout.analysis.model.dialect.types
        return mention._replace(role="declaration" if is_declaration else "use", meaning=own)
    return mention


def _declares_a_local(layout: TokenLayout, definition: Definition, name: str) -> bool:
    """Whether the name first appears in the body after a type, and inside brackets."""
    before = definition.macro.body[: definition.macro.body.index(name)]
    is_inside = before.count("(") + before.count("{") > before.count(")") + before.count("}")
    return is_inside and before[-1] in layout.analysis.model.dialect.types


def _in_untried_expansions(layout: TokenLayout, found: list[Mention]) -> Iterator[Mention]:
    """A macro in one branch and its use in another may not have been compiled together."""
    tried = {(each.token, each.position) for each in found}
    in_macros = {
        each.token
        for each in found
        if each.role == "use" and (each.meaning is None or each.meaning.kind != "in a macro")
    }
    for token in in_macros:
        definition = definition_around(token)
        if definition is None or _declares_a_local(layout, definition, token.text):
            continue
        macros = [definition, *layout.macros_that_lead_to({definition.name.text})]
        needed = frozenset().union(*(layout.conditions(each.name) for each in macros))
        for site in (site for each in macros for site in layout.spellings(each.name.text)):
            there, own = layout.conditions(site), layout.conditions(token)
            if site.directive or needed <= there or not can_both_hold(there, own):
                continue
            if (token, layout.position(site)) not in tried:
                yield Mention(token, "use", None, layout.position(site), there | own)
