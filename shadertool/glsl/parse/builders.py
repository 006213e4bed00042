"""What each alias in the grammar builds from the tokens and nodes that its rule matched.

Parameters that start with `_` are punctuation.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from shadertool.glsl import nodes as n
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.nodes import Token

Builder = Callable[..., Any]
Closed = TypeVar("Closed", bound=n.Statement)


class _Layout(NamedTuple):
    """A `layout(...)` among qualifiers, until they become part of a type."""

    keyword: Token
    items: list[n.LayoutItem]


def _append(items: list[Any], item: Any) -> list[Any]:
    items.append(item)
    return items


def _append_after_comma(items: list[Any], _: Token, item: Any) -> list[Any]:
    items.append(item)
    return items


def _ended(node: Closed, semicolon: Token) -> Closed:
    node.last = semicolon[0]
    return node


def _name(token: Token) -> n.Expression:
    return n.Hole(token) if token[1] == UNKNOWN else n.Name(token)


def _function(header: n.Function, body: n.Block) -> n.Function:
    header.body, header.last = body, body.last
    return header


def _add_declarator(node: n.Declaration, _: Token, declarator: n.Declarator) -> n.Declaration:
    node.declarators.append(declarator)
    return node


def _initialize(declarator: n.Declarator, _: Token, value: n.Expression) -> n.Declarator:
    declarator.initializer = value
    return declarator


def _add_dimension(declarator: n.Declarator, dimension: n.Dimension) -> n.Declarator:
    declarator.dimensions += (dimension,)
    return declarator


def _qualify(qualifiers: list[Token | _Layout], type_name: n.TypeName) -> n.TypeName:
    for qualifier in qualifiers:
        if isinstance(qualifier, _Layout):
            type_name.qualifiers.append(qualifier.keyword)
            type_name.layout += tuple(qualifier.items)
        else:
            type_name.qualifiers.append(qualifier)
    return type_name


def _with_members(name: Token, _: Token, members: list[n.Declaration], end: Token) -> n.TypeName:
    type_name = n.TypeName(name)
    type_name.members, type_name.last = members, end[0]
    return type_name


def _name_instance(block: n.InterfaceBlock, name: n.Declarator, end: Token) -> n.InterfaceBlock:
    block.instance = name
    return _ended(block, end)


def _struct_array(struct: n.TypeName, dimension: n.Dimension) -> n.TypeName:
    struct.dimension, struct.last = dimension, dimension.last
    return struct


def _struct(keyword: Token, name: Token, *body: Any) -> n.TypeName:
    struct = _with_members(keyword, *body)
    struct.struct_name = name
    return struct


def _declared_condition(
    type_name: n.TypeName, name: Token, equals: Token, value: n.Expression
) -> n.Declaration:
    declaration = n.Declaration(type_name, [_initialize(n.Declarator(name), equals, value)])
    declaration.last = n.last_token(value)
    return declaration


BUILDERS: dict[str, Builder] = {
    "first": lambda item: [item],
    "append": _append,
    "append_after_comma": _append_after_comma,
    "nothing": lambda: None,
    "function": _function,
    "prototype": _ended,
    "end_declaration": _ended,
    "default_precision": n.DefaultPrecision,
    "default_layout": lambda words, end: n.DefaultLayout(_qualify(words, n.TypeName(end))),
    "interface_block": lambda words, *rest: n.InterfaceBlock(_qualify(words, _with_members(*rest))),
    "name_instance": _name_instance,
    "layout": lambda keyword, _open, items, _close: _Layout(keyword, items),
    "layout_item": n.LayoutItem,
    "layout_setting": lambda name, _, value: n.LayoutItem(name, value),
    "declaration": lambda type, declarator: n.Declaration(type, [declarator]),
    "empty_declaration": lambda type: n.Declaration(type, []),
    "add_declarator": _add_declarator,
    "initialize": _initialize,
    "declarator": n.Declarator,
    "add_dimension": _add_dimension,
    "dimension": n.Dimension,
    "empty_dimension": lambda opening, closing: n.Dimension(opening, None, closing),
    "qualify": _qualify,
    "type_name": n.TypeName,
    "array_type": n.TypeName,
    "named_array_type": lambda name, *size: n.TypeName(name, n.Dimension(*size)),
    "unsized_array_type": lambda name, start, end: n.TypeName(name, n.Dimension(start, None, end)),
    "struct_array": _struct_array,
    "struct": _struct,
    "unnamed_struct": _with_members,
    "header": lambda result, name, _, parameters, end: n.Function(result, name, parameters, end),
    "empty_header": lambda result, name, _, end: n.Function(result, name, [], end),
    "parameter": n.Parameter,
    "block": n.Block,
    "empty_block": lambda opening, closing: n.Block(opening, [], closing),
    "if_then": lambda word, _open, test, _close, then: n.If(word, test, then, None),
    "if_else": lambda word, _open, test, _close, then, _else, other: n.If(word, test, then, other),
    "for_loop": lambda word, _open, start, test, _, step, _close, body: n.Loop(
        word, start, test, step, body
    ),
    "while_loop": lambda word, _open, test, _close, body: n.Loop(word, None, test, None, body),
    "do_loop": lambda word, body, _while, _open, test, _close, end: _ended(
        n.Loop(word, None, test, None, body), end
    ),
    "switch": lambda word, _open, selector, _close, body: n.Switch(word, selector, body),
    "label": n.Label,
    "default_label": lambda word, end: n.Label(word, None, end),
    "jump": lambda word, end: n.Jump(word, None, end),
    "return_value": n.Jump,
    "expression_statement": n.ExpressionStatement,
    "empty_statement": lambda end: n.ExpressionStatement(None, end),
    "declared_condition": _declared_condition,
    "sequence": n.Sequence,
    "assign": n.Assign,
    "ternary": lambda test, operator, then, _, other: n.Ternary(test, operator, then, other),
    "binary": n.Binary,
    "prefix": n.Unary,
    "postfix": lambda operand, operator: n.Unary(operator, operand, is_postfix=True),
    "name": _name,
    "int_literal": n.IntLiteral,
    "uint_literal": n.UintLiteral,
    "float_literal": n.FloatLiteral,
    "bool_literal": n.BoolLiteral,
    "group": n.Group,
    "call": n.Call,
    "array_constructor": n.ArrayConstructor,
    "index": n.Index,
    "index_name": lambda name, *rest: n.Index(_name(name), *rest),
    "member": n.Member,
    "method": n.Method,
    "type_argument": lambda name: [n.Name(name)],
    "no_arguments": list,
}
