"""Uniform blocks, desktop GLSL's blocks of inputs and outputs, and default layouts."""

from shadertool.glsl import nodes as n
from shadertool.glsl.check import layouts, stage_variables, storage, typenames
from shadertool.glsl.check.context import Checker
from shadertool.glsl.check.model import GLOBAL, BlockSymbol
from shadertool.glsl.check.typenames import DeclaredMember, Qualifiers
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.types import ERROR, Storage, Type
from shadertool.glsl.dialects.words import PRECISIONS
from shadertool.glsl.nodes import Variable

_ROLES: dict[str, Storage] = {"uniform": "uniform", "in": "input", "out": "output"}


def interface_block(c: Checker, node: n.InterfaceBlock) -> None:
    written, name = node.type, node.type.name
    if name == "gl_PerVertex" and c.is_desktop:
        return  # it only repeats built-in outputs
    qualifiers = typenames.read_qualifiers(c, written.qualifiers)
    word = next((word for word in _ROLES if word in qualifiers), "uniform")
    role = _ROLES[word]
    _check_head(c, node, word, qualifiers)
    of_uniforms = layouts.OF_BLOCKS + (("binding",) if Feature.BINDINGS in c.features else ())
    settings = layouts.read(c, written, of_uniforms if role == "uniform" else (), "on this block")
    allowed = (word, "layout") if role == "uniform" else (word, "invariant", *storage.OF_VARYINGS)
    members = typenames.members_of(c, written, allowed, "block")
    row_major = layouts.is_row_major(settings, c.row_major)
    by_rows = [key for key, member in members.items() if _check_member(c, member, role, row_major)]
    type = typenames.composite(c, written, name, "block", members)
    instance = _instance(c, node.instance, type, role) if node.instance else None
    variables = [instance] if instance else [_member(c, each, role) for each in members.values()]
    block = BlockSymbol(
        type, written.at, c.depth, role, instance, tuple(variables), row_major, frozenset(by_rows)
    )
    c.declare(name, block)
    if type is not ERROR:
        c.model.blocks.append(block)
    for variable in variables:
        variable.block = name
        c.declare(variable.name, variable)
        c.model.variables.append(variable)


def _check_head(c: Checker, node: n.InterfaceBlock, word: str, qualifiers: Qualifiers) -> None:
    at = qualifiers.get(word, node.first)
    if c.depth > GLOBAL and c.outside.whole:
        c.report("bad-declaration", "a block cannot be declared inside a function", node.first)
    elif word == "uniform":
        message = "GLSL ES 1.00 has no uniform blocks; they came with GLSL ES 3.00"
        c.require(Feature.UNIFORM_BLOCKS, message, at, "declare each member as a uniform")
    elif Feature.STAGE_BLOCKS not in c.features:
        message = f"{c.dialect.title} has no `{word}` blocks; they are desktop GLSL's"
        c.require(Feature.STAGE_BLOCKS, message, at, f"declare each member with its own `{word}`")
    elif not storage.may_be_varying(c, _ROLES[word]):
        c.report("wrong-stage", f"a {c.model.stage} shader cannot have an `{word}` block", at)
    if word not in qualifiers:
        c.report("bad-qualifier", "a block must start with `uniform`", node.first)
    else:
        typenames.refuse(c, qualifiers, (word, "layout", *PRECISIONS), "on a block")


def _check_member(c: Checker, member: DeclaredMember, role: Storage, row_major: bool) -> bool:
    """Returns whether it has matrices that are stored row by row."""
    type, at = member.field.type, member.declarator.at
    if type.has_sampler:
        hint = "declare it outside, as a uniform of its own"
        c.report("bad-declaration", "a block cannot hold a sampler", at, hint=hint)
    elif role != "uniform" and c.is_desktop:
        stage_variables.check_type(c, at, type, role, member.qualifiers)
    settings = layouts.read(c, member.declaration.type, layouts.MATRIX_ORDERS, "on a member")
    has_matrix = any(part.is_matrix for part in stage_variables.parts_of(type))
    return has_matrix and layouts.is_row_major(settings, row_major)


def _instance(c: Checker, declarator: n.Declarator, type: Type, role: Storage) -> Variable:
    if declarator.dimensions:
        type = typenames.sized(c, type, list(declarator.dimensions))
    variable = Variable(declarator.name, type, role, None, declarator.at, c.depth)
    variable.declarator = declarator
    return variable


def _member(c: Checker, member: DeclaredMember, role: Storage) -> Variable:
    at = member.declarator.at
    type = ERROR if at in c.stream.doubtful else member.field.type
    variable = Variable(c.tokens[at], type, role, member.field.precision, at, c.depth)
    variable.declaration, variable.declarator = member.declaration, member.declarator
    variable.interpolation = stage_variables.interpolation_of(member.qualifiers)
    return variable


def default_layout(c: Checker, node: n.DefaultLayout) -> None:
    qualifiers = typenames.read_qualifiers(c, node.type.qualifiers)
    if "layout" not in qualifiers:
        message = f"a type and a name are missing after `{c.tokens[node.last - 1]}`"
        c.report("syntax", message, node.last - 1)
    elif not c.require_newer(Feature.LAYOUT, "`layout`", node.first):
        return
    elif c.depth > GLOBAL and c.outside.whole:
        c.report("bad-qualifier", "`layout` cannot be used inside a function", node.first)
    elif "in" in qualifiers and not c.is_stage("fragment") and not c.is_desktop:
        typenames.refuse(c, qualifiers, ("layout", "in"), "here")
        layouts.read(c, node.type, ("num_views",), "without a variable")
    elif "uniform" in qualifiers:
        typenames.refuse(c, qualifiers, ("layout", "uniform", *PRECISIONS), "here")
        settings = layouts.read(c, node.type, layouts.OF_BLOCKS, "without a variable")
        c.row_major = layouts.is_row_major(settings, c.row_major)
    else:
        c.report("bad-qualifier", "this `layout` needs a variable, or `uniform`", node.first)
