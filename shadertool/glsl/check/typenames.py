"""Types as they are written: qualifiers, precision, structs and array sizes."""

from itertools import pairwise
from typing import NamedTuple

from shadertool.glsl import nodes as n
from shadertool.glsl.check import arrays, expressions, lookup
from shadertool.glsl.check.context import Checker
from shadertool.glsl.check.mismatch import article
from shadertool.glsl.check.model import StructSymbol
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.types import ERROR, VOID, Field, Type
from shadertool.glsl.dialects.words import PRECISIONS, UNKNOWN

INTERPOLATIONS = ("flat", "smooth", "noperspective")
QUALIFIER_ORDER = {
    word: rank
    for rank, words in enumerate(
        (
            ("layout",),
            ("invariant",),
            INTERPOLATIONS,
            ("centroid", "sample"),
            ("const", "uniform", "attribute", "varying"),
            ("in", "out", "inout"),
            PRECISIONS,
        )
    )
    for word in words
}
Qualifiers = dict[str, int]  # each word, and its token


def resolve(c: Checker, node: n.TypeName) -> tuple[Type, str | None, Qualifiers]:
    """The type, its precision, and its other qualifiers."""
    name = node.name
    type = c.dialect.types.get(name) or (
        _struct(c, node) if node.members else lookup.named_type(c, node.at)
    )
    qualifiers = read_qualifiers(c, node.qualifiers) if node.qualifiers else {}
    precision = c.precisions.get(name if type.has_sampler else type.base)
    if qualifiers:
        for word in PRECISIONS:
            if word in qualifiers:
                precision, at = word, qualifiers.pop(word)
                if type.base in ("bool", "void", "struct"):
                    c.report("bad-qualifier", f"{article(type)} has no precision", at)
    if precision is None and type.base in ("float", "sampler") and not c.is_desktop:
        _missing_precision(c, node.at, type)
    return type, precision, qualifiers


def refuse(c: Checker, qualifiers: Qualifiers, allowed: tuple[str, ...], where: str) -> None:
    for word, at in qualifiers.items():
        if word not in allowed:
            c.report("bad-qualifier", f"`{word}` cannot be used {where}", at)
            return


def sized(
    c: Checker, type: Type, dimensions: list[n.Dimension], may_be_unsized: bool = False
) -> Type:
    """The array type. A size that cannot be known, or that is left out, counts as 0."""
    if len(dimensions) > 1:
        message = f"{c.dialect.title} has no arrays of arrays"
        c.report("bad-declaration", message, dimensions[1].first, hint="use one long array")
        return ERROR
    size = dimensions[0].size
    if size is None and not may_be_unsized:
        message = "an array needs its size between the `[ ]`"
        c.report("bad-declaration", message, dimensions[0].first)
        return ERROR
    length = arrays.size_of(c, size, expressions.check(c, size)) if size else 0
    if type is VOID:
        return VOID
    return ERROR if length is None or type is ERROR else type.array(length)


def declared_type(
    c: Checker,
    type: Type,
    name: n.TypeName,
    declarator: n.Declarator | None,
    may_be_unsized: bool = False,
) -> Type:
    dimensions = [*filter(None, [name.dimension]), *(declarator.dimensions if declarator else ())]
    return sized(c, type, dimensions, may_be_unsized) if dimensions else type


def read_qualifiers(c: Checker, tokens: list[n.Token]) -> Qualifiers:
    if c.is_desktop:  # where `layout` may stand anywhere
        tokens = sorted(tokens, key=lambda token: token[1] != "layout")
        if Feature.ANY_QUALIFIER_ORDER in c.features:
            tokens.sort(key=lambda token: QUALIFIER_ORDER[token[1]])
        for at, _ in tokens:
            c.require_keyword(at)
    for (_, before), (at, word) in pairwise(tokens):
        if QUALIFIER_ORDER[before] == QUALIFIER_ORDER[word]:
            message = f"`{word}` cannot be combined with `{before}`"
        elif QUALIFIER_ORDER[before] > QUALIFIER_ORDER[word]:
            message = f"`{word}` must come before `{before}`"
        else:
            continue
        c.report("bad-qualifier", message, at)
        break
    return {word: at for at, word in tokens}


class DeclaredMember(NamedTuple):
    """One name in a struct or a block."""

    field: Field
    declarator: n.Declarator
    declaration: n.Declaration
    qualifiers: Qualifiers


def members_of(
    c: Checker, node: n.TypeName, allowed: tuple[str, ...], owner: str
) -> dict[str, DeclaredMember]:
    """`allowed` are the qualifiers that a member of this struct or block may have."""
    members: dict[str, DeclaredMember] = {}
    for member in node.members or ():
        type, precision, qualifiers = resolve(c, member.type)
        refuse(c, qualifiers, allowed, f"on a field of a {owner}")
        if member.type.members:
            outer = "another" if owner == "struct" else "a block"
            message, hint = f"a struct cannot be defined inside {outer}", "define it above this one"
            c.report("bad-declaration", message, member.type.at, hint=hint)
        if type is VOID:
            c.report("bad-declaration", "a field cannot be `void`", member.type.at)
        for declarator in member.declarators:
            name = declarator.name
            c.check_name(declarator.at)
            if name in members:
                message = f"this {owner} already has a field `{name}`"
                c.report("redefinition", message, declarator.at)
            field = Field(declared_type(c, type, member.type, declarator), precision)
            members[name] = DeclaredMember(field, declarator, member, qualifiers)
    return members


def composite(
    c: Checker, node: n.TypeName, name: str, base: str, members: dict[str, DeclaredMember]
) -> Type:
    """The type of a struct or block, or the error type if its members are in doubt."""
    type = Type(name, base, fields={key: member.field for key, member in members.items()})
    deepest = c.dialect.limits.struct_nesting
    if deepest and type.nesting == deepest + 1:
        message = f"WebGL allows structs to be nested at most {deepest} deep"
        c.report("webgl-limit", message, node.at)
    if not c.stream.doubtful.isdisjoint(range(node.at, node.last)) or UNKNOWN in (name, *members):
        return ERROR
    return type


def _struct(c: Checker, node: n.TypeName) -> Type:
    at, name = node.struct_name or (node.at, node.name)
    struct = composite(c, node, name, "struct", members_of(c, node, (), "struct"))
    if node.struct_name is not None:
        symbol = StructSymbol(struct, at, c.depth)
        c.declare(name, symbol)
        c.model.structs.append(symbol)
    return struct


def _missing_precision(c: Checker, at: int, type: Type) -> None:
    name = type.name if type.has_sampler else "float"
    if type.has_sampler and name not in c.dialect.types:
        return
    if not c.outside.whole or at in c.stream.doubtful or not c.first_time(("precision", name)):
        return
    if "precision" not in c.stream.doubtful_words:
        lack = "there is no default for it"
        if name == "float":
            lack = "a fragment shader has no default for floats"
        line = f"precision highp {name};"
        c.report(
            "missing-precision",
            f"this {c.tokens[at]} has no precision, and {lack}",
            at,
            hint=f"start the shader with `{line}`",
            fix=c.stream.prologue(line, at),
            subject=name,
        )
